import itertools

import numpy as np
import pytest

from adcascade.environments import Setting


def table(function):
    return np.reshape([function(*pair) for pair in itertools.product(range(3), repeat=2)], (3, 3))


@pytest.mark.parametrize(
    ("feedback", "expected"),
    [
        ({}, np.eye(3)),
        ({"edges": [[0, 2]]}, [[1, 0, 1], [0, 1, 0], [1, 0, 1]]),
        ({"edges": [[0, 2]], "directed": True}, [[1, 0, 1], [0, 1, 0], [0, 0, 1]]),
        ({"r": 0.25}, 0.25 + 0.75 * np.eye(3)),
    ],
)
def test_the_chance_that_one_ad_reveals_another(feedback, expected):
    known = Setting.of(ads=3, feedback=feedback).episode().world.feedback
    np.testing.assert_array_equal(table(known.chance), expected)


@pytest.mark.parametrize("feedback", [{"r": "uniform"}, {"r": 0.5, "revealed": True}])
def test_the_chance_follows_each_epochs_graph(feedback):
    graph = Setting.of(ads=3, feedback=feedback).episode().ad_graph
    errors = []
    for epoch in range(1, 600):
        graph.begin_epoch(epoch)
        errors.append(table(graph.reveals) + np.eye(3) - table(graph.known.chance))
    assert abs(np.mean(errors, axis=0)).max() < 0.06
    assert np.any(errors) != graph.known.is_known
