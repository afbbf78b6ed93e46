"""The policy interface and the built-in policies."""

from ..environments import CASCADE, DIRECT, SIDE, World
from ..environments.native import compiled
from .bounds import regret_bound
from .catalogue import POLICIES
from .epsilon_greedy import EpsilonGreedyLP
from .epsilon_greedy_ads import EpsilonGreedyLPAds
from .exp3 import Exp3Set
from .gaussian_ts import HierarchicalTS, RobustAggTS
from .ids import IDSLP, IDSN, IDSNLP
from .laplacian import Laplacian
from .policy import Policy
from .selection import best_ad, random_below
from .shrinkage import Shrinkage
from .simple import Greedy, Random
from .thompson import Thompson, ThompsonN
from .ucb import UCBUserWise
from .ucb_cent import UCBCentGreedyInf, UCBCentUCBInf
from .ucb_n import UCBN, UCBMaxN
from .warm_start import WarmStart

__all__ = [
    "CASCADE",
    "DIRECT",
    "IDSLP",
    "IDSN",
    "IDSNLP",
    "POLICIES",
    "SIDE",
    "UCBN",
    "EpsilonGreedyLP",
    "EpsilonGreedyLPAds",
    "Exp3Set",
    "Greedy",
    "HierarchicalTS",
    "Laplacian",
    "Policy",
    "Random",
    "RobustAggTS",
    "Shrinkage",
    "Thompson",
    "ThompsonN",
    "UCBCentGreedyInf",
    "UCBCentUCBInf",
    "UCBMaxN",
    "UCBUserWise",
    "WarmStart",
    "World",
    "best_ad",
    "compiled",
    "random_below",
    "regret_bound",
]
