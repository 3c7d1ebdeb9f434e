"""An export's tables as the pipeline takes them: with one column of variants, and without their totals."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from bayes_udf.analysis.checks import totals
from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import NONE, Choices, How, Spelling
from bayes_udf.analysis.experiment.headings import called, heading_key
from bayes_udf.analysis.experiment.rows import Holds
from bayes_udf.analysis.groups import control_first, serial
from bayes_udf.cells.reading import metric_text
from bayes_udf.cells.reading.arithmetic import with_arithmetic
from bayes_udf.cells.reading.columns import picked, read_names
from bayes_udf.cells.reading.lookups import with_lookups
from bayes_udf.cells.reading.measure_rows import with_measures_as_columns
from bayes_udf.cells.reading.raw_tables import or_the_last
from bayes_udf.cells.reading.request import Request
from bayes_udf.cells.reading.sheet import ExportRange, RawTable
from bayes_udf.cells.reading.variant_columns import VARIANT, a_table_for_each_variant
from bayes_udf.cells.values import Coded, listed
from bayes_udf.core.errors import NA, VALUE, BayesError, Question, require

_GARBLED = re.compile(
    r"[\u0080-\u00a2\u00a4-\u00af\u00b6-\u00b8\u00bb-\u00beýðþ\uff61-\uff9f]"
)  # as no heading is
_OUTER_COLUMNS = 3  # of a pivot table, whose labels may stand once
_MOST_SHOWN = 60  # headings in a reason
_FOOTER = 3  # filled rows at the end, among which a table of users may have a total
_MOST_SEARCHED = 5_000  # rows of counts, in all of whose columns totals are looked for


def read_export(
    tables: list[RawTable], request: Request, spell: Spelling
) -> tuple[list[ExportRange], Choices]:
    """Return the tables as the pipeline takes them, and the request in terms of their columns."""
    shown = _columns_of(tables)
    if not request.metrics:
        raise Question(f"To choose the goal, {spell('goal', 'COL')}. {shown}")
    if len(request.variant) > 1:
        tables, request = a_table_for_each_variant(tables, request, shown)
    elif not request.variant and _are_variants(tables, request, spell):
        assigning = _assigning(tables, request)
        tables = [
            one.with_columns({VARIANT: one.constant(one.name)}) if one in assigning else one for one in tables
        ]
        request = request._replace(variant=[VARIANT])
    tables = with_arithmetic([with_measures_as_columns(table, request) for table in tables], request)

    def is_heading(name: str) -> bool:
        return any(table.find(name) for table in tables)

    variant = request.variant[0] if request.variant else None
    if variant is None or not is_heading(variant):
        plain = (_plain_variant(table, named=variant is not None) for table in tables)
        variant = next(filter(None, plain), variant)
    if variant is None:
        raise Question(
            f"To say which variant each row had, {spell('variant', 'COL')}. "
            f"If each variant has a column of its own, name them all. {shown}"
        )
    choices = request.choices(variant, is_heading, spell)
    for name in choices.columns:
        if not is_heading(name) and not (name == NONE and name in (choices.day or ())):
            is_counted = any(one.term.column == name and one.term.how is How.COUNT for one in choices.metrics)
            hint = " To count all of a user's rows, name any column that is never blank." * is_counted
            raise BayesError(f"There is no column {called(name)}. {shown}{hint}", VALUE)
    _require_distinct(choices)
    sheets = [_sheet(table, choices) for table in with_lookups(tables, choices)]
    require(any(map(len, sheets)), "There are no rows under the headings.", NA)
    return [sheet for sheet in sheets if len(sheet)], choices


def _columns_of(tables: list[RawTable]) -> str:
    names = list(dict.fromkeys(name for table in tables for name in table.headings))
    while len(names) > 1 and names[-1].startswith("column "):
        names.pop()
    if len(names) == 1:
        return f"The only column is {called(names[0])}. If it is several, part them by commas."
    shown = f"The columns are: {', '.join(names[:_MOST_SHOWN])}{', ...' * (len(names) > _MOST_SHOWN)}."
    are_data = 3 * sum(not any(map(str.isalpha, name)) for name in names) > len(names)
    if any(map(_GARBLED.search, names)):
        return f"{shown} If those are garbled, give the file's encoding, such as --encoding gbk, cp949 or cp1254."
    return shown + ' If those are data and not headings, name the columns like "column 4".' * are_data


def _are_variants(tables: list[RawTable], request: Request, spell: Spelling) -> bool:
    """Return whether each of several tables is one variant.

    They are, unless none is named like a control and one has a column of variants.
    """
    if len(tables) == 1:
        return False
    with suppress(BayesError):
        control_first([table.name for table in tables], request.control, spell)
        if not all(serial(table.name) is not None for table in tables):  # A and B may well be two parts
            return True
    return not any(
        _varies(table, name) for table in tables for name in filter(headings.says_variant, table.headings)
    )


def _assigning(tables: list[RawTable], request: Request) -> list[RawTable]:
    """Return the tables that are a variant each. The rest, such as each variant's payments, are joined to them."""
    goal = metric_text.columns_in(request.metrics[0].metric)
    measuring = [table for table in tables if any(map(table.find, goal))]
    others = [table for table in tables if table not in measuring]
    alike = ([one for one in others if one.headings == table.headings] for table in others)
    return next((kind for kind in (*alike, measuring) if len(kind) > 1), tables) if measuring else tables


def _varies(table: RawTable, heading: str) -> bool:
    return len(set(read_names(table.columns[table.find(heading)[0]](None)).distinct) - {""}) > 1


