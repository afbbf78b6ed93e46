import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from support import assert_same, study

from adcascade.environments import InputError
from adcascade.experiments import Results
from adcascade.experiments.storage.folder import open_folder

pytestmark = pytest.mark.usefixtures("no_report")


def test_text_stays_text_in_csv_files(tmp_path):
    results = study(
        tmp_path, policies=[{"name": "random", "label": label} for label in ("=1+1", "@x")]
    )
    assert pd.read_csv(tmp_path / "summary.csv").policy.tolist() == ["'=1+1", "'@x"]
    assert pd.read_csv(tmp_path / "comparisons.csv").other[0] == "'@x"
    assert results.summary.policy.tolist() == ["=1+1", "@x"]


def test_other_peoples_files_are_never_overwritten(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match="not from adcascade"):
        study(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["summary.csv"]

    study(tmp_path / "out")
    (tmp_path / "out/summary.csv").write_text("annotated")
    with pytest.warns(UserWarning, match="kept as"):
        study(tmp_path / "out")
    assert (tmp_path / "out/summary.kept-1.csv").read_text() == "annotated"


def test_a_folder_in_use_is_refused(tmp_path):
    with open_folder(tmp_path), pytest.raises(InputError, match="another run is using"):
        study(tmp_path)


def test_a_full_disk_loses_nothing(tmp_path, monkeypatch, computed):
    connect = sqlite3.connect

    def cramped(*args, **keywords):
        database = connect(*args, **keywords)
        database.execute("PRAGMA max_page_count = 14")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        with pytest.raises(InputError, match="free some space"):
            study(tmp_path, episodes=300)
    computed.clear()
    results = study(tmp_path, episodes=300)
    assert 0 < len(computed) < 300
    assert_same(results, study(episodes=300))


def test_a_damaged_table_is_refused_and_then_rebuilt(tmp_path, computed):
    curves = study(tmp_path).curves
    (tmp_path / "curves.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match="run the scenario into this folder again"):
        _ = Results.load(tmp_path).curves
    with pytest.warns(UserWarning, match="kept as"):
        pd.testing.assert_frame_equal(study(tmp_path).curves, curves)
    assert len(computed) == 4


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE episodes SET outcome = x'00' WHERE rowid = 2",
        "DELETE FROM episodes WHERE rowid = 2",
        "UPDATE episodes SET episode = 9 WHERE rowid = 2",
        "UPDATE curves SET episodes = 3 WHERE cell = (SELECT cell FROM episodes WHERE rowid = 2)",
    ],
)
def test_a_damaged_row_costs_only_its_cell(tmp_path, damage, computed):
    whole = study(policies=["random", "greedy"])
    study(tmp_path, policies=["random", "greedy"])
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as database, database:
        database.execute(damage)
    computed.clear()
    with pytest.warns(UserWarning, match=r"journal\.sqlite was damaged where it held random"):
        assert_same(study(tmp_path, policies=["random", "greedy"]), whole)
    assert {label for label, _ in computed} == {"random"}


@pytest.mark.filterwarnings("ignore:.*was damaged", "ignore:.*is kept as")
def test_no_flipped_bit_changes_a_number(tmp_path):
    keys = {"epochs": 2, "policies": ["random", "greedy"]}
    whole = study(**keys)
    study(tmp_path / "first", **keys)
    content = (tmp_path / "first/journal.sqlite").read_bytes()
    rng, mended = np.random.default_rng(0), 0
    # Past the header, whose marks of owner and version give refusals of their own.
    for place in rng.choice(100 + np.flatnonzero(np.frombuffer(content[100:], np.uint8)), 60):
        folder = shutil.copytree(tmp_path / "first", tmp_path / "copy", dirs_exist_ok=True)
        flipped = bytearray(content)
        flipped[place] ^= 1 << rng.integers(8)
        (folder / "journal.sqlite").write_bytes(flipped)
        assert_same(study(folder, **keys), whole)
        mended = len(list(folder.glob("journal.damaged-*")))
    assert mended > 5


def test_a_file_system_without_locks_is_named(tmp_path, monkeypatch):
    def lockless(*args, **keywords):
        error = sqlite3.OperationalError("database is locked")
        error.sqlite_errorname = "SQLITE_BUSY"
        raise error

    monkeypatch.setattr(sqlite3, "connect", lockless)
    with pytest.raises(InputError, match="has no locks"):
        study(tmp_path)
