"""Where each user is counted: on which day, in which stratum, and how many the split assigned.

Rows of counts that pair up across variants, by day or by a column of labels such as the device, are strata.
Such rows may also be running totals.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bayes_udf.analysis.checks.changed_split import split_changed, usual_dispersion
from bayes_udf.analysis.checks.split import Split, check_split_by_day
from bayes_udf.analysis.experiment import headings, scores
from bayes_udf.analysis.experiment.choices import NONE, Choices
from bayes_udf.analysis.experiment.pairing import added_up_by_day, may_be_totals, paired_strata, previous_rows
from bayes_udf.analysis.experiment.rates import counts_from_rates
from bayes_udf.analysis.experiment.rows import Holds
from bayes_udf.analysis.experiment.summary import ONE_STRATUM, Cells, Strata
from bayes_udf.analysis.experiment.traits import within_an_uneven_trait
from bayes_udf.analysis.experiment.users import Users
from bayes_udf.core.errors import NUM, BayesError, Question, require
from bayes_udf.core.limits import MAX_COUNT, MAX_GROUPS
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask, quiet
from bayes_udf.core.times import Times

_MANY_TRIALS = 100  # in the median row, from which equally many rows in each variant are days and not users
# The least by which a count of sessions varies more than one of users: that of a geometric number with a mean of 2.
_DESIGN_EFFECT = 3
_TRICKLE = 0.1  # of the users
_CORRECTED = 0.02  # the share by which a running total may fall, as when bots or test orders are taken out


class Days(NamedTuple):
    """The days on which users entered, and the last in any row, oldest first."""

    numbers: list[int]
    times: Times
    first: int  # the day on which the test began
    period: float | None  # the days that one date stands for

    @property
    def run(self) -> Floats | None:
        """Return how many days the test had run by the end of each, if their length is known."""
        return self.times.days_run(np.array(self.numbers, float), self.first, self.period)

    @property
    def labels(self) -> list[Any]:
        return list(map(self.times.label, self.numbers))

    @property
    def texts(self) -> list[str]:
        return list(map(self.times.text, self.numbers))


@dataclass
class Layout:
    """The users of a test, placed in their days, strata and variants. Every metric is summed over these cells."""

    users: Users
    choices: Choices
    cells: Cells
    days: Days | None
    entry_days: Strata  # the strata that the days alone make
    paired: bool  # whether the rows are counts, with about one for each stratum and variant
    paired_by: list[str]  # the columns of labels that make the strata, apart from the day
    uneven_trait: str | None  # the column, such as the country, within whose values the split differs
    previous: Indices | None  # of running totals: each row's predecessor, or −1

    def numbers(self, heading: str, holds: Holds) -> Floats:
        """Return each row's own value in a column. For running totals, that is its gain over the day before."""
        rows = self.users.rows
        values = self.users.numbers(heading, holds)
        has_code = holds is Holds.AMOUNTS or heading in self.choices.stated_codes
        if has_code and (code := self.code_for_no_answer(heading)) is not None:
            values = np.where(values == code, np.nan, values)
        if self.previous is None:
            return values
        if holds is Holds.TOTALS:
            values = self._counts_so_far(values, heading)
        falls = values < (1 - _CORRECTED) * np.append(values, 0.0).take(self.previous)
        reason = f"{rows.called(heading)} falls to {{value}}, which a running total cannot do."
        remedy = f"If these are daily counts, {self.choices.spell('cumulative', 'no')}."
        own = self.users.own_rows
        rows.require(~falls if own is None else ~(falls & own), f"{reason} {remedy}", NUM, value=values)
        # A correction is carried back to the days before it, so that the last total stands.
        totals, later = np.append(values, 0.0), np.flatnonzero(self.previous >= 0)
        while (lower := later[totals[later] < totals[self.previous[later]]]).size:
            totals[self.previous[lower]] = totals[lower]
        return totals[:-1] - totals.take(self.previous)

    def code_for_no_answer(self, heading: str) -> float | None:
        """Return the value, such as -99, that is read as a blank in that column of amounts."""
        users = self.users
        if heading in self.choices.stated_codes:
            return self.choices.stated_codes[heading]
        return users.rows.once(
            ("no answer", heading),
            lambda: scores.code_for_no_answer(users.numbers(heading, Holds.AMOUNTS), heading),
        )

    def _counts_so_far(self, values: Floats, heading: str) -> Floats:
        """Return a column of running totals with its rates, if that is what it holds, turned into counts."""
        own, counts = self.users.among(~np.isnan(values))[0], values.copy()
        trials = self.users.numbers(self.choices.trials or "", Holds.TRIALS)
        if own.size and (found := counts_from_rates(values[own], trials[own], heading)) is not None:
            counts[own] = found
        return counts

    @cached_property
    def trials(self) -> Floats | None:
        """Return each user's trials, or each row's if the rows are counts. They are NaN where all are blank."""
        if self.choices.trials is None:
            return None
        trials = self._counts(self.choices.trials)
        most = np.bincount(self.users.variants, np.nan_to_num(trials)).max()
        require(most <= MAX_COUNT, f"The trials add up to more than {MAX_COUNT:g}.")
        return trials

    def _counts(self, heading: str) -> Floats:
        counts = self.numbers(heading, Holds.TRIALS)
        if self.users.of_row is None:
            return counts
        rows, owners = self.users.among(~np.isnan(counts))
        return np.where(self.users.total(owners) > 0, self.users.total(owners, counts[rows]), np.nan)

    @property
    def repeats(self) -> str | None:
        """Return what the trials are, such as "sessions", if rows count them and a user may have several."""
        trials = self.choices.trials
        return None if trials is None or self.users.columns else headings.repeats_counted(trials)

    @cached_property
    def people(self) -> tuple[str, Floats] | None:
        """Return the heading and the values of a column that counts the users behind such trials, if there is one."""
        others = self.users.rows.others(self.choices.columns) if self.repeats and not self.by_outcome else ()
        for heading in filter(headings.counts_people, others):
            with suppress(BayesError):
                if not np.isnan(counts := self._counts(heading)).any():
                    self.users.rows.relied_on.add(heading)
                    return heading, counts
        return None

    @property
    def by_outcome(self) -> bool:
        """Return whether each row counts the users who had one outcome, so that only the rows' sums mean anything."""
        return _by_outcome(self.choices)

    @cached_property
    def weights(self) -> Floats | None:
        """Return how many users each row of counts stands for. None if the users are known one by one."""
        if self.users.columns or self.trials is None:
            return None
        trials, step = np.nan_to_num(self.trials), self.choices.metrics[0].per
        if step and step.condition:  # the later steps of a funnel count the same users again
            return trials * self.users.total(self.users.among(self.users.rows.meets(step.condition))[1])
        return trials

    @cached_property
    def sizes(self) -> Floats:
        """Return the users or the trials, with a row for each day and a column for each variant."""
        return self.cells.strata.by_day(self.cells.sums(self.weights))

    @cached_property
    def with_rows(self) -> Floats:
        """Return how many users in each cell have a row, unlike those who are known only by their number."""
        return self.cells.sums(self.users.has_row.astype(float) if self.choices.sizes else None)

    def weights_of(self, some: Mask) -> Floats:
        """Return how many users each stands for among only those users, or those rows of counts."""
        return np.where(some, 1.0 if self.weights is None else self.weights, 0.0)

    @property
    def are_daily_totals(self) -> bool:
        """Return whether each row is one variant's total for a day, with no count of users."""
        return not self.users.columns and self.trials is None and self.cells.are_blocks

    def by_label(self, heading: str) -> tuple[Sequence[Any], Cells]:
        """Return a column's labels, and the cells that have a row for each of them."""
        labels = self.users.rows.ids_at(heading, self.users.first_rows)
        strata = Strata(labels.codes, np.arange(len(labels.distinct)))
        return labels.distinct, Cells(self.users.variants, self.users.names, strata)

    @cached_property
    def plan(self) -> Floats | None:
        """Return the planned shares."""
        plan = self.choices.shares(self.users.names)
        return plan if plan is None or (plan != 1).any() else self.shares_held

    @cached_property
    def shares_held(self) -> Floats:
        """Return each variant's parts of an equal split. Pooled controls have one each, unless they plainly share."""
        held, controls = np.ones(len(self.users.names)), self.choices.pooled_controls
        if controls > 1:
            sizes = self.sizes.sum(axis=0)
            held[0] = (
                controls if self.are_daily_totals or sizes[0] > np.sqrt(controls) * sizes[1:].mean() else 1
            )
        return held

    @cached_property
    @quiet
    def traffic(self) -> Floats | None:
        """Return what each row of totals is divided by to make the variants comparable, or None if they are already.

        Daily totals are divided by their planned share. Where the split changed, every variant's row in a stratum
        gets Cochran's weight for that stratum, which is 0 if a variant is absent.
        """
        variants = self.users.variants
        if self.are_daily_totals and self.plan is not None and np.ptp(self.plan):
            return (self.plan / self.plan[0]).take(variants)
        if self.trials is None or not self.paired or self.cells.strata.codes is None:
            return None
        trials = self.cells.sums(np.nan_to_num(self.trials))
        if not split_changed(trials):
            return None
        scales = np.where(
            trials.all(axis=1, keepdims=True), trials * (1 / trials).sum(axis=1, keepdims=True), np.inf
        )
        return scales.take(self.cells.codes)

    @property
    def is_closed(self) -> bool:
        """Return whether hardly anyone entered in the later half of the test, as after a mailing. Waiting adds few."""
        run = None if self.days is None else self.days.run
        if self.users.are_clusters and self.users.entry is None:  # a list of stores, with no dates
            return True
        return run is not None and bool(self.sizes[2 * run > run[-1]].sum() <= _TRICKLE * self.sizes.sum())

    @cached_property
    @quiet
    def assigned(self) -> Floats:
        """Return the counts on which the split is checked, in the shape of `sizes`.

        Units, and not their trials, are assigned at random.
        """
        if self.people:
            people = self.cells.strata.by_day(self.cells.sums(self.people[1]))
            return people / max(1, usual_dispersion(people))
        if self.trials is None or self.users.columns or self.paired or self.by_outcome:
            return self.sizes / (max(_DESIGN_EFFECT, usual_dispersion(self.sizes)) if self.repeats else 1)
        trials, rows = np.nan_to_num(self.trials), self.cells.sums()
        if np.median(trials) < _MANY_TRIALS or np.ptp(rows, axis=1).any():
            # The rows may be users, and a sum of their trials then varies Σt² / Σt times as much as a count does.
            return self.sizes / max(float(trials @ trials / max(trials.sum(), 1)), 1.0)
        spread = self.cells.moments(trials).squares.sum() / max(trials.size - np.count_nonzero(rows), 1)
        return self.sizes / max(float(spread / trials.mean()), 1.0)

    @cached_property
    def splits(self) -> list[Split]:
        """Return the check of the split up to each day. Daily totals have a row for each variant, whatever the plan."""
        plan = np.ones(len(self.users.names)) if self.are_daily_totals else self.plan
        return check_split_by_day(self.assigned, plan)


