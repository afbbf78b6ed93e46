"""The network as a Mesa space, for drawing and for walking. Users edit it by following."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from random import Random
from typing import Any, NoReturn

import networkx as nx
from mesa.discrete_space import Cell
from mesa.discrete_space import Network as NetworkSpace

from ..environments import InputError, Network
from ..environments.support.garbage import making_lasting_objects
from .user import User

_GRAPH_EDITS = [
    name for name in dir(nx.DiGraph) if name.startswith(("add_", "remove_", "clear", "update"))
]


def _refuse(*args: Any, **kwargs: Any) -> NoReturn:
    raise InputError("the grid shows the users; call follow(), unfollow() or remove() on a user")


class _Cell(Cell):
    connect = disconnect = _refuse


class _Attributes(dict[str, Any]):
    """Those of a node or an edge. Others than the model's own, such as colours, are free."""

    __slots__ = ()

    def update(self, *args: Any, **kwargs: Any) -> None:
        changes = dict(*args, **kwargs)
        if "weight" in changes or "influencer" in changes:
            raise InputError(
                "the grid shows the users; call follow(other, weight) to change a weight, "
                "and give the model its influencers when you build it"
            )
        super().update(changes)

    def __setitem__(self, key: str, value: Any) -> None:
        self.update({key: value})

    def __reduce__(self) -> tuple[Any, ...]:
        return _Attributes, (dict(self),)


def _guard_edge(graph: Any, followed: int, follower: int, attributes: dict[str, Any]) -> None:
    graph._succ[followed][follower] = graph._pred[follower][followed] = _Attributes(attributes)


@making_lasting_objects()
def _guarded_graph(network: Network) -> nx.DiGraph:
    """That of `to_networkx`, which takes longer to guard than to build anew."""
    nodes, edges = network.nodes_and_edges(range(network.users))
    graph: Any = nx.empty_graph(network.users, nx.DiGraph)
    for user, attributes in nodes:
        graph._node[user] = _Attributes(attributes)
    for edge in edges:
        _guard_edge(graph, *edge)
    return graph


class Grid(NetworkSpace):
    """A cell for each user, whose neighbours are their followers. It goes by the user's number.

    Mesa's renderers need that. A user's id, as text, finds their cell too.
    """

    add_cell = remove_cell = add_connection = remove_connection = _refuse

    def __init__(self, network: Network, users: Iterable[User], random: Random) -> None:
        self._network = network
        nodes = nx.empty_graph(network.users, nx.DiGraph)
        # A layout would take minutes on a large graph.
        super().__init__(nodes, random=random, cell_klass=_Cell, layout=None)
        del self.G
        for user in users:
            self._cells[user.number].add_agent(user)

    @cached_property
    def G(self) -> nx.DiGraph:
        """Few models use the graph, and it takes as long to build as the cells."""
        graph = _guarded_graph(self._network)
        vars(graph).update(dict.fromkeys(_GRAPH_EDITS, _refuse))  # As `nx.freeze` does.
        return graph

    def __getitem__(self, key: Any) -> Cell:
        return super().__getitem__(self._network.numbers([key])[0] if isinstance(key, str) else key)

    def show(self, network: Network, follows: Mapping[tuple[int, int], float | None]) -> None:
        """Catch up with the edits that led to `network`. A renderer may hold on to `G`."""
        self._network = network
        for (followed, follower), weight in follows.items() if "G" in vars(self) else ():
            if weight is None:
                nx.DiGraph.remove_edge(self.G, followed, follower)
            else:
                data = {"weight": weight} if self._network.has_usable_weights else {}
                known = self.G.get_edge_data(followed, follower, {})
                _guard_edge(self.G, followed, follower, known | data)
        for followed in {followed for followed, _ in follows}:
            self._connect_single_cell(self[followed])
        self[0]._clear_cache()  # The neighbourhoods of all cells.

    def _connect_single_cell(self, cell: Cell) -> None:
        followers = self._network.followers_of(cell.coordinate).tolist()
        cell.connections = {follower: self._cells[follower] for follower in followers}
