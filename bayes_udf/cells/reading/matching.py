"""Which rows of a table meet a condition, whose values may be dates, numbers or labels."""

import glob
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, Protocol

import numpy as np

from bayes_udf.analysis.experiment.choices import Condition
from bayes_udf.analysis.experiment.rows import ExportTable, Holds
from bayes_udf.analysis.groups import key
from bayes_udf.cells.reading.columns import ANSWERS, NumberColumn, RowNumber, is_missing
from bayes_udf.cells.reading.dates import is_plainly_a_date, read_times
from bayes_udf.cells.reading.number_columns import Marks, read_numbers
from bayes_udf.cells.values import Cells, quote
from bayes_udf.core.errors import VALUE, BayesError, require
from bayes_udf.core.numerics.arrays import Indices, Mask

_COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_DAY_OR_MONTH_FIRST = re.compile(r"(0?[1-9]|1[0-2])[-/.](?!0?\1\b)(?:0?[1-9]|1[0-2])[-/.]")
_YES_OR_NO = ANSWERS | {"1": True, "0": False, "o": True}  # among numbers, O may be a zero and not oui
_LONGEST_NUMBER = 15  # digits; a longer one is an id, which must match exactly


class CellTable(ExportTable, Protocol):
    """A table that also gives the cells and the numbers of all its rows, of which only `rows` are data."""

    rows: Indices | None

    @property
    def cells(self) -> Callable[[str], Cells]: ...
    @property
    def all_numbers(self) -> Callable[[str, Holds], tuple[NumberColumn, Any]]: ...


def meets(table: CellTable, condition: Condition) -> tuple[Mask, set[str]]:
    """Return the rows that meet the condition, and those of its values that some row has."""
    comparison = "=" if condition.operator == "<>" else condition.operator
    found = {value: _compared(table, condition.column, comparison, value) for value in condition.values}
    if condition.blank_is_zero:
        blank = _compared(table, condition.column, "=", "")
        for value in (value for value in found if _COMPARISONS[comparison](0, _number(value))):
            found[value] = found[value] | blank
    met = np.logical_or.reduce(list(found.values()))
    matched = {value for value, mask in found.items() if mask.any()}
    return ~met if condition.operator == "<>" else met, matched


def _compared(table: CellTable, heading: str, comparison: str, value: str) -> Mask:
    """Return the rows whose cell passes the comparison with the value, as a date, a number or a label."""
    compare, name = _COMPARISONS[comparison], table.called(heading)
    number = _number(value)
    date = read_times([value]) if value and (np.isnan(number) or len(value) == len("20260131")) else None
    if date and date.dated and (is_plainly_a_date(value) or table.days_spanned(heading) is not None):
        reason = (
            f"The condition on {name} has a date that could have the day or the month first. "
            "Write it like 2026-01-31."
        )
        require(not _DAY_OR_MONTH_FIRST.match(value), reason, VALUE)
        times, moment = table.times(heading), date.values[0]
        require(
            times.dated,
            f"The condition on {name} has a date, but that column does not hold dates.",
            VALUE,
        )
        return compare(times.values if moment % 1 else np.floor(times.values), moment)
    if comparison != "=" and np.isnan(number):
        with suppress(BayesError):  # days such as 18/07 or Day 3 can be read only beside each other
            times = table.times(heading)
            if (
                times.labels
                and not times.dated
                and (both := read_times([*times.labels.values(), value], heading))
            ):
                day = next(iter(times.labels)) + both.values[-1] - both.values[0]
                return compare(np.floor(times.values), day)
    if comparison != "=":
        reason = "The condition on {name} compares with {value}, which is no number or date."
        require(not np.isnan(number), reason, VALUE, name=name, value=quote(value))
        return compare(table.numbers(heading, Holds.AMOUNTS), number)
    cells = table.cells(heading)
    if isinstance(cells, np.ndarray) and value in ("", "*"):
        return np.isnan(cells if table.rows is None else cells[table.rows]) == (value == "")
    if isinstance(cells, np.ndarray) or not np.isnan(number) and len(value) <= _LONGEST_NUMBER:
        equal = table.all_numbers(heading, Holds.AMOUNTS)[0].values == number
        return equal if table.rows is None else equal[table.rows]
    labels = table.labels(heading)
    met = [key(label) == key(value) if value else is_missing(label) for label in labels.distinct]
    # In a column of only yes and no, any spelling will do. A lone letter may mean something else, as F does.
    is_an_answer = len(value) > 1 and key(value) in ANSWERS
    if is_an_answer and all(key(label) in _YES_OR_NO or is_missing(label) for label in labels.distinct):
        met = [_YES_OR_NO.get(key(label)) is ANSWERS[key(value)] for label in labels.distinct]
    if "*" in value and not any(met):  # as in a spreadsheet's criteria
        pattern = "*".join(map(glob.escape, key(value).split("*")))
        met = [not is_missing(label) and fnmatchcase(key(label), pattern) for label in labels.distinct]
    return np.array(met).take(labels.codes)


def _number(value: str) -> float:
    """Return the number in a condition's value, or NaN."""
    return read_numbers(RowNumber(), [value], Marks("."))[0].values[0]
