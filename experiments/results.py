"""A finished study, read back as tidy tables."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from ..environments.engine.measures import CURVES, LIFT, MEASURES, VALUE_ERROR, Measure
from ..environments.support.digests import sha256
from ..environments.support.errors import InputError, suggest
from ..environments.support.paths import as_path
from .typesetting import typeset
from .wording import measured

FORMAT_VERSION = 1
TABLES = ("summary", "comparisons", "episodes", "curves", "influencers")
FILES = (
    "study.json",
    "report.html",
    "summary.csv",
    "comparisons.csv",
    *(f"{table}.parquet" for table in TABLES),
)
RECORD_KEYS = {"title", "ranked_by", "swept", "scenario", "source", "inputs", "versions"}
RECORD_KEYS |= {"tables", "failures", "points", "network"}
# Values of the summary's `status`.
OK, FAILED, NOT_APPLICABLE = "ok", "failed", "not applicable"


def check_version(version: Any, folder: Path) -> None:
    if version != FORMAT_VERSION:
        raise InputError(
            f"{folder} is in results format {version}, and this adcascade reads format "
            f"{FORMAT_VERSION}; upgrade adcascade"
        )


def read_parquet(path: Path) -> pd.DataFrame:
    # pandas would pass a Python file, which older PyArrow can still hold, and abort on, at exit.
    with pq.ParquetFile(str(path)) as file:
        return file.read().to_pandas()


class Results:
    """A finished study, from `run` or `Results.load`. In a notebook it shows as its summary.

    Each table is a DataFrame that starts with a column for each swept key, and `policy`.

    Attributes
    ----------
    folder : Path
        Where the tables are stored.
    study : dict
        The content of `study.json`: the resolved scenario, input hashes, versions and failures.
    """

    def __init__(self, folder: Path, study: dict[str, Any]) -> None:
        self.folder = folder
        self.study = study

    @classmethod
    def load(cls, folder: str | Path) -> Results:
        """Open a results folder. Each table is read when it is first used."""
        folder = as_path(folder).absolute()
        try:
            study = json.loads((folder / "study.json").read_bytes())
            version = study["format_version"]
        except FileNotFoundError, NotADirectoryError:
            raise InputError(f"{folder} has no study.json; run a scenario into it first") from None
        except (ValueError, KeyError, TypeError) as error:
            raise _damaged(folder / "study.json") from error
        check_version(version, folder)
        if not study.keys() >= RECORD_KEYS:
            raise _damaged(folder / "study.json")
        return cls(folder, study)

    @property
    def swept(self) -> list[str]:
        """The swept keys."""
        return self.study["swept"]

    @property
    def failures(self) -> list[dict[str, Any]]:
        """Each failed cell's `policy`, sweep `point`, `episode`, `error` and `traceback`.

        Where only a measure failed, `measure` names it.
        """
        return self.study["failures"]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """Every measure in the summary: the built-in ones, any lift, and the user's own."""
        added = (Measure(**measure) for measure in self.study.get("measures", []))
        return MEASURES | {measure.name: measure for measure in added}

    @property
    def value_error(self) -> float:
        """The greatest of any cell, or 0 where all values are exact."""
        is_sampled = self.measures.get(VALUE_ERROR.name) == VALUE_ERROR
        return float(self.summary[VALUE_ERROR.name].max()) if is_sampled else 0.0

    def measure(self, name: str) -> Measure:
        if name == LIFT.name and name not in self.measures:
            raise InputError("the study has no lift; set baseline to one of its policies")
        if name not in self.measures:
            raise InputError(f"unknown measure {name!r}; {suggest(str(name), self.measures)}")
        return self.measures[name]

    def table(self, measure: str | None = None, format: str = "markdown") -> str:
        """A table to publish: means ± their 95% intervals, with the best in bold.

        Parameters
        ----------
        measure : str, optional
            Any in the summary. By default, the one that the report ranks by.
        format : {"markdown", "latex"}
            The LaTeX is a plain `tabular` that needs no package. Labels are escaped in both.

        Returns
        -------
        str
            A row for each policy or, with a sweep, a row for each point and a column for each
            policy.
        """
        chosen = self.measure(self.study["ranked_by"] if measure is None else measure)
        return typeset(self.summary, self.swept, chosen, format)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row per sweep point and policy, with means and half-widths of their 95% intervals."""
        return self._read("summary")

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """A row per point, measure and pair, with `policy` minus `other`, on the same episodes."""
        return self._read("comparisons")

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """A row per point, policy and episode."""
        return self._read("episodes")

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row per point, policy and checkpoint, with cumulative means and their intervals."""
        return self._read("curves")

    @cached_property
    def influencers(self) -> pd.DataFrame:
        """A row per point, policy, episode and influencer."""
        return self._read("influencers")

    @cached_property
    def depths(self) -> pd.DataFrame:
        """A row per point, policy and depth, with an episode's mean cascaded views and clicks."""
        if "depths" not in self.study["tables"]:
            raise InputError("no cascade of this study can pass one hop; set cascade.hops")
        return self._read("depths")

    def _read(self, table: str) -> pd.DataFrame:
        path = self.folder / f"{table}.parquet"
        if not path.is_file() or sha256(path) != self.study["tables"][table]:
            raise _damaged(path)
        return read_parquet(path)

    def _repr_html_(self) -> str:
        return self.summary.to_html(
            max_rows=60, index=False, na_rep="", float_format="{:,.6g}".format
        )

    def __repr__(self) -> str:
        shown = [*CURVES, *[LIFT] * (self.measures.get(LIFT.name) == LIFT)]
        rows = self.summary.to_dict("records")
        columns = {measure.name: [measured(row, measure) for row in rows] for measure in shown}
        table = self.summary[[*self.swept, "policy"]].assign(**columns)
        return table.to_string(index=False, max_rows=60).replace("\N{NO-BREAK SPACE}", " ")


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path} is missing, damaged or from another run; run the scenario into this folder again, "
        "which rebuilds it from the saved episodes"
    )
