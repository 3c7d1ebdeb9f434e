"""What becomes of the users whose value of a metric is blank: they count as 0, or are left out."""

from collections.abc import Sequence

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import SKIP, ZERO, Choices, Expected, How, Role
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.layout import Layout
from bayes_udf.analysis.experiment.rows import Holds
from bayes_udf.analysis.experiment.scores import are_scores
from bayes_udf.core.errors import VALUE, BayesError, Question
from bayes_udf.core.numerics.arrays import Floats, Mask

# Of their mean: the least of many amounts is below that, and the least of many scores is not.
_FAR_FROM_ZERO = 0.5
_CLOSE = 0.1  # the coefficient of variation below which values are no amounts, however many are blank
_FEW_FREE = 0.25  # a share of the amounts; if those who bought nothing had a 0, far more would be
_HIGHEST_RATING = 10
_FEW_BLANKS = 0.05  # a share; those who had none of something are usually far more


class TooFewValues(BayesError):
    """A metric has too few values, or too few different ones, to be judged."""


class Blanks:
    """The users of one metric who are blank, how that was read, and who is kept. None is nobody, or everybody."""

    def __init__(self, layout: Layout, choices: Choices, index: int, doubts: Doubts) -> None:
        self._users, self._choices, self._index, self._doubts = layout.users, choices, index, doubts
        self._choice = choice = choices.metrics[index]
        self.blank: Mask | None = None
        self.read_as: str | None = None
        self.kept: Mask | None = None
        self.are_unmeasured = False  # whether they are users whom a table did not reach
        has_amounts = not (
            choice.term.condition or choice.term.how is How.COUNT or choices.trials or choice.sd
        )
        is_read = has_amounts and choice.expected is not Expected.SUCCESSES
        self.code = layout.code_for_no_answer(choice.term.column) if is_read else None

    def keep(self, kept: Mask) -> None:
        if not kept.any():
            raise TooFewValues(f"{self._users.rows.called(self._choice.title)} is blank in every row.", VALUE)
        self.kept = kept

    def of_kept(self, values: Floats) -> Floats:
        return values if self.kept is None else values[self.kept]

    def settled(self, *columns: Floats) -> list[Floats]:
        """Return the columns with each blank as zero, or without the users who have one."""
        blank = np.isnan(columns[0])
        for column in columns[1:]:
            blank = blank | np.isnan(column)
        if not blank.any():
            return list(columns)
        self.keep(~blank)
        self.blank, self.read_as = blank, self._choice.blanks or self._guessed(columns, int(blank.argmax()))
        if self.read_as == ZERO:
            self.kept = None
            return [np.nan_to_num(column) for column in columns]
        return [column[~blank] for column in columns]

    def with_unanswered(self, met: Floats) -> Floats:
        """Return whether each user met the metric's condition. One who is blank did not, unless blanks are skipped."""
        condition, users = self._choice.term.condition, self._users
        if condition is None or "" in condition.values:
            return met
        is_skipped = self._choice.blanks == SKIP
        rows = users.rows.size if users.own_rows is None else np.count_nonzero(users.own_rows)
        if not is_skipped and (rows > len(users) or "0" in condition.values):
            return met  # in a log or among amounts, a blank plainly says that nothing happened
        blank = (users.total(users.among(users.rows.filled(condition.column))[1]) == 0) & users.has_row
        if is_skipped:
            return np.where(blank, np.nan, met)
        self.blank, self.read_as = blank, ZERO
        return met

    def _guessed(self, columns: Sequence[Floats], first: int) -> str:
        """Return the likelier reading, and record the other as a doubt. The `first` blank user is the example."""
        choice, choices, rows = self._choice, self._choices, self._users.rows
        second = choice.per.column if choice.per else choice.sd or choices.trials or ""
        name = rows.called(choice.term.column if np.isnan(columns[0][first]) else second)
        state = "missing for this user" if self.are_unmeasured else "blank"
        question = (
            f"{rows.place(int(self._users.first_rows[first]))}: "
            f"{name} is {state if self.code is None else f'blank or {self.code:g}'}. "
            "If it was not measured or is not in yet, "
            f"leave those rows out or {choices.spell('blanks', SKIP, choice.title)}. "
            f"If it means none, {choices.spell('blanks', ZERO, choice.title)}."
        )
        # A function of columns has no decision to compare, so any of its figures could be wrong.
        if choice.expected is not Expected.ANYTHING:
            raise Question(question)
        if self.code is not None:
            # Among takings that are mostly blank, a stated code is one more blank.
            are_rare = np.isnan(self._users.numbers(choice.term.column, Holds.AMOUNTS)).mean() > 0.5
            return ZERO if are_rare and choice.code and headings.says_money(choice.term.column) else SKIP
        are_zeros = not self.are_unmeasured and _stand_for_zeros(columns, choice.term.column)
        taken, other, fate = (ZERO, SKIP, "read as 0") if are_zeros else (SKIP, ZERO, "left out")
        if choice.role is not Role.SECONDARY and not _has_one_reading(columns, choice.term.column):
            assumed = f"Blanks in {name} were {fate}; the decision is the same either way."
            self._doubts.doubt(question, assumed, choices.with_metric(self._index, blanks=other))
        return taken


def _has_one_reading(columns: Sequence[Floats], heading: str) -> bool:
    """Return whether the blanks plainly are noes among ticks, the many who paid nothing, or gaps among scores."""
    if len(columns) > 1:
        return False
    values = columns[0][~np.isnan(columns[0])]
    are_few = 1 - values.size / columns[0].size < _FEW_BLANKS
    are_close = values.std() < _CLOSE * values.mean()
    are_high = (
        (are_few or are_close)
        and values.min() > _FAR_FROM_ZERO * values.mean()
        and are_scores(heading, values)
    )
    return bool(are_high or _are_unpaid(columns[0], heading) or (values == 1).all())


def _are_unpaid(column: Floats, heading: str) -> bool:
    """Return whether most users' takings are blank, and few of the rest are 0, as free or refunded orders are."""
    if not headings.says_takings(heading):
        return False
    values = column[~np.isnan(column)]
    are_plain = values.all() and headings.says_money(heading)
    are_amounts = are_plain or (values.max() > _HIGHEST_RATING and np.mean(values == 0) < _FEW_FREE)
    return bool(2 * values.size < column.size and are_amounts)


def _stand_for_zeros(columns: Sequence[Floats], heading: str) -> bool:
    """Return whether the blanks in a metric's columns mean none. `heading` is that of the first.

    In a lone column they do if no user has a zero, unless the values are measurements, such as scores, which never
    come near it, or the blanks are very few. Beside trials or in a ratio they do only among counts that come down to
    1 but never to 0.
    """
    if len(columns) > 1:
        gapped = (column for column in columns if np.isnan(column).any())
        return all(np.nanmin(column) == 1 and not np.nan_to_num(column % 1).any() for column in gapped)
    values = columns[0][~np.isnan(columns[0])]
    if _are_unpaid(columns[0], heading):
        return True
    if (values == 0).any():
        return False
    if headings.adds_up(heading) or values.min() == values.max():
        return True
    if 1 - values.size / columns[0].size < _FEW_BLANKS and not (
        headings.tallies(heading) or headings.is_plural(heading)
    ):
        return False
    is_level = headings.says_level(heading) or headings.times_a_task(heading) or are_scores(heading, values)
    return not is_level and bool(values.min() < _FAR_FROM_ZERO * values.mean())
