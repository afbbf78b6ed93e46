"""Marks events on a plot over epochs: lines for a few, and ticks along the top for many."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes

from .legends import REFERENCE
from .style import GREY, literal

MOST_LINES = 12
# More ticks than this merge into a band, and so look the same.
MOST_TICKS = 600


def mark_events(ax: Axes, events: Sequence[Mapping[str, Any]]) -> None:
    """The events are as `Event.describe` gives them."""
    once = [event for event in events if not event.get("every")]
    few = once if len({event["epoch"] for event in once}) <= MOST_LINES else []
    for epoch in {event["epoch"] for event in few}:
        label = _label("Event", [event["kind"] for event in few])
        ax.axvline(epoch, color=GREY, linewidth=0.8, zorder=1, label=label, gid=REFERENCE)
    if many := [event for event in events if not few or event.get("every")]:
        epochs = sorted({epoch for event in many for epoch in _some_epochs(event)})
        names = [
            event["kind"] + (f" every {event['every']:,}" if event.get("every") else "")
            for event in many
        ]
        ax.plot(
            epochs,
            [1] * len(epochs),
            transform=ax.get_xaxis_transform(),
            linestyle="none",
            marker="|",
            markersize=9,
            markeredgewidth=0.6,
            color=GREY,
            label=_label("Events", names),
            gid=REFERENCE,
        )


def _some_epochs(event: Mapping[str, Any]) -> range:
    epochs = range(event["epoch"], event.get("until", event["epoch"]) + 1, event.get("every", 1))
    return epochs[:: 1 + len(epochs) // MOST_TICKS]


def _label(title: str, names: list[str]) -> str:
    return literal(f"{title}: {', '.join(dict.fromkeys(names))}", 70)
