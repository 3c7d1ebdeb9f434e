"""experiment.xlsx for one export, calculated. It carries the columns that the report read, and no example."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.cells.reading.about import About, as_input
from bayes_udf.cells.reading.columns import RowNumber
from bayes_udf.cells.reading.number_columns import read_numbers
from bayes_udf.cells.reading.raw_tables import HEADINGS_WITHIN
from bayes_udf.cells.reading.request import Request
from bayes_udf.cells.reading.sheet import RawTable
from bayes_udf.cells.reading.variant_columns import implied_columns
from bayes_udf.cells.readouts.report import Report, report_on
from bayes_udf.cells.readouts.summary.export import summary_of_export
from bayes_udf.cells.readouts.summary.lines import HEADINGS, rows_of
from bayes_udf.cells.values import is_blank, listed
from bayes_udf.core.limits import MAX_CELLS, MAX_ROWS
from bayes_udf.hosts import HostError
from bayes_udf.hosts.headless import recalculate
from bayes_udf.hosts.headless.engine import fit
from bayes_udf.templates.experiment.choices import MOST_METRICS, MOST_NAMES
from bayes_udf.templates.experiment.export import DATA, MORE_DATA
from bayes_udf.templates.experiment.workbook import Start, build
from bayes_udf.templates.kit import look
from bayes_udf.templates.kit.book import Area, Book
from bayes_udf.templates.kit.summary import MOST_VARIANTS
from bayes_udf.templates.kit.workings import NAME as WORKINGS

_SHEETS = DATA, MORE_DATA
Columns = list[tuple[str, list[Any]]]


def filled_workbook(
    title: str, tables: list[RawTable], request: Request, about: About, report: Report
) -> bytes:
    """A draft with only the top rows is given the summary of them all, and calculates the rest from it."""
    tables = [_columns_read(table, request, report) for table in tables]
    _require_room(tables, request, report)
    # The workbook has fewer columns to be in doubt about, and names its own cells in what it says.
    own_report = report_on(tables, request, as_input)
    if not _agree(report, own_report):
        raise HostError("The figures rest on data that the workbook would not hold. Leave out --editable.")
    pages = summary_of_export(own_report, about)
    labels = _labels(report)
    columns = [
        [(name, _cells(table, i, labels)) for i, name in enumerate(table.headings)] for table in tables
    ]
    start, draft = Start(title, request, about), Book(title, {})
    built = build(draft, start)
    _write_rows(draft, tables, columns, HEADINGS_WITHIN)
    area = built.answer.area
    cells = [
        cell
        for row in fit([[*row] for row in (HEADINGS, *rows_of(pages))], area.height, area.width)
        for cell in row
    ]
    known = {cell.address: value for cell, value in zip(area, cells, strict=True)}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "draft.xlsx")
        path.write_bytes(draft.close())
        values = recalculate(path, {WORKINGS: known})
    for pasted, table, own in zip(built.tables, tables, columns, strict=False):
        filled = sum(1 + sum(not is_blank(cell) for cell in column) for _, column in own)
        values[WORKINGS] |= pasted.in_use.results_for(table.first_row + table.size - 1, values[WORKINGS])
        values[WORKINGS][pasted.filled.address] = float(filled)
    book = Book(title, values)
    build(book, start)
    _write_rows(book, tables, columns, MAX_ROWS)
    return book.close()


def _columns_read(table: RawTable, request: Request, report: Report) -> RawTable:
    """Without the others, which may be personal."""
    layout = report.test.layout
    read = request.mentioned.union(
        map(heading_key, (*report.test.choices.columns, *layout.paired_by, *layout.users.rows.relied_on)),
        map(heading_key, implied_columns(table, request)),
    )
    places = [i for i, heading in enumerate(table.headings) if heading_key(heading) in read]
    return replace(
        table,
        headings=[table.headings[i] for i in places],
        columns=[table.columns[i] for i in places],
        first_row=max(table.first_row, 2),  # the file may have had no headings
        first_texts={},  # times that were converted are written with no zone
    )


def _agree(*reports: Report) -> bool:
    """Return whether they have the same decision, and the same observed figures."""
    observed = [[one.metric.observed(one.cells) for one in report.test.metrics] for report in reports]
    are_alike = len({report.verdict.decision for report in reports}) == len(set(map(np.shape, observed))) == 1
    return are_alike and np.allclose(observed[0], observed[1], equal_nan=True)


def _require_room(tables: list[RawTable], request: Request, report: Report) -> None:
    several = request.variant, request.user, request.day, request.segments, request.trials, request.where
    for count, most, what in (
        (len(tables), len(_SHEETS), "tables"),
        (max(table.size + table.first_row - 1 for table in tables), MAX_ROWS, "rows"),
        (
            max(table.size * len(table.headings) for table in tables),
            MAX_CELLS,
            "cells in the columns that were read",
        ),
        (len(report.labels), MOST_VARIANTS, "variants"),
        (len(request.metrics), MOST_METRICS, "metrics"),
        (max(map(len, several)), MOST_NAMES, "uses of one option"),
    ):
        if count > most:
            raise HostError(
                f"There are {count:,} {what}, and the workbook holds {most:,}. Leave out --editable."
            )
    if len(tables) > 1 and not request.variant:
        raise HostError("The workbook cannot name a variant after its file. Leave out --editable.")


def _labels(report: Report) -> set[str]:
    """Return the keys of the headings under which 007 is a name, and not the number 7."""
    choices = report.test.choices
    names = choices.variant, *choices.segments, *(choices.day or ()), *(choices.user or ())
    return set(map(heading_key, (*names, *report.test.layout.paired_by)))


def _cells(table: RawTable, place: int, labels: set[str]) -> list[Any]:
    """Labels stay as they were written, and a metric's texts become numbers."""
    cells = table.columns[place](None)
    if heading_key(table.headings[place]) in labels:
        return listed(cells)
    numbers = read_numbers(RowNumber(), cells, table.marks)[0]
    found = zip(numbers.values.tolist(), numbers.state, listed(cells), strict=True)
    return [cell if state or _is_word(cell) else value for value, state, cell in found]


def _is_word(cell: Any) -> bool:
    """Such as yes, which is read as 1 but must still meet the condition answer=yes."""
    return isinstance(cell, str) and cell.isalpha()


def _write_rows(book: Book, tables: list[RawTable], columns: list[Columns], count: int) -> None:
    """Each row has the place that it had in its file."""
    for name, table, own in zip(_SHEETS, tables, columns, strict=False):
        sheet = book.workbook.get_worksheet_by_name(name)
        for column, (heading, cells) in enumerate(own):
            book.constant(Area(name, table.first_row - 2, column), heading, look.TEXT | {"bold": True})
            for row, cell in enumerate(cells[:count], table.first_row - 1):
                if isinstance(cell, float):
                    sheet.write_number(row, column, cell)
                elif not is_blank(cell):
                    sheet.write_string(row, column, str(cell))
