"""Places users on the page."""

import numpy as np

ROUNDS = 80
GRAVITY = 0.6


def positions(users: int, edges: np.ndarray) -> np.ndarray:
    """Fruchterman and Reingold's layout, as a row of (x, y) in [-1, 1] for each user.

    networkx's takes ten times as long on 2,000 users, and lets those without edges drift away.
    """
    places = np.random.default_rng(0).standard_normal((users, 2), np.float32)
    ends, others = np.concatenate([edges, edges[:, ::-1]]).T
    degrees = np.bincount(ends, minlength=users)[:, None]

    def sum_over_edges(vectors: np.ndarray) -> np.ndarray:
        return np.column_stack([np.bincount(ends, part, users) for part in vectors.T])

    # Averaging over neighbours starts each community in a place of its own.
    start = places
    for _ in range(12):
        start = (start + sum_over_edges(start[others]) / np.maximum(degrees, 1)) / 2
    places += (start - start.mean(axis=0)) / (start.std(axis=0) + 1e-9) * users**0.5 / 2
    # Dense graphs would otherwise shrink to a knot.
    stiffness = 2 * users / max(len(ends), users)
    for reach in np.geomspace(users**0.5 / 4, 0.02, ROUNDS):
        pull = stiffness * sum_over_edges(places[others] - places[ends])
        force = _repulsion(places) + pull - GRAVITY * places
        places += (
            force * reach / np.maximum(np.hypot(*force.T), reach * (2 + degrees.T[0]))[:, None]
        )
    places -= (places.max(axis=0) + places.min(axis=0)) / 2
    return places / max(np.abs(places).max(), 1e-9)


def _repulsion(places: np.ndarray) -> np.ndarray:
    """The sum of (p - q) / |p - q|² over all other users q, as two matrix products."""
    squares = (places**2).sum(axis=1)
    weights = places @ (-2 * places.T)
    weights += squares
    weights += squares[:, None] + 0.01
    np.reciprocal(weights, out=weights)
    return places * weights.sum(axis=1)[:, None] - weights @ places
