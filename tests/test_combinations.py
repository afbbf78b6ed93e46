"""Scenarios that mix all the keys give the same in a study, a Mesa model and the reference.

For a wider search, `pytest tests/test_combinations.py --draws 100:200`.
"""

import copy
import pickle
import re
from collections import Counter, defaultdict

import behaviours
import numpy as np
import pytest
from reference import Reference
from scenarios import Draw, Shape

from adcascade.agents import AdNetworkModel
from adcascade.environments import InputError, Setting
from adcascade.environments.engine.measures import MEASURES
from adcascade.environments.support.spec import Spec
from adcascade.experiments import Scenario, run
from adcascade.experiments.definition.published import Published, published_rows
from adcascade.experiments.definition.scenario import KEYS
from adcascade.experiments.running.episodes import run_episode
from adcascade.experiments.running.workers import parcel_of

# Any two of the five choices meet in all four ways, in a fifth of the compilations of all shapes.
SHAPES = [
    Shape(0, 0, 0, 0, 0),
    Shape(1, 1, 1, 1, 1),
    Shape(1, 1, 1, 0, 0),
    Shape(1, 0, 0, 1, 1),
    Shape(0, 1, 0, 1, 0),
    Shape(0, 0, 1, 0, 1),
    Shape(1, 1, 1, 1, 1, compiled=True),
]
SEEDS = range(14)
# Any other refusal is a fault.
REFUSALS = re.compile(
    "the network has no weights|buys nobody|rates from data cannot be redrawn"
    "|ucb-uw cannot apply: .*history names none"
)

pytestmark = [
    pytest.mark.xdist_group("combinations"),
    pytest.mark.filterwarnings("ignore:events.* concerns no"),
]


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        draws = metafunc.config.getoption("draws")
        metafunc.parametrize("seed", range(*map(int, draws.split(":"))) if draws else SEEDS)


def accepted(draw):
    """The scenario, or None if it is refused clearly."""
    try:
        return Scenario(draw.folder, **draw.tables)
    except InputError as error:
        if not REFUSALS.search(str(error)):
            raise
    return None


def run_reference(cell, episode):
    agents = cell.point.agents
    roles = [behaviours.person_like(*role) for role in agents.cast] if agents else []
    naive, policy = Reference(cell.point.setting, episode, *roles), cell.policy.make()
    naive.run(policy, agents.model_parameters.get("enough", np.inf) if agents else np.inf)
    return naive, policy


def assert_totals(found, naive, value_error):
    is_exact = naive.hops <= 2
    margin = 0 if is_exact else naive.sums["oracle_clicks"] * (0.005 + 4 * value_error)
    for name in [*MEASURES, *{"spent"} & found.keys()]:
        is_valued = "regret" in name or "oracle" in name
        assert found[name] == pytest.approx(naive.sums[name], abs=margin * is_valued + 1e-9), name
    if "worst_regret" in found:
        worst = max(naive.regret.values(), default=0)
        assert found["worst_regret"] == pytest.approx(worst, abs=margin + 1e-9)
        impressions = sum(3**user for _, user, *_, depth in naive.log if not depth)
        clicks = sum(3**user for _, user, _, clicked, *_ in naive.log if clicked)
        assert (found["own_impressions"], found["own_clicks"]) == (impressions, clicks)
        assert found["first_rates"] == pytest.approx(naive.rates(0).sum())


def run_model(draw, model):
    """In one go, or in pieces and through a copy."""
    if draw.often():
        model.run_steps(draw.randrange(4))
        if model.running:
            model.step()
        model = copy.deepcopy(model)
    model.run_model()
    return model


def assert_impressions(model, naive):
    by_depth = np.zeros((20, 2))
    for *_, clicked, source, depth in naive.log:
        by_depth[depth - 1] += (1, clicked) if source is not None else 0
    np.testing.assert_array_equal(model.ledger.by_depth(), by_depth)
    if model.log is not None:
        ids = dict(enumerate(model.network.ids))
        assert [(*seen[:5], seen.depth) for seen in model.log] == [
            (epoch, ids[user], model.ads[ad], clicked, ids.get(source), depth)
            for epoch, user, ad, clicked, source, depth in naive.log
        ]


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_study_a_model_and_the_reference_agree(shape, seed, tmp_path, monkeypatch):
    draw = Draw(shape, seed, tmp_path)
    if not (scenario := accepted(draw)):
        monkeypatch.chdir(tmp_path)
        world = {key: draw.tables[key] for key in Setting.model_fields}
        with pytest.raises(InputError, match=REFUSALS):
            AdNetworkModel(policy=draw.tables["policies"][0], **world)
        return
    results = run(scenario, workers=1)
    rows = iter(results.episodes.to_dict("records"))
    for cell in scenario.cells:
        for episode in range(0 if cell.objection else cell.point.episodes):
            row, (naive, policy) = next(rows), run_reference(cell, episode)
            # Without agents, a record would give the compiled policy a third audience.
            record = draw.often() and bool(cell.point.agents or not shape.compiled)
            model = AdNetworkModel.from_scenario(
                scenario, cell.policy.label, episode, cell.point.values, record=record
            )
            model = run_model(draw, model)
            assert_impressions(model, naive)
            assert getattr(model.policy, "told", None) == getattr(policy, "told", None)
            assert_totals(row, naive, row.get("value_error", 0))
            found = {name: getattr(model, name) for name in MEASURES}
            found |= model.measure() | model.policy.measures()
            assert found == {name: row[name] for name in found}
    assert next(rows, None) is None
    (as_a_worker_gets_it,) = pickle.loads(parcel_of(scenario.cells[:1]))
    first = results.episodes.iloc[0]
    assert run_episode(as_a_worker_gets_it, 0).totals == first[list(MEASURES)].tolist()


def specs_in(value):
    if isinstance(value, Spec):
        yield value
        value = [getattr(value, name) for name in type(value).model_fields]
    for part in value if isinstance(value, list) else ():
        yield from specs_in(part)


def kinds_of(cls):
    return {cls}.union(*map(kinds_of, cls.__subclasses__()))


def test_most_draws_run_and_those_have_every_key(tmp_path):
    keys, outcomes = defaultdict(set), Counter()
    for shape in SHAPES:
        for seed in SEEDS:
            scenario = accepted(Draw(shape, seed, tmp_path))
            outcomes[scenario is not None] += 1
            if scenario:
                keys[Scenario] |= scenario.as_tables().keys()
                for spec in specs_in(
                    [scenario.points[0].setting, published_rows(scenario.as_tables())]
                ):
                    for cls in type(spec).__mro__:
                        keys[cls] |= spec.model_fields_set | {"kind"}
    assert outcomes[True] >= 4 * outcomes[False] > 0
    assert keys[Scenario] == set(KEYS)
    tables = [cls for cls in kinds_of(Spec) if re.search("kinds|setting", cls.__module__)]
    assert len(tables) > 30
    missing = {cls.__name__: cls.model_fields.keys() - keys[cls] for cls in [*tables, Published]}
    assert not {name: names for name, names in missing.items() if names}
