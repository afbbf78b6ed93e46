"""Times information-directed and Thompson sampling against their usual implementations.

Run `python benchmarks/sampling.py`. Times are CPU time on one core for whole episodes, without
compilation, and are the best of a few rounds in which the two sides take turns.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads would be charged to the baseline.

import time
from typing import Any

import numpy as np
from scipy import special

from adcascade.environments import Setting, Simulation, World
from adcascade.policies import IDSN, Policy, Thompson, compiled
from adcascade.policies.graph_feedback.information import Information

ROUNDS = 3
POINTS = 200
R = 0.25
EPOCHS = 1000

Statistics = tuple[np.ndarray, np.ndarray, np.ndarray]


def statistics(x: np.ndarray, mass: np.ndarray, cdf: np.ndarray, below: np.ndarray) -> Statistics:
    """Alpha, Delta and h from tables by episode, ad and point. `below` is the mean below `x`."""
    mean = mass @ x
    best = mass / cdf
    best *= cdf.prod(axis=1, keepdims=True)
    alpha, own = best.sum(axis=2), best @ x
    joint = best @ below.transpose(0, 2, 1)
    np.einsum("eii->ei", joint)[:] = own
    given, prior = (joint / (alpha[..., None] + 1e-300)).clip(1e-12, 1 - 1e-12), mean[:, None]
    kl = given * np.log(given / prior) + (1 - given) * np.log((1 - given) / (1 - prior))
    total = alpha.sum(axis=1, keepdims=True)
    alpha /= total
    return alpha, own.sum(axis=1, keepdims=True) / total - mean, (alpha[:, None] @ kl)[:, 0]


class GridIDS:
    """IDS-N for a batch of episodes, on an even grid. Only observed ads are tabulated again."""

    def __init__(self, posteriors: np.ndarray) -> None:
        self.posteriors = posteriors
        self.x = (np.arange(POINTS) + 0.5) / POINTS
        self.logs = np.log([self.x, 1 - self.x])
        self.mass, self.cdf, self.below = np.empty((3, *posteriors.shape[:2], POINTS))
        self.tabulate(np.ones(posteriors.shape[:2], bool))

    def tabulate(self, changed: np.ndarray) -> None:
        mass = (self.posteriors[changed] - 1) @ self.logs
        mass -= mass.max(axis=1, keepdims=True)
        np.exp(np.maximum(mass, -100, out=mass), out=mass)
        mass /= mass.sum(axis=1, keepdims=True)
        moment = mass * self.x
        cdf = mass.cumsum(axis=1) - mass / 2
        self.mass[changed], self.cdf[changed] = mass, cdf
        self.below[changed] = (moment.cumsum(axis=1) - moment / 2) / cdf

    def statistics(self) -> Statistics:
        return statistics(self.x, self.mass, self.cdf, self.below)

    def choose(self, rng: np.random.Generator) -> np.ndarray:
        _, delta, h = self.statistics()
        gain = (1 - R) * h + R * h.sum(axis=1, keepdims=True)
        d_j, g_j = delta[:, None], gain[:, None]
        d_gap, g_gap = delta[..., None] - d_j, gain[..., None] - g_j
        with np.errstate(all="ignore"):
            weight = np.fmin(np.fmax(d_j / d_gap - 2 * g_j / g_gap, 0), 1)
        ratio = (d_j + weight * d_gap) ** 2 / np.maximum(g_j + weight * g_gap, 1e-30)
        episodes, ads = delta.shape
        i, j = np.divmod(ratio.reshape(episodes, -1).argmin(axis=1), ads)
        return np.where(rng.random(episodes) < weight[np.arange(episodes), i, j], i, j)


def run_grid(ads: int, episodes: int) -> tuple[float, np.ndarray]:
    """Seconds a decision, and posteriors from along the way."""
    rng = np.random.default_rng(1)
    rates, met = rng.random((episodes, ads)), []
    began = time.process_time()
    policy = GridIDS(np.ones((episodes, ads, 2)))
    for epoch in range(1, EPOCHS + 1):
        seen = rng.random(rates.shape) < R
        seen[np.arange(episodes), policy.choose(rng)] = True
        clicked = rng.random(rates.shape) < rates
        policy.posteriors += np.stack([seen & clicked, seen & ~clicked], axis=2)
        policy.tabulate(seen)
        if epoch in (10, 100, 500, EPOCHS):
            met.append(policy.posteriors[:16].copy())
    return (time.process_time() - began) / (episodes * EPOCHS), np.concatenate(met)


def errors(posteriors: np.ndarray) -> np.ndarray:
    """The worst errors in alpha, Delta and h, of the grid and of ours, against SciPy's Beta."""
    x, weights = special.roots_sh_legendre(1500)
    information, worst = Information(posteriors.shape[1]), np.zeros((2, 3))
    for table in posteriors:
        a, b = table.T[:, None, :, None]
        density = np.exp((a - 1) * np.log(x) + (b - 1) * np.log1p(-x) - special.betaln(a, b))
        cdf = special.betainc(a, b, x) + 1e-300
        below = a / (a + b) * special.betainc(a + 1, b, x) / cdf
        truth = np.concatenate(statistics(x, density * weights, cdf, below))
        information.update(table)
        grid = np.concatenate(GridIDS(table[None]).statistics())
        ours = [information.alpha, information.delta, information.h]
        worst = np.maximum(worst, abs(np.array([grid, ours]) - truth).max(axis=2))
    return worst


