"""The `[schedule]` table: who can be served, at what cost, and when the policy hears of it."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ..network import Network
from ..support.errors import InputError
from ..support.spec import AnyCase, Spec

# Costs such as 1.1 are inexact, so a sum of them may pass the budget by this share of it.
ROUNDING = 1e-9


class Schedule(Spec):
    influencers_every: int = Field(default=1, ge=1, le=10**12)
    audience_share: float = Field(default=1.0, ge=0, le=1)
    budget: float | None = Field(default=None, ge=0)
    cost_per_follower: float = Field(default=0.0, ge=0, le=10**12)
    budget_covers: Annotated[Literal["followers", "everyone"], AnyCase] = "followers"
    learn_every: int = Field(default=0, ge=0, le=10**12)
    delay: int = Field(default=0, ge=0, le=10**12)

    @model_validator(mode="after")
    def _check_keys_of_budget(self) -> Self:
        if self.budget is None and (self.cost_per_follower or self.budget_covers != "followers"):
            key = "cost_per_follower" if self.cost_per_follower else "budget_covers"
            raise InputError(f"{key} means nothing without a budget; add budget, or remove it")
        return self

    @property
    def longest_wait(self) -> int:
        """The most epochs whose outcomes are held at once: 0 if the policy learns at once."""
        is_late = self.learn_every or self.delay
        return max(self.delay, 1) + max(self.learn_every, 1) - 1 if is_late else 0

    def costs(self, network: Network) -> np.ndarray:
        """What a direct impression costs for each user: 0 outside the budget."""
        costs = 1 + self.cost_per_follower * network.follower_counts
        return costs if self.budget_covers == "everyone" else costs * ~network.is_influencer

    def check_buys_somebody(self, network: Network, epochs: int) -> None:
        if self.budget is None:
            return
        has_turns = np.where(
            network.is_influencer, self.influencers_every <= epochs, self.audience_share > 0
        )
        costs = self.costs(network)[has_turns]
        if not costs.any():
            raise InputError(
                f'budget = {self.budget:g} buys nobody, as budget_covers = "{self.budget_covers}" '
                "leaves it no user who gets a turn; change that, or the schedule"
            )
        if (cheapest := costs[costs > 0].min()) > self.budget * (1 + ROUNDING):
            raise InputError(
                f"budget = {self.budget:g} buys nobody, as the cheapest impression costs "
                f"{cheapest:g}; raise it" + ", or lower cost_per_follower" * bool(cheapest > 1)
            )
