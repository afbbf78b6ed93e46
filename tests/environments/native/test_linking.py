import numba
import numpy as np
import pytest
from numba.extending import register_jitable

from adcascade.environments.native.caching import cached


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


@register_jitable
def ones(count):
    if count < 0:
        raise ValueError("not", np.arange(-count))
    return np.ones(count)


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


is_even, is_odd = (numba.njit(f, no_cpython_wrapper=True) for f in (is_even, is_odd))


def test_a_callee_has_no_machine_code_of_its_own():
    callee = numba.njit(lambda n: 2 * n, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    assert cached(lambda n: callee(n) + 1, "version")(3) == 7
    (result,) = callee.overloads.values()
    assert not result.library._finalized


def test_ordinary_numba_can_use_what_a_program_left_as_a_draft():
    ours = cached(lambda n: ones(n).sum(), "version")
    assert ours(3) == 3
    theirs = numba.njit(lambda n: ones(n).sum(), error_model="numpy")
    assert theirs(4) == 4
    for function in (ours, theirs):
        with pytest.raises(ValueError, match=r"array\(\[0, 1\]\)"):
            function(-2)


def test_functions_may_call_each_other_in_a_circle():
    parity = cached(lambda n: is_even(n), "version")
    assert [parity(n) for n in range(4)] == [True, False, True, False]
