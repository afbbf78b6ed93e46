"""Marks events on a plot over epochs: lines for a few, and ticks along the top for many."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes

from .legends import REFERENCE
from .style import GREY, INK, inches, literal

Events = Sequence[Mapping[str, Any]]
"""As `Event.describe` gives them."""

MOST_LINES = 12
# More ticks than this merge into a band, and so look the same.
MOST_TICKS = 600
_DASHES = {"redraw": "-", "scale": "--", "pause": ":", "resume": "-."}
_TICKS = {"redraw": "|", "scale": "1", "pause": "x", "resume": "+"}
_OTHER_DASHES, _OTHER_TICK = (0, (8, 2, 1, 2, 1, 2)), "."
_BADGE_INCHES = 0.19


def event_numbers(events: Events) -> dict[int, int]:
    """The epochs that get a line, each with its number in order of time."""
    epochs = sorted({event["epoch"] for event in events if not event.get("every")})
    return {epoch: n for n, epoch in enumerate(epochs, 1)} if len(epochs) <= MOST_LINES else {}


def mark_events(ax: Axes, events: Events) -> None:
    numbers = event_numbers(events)
    kinds: dict[int, list[str]] = {epoch: [] for epoch in numbers}
    ticked: dict[str, list[Mapping[str, Any]]] = {}
    for event in sorted(events, key=lambda event: event["epoch"]):
        if numbers and not event.get("every"):
            kinds[event["epoch"]].append(event["kind"])
        else:
            ticked.setdefault(event["kind"], []).append(event)
    line: dict[str, Any] = {"color": GREY, "gid": REFERENCE}
    for epoch, own in kinds.items():
        label = f"{numbers[epoch]}: {_listed(own)} at epoch {epoch:,}"
        dashes = _DASHES.get(own[0], _OTHER_DASHES)
        ax.axvline(epoch, linestyle=dashes, linewidth=0.9, zorder=1, label=label, **line)
    for row, (kind, alike) in enumerate(ticked.items()):
        epochs = sorted({epoch for event in alike for epoch in _some_epochs(event)})
        names = [kind + (f" every {e['every']:,}" if e.get("every") else "") for e in alike]
        ax.plot(
            epochs,
            [0.98 - 0.05 * (row % 5)] * len(epochs),
            transform=ax.get_xaxis_transform(),
            linestyle="none",
            marker=_TICKS.get(kind, _OTHER_TICK),
            markersize=5,
            markeredgewidth=0.7,
            label=_listed(names),
            **line,
        )


def number_events(ax: Axes, events: Events) -> None:
    """Put its number on each line. Those that would touch step down."""
    room = ax.get_xlim()[1] * _BADGE_INCHES / inches(ax)[0]
    last_in_row: dict[int, int] = {}
    for epoch, number in event_numbers(events).items():
        row = next(r for r in range(MOST_LINES) if epoch - last_in_row.get(r, -room) >= room)
        last_in_row[row] = epoch
        ax.annotate(
            str(number),
            (epoch, 1),
            (0, -13 - 12 * row),
            xycoords=ax.get_xaxis_transform(),
            textcoords="offset points",
            color=INK,
            fontsize=7.5,
            horizontalalignment="center",
            verticalalignment="center",
            bbox={"boxstyle": "circle,pad=0.2", "fc": "white", "ec": GREY, "linewidth": 0.6},
            in_layout=False,
        )


def _some_epochs(event: Mapping[str, Any]) -> range:
    epochs = range(event["epoch"], event.get("until", event["epoch"]) + 1, event.get("every", 1))
    return epochs[:: 1 + len(epochs) // MOST_TICKS]


def _listed(names: list[str]) -> str:
    return literal(", ".join(dict.fromkeys(names)), 32)
