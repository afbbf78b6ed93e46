import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import study

from adcascade.environments import InputError
from adcascade.experiments import Results, Scenario, run, write_report
from adcascade.experiments.results import TABLES


@pytest.mark.usefixtures("no_report")
def test_a_newer_format_is_refused(tmp_path):
    record = study(tmp_path).study
    (tmp_path / "study.json").write_text(json.dumps({**record, "format_version": 2}))
    for use in (Results.load, study):
        with pytest.raises(InputError, match="format 2, and this adcascade reads format 1"):
            use(tmp_path)


def test_results_stored_in_format_1_open_whole():
    folder = Path(__file__).with_name("format_1")
    results = Results.load(folder)
    assert [len(getattr(results, table)) for table in TABLES] == [4, 6, 12, 20, 12]
    means = results.episodes.groupby([*results.swept, "policy"], sort=False).full_regret.mean()
    np.testing.assert_allclose(means, results.summary.full_regret)
    assert len(Scenario.load(folder / "scenario.toml").cells) == 4


def test_a_format_1_folder_rebuilds_its_report_and_can_be_run_into_again(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1_resumable"), tmp_path / "old")
    old = Results.load(folder)
    tables = {table: getattr(old, table) for table in TABLES}
    assert list(map(len, tables.values())) == [6, 12, 15, 30, 15]
    assert old.summary.turns[2] == 18
    assert old.table().count("**") == 4
    page = write_report(folder).read_text("utf-8")
    assert all(words in page for words in ("lowest full regret", "published values", "ucb-maxn"))

    with pytest.warns(UserWarning, match="results of adcascade 0.1.0 are kept"):
        new = run(folder / "scenario.toml", folder, workers=1)
    for table, before in tables.items():
        pd.testing.assert_frame_equal(getattr(Results.load(folder / "kept-0.1.0"), table), before)
        pd.testing.assert_frame_equal(getattr(new, table)[list(before)], before)
    assert list(folder.glob("*kept*")) == [folder / "kept-0.1.0"]
