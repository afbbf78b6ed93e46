"""The `[feedback]` table: the graph over ads."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import model_validator

from ..feedback import AdGraph, Feedback
from ..support.spec import AnyCase, Name, Share, Spec, ad_numbers, of_kind


class FeedbackKind(Spec):
    @property
    def is_known(self) -> bool:
        """Whether policies are shown the graph, which takes a table of ads by ads."""
        return False

    def revealed_ads(self, ads: int) -> float:
        """How many others an impression reveals, at most or on average."""
        return 0

    def build(self, ads: Sequence[str], key: int) -> AdGraph:
        raise NotImplementedError


class NoFeedback(FeedbackKind):
    kind: Literal["none"] = "none"

    def build(self, ads: Sequence[str], key: int) -> AdGraph:
        return AdGraph(Feedback(), key)


class FixedFeedback(FeedbackKind):
    """An edge `[a, b]` means that showing a reveals b and, unless `directed`, the reverse."""

    kind: Literal["fixed"] = "fixed"
    edges: list[tuple[Name, Name]]
    directed: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_networkx(cls, table: Any) -> Any:
        graph: Any = table.get("edges") if isinstance(table, Mapping) else None
        if hasattr(graph, "is_directed"):
            return {"directed": graph.is_directed(), **table, "edges": list(graph.edges())}
        return table

    @property
    def is_known(self) -> bool:
        return True

    def revealed_ads(self, ads: int) -> float:
        return max(Counter(end for edge in self.edges for end in edge).values(), default=0)

    def build(self, ads: Sequence[str], key: int) -> AdGraph:
        ends = ad_numbers([end for edge in self.edges for end in edge], ads)
        links = np.eye(len(ads), dtype=bool)
        links[ends[0::2], ends[1::2]] = True
        return AdGraph(Feedback(links if self.directed else links | links.T), key)


class RandomFeedback(FeedbackKind):
    kind: Literal["random"] = "random"
    r: Annotated[Share | Literal["uniform"], AnyCase]
    revealed: bool = False

    @property
    def is_known(self) -> bool:
        return self.revealed

    def revealed_ads(self, ads: int) -> float:
        return (ads - 1) * (1.0 if self.r == "uniform" else self.r)

    def build(self, ads: Sequence[str], key: int) -> AdGraph:
        known = Feedback(np.eye(len(ads), dtype=bool) if self.revealed else None, drawn=True)
        return AdGraph(known, key, None if self.r == "uniform" else self.r)


_KINDS = (NoFeedback, FixedFeedback, RandomFeedback)
AnyFeedback = Annotated[
    FeedbackKind, of_kind(_KINDS, {"edges": "fixed", "r": "random", "": "none"}, "edges")
]
