"""`adcascade inspect`: what a file holds, before any run."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...environments import InputError, Network, Setting
from ...environments.files import is_log
from ...environments.setting import DEFAULT_ADS
from ...environments.support.memory import gigabytes
from ...policies import POLICIES
from .log_inspection import inspect_log, print_log
from .terminal import print_table, say

MOST_FOLLOWED = 10


def as_column(typed: str) -> str | int:
    """On the command line, a number is a position."""
    return int(typed) if typed.strip().isdecimal() else typed.strip()


@contextmanager
def _naming_options() -> Iterator[None]:
    """The readers' advice names a scenario's keys, which are options here."""
    try:
        yield
    except InputError as error:
        message = str(error).removeprefix("network: ")
        raise InputError(re.sub(r"\b(edges|skip|weight) = ", r"--\1 ", message)) from None


@_naming_options()
def inspect_file(
    path: Path,
    edges: str | None,
    columns: str | None,
    separator: str | None,
    skip: int | None,
    weight: str | None,
    ads: int | None,
) -> tuple[dict[str, Any], Callable[[dict[str, Any]], None]]:
    """The facts, and what prints them. A file is a log if its header or `columns` says so."""
    if path.suffix.lower() == ".toml":
        raise InputError(f"{path.name} is a scenario; inspect the network or log that it names")
    text: dict[str, Any] = {"separator": separator, "skip": skip}
    listed = [] if columns is None else columns.split(",")
    roles = dict(typed.split("=", 1) for typed in listed if "=" in typed)
    is_network = edges is not None or weight is not None or len(roles) < len(listed)
    if not is_network and (roles or is_log(path, **text)):
        if ads is not None:
            raise InputError("--ads does not apply to a log, which has its own; leave it out")
        places = {role.strip(): as_column(typed) for role, typed in roles.items()}
        return inspect_log(path, columns=places, **text), print_log
    table = {"path": path, "edges": edges, **text}
    if listed:
        table["columns"] = list(map(as_column, listed))
    if weight is not None:
        table["weight"] = as_column(weight)
    return inspect_network(table, DEFAULT_ADS if ads is None else ads), print_inspection


def inspect_network(table: dict[str, Any], ads: int) -> dict[str, Any]:
    """The facts about the file that a `[network]` table names."""
    setting = Setting.of(ads=ads, network=table | {"influencers": 0})
    read = setting.network.sample
    network = read.with_influencers(min(MOST_FOLLOWED, read.users))
    return {
        "users": network.users,
        "edges": network.edges,
        "most_followers": int(network.follower_counts.max()),
        "self_loops_dropped": network.self_loops_dropped,
        "repeats_dropped": network.repeats_dropped,
        "non_ties_dropped": network.non_ties_dropped,
        "weights": _weight_facts(network),
        "most_followed": [
            {"id": network.ids[user], "followers": int(network.follower_counts[user])}
            for user in network.influencers
        ],
        "share_reached": network.share_reached,
        "ads": ads,
        "memory_bytes": setting.memory(max(policy.pair_bytes for policy in POLICIES.values())),
    }


def _weight_facts(network: Network) -> dict[str, Any] | None:
    if (weighting := network.weighting) is None or not network.edges:
        return None
    if weighting.fault:
        return {"source": weighting.source, "fault": weighting.fault}
    weights = network.weights
    spread = {"min": weights.min(), "max": weights.max(), "mean": weights.mean()}
    return {"source": weighting.source} | {name: float(value) for name, value in spread.items()}


def _describe_weights(weights: dict[str, Any] | None) -> str:
    if weights is None:
        return "The edges have no weights."
    if "fault" in weights:
        return f"The weights cannot be used: {weights['fault']}"
    return "Weights from {source!r}: {min:.4g} to {max:.4g}, mean {mean:.4g}.".format(**weights)


def print_inspection(facts: dict[str, Any]) -> None:
    top = facts["most_followed"]
    say(f"Read {facts['users']:,} users and {facts['edges']:,} follow relations.")
    loops, repeats = facts["self_loops_dropped"], facts["repeats_dropped"]
    say(f"Dropped {loops:,} self-loops and {repeats:,} repeated edges.")
    if non_ties := facts["non_ties_dropped"]:
        say(f"Dropped {non_ties:,} edges that are removed, or have a weight or sign of 0 or below.")
    say(_describe_weights(facts["weights"]) + "\n")
    rows = [(user["id"], f"{user['followers']:,}") for user in top]
    print_table("Most followed", ["user", "followers"], rows, text=1)
    say(f"As influencers, these {len(top)} would reach {facts['share_reached']:.0%} of users.")
    memory = gigabytes(facts["memory_bytes"])
    say(f"A run with {facts['ads']:,} ads needs up to {memory} of memory for each worker.")
