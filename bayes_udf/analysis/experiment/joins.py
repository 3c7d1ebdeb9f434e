"""Tables that do not all name the user: by which column they join, or what they are if they do not."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Choices
from bayes_udf.analysis.experiment.conditions import is_about_events
from bayes_udf.analysis.experiment.dispersion import screened
from bayes_udf.analysis.experiment.rows import ExportTable, Holds, Rows, listed
from bayes_udf.analysis.experiment.users import NEARLY_ALL
from bayes_udf.analysis.groups import key
from bayes_udf.core.errors import VALUE, BayesError, show

_FEWEST_RISING = 3  # rows of a variant's visitors that never fall, from which they may be running totals
# Ids that are this far apart are under a quarter of the numbers, so half of another list would not be among them.
_WIDE_GAP = 3
_FEWEST_GAPS = 30


def unjoined(rows: Rows, choices: Choices, columns: Sequence[str]) -> ExportTable | None:
    """Return a table that has a chosen column, but neither the variant nor any of the columns that name the user."""
    chosen, naming = choices._replace(user=(), day=()).columns, (choices.variant, *columns)
    lost = (table for table in rows.tables if any(map(table.has, chosen)) and not any(map(table.has, naming)))
    return next(lost, None)


def shared_key(rows: Rows, choices: Choices) -> tuple[str, ...]:
    """Return the headings of the one id that every table has, if the table of variants gives each about one row.

    Failing a shared heading, they are those of columns whose values plainly match.
    """
    if rows.having(choices.variant) is None:
        return ()
    assigning = [table for table in rows.tables if table.has(choices.variant)]
    if not assigning:
        return ()

    def is_unit(name: str) -> bool:
        return all(
            one.has(name) and len(one.ids(name).distinct) >= NEARLY_ALL * len(one) for one in assigning
        )

    def is_filler(name: str) -> bool:
        """Return whether the tables may share it and not mean the same: dates, an amount, or the rows' numbers."""
        is_dated = any(table.days_spanned(name) is not None for table in rows.tables)
        return is_dated or headings.tallies(name) or headings.numbers_rows(name)

    common = [
        name
        for name in rows.others(choices._replace(where=(), metrics=()).columns)
        if rows.having(name) is None
    ]
    shared = list(filter(headings.says_key, common)) or [
        name for name in common if not is_filler(name) and is_unit(name)
    ]
    if shared:
        return tuple(shared) if len(shared) == 1 and is_unit(shared[0]) else ()
    found = []
    for own in filter(is_unit, filter(_may_join, assigning[0].headings)):
        ids = {label for table in assigning for label in table.ids(own).distinct}
        others = [_holding(table, own, ids) for table in rows.tables if table not in assigning]
        if all(len(names) == 1 for names in others):
            found.append(tuple(dict.fromkeys([own, *(names[0] for names in others)])))
    are_people = all(headings.person_rank(names[0]) > 1 for names in found)  # then any will do
    return found[0] if len(found) == 1 or (found and are_people) else ()


def names_the_same(rows: Rows, choices: Choices, columns: Sequence[str]) -> bool:
    """Return whether, by those columns, some user in the table of variants has a row in another table."""
    assigned = rows.having(choices.variant)
    if assigned is None:
        return True
    ids = rows.ids(columns)
    own, others = (
        np.bincount(ids.codes[part], minlength=len(ids.distinct)) for part in (assigned, ~assigned)
    )
    return any(ids.distinct[code] != "" for code in np.flatnonzero(own * others)[:2])


def with_other_names(rows: Rows, choices: Choices, user: tuple[str, ...]) -> tuple[str, ...]:
    """Return the user's headings, with that of each table which lacks them but plainly holds the same ids."""
    chosen = choices._replace(user=(), day=()).columns
    for table in rows.tables if user else ():
        if any(map(table.has, chosen)) and not any(map(table.has, user)):
            found = _holding(table, user[0], set(rows.ids(user).distinct))
            user = (*user, *found) if len(found) == 1 else user
    return user


def _may_join(heading: str) -> bool:
    return headings.says_key(heading) or bool(headings.person_rank(heading))


def _holding(table: ExportTable, heading: str, ids: set[Any]) -> list[str]:
    """Return the table's columns that hold those ids.

    Numbers that run on with few gaps overlap by chance, so their headings must be alike.
    """
    found = []
    for name in filter(_may_join, table.headings):
        own = set(table.ids(name).distinct) - {""}
        is_alike = headings.things_named(name) == headings.things_named(heading) != ""
        if _mostly_overlap(own, ids) and (is_alike or not (_run_on(own) or _run_on(ids - {""}))):
            found.append(name)
    if len(found) == 1 and headings.things_named(found[0]) != headings.things_named(heading):
        # Beside referrer_id, a column such as placed_by may be the user's.
        sample = screened(np.arange(len(table)))
        others = (name for name in table.headings if name != found[0] and not headings.tallies(name))
        found += [
            name for name in others if _mostly_overlap(set(table.ids(name, sample).distinct) - {""}, ids)
        ]
    return found


