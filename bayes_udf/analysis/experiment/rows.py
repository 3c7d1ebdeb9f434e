"""The rows of an export: its tables stacked by heading.

Stacking joins them too. The rows of a table with no variant's column have a blank variant, and `users.py` gives
every such row to its user.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import chain, compress
from typing import Any, Protocol, TypeVar

import numpy as np

from bayes_udf.analysis.experiment.choices import Condition
from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.analysis.groups import key
from bayes_udf.core.errors import VALUE, BayesError, BrokenRule, require, show
from bayes_udf.core.labels import Coded
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask
from bayes_udf.core.times import Times

_Result = TypeVar("_Result")
_VALUES_SEARCHED = 1_000
_VALUES_SHOWN = 12  # in an error message: enough to find a misspelt label among them


class Holds(Enum):
    """What a column of numbers is for, which says what is valid in it."""

    AMOUNTS = auto()
    TOTALS = auto()  # beside trials: counts, or sums of amounts
    SUCCESSES = auto()
    DENOMINATORS = auto()
    TRIALS = auto()


class ExportTable(Protocol):
    """One file, sheet or range, without its titles, blank rows and totals. A column is read when it is asked for.

    In a Coded column a blank is "". `rows` picks some rows, and a cell that is an error then counts as blank.
    Outside the rows that are `used`, so does anything that is not a valid number.
    """

    headings: list[str]
    passed_over: int  # rows among the data that were left out, as they are blank in the chosen columns alone
    joined_by: tuple[str, ...]  # the ids by which it looked up some of its columns in other tables

    def __len__(self) -> int: ...
    def has(self, heading: str) -> bool: ...
    def numbers(self, heading: str, holds: Holds, used: Mask | None = None) -> Floats: ...  # NaN for a blank
    def labels(self, heading: str) -> Coded: ...  # with one name for all the spellings of a label
    def ids(self, heading: str, rows: Indices | None = None) -> Coded: ...  # in which letter case matters
    def times(self, heading: str) -> Times: ...
    def zones(self, heading: str) -> list[float]: ...  # the offsets from UTC, in hours, of some of its times
    def days_spanned(self, heading: str) -> float | None: ...  # None unless it holds dates
    def meets(self, condition: Condition) -> tuple[Mask, set[str]]: ...  # and which of its values matched
    def called(self, heading: str) -> str: ...
    def place(self, row: int) -> str: ...  # such as "Row 12 of orders.csv"


class Rows:
    """The rows of all the tables, end to end. Where a table lacks a column, its rows are blank in it."""

    def __init__(self, tables: Sequence[ExportTable], variant: str = "") -> None:
        """The times are taken in the zone of the table that has the column `variant`."""
        self.tables, self._variant = tables, variant
        self.starts = np.cumsum([0, *map(len, tables)])
        self.size = int(self.starts[-1])
        self.called = tables[0].called
        self.relied_on: set[str] = set()  # headings that nobody chose, but on which a figure rests
        self._known: dict[Any, Any] = {}

    def once(self, name: Any, work_out: Callable[[], _Result]) -> _Result:
        """Return the result that is stored under that name, working it out the first time.

        In this way two readings of the data share whatever work they have in common.
        """
        if name not in self._known:
            self._known[name] = work_out()
        return self._known[name]

    @cached_property
    def headings(self) -> list[str]:
        return list({heading_key(name): name for table in self.tables for name in table.headings}.values())

    def others(self, chosen: Sequence[str]) -> list[str]:
        """Return the headings that are not among those chosen."""
        taken = set(map(heading_key, chosen))
        return [name for name in self.headings if heading_key(name) not in taken]

    def having(self, heading: str) -> Mask | None:
        """Return the rows of the tables that have that column; None if all do."""
        has = [table.has(heading) for table in self.tables]
        return None if all(has) else np.repeat(has, np.diff(self.starts))

    def numbers(self, heading: str, holds: Holds, used: Mask | None = None) -> Floats:
        """Return a column as numbers, with NaN for a blank. The rows that are not `used` may hold anything."""

        def read(used: Mask | None) -> Floats:
            parts = [None] * len(self.tables) if used is None else np.split(used, self.starts[1:-1])
            return _end_to_end(
                [
                    table.numbers(heading, holds, own) if table.has(heading) else np.full(len(table), np.nan)
                    for table, own in zip(self.tables, parts, strict=True)
                ]
            )

        try:
            return self.once(("numbers", heading, holds), lambda: read(None))
        except BayesError:
            if used is None:
                raise
            return read(used)

    def labels(self, heading: str) -> Coded:
        return self.once(
            ("labels", heading),
            lambda: Coded.joined(self._parts([heading], lambda t, name: t.labels(name)), key),
        )

    def relabel(self, heading: str, labels: Coded) -> None:
        """Have those stand for the column's labels from now on."""
        self._known["labels", heading] = labels

    def ids(self, headings: Sequence[str]) -> Coded:
        """Return each row's id, from the first of the headings that its table has, or from all if they make one key."""
        if self.is_one_key(headings):
            return self.once(("ids", *headings), lambda: crossed([self.ids([name]) for name in headings]))
        return self.once(
            ("ids", *headings), lambda: _joined_ids(self._parts(headings, lambda t, name: t.ids(name)))
        )

    def is_one_key(self, headings: Sequence[str]) -> bool:
        """Return whether they are several columns of every table, as a site and a number within it are."""
        return len(headings) > 1 and all(self.having(name) is None for name in headings)

    def ids_at(self, heading: str, rows: Indices) -> Coded:
        """Return a column's ids in some rows, which must be in rising order, without reading the whole column."""
        parts, by_table = [], np.split(rows, rows.searchsorted(self.starts[1:-1]))
        for table, start, own in zip(self.tables, self.starts, by_table, strict=False):
            parts.append(table.ids(heading, own - start) if table.has(heading) else _blanks(own.size))
        return Coded.joined(parts)

    def times(self, headings: Sequence[str]) -> Times:
        return self.once(("times", *headings), lambda: self._times(headings))

    def meets(self, condition: Condition) -> Mask:
        return self.once(("meets", condition), lambda: self._meets(condition))

    def filled(self, heading: str) -> Mask:
        """Return the rows whose cell is not blank, nor NULL or the like."""
        return self.meets(Condition(heading, "<>", ("",)))

    def passes(self, condition: Condition) -> Mask:
        """Return the rows that meet it, and those of the tables that lack its column."""
        having = self.having(condition.column)
        return self.meets(condition) if having is None else self.meets(condition) | ~having

    def place(self, row: int) -> str:
        table = int(self.starts.searchsorted(row, "right")) - 1
        return self.tables[table].place(row - int(self.starts[table]))

    def require(self, holds: Mask, reason: str, code: str = VALUE, /, **values: Any) -> None:
        """Raise an error that names the first row for which `holds` is false, in the manner of `errors.require`."""
        try:
            require(holds, reason, code, **values)
        except BrokenRule as problem:
            raise BayesError(f"{self.place(problem.first)}: {problem.reason}", code) from None

    def _parts(self, headings: Sequence[str], read: Callable[[ExportTable, str], Coded]) -> list[Coded]:
        names = [next(filter(table.has, headings), None) for table in self.tables]
        pairs = zip(self.tables, names, strict=True)
        return [read(table, name) if name else _blanks(len(table)) for table, name in pairs]

    def _times(self, headings: Sequence[str]) -> Times:
        names = [next(filter(table.has, headings), None) for table in self.tables]
        parts = [table.times(name) if name else None for table, name in zip(self.tables, names, strict=True)]
        parts = [
            part and part.beside([other for other in parts if other and other is not part]) for part in parts
        ]
        # No table has the column if the one that had it held no rows.
        first, *rest = [part for part in parts if part is not None] or [Times(np.zeros(0), True, 1.0, {})]
        labels = dict(first.labels)
        for part in rest:
            agree = first.dated or all(
                labels.setdefault(day, name) == name for day, name in part.labels.items()
            )
            reason = "The tables' days are not written one way. Give them all as dates, like 2026-01-31."
            require(part.dated == first.dated and agree, reason, VALUE)
        pairs = zip(self.tables, parts, strict=True)
        values = [np.full(len(table), np.nan) if part is None else part.values for table, part in pairs]
        if rest and first.dated and self.having(self._variant) is not None:
            values = [times + shift for times, shift in zip(values, self._shifts(names), strict=True)]
        return first._replace(values=_end_to_end(values), labels=labels)

    def _shifts(self, names: list[str | None]) -> list[float]:
        """Return the days that take each table's column of times to the zone of the assignments."""
        zones = [table.zones(name) if name else [] for table, name in zip(self.tables, names, strict=True)]
        assigning = compress(zones, (table.has(self._variant) for table in self.tables))
        wanted = list(chain.from_iterable(assigning))
        return [_shift(wanted, own) for own in zones]

    def _meets(self, condition: Condition) -> Mask:
        if condition.is_met_by_all:
            return np.ones(self.size, bool)
        found = [
            table.meets(condition) if table.has(condition.column) else (np.zeros(len(table), bool), set())
            for table in self.tables
        ]
        unmatched = [value for value in condition.values if not any(value in matched for _, matched in found)]
        if condition.operator == "=" and unmatched:
            value, labels = unmatched[0][:60], self.labels(condition.column).distinct
            is_part = value and any(key(value) in key(label) for label in labels[:_VALUES_SEARCHED])
            raise BayesError(
                f'No row has "{value}" in {self.called(condition.column)}. Its values are {listed(labels)}.'
                + f" For a part of a cell, write *{value}*." * bool(is_part),
                VALUE,
            )
        return _end_to_end([mask for mask, _ in found])


