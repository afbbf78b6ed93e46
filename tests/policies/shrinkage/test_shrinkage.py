"""What `shrinkage` can do, one kind of world at a time."""

import numpy as np
import pytest
from support import in_python, simulate
from worlds import trials

from adcascade.environments import Setting, Simulation
from adcascade.environments.world import NO_HORIZON
from adcascade.policies import Shrinkage, WarmStart
from adcascade.policies.shrinkage.level import odds
from adcascade.policies.shrinkage.memberships import NEAREST, homes

pytestmark = pytest.mark.xdist_group("shrinkage")
STAR = {"epochs": 10_000, "ads": 50, "network": {"followers": 20}}
SHIFTS = [{"epoch": 2501, "every": 2500, "kind": "redraw"}]
CHURN = [{"epoch": 100, "every": 100, "kind": "redraw", "ads": {"share": 0.02}}]


def mean_regrets(episodes, make=Shrinkage, **world):
    runs = (simulate(make(), episode, **world) for episode in range(episodes))
    return np.mean([run.ledger.totals[:2] for run in runs], axis=0)


def trial(label, **changes):
    world = trials()[label] | changes
    del world["episodes"]
    return world


def test_it_learns_how_alike_users_are_and_how_high_rates_run():
    def beliefs(clicks):
        world = {"epochs": 3000, "network": {"followers": 30}, "clicks": clicks}
        return simulate(Shrinkage(), **world).policy.beliefs

    def trust(clicks):
        fitted = beliefs(clicks)
        return fitted.user_fit.shapes.shape[NEAREST] / odds(fitted.level)

    assert trust({"noise": 0}) > 200
    assert 15 < trust({"noise": 0.1}) < 60
    assert trust("independent") < 7
    assert beliefs({"low": 0.002, "high": 0.03}).level == pytest.approx(0.016, rel=0.25)


def test_it_learns_who_resembles_their_influencer():
    rates = np.tile(np.linspace(0.1, 0.9, 30), (21, 1))
    rates[1::3] = 1 - rates[0]
    world = {"epochs": 1000, "network": {"followers": 20}, "clicks": rates}
    likeness = simulate(Shrinkage(), **world).policy.beliefs.users.likeness
    assert likeness[1::3].max() < 0 < likeness[2::3].min()


def test_its_levels_do_not_drift_apart_where_rates_have_long_tails():
    world = trial("long tails", epochs=1000)
    for episode in range(20):
        simulation = simulate(Shrinkage(), episode, **world)
        beliefs = simulation.policy.beliefs
        assert beliefs.level < 3 * simulation.episode.rates.mean()
        assert beliefs.users.likeness.mean() == pytest.approx(1, abs=1e-3)


def test_among_friends_who_all_have_followers_it_seldom_drops_the_best_ad():
    assert mean_regrets(40, **trial("friends"))[0] < 2800  # Without `leverage`, about 5,000.


def test_it_finds_the_one_good_ad_among_many_that_are_alike():
    assert mean_regrets(60, **trial("a needle"))[0] < 600  # Without `conviction`, about 1,100.


def test_an_influencer_tries_an_ad_that_their_followers_dislike_within_a_short_horizon():
    world = trial("an unlike influencer")
    seen = [simulate(Shrinkage(), n, **world).policy.beliefs.users.counts[0, 1] for n in range(60)]
    assert min(seen) > 0


def test_a_user_who_has_found_a_perfect_ad_stops_looking():
    full, influencer = mean_regrets(10, **STAR | {"ads": 100}, clicks={"noise": 0.3})
    assert full - influencer < 1600  # Without `headroom`, about 2,100.


def test_it_has_a_fraction_of_the_papers_regret_and_less_than_its_nearest_rival():
    full, influencer = mean_regrets(60, epochs=10_000)
    assert full < 9578 / 7
    assert influencer < 487
    assert full < mean_regrets(60, WarmStart, epochs=10_000)[0]


def test_followers_explore_for_an_influencer_who_weighs_more():
    def doubt_of_the_best_ads(weight):
        """The pool's, for the five that the influencer must choose among."""
        runs = [simulate(Shrinkage(influencer_weight=weight), n, epochs=3000) for n in range(30)]
        doubts = (run.policy.beliefs.pools.doubt[0, run.episode.rates[0].argsort()] for run in runs)
        return np.median([doubt[-5:] for doubt in doubts])

    assert doubt_of_the_best_ads(100) < 0.85 * doubt_of_the_best_ads(1)


