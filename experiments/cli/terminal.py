"""What the command line prints. Users' text is never read as markup."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

from ..wording import MEASURE_NAMES, estimate, number

if TYPE_CHECKING:
    from ..results import Results

MOST_ROWS = 200


def say(text: str, error: bool = False) -> None:
    _console(error).print(_printable(text), soft_wrap=True)


def print_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[Any]], text: int
) -> None:
    """The first `text` columns hold words, and the rest numbers."""
    columns = (
        Column(_printable(name), justify="left" if index < text else "right", overflow="fold")
        for index, name in enumerate(header)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*(_printable(str(entry)) for entry in row))
    console = _console()
    console.print(_printable(title), style="bold")
    console.print(table, "")


def print_results(results: "Results") -> None:
    """A table for each measure that has published values, or else one for all measures."""
    rows: list[Any] = results.summary.head(MOST_ROWS).to_dict("records")
    keys = [*results.swept, "policy"]
    published = [name for name in MEASURE_NAMES if f"published_{name}" in results.summary]
    for position, name in enumerate(published, 1):
        body = [
            [*map(row.get, keys), _estimate(row, name), number(row[f"published_{name}"])]
            for row in rows
        ]
        title = f"Table {position}: {MEASURE_NAMES[name]}"
        print_table(title, [*keys, "mean ± 95%", "paper"], body, len(keys))
    if not published:
        bound = ["bound"] if "bound" in results.summary else []
        body = [
            [
                *map(row.get, keys),
                *(_estimate(row, name) for name in MEASURE_NAMES),
                *(number(row[b]) for b in bound),
            ]
            for row in rows
        ]
        title = f"{results.study['title']} (means ± 95% intervals)"
        print_table(title, [*keys, *MEASURE_NAMES.values(), *bound], body, len(keys))
    if len(results.summary) > MOST_ROWS:
        say(f"That was {MOST_ROWS} of {len(results.summary):,} rows; summary.csv has all.")
    notes = {
        (row["policy"], row.get(column)) for row in rows for column in ("note", "published_note")
    }
    for policy, note in sorted(pair for pair in notes if isinstance(pair[1], str) and pair[1]):
        say(f"{policy}: {note}")


def _estimate(row: Mapping[str, Any], measure: str) -> str:
    if row["status"] != "ok":
        return row["status"]
    return estimate(row[measure], row[f"{measure}_ci95"]).replace("\N{NO-BREAK SPACE}", " ")


def _printable(text: str) -> str:
    """Control characters could drive the terminal, so they are spelled out."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)


def _console(error: bool = False) -> Console:
    console = Console(stderr=error, markup=False, highlight=False, emoji=False)
    if isinstance(console.file, io.TextIOWrapper):  # cp1252 cannot write every id
        console.file.reconfigure(errors="backslashreplace")
    if not console.is_terminal:
        console.width = 200
    return console
