"""Runs plain Python objects as machine code. All low-level Numba lives in this folder."""

from .argmax import LANES, aligned_zeros, top_two
from .decorators import compiled, is_compiled, kernel
from .foreign import Foreign
from .layout import attributes, is_usable
from .mirror import Mirror
from .places import place_of
from .primitives import whole_number, wide_product
from .scores import score_row

__all__ = [
    "LANES",
    "Foreign",
    "Mirror",
    "aligned_zeros",
    "attributes",
    "compiled",
    "is_compiled",
    "is_usable",
    "kernel",
    "place_of",
    "score_row",
    "top_two",
    "whole_number",
    "wide_product",
]
