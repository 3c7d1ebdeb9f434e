"""The users of a test, and each one's rows.

The user is whatever was assigned: a person, an account or a store. Where no column names one, each row is a user.
"""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.rows import Holds, Rows
from bayes_udf.core.labels import Coded
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask
from bayes_udf.core.times import Times

NOBODY = -1  # in place of a variant or a user
NEARLY_ALL = 0.9  # the share of users of whom something must hold for it to be taken as the rule
_MANY_UNITS = 500
_RUN = 1 << 16  # rows taken at a time, which spares a long log an array of all their numbers


class Fate(Enum):
    """What became of rows or users that are not simply counted."""

    NO_VARIANT = auto()  # rows left out, as neither they nor their user have a variant
    NO_USER = auto()  # rows left out, as they have no id where users have several rows
    BEFORE_ENTRY = auto()  # rows left out, as they came before their user entered the test
    HOURS_BEFORE = auto()  # those of them that did so by no more than two time zones can differ
    UNWANTED_ROWS = auto()  # rows that fail a condition
    UNWANTED_USERS = auto()
    NO_ROW_LEFT = auto()  # users all of whose rows fail a condition, and who count as 0
    NO_DATE = auto()  # users left out, as they are a few with no date of entry
    KEPT_FIRST = auto()  # users seen in several variants, who keep the first
    IN_SEVERAL = auto()  # such users whose first is not known, and who are left out
    ADDED = auto()  # users with no row, known only by their number


@dataclass
class Users:
    """The users of a test, and the rows that belong to each.

    Arrays about users have an element for each, and those about rows one for each row of the export.
    """

    rows: Rows
    names: list[Any]  # of the variants, the control first
    variants: Indices
    of_row: Indices | None  # each row's user, or NOBODY; None if the rows are the users, in order
    counted: Mask | None  # the rows whose values count; None if all those of users do
    times: Times | None  # of the rows
    entry: Floats | None  # when each user was first seen in their variant
    columns: tuple[str, ...]  # the headings that name the users, if any do
    fates: Counter[Fate] = field(default_factory=Counter)
    placeholder: Any = None  # the id, such as 0 for guests, that was read as a blank
    shared_variant: Any = None  # the label, such as "pending", that nearly all in several variants have

    def __len__(self) -> int:
        return self.variants.size

    @property
    def noun(self) -> str:
        """Return what they are by their headings: "users", "sessions", or "units" such as stores."""
        return _noun(self.columns)

    @property
    def are_clusters(self) -> bool:
        return are_clusters(self.columns, len(self))

    @cached_property
    def own_rows(self) -> Mask | None:
        """Return the rows that count, or None if all do."""
        if self.of_row is None:
            return self.counted
        own = self.of_row >= 0 if self.counted is None else (self.of_row >= 0) & self.counted
        return None if own.all() else own

    @cached_property
    def first_rows(self) -> Indices:
        """Return each user's first row. For a user who has none, it is one past the last row."""
        return np.arange(len(self)) if self.of_row is None else self.earliest(None, by_time=False)

    @property
    def has_row(self) -> Mask:
        """Return the users who have a row, unlike those who are known only by their number."""
        return self.first_rows < self.rows.size

    @cached_property
    def row_counts(self) -> Floats:
        """Return how many of each user's rows count."""
        if self.of_row is not None and self.own_rows is None:
            return self.total(self.of_row)
        return self.total(self.among(None)[1])

    def numbers(self, heading: str, holds: Holds) -> Floats:
        """Return a column as numbers, which must be valid in the rows that count."""
        return self.rows.numbers(heading, holds, self.own_rows)

    def among(self, rows: Mask | None) -> tuple[Indices, Indices]:
        """Return the positions of those of the rows that count, and the user of each."""
        if self.own_rows is not None:
            rows = self.own_rows if rows is None else rows & self.own_rows
        if rows is None or rows.all():
            found = np.arange(self.rows.size)
            return found, found if self.of_row is None else self.of_row
        found = np.flatnonzero(rows)
        return found, found if self.of_row is None else self.of_row.take(found)

    def total(self, owners: Indices, values: Floats | None = None) -> Floats:
        """Return each user's sum of the values or, with none, their number of them."""
        return np.bincount(owners, values, len(self)).astype(float, copy=False)

    def earliest(self, rows: Mask | None, by_time: bool = True) -> Indices:
        """Return each user's earliest of those rows, whether or not it counts.

        Undated, that is the first in the export.
        """
        of_row = np.arange(self.rows.size) if self.of_row is None else self.of_row
        return earliest_rows(of_row, len(self), rows, self.times if by_time else None)

    def trait(self, labels: Coded) -> Coded:
        """Return each user's earliest label that is not blank."""
        return labels if self.of_row is None else _trait(labels, self.of_row, len(self), self.times)

    def have_several(self, labels: Coded) -> int:
        """Return how many users have more than one of the labels in the rows that count. A blank is none."""
        if self.of_row is None:
            return 0
        rows, owners = self.among(labels.filled)
        return int(
            np.count_nonzero(whose_vary(owners, labels.codes.take(rows), np.zeros(len(self), np.intp)))
        )

    def first_value(self, values: Floats, among: Mask | None = None) -> Floats:
        """Return each user's earliest value that is not blank."""
        if self.of_row is None and among is None:
            return values
        filled = ~np.isnan(values) if among is None else ~np.isnan(values) & among
        return np.append(values, np.nan).take(self.earliest(filled))


