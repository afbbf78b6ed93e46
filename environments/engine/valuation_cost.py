"""Refuses a world whose values would take far longer to compute than its epochs to run.

Work is counted in steps and never timed, so the verdict is the same on every machine.
"""

import numpy as np

from ..episode import Episode
from ..native import Mirror
from ..support.errors import InputError
from .far_clicks import STEPS_PER_VIEW, FarClicks

SECONDS_PER_STEP = 1.5e-9
# An agent's answer in Python is worth this many steps.
STEPS_PER_CALLBACK = 3000
LONG_SECONDS, TIMES_LONGER = 60, 30
REHEARSALS, MOST_STEPS_REHEARSED = 48, 3e8


def check_valuation(episode: Episode, episodes: int, agents_set_rates: bool) -> None:
    world = episode.world
    valuation, epoch = _steps(episode)
    if agents_set_rates:  # Their values are worked out for each impression.
        valuations, epoch = world.epochs, epoch + world.users * STEPS_PER_CALLBACK
    else:
        valuations = 1 + len({event.epoch for event in episode.events})
    valuing = valuation * valuations * episodes * SECONDS_PER_STEP
    running = epoch * world.epochs * episodes * SECONDS_PER_STEP
    if valuing > max(LONG_SECONDS, TIMES_LONGER * running):
        fix = "lower cascade.hops or cascade.samples" if world.hops > 2 else "use one hop"
        often = f" {valuations:,} times an episode" if valuations > 1 else ""
        raise InputError(
            f"cascade: valuing the cascades{often} would take about {_duration(valuing)} for each "
            f"policy, and running them {_duration(running)}; {fix}, or use a smaller network"
        )


def _steps(episode: Episode) -> tuple[float, float]:
    """Those of a valuation and of an epoch, from a few cascades, the most followed users' most."""
    world, counts = episode.world, episode.world.follower_counts
    valuation = float(counts[world.followers].sum()) * (1 + world.ads // 4)
    epoch = float(world.users * (STEPS_PER_VIEW + world.ads / 4))
    if not counts.any():
        return valuation, epoch
    far = FarClicks(world, episode.rates, episode.active, episode.keys.values)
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
    return valuation + sampled * far.samples, epoch + cascaded


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else "under a second"
