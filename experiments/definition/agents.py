"""The `[users]` and `[model]` tables, with which episodes run as Mesa models."""

from __future__ import annotations  # Else annotated fields would set off the lazy imports.

import inspect
from annotationlib import Format
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...environments import InputError
from ...environments.support.errors import suggest
from ...environments.support.inputs import Inputs
from ...environments.support.origins import is_users
from ...environments.support.spec import errors_at
from ...environments.support.usercode import check_arguments
from .keys import find
lazy from ...agents import AdNetworkModel, User
lazy from ...agents.roles import HOOKS, VALUE_HOOKS, Cast

Table = Mapping[str, Any]
_MISSING = 'the {} class is missing; add class = "file.py:Name"'


class Agents(NamedTuple):
    cast: Cast
    model: type[AdNetworkModel]
    model_parameters: dict[str, Any]

    @classmethod
    def of(cls, users: Table | None, model: Table | None, inputs: Inputs) -> Agents | None:
        if not (users or model):
            return None
        with errors_at("users"):
            cast = _cast(users or {}, inputs)
        with errors_at("model"):
            return cls(cast, *_model(model or {}, inputs))

    @property
    def classes(self) -> list[type]:
        return [self.model, *(role.cls for role in self.cast)]

    @property
    def has_own_model(self) -> bool:
        return self.model is not AdNetworkModel

    @property
    def are_asked(self) -> bool:
        """Whether values must be worked out for each impression."""
        return self.cast.overrides(*VALUE_HOOKS)

    @property
    def can_react(self) -> bool:
        """Whether what a policy shows can change the world, and so its own benchmark."""
        return self.has_own_model or self.cast.overrides(*HOOKS)

    def arguments(self) -> dict[str, Any]:
        """For the constructor of `model`."""
        others, influencers = self.cast
        arguments = {"user_class": others.cls, "user_params": others.parameters}
        if influencers is not others:
            arguments["influencer_class"], arguments["influencer_params"] = influencers
        return arguments | self.model_parameters

    def as_tables(self) -> dict[str, Any]:
        others, influencers = ({"class": role.cls, **role.parameters} for role in self.cast)
        users = others | ({"influencers": influencers} if self.cast[0] is not self.cast[1] else {})
        model = {"class": self.model, **self.model_parameters}
        return {"users": users} | ({"model": model} if self.has_own_model else {})


def _cast(users: Table, inputs: Inputs) -> Cast:
    kind, parameters = _class_and_parameters(users, inputs)
    influencers = parameters.pop(find(parameters, "influencers") or "", {})
    if not isinstance(influencers, Mapping):
        raise InputError("influencers is the table of their class; name them in [network]")
    own_kind, own_parameters = _class_and_parameters(influencers, inputs)
    if kind is None and (parameters or (own_parameters and own_kind is None)):
        raise InputError(_MISSING.format("agent"))
    cast = Cast.of(kind or User, parameters, own_kind, own_parameters)
    return cast if influencers else cast._replace(influencers=cast.others)


def _model(table: Table, inputs: Inputs) -> tuple[type[AdNetworkModel], dict[str, Any]]:
    if not table:
        return AdNetworkModel, {}
    kind, parameters = _class_and_parameters(table, inputs)
    if kind is None:
        raise InputError(_MISSING.format("model"))
    if not (isinstance(kind, type) and issubclass(kind, AdNetworkModel)):
        raise InputError(f"{kind!r} is not a model; subclass adcascade.agents.AdNetworkModel")
    # The scenario gives all that the base class takes, so a key for that would be overruled.
    own = [name for base in filter(is_users, kind.__mro__) for name in _keywords(base)]
    own = [name for name in own if name not in _keywords(AdNetworkModel)]
    for name in parameters.keys() - own:
        fix = suggest(name, own) if own else "it takes none"
        raise InputError(f"{kind.__name__} has no parameter {name!r} of its own; {fix}")
    if kind.run_model is not AdNetworkModel.run_model:
        raise InputError(f"a study never calls {kind.__name__}.run_model; override step instead")
    if _arguments(kind).varkw is None:
        raise InputError(f"{kind.__name__}.__init__ must take **kwargs, and pass them on")
    check_arguments(kind, 0, parameters)
    return kind, parameters


def _arguments(cls: Any) -> inspect.FullArgSpec:
    return inspect.getfullargspec(cls.__init__, annotation_format=Format.STRING)


def _keywords(cls: Any) -> list[str]:
    arguments = _arguments(cls)
    return [*arguments.args[1:], *arguments.kwonlyargs]


def _class_and_parameters(table: Table, inputs: Inputs) -> tuple[Any, dict[str, Any]]:
    key = find(table, "class")
    parameters = {name: value for name, value in table.items() if name != key}
    return None if key is None else inputs.code(table[key]), parameters
