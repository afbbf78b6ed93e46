"""Loops over counts, as machine code where the learner allows it."""

from typing import Any

from ...environments import DIRECT, Counts
from ...environments.native import Mirror, compiled, is_compiled


def run_method(target: Any, name: str, natively: bool) -> None:
    """Call a method that takes no arguments."""
    if not natively:
        getattr(target, name)()
        return
    mirror = Mirror(target)
    mirror.method(name)()
    mirror.write_back()


def replay(policy: Any, counts: Counts) -> None:
    """Have the policy observe each impression, with the clicks of a pair evenly spaced."""
    run_method(_Replay(policy, counts), "run", is_compiled(type(policy)))


@compiled
class _Replay:
    def __init__(self, policy: Any, counts: Counts) -> None:
        self.policy = policy
        self.users, self.ads, self.impressions, self.clicks = counts

    def run(self) -> None:
        for row in range(len(self.users)):
            user, ad = int(self.users[row]), int(self.ads[row])
            impressions, clicks = int(self.impressions[row]), int(self.clicks[row])
            owed = impressions // 2
            for _ in range(impressions):
                clicked = owed + clicks >= impressions
                owed += clicks - impressions * clicked
                self.policy.observe(user, ad, clicked, DIRECT, int(clicked))
