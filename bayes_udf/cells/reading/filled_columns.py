"""A table in which a row's variant is whichever of several columns is filled, as in a survey with a block for each."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from bayes_udf.cells.reading.columns import ANSWERS, is_missing, picked
from bayes_udf.cells.reading.sheet import RawTable, ReadColumn
from bayes_udf.cells.values import Coded, listed
from bayes_udf.core.errors import show
from bayes_udf.core.numerics.arrays import Indices

_DESCRIBING_ROWS = 2  # under the headings, in which a survey's export repeats its questions
_FEWEST_EACH = 3
_UNTREATED = "none"  # the variant of a row that has 0 under every flag


def chosen_columns(table: RawTable, variants: Sequence[str], may_be_flags: bool) -> Indices | None:
    """Return which of those columns each row fills, or None if some row fills two. It is their number for none.

    With `may_be_flags`, a 0 or a no fills nothing, and a row that has only those gets their number plus one.
    """
    if not all(map(table.find, variants)):
        return None
    columns = [Coded.of(table.column(name)(None)) for name in variants]
    filled = np.array(
        [np.array([not is_missing(cell) for cell in one.distinct])[one.codes] for one in columns]
    )
    marked = filled
    if may_be_flags and (filled[:, _DESCRIBING_ROWS:].sum(axis=0) > 1).any():
        marked = filled & ~np.array([np.array([*map(_says_no, one.distinct)])[one.codes] for one in columns])
    body = marked[:, _DESCRIBING_ROWS:]
    if (body.sum(axis=0) > 1).any() or body.sum(axis=1).min() < _FEWEST_EACH:
        return None
    return np.where(marked.any(axis=0), marked.argmax(axis=0), len(variants) + filled.all(axis=0))


def variant_column(table: RawTable, variants: Sequence[str], chosen: Indices) -> ReadColumn:
    """Return the column that names each row's variant."""
    names = [*(table.headings[table.find(name)[0]] for name in variants), None, _UNTREATED]
    return partial(picked, picked(Coded(names, chosen), np.arange(table.size)))


def merged_column(table: RawTable, headings: Sequence[str], chosen: Indices) -> ReadColumn:
    """Return the column that has, in each row, the cell under that row's own variant's heading."""
    columns = [listed(table.column(name)(None)) for name in headings]
    cells = [columns[own][row] if own < len(columns) else None for row, own in enumerate(chosen.tolist())]
    return partial(picked, cells)


def _says_no(cell: object) -> bool:
    text = show(cell).strip().lower()
    return text in ("0", "0.0") or ANSWERS.get(text) is False
