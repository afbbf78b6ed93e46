"""What the policies for feedback among ads choose, and their regret against the theorems."""

import math

import numpy as np
import pytest

from adcascade.environments import Setting, Simulation
from adcascade.policies import CASCADE, DIRECT, POLICIES, SIDE, regret_bound
from adcascade.policies.graph_feedback.theorems import cover_size, expected_cover_size

ONE_USER = {"network": {"followers": 0}, "clicks": {"low": 0, "high": 1}}
CLIQUES = {"edges": [[0, 1], [0, 2], [1, 2], [2, 3], [2, 4], [3, 4]]}
LAST_REVEALS_ALL = {"edges": [[4, ad] for ad in range(4)], "directed": True}
HIDDEN, REVEALED = {"r": 0.25}, {"r": 0.25, "revealed": True}
NONE = {"kind": "none"}
IDS = ["ids-n", "idsn-lp", "ids-lp"]


def world_with(feedback, ads=5, **keys):
    return Setting.of(ads=ads, feedback=feedback, **{**ONE_USER, **keys}).episode().world


def started(name, feedback, record=(), seed=1000, **parameters):
    """A policy that has seen `record`, the clicks and misses of each ad."""
    policy = POLICIES[name](**parameters)
    policy.start(world_with(feedback), np.random.default_rng(seed))
    for ad, (clicks, misses) in enumerate(record):
        for clicked in [True] * clicks + [False] * misses:
            policy.observe(0, ad, clicked, SIDE, int(clicked))
    return policy


def shares(policy, epoch=1, draws=4000):
    policy.begin_epoch(epoch)
    return np.bincount([policy.choose(0, epoch) for _ in range(draws)], minlength=5) / draws


@pytest.mark.parametrize("name", [*IDS, "ts-n", "exp3-set", "epsilon-greedy-lp-ads"])
def test_equal_ads_are_shown_equally(name):
    assert shares(started(name, NONE)) == pytest.approx([0.2] * 5, abs=0.025)


@pytest.mark.parametrize("name", IDS)
def test_ids_prefers_the_ad_that_reveals_the_others(name):
    assert shares(started(name, LAST_REVEALS_ALL), draws=50)[4] == 1


@pytest.mark.parametrize("name", IDS)
def test_ids_is_greedy_when_every_ad_reveals_all(name):
    record = [(1, 1), (60, 40), (0, 0), (2, 2), (0, 1)]
    assert shares(started(name, {"r": 1}, record), draws=50)[1] == 1


@pytest.mark.parametrize(("name", "counts_side_gain"), [("idsn-lp", True), ("ids-lp", False)])
def test_the_linear_programs_learn_just_as_much_as_they_must(name, counts_side_gain):
    policy = started(name, {"r": 0.05}, [(600, 400), (0, 0), (1, 2), (5, 5), (0, 3)])
    pi = shares(policy, draws=10_000)
    alpha, h = policy.information.alpha, policy.information.h
    gain = (0.95 * np.eye(5) + 0.05) @ h
    assert pi @ gain == pytest.approx(alpha @ (gain if counts_side_gain else h), rel=0.03)


def test_ids_starts_from_its_prior_and_learns_for_each_user():
    policy = POLICIES["ids-n"](prior=(1, 200))
    policy.start(world_with(NONE, 2, network={"followers": 1}), np.random.default_rng(1000))
    for how in (DIRECT, CASCADE, SIDE):
        policy.observe(1, 0, True, how, 5)
    policy.observe(0, 1, False, DIRECT, 0)
    assert policy.posteriors.tolist() == [[[1, 200], [1, 201]], [[4, 200], [1, 200]]]


@pytest.mark.parametrize(("epoch", "expected"), [(3, 0), (4, 1)])
def test_ucb_n_has_the_bonus_of_ucb1(epoch, expected):
    # 0.9 + bonus / 10 = 0.25 + bonus / 2 at a bonus of 1.625, which is sqrt(2 ln 3.74).
    policy = started("ucb-n", HIDDEN, [(90, 10), (1, 3), (0, 99), (0, 99), (0, 99)])
    assert shares(policy, epoch, draws=1).argmax() == expected


def test_ucb_maxn_learns_of_the_doubtful_ad_through_its_best_revealer():
    record = [(0, 1), (90, 10), (0, 99), (0, 99), (50, 50)]
    assert shares(started("ucb-n", LAST_REVEALS_ALL, record), 100, draws=1)[0] == 1
    assert shares(started("ucb-maxn", LAST_REVEALS_ALL, record), 100, draws=20)[4] == 1


def test_epsilon_greedy_explores_through_the_ad_that_reveals_all():
    policy = started("epsilon-greedy-lp-ads", LAST_REVEALS_ALL, [(0, 1), (1, 0)])
    assert shares(policy, epoch=16) == pytest.approx([0, 0.75, 0, 0, 0.25], abs=0.025)


