"""Columns that one table looks up in another by an id, as an order's items take its user, its date and its status.

Tables that name the user need none of this: the pipeline joins them by stacking.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import filterfalse

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Choices, How
from bayes_udf.cells.reading.columns import picked, read_ids
from bayes_udf.cells.reading.sheet import RawTable
from bayes_udf.cells.values import Coded
from bayes_udf.core.numerics.arrays import Indices


def with_lookups(tables: list[RawTable], choices: Choices) -> list[RawTable]:
    """Return the tables with the columns that they look up, and without those that are only lists to look up in."""
    if all(table.find(choices.variant) for table in tables):
        return tables
    tables = _with_variants_named(
        [_with_id_named(table, tables, choices) for table in tables], choices.variant
    )
    links = _Links(tables, choices)
    for are_lists in (False, True):  # a table that can reach its users is no list
        before: list[RawTable] = []
        while tables != before:  # items may reach their users through orders, and those through sessions
            sources = [table for table in tables if links.is_list(table) == are_lists]
            before, tables = tables, [links.completed(table, sources) for table in tables]
    keys = {key for table in tables for key in table.joined_by}

    def was_looked_up(table: RawTable) -> bool:
        return links.is_list(table) and any(
            _is_unique(table, key) for key in keys if len(table.find(key)) == 1
        )

    return list(filterfalse(was_looked_up, tables))


def with_listed(table: RawTable, names: list[str], tables: list[RawTable]) -> RawTable:
    """Return a table that has some of those columns with the rest, from a list such as that of products."""
    lacking = list(filterfalse(table.find, names))
    for other in tables if 0 < len(lacking) < len(names) else ():
        if all(map(other.find, lacking)) and not any(map(headings.person_rank, _keys(other))):
            for key in (*_keys(table), *filter(headings.says_currency, table.headings)):
                if len(other.find(key)) == 1 and _is_unique(other, key):
                    return _looked_up(table, key, [other], lacking)
    return table


def _with_id_named(table: RawTable, tables: list[RawTable], choices: Choices) -> RawTable:
    """Give a table's bare id the heading by which the others know it, as order_id is that of orders.csv."""
    own = headings.letters(table.name).removesuffix("s")
    if len(table.find("id")) != 1 or "id" in map(headings.heading_key, choices.columns):
        return table
    for key in (key for other in tables for key in _keys(other) if not table.find(key)):
        if (
            (thing := headings.things_named(key))
            and own.endswith(thing)
            and not headings.says_experiment(key)
        ):
            return table.with_columns({key: table.column("id")}, ["id"])
    return table


def _with_variants_named(tables: list[RawTable], variant: str) -> list[RawTable]:
    """Put the variants' names beside their ids, if the one table that has the names is a list of the variants."""
    names, *others = sorted(tables, key=lambda table: not table.find(variant))
    if any(table.find(variant) for table in others) or any(map(headings.person_rank, _keys(names))):
        return tables
    for key in filter(headings.says_variant, _keys(names)):
        if any(table.find(key) for table in others) and _is_unique(names, key):
            return [
                _looked_up(table, key, [names], [variant]) if table.find(key) else table for table in others
            ]
    return tables