def listed(values: Sequence[Any]) -> str:
    """Return the first few values that are not blank, as text for an error message."""
    texts = [show(value)[:40] for value in values[: _VALUES_SHOWN + 2] if value != ""]
    return ", ".join(texts[:_VALUES_SHOWN]) + ", ..." * (len(texts) > _VALUES_SHOWN)


def _end_to_end(parts: list[Any]) -> Any:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _shift(wanted: list[float], own: list[float]) -> float:
    """Return the days that take times from their own zone to the one wanted, given some offsets of each in hours.

    Where summer time leaves a choice, it is the later, so that no order falls before its user's entry.
    """
    if not wanted or not own or set(wanted) & set(own):
        return 0.0
    hours = max(min(wanted) - min(own), max(wanted) - max(own))
    return 0.0 if hours == -1 else hours / 24


def _blanks(size: int) -> Coded:
    return Coded([""], np.zeros(size, np.intp))


def _joined_ids(parts: list[Coded]) -> Coded:
    """Return several tables' ids end to end.

    007 matches 7, as a spreadsheet drops the zeros, unless some table has both.
    """
    have_zeros = len(parts) > 1 and any("\n0" in "\n".join(["", *part.distinct]) for part in parts)
    if have_zeros and all(len(set(map(_without_zeros, one.distinct))) == len(one.distinct) for one in parts):
        return Coded.joined(parts, _without_zeros)
    return Coded.joined(parts)


def _without_zeros(label: str) -> str:
    return (label.lstrip("0") or "0") if label.isdecimal() else label


def crossed(parts: list[Coded]) -> Coded:
    """Return an id for each combination of ids that occurs. It is blank if any of them is."""
    if len(parts) == 1:
        return parts[0]
    codes, blank = np.zeros(len(parts[0]), np.intp), np.zeros(len(parts[0]), bool)
    for part in parts:
        codes = np.unique(codes * len(part.distinct) + part.codes, return_inverse=True)[1]
        blank |= ~part.filled
    distinct, codes = np.unique(np.where(blank, -1, codes), return_inverse=True)
    return Coded(["" if code < 0 else code for code in distinct.tolist()], codes)
