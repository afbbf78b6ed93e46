import io
import subprocess
import sys

import mesa
import pandas as pd
import pytest
from support import ROOT

from adcascade.agents import AdNetworkModel
from adcascade.environments import InputError


def test_batch_run_on_two_processes_gives_the_studys_numbers(tmp_path):
    for policy in ("ucb-uw", "random"):  # Else each process would compile them.
        AdNetworkModel(policy=policy).prepare()
    command = [sys.executable, "-W", "error", ROOT / "examples/batch_run.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    table = pd.read_csv(io.StringIO(printed.stdout))
    assert len(table) == 4
    assert table.mesa.tolist() == pytest.approx(table.adcascade.tolist())


def rows_of(kind=AdNetworkModel, period=-1, max_steps=1000, **parameters):
    parameters = {"followers": 1, "ads": 3, "epochs": 6, "seed": 1} | parameters
    limits = {"data_collection_period": period, "max_steps": max_steps}
    return pd.DataFrame(mesa.batch_run(kind, parameters, display_progress=False, **limits))


def test_batch_run_seeds_the_model_itself():
    parameters, seeds = {"epochs": 5, "ads": 3}, {"rng": [1, 2]}
    with pytest.raises(InputError, match='call it "seed"'):
        mesa.batch_run(AdNetworkModel, parameters | seeds, display_progress=False)
    rows = mesa.batch_run(AdNetworkModel, parameters, display_progress=False, **seeds)
    models = [AdNetworkModel(epochs=5, ads=3, rng=seed) for seed in (1, 2)]
    for model in models:
        model.run_model()
    regrets = [model.full_regret for model in models]
    assert [row["full_regret"] for row in rows] == regrets
    assert rows_of(followers=10, epochs=5, seed=[1, 2]).full_regret.tolist() == regrets


class Stopping(AdNetworkModel):
    def step(self):
        super().step()
        self.running = self.epoch < 4
        self.datacollector.collect(self)


@pytest.mark.parametrize(
    ("options", "epochs"),
    [
        ({}, [6]),
        ({"period": 1}, [0, 1, 2, 3, 4, 5, 6]),
        ({"period": 3}, [0, 3, 6]),
        ({"max_steps": 6}, [6]),
        ({"max_steps": 5}, [5]),
        ({"max_steps": 2, "period": 1}, [0, 1, 2]),
        ({"collect": False}, [6]),
        ({"kind": Stopping, "period": 2}, [0, 2, 4]),
        ({"kind": Stopping, "epochs": 3}, [3]),
    ],
)
def test_each_row_is_of_the_epoch_that_its_step_names(options, epochs):
    reporters = {"model_reporters": [{"all": "impressions"}]}
    rows = rows_of(agent_reporters=[{"own": "impressions"}], **reporters, **options)
    assert rows.Step.tolist() == [epoch for epoch in epochs for _ in range(2)]
    assert rows.own.tolist() == rows.Step.tolist() == (rows["all"] / 2).tolist()


def test_a_run_that_the_default_limit_would_cut_short_is_refused():
    with pytest.raises(InputError, match="give it max_steps=2000"):
        rows_of(epochs=2000)
    assert rows_of(epochs=2000, max_steps=2000).Step.tolist() == [2000]


def test_a_swept_kind_of_clicks_is_kept_beside_the_measure():
    parameters = {"clicks": ["inherit", "independent"], "seed": 1, "epochs": 2, "ads": 2}
    rows = mesa.batch_run(AdNetworkModel, parameters, display_progress=False)
    assert [row["clicks_setting"] for row in rows] == parameters["clicks"]
