"""Which class the users of each role have, and what those classes override."""

from collections.abc import Iterable, Mapping
from inspect import isroutine
from typing import Any, NamedTuple

from ..environments import InputError, Network
from ..environments.native import Many, is_compiled
from ..environments.support.usercode import check_arguments
from .user import User

RATE_HOOKS = ("click_rate", "click_rates")
# With any of these, what an ad is worth must be worked out for each impression.
VALUE_HOOKS = (*RATE_HOOKS, "shares")
HOOKS = (*VALUE_HOOKS, "on_impression", "step")


class Role(NamedTuple):
    """A subclass of `User`, and the arguments that follow the model in its constructor."""

    cls: type[User]
    parameters: dict[str, Any]

    @classmethod
    def of(cls, kind: Any, parameters: Mapping[str, Any]) -> Role:
        if not (isinstance(kind, type) and issubclass(kind, User)):
            raise InputError(f"{kind!r} is not an agent class; subclass adcascade.agents.User")
        check_arguments(kind, 1, parameters)
        for name in HOOKS:
            if not callable(getattr(kind, name)):
                raise InputError(f"{kind.__name__}.{name} must be a method; write it as one")
        if overrides(kind, "click_rate") and not gives_rates_ad_by_ad(kind):
            raise InputError(
                f"{kind.__name__} has its own click_rates and click_rate, which may disagree; "
                "override only one"
            )
        return cls(kind, dict(parameters))


class Cast(NamedTuple):
    others: Role
    influencers: Role

    @classmethod
    def of(
        cls,
        user_class: Any,
        user_params: Mapping[str, Any] | None,
        influencer_class: Any,
        influencer_params: Mapping[str, Any] | None,
    ) -> Cast:
        """Influencers without a class have that of the others, and any parameter that they lack."""
        others = Role.of(user_class, user_params or {})
        if influencer_class is None:
            return cls(
                others, Role.of(user_class, {**others.parameters, **(influencer_params or {})})
            )
        influencers = Role.of(influencer_class, influencer_params or {})
        kinds = user_class, influencer_class
        if User not in kinds and is_compiled(user_class) != is_compiled(influencer_class):
            raise InputError(
                f"only one of {user_class.__name__} and {influencer_class.__name__} is compiled; "
                "decorate both, or neither"
            )
        return cls(others, influencers)

    @property
    def is_compiled(self) -> bool:
        return all(is_compiled(role.cls) for role in self) and self.overrides(*HOOKS)

    def overrides(self, *hooks: str) -> bool:
        return any(overrides(role.cls, *hooks) for role in self)

    def unbuilt_users(self, model: Any, network: Network) -> Many[User]:
        """All of them exist before any `__init__` runs, so that it can look at their followers."""
        users = []
        for number, is_influencer in enumerate(network.is_influencer.tolist()):
            user = object.__new__(self[is_influencer].cls)
            user.number, user.id, user.model = number, network.ids[number], model
            users.append(user)
        return Many(users)

    def build(self, users: Many[User], network: Network) -> None:
        for user, is_influencer in zip(users, network.is_influencer.tolist(), strict=True):
            kind, parameters = self[is_influencer]
            kind.__init__(user, user.model, **parameters)
            if not hasattr(user, "unique_id"):
                raise InputError(f"{kind.__name__}.__init__ must call super().__init__(model)")
        check_no_method_is_hidden({type(user): user for user in users}.values(), HOOKS)


def check_no_method_is_hidden(users: Iterable[User], names: Iterable[str]) -> None:
    names = set(names)
    for user in users:
        for name in names.intersection(vars(user)):
            raise InputError(
                f"an attribute of {type(user).__name__} {user.id!r} hides the method {name}; "
                "override it in a subclass, or keep your own value under another name"
            )


def methods_of(user_class: type[User]) -> set[str]:
    """Those that it adds to Mesa's agents, or overrides."""
    bases = set(user_class.__mro__) - set(User.__mro__)
    return {name for base in bases for name in vars(base) if isroutine(getattr(user_class, name))}


def overrides(user_class: type[User], *hooks: str) -> bool:
    return any(getattr(user_class, name) is not getattr(User, name) for name in hooks)


def gives_rates_ad_by_ad(user_class: type[User]) -> bool:
    nearest = next(cls for cls in user_class.__mro__ if vars(cls).keys() & RATE_HOOKS)
    return "click_rates" not in vars(nearest)
