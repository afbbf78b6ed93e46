"""A world's full description, from which any of its episodes can be drawn."""

import warnings
from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from .engine.late import OUTCOME_BYTES
from .engine.valuation_cost import cascaded_views, check_valuation
from .episode import Episode
from .features import Features
from .feedback import AdGraph, Feedback
from .kinds.cascade import Cascade, edge_chances
from .kinds.clicks import AnyClicks, ClickKind, Drawn, Inherit, Linear
from .kinds.events import AnyEvent, Redraw
from .kinds.features import FeatureTables
from .kinds.feedback import AnyFeedback, NoFeedback
from .kinds.networks import AnyNetwork, Star
from .kinds.schedule import Schedule
from .kinds.sources import AnyHistory
from .network import Network
from .randomness import Keys
from .support.errors import InputError
from .support.inputs import Inputs
from .support.memory import (
    DEEP_PAIR_BYTES,
    FEEDBACK_BYTES,
    available_bytes,
    check_fits,
    episode_bytes,
)
from .support.spec import Seed, Spec, UserFunction, errors_at, plain_errors
from .world import NO_HORIZON, World

DEFAULT_ADS = 100
MOST_ADS_IN_KNOWN_FEEDBACK = 10_000
Common = tuple[World, AdGraph]


class Setting(Spec):
    """The keys of a scenario that describe the world."""

    seed: Seed = 1
    epochs: int = Field(default=1000, ge=1, le=NO_HORIZON)
    ads: int | None = Field(default=None, ge=1, le=1_000_000)
    network: AnyNetwork = Field(default_factory=Star)
    clicks: AnyClicks = Field(default_factory=Inherit)
    features: FeatureTables = Field(default_factory=FeatureTables)
    cascade: Cascade = Field(default_factory=Cascade)
    schedule: Schedule = Field(default_factory=Schedule)
    feedback: AnyFeedback = Field(default_factory=NoFeedback)
    events: list[AnyEvent] = Field(default_factory=list)
    history: AnyHistory = None

    @classmethod
    def of(cls, inputs: Inputs | None = None, /, **tables: Any) -> Self:
        """Validate the keys of a scenario, raising `InputError` at the first mistake."""
        with plain_errors():
            return cls.model_validate(tables, context=inputs)

    @cached_property
    def ad_names(self) -> tuple[str, ...]:
        return self.tabled_ads or tuple(map(str, range(self.ads or DEFAULT_ADS)))

    @property
    def tabled_ads(self) -> tuple[str, ...] | None:
        """The ads, where rates or features bring their own, or else a history does."""
        logged = self.history.content.ads if self.history else None
        # Numbered ads may be more than a history has seen.
        is_numbered = self.ads is not None and self.ads != len(logged or ())
        return self.clicks.ad_names or self.features.ad_names or (None if is_numbered else logged)

    @cached_property
    def click_rule(self) -> ClickKind:
        return self.clicks.for_graph(self.network)

    @property
    def has_user_code(self) -> bool:
        return any(
            isinstance(part, UserFunction) for part in (self.network, self.clicks, *self.events)
        )

    def episode(self, number: int = 0, common: Common | None = None) -> Episode:
        """With `common` parts, it spares building them. Nobody may change those."""
        keys = Keys.of(self.seed, number)
        return self._episode_on(self.network.for_episode(keys.network), keys, common)

    def common(self) -> Common | None:
        """What every episode has alike. None if some of it is drawn, or is a large table."""
        has_tables = self.history or any(self.features.widths) or self.clicks.adds_features
        if has_tables or self.network.is_redrawn or not isinstance(self.feedback, NoFeedback):
            return None
        network = self.network.sample
        return self._build(network, 0, self.features.on(network, self.ad_names))

    def _sample_episode(self) -> Episode:
        return self._episode_on(self.network.sample, Keys.of(self.seed, 0))

    def _episode_on(self, network: Network, keys: Keys, common: Common | None = None) -> Episode:
        drawn = self._draw(network, keys)
        world, ad_graph = common or self._build(network, keys.feedback, drawn.features)
        return Episode(keys, world, ad_graph, self.ad_names, drawn, self.events)

    def _build(self, network: Network, key: int, features: Features) -> Common:
        ad_graph = self.feedback.build(self.ad_names, key)
        return self.world(network, ad_graph.known, features), ad_graph

    def _draw(self, network: Network, keys: Keys) -> Drawn:
        given = self.features.on(network, self.ad_names)
        return self.click_rule.begin(network, self.ad_names, given, self.clicks.key(keys.rates))

    def world(self, network: Network, feedback: Feedback, features: Features) -> World:
        return World(
            network,
            len(self.ad_names),
            self.epochs,
            self.schedule,
            self.cascade,
            feedback,
            features,
            self.history.content.history_on(network, self.ad_names) if self.history else None,
        )

    def sample_world(self) -> World:
        """What a policy is told of a typical episode."""
        network = self.network.sample
        if self.clicks.adds_features:
            features = self._draw(network, Keys.of(self.seed, 0)).features
        else:
            features = self.features.on(network, self.ad_names)
        return self.world(network, self.feedback.build(self.ad_names, 0).known, features)

    def memory(self, policy_pair_bytes: int) -> int:
        """The bytes that an episode needs."""
        ads, influencers = len(self.ad_names), self.network.influencer_count()
        links = ads * ads * FEEDBACK_BYTES * self.feedback.is_known
        pair_bytes = policy_pair_bytes + DEEP_PAIR_BYTES * (self.cascade.most_hops > 1)
        users, edges = self.network.size()
        needed = episode_bytes(users, edges, influencers, ads, pair_bytes) + links
        needed += self.features.bytes_for(users, ads)
        needed += self.clicks.bytes_for(users, ads, self.features.widths[0])
        needed += 3 * self.history.content.nbytes if self.history else 0
        if (wait := min(self.schedule.longest_wait, self.epochs)) and needed < available_bytes():
            needed += round(wait * self._outcomes_per_epoch * OUTCOME_BYTES)
        return needed

    @cached_property
    def _outcomes_per_epoch(self) -> float:
        episode = self._sample_episode()
        users, ads = episode.rates.shape
        served = min(users, episode.world.budget + len(episode.world.influencers))
        return served * (1 + self.feedback.revealed_ads(ads)) + cascaded_views(episode)

    def check_memory(self, needed: int, available: int | None = None) -> None:
        check_fits(needed, self.network.size()[0], len(self.ad_names), available)

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        ads = len(self.ad_names)
        if self.ads not in (None, ads):
            table = "the log or the rate table" if self.clicks.ad_names else "features.ads"
            raise InputError(f"ads = {self.ads}, but {table} has {ads}; leave ads out")
        with errors_at("features.ads"):
            self.features.check_ads(self.ad_names)
        if isinstance(self.clicks, Linear):
            self.clicks.width(self.features.widths[0])
        vars(self)["ads"] = ads
        if self.feedback.is_known and ads > MOST_ADS_IN_KNOWN_FEEDBACK:
            raise InputError(
                f"a fixed or revealed feedback graph takes at most {MOST_ADS_IN_KNOWN_FEEDBACK:,} "
                "ads; lower ads"
            )
        for index, event in enumerate(self.events):
            if event.epoch > self.epochs:
                raise InputError(
                    f"events.{index}.epoch = {event.epoch} is past the last epoch, {self.epochs}; "
                    "lower it or raise epochs"
                )
            if isinstance(event, Redraw) and self.clicks.ad_names:
                raise InputError(f"events.{index}: rates from data cannot be redrawn; use scale")
        return self

    def check_names(self) -> None:
        """Refuse users, ads and weights that are named but unusable. This builds the graph."""
        with errors_at("network"):
            network = self.network.sample
        with errors_at("feedback"):
            self.feedback.build(self.ad_names, 0)
        with errors_at("features.users"):
            given = self.features.on(network, self.ad_names)
        with errors_at("clicks"):
            self.click_rule.check(network, self.ad_names)
            if any(isinstance(event, Redraw) for event in self.events):
                self.clicks.check_redraw(network, self.ad_names, given)
        if self.history:
            with errors_at("history"):
                self.history.content.check_names(network.ids, self.ad_names)
        with errors_at("cascade.chance"):
            network.once(edge_chances, self.cascade.chance)
        with errors_at("schedule"):
            self.schedule.check_buys_somebody(network, self.epochs)
        for index, event in enumerate(self.events):
            with errors_at(f"events.{index}"):
                users, ads = event.targets(network, self.ad_names, 0, 1)
            if not (users.any() or event.may_be_empty("users")):
                warnings.warn(f"events.{index} concerns nobody; check its users", stacklevel=1)
            if not (len(ads) or event.may_be_empty("ads")):
                warnings.warn(f"events.{index} concerns no ad; check its ads", stacklevel=1)

    def check_valuation(self, episodes: int, agents_set_rates: bool) -> None:
        if self.cascade.most_hops > 1:
            check_valuation(self._sample_episode(), episodes, agents_set_rates)

    def describe_inputs(self) -> dict[str, Any]:
        """How the user's rates, log and history fit the world."""
        network = self.network.sample
        facts = self.click_rule.matching(network)
        if self.history:
            facts["history"] = self.history.content.matching(network, self.ad_names)
        return facts

    def describe_events(self) -> list[dict[str, Any]]:
        return [event.describe(self.epochs) for event in self.events]

    def identity(self) -> Any:
        parts = [
            self.network,
            self.clicks,
            self.features,
            self.cascade,
            self.schedule,
            self.feedback,
            *self.events,
            *filter(None, [self.history]),
        ]
        return self.seed, self.epochs, self.ads, [part.identity() for part in parts]


def check_ads_are_comparable(settings: list[Setting]) -> None:
    """Refuse a sweep in which a history would seem to help because it also brings fewer ads."""
    unset = [setting for setting in settings if "ads" not in setting.model_fields_set]
    if any(setting.tabled_ads is None for setting in unset):
        for setting in unset:
            has_others = setting.clicks.ad_names or setting.features.ad_names
            if setting.history and not has_others and setting.ads != DEFAULT_ADS:
                raise InputError(
                    f"the history has {setting.ads} ads, and the points without one {DEFAULT_ADS}; "
                    "set ads, so that they can be compared"
                )
