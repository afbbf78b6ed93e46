"""A world's rules and events in words, which a study's record keeps for its report."""

from collections.abc import Mapping
from typing import Any

from ..environments import Setting
from ..environments.kinds.cascade import Cascade
from ..environments.kinds.schedule import Schedule
from .wording import as_text, count

MOST_NAMED = 5

_RATES = {
    "inherit": "Influencers draw rates from {low:g} to {high:g}, and followers inherit them",
    "smooth": "Rates are drawn from {low:g} to {high:g}, and smoothed over the network.",
    "independent": "Each user draws rates of their own, from {low:g} to {high:g}.",
    "linear": "A rate follows from the ad's features and the user's taste for them.",
    "file": "Rates come from a table.",
    "table": "Rates come from a table.",
    "log": "Rates are drawn from a model fitted to a log of clicks.",
}
_CHANCES = {
    "weights": "with the edge's weight as its chance",
    "shared": "with a chance of one in the number of users whom they follow",
}


def rules(setting: Setting, has_agents: bool) -> dict[str, str]:
    """A sentence or two for each aspect of the world that is in use."""
    aspects = {
        "Click rates": _rates(setting.clicks.as_table()),
        "Features": _features(*setting.features.widths),
        "Cascades": _cascades(setting.cascade) if setting.network.sample.edges else "",
        "Turns": _turns(setting.schedule),
        "Budget": _budget(setting.schedule),
        "Learning": _learning(setting.schedule),
        "Other ads": _feedback(setting.feedback.as_table()),
        "Agents": "Mesa classes of your own take part, and may change these rules." * has_agents,
    }
    return {aspect: words for aspect, words in aspects.items() if words}


def change(event: Mapping[str, Any]) -> str:
    """What an event does, from its table."""
    users, ads = _users(event["users"]), _ads(event.get("ads"))
    match event["kind"]:
        case "scale":
            cap = ", up to a rate of 1" * (event["factor"] > 1)
            words = f"Multiplies the click rates of {users} on {ads} by {event['factor']:g}{cap}."
        case "redraw":
            words = f"Draws new click rates on {ads} for {users}"
            words += "." if event["users"] == "all" else ", and for any who inherit from them."
        case "pause":
            words = f"Pauses {users}. A paused user sees nothing."
        case "resume":
            words = f"Ends any pause of {users}."
        case _:
            words = f"Calls a function of your own, for {users} and {ads}."
    is_share = any(_share(event.get(key)) < 1 for key in ("users", "ads"))
    return words + " The share is drawn afresh each time." * bool(is_share and event.get("every"))


def _share(chosen: Any) -> float:
    return 1 if chosen is None or isinstance(chosen, str | list) else dict(chosen)["share"]


def _part(chosen: Any, whole: str) -> str:
    return whole if _share(chosen) == 1 else f"{100 * _share(chosen):g}% of {whole}"


def _users(users: Any) -> str:
    if isinstance(users, str):
        return "all users" if users == "all" else "the influencers"
    if isinstance(users, list):
        return _named(users, "user")
    followed = dict(users)["followers_of"]
    return _part(users, "all users" if followed is None else f"the followers of {followed}")


def _ads(ads: Any) -> str:
    return _named(ads, "ad") if isinstance(ads, list) else _part(ads, "all ads")


def _named(names: list[str], noun: str) -> str:
    if not 0 < len(names) <= MOST_NAMED:
        return count(len(names), f"listed {noun}")
    *others, last = names
    return f"{noun}s {', '.join(others)} and {last}" if others else f"{noun} {last}"


def _rates(clicks: dict[str, Any]) -> str:
    kind = clicks["kind"]
    if not isinstance(kind, str) or kind not in _RATES:
        return "Rates come from a function of your own."
    words = _RATES[kind].format(**clicks)
    if kind == "inherit":
        words += (
            f", with noise of up to {clicks['noise']:g} either way." if clicks["noise"] else "."
        )
        words += _likeness(clicks["likeness"])
    if kind == "linear" and clicks["clusters"]:
        words += f" Tastes lie in {count(clicks['clusters'], 'cluster')}."
    return words


def _likeness(likeness: Any) -> str:
    if likeness == 1:
        return ""
    if isinstance(likeness, tuple | list):
        share = "A share from {:g} to {:g}".format(*likeness)
    else:
        share = (
            "A share set by the weights" if likeness == "weights" else f"A share of {likeness:g}"
        )
    return f" {share} of a follower's rate is inherited, and the rest is their own."


def _features(of_ads: int, of_users: int) -> str:
    given = [(of_ads, "ad"), (of_users, "user")]
    return " ".join(f"Each {who} has {count(n, 'feature')} from a table." for n, who in given if n)


def _cascades(cascade: Cascade) -> str:
    if isinstance(cascade.chance, str):
        chance = f", {_CHANCES[cascade.chance]}"
    else:
        chance = f", with a chance of {cascade.chance:g}" * (cascade.chance != 1)
    far = "without limit" if cascade.hops == "all" else f"for up to {cascade.hops:,} hops"
    onward = "It goes no further." if cascade.hops == 1 else f"Their clicks pass it on, {far}."
    return f"A click shows the ad to each follower{chance}. {onward}"


def _turns(schedule: Schedule) -> str:
    every, share = schedule.influencers_every, schedule.audience_share
    if every == share == 1:
        return ""
    often = "each epoch" if every == 1 else f"every {every:,} epochs"
    return f"Influencers have a turn {often}, and {100 * share:g}% of the others each epoch."


def _budget(schedule: Schedule) -> str:
    if schedule.budget is None:
        return ""
    each = schedule.cost_per_follower
    return (
        f"A policy may spend {as_text(schedule.budget)} in an epoch. An impression costs 1"
        + f", plus {each:g} for each of the user's followers" * bool(each)
        + (". Those of influencers are free." if schedule.budget_covers == "followers" else ".")
    )


def _learning(schedule: Schedule) -> str:
    parts = [f"{count(schedule.delay, 'epoch')} late"] * bool(schedule.delay)
    parts += [f"in batches of {count(schedule.learn_every, 'epoch')}"] * bool(schedule.learn_every)
    return f"Policies learn of outcomes {', '.join(parts)}." if parts else ""


def _feedback(feedback: dict[str, Any]) -> str:
    start = "An impression also reveals the user's response to"
    if feedback["kind"] == "fixed":
        edges = count(len(feedback["edges"]), "edge")
        return f"{start} the ad's neighbours, in a fixed graph of {edges}."
    if feedback["kind"] == "none":
        return ""
    r = feedback["r"]
    chance = "that is drawn each epoch" if r == "uniform" else f"of {r:g}"
    told = "know" if feedback["revealed"] else "do not know"
    return f"{start} each other ad, with a chance {chance}. Policies {told} beforehand which."