class _Links:
    """Which columns a table takes from which others. An amount is never taken, as it could count twice."""

    def __init__(self, tables: list[RawTable], choices: Choices) -> None:
        self._variant = choices.variant
        terms = [term for metric in choices.metrics for term in metric.terms]
        kinds = [term.column for term in terms if term.how is How.ANY]
        self._metrics = [
            column for metric in choices.metrics for column in metric.columns if column not in kinds
        ]
        self._metrics += [term.column for term in terms if term.how is not How.ANY]
        self._conditions = [condition.column for condition in choices.where if condition.column not in kinds]
        self._labels = [*self._conditions, *choices.segments, *kinds]
        self._days = choices.day or ()
        assigned = [key for table in tables if table.find(choices.variant) for key in _keys(table)]
        people = [key for table in tables for key in _keys(table) if headings.person_rank(key)]
        own = [key for key in assigned if headings.person_rank(key) > 1]
        if any(_links_two_ids(table, own, tables) for table in tables if not table.find(choices.variant)):
            people = own
        self._users = choices.user or (people if set(people) & set(assigned) or not assigned else assigned)

    def is_list(self, table: RawTable) -> bool:
        """Return whether it only describes things, such as products, and has no user, variant or amount."""
        return not any(map(table.find, (*self._users, self._variant, *self._metrics)))

    def completed(self, table: RawTable, tables: list[RawTable]) -> RawTable:
        for key in _keys(table):
            if headings.heading_key(key) in map(headings.heading_key, self._users):
                continue
            offers = [
                (other, list(self._wanted(table, other, key)))
                for other in tables
                if len(other.find(key)) == 1
            ]
            offers = [(other, names) for other, names in offers if names and _is_unique(other, key)]
            if offers:  # several are the parts of one table, such as each month's orders
                names = offers[0][1]
                table = _looked_up(table, key, [other for other, own in offers if own == names], names)
        return table

    def _wanted(self, table: RawTable, other: RawTable, key: str) -> Iterator[str]:
        names = list(self._labels if self.is_list(other) else ())
        if not (self.is_list(other) or table.find(self._variant)):
            is_nameless = not any(map(table.find, self._users))
            names += self._users if is_nameless else ()
            if not other.find(self._variant):
                names += self._conditions
                # A return belongs to the test if its order does, whatever its own date.
                is_return = any(map(headings.says_reversal, [table.name, *table.headings]))
                takes_date = (is_return and headings.names_orders(key)) or not self._dates(table)
                names += self._dates(other) if is_nameless and takes_date else ()
        metrics = set(map(headings.heading_key, self._metrics))
        for name in dict.fromkeys(names):
            if (
                len(other.find(name)) == 1
                and not table.find(name)
                and headings.heading_key(name) not in metrics
            ):
                yield name

    def _dates(self, table: RawTable) -> list[str]:
        return [*filter(table.find, self._days)] or [*filter(headings.says_date, table.headings)]


def _links_two_ids(table: RawTable, assigned: list[str], tables: list[RawTable]) -> bool:
    """Return whether it gives a person's assigned id beside another, by which alone some table knows them."""
    lacking = [other for other in tables if not any(map(other.find, assigned))]
    people = (key for key in _keys(table) if headings.person_rank(key) > 1)
    return table not in lacking and any(other.find(key) for key in people for other in lacking)


def _keys(table: RawTable) -> list[str]:
    return [name for name in table.headings if headings.says_key(name) and len(table.find(name)) == 1]


def _ids(table: RawTable, key: str) -> Coded:
    return read_ids(table.column(key)(None))


def _is_unique(table: RawTable, key: str) -> bool:
    ids = _ids(table, key)
    return bool(np.bincount(ids.codes[ids.filled]).max(initial=0) == 1)


def _looked_up(table: RawTable, key: str, sources: list[RawTable], names: list[str]) -> RawTable:
    """Return the table with those columns of the sources. They are blank in a row whose id the sources lack."""
    known, own = Coded.joined([_ids(source, key) for source in sources]), _ids(table, key)
    rows_of = np.empty(len(known.distinct), np.intp)
    rows_of[known.codes] = np.arange(len(known))
    places = dict(zip(known.distinct, rows_of.tolist(), strict=True)) | {"": -1}
    found = np.array([places.get(label, -1) for label in own.distinct], np.intp).take(own.codes)

    @cache
    def whole(name: str) -> Coded:
        parts = [Coded.of(source.column(name)(None)) for source in sources]
        return Coded.joined([*parts, Coded([None], np.zeros(1, np.intp))])

    def read(name: str, rows: Indices | None) -> Coded:
        return Coded.of(picked(whole(name), found if rows is None else found[rows]))

    joined = table.with_columns({name: partial(read, name) for name in names})
    return replace(joined, joined_by=(*table.joined_by, key))
