"""The policy interface and the built-in policies."""

from ..environments import CASCADE, DIRECT, SIDE, History, World
from ..environments.native import compiled
from .ads_paper.epsilon_greedy import EpsilonGreedyLP
from .ads_paper.ucb import UCBUserWise
from .ads_paper.ucb_cent import UCBCentGreedyInf, UCBCentUCBInf
from .catalogue import POLICIES
from .graph_feedback.epsilon_greedy_ads import EpsilonGreedyLPAds
from .graph_feedback.exp3 import Exp3Set
from .graph_feedback.ids import IDSLP, IDSN, IDSNLP
from .graph_feedback.theorems import regret_bound
from .graph_feedback.ucb_n import UCBN, UCBMaxN
from .linear.club import CLUB
from .linear.gob_lin import GOBLin
from .linear.linucb import LinTS, LinUCB
from .policy import Policy
from .rivals.business import ABTest, PooledTS
from .rivals.discounted import DiscountedTS
from .rivals.glr import GLRUCB
from .rivals.hierarchical import HierarchicalTS
from .rivals.laplacian import Laplacian
from .rivals.robustagg import RobustAggTS
from .rivals.simple import Greedy, Random
from .rivals.thompson import Thompson, ThompsonN
from .rivals.warm_start import WarmStart
from .shrinkage import Shrinkage
from .toolkit.selection import best_ad, random_below
lazy from .live import LivePolicy

__all__ = [
    "CASCADE",
    "CLUB",
    "DIRECT",
    "GLRUCB",
    "IDSLP",
    "IDSN",
    "IDSNLP",
    "POLICIES",
    "SIDE",
    "UCBN",
    "ABTest",
    "DiscountedTS",
    "EpsilonGreedyLP",
    "EpsilonGreedyLPAds",
    "Exp3Set",
    "GOBLin",
    "Greedy",
    "HierarchicalTS",
    "History",
    "Laplacian",
    "LinTS",
    "LinUCB",
    "LivePolicy",
    "Policy",
    "PooledTS",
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
