import inspect
import io
import subprocess
import sys

import mesa
import pandas as pd
import pytest
from support import ROOT

from adcascade.agents import AdNetworkModel


def test_batch_run_on_two_processes_gives_the_studys_numbers(tmp_path):
    command = [sys.executable, "-W", "error", ROOT / "examples/batch_run.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    table = pd.read_csv(io.StringIO(printed.stdout))
    assert len(table) == 4
    assert table.mesa.tolist() == pytest.approx(table.adcascade.tolist())


def test_batch_run_seeds_the_model_itself():
    parameters, seeds = {"epochs": 5, "ads": 3}, {"rng": [1, 2]}
    if "rng" not in inspect.signature(mesa.batch_run).parameters:
        parameters, seeds = parameters | seeds, {}
    rows = mesa.batch_run(AdNetworkModel, parameters, display_progress=False, **seeds)
    models = [AdNetworkModel(epochs=5, ads=3, rng=seed) for seed in (1, 2)]
    for model in models:
        model.run_model()
    assert [row["full_regret"] for row in rows] == [model.full_regret for model in models]
