"""The saved state of a live policy."""

import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from support import Spy

from adcascade.environments import InputError
from adcascade.policies import LivePolicy
from adcascade.policies.live import saving

STORED = Path(__file__).with_name("format_1.state")


def example():
    """What `STORED` was saved from."""
    live = LivePolicy(
        {"name": "ucb-uw", "exploration": 0.5},
        graph=nx.DiGraph([("bob", "ann", {"weight": 0.25}), ("李", "ann", {"weight": 0.5})]),
        edges="follows",
        ads=["shoes", "hats"],
        history=pd.DataFrame({"user": ["bob", ""], "ad": ["hats", "old"], "n": 10, "clicks": 4}),
        features={"ads": [[1.0], [2.0]], "users": [[3.0], [4.0], [8.0]]},
        cascade={"chance": "weights"},
        epochs=90,
        decisions_per_epoch=2,
        rng=1,
    )
    for user in ("bob", "dee", "dee"):
        live.choose(user)
        live.observe(user, "shoes", user == "dee")
    return live


@pytest.mark.parametrize("is_stored", [True, False], ids=["stored", "fresh"])
def test_a_saved_state_opens_whole(is_stored, tmp_path):
    example().save(tmp_path / "state")
    live = LivePolicy.load(STORED if is_stored else tmp_path / "state")
    assert live.log().fillna("").to_numpy().tolist() == [
        ["", "old", 10, 4],
        ["bob", "shoes", 1, 0],
        ["bob", "hats", 10, 4],
        ["dee", "shoes", 2, 2],
    ]
    assert repr(live) == "<LivePolicy ucb-uw: 4 users, 2 ads, 3 decisions>"
    assert live.estimates().loc["bob"].to_dict() == {"shoes": 0, "hats": 0.4}
    world = live._session.world
    assert (live._session.recipe.parameters["exploration"], world.epochs) == (0.5, 90)
    assert list(world.network.ids) == ["bob", "ann", "李", "dee"]
    assert (world.influencers.tolist(), world.chances_of(1).tolist()) == ([1], [0.25, 0.5])
    assert (world.ad_features.T.tolist(), world.user_features.T.tolist()) == (
        [[1, 2]],
        [[3, 4, 8, 5]],
    )
    assert [live.choose("dee") and live.epoch for _ in range(4)] == [2, 3, 3, 4]


def test_saving_changes_no_choice(tmp_path):
    saved, unsaved = (LivePolicy("thompson", ads=range(50), rng=1) for _ in range(2))
    saved.save(tmp_path / "state")
    assert [saved.choose("ann") for _ in range(9)] == [unsaved.choose("ann") for _ in range(9)]


def test_a_file_never_names_code_to_run(tmp_path):
    LivePolicy(Spy, ads=["a"]).save(tmp_path / "own")
    saving.save(tmp_path / "odd", {"name": "x.py:X", "parameters": {}}, saving.load(STORED)[1])
    for name in ("own", "odd"):
        with pytest.raises(InputError, match="pass that as policy"):
            LivePolicy.load(tmp_path / name)


def test_another_file_is_neither_overwritten_nor_loaded(tmp_path):
    (tmp_path / "log.csv").write_text("ad,click\n")
    with pytest.raises(InputError, match="is kept"):
        example().save(tmp_path / "log.csv")
    assert (tmp_path / "log.csv").read_text() == "ad,click\n"
    for path in (tmp_path / "log.csv", tmp_path / "none", tmp_path):
        with pytest.raises(InputError, match=r"not a saved policy|check the path"):
            LivePolicy.load(path)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(saving, "FORMAT_VERSION", 2)
        example().save(tmp_path / "state")
    with pytest.raises(InputError, match=r"in format 2.*upgrade"):
        LivePolicy.load(tmp_path / "state")


def test_damage_is_refused_or_harmless(tmp_path):
    content, whole = STORED.read_bytes(), saving.load(STORED)[1]
    for place in range(0, len(content), 7):
        flipped = content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]
        for damaged in (content[:place], flipped):
            (tmp_path / "state").write_bytes(damaged)
            try:
                snapshot = saving.load(tmp_path / "state")[1]
            except InputError:
                continue
            np.testing.assert_array_equal(snapshot.log.counts, whole.log.counts)
            np.testing.assert_array_equal(snapshot.campaign.graph.weights, [0.25, 0.5])


STALLED_SAVE = """
import sys, numpy as np
from adcascade.policies import LivePolicy

def stall(file, **arrays):
    file.write(b"PK half a file")
    file.flush()
    print(flush=True)
    sys.stdin.read()

live = LivePolicy.load(sys.argv[1])
live.observe("eve", "hats", True)
np.savez = stall
live.save(sys.argv[1])
"""


def test_a_kill_while_saving_leaves_the_last_state(tmp_path):
    (live := example()).save(tmp_path / "state")
    command = [sys.executable, "-c", STALLED_SAVE, tmp_path / "state"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
    pd.testing.assert_frame_equal(LivePolicy.load(tmp_path / "state").log(), live.log())
    live.save(tmp_path / "state")


def test_another_policy_must_be_able_to_use_the_counts(tmp_path):
    LivePolicy("random", history=pd.DataFrame({"ad": ["a"], "click": [1]})).save(tmp_path / "state")
    with pytest.raises(InputError, match="names none"):
        LivePolicy.load(tmp_path / "state", Spy)


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    LivePolicy(Spy, ads=["a"]).save("~/state")
    assert (tmp_path / "state").exists()
    assert LivePolicy.load("~/state", Spy).ads == ("a",)


class Fixed(Spy):
    def __init__(self, ad=0):
        self.ad = ad

    def choose(self, user, epoch):
        return self.ad


def test_the_parameters_of_a_users_policy_must_be_given_again(tmp_path):
    policy, path = {"name": Fixed, "ad": 1}, tmp_path / "state"
    for given in (policy, Fixed(1)):
        LivePolicy(given, ads=["a", "b"]).save(path)
        with pytest.raises(InputError, match="saved with ad set"):
            LivePolicy.load(path, Fixed)
    assert [LivePolicy.load(path, given).choose("ann") for given in (policy, Fixed(1))] == ["b"] * 2
