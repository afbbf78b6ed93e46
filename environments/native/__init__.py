"""Runs plain Python objects as machine code. All low-level Numba lives in this folder."""

from .decorators import compiled, is_compiled, kernel
from .mirror import Mirror
from .primitives import first_best, whole_number

__all__ = ["Mirror", "compiled", "first_best", "is_compiled", "kernel", "whole_number"]