def layout_of(users: Users, choices: Choices) -> Layout:
    """Place each user in a day and a stratum, and link each running total to the one before it."""
    days, entry_days = _days(users, choices)
    strata = entry_days
    paired, paired_by = False, list[str]()
    are_counts = choices.trials is not None and not users.columns and not _by_outcome(choices)
    if (
        days is not None
        and may_be_totals(users, choices)
        and (merged := added_up_by_day(users, choices, strata))
    ):
        return layout_of(merged, choices)
    if are_counts and len(users) <= MAX_GROUPS:  # more rows than that are users
        strata, paired, paired_by = paired_strata(users, choices, strata)
    trait = None
    if not Cells(users.variants, users.names, strata).are_blocks:
        strata, trait = within_an_uneven_trait(users, choices, strata)
    if days is not None and days.times.step is None:
        strata = strata._replace(noun="stratum")
    previous = previous_rows(users, choices, paired_by) if choices.cumulative else None
    cells = Cells(users.variants, users.names, strata)
    return Layout(users, choices, cells, days, entry_days, paired, paired_by, trait, previous)


def _by_outcome(choices: Choices) -> bool:
    return choices.trials is not None and any(term.condition for m in choices.metrics for term in m.terms)


def _days(users: Users, choices: Choices) -> tuple[Days | None, Strata]:
    """Return the days of the test, if the rows have dates, and the strata that they make.

    A user's day is their first. The test lasts to the last date in any row.
    """
    if users.times is None:
        return None, ONE_STRATUM
    when = users.times.values if users.own_rows is None else users.times.values[users.own_rows]
    if users.entry is None:
        if np.isnan(when).all():
            raise Question(
                f"{' or '.join(map(users.rows.called, choices.day or ()))} has no date in any row that counts. "
                f"Fill it in or, to do without dates, {choices.spell('day', NONE)}."
            )
        # Some users are known only by their number, so the dates give no more than the length of the test.
        first, last = int(np.nanmin(when)), int(np.nanmax(when))
        return Days([last], users.times, first, users.times.step), ONE_STRATUM
    entered = np.floor(users.entry).astype(np.intp)
    first = int(entered.min())
    last = int(max(np.fmax.reduce(when, initial=first), entered.max()))
    is_day = np.bincount(entered - first, minlength=last - first + 1) > 0
    is_day[-1] = True
    numbers = first + np.flatnonzero(is_day)
    period = users.times.period(numbers.astype(float))
    if period != users.times.step:  # users who entered weeks apart may still have rows on the days between
        period = users.times.period(np.union1d(numbers, np.floor(when[~np.isnan(when)])))
    days = Days(numbers.tolist(), users.times, first, period)
    return days, Strata((is_day.cumsum() - 1).take(entered - first), np.arange(len(days.numbers)))