def test_epsilon_greedy_favours_no_label_among_equal_covers():
    complete = {"edges": [[i, j] for i in range(5) for j in range(i)]}
    explorers = {
        started("epsilon-greedy-lp-ads", complete, seed=s).shares.argmax() for s in range(30)
    }
    assert explorers == set(range(5))


@pytest.mark.parametrize(
    ("feedback", "observed"), [(NONE, 0.2), (HIDDEN, 0.4), (CLIQUES, 0.6), (LAST_REVEALS_ALL, 0.4)]
)
def test_exp3_divides_a_miss_by_its_chance_of_being_observed(feedback, observed):
    policy = started("exp3-set", feedback, eta=0.5)
    shares(policy, draws=1)
    policy.observe(0, 0, False, DIRECT, 0)
    policy.observe(0, 1, True, SIDE, 1)
    policy.observe(0, 2, False, CASCADE, 0)
    shares(policy, draws=1)
    weights = np.array([math.exp(-0.5 / observed), 1, 1, 1, 1])
    assert policy.chances[0] == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize(("feedback", "m"), [(NONE, 5), (HIDDEN, 2.5), (CLIQUES, 4 / 3 + 1 / 5)])
def test_exp3_learns_faster_with_more_feedback(feedback, m):
    policy = started("exp3-set", feedback)
    policy.begin_epoch(1)
    assert policy.learning_rate == pytest.approx(math.sqrt(2 * math.log(5) / (1000 * m)))


@pytest.mark.parametrize(
    ("name", "feedback", "ads", "reason"),
    [
        ("ucb-maxn", HIDDEN, 5, "hidden"),
        ("ucb-maxn", REVEALED, 5, None),
        ("epsilon-greedy-lp-ads", REVEALED, 5, "fixed"),
        ("epsilon-greedy-lp-ads", CLIQUES, 5, None),
        ("ids-n", HIDDEN, 5000, "1,000 ads"),
        ("ids-n", NONE, 5000, None),
        ("ids-n", NONE, 20_000, "10,000 ads"),
    ],
)
def test_a_policy_objects_only_where_it_cannot_apply(name, feedback, ads, reason):
    objection = POLICIES[name]().objection(world_with(feedback, ads))
    assert reason in objection if reason else objection is None


@pytest.mark.parametrize(
    ("name", "feedback", "r", "theorem", "factor"),
    [
        ("ids-lp", CLIQUES, None, 1, 5),
        ("ts-n", CLIQUES, None, 2, 2),
        ("ts-n", NONE, None, 2, 5),
        ("ids-n", LAST_REVEALS_ALL, None, 2, 5),
        ("ids-n", {"r": 1, "revealed": True}, 1.0, 2, 1),
        ("idsn-lp", HIDDEN, 0.25, 3, 2.5),
        ("ts-n", {"r": "uniform"}, None, 3, 5 * math.log(5) / 4),
    ],
)
def test_bounds_follow_the_theorems(name, feedback, r, theorem, factor):
    epochs = np.array([1, 1000])
    label, bound = regret_bound(POLICIES[name](), world_with(feedback), r, epochs)
    assert label == f"Theorem {theorem}"
    assert bound == pytest.approx(np.sqrt(factor / 2 * epochs * math.log(5)))


def test_no_bound_is_given_outside_the_theorems():
    alone, star = world_with(HIDDEN), world_with(HIDDEN, network={"followers": 1})
    ids, ucb = POLICIES["ids-n"], POLICIES["ucb-n"]
    for policy, world in [(ucb(), alone), (ids(prior=(1, 2)), alone), (ids(), star)]:
        assert regret_bound(policy, world, 0.25, np.array([10])) is None


def test_expected_covers_match_closed_forms():
    # A pass over three ads leaves one clique of a triangle, three of no links, and else two.
    assert expected_cover_size(3, 0.25) == pytest.approx(2 - 0.25**3 + 0.75**3)
    assert 1.5 <= expected_cover_size(2, None) < 1.51
    assert expected_cover_size(200, 0.0) == 200


def test_a_ring_of_five_takes_three_cliques():
    assert (
        cover_size(world_with({"edges": [[i, (i + 1) % 5] for i in range(5)]}).feedback.links) == 3
    )


@pytest.mark.parametrize(
    ("name", "expected", "error"), [("ts-n", 7.67, 0.1), ("ids-n", 4.24, 0.23)]
)
def test_regret_matches_an_independent_implementation_and_obeys_the_bound(name, expected, error):
    setting, regrets = Setting.of(seed=1000, ads=5, feedback=HIDDEN, **ONE_USER), []
    for number in range(300):
        simulation = Simulation(setting.episode(number), POLICIES[name]())
        simulation.advance()
        regrets.append(simulation.ledger.totals[0])
    combined = math.hypot(error, np.std(regrets) / math.sqrt(len(regrets)))
    assert np.mean(regrets) == pytest.approx(expected, abs=3.5 * combined)
    _, bound = regret_bound(simulation.policy, simulation.world, 0.25, np.array([1000]))
    assert np.mean(regrets) < bound[0]
