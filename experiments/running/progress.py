"""The progress bar, on a terminal or in a notebook."""

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TimeRemainingColumn,
)


def progress_bar(wanted: bool) -> Progress:
    console = Console(stderr=True)
    columns = (SpinnerColumn(), "{task.description}", BarColumn(), TaskProgressColumn())
    return Progress(
        *columns,
        TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not (wanted and (console.is_terminal or console.is_jupyter)),
    )
