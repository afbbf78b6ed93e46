"""Every tuned constant of the policy. `benchmarks/tune_shrinkage.py` searches for better ones."""

from dataclasses import dataclass

from ...environments.native import compiled


@compiled
@dataclass
class Constants:
    """`docs/shrinkage.md` has the equations in which they stand."""

    # Where the fitted shapes start, and what they return to without evidence.
    user_shape: float = 14.0
    pool_shape: float = 7.8
    lean_shape: float = 75.0
    closeness: float = 2.9
    # How far the fit is followed.
    extra_trust: float = 1.6
    outlier: float = 10.0
    conviction: float = 7.0
    # Exploring.
    optimism: float = 1.0
    headroom: float = 0.79
    leverage: float = 1.0
    rivalry: float = 0.71
    rivalry_power: float = 0.6
    stranger_chance: float = 0.0013
    least_curiosity: float = 0.1
    untold: float = 1.8
    foresight: float = 4.6
    # Change.
    fall: float = 0.38
    caution: float = 20.0
    head_start: float = 0.78
    shift_window: float = 130.0
    fading: float = 4.7
    first_change: float = 0.013
    # Set by hand: one trades followers' regret for influencers', and two trade regret for time.
    teaching: float = 0.02
    refit_gap: float = 0.2
    reviews: float = 4.0
