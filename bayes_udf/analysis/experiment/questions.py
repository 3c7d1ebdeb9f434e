"""What is asked about a metric: which way is better, and whether its column is what it seems to be."""

import numpy as np

from bayes_udf.analysis.checks.split import likely_plan
from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.balance import differs_between_variants
from bayes_udf.analysis.experiment.choices import NONE, Choices, Expected, How, MetricChoice, Role
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.layout import Layout
from bayes_udf.analysis.experiment.rows import Holds, Rows, listed
from bayes_udf.analysis.experiment.summary import Cells
from bayes_udf.analysis.experiment.values import Values, is_binary
from bayes_udf.analysis.groups import key
from bayes_udf.core.errors import Question, show
from bayes_udf.core.limits import MAX_GROUPS
from bayes_udf.core.numerics.arrays import Floats

_HAS_ANY = ("<>", ("",)), ("<>", ("0",))  # as the operator and the values of a condition
_SAMPLED_ROWS = 1_000  # enough to see whether a column of order numbers is ever blank
_GLANCED_ROWS = 10_000
# If a quarter of the rows with ten trials or more had one success, some row would have two.
_SHARE_OF_ONES = 0.25
_SEVERAL_TRIALS = 10
_MOST_DAYS = 0.6  # on which a variant has a row; with two variants, users who entered one by one fill half
_NEAR_CEILING = 0.85
_OFTEN = 2  # times for each user
_STRAY = 0.1  # of the largest variant's users
_MOST_NAMED = 5


def direction(choices: Choices, index: int, doubts: Doubts) -> MetricChoice:
    """Return the metric's choice with its direction filled in from its name, if that was not stated.

    A goal that sounds like a bad thing is asked about. A guardrail is asked about if its direction changes the
    decision or, where its name gives no hint, if it has surely moved while the goal is still open. One that
    plainly names a mishap is not.
    """
    choice, spell = choices.metrics[index], choices.spell
    if choice.lower_is_better is not None:
        return choice
    if len(stated := _stated_directions(choices, choice)) == 1:
        return choice._replace(lower_is_better=stated.pop())
    condition = choice.term.condition
    said = choice.term.column if condition is None else f"{condition.column} {' '.join(condition.values)}"
    first, minus, _ = said.partition(" - ")
    if minus and headings.suggests_lower(first) is False:  # as in revenue - cost
        said = first
    is_plain = condition is None or condition.operator in ("=", ">", ">=") or condition[1:3] in _HAS_ANY
    lower = headings.suggests_lower(said) if is_plain else None
    if choice.per and headings.says_spending(choice.term.column) and headings.says_results(choice.per.column):
        lower = True
    is_its_absence = condition is not None and condition.operator == "=" and "0" in condition.values
    is_plainly_bad = lower and headings.is_plainly_bad(said) and not is_its_absence
    name = headings.called(choice.title)
    question = (
        f"Is less of {name} better? If so, {spell('lower', '', choice.title)}. "
        f"If not, {spell('higher', '', choice.title)}."
    )
    if choice.role is Role.GOAL and lower:
        doubts.ask(question)
    elif choice.role is Role.GUARDRAIL and lower is not False and not is_plainly_bad:
        assumed = (
            f"{'Less' if lower else 'More'} of {name} was taken to be better; "
            "the decision is the same either way."
        )
        doubts.doubt(
            question, assumed, choices.with_metric(index, lower_is_better=not lower), is_blind=lower is None
        )
    return choice._replace(lower_is_better=bool(lower))


def _stated_directions(choices: Choices, choice: MetricChoice) -> set[bool]:
    """Return the directions given to other summaries of the same column, as its mean is beside its percentile."""

    def column(one: MetricChoice) -> str | None:
        is_plain = not (one.per or one.term.condition or one.term.how is How.COUNT)
        return headings.heading_key(one.term.column) if is_plain else None

    alike = (one for one in choices.metrics if column(choice) and column(one) == column(choice))
    return {one.lower_is_better for one in alike if one.lower_is_better is not None}


