import numba
import numpy as np

from adcascade.environments.native import float_or_nan


def test_only_one_number_is_a_float_in_python_and_in_machine_code():
    def read(yes):
        numbers = float_or_nan(yes), float_or_nan(np.where(yes, 0.5, 0.0))
        optional = float_or_nan(2 if yes else None), float_or_nan(None if yes else 2)
        return (*numbers, *optional, float_or_nan(np.ones(2)), float_or_nan(None))

    for function in (read, numba.njit(read)):
        np.testing.assert_array_equal(function(True), [1, 0.5, 2, np.nan, np.nan, np.nan])
