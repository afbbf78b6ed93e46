"""The policy interface and the built-in policies."""

from ..environments import CASCADE, DIRECT, SIDE, World
from ..environments.native import compiled
from .catalogue import POLICIES
from .epsilon_greedy import EpsilonGreedyLP
from .policy import Policy
from .selection import best_ad, random_below
from .simple import Greedy, Random
from .thompson import Thompson, ThompsonN
from .ucb import UCBUserWise
from .ucb_cent import UCBCentGreedyInf, UCBCentUCBInf

__all__ = [
    "CASCADE",
    "DIRECT",
    "POLICIES",
    "SIDE",
    "EpsilonGreedyLP",
    "Greedy",
    "Policy",
    "Random",
    "Thompson",
    "ThompsonN",
    "UCBCentGreedyInf",
    "UCBCentUCBInf",
    "UCBUserWise",
    "World",
    "best_ad",
    "compiled",
    "random_below",
]
