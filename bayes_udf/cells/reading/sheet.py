"""One table of an export, as the pipeline reads it: without its blank rows, repeated headings and totals."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import compress, filterfalse
from typing import Any

import numpy as np

from bayes_udf.analysis.checks import totals
from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Condition
from bayes_udf.analysis.experiment.rows import Holds
from bayes_udf.cells.reading import matching
from bayes_udf.cells.reading.columns import (
    NumberColumn,
    RowNumber,
    is_known_tidy,
    is_missing,
    picked,
    read_ids,
    read_names,
)
from bayes_udf.cells.reading.dates import is_plainly_a_date, read_times, zones_in
from bayes_udf.cells.reading.kinds import COUNTABLE, MODERATE, NOT_NEGATIVE, WHOLE
from bayes_udf.cells.reading.number_columns import Marks, read_numbers
from bayes_udf.cells.reading.ranges import BAD, BLANK, GOOD, PASSED, WORDS
from bayes_udf.cells.values import CellError, Cells, Coded, is_blank, listed, quote
from bayes_udf.core.errors import VALUE, BayesError, BrokenRule, require
from bayes_udf.core.limits import MAX_GROUPS
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask
from bayes_udf.core.times import Times, serials

ReadColumn = Callable[[Indices | None], Cells]  # gives the cells of those rows, or of all

KINDS = {
    Holds.AMOUNTS: RowNumber(MODERATE),
    Holds.TOTALS: RowNumber(MODERATE, count=True),
    Holds.SUCCESSES: RowNumber(COUNTABLE, count=True),
    Holds.DENOMINATORS: RowNumber(NOT_NEGATIVE, MODERATE),
    Holds.TRIALS: RowNumber(COUNTABLE, WHOLE, count=True),
}
_SAMPLE = 400  # rows, evenly spread, from which a column that was not chosen is known for dates
_MOST_FOOTNOTES = 8
_NOTE = re.compile(r"^[*#©]|: |\S+ \S+ \S+")  # as in "Source: Looker" or "Exported on Monday"
_DATED_SHARE = 0.9  # of those rows that must hold a date


@dataclass(eq=False)
class RawTable:
    """Cells under their headings. A column is read only when it is wanted."""

    name: str  # of the file or sheet, which is the variant's if the export has no column for that
    headings: list[str]
    columns: list[ReadColumn]
    size: int
    first_row: int = 2  # the number by which its owner knows the first row under the headings
    place: str = "Row {} of the range"
    marks: Marks = field(default_factory=Marks)
    joined_by: tuple[str, ...] = ()  # the ids by which it looked up some of its columns in other tables
    # Of the columns that may be converted to times, by the keys of their headings: some cells with their zones.
    first_texts: Mapping[str, Sequence[Any]] = field(default_factory=dict)

    def find(self, heading: str) -> list[int]:
        wanted = headings.heading_key(heading)
        return [i for i, name in enumerate(self.headings) if headings.heading_key(name) == wanted]

    def column(self, heading: str) -> ReadColumn:
        """Return the column with that heading. There may be several if they hold the same cells."""
        places = self.find(heading)
        copies = (Coded.of(self.columns[place](None)) for place in places)
        require(
            len(places) == 1 or len({(tuple(one.distinct), one.codes.tobytes()) for one in copies}) == 1,
            f"{len(places)} columns are headed {headings.called(heading)}. "
            "Rename all but one or, if they head tables side by side, stack those.",
            VALUE,
        )
        return self.columns[places[0]]

    def constant(self, cell: Any) -> ReadColumn:
        """Return a column that has that cell in every row."""
        return lambda rows: Coded([cell], np.zeros(self.size if rows is None else rows.size, np.intp))

    def with_columns(self, columns: dict[str, ReadColumn], without: Sequence[str] = ()) -> "RawTable":
        """Return the table with those columns added, and the columns in `without` removed."""
        dropped = {place for name in (*without, *columns) for place in self.find(name)}
        kept = [place for place in range(len(self.headings)) if place not in dropped]
        names, own = [self.headings[place] for place in kept], [self.columns[place] for place in kept]
        return replace(self, headings=[*names, *columns], columns=[*own, *columns.values()])


class ExportRange:
    """A RawTable whose columns are read as numbers, labels or times. It is the pipeline's `ExportTable`."""

    def __init__(
        self, raw: RawTable, called: Callable[[str], str] = headings.called, ordered: bool = True
    ) -> None:
        """`ordered` is false if its days may be any strata, so that their order does not matter."""
        self.raw, self.called, self._ordered = raw, called, ordered
        self.joined_by, self.passed_over = raw.joined_by, 0
        self.headings = [name for name in raw.headings if len(raw.find(name)) == 1]
        self.rows: Indices | None = None  # of the raw table, those that are data; None is all
        # Each column is read once, whole, whichever rows then turn out to be data.
        self.cells = cache(lambda heading: raw.column(heading)(None))
        self.all_numbers = cache(
            lambda heading, holds: read_numbers(_kind(heading, holds), self.cells(heading), raw.marks)
        )
        self.all_names = cache(lambda heading: read_names(self.cells(heading)))
        self._ids = cache(
            lambda heading: self._no_errors(heading, read_ids(picked(self.cells(heading), self.rows)))
        )
        self.days_spanned = cache(self._days_spanned)
        self._blank_in = cache(lambda *names: self._rows_where(names, _is_blank))

    def __len__(self) -> int:
        return self.raw.size if self.rows is None else self.rows.size

    def has(self, heading: str) -> bool:
        return bool(self.raw.find(heading))

    def place(self, row: int) -> str:
        return self.raw.place.format(self.raw.first_row + (row if self.rows is None else int(self.rows[row])))

    def last_rows(self, count: int, evidence: Sequence[str]) -> Indices:
        """Return the last so many of the raw table's rows that are not blank in all the columns of `evidence`."""
        blank = self._blank_in(*evidence)
        rows = np.arange(max(self.raw.size - blank.size - count, 0), self.raw.size)
        return rows[~np.isin(rows, blank)][-count:]

    def keep_data(
        self,
        labels: Sequence[str],
        numbers: dict[str, Holds],
        evidence: Sequence[str],
        first: int = 0,
        wanted: Mask | None = None,
    ) -> None:
        """Leave out what is not data: the rows above `first`, blank rows, repeated headings and totals.

        A row is blank if it is so in all the columns of `evidence`. A total is known by its label and its numbers,
        and is looked for only among the rows that are `wanted`.
        """
        kept = np.ones(self.raw.size, bool)
        kept[:first] = False
        blank = self._blank_in(*evidence)
        kept[blank] = False
        among_data = (
            blank[(blank >= first) & (blank < kept.size - kept[::-1].argmax())] if blank.size else blank
        )
        self.passed_over = among_data.size - self._rows_where(self.headings, _is_blank, among_data).size
        kept[self._footnotes(evidence)] = False
        kept[self._platform_totals(evidence)] = False
        names = *labels[:1], *numbers, *labels, *evidence  # the first has the fewest different cells
        titles = {name: self.cells(name)[first - 1] if first else name for name in names}
        if len(titles) > 1 and all(isinstance(title, str) for title in titles.values()):
            keys = {name: headings.heading_key(title) for name, title in titles.items()}
            kept[self._rows_where(list(keys), lambda name, cell: _is_text(cell, keys[name]))] = False
        own_name = headings.heading_key(self.raw.name)  # which stands for a column of ones
        adding_up = [
            name
            for name in numbers
            if not headings.says_average(name) and headings.heading_key(name) != own_name
        ] or numbers
        values = [self.all_numbers(name, numbers[name])[0].values for name in adding_up]
        for name in labels:
            cells = self.cells(name)
            if not isinstance(cells, np.ndarray) and len(getattr(cells, "distinct", ())) <= MAX_GROUPS:
                among = kept if wanted is None else kept & wanted
                named = totals.total_rows(self.all_names(name), values or [np.zeros(kept.size)], among)
                kept = kept if named is None else kept & ~named
        # A total may have no label, and workings under it that have none either.
        for row in self.last_rows(_MOST_FOOTNOTES, evidence)[::-1].tolist() if values else ():
            own = _cell(self.cells(evidence[0]), row), _cell(self.raw.columns[0](np.array([row])), 0)
            if kept[row] and not any(map(is_blank, own)):
                break
            if kept[row] and totals.ends_in_total(values, np.flatnonzero(kept[: row + 1])):
                kept[row:] = False
                break
        self.rows = None if kept.all() else np.flatnonzero(kept)

    def _footnotes(self, evidence: Sequence[str]) -> Indices:
        """Return the last few rows that have only a first cell, if they are under a blank row or read as notes."""
        last = self.last_rows(_MOST_FOOTNOTES + 1, evidence)
        others = [name for name in evidence if self.raw.find(name) != [0]]
        data = np.setdiff1d(last, self._rows_where(others, _is_blank, last))
        under = last[last > data[-1]] if data.size else last[:0]
        if not under.size or under[0] > data[-1] + 1:
            return under
        bare = self._rows_where(
            [name for name in self.headings if self.raw.find(name) != [0]], _is_blank, under
        )
        if bare.size < under.size or not all(map(_NOTE.search, map(str, listed(self.raw.columns[0](under))))):
            return under[:0]
        labels = Coded.of(self.raw.columns[0](None)).codes
        return (
            under
            if np.isin(labels, labels[under]).sum() == under.size == np.unique(labels[under]).size
            else under[:0]
        )

    def _platform_totals(self, evidence: Sequence[str]) -> list[int]:
        """Return the last few rows that begin like "Total: Account" and have -- for a label, as in Google Ads."""
        last = self.last_rows(_MOST_FOOTNOTES, evidence)
        firsts = zip(last.tolist(), listed(self.raw.columns[0](last)), strict=True)
        return [
            row
            for row, first in firsts
            if str(first).startswith("Total: ")
            and any(_is_text(_cell(column(np.array([row])), 0), "--") for column in self.raw.columns)
        ]

    def _rows_where(
        self, names: Sequence[str], holds: Callable[[str, Any], bool], rows: Indices | None = None
    ) -> Indices:
        """Return the rows, among those given, in which that holds in every one of those columns.

        Each is read only where those before agree.
        """
        for name in names:
            if rows is not None and not rows.size:
                break
            cells = self.cells(name) if rows is None else self.raw.column(name)(rows)
            if isinstance(cells, np.ndarray):
                found = np.isnan(cells) if holds(name, None) else np.zeros(0, bool)
            else:
                coded = self.all_names(name) if rows is None and isinstance(cells, list) else Coded.of(cells)
                marked = np.array([holds(name, cell) for cell in coded.distinct], bool)
                found = marked.take(coded.codes) if marked.any() else np.zeros(0, bool)
            rows = np.flatnonzero(found) if rows is None else rows[np.flatnonzero(found)]
        return np.zeros(0, np.intp) if rows is None else rows

    def numbers(self, heading: str, holds: Holds, used: Mask | None = None) -> Floats:
        kind, name = KINDS[holds], self.called(heading)
        column, problems = self.all_numbers(heading, holds)
        kept = slice(None) if self.rows is None else self.rows
        values, state = column.values[kept], column.state[kept]
        if used is not None:
            values, state = np.where(used, values, np.nan), np.where(used, state, BLANK)
        flawed = state.any()
        for flaw in ([PASSED], [BAD, WORDS]) if flawed and state.max() > BLANK else ():
            for row in np.flatnonzero(np.isin(state, flaw, kind="sort"))[:1].tolist():
                raise self._bad_cell(heading, column, row, problems)
        values = kind.tidied(values)
        filled = np.flatnonzero(state == GOOD) if flawed else None
        try:
            kind.check(values if filled is None else values.take(filled), name)
        except BrokenRule as problem:
            row = problem.first if filled is None else int(filled[problem.first])
            as_ratio = f" If it counts no users, give no trials, and write the metric like X / {heading}."
            hint = as_ratio * bool(holds is Holds.TRIALS and name != heading and values[row] % 1)
            raise BayesError(f"{self.place(row)}: {problem.reason}{hint}", problem.code) from None
        return values

    def _bad_cell(
        self, heading: str, column: NumberColumn, row: int, problems: dict[Any, BayesError]
    ) -> BayesError:
        cell = _cell(column.cells, row if self.rows is None else int(self.rows[row]))
        name = self.called(heading)
        if isinstance(cell, CellError):
            return BayesError(
                cell.reason or f"{self.place(row)}: {name} is the error {cell.code}.", cell.code
            )
        reason = f"{self.place(row)}: {name} is {quote(cell)}, {problems[cell].reason}"
        if name != heading and np.mean(column.state[column.state != BLANK] == WORDS) > 0.5:
            reason += f" To count the users who have one of its values, write the metric like {heading}={cell[:40]}."
        elif name != heading and not ((column.state == GOOD).any() or reason.endswith(self.raw.marks.remedy)):
            reason += f" To count the users who have any value, write the metric as {heading}<>."
        elif (
            name != heading
            and column.state[row if self.rows is None else self.rows[row]] == WORDS
            and cell[1:]
        ):
            reason += f" To leave such rows out, add the condition {heading}<>{cell[:40]}."
        return BayesError(reason, problems[cell].code)

    def labels(self, heading: str) -> Coded:
        return self._no_errors(heading, Coded.of(picked(self.all_names(heading), self.rows)))

    def ids(self, heading: str, rows: Indices | None = None) -> Coded:
        if rows is None:
            return self._ids(heading)
        coded = read_ids(self._sampled(heading, rows))
        return Coded(["" if isinstance(label, CellError) else label for label in coded.distinct], coded.codes)

    def _sampled(self, heading: str, rows: Indices) -> Cells:
        return self.raw.column(heading)(rows if self.rows is None else self.rows[rows])

    def _no_errors(self, heading: str, coded: Coded) -> Coded:
        if not is_known_tidy(coded) and CellError in set(map(type, coded.distinct)):
            is_error = np.array([isinstance(cell, CellError) for cell in coded.distinct])
            row = int(is_error.take(coded.codes).argmax())
            error = coded[row]
            reason = error.reason or f"{self.place(row)}: {self.called(heading)} is the error {error.code}."
            raise BayesError(reason, error.code)
        return coded

    def times(self, heading: str) -> Times:
        cells = picked(self.cells(heading), self.rows)
        if not isinstance(cells, np.ndarray):
            cells = self._no_errors(heading, Coded.of(cells))
        try:
            times = times_of(cells, heading)
        except BayesError:
            if self._ordered:
                raise
            times = None
        return times or self._stages(heading)

    def zones(self, heading: str) -> list[float]:
        cells = self._sampled(heading, self._spread)
        are_converted = isinstance(cells, np.ndarray) and cells.dtype.kind == "M"
        first = self.raw.first_texts.get(headings.heading_key(heading), ())
        return zones_in(list(first) if are_converted else listed(cells))

    @property
    def _spread(self) -> Indices:
        return np.unique(np.linspace(0, len(self) - 1, _SAMPLE).astype(np.intp))

    def _stages(self, heading: str) -> Times:
        """Number the labels that are not days, such as Early and Late, in the order in which they came."""
        coded = self.labels(heading)
        names = [name for name in coded.distinct if name != ""]
        alone = [read_times([name]) for name in names[:_SAMPLE]] if self._ordered else []
        if any(
            one and (one.dated or isinstance(name, float)) for one, name in zip(alone, names, strict=False)
        ):
            given = [name for name in names if not is_missing(name)]
            odd = next((name for name in given[1:_SAMPLE] if not read_times([given[0], name])), given[-1])
            raise BayesError(
                f"{self.called(heading)} holds {quote(given[0])} and {quote(odd)}, which are not all dates written one "
                "way, so their order is unknown. Write them like 2026-01-31.",
                VALUE,
            )
        require(
            len(names) <= MAX_GROUPS,
            f"{self.called(heading)} has {len(names):,} labels; the limit is {MAX_GROUPS:,}.",
        )
        numbers = np.array([np.nan if name == "" else i for i, name in enumerate(coded.distinct)], float)
        return Times(numbers.take(coded.codes), False, None, dict(enumerate(coded.distinct)))

    def _days_spanned(self, heading: str) -> float | None:
        """Return the days from the first date to the last in a sample of the column, or None if it holds no dates.

        Within one day, that is the fraction from the first time to the last. Numbers count as dates only under a
        heading that says so, and texts only if they plainly are.
        """
        cells = self._sampled(heading, self._spread)
        try:
            times = times_of(cells, heading)
        except BayesError:  # they are dates, though it is not clear which
            return 1
        days = times.values[~np.isnan(times.values)] if times else np.zeros(0)
        if times is None or days.size < _DATED_SHARE * len(cells):
            return None
        sample = str(next(filterfalse(is_missing, reversed(Coded.of(cells).distinct))))
        are_dates = times.dated and (is_plainly_a_date(sample) or headings.says_date(heading))
        are_counted = times.step is not None and (
            headings.counts_days(heading)
            or (headings.says_date(heading) and not sample.lstrip()[:1].isdigit())
        )
        return float(np.ptp(np.floor(days)) or np.ptp(days)) if are_dates or are_counted else None

    def meets(self, condition: Condition) -> tuple[Mask, set[str]]:
        return matching.meets(self, condition)


