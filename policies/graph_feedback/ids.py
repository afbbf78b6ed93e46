"""Information-directed sampling with feedback among ads (Liu, Buccapatnam and Shroff)."""

import numpy as np

from ...environments import History, World
from ...environments.native import kernel
from ..parameters import built_in
from ..policy import Policy
from ..toolkit.beta import UNIFORM_PRIOR, Prior, add_counts, posterior_means, prior_table
from ..toolkit.selection import any_equal
from .frontier import Mixture, least_ratio, least_regret_with, mark_equals
from .information import Information

# A decision takes time in the square of the distinct posteriors, and feedback makes them differ.
MOST_ADS, MOST_ADS_WITH_FEEDBACK = 10_000, 1_000


@built_in
class InformationDirected(Policy):
    """The paper's Algorithm 1, for each user. A subclass says which `mixture` of ads to play."""

    prior: Prior = UNIFORM_PRIOR

    pair_bytes = 16

    def objection(self, world: World) -> str | None:
        if world.feedback.exists and world.ads > MOST_ADS_WITH_FEEDBACK:
            return f"with feedback it takes at most {MOST_ADS_WITH_FEEDBACK:,} ads; use ts-n"
        if world.ads > MOST_ADS:
            return f"it takes at most {MOST_ADS:,} ads; use thompson"
        return None

    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.feedback = world.feedback
        self.posteriors = prior_table(world.users, world.ads, self.prior)
        self.information = Information(world.ads)
        self.gain = np.zeros(world.ads)
        self.is_as_good = np.zeros(world.ads, bool)

    def choose(self, user: int, epoch: int) -> int:
        self.information.update(self.posteriors[user])
        _expected_gain(self.feedback.links, self.feedback.r, self.information.h, self.gain)
        first, second, chance = self.mixture(self.information, self.gain)
        ad = second if self.rng.random() < chance else first
        mark_equals(self.information.delta, self.gain, ad, self.is_as_good)
        return any_equal(self.is_as_good, ad, self.rng.random())

    def mixture(self, information: Information, gain: np.ndarray) -> Mixture:
        raise NotImplementedError

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.posteriors[user, ad, 1 - int(clicked)] += 1.0

    def recall(self, history: History) -> None:
        add_counts(self.posteriors, history.pairs)

    def estimates(self) -> np.ndarray:
        return posterior_means(self.posteriors)


@built_in
class IDSN(InformationDirected):
    """The graph-feedback paper's IDS-N: the least squared regret for each unit of information."""

    def mixture(self, information: Information, gain: np.ndarray) -> Mixture:
        return least_ratio(information.delta, gain)


@built_in
class IDSNLP(InformationDirected):
    """The graph-feedback paper's IDSN-LP: the least regret that learns as much as TS-N would."""

    def mixture(self, information: Information, gain: np.ndarray) -> Mixture:
        return least_regret_with(information.delta, gain, _dot(information.alpha, gain))


@built_in
class IDSLP(InformationDirected):
    """The graph-feedback paper's IDS-LP: the least regret that learns as much as plain Thompson."""

    def mixture(self, information: Information, gain: np.ndarray) -> Mixture:
        return least_regret_with(information.delta, gain, _dot(information.alpha, information.h))


@kernel(forceinline=False)
def _expected_gain(links: np.ndarray, r: float, h: np.ndarray, gain: np.ndarray) -> None:
    """The paper's `G h`: what showing each ad teaches, with the ads that it reveals."""
    total = 0.0
    for ad in range(len(h)):
        total += h[ad]
    for ad in range(len(h)):
        gain[ad] = _dot(links[ad], h) if len(links) else (1 - r) * h[ad] + r * total


@kernel
def _dot(weights: np.ndarray, values: np.ndarray) -> float:
    total = 0.0
    for index in range(len(values)):
        total += weights[index] * values[index]
    return total
