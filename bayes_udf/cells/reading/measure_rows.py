"""Tables with a row for each measure, such as Visitors and Orders, rearranged to have a column for each."""

from dataclasses import replace
from functools import partial
from typing import Any

from bayes_udf.analysis.experiment.headings import called, heading_key, says_count, says_value
from bayes_udf.cells.reading import metric_text
from bayes_udf.cells.reading.columns import picked
from bayes_udf.cells.reading.request import Request
from bayes_udf.cells.reading.sheet import RawTable, ReadColumn
from bayes_udf.cells.values import listed
from bayes_udf.core.errors import VALUE, require, show

_MOST_ROWS = 100_000  # a longer table is a log, whose rows are picked by conditions


def column_of_measures(table: RawTable, request: Request) -> str | None:
    """Return the heading of the column whose labels name the goal and the trials, if they are not headings."""
    goal = set(map(heading_key, metric_text.columns_in(request.metrics[0].metric)))
    if table.size > _MOST_ROWS or any(map(table.find, (*goal, *request.trials))):
        return None
    conditioned = {heading_key(name) for one in request.where for name in metric_text.columns_in(one)}
    for heading, column in zip(table.headings, table.columns, strict=True):
        if heading_key(heading) not in conditioned:
            labels = {heading_key(cell) for cell in set(listed(column(None))) if isinstance(cell, str)}
            if goal & labels and labels.issuperset(map(heading_key, request.trials)):
                return heading
    return None


def with_measures_as_columns(table: RawTable, request: Request) -> RawTable:
    """Return the table with a column for each measure that is wanted, if one column names them and one holds them."""
    values = list(filter(says_value, table.headings)) or list(filter(says_count, table.headings))
    names = column_of_measures(table, request) if len(values) == 1 else None
    if names is None or names in values:
        return table
    others = [heading for heading in table.headings if heading not in (names, *values)]
    rows: dict[tuple[Any, ...], dict[str, Any]] = {}
    measures, wanted = dict[str, str](), request.mentioned
    for name, value, *own in zip(
        *(listed(table.column(one)(None)) for one in (names, *values, *others)), strict=True
    ):
        if (measure := heading_key(name)) in wanted:
            row = rows.setdefault(tuple(own), {})
            reason = f"Two rows of {called(measures.setdefault(measure, show(name)))} are alike in every other column."
            require(measure not in row, reason, VALUE)
            row[measure] = value
    columns = [
        *map(list, zip(*rows, strict=True)),
        *([row.get(one) for row in rows.values()] for one in measures),
    ]
    read: list[ReadColumn] = [partial(picked, cells) for cells in columns]
    place = "Row {}, counting only the rows of one measure"
    return replace(
        table, headings=[*others, *measures.values()], columns=read, size=len(rows), first_row=1, place=place
    )
