"""The live dashboard: the Mesa model of an episode, on a Solara page."""

from .server import serve

__all__ = ["serve"]
