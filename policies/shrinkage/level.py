"""One level of the hierarchy, whose rows are users, pools, or the whole market."""

from typing import Any

import numpy as np

from ...environments.native import aligned_zeros, apart, compiled, kernel, prefetch
from .memberships import Memberships

# Tables that are only scored are in single precision, which doubles the speed of loops over ads.
F = np.float32
D = np.float64
TINY = 2.0**-23


@compiled
class Level:
    """A row's rate for an ad has a Beta prior around `rate + lean`, worth `trust` observations.

    A doubt is a variance over that of one click, so about 1 over a number of observations.

    Attributes
    ----------
    counts, clicks, lean, trust, mean, doubt
        By row and ad. The last two are the posterior's.
    likeness
        By row: how far its rates move with those of its parents.
    rate, rate_doubt
        By ad: what the level above says of the row that was last surveyed.
    strangers
        Counts and clicks by ad that belong to no row of the level below.
    """

    def __init__(self, links: Memberships, ads: int) -> None:
        self.offsets, self.parents, self.shares, self.tier = links
        self.rows, self.ads = len(self.tier), ads
        self.counts, self.clicks = np.zeros((2, self.rows, ads))
        self.lean, self.trust, self.mean, self.doubt = aligned_zeros((4, self.rows, ads))
        self.likeness = np.ones(self.rows)
        self.trust[:], self.mean[:] = 1, 0.5
        self.rate, self.rate_doubt = aligned_zeros((2, ads))
        self.strangers, self.worth, self.surplus = np.zeros((2, ads)), np.zeros(ads), np.zeros(ads)

    def links(self, row: int) -> range:
        """The row's positions in `parents` and `shares`."""
        return range(self.offsets[row], self.offsets[row + 1])

    @apart
    def survey(self, row: int, above: Level, likeness: float) -> None:
        rate, doubt = self.rate, self.rate_doubt
        rate.fill(0)
        doubt.fill(0)
        for link in self.links(row):
            parent, share = self.parents[link], F(likeness * self.shares[link])
            means, doubts = above.mean[parent], above.doubt[parent]
            for ad in range(len(rate)):
                rate[ad] += share * means[ad]
                doubt[ad] += share * share * doubts[ad]

    @apart
    def settle(self, above: Level) -> None:
        """Set every `mean` and `doubt`."""
        rate, rate_doubt = self.rate, self.rate_doubt
        for row in range(self.rows):
            self.survey(row, above, self.likeness[row])
            counts, clicks, lean, trust = self.record(row)
            means, doubts = self.mean[row], self.doubt[row]
            for ad in range(len(rate)):
                prior = rate[ad] + lean[ad]
                means[ad], own_doubt = shrunk(F(counts[ad]), F(clicks[ad]), prior, trust[ad])
                weight = trust[ad] * own_doubt
                doubts[ad] = own_doubt + weight * weight * rate_doubt[ad]

    @apart
    def report(self, above: Level) -> None:
        """Set the records of the level above, to which a `count` is worth at most `trust`."""
        for parent in range(above.rows):
            for ad in range(self.ads):
                above.counts[parent, ad] = above.strangers[0, ad]
                above.clicks[parent, ad] = above.strangers[1, ad]
        rate, worth, surplus = self.rate, self.worth, self.surplus
        for row in range(self.rows):
            self.survey(row, above, self.likeness[row])
            counts, clicks, lean, trust = self.record(row)
            likeness = self.likeness[row]
            for ad in range(len(rate)):
                weight = D(trust[ad]) / (D(trust[ad]) + counts[ad])
                miss = clicks[ad] - counts[ad] * D(clipped(rate[ad] + lean[ad]))
                worth[ad] = likeness * likeness * weight * counts[ad]
                surplus[ad] = likeness * weight * miss
            for link in self.links(row):
                parent, share = self.parents[link], self.shares[link]
                their_counts, their_clicks, _, _ = above.record(parent)
                means = above.mean[parent]
                for ad in range(len(rate)):
                    their_counts[ad] += share * worth[ad]
                    their_clicks[ad] += share * (surplus[ad] + worth[ad] * D(means[ad]))
        for cell in range(above.clicks.size):
            most = above.counts.flat[cell]
            above.clicks.flat[cell] = min(max(above.clicks.flat[cell], 0.0), most)

    def liken(self, row: int, change: float, level: float) -> None:
        """Change the row's likeness. Its prior stays put where its parents' means are `level`."""
        self.likeness[row] += change
        lean = self.lean[row]
        for ad in range(len(lean)):
            lean[ad] -= F(change * level)

    def prefetch(self, row: int, ad: int) -> None:
        for table in (self.counts, self.clicks):
            prefetch(table, row, ad)
        for single in (self.lean, self.trust, self.mean):
            prefetch(single, row, ad)
        prefetch(self.likeness, row, 0)
        prefetch(self.parents, self.offsets[row], 0)
        prefetch(self.shares, self.offsets[row], 0)

    def record(self, row: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.counts[row], self.clicks[row], self.lean[row], self.trust[row]


@kernel
def odds(level: float) -> float:
    """Of the rarer outcome. It is the doubt of a rate that may well be off by its whole size."""
    return min(level, 1 - level) / max(level, 1 - level)


@kernel
def clipped(rate: F) -> F:
    return min(max(rate, F(TINY)), F(1 - TINY))


@kernel
def shrunk(count: Any, clicks: Any, prior: Any, trust: Any) -> tuple[Any, Any]:
    """The posterior mean and the `own_doubt`, in the precision of the arguments."""
    own_doubt = F(1) / (trust + count)
    return (trust * clipped(prior) + clicks) * own_doubt, own_doubt
