"""The built-in policies, by the names that scenarios use."""

from .ads_paper.epsilon_greedy import EpsilonGreedyLP
from .ads_paper.ucb import UCBUserWise
from .ads_paper.ucb_cent import UCBCentGreedyInf, UCBCentUCBInf
from .graph_feedback.epsilon_greedy_ads import EpsilonGreedyLPAds
from .graph_feedback.exp3 import Exp3Set
from .graph_feedback.ids import IDSLP, IDSN, IDSNLP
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

POLICIES: dict[str, type[Policy]] = {
    "shrinkage": Shrinkage,
    "ucb-uw": UCBUserWise,
    "ucb-cent-greedy-inf": UCBCentGreedyInf,
    "ucb-cent-ucb-inf": UCBCentUCBInf,
    "epsilon-greedy-lp": EpsilonGreedyLP,
    "random": Random,
    "greedy": Greedy,
    "ab-test": ABTest,
    "pooled-ts": PooledTS,
    "thompson": Thompson,
    "hierarchical-ts": HierarchicalTS,
    "discounted-ts": DiscountedTS,
    "glr-ucb": GLRUCB,
    "robustagg-ts": RobustAggTS,
    "laplacian": Laplacian,
    "warm-start": WarmStart,
    "linucb": LinUCB,
    "lin-ts": LinTS,
    "gob-lin": GOBLin,
    "club": CLUB,
    "ts-n": ThompsonN,
    "ids-n": IDSN,
    "idsn-lp": IDSNLP,
    "ids-lp": IDSLP,
    "ucb-n": UCBN,
    "ucb-maxn": UCBMaxN,
    "epsilon-greedy-lp-ads": EpsilonGreedyLPAds,
    "exp3-set": Exp3Set,
}
