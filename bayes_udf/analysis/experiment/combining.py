"""How a user's several rows become one value, where the metric is a bare heading that does not say."""

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.balance import differs_between_variants
from bayes_udf.analysis.experiment.choices import Choices, Expected, How, MetricChoice, Role
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.scores import are_scores
from bayes_udf.analysis.experiment.summary import ONE_STRATUM, Cells
from bayes_udf.analysis.experiment.users import NEARLY_ALL, Users, whose_vary
from bayes_udf.core.numerics.arrays import Floats, Indices

_USERS_ENOUGH = 100_000  # evenly spread, to tell what holds for nine in ten
_FEW_USERS = 5_000  # whose rows are followed, within the first so many
_ROWS_ENOUGH = 1_000_000
_FEWEST_STEPS = 30
_FEWEST_ZEROS = 10  # users with several rows, all of them 0
_MOST = 0.75  # of the units
_FEWEST_WITHOUT = (
    5  # units with no such row; fewer could not show a difference even if all were in one variant
)
_ONE_WAY = 0.95  # the rises less the falls, as a share of both
_COMPLETE = 0.75  # the share of users with every value, from which their number was fixed by the design


class Filled:
    """The filled cells of one column, with each user's number and sum of them."""

    def __init__(self, users: Users, column: Floats) -> None:
        self.rows, self.owners = users.among(~np.isnan(column))
        self.values = column if self.rows.size == column.size else column.take(self.rows)
        self.number, self.total = users.total(self.owners), users.total(self.owners, self.values)

    def times(self, users: Users) -> Floats:
        """Return when each value was recorded. With no date, that is before any other."""
        if users.times is None:
            return np.zeros(self.rows.size)
        return np.nan_to_num(users.times.values.take(self.rows), nan=-np.inf)

    def largest(self) -> Floats:
        """Return each user's largest value, or 0 if they have none."""
        found = np.where(self.number > 0, -np.inf, 0.0)
        np.maximum.at(found, self.owners, self.values)
        return found

    def latest(self, users: Users) -> Floats:
        """Return each user's latest value, or 0 if they have none. Undated, that is the last in the export."""
        order, last = np.argsort(self.times(users), kind="stable"), np.full(len(users), -1)
        np.maximum.at(last, self.owners.take(order), np.arange(order.size))
        return np.append(self.values.take(order), 0.0).take(last)


def combining(
    users: Users, choices: Choices, index: int, heading: str, found: Filled, binary: bool, doubts: Doubts
) -> How:
    """Return how the rows under a heading of that metric combine. `binary` says that they are ones and zeros."""
    choice = choices.metrics[index]
    if binary and headings.says_number_of(heading) and choice.expected is Expected.ANYTHING:
        return How.SUM
    if not users.columns:
        return How.MEAN if headings.says_average(heading) else How.SUM
    if choice.per is not None or choices.trials is not None:
        return How.SUM
    if binary:
        return _any_or_mean(users, choices, index, found.total, found.number, doubts)
    repeated = _repeated(users, found.owners, found.values, found.total, found.number)
    are_measurements = _are_measurements(choice, found)
    if repeated.size:
        return (
            How.FIRST if are_measurements else _sum_or_first(users, choices, index, found, repeated, doubts)
        )
    if not headings.adds_up(heading) and (headings.says_balance(heading) or _move_one_way(users, found)):
        return _last_or_sum(users, choices, index, doubts)
    # The rows of a school or the like are likely to be its people.
    is_unknown = choice.expected is Expected.ANYTHING and not _is_a_tally(heading)
    is_length = choice.expected is Expected.ANYTHING and headings.says_length(heading)
    if (
        are_measurements
        or (is_unknown and users.are_clusters)
        or (is_length and _rows_differ(users, found.number))
    ):
        return mean_or_sum(users, choices, index, doubts)
    if is_unknown and found.number.min() > 0 and found.values.min() > 0:  # as a speed would be
        _doubt_mean_and_sum(users, choices, index, How.MEAN, doubts)
    return How.SUM


def _rows_differ(users: Users, number: Floats) -> bool:
    """Return whether the variants' users have different numbers of rows, so that a sum and a mean tell apart."""
    return differs_between_variants(number, Cells(users.variants, users.names, ONE_STRATUM))