def _noun(columns: tuple[str, ...]) -> str:
    if not columns or any(map(headings.person_rank, columns)):
        return "users"
    return "sessions" if any(map(headings.says_session, columns)) else "units"


def are_clusters(columns: tuple[str, ...], count: int) -> bool:
    """Return whether they are stores or the like. Very many are likely to be people, under an unknown heading."""
    return _noun(columns) == "units" and count < _MANY_UNITS


def whose_vary(owners: Indices, values: NDArray[Any], some_value: NDArray[Any]) -> Mask:
    """Return the users whose values are not all one. `some_value` is given a value of each user who has any."""
    some_value[owners] = values
    varies = np.zeros(some_value.size, bool)
    varies[owners[some_value.take(owners) != values]] = True
    return varies


def earliest_rows(of_row: Indices, size: int, among: Mask | None, times: Times | None) -> Indices:
    """Return each user's earliest row `among` those given, or `of_row.size` for a user who has none.

    Of several rows at one time, the first is taken.
    """
    position = np.min_scalar_type(of_row.size)  # the narrowest type is the quickest on a long log
    found = np.full(size + 1, of_row.size, position)  # the last takes the rows of NOBODY
    if among is None and times is None:
        for start in range(0, of_row.size, _RUN):
            owners = of_row[start : start + _RUN]
            np.minimum.at(found, owners, np.arange(start, start + owners.size, dtype=position))
        return found[:-1].astype(np.intp)
    rows = np.flatnonzero(of_row >= 0 if among is None else among & (of_row >= 0))
    if times is not None:
        when, first = times.values.take(rows), np.full(size, np.nan)
        when[np.isnan(when)] = np.inf
        owners = of_row.take(rows)
        np.fmin.at(first, owners, when)
        rows = rows[when == first.take(owners)]
    np.minimum.at(found, of_row.take(rows), rows.astype(position))
    return found[:-1].astype(np.intp)


def _trait(labels: Coded, of_row: Indices, size: int, times: Times | None) -> Coded:
    names = list(labels.distinct) if "" in labels.distinct else [*labels.distinct, ""]
    blank = names.index("")
    filled = labels.codes != blank if blank < len(labels.distinct) else None
    return Coded(names, np.append(labels.codes, blank).take(earliest_rows(of_row, size, filled, times)))
