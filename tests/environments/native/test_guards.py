"""Each case runs in Python and as machine code. One method holds them all, to compile once."""

import math
import warnings

import numba
import numpy as np
import pytest

from adcascade.environments import Setting
from adcascade.environments.native import Mirror, compiled

# `n` is 3 and `zero` is 0. Each case leaves its result in `r`.
SAME = [
    "r = 2 ** -n",
    "r = n ** -1",
    "r = 1.1 ** (n * 20)",
    "r = n ** 39 % 1000",
    "r = (zero - 1) ** (2**60 + n)",
    "r = (-n) ** 3 + n**zero",
    "r = -7 // n + -7 % n",
    "r = (n << 60) >> 59",
    "r = -n >> (n * 30)",
    "r = (n > 0) + (n > 1)",
    "r = -(n > 0)",
    "r = ~(self.floats[0] > 0)",
    "r = self.floats[1] / self.floats[0]",
    "r = n / self.whole[0]",
    "r = n / self.floats[:1].sum()",
    "r = n / self.numpy_zero",
    "r = np.log(self.floats[0])",
    "r = math.exp(-math.inf * n)",
    "r = self.singles[1] * 0.1 + n",
    "r = self.singles[1] == 0.1",
    "r = self.singles[1] * self.floats[1]",
    "r = float(self.singles[1]) * 0.1",
    "r = math.sqrt(self.singles[1])",
    "r = int(self.bytes[1]) * 100",
    "r = self.bytes[0] - 5",
    "r = ~self.bytes[1]",
    "r = self.whole[1] * 2**62 * 3",
    "r = np.uint64(n) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)",
    "r = round(n - 0.5) + round(-0.5 * n)",
    "r = round(0.05 * (n - 2), 1) + round(0.125 * n, 2) + round(0.15, 1)",
    "r = self.floats.flat[-1]",
    "r = [1, 2, n][-1]",
    "self.whole[1] = 2.9; r = self.whole[1]",
    "self.flag = n - 2; r = self.flag",
    "self.floats += self.floats[1:2].copy(); r = self.floats[2]",
    "r = (self.floats[1:2] * self.floats - self.table[:, :1]).sum() + (self.floats[:0] * n).sum()",
    "r = self.table[-1, zero - 1] + self.table[np.uint8(1), -2] + self.bytes[-1]",
    "self.floats[1:] = self.floats[:-1]; r = self.floats[-1] + 10 * self.floats[1]",
    "self.floats[:] = self.floats[1:2] * 2; r = self.floats.sum()",
    "self.table -= self.table[0]; r = self.table.sum()",
    "self.table[:, 0] += self.table[:, 1]; self.table *= self.floats + 1; r = self.table.sum()",
    "r = self.table[..., self.floats > 0].sum()",
    "r = self.world.followers_of(zero)[0] - 5 < 0",
    "r = self.double(n) + Cases.double(n) + self.stepped(n) + Cases.step",
    "r = Cases.scaled(self, n, 1)",
    "self.tenth = n / 2; r = self.total",
    "r = self.scaled(n) + self.scaled(by=self.bytes[1], x=n)",
    "self.shared[0] = n; r = self.shared[0]",
    "r = wrapping(n)",
    "r = caught(self.floats, n)",
]
REFUSED = {
    ZeroDivisionError: ["r = n // zero", "r = n % zero", "r = n / zero", "r = 1.5 // zero",
        "r = divmod(n, zero)[0]", "r = self.whole[1] // zero", "r = maybe(n) / zero",
        "r = sorted([n, zero], key=lambda x: 1 / x)[0]"],
    OverflowError: ["r = n * 2**62", "r = abs(-(2**63) + zero)",
        "r = n ** 40", "r = BIG * BIG", "r = pow(n, 40)", "r = 2**63 - 1 + n",
        "r = 1 << (n * 30)", "r = -(-(2**63) + zero)", "r = (-(2**63) + zero) // (2 - n)",
        "r = ~(n > 0)", "r = (self.floats[1] > 0) + (self.floats[2] > 0)",
        "r = self.bytes[1] * n", "r = self.bytes[1] + 300", "self.bytes[0] = n * 100",
        "self.whole[0] = math.nan", "r = int(math.inf * n)", "r = round(1e30 * n)",
        "r = math.floor(math.nan * n)", "r = np.uint8(n * 100)"],
    ValueError: ["r = 2 ** (zero - n)", "r = 1 << -n", "r = math.log(zero)", "r = math.sqrt(-n)",
        "r = math.exp(n * 1000)", "r = (-1.0 * n) ** 0.5", "r = (1.0 * zero) ** -1",
        "self.floats[:] = self.floats[:2]",
        "self.floats += self.floats[:2]", "np.add(self.floats[:2], 1.0, self.floats)"],
    TypeError: ["self.flag += 2", "self.total = 2**60 + n", "self.floats = self.floats[:-1]",
        "cells = [n]; cells[0] = 0.5"],
    UnboundLocalError: ["r = never_set"],
    IndexError: ["r = self.floats[n]", "r = self.floats[-n - 1]", "self.table[n, 0] = 1",
        "r = self.floats.flat[9]", "self.floats.flat[-9] = 1", "r = [1, 2][n]",
        "cells = [1, 2]; cells[n] = 1", "cells = [zero, n]; del cells[n]", "r = (1, 2)[n]",
        "r = self.floats[self.whole].sum()", "self.floats[self.whole] = 1",
        "self.table[:, self.whole] = 1", "r = self.floats[self.floats[:2] > 0].sum()",
        "self.table[self.floats > 0, 0] = 1", "r = np.take(self.floats, n)",
        "r = np.take(self.table, self.whole, axis=1).sum()",
        "r = np.take_along_axis(self.floats, self.whole, 0)[1]",
        "r = np.delete(self.floats, self.whole).sum()",
        "r = len(self.world.followers_of(n))", "r = len(self.world.followers_of(-n))",
        "r = self.world.feedback.chance(9, 9)", "r = self.world.feedback.chance(0, -9)"],
}  # fmt: skip
ERRORS = {case: error for error, cases in REFUSED.items() for case in cases}
CASES = [*SAME, *ERRORS]
WORLD = Setting.of(ads=2, network={"followers": 2}, feedback={"edges": [[0, 1]]}).sample_world()


