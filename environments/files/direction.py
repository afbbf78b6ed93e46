"""Settle what an edge means. A wrong guess gives plausible results, so there is no guessing."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from ..network import ASK_DIRECTION, Direction
from ..support.errors import InputError


class Claim(NamedTuple):
    direction: Direction
    made_by: str


def settle_direction(edges: Direction | None, claims: Sequence[Claim]) -> Direction:
    """The direction on which the user's `edges` and the file's `claims` agree."""
    if edges not in (None, *get_args(Direction)):
        raise InputError(f"edges = {edges!r} is not a direction; {ASK_DIRECTION}")
    if edges:
        claims = [*claims, Claim(edges, "the edges setting")]
    if not claims:
        raise InputError(f"the file does not tell who follows whom, so {ASK_DIRECTION}")
    first = claims[0]
    for other in claims:
        if other.direction != first.direction:
            raise InputError(
                f'{first.made_by} says "{first.direction}", but {other.made_by} says '
                f'"{other.direction}"; remove the one that is wrong'
            )
    return first.direction
