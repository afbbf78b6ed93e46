"""Thompson sampling that forgets."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from ...environments import World
from ...environments.native import kernel
from ..policy import built_in
from ..toolkit.estimates import Means
from ..toolkit.rate_scale import RateScale, Usual
from .hierarchical import HierarchicalTS

# Smaller counts become 0, long before they are the subnormal numbers that slow a processor.
NEGLIGIBLE = 1e-100


@built_in
class DiscountedTS(HierarchicalTS):
    """`hierarchical-ts` whose counts fade by the factor `discount` before each epoch."""

    discount: Annotated[float, Field(gt=0, le=1)] | None = None

    usual_loss: ClassVar[Usual] = {"loss": (0.0063, 1)}

    def start(self, world: World, rng: np.random.Generator) -> None:
        HierarchicalTS.start(self, world, rng)
        self.own = Means(world.users, world.ads, float)
        self.loss = RateScale(self.usual_loss, self.discount and 1 - self.discount)

    def begin_epoch(self, epoch: int) -> None:
        self.scale.update()
        self.loss.views, self.loss.clicks = self.scale.views, self.scale.clicks
        self.loss.update()
        _fade(self.own.sums, 1 - self.loss.values[0])
        _fade(self.strangers, 1 - self.loss.values[0])
        self.pool()


@kernel
def _fade(counts: np.ndarray, factor: float) -> None:
    for cell in range(counts.size):
        counts.flat[cell] *= factor if counts.flat[cell] > NEGLIGIBLE else 0.0
