"""Readers for the networks, click rates, logs and features that users bring."""

from .feature_table import FeatureTable
from .features import read_feature_table
from .logs import is_log, read_log
from .networks import read_network
from .rate_table import RateTable
from .rates import read_rate_table

__all__ = [
    "FeatureTable",
    "RateTable",
    "is_log",
    "read_feature_table",
    "read_log",
    "read_network",
    "read_rate_table",
]
