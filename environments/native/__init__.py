"""Runs plain Python objects as machine code. All low-level Numba lives in this folder."""

from .argmax import LANES, aligned_zeros, top_two
from .decorators import compiled, is_compiled, kernel
from .foreign import Foreign
from .mirror import Mirror
from .primitives import whole_number, wide_product

__all__ = [
    "LANES",
    "Foreign",
    "Mirror",
    "aligned_zeros",
    "compiled",
    "is_compiled",
    "kernel",
    "top_two",
    "whole_number",
    "wide_product",
]
