"""The live dashboard, on Mesa's SolaraViz."""

from .server import serve

__all__ = ["serve"]
