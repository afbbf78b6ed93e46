"""What `adcascade run` prints of its results."""

from collections.abc import Mapping
from typing import Any

from ...environments.engine.measures import CURVES, MEASURES, Measure
from .. import log_wording
from ..results import Results
from ..wording import matching, measured, number, percent
from .terminal import print_table, say

MOST_ROWS, MOST_ADDED = 200, 6


def print_results(results: Results) -> None:
    """A table for each measure that has published values, or else one for all. Then any others."""
    rows: list[Any] = results.summary.head(MOST_ROWS).to_dict("records")
    keys = [*results.swept, "policy"]
    summary = results.summary
    published = [measure for measure in CURVES if f"published_{measure.name}" in summary]
    for position, measure in enumerate(published, 1):
        body = [
            [*map(row.get, keys), _measured(row, measure), number(row[f"published_{measure.name}"])]
            for row in rows
        ]
        title = f"Table {position}: {measure.label}"
        print_table(title, [*keys, "mean ± 95%", "published"], body, len(keys))
    added = [m for m in results.measures.values() if m.name not in MEASURES]
    added = [measure for measure in added if measure.higher_is_better is not None][:MOST_ADDED]
    bound = ["bound"] * ("bound" in summary)
    tables = [] if published else [(list(CURVES), bound)]
    if tables and len(added) == 1:  # A lift, say, fits beside the others.
        tables = [([*CURVES, *added], bound)]
    elif added:
        tables.append((added, []))
    for measures, others in tables:
        body = [
            [
                *map(row.get, keys),
                *(_measured(row, measure) for measure in measures),
                *(number(row[column]) for column in others),
            ]
            for row in rows
        ]
        title = f"{results.study['title']} (means ± 95% intervals)"
        print_table(title, [*keys, *(m.label for m in measures), *others], body, len(keys))
    if len(results.summary) > MOST_ROWS:
        say(f"That was {MOST_ROWS} of {len(results.summary):,} rows; summary.csv has all.")
    if results.value_error:
        say(f"Sampled values have a standard error of up to {percent(results.value_error)}.")
    if gaps := matching(results.study["points"]):
        say(gaps)
    _print_logs(results.study["points"])
    notes = {
        (row["policy"], row.get(column)) for row in rows for column in ("note", "published_note")
    }
    for policy, note in sorted(pair for pair in notes if isinstance(pair[1], str) and pair[1]):
        say(f"{policy}: {note}")


def _print_logs(points: list[Any]) -> None:
    if log_wording.has_wide_intervals(points):
        say(log_wording.INTERVALS)
    for log in log_wording.distinct(points, "log"):
        say(log_wording.holdout(log))
    for caution in log_wording.all_cautions(points):
        say(caution)


def _measured(row: Mapping[str, Any], measure: Measure) -> str:
    return measured(row, measure).replace("\N{NO-BREAK SPACE}", " ")
