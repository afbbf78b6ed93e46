"""Thompson sampling that forgets."""

from typing import Annotated

import numpy as np
from pydantic import Field

from ...environments import World
from ..policy import built_in
from ..toolkit.estimates import Means
from .gaussian_ts import HierarchicalTS

# Smaller counts become 0, long before they are the subnormal numbers that slow a processor.
NEGLIGIBLE = 1e-100


@built_in
class DiscountedTS(HierarchicalTS):
    """`hierarchical-ts` whose counts fade by the factor `discount` before each epoch."""

    discount: Annotated[float, Field(gt=0, le=1)] = 0.99

    def start(self, world: World, rng: np.random.Generator) -> None:
        HierarchicalTS.start(self, world, rng)
        self.own = Means(world.users, world.ads, float)

    def begin_epoch(self, epoch: int) -> None:
        sums = self.own.sums
        for cell in range(sums.size):
            sums.flat[cell] *= self.discount if sums.flat[cell] > NEGLIGIBLE else 0.0
        for ad in range(len(self.precision)):
            fading = self.discount if self.strangers[0, ad] > NEGLIGIBLE else 0.0
            self.strangers[0, ad] *= fading
            self.strangers[1, ad] *= fading
            prior = 1 / self.ad_variance
            self.precision[ad] = prior + self.strangers[0, ad]
            self.weighted_total[ad] = prior * self.prior_mean + self.strangers[1, ad]
        for user in range(len(sums)):
            for ad in range(len(self.precision)):
                self.contribute(user, ad, 1.0)
