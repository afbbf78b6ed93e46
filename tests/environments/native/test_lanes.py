import numba
import numpy as np
import pytest

from adcascade.environments.native import lanes

X, Y = np.random.default_rng(1).normal(size=(2, lanes.WIDTH))


@numba.njit
def arithmetic(table, number):
    x, y = lanes.load(table, 0), lanes.load(table, 1)
    updated = x
    updated += y
    updated *= number
    updated -= x
    results = (
        *(x + y, x - y, x * y, x / y),
        *(x + number, x - number, x * number, x / number),
        *(number + y, number - y, number * y, number / y),
        *(updated, lanes.spread(number), lanes.spread(x), lanes.positive_part(x)),
    )
    for row in range(len(results)):
        lanes.store(table, 2 + row, results[row])
    return lanes.total(x)


@numba.njit(boundscheck=True)
def functions(exponents, fractions):
    for row in range(len(exponents)):
        lanes.store(exponents, row, lanes.exp(lanes.load(exponents, row)))
        lanes.store(fractions, row, lanes.log1p(lanes.load(fractions, row)))


def test_arithmetic_is_numpys_to_the_last_bit():
    table = np.vstack([X, Y, np.zeros((16, lanes.WIDTH))])
    total = arithmetic(table, 0.3)
    pairs = [(X, Y), (X, 0.3), (0.3, Y)]
    expected = [op(*pair) for pair in pairs for op in (np.add, np.subtract, np.multiply, np.divide)]
    expected += [(X + Y) * 0.3 - X, np.full(lanes.WIDTH, 0.3), X, np.maximum(X, 0)]
    np.testing.assert_array_equal(table, [X, Y, *expected])
    assert total == pytest.approx(X.sum(), rel=1e-14)


def test_exp_and_log1p_are_numpys_over_their_whole_ranges():
    exponents = np.append(np.linspace(-120, 699, 1598), [0, -np.inf]).reshape(-1, lanes.WIDTH)
    fractions = np.append(np.linspace(0, 1, 1598), [1e-300, 1e-17]).reshape(-1, lanes.WIDTH)
    expected = np.exp(np.maximum(exponents, -100)), np.log1p(fractions)
    functions(exponents, fractions)
    np.testing.assert_allclose(exponents, expected[0], rtol=2e-13)
    np.testing.assert_allclose(fractions, expected[1], rtol=2e-15)


def test_a_row_past_the_table_is_an_error_where_bounds_are_checked():
    with pytest.raises(IndexError):
        functions(np.zeros((2, lanes.WIDTH)), np.zeros((1, lanes.WIDTH)))
