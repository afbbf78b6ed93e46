"""Turns a watched model into the figures and pictures of one moment."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..plots.style import Look, looks
from . import drawing
from .watch import Watch


class Screen(NamedTuple):
    facts: dict[str, str]
    last_epoch: bytes
    best_ads: bytes
    regret: bytes
    curves: dict[str, Look]
    has_depths: bool
    users_left_out: int


class Studio:
    """Keeps the curves of each world, so that policies can be compared."""

    def __init__(self) -> None:
        self._runs: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(dict)
        self._map: drawing.Map | None = None

    def begin(self, watch: Watch, name: str, world: str) -> None:
        self._watch, self._name, self._curves = watch, name, self._runs[world]
        for unused in [other for other, regrets in self._curves.items() if len(regrets) == 1]:
            del self._curves[unused]
        self._curves[name] = watch.regrets
        if not (self._map and self._map.first_digest == watch.frame.network.digest):
            self._map = drawing.Map(watch.frame.network)

    def draw(self) -> Screen:
        assert self._map
        now, setting, look = self._watch.frame, self._watch.model.setting, looks(self._curves)
        return Screen(
            self._facts(),
            self._map.last_epoch(now),
            self._map.best_ads(now),
            drawing.regret_curves(self._curves, look, setting),
            look,
            setting.cascade.most_hops > 1,
            now.network.users - len(self._map.shown),
        )

    def _facts(self) -> dict[str, str]:
        watch = self._watch
        now, setting, (full, influencers) = watch.frame, watch.model.setting, watch.regrets[-1]
        shares = now.best_share[~np.isnan(now.best_share)]
        facts = {
            "Policy": self._name,
            "Epoch": f"{now.epoch:,} of {setting.epochs:,}",
            "Served": f"{now.served.sum():,} of {now.network.users:,}",
            "Full regret": f"{full:,.0f}",
            "Influencer regret": f"{influencers:,.0f}",
            "Cascades": f"{now.cascades_started:,}",
        }
        if setting.cascade.most_hops > 1:
            facts["Deepest"] = f"{now.cascades[:, 2].max(initial=0):,}"
        facts["Best ad shown"] = f"{shares.mean():.0%}" if len(shares) else "\N{EN DASH}"
        return facts | ({"Last event": watch.last_event or "\N{EN DASH}"} if setting.events else {})
