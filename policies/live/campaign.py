"""What a live policy is told of its world, in ids and names."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from os import PathLike
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np

from ...environments import Feedback, History, InputError, Network, Setting, World
from ...environments.features import Features, no_features
from ...environments.files import FeatureTable
from ...environments.kinds.cascade import Cascade
from ...environments.kinds.schedule import Schedule
from ...environments.support.errors import repeated
from ...environments.support.ids import canonical, canonical_name, look_alikes, rows_of
from ...environments.support.readonly import read_only
from ...environments.world import NO_HORIZON

_SAVABLE = re.compile(r"[^\x00\ud800-\udfff]+")
NO_GRAPH = Network([], np.zeros(1, np.int64), np.zeros(0, np.int32))


class Clock(NamedTuple):
    """How far a campaign has come. `left` is the decisions still to be made in this epoch."""

    decisions: int = 0
    epoch: int = 0
    left: int = 0


@dataclass(frozen=True, eq=False)
class Campaign:
    ads: tuple[str, ...]
    graph: Network = NO_GRAPH
    ad_features: FeatureTable | None = None
    user_features: FeatureTable | None = None
    cascade: Cascade = field(default_factory=Cascade)
    epochs: int = NO_HORIZON
    decisions_per_epoch: int | None = None

    def changed(
        self, ads: Any, graph: Any, edges: str | None, influencers: Any, features: Any
    ) -> Campaign:
        """A copy with whichever of these are not None, given as a scenario would give them."""
        new = self if ads is None else replace(self, ads=ad_names(ads))
        if graph is not None:
            new = replace(new, graph=_read_graph(graph, edges, influencers, self.graph))
        elif edges is not None or influencers is not None:
            raise InputError("edges and influencers describe a graph; give it too")
        return new if features is None else new._with_features(features)

    def _with_features(self, features: Any) -> Campaign:
        tables = Setting.of(features=features).features
        new = self if self.ads else replace(self, ads=tables.ad_names or ())
        if tables.ads:
            new = replace(new, ad_features=_named(tables.ads.content, new.ads))
        if tables.users:
            new = replace(new, user_features=_named(tables.users.content, new.graph.ids))
        return new

    @property
    def featured_users(self) -> list[str]:
        table = self.user_features
        return table.names.to_pylist() if table and table.names else []

    @property
    def users(self) -> list[str]:
        """Those of the graph, and then any others who have features."""
        return list(dict.fromkeys([*self.graph.ids, *self.featured_users]))

    def world(self, ids: list[str], history: History | None) -> World:
        """`ids` starts with the graph's. The other users follow nobody."""
        offsets = np.pad(self.graph.offsets, (0, len(ids) - self.graph.users), "edge")
        network = replace(self.graph, ids=ids, offsets=offsets)
        ads = (
            self.ad_features.for_names(self.ads) if self.ad_features else no_features(len(self.ads))
        )
        features = Features(ads, self._features_of(ids))
        return World(
            network,
            len(self.ads),
            self.epochs,
            Schedule(),
            self.cascade,
            Feedback(),
            features,
            history,
            may_be_late=True,
        )

    def _features_of(self, ids: list[str]) -> np.ndarray:
        """A user who is outside the graph and the table is taken to be average."""
        if not (table := self.user_features):
            return no_features(len(ids))
        table.for_names(self.graph.ids)  # It refuses a gap.
        rows = np.vstack([table.values, table.values.mean(axis=0)])
        return read_only(rows[rows_of(ids, table.names)])


def as_name(given: Any, noun: str) -> str:
    """Ids are text, so 7 and "7" are one."""
    given = given.value if isinstance(given, Enum) else given
    is_id = isinstance(given, str | int | np.integer | UUID) and not isinstance(given, bool)
    if not (is_id and _SAVABLE.fullmatch(name := canonical_name(str(given)))):
        raise InputError(f"{given!r:.60} cannot name {noun}; give text or a whole number")
    return name


def ad_names(ads: Any) -> tuple[str, ...]:
    if (
        isinstance(ads, str | bytes)
        or not isinstance(ads, Iterable)
        or getattr(ads, "ndim", 1) != 1
    ):
        raise InputError(f'ads = {ads!r:.60} is no list of names; write ads=["shoes", "hats"]')
    names = [as_name(ad, "an ad") for ad in ads]
    if not names:
        raise InputError("there are no ads to choose from; give at least one")
    if (twice := repeated(names)) is not None:
        raise InputError(f"ad {twice!r} comes twice; give each once")
    if pair := look_alikes(names):  # No log could hold both.
        raise InputError(f"{pair[0]!r} and {pair[1]!r} would be two ads; rename one")
    # The order of a set changes from one process to the next.
    return tuple(sorted(names) if isinstance(ads, set | frozenset) else names)


def _read_graph(graph: Any, edges: str | None, influencers: Any, former: Network) -> Network:
    table = {"path" if isinstance(graph, str | PathLike) else "graph": graph}
    given = {"edges": edges, "influencers": influencers}
    keys = {key: value for key, value in given.items() if value is not None}
    setting = Setting.of(network={**(graph if isinstance(graph, Mapping) else table), **keys})
    network = setting.network.sample
    ids = canonical(network.ids).to_pylist()
    if (twice := repeated(ids)) is not None:
        raise InputError(f"two users are both written {twice!r}; rename one")
    network = replace(network, ids=ids)
    kept = {former.ids[user] for user in former.influencers}.intersection(ids)
    return network.with_influencers(kept) if kept and setting.network.lacks_roles else network


def _named(table: FeatureTable, names: Any) -> FeatureTable:
    """An array's rows get names, so that they stay with their owners as the campaign changes."""
    if table.names is not None:
        return table
    return replace(table, values=table.for_names(names), names=canonical(names))
