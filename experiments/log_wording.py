"""What the report and the terminal say of a log and of a history."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from .wording import count, percent

Facts = Mapping[str, Any]

EFFECTS = {
    "ad": "how ads differ",
    "community": "how tastes differ between the influencers' audiences",
    "user": "how much more some users click than others",
    "pair": "how each user's own tastes differ",
}
INTERVALS = (
    "Each episode is a world that the log leaves possible. So ± is the 95% range of one campaign, "
    "and tests ask whether one campaign would show the difference. More episodes do not narrow it."
)


def has_wide_intervals(points: Sequence[Facts]) -> bool:
    """Whether intervals are those of one episode, as they are for a log."""
    return any(point.get("widening", 1) > 1 for point in points)


def size(log: Facts) -> str:
    users = count(log["users"], "user") if log["users"] else "no named user"
    return (
        f"{count(log['impressions'], 'impression')} and {count(log['clicks'], 'click')} "
        f"({percent(log['clicks'], log['impressions'])}), of {count(log['ads'], 'ad')} and {users}"
    )


def holdout(log: Facts) -> str:
    if not (check := log["holdout"]):
        return "The log is too short to hold a part out, so the fit is untested."
    gain, width, loss = check["gain"], check["gain_ci95"], check["plain_loss"]
    verdict = (
        "better than" if gain > width else "worse than" if gain < -width else "about as well as"
    )
    return (
        f"On {count(check['impressions'], 'impression')} held out from a second fit, the model "
        f"predicts clicks {verdict} the ads' plain means: a log loss of "
        f"{check['model_loss']:.4g} against {loss:.4g}, a gain of {percent(gain, loss, '+')} "
        f"± {percent(width, loss)}."
    )


def cautions(point: Facts) -> Iterator[str]:
    """What the numbers of a point cannot show, for want of data."""
    if log := point.get("log"):
        if log["thin"]:
            unsure = ", or ".join(EFFECTS[name] for name in log["thin"])
            yield f"The log is too thin to tell {unsure}. That part of each world is a guess."
        if not log["users"]:
            yield (
                "The log names no users, so all have the same rates here. "
                "It cannot show what choosing for each user would gain."
            )
        elif (lacking := point["users"] - log["users_matched"]) > 0:
            yield (
                f"The log lacks {lacking:,} of the network's {count(point['users'], 'user')}. "
                "Their rates are drawn to resemble those of the users that it has."
            )
    if history := point.get("history"):
        other_ads = history["impressions_of_other_ads"]
        strangers = history["impressions"] - history["impressions_matched"] - other_ads
        if other_ads:
            yield f"Of the history, {count(other_ads, 'impression')} of other ads had no use."
        if strangers:
            yield (
                f"Of the history, {count(strangers, 'impression')} named no user of the network. "
                "Only policies that pool users learn from those."
            )


def all_cautions(points: Sequence[Facts], most: int = 6) -> list[str]:
    return list(dict.fromkeys(text for point in points for text in cautions(point)))[:most]


def distinct(points: Sequence[Facts], key: str, most: int = 6) -> list[Facts]:
    """The different logs or histories of a sweep."""
    return list({repr(point[key]): point[key] for point in points if key in point}.values())[:most]
