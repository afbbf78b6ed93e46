"""What no fit can learn from a log as long as those of `log_worlds.py`.

Each estimator here is told how the world was drawn, and uses Bayes' rule.
"""

import numpy as np
from scipy import stats

IMPRESSIONS, USERS, ADS, LOGS = 200_000, 200, 10, 2000
UNIFORM = stats.uniform(0.002, 0.016)
GAMMA = stats.gamma(UNIFORM.mean() ** 2 / UNIFORM.var(), scale=UNIFORM.var() / UNIFORM.mean())
QUANTILES = (np.arange(4000) + 0.5) / 4000


def best_lift(rates):
    return rates.max(axis=-1) / rates.mean(axis=-1) - 1


def lift_errors(rng):
    """Of the posterior median, where all users are alike and the ads' rates are `UNIFORM`."""
    shown, (low, high) = IMPRESSIONS // ADS, UNIFORM.support()
    for rates in UNIFORM.rvs((LOGS, ADS), rng):
        clicks = rng.binomial(shown, rates)
        draws = rng.beta(clicks + 1, shown - clicks + 1, (2000, ADS))
        possible = draws[((draws >= low) & (draws <= high)).all(axis=1)]
        if len(possible):
            yield np.median(best_lift(possible)) - best_lift(rates)


def shapes_mistaken(rng):
    """How often the likelier of the two shapes is the wrong one, where pairs are independent."""
    shown = IMPRESSIONS // (USERS * ADS)
    uniform, gamma = (
        stats.binom.pmf(np.arange(20)[:, None], shown, shape.ppf(QUANTILES)).mean(axis=1)
        for shape in (UNIFORM, GAMMA)
    )
    evidence = np.log(uniform / gamma)
    logs = [rng.multinomial(USERS * ADS, chances, LOGS) for chances in (uniform, gamma)]
    return np.mean([logs[0] @ evidence < 0, logs[1] @ evidence > 0])


if __name__ == "__main__":
    rng = np.random.default_rng(1)
    errors = 100 * np.fromiter(lift_errors(rng), float)
    print(
        f"The best ad's lift is off by {np.sqrt(np.mean(errors**2)):.1f} points "
        f"(root mean square), and by over 10 in {np.mean(abs(errors) > 10):.0%} of logs."
    )
    uniform, gamma = (shape.ppf(QUANTILES ** (1 / ADS)).mean() for shape in (UNIFORM, GAMMA))
    print(
        f"Gamma rates give {gamma / uniform - 1:.0%} more oracle clicks than uniform ones of the "
        f"same mean and spread. The best test mistakes them in {shapes_mistaken(rng):.0%} of logs."
    )
