"""Turns a journal into the tables of a results folder, a point of the sweep at a time."""

import itertools
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...environments.engine.ledger import checkpoints
from ...environments.engine.measures import CLICKS, CURVES, LIFT, MEASURES
from ..definition.cell import Cell
from ..definition.scenario import Scenario
from ..results import FAILED, NOT_APPLICABLE, OK
from ..running.outcome import Failure
from ..statistics import RunningMean, holm, lift, mean_and_ci95, paired_test
from .columns import Columns, banded, column_for
from .folder import Folder
from .journal import Journal
from .references import reference_values, theorem_bound
from .writers import Rows, copy_to_csv, parquet_rows


def write_tables(
    scenario: Scenario, folder: Folder, columns: Columns, failures: Mapping[Cell, Failure]
) -> None:
    cells = scenario.cells
    swept = {column_for(k): [cell.point.values[k] for cell in cells] for k in scenario.sweep.labels}
    index = pa.table({**swept, "policy": [cell.policy.label for cell in cells]})
    names = [*banded(CURVES), *MEASURES, *banded(columns.added)]
    summary: list[dict[str, Any]] = [{"episodes": 0, **dict.fromkeys(names, np.nan)} for _ in cells]
    with ExitStack() as stack:
        rows = {
            name: stack.enter_context(parquet_rows(folder, name, index, types))
            for name, types in columns.types().items()
        }
        tables = _Tables(cells, folder.journal, columns, rows, summary)
        for _, at_point in itertools.groupby(enumerate(cells), lambda pair: pair[1].point):
            samples = {}
            for number, cell in at_point:
                row = summary[number]
                if cell.objection:
                    row |= {"status": NOT_APPLICABLE, "note": cell.objection}
                elif failure := failures.get(cell):
                    row |= {"status": FAILED, "note": _note(failure)}
                else:
                    faults = columns.faults.get(cell, {}).values()
                    row |= {"status": OK, "note": "; ".join(map(_note, faults))}
                    samples[number] = tables.add_episodes(number)
                    tables.add_curves(number)
                row |= reference_values(scenario, cell)
            tables.add_comparisons(samples)
            tables.add_lifts(samples)
    frame = pd.concat([index.to_pandas(), pd.DataFrame(summary)], axis=1)
    with folder.writing("summary.parquet") as path:
        frame.to_parquet(path, index=False)
    for name in ("summary", "comparisons"):
        copy_to_csv(folder, name)


def _bands(table: RunningMean, widening: float) -> list[np.ndarray]:
    """Each column's mean, and then its interval."""
    pairs = zip(table.mean.T, widening * table.ci95.T, strict=True)
    return [band for pair in pairs for band in pair]


def _note(failure: Failure) -> str:
    return f"episode {failure.episode}: {failure.error}"


@dataclass
class _Tables:
    """A cell goes by its `number`. Its sample is its episodes by `columns.by_episode`."""

    cells: list[Cell]
    journal: Journal
    columns: Columns
    rows: dict[str, Rows]
    summary: list[dict[str, Any]]

    def add_episodes(self, number: int) -> np.ndarray:
        cell, measures = self.cells[number], self.columns.by_episode
        count, faults = cell.point.episodes, self.columns.faults.get(cell, {})
        places = {column: place for place, column in enumerate(self.columns.own, len(MEASURES))}
        sample = np.full((count, len(measures)), np.nan)
        for episode, (totals, own, influencers) in enumerate(
            self.journal.episodes(self.columns.keys[cell], count)
        ):
            sample[episode, : len(MEASURES)] = totals
            for label, name, value in own:
                if label not in faults:
                    sample[episode, places[label, name]] = value
            if influencers:
                rows = np.array([[number, episode, *row] for row in influencers], object)
                self.rows["influencers"].add(rows[:, 0].astype(int), *rows.T[1:])
        self.rows["episodes"].add(np.full(count, number), np.arange(count), *sample.T)

        row = self.summary[number]
        row["episodes"] = count
        means, widths = mean_and_ci95(sample, cell.point.widening)
        for measure, mean, width in zip(measures, means, widths, strict=True):
            row[measure.name] = mean
            if measure.ci95 in row:
                row[measure.ci95] = width
        return sample

    def add_curves(self, number: int) -> None:
        cell = self.cells[number]
        epochs = checkpoints(cell.point.setting.epochs)
        tally = self.journal.tally(self.columns.keys[cell], cell.point.episodes)
        widening = cell.point.widening
        bands = _bands(tally.curves, widening)
        for column in self.columns.own_curves:
            curve = tally.own.get(column) or RunningMean.empty(epochs.shape)
            bands += [curve.mean, widening * curve.ci95]
        theorem, bound = theorem_bound(cell, epochs) or (None, np.full(len(epochs), np.nan))
        self.rows["curves"].add(np.full(len(epochs), number), epochs, *bands, bound)
        if reached := np.count_nonzero(tally.depths.mean[:, 0]):
            depths = [band[:reached] for band in _bands(tally.depths, widening)]
            self.rows["depths"].add(np.full(reached, number), np.arange(1, reached + 1), *depths)
        if theorem:
            self.summary[number] |= {"bound": bound[-1], "theorem": theorem}

    def add_comparisons(self, samples: dict[int, np.ndarray]) -> None:
        """Every pair at one point. Holm's family is those pairs, for one measure."""
        pairs = list(itertools.combinations(samples, 2))
        if not pairs:
            return
        compared = [measure.has_curve for measure in self.columns.by_episode]
        widening = self.cells[pairs[0][0]].point.widening
        tests = [paired_test((samples[a] - samples[b])[:, compared], widening) for a, b in pairs]
        means, widths, p = np.array(tests).swapaxes(0, 1)
        adjusted = holm(p)
        names = np.array([measure.name for measure in self.columns.curves], object)
        others = np.array([self.cells[second].policy.label for _, second in pairs], object)
        self.rows["comparisons"].add(
            np.repeat([first for first, _ in pairs], len(names)),
            np.repeat(others, len(names)),
            np.tile(names, len(pairs)),
            *(column.ravel() for column in (means, widths, p, adjusted, adjusted < 0.05)),
        )

    def add_lifts(self, samples: dict[int, np.ndarray]) -> None:
        clicks = self.columns.by_episode.index(CLICKS)
        for baseline, theirs in samples.items():
            point = self.cells[baseline].point
            if self.cells[baseline].policy.label == point.baseline:
                for number, sample in samples.items():
                    mean, width = lift(sample[:, clicks], theirs[:, clicks], point.widening)
                    self.summary[number] |= {LIFT.name: mean, LIFT.ci95: width}
