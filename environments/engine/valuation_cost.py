"""Refuses a world whose values would take far longer to compute than its epochs to run.

Work is counted in steps and never timed, so the verdict is the same on every machine.
"""

import numpy as np

from ..episode import Episode, Touched
from ..kinds.cascade import expected_reach
from ..native import Mirror
from ..support.errors import InputError
from .far_clicks import STEPS_PER_VIEW, FarClicks
from .valuation import upstream

SECONDS_PER_STEP = 1.5e-9
# An agent's answer in Python is worth this many steps.
STEPS_PER_CALLBACK = 3000
LONG_SECONDS, TIMES_LONGER = 60, 30
REHEARSALS, MOST_STEPS_REHEARSED = 48, 3e8


def check_valuation(episode: Episode, episodes: int, agents_set_rates: bool) -> None:
    world = episode.world
    valuation, cascades = _steps(episode)
    epoch = cascades + world.users * (STEPS_PER_VIEW + world.ads / 4)
    if agents_set_rates:  # Their values are worked out for each impression.
        valuations, epoch = float(world.epochs), epoch + world.users * STEPS_PER_CALLBACK
    else:
        valuations = 1 + sum(
            len(event.epochs(world.epochs))
            * _share_revalued(episode, event.apply(episode, index, event.epochs(world.epochs)[0]))
            for index, event in enumerate(episode.events)
        )
    valuing = valuation * valuations * episodes * SECONDS_PER_STEP
    running = epoch * world.epochs * episodes * SECONDS_PER_STEP
    if valuing > max(LONG_SECONDS, TIMES_LONGER * running):
        fix = "lower cascade.hops or cascade.samples" if world.hops > 2 else "use one hop"
        often = f" {valuations:,.0f} times an episode" if valuations >= 2 else ""
        raise InputError(
            f"cascade: valuing the cascades{often} would take about {_duration(valuing)} for each "
            f"policy, and running them {_duration(running)}; {fix}, or use a smaller network"
        )


def cascaded_views(episode: Episode) -> float:
    """About the most that an epoch brings."""
    world = episode.world
    if world.hops > 1:
        return _steps(episode)[1] / STEPS_PER_VIEW
    return float(
        episode.rates.max(axis=1) @ world.network.once(expected_reach, world.cascade.chance)
    )


def _share_revalued(episode: Episode, touched: Touched) -> float:
    counts = episode.world.follower_counts
    return counts[upstream(episode.world, touched.users)].sum() / max(1, counts.sum())


def _steps(episode: Episode) -> tuple[float, float]:
    """Those of a valuation, and of an epoch's cascades, judged from a few of these."""
    world, counts = episode.world, episode.world.follower_counts
    valuation = float(counts[world.followers].sum()) * (1 + world.ads // 4)
    if not counts.any():
        return valuation, 0.0
    far = FarClicks(world, episode.rates, episode.rates, episode.active, episode.keys.values)
    rehearse, found, taken = Mirror(far).method("rehearse", 0, 0), [], 0
    # The start of an edge drawn at random is a user drawn in proportion to their followers.
    edges = np.random.default_rng(0).integers(counts.sum(), size=REHEARSALS)
    for user in (np.searchsorted(world.offsets, edges, "right") - 1).tolist():
        rates = episode.rates[user]
        sample, cascade = rehearse(user, int(rates.argmax()))
        found.append(
            np.array([sample * far.can_happen[user], cascade * rates.max()]) / counts[user]
        )
        if (taken := taken + sample) > MOST_STEPS_REHEARSED:
            break
    sampled, cascaded = np.mean(found, axis=0) * counts.sum()
    return valuation + sampled * far.samples, cascaded


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else "under a second"
