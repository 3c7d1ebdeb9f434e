"""An amount that stands again on every line of its order, as a shop's export of line items has the order's total."""

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import How, Term
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.users import Users, whose_vary
from bayes_udf.core.numerics.arrays import Floats, Indices

_SCREENED = 20_000  # rows on which a column of orders is tried before it is read whole
_FEWEST_VALUES = 10  # different ones that repeat; a few may be the prices of things that are bought in pairs
_VARYING = 0.02  # the share of the orders with several rows whose amounts may differ, as after a refund


def once_for_each_order(users: Users, term: Term, column: Floats, doubts: Doubts) -> Floats:
    """Return the column with a blank on each line but an order's first, if the lines only repeat the order's amount.

    An explicit sum adds up every line. Payments that have their own ids count apart, though they are for one order.
    """
    rows = users.rows
    others = rows.others([*users.columns, term.column])
    beside = [name for name in others if any(one.has(name) and one.has(term.column) for one in rows.tables)]
    of_payments = () if headings.says_of_whole_order(term.column) else filter(headings.names_payments, beside)
    keys = [*of_payments, *filter(headings.names_orders, beside)]
    if not keys or term.how is How.SUM or headings.says_of_one_line(term.column):
        return column
    filled = users.among(~np.isnan(column) & (column != 0))[0]
    if filled.size and keys[1:]:  # an order that was paid in another way may have no payment's id
        keys.sort(key=lambda name: not rows.ids_at(name, filled[:_SCREENED]).filled.all())
    repeats = _repeats(users, keys[0], filled[:_SCREENED], column) if filled.size else filled
    if repeats.size and filled.size > _SCREENED:
        repeats = _repeats(users, keys[0], filled, column)
    if not repeats.size:
        return column
    name, order = rows.called(term.column), rows.called(keys[0])
    rows.relied_on.add(keys[0])
    doubts.notes.append(f"{name} repeats within {order}, and was counted once for each.")
    once = column.copy()
    once[repeats] = np.nan
    return once


def _repeats(users: Users, key: str, rows: Indices, column: Floats) -> Indices:
    """Return those of the rows that repeat their order's amount, if nearly all orders with several rows do."""
    ids = users.rows.ids_at(key, rows)
    rows, orders = rows[ids.filled], ids.codes[ids.filled]
    amounts = np.zeros(len(ids.distinct))
    varies, several = (
        whose_vary(orders, column[rows], amounts),
        np.bincount(orders, minlength=amounts.size) > 1,
    )
    if np.unique(amounts[several]).size < _FEWEST_VALUES or varies[several].mean() > _VARYING:
        return rows[:0]
    is_first = np.zeros(rows.size, bool)
    is_first[np.unique(orders, return_index=True)[1]] = True
    return rows[~is_first & ~varies.take(orders)]
