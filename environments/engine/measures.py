"""The measures, each defined once: the ledger, tables, plots and report all read this."""

from typing import NamedTuple


class Measure(NamedTuple):
    """A column of results.

    Attributes
    ----------
    higher_is_better
        None if neither is, and policies are then not ranked by it.
    has_curve
        Whether it is followed over time, and compared between policies.
    """

    name: str
    higher_is_better: bool | None = None
    has_curve: bool = False
    is_count: bool = False

    @property
    def words(self) -> str:
        """What a sentence calls it."""
        return self.name.replace("_", " ").strip() or self.name

    @property
    def label(self) -> str:
        return self.words[:1].upper() + self.words[1:]

    @property
    def ci95(self) -> str:
        """The column of its interval."""
        return f"{self.name}_ci95"


FULL_REGRET = Measure("full_regret", higher_is_better=False, has_curve=True)
INFLUENCER_REGRET = Measure("influencer_regret", higher_is_better=False, has_curve=True)
CLICKS = Measure("clicks", higher_is_better=True, has_curve=True, is_count=True)

# In the order of `Ledger.totals`, with the curves first.
MEASURES = {
    measure.name: measure
    for measure in (
        FULL_REGRET,
        INFLUENCER_REGRET,
        CLICKS,
        Measure("impressions", is_count=True),
        Measure("cascade_clicks", is_count=True),
        Measure("oracle_clicks"),
    )
}
CURVES = tuple(measure for measure in MEASURES.values() if measure.has_curve)

# Only a world with a budget has the first, and only one whose values are sampled the second.
SPENT, VALUE_ERROR = Measure("spent"), Measure("value_error")

# Studies derive it from the clicks of two policies.
LIFT = Measure("lift", higher_is_better=True)