def _any_or_mean(
    users: Users, choices: Choices, index: int, total: Floats, number: Floats, doubts: Doubts
) -> How:
    """Choose how a user's several ones and zeros become one value: by whether any is 1, or by their mean.

    A person converts once, however many rows say so. For a store, or for bounces, the rate per row may be meant.
    So it may for clicks or right answers, if most people have some, or if a variant gives more chances of one.
    """
    if ((total == number) | (total == 0)).all():
        return How.ANY
    succeeded, choice = np.mean(total > 0), choices.metrics[index]
    column, unit = choice.term.column, users.rows.called(users.columns[0])
    is_personal = users.noun == "users" and succeeded < 1 and not headings.says_mishap(column)
    recurs = (
        choice.expected is Expected.ANYTHING and not headings.says_successes(column) and bool(total.max() > 1)
    )
    rows_differ = recurs and _rows_differ(users, number)
    if is_personal and not (rows_differ or (recurs and succeeded > 0.5)):
        return How.ANY
    is_mean = (succeeded > NEARLY_ALL and choice.role is Role.GOAL) if is_personal else succeeded > 0.5
    if succeeded < 1:
        name = users.rows.called(column)
        taken = (
            f"a rate per row, not as whether each {unit} had any"
            if is_mean
            else f"whether each {unit} had any"
        )
        doubts.doubt_unless_secondary(
            choice,
            f"Each {unit} has several rows. "
            f"For the rate of {name} per row, {choices.spell('metric', f'mean({column})')}. "
            f"For the share that had any, {choices.spell('metric', f'max({column})')}.",
            f"{name} was taken as {taken}{', though the variants differ in their numbers of rows' * rows_differ}",
            choices.with_how(index, How.ANY if is_mean else How.MEAN),
            is_caution=rows_differ,
        )
    return How.MEAN if is_mean else How.ANY


def is_share_of_rows(users: Users, choices: Choices, index: int, met: Floats, doubts: Doubts) -> bool:
    """Return whether a condition means the share of the rows, given how many of each unit's meet it.

    It may if most stores or agents have several. If hardly any has none, nothing else can be meant.
    """
    choice = choices.metrics[index]
    if choice.per or met.max(initial=0) < 2:
        return False
    is_an_outcome = choice.role is Role.GOAL and not headings.names_events(choice.term.column)
    all_have_some = np.count_nonzero(met == 0) < _FEWEST_WITHOUT and np.mean(met > 1) >= NEARLY_ALL
    if all_have_some and (users.are_clusters or (users.noun == "units" and is_an_outcome)):
        return True
    if not (np.mean(met > 1) > _MOST if users.are_clusters else _may_be_of_rows(users, choice, met)):
        return False
    unit, spell = users.rows.called(users.columns[0]), choices.spell
    doubts.doubt_unless_secondary(
        choice,
        f"One {unit} can have several rows with {headings.called(choice.title)}. For the share of the rows, "
        f"{spell('metric', f'mean({choice.title})')}. "
        f"For the share that had any, {spell('metric', f'max({choice.title})')}.",
        f"{headings.called(choice.title)} was taken as whether each {unit} had any such row",
        choices.with_how(index, How.MEAN),
        is_caution=not users.are_clusters,
    )
    return False


def _may_be_of_rows(users: Users, choice: MetricChoice, met: Floats) -> bool:
    """Return whether a condition on people's rows may be meant for each row, such as each payment or each trip.

    It may if nearly all meet it on some rows and not on others, or if a variant gives more chances of a mishap.
    """
    column = choice.term.column
    if (
        headings.names_events(column)
        or choice.term.condition is None
        or choice.term.condition.operator != "="
    ):
        return False
    number = users.total(users.among(users.rows.filled(column))[1])
    if not ((met > 0) & (met < number)).any():
        return False
    if np.mean(met > 0) > NEARLY_ALL:
        return True
    return bool(choice.lower_is_better) and _rows_differ(users, number)


