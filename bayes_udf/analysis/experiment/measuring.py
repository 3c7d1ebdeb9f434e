"""This module decides which kind of metric the users' values make: a rate, an amount, a ratio or a percentile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bayes_udf.analysis.experiment import headings, questions
from bayes_udf.analysis.experiment.blanks import Blanks, TooFewValues
from bayes_udf.analysis.experiment.choices import Choices, Expected, How, Role
from bayes_udf.analysis.experiment.cohorts import ask_about_cohorts
from bayes_udf.analysis.experiment.counts import check_counts, check_daily_totals, is_frequency_table
from bayes_udf.analysis.experiment.dispersion import scatters
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.earlier import values_before
from bayes_udf.analysis.experiment.layout import Layout
from bayes_udf.analysis.experiment.matching import are_matched, possible_sets
from bayes_udf.analysis.experiment.metrics import (
    AdjustedRate,
    Amount,
    Metric,
    Percentile,
    Rate,
    Ratio,
    Summarised,
    Summed,
)
from bayes_udf.analysis.experiment.order_lines import once_for_each_order
from bayes_udf.analysis.experiment.rates import counts_from_rates
from bayes_udf.analysis.experiment.rows import Holds
from bayes_udf.analysis.experiment.summary import Cells, Means
from bayes_udf.analysis.experiment.values import values_of
from bayes_udf.core.errors import NUM, VALUE, Question, require, show
from bayes_udf.core.labels import quote
from bayes_udf.core.numerics.arrays import Floats, Mask

_FEWEST_BEYOND = 5  # rows on the far side of a percentile, in each variant
_FEWEST_UNITS = 3  # in a variant, for its mean to have a posterior with a mean


@dataclass
class Measured:
    """A metric, summed over the test's cells, with what was done to its rows on the way."""

    metric: Metric
    cells: Cells  # of the users that it keeps
    summed: Summed
    how: How  # what was done to several rows of one user
    blanks: Blanks
    scattered: bool  # whether rows of counts are its units, because they differ beyond chance
    counts_given_users: bool  # whether the rows count successes among the users whose number was given


