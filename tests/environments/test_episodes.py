"""What the episodes of a setting share must not change any of them."""

import pickle

import numpy as np
import pytest

from adcascade.environments import Setting
from adcascade.environments.randomness import generator


@pytest.mark.parametrize("key", [0, 7, 2**63 - 1])
def test_each_generator_of_a_key_starts_as_numpys_does(key):
    for _ in range(2):
        assert generator(key).random(5).tolist() == np.random.default_rng(key).random(5).tolist()


@pytest.mark.parametrize(
    ("tables", "drawn"),
    [
        ({"network": {"kind": "scale-free", "users": 30}}, lambda e: e.world.followers),
        ({"clicks": {"kind": "linear"}}, lambda e: e.world.ad_features),
        ({"feedback": {"kind": "random", "r": 0.5}}, lambda e: e.ad_graph.key),
    ],
)
def test_what_is_drawn_differs_between_episodes(tables, drawn):
    setting = Setting.of(ads=5, **tables)
    assert not np.array_equal(drawn(setting.episode(0)), drawn(setting.episode(1)))


def test_a_shared_world_is_not_sent_with_its_setting():
    setting = Setting.of(network={"followers": 5000}, ads=2)
    setting.check_names()
    before = len(pickle.dumps(setting))
    assert setting.episode(0).world is setting.episode(1).world
    assert len(pickle.dumps(setting)) == before