def about_the_split(layout: Layout) -> list[str]:
    """Return a question about a split that will leave a report with No decision, so that one answer settles all."""
    choices, names = layout.choices, layout.users.names
    if choices.metrics[0].expected is not Expected.ANYTHING or layout.plan is None or np.ptp(layout.plan):
        return []
    if not layout.splits[-1].withholds_decision:
        return []
    sizes = layout.sizes.sum(axis=0)
    found = listed(
        [f"{size / sizes.sum():.1%} {show(name)}" for name, size in zip(names, sizes, strict=True)]
    )
    planned, varied = (choices.spell("shares", plan) for plan in (likely_plan(layout.splits[-1]), "any"))
    return [
        f"The split is uneven: {found}. {''.join(f'{one} ' for one in about_stray_labels(layout))}"
        f"If an uneven split was planned, {planned} or the like, the control first. "
        f"If it varied on purpose, {varied}. If neither, check the assignment."
    ]


def about_stray_labels(layout: Layout) -> list[str]:
    """Say how to leave out the labels that have far fewer users than two or more others, if any have."""
    sizes, names, choices = layout.sizes.sum(axis=0), layout.users.names, layout.choices
    is_stray = sizes < _STRAY * sizes.max()
    if not is_stray.any() or not 2 <= np.count_nonzero(~is_stray) <= _MOST_NAMED:
        return []
    leaves_out = choices.pooled_controls > 1  # whose joint name no row has
    labels = "|".join(show(name) for name, stray in zip(names, is_stray, strict=True) if stray == leaves_out)
    condition = f"{choices.variant}{'<>' if leaves_out else '='}{labels}"
    return [f"If the rare labels are mistakes, {choices.spell('where', condition)}."]


def ask_about_column(layout: Layout, choice: MetricChoice, found: Values, doubts: Doubts) -> None:
    """Ask about a column that may not hold one value for each user.

    With no trials, a row is taken for a user. It may instead be a count or an order, and an amount a code.
    """
    users, spell, column = layout.users, layout.choices.spell, choice.term.column
    rows, name = users.rows, users.rows.called(choice.title)
    if choice.expected is not Expected.ANYTHING:
        return
    if found.is_binary:
        _ask_about_counts_by_outcome(layout, choice)
    if found.is_binary or choice.term.how not in (How.AS_FOUND, How.SUM):
        return
    if choice.term.how is How.AS_FOUND:
        _ask_about_totals(layout, choice)
        codes = _two_values(users.numbers(column, Holds.AMOUNTS))
        if codes and 0 not in codes and not headings.says_money(column) and rows.having(column) is None:
            doubts.ask(
                f"{name} holds only {show(codes[0])} and {show(codes[1])}. If one of them marks a success, "
                f"{spell('metric', f'{column}={show(codes[0])}')}, with that value. "
                f"If they are amounts, {spell('metric', f'sum({column})')}."
            )
    if (
        not layout.choices.sizes
        and not (choice.role is Role.SECONDARY and layout.choices.metrics[0].term.how is How.MEAN)
        and rows.having(column) is None
        and (found.values[users.row_counts > 0] > 0).all()
        and not headings.says_duration(column)
        and _lists_orders(rows, column)
    ):
        doubts.ask(
            f"Every row of {name} is an order, so those who bought nothing are missing. Give the assignments "
            f"as a second table, or {spell('users', '5000/5100')} with each variant's users. "
            f"For the average order, {spell('metric', f'mean({column})')}.",
            about_users=True,
        )


def _ask_about_totals(layout: Layout, choice: MetricChoice) -> None:
    """Ask whether the rows are counts, if each variant has one row, or one row a day."""
    users, spell = layout.users, layout.choices.spell
    if users.columns or layout.with_rows.max() > 1:
        return
    visitors = f"For a rate, {spell('trials', 'COL')} with the column of visitors."
    if layout.with_rows.sum() == len(users.names):
        raise Question(f"Each variant has one row, so these are counts, not users. {visitors}")
    column = choice.term.column
    may_be_days = (
        layout.with_rows.mean() > _MOST_DAYS or headings.tallies(column) or headings.is_plural(column)
    )
    if layout.days and may_be_days and not headings.says_average(column):
        raise Question(
            f"Each variant has one row a day, so these are counts, not users. {visitors} "
            f"To compare the days' totals, {spell('metric', f'sum({column})')}; "
            f"or, for averages, mean({column})."
        )


