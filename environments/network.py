"""The follower graph, held as compressed sparse rows."""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np
from scipy import sparse
lazy import networkx as nx
lazy from scipy.sparse.csgraph import dijkstra

from .support.columns import Column
from .support.errors import InputError, repeated
from .support.readonly import read_only
from .ties import Ties, graph_attributes, pair_keys, read_ties
from .weights import Weights

Direction = Literal["follows", "influences", "mutual"]

ASK_DIRECTION = (
    'say what an edge "a b" means: edges = "follows" (a follows b), '
    '"influences" (b follows a) or "mutual" (both)'
)


def id_order(name: str) -> str:
    """Sort key for ids: whole numbers first, shorter before longer, then the rest as text."""
    is_number = name.isascii() and name.isdigit()
    return f"0{len(name):9}{name}" if is_number else f"1{name}"


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Who follows whom. Users are numbered from 0, and ads flow from a user to their followers.

    Attributes
    ----------
    ids : sequence of str
        Each user's name, as text.
    offsets, followers : array of int
        The followers of user `u` are `followers[offsets[u]:offsets[u + 1]]`, ascending.
    influencers : array of int
        The influencers' numbers, the most followed first.
    weighting : Weights or None
        The source and any fault of the `weights`, if the edges have them.
    """

    ids: Sequence[str]
    offsets: np.ndarray
    followers: np.ndarray
    influencers: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    self_loops_dropped: int = 0
    repeats_dropped: int = 0
    non_ties_dropped: int = 0
    weighting: Weights | None = None

    def __post_init__(self) -> None:
        for name in ("offsets", "followers", "influencers"):
            vars(self)[name] = read_only(getattr(self, name))

    @classmethod
    def from_edges(
        cls,
        ids: Sequence[str],
        first: np.ndarray,
        second: np.ndarray,
        edges: Direction,
        weights: np.ndarray | Ties | None = None,
    ) -> Network:
        """Build from pairs of user numbers, dropping and counting self-loops, non-ties, repeats."""
        if edges not in get_args(Direction):
            raise InputError(f"edges = {edges!r} is not a direction; {ASK_DIRECTION}")
        if not len(ids):
            raise InputError("the network has no users; give at least one")
        if edges == "follows":
            first, second = second, first
        elif edges == "mutual":
            first, second = np.minimum(first, second), np.maximum(first, second)
        if weights is None or isinstance(weights, Ties):
            ties = weights or Ties()
        else:
            ties = Ties.of_weights(weights, len(first))
        kept = first != second
        loops = len(kept) - int(kept.sum())
        if ties.signs is not None:
            kept &= ~ties.find_absent(first, second)
        first, second = first[kept], second[kept]
        weighting = ties.weights and Weights.align(
            ties.weights, kept, pair_keys(first, second), edges == "mutual"
        )
        links = sparse.csr_array((np.ones(len(first), bool), (first, second)), (len(ids),) * 2)
        repeats = len(first) - links.nnz
        if edges == "mutual":
            links = links + links.T
        links.sort_indices()
        return cls(
            ids,
            links.indptr.astype(np.int64),
            links.indices.astype(np.int32),
            self_loops_dropped=loops,
            repeats_dropped=repeats,
            non_ties_dropped=len(kept) - loops - len(first),
            weighting=weighting,
        )

    @classmethod
    def from_networkx(
        cls,
        graph: nx.Graph,
        edges: Direction | None = None,
        names: Mapping[Any, str] | None = None,
        weight: Column | None = None,
    ) -> Network:
        """Convert any networkx graph. A directed one needs `edges`.

        `names` gives each node's id, in the order of the users. By default both are the graph's.
        `weight` names the attribute of the weights, or is "none".
        """
        if not graph.is_directed():
            if edges not in (None, "mutual"):
                raise InputError(
                    f'the graph is undirected, so edges = "{edges}" has no meaning; '
                    'leave it out or use "mutual"'
                )
            edges = "mutual"
        elif edges is None:
            raise InputError(f"the graph is directed, so {ASK_DIRECTION}")
        names = names or {node: str(node) for node in graph}
        ids = list(names.values())
        if (twice := repeated(ids)) is not None:
            raise InputError(f"two nodes are both written {twice!r}; rename one")
        number = {node: user for user, node in enumerate(names)}
        keys: set[Any] = set()

        def walk() -> Iterator[int]:
            for first, second, data in graph.edges(data=True):
                if data:
                    keys.update(data)
                yield number[first]
                yield number[second]

        ends = np.fromiter(walk(), np.int32)
        ties = read_ties(graph_attributes(graph, keys, names.__getitem__), weight)
        return cls.from_edges(ids, ends[0::2], ends[1::2], edges, ties)

    def to_networkx(self) -> nx.DiGraph:
        """A directed graph of ids, with an edge from each user to each follower.

        Edges have a `weight` if the network has usable ones.
        """
        graph: nx.DiGraph = nx.DiGraph()
        nodes, edges = self.nodes_and_edges(self.ids)
        graph.add_nodes_from(nodes)
        graph.add_edges_from(edges)
        return graph

    def nodes_and_edges(self, labels: Iterable[Hashable]) -> tuple[Iterator[Any], Iterator[Any]]:
        """With their attributes, as networkx takes them, and under a label for each user."""
        nodes = np.array(labels, object)
        roles = ({"influencer": role} for role in self.is_influencer.tolist())
        ends = np.repeat(nodes, self.follower_counts), nodes[self.followers]
        attributes: Iterable[dict[str, float]] = ({} for _ in range(self.edges))
        if self.has_usable_weights:
            attributes = ({"weight": weight} for weight in self.weights.tolist())
        return zip(nodes, roles, strict=True), zip(*ends, attributes, strict=True)

    def with_influencers(self, influencers: int | Iterable[Hashable]) -> Network:
        """Give the role to a count of the most followed users (ties by id), or to listed ids."""
        if isinstance(influencers, Iterable):
            chosen = self._by_rank(np.unique(self.numbers(influencers)))
        elif isinstance(influencers, Integral) and 0 <= influencers <= self.users:
            chosen = self.most_followed(influencers)
        else:
            raise InputError(
                f"influencers = {influencers!r} is impossible; "
                f"give a count from 0 to {self.users} (the users), or a list of ids"
            )
        return replace(self, influencers=chosen)

    def with_edits(self, edits: Mapping[tuple[int, int], float | None]) -> Network:
        """`edits` gives pairs of a user and a follower a weight, or None for no edge."""
        pairs = pair_keys(np.repeat(np.arange(self.users), self.follower_counts), self.followers)
        edited, weights = pair_keys(*np.array(list(edits)).T), np.array([*edits.values()], float)
        kept, added = ~np.isin(pairs, edited), ~np.isnan(weights)
        pairs = np.concatenate([pairs[kept], edited[added]])
        order, weighting = np.argsort(pairs, kind="stable"), self.weighting
        if weighting and self.has_usable_weights:
            values = np.concatenate([self.weights[kept], weights[added]])
            weighting = replace(weighting, values=values[order])
        offsets = np.searchsorted(pairs[order] >> 32, np.arange(self.users + 1))
        followers = (pairs[order] & 0xFFFFFFFF).astype(np.int32)
        return replace(self, offsets=offsets, followers=followers, weighting=weighting)

    def most_followed(self, count: int) -> np.ndarray:
        """The numbers of the `count` most followed users, ties by id."""
        fewest = np.sort(self.follower_counts)[-min(max(count, 1), self.users)]
        return self._by_rank(np.flatnonzero(self.follower_counts >= fewest))[:count]

    def _by_rank(self, users: np.ndarray) -> np.ndarray:
        counts = self.follower_counts
        ranked = sorted(users.tolist(), key=lambda u: (-counts[u], id_order(self.ids[u])))
        return np.array(ranked, np.int64)

    def numbers(self, ids: Iterable[Hashable]) -> np.ndarray:
        """The numbers of the users with these ids."""
        try:
            return np.array([self._numbers[str(name)] for name in ids], np.int64)
        except KeyError as missing:
            raise InputError(f"the network has no user {missing}; check the id") from None

    def followers_of(self, user: int) -> np.ndarray:
        """The numbers of the user's followers, ascending."""
        return self.followers[self.offsets[user] : self.offsets[user + 1]]

    def once[T](self, compute: Callable[..., T], *args: Hashable) -> T:
        """`compute(self, *args)`, remembered so that the episodes on one graph share the work."""
        try:
            return self._remembered[compute, args]
        except KeyError:
            pass  # An error of `compute` is not to be chained to this one.
        return self._remembered.setdefault((compute, args), compute(self, *args))

    @cached_property
    def users(self) -> int:
        """The number of users."""
        return len(self.offsets) - 1

    @cached_property
    def everyone(self) -> np.ndarray:
        """A mask of all the users. A copy of it is quicker than `np.ones`."""
        return read_only(np.ones(self.users, bool))

    @property
    def edges(self) -> int:
        """The number of follow relations, of which a mutual edge is two."""
        return len(self.followers)

    @property
    def has_weights(self) -> bool:
        """Whether the edges came with weights, usable or not."""
        return self.weighting is not None

    @property
    def has_usable_weights(self) -> bool:
        return self.weighting is not None and not self.weighting.fault

    @property
    def weights(self) -> np.ndarray:
        """The weight of each edge, aligned with `followers`. Raises `InputError` on a fault."""
        return read_only(self._weighting().checked())

    @property
    def weights_as_chances(self) -> np.ndarray:
        """`weights`, which must also lie from 0 to 1."""
        return read_only(self._weighting().checked(as_chances=True))

    def _weighting(self) -> Weights:
        if self.weighting is None:
            raise InputError(
                "the network has no weights; give its edges a column or attribute named weight, "
                "or name one in network.weight"
            )
        return self.weighting

    @cached_property
    def follower_counts(self) -> np.ndarray:
        return read_only(np.diff(self.offsets))

    @cached_property
    def has_followers(self) -> np.ndarray:
        """A byte for each user, which stays in the processor's caches longer than a count."""
        return read_only(self.follower_counts > 0)

    @cached_property
    def is_influencer(self) -> np.ndarray:
        return read_only(np.bincount(self.influencers, minlength=self.users).astype(bool))

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """The sparse matrix with a 1 at `[u, v]` where `v` follows `u`."""
        shape = (self.users, self.users)
        return sparse.csr_array(
            (np.ones(self.edges), self.followers.copy(), self.offsets.copy()), shape
        )

    @cached_property
    def neighbours(self) -> sparse.csr_array:
        """The symmetric sparse matrix with a 1 where either user follows the other."""
        return self.adjacency.maximum(self.adjacency.T).tocsr()

    @cached_property
    def hops_from_influencers(self) -> np.ndarray:
        """Each user's distance from the nearest influencer along the flow of ads, or -1."""
        hops = np.where(self.is_influencer, 0, -1)
        if len(self.influencers):
            distance = dijkstra(
                self.adjacency, indices=self.influencers, unweighted=True, min_only=True
            )
            hops = np.where(np.isfinite(distance), distance, -1).astype(np.int64)
        return read_only(hops)

    @property
    def share_reached(self) -> float:
        """The share of users who are influencers or lie downstream of one."""
        return float(np.mean(self.hops_from_influencers >= 0))

    @cached_property
    def digest(self) -> str:
        """A hash of the ids, the edges, their weights and the roles."""
        content = hashlib.sha256("\0".join(self.ids).encode())
        for part in (self.offsets, self.followers, self.influencers):
            content.update(np.ascontiguousarray(part).data)
        if self.weighting:
            content.update(b"unusable" if self.weighting.fault else self.weights.data)
        return content.hexdigest()

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: user for user, name in enumerate(self.ids)}

    @cached_property
    def _remembered(self) -> dict[Hashable, Any]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        # What is cached is larger than the graph, and cheaper to compute than to send.
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    def __repr__(self) -> str:
        return f"<Network of {self.users} users and {self.edges} edges>"
