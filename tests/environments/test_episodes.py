"""What the episodes of a setting share must not change any of them."""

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
    common = setting.common()
    assert not np.array_equal(*(drawn(setting.episode(number, common)) for number in (0, 1)))