def _ask_about_counts_by_outcome(layout: Layout, choice: MetricChoice) -> None:
    """Ask whether each row counts the users who had one outcome.

    A GROUP BY gives every variant equally many rows of each outcome, beside a column that counts them.
    """
    users, rows = layout.users, layout.users.rows
    others, is_told = rows.others(layout.choices.columns), layout.choices.rows_are_users
    if users.columns or is_told or not others or len(users) > MAX_GROUPS:
        return
    first_rows, variants = users.first_rows[users.has_row], users.variants[users.has_row]
    outcomes = rows.labels(choice.term.column).codes.take(first_rows)
    distinct, outcomes = np.unique(outcomes, return_inverse=True)
    _, repeats = np.unique(outcomes * len(users.names) + variants, return_counts=True)
    is_crossed = (
        distinct.size > 1 and repeats.size == distinct.size * len(users.names) and not np.ptp(repeats)
    )
    if not is_crossed:
        return
    others = [name for name in others if rows.ids_at(name, first_rows).filled.any()]
    counting = [name for name in others if headings.says_count(name)]
    if counting or (others and repeats[0] == 1):
        spell, term = layout.choices.spell, choice.term
        column = counting[0] if counting else others[0] if len(others) == 1 else "COL"
        metric = "" if term.condition else f", and {spell('metric', f'{term.column}=1')}"
        raise Question(
            f"Every variant has equally many rows for each value of {rows.called(term.column)}, as if a row counted "
            f"the users with that outcome. If so, {spell('trials', column)}{metric}. "
            f"If a row is one user, {spell('user', NONE)}."
        )


def ask_about_shares(layout: Layout, choice: MetricChoice, doubts: Doubts) -> None:
    """Ask what rows of counts are a share of, where the metric and the trials together do not say."""
    users, spell, term, per = layout.users, layout.choices.spell, choice.term, choice.per
    if users.columns or choice.expected is not Expected.ANYTHING:
        return
    if per and not per.condition and layout.choices.trials is None and len(users) == len(users.names):
        raise Question(
            f"Each variant has one row, so these are counts. If {users.rows.called(per.column)} counts different "
            f"users, {spell('trials', per.column)}."
        )
    if layout.by_outcome and not per and term.how is How.ANY and headings.says_step(term.column):
        first = f"{term.column}={show(users.rows.labels(term.column)[0])}"
        doubts.ask(
            f"If each step of {users.rows.called(term.column)} counts the users of the one before again, "
            f"{spell('metric', f'{choice.title} / {first}')}. "
            f"If a user is in one row only, {spell('metric', f'count({choice.title})')}.",
            about_users=True,
        )


def doubt_repeated_trials(
    layout: Layout, choices: Choices, index: int, had: tuple[float, float], doubts: Doubts
) -> None:
    """Record a doubt if a ratio of two conditions may be meant of events, and not of the users who `had` each.

    It may if the denominator is of impressions, or if nearly all its users had the numerator, and had it often.
    """
    choice = choices.metrics[index]
    top, below = choice.term, choice.per
    if not (
        layout.users.columns
        and below
        and below.condition
        and top.condition
        and top.how is below.how is How.ANY
    ):
        return
    are_impressions = any(map(headings.says_impression, below.condition.values))
    recurs = (
        had[0] > _NEAR_CEILING * had[1] and layout.users.rows.meets(top.condition).sum() > _OFTEN * had[0]
    )
    if not (are_impressions or recurs):
        return
    counts, users = (
        f"{how}({top.condition.text}) / {how}({below.condition.text})" for how in ("count", "max")
    )
    doubts.doubt_unless_secondary(
        choice,
        f"To divide the numbers of events, as a click-through rate does, {choices.spell('metric', counts)}. "
        f"To divide the numbers of users who had any, {choices.spell('metric', users)}.",
        f"{headings.called(choice.title)} was taken as a share of users, and not of events as with count( )",
        choices.with_metric(index, term=top._replace(how=How.COUNT), per=below._replace(how=How.COUNT)),
        is_caution=are_impressions,
    )


