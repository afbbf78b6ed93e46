"""The report's words and numbers, and the files that it makes of studies of every shape."""

import html
import re
import shlex
from collections import defaultdict
from pathlib import Path
from unittest import mock

import networkx as nx
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from adcascade.experiments import Results, Scenario, run, wording
from adcascade.experiments.definition.keys import parse_assignment
from adcascade.experiments.report import report_files
from adcascade.experiments.report.outline import Outline, spread
from adcascade.experiments.report.page import render_page
from adcascade.experiments.report.sheets import PAGE
from adcascade.experiments.report.winners import winner_figures
from adcascade.policies import Policy

SMALL = {"episodes": 6, "epochs": 200, "ads": 4, "policies": ["random", "ucb-uw"]}


class Broken(Policy):
    def choose(self, user, epoch):
        raise RuntimeError("<b>out of ideas</b>")


class Fussy(Policy):
    def objection(self, world):
        return "it needs three ads" if world.ads < 3 else None

    def choose(self, user, epoch):
        return 2


def study(**keys):
    return run(Scenario(**SMALL | keys), workers=1)


def words(results, section=None):
    """What the page says. Its figures, which take the time, are left out."""
    page = render_page(Outline(results), defaultdict(list)).partition("<body>")[2]
    if section:
        page = re.search(f'<section id="{section}">(.*?)</section>', page, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page.replace("</t", " </t"))).split())


def figures(results):
    """Their names. They are laid out, and other tests save them, which takes the longest."""
    with mock.patch("matplotlib.figure.Figure.savefig"):
        return {name[8:-4] for name, _ in report_files(results) if name.endswith(".pdf")}


def test_it_opens_with_the_winner_the_margin_and_the_paired_test():
    results = study()
    regret = results.episodes.pivot(index="episode", columns="policy", values="full_regret")
    worse, better = regret["random"], regret["ucb-uw"]
    test, lead = ttest_rel(worse, better), worse.mean() - better.mean()
    width = test.confidence_interval().high - lead
    assert test.pvalue < 0.05
    answer = words(results, "answer")
    assert answer.startswith(f"ucb-uw has the lowest full regret: {better.mean():.0f} ±")
    assert f"leads random by {lead:.0f} ± {width:.0f} ({lead / worse.mean():.1%})" in answer
    assert f"is significant ({wording.p_value(test.pvalue)})" in answer


def test_a_lead_within_chance_is_not_called_significant():
    assert "difference is not significant (p = " in words(study(epochs=2), "answer")


def test_equal_policies_tie():
    twins = [{"name": "random", "label": label} for label in "ab"]
    assert "a and b tie for the lowest full regret" in words(study(policies=twins))


def test_a_sweep_counts_wins_and_ties():
    answer = words(study(sweep={"ads": [1, 4, 5]}), "answer")
    assert answer.startswith("ucb-uw has the lowest full regret at 2 of 3 points")
    assert "tie for the lowest full regret at 1 point." in answer


@pytest.mark.parametrize("sweep", [{}, {"ads": [3, 4]}])
def test_one_episode_claims_no_interval_and_no_significance(sweep):
    page = words(study(episodes=1, sweep=sweep))
    assert "One episode cannot tell" in page
    assert not re.search(r"±|significant|p [=<]|\bnan\b", page)


def test_one_policy_has_no_winner():
    assert "there is no winner" in words(study(policies=["random"]))


@pytest.mark.parametrize(
    "network", [{"followers": 0}, {"graph": nx.empty_graph(3), "influencers": 0}]
)
def test_influencer_regret_is_left_out_where_it_says_nothing(network):
    results = study(network=network)
    assert "nfluencer regret" not in words(results)
    assert figures(results) - {"network"} == {"curves"}


def test_users_who_set_their_own_rates_are_ranked_by_most_clicks():
    results = study()
    results.study["ranked_by"] = "clicks"
    answer = words(results, "answer")
    assert answer.startswith("ucb-uw has the most clicks")
    assert "lowest" not in answer


