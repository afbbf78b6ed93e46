"""Separate random streams for each episode, and draws that depend on nothing but their place."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.random.bit_generator import ISeedSequence

from .native import kernel, wide_product

# Every cell of a study asks for the same episodes' seeds.
_EPISODES_KEPT = 4096


class Keys(NamedTuple):
    """One key for each stream of an episode. Stored results depend on this order."""

    network: int
    rates: int
    order: int
    clicks: int
    feedback: int
    side_clicks: int
    policy: int
    audience: int
    agents: int
    values: int
    budget: int

    @classmethod
    @functools.lru_cache(_EPISODES_KEPT)
    def of(cls, seed: int, episode: int) -> Keys:
        sequence = np.random.SeedSequence(seed, spawn_key=(episode,))
        # 63 bits, so that Numba takes every key for the same signed type.
        return cls(*(sequence.generate_state(len(cls._fields), np.uint64) >> 1).tolist())


def generator(key: int) -> np.random.Generator:
    """`default_rng(key)` for the package's own code, which never spawns from it."""
    return np.random.Generator(np.random.PCG64(_seed(key)))  # type: ignore[arg-type]


class _Seed(ISeedSequence):
    """A `SeedSequence` with its work done, which is nine tenths of making a generator."""

    def __init__(self, key: int) -> None:
        self.state = np.random.SeedSequence(key).generate_state(4, np.uint64)

    def generate_state(self, n_words: int, dtype: Any = None) -> np.ndarray:
        return self.state


_seed = functools.lru_cache(2 * _EPISODES_KEPT)(_Seed)


@kernel
def subkey(key: int, place: int) -> int:
    """The output at `place` of the wyrand generator that starts from `key`."""
    state = np.uint64(key) + np.uint64(place) * np.uint64(0x2D358DCCAA6C78A5)
    high, low = wide_product(state, state ^ np.uint64(0x8BB84B93962EACC9))
    return np.int64(high ^ low)  # type: ignore[return-value]


@kernel
def uniform(key: int, place: int) -> float:
    """A draw from [0, 1). Every policy meets the same one at the same place."""
    return (subkey(key, place) & (2**53 - 1)) * 2.0**-53


@kernel
def shuffle_into(target: np.ndarray, source: np.ndarray, key: int) -> None:
    """Fill the start of `target` with `source` in a random order."""
    for index in range(len(source)):
        swap = wide_product(np.uint64(subkey(key, index)), np.uint64(index + 1))[0]
        target[index] = target[swap]
        target[swap] = source[index]


@kernel(forceinline=False)
def pick(items: np.ndarray, count: int, key: int) -> np.ndarray:
    """That many of `items` at random. It reorders them."""
    for index in range(count):
        other = index + int(uniform(key, index) * (len(items) - index))
        items[index], items[other] = items[other], items[index]
    return items[:count]