def ask_about_outcomes_beside_trials(
    layout: Layout, choice: MetricChoice, values: Floats, trials: Floats
) -> None:
    """Ask about a column of ones and zeros beside large counts.

    It probably says which outcome each count had, and not how many successes there were.
    """
    if layout.paired or layout.users.columns or not is_binary(values):
        return
    if _SHARE_OF_ONES <= values.mean() < 1 and np.median(trials[values == 0]) >= _SEVERAL_TRIALS:
        spell, column = layout.choices.spell, choice.term.column
        raise Question(
            f"{layout.users.rows.called(column)} holds only 1 and 0. "
            f"If it is the outcome of all the trials in its row, "
            f"{spell('metric', f'{column}=1')}. If it counts the successes, {spell('metric', f'count({column})')}."
        )


def ask_about_averages(layout: Layout, choice: MetricChoice, values: Floats) -> None:
    """Ask about a column beside trials whose heading says that it is neither a count nor a total."""
    column, spell = choice.term.column, layout.choices.spell
    name, are_whole = layout.users.rows.called(choice.title), not (values % 1).any()
    if not headings.says_average(column) or (headings.says_rate(column) and are_whole and values.max() > 100):
        return
    counts = f" If it counts successes, {spell('metric', f'count({column})')}." * are_whole
    if headings.says_rate(column):
        raise Question(
            f"{name} seems to be a rate, rounded too coarsely for so many trials. "
            f"Give the successes, or more digits.{counts}"
        )
    raise Question(
        f"{name} seems to be an average, and beside trials a column must be a count or a total. "
        f"If it is a mean with an SD, {spell('sd', 'SDCOL', column)}.{counts} "
        f"If it is a total, {spell('metric', f'sum({column})')}."
    )


def ask_about_earlier_values(before: Floats, cells: Cells, name: str, doubts: Doubts) -> None:
    """Ask about values from before the test that differ between the variants, as they should not."""
    if differs_between_variants(before, cells):
        doubts.ask(
            f"{name} differs between the variants beyond chance. Was it measured after the test began? "
            "Adjusting for it would then hide the effect: leave it out, or give values from before the test."
        )


def _lists_orders(rows: Rows, column: str) -> bool:
    """Return whether a table with that column has one that speaks of an order, and that no row leaves blank or 0."""
    for table in (table for table in rows.tables if table.has(column)):
        sample = np.arange(0, len(table), -(-len(table) // _SAMPLED_ROWS))
        for name in filter(headings.says_order, table.headings):
            labels = table.ids(name, sample)
            nothing = np.array(
                [key(label) in ("", "0", "no", "n", "false") for label in labels.distinct]
            ).take(labels.codes)
            # A column that is headed Order, and holds few values, is the order in which things were shown.
            is_sequence = headings.letters(name) == "order" and 2 * len(labels.distinct) < sample.size
            if np.count_nonzero(nothing) <= 1 and not is_sequence:
                return True
    return False


def _two_values(column: Floats) -> tuple[float, float] | None:
    """Return the column's two values if it holds just two, each more than once, and otherwise None."""
    if np.unique(np.nan_to_num(column[:_GLANCED_ROWS])).size > 3:  # a column of amounts shows itself at once
        return None
    low, high = float(np.nanmin(column)), float(np.nanmax(column))
    lows, highs = np.count_nonzero(column == low), np.count_nonzero(column == high)
    only_two = low < high and lows + highs == np.count_nonzero(~np.isnan(column))
    return (low, high) if only_two and min(lows, highs) > 1 else None
