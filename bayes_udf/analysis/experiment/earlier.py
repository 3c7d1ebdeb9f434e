"""Each user's value from before the test, by which a metric is adjusted."""

import numpy as np

from bayes_udf.analysis.experiment.choices import NONE, Choices, How, MetricChoice, Term
from bayes_udf.analysis.experiment.combining import Filled
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.headings import called
from bayes_udf.analysis.experiment.layout import Layout
from bayes_udf.analysis.experiment.rows import Holds
from bayes_udf.analysis.experiment.users import Users
from bayes_udf.core.errors import VALUE, BayesError
from bayes_udf.core.numerics.arrays import Floats, Mask


def values_before(layout: Layout, choice: MetricChoice, how: How) -> Floats:
    """Return those values, with NaN for none. The metric's own heading stands for the users' earlier rows.

    `how` says how the metric's own rows were combined.
    """
    if choice.uses_earlier_rows:
        return _from_earlier_rows(layout, choice.term, how)
    return _from_column(layout.users, layout.numbers(choice.before or "", Holds.AMOUNTS), how)


def _from_column(users: Users, column: Floats, how: How) -> Floats:
    """A person has their first value. A school's pupils each have their own, which combine as the metric's do."""
    first = users.first_value(column)
    if users.noun != "units" or how not in (How.SUM, How.MEAN):
        return first
    found = Filled(users, column)
    if np.array_equal(found.values, first.take(found.owners)):
        return first
    # The delta method weighs each unit's mean by its number of rows.
    centre = found.values.mean() if how is How.MEAN else 0.0
    return np.where(found.number > 0, found.total - centre * found.number, np.nan)


def _from_earlier_rows(layout: Layout, term: Term, how: How) -> Floats:
    users, rows, early = layout.users, layout.users.rows, _earlier_rows(layout, term.column)
    if term.condition or term.how is How.COUNT:
        meets = rows.meets(term.condition) if term.condition else rows.filled(term.column)
        column = meets.astype(float)
    else:
        column = rows.numbers(term.column, Holds.AMOUNTS, early)
    found = np.flatnonzero(early & ~np.isnan(column))
    if users.of_row is None or not found.size:
        raise BayesError(
            f"No user has a row of {rows.called(term.column)} from before their entry. Name the user and the dates, "
            "and give the test's first day in a condition; or give a column of earlier values.",
            VALUE,
        )
    total, number = users.total(users.of_row[found], column[found]), users.total(users.of_row[found])
    if how is How.MEAN:
        return total / np.where(number > 0, number, np.nan)
    # A person with no earlier row bought nothing, but a store with none is new.
    return np.where(number > 0, total, np.nan) if users.are_clusters else total


def _earlier_rows(layout: Layout, heading: str) -> Mask:
    """Return the rows that are marked as earlier, or else those that were left out and precede their user's entry.

    If the assignments have no dates, everyone entered with the first row that counts.
    """
    users = layout.users
    if layout.choices.earlier and users.of_row is not None:
        return users.rows.meets(layout.choices.earlier) & (users.of_row >= 0)
    if users.of_row is None or users.times is None or users.counted is None:
        return np.zeros(users.rows.size, bool)
    when, having = users.times.values, users.rows.having(heading)
    began = np.fmin.reduce(when[users.counted], initial=np.nan)
    entry = np.full(len(users), began) if users.entry is None else users.entry
    early = ~users.counted & (when < np.append(np.floor(entry), np.nan).take(users.of_row))
    return early if having is None else early & having


def doubt_earlier_rows(layout: Layout, choices: Choices, doubts: Doubts) -> None:
    """Record a doubt if stores or the like have earlier rows of the goal. So few units often differ by chance.

    They are never used unasked, since they may be from early days of the test that were left out.
    """
    users, goal = layout.users, choices.metrics[0]
    if (
        not (users.are_clusters and choices.can_adjust_goal)
        or users.of_row is None
        or goal.before is not None
    ):
        return
    if np.unique(users.of_row[_earlier_rows(layout, goal.term.column)]).size > len(users) / 2:
        name, spell = called(goal.title), choices.spell
        doubts.doubt(
            f"{name} has earlier rows that were left out. If they are from before the test, allow for how the units "
            f"differed then: {spell('before', goal.title, goal.title)}. If not, {spell('before', NONE, goal.title)}.",
            f"The earlier rows of {name} were not used. They could narrow the interval, but the decision is the same.",
            choices.with_metric(0, before=goal.term.column),
            is_caution=True,
        )
