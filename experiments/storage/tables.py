"""Turns a journal into the tables of a results folder, a few cells at a time."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...environments.engine.ledger import CURVES, MEASURES, checkpoints
from ..definition.cell import INFLUENCER_COLUMNS, Cell
from ..definition.scenario import Scenario
from ..results import FAILED, NOT_APPLICABLE, OK
from ..running.jobs import Failure
from ..statistics import holm, mean_and_ci95, p_values
from .folder import Folder
from .references import reference_values, theorem_bound

ROWS_PER_GROUP = 100_000
_COUNTS = ("clicks", "impressions", "cascade_clicks")
_BANDED = [column for name in CURVES for column in (name, f"{name}_ci95")]
_COLUMNS = {
    "episodes": {
        "episode": "int64",
        **{name: "int64" if name in _COUNTS else "float64" for name in MEASURES},
    },
    "curves": {"epoch": "int64", **dict.fromkeys([*_BANDED, "bound"], "float64")},
    "influencers": {"episode": "int64", **INFLUENCER_COLUMNS},
    "comparisons": {
        "other": "string",
        "measure": "string",
        **dict.fromkeys(["difference", "difference_ci95", "p_value", "p_holm"], "float64"),
        "significant": "bool",
    },
}


def column_for(key: str) -> str:
    """A swept key's column, which must not take the name of a measure."""
    return f"{key}_setting" if key in ("clicks", "episodes") else key


def write_tables(scenario: Scenario, folder: Folder, failures: Mapping[Cell, Failure]) -> None:
    cells = scenario.cells
    index = pa.table(
        {
            **{
                column_for(k): [cell.point.values[k] for cell in cells]
                for k in scenario.sweep.labels
            },
            "policy": [cell.policy.label for cell in cells],
        }
    )
    summary = []
    with ExitStack() as stack:
        tables = {name: stack.enter_context(_table(folder, name, index)) for name in _COLUMNS}
        for _, at_point in itertools.groupby(enumerate(cells), lambda pair: pair[1].point):
            samples = {}
            for number, cell in at_point:
                row: dict[str, Any] = {
                    "episodes": 0,
                    **dict.fromkeys([*_BANDED, *MEASURES], np.nan),
                }
                if cell.objection:
                    row |= {"status": NOT_APPLICABLE, "note": cell.objection}
                elif failure := failures.get(cell):
                    row |= {"status": FAILED, "note": f"episode {failure.episode}: {failure.error}"}
                else:
                    samples[number], measured = _add_cell(cell, number, folder, tables)
                    row |= {"status": OK, "note": "", **measured}
                summary.append(row | reference_values(scenario, cell))
            _add_comparisons(samples, cells, tables["comparisons"])
    frame = pd.concat([index.to_pandas(), pd.DataFrame(summary)], axis=1)
    with folder.writing("summary.parquet") as path:
        frame.to_parquet(path, index=False)
    for name in ("summary", "comparisons"):
        with folder.writing(f"{name}.csv") as path:
            _inert(pd.read_parquet(folder.path / f"{name}.parquet")).to_csv(path, index=False)


class _Table:
    """Rows for one Parquet file, each of which starts with its cell's row of `index`."""

    def __init__(self, writer: pq.ParquetWriter, index: pa.Table) -> None:
        self.writer = writer
        self.index = index
        self.parts: list[list[Any]] = []
        self.rows = 0

    def add(self, cells: np.ndarray, *columns: Any) -> None:
        self.parts.append([cells, *columns])
        self.rows += len(cells)
        if self.rows >= ROWS_PER_GROUP:
            self.flush()

    def flush(self) -> None:
        if self.rows:
            cells, *columns = map(np.concatenate, zip(*self.parts, strict=True))
            kinds = self.writer.schema.types[self.index.num_columns :]
            own = [
                pa.array(c, from_pandas=True).cast(k) for c, k in zip(columns, kinds, strict=True)
            ]
            arrays = [*self.index.take(cells).columns, *own]
            self.writer.write_table(pa.Table.from_arrays(arrays, schema=self.writer.schema))
        self.parts, self.rows = [], 0


@contextmanager
def _table(folder: Folder, name: str, index: pa.Table) -> Iterator[_Table]:
    schema = pa.schema([*index.schema, *_COLUMNS[name].items()])
    with folder.writing(f"{name}.parquet") as path, pq.ParquetWriter(path, schema) as writer:
        table = _Table(writer, index)
        yield table
        table.flush()


def _add_cell(
    cell: Cell, number: int, folder: Folder, tables: dict[str, _Table]
) -> tuple[np.ndarray, dict[str, Any]]:
    """Add a cell's rows. Returns its totals by episode, and its part of the summary."""
    count = cell.point.episodes
    totals = np.full((count, len(MEASURES)), np.nan)
    own: dict[str, list[float]] = {}
    for episode, (measured, extra, influencers) in enumerate(
        folder.journal.episodes(cell.key, count)
    ):
        totals[episode] = measured
        for name, value in extra.items():
            own.setdefault(name, []).append(value)
        if influencers:
            rows = np.array([[number, episode, *row] for row in influencers], object)
            tables["influencers"].add(rows[:, 0].astype(int), *rows.T[1:])
    tables["episodes"].add(np.full(count, number), np.arange(count), *totals.T)

    epochs, curves = checkpoints(cell.point.setting.epochs), folder.journal.curves(cell.key, count)
    banded = np.stack([curves.mean, curves.ci95], axis=2).reshape(len(epochs), -1)
    theorem, bound = theorem_bound(cell, epochs) or (None, np.full(len(epochs), np.nan))
    tables["curves"].add(np.full(len(epochs), number), epochs, *banded.T, bound)

    means, widths = mean_and_ci95(totals)
    row: dict[str, Any] = {"episodes": count, **dict(zip(MEASURES, means, strict=True))}
    row |= {f"{name}_ci95": width for name, width in zip(CURVES, widths, strict=False)}
    row |= {"bound": bound[-1], "theorem": theorem} if theorem else {}
    taken = {*row, "policy", "status", "note", *map(column_for, cell.point.values)}
    row |= {f"policy_{k}" if k in taken else k: np.mean(values) for k, values in own.items()}
    return totals, row


def _add_comparisons(samples: dict[int, np.ndarray], cells: list[Cell], table: _Table) -> None:
    """Every pair at one point. Holm's family is those pairs, for one measure."""
    pairs = list(itertools.combinations(samples, 2))
    if not pairs:
        return
    paired = [mean_and_ci95((samples[a] - samples[b])[:, : len(CURVES)]) for a, b in pairs]
    means, widths = np.array(paired).swapaxes(0, 1)
    p = p_values(means, widths, len(samples[pairs[0][0]]))
    adjusted = holm(p)
    table.add(
        np.repeat([first for first, _ in pairs], len(CURVES)),
        np.repeat(
            np.array([cells[second].policy.label for _, second in pairs], object), len(CURVES)
        ),
        np.tile(np.array(CURVES, object), len(pairs)),
        *(column.ravel() for column in (means, widths, p, adjusted, adjusted < 0.05)),
    )


def _inert(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""

    def as_text(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{value}" if is_formula else value

    text = frame.select_dtypes(exclude=["number", "bool"]).columns
    return frame.assign(**{name: frame[name].map(as_text) for name in text}).rename(columns=as_text)
