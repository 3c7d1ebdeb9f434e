"""The kinds of metric. Each holds a value or two for each user, and knows how they are summed."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from bayes_udf.analysis.experiment.summary import Cells, CountSummary, Means, Summary
from bayes_udf.core import moments, percentiles
from bayes_udf.core.moments import Moments
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask, quiet

# Earlier values that explain more of the variance than this have matched a handful of users exactly, by chance.
_PERFECT_FIT = 1 - 1e-6
_ROUNDING = 1e-12  # of the largest value: what may be left of orders less their refunds


class MetricKind(StrEnum):
    RATE = "Rate"
    AMOUNT = "Amount"
    RATIO = "Ratio"
    PERCENTILE = "Percentile"


class Summed(NamedTuple):
    """A metric's sums by stratum and group, with the values that were summed."""

    summary: Summary
    values: Floats | None = None  # each user's, as the posterior takes them, if it is of a mean
    variance_removed: float | None = None  # as a share, by the earlier values, if they were of use


@dataclass(kw_only=True)
class Metric(ABC):
    """One kind of metric. Its arrays, and the cells that its methods take, are about the `kept` users alone."""

    kind: ClassVar[MetricKind]
    kept: Mask | None = None  # of the test's users, those that have a value; None is all

    @abstractmethod
    def summed(self, cells: Cells, by_variant: bool = True) -> Summed:
        """Return the metric summed over the cells. `by_variant` is false for variants within segments."""

    @abstractmethod
    def totals(self, cells: Cells) -> tuple[Floats, Floats]:
        """Return the sums whose ratio a pivot table would show, for each stratum and group."""

    @quiet
    def observed(self, cells: Cells) -> Floats:
        """Return each group's plain figure, before any prior, cap or weighting."""
        above, below = self.totals(cells)
        return above.sum(axis=0) / below.sum(axis=0)

    @property
    def is_share(self) -> bool:
        """Return whether it is shown as a percentage."""
        return False

    @property
    def can_be_negative(self) -> bool:
        return False

    def uncapped(self) -> "Metric | None":
        """Return the same metric without its cap, or None if the cap changed no value."""
        return None


@dataclass
class Rate(Metric):
    """Successes out of trials, each from a different user. With no `trials`, each user has one."""

    kind = MetricKind.RATE
    successes: Floats
    trials: Floats | None = None

    def summed(self, cells: Cells, by_variant: bool = True) -> Summed:
        return Summed(CountSummary(*self.totals(cells), cells.names, cells.strata))

    def totals(self, cells: Cells) -> tuple[Floats, Floats]:
        return cells.sums(self.successes), cells.sums(self.trials)

    @property
    def is_share(self) -> bool:
        return True


@dataclass
class Amount(Metric):
    """A number for each user. It is capped, and then adjusted for the users' earlier values (CUPED)."""

    kind = MetricKind.AMOUNT
    values: Floats
    cap: float | None = None  # a probability
    before: Floats | None = None
    traffic: Floats | None = None  # by which each value is divided, if they are totals of unequal traffic
    sets: Indices | None = None  # each user's matched set, within which the variants are compared

    @cached_property
    def limit(self) -> float | None:
        """Return the cap in the metric's units. It applies at both ends."""
        return None if self.cap is None else moments.size_at(self.values, self.cap)

    @cached_property
    def is_capped(self) -> Mask:
        return np.zeros(self.values.size, bool) if self.limit is None else abs(self.values) > self.limit

    def summed(self, cells: Cells, by_variant: bool = True) -> Summed:
        capped = self.values if self.limit is None else np.clip(self.values, -self.limit, self.limit)
        values, removed = self._linear(self._per_traffic(capped), cells, by_variant), None
        if self.before is not None:
            adjusted, share = moments.adjusted_for(cells.groups, len(cells.names), values, self.before)
            if 0 < share < _PERFECT_FIT:
                values, removed = adjusted, share
        blocks = cells.strata.codes if cells.are_blocks else self.sets
        if by_variant and blocks is not None:
            values = moments.within_blocks(values, moments.as_blocks(blocks, cells.groups, len(cells.names)))
        return Summed(Means(cells.moments(values), cells.names, cells.strata), values, removed)

    def _per_traffic(self, values: Floats) -> Floats:
        return values if self.traffic is None else values / self.traffic

    def _linear(self, values: Floats, cells: Cells, by_variant: bool) -> Floats:
        """Return a value for each user whose mean in each group is the metric."""
        return values

    def totals(self, cells: Cells) -> tuple[Floats, Floats]:
        return cells.sums(self.values), cells.sums()

    @cached_property
    def can_be_negative(self) -> bool:
        return bool(self.values.min(initial=0) < -_ROUNDING * self.values.max(initial=0))

    def uncapped(self) -> Metric | None:
        return replace(self, cap=None) if self.is_capped.any() else None