class _Measuring:
    """The steps that turn the users' values of one metric into a Metric, and what was found on the way."""

    def __init__(self, layout: Layout, choices: Choices, index: int, doubts: Doubts) -> None:
        self.layout, self.choices, self.index, self.doubts = layout, choices, index, doubts
        self.users, self.choice = layout.users, choices.metrics[index]
        self.name = self.users.rows.called(self.choice.title)
        self.how, self.scattered = How.AS_FOUND, False
        self.counts_given_users = False
        self.is_money = any(headings.says_money(term.column) for term in self.choice.terms)
        self.blanks = Blanks(layout, choices, index, doubts)

    def metric(self) -> Metric:
        """Return the metric as the kind that the choices and the values call for."""
        choice, trials = self.choice, self.layout.trials
        if choice.term.how is How.PERCENTILE:
            return self._percentile()
        if choice.sd:
            return self._summarised(choice.sd)
        top = values_of(self.layout, self.choices, self.index, "term", self.doubts)
        self.how, self.blanks.are_unmeasured = top.how, top.unmeasured
        if trials is not None and is_frequency_table(self.layout, choice, top.values):
            values, sizes = self.blanks.settled(top.values, trials)
            return Summarised(values, 0 * values, sizes)
        if top.rows is not None:
            return self._mean_of_rows(top.values, top.rows)
        questions.ask_about_shares(self.layout, choice, self.doubts)
        if choice.per:
            below = values_of(self.layout, self.choices, self.index, "per", self.doubts)
            had = float(top.values.sum()), float(below.values.sum())
            questions.doubt_repeated_trials(self.layout, self.choices, self.index, had, self.doubts)
            if self.index == 0 and self.layout.are_daily_totals:
                ask_about_cohorts(self.layout, choice.per.column, top.values, below.values)
            return self._ratio(*self.blanks.settled(top.values, below.values))
        if trials is not None:
            return self._beside_trials(*self.blanks.settled(top.values, trials))
        self.counts_given_users = self._counts_given_users(top.values)
        if self.counts_given_users:
            return Rate(top.values, np.ones(top.values.size))
        questions.ask_about_column(self.layout, self.choice, top, self.doubts)
        (values,) = self.blanks.settled(self.blanks.with_unanswered(top.values))
        if self.index == 0 and self.layout.are_daily_totals and choice.term.how is How.SUM:
            check_daily_totals(self.layout, np.nan_to_num(top.values))
        before = self._before()
        if top.is_binary and choice.expected is not Expected.AMOUNTS:
            return Rate(values) if before is None else AdjustedRate(values, None, before)
        if self.layout.traffic is None or headings.says_average(choice.term.column):
            return Amount(values, self.choices.cap, before)
        return Amount(values, None, before, self.blanks.of_kept(self.layout.traffic))

    def _counts_given_users(self, values: Floats) -> bool:
        """Return whether the rows count successes among the users whose number was given.

        They do if each variant has one row, or one a day.
        """
        users, cells = self.users, self.layout.cells
        if (
            not self.choices.sizes
            or users.columns
            or self.is_money
            or self.choice.term.how is not How.AS_FOUND
        ):
            return False
        rows = np.flatnonzero(users.has_row)
        days = 0 if users.times is None else np.floor(users.times.values[users.first_rows[rows]])
        places = days * len(users.names) + users.variants[rows]
        return bool(
            np.unique(places).size == rows.size == np.unique(days).size * len(users.names)
            and (values % 1 == 0).all()
            and values.min() >= 0
            and (cells.sums(values) <= cells.sums()).all()
        )

    def _percentile(self) -> Metric:
        term, users = self.choice.term, self.users
        require(
            self.choices.trials is None, f"{self.name} needs the rows themselves, not counts of them.", VALUE
        )
        column = once_for_each_order(
            users, term, self.layout.numbers(term.column, Holds.AMOUNTS), self.doubts
        )
        rows, owners = users.among(~np.isnan(column))
        kept = users.total(owners) > 0
        self.blanks.keep(kept)
        needed = np.ceil(_FEWEST_BEYOND / min(term.probability, 1 - term.probability) - 1e-9)
        values, variants = column.take(rows), users.variants.take(owners)
        counts = np.bincount(variants, minlength=len(users.names))
        _require_of_each(
            users.names, counts >= needed, f"has too few rows for {self.name}, which takes {needed:,.0f}"
        )
        if values.min() == 0 and (np.bincount(variants, values == 0) / counts > term.probability).all():
            spell = self.choices.spell
            raise Question(
                f"So many rows are 0 that {self.name} is 0 in every variant. For the mean, "
                f"{spell('metric', f'mean({term.column})')}. "
                f"For the share above 0, {spell('metric', f'{term.column}>0')}."
            )
        return Percentile(values, (kept.cumsum() - 1).take(owners), term.probability)

    def _summarised(self, spread: str) -> Metric:
        """Return the metric of rows that each give a mean, an SD and a number of users.

        The heading `spread` may say that it holds variances or standard errors instead. Of running means, the latest
        stands for them all.
        """
        layout, users, trials = self.layout, self.users, self.choices.trials
        if trials is None or layout.trials is None:
            how = self.choices.spell("trials", "COL")
            raise Question(f"A mean and an SD need each row's number of users: {how}.")
        require(not users.columns, "A mean and an SD cannot have a user. Give each row's own.", VALUE)
        columns = (
            (self.choice.term.column, Holds.AMOUNTS),
            (spread, Holds.DENOMINATORS),
            (trials, Holds.TRIALS),
        )
        means, sds, sizes = (users.first_value(users.numbers(*column)) for column in columns)
        sds = np.sqrt(sds) if headings.says_variance(spread) else sds
        sds = sds * np.sqrt(sizes) if headings.says_standard_error(spread) else sds
        sds = np.where(sizes <= 1, 0.0, sds)  # SQL gives no SD for one value
        if layout.previous is not None:
            is_replaced = np.isin(users.first_rows, layout.previous.take(users.first_rows))
            sizes = sizes * ~is_replaced
            reason = "A running mean covers all the days up to its own, so no earlier day can be left out."
            require(np.nansum(sizes) == np.nansum(layout.trials), reason, VALUE)
        means, sds, sizes = self.blanks.settled(means, sds, sizes)
        self._check_counts(0 * sizes, sizes)
        return Summarised(means, sds, sizes)

    def _mean_of_rows(self, totals: Floats, rows: Floats) -> Metric:
        """Return the mean over the rows, as a ratio of each user's total to their number of rows."""
        self.blanks.keep(rows > 0)
        totals, rows = totals[rows > 0], rows[rows > 0]
        before = self._before()
        if before is None and (rows == 1).all() and np.isin(totals, (0, 1)).all():
            return Rate(totals)
        return Ratio(totals, None, before, per=rows, is_money=self.is_money)

    def _ratio(self, values: Floats, per: Floats) -> Metric:
        """Return a rate if the denominator counts distinct users, as in a funnel, and otherwise a ratio."""
        choice, trials, before = self.choice, self.layout.trials, self._before()
        # Each of the denominator's counts is a different user if none passes its row's users, as in a funnel.
        most = 1.0 if trials is None or self.users.columns else self.blanks.of_kept(np.nan_to_num(trials))
        are_amounts = self.is_money or choice.term.how is How.SUM or choice.expected is not Expected.ANYTHING
        if not are_amounts and before is None and (per <= most).all() and (per == np.rint(per)).all():
            rate = self._as_rate(values, per)
            if rate is not None:
                return rate
        return self._as_ratio(values, per, before)

    def _beside_trials(self, values: Floats, trials: Floats) -> Metric:
        """Return a rate if the values count successes among the trials, and otherwise their ratio to the trials."""
        choice, rows, spell = self.choice, self.users.rows, self.choices.spell
        column = choice.term.column
        told = self._is_told or choice.term.how is How.COUNT
        require(
            not choice.before, "Adjusting for earlier values needs a row for each user, and no trials.", VALUE
        )
        may_be_rates = not (told or self.is_money or self.users.columns or self.choices.cumulative)
        counts = (
            counts_from_rates(values, trials, column)
            if may_be_rates and choice.term.how is How.AS_FOUND
            else None
        )
        if counts is not None:
            values, told = counts, True
        if choice.term.how is How.AS_FOUND and not told:
            questions.ask_about_outcomes_beside_trials(self.layout, choice, values, trials)
        if choice.term.how is not How.SUM and not choice.term.condition:
            if values.max(initial=0) <= 1 and ((values % 1 != 0) & (trials > 1)).any():
                given = self.users.numbers(column, Holds.SUCCESSES if self._is_told else Holds.TOTALS)
                reason = (
                    f"{self.name} is {{value}}, which looks like a rate. "
                    "Give the count: the rate times the trials."
                )
                own = self.users.own_rows
                rows.require(~((given % 1 > 0) & (own is None or own)), reason, NUM, value=given)
            if not told:
                questions.ask_about_averages(self.layout, choice, values)
        self._check_counts(values, trials)
        whole = told or headings.says_successes(column) or bool((values % 1 == 0).all())
        rate = self._as_rate(values, trials) if whole and choice.term.how is not How.SUM else None
        if rate and not told and not choice.term.condition and headings.says_money(column):
            self.doubts.ask(
                f"{self.name} seems to be money, but its whole numbers could be counts. If it counts users who paid, "
                f"{spell('metric', f'count({column})')}. If it is money, give a row for each user, or its mean and SD; "
                f"or, with a row for each day, {spell('metric', f'sum({column})')}."
            )
        return rate or self._as_ratio(values, trials, None)

    def _as_rate(self, successes: Floats, trials: Floats) -> Rate | None:
        """Return a Rate if these are successes among independent trials, and otherwise None."""
        layout, cells = self.layout, self.layout.cells.of(self.blanks.kept)
        several = bool(trials.max(initial=0) > 1)
        if successes.min(initial=0) < 0 or (several and self.users.columns):
            return None
        if layout.by_outcome or layout.previous is not None:  # then a row's successes may pass its own trials
            fits = (cells.sums(successes).sum(axis=0) <= cells.sums(trials).sum(axis=0)).all()
            return Rate(successes, trials) if fits else None
        if (successes > trials).any() or not (several or (successes % 1 == 0).all() or self._is_told):
            return None
        has_units = np.bincount(cells.groups[trials > 0], minlength=len(cells.names)).min() >= _FEWEST_UNITS
        self.scattered = bool(several and has_units and scatters(cells.codes, successes, trials))
        return None if self.scattered else Rate(successes, trials)

    @property
    def _is_told(self) -> bool:
        """Return whether the caller has said that the values are successes."""
        return self.choice.expected is Expected.SUCCESSES

    def _as_ratio(self, values: Floats, per: Floats, before: Floats | None) -> Metric:
        """Return the ratio of the two sums.

        A ratio is capped only on request: a heavy user with a capped numerator would become an outlier.
        """
        cells = self.layout.cells.of(self.blanks.kept)
        has_some = np.count_nonzero(cells.sums(per), axis=0) > 0
        below = (
            "a per that adds up to 0"
            if self.choice.expected is Expected.AMOUNTS
            else f"nothing to divide {self.name} by"
        )
        _require_of_each(cells.names, has_some, f"has {below}")
        cap = self.choices.cap if self.choice.expected is Expected.AMOUNTS else None
        traffic = None if self.layout.traffic is None else self.blanks.of_kept(self.layout.traffic)
        reason = (
            "The variants share no day or stratum, so a lift cannot be told from a difference between those."
        )
        require(traffic is None or bool(np.isfinite(traffic).any()), reason)
        return Ratio(values, cap, before, traffic, per=per, is_money=self.is_money)

    def _check_counts(self, successes: Floats, trials: Floats) -> None:
        if self.index == 0:
            whole = np.zeros((2, len(self.users)))
            whole[:, slice(None) if self.blanks.kept is None else self.blanks.kept] = successes, trials
            check_counts(self.layout, *whole)

    def _before(self) -> Floats | None:
        """Return each kept user's value from before the test, or None if there are no such values."""
        if not self.choice.before:
            return None
        before = self.blanks.of_kept(values_before(self.layout, self.choice, self.how))
        known = ~np.isnan(before)
        if not known.any():
            return None
        if self.choices.earlier and self.choice.uses_earlier_rows:  # these are known to be earlier
            return before
        cells = self.layout.cells.of(self.blanks.kept).of(None if known.all() else known)
        questions.ask_about_earlier_values(
            before if known.all() else before[known],
            cells,
            self.users.rows.called(self.choice.before),
            self.doubts,
        )
        return before


