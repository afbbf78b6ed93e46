"""The plots draw the tables' numbers, on any axes."""

import io

import networkx as nx
import numpy as np
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from adcascade.environments import InputError
from adcascade.experiments import Scenario, plots, run
from adcascade.experiments.plots.layout import positions

SMALL = {"episodes": 4, "epochs": 30, "policies": ["ucb-uw", "random"]}
AT = {"ads": 20, "clicks.kind": "smooth"}


@pytest.fixture(scope="module")
def results():
    sweep = {"ads": [20, 2, 200], "clicks.kind": ["inherit", "smooth"]}
    events = [{"epoch": 12, "kind": "redraw"}]
    return run(Scenario(**SMALL, sweep=sweep, events=events), workers=1)


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


def cells(table, policy, **values):
    chosen = table[(table["policy"] == policy) & (table["clicks.kind"] == "smooth")]
    return chosen[chosen["ads"] == values["ads"]] if values else chosen.sort_values("ads")


def line(ax, label):
    return next(line for line in ax.lines if line.get_label() == label)


def test_curves_show_means_bands_and_events(ax, results):
    plots.regret_curves(ax, results, "influencer_regret", AT)
    curve = cells(results.curves, "ucb-uw", ads=20)
    assert_allclose(line(ax, "ucb-uw").get_xydata(), curve[["epoch", "influencer_regret"]])
    band_top = ax.collections[0].get_paths()[0].vertices[:, 1].max()
    assert band_top == (curve["influencer_regret"] + curve["influencer_regret_ci95"]).max()
    assert line(ax, "1: redraw at epoch 12").get_xdata() == [12, 12]


def test_a_bound_names_the_policies_that_it_covers(ax):
    results = run(Scenario(**SMALL), workers=1)
    results.summary = results.summary.assign(bound=[3000, None], theorem=["Theorem 3", None])
    results.curves["bound"] = 100.0 * results.curves["epoch"]
    plots.regret_curves(ax, results)
    assert line(ax, "Theorem 3's bound for ucb-uw").get_xydata()[-1].tolist() == [30, 3000]
    assert ax.get_ylim()[1] > 3000


def test_a_numeric_sweep_is_drawn_in_order_on_a_fitting_scale(ax, results):
    plots.regret_against(ax, results, "ads", at={"clicks.kind": "smooth"})
    expected = cells(results.summary, "random")[["ads", "full_regret"]]
    assert_allclose(line(ax, "random").get_xydata(), expected)
    assert ax.get_xscale() == "log"


def test_a_text_sweep_has_a_row_for_each_value(ax, results):
    plots.regret_against(ax, results, "clicks.kind")
    assert [label.get_text() for label in ax.get_yticklabels()] == ["inherit", "smooth"]
    regret, row = line(ax, "random").get_xydata()[1]
    assert (regret, round(row)) == (cells(results.summary, "random", ads=20).full_regret.item(), 1)


def test_heat_maps_of_all_policies_share_a_scale(ax, results):
    mesh = plots.heat_map(ax, results, "ads", "clicks.kind", at={"policy": "random"})
    assert_allclose(mesh.get_array()[1], cells(results.summary, "random")["full_regret"])
    assert mesh.get_clim() == tuple(results.summary["full_regret"].agg(["min", "max"]))


def test_policies_side_by_side_are_shaded_against_the_best(ax, results):
    mesh = plots.heat_map(ax, results, "ads", "policy", "clicks", {"clicks.kind": "smooth"})
    clicks = np.array([cells(results.summary, name)["clicks"] for name in SMALL["policies"]])
    assert_allclose(mesh.get_array(), clicks.max(axis=0) / clicks)


def test_the_trade_off_splits_full_regret_in_two(ax, results):
    plots.trade_off(ax, results, AT)
    row = cells(results.summary, "random", ads=20).iloc[0]
    expected = [[row.full_regret - row.influencer_regret, row.influencer_regret]]
    assert_allclose(line(ax, "random").get_xydata(), expected)