def _run_on(ids: set[Any]) -> bool:
    """Return whether the ids are whole numbers, with few others between one and the next."""
    if not all(label.isdecimal() for label in map(show, ids)):
        return False
    gaps = np.diff(sorted(float(show(label)) for label in ids))
    return bool(gaps.size < _FEWEST_GAPS or np.median(gaps) < _WIDE_GAP)


def require_joined(rows: Rows, choices: Choices) -> None:
    """Refuse a table whose rows would be lost. Without a user, the tables can only be stacked."""
    spell = choices.spell
    assigned = [name for table in rows.tables if table.has(choices.variant) for name in table.headings]
    people = choices.user or [name for name in assigned if headings.person_rank(name) > 1]
    if people and (table := unjoined(rows, choices, people)):
        which = " or ".join(dict.fromkeys(map(rows.called, people)))
        raise BayesError(
            f"{_called(table)} has no {which}. If it names the user in another column, {spell('user', 'COL')} "
            "for each name. If it lists sessions or orders, add the table that says whose they are. "
            "If it lists products, put its amounts into the rows that have them.",
            VALUE,
        )
    if choices.user:
        return
    join = f"To join the tables by a column that names the user, {spell('user', 'COL')}, once for each of its names."
    visitors = f"If it counts each variant's visitors, leave it out, and {spell('users', '5000/5100')} with their sums."
    if choices.trials is None:
        visitors += f" If it has a row for each visitor, {spell('trials', 'COL')} with the file's name."
    for column in (choices.variant, *choices.measured):
        for table in (table for table in rows.tables if not table.has(column)):
            stack = "If each table is a variant, give their columns the same headings."
            advice = join if column == choices.variant else f"{visitors} {join} {stack}"
            raise BayesError(f"{_called(table)} has no {rows.called(column)}. {advice}", VALUE)


def _called(table: ExportTable) -> str:
    return f"{table.place(0)}: The table with the columns {listed(table.headings[:4])}"


def without_visitors(
    tables: Sequence[ExportTable], choices: Choices
) -> tuple[Sequence[ExportTable], Choices]:
    """Take out the tables that only count each variant's visitors, beside others that list their orders.

    Their sums become the numbers of users. That is not done if a condition or a segment would have to divide them.
    """
    trials, variant = choices.trials, choices.variant
    if trials is None or choices.segments or choices.sizes or choices.cumulative:
        return tables, choices
    counting = [table for table in tables if table.has(trials)]
    for one in (one for one in choices.where if not one.is_met_by_all):
        is_on_orders = is_about_events(one, choices) or headings.says_currency(one.column)
        if not is_on_orders or any(table.has(one.column) for table in counting):
            return tables, choices
    others = [table for table in tables if not table.has(trials)]
    if not (counting and others and all(table.has(variant) for table in tables)):
        return tables, choices
    if any(table.has(column) for table in counting for column in choices.measured):
        return tables, choices
    rows = Rows(counting)
    labels, counts = rows.labels(variant), rows.numbers(trials, Holds.TRIALS)
    rows.require(~np.isnan(counts), f"{rows.called(trials)} is blank.")
    by_variant = {key(name): counts[labels.codes == code] for code, name in enumerate(labels.distinct)}
    steps = [np.diff(own) for own in by_variant.values() if own.size >= _FEWEST_RISING]
    if choices.cumulative is None and steps and all((step > 0).all() or (step < 0).all() for step in steps):
        return tables, choices
    return others, choices._replace(trials=None, sizes={name: own.sum() for name, own in by_variant.items()})


def shared_ids(rows: Rows, column: str, users: Sequence[str]) -> list[str]:
    """Return the columns of ids, the user's aside, by which unlike tables with that column speak of the same things."""
    unlike = {
        frozenset(map(headings.heading_key, table.headings)): table
        for table in rows.tables
        if table.has(column)
    }
    return [
        name
        for one, other in combinations(unlike.values(), 2)
        for name in filter(headings.says_key, rows.others(users))
        if one.has(name)
        and other.has(name)
        and not (headings.person_rank(name) or headings.says_experiment(name))
        if _mostly_overlap(*(set(table.ids(name).distinct) - {""} for table in (one, other)))
    ]


def _mostly_overlap(one: set[str], other: set[str]) -> bool:
    return 2 * len(one & other) > min(len(one), len(other))