def _kind(heading: str, holds: Holds) -> RowNumber:
    """Return how the column's texts are read. Under a heading such as clicks, 4,210 is over four thousand."""
    kind = KINDS[holds]
    counts = headings.repeats_counted(heading) or headings.counts_people(heading)
    return RowNumber(*kind.rules, count=True) if counts and not headings.says_average(heading) else kind


def times_of(cells: Cells, heading: str) -> Times | None:
    """Return the cells as times, with NaN for a blank, or None if they are not times."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
        return Times(serials(cells), True, 1.0, {})
    coded = None if isinstance(cells, np.ndarray) else Coded.of(cells)
    labels: Any = cells if coded is None else coded.distinct
    filled = (
        ~np.isnan(labels) if coded is None else np.array([not is_missing(label) for label in labels], bool)
    )
    if not filled.any():
        return Times(np.full(len(cells), np.nan), True, 1.0, {})
    if coded is None and filled.all():
        return read_times(labels, heading)
    given = labels[filled] if coded is None else list(compress(labels, filled.tolist()))
    times = read_times(given, heading)
    if times is None:
        return None

    def in_their_rows(found: Floats) -> Floats:
        values = np.full(filled.size, np.nan)
        values[filled] = found
        return values if coded is None else values.take(coded.codes)

    return times.placed(in_their_rows)


def _cell(cells: Cells, row: int) -> Any:
    cell = cells[row]
    return None if isinstance(cells, np.ndarray) and np.isnan(cell) else cell


def _is_blank(heading: str, cell: Any) -> bool:
    return is_blank(cell)


def _is_text(cell: Any, wanted: str) -> bool:
    return isinstance(cell, str) and headings.heading_key(cell) == wanted
