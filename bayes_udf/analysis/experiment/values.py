"""Each user's value of one term of a metric, from their rows."""

import re
from typing import NamedTuple

import numpy as np

from bayes_udf.analysis.experiment import headings, joins
from bayes_udf.analysis.experiment.choices import ZERO, Choices, Expected, How, MetricChoice, Role, Term
from bayes_udf.analysis.experiment.combining import Filled, combining, is_share_of_rows, mean_or_sum
from bayes_udf.analysis.experiment.dispersion import sampled_labels
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.layout import Layout
from bayes_udf.analysis.experiment.order_lines import once_for_each_order
from bayes_udf.analysis.experiment.rows import Holds
from bayes_udf.analysis.experiment.scores import FEWEST_SCORES, are_scores
from bayes_udf.analysis.experiment.users import NEARLY_ALL, Users
from bayes_udf.core.errors import NUM, VALUE, BayesError
from bayes_udf.core.numerics.arrays import Floats, Mask

_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,4}(?:\.[0-9]+)?")  # and no date
_OPERATOR = re.compile(r" [-+] ")
_KEEP_ONES = How.AS_FOUND, How.ANY, How.FIRST, How.LAST, How.MAX  # by which ones and zeros stay so
_FLAGS = {"0", "1"}, {"false", "true"}, {"no", "yes"}, {"n", "y"}
_GLANCE = 64  # values that are tried first, since a column of amounts usually shows itself at once


class Values(NamedTuple):
    """Each user's value of one term. It is NaN for a user whose rows are all blank."""

    values: Floats
    how: How  # what was done to several rows of one user; AS_FOUND if nobody has several
    is_binary: bool = False  # whether it says only if something happened
    rows: Floats | None = None  # of a mean: how many rows each user's value is the sum of
    unmeasured: bool = False  # whether a blank stands for a user whom the table did not reach, and not for 0


def is_binary(values: Floats) -> bool:
    """Return whether all are 1, 0 or blank."""
    return all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in (values[:_GLANCE], values))


def values_of(layout: Layout, choices: Choices, index: int, side: str, doubts: Doubts) -> Values:
    """Return each user's value of the metric at that index.

    `side` is "term" for the metric or its numerator, and "per" for its denominator.
    """
    users, choice = layout.users, choices.metrics[index]
    term: Term = getattr(choice, side)
    counted = choices.trials is not None
    if term.condition or (term.how is How.COUNT and not counted):
        meets = _rows_that_meet(layout, choices, index, side, doubts)
        return _count_of(layout, choices, index, term, meets, doubts)
    if choice.expected is Expected.SUCCESSES:
        holds = Holds.SUCCESSES
    elif side == "per":
        holds = Holds.DENOMINATORS
    else:
        holds = Holds.TOTALS if counted else Holds.AMOUNTS
    column = layout.numbers(term.column, holds)
    _check_rows(layout, choices, index, column if side == "term" else None)
    if term.how is How.MEAN or (term.how is How.AS_FOUND and headings.says_mishap(term.column)):
        column = _with_unticked(users, choice, term.column, column)
    may_be_rate = term.how in _KEEP_ONES and not counted
    if users.of_row is None:
        if term.how is How.SUM:
            column = column if counted else np.nan_to_num(column)
        rows = (~np.isnan(column)).astype(float) if term.how is How.MEAN else None
        return Values(column, How.AS_FOUND, may_be_rate and is_binary(column), rows)
    column = once_for_each_order(users, term, column, doubts)
    found = Filled(users, column)
    number, total = found.number, found.total
    binary, how = may_be_rate and is_binary(found.values), term.how
    blank, unmeasured = _only_blanks(users, term, number, explicit=choice.blanks is not None), False
    if how is How.AS_FOUND and number.max(initial=0) > 1:
        how = combining(users, choices, index, term.column, found, binary, doubts)
    elif how is How.AS_FOUND and users.columns and not (binary or counted or choice.per):
        absent = number == 0 if blank is None else (number == 0) & ~blank
        if absent.any() and headings.says_level(term.column) and choice.blanks != ZERO:
            how = mean_or_sum(users, choices, index, doubts)  # no rating is not 0 stars
        elif absent.any() and choice.expected is Expected.ANYTHING and not choices.sizes:
            unmeasured = _is_a_follow_up(users, term.column, absent) or are_scores(term.column, found.values)
            blank = number == 0 if unmeasured else blank
    is_worked_out = bool(_OPERATOR.search(term.column))  # each table then has its own part of it
    if (
        how is How.SUM
        and not is_worked_out
        and (keys := joins.shared_ids(users.rows, term.column, users.columns))
    ):
        raise BayesError(
            f"{users.rows.called(term.column)} is in two tables that share {users.rows.called(keys[0])}, so it would "
            "be added up twice. Leave one table out, or rename its column.",
            VALUE,
        )
    if how is How.ANY:
        total = np.minimum(total, 1)
    elif how is How.FIRST:
        total = np.nan_to_num(users.first_value(column, users.own_rows))
    elif how in (How.LAST, How.MAX):
        total = found.latest(users) if how is How.LAST else found.largest()
    if blank is not None and not (term.how is How.SUM and choice.blanks is None and not counted):
        total[blank] = np.nan
    binary = binary and how in _KEEP_ONES
    return Values(total, how, binary, number if how is How.MEAN else None, unmeasured)


