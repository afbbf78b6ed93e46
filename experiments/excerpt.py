"""The part of a network that a picture has room for."""

import numpy as np

from ..environments import Network


def excerpt(network: Network, room: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to `room` users, and the edges among them as pairs of their positions.

    Influencers come first, then an even sample of their followers, then the most followed.
    """
    influencers = network.influencers[: room // 10]
    audiences = [network.followers_of(user) for user in influencers]
    stride = int(1 + sum(map(len, audiences)) / (0.8 * room))
    samples = [users[::stride] for users in audiences]
    wanted = np.concatenate([influencers, *samples, network.most_followed(room)])
    shown = np.array(list(dict.fromkeys(wanted.tolist()))[:room])
    return shown, edges_among(network, shown)


def edges_among(network: Network, users: np.ndarray) -> np.ndarray:
    """Pairs of positions in `users`."""
    return np.column_stack(network.adjacency[users][:, users].nonzero())
