"""The hidden tastes of linear clicks: unit vectors that follow the graph, or lie in clusters."""

import numpy as np

from ...native import kernel
from ...network import Network
from .inheritance import heirs, lineage


def normalised(vectors: np.ndarray) -> np.ndarray:
    """Each row at length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def unit_vectors(count: int, dimensions: int, rng: np.random.Generator) -> np.ndarray:
    return normalised(rng.standard_normal((count, dimensions)))


class Tastes:
    """One episode's tastes. Users stay in their cluster when they get new ones."""

    def __init__(
        self, users: int, ads: np.ndarray, noise: float, clusters: int, rng: np.random.Generator
    ) -> None:
        self.ads, self.noise, self.clusters = normalised(ads), noise, clusters
        self.cluster_of = rng.integers(max(clusters, 1), size=users)
        self.vectors = np.zeros((users, ads.shape[1]))

    def renew(self, network: Network, users: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Give new tastes to the mask `users` and their heirs, and return the mask of them all."""
        renewed = users if self.clusters else heirs(network, users)
        own, dimensions = np.empty_like(self.vectors), self.vectors.shape[1]
        own[renewed] = unit_vectors(int(renewed.sum()), dimensions, rng)
        if self.clusters:
            centres = unit_vectors(self.clusters, dimensions, rng)
            _scatter(self.vectors, own, renewed, centres[self.cluster_of], self.noise)
        else:
            _hand_down(self.vectors, own, renewed, *network.once(lineage), self.noise)
        return renewed


@kernel(forceinline=False)
def _scatter(
    tastes: np.ndarray, own: np.ndarray, renewed: np.ndarray, centres: np.ndarray, noise: float
) -> None:
    for user in range(len(tastes)):
        if renewed[user]:
            _stray(tastes[user], centres[user], own[user], noise)


@kernel(forceinline=False)
def _hand_down(
    tastes: np.ndarray,
    own: np.ndarray,
    renewed: np.ndarray,
    order: np.ndarray,
    offsets: np.ndarray,
    parents: np.ndarray,
    noise: float,
) -> None:
    mean = np.zeros(tastes.shape[1])
    for user in order:
        if renewed[user]:
            inherited = parents[offsets[user] : offsets[user + 1]]
            mean.fill(0.0)
            for parent in inherited:
                for axis in range(len(mean)):
                    mean[axis] += tastes[parent, axis] / len(inherited)
            _stray(tastes[user], mean, own[user], noise)


@kernel
def _stray(taste: np.ndarray, start: np.ndarray, own: np.ndarray, noise: float) -> None:
    """Normalise `start + noise * own` into `taste`. Where that has no direction, it is `own`."""
    squares = 0.0
    for axis in range(len(taste)):
        taste[axis] = start[axis] + noise * own[axis]
        squares += taste[axis] ** 2
    for axis in range(len(taste)):
        taste[axis] = taste[axis] / np.sqrt(squares) if squares > 1e-24 else own[axis]
