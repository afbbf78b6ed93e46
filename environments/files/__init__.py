"""Readers for the networks and click rates that users bring."""

from .networks import read_network
from .rate_table import RateTable
from .rates import read_rate_table

__all__ = ["RateTable", "read_network", "read_rate_table"]