def _with_unticked(users: Users, choice: MetricChoice, heading: str, column: Floats) -> Floats:
    """Return a column of only ones and blanks, as Google Analytics writes bounces, with 0 for each blank."""
    is_open = choice.blanks is None and choice.expected is Expected.ANYTHING
    if not (is_open and is_binary(column)) or (column == 0).any() or np.isnan(column).all():
        return column
    having = users.rows.having(heading)
    return np.nan_to_num(column) if having is None else np.where(having, np.nan_to_num(column), np.nan)


def _is_a_follow_up(users: Users, heading: str, absent: Mask) -> bool:
    """Return whether a joined table measures most users once, as a survey does. One with no row is then a blank."""
    having = users.rows.having(heading)
    if (
        having is None
        or headings.tallies(heading)
        or headings.is_plural(heading)
        or np.count_nonzero(~absent) < max(absent.sum(), FEWEST_SCORES)
    ):
        return False
    return not any(map(headings.says_order, users.rows.headings))


def _rows_that_meet(layout: Layout, choices: Choices, index: int, side: str, doubts: Doubts) -> Mask:
    """Return the rows that meet a term's condition.

    A blank differs from any value, but more likely says that nothing happened, as it does in revenue<>0. With
    no condition, count(COL) counts the yeses of a flag; but as a denominator it counts the noes too, as in SQL.
    """
    choice, users, rows = choices.metrics[index], layout.users, layout.users.rows
    term: Term = getattr(choice, side)
    if (condition := term.condition) is None:
        is_a_flag = side == "term" and set(sampled_labels(rows, term.column)) - {""} in _FLAGS
        return (
            users.numbers(term.column, Holds.AMOUNTS) > 0 if is_a_flag else _counted_rows(users, term.column)
        )
    meets = rows.meets(condition)
    if condition.operator not in ("=", "<>") and _PLAIN_NUMBER.fullmatch(condition.values[0]):
        code = layout.code_for_no_answer(term.column)
        return meets if code is None else meets & (users.numbers(term.column, Holds.AMOUNTS) != code)
    if condition.operator != "<>" or term.counts_blanks:
        return meets
    filled = rows.filled(term.column)
    if (
        choice.role is not Role.SECONDARY
        and condition.values != ("0",)
        and users.among(meets & ~filled)[0].size
    ):
        name, values = rows.called(term.column), "|".join(condition.values)
        doubts.doubt(
            f"{name} is blank in some rows. If those do not count, write {term.column}<>{values}| "
            f"with a bar at the end. If they do, measure the opposite, {term.column}={values}.",
            f"The rows in which {name} is blank were not counted; the decision is the same either way.",
            choices.with_metric(index, **{side: term._replace(counts_blanks=True)}),
        )
    return meets & filled


