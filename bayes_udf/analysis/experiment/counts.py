"""Rows of counts that are not what they seem: running totals, the totals of other rows, or a frequency table."""

import numpy as np

from bayes_udf.analysis.checks.running_totals import look_like_running_totals
from bayes_udf.analysis.checks.totals import REAL, refuse_total, refuse_total_row, total_among
from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Expected, How, MetricChoice
from bayes_udf.analysis.experiment.cohorts import ask_about_cohorts
from bayes_udf.analysis.experiment.layout import Layout
from bayes_udf.analysis.experiment.summary import Cells, Strata
from bayes_udf.core.errors import Question, show
from bayes_udf.core.labels import quote
from bayes_udf.core.limits import MAX_CELLS, MAX_GROUPS
from bayes_udf.core.numerics.arrays import Floats

# The values of a frequency table that several variants must have: so many, and such a share of them all.
_FEWEST_VALUES = 3
_SHARED = 0.6
_FEWEST_UNDATED = 5  # rows a variant from which a steady rise is suspect: a few segments often rise by chance


def check_counts(layout: Layout, totals: Floats, trials: Floats) -> None:
    """Ask about rows of counts that look like running totals, the totals of other rows, or one cohort."""
    users, choices, cells = layout.users, layout.choices, layout.cells
    if layout.previous is not None or layout.by_outcome or users.columns or len(users) > MAX_GROUPS:
        return
    successes = np.floor(np.clip(totals, 0, trials))
    if choices.cumulative is None:
        _ask_about_running_totals(layout, successes, trials)
    _ask_about_nested_labels(layout, successes, trials)
    by_day = [cells.strata.by_day(cells.sums(counts)) for counts in (successes, trials)]
    by_variant = [counts.sum(axis=0) for counts in by_day]
    if choices.metrics[0].expected is Expected.ANYTHING:
        _ask_about_a_total_variant(layout, by_variant)
    refuse_total(by_variant, "group", labels=users.names)
    if layout.days:
        refuse_total(by_day, "day or stratum", labels=layout.days.labels)
    for name in layout.paired_by:
        labels, parts = layout.by_label(name)
        refuse_total([parts.sums(successes), parts.sums(trials)], "stratum", labels=labels)
    refuse_total_row(
        [successes, trials], users.variants, lambda row: users.rows.place(int(users.first_rows[row]))
    )
    ask_about_cohorts(layout, choices.trials or "", totals, trials)


def check_daily_totals(layout: Layout, totals: Floats) -> None:
    """Ask about totals with no count of users that look like running totals."""
    if layout.choices.cumulative is None and totals.min() >= 0:
        _ask_about_running_totals(layout, totals, totals)


def _ask_about_a_total_variant(layout: Layout, counts: list[Floats]) -> None:
    names, choices = layout.users.names, layout.choices
    if len(names) > 2 and (row := total_among(np.column_stack(counts), names)) is not None:
        without = choices.spell("where", f"{choices.variant}<>{show(names[row])}")
        raise Question(
            f"The group {quote(names[row])} is the sum of others. If it is a total, {without}. "
            f'If it is a real group, add "{REAL}" to its label.'
        )


def _ask_about_nested_labels(layout: Layout, successes: Floats, trials: Floats) -> None:
    """Ask about a pivot table's compact form, in which one column has the variants and, under each, its parts."""
    users, choices = layout.users, layout.choices
    heads = np.flatnonzero(np.bincount(users.variants).take(users.variants) == 1)
    if heads.size < 2 or heads[0] or 3 * heads.size > len(users):
        return
    counts = np.column_stack([successes, trials])
    if np.array_equal(np.add.reduceat(counts, heads), 2 * counts[heads]):
        names = "|".join(show(users.names[variant]) for variant in users.variants[heads])
        raise Question(
            f"{users.rows.called(choices.variant)} has rows that are the sums of those under them. "
            f"If the sums are the variants, {choices.spell('where', f'{choices.variant}={names}')}. "
            f"If their parts are, {choices.spell('where', f'{choices.variant}<>{names}')}."
        )


def _ask_about_running_totals(layout: Layout, successes: Floats, trials: Floats) -> None:
    cells, spell = layout.cells, layout.choices.spell
    dated = layout.days is not None and layout.days.times.step is not None
    if layout.days is None:  # each variant's rows are then its days, in the order in which they came
        order = np.argsort(cells.groups, kind="stable")
        places = np.empty_like(order)
        places[order] = np.arange(order.size) - cells.groups[order].searchsorted(cells.groups[order])
        if (places.max() + 1) * len(cells.names) > MAX_CELLS:
            return
        cells = Cells(cells.groups, cells.names, Strata(places, np.arange(places.max() + 1)))
    present, *counts = (cells.strata.by_day(cells.sums(values)) for values in (None, successes, trials))
    if dated or len(present) >= _FEWEST_UNDATED:
        last_seen = np.maximum.accumulate((present > 0) * np.arange(len(present))[:, None])
        totals = np.take_along_axis(np.array(counts), last_seen[None], axis=1)
        remedy = spell("cumulative", "yes") if layout.choices.trials else "give each day's own total instead"
        answer = f"Are these running totals? If so, {remedy}; if not, {spell('cumulative', 'no')}."
        if look_like_running_totals(*totals):
            raise Question(f"Every column rises day after day. {answer}")
        if not dated and look_like_running_totals(*totals[:, ::-1]):
            raise Question(f"Every column falls day after day, as if the newest were first. {answer}")


def is_frequency_table(layout: Layout, choice: MetricChoice, values: Floats) -> bool:
    """Return whether each row counts the users who had one value, such as a score, which the variants share."""
    term = choice.term
    if (
        term.how not in (How.AS_FOUND, How.MEAN)
        or choice.per
        or choice.before
        or choice.expected is Expected.SUCCESSES
    ):
        return False
    if layout.users.columns or layout.paired or layout.previous is not None or values.size > MAX_GROUPS:
        return False
    distinct, codes, uses = np.unique(values, return_inverse=True, return_counts=True)
    is_a_scale = np.ptp(distinct) < 2 * distinct.size and not headings.says_successes(term.column)
    if term.how is How.AS_FOUND and not is_a_scale:  # they may be equal counts of successes
        return False
    once_each = np.unique(layout.cells.codes * distinct.size + codes).size == values.size
    return bool(once_each and np.count_nonzero(uses > 1) >= max(_FEWEST_VALUES, _SHARED * distinct.size))
