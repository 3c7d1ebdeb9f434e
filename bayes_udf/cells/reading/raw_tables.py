"""Rows of cells made into a table: where its headings are, and what they call each column."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, groupby, repeat
from operator import itemgetter
from typing import Any

import numpy as np

from bayes_udf.analysis.checks import totals
from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.cells.reading import text
from bayes_udf.cells.reading.sheet import RawTable, ReadColumn
from bayes_udf.cells.values import CellError, Cells, is_blank
from bayes_udf.core.errors import NA, VALUE, BayesError, require, show
from bayes_udf.core.numerics.arrays import Indices

HEADINGS_WITHIN = 30  # rows from the top; titles and notes may stand above them
DELIMITERS = ",;\t|"
_NUMBERED = re.compile(r"column [0-9]+")


def heading_score(row: Sequence[Any], mentioned: set[str]) -> tuple[int, int]:
    """Return how like the headings a row is: by how many of those mentioned it has, and then by its cells of words."""
    words = [cell for cell in row if isinstance(cell, str) and any(map(str.isalpha, cell[: text.LONGEST]))]
    return len(mentioned.intersection(map(heading_key, row))), len(words)


def heading_row(top: Sequence[Sequence[Any]], mentioned: set[str]) -> int:
    """Return the position of the first among the top rows that is most like the headings."""
    scores = [heading_score(row, mentioned) for row in top[:HEADINGS_WITHIN]]
    require(any(not is_blank(cell) for row in top[:HEADINGS_WITHIN] for cell in row), "There is no data.", NA)
    return scores.index(max(scores))


def lacking_headings(top: Sequence[Sequence[Any]], mentioned: set[str]) -> list[list[str]]:
    """Return a row of headings such as "column 4" to put above the rest, if the request names only such columns."""
    rows = top[:HEADINGS_WITHIN]
    if not any(map(_NUMBERED.fullmatch, mentioned)) or any(heading_score(row, mentioned)[0] for row in rows):
        return []
    return [named_headings([None] * max(map(len, rows), default=0))]


def named_headings(cells: Sequence[Any]) -> list[str]:
    """Return the headings as texts. A column with no heading is called by its number."""
    return [f"column {i}" if is_blank(cell) else show(cell).strip() for i, cell in enumerate(cells, 1)]


def headings_at(rows: Sequence[Sequence[Any]], top: int) -> list[str]:
    """Return the headings in that row. Those that repeat take the label above them, if that tells them apart."""
    names = named_headings(rows[top])
    cells = chain(rows[top - 1] if top else (), repeat(None))
    above = accumulate(cells, or_the_last)
    uses = Counter(names)
    joined = [
        f"{show(label).strip()} {name}" if uses[name] > 1 and not is_blank(label) else name
        for name, label in zip(names, above, strict=False)
    ]
    return joined if len(set(joined)) == len(joined) else names


def or_the_last(last: Any, cell: Any) -> Any:
    """Fill a blank with the label before it."""
    return last if is_blank(cell) else cell


def lines_parted(rows: Sequence[Sequence[Any]], mentioned: set[str]) -> list[list[str]] | None:
    """Return the cells of rows that each hold a whole line in their first cell, or None if they do not.

    Text lands like that when it is pasted, or opened in a spreadsheet that expects another separator.
    """

    def parted(some: Sequence[Sequence[Any]], delimiter: str) -> list[list[str]]:
        lines = ("" if not row or is_blank(row[0]) else row[0] for row in some)
        return [next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) for line in lines]

    def named(some: Sequence[Sequence[Any]]) -> int:
        return max((heading_score(row, mentioned)[0] for row in some), default=0)

    top = rows[:HEADINGS_WITHIN]
    with suppress(csv.Error):  # a cell that is no text, or has several lines
        if all(is_blank(cell) for row in rows for cell in row[1:]) and not named(top):
            delimiter = max(DELIMITERS, key=lambda one: named(parted(top, one)))
            return parted(rows, delimiter) if named(parted(top, delimiter)) else None
    return None


def table_of(rows: Any, argument: str, mentioned: set[str], name: str = "") -> RawTable:
    """Return the table in the rows of a range or a sheet, which may have titles above its headings.

    A table from Python has been made one already.
    """
    if isinstance(rows, RawTable):
        return replace(rows, name=name, place=f"Row {{}} of {argument}")
    if isinstance(rows, CellError):
        raise BayesError(rows.reason or f"{argument} is the error {rows.code}.", rows.code)
    rows = rows.tolist() if isinstance(rows, np.ndarray) else rows
    is_table = isinstance(rows, list | tuple) and set(map(type, rows)) <= {list, tuple}
    require(is_table, f"{argument} must be the whole export, with its headings.", VALUE)
    rows = lines_parted(rows, mentioned) or rows
    added = lacking_headings(rows, mentioned)
    rows = [*added, *rows] if added else rows
    top = heading_row(rows, mentioned)
    first_row = top + 2 - len(added)
    width = len(rows[top])
    # A workbook's range runs well past its data, in rows that are all alike.
    spare = len(list(next(groupby(reversed(rows)))[1])) if all(map(is_blank, rows[-1])) else 0
    body = rows[top + 1 : len(rows) - spare]
    if set(map(len, body)) - {width}:
        body = [
            fitted(row, width, f"Row {number} of {argument}") for number, row in enumerate(body, first_row)
        ]

    def column(place: int, wanted: Indices | None) -> Cells:
        return list(
            map(itemgetter(place), body if wanted is None else map(body.__getitem__, wanted.tolist()))
        )

    columns: list[ReadColumn] = [partial(column, place) for place in range(width)]
    whose = "the range" if argument == "data" else argument
    return RawTable(name, headings_at(rows, top), columns, len(body), first_row, f"Row {{}} of {whose}")


def fitted(row: Sequence[Any], width: int, place: str) -> Sequence[Any]:
    """Return the row padded or cut to the width of the headings, or refuse it.

    A line of a text file may stop early. One that runs on has its values under the wrong headings.
    """
    if all(map(is_blank, row[width:])):
        return [*row[:width], *[""] * (width - len(row))]
    if totals.named_total([*row[:2], *row[width:]]) is not None:
        return [""] * width
    raise BayesError(
        f"{place} has {len(row)} cells under {width} headings. "
        "Does a number or a name in it hold the separator, with no quotes around it?",
        VALUE,
    )