def _move_one_way(users: Users, found: Filled) -> bool:
    """Return whether users' values only rise or only fall, as a level or a debt does, though the column is unsorted."""
    chosen = np.flatnonzero(found.owners[:_ROWS_ENOUGH] % -(-len(users) // _FEW_USERS) == 0)
    order = chosen[np.lexsort((found.times(users)[chosen], found.owners[chosen]))]
    steps = np.sign(np.diff(found.values[order]))[np.diff(found.owners[order]) == 0]
    moves = np.count_nonzero(steps)
    all_steps = np.sign(np.diff(found.values[:_ROWS_ENOUGH]))
    is_sorted = abs(all_steps.sum()) == np.count_nonzero(all_steps)
    return bool(moves >= _FEWEST_STEPS and abs(steps.sum()) >= _ONE_WAY * moves and not is_sorted)


def _last_or_sum(users: Users, choices: Choices, index: int, doubts: Doubts) -> How:
    choice = choices.metrics[index]
    name, column = users.rows.called(choice.term.column), choice.term.column
    last, largest, total = (choices.spell("metric", f"{how}({column})") for how in ("last", "max", "sum"))
    doubts.doubt_unless_secondary(
        choice,
        f"{name} seems to be a state, as a level or a balance is. For each user's last, {last}; "
        f"for their largest, {largest}. To add the rows up, {total}.",
        f"{name} seems to be a state, so each user's last was taken and not their sum",
        choices.with_how(index, How.SUM),
    )
    return How.LAST


def _is_a_tally(heading: str) -> bool:
    return headings.tallies(heading) or headings.is_plural(heading)


def _are_measurements(choice: MetricChoice, found: Filled) -> bool:
    """Return whether a user's rows measure one level again and again, so that their sum means nothing.

    The heading may say so. Or most users have the same number of values, none is zero, and a few users have fewer:
    a sum would then count each missed measurement as zero. Or the values look like scores; or should be low but are
    never 0, as waiting times are.
    """
    heading, is_positive = choice.term.column, found.values.min() > 0
    if headings.says_level(heading):
        return True
    if headings.adds_up(heading):
        return False
    if _COMPLETE <= np.mean(found.number == found.number.max()) < 1 and is_positive:
        return True
    if choice.expected is not Expected.ANYTHING:
        return False
    are_counts = _is_a_tally(heading) and not headings.says_duration(heading)
    are_waits = (
        choice.lower_is_better
        and not are_counts
        and np.mean((found.values > 0) & (found.values != 1)) >= NEARLY_ALL
    )
    return bool(are_waits or headings.says_average(heading) or are_scores(heading, found.values))


def mean_or_sum(users: Users, choices: Choices, index: int, doubts: Doubts) -> How:
    """Take the mean of measurements such as ratings, whose sum would mostly count how many rows a user has."""
    column = choices.metrics[index].term.column
    # A player's scores may be meant to add up, but not a school's, nor the times that a task took.
    is_plain = headings.says_level(column) and (headings.times_a_task(column) or users.noun == "units")
    if not (is_plain or headings.says_average(column)):
        _doubt_mean_and_sum(users, choices, index, How.SUM, doubts)
    return How.MEAN


def _doubt_mean_and_sum(users: Users, choices: Choices, index: int, other: How, doubts: Doubts) -> None:
    """Record that the `other` of the mean and the sum may be meant."""
    choice = choices.metrics[index]
    name, column = users.rows.called(choice.term.column), choice.term.column
    taken = "averaged over the rows, and not added up" if other is How.SUM else "added up, and not averaged"
    doubts.doubt_unless_secondary(
        choice,
        f"For the mean of the rows that have {name}, {choices.spell('metric', f'mean({column})')}. "
        f"For each user's total, which is 0 with no such row, {choices.spell('metric', f'sum({column})')}.",
        f"{name} was {taken}",
        choices.with_how(index, other),
    )


def _repeated(users: Users, owners: Indices, values: Floats, total: Floats, number: Floats) -> Floats:
    """Return the values that are the same on all of a user's several rows, if nearly all such users have one."""
    step = -(-len(users) // _USERS_ENOUGH)
    if step > 1:
        chosen = np.flatnonzero((np.arange(len(users)) % step == 0).take(owners))
        owners, values = owners.take(chosen) // step, values.take(chosen)
        total, number = total[::step], number[::step]
    some_value = np.zeros(total.size)
    varies = whose_vary(owners, values, some_value)
    several = (number > 1) & (varies | (total != 0))
    is_usual = several.any() and np.mean(~varies[several]) >= NEARLY_ALL
    return some_value[several & ~varies & is_usual]


def _sum_or_first(
    users: Users, choices: Choices, index: int, found: Filled, repeated: Floats, doubts: Doubts
) -> How:
    """Choose how an amount that is repeated on a user's rows becomes one value: by the sum, or by the first.

    It may be their total, repeated; or orders at one price.
    """
    choice = choices.metrics[index]
    name, column = users.rows.called(choice.term.column), choice.term.column
    is_own = _is_the_users_own(users, choices, column, found, repeated)
    how, other = (How.FIRST, How.SUM) if is_own else (How.SUM, How.FIRST)
    doubts.doubt_unless_secondary(
        choice,
        f"{name} is the same on all the rows of nearly every user who has several. If each row is a separate amount, "
        f"{choices.spell('metric', f'sum({column})')}. If it is the user's total, repeated, "
        f"{choices.spell('metric', f'first({column})')}.",
        f"{name} repeats within users, and was {'counted once for each' if is_own else 'added up'}",
        choices.with_how(index, other),
        is_caution=choice.role is not Role.GUARDRAIL,
    )
    return how


def _is_the_users_own(users: Users, choices: Choices, heading: str, found: Filled, repeated: Floats) -> bool:
    """Return whether the repeated amounts are likelier to be the users' totals than separate payments.

    They are if there are too many different ones to be prices, if they are counts that differ between users, or if
    others have 0 on all their several rows. But payments that many users repeat, in a table of their own, are
    instalments.
    """
    are_many = repeated.size > (1 - NEARLY_ALL) * np.count_nonzero(found.number)
    if not headings.says_payment(heading):
        if np.count_nonzero((found.number > 1) & (found.total == 0)) >= _FEWEST_ZEROS:
            return True
    elif are_many and users.rows.having(choices.variant) is not None:
        return False
    is_a_count = headings.says_number_of(heading) or headings.is_plural(heading)
    is_of_orders = (
        headings.says_money(heading)
        or headings.says_of_one_line(heading)
        or users.rows.having(choices.variant) is not None
    )
    if is_a_count and not is_of_orders and repeated.size >= _FEWEST_STEPS:
        return bool(np.unique(repeated, return_counts=True)[1].max() < repeated.size / 2)
    return np.unique(repeated).size > min(max(repeated.size / 10, 1), 20)
