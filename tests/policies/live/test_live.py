"""A policy behind ids and names."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from uuid import UUID

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import Spy, in_python

from adcascade.environments import CASCADE, DIRECT, InputError, PolicyError
from adcascade.policies import POLICIES, Greedy, LivePolicy, Policy, UCBUserWise, compiled

ADS = ["shoes", "hats", "bags"]
FOLLOWS = {"graph": nx.DiGraph([("bob", "ann"), ("cy", "ann")]), "edges": "follows"}


def serve(live, users, turns, best="hats"):
    rng, shown = np.random.default_rng(1), []
    for user in users * turns:
        shown.append(ad := live.choose(user))
        live.observe(user, ad, rng.random() < (0.8 if ad == best else 0.1))
    return shown


def counts(live):
    return {(user, ad): (n, clicks) for user, ad, n, clicks in live.log().itertuples(index=False)}


def spy_of(live):
    return live._session._policy


@pytest.mark.parametrize("name", [name for name in POLICIES if name != "random"])
def test_every_policy_learns_grows_and_carries_on(name, tmp_path):
    plain = in_python(POLICIES[name])
    live = LivePolicy(plain, ads=ADS, features={"ads": np.eye(3)}, epochs=400, rng=1, **FOLLOWS)
    serve(live, ["ann", "bob", "cy"], 100)
    serve(live, ["ann", "bob", "cy", "dee"], 100)
    live.save(tmp_path / "state")
    assert serve(LivePolicy.load(tmp_path / "state", plain), ["bob"], 40).count("hats") > 25


@pytest.mark.parametrize("name", ["ucb-uw", "thompson", "shrinkage"])
def test_machine_code_chooses_as_python_does(name):
    kinds = name, in_python(POLICIES[name])
    native, plain = (LivePolicy(kind, ads=ADS, rng=1, **FOLLOWS) for kind in kinds)
    users = ["ann", "bob", 7]
    assert serve(native, users, 50) == serve(plain, users, 50)
    pd.testing.assert_frame_equal(native.estimates(), plain.estimates(), rtol=1e-4)


def test_the_policy_hears_the_protocol_in_numbers():
    live = LivePolicy(Spy(lambda user, epoch: 2), ads=ADS, **FOLLOWS)
    assert [live.choose(user) for user in ("bob", "cy", " ann ", "bob")] == ["bags"] * 4
    live.observe("bob", "hats", np.True_, source="ann")
    live.observe("ann", "hats", 0)
    live.observe("ann", "hats", clicked=True)
    assert spy_of(live).turns == [(1, 0), (1, 2), (1, 1), (2, 0)]
    seen = [(0, 1, True, CASCADE, 1), (1, 1, False, DIRECT, 0), (1, 1, True, DIRECT, 2)]
    assert spy_of(live).seen == seen


def test_epochs_have_the_length_given_and_stop_at_the_horizon():
    live = LivePolicy(Spy, ads=ADS, epochs=3, decisions_per_epoch=2)
    serve(live, ["ann"], 8)
    assert [epoch for epoch, _ in spy_of(live).turns] == [1, 1, 2, 2, 3, 3, 3, 3]


@pytest.mark.parametrize("name", ["ab-test", "exp3-set"])
def test_a_policy_that_needs_a_horizon_says_so(name):
    with pytest.raises(InputError, match="give it epochs"):
        LivePolicy(name, ads=ADS)


def test_a_history_brings_its_ads_and_users_and_is_kept():
    log = pd.DataFrame({"user": [7, 7, None], "ad": ["b", "a", "a"], "click": [1, 0, 1]})
    live = LivePolicy("ucb-uw", history=log, **FOLLOWS)
    assert (live.ads, live.choose("7"), live.choose(7)) == (("a", "b"), "b", "b")
    assert live.estimates().loc["7"].tolist() == [0, 1]
    assert live.log().impressions.sum() == 3
    with pytest.raises(InputError, match="names none"):
        LivePolicy("ucb-uw", history=log[["ad", "click"]])


def test_many_new_users_cost_few_restarts():
    class Counted(Greedy):
        starts = 0

        def start(self, world, rng):
            Counted.starts += 1
            super().start(world, rng)

    live = LivePolicy(Counted, ads=ADS)
    serve(live, list(range(3000)), 1)
    assert Counted.starts < 16
    assert len(counts(live)) == len(live.estimates()) == 3000


def test_ads_and_the_graph_change_and_counts_stay():
    live = LivePolicy("ucb-uw", ads=ADS, rng=1, **FOLLOWS)
    serve(live, ["bob", "dee"], 30)
    before = counts(live)
    live.add_ads("socks")
    assert live.choose("bob") == "socks"
    live.update(ads=["bags"], graph=nx.Graph([("eve", "dee")]))
    assert (live.choose("bob"), counts(live)) == ("bags", before)
    live.observe("eve", "hats", True)  # It was shown before it left.
    live.add_ads("hats")
    assert live.estimates().loc["eve", "hats"] == 1
    assert live.estimates().loc["bob"].idxmax() == "hats"


@pytest.mark.parametrize("change", [{"ads": ["Hats"]}, {"graph": nx.Graph([("ANN", "bob")])}])
def test_a_change_cannot_lose_counts_to_another_spelling(change):
    live = LivePolicy(Spy, ads=ADS)
    live.observe("ann", "hats", True)
    with pytest.raises(InputError, match="would not count as"):
        live.update(**change)


def test_enums_and_uuids_are_known_by_their_text():
    ads, user = Enum("Ad", {"FIRST": "shoes"}, type=str), UUID(int=7)
    live = LivePolicy(Spy, ads=ads)
    live.observe(user, ads.FIRST, True)
    live.observe(str(user), "shoes", False)
    assert counts(live) == {(str(user), "shoes"): (2, 1)}


def test_a_signals_handler_can_save_in_mid_decision(tmp_path):
    live = LivePolicy(Spy(lambda user, epoch: signal.raise_signal(signal.SIGTERM) or 0), ads=ADS)
    live.observe("ann", "hats", True)
    usual = signal.signal(signal.SIGTERM, lambda *_: live.save(tmp_path / "state"))
    try:
        live.choose("ann")
    finally:
        signal.signal(signal.SIGTERM, usual)
    assert counts(LivePolicy.load(tmp_path / "state", Spy())) == {("ann", "hats"): (1, 1)}


def test_a_user_outside_the_graph_keeps_their_features():
    features = {"users": pd.DataFrame({"user": ["ann", "bob"], "age": [20, 40]})}
    live = LivePolicy(Spy, ads=ADS, features=features)
    serve(live, ["cy", "bob"], 1)
    ages = live._session.world.user_features[:, 0]
    assert [ages[user] for _, user in spy_of(live).turns] == [30, 40]


def test_a_change_that_is_refused_changes_nothing():
    live = LivePolicy(in_python(POLICIES["linucb"]), ads=ADS, features={"ads": np.eye(3)})
    with pytest.raises(InputError, match="no row for ad 'socks'"):
        live.add_ads("socks")
    assert live.choose("ann") in live.ads == tuple(ADS)
    live.add_ads("socks", features={"ads": np.eye(4)})
    assert live.estimates().shape == (1, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda live: live.observe("ann", "hat", True), "did you mean 'hats'"),
        (lambda live: live.observe("ann", "hats", "no"), "neither True nor False"),
        (lambda live: live.observe("ann", "hats", np.ones(2)), "neither True nor False"),
        (lambda live: live.observe("ann", "hats", True, source="ann"), "their own source"),
        (lambda live: live.update(ads=pd.DataFrame({"ad": ADS})), "no list of names"),
        (lambda live: live.choose(None), "cannot name a user"),
        (lambda live: live.choose(["ann"]), "cannot name a user"),
        (lambda live: live.choose(" "), "cannot name a user"),
        (lambda live: live.choose("\udcff"), "cannot name a user"),
        (lambda live: live.add_ads("hats"), "comes twice"),
        (lambda live: live.update(ads="hats"), "no list of names"),
        (lambda live: live.update(edges="follows"), "give it too"),
        (lambda live: LivePolicy(), "no ads"),
        (lambda live: LivePolicy(ads=ADS, graph=FOLLOWS["graph"]), "what an edge"),
        (lambda live: LivePolicy(ads=ADS, cascade={"samples": 64}), "simulator's regret"),
        (lambda live: LivePolicy(ads=ADS, rng=-1), "no seed"),
        (lambda live: LivePolicy(ads=ADS, epochs=0), "epochs = 0 is impossible"),
    ],
)
def test_a_mistake_is_named_and_counts_nothing(call, message):
    live = LivePolicy(Spy, ads=ADS)
    with pytest.raises(InputError, match=message):
        call(live)
    assert counts(live) == {}


@pytest.mark.parametrize("ad", [-1, 3, None])
def test_an_impossible_choice_is_an_error(ad):
    with pytest.raises(PolicyError, match="ads run from 0 to 2"):
        LivePolicy(Spy(lambda user, epoch: ad), ads=ADS).choose("ann")


@compiled
class Overreaching(Policy):
    def start(self, world, rng):
        self.world, self.seen = world, np.zeros(1)

    def choose(self, user, epoch):
        return 0

    def observe(self, user, ad, clicked, how, reward):
        self.seen[ad] += self.world.ads


def test_an_error_in_a_users_compiled_policy_names_its_line():
    history = pd.DataFrame({"user": ["ann"], "ad": ["shoes"], "click": [1]})
    live = LivePolicy(Overreaching, ads=ADS, history=history)
    assert spy_of(live).seen == 3
    with pytest.raises(IndexError, match=r"test_live\.py, line"):
        live.observe("ann", "hats", True)


def test_threads_lose_no_outcome_while_it_grows_and_saves(tmp_path):
    live = LivePolicy(in_python(UCBUserWise)(reward="click"), ads=ADS)

    def work(thread):
        serve(live, ["ann", *range(100 * thread, 100 * thread + 49)], 5)
        live.add_ads(f"ad {thread}")
        live.save(tmp_path / "state")

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(8)))
    finally:
        sys.setswitchinterval(interval)
    assert counts(LivePolicy.load(tmp_path / "state", Spy)) == counts(live)
    assert live.log().impressions.sum() == spy_of(live).bounds.by_ad()[0].sum() == 2000
    assert len(live.ads) == 11


def test_laplacians_estimates_know_what_came_after_a_users_turn():
    live = LivePolicy("laplacian", ads=["a", "b"])
    for _ in range(100):
        live.observe("ann", "a", True)
        live.observe("ann", "b", False)
    assert live.estimates().loc["ann"].tolist() == pytest.approx([1, 0], abs=0.01)


def test_a_new_graph_keeps_the_influencers_unless_others_are_given():
    def influencers():
        world = live._session.world
        return {world.network.ids[user] for user in world.influencers}

    live = LivePolicy("greedy", ads=ADS, influencers=["bob", "cy"], **FOLLOWS)
    live.update(**FOLLOWS)
    assert influencers() == {"bob", "cy"}
    live.update(influencers=1, **FOLLOWS)
    assert influencers() == {"ann"}


def test_two_spellings_are_refused_where_they_enter_and_block_nothing_later():
    live = LivePolicy("greedy", ads=ADS, **FOLLOWS)
    with pytest.raises(InputError, match="'hats' and 'HATS' would be two ads"):
        live.add_ads("HATS")
    live.observe("Bob", "hats", True)
    live.observe("dee", "hats", True)
    live.add_ads("caps")
    with pytest.raises(InputError, match="'dee' would not count as 'Dee'"):
        live.update(features={"users": pd.DataFrame({"age": 1}, ["ann", "bob", "cy", "Dee"])})
