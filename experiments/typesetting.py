"""One measure of a study as a table in LaTeX or Markdown. Users' text stays text."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from ..environments.engine.measures import Measure
from ..environments.support.errors import InputError, suggest
from .wording import NOTHING, as_text, measured, one_line

_LATEX = {
    **{sign: f"\\{sign}" for sign in "_%&#${}"},
    # After the end of a row, these would be read as its options.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "\N{NO-BREAK SPACE}": " ",
    "±": r"$\pm$",
    "\N{MINUS SIGN}": "$-$",
    NOTHING: "--",
}


class Entry(NamedTuple):
    text: str
    is_best: bool = False


def typeset(summary: pd.DataFrame, swept: list[str], measure: Measure, format: str) -> str:
    if (write := _FORMATS.get(str(format).lower())) is None:
        raise InputError(f"unknown format {format!r}; {suggest(str(format), _FORMATS)}")
    points: dict[tuple[Any, ...], list[Any]] = {}
    for row in summary.to_dict("records"):
        points.setdefault(tuple(row[key] for key in swept), []).append(row)
    if swept:
        policies = list(dict.fromkeys(summary["policy"]))
        header, rows = [*swept, *policies], []
        for values, cells in points.items():
            entries = _entries(cells, measure)
            place = [Entry(as_text(value)) for value in values]
            rows.append(place + [entries.get(policy, Entry(NOTHING)) for policy in policies])
    else:
        header = ["Policy", measure.label]
        rows = [[Entry(policy), entry] for policy, entry in _entries(points[()], measure).items()]
    return write([list(map(Entry, header)), *rows], len(swept) or 1)


def _entries(cells: list[Any], measure: Measure) -> dict[str, Entry]:
    """The policies at one point."""
    means = [cell[measure.name] for cell in cells if not math.isnan(cell[measure.name])]
    is_contest = measure.higher_is_better is not None and len(means) > 1
    best = (max if measure.higher_is_better else min)(means) if is_contest else None
    return {
        cell["policy"]: Entry(
            measured(cell, measure).replace("-", "\N{MINUS SIGN}"), cell[measure.name] == best
        )
        for cell in cells
    }


def _latex(rows: list[list[Entry]], text_columns: int) -> str:
    """A `tabular` that needs no package."""

    def cell(entry: Entry) -> str:
        text = re.sub("-(?=-)", "-\0", one_line(entry.text)).translate(str.maketrans(_LATEX))
        text = text.replace("\0", "{}")  # Two hyphens would make a dash.
        return rf"\textbf{{{text}}}" if entry.is_best else text

    header, *body = (" & ".join(map(cell, row)) + r" \\" for row in rows)
    columns = "l" * text_columns + "r" * (len(rows[0]) - text_columns)
    rule = r"\hline"
    lines = [rf"\begin{{tabular}}{{{columns}}}", rule, header, rule, *body, rule, r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _markdown(rows: list[list[Entry]], text_columns: int) -> str:
    def cell(entry: Entry) -> str:
        text = re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", one_line(entry.text))
        text = text.replace("\N{NO-BREAK SPACE}", " ")
        return f"**{text}**" if entry.is_best else text

    header, *body = (f"| {' | '.join(map(cell, row))} |" for row in rows)
    rule = "|" + "---|" * text_columns + "--:|" * (len(rows[0]) - text_columns)
    return "\n".join([header, rule, *body]) + "\n"


_FORMATS: dict[str, Callable[[list[list[Entry]], int], str]] = {
    "latex": _latex,
    "markdown": _markdown,
}
