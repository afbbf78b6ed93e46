"""A policy as a scenario gives it: enough to make a fresh one for each episode."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any

from ..environments import History, InputError, World
from ..environments.support.copies import fresh
from ..environments.support.errors import suggest
from ..environments.support.inputs import Inputs
from ..environments.support.origins import is_ours
from ..environments.support.spec import as_key, pop_name_and_label
from ..environments.support.usercode import check_arguments, is_reference, signature_of
from .catalogue import POLICIES
from .parameters import parameters_of
from .policy import Policy

MOST_REPLAYED = 100_000_000
_NAMES = {cls: name for name, cls in POLICIES.items()}


@dataclasses.dataclass(frozen=True, eq=False)
class PolicyRecipe:
    name: str
    label: str
    source: type[Policy] | Policy
    parameters: dict[str, Any]

    @classmethod
    def of(cls, entry: Any, inputs: Inputs | None = None) -> PolicyRecipe:
        """Read a name, `"file.py:Class"`, a class, an object, or a table with one as its `name`."""
        if isinstance(entry, PolicyRecipe):
            return entry
        own, table = pop_name_and_label(entry)
        if "name" not in own:
            raise InputError('a policy needs a name, as in { name = "ucb-uw" }')
        source = _find(own["name"], inputs or Inputs())
        kind = source if isinstance(source, type) else type(source)
        if not issubclass(kind, Policy) or kind.choose is Policy.choose:
            raise InputError(
                f"{kind.__name__} is not a policy; subclass Policy and define choose()"
            )
        if source is not kind and table:
            raise InputError("a policy object has its parameters already; give its class instead")
        if is_ours(kind):
            # Every parameter is spelled out, so that a default is the same cell as its value.
            table = {as_key(key): value for key, value in table.items()}
            check_arguments(kind, 0, table)
            made = kind(**table) if source is kind else source
            source, table = kind, parameters_of(made)
        elif source is kind:
            check_arguments(kind, 0, table)
        name = own["name"] if is_reference(own["name"]) else _NAMES.get(kind, kind.__name__)
        return cls(name, default_label(entry), source, table)

    @property
    def kind(self) -> type[Policy]:
        return self.source if isinstance(self.source, type) else type(self.source)

    @property
    def given(self) -> list[str]:
        """The names of the parameters that were set, as far as an object's attributes show."""
        if self.source is self.kind:
            return list(self.parameters)
        return [
            name
            for name, parameter in signature_of(self.kind).parameters.items()
            if repr(getattr(self.source, name, parameter.default)) != repr(parameter.default)
        ]

    def objection(self, world: World) -> str | None:
        return (world.history and self.objection_to(world.history)) or self.own_objection(world)

    def objection_to(self, history: History) -> str | None:
        kind = self.kind
        if kind.observe is Policy.observe and kind.recall is Policy.recall:
            return None
        if history.strangers.any() and not len(history.pairs.users) and not kind.pools_users:
            return "it learns from each user's own clicks, and the history names none of them"
        if kind.recall is Policy.recall and history.pairs.impressions.sum() > MOST_REPLAYED:
            return f"a history of over {MOST_REPLAYED:,} impressions needs a recall() of its own"
        return None

    def own_objection(self, world: World) -> str | None:
        if self.kind.objection is Policy.objection:
            return None
        if is_ours(self.kind):
            return self.make().objection(world)
        reason = fresh(self, 0).make().objection(world.private())
        return str(reason) if reason else None

    def extra_bytes(self, world: World) -> int:
        if self.kind.extra_bytes is Policy.extra_bytes:
            return 0
        if is_ours(self.kind):
            return self.make().extra_bytes(world)
        return int(fresh(self, 0).make().extra_bytes(world.private()))

    def make(self) -> Policy:
        if is_ours(self.kind):  # Its parameters are checked already, and cannot be changed.
            policy = object.__new__(self.kind)
            vars(policy).update(self.parameters)
            return policy
        if isinstance(self.source, type):
            return self.source(**copy.deepcopy(self.parameters))
        return copy.deepcopy(self.source)

    def identity(self) -> Any:
        return self.source, sorted(self.parameters.items())


def default_label(entry: Any) -> str:
    """What results call a policy: its `label`, or else its name."""
    if isinstance(entry, Mapping):
        table = pop_name_and_label(entry)[0]
        return str(table["label"]) if "label" in table else default_label(table.get("name", ""))
    if isinstance(entry, str):
        return entry.rpartition(":")[2] if is_reference(entry) else as_key(entry).replace("_", "-")
    kind = entry if isinstance(entry, type) else type(entry)
    return _NAMES.get(kind, kind.__name__)


def _find(name: Any, inputs: Inputs) -> Any:
    if not isinstance(name, str) or is_reference(name):
        return inputs.code(name)
    key = default_label(name)
    if "," in name:
        raise InputError(f"{name!r} is not one policy; write a list, as in {name.split(',')}")
    if key not in POLICIES:
        raise InputError(f"unknown policy {name!r}; {suggest(key, POLICIES)}")
    return POLICIES[key]
