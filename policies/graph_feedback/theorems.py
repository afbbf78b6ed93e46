"""The graph-feedback paper's bounds on Bayesian regret, for one user with rates from U[0, 1]."""

import functools
import math

import numpy as np

from ...environments import World
from ..policy import Policy
from ..rivals.thompson import Thompson, ThompsonN
from ..toolkit.beta import UNIFORM_PRIOR
from .ids import IDSLP, IDSN, IDSNLP

LARGEST_CLIQUE_SOUGHT = 64
STEPS_OF_R = 256


def regret_bound(
    policy: Policy, world: World, r: float | None, epochs: np.ndarray
) -> tuple[str, np.ndarray] | None:
    """The theorem that covers a policy, and its bound at each of `epochs`. None if none does.

    `r` is the chance of each link in a drawn graph, or None if it is uniform in each epoch. A bound
    is concave in what is drawn, so it also holds with the expectation in its place.
    """
    # A subclass may choose differently, so only these very classes are covered.
    if type(policy) not in (Thompson, ThompsonN, IDSN, IDSNLP, IDSLP):
        return None
    if world.users != 1 or vars(policy)["prior"] != UNIFORM_PRIOR:
        return None
    ads, feedback = world.ads, world.feedback
    per_epoch: float
    if type(policy) is IDSLP:
        theorem, per_epoch = 1, ads
    elif feedback.is_fixed:
        theorem, per_epoch = 2, cover_size(feedback.links) if feedback.exists else ads
    elif feedback.is_known:
        theorem, per_epoch = 2, expected_cover_size(ads, r)
    elif r is None:
        theorem, per_epoch = 3, ads * math.log(ads) / (ads - 1) if ads > 1 else 1
    else:
        theorem, per_epoch = 3, ads / (ads * r + 1 - r)
    entropy = math.log(ads)  # At first, each ad is as likely as any other to be the best.
    return f"Theorem {theorem}", np.sqrt(np.asarray(epochs) * (per_epoch / 2 * entropy))


def cover_size(links: np.ndarray) -> int:
    """The size of a greedy partition into cliques, which is at least the clique cover number."""
    mutual = links & links.T
    # Ads with few links have few cliques to join, so they go first.
    order = np.argsort(mutual.sum(axis=0), kind="stable")
    mutual = mutual[np.ix_(order, order)]
    left, cliques = np.ones(len(links), bool), 0
    while left.any():
        may_join = left.copy()
        while may_join.any():
            ad = may_join.argmax()
            left[ad] = False
            may_join &= mutual[ad] & left
        cliques += 1
    return cliques


@functools.cache
def expected_cover_size(ads: int, r: float | None) -> float:
    """The mean size of a greedy partition of a drawn graph into cliques.

    One pass builds a clique, which an ad joins with chance `r**size`. No link among the ads that
    are left has been looked at, so they form a smaller graph of the same kind.
    """
    # More links never need more cliques, so the low end of each step keeps the bound valid.
    chances = np.arange(STEPS_OF_R) / STEPS_OF_R if r is None else np.array([r])
    joins = chances[:, None] ** np.arange(min(ads, LARGEST_CLIQUE_SOUGHT) + 1)
    joins[:, -1] = 0
    size_is = np.zeros_like(joins)
    size_is[:, 0] = 1
    with_fewer = np.zeros_like(joins)  # Column k: the answer for k ads fewer than so far.
    for _ in range(ads):
        grown = size_is * joins
        size_is += np.roll(grown, 1, axis=1) - grown
        with_fewer = np.roll(with_fewer, 1, axis=1)
        with_fewer[:, 0] = 1 + (size_is[:, 1:] * with_fewer[:, 1:]).sum(axis=1)
    return float(with_fewer[:, 0].mean())
