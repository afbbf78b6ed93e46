"""The face of a live policy: ids and names, one thread at a time."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field
lazy import pandas as pd

from ...environments import InputError
from ...environments.kinds.cascade import Cascade
from ...environments.kinds.sources import AnyHistory
from ...environments.logs.log import EMPTY_LOG, Log
from ...environments.support.errors import suggest
from ...environments.support.origins import is_ours
from ...environments.support.paths import as_path
from ...environments.support.spec import Spec, errors_at, plain_errors
from ...environments.world import NO_HORIZON
from ..catalogue import POLICIES
from ..recipe import PolicyRecipe
from . import saving
from .campaign import Campaign, Clock, ad_names, as_name
from .session import Session, Snapshot

LEAST_SPARE_USERS = 16
_OUTCOMES = {False: False, True: True}  # 0, 1 and NumPy's booleans are these keys too.


class _Options(Spec):
    history: AnyHistory
    cascade: Cascade
    epochs: int = Field(ge=1, le=NO_HORIZON)
    decisions_per_epoch: int | None = Field(ge=1)


class LivePolicy:
    """Any policy, choosing ads for real users. It is safe to call from several threads.

    Parameters
    ----------
    policy : str, dict, Policy or its class
        As in a scenario: a name, `"file.py:Class"`, a class, an object, or a table with a `name`.
    ads : list of str, optional
        Their names. By default, those of the features or else of the history.
    graph, edges, influencers : optional
        A networkx graph, a file, or a `[network]` table, with its keys. Users need not be in it.
    history : str, Path, DataFrame or dict, optional
        A log to start from. All its users join.
    features, cascade : dict, optional
        The scenario's tables of those names. All users with features join.
    epochs : int, optional
        The horizon, for a policy that plans by one. The last epoch then lasts for good.
    decisions_per_epoch : int, optional
        By default, as many as there are users when the epoch begins.
    rng : int or numpy.random.Generator, optional
        A seed, or a generator to draw one from. Without it, each policy gets its own.

    Examples
    --------
    >>> live = LivePolicy("greedy", ads=["shoes", "hats"])
    >>> live.observe("ann", "shoes", clicked=False)
    >>> live.choose("ann")
    'hats'
    """

    def __init__(
        self,
        policy: Any = "shrinkage",
        *,
        ads: Any = None,
        graph: Any = None,
        edges: str | None = None,
        influencers: Any = None,
        history: Any = None,
        features: Any = None,
        cascade: Any = None,
        epochs: int | None = None,
        decisions_per_epoch: int | None = None,
        rng: int | np.random.Generator | None = None,
    ) -> None:
        recipe = PolicyRecipe.of(policy)
        with plain_errors():
            options = _Options(
                history=history,
                cascade=Cascade() if cascade is None else cascade,
                epochs=NO_HORIZON if epochs is None else epochs,
                decisions_per_epoch=decisions_per_epoch,
            )
        if options.cascade.samples:
            raise InputError("cascade.samples is for a simulator's regret; remove it")
        log = options.history.content if options.history else EMPTY_LOG
        campaign = Campaign(
            (),
            cascade=options.cascade,
            epochs=options.epochs,
            decisions_per_epoch=options.decisions_per_epoch,
        ).changed(ads, graph, edges, influencers, features)
        campaign = replace(campaign, ads=ad_names(campaign.ads or log.ads))
        if options.history:
            with errors_at("history"):
                log.check_names(campaign.users, campaign.ads)
            _check_can_recall(recipe, log, campaign)
        self._open(Session(recipe, Snapshot(campaign, log, Clock(), _seed_of(rng))))

    def _open(self, session: Session) -> None:
        self._session = session
        # Reentrant, so that a signal's handler can save.
        self._lock, self._saving = threading.RLock(), threading.RLock()

    def choose(self, user: str | int) -> str:
        """The name of the ad to show. A user who is new joins, following nobody."""
        # `with` would take a tenth longer. Inside `try`, Ctrl-C cannot leave the lock held.
        try:
            self._lock.acquire()
            try:
                number = self._session.as_given[user]
            except KeyError, TypeError:
                number = self._find_user(user)
            return self._session.choose(number)
        finally:
            self._lock.release()

    def observe(
        self, user: str | int, ad: str | int, clicked: bool, source: str | int | None = None
    ) -> None:
        """Report an impression once, whenever its outcome is known.

        Parameters
        ----------
        user, ad : str or int
            Who saw which ad. An ad that the policy never had is an error.
        clicked : bool
            Report the misses too.
        source : str or int, optional
            For a cascaded view, the user whose click passed the ad on.
        """
        try:
            self._lock.acquire()
            session = self._session
            try:
                outcome, number, shown = _OUTCOMES[clicked], session.as_given[user], session.ads[ad]
            except KeyError, TypeError:
                outcome, shown, number = _outcome(clicked), self._find_ad(ad), self._find_user(user)
            origin = None if source is None else self._find_user(source)
            if origin == number:
                raise InputError(
                    f"{user!r:.60} is their own source; leave it out for a direct view"
                )
            self._session.observe(number, shown, outcome, origin)
        finally:
            self._lock.release()

    def _find_user(self, user: Any) -> int:
        """It may begin a larger session, in which all numbers stay as they were."""
        name, session = as_name(user, "a user"), self._session
        if name not in session.users and len(session.users) == session.room:
            spare = max(LEAST_SPARE_USERS, session.room // 2)
            self._session = session = Session(session.recipe, session.snapshot(), spare)
        session.as_given[user] = number = session.users.setdefault(name, len(session.users))
        return number

    def _find_ad(self, ad: Any) -> int:
        if (name := as_name(ad, "an ad")) not in self._session.ads:
            raise InputError(f"there is no ad {name!r}; use add_ads, or {suggest(name, self.ads)}")
        return self._session.ads[name]

    @property
    def ads(self) -> tuple[str, ...]:
        """Those that `choose` picks from."""
        return self._session.begun.campaign.ads

    @property
    def epoch(self) -> int:
        """The current one, which moves on after `decisions_per_epoch` choices."""
        return self._session.epoch

    def add_ads(self, *ads: str | int, features: Any = None) -> None:
        """Choose from these too. `features` is as in `update`."""
        with self._lock:
            self._change([*self.ads, *ads], None, None, None, features)

    def update(
        self,
        *,
        ads: Any = None,
        graph: Any = None,
        edges: str | None = None,
        influencers: Any = None,
        features: Any = None,
    ) -> None:
        """Replace whichever of these are given. They are as for the constructor.

        All counts are kept, also of ads that leave, and a new graph keeps the influencers unless
        others are given. If it fails, nothing changes.
        """
        with self._lock:
            self._change(ads, graph, edges, influencers, features)

    def _change(self, *parts: Any) -> None:
        old = self._session
        campaign = old.begun.campaign.changed(*parts)
        snapshot = replace(old.snapshot(), campaign=campaign)
        log = replace(snapshot.log, source="the log so far")
        log.check_spelling(campaign.users, campaign.ads, settled=old.users)
        self._session = Session(old.recipe, snapshot, old.room - len(old.users))

    def estimates(self) -> pd.DataFrame | None:
        """The click rates that the policy believes in, users by ads, or None if it keeps none."""
        with self._lock:
            rates, users, ads = self._session.estimates(), list(self._session.users), self.ads
        return None if rates is None else pd.DataFrame(rates, pd.Index(users, name="user"), ads)

    def log(self) -> pd.DataFrame:
        """The counts so far, the history's included: a log for the next study."""
        with self._lock:
            log = self._session.snapshot().log
        return log.to_frame()

    def save(self, path: str | Path) -> None:
        """Write one file. A crash meanwhile leaves the last one as it was."""
        with self._saving:  # Else an older snapshot could land on a newer one.
            with self._lock:
                recipe, snapshot = self._session.recipe, self._session.snapshot()
            parameters = recipe.parameters if is_ours(recipe.kind) else None
            policy: dict[str, Any] = {"name": recipe.name, "parameters": parameters}
            if parameters is None:
                policy["given"] = recipe.given
            saving.save(as_path(path), policy, snapshot)

    @classmethod
    def load(
        cls, path: str | Path, policy: Any = None, *, rng: int | np.random.Generator | None = None
    ) -> Self:
        """Carry on from a saved file.

        Parameters
        ----------
        path : str or Path
            A file that `save` wrote.
        policy : optional
            In place of the saved one. A file never names code to run, so a policy of your own must
            be given again, with its parameters.
        rng : int or numpy.random.Generator, optional
            In place of the saved seed.
        """
        saved, snapshot = saving.load(as_path(path))
        if policy is None:
            if saved["parameters"] is None or saved["name"] not in POLICIES:
                raise InputError(f"{path} was saved by {saved['name']}; pass that as policy")
            policy = {**saved["parameters"], "name": saved["name"]}
        recipe, live = PolicyRecipe.of(policy), cls.__new__(cls)
        if recipe.name != saved["name"]:
            _check_can_recall(recipe, snapshot.log, snapshot.campaign)
        elif recipe.source is recipe.kind:  # An object brings its own parameters.
            for name in saved.get("given", ()):
                if name not in recipe.parameters:
                    raise InputError(f"{path} was saved with {name} set; give it to policy again")
        seed = snapshot.seed if rng is None else _seed_of(rng)
        live._open(Session(recipe, replace(snapshot, seed=seed)))
        return live

    def __reduce__(self) -> Any:
        raise TypeError("a LivePolicy is not pickled or copied; use save and load")

    def __repr__(self) -> str:
        session = self._session
        size = f"{len(session.users):,} users, {len(self.ads):,} ads"
        return f"<LivePolicy {session.recipe.label}: {size}, {session.decisions:,} decisions>"


def _check_can_recall(recipe: PolicyRecipe, log: Log, campaign: Campaign) -> None:
    if objection := recipe.objection_to(log.history(log.users, campaign.ads)):
        raise InputError(f"{recipe.label} cannot apply: {objection}")


def _outcome(clicked: Any) -> bool:
    if not (np.isscalar(clicked) and clicked in _OUTCOMES):
        raise InputError(f"clicked = {clicked!r:.60} is neither True nor False")
    return bool(clicked)


def _seed_of(rng: Any) -> int:
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except TypeError, ValueError:
        raise InputError(f"rng = {rng!r:.60} is no seed; give a whole number from 0") from None
