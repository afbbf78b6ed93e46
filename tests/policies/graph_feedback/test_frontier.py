import numpy as np
import pytest
from scipy import optimize

from adcascade.policies.graph_feedback.frontier import least_ratio, least_regret_with, mark_equals
from adcascade.policies.toolkit.selection import any_equal


def problems():
    rng = np.random.default_rng(1000)
    for number in range(60):
        delta, gain = rng.random((2, rng.integers(1, 9)))
        if number % 3 == 0:  # Ties, and ads that teach nothing.
            delta, gain = np.ceil(delta * 3) / 3, np.floor(gain * 3) / 3
            gain[0] = 0.5
        elif number % 3 == 1:  # Information has a rising price, so the frontier has many corners.
            delta = 0.2 + gain**3
        yield delta, gain, rng.dirichlet(np.ones(len(delta)))


def chances(mixture, ads):
    first, second, chance = mixture
    assert 0 <= chance <= 1
    return np.bincount([first, second], [1 - chance, chance], ads)


def test_least_ratio_matches_a_general_solver():
    for delta, gain, start in problems():

        def ratio(pi, delta=delta, gain=gain):
            return (pi @ delta) ** 2 / max(pi @ gain, 1e-12)

        solved = optimize.minimize(
            ratio,
            start,
            method="SLSQP",
            bounds=optimize.Bounds(0, 1),
            constraints={"type": "eq", "fun": lambda pi: pi.sum() - 1},
            options={"ftol": 1e-13},
        )
        ours = ratio(chances(least_ratio(delta, gain), len(delta)))
        assert ours == pytest.approx(solved.fun, rel=1e-5)


def test_least_regret_matches_a_linear_program():
    for delta, gain, alpha in problems():
        required = alpha @ gain
        solved = optimize.linprog(delta, [-gain], [-required], [np.ones(len(delta))], [1])
        pi = chances(least_regret_with(delta, gain, required), len(delta))
        assert pi @ delta == pytest.approx(solved.fun)
        assert pi @ gain >= required - 1e-12


def test_without_information_the_least_regret_is_played():
    delta, gain = np.array([0.3, 0.1, 0.2]), np.zeros(3)
    assert least_ratio(delta, gain) == least_regret_with(delta, gain, 0.0) == (1, 1, 0)


def test_rounding_in_equal_gains_buys_no_regret():
    delta, gain = np.array([0.0, 0.5]), np.array([0.3, 0.1 + 0.2])
    assert least_regret_with(delta, gain, gain[1]) == (0, 0, 0)


def test_ads_that_differ_only_by_rounding_share_the_choice():
    delta, gain = np.array([0.1, 0.1, 0.2, 0.1]), np.array([0.3, 0.2, 0.3, 0.1 + 0.2])
    marks = np.zeros(len(delta), bool)
    mark_equals(delta, gain, 3, marks)
    assert [any_equal(marks, 3, u) for u in (0.0, 0.49, 0.5, 0.99)] == [0, 0, 3, 3]
