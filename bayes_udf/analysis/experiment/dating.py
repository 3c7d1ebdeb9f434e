"""What a column of dates is for, where nobody has said: the days of the test, or an outcome."""

from contextlib import suppress

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import NONE, Choices, Condition, Expected, How, Term
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.rows import ExportTable, Rows
from bayes_udf.analysis.experiment.users import NEARLY_ALL, are_clusters, whose_vary
from bayes_udf.core.errors import BayesError
from bayes_udf.core.limits import MAX_GROUPS

_FEW_USERS = 500  # whose rows are followed, within the first so many
_ROWS_ENOUGH = 1_000_000
_MOST_DATE_COLUMNS = 3  # that are tried
_REPEATED = 1.5  # rows for each day or variant, from which most of them are repeated


def with_day(rows: Rows, choices: Choices, doubts: Doubts) -> Choices:
    """Return the choices with the day's column settled.

    Dates that were not named are used only where they can only be the days: for running totals, a row a day, or a
    metric that is adjusted for its earlier rows. Otherwise they are recorded as a doubt, and are reported on if they
    plainly date the rows and change no decision.
    """
    if choices.day is not None and NONE in choices.day:
        return choices._replace(day=tuple(name for name in choices.day if name != NONE))
    if choices.day == ():
        return choices
    # Counts for one day, picked out of a cohort's, do not say that the test ran for just that day.
    picks = tuple(
        one for one in choices.where if choices.trials and one.operator == "=" and not one.values[1:]
    )
    named, free = choices.day or (), rows.others(choices._replace(where=picks).columns)
    undated = [table for table in rows.tables if not any(map(table.has, named))]
    is_join = rows.having(choices.variant) is not None
    columns = [
        [name for name in free if table.has(name) and _may_be_days(table, name, is_join)] for table in undated
    ]
    entry_columns = (own for own, table in zip(columns, undated, strict=True) if table.has(choices.variant))
    needs_dates = not choices.earlier and any(metric.uses_earlier_rows for metric in choices.metrics)
    if not (named or any(entry_columns) or needs_dates or _are_few_units(rows, choices)):
        columns = []  # with no date of entry, those of people's orders or events settle nothing
    columns = [sorted(names, key=_unlike_a_day) for names in columns if names]
    readings = [
        tuple(dict.fromkeys(names[min(i, len(names) - 1)] for names in columns))
        for i in range(min(max(map(len, columns), default=0), _MOST_DATE_COLUMNS))
    ]
    if (
        readings
        and not named
        and (
            choices.cumulative or needs_dates or all(_are_daily_rows(rows, choices, one) for one in readings)
        )
    ):
        return choices._replace(day=readings[0])
    question = _which_day(rows, choices, columns, readings[0]) if readings else ""
    for names in readings:
        which = " and ".join(map(rows.called, names))
        doubts.doubt(
            question,
            f"The dates in {which} were not used; with them the decision is the same.",
            choices._replace(day=(*named, *names, NONE)),
            f"The dates in {which} were taken as the days of the test; without them the decision is the same."
            if names == readings[0] and all(_dates_its_rows(rows, choices, name) for name in names)
            else "",
        )
    return choices._replace(day=named)


def _are_few_units(rows: Rows, choices: Choices) -> bool:
    return bool(choices.user and are_clusters(choices.user, len(rows.ids(choices.user).distinct)))


def _dates_its_rows(rows: Rows, choices: Choices, heading: str) -> bool:
    """Return whether it plainly says when each row happened.

    A heading such as created_at does so in a joined table of orders, or if it varies within users.
    """

    def lists_events(table: ExportTable) -> bool:
        user = next(filter(table.has, choices.user or ()), None)
        if user is None:
            return False
        orders = filter(headings.names_orders, table.headings)
        if not table.has(choices.variant) and not all(map(headings.describes_user, orders)):
            return True
        owners = table.ids(user).codes
        some = np.flatnonzero(owners[:_ROWS_ENOUGH] < _FEW_USERS)
        first = np.zeros(_FEW_USERS, np.intp)
        varying = np.count_nonzero(whose_vary(owners[some], table.ids(heading, some).codes, first))
        return bool(varying > (1 - NEARLY_ALL) * np.unique(owners[some]).size)

    tables = (table for table in rows.tables if table.has(heading))
    return headings.says_time_of_row(heading) or (
        headings.says_time_of_event(heading) and all(map(lists_events, tables))
    )


def _which_day(rows: Rows, choices: Choices, columns: list[list[str]], likeliest: tuple[str, ...]) -> str:
    """Return the one question about dates. Each table has a list of `columns` that could hold them."""
    others = dict.fromkeys(
        name for names in columns for name in names[1:_MOST_DATE_COLUMNS] if name not in likeliest
    )
    instead = f" If the day is in {' or '.join(map(rows.called, others))}, name that instead." * bool(others)
    return (
        f"{'Do' if len(likeliest) > 1 else 'Does'} {' and '.join(map(rows.called, likeliest))} "
        "say on which day of the test each row fell? "
        f"If so, {' and '.join(choices.spell('day', name) for name in likeliest)}.{instead} "
        f"If not, {choices.spell('day', NONE)}{' as well' * bool(choices.day)}."
    )


def _may_be_days(table: ExportTable, heading: str, is_join: bool) -> bool:
    """Return whether the column's dates could bear on the decision. One date throughout may be that of the export.

    In a join even one day's times matter, as they say which rows came before their user's entry.
    """
    span = table.days_spanned(heading)
    return span is not None and (is_join or span >= 1 or (span > 0 and headings.says_time_of_row(heading)))


def _unlike_a_day(heading: str) -> tuple[bool, ...]:
    """Rank the columns. A time beats its own date, as it shows which of a day's rows came before the entry."""
    return (
        not headings.says_time_of_row(heading),
        not headings.says_date(heading),
        "time" not in heading.lower(),
    )


def _are_daily_rows(rows: Rows, choices: Choices, dates: tuple[str, ...]) -> bool:
    """Return whether there is one row for each of those dates and each variant."""
    if choices.user or rows.size > MAX_GROUPS or rows.having(choices.variant) is not None:
        return False
    try:
        days, variants = np.floor(rows.times(dates).values), rows.labels(choices.variant)
    except BayesError:
        return False
    pairs = np.unique(days * len(variants.distinct) + variants.codes)
    return bool(
        not np.isnan(days).any()
        and pairs.size == rows.size >= _REPEATED * max(np.unique(days).size, len(variants.distinct))
    )


def with_dated_outcomes(rows: Rows, choices: Choices) -> Choices:
    """Return the choices with a metric such as converted_at read as whether the user has any date in it."""
    for index, metric in enumerate(choices.metrics):
        column = metric.term.column
        is_bare = (
            metric.term.how is How.AS_FOUND and metric.expected is Expected.ANYTHING and not choices.trials
        )
        with suppress(BayesError):
            if is_bare and headings.says_when_it_happened(column) and _is_an_outcome(rows, column):
                choices = choices.with_metric(
                    index, term=Term(column, How.ANY, Condition(column, "<>", ("",)))
                )
    return choices


def _is_an_outcome(rows: Rows, column: str) -> bool:
    """Return whether it holds blanks and dates, of which none could be from before its user's entry."""
    if (
        rows.having(column) is not None
        or rows.filled(column).all()
        or not (times := rows.times([column])).dated
    ):
        return False
    entries = (rows.times([name]) for name in filter(headings.says_time_of_row, rows.others([column])))
    return not any((times.values < np.floor(entry.values)).any() for entry in entries if entry.dated)
