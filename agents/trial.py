"""A short run of compiled agents both ways, for differences that no check can see."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ..environments.engine.trial import EPOCHS, USERS, judge_once
from ..environments.engine.twins import Twins
from ..environments.native import Many, compiled
from .roles import HOOKS, overrides
from .user import User

ADS = 3


def try_agents_both_ways(users: Sequence[User], version: str) -> None:
    """Raise `PolicyError` at the first call that differs. `version` names the machine code."""
    judge_once((version, len(users[0].rates)), partial(_try_each_class, users))


def _try_each_class(users: Sequence[User]) -> None:
    by_class = _few_of_each_class(users)
    for agents in by_class:
        _run(_Pair(by_class, agents[0], by_class[0][-1]))


def _few_of_each_class(users: Sequence[User]) -> list[Many[User]]:
    """Shallow copies, in a copy of the model, that know of no users but each other."""
    model = _shallow_copy(users[0].model)
    few: dict[type, list[User]] = defaultdict(list)
    for user in users:
        if len(few[type(user)]) < USERS:
            few[type(user)].append(_shallow_copy(user))
    copies = [user for alike in few.values() for user in alike]
    for owner in (model, *copies):
        known = vars(owner).items()
        owner.__dict__.update({k: few[type(v)][0] for k, v in known if type(v) in few})
    for user in copies:
        user.model = model
    vars(model)["users"] = Many(copies)
    return list(map(Many, few.values()))


def _shallow_copy(thing: Any) -> Any:
    copy = object.__new__(type(thing))
    vars(copy).update(vars(thing))
    return copy


def _run(pair: _Pair) -> None:
    """A few ads come again and again, as they do once a policy has settled."""
    agent = pair.agent
    twins, rng = Twins(pair, agent), np.random.default_rng(0)
    hooks = [hook for hook in HOOKS if overrides(type(agent), hook)]
    for _ in range(4 * EPOCHS):
        ad, (clicked, is_direct) = (
            int(rng.integers(min(len(agent.rates), ADS))),
            (rng.random(2) < 0.5).tolist(),
        )
        arguments = {"click_rate": [ad], "shares": [ad], "on_impression": [ad, clicked, is_direct]}
        for hook in hooks:
            twins.call(hook, *arguments.get(hook, []))


@compiled
class _Pair:
    """Passes calls on to an agent, since Python can hand compiled code nothing but numbers."""

    def __init__(self, by_class: list[Many[User]], agent: User, source: User) -> None:
        self.first, self.last = by_class[0], by_class[-1]  # Laid out as in the real model.
        self.agent, self.source = agent, source

    def click_rate(self, ad: int) -> float:
        return self.agent.click_rate(ad)

    def click_rates(self) -> np.ndarray:
        return np.asarray(self.agent.click_rates()).copy()

    def shares(self, ad: int) -> float:
        return self.agent.shares(ad)

    def on_impression(self, ad: int, clicked: bool, is_direct: bool) -> None:
        self.agent.on_impression(ad, clicked, None if is_direct else self.source)

    def step(self) -> None:
        self.agent.model._population.epoch[0] += 1
        self.agent.step()