def test_a_policy_keeps_its_colour_and_the_legend_keeps_off_the_data(results):
    figure = Figure((9, 3), layout="constrained")
    axes = figure.subplots(1, 3)
    plots.regret_curves(axes[0], results)
    plots.regret_against(axes[1], results, "ads")
    plots.trade_off(axes[2], results, along="ads")
    plots.legend(figure)
    figure.draw_without_rendering()
    assert (
        len({(name, line(ax, name).get_color()) for ax in axes for name in SMALL["policies"]}) == 2
    )
    assert [text.get_text() for text in figure.legends[0].texts] == SMALL["policies"]
    boxes = [legend.get_window_extent() for legend in figure.legends]
    assert not any(box.overlaps(ax.bbox) for box in boxes for ax in axes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"at": {"adz": 2}}, "did you mean 'ads'"),
        ({"at": {"ads": 7}}, "ads is never 7"),
        ({"measure": "ful_regret"}, "did you mean 'full_regret'"),
    ],
)
def test_a_mistaken_argument_names_the_fix(ax, results, arguments, message):
    with pytest.raises(InputError, match=message):
        plots.regret_curves(ax, results, **arguments)


def test_a_key_on_an_axis_cannot_be_held(ax, results):
    at = {"ads": results.summary["ads"][0]}
    for plot in (
        lambda: plots.regret_against(ax, results, "ads", at=at),
        lambda: plots.trade_off(ax, results, at, along="ads"),
        lambda: plots.heat_map(ax, results, "ads", "policy", at=at),
    ):
        with pytest.raises(InputError, match="every value of ads"):
            plot()


def test_labels_and_ids_are_drawn_as_they_are():
    labels = ["$x^$", "_hidden", r"\$5 or $6"]
    policies = [{"name": "random", "label": label} for label in labels]
    network = nx.relabel_nodes(nx.star_graph(3), {0: r"$\alpha$"})
    results = run(Scenario(**SMALL | {"policies": policies}, network=network), workers=1)
    figure, svg = Figure((9, 3), layout="constrained"), io.StringIO()
    left, right = figure.subplots(1, 2)
    plots.regret_curves(left, results)
    plots.network(right, results)
    plots.legend(figure)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    for text in [*labels, r"$\alpha$"]:
        assert f"{text}</text>" in svg.getvalue()


def test_a_large_network_is_sampled_but_counted_in_full():
    keys = {"episodes": 1, "epochs": 1, "ads": 2, "policies": ["random"]}
    results = run(Scenario(**keys, network={"followers": 5000}), workers=1)
    left, right = Figure().subplots(1, 2)
    plots.network(left, results)
    plots.follower_counts(right, results)
    assert [len(dots.get_offsets()) for dots in left.collections] == [399, 1]
    assert right.lines[0].get_xydata().tolist() == [[0, 5001], [5000, 1]]


def test_the_layout_keeps_communities_together():
    places = positions(40, np.array(nx.connected_caveman_graph(4, 10).edges)).reshape(4, 10, 2)
    distances = np.linalg.norm(places[:, :, None] - places.mean(axis=1), axis=-1)
    assert (np.arange(4) == distances.argmin(axis=-1).T).all()


def test_hundreds_of_events_are_ticks_that_leave_the_curves_clear(ax):
    events = [
        {"epoch": 2, "every": 2, "kind": "redraw"},
        {"epoch": 50, "kind": "pause", "users": [1]},
    ]
    plots.regret_curves(ax, run(Scenario(**SMALL | {"epochs": 800}, events=events), workers=1))
    assert line(ax, "redraw every 2").get_xdata().tolist() == list(range(2, 801, 2))
    assert line(ax, "1: pause at epoch 50").get_xdata() == [50, 50]
    assert len(ax.lines) == 4


def test_events_are_numbered_in_order_of_time_and_each_kind_has_its_own_line(ax):
    events = [
        {"epoch": 201, "kind": "resume"},
        {"epoch": 200, "kind": "pause"},
        {"epoch": 20, "kind": "scale", "factor": 0.5},
    ]
    plots.regret_curves(ax, run(Scenario(**SMALL | {"epochs": 400}, events=events), workers=1))
    names = ["1: scale at epoch 20", "2: pause at epoch 200", "3: resume at epoch 201"]
    assert ax.get_legend_handles_labels()[1][2:] == names
    assert len({line(ax, name).get_linestyle() for name in names}) == 3
    assert [(text.get_text(), text.xy[0]) for text in ax.texts] == [
        ("1", 20),
        ("2", 200),
        ("3", 201),
    ]
    ax.figure.draw_without_rendering()
    assert not ax.texts[1].get_window_extent().overlaps(ax.texts[2].get_window_extent())
