"""A policy outside the simulator."""

from .policy import LivePolicy

__all__ = ["LivePolicy"]
