import numpy as np
import pytest

from adcascade.environments import PolicyError
from adcascade.environments.native import Mirror, compiled
from adcascade.policies import best_ad


@compiled
class Chooser:
    """Each row of scores is greatest at `best`."""

    def __init__(self, ads=12, best=1):
        self.rng = np.random.default_rng(0)
        self.table = np.zeros((ads, ads))
        self.table[best] = self.table[:, best] = 1
        self.whole = self.table[0].astype(int)

    def choose(self, kind):
        row, rng = self.table[0], self.rng
        if kind == 0:
            return best_ad(row, rng)
        if kind == 1:
            return best_ad(self.table[:, 0], rng)
        if kind == 2:
            return best_ad(self.whole, rng)
        if kind == 3:
            return best_ad(row > 0, rng)
        if kind == 4:
            return best_ad([row[ad] for ad in range(len(row))], rng)
        return best_ad((row[0], row[1]), rng)

    def choose_from_a_table(self):
        return best_ad(self.table, self.rng)


@pytest.fixture(params=["plain", "compiled"])
def method(request):
    def method(chooser, name, *examples):
        is_plain = request.param == "plain"
        return getattr(chooser, name) if is_plain else Mirror(chooser).method(name, *examples)

    return method


@pytest.mark.parametrize("ads", [3, 12])
def test_any_row_of_numbers_will_do(method, ads):
    choose = method(Chooser(ads), "choose", 0)
    assert [choose(kind) for kind in range(6)] == [1] * 6


@pytest.mark.parametrize("kind", [0, 1, 4, 5])
@pytest.mark.parametrize("ads", [3, 12])
def test_a_nan_score_is_an_error(method, ads, kind):
    chooser = Chooser(ads)
    chooser.table[0, 0] = np.nan
    with pytest.raises(ValueError, match="a score is NaN"):
        method(chooser, "choose", 0)(kind)


def test_a_table_is_an_error(method):
    with pytest.raises((TypeError, PolicyError), match="one row of numbers"):
        method(Chooser(), "choose_from_a_table")()
