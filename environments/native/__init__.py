"""Runs plain Python objects as machine code. All low-level Numba lives in this folder."""

from .addresses import ANY_COLUMN, aligned_zeros, prefetch
from .argmax import LANES, top_two
from .coins import COINS, toss_coins
from .decorators import apart, compiled, is_compiled, kernel
from .foreign import Callback, Foreign
from .generators import numbas_generators
from .layout import Visible, attributes, is_usable
from .many import Many
from .mirror import Mirror
from .places import place_of
from .primitives import fill_row, float_or_nan, lowest_bit, whole_number, wide_product
from .replica import Pattern, Replica
from .scores import score_row

__all__ = [
    "ANY_COLUMN",
    "COINS",
    "LANES",
    "Callback",
    "Foreign",
    "Many",
    "Mirror",
    "Pattern",
    "Replica",
    "Visible",
    "aligned_zeros",
    "apart",
    "attributes",
    "compiled",
    "fill_row",
    "float_or_nan",
    "is_compiled",
    "is_usable",
    "kernel",
    "lowest_bit",
    "numbas_generators",
    "place_of",
    "prefetch",
    "score_row",
    "top_two",
    "toss_coins",
    "whole_number",
    "wide_product",
]