def test_failed_and_inapplicable_cells_are_marked_and_explained():
    with pytest.warns(UserWarning, match="out of ideas"):
        results = study(epochs=5, policies=["random", Broken, Fussy], sweep={"ads": [2, 3]})
    assert "2 failed and 1 is not applicable" in words(results, "answer")
    assert "Broken failed Fussy not applicable ads = 3" in words(results, "cells")
    absent = words(results, "absent")
    assert "Fussy is not applicable at 1 point: it needs three ads" in absent
    assert 'raise RuntimeError("<b>out of ideas</b>")' in absent
    assert figures(results) == {"curves", "sweep-ads", "trade-off", "network"}


def test_a_study_in_which_everything_failed_still_has_a_report():
    with pytest.warns(UserWarning, match="out of ideas"):
        results = study(policies=[Broken], sweep={"ads": [2, 3]})
    assert "No cell finished" in words(results)
    assert figures(results) == {"network"}


def worst_user(state):
    return state.regret.max()


def error(state):
    return abs(state.policy.estimates() - state.rates).mean()


def test_measures_of_the_users_own_are_judged_tabled_and_drawn():
    sweep = {"ads": [3, 4], "seed": [1, 2]}
    with pytest.warns(UserWarning, match="3 more cells likewise"):
        results = study(measures=[worst_user, error], baseline="random", sweep=sweep)
    assert "ucb-uw has the lowest worst user at 4 of 4 points" in words(results, "answer")
    assert "the measure error raised TypeError" in words(results, "absent")
    row = results.summary.iloc[1]
    assert f"ucb-uw {row.worst_user:.1f} ± {row.worst_user_ci95:.1f} {row.error:.4f}" in words(
        results, "measures"
    )
    assert f"{row.lift:+.1%} ± {row.lift_ci95:.1%}" in words(results, "cells")
    drawn = {
        f"{kind}-{name}"
        for kind in ("curves", "sweep-ads", "heat-map")
        for name in ("error", "worst-user")
    }
    assert figures(results) > drawn | {"sweep-ads-lift"}
    lifts = results.summary.query("policy == 'ucb-uw'").lift
    assert re.search(
        f"lift in clicks over random runs from .{lifts.min():.1%} .* to .{lifts.max():.1%}",
        words(results, "answer"),
    )


def test_it_shows_how_far_cascades_travel_and_what_was_spent():
    world = {"network": {"kind": "scale-free", "users": 30}}
    world["schedule"] = {"budget": 5, "learn_every": 1}
    results = study(**world, cascade={"chance": 0.5}, sweep={"cascade.hops": [1, "all"]})
    deep = results.summary.iloc[2]
    depths = results.depths.query("policy == 'random'")
    assert depths.clicks.sum() == pytest.approx(deep.cascade_clicks)
    assert depths.depth.tolist() == list(range(1, len(depths) + 1))
    assert results.summary.spent.tolist() == [1000] * 4
    assert results.summary.value_error.notna().tolist() == [False, False, True, True]
    assert "Values past two hops are sampled" in words(results, "answer")
    assert "1,000 1,200" in words(results, "cells")
    assert "Your measures" not in words(results)
    assert "depths" in figures(results)


def test_unequal_impressions_are_pointed_out():
    notice = "different numbers of impressions"
    assert notice in words(study(sweep={"schedule.audience_share": [0.5, 1.0]}))
    assert notice not in words(study(sweep={"ads": [3, 4]}))


def test_published_values_bounds_and_gaps_stand_beside_the_results():
    results = study(published=[{"policy": "random", "full_regret": 1000, "note": "from Table 9"}])
    results.summary = results.summary.assign(
        bound=[None, 4321.0], theorem=[None, "Theorem 2"], lp_gap=[0.034, None]
    )
    gap = results.summary["full_regret"][0] / 1000 - 1
    assert words(results, "published").endswith(f"1,000 {gap:+.1%} 1 from Table 9")
    assert "4,321 (Theorem 2)" in words(results, "cells")
    assert "up to 3.4% more than the optimum" in words(results, "cells")