@dataclass
class AdjustedRate(Amount):
    """Ones and zeros adjusted for earlier values, which makes them a mean like any other."""

    kind = MetricKind.RATE

    @property
    def is_share(self) -> bool:
        return True


@dataclass(kw_only=True)
class Ratio(Amount):
    """One sum over another, with the user as the unit of error (the delta method)."""

    kind = MetricKind.RATIO
    per: Floats
    is_money: bool = False

    @quiet
    def _linear(self, values: Floats, cells: Cells, by_variant: bool) -> Floats:
        per = self._per_traffic(self.per)
        if by_variant and cells.strata.codes is not None:
            means = [Means(cells.moments(x), cells.names, cells.strata).means[-1] for x in (values, per)]
        else:
            means = list(moments.means(cells.groups, len(cells.names), values, per)[1:])
        return moments.linearised_ratio(
            cells.groups, values, per, means[0], np.where(means[1] > 0, means[1], np.inf)
        )

    def totals(self, cells: Cells) -> tuple[Floats, Floats]:
        return cells.sums(self.values), cells.sums(self.per)

    @cached_property
    def is_share(self) -> bool:
        values = self.values
        return not self.is_money and bool(((values >= 0) & (values <= self.per) & (values % 1 == 0)).all())


@dataclass
class Percentile(Metric):
    """A percentile of the rows' values, with the user as the unit of error. `owners` has each row's user."""

    kind = MetricKind.PERCENTILE
    values: Floats
    owners: Indices
    probability: float

    def summed(self, cells: Cells, by_variant: bool = True) -> Summed:
        linear = percentiles.linearised(
            self.values,
            self.owners,
            cells.groups,
            len(cells.names),
            self.probability,
            against_first=by_variant,
        )
        return Summed(Means(cells.moments(linear), cells.names, cells.strata), linear)

    def totals(self, cells: Cells) -> tuple[Floats, Floats]:
        """Return each group's percentile over 1, in the first stratum, since a percentile has no sums."""
        above, below = np.zeros((2, *cells.shape))
        for group, values in percentiles.by_group(self.values, cells.groups[self.owners]):
            above[0, group], below[0, group] = np.quantile(values, self.probability), 1
        return above, below

    @property
    def can_be_negative(self) -> bool:
        return bool(self.values.min(initial=0) < 0)


@dataclass
class Summarised(Metric):
    """Rows that are each the mean of so many users, with their SD, as a warehouse's GROUP BY gives them."""

    kind = MetricKind.AMOUNT
    means: Floats
    sds: Floats
    sizes: Floats

    def summed(self, cells: Cells, by_variant: bool = True) -> Summed:
        total, size = self.totals(cells)
        mean = total / np.maximum(size, 1)
        between = self.sizes * (self.means - mean.ravel()[cells.codes]) ** 2
        squares = cells.sums(np.maximum(self.sizes - 1, 0) * self.sds**2 + between)
        return Summed(Means(Moments(size, mean, squares, 0 * size), cells.names, cells.strata))

    def totals(self, cells: Cells) -> tuple[Floats, Floats]:
        return cells.sums(self.means * self.sizes), cells.sums(self.sizes)

    @property
    def can_be_negative(self) -> bool:
        return bool(self.means.min(initial=0) < 0)