@pytest.mark.parametrize(
    "rates",
    [
        [[0.7, 0.3]] * 20 + [[0.3, 0.7]],
        [[0.3, 0.7]] + [[0.7, 0.3]] * 20,
        [[0.2, 0.9]] + [[0.2, 0.1]] * 20,
    ],
    ids=["a follower", "an influencer of opposite taste", "an influencer with a hidden favourite"],
)
def test_a_user_unlike_their_pool_finds_their_own_best_ad(rates):
    world = {"epochs": 100_000, "network": {"followers": 20}, "clicks": np.array(rates)}
    assert mean_regrets(5, **world)[0] < 2000  # Following the pool would cost 40,000 or more.


@pytest.mark.parametrize(("events", "most"), [(SHIFTS, 4000), (CHURN, 5500)])
def test_it_follows_rates_that_change(events, most):
    assert mean_regrets(10, **STAR, events=events)[0] < most


def test_it_learns_how_often_change_comes():
    still, shifting, churning = (
        simulate(Shrinkage(), **STAR, events=events).policy.changes
        for events in ([], SHIFTS, CHURN)
    )
    assert (still.falls, still.shifts) == (0, 0)
    assert still.hazard < 1e-5
    assert shifting.shift_hazard == pytest.approx(1 / 2500, rel=0.6)
    assert churning.hazard == pytest.approx(0.02 / 100, rel=0.7)


def test_it_notices_one_user_who_changes_among_many():
    rates = np.tile([0.9, 0.7], (201, 1))
    fall = {"epoch": 3000, "kind": "scale", "factor": 0.2, "users": [7], "ads": [0]}
    world = {"epochs": 4000, "network": {"followers": 200}, "clicks": rates, "events": [fall]}
    simulation = simulate(Shrinkage(), **world)
    assert simulation.ledger.regret[7] < 80  # Averaging alone would lose 520.
    assert simulation.policy.changes.falls == 0


def test_features_of_ads_pay_where_they_matter_and_cost_little_elsewhere():
    rng = np.random.default_rng(0)
    features, world = rng.normal(size=(300, 4)), {"epochs": 300, "network": {"followers": 10}}
    rates = np.tile(0.5 + 0.1 * features[:, 0].clip(-4, 4), (11, 1))
    without, told, misled = (
        mean_regrets(10, **world, clicks=rates, **given)[0]
        for given in ({}, *({"features": {"ads": x}} for x in (features, features[::-1])))
    )
    assert told < 0.7 * without
    assert misled < 1.3 * without


def test_features_of_users_pay():
    segments = np.arange(101) % 2
    rates = np.where(np.arange(10) == segments[:, None], 0.3, 0.1)
    world = {"epochs": 100, "network": {"followers": 100}, "clicks": rates}
    features = {"users": np.eye(2)[segments]}
    assert mean_regrets(5, **world, features=features)[0] < 0.7 * mean_regrets(5, **world)[0]


def test_with_features_and_lessons_python_and_machine_code_give_the_same_numbers():
    users = np.random.default_rng(0).normal(size=(5, 2))
    world = {"epochs": 60, "ads": 6, "network": {"followers": 4}, "clicks": "linear"}
    native, plain = (
        simulate(cls(influencer_weight=50), **world, features={"users": users}).policy.estimates()
        for cls in (Shrinkage, in_python(Shrinkage))
    )
    np.testing.assert_array_equal(native, plain)


def test_pools_share_what_an_ad_is_worth():
    network = {"kind": "communities", "influencers": 30, "followers": 60, "overlap": 0}
    alike = np.tile(np.linspace(0.1, 0.9, 40), (90, 1))
    home = homes(Setting.of(network=network).network.sample)
    apart = np.random.default_rng(0).permuted(alike[:30], axis=1)[home]
    shared, alone = (
        mean_regrets(5, epochs=100, network=network, clicks=rates)[0] for rates in (alike, apart)
    )
    assert shared < 0.6 * alone


def test_it_spreads_its_exploring_while_outcomes_are_late():
    world = Setting.of(**STAR | {"ads": 10}, schedule={"learn_every": 50}).episode()
    simulation = Simulation(world, Shrinkage())
    simulation.advance(50)
    assert np.ptp(simulation.policy.pending.of_pools) <= 10


def test_it_runs_well_with_no_horizon():
    setting, total = Setting.of(**STAR | {"epochs": NO_HORIZON}), 0
    for episode in range(30):
        simulation = Simulation(setting.episode(episode), Shrinkage())
        simulation.advance(10_000)
        total += simulation.ledger.totals[0]
    assert total / 30 < 1.6 * mean_regrets(30, **STAR)[0]
