"""The `[clicks]` table: where the hidden click rates come from."""

from typing import Annotated

from ...support.spec import of_kind
from .base import ClickKind, Drawn, Redrawing
from .given import GivenRates, RateFile, RateFunction
from .inherit import Inherit
from .linear import Linear
from .logged import Logged
from .unrelated import Independent, Smooth

__all__ = ["AnyClicks", "ClickKind", "Drawn", "Independent", "Inherit", "Linear", "Redrawing"]

_KINDS = (Inherit, Smooth, Independent, Linear, RateFile, GivenRates, Logged)
AnyClicks = Annotated[
    ClickKind,
    of_kind(_KINDS, {"table": "table", "path": "file", "": "inherit"}, "table", RateFunction),
]
