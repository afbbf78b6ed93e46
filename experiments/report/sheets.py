"""A figure of several panels, and its files."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from .. import plots

_STYLE = {
    "figure.dpi": 200,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}


class Paper(NamedTuple):
    """Each figure is drawn for a page, and again in one column for a phone."""

    inches_wide: float
    most_columns: int

    def panels(
        self, count: int, columns: int, inches_high: float = 2.7
    ) -> tuple[Figure, list[Axes]]:
        columns = min(columns, self.most_columns)
        rows = -(-count // columns)
        size = (
            self.inches_wide if columns > 1 else min(self.inches_wide, 6.0),
            rows * inches_high + 0.4,
        )
        figure = Figure(size, layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.06))
        return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]

    def grid(self, count: int) -> tuple[Figure, list[Axes]]:
        """Panels that are alike, in rows of up to three."""
        columns = 2 if count == 4 else min(count, 3)
        return self.panels(count, columns, 2.4 if columns == 3 else 3.0)


PAGE, PHONE = Paper(9.0, 3), Paper(4.0, 1)


class Drawing(NamedTuple):
    figure: Figure
    name: str
    caption: str


class Sheet(NamedTuple):
    name: str
    caption: str
    inches_wide: float
    png: bytes
    pdf: bytes
    phone_png: bytes


@contextmanager
def house_style() -> Iterator[None]:
    """The same figures, whatever the user's own Matplotlib settings."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The font lacks some scripts. The page's tables show such labels in full.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def finish(for_page: Drawing, for_phone: Drawing) -> Sheet:
    figure, narrow = _laid_out(for_page.figure), _laid_out(for_phone.figure)
    png, pdf, phone_png = io.BytesIO(), io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    narrow.savefig(phone_png, format="png", pil_kwargs={"compress_level": 3})
    files = (file.getvalue() for file in (png, pdf, phone_png))
    return Sheet(for_page.name, for_page.caption, figure.get_figwidth(), *files)


def _laid_out(figure: Figure) -> Figure:
    plots.legend(figure)
    # A long legend would otherwise take its room from the panels.
    rows = sum(legend.get_window_extent().height for legend in figure.legends) / figure.dpi
    figure.set_figheight(figure.get_figheight() + max(0, rows - 0.4))
    # The ligature in "Influencer" would embed the font twice, which is the slowest part of a PDF.
    for text in figure.findobj(Text):
        text.set_fontfeatures(["-liga"])
    # Laid out once, here, since saving would otherwise draw everything twice for each format.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    return figure


def file_name(*parts: str) -> str:
    return "-".join(re.sub(r"[\W_]+", "-", part).lower()[-60:] for part in parts)
