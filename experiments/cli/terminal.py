"""What the command line prints. Users' text is never read as markup."""

import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table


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
