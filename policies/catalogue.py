"""The built-in policies, by the names that scenarios use."""

from .epsilon_greedy import EpsilonGreedyLP
from .epsilon_greedy_ads import EpsilonGreedyLPAds
from .exp3 import Exp3Set
from .gaussian_ts import HierarchicalTS, RobustAggTS
from .ids import IDSLP, IDSN, IDSNLP
from .laplacian import Laplacian
from .policy import Policy
from .shrinkage import Shrinkage
from .simple import Greedy, Random
from .thompson import Thompson, ThompsonN
from .ucb import UCBUserWise
from .ucb_cent import UCBCentGreedyInf, UCBCentUCBInf
from .ucb_n import UCBN, UCBMaxN
from .warm_start import WarmStart

POLICIES: dict[str, type[Policy]] = {
    "shrinkage": Shrinkage,
    "ucb-uw": UCBUserWise,
    "ucb-cent-greedy-inf": UCBCentGreedyInf,
    "ucb-cent-ucb-inf": UCBCentUCBInf,
    "epsilon-greedy-lp": EpsilonGreedyLP,
    "random": Random,
    "greedy": Greedy,
    "thompson": Thompson,
    "hierarchical-ts": HierarchicalTS,
    "robustagg-ts": RobustAggTS,
    "laplacian": Laplacian,
    "warm-start": WarmStart,
    "ts-n": ThompsonN,
    "ids-n": IDSN,
    "idsn-lp": IDSNLP,
    "ids-lp": IDSLP,
    "ucb-n": UCBN,
    "ucb-maxn": UCBMaxN,
    "epsilon-greedy-lp-ads": EpsilonGreedyLPAds,
    "exp3-set": Exp3Set,
}
