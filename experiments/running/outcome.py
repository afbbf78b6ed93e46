"""What an episode leaves behind: its numbers, or why it has none."""

import traceback
from typing import Any, NamedTuple

import numpy as np

from ...environments import InputError
from ...environments.support.reads import Reads

Column = tuple[str, str]
"""The label of a measure of the user's or the policy's own, and the name of one of its numbers."""


class Failure(NamedTuple):
    episode: int
    error: str
    traceback: str

    @classmethod
    def of(cls, episode: int, error: BaseException) -> Failure:
        message = f"{type(error).__name__}: {error}"
        if isinstance(error, InputError):  # It says all that there is to say.
            return cls(episode, message, message)
        # Numba's own report of a policy that it cannot compile runs to pages.
        chain = "numba" not in type(error.__cause__).__module__
        text = "".join(traceback.format_exception(error, chain=chain))
        return cls(episode, message, text)


class Outcome(NamedTuple):
    """`own` has a value for each checkpoint or, from a policy, one alone. `faults` go by label."""

    totals: list[float]
    curves: np.ndarray
    influencers: list[list[Any]]
    own: dict[Column, np.ndarray]
    faults: dict[str, Failure]
    reads: Reads
    depths: np.ndarray | None
    """Cascaded views and clicks by depth, where a click can go more than one hop."""
