"""A metric summed by stratum and group: counts for a rate, and moments for anything else. Both add up.

A stratum is a day, or a part of one such as a device's rows. A group is a variant, or a variant within a segment.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bayes_udf.analysis.checks.changed_split import Combined, combine_by_day
from bayes_udf.analysis.ship.by_day import Arms, DailyMetric
from bayes_udf.core import moments
from bayes_udf.core.distributions import FLAT
from bayes_udf.core.errors import require
from bayes_udf.core.limits import MAX_CELLS
from bayes_udf.core.moments import Moments
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask, quiet
from bayes_udf.core.priors.updates import mean_posterior


class Strata(NamedTuple):
    """Which stratum each user is in. They are numbered in the order of their days."""

    codes: Indices | None  # None if there is but one
    ends: Indices  # for each day, the last of its strata
    noun: str = "day"  # as a reason speaks of one

    @property
    def size(self) -> int:
        return int(self.ends[-1]) + 1

    def by_day(self, values: Floats) -> Floats:
        """Add up values that have a row for each stratum, leaving a row for each day."""
        return np.add.reduceat(values, np.append(0, self.ends[:-1] + 1), axis=0)


ONE_STRATUM = Strata(None, np.zeros(1, np.intp))


@dataclass(frozen=True)
class Cells:
    """Where each user is counted: a row for each stratum, and a column for each group."""

    groups: Indices
    names: Sequence[Any]  # of the groups
    strata: Strata = ONE_STRATUM

    @cached_property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.strata.size, len(self.names)
        require(
            rows * columns <= MAX_CELLS,
            f"{rows:,} strata of {columns:,} groups are over {MAX_CELLS:,} cells.",
        )
        return rows, columns

    @cached_property
    def codes(self) -> Indices:
        return self.groups if self.strata.codes is None else self.strata.codes * self.shape[1] + self.groups

    @cached_property
    def are_blocks(self) -> bool:
        """Return whether every group has just one value in each of several strata, as daily totals do."""
        rows, columns = self.shape
        return (
            self.groups.size == rows * columns and rows > 2 and columns > 1 and bool((self.sums() == 1).all())
        )

    def of(self, users: Mask | None) -> "Cells":
        """Return the cells of those users alone. None stands for all the users."""
        if users is None:
            return self
        strata = (
            self.strata if self.strata.codes is None else self.strata._replace(codes=self.strata.codes[users])
        )
        return Cells(self.groups[users], self.names, strata)

    def sums(self, values: Floats | None = None) -> Floats:
        """Return the sum of the values in each cell or, with no values, the number of users."""
        return moments.sums(self.codes, self.shape[0] * self.shape[1], values).reshape(self.shape)

    def moments(self, values: Floats) -> Moments:
        found = moments.moments(self.codes, self.shape[0] * self.shape[1], values)
        return Moments(*(part.reshape(self.shape) for part in found))


class Summary(ABC):
    """A metric's sums, from which its posteriors on each day follow.

    Its arrays have a column for each group. `strata` has a row for each stratum, and the rest one for each day.
    """

    strata: Moments
    _names: Sequence[Any]
    _layout: Strata

    @property
    @abstractmethod
    def so_far(self) -> Combined:
        """Return the totals and the sizes up to each day, over one common mix of the strata if the split changed."""

    @property
    @abstractmethod
    def known(self) -> Mask:
        """Return whether there are data enough for a posterior, up to each day."""

    @property
    @abstractmethod
    def posteriors(self) -> Arms:
        """Return the posteriors on the data up to each day.

        Where they are not `known`, they are valid but mean nothing.
        """

    @property
    @quiet
    def means(self) -> Floats:
        return self.so_far.successes / self.so_far.trials

    @property
    def split_changed(self) -> bool:
        return bool(self.so_far.changed[-1])

    def daily(
        self, lower_is_better: bool = False, margin: float | None = None, absolute: bool = False
    ) -> DailyMetric:
        """Return the metric in the form that the ship rule takes."""
        return DailyMetric(self._own_days(), self.posteriors, self.known, lower_is_better, margin, absolute)

    @quiet
    def _own_days(self) -> Moments:
        """Return each day's own moments, over one mix of that day's strata if the split differs among them."""
        by_day, sizes = self._layout.by_day, self.strata.size
        plain = self.strata.merged(by_day)
        if len(plain.size) == len(sizes) or not self.split_changed:
            return plain
        ran = np.repeat(plain.size > 0, np.diff(self._layout.ends, prepend=-1), axis=0)
        weights = np.nan_to_num(1 / np.where(ran, 1 / sizes, 0).sum(axis=1, keepdims=True), posinf=0) * ran
        total = by_day(weights)
        means = np.where(total > 0, by_day(weights * self.strata.mean) / total, plain.mean)
        effective = np.nan_to_num(total**2 / by_day(weights**2 / np.maximum(sizes, 1)))
        return plain.resized(means, effective)

    def _combined(self, totals: Floats, sizes: Floats, amounts: bool) -> Combined:
        combined = combine_by_day(totals, sizes, self._names, self._layout.noun, amounts)
        return Combined._make(part[self._layout.ends] for part in combined)


class CountSummary(Summary):
    """Successes out of trials, each from a different user. The posterior is a Beta, from a flat prior."""

    def __init__(
        self, successes: Floats, trials: Floats, names: Sequence[Any], layout: Strata | None = None
    ) -> None:
        """With no `layout`, each row is a day."""
        self.successes, self.trials, self._names = successes, trials, names
        self._layout = layout or Strata(None, np.arange(len(trials)))
        self.strata = Moments.of_counts(successes, trials)

    @cached_property
    def so_far(self) -> Combined:
        return self._combined(self.successes, self.trials, amounts=False)

    @property
    def known(self) -> Mask:
        return self.so_far.trials > 0

    @cached_property
    def posteriors(self) -> Arms:
        successes, trials, _ = self.so_far
        return FLAT.updated(np.minimum(successes, trials), trials)


class Means(Summary):
    """The moments of a value for each user. The posterior is a Student t, with an allowance for skew."""

    def __init__(self, strata: Moments, names: Sequence[Any], layout: Strata) -> None:
        self.strata, self._names, self._layout = strata, names, layout

    @cached_property
    def so_far(self) -> Combined:
        return self._combined(self.strata.size * self.strata.mean, self.strata.size, amounts=True)

    @cached_property
    def plain(self) -> Moments:
        """Return the moments up to each day, with every user counted alike."""
        return self.strata.merged(lambda values: values.cumsum(axis=0)[self._layout.ends])

    @cached_property
    def moments(self) -> Moments:
        """Return the moments up to each day as the posterior takes them, reweighted if the split changed."""
        _, sizes, changed = self.so_far
        if not changed.any():
            return self.plain
        return self.plain.resized(np.where(sizes > 0, self.means, self.plain.mean), sizes)

    @cached_property
    def known(self) -> Mask:
        return (self.moments.size >= 2) & (self.moments.variance_for_mean > 0)

    @cached_property
    def posteriors(self) -> Arms:
        known, found = self.known, self.moments
        sd = np.sqrt(np.where(known, found.variance_for_mean, 1.0))
        return mean_posterior(found.mean, sd, np.where(known, found.size, 3.0), None)
