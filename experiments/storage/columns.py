"""The columns of a study's tables, which depend on its sweep and on what its measures return."""

from collections.abc import Iterable, Mapping

from ...environments.engine.measures import CURVES, LIFT, MEASURES, Measure
from ...environments.engine.probes import POLICY, WORLD, free_name
from ..definition.cell import Cell
from ..definition.scenario import Scenario
from ..running.influencers import INFLUENCER_COLUMNS
from ..running.outcome import Column, Failure
from .journal import Journal

# What the tables, and the report's rows made from them, call other things.
_TAKEN = {"policy", "episode", "episodes", "epoch", "status", "note", "bound", "theorem"}
_TAKEN |= {"published_full_regret", "published_influencer_regret", "published_note"}


def column_for(key: str) -> str:
    """A swept key's column, which must not take the name of a measure."""
    return f"{key}_setting" if key in ("clicks", "episodes") else key


class Columns:
    """Gives a name of its own to each number that the finished cells, in `keys`, measured.

    Attributes
    ----------
    own
        The measure that each number of the user's or a policy's own becomes.
    faults
        The measures that failed in each cell, by label.
    """

    def __init__(self, scenario: Scenario, keys: Mapping[Cell, str], journal: Journal) -> None:
        self.keys = keys
        self.faults: dict[Cell, dict[str, Failure]] = {}
        found: dict[Column, None] = {}
        for cell in filter(lambda cell: cell.has_own_measures, keys):
            tally = journal.tally(keys[cell], cell.point.episodes)
            found |= dict.fromkeys(tally.own)
            self.faults[cell] = tally.faults
        probes = {probe.label: probe for point in scenario.points for probe in point.probes}
        # A measure that gave nothing anywhere still has its column.
        found |= {(label, label): None for label in probes.keys() - {label for label, _ in found}}
        order = [WORLD, *probes, POLICY]

        taken = _TAKEN | set(map(column_for, scenario.sweep.labels))
        for measure in [*MEASURES.values(), *[LIFT] * scenario.has_baseline]:
            taken |= {measure.name, measure.ci95}
        self.own: dict[Column, Measure] = {}
        for label, name in sorted(found, key=lambda column: order.index(column[0])):
            is_probe = label in probes
            direction = probes[label].higher_is_better if is_probe else None
            others = taken if label in (name, WORLD) else taken | (probes.keys() - {label})
            measure = Measure(free_name(label, name, others), direction, has_curve=is_probe)
            self.own[label, name] = measure
            taken |= {measure.name, measure.ci95}

        self.by_episode = [*MEASURES.values(), *self.own.values()]
        self.own_curves = [column for column, measure in self.own.items() if measure.has_curve]
        self.curves = [*CURVES, *map(self.own.__getitem__, self.own_curves)]
        self.has_depths = any(point.setting.cascade.most_hops > 1 for point in scenario.points)
        self.added = [*[LIFT] * scenario.has_baseline, *self.own.values()]

    def types(self) -> dict[str, dict[str, str]]:
        """The columns after `policy` in each table but the summary."""
        measured = {m.name: "int64" if m.is_count else "float64" for m in self.by_episode}
        tests = dict.fromkeys(["difference", "difference_ci95", "p_value", "p_holm"], "float64")
        depths = {
            "depth": "int64",
            **dict.fromkeys(["views", "views_ci95", "clicks", "clicks_ci95"], "float64"),
        }
        return {
            **({"depths": depths} if self.has_depths else {}),
            "episodes": {"episode": "int64", **measured},
            "curves": {
                "epoch": "int64",
                **dict.fromkeys([*banded(self.curves), "bound"], "float64"),
            },
            "influencers": {"episode": "int64", **INFLUENCER_COLUMNS},
            "comparisons": {"other": "string", "measure": "string", **tests, "significant": "bool"},
        }


def banded(measures: Iterable[Measure]) -> list[str]:
    return [column for measure in measures for column in (measure.name, measure.ci95)]
