import math

import numpy as np
import pytest
from scipy import special

from adcascade.policies.graph_feedback.information import Information

POSTERIORS = {
    "few observations": [(3, 2), (1, 1), (2, 5), (7, 4), (1, 3)],
    "a million observations": [(300_000, 700_000), (300_500, 699_500), (299_000, 701_000)],
    "narrow among wide": [(600_000, 400_000), (1, 1), (5, 9), (58, 42), (5_950, 4_050)],
    "rates near 0.5%": [(50, 9_950), (6, 1_000), (1, 200), (520, 99_480)],
    "rates near 1": [(900, 1), (300, 1), (2_000, 4), (1, 1)],
    "the Jeffreys prior": [(0.5, 0.5), (0.5, 3.5), (2.5, 0.5), (10.5, 4.5)],
    "a prior of low rates": [(1, 200), (1, 201), (2, 230), (1, 900)],
    "a prior with little weight": [(0.05, 0.05), (0.05, 2.05), (3.05, 1.05)],
    "some equal ads": [(2, 2), (4, 2), (2, 2), (4, 2), (2, 2), (1, 6)],
    "an ad far behind": [(800, 200), (100, 900), (7, 3)],
}


def computed(posteriors):
    information = Information(len(posteriors))
    information.update(np.array(posteriors, float))
    return information.alpha, information.delta, information.h


def from_joint(alpha, joint, mean):
    """Alpha, Delta and h by their definitions, where `joint[i, j]` is `alpha[i] * M(j|i)`."""
    given = np.clip(joint / np.maximum(alpha, 1e-300)[:, None], 0, 1)
    kl = special.rel_entr(given, mean) + special.rel_entr(1 - given, 1 - mean)
    return alpha, np.trace(joint) - mean, alpha @ kl


def by_scipy(posteriors):
    """The defining integrals, with SciPy's distribution functions on a very fine grid."""
    a, b = np.array(posteriors, float).T[:, :, None]
    steps = np.sqrt(1 / (a + 1) + 1 / (b + 1)) * np.sinh(np.linspace(-6.2, 6.2, 63))
    edges = np.unique(np.log((a + 1) / (b + 1)) + steps)
    nodes, weights = special.roots_sh_legendre(8)
    widths = np.diff(edges)[:, None]
    z, weights = (edges[:-1, None] + widths * nodes).ravel(), (widths * weights).ravel()
    p, q, mean = special.expit(z), special.expit(-z), a / (a + b)

    def cdf(a):
        return np.where(z < 0, special.betainc(a, b, p), 1 - special.betainc(b, a, q)) + 1e-100

    density = np.exp(a * special.log_expit(z) + b * special.log_expit(-z) - special.betaln(a, b))
    best = weights * density / cdf(a) * cdf(a).prod(axis=0)
    joint = best @ (mean * cdf(a + 1) / cdf(a)).T
    np.fill_diagonal(joint, best @ p)
    return from_joint(best.sum(axis=1), joint, mean[:, 0])


@pytest.mark.parametrize("case", POSTERIORS)
def test_statistics_match_their_defining_integrals(case):
    posteriors = POSTERIORS[case]
    np.testing.assert_allclose(computed(posteriors), by_scipy(posteriors), rtol=0, atol=2e-7)


def test_statistics_match_on_random_posteriors():
    rng = np.random.default_rng(1000)
    for ads in rng.integers(2, 9, 25):
        counts = (10 ** rng.uniform(-1, rng.uniform(1, 6), ads)).astype(int)
        clicks = rng.binomial(counts, rng.random() ** 3)
        posteriors = np.column_stack([clicks, counts - clicks]) + rng.choice([0.5, 1])
        np.testing.assert_allclose(computed(posteriors), by_scipy(posteriors), rtol=0, atol=1e-6)


@pytest.mark.parametrize("case", ["few observations", "a million observations", "rates near 0.5%"])
def test_statistics_match_monte_carlo(case):
    a, b = np.array(POSTERIORS[case], float).T
    draws = np.random.default_rng(1000).beta(a, b, (200_000, len(a)))
    is_best = draws == draws.max(axis=1, keepdims=True)
    joint = is_best.T @ draws / len(draws)
    expected = from_joint(is_best.mean(axis=0), joint, draws.mean(axis=0))
    for ours, sampled in zip(computed(POSTERIORS[case]), expected, strict=True):
        np.testing.assert_allclose(ours, sampled, rtol=0, atol=0.02 * sampled.max())


@pytest.mark.parametrize("ads", [1, 2, 5, 100, 295, 5000])
def test_uniform_priors_give_the_closed_forms(ads):
    alpha, delta, h = computed([(1, 1)] * ads)
    best, other = ads / (ads + 1), ads / (ads + 1) / 2
    kl = [special.rel_entr([m, 1 - m], 0.5).sum() for m in (best, other)]
    assert alpha == pytest.approx(1 / ads, rel=1e-12)
    assert delta == pytest.approx(best - 0.5, abs=1e-7)
    assert h == pytest.approx((kl[0] + (ads - 1) * kl[1]) / ads, rel=1e-5, abs=1e-15)


def test_two_uniform_ads_each_hold_the_known_information():
    assert computed([(1, 1), (1, 1)])[2] == pytest.approx(0.056633, abs=5e-7)


@pytest.mark.parametrize("count", [1e6, 1e9])
def test_two_equal_narrow_ads_behave_as_normal_ones(count):
    alpha, delta, h = computed([(0.3 * count, 0.7 * count)] * 2)
    assert alpha.tolist() == [0.5, 0.5]
    assert delta == pytest.approx(math.sqrt(0.21 / count / math.pi), rel=1e-4)
    assert h == pytest.approx(1 / (2 * math.pi * count), rel=1e-4)


@pytest.mark.parametrize("posterior", [(1e-3, 1e-3), (1, 200), (1e9, 1e-3), (5e5, 5e5)])
def test_a_single_ad_is_best_and_teaches_nothing(posterior):
    assert np.ravel(computed([posterior])).tolist() == [1, 0, 0]


def test_extreme_posteriors_give_probabilities_that_sum_to_one():
    rng = np.random.default_rng(1000)
    for ads in rng.integers(2, 40, 300):
        alpha, delta, h = computed(10 ** rng.uniform(-3, rng.uniform(0, 9), (ads, 2)))
        assert alpha.sum() == pytest.approx(1)
        assert min(alpha.min(), delta.min(), h.min()) >= 0
        assert max(delta.max(), h.max()) < 1 + 1e-7


def test_earlier_users_leave_no_trace():
    information = Information(4)
    for case in ("rates near 1", "the Jeffreys prior", "rates near 0.5%"):
        information.update(np.array(POSTERIORS[case], float))
    fresh = computed(POSTERIORS[case])
    np.testing.assert_array_equal((information.alpha, information.delta, information.h), fresh)
