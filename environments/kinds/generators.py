"""The synthetic networks. Each is built straight into arrays, so a million users take seconds."""

import numpy as np

from ..native import kernel
from ..network import Network
from ..randomness import uniform


def communities(
    influencers: int, followers: int, overlap: float, rng: np.random.Generator
) -> Network:
    """Influencers with equal audiences, a share `overlap` of whom follow a second influencer."""
    fans = np.arange(followers)
    homes = fans % influencers
    torn = rng.permutation(followers)[: round(overlap * followers) if influencers > 1 else 0]
    seconds = (homes[torn] + rng.integers(1, max(influencers, 2), len(torn))) % influencers
    network = Network.from_edges(
        _numbered(influencers + followers),
        influencers + np.concatenate([fans, torn]),
        np.concatenate([homes, seconds]),
        "follows",
    )
    return network.with_influencers(range(influencers))


def scale_free(users: int, follows: int, rng: np.random.Generator) -> Network:
    """Preferential attachment: each newcomer follows earlier users, the well connected most."""
    counts = np.minimum(np.arange(users), follows)
    fans = np.repeat(np.arange(users, dtype=np.int32), counts)
    followed = _attach(fans, users, int(rng.integers(2**63)))
    return Network.from_edges(_numbered(users), fans, followed, "follows")


@kernel(forceinline=False)
def _attach(fans: np.ndarray, users: int, key: int) -> np.ndarray:
    followed = np.zeros(len(fans), np.int32)
    last_fan = np.zeros(users, np.int32)
    draws = earlier = 0
    for edge in range(1, len(fans)):
        fan = fans[edge]
        if fan != fans[edge - 1]:
            earlier = edge
        while True:
            # A random end of an earlier edge is a user drawn in proportion to their degree.
            end = int(uniform(key, draws) * 2 * earlier)
            draws += 1
            user = followed[end // 2] if end % 2 else fans[end // 2]
            if last_fan[user] != fan:
                break
        followed[edge], last_fan[user] = user, fan
    return followed


def _numbered(users: int) -> list[str]:
    return list(map(str, range(users)))
