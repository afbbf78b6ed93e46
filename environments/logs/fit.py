"""A log's model on one graph, with what a report says of it."""

from functools import cached_property
from typing import Any

import numpy as np

from ..network import Network
from .effects import Rng
from .holdout import check_on_holdout
from .log import Log
from .posterior import Posterior
from .sample import Sample, communities_of

# With fewer clicks than this, an ad's rate is uncertain by over 40% either way.
FEWEST_CLICKS_PER_AD = 25
# A spread is unknown if the ends of its interval are this far apart, as a difference and a ratio.
WIDE_DIFFERENCE, WIDE_RATIO = 0.3, 3


class Fit:
    """Without a `network`, or with too few influencers in it, there are no communities."""

    def __init__(self, log: Log, network: Network | None) -> None:
        self.log, self.communities = log, None
        community_of_user, count = np.zeros(len(log.users) + 1, int), 1
        if network and len(log.users):
            communities = communities_of(network, len(log.ads))
            logged = np.append(communities, 0)[log.user_numbers(network.ids)]
            if logged.any():
                self.communities, community_of_user = communities, logged
                count = int(communities.max()) + 1
        self.sample = Sample.of(log, community_of_user, count)
        self.posterior = Posterior(self.sample)

    def rates(self, network: Network, rng: Rng) -> np.ndarray:
        pairs = self.log.history_on(network, self.log.ads).pairs
        communities = np.zeros(network.users, int) if self.communities is None else self.communities
        return self.posterior.rates(pairs, communities, rng)

    @cached_property
    def facts(self) -> dict[str, Any]:
        """`spreads` are each a 2.5th, 50th and 97.5th percentile. `thin` names what is unsure."""
        spreads = {
            name: np.quantile(draws, [0.025, 0.5, 0.975]).tolist()
            for name, draws in self.posterior.spreads.items()
        }
        is_thin = {
            name: high > max(low + WIDE_DIFFERENCE, low * WIDE_RATIO)
            for name, (low, _, high) in spreads.items()
        }
        clicks = self.sample.counts.by_ad(self.sample.ads)[1]
        is_thin["ad"] = np.median(clicks) < FEWEST_CLICKS_PER_AD
        return {
            "spreads": spreads,
            "thin": [name for name, flag in is_thin.items() if flag],
            "users_sampled": self.sample.users,
            "holdout": check_on_holdout(self.sample),
        }