@numba.njit
def wrapping(n):
    return n * 2**62


def maybe(n):
    return n if n else None


def caught(cells, index):
    try:
        return cells[index]
    except Exception:
        return -1.0


class Data:
    step = 2
    shared = np.zeros(1)

    def __init__(self):
        self.world, self.flag, self.total, self.numpy_zero = WORLD, False, 0.0, np.float64(0)
        self.floats, self.table = np.arange(3.0), np.ones((2, 3))
        self.whole, self.bytes = np.array([0, 7]), np.array([0, 200], np.uint8)
        self.singles = np.array([0, 0.1], np.float32)

    @staticmethod
    def double(x):
        return 2 * x

    @classmethod
    def stepped(cls, x):
        return cls.double(x) + cls.step

    def scaled(self, x, by=5):
        return x + int(by)

    @property
    def tenth(self):
        return int(self.total / 10)

    @tenth.setter
    def tenth(self, value):
        self.total = value * 10


@pytest.fixture(scope="module")
def cases():
    """A class whose method has case number `i` on line `i + 10`."""
    head = ["@compiled", "class Cases(Data):", " def run(self, case, n, zero):"]
    lines = [*head, "  if zero: never_set = 1", *[""] * 5]
    for number, case in enumerate(CASES):
        lines.append(f"  if case == {number}: r = 0; {case}; return float(r)")
    space = {"__name__": "cases", "np": np, "math": math, "compiled": compiled}
    space |= {"Data": Data, "wrapping": wrapping, "caught": caught, "maybe": maybe, "BIG": 2**63}
    exec(compile("\n".join([*lines, "  return 0.0"]), "cases.py", "exec"), space)
    return space["Cases"]


def run_compiled(cases, case):
    Data.shared[0] = 0
    mirror = Mirror(cases())
    return mirror.method("run", 0, 0, 0)(CASES.index(case), 3, 0)


@pytest.mark.parametrize("case", SAME)
def test_machine_code_gives_pythons_number(cases, case):
    with warnings.catch_warnings(action="ignore"):
        expected = cases().run(CASES.index(case), 3, 0)
    assert run_compiled(cases, case) == expected


@pytest.mark.parametrize("case", ERRORS)
def test_anything_else_is_an_error_that_names_the_line(cases, case):
    with pytest.raises(ERRORS[case], match=rf"\(cases\.py, line {CASES.index(case) + 10}\)$"):
        run_compiled(cases, case)
