"""The rules and the events of a study's worlds, each said once for the points that share it."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..plots.events import event_numbers
from ..wording import as_text, count, place_name
from ..world_wording import change
from .outline import Outline

Point = dict[str, Any]
MOST_VARIANTS = 6
MOST_EVENTS = 40


class Variant(NamedTuple):
    """`where` is empty if every point shares the `content`."""

    where: str
    content: Any


def rules(outline: Outline) -> dict[str, list[Variant]]:
    """Some stored results of format 1 keep none."""
    each = [point.get("rules", {}) for point in outline.points]
    aspects = dict.fromkeys(aspect for own in each for aspect in own)
    return {aspect: _variants(outline, (own.get(aspect) for own in each)) for aspect in aspects}


def timelines(outline: Outline) -> list[Variant]:
    """Events in the order in which they first happen, numbered as the figures number them."""
    scenario = outline.results.study["scenario"]
    # Some results of format 1 keep no words, only the tables of the first point's events.
    are_alike = '"events' not in json.dumps(scenario["sweep"]).lower()

    def timeline(point: Point) -> list[dict[str, Any]]:
        events, numbers = point["events"], event_numbers(point["events"])
        if events and "change" not in events[0] and (are_alike or point is outline.points[0]):
            tables = zip(events, scenario["events"], strict=True)
            events = [event | {"change": change(table)} for event, table in tables]
        return [
            {"change": "", "number": None if "every" in event else numbers.get(event["epoch"])}
            | event
            for event in sorted(events, key=lambda event: event["epoch"])
        ]

    return _variants(outline, map(timeline, outline.points))


def _variants(outline: Outline, contents: Iterable[Any]) -> list[Variant]:
    groups: dict[str, tuple[Any, list[Point]]] = {}
    for point, content in zip(outline.points, contents, strict=True):
        if content:
            groups.setdefault(repr(content), (content, []))[1].append(point)
    return [
        Variant(_where(outline, points) if place < MOST_VARIANTS else "", content)
        for place, (content, points) in enumerate(groups.values())
    ]


def _where(outline: Outline, points: list[Point]) -> str:
    if len(points) == len(outline.points):
        return ""
    # A sweep is a grid, so the points are those with these values if there are as many of them.
    named, size = [], 1
    for key in outline.varied:
        values = dict.fromkeys(point["values"][key] for point in points)
        size *= len(values)
        if len(values) < len({point["values"][key] for point in outline.points}):
            named.append((key, values))
    if size == len(points) and all(len(values) <= MOST_VARIANTS for _, values in named):
        return place_name({key: " or ".join(map(as_text, values)) for key, values in named})
    return f"{count(len(points), 'point')}, such as {place_name(points[0]['values'])}"
