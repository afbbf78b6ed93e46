"""The `[network]` table: where an episode's graph comes from."""

import inspect
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, model_validator
lazy import networkx as nx

from ..network import Direction, Network
from ..randomness import Keys
from ..support.columns import Column
from ..support.errors import InputError, suggest
from ..support.inputs import Inputs
from ..support.spec import AnyCase, Name, Seed, Share, Spec, Text, UserFunction, as_key, of_kind
from . import generators
from .networkx_limits import check_size, within_memory
lazy from ..files import read_network

Users = Annotated[int, Field(le=2_000_000_000)]
Edges = Annotated[Direction | None, AnyCase]
Influencers = Annotated[int, Field(ge=0)] | list[Name]


class NetworkKind(Spec):
    seed: Seed | None = None

    def build(self, rng: np.random.Generator) -> Network:
        raise NotImplementedError

    @property
    def is_random(self) -> bool:
        return True

    @property
    def is_redrawn(self) -> bool:
        """Whether each episode has a graph of its own."""
        return self.is_random and self.seed is None

    @property
    def lacks_roles(self) -> bool:
        """Whether nobody has said who the influencers are."""
        return False

    def size(self) -> tuple[int, int]:
        """Users and edges, without building the graph where they are known beforehand."""
        return self.sample.users, self.sample.edges

    def influencer_count(self) -> int:
        """Without building the graph."""
        influencers = getattr(self, "influencers", None)
        return (
            len(influencers)
            if isinstance(influencers, list)
            else min(influencers or 1, self.size()[0])
        )

    def for_episode(self, key: int) -> Network:
        return self.build(np.random.default_rng(key)) if self.is_redrawn else self.sample

    @cached_property
    def sample(self) -> Network:
        """The graph of every episode or, where they differ, a typical one."""
        return self.build(np.random.default_rng(Keys.of(self.seed or 0, 0).network))


class Star(NetworkKind):
    kind: Literal["star"] = "star"
    followers: Users = Field(default=10, ge=0)

    @property
    def is_random(self) -> bool:
        return False

    def size(self) -> tuple[int, int]:
        return self.followers + 1, self.followers

    def build(self, rng: np.random.Generator) -> Network:
        return generators.communities(1, self.followers, 0.0, rng)


class Communities(NetworkKind):
    kind: Literal["communities"] = "communities"
    influencers: Users = Field(default=5, ge=1)
    followers: Users = Field(default=200, ge=0)
    overlap: Share = 0.3

    @property
    def is_random(self) -> bool:
        return self.overlap > 0 and self.influencers > 1

    def size(self) -> tuple[int, int]:
        return self.influencers + self.followers, round(self.followers * (1 + self.overlap))

    def build(self, rng: np.random.Generator) -> Network:
        return generators.communities(self.influencers, self.followers, self.overlap, rng)


class ScaleFree(NetworkKind):
    kind: Literal["scale-free"] = "scale-free"
    users: Users = Field(default=1000, ge=1)
    follows: Users = Field(default=3, ge=1)
    influencers: Influencers = 1

    def size(self) -> tuple[int, int]:
        return self.users, self.users * min(self.follows, self.users)

    def build(self, rng: np.random.Generator) -> Network:
        network = generators.scale_free(self.users, self.follows, rng)
        return network.with_influencers(self.influencers)


class _Outside(NetworkKind):
    """A graph from elsewhere, whose direction and influencers the user must settle."""

    edges: Edges = None
    influencers: Influencers | None = None
    weight: Column | None = None

    @property
    def lacks_roles(self) -> bool:
        own = getattr(getattr(self, "graph", None), "influencers", ())
        return self.influencers is None and not len(own)

    def adopt(self, graph: Any) -> Network:
        if not isinstance(graph, Network):
            if not hasattr(graph, "is_directed"):
                fix = "; see nx.from_pandas_edgelist" if hasattr(graph, "columns") else ""
                raise InputError(f"expected a networkx graph, not {type(graph).__name__}{fix}")
            graph = Network.from_networkx(graph, self.edges, weight=self.weight)
        elif self.weight is not None:
            raise InputError("weight does not apply to a Network, which has its own; leave it out")
        return self.with_roles(graph)

    def with_roles(self, graph: Network) -> Network:
        if self.influencers is not None:
            return graph.with_influencers(self.influencers)
        return graph if len(graph.influencers) else graph.with_influencers(1)