def _counted_rows(users: Users, column: str) -> Mask:
    """Return the rows that count(COL) counts. An order counts once, as does an id that joins tables.

    Numbers that many users share, as when each till starts again at 1, name no one order.
    """
    rows = users.rows
    filled, keys = rows.filled(column), joins.shared_ids(rows, column, users.columns)
    if not (headings.names_orders(column) or headings.heading_key(column) in map(headings.heading_key, keys)):
        return filled
    (own, owners), once = users.among(filled), np.zeros(rows.size, bool)
    pairs, firsts = np.unique(rows.ids([column]).codes[own] * len(users) + owners, return_index=True)
    once[own[firsts]] = True
    return once if np.unique(pairs // len(users)).size >= NEARLY_ALL * pairs.size else filled


def _count_of(
    layout: Layout, choices: Choices, index: int, term: Term, meets: Mask, doubts: Doubts
) -> Values:
    """Return whether a user's first, last or any row is one of those, or their count, their trials or their share."""
    users, trials = layout.users, layout.choices.trials
    rows, owners = users.among(meets)
    if trials is not None:
        return Values(users.total(owners, np.nan_to_num(layout.numbers(trials, Holds.TRIALS)[rows])), How.SUM)
    if term.how in (How.FIRST, How.LAST):
        column = np.where(meets | users.rows.filled(term.column), meets, np.nan)
        if term.how is How.LAST:
            return Values(Filled(users, column).latest(users), How.LAST, is_binary=True)
        return Values(np.nan_to_num(users.first_value(column, users.own_rows)), How.FIRST, is_binary=True)
    total = users.total(owners)
    if term.how is How.COUNT:
        return Values(total, How.COUNT)
    if term.how is How.MEAN or (
        term.how is How.ANY and is_share_of_rows(users, choices, index, total, doubts)
    ):
        return Values(total, How.MEAN, rows=users.total(users.among(users.rows.having(term.column))[1]))
    return Values(np.minimum(total, 1), How.ANY, is_binary=True)


def _check_rows(layout: Layout, choices: Choices, index: int, column: Floats | None) -> None:
    """Refuse a row that cannot hold successes, if the caller has said that the column does."""
    rows, choice = layout.users.rows, choices.metrics[index]
    if column is None or choice.expected is not Expected.SUCCESSES:
        return
    name, own = rows.called(choice.term.column), layout.users.own_rows
    unused = np.isnan(column) if own is None else np.isnan(column) | ~own
    if choices.trials is None:
        reason = (
            f"{name} is {{value}}, but without trials a row is one user, so it must be 1 or 0. "
            "For counts, give trials. For amounts, use MEANS_BY."
        )
        rows.require((column == 0) | (column == 1) | unused, reason, NUM, value=column)
        return
    given = layout.users.numbers(choice.term.column, Holds.SUCCESSES)
    trials = layout.users.numbers(choices.trials, Holds.TRIALS)
    reason = (
        f"{name} is {{successes}}, above {rows.called(choices.trials)} ({{trials}}). Are the two swapped?"
    )
    rows.require(~(given > trials) | unused, reason, NUM, successes=given, trials=trials)


def _only_blanks(users: Users, term: Term, number: Floats, explicit: bool) -> Mask | None:
    """Return the users whose rows in that column are all blank. A user with no row there has zero, and so has
    one in a log.

    A log is known by users who have both values and blanks, as a purchase has a price and a page view has none.
    """
    having = users.rows.having(term.column)
    rows = users.row_counts if having is None else users.total(users.among(having)[1])
    has_blank = rows > number
    if not has_blank.any():
        return None
    is_log = np.count_nonzero(has_blank & (number > 0)) > (1 - NEARLY_ALL) * np.count_nonzero(number)
    return None if is_log and not explicit else has_blank & (number == 0)
