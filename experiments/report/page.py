"""Fills in the page's templates."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from ...environments.engine.measures import CLICKS, CURVES, LIFT, Measure
from .. import log_wording, wording
from ..plots.style import looks
from ..results import FAILED, OK
from ..wording import as_text, place_name
from . import world
from .influencers import MOST_INFLUENCERS, influencer_tables, points_with_influencers
from .outline import MOST_OWN_MEASURES, Outline
from .sheets import Sheet
from .verdict import judge, records
from .winners import handovers

MOST_ROWS = 500
MOST_TRACEBACKS = 20
MOST_HANDOVERS = 8

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "text": as_text}
_TEMPLATES.globals |= {"say": wording, "say_log": log_wording, "place_name": place_name, "OK": OK}
_TEMPLATES.globals |= {"CLICKS": CLICKS, "CURVES": CURVES, "LIFT": LIFT}


def render_page(outline: Outline, sheets: dict[str, list[Sheet]]) -> str:
    results = outline.results
    summary = results.summary
    absent = summary[summary["status"] != OK]
    published = summary.filter(regex="^published_.*regret$")
    verdicts = [judge(outline, m) for m in outline.measures if _is_judged(outline, m)]
    verdicts += [verdict for m in outline.own_curves if (verdict := judge(outline, m)).contests]
    return _TEMPLATES.get_template("report.jinja").render(
        outline=outline,
        study=results.study,
        keys=outline.varied,
        sheets=sheets,
        looks=looks(outline.policies),
        verdicts=verdicts,
        handovers=handovers(outline, verdicts[0].contests),
        most_handovers=MOST_HANDOVERS,
        lifts=_lifts(outline),
        rules=world.rules(outline),
        timelines=world.timelines(outline),
        most_variants=world.MOST_VARIANTS,
        most_events=world.MOST_EVENTS,
        matching=wording.matching(outline.points),
        logs=log_wording.distinct(outline.points, "log"),
        histories=log_wording.distinct(outline.points, "history"),
        own_measures=outline.own_measures[:MOST_OWN_MEASURES],
        baselines=outline.baselines,
        episodes=outline.finished["episodes"].tolist(),
        cells=len(summary),
        columns=list(summary),
        rows=records(summary.head(MOST_ROWS)),
        most_rows=MOST_ROWS,
        lp_gap=summary["lp_gap"].max() if "lp_gap" in summary else 0,
        published=records(summary[published.notna().any(axis=1)]),
        influencer_tables=influencer_tables(outline),
        influencer_points=len(points_with_influencers(outline)),
        most_influencers=MOST_INFLUENCERS,
        statuses=absent["status"].value_counts().to_dict(),
        objections=absent[absent["status"] != FAILED].value_counts(["policy", "note"]).items(),
        failures=results.failures[:MOST_TRACEBACKS],
    )


def _lifts(outline: Outline) -> list[dict[str, Any]]:
    """At each point, the row of the policy with the greatest lift, the baseline aside."""
    if len(outline.baselines) != 1:
        return []
    rows = outline.finished[outline.finished["policy"] != outline.baselines[0]]
    rows = rows.dropna(subset=LIFT.name).sort_values(LIFT.name, ascending=False, kind="stable")
    return records(rows.drop_duplicates(outline.varied) if outline.varied else rows.head(1))


def _is_judged(outline: Outline, measure: Measure) -> bool:
    """Where agents react to ads, regret has no fixed benchmark, and names no winner."""
    return outline.ranked_by != CLICKS or measure == CLICKS
