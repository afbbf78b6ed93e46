"""The record of every impression."""

from typing import Any, NamedTuple

from ..environments.engine.audience import NOBODY


class Impression(NamedTuple):
    """One ad seen, as a row of a model's `log`.

    Attributes
    ----------
    epoch, user, ad, clicked
        When, the user's id, the ad's name, and the outcome.
    source : str or None
        For a cascaded view, the user who passed the ad on.
    regret : float
        A cascaded view has none of its own.
    depth : int
        The hops from the direct impression.
    """

    epoch: int
    user: str
    ad: str
    clicked: bool
    source: str | None
    regret: float
    depth: int


class Recorder:
    """Adds to a model's `log`."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.regret_so_far: dict[int, float] = {}

    def note(self, user: int, ad: int, clicked: bool, source: int, depth: int) -> None:
        model, ids, before = self.model, self.model.network.ids, self.regret_so_far.get(user, 0.0)
        self.regret_so_far[user] = now = model.ledger.regret.item(user)
        sender = None if source == NOBODY else ids[source]
        model.log.append(
            Impression(model.epoch, ids[user], model.ads[ad], clicked, sender, now - before, depth)
        )
