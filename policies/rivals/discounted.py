"""Thompson sampling that forgets."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from ...environments import World
from ...environments.native import kernel
from ..parameters import built_in
from ..toolkit.estimates import Means
from ..toolkit.rate_scale import Usual
from .hierarchical import HierarchicalTS

# Smaller counts become 0, long before they are the subnormal numbers that slow a processor.
NEGLIGIBLE = 1e-100


@built_in
class DiscountedTS(HierarchicalTS):
    """`hierarchical-ts` whose counts fade by the factor `discount` before each epoch."""

    discount: Annotated[float, Field(gt=0, le=1)] | None = None

    usual: ClassVar[Usual] = HierarchicalTS.usual | {"loss": (0.0063, 1)}

    def given(self) -> tuple[float | None, ...]:
        return *HierarchicalTS.given(self), self.discount and 1 - self.discount

    def start(self, world: World, rng: np.random.Generator) -> None:
        HierarchicalTS.start(self, world, rng)
        self.own = Means(world.users, world.ads, float)

    def begin_epoch(self, epoch: int) -> None:
        self.scale.update()
        _fade(self.own.sums, 1 - self.scale.loss.now)
        _fade(self.strangers, 1 - self.scale.loss.now)
        self.pool()


@kernel
def _fade(counts: np.ndarray, factor: float) -> None:
    for cell in range(counts.size):
        counts.flat[cell] *= factor if counts.flat[cell] > NEGLIGIBLE else 0.0
