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

INCHES_WIDE = 9.0
_STYLE = {
    "figure.dpi": 200,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
}


class Sheet(NamedTuple):
    name: str
    caption: str
    inches_wide: float
    png: bytes
    pdf: bytes


@contextmanager
def house_style() -> Iterator[None]:
    """The same figures, whatever the user's own Matplotlib settings."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The font lacks some scripts. The page's tables show such labels in full.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def panels(count: int, columns: int, inches_high: float = 2.7) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    size = (INCHES_WIDE if columns > 1 else 6.0, rows * inches_high + 0.4)
    figure = Figure(size, layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.06))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def grid(count: int) -> tuple[Figure, list[Axes]]:
    """Panels that are alike, in rows of up to three."""
    columns = 2 if count == 4 else min(count, 3)
    return panels(count, columns, 2.4 if columns == 3 else 3.0)


def finish(figure: Figure, name: str, caption: str) -> Sheet:
    plots.legend(figure)
    # The ligature in "Influencer" would embed the font twice, which is the slowest part of a PDF.
    for text in figure.findobj(Text):
        text.set_fontfeatures(["-liga"])
    # Laid out once, here, since saving would otherwise draw everything twice for each format.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    return Sheet(name, caption, figure.get_figwidth(), png.getvalue(), pdf.getvalue())


def file_name(*parts: str) -> str:
    return "-".join(re.sub(r"[\W_]+", "-", part).lower()[-60:] for part in parts)
