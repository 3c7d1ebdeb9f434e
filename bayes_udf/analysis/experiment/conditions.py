"""Whom a condition leaves out. One about a user drops users, and one about an event drops rows."""

from collections import Counter

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Choices, Condition
from bayes_udf.analysis.experiment.rows import Rows
from bayes_udf.analysis.experiment.users import NEARLY_ALL, NOBODY, Fate, Users, are_clusters, earliest_rows
from bayes_udf.core.numerics.arrays import Indices, Mask

_LATE_ENTRANTS = 0.01  # if a date would keep so few of the users who have rows after it, it is meant for rows
_NEW_UNITS = 0.25  # the same for stores or the like, of which a few may be new


def _is_variant(condition: Condition, choices: Choices) -> bool:
    return headings.heading_key(condition.column) == headings.heading_key(choices.variant)


def lists_variants(choices: Choices) -> bool:
    """Return whether a condition lists the variants that are wanted."""
    return any(_is_variant(condition, choices) and condition.operator == "=" for condition in choices.where)


def wanted_variants(rows: Rows, choices: Choices) -> Mask:
    """Return the rows that meet every condition on the variant: one True for them all, if there is none."""
    return np.all(
        [rows.meets(condition) for condition in choices.where if _is_variant(condition, choices)], axis=0
    )


def without_unwanted_labels(rows: Rows, choices: Choices, of_row: Indices, variants: Indices) -> Indices:
    """Return the rows' variants, with NOBODY for a label that a condition excludes if its user has a wanted one.

    Such a label may be no variant at all, as "pending" is not, so that user has not switched.
    """
    wanted = wanted_variants(rows, choices)
    if wanted.all():
        return variants
    wanted = wanted & (variants >= 0) & (of_row >= 0)
    has_wanted = np.zeros(of_row.max() + 2, bool)
    has_wanted[of_row[wanted]] = True
    return np.where(has_wanted.take(of_row) & ~wanted, NOBODY, variants)


def met_by_all(rows: Rows, column: str) -> str:
    """Return the text of a condition on that column that keeps every row, by which a question about it is declined."""
    return f"{column}<>" if rows.filled(column).all() else f"{column}=*|"


def with_blanks_settled(rows: Rows, choices: Choices) -> Choices:
    """Return the choices with a blank read as 0 in the conditions on money that most rows lack, or that is a metric.

    Otherwise revenue<1000, meant for a few large orders, would leave out everyone who bought nothing.
    """

    def settled(condition: Condition) -> Condition:
        column = condition.column
        if not headings.says_money(column) or not any(table.has(column) for table in rows.tables):
            return condition
        filled, having = rows.filled(column), rows.having(column)
        is_rare = (filled if having is None else filled[having]).mean() < 0.5
        return condition._replace(blank_is_zero=bool(is_rare) or _is_measured(column, choices))

    return choices._replace(where=tuple(map(settled, choices.where)))


def choosing_the_test(rows: Rows, choices: Choices) -> list[Condition]:
    """Return the conditions that say which rows belong to the test at all, and not which users or events count."""
    return [
        condition
        for condition in choices.where
        if not _is_variant(condition, choices)
        and (headings.says_experiment(condition.column) or _chooses_exposures(rows, choices, condition))
    ]


def _chooses_exposures(rows: Rows, choices: Choices, condition: Condition) -> bool:
    """Return whether it picks a channel out of a list of exposures, or ends the period before a panel's test.

    In a list of exposures most users have one row. In a panel, hardly anyone enters after the first day.
    """
    column = condition.column
    if not choices.user or rows.having(choices.variant) is not None or rows.having(column) is not None:
        return False
    if is_about_events(condition, choices):
        return False
    ids, meets = rows.ids(choices.user), rows.meets(condition)
    size = len(ids.distinct)
    if all(table.days_spanned(column) is not None for table in rows.tables):
        entered = meets.take(earliest_rows(ids.codes, size, None, rows.times([column])))
        late = _NEW_UNITS if are_clusters(choices.user, size) else _LATE_ENTRANTS
        return bool(entered.sum() < late * np.count_nonzero(np.bincount(ids.codes[meets])))
    have_one = int(np.count_nonzero(np.bincount(ids.codes) == 1))
    return 2 * have_one > size and not _is_trait(ids.codes, size, meets, _stated(rows, condition), None)


def is_about_events(condition: Condition, choices: Choices) -> bool:
    return headings.says_event(condition.column) or _is_measured(condition.column, choices)


def _is_measured(column: str, choices: Choices) -> bool:
    return headings.heading_key(column) in map(headings.heading_key, choices.measured)


