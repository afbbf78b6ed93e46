import re
from functools import reduce

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from adcascade.environments import InputError
from adcascade.experiments import Scenario
from adcascade.experiments.definition.bundled import BUNDLED
from adcascade.experiments.definition.keys import parse_assignment
from adcascade.experiments.definition.overrides import overridden
from adcascade.experiments.running.identity import identify
from adcascade.policies import EpsilonGreedyLP

PAUSE = {"epoch": 1, "kind": "pause"}


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"epocs": 5}, "unknown key 'epocs'; did you mean 'epochs'?"),
        (
            {"network": {"folowers": 5}},
            "network: unknown key 'folowers'; did you mean 'followers'?",
        ),
        ({"followers": 5}, "did you mean network.followers?"),
        ({"sweep": {"budget": [1, 2]}}, "did you mean schedule.budget?"),
        ({"sweep": {"sweep.ads": [1, 2]}}, "sweep belongs to the whole study"),
        ({"sweep": {"case": [{"title": "a"}]}}, "title belongs to the whole study"),
        ({"network": "follows.csv"}, 'give a file as { path = "follows.csv" }'),
        ({"clicks": "rates.csv"}, 'give a file as { path = "rates.csv" }'),
        ({"policies": "ucb-uw,random"}, "write a list, as in ['ucb-uw', 'random']"),
        ({"network": {"kind": "stra"}}, "did you mean 'star'?"),
        ({"network": {"followers": -1}}, "network.followers = -1 is impossible; it should be gre"),
        ({"epochs": True}, "epochs = true is impossible"),
        ({"epochs": 2.5}, "epochs = 2.5 is impossible"),
        ({"episodes": 0}, "episodes = 0 is impossible"),
        ({"clicks": {"low": float("nan")}}, "clicks.low = nan is impossible"),
        ({"clicks": {"high": 0.03}}, "low = 0.1 is above high = 0.03"),
        ({"policies": ["ucb"]}, "unknown policy 'ucb'; did you mean"),
        ({"policies": []}, "policies = [] is impossible"),
        ({"policies": ["random", "random"]}, "listed twice"),
        ({"policies": [{"name": "ucb-uw", "rewards": 1}]}, "did you mean 'reward'?"),
        ({"policies": [{"name": "epsilon-greedy-lp", "c": -1}]}, "c = -1 is impossible"),
        ({"policies": ["nowhere.py:Mine"]}, "there is no file"),
        ({"policies": [dict]}, "dict is not a policy"),
        ({"policies": ["ucb-maxn"], "feedback": {"r": 0.5}}, "ucb-maxn cannot apply"),
        ({"feedback": {"edges": [[0, 100]]}}, "feedback: there is no ad '100'"),
        ({"feedback": {"r": 2}}, "feedback.r = 2 is impossible"),
        ({"events": [{**PAUSE, "epoch": 1001}]}, "past the last epoch"),
        ({"events": [{**PAUSE, "users": [11]}]}, "events.0: the network has no user '11'"),
        ({"events": [{"epoch": 1}]}, "no kind is given"),
        ({"events": [{"epoch": 1, "kind": "scale"}]}, "events.0.factor is missing"),
        ({"clicks": [[0.5]] * 11, "events": [{**PAUSE, "kind": "redraw"}]}, "cannot be redrawn"),
        ({"clicks": [[0.5]] * 11, "ads": 2}, "the rate table has 1"),
        ({"baseline": "ucb-w"}, "baseline = 'ucb-w' is not in policies; add it, or did you mean"),
        ({"measures": ["clicks"]}, "clicks is a column of every study"),
        ({"measures": ["worst"]}, 'write it as "file.py:Name"'),
        ({"measures": [lambda state: 0]}, "this function has no name"),
        ({"measures": [len, len]}, "len is listed twice"),
        ({"measures": [{"name": len, "q": 1}]}, "len has no parameter 'q'"),
        ({"published": [{"policy": "ucb-wu"}]}, "published.0: there is no policy 'ucb-wu'; did"),
        ({"published": [{"policy": "ucb-uw"}] * 2}, "an earlier row is also for ucb-uw"),
        (
            {"published": [{"policy": "ucb-uw", "at": {"adz": 2}}], "sweep": {"ads": [2]}},
            "adz is not swept; did you mean 'ads'?",
        ),
        ({"seed": 2**128}, "is impossible"),
        ({"policies": ["random"] * 501}, "at most 500 items"),
        ({"title": reduce(lambda inner, _: [inner], range(5000), [])}, "nested over 30 deep"),
        ({"network": {"generator": "complete_graph", "args": [10**6]}}, "at most 50,000,000"),
        ({"network": {"generator": "path_graph", "args": [10**9]}}, "at most 50,000,000"),
        ({"network": {"generator": "erdos_renyi_graph", "args": [10**6, 1e-6]}}, "use fast_gnp"),
        ({"cascade": {"hops": 0}}, "cascade.hops = 0 is impossible"),
        ({"cascade": {"chance": 1.5}}, "cascade.chance = 1.5 is impossible"),
        ({"cascade": {"chance": "weights"}}, "cascade.chance: the network has no weights"),
        ({"clicks": {"likeness": [0.8, 0.2]}}, "clicks.likeness: [0.8, 0.2] is impossible"),
        ({"schedule": {"budget": 0.5}}, "budget = 0.5 buys nobody, as the cheapest impression"),
        ({"schedule": {"budget": 5, "audience_share": 0}}, "budget = 5 buys nobody"),
        ({"schedule": {"cost_per_follower": 1}}, "cost_per_follower means nothing without a"),
        ({"events": [{**PAUSE, "until": 5}]}, "add every, or remove until"),
        ({"events": [{**PAUSE, "epoch": 9, "every": 2, "until": 5}]}, "until = 5 is before"),
        ({"events": [{**PAUSE, "kind": "redraw", "ads": 0.1}]}, "or { share = 0.2 }"),
        ({"policies": "exp3-set", "schedule": {"delay": 1}}, "exp3-set cannot apply: it weighs"),
        ({"users": {"wear": 1}}, "the agent class is missing"),
        ({"sweep": {"ads": [2, 0]}}, "at ads = 0: ads = 0 is impossible"),
        ({"sweep": {"ads": [3], "case": [{"ads": 7}]}}, "sets ads twice"),
        ({"sweep": {"ads": range(1, 10**30)}}, "over 100,000 values"),
        ({"published": {"policy": "x"}}, "it should be a valid list"),
        ({"sweep": {"ads": 2}}, "needs a list"),
        ({"sweep": {"ads": [2, 2]}}, "has 2 twice"),
        ({"sweep": {"policies.ucb.c": [1]}}, "policies has no entry 'ucb'"),
        ({"sweep": {"ads": range(1, 10**4), "seed": range(10**4)}}, "the most is 100,000"),
        ({"network": {"followers": 10**9}, "ads": 10**4}, "GB is free; lower ads or"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(tables, message):
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        Scenario(**tables)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_scenarios_are_valid(name):
    assert Scenario.load(name).title != name


def test_editing_a_scenarios_tables_makes_a_variant():
    scenario = Scenario(network={"followers": 3})
    tables = scenario.as_tables()
    tables["network"]["followers"] = 5
    tables["policies"].pop()
    assert Scenario(**tables).points[0].setting.network.followers == 5
    assert scenario.as_tables() == Scenario(network={"followers": 3}).as_tables()
    assert len(Scenario().cells) == 4


def test_a_key_cannot_be_assigned_afterwards():
    with pytest.raises(AttributeError, match="episodes is read-only; pass it to Scenario"):
        Scenario().episodes = 5


def keys(scenario):
    return list(identify(scenario.cells).keys.values())


def test_a_name_is_no_folder_and_an_edge_list_is_no_scenario(tmp_path):
    (tmp_path / "follows.txt").write_text("ann bob")
    for name in ("karate-club", tmp_path / "follows.txt"):
        with pytest.raises(InputError, match=r"call Scenario\.load"):
            Scenario(name)
    with pytest.raises(InputError, match=r'network\.path = "follows\.txt"'):
        Scenario.load(tmp_path / "follows.txt")


def test_a_scenario_means_the_same_however_it_is_typed(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/net.csv").write_text("a,b\nc,b\n")
    clean, typed = tmp_path / "clean.toml", tmp_path / "typed.toml"
    clean.write_text(
        'epochs = 100\npolicies = ["ucb-uw"]\n[sweep]\n"clicks.noise" = [0, 0.1]\n'
        '[network]\nkind = "file"\npath = "data/net.csv"\nedges = "follows"\n'
    )
    typed.write_bytes(
        "\ufeffEpochs = 1e2\r\n\r\nPolicies = 'UCB_UW'\r\n[Sweep]\r\nClicks.Noise = [0.0, 0.1]\r\n"
        "[Network]\r\nKind = 'File'\r\nPath = 'data\\net.csv'\r\nEdges = 'Follows'\r\n".encode()
    )
    assert keys(Scenario.load(typed)) == keys(Scenario.load(clean))


def test_sweeps_reach_policies_events_and_whole_tables():
    scenario = Scenario(
        policies=["random", {"name": "epsilon-greedy-lp", "label": "v1.5"}],
        events=[PAUSE],
        sweep={
            "policies.v1.5.c": [1, 2],
            "events.0.epoch": [3],
            "clicks.low": [0.2],
            "clicks": [{"kind": "smooth"}, {"label": "noisy", "noise": 0.3}],
            "case": [{"label": "small", "ads": 2, "network.followers": 1}],
        },
    )
    last = scenario.cells[-1]
    assert list(last.point.values.values()) == [2, 3, 0.2, "noisy", "small"]
    assert scenario.cells[0].point.values["clicks"] == "kind=smooth"
    setting = last.point.setting
    assert (last.policy.make().c, setting.events[0].epoch, setting.ads) == (2, 3, 2)
    assert (setting.clicks.low, setting.clicks.noise, setting.network.followers) == (0.2, 0.3, 1)
    assert (len(scenario.cells), len(set(keys(scenario)))) == (8, 6)


def test_a_cell_is_known_by_what_decides_its_numbers():
    def key(policy="epsilon-greedy-lp", **tables):
        return keys(Scenario(policies=[policy], **tables))[0]

    relabelled = {"name": "epsilon-greedy-lp", "c": 1, "label": "x"}
    assert key() == key(relabelled, episodes=7, title="t", clicks={"noise": 0.1})
    assert key() == key(EpsilonGreedyLP())
    assert key(network=nx.path_graph(3)) == key(network=nx.path_graph(3))
    changes = [{}, {"seed": 2}, {"events": [PAUSE]}, {"policy": EpsilonGreedyLP(c=2)}]
    changes += [{"events": [{**PAUSE, "users": {"share": share}}]} for share in (0.2, 0.3)]
    changes += [{"network": nx.path_graph(size)} for size in (3, 4)]
    changes += [{"clicks": [[rate]] * 11} for rate in (0.5, 0.6)]
    assert len({key(**change) for change in changes}) == len(changes)


def test_setting_a_swept_key_ends_its_sweep_and_published_values_follow():
    scenario = Scenario.load("ads-paper", **{"network.followers": 20})
    assert [point.setting.network.followers for point in scenario.points] == [20]
    assert [row.full_regret for row in scenario.published.values()] == [37950, 16117, 16185, 36581]
    assert Scenario.load("ads-paper", epochs=10).published == {}


@pytest.mark.parametrize(
    ("text", "value"),
    [("a.b=1e3", 1000), ("a.b = [1, 2]", [1, 2]), ("a.b=smooth", "smooth"), ("a.b=True", True)],
)
def test_assignments(text, value):
    assert parse_assignment(text) == ("a.b", value)


@pytest.mark.parametrize(
    "sweep",
    [
        'clicks = ["inherit", { low = 0.2 }]',
        'case = [{ label = "a", "clicks.noise" = 0.3 }, { label = "b", clicks = { low = 0.2 } }]',
    ],
)
def test_a_set_key_holds_at_every_point(sweep, tmp_path):
    (tmp_path / "s.toml").write_text(f"[sweep]\n{sweep}")
    scenario = Scenario.load(tmp_path / "s.toml", **{"clicks.noise": 0})
    clicks = [point.setting.clicks for point in scenario.points]
    assert [(rule.low, rule.noise) for rule in clicks] == [(0.1, 0), (0.2, 0)]


def test_a_case_changes_a_table_unless_it_names_a_kind():
    cases = [{"network": {"followers": 7}}, {"network": {"kind": "star"}}]
    scenario = Scenario(network={"kind": "communities", "followers": 20}, sweep={"case": cases})
    assert [point.setting.network.sample.users for point in scenario.points] == [12, 11]


def test_published_rows_match_in_any_case_and_none_vanishes():
    rows = [{"Policy": "UCB_UW", "at": {"Network": {"followers": 2.0}}, "full_regret": 5}]
    scenario = Scenario(published=rows, sweep={"network.followers": [1, 2]})
    assert [cell.name for cell in scenario.published] == ["ucb-uw at network.followers = 2"]
    with pytest.warns(UserWarning, match="1 of 1 rows are not shown"):
        Scenario(published=rows, sweep={"network.followers": [1, 3]})


@pytest.mark.parametrize(
    ("overrides", "rows"),
    [
        ({"policies": "ucb-uw"}, 3),
        ({"policies": "shrinkage"}, 0),
        ({"sweep.network.followers": [10, 15]}, 4),
        ({"sweep.ads": [5]}, 0),
    ],
)
def test_an_override_takes_along_the_published_rows_of_what_it_removes(overrides, rows):
    assert len(Scenario.load("ads-paper", **overrides).published) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title = " + "[" * 50_000, "too deeply"),
        ("title = " + "{a = " * 5000, "too deeply"),
        (".".join("a" * 50_000) + " = 1", "too deeply"),
        ("seed = " + "9" * 5000, "not valid TOML"),
        (" " * 20_000_001, "over 20 MB"),
    ],
    ids=range(5),
)
def test_an_absurd_file_is_refused(text, message, tmp_path):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        Scenario.load(tmp_path / "s.toml")


def test_a_scenario_keeps_the_values_that_it_was_given():
    network = {"followers": 2}
    scenario = Scenario(network=network, measures=[{"name": lambda state: 1, "label": "one"}])
    network["followers"] = 9
    assert scenario.up_to_date().points[0].setting.network.followers == 2


GRID = {"kind": "networkx", "generator": "grid_2d_graph", "args": {"m": 4, "n": 4, "periodic": 1}}


@pytest.mark.parametrize("overrides", [{}, {"episodes": 2}])
@pytest.mark.parametrize(
    ("case", "edges"),
    [
        ({"network": {"args": {"m": 5, "n": 5}}}, 100),
        ({"network.args.m": 5, "network.args.n": 5}, 100),
        ({"network": {"generator": "path_graph", "args": {"n": 3}}}, 4),
        ({"network": {"args": [2, 2]}}, 8),
        ({"network.followers": 3, "network": {"kind": "star"}}, 3),
    ],
)
def test_a_case_changes_only_the_keys_that_it_has(case, edges, overrides):
    tables = {"network": GRID, "policies": ["random"], "sweep": {"Case": [case]}}
    for key, value in overrides.items():
        tables = overridden(tables, key, value)
    assert Scenario(**tables).points[0].setting.network.sample.edges == edges


def test_a_policys_key_is_the_same_by_label_by_position_and_as_tables():
    by_label, by_position = "policies.ucb-uw.exploration", "policies.0.exploration"
    nested = {"policies": {"ucb-uw": {"exploration": 2}}}
    for sweep in (
        {by_label: [1, 2]},
        {"case": [nested]},
        {"policies.ucb-uw": [{"name": "ucb-uw"}]},
    ):
        tables = overridden({"policies": ["ucb-uw"], "sweep": sweep}, by_position, 50)
        assert [cell.policy.parameters["exploration"] for cell in Scenario(**tables).cells] == [50]
    with pytest.raises(InputError, match="twice"):
        Scenario(sweep={by_label: [1, 2], by_position: [3, 4]})


def test_a_sweep_of_history_cannot_change_the_number_of_ads_unawares():
    log = pd.DataFrame({"user": [0, 1, 1], "ad": ["a", "b", "c"], "clicked": [0, 1, 0]})
    tables = {"policies": ["ucb-uw"], "sweep": {"history": [log, "none"]}}
    with pytest.raises(InputError, match="3 ads, and the points without one 100"):
        Scenario(**tables)
    assert [point.setting.ads for point in Scenario(ads=3, **tables).points] == [3, 3]


def test_a_swept_number_is_found_as_it_is_printed():
    scenario = Scenario(sweep={"clicks.noise": np.linspace(0, 0.3, 4)})
    assert scenario.cell(at={"clicks.noise": 0.1}).point is scenario.points[1]


def explorations(scenario):
    return [cell.policy.parameters["exploration"] for cell in scenario.cells]


def test_a_position_is_one_in_the_swept_list_of_policies(tmp_path):
    path = tmp_path / "s.toml"
    path.write_text('[sweep]\npolicies = [["ucb-n", "ucb-uw"]]\n"policies.0.exploration" = [3, 4]')
    for key, expected in [("ucb-uw", [3, 5, 4, 5]), ("1", [3, 5, 4, 5]), ("ucb-n", [5, 1])]:
        assert explorations(Scenario.load(path, **{f"policies.{key}.exploration": 5})) == expected
    lists, by_label = [["ucb-n", "ucb-uw"], ["ucb-uw", "ucb-n"]], "policies.ucb-uw.exploration"
    sweep = {"policies": lists[:1], "policies.0.exploration": [3], by_label: [7]}
    assert explorations(Scenario(sweep=sweep)) == [3, 7]
    with pytest.raises(InputError, match="twice"):
        Scenario(sweep=sweep | {"policies": lists})


def test_a_key_is_set_inside_a_swept_policy_that_is_a_bare_name(tmp_path):
    path = tmp_path / "s.toml"
    path.write_text('policies = ["ucb-uw"]\n[sweep]\n"policies.ucb-uw" = ["ucb-uw", "ucb-n"]')
    assert explorations(Scenario.load(path, **{"policies.0.exploration": 5})) == [5, 5]


def test_a_case_can_rename_a_policy_and_cannot_set_its_key_twice():
    def of(case):
        return Scenario(policies=["ucb-uw"], sweep={"case": [case]})

    scenario = of({"Label": "one", "policies.ucb-uw": {"label": "z", "exploration": 9}})
    assert (scenario.points[0].values, explorations(scenario)) == ({"case": "one"}, [9])
    with pytest.raises(InputError, match="twice"):
        of({"policies.ucb-uw.exploration": 1, "policies.0.exploration": 7})
    with pytest.raises(InputError, match="write keys as text"):
        of({0: 1})


def test_each_case_places_a_key_in_its_own_list_of_policies(tmp_path):
    (path := tmp_path / "s.toml").write_text(
        'policies = ["ucb-n", "ucb-uw"]\n'
        'sweep.case = [{ "policies.1.exploration" = 3 }, { policies = ["ucb-uw"] }]'
    )
    assert explorations(Scenario.load(path, **{"policies.ucb-uw.exploration": 9})) == [2, 9, 9]
