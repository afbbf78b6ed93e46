"""A short run of a user's compiled policy both ways, for differences that no check can see."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..native import Foreign, is_compiled
from ..support.errors import PolicyError
from ..support.origins import is_ours
from ..world import CASCADE, DIRECT, SIDE, World, is_bidding
from .twins import Twins, objects_in

EPOCHS = 12
USERS = 4

# What each trial found wrong, or nothing.
_VERDICTS: dict[Any, str] = {}


def try_both_ways(policy: Any, world: World, version: str) -> None:
    """Raise `PolicyError` at the first call that differs. `version` names the machine code."""
    users, epochs = min(world.users, USERS), min(world.epochs, EPOCHS)
    bids = is_bidding(policy, world)
    # A pass on a world too small for a whole trial does not count for a larger one.
    key = version, users, epochs, world.ads, world.feedback.exists

    def trial() -> None:
        if _needs_trial(policy):
            _run(Twins(policy), world, users, epochs, bids)

    judge_once(key, trial)


def judge_once(key: Any, trial: Callable[[], None]) -> None:
    """Raise what the first trial under this key raised, if it was a `PolicyError`."""
    if key not in _VERDICTS:
        try:
            trial()
            _VERDICTS[key] = ""
        except PolicyError as error:
            _VERDICTS[key] = str(error)
    if _VERDICTS[key]:
        raise PolicyError(_VERDICTS[key])


def _needs_trial(policy: Any) -> bool:
    parts = objects_in(policy).values() if is_compiled(type(policy)) else ()
    classes = {type(part) for part in parts}
    # A call to a stand-in would reach the real object behind it.
    return Foreign not in classes and not all(map(is_ours, classes))


def _run(twins: Twins, world: World, users: int, epochs: int, bids: bool) -> None:
    """Make up clicks, since real ones may be too rare to reach the code that handles them."""
    rng = np.random.default_rng(0)
    for epoch in range(1, epochs + 1):
        twins.call("begin_epoch", epoch)
        for user in range(users):
            if bids:
                twins.call("priority", user, epoch)
            ad = twins.call("choose", user, epoch)
            if not isinstance(ad, int) or not 0 <= ad < world.ads:
                continue
            ad, (clicked, also) = int(ad), (rng.random(2) < 0.5).tolist()
            if world.feedback.exists:
                twins.call("observe", user, (ad + 1) % world.ads, also, SIDE, int(also))
            followers = world.followers_of(user)[: int(clicked)].tolist()
            for follower in followers:
                twins.call("observe", follower, ad, also, CASCADE, int(also))
            twins.call("observe", user, ad, clicked, DIRECT, clicked + also * len(followers))
