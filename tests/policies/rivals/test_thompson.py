import numpy as np
import pytest
from scipy import special, stats

from adcascade.environments import Setting
from adcascade.policies import CASCADE, DIRECT, SIDE, Thompson
from adcascade.policies.toolkit.best_draw import STALE, best_draw, fit_envelope
from adcascade.policies.toolkit.beta import draw_log_odds

DRAWS = 40_000
KEYS = np.random.default_rng(1000).integers(2**53, size=DRAWS).tolist()
SHAPES = [(1, 1), (0.5, 0.5), (0.2, 30), (1, 200), (200, 1), (1.5, 4), (40, 60), (5e3, 1e6)]
POSTERIORS = {
    "two ads": [(3, 2), (2, 2)],
    "equal ads": [(1, 1)] * 7,
    "a leader and many outsiders": [(850, 150)] + [(1, 3), (6, 5), (30, 12), (1, 1)] * 6,
    "rates near 0.5%": [(50, 9_950), (6, 1_000), (1, 200), (520, 99_480), (1, 900)],
    "a million observations": [(300_000, 700_000), (300_500, 699_500), (1, 9), (280, 720)],
    "the Jeffreys prior": [(0.5, 0.5), (0.5, 3.5), (2.5, 0.5), (10.5, 4.5)],
}


def assert_same_shares(ours, theirs):
    counts = np.array(
        [np.bincount(ads, minlength=max(*ours, *theirs) + 1) for ads in (ours, theirs)]
    )
    assert stats.chi2_contingency(counts[:, counts.any(axis=0)]).pvalue > 1e-3


def brute_force(posteriors):
    a, b = np.transpose(posteriors)
    return np.random.default_rng(1001).beta(a, b, (DRAWS, len(a))).argmax(axis=1)


@pytest.mark.parametrize(("a", "b"), SHAPES)
def test_draws_follow_the_beta_distribution(a, b):
    draws = special.expit([draw_log_odds(float(a), float(b), key) for key in KEYS])
    assert stats.kstest(draws, stats.beta(a, b).cdf).pvalue > 1e-3


@pytest.mark.parametrize(("a", "b"), [*SHAPES, (1e-3, 1e-3), (1e-3, 1e6), (1e6, 1e-3), (1e8, 1e7)])
def test_a_stored_envelope_lies_above_the_density(a, b):
    start, rate = np.float32(fit_envelope(float(a), float(b))).astype(float)
    z = start + np.linspace(0, 40, 20_001) / rate
    density = a * special.log_expit(z) + b * special.log_expit(-z) - special.betaln(a, b)
    assert (np.log(rate) - rate * (z - start) >= density).all()


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("case", POSTERIORS)
def test_winners_match_a_draw_for_every_ad(case, first):
    posteriors = np.array(POSTERIORS[case], float)
    envelopes = np.full(posteriors.shape, STALE, np.float32)
    winners = [best_draw(posteriors, envelopes, first, key)[0] for key in KEYS]
    assert_same_shares(winners, brute_force(posteriors))


def test_choices_follow_every_kind_of_observation_of_that_user_alone():
    policy = Thompson(prior=(2, 5))
    policy.start(Setting.of(ads=4).episode().world, np.random.default_rng(1000))
    for ad, clicks, misses, how in [(0, 30, 20, DIRECT), (1, 5, 1, CASCADE), (2, 3, 2, SIDE)]:
        for clicked in [True] * clicks + [False] * misses:
            policy.observe(1, ad, clicked, how, 9 * clicked)
            policy.observe(2, 3, True, DIRECT, 1)
            policy.choose(1, 1)
    choices = [policy.choose(1, 2) for _ in range(DRAWS)]
    assert_same_shares(choices, brute_force([(32, 25), (7, 6), (5, 7), (2, 5)]))


@pytest.mark.parametrize("prior", [(0, 1), (1, -2), (1,), 1, (1, float("inf"))])
def test_an_improper_prior_is_refused(prior):
    with pytest.raises(ValueError, match="prior"):
        Thompson(prior=prior)