def test_influencers_and_ads_are_named_where_the_world_is_fixed():
    graph = nx.DiGraph([("ann", "bob"), ("cat", "dan")])
    rates = pd.DataFrame({"tea": 0.0, "cake": 1.0}, index=list(graph))
    network = {"graph": graph, "edges": "influences", "influencers": ["ann"]}
    results = study(network=network, clicks=rates, ads=2, policies=["ucb-uw"])
    assert re.search(
        r"ann, with 1 follower ucb-uw .* 100.0% 100.0% cake cake", words(results, "influencers")
    )
    assert "reach 50.0% of users" in words(results, "network")


def test_influencers_of_redrawn_graphs_are_matched_by_rank():
    results = study(network={"kind": "communities", "influencers": 2, "followers": 20})
    table = words(results, "influencers")
    first = results.influencers.query("rank == 1 and policy == 'random'")
    followers, regret = first[["followers", "regret"]].mean()
    assert f"Rank 1, with {followers:.0f} followers random {regret:.0f} ±" in table
    assert "Best ad" not in table


def test_the_command_gives_a_shell_the_same_overrides():
    overrides = {
        "title": 'it\'s $(ls) "10" é\n',
        "policies": [{"name": "random", "label": "true"}],
        "clicks.noise": 1e-07,
    }
    typed = shlex.split(wording.command({"name": "my file.toml", "overrides": overrides}, {}))
    assert typed[:4] == ["adcascade", "run", "my file.toml", "--set"]
    assert dict(map(parse_assignment, typed[4:-2:2])) == overrides


def test_the_same_results_give_the_same_bytes():
    first, second = (dict(report_files(study(policies=["random"]))) for _ in range(2))
    assert first == second
    assert first["figures/curves.png"].startswith(b"\x89PNG")
    assert b"/Type3" not in first["figures/curves.pdf"]


def test_each_key_of_a_grid_has_a_figure():
    sweep = {"ads": [2, 3], "clicks.kind": ["inherit", "smooth"], "seed": [1, 2]}
    made = figures(study(network={"followers": 0}, epochs=5, sweep=sweep))
    assert made == {"winners", "curves", "heat-map", "sweep-ads", "sweep-clicks-kind", "sweep-seed"}


def test_a_large_study_is_summarised():
    policies = [{"name": "random", "label": f"p{number}"} for number in range(4)]
    cases = [{"label": f"case {ads}", "ads": ads} for ads in range(1, 131)]
    results = study(
        network={"followers": 0}, episodes=2, epochs=2, policies=policies, sweep={"case": cases}
    )
    assert "the first 500 of 520 rows" in words(results)
    assert figures(results) == {"curves", "sweep-case-full-regret"}


def test_spread_keeps_both_ends():
    assert spread(list(range(101)), 3) == [0, 50, 100]
    assert spread([1, 2], 3) == [1, 2]


@pytest.mark.parametrize(
    ("mean", "width", "text"),
    [
        (19064.4, 99.6, "19,064 ± 100"),
        (7.674, 0.1, "7.67 ± 0.10"),
        (0, 0, "0 ± 0"),
        (1000.82, 0.25, "1,000.8 ± 0.2"),
        (1000, 1e-13, "1,000 ± 0"),
    ],
)
def test_an_interval_has_the_decimals_of_its_mean(mean, width, text):
    assert wording.estimate(mean, width).split() == text.split()


class Always(Policy):
    def __init__(self, ad=0):
        self.ad = ad

    def choose(self, user, epoch):
        return self.ad


def fading(factors, **keys):
    """Ad 0 is the better while its rate is scaled by more than a half."""
    policies = [
        {"name": Always, "ad": ad, "label": label} for ad, label in enumerate(["tea", "pie"])
    ]
    events = [{"epoch": 1, "kind": "scale", "ads": [0], "factor": 1}]
    world = {"network": {"followers": 0}, "ads": 2, "clicks": [[0.8, 0.4]], "events": events}
    sweep = {"events.0.factor": factors}
    return study(**world | {"epochs": 10, "policies": policies, "sweep": sweep} | keys)