def _plain_variant(table: RawTable, named: bool) -> str | None:
    """Return a pivot table's first column, which has no heading; or, if none was named, the one that says variant."""
    saying = [name for name in table.headings if headings.says_variant(name)]
    if len(saying) == 1 and not named:
        return saying[0]
    first = Coded.of(table.columns[0](np.arange(min(table.size, 2)))).distinct
    has_names = all(isinstance(cell, str) and any(map(str.isalpha, cell)) for cell in first)
    return table.headings[0] if table.headings[0] == "column 1" and has_names and not saying else None


def _require_distinct(choices: Choices) -> None:
    """Refuse a column that is chosen twice.

    Metrics may share a column, and a condition may be about any.
    """
    labels = [choices.variant, *(choices.day or ()), *choices.segments]
    lists = [[metric.title for metric in choices.metrics], [*(choices.user or ())]]
    if len(lists[1]) == 1:  # with a second column, the variant may tell apart the units within a block
        lists[1].append(choices.variant)
    for metric in choices.metrics:
        own = [term.column for term in metric.terms if term.how is How.AS_FOUND]
        before = None if heading_key(metric.before) == heading_key(metric.term.column) else metric.before
        lists.append(
            [*labels, *own, *filter(None, (before, metric.sd, None if metric.per else choices.trials))]
        )
    for names in lists:
        keys = list(map(heading_key, names))
        for name in names:
            require(keys.count(heading_key(name)) == 1, f"{called(name)} is chosen twice.", VALUE)


def _sheet(table: RawTable, choices: Choices) -> ExportRange:
    """Return the table without the rows that are not data, such as totals, going by the chosen columns."""
    counted = choices.trials is not None
    table = _with_labels_repeated(table) if counted and table.size <= _MOST_SEARCHED else table
    sheet = ExportRange(table)
    numbers = {choices.trials: Holds.TRIALS} if choices.trials else {}
    for metric in choices.metrics:
        if not metric.term.condition and (counted or metric.term.how is not How.COUNT):
            numbers.setdefault(
                metric.term.column, Holds.TOTALS if counted and not metric.sd else Holds.AMOUNTS
            )
    numbers = {name: holds for name, holds in numbers.items() if sheet.has(name)}
    labels = [name for name in (choices.variant, *(choices.day or ()), *choices.segments) if sheet.has(name)]
    conditions = [term.column for metric in choices.metrics for term in metric.terms if term.condition]
    evidence = [name for name in (choices.variant, *numbers, *conditions) if sheet.has(name)]
    if choices.variant == VARIANT or not sheet.has(choices.variant):
        evidence = [name for name in dict.fromkeys([*evidence, *sheet.headings]) if name != VARIANT]
    # A total may be labelled in a column that was not chosen: in any among rows of counts, and else in the first.
    rows = sheet.last_rows(_MOST_SEARCHED + 1 if counted else _FOOTER, evidence)
    is_small = counted and rows.size <= _MOST_SEARCHED
    rows = rows if is_small else rows[-_FOOTER:]
    for name in sheet.headings if is_small else sheet.headings[:1]:
        if (
            name not in (*labels, *numbers)
            and totals.named_total(Coded.of(table.column(name)(rows)).distinct) is not None
        ):
            labels.append(name)
    picks = [one for one in choices.where if is_small and one.operator == "=" and sheet.has(one.column)]
    wanted = np.all([sheet.meets(one)[0] for one in picks], axis=0) if picks else None
    sheet.keep_data(
        [name for name in labels if name != VARIANT], numbers, evidence, _more_headings(table), wanted
    )
    sheet.headings = [name for name in sheet.headings if name != VARIANT]
    return sheet


def _with_labels_repeated(table: RawTable) -> RawTable:
    """Fill in the first columns of a pivot table, whose labels stand once above their rows."""
    columns = list(table.columns)
    for place, column in enumerate(table.columns[:_OUTER_COLUMNS]):
        labels = listed(column(None))
        inner = listed(table.columns[min(place + 1, len(columns) - 1)](None))
        filled = _repeated(labels, inner, by_subtotals=place == 0)
        if filled == labels:
            break
        columns[place] = partial(picked, filled)
    return replace(table, columns=columns)


def _repeated(labels: list[Any], inner: list[Any], by_subtotals: bool) -> list[Any]:
    """Return each label on the blank rows under it, if it has a subtotal, or if every label has equally many.

    `inner` is the next column, which is filled as far as the last label's rows go.
    """
    keys, above = list(map(heading_key, labels)), list(accumulate(labels, or_the_last))
    known = set(keys)
    if by_subtotals and any(f"{name} total" in known for name in known):
        return [
            one if f"{heading_key(one)} total" in known else own
            for own, one in zip(labels, above, strict=True)
        ]
    keys = keys[: min((keys.index(name) for name in known & {"grand total", "total"}), default=None)]
    starts = [row for row, name in enumerate(keys) if name]
    size = starts[1] if len(starts) > 1 and isinstance(labels[0], str) else 0
    end = size * len(starts)
    goes_on = any(map(heading_key, inner[end : min(end + 1, len(keys))]))
    if size > 1 and starts == list(range(0, end, size)) and end <= len(keys) and not goes_on:
        return [*above[:end], *labels[end:]]
    return labels


def _more_headings(table: RawTable) -> int:
    """Return how many rows under the headings only describe the columns. An export from Qualtrics has one or two."""
    first, second, *_ = *listed(table.columns[0](np.arange(min(table.size, 2)))), None, None
    if str(second).startswith('{"ImportId"'):
        return 2
    return int((table.headings[0], first) in (("V1", "ResponseID"), ("StartDate", "Start Date")))
