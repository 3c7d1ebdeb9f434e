"""Each challenger's difference from the control in each segment, pooled so that small segments do not mislead."""

from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bayes_udf.analysis.checks.changed_split import split_changed
from bayes_udf.analysis.experiment.choices import SKIP
from bayes_udf.analysis.experiment.summary import ONE_STRATUM, Cells, CountSummary
from bayes_udf.analysis.experiment.verdict import Test
from bayes_udf.core.errors import require
from bayes_udf.core.limits import MAX_CELLS
from bayes_udf.core.moments import Moments
from bayes_udf.core.numerics.arrays import Floats, Mask, quiet
from bayes_udf.core.pooling.lifts import pool_lifts
from bayes_udf.core.pooling.means import pool_means

MOST_SEGMENTS = 1_000  # a column with more values is an id or a measurement
NO_SEGMENT = "(blank)"
_LEVEL = 0.95  # of the intervals, which the headings state
_FEWEST_POOLED = 3  # segments from which the spread among means can be learnt
# A segment's variance borrows this many users' worth from all the segments. A few users with a mostly-zero amount
# often have none of their own, and would pass for exact.
_BORROWED_USERS = 30
_POOLINGS_KEPT = 64  # three workbooks' worth, each with three columns of segments and seven challengers


class SegmentEffect(StrEnum):
    HELPS = "Helps"
    HARMS = "Harms"
    UNCLEAR = "Unclear"


class Differences(NamedTuple):
    """One challenger's difference from the control in each segment. It is NaN where an arm has too few users."""

    difference: Floats
    low: Floats
    high: Floats
    pooled: bool

    def findings(self, lower_is_better: bool, has_both: Mask) -> NDArray[np.str_]:
        """Return Helps or Harms for each segment whose whole interval lies on one side of zero, or else Unclear.

        One that lacks an arm is Unclear too, since its interval comes from the other segments alone.
        """
        above, below = (
            (SegmentEffect.HARMS, SegmentEffect.HELPS)
            if lower_is_better
            else (SegmentEffect.HELPS, SegmentEffect.HARMS)
        )
        return np.select(
            [has_both & (self.low > 0), has_both & (self.high < 0)],
            [above.value, below.value],
            SegmentEffect.UNCLEAR.value,
        )


class Segments:
    """The goal, broken down by one column. Its arrays have a row for each segment and a column for each variant."""

    @quiet
    def __init__(self, test: Test, column: str) -> None:
        layout, goal = test.layout, test.metrics[0]
        users, variants = layout.users, len(layout.users.names)
        labels = users.trait(users.rows.labels(column))
        used, codes = np.unique(labels.codes, return_inverse=True)
        reason = (
            f"{users.rows.called(column)} has {used.size:,} different values; the limit is {MOST_SEGMENTS:,}."
        )
        require(used.size <= MOST_SEGMENTS, f"{reason} Is it the right column?")
        self.names: list[Any] = [NO_SEGMENT if labels.distinct[i] == "" else labels.distinct[i] for i in used]
        # If the split changed, every segment takes the same mix of the days in both arms.
        strata = layout.entry_days if goal.summed.summary.split_changed else ONE_STRATUM
        if layout.uneven_trait and layout.cells.strata.size * used.size * variants <= MAX_CELLS:
            strata = layout.cells.strata
        cells = Cells(codes * variants + users.variants, range(used.size * variants), strata)
        self.sizes = cells.sums(layout.weights).sum(axis=0).reshape(-1, variants)
        in_units = self.sizes * layout.assigned.sum() / max(self.sizes.sum(), 1)
        if goal.blanks.blank is not None and goal.blanks.read_as == SKIP:
            self.sizes = cells.sums(layout.weights_of(~goal.blanks.blank)).sum(axis=0).reshape(-1, variants)
        self.in_several = users.have_several(users.rows.labels(column))
        cells = cells.of(goal.metric.kept)
        self.observed = goal.metric.observed(cells).reshape(-1, variants)
        summary = goal.metric.summed(cells, by_variant=False).summary
        self._are_counts = isinstance(summary, CountSummary)
        self._moments = Moments(*(part.reshape(len(part), -1, variants) for part in summary.strata))
        # Then it was measured after the treatment, or the traffic was split differently within it.
        self.depends_on_variant = split_changed(in_units)

    @quiet
    def of(self, challenger: int, widening: float = 1.0) -> Differences:
        """Return one challenger's differences, partially pooled across the segments.

        Rates are pooled with exact likelihoods, and means with Normal ones. The variances are multiplied by
        `widening`, as the whole test's is if its days disagree.
        """
        found = Moments(*(part[:, :, [0, challenger]] for part in self._moments))
        daily = found.size.sum(axis=1, keepdims=True)
        weights = np.nan_to_num(1 / (1 / daily).sum(axis=2, keepdims=True) / daily)
        whole = (weights * found.size).sum(axis=0)
        means = ((weights * found.size * found.mean).sum(axis=0) / whole).T
        sizes = np.nan_to_num(whole**2 / (weights**2 * found.size).sum(axis=0)).T / widening
        if self._are_counts:
            successes = np.clip(np.nan_to_num(means), 0, 1) * sizes
            return _pooled_rates(*map(tuple, (successes[0], sizes[0], successes[1], sizes[1])))
        plain = found.merged(lambda values: values.sum(axis=0, keepdims=True))
        own, df = plain.squares[0].sum(axis=1), np.maximum(plain.size[0] - 1, 0).sum(axis=1)
        variance = (own + _BORROWED_USERS * own.sum() / df.sum()) / (df + _BORROWED_USERS)
        exists = np.isfinite(self.observed[:, [0, challenger]]).all(axis=1)
        difference = np.where(exists, means[1] - means[0], np.nan)
        return _pooled_means(difference, np.sqrt(variance * (1 / sizes).sum(axis=0)))


@lru_cache(maxsize=_POOLINGS_KEPT)
def _pooled_rates(*counts: tuple[float, ...]) -> Differences:
    """Return the differences from the control's successes and trials, and then the challenger's.

    They are kept, since they take most of a report's time, and an edit to the rule or a guardrail leaves them as
    they were.
    """
    successes_a, trials_a, successes_b, trials_b = np.array(counts)
    lift = pool_lifts(successes_a, trials_a, successes_b, trials_b, _LEVEL, with_overall=False).segments
    return Differences(lift.median, lift.low, lift.high, True)


def _pooled_means(difference: Floats, errors: Floats) -> Differences:
    """Return the differences shrunk towards each other or, if they are too few, with plain Normal intervals."""
    known = np.isfinite(difference) & np.isfinite(errors) & (errors > 0)
    reach = special.ndtri((1 + _LEVEL) / 2) * errors
    figures = np.where(known, [difference, difference - reach, difference + reach], np.nan)
    pooled = bool(known.sum() >= _FEWEST_POOLED)
    if pooled:
        found = pool_means(difference[known], errors[known], _LEVEL)
        figures[:, known] = found.mean, found.low, found.high
    return Differences(figures[0], figures[1], figures[2], pooled)
