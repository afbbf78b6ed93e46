"""The random streams that the user's code may draw from, besides the one that it is given."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..native import numbas_generators
from .anatomy import GLOBAL_GENERATORS


@contextmanager
def global_randomness(key: int) -> Iterator[None]:
    """Seed `random` and `np.random`, Numba's too, and put them back afterwards."""
    generators = (*GLOBAL_GENERATORS, *numbas_generators())
    with undisturbed(generators):
        for place, generator in enumerate(generators):
            generator.seed((key + place) % 2**32)
        yield


class OwnRandomness:
    """`global_randomness` for an episode that runs in pieces, in turn with other threads' ones."""

    _turn = threading.RLock()

    def __init__(self, key: int) -> None:
        self._key = key
        self._states: list[Any] = []

    @contextmanager
    def drawing(self) -> Iterator[None]:
        generators = (*GLOBAL_GENERATORS, *numbas_generators())
        with self._turn, global_randomness(self._key):
            _restore(zip(generators, self._states, strict=False))
            yield
            self._states = list(map(_state, generators))


@contextmanager
def undisturbed(generators: Iterable[Any]) -> Iterator[None]:
    """Undo whatever is drawn from these meanwhile."""
    states = [(generator, _state(generator)) for generator in generators]
    try:
        yield
    finally:
        _restore(states)


def _restore(states: Iterable[tuple[Any, Any]]) -> None:
    for generator, state in states:
        if isinstance(generator, np.random.Generator):
            generator.bit_generator.state = state
        elif isinstance(generator, np.random.RandomState):
            generator.set_state(state)
        else:
            generator.setstate(state)


def _state(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    is_numpys = isinstance(generator, np.random.RandomState)
    return generator.get_state(legacy=False) if is_numpys else generator.getstate()
