"""The commands. Their imports are lazy, so that `--help` answers at once."""

import atexit
import gc
import json
import sys
import warnings
from pathlib import Path
from typing import Annotated, Any
lazy from importlib.metadata import version

import typer
from typer import Argument, Option

lazy from ...environments import InputError
lazy from ...policies import POLICIES
lazy from .. import study
lazy from ..dashboard import serve
lazy from ..definition.bundled import BUNDLED, locate, read_tables
lazy from ..definition.keys import parse_assignment
lazy from ..definition.scenario import Scenario
lazy from .inspection import inspect_file
lazy from .summary import print_results
lazy from .terminal import print_table, say

app = typer.Typer(
    help="Simulate advertising on social networks, and compare the policies that choose the ads.",
    epilog="Start with `adcascade run karate-club`, and open the report that it names.",
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

SCENARIO_HELP = "A TOML file, or a name from `adcascade list`."
EXIT_FAILED_CELLS, EXIT_BAD_INPUT, EXIT_INTERRUPTED = 1, 2, 130


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print("adcascade", version("adcascade"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
def run(
    scenario: Annotated[str, Argument(help=SCENARIO_HELP)],
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a dotted key to a TOML value."),
    ] = None,
    out: Annotated[Path | None, Option(help="The results folder [default: results/NAME].")] = None,
    workers: Annotated[int | None, Option(help="Local processes [default: all cores].")] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler instead.")
    ] = None,
) -> None:
    """Run a scenario, and write its results and report.

    The same command carries on after an interruption, and computes only what is new.

    \b
    adcascade run karate-club --set episodes=20 --set clicks.steps=1
    adcascade run study.toml --set 'policies=["shrinkage", "ab-test"]'
    """
    loaded = Scenario.load(scenario, **dict(map(parse_assignment, assignments or [])))
    out = out or Path("results", Path(scenario).stem)
    for cell in [cell for cell in loaded.cells if cell.objection][:10]:
        say(f"Skipping {cell.name}: {cell.objection}", error=True)
    try:
        results = study.run(loaded, out, workers=workers, scheduler=scheduler)
    except KeyboardInterrupt:
        say("Interrupted. What finished is saved, and the same command carries on.", error=True)
        raise typer.Exit(EXIT_INTERRUPTED) from None
    print_results(results)
    say(f"Results are in {out}; open {out / 'report.html'}")
    if results.failures:
        measures = sum("measure" in failure for failure in results.failures)
        if cells := len(results.failures) - measures:
            say(f"{cells} of {len(loaded.cells)} cells failed.", error=True)
        if measures:
            say("A measure failed, and is empty in the cells named above.", error=True)
        raise typer.Exit(EXIT_FAILED_CELLS)


@app.command("list")
def list_() -> None:
    """List the bundled scenarios and the policies."""
    titles = [(name, read_tables(path)[1]["title"]) for name, path in BUNDLED.items()]
    print_table("Scenarios", ["name", "what it is"], titles, text=2)
    summaries = [(name, (cls.__doc__ or "").splitlines()[0]) for name, cls in POLICIES.items()]
    print_table("Policies", ["name", "what it does"], summaries, text=2)


@app.command()
def show(name: Annotated[str, Argument(help="A bundled scenario.")]) -> None:
    """Print a bundled scenario's TOML, to start your own from."""
    print(read_tables(locate(name))[0], end="")


@app.command()
def inspect(
    file: Annotated[Path, Argument(help="An edge list, a graph file, or a log of clicks.")],
    edges: Annotated[
        str | None,
        Option(metavar="follows|influences|mutual", help='What a row "a b" says that a does to b.'),
    ] = None,
    columns: Annotated[
        str | None,
        Option(
            metavar="A,B",
            help="The columns of a and b: names, or positions from 1. For a log: ad=A,clicks=B,...",
        ),
    ] = None,
    separator: Annotated[
        str | None, Option(help='What stands between values: one sign, "tab" or "space".')
    ] = None,
    skip: Annotated[int | None, Option(help="The number of lines to pass over first.")] = None,
    weight: Annotated[
        str | None, Option(help='The column or attribute of the weights, or "none".')
    ] = None,
    ads: Annotated[
        int | None, Option(help="The ads to estimate memory for [default: 100].")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what a network file or a log holds, before any run."""
    facts, print_facts = inspect_file(file, edges, columns, separator, skip, weight, ads)
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        print_facts(facts)


@app.command()
def report(folder: Annotated[Path, Argument(metavar="DIR", help="A results folder.")]) -> None:
    """Build the report and figures again from stored results."""
    say(f"Wrote {study.write_report(folder)}")


@app.command()
def explore(
    scenario: Annotated[str | None, Argument(help=SCENARIO_HELP)] = None,
    port: Annotated[int, Option(min=1, max=65535, help="The port, on localhost.")] = 8765,
    browser: Annotated[bool, Option(help="Whether to open a browser.")] = True,
) -> None:
    """Watch a live model in the browser."""
    serve(scenario, port, browser)


def main() -> None:
    # Imports make millions of lasting objects. Searching them for garbage would take a second.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    warnings.showwarning = _show_warning
    try:
        app()
    except ValueError as error:
        if not isinstance(error, InputError):
            raise
        say(f"Error: {error}", error=True)
        sys.exit(EXIT_BAD_INPUT)


def _show_warning(message: Any, *args: Any, **keywords: Any) -> None:
    say(f"Warning: {message}", error=True)