class NetworkxGenerator(_Outside):
    kind: Literal["networkx"] = "networkx"
    generator: str
    args: list[Any] | dict[str, Any] = Field(default_factory=dict)

    @cached_property
    def function(self) -> Callable[..., Any]:
        known = {
            name.lower(): member
            for module in (nx.bipartite.generators, nx.generators)
            for name, member in vars(module).items()
            if "generators" in getattr(member, "__module__", "") and not name.startswith("_")
        }
        if as_key(self.generator) not in known:
            fix = suggest(self.generator, known)
            raise InputError(f"networkx has no generator {self.generator!r}; {fix}")
        return known[as_key(self.generator)]

    @cached_property
    def keywords(self) -> dict[str, Any]:
        if isinstance(self.args, dict):
            return self.args
        names = inspect.signature(self.function).parameters
        return dict(zip(names, self.args, strict=False))

    @cached_property
    def is_random(self) -> bool:
        return "seed" in inspect.signature(self.function).parameters and "seed" not in self.keywords

    def build(self, rng: np.random.Generator) -> Network:
        function = self.function
        args, keywords = ([], self.args) if isinstance(self.args, dict) else (self.args, {})
        seed = {"seed": int(rng.integers(2**32))} if self.is_random else {}
        check_size(function.__name__, self.keywords)
        try:
            # Later graphs are like the first.
            with nullcontext() if "sample" in vars(self) else within_memory():
                graph = function(*args, **keywords, **seed)
        except MemoryError:
            raise InputError(
                f"{self.generator} took half of the free memory, and was stopped; lower args"
            ) from None
        except Exception as error:
            raise InputError(f"{self.generator} refused args = {self.args}: {error}") from error
        return self.adopt(graph)


class _Loaded(_Outside):
    """A graph that is read once, when the scenario is."""

    @property
    def is_random(self) -> bool:
        return False

    def load(self, inputs: Inputs) -> Network:
        raise NotImplementedError

    @model_validator(mode="after")
    def _load(self, info: ValidationInfo) -> Self:
        if "sample" not in vars(self):
            inputs = info.context or Inputs()
            graph = self.load(inputs)
            key = (graph, str(self.influencers))
            vars(self)["sample"] = inputs.once(key, lambda: self.with_roles(graph))
        return self

    def identity(self) -> Any:
        return self.sample.digest


class NetworkFile(_Loaded):
    kind: Literal["file"] = "file"
    path: Text
    columns: list[Any] | None = None
    separator: str | None = None
    skip: int | None = None

    def load(self, inputs: Inputs) -> Network:
        path = inputs.path(self.path)
        keys = ("edges", "columns", "separator", "skip", "weight")
        options = {key: getattr(self, key) for key in keys}
        return inputs.once((path, repr(options)), lambda: read_network(path, **options))


class GivenGraph(_Loaded):
    kind: Literal["graph"] = "graph"
    graph: Any

    def load(self, inputs: Inputs) -> Network:
        key = (id(self.graph), self.edges, self.weight, str(self.influencers))
        return inputs.once(key, lambda: (self.graph, self.adopt(self.graph)))[1]


class NetworkFunction(_Outside, UserFunction):
    """`kind = "file.py:build"`, called as `build(rng, **other_keys)`."""

    fixed_arguments = 1

    def build(self, rng: np.random.Generator) -> Network:
        return self.adopt(self.call(rng))

    def identity(self) -> Any:
        # With a seed it is called once, when the scenario is read.
        return super().identity() if self.is_redrawn else self.sample.digest


_KINDS = (Star, Communities, ScaleFree, NetworkxGenerator, NetworkFile, GivenGraph)
_IMPLIED = {"graph": "graph", "path": "file", "generator": "networkx", "": "star"}
AnyNetwork = Annotated[NetworkKind, of_kind(_KINDS, _IMPLIED, "graph", NetworkFunction)]