@compiled
class DrawEveryAd(Policy):
    def start(self, world: World, rng: np.random.Generator) -> None:
        self.rng = rng
        self.ads = world.ads
        self.posteriors = np.full(
            (world.users, world.ads, 2), [a for a, _ in Thompson.usual.values()]
        )

    def choose(self, user: int, epoch: int) -> int:
        best, top = 0, -1.0
        for ad in range(self.ads):
            draw = self.rng.beta(self.posteriors[user, ad, 0], self.posteriors[user, ad, 1])
            if draw > top:
                best, top = ad, draw
        return best

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        self.posteriors[user, ad, 1 - int(clicked)] += 1.0


def run_engine(policy: type[Policy], episodes: int, **keys: Any) -> float:
    """Seconds a decision."""
    setting, spent = Setting.of(**keys), 0.0
    for number in range(episodes):
        simulation = Simulation(setting.episode(number), policy())
        simulation.prepare()
        began = time.process_time()
        simulation.advance()
        spent += time.process_time() - began
    return spent / (episodes * setting.epochs * simulation.world.users)


def compare_ids() -> None:
    print(f"ids-n, one user, hidden r = {R}, {EPOCHS:,} epochs; worst errors in alpha, Delta, h")
    print(
        f"{'ads':>5} {'NumPy us':>9} {'ours us':>9} {'ratio':>6}  {'NumPy errors':<23}  our errors"
    )
    keys = {"network": {"followers": 0}, "clicks": {"low": 0, "high": 1}, "feedback": {"r": R}}
    # Each round tries another batch size, as the best one depends on the processor's caches.
    for ads, batches in {5: (16, 48, 128), 10: (8, 24, 64), 100: (1, 2, 4)}.items():
        theirs = ours = np.inf
        for episodes in batches:
            seconds, posteriors = run_grid(ads, episodes)
            theirs = min(theirs, seconds)
            ours = min(ours, run_engine(IDSN, batches[-1], ads=ads, epochs=EPOCHS, **keys))
        worst = "  ".join(" ".join(f"{error:.1e}" for error in row) for row in errors(posteriors))
        print(f"{ads:>5} {theirs * 1e6:>9.1f} {ours * 1e6:>9.1f} {theirs / ours:>6.1f}  {worst}")


def compare_thompson() -> None:
    print(f"\n{'thompson, on the star':<32} {'every ad ns':>12} {'ours ns':>9} {'ratio':>6}")
    worlds: dict[str, dict[str, Any]] = {
        "2 ads": {"ads": 2},
        "7 ads": {"ads": 7},
        "100 ads": {"ads": 100},
        "100 ads, rates of 0.2% to 3%": {"ads": 100, "clicks": {"low": 0.002, "high": 0.03}},
        "5,000 ads, 200 epochs": {"ads": 5000, "epochs": 200},
        "20 ads, 10^6 users, 2 epochs": {"ads": 20, "epochs": 2, "network": {"followers": 10**6}},
    }
    for name, world in worlds.items():
        keys = {"epochs": 10_000, **world}
        rounds = [
            [run_engine(policy, 1, **keys) for policy in (DrawEveryAd, Thompson)]
            for _ in range(ROUNDS)
        ]
        theirs, ours = np.min(rounds, axis=0)
        print(f"{name:<32} {theirs * 1e9:>12,.0f} {ours * 1e9:>9,.0f} {theirs / ours:>6.1f}")


if __name__ == "__main__":
    compare_ids()
    compare_thompson()
