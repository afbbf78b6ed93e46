"""How well the model predicts impressions that it was not fitted to."""

import math

import numpy as np

from .effects import as_rates
from .posterior import DRAWS, ROWS_SWEPT, Chain
from .sample import Sample

HELD_OUT = 0.2


def check_on_holdout(sample: Sample) -> dict[str, float] | None:
    """Mean log losses of the model and of the ads' plain means, or None if too little is held out.

    `gain` is the second minus the first, and `gain_ci95` its interval.
    """
    rng, counts = np.random.default_rng(0), sample.counts
    held = rng.binomial([counts.clicks, counts.impressions - counts.clicks], HELD_OUT)
    if held.sum(axis=1).min() < 2:
        return None
    rest = counts._replace(
        impressions=counts.impressions - held.sum(axis=0), clicks=counts.clicks - held[0]
    )
    # A mean needs fewer sweeps than the ends of an interval do.
    draws = Chain(sample._replace(counts=rest)).draws(rng, ROWS_SWEPT // 4)
    fitted = sum(map(as_rates, draws)) / DRAWS
    impressions, clicks = rest.by_ad(sample.ads)
    # Half a click keeps an ad that had none from an infinite loss.
    plain = ((clicks + 0.5) / (impressions + 1))[counts.ads]
    model_loss, plain_loss = (-np.log([rates, 1 - rates]) for rates in (fitted, plain))
    gain = np.average(plain_loss - model_loss, weights=held)
    variance = np.average((plain_loss - model_loss - gain) ** 2, weights=held)
    return {
        "impressions": int(held.sum()),
        "model_loss": float(np.average(model_loss, weights=held)),
        "plain_loss": float(np.average(plain_loss, weights=held)),
        "gain": float(gain),
        "gain_ci95": 1.96 * math.sqrt(variance / held.sum()),
    }
