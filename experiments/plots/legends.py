"""One legend for a whole figure, outside its axes."""

from typing import Any, Literal

from matplotlib.figure import Figure

REFERENCE = "reference"  # The `gid` of a line that is no policy's: a bound or an event.


def legend(figure: Figure) -> None:
    """Name the policies above the axes, and bounds and events below. Needs constrained layout."""
    entries = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    references = {label: line for label, line in entries.items() if line.get_gid() == REFERENCE}
    policies = {label: line for label, line in entries.items() if label not in references}
    _add(figure, policies, "outside upper center")
    _add(figure, references, "outside lower center")


def _add(
    figure: Figure,
    entries: dict[str, Any],
    place: Literal["outside upper center", "outside lower center"],
) -> None:
    if entries:
        inches_each = 0.55 + 0.065 * max(
            len(line) for label in entries for line in label.split("\n")
        )
        rows = -(-len(entries) // max(1, int(figure.get_figwidth() / inches_each)))
        columns = -(-len(entries) // rows)
        figure.legend(
            entries.values(), entries, loc=place, ncols=columns, frameon=False, fontsize=9
        )
