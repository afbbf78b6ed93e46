"""The report's plots, as functions that draw on Matplotlib axes.

Each takes the axes, then a `Results`. `at` chooses a point of the sweep, as in
`at={"network.followers": 20}`; a swept key that it leaves out takes its first value.
"""

from .curves import regret_curves
from .depths import cascade_depths
from .heat import heat_map
from .legends import legend
from .networks import follower_counts, network
from .sweeps import regret_against
from .trade_offs import trade_off

__all__ = [
    "cascade_depths",
    "follower_counts",
    "heat_map",
    "legend",
    "network",
    "regret_against",
    "regret_curves",
    "trade_off",
]
