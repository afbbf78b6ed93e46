"""Every tuned constant of the policy. `benchmarks/tune_shrinkage.py` searches for better ones."""

from dataclasses import dataclass

from ...environments.native import compiled


@compiled
@dataclass
class Constants:
    """`docs/shrinkage.md` has the equations in which they stand."""

    # Where the fitted shapes start, and what they return to without evidence.
    user_shape: float = 4.2
    pool_shape: float = 0.93
    lean_shape: float = 23.0
    closeness: float = 2.9
    # How far the fit is followed.
    extra_trust: float = 1.6
    outlier: float = 10.0
    # Exploring.
    optimism: float = 0.95
    rivalry: float = 0.5
    rivalry_power: float = 0.64
    stranger_chance: float = 0.002
    untold: float = 2.0
    foresight: float = 4.5
    # Change.
    fall: float = 0.37
    caution: float = 20.0
    head_start: float = 0.85
    shift_window: float = 74.0
    fading: float = 5.2
    first_change: float = 0.013
    # Set by hand: one trades followers' regret for influencers', and two trade regret for time.
    teaching: float = 0.02
    refit_gap: float = 0.2
    reviews: float = 4.0
