"""Follows a model from epoch to epoch, and keeps what the dashboard shows."""

from typing import NamedTuple

import numpy as np

from ...agents import AdNetworkModel


class Frame(NamedTuple):
    """One epoch's end. It never changes, so it can be drawn while the next is computed.

    `cascades` has a row (source, follower) for each ad passed on. `best_share` is the share of each
    user's direct impressions so far that showed their best ad: NaN before the first.
    """

    epoch: int
    clicked_direct: np.ndarray
    clicked_cascade: np.ndarray
    cascades: np.ndarray
    best_share: np.ndarray
    cascades_started: int


class Watch:
    def __init__(self, model: AdNetworkModel) -> None:
        self.model = model
        self.numbers = {user.id: user.number for user in model.users}
        self.got_best = np.zeros(len(model.users))
        self.regrets = [(0.0, 0.0)]  # Full and influencer regret, by epoch.
        self.frame = self._read_log()

    def step(self) -> None:
        if self.model.running:
            self.model.step()
            self.regrets.append((self.model.full_regret, self.model.influencer_regret))
            self.frame = self._read_log()

    def _read_log(self) -> Frame:
        log, self.model.log = self.model.log or [], []
        direct, cascaded = np.zeros((2, len(self.numbers)), bool)
        cascades, starters = [], set()
        for seen in log:
            user = self.numbers[seen.user]
            if seen.source is None:
                direct[user] = seen.clicked
                self.got_best[user] += seen.regret == 0
            else:
                cascaded[user] |= seen.clicked
                cascades.append((self.numbers[seen.source], user))
                if seen.depth == 1:
                    starters.add(seen.source)
        served = self.model.ledger.impressions
        share = self.got_best / np.where(served > 0, served, np.nan)
        return Frame(
            self.model.epoch,
            direct,
            cascaded,
            np.array(cascades, int).reshape(-1, 2),
            share,
            len(starters),
        )
