"""The policies for rates that change, against plain implementations of their definitions."""

import copy
import math

import numpy as np
import pytest
from scipy import optimize, special
from support import simulate, totals

from adcascade.policies import GLRUCB, ABTest, DiscountedTS, HierarchicalTS, UCBCentGreedyInf
from adcascade.policies.toolkit.bernoulli import kl_upper_bound

SHIFTS = {
    "ads": 4,
    "network": {"followers": 5},
    "events": [{"epoch": 200, "every": 200, "kind": "redraw"}],
}


def kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


def upper_bound(mean, divergence):
    if divergence == 0 or kl(mean, 1 - 1e-15) <= divergence:
        return 1.0 if divergence else mean
    return optimize.brentq(lambda q: kl(mean, q) - divergence, mean, 1 - 1e-15, xtol=1e-14)


@pytest.mark.parametrize("mean", [0, 1e-5, 0.02, 0.5, 0.99, 1])
@pytest.mark.parametrize("divergence", [0, 1e-9, 1e-4, 0.3, 40])
def test_the_kl_bound(mean, divergence):
    assert kl_upper_bound(float(mean), float(divergence)) == pytest.approx(
        upper_bound(mean, divergence), rel=1e-5
    )


def test_discounted_ts_draws_from_the_posterior_of_faded_counts():
    class Audited(DiscountedTS):
        def start(self, world, rng):
            super().start(world, rng)
            self.log, self.checked = [], 0

        def begin_epoch(self, epoch):
            super().begin_epoch(epoch)
            self.epoch = epoch

        def observe(self, user, ad, clicked, how, reward):
            super().observe(user, ad, clicked, how, reward)
            self.log.append((self.epoch, user, ad, clicked))

        def choose(self, user, epoch):
            n, s = np.zeros((2, 6, 4))
            for when, who, ad, clicked in self.log:
                n[who, ad] += 0.9 ** (epoch - when)
                s[who, ad] += 0.9 ** (epoch - when) * clicked
            noise = copy.deepcopy(self.rng).standard_normal(4)
            chosen = super().choose(user, epoch)
            for ad in range(4):
                prior = np.linalg.inv(self.ad_variance + self.user_variance * np.eye(6))
                covariance = np.linalg.inv(prior + np.diag(n[:, ad]) / self.noise_variance)
                mean = covariance @ (
                    prior.sum(axis=1) * self.prior_mean + s[:, ad] / self.noise_variance
                )
                assert self.draws[ad] == pytest.approx(
                    mean[user] + covariance[user, user] ** 0.5 * noise[ad]
                )
            gains = 1 + sum(
                self.rates_of(other).clip(0, 1) for other in self.world.followers_of(user)
            )
            self.checked += chosen == (self.draws * np.where(self.draws > 0, gains, 1)).argmax()
            return chosen

    variances = {"ad_variance": 0.01, "user_variance": 0.003, "noise_variance": 0.03}
    policy = Audited(discount=0.9, prior_mean=0.5, **variances)
    assert simulate(policy, **SHIFTS | {"events": []}, epochs=30).policy.checked == 180


def test_glr_ucb_follows_its_definition():
    class Audited(GLRUCB):
        def start(self, world, rng):
            super().start(world, rng)
            self.streams, self.restarts = [[] for _ in range(4)], 0

        def observe(self, user, ad, clicked, how, reward):
            super().observe(user, ad, clicked, how, reward)
            if user:
                (stream := self.streams[ad]).append(clicked)
                if len(stream) % 8 == 0 and has_changed(np.array(stream)):
                    self.streams, self.restarts = [[] for _ in range(4)], self.restarts + 1

        def choose(self, user, epoch):
            t = 2 ** math.ceil(math.log2(max(1, sum(map(len, self.streams)))))
            scores = [np.mean(stream or [0]) for stream in self.streams]
            if user:
                scores = [
                    upper_bound(mean, 0.7 * math.log(t) / len(stream)) if stream else np.inf
                    for mean, stream in zip(scores, self.streams, strict=True)
                ]
            ad = super().choose(user, epoch)
            assert scores[ad] >= max(scores) - 1e-5
            return ad

    def has_changed(stream):
        n = len(stream)
        splits = {
            span * ((n - 1) // span - back) for span in 8 * 2 ** np.arange(20) for back in (0, 1)
        }
        ratios = [
            sum(
                len(part) * kl(part.mean(), stream.mean())
                for part in (stream[:split], stream[split:])
            )
            for split in splits
            if split > 0
        ]
        return max(ratios, default=0) > math.log(n**1.5 * math.sqrt(800 * 6))

    world = SHIFTS | {"epochs": 800, "events": [{"epoch": 80, "every": 80, "kind": "redraw"}]}
    assert simulate(Audited(exploration=0.7, forced=0), **world).policy.restarts >= 2


@pytest.mark.parametrize(
    ("forgetful", "steadfast"),
    [(DiscountedTS(discount=0.98), HierarchicalTS()), (GLRUCB(), UCBCentGreedyInf())],
)
def test_forgetting_pays_when_rates_keep_changing(forgetful, steadfast):
    regrets = [
        totals(simulate(policy, **SHIFTS, epochs=10_000)) for policy in (forgetful, steadfast)
    ]
    assert regrets[0]["full_regret"] < 0.7 * regrets[1]["full_regret"]


def test_an_ab_test_waits_for_its_outcomes():
    policy = simulate(ABTest(test_share=0.1), epochs=100, schedule={"delay": 25}).policy
    assert policy.verdict == 35
    assert policy.pooled.by_ad()[0].sum() >= 10 * 11