def measure(layout: Layout, choices: Choices, index: int, doubts: Doubts) -> Measured:
    """Return the metric at that index of the choices, summed over the test's cells."""
    work = _Measuring(layout, choices, index, doubts)
    metric = replace(work.metric(), kept=work.blanks.kept)
    cells = layout.cells.of(metric.kept)
    if isinstance(metric, Amount) and (sets := possible_sets(layout.users, choices)) is not None:
        sets = sets if metric.kept is None else sets[metric.kept]
        values = metric.summed(cells).values
        if isinstance(metric, Ratio) and metric.per.all():  # unequal numbers of rows would blur the sets
            values = metric.values / metric.per
        if values is not None and are_matched(values, sets, cells.groups, len(cells.names)):
            metric = replace(metric, sets=sets)
    summed = metric.summed(cells)
    if isinstance(summed.summary, Means):
        _require_posteriors(summed.summary, cells, work)
    return Measured(metric, cells, summed, work.how, work.blanks, work.scattered, work.counts_given_users)


def _require_posteriors(summary: Means, cells: Cells, work: _Measuring) -> None:
    """Refuse a mean that has too few values in some variant, or values that do not vary."""
    found = summary.moments
    of_metric = "" if work.choice.expected is Expected.AMOUNTS else f" of {work.name}"
    fault = f"has fewer than 2 values{of_metric}. A row must be one user, not a total"
    if found.size[-1].max() >= 2 and of_metric:
        where = f"{work.choices.variant}<>{show(cells.names[int(found.size[-1].argmin())])}"
        fault = (
            f"has fewer than 2 values{of_metric}. If it is no variant, {work.choices.spell('where', where)}"
        )
    if work.layout.trials is not None and not work.users.columns and not work.choice.sd:
        fault = (
            f"has one row{of_metric}, which is not a count of successes. A total says nothing of how users differ: "
            f"give a row for each user or day, or a mean and its SD, and {work.choices.spell('sd', 'SDCOL', 'COL')}"
        )
    _require_of_each(cells.names, found.size[-1] >= 2, fault)
    if not found.squares[-1].any():
        hint = " Is there a row for each user?" * (work.choice.role is not Role.SECONDARY)
        raise TooFewValues(f"The values{of_metric} do not vary within any group.{hint}")
    fault = f"has values{of_metric} that are all equal"
    if of_metric and not summary.known[-1].all():
        above = f"{work.choice.term.column}>{found.mean[-1][summary.known[-1].argmin()]:g}"
        fault += f". To compare the shares above that value, {work.choices.spell('metric', above)}"
    _require_of_each(cells.names, summary.known[-1], fault)


def _require_of_each(names: Sequence[Any], holds: Mask, fault: str) -> None:
    if not holds.all():
        raise TooFewValues(f"The group {quote(names[int(holds.argmin())])} {fault}.")
