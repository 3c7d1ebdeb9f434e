"""Rows of counts or totals that line up with each other: across the variants, and from one day to the next."""

from dataclasses import replace

import numpy as np

from bayes_udf.analysis.experiment.choices import Choices, Expected, How
from bayes_udf.analysis.experiment.summary import Strata
from bayes_udf.analysis.experiment.users import NEARLY_ALL, NOBODY, Users
from bayes_udf.core.errors import VALUE, require
from bayes_udf.core.limits import MAX_CELLS, MAX_GROUPS
from bayes_udf.core.numerics.arrays import Indices

_PAIRED = 0.8  # the share of rows that must have a partner in another variant, for labels to make strata
_RECURRING = 2  # days on which the average label is seen; that of a matched pair of users is seen on one


def paired_strata(users: Users, choices: Choices, by_day: Strata) -> tuple[Strata, bool, list[str]]:
    """Return the strata, whether the rows pair up within them, and the columns of labels that make them.

    The days are crossed with as many columns as leave one row for each stratum and variant, if any do.
    """
    rows, count = users.rows, len(users.names)
    days = np.zeros(len(users), np.intp) if by_day.codes is None else by_day.codes

    def is_single(codes: Indices) -> bool:
        return np.unique(codes * count + users.variants).size >= NEARLY_ALL * codes.size

    def has_partners(codes: Indices) -> bool:
        variants = np.bincount(np.unique(codes * count + users.variants) // count)
        return bool((variants.take(codes) > 1).mean() >= _PAIRED)

    codes, used = days, list[str]()
    if is_single(codes):
        return by_day, True, used
    for name in (*choices.segments, *rows.others(choices._replace(where=()).columns)):
        labels = rows.ids_at(name, users.first_rows)
        pairs, crossed = np.unique(codes * len(labels.distinct) + labels.codes, return_inverse=True)
        if pairs.size > codes.max() + 1 and pairs.size * count <= MAX_CELLS and has_partners(crossed):
            codes, used = crossed, [*used, name]
            if is_single(codes):
                last = np.zeros(by_day.size, np.intp)
                np.maximum.at(last, days, codes)
                return Strata(codes, np.maximum.accumulate(last), "stratum"), True, used
    return by_day, False, []


def may_be_totals(users: Users, choices: Choices) -> bool:
    """Return whether the goal adds up rows that are neither users by name nor counts beside trials."""
    goal = choices.metrics[0]
    is_sum = goal.term.how is How.SUM or (goal.term.how is How.AS_FOUND and goal.per is not None)
    are_users = users.columns or choices.rows_are_users or choices.sizes or len(users) > MAX_GROUPS
    return is_sum and goal.expected is Expected.ANYTHING and not (are_users or choices.trials)


def added_up_by_day(users: Users, choices: Choices, days: Strata) -> Users | None:
    """Return a unit for each day and variant, if the rows are their totals by labels that recur, such as devices."""
    strata, _, labels = paired_strata(users, choices, days)
    if not labels or days.codes is None:
        return None
    count, kinds = len(users.names), users.rows.ids(labels).codes.take(users.first_rows)
    units = np.arange(days.size * count)
    own = days.codes * count + users.variants
    if strata.size < _RECURRING * np.unique(kinds).size or days.size < 3 or np.unique(own).size < units.size:
        return None
    users.rows.relied_on.update(labels)
    entry = np.full(units.size, np.nan)
    np.fmin.at(entry, own, np.asarray(users.entry))
    of_row = own if users.of_row is None else np.append(own, NOBODY).take(users.of_row)
    return replace(users, variants=units % count, of_row=of_row, entry=entry)


def previous_rows(users: Users, choices: Choices, paired_by: list[str]) -> Indices:
    """Return, for each running total, the row of the day before in the same series, or −1.

    Rows with no dates are taken to be in the order of their days.
    """
    rows, spell = users.rows, choices.spell
    require(
        choices.trials is not None,
        f"Running totals need a column of trials: {spell('trials', 'COL')}.",
        VALUE,
    )
    kinds = [term.column for metric in choices.metrics for term in metric.terms if term.condition]
    chosen = [
        c.column
        for c in choices.where
        if not any(t.has(c.column) and t.days_spanned(c.column) is not None for t in rows.tables)
    ]
    series = [rows.labels(name).codes for name in (choices.variant, *choices.segments, *kinds, *chosen)]
    series += [rows.ids([name]).codes for name in (paired_by if users.times else ())]
    series += [rows.ids(users.columns).codes] if users.columns else []
    when = np.arange(rows.size) if users.times is None else users.times.values
    order = np.lexsort([when, *series])
    follows = np.append(False, (np.diff(np.array(series)[:, order]) == 0).all(axis=0))
    twice, previous = np.zeros(rows.size, bool), np.full(rows.size, -1)
    twice[order] = follows & (np.diff(when[order], prepend=np.nan) == 0)
    reason = (
        "Running totals need one row for each day and variant, and this is a second. Is there a segment too?"
    )
    rows.require(~twice if users.own_rows is None else ~(twice & users.own_rows), reason)
    previous[order[follows]] = order[np.flatnonzero(follows) - 1]
    return previous