def test_it_says_and_draws_where_the_winner_changes():
    results = fading([1, 0.25, 0.75, 0.5, 0.125])
    winners = words(results, "winners")
    assert "changes: from pie at events.0.factor = 0.25 to tea at 0.75 events.0" in winners
    [drawing] = winner_figures(Outline(results), PAGE)
    [ax] = drawing.figure.axes
    columns = [label.get_text() for label in ax.get_xticklabels()]
    names = {line.get_color(): line.get_label() for line in ax.lines if not len(line.get_xdata())}
    drawn = {columns[x]: names[line.get_color()] for line in ax.lines for x in line.get_xdata()}
    assert drawn == {"0.125": "pie", "0.25": "pie", "0.5": "a tie", "0.75": "tea", "1": "tea"}


def test_a_change_of_winner_that_was_not_tested_may_be_chance():
    assert "to tea at 1 (this may be chance)" in words(fading([0.25, 1], episodes=1), "winners")


def test_one_winner_needs_no_map():
    results = fading([0.75, 1])
    assert "No policy but tea leads" in words(results, "winners")
    assert not list(winner_figures(Outline(results), PAGE))


def test_a_policy_is_not_behind_throughout_if_it_ran_at_some_points():
    results = study(episodes=20, policies=["ucb-uw", "random", Fussy], sweep={"ads": [2, 8]})
    first = words(results, "answer").partition("influencer regret")[0]
    assert "behind throughout: random." in first
    assert "behind wherever compared: Fussy (at 1 of 2 points)." in first


def test_a_p_value_is_not_rounded_past_the_level():
    assert [wording.p_value(p) for p in (0.0499, 0.0501)] == ["p < 0.05", "p = 0.050"]


def test_it_gives_no_advice_that_was_not_measured():
    results = study(network={"graph": nx.empty_graph(4), "influencers": 1})
    assert "The rest inherit nothing" in words(results, "network")
    assert "pooling" not in words(results)


def test_an_influencer_who_was_not_served_has_settled_on_nothing():
    results = study(events=[{"epoch": 50, "kind": "pause", "users": "influencers"}])
    table = words(results, "influencers")
    assert table.count("not served at the end") == 2
    assert "%" not in table


def test_episodes_without_a_turn_do_not_count_against_settling():
    results = study(policies=["random"], ads=1)
    results.influencers.loc[:2, "settled_value"] = float("nan")
    assert "100.0% served in 50.0% 100.0%" in words(results, "influencers")


def test_points_left_out_of_the_table_by_influencer_are_counted():
    results = study(episodes=1, epochs=2, sweep={"seed": list(range(13))})
    assert words(results, "influencers").startswith("By influencer These are 12 of the 13 points")


def shock(scene, rng):
    pass


def test_events_are_explained_in_order_of_time():
    events = [
        {"epoch": 150, "kind": "resume"},
        {"epoch": 100, "kind": "pause", "users": {"followers_of": 0, "share": 0.5}},
        {"epoch": 20, "every": 50, "kind": "redraw", "ads": {"share": 0.25}},
        {"epoch": 10, "kind": "scale", "factor": 2, "ads": [0, 3], "users": [1]},
        {"epoch": 160, "kind": shock, "users": list(range(6))},
    ]
    assert words(study(events=events), "events").endswith(
        "1 Epoch 10 scale: Multiplies the click rates of user 1 on ads 0 and 3 by 2, up to a rate "
        "of 1. Every 50 epochs, from 20 to 170 redraw: Draws new click rates on 25% of all ads for "
        "all users. The share is drawn afresh each time. "
        "2 Epoch 100 pause: Pauses 50% of the followers of 0. A paused user sees nothing. "
        "3 Epoch 150 resume: Ends any pause of all users. "
        "4 Epoch 160 shock: Calls a function of your own, for 6 listed users and all ads."
    )


def test_swept_events_are_explained_at_their_points():
    told = words(fading([0.25, 1]), "events")
    assert re.search(r"factor = 0.25 .* by 0.25\. At events.0.factor = 1 .* by 1\.$", told)


def test_the_events_of_stored_results_are_explained_too():
    results = Results.load(Path(__file__).parents[1] / "storage/format_1_resumable")
    assert "Epoch 4 redraw: Draws new click rates on all ads for all users." in words(results)


