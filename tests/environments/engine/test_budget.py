from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support import WEB, Bidder, Spy, graph_of, simulate, totals

from adcascade.environments import PolicyError, Setting
from adcascade.environments.engine.audience import RateAudience
from adcascade.policies import Policy, compiled

# a has three followers, b has two, and c has one.
TIERS = graph_of(["ax", "ay", "az", "bx", "by", "cx"], 0, "abcxyz")


def served(spy):
    return Counter(user for _, user in spy.turns)


def test_users_go_by_priority_over_cost_and_those_who_do_not_fit_are_skipped():
    # The costs are 4, 3, 2, 1, 1, 1, so a comes first, then b, who no longer fits, then c.
    spy = Bidder(bid=lambda user, epoch: [40, 27, 16, 7, 1, 1][user])
    schedule = {"budget": 6, "cost_per_follower": 1}
    simulation = simulate(spy, epochs=5, network=TIERS, schedule=schedule)
    assert (served(spy), simulation.ledger.spent) == ({0: 5, 2: 5}, 30)


@pytest.mark.parametrize("spy", [Spy(), Bidder(bid=lambda user, epoch: np.inf)])
def test_ties_and_an_audience_without_priorities_are_random_whatever_the_cost(spy):
    network = graph_of(["ax", "ay", "az", "bx"], 1, "abxyz")
    schedule = {"budget": 1.5, "cost_per_follower": 0.1, "budget_covers": "everyone"}
    simulate(spy, epochs=3000, network=network, schedule=schedule)
    assert stats.chisquare([served(spy)[user] for user in range(5)]).pvalue > 0.01


def test_inexact_costs_that_add_up_to_the_budget_fit():
    network = graph_of(["ab", "bc", "ca"], 0)
    simulate(
        spy := Spy(), epochs=1, network=network, schedule={"budget": 3.3, "cost_per_follower": 0.1}
    )
    assert len(spy.turns) == 3


def test_regret_is_against_the_fractional_knapsack_worked_by_hand():
    # Best values: 1 + followers, times 0.5. Per unit of cost, the users without followers lead.
    world = {"network": TIERS, "clicks": np.full((6, 1), 0.5), "epochs": 1}
    schedule = {"budget": 4, "cost_per_follower": 1}
    measured = totals(
        simulate(Bidder(bid=lambda user, epoch: user == 0), schedule=schedule, **world)
    )
    assert measured["oracle_clicks"] == pytest.approx(3 * 0.5 + 0.75 / 2)
    assert measured["full_regret"] == pytest.approx(1.875 - 1.25)


@pytest.mark.parametrize("covers", ["followers", "everyone"])
@pytest.mark.parametrize("budget", [1, 2.5, 9])
def test_a_policy_that_is_told_the_rates_has_no_regret_when_costs_are_equal(budget, covers):
    world = WEB | {"epochs": 50, "cascade": {"hops": "all", "chance": "weights"}}
    world["schedule"] = {"budget": budget, "budget_covers": covers, "audience_share": 0.7}
    values = RateAudience(Setting.of(**world).episode()).values_of
    told = Bidder(lambda user, epoch: values(user).argmax(), lambda user, epoch: values(user).max())
    assert totals(simulate(told, **world))["full_regret"] == 0
    assert (totals(simulate(Spy(told.pick), **world))["full_regret"] > 0) == (budget < 9)


@compiled
class Undecided(Policy):
    def priority(self, user, epoch):
        return np.nan

    def choose(self, user, epoch):
        return 0


@pytest.mark.parametrize("policy", [Undecided(), Bidder(bid=lambda user, epoch: None)])
def test_a_priority_that_is_no_number_is_an_error(policy):
    with pytest.raises(PolicyError, match=r"priority\(\) returned (NaN|None)"):
        simulate(policy, schedule={"budget": 1})
