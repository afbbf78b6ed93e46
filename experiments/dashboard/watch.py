"""Follows a model from epoch to epoch, and keeps what the dashboard shows."""

from contextlib import nullcontext
from typing import NamedTuple

import numpy as np

from ...environments import Network
from ...environments.randomness import Keys
from ...environments.support.streams import OwnRandomness
from ..definition.cell import Cell


class Frame(NamedTuple):
    """One epoch's end. The arrays have an entry for each user, except `cascades`.

    `cascades` has a row (source, follower, depth) for each ad passed on. `best_share` is the share
    of each user's direct impressions so far that showed their best ad: NaN before the first.
    """

    epoch: int
    network: Network
    active: np.ndarray
    served: np.ndarray
    clicked_direct: np.ndarray
    clicked_cascade: np.ndarray
    cascades: np.ndarray
    best_share: np.ndarray

    @property
    def cascades_started(self) -> int:
        return len(set(self.cascades[self.cascades[:, 2] == 1, 0].tolist()))


class Watch:
    """Episode 0 of a cell, with the numbers that a study gets."""

    def __init__(self, cell: Cell) -> None:
        key = Keys.of(cell.point.setting.seed, 0).policy
        self._randomness = OwnRandomness(key).drawing if cell.has_user_code else nullcontext
        with self._randomness():
            self.model = cell.replay(0, record=True, collect=False, measures=())
        self._numbers = {user.id: user.number for user in self.model.users}
        self._got_best = np.zeros(len(self._numbers))
        self.regrets = [(0.0, 0.0)]  # Full and influencer regret, by epoch.
        self.frame = self._read_log()

    def prepare(self) -> None:
        with self._randomness():
            self.model.prepare()

    def step(self) -> None:
        if self.model.running:
            with self._randomness():
                self.model.step()
            self.regrets.append((self.model.full_regret, self.model.influencer_regret))
            self.frame = self._read_log()

    @property
    def last_event(self) -> str:
        """The events of the latest epoch that had any, or nothing."""
        now = self.frame.epoch
        past = [(e.epochs(now)[-1], e.name) for e in self.model.setting.events if e.epoch <= now]
        last = max(past, default=[0])[0]
        latest = dict.fromkeys(name for epoch, name in past if epoch == last)
        return f"{', '.join(latest)} at {last:,}" if last else ""

    def _read_log(self) -> Frame:
        model = self.model
        log, model.log = model.log, []
        served, direct, cascaded = np.zeros((3, len(self._numbers)), bool)
        cascades = []
        for seen in log:
            user = self._numbers[seen.user]
            if seen.source is None:
                served[user], direct[user] = True, seen.clicked
                self._got_best[user] += seen.regret == 0
            else:
                cascaded[user] |= seen.clicked
                cascades.append((self._numbers[seen.source], user, seen.depth))
        impressions = model.ledger.impressions
        return Frame(
            model.epoch,
            model.network,
            model.episode.active.copy(),
            served,
            direct,
            cascaded,
            np.array(cascades, int).reshape(-1, 3),
            self._got_best / np.where(impressions > 0, impressions, np.nan),
        )
