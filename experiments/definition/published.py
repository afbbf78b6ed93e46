"""The `published` rows: values from a paper, to show beside the results."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ...environments.support.spec import Spec, plain_errors


class Published(Spec):
    """Values from a paper, for one policy at one point of the sweep."""

    policy: str
    at: dict[str, Any] = Field(default_factory=dict)
    full_regret: float | None = None
    influencer_regret: float | None = None
    note: str = ""


class _Papers(Spec):
    published: list[Published]


def published_rows(tables: Mapping[str, Any]) -> list[Published]:
    with plain_errors():
        return _Papers.model_validate({"published": tables.get("published", [])}).published
