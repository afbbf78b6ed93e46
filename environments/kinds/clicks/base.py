"""What every rule for click rates does."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from ...features import Features
from ...network import Network
from ...randomness import Keys, generator
from ...support.errors import InputError
from ...support.spec import Seed, Share, Spec
from ..networks import NetworkKind

Rng = np.random.Generator


class Drawn(NamedTuple):
    """How an episode's clicks begin. `rule` serves its redraws."""

    key: int
    rule: ClickKind
    rates: np.ndarray
    features: Features


class Redrawing(NamedTuple):
    """A request for new `rates` for the mask `users` and the numbers `ads`."""

    rates: np.ndarray
    network: Network
    names: Sequence[str]
    users: np.ndarray
    ads: np.ndarray
    rng: Rng
    is_repeat: bool

    def cells(self, users: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return users.nonzero()[0][:, None], self.ads

    def uniforms(self, cells: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        """A repeat draws just what it needs. A single event gives each cell a draw of its own."""
        if self.is_repeat:
            return self.rng.random((len(cells[0]), len(cells[1])))
        return self.rng.random(self.rates.shape)[cells]


class ClickKind(Spec):
    adds_features: ClassVar[bool] = False
    seed: Seed | None = None

    @property
    def ad_names(self) -> tuple[str, ...] | None:
        """The ads, where the rates bring their own."""
        return None

    @property
    def is_uncertain(self) -> bool:
        """Whether the episodes are guesses at one true world, rather than many true ones."""
        return False

    def matching(self, network: Network) -> dict[str, Any]:
        """What results record of how a table or a log fits the network."""
        return {}

    def key(self, episode_key: int) -> int:
        return episode_key if self.seed is None else Keys.of(self.seed, 0).rates

    def check(self, network: Network, ads: Sequence[str]) -> None:
        """Refuse now what would fail in an episode."""

    def for_graph(self, graph: NetworkKind) -> ClickKind:
        """The rule with any work done that all episodes share."""
        return self

    def for_episode(self, network: Network, key: int) -> ClickKind:
        """The rule with any hidden traits of the users drawn, which redraws then keep."""
        return self

    def begin(self, network: Network, ads: Sequence[str], given: Features, key: int) -> Drawn:
        rule = self.for_episode(network, key)
        return Drawn(key, rule, rule.draw(network, ads, generator(key)), given)

    def check_redraw(self, network: Network, ads: Sequence[str], given: Features) -> None:
        """Refuse a redraw that would leave the features describing other rates."""

    def bytes_for(self, users: int, ads: int, ad_features: int) -> int:
        """The memory of any hidden traits and drawn features."""
        return 0

    def unforeseen_bytes(self, features: Features) -> int:
        """What `bytes_for` could not know before an episode had these features."""
        return 0

    def draw(self, network: Network, ads: Sequence[str], rng: Rng) -> np.ndarray:
        """A new table of rates, users by ads."""
        raise NotImplementedError

    def redraw(self, request: Redrawing) -> np.ndarray:
        """Apply the rule afresh, in place. Returns a mask of the users whose rates it changed."""
        cells = request.cells(request.users)
        request.rates[cells] = self.draw(request.network, request.names, request.rng)[cells]
        return request.users


class Ranged(ClickKind):
    low: Share = 0.1
    high: Share = 0.9

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.low > self.high:
            raise InputError(f"low = {self.low} is above high = {self.high}; set both")
        return self
