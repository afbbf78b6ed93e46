"""What a user is credited with: their own click, or its whole cascade."""

from typing import Annotated, Literal

import numpy as np
from scipy import sparse

from ...environments import DIRECT, Counts, World
from ...environments.engine.valuation import followed_count, followed_rows
from ...environments.native import compiled, prefetch
from ...environments.support.readonly import read_only
from ...environments.support.spec import AnyCase
from ...environments.world import ANY_AD
from ..toolkit.estimates import Means, UpperBounds, mean_of

Reward = Annotated[Literal["cascade", "click"], AnyCase]


@compiled
class Credit:
    """Feeds a table that has a row for each user.

    With `reward = "cascade"`, a user who has followers is credited with their clicks too, and so
    learns from direct impressions only: a cascaded view measures something else.
    """

    def __init__(self, table: Means | UpperBounds, world: World, reward: Reward) -> None:
        self.table, self.world = table, world
        # Only those who earn cascades have a row above 0.
        self.earns, self.row = world.network.has_followers, world.network.once(followed_rows)
        if reward == "click":
            self.earns, self.row = read_only(np.zeros_like(self.earns)), np.zeros_like(self.row)
        self.earns = self.earns.view(np.uint8)  # LLVM turns a product with a bool into a branch.
        earners = world.network.once(followed_count) * (reward == "cascade")
        self.cascade_clicks = np.zeros((earners + 1, world.ads), np.int64)

    def observe(self, user: int, ad: int, clicked: bool, how: int, reward: int) -> None:
        earns = self.earns[user]
        if how == DIRECT or not earns:
            self.table.add(user, ad, reward if earns else int(clicked))
        if reward > 1:
            self.cascade_clicks[self.row[user], ad] += reward - 1

    def prefetch(self, user: int, ad: int, how: int) -> None:
        # Asking for row 0, which is at hand, is quicker than a branch that cannot be foreseen.
        self.table.prefetch(user if how == DIRECT else user * (1 - int(self.earns[user])), ad)
        if how == DIRECT and ad != ANY_AD:
            prefetch(self.cascade_clicks, self.row[user], ad)

    def add_counts(self, counts: Counts) -> None:
        """Counts hold no cascades, so a click is credited with the followers' mean rates."""
        users, ads, impressions, clicks = counts
        shape = self.world.users, self.world.ads
        rates = sparse.csr_array((clicks / impressions, (users, ads)), shape)
        earners, rows = np.flatnonzero(self.earns), self.row[users]
        gains = np.zeros(self.cascade_clicks.shape)
        gains[self.row[earners]] = (self.world.reach()[earners] @ rates).toarray()
        self.cascade_clicks[rows, ads] = earned = np.rint(clicks * gains[rows, ads]).astype(int)
        self.table.add_counts(counts._replace(clicks=clicks + earned))

    def rates(self) -> np.ndarray:
        """The means of the users' own clicks."""
        counts, totals = self.table.by_ad()
        return mean_of(counts, totals - self.cascade_clicks[self.row] * self.earns[:, None])
