"""Columns that a request works out from others, row by row, as in revenue - cost or quantity * price."""

from functools import cache

import numpy as np

from bayes_udf.analysis.experiment.headings import called, person_rank
from bayes_udf.cells.reading import metric_text
from bayes_udf.cells.reading.columns import RowNumber, picked
from bayes_udf.cells.reading.lookups import with_listed
from bayes_udf.cells.reading.number_columns import read_numbers
from bayes_udf.cells.reading.ranges import BLANK
from bayes_udf.cells.reading.request import Request
from bayes_udf.cells.reading.sheet import RawTable, ReadColumn
from bayes_udf.cells.values import Cells
from bayes_udf.core.errors import VALUE, require


def with_arithmetic(tables: list[RawTable], request: Request) -> list[RawTable]:
    """Return the tables with a column for each such expression, headed by its text. A heading that matches wins."""

    def is_heading(name: str) -> bool:
        return any(table.find(name) for table in tables)

    texts = *(text for row in request.metrics for text in (row.metric, row.before) if text), *request.where
    for name in sorted({name for text in texts for name in metric_text.columns_in(text)}):
        products = metric_text.products_in(name)
        factors = [factor for _, own in products for factor in own]
        if len(factors) < 2 or is_heading(name) or not all(map(is_heading, factors)):
            continue
        if len(products) == 1:  # a price that is looked up is multiplied, so it cannot be counted twice
            tables = [with_listed(table, factors, tables) for table in tables]
        parts = [[one for one in products if all(map(table.find, one[1]))] for table in tables]
        if products in parts:
            _require_no_other_part(tables, parts, products, name)
            parts = [own if own == products else [] for own in parts]
        else:  # a user's sum is the same if each table gives its own part, as orders and refunds do
            is_summed = all(_is_summed(name, text) for text in texts)
            is_whole = all(any(one in own for own in parts) for one in products)
            require(is_summed and is_whole, f"The columns in {called(name)} must be in one table.", VALUE)
        tables = [
            table.with_columns({name: _worked_out(table, own)}) if own else table
            for table, own in zip(tables, parts, strict=True)
        ]
    return tables


def _require_no_other_part(
    tables: list[RawTable], parts: list[metric_text.Products], products: metric_text.Products, name: str
) -> None:
    """Refuse a table of users that has only the first term. It may add to the whole sum's table, or repeat it."""
    first = called(" * ".join(products[0][1]))
    for table, own in zip(tables, parts, strict=True):
        is_lost = own != products and products[0] in own and max(map(person_rank, table.headings)) > 1
        reason = (
            f"One table has all of {called(name)}, and another has {first} too. Rename it in one of them."
        )
        require(not is_lost, reason, VALUE)


def _is_summed(name: str, text: str) -> bool:
    """Return whether a metric or a condition uses that expression only as a sum, if at all."""
    return name not in text or bool({name, f"sum({name})"}.intersection(text.strip().split(" / ")))


def _worked_out(table: RawTable, products: metric_text.Products) -> ReadColumn:
    """A blank product adds nothing, unless all are blank. A cell that is no number stays, to be refused later."""

    @cache
    def whole() -> Cells:
        terms, flawed = [], dict[int, object]()
        for sign, factors in products:
            columns = [
                read_numbers(RowNumber(), table.column(name)(None), table.marks)[0] for name in factors
            ]
            own = np.array([column.values for column in columns])
            terms.append(np.where((own == 0).any(axis=0), 0.0, sign * own.prod(axis=0)))
            for column in columns:
                flawed |= {row: column.cells[row] for row in np.flatnonzero(column.state > BLANK).tolist()}
        values = np.where(np.isnan(terms).all(axis=0), np.nan, np.nansum(terms, axis=0))
        if not flawed:
            return values
        return [
            flawed.get(row, None if value != value else value) for row, value in enumerate(values.tolist())
        ]

    return lambda rows: picked(whole(), rows)
