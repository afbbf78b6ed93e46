"""The recommended policy: empirical Bayes along the follower graph."""

from .policy import Shrinkage

__all__ = ["Shrinkage"]
