"""The report: one page that works offline, and its figures as files."""

from collections.abc import Iterator

from ...environments.support.garbage import making_lasting_objects
from ..results import Results
from .figures import curve_figures, depth_figures, network_figures, trade_off_figures
from .outline import Outline
from .page import render_page
from .sheets import PAGE, PHONE, finish, house_style
from .sweep_figures import sweep_figures
from .winners import winner_figures

__all__ = ["report_files"]

_SECTIONS = {
    "winners": winner_figures,
    "curves": curve_figures,
    "sweep": sweep_figures,
    "trade_off": trade_off_figures,
    "depths": depth_figures,
    "network": network_figures,
}


def report_files(results: Results) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file. The same results always give the same bytes."""
    outline = Outline(results)
    with house_style(), making_lasting_objects():
        sheets = {
            name: list(map(finish, draw(outline, PAGE), draw(outline, PHONE), strict=True))
            for name, draw in _SECTIONS.items()
        }
    names: set[str] = set()
    for section in sheets.values():
        for place, sheet in enumerate(section):
            while sheet.name in names:  # Measures and keys may differ only in their punctuation.
                section[place] = sheet = sheet._replace(name=f"{sheet.name}-2")
            names.add(sheet.name)
            yield f"figures/{sheet.name}.png", sheet.png
            yield f"figures/{sheet.name}.pdf", sheet.pdf
    yield "report.html", render_page(outline, sheets).encode(errors="replace")
