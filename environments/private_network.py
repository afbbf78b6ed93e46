"""The network as the user's code sees it. Nothing done to it reaches another episode."""

from collections.abc import Callable, Hashable
from typing import Any

from .network import Network
from .support.copies import read_only_copy
from .support.fingerprint import Walk
from .support.origins import is_ours
from .support.reads import are_current, note, watching

MOST_RESULTS_KEPT = 32


class PrivateNetwork(Network):
    """Shares the read-only arrays of a network, and has its own ids and matrices."""

    @classmethod
    def of(cls, network: Network) -> PrivateNetwork:
        fields: dict[str, Any] = network.__getstate__() | {"ids": list(network.ids)}
        private = cls(**fields)
        vars(private)["_shared"] = vars(network).get("_shared", network)
        return private

    def once[T](self, compute: Callable[..., T], *args: Hashable) -> T:
        """Episodes share the work, and each gets a copy of the result with read-only arrays."""
        shared = vars(self).get("_shared")
        if shared is None or (compute, args) in self._remembered:
            return super().once(compute, *args)
        is_built_in = hasattr(compute, "__code__") and is_ours(compute)
        result = shared.once(compute, *args) if is_built_in else _once(shared, compute, args)
        return self._remembered.setdefault((compute, args), read_only_copy(result))


def _once[T](network: Network, compute: Callable[..., T], args: tuple[Hashable, ...]) -> T:
    """Each episode has its own copy of a function, so results go by its content."""
    results, walk = network.once(_results_of_users), Walk((compute, args))
    known = results.get(walk.digest)
    if not (known and walk.is_complete and are_current(known[1])):
        with watching() as reads:
            results[walk.digest] = known = compute(PrivateNetwork.of(network), *args), reads
        if len(results) > MOST_RESULTS_KEPT:
            del results[next(iter(results))]
    note(known[1])
    return known[0]


def _results_of_users(network: Network) -> dict[str, Any]:
    return {}
