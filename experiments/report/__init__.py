"""The report: one page that works offline, and its figures as files."""

from collections.abc import Iterator

from ..results import Results
from .figures import curve_sheets, depth_sheets, network_sheets, trade_off_sheets
from .outline import Outline
from .page import render_page
from .sheets import house_style
from .sweep_figures import sweep_sheets

__all__ = ["report_files"]


def report_files(results: Results) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file. The same results always give the same bytes."""
    outline = Outline(results)
    with house_style():
        sheets = {
            "curves": list(curve_sheets(outline)),
            "sweep": list(sweep_sheets(outline)),
            "trade_off": list(trade_off_sheets(outline)),
            "depths": list(depth_sheets(outline)),
            "network": list(network_sheets(outline)),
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
