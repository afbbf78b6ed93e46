"""Where in a sweep the lead passes from one policy to another."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ..plots.heat import in_order, name_cells
from ..plots.style import GREY, Look, inches, literal, looks
from ..wording import as_text
from .outline import Outline
from .sheets import Drawing, Paper
from .verdict import judge

Contest = dict[str, Any]
_TIE = Look(GREY, "-", "_")


class Handover(NamedTuple):
    """Neighbours along `key`, ties and gaps aside, with different winners."""

    key: str
    held: dict[str, Any]
    before: Contest
    after: Contest

    @property
    def have_met(self) -> bool:
        """Whether both winners have results at both points."""
        before, after = self.before, self.after
        return after["policy"] in before["field"] and before["policy"] in after["field"]

    @property
    def is_clear(self) -> bool:
        """Whether each winner is significantly ahead of the other at its own point."""
        before, after = self.before, self.after
        is_close = after["policy"] in before["rivals"] or before["policy"] in after["rivals"]
        return self.have_met and not is_close


def handovers(outline: Outline, contests: list[Contest]) -> list[Handover]:
    """The clear ones come first."""
    found = []
    for key in outline.varied:
        others = [other for other in outline.varied if other != key]
        place = {value: n for n, value in enumerate(in_order(outline.results, key))}
        lines: dict[tuple[Any, ...], list[Contest]] = {}
        for row in sorted(contests, key=lambda row: place[row[key]]):
            if row["lead"]:
                lines.setdefault(tuple(row[other] for other in others), []).append(row)
        found += [
            Handover(key, dict(zip(others, held, strict=True)), before, after)
            for held, line in lines.items()
            for before, after in itertools.pairwise(line)
            if before["policy"] != after["policy"]
        ]
    return sorted(found, key=lambda handover: not handover.is_clear)


def winner_figures(outline: Outline, paper: Paper) -> Iterator[Drawing]:
    """A cell for every point: the key with most values across, and all the others down."""
    contests = judge(outline, outline.ranked_by).contests
    if len({row["policy"] for row in contests if row["lead"]}) < 2:
        return
    values = {key: in_order(outline.results, key) for key in outline.varied}
    across = max(values, key=lambda key: len(values[key]))
    columns = values.pop(across)
    rows = list(itertools.product(*values.values()))
    slanted = 0.045 * max(len(literal(column, 28)) for column in columns)
    figure, [ax] = paper.panels(1, 1, slanted + min(7.0, 0.8 + 0.4 * len(rows)))
    figure.set_figwidth(paper.inches_wide)
    xs, ys = ({value: n for n, value in enumerate(along)} for along in (columns, rows))
    cells = {(xs[row[across]], ys[tuple(map(row.get, values))]): row for row in contests}
    _draw_winners(ax, cells, (len(columns), len(rows)), looks(outline.policies))
    name_cells(ax, columns, [", ".join(map(as_text, row)) for row in rows])
    ax.set(xlabel=literal(across), ylabel="\n".join(map(literal, values)))
    caption = f"The best policy by {outline.ranked_by.words} at each point."
    if any(row["rivals"] for row in contests):
        caption += " A hollow mark on a pale cell is not significantly ahead of all the others."
    if len(cells) < len(columns) * len(rows):
        caption += " A blank cell has fewer than two policies to compare."
    yield Drawing(figure, "winners", caption)


def _draw_winners(
    ax: Axes, cells: dict[tuple[int, int], Contest], shape: tuple[int, int], look: dict[str, Look]
) -> None:
    groups: dict[tuple[str | None, bool], list[tuple[int, int]]] = {}
    for place, row in cells.items():
        winner = row["policy"] if row["lead"] else None
        groups.setdefault((winner, not row["rivals"]), []).append(place)
    room = 72 * min(np.divide(inches(ax), shape))
    tints = np.zeros((*shape[::-1], 4))
    for policy in [*look, None]:
        colour, _, marker = _TIE if policy is None else look[policy]
        label = "a tie" if policy is None else literal(policy)
        style: dict[str, Any] = {"color": colour, "marker": marker, "linestyle": "none"}
        for is_clear in (True, False):
            if places := groups.get((policy, is_clear)):
                x, y = np.transpose(places)
                tints[y, x] = to_rgba(colour, 0.4 if is_clear else 0.12)
                fill = colour if is_clear else "white"
                ax.plot(x, y, markersize=min(8, 0.6 * room), markerfacecolor=fill, **style)
        if groups.keys() & {(policy, True), (policy, False)}:
            ax.plot([], [], label=label, **style)
    edges = (np.arange(size + 1) - 0.5 for size in shape)
    ax.pcolormesh(*edges, tints, edgecolors="white", linewidth=1 if room > 8 else 0, zorder=0)
    ax.set(xlim=(-0.5, shape[0] - 0.5), ylim=(shape[1] - 0.5, -0.5))