def test_the_world_is_described_once_for_the_points_that_share_a_rule():
    results = study(
        epochs=5,
        clicks={"likeness": [0, 1], "noise": 0},
        schedule={"budget": 4, "learn_every": 2},
        feedback={"r": 0.5},
        cascade={"hops": 2, "chance": 0.5},
        sweep={"schedule.delay": [0, 3], "ads": [3, 4]},
    )
    world = words(results, "world")
    for rule in (
        "followers inherit them. A share from 0 to 1 of a follower's rate is inherited",
        "Cascades A click shows the ad to each follower, with a chance of 0.5.",
        "for up to 2 hops.",
        "Budget A policy may spend 4 in an epoch.",
        "At schedule.delay = 0: Policies learn of outcomes in batches of 2 epochs.",
        "At schedule.delay = 3: Policies learn of outcomes 3 epochs late, in batches of 2 epochs.",
        "each other ad, with a chance of 0.5.",
    ):
        assert world.count(rule) == 1
    assert "Budget" not in words(study(epochs=5), "world")


def test_the_contents_list_every_section_and_published_values_come_first():
    results = study(published=[{"policy": "random", "full_regret": 1000}])
    page = render_page(Outline(results), defaultdict(list))
    listed = re.findall(r'<li><a href="#(\w+)">(.*)</a>', page)
    assert listed == re.findall(r'<section id="(\w+)">\s*<h2>(.*)</h2>', page)
    assert listed[0] == ("published", "Beside the published values")


def test_reproducing_names_helper_modules_and_keeps_off_other_results(tmp_path):
    (tmp_path / "lucky_number.py").write_text("AD = 1")
    (tmp_path / "mine.py").write_text(
        "from adcascade.policies import Policy\n"
        "class Mine(Policy):\n"
        "    def choose(self, user, epoch):\n"
        "        import lucky_number\n"
        "        return lucky_number.AD\n"
    )
    (tmp_path / "own.toml").write_text('episodes = 1\nepochs = 2\npolicies = ["mine.py:Mine"]')

    def folder(**overrides):
        results = run(Scenario.load(tmp_path / "own.toml", **overrides), workers=1)
        told = words(results, "reproduce")
        assert re.search("lucky_number.py ?[0-9a-f]{64}", told)
        return re.search(r"--out (results/own-\w+)", told)[1]

    folders = [folder(), folder(), folder(seed=2)]
    (tmp_path / "lucky_number.py").write_text("AD = 20")
    assert folders[0] == folders[1]
    assert len({*folders, folder()}) == 3


def test_long_names_leave_room_for_the_figures_on_a_phone():
    """Matplotlib warns where they do not."""
    cases = [
        {"label": f"a case whose name goes on and on, {factor}", "events.0.factor": factor}
        for factor in (0.25, 1)
    ]
    assert "winners" in figures(fading([], sweep={"case": cases}))


def test_a_lead_is_not_called_significant_by_a_test_that_favours_the_other():
    def lopsided(state):
        """Higher for `random` in every shared episode, but `ucb-uw` alone has some huge ones."""
        is_random, is_shared = state.policy.estimates() is None, state.rates[0, 0] < 0.5
        if is_shared:
            return 1 + is_random + state.clicks.sum() / 1e6
        return float("nan") if is_random else 100

    results = study(episodes=12, measures=[lopsided])
    assert results.comparisons.query("measure == 'lopsided'")["significant"].all()
    said = words(results, "answer").partition("random has the lowest lopsided")[2]
    assert "do not confirm this lead" in said
    assert "is significant" not in said
    across = study(episodes=12, measures=[lopsided], sweep={"epochs": [10, 20]})
    said = words(across, "answer").partition("random has the lowest lopsided")[2]
    assert "On those that they share, the lead is not significant" in said


def test_all_who_tie_are_named():
    said = words(study(ads=1, policies=["random", "ucb-uw", "greedy"]), "answer")
    assert "random, ucb-uw and greedy tie" in said
    assert "Not significantly behind" not in said
