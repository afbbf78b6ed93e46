"""The built-in policies, by the names that scenarios use."""

from .epsilon_greedy import EpsilonGreedyLP
from .policy import Policy
from .simple import Greedy, Random
from .thompson import Thompson, ThompsonN
from .ucb import UCBUserWise
from .ucb_cent import UCBCentGreedyInf, UCBCentUCBInf

POLICIES: dict[str, type[Policy]] = {
    "ucb-uw": UCBUserWise,
    "ucb-cent-greedy-inf": UCBCentGreedyInf,
    "ucb-cent-ucb-inf": UCBCentUCBInf,
    "epsilon-greedy-lp": EpsilonGreedyLP,
    "random": Random,
    "greedy": Greedy,
    "thompson": Thompson,
    "ts-n": ThompsonN,
}