def rows_of_the_test(
    rows: Rows, choices: Choices, conditions: list[Condition], fates: Counter[Fate]
) -> Mask | None:
    """Return the rows that pass all those conditions, or None if there is no such condition.

    A user may be in several experiments, so the rows of the others go before anyone is given a variant. An event that
    names neither an experiment nor a variant belongs to them all.
    """
    if not conditions:
        return None
    kept = np.ones(rows.size, bool)
    for condition in conditions:
        passes = rows.passes(condition)
        if choices.user and headings.says_experiment(condition.column) and condition.operator == "=":
            passes = passes | ~(rows.filled(condition.column) | rows.filled(choices.variant))
        kept &= passes
    fates[Fate.UNWANTED_ROWS] += int(np.count_nonzero(~kept))
    return kept


def users_who_stay(users: Users, choices: Choices, condition: Condition, assigning: Mask) -> Mask:
    """Return the users who stay under the condition. The `assigning` rows are those that have a variant of the test.

    If it is about rows, it takes those that fail out of `users.counted`.
    """
    rows, of_row = users.rows, users.of_row
    meets = rows.meets(condition)
    if of_row is None:
        return meets
    of_variants = [
        table for table in rows.tables if table.has(choices.variant) and table.has(condition.column)
    ]
    everyone = np.ones(len(users), bool)
    if _is_variant(condition, choices):
        wanted = np.bincount(rows.labels(choices.variant).codes[meets], minlength=len(users.names)) > 0
        return wanted.take(users.variants)
    if of_variants and all(table.days_spanned(condition.column) is not None for table in of_variants):
        first = earliest_rows(of_row, len(users), assigning, rows.times([condition.column]))
        everyone = np.append(meets, False).take(first)
    else:
        joined = [table for table in rows.tables if table.has(condition.column)]
        measured = [table for table in joined if any(map(table.has, choices.measured))]
        # What the metric's table looked up about a session may be about its user. About an order, it is not.
        keys = [name for table in measured for name in table.joined_by]
        is_of_sessions = any(map(headings.says_session, keys)) and not any(map(headings.says_order, keys))
        if of_variants or not measured or (is_of_sessions and len(measured) < len(joined)):
            filled = _stated(rows, condition)
            if _is_trait(of_row, len(users), meets, filled, rows.having(condition.column)):
                first = earliest_rows(of_row, len(users), filled, users.times)
                blank_meets = condition.operator == ("=" if "" in condition.values else "<>")
                return np.append(meets, blank_meets).take(first)
            if not (of_variants or measured):
                # These rows bear on no metric, so the condition must be about users.
                return np.bincount(of_row[meets & (of_row >= 0)], minlength=len(users)) > 0
    passes = rows.passes(condition)
    users.fates[Fate.UNWANTED_ROWS] += int(
        np.count_nonzero(~passes if users.counted is None else users.counted & ~passes)
    )
    users.counted = passes if users.counted is None else users.counted & passes
    if of_variants and not is_about_events(condition, choices):
        has_rows = np.bincount(of_row[users.counted & (of_row >= 0)], minlength=len(users)) > 0
        users.fates[Fate.NO_ROW_LEFT] = int(np.count_nonzero(everyone & ~has_rows & (users.variants >= 0)))
        if users.entry is not None and users.times is not None:  # the test begins with the rows that are left
            began = np.fmin.reduce(users.times.values[users.counted], initial=np.nan)
            users.entry = np.where(users.entry < np.floor(began), np.floor(began), users.entry)
    return everyone


def _stated(rows: Rows, condition: Condition) -> Mask:
    """Return the rows that say something in the condition's column. NA does, if the condition names it."""
    column, having = condition.column, rows.having(condition.column)
    in_column = np.ones(rows.size, bool) if having is None else having
    if condition.blank_is_zero:
        return in_column
    filled, named = rows.filled(column), tuple(filter(None, condition.values))
    if named and condition.operator in ("=", "<>"):
        return filled | (in_column & ~rows.meets(Condition(column, "<>", named)))
    return filled


def _is_trait(of_row: Indices, size: int, meets: Mask, filled: Mask, having: Mask | None) -> bool:
    """Return whether the condition describes users: nearly all with several rows meet it on all of them or on none.

    A column that most users never fill, such as the product bought, is about rows, and its blanks fail the
    condition.
    """
    own = (of_row >= 0) if having is None else (of_row >= 0) & having
    rows, stated = (np.bincount(of_row[among], minlength=size) for among in (own, own & filled))
    if np.count_nonzero(stated) >= NEARLY_ALL * np.count_nonzero(rows):
        own, rows = own & filled, stated
    met = np.bincount(of_row[own & meets], minlength=size)
    several = rows > 1
    both = np.count_nonzero(several & (met > 0) & (met < rows))
    sides = np.count_nonzero(several & (met > 0)), np.count_nonzero(several & (met < rows))
    return bool(both <= (1 - NEARLY_ALL) * min(sides))
