"""What is said of how an export's rows were read. Nothing is said of what did not happen."""

from collections.abc import Container

from bayes_udf.analysis.checks.extreme_users import extreme_users
from bayes_udf.analysis.checks.steady_lift import odd_day
from bayes_udf.analysis.experiment.assignment import about_shared_variant
from bayes_udf.analysis.experiment.choices import NONE, SKIP, How
from bayes_udf.analysis.experiment.metrics import Amount, MetricKind, Percentile, Ratio, Summarised
from bayes_udf.analysis.experiment.rows import listed
from bayes_udf.analysis.experiment.summary import Means
from bayes_udf.analysis.experiment.users import NEARLY_ALL, Fate, Users
from bayes_udf.analysis.experiment.verdict import Obstacle, Test, Verdict
from bayes_udf.analysis.groups import key
from bayes_udf.cells.readouts import figures
from bayes_udf.core.labels import ordinal
from bayes_udf.core.moments import Moments

# For each fate, what is counted and what became of it.
_FATES = {
    Fate.IN_SEVERAL: ("user", "seen in several variants", "left out"),
    Fate.KEPT_FIRST: ("user", "seen in several variants", "kept in their first"),
    Fate.NO_VARIANT: ("row", "with no variant", "left out"),
    Fate.NO_USER: ("row", "with no user", "left out"),
    Fate.BEFORE_ENTRY: ("row", "from before the user entered the test", "left out"),
    Fate.UNWANTED_USERS: ("user", "that failed a condition", "left out"),
    Fate.UNWANTED_ROWS: ("row", "that failed a condition", "left out"),
    Fate.NO_ROW_LEFT: ("user", "with no row that meets the conditions", "counted as 0"),
    Fate.NO_DATE: ("user", "with no date", "left out"),
    Fate.ADDED: ("user", "with no row", "counted as 0"),
}
_MOST_LISTED = 4  # variants whose figures a sentence gives
_COMBINED = {
    How.SUM: "A user's rows are added up.",
    How.FIRST: "A user's first value is taken.",
    How.LAST: "A user's last value is taken.",
    How.MAX: "A user's largest value is taken.",
}


def counted(count: float, noun: str) -> str:
    return figures.count(count, noun, f"{noun}s")


def blanks_note(count: int, blanks_as: str | None) -> str:
    return f"{counted(count, 'blank')} {'left out' if blanks_as == SKIP else 'read as 0'}." if count else ""


def cap_note(count: float, cap: float) -> str:
    """Say how many values were capped.

    The limit itself is not said: it can be one user's own value, and a note may be shared without the rows.
    """
    return f"{counted(count, 'value')} capped at the {_ordinal(cap)} percentile."


def mixed_user_notes(users: Users) -> list[str]:
    return fate_notes(users, (Fate.IN_SEVERAL, Fate.KEPT_FIRST))


def fate_notes(users: Users, fates: Container[Fate] = _FATES) -> list[str]:
    notes = []
    for fate, (noun, which, done) in _FATES.items():
        if fate in fates and (count := users.fates[fate]):
            what = "row" if fate in (Fate.UNWANTED_USERS, Fate.NO_DATE) and not users.columns else noun
            notes.append(f"{counted(count, what)} {which} {'was' if count == 1 else 'were'} {done}.")
    return notes


def obstacle_note(test: Test, verdict: Verdict) -> str:
    """Say why the decision is not the ship rule's, unless the cause is the split."""
    users, spell = test.layout.users, test.choices.spell
    left_out = users.fates[Fate.IN_SEVERAL]
    if verdict.obstacle is Obstacle.MIXED_USERS:
        share = (left_out + users.fates[Fate.KEPT_FIRST]) / (len(users) + left_out)
        remedy = about_shared_variant(users, test.choices) or (
            "If the ids start again in each site, name the site's column as the user too. "
            f"If each row was assigned on its own, {spell('user', NONE)}."
        )
        return f"{share:.0%} of the users were seen in several variants, so the assignment did not hold. {remedy}"
    if verdict.obstacle is Obstacle.MIXED_USERS_MATTER:
        name, mixed = figures.names(users.names)[verdict.card.best], counted(left_out, "user")
        remedy = "Times of day would show which each saw first."
        if users.times is None:
            remedy = f"If the rows have dates, {spell('day', 'COL')} to keep each user in their first."
        return f"{name} would ship, but not if the {mixed} seen in several variants belong to one of them. {remedy}"
    if verdict.obstacle is Obstacle.CAP:
        name = users.rows.called(test.choices.metrics[verdict.reversed_metric or 0].title)
        return (
            f"Without its cap, {name} surely goes the other way, so the largest values decide. "
            f"Check them. If they are real, {spell('cap', NONE)}."
        )
    return ""


def data_notes(test: Test) -> list[str]:
    """Say how the rows were read, and what became of those that were not simply counted."""
    fates = _FATES.keys() - {Fate.ADDED} if test.metrics[0].counts_given_users else set(_FATES)
    fates -= set() if _counts_the_absent(test) else {Fate.NO_ROW_LEFT}
    return [_rows_note(test), *_placeholder_notes(test.layout.users), *fate_notes(test.layout.users, fates)]


def _placeholder_notes(users: Users) -> list[str]:
    """The id is not quoted: it can be a person's, and a note may be shared without the rows."""
    said = "One id was read as a blank, as it has very many rows, in several variants."
    return [said] * (users.placeholder is not None)


def lost_row_notes(test: Test) -> list[str]:
    """Say what became of the rows that name no user, if they are many, and of the users who were left with no row."""
    users = test.layout.users
    are_many = users.fates[Fate.NO_USER] > (1 - NEARLY_ALL) * users.rows.size
    anonymous = [*_placeholder_notes(users), *fate_notes(users, [Fate.NO_USER])]
    notes = [" ".join(anonymous)] * are_many + fate_notes(users, [Fate.NO_ROW_LEFT]) * _counts_the_absent(
        test
    )
    if early := users.fates[Fate.HOURS_BEFORE]:
        notes.append(
            f"{counted(early, 'row')} came a few hours before their users entered, and were left out. "
            "Check that the tables are in one time zone."
        )
    return notes


def _counts_the_absent(test: Test) -> bool:
    """Return whether a user with no row has a goal of 0. In a mean or a percentile of the rows, they play no part."""
    return not {How.MEAN, How.PERCENTILE} & {test.metrics[0].how, test.choices.metrics[0].term.how}


def _rows_note(test: Test) -> str:
    """Say what a row was taken to be, and when the test ran."""
    layout, choices = test.layout, test.choices
    users, called = layout.users, layout.users.rows.called
    rows = counted(users.rows.size, "row")
    if users.columns:
        columns = (" and " if users.rows.is_one_key(users.columns) else " or ").join(
            map(called, users.columns)
        )
        said = f"{rows}, and {counted(len(users), users.noun[:-1])} by {columns}"
    elif layout.are_daily_totals:
        are_parts = users.row_counts.max() > 1
        said = f"{rows}, added up by day" if are_parts else f"{rows}, each taken as one day's total"
    elif choices.trials or test.metrics[0].counts_given_users:
        by = f", for each {' and '.join(map(called, layout.paired_by))}" if layout.paired_by else ""
        said = f"{rows} of counts{by}"
    else:
        said = f"{rows}, each taken as one user"
    if through := dict.fromkeys(name for table in users.rows.tables for name in table.joined_by):
        said += f", joined through {' and '.join(map(called, through))}"
    if layout.days:
        first, last = (layout.days.times.phrase(day) for day in (layout.days.first, layout.days.numbers[-1]))
        said += f", from {first} to {last}" if first != last else f", on {first}"
    if more := sum(table.passed_over for table in users.rows.tables):
        said += f". The chosen columns are all blank in {counted(more, 'more row')}"
    return f"{said}." + " A row is counted once for each variant's column." * choices.is_wide


def traffic_note(test: Test) -> str:
    """Say what was assumed of the variants' traffic, if the rows are daily totals."""
    if not test.layout.are_daily_totals:
        return ""
    returning = "and new ones each day. If the same ones return, the interval is too narrow."
    if test.layout.traffic is not None:
        return f"No column counts the users, so each variant is taken to have its planned share, {returning}"
    return (
        f"No column counts the users, so totals were compared as if each variant had equally many, {returning} "
        f"For another split, {test.choices.spell('shares', '90/10')} or the like."
    )


def unused_table_notes(test: Test) -> list[str]:
    """Say which tables play no part, though they have only some of the users, as a list of active users does."""
    users = test.layout.users
    tables = users.rows.tables
    chosen = [
        name
        for name in test.choices._replace(user=(), day=()).columns
        if name not in users.columns or name in test.choices.measured
    ]
    if any(table.joined_by for table in tables):  # one may only link two others
        return []
    return [
        f"The table with the columns {listed(table.headings[:4])} was not used. If it lists the users who count, "
        "add a condition on its file's name, such as active=1 for active.csv."
        for table in tables
        if not any(map(table.has, chosen)) and len(table) < NEARLY_ALL * len(users)
    ]


def odd_day_notes(test: Test, verdict: Verdict) -> list[str]:
    """Name the day that accounts for most of the disagreement between the days' lifts, if one does."""
    days, best = test.layout.days, verdict.card.best
    if days is None or verdict.is_withheld or not verdict.card.judged[0].widening[best - 1] > 1:
        return []
    day = odd_day(test.daily(0).own, best)
    if day is None:
        return []
    return [
        f"Most of the variation between days comes from {days.times.phrase(days.numbers[day])}. Check its data."
    ]


def repeats_note(test: Test) -> str:
    """Say how the split was checked, if the trials are sessions or the like."""
    layout = test.layout
    if layout.people:
        return f"It was checked on {layout.users.rows.called(layout.people[0])}, and not on the {layout.repeats}."
    if layout.repeats == "clicks" and layout.splits[-1].withholds_decision:
        return "But clicks are not assigned: if the variants are ads, they can differ for that reason alone."
    return f"The check allows for users with several {layout.repeats}." if layout.repeats else ""


def unit_note(test: Test, index: int) -> str:
    """Say why counts of successes are judged as a ratio, if they are."""
    measured, layout = test.metrics[index], test.layout
    if measured.scattered:
        days = "" if layout.days else " If the rows are days, name them."
        return (
            f"The rows differ more than chance allows, so each is taken as a unit, which is less sure.{days}"
        )
    has_several = layout.users.columns and measured.metric.kind is MetricKind.RATIO
    return "A user has several trials, so the user is the unit." if has_several else ""


def method_notes(test: Test, index: int) -> list[str]:
    """Return the sentences that say how a metric was read, and what was done to it."""
    measured, choice, users = test.metrics[index], test.choices.metrics[index], test.layout.users
    metric, called = measured.metric, users.rows.called
    unit = _unit(test)
    named = " and ".join(
        map(called, users.columns if users.rows.is_one_key(users.columns) else users.columns[:1])
    )
    clustered = f"each {named} as the unit" if unit == "unit" else f"the {unit} as the unit"
    if isinstance(metric, Percentile):
        what = f"The {_ordinal(metric.probability)} percentile of the rows, with {clustered}"
    elif isinstance(metric, Summarised):
        what = (
            "A mean, from its SD and its number of users"
            if choice.sd
            else "A mean, from the users with each value"
        )
    elif isinstance(metric, Ratio):
        is_mean = How.MEAN in (choice.term.how, measured.how)
        what = f"A {'mean of the rows' if is_mean else 'ratio of sums'}, with {clustered}"
    elif metric.kind is MetricKind.RATE and users.columns and choice.per and choice.per.condition:
        what = f"A share of the {unit}s with any {called(choice.per.condition.text)}"
    elif metric.kind is MetricKind.RATE:
        what = (
            f"The share of {unit}s {'who' if unit == 'user' else 'that'} had any"
            if measured.how is How.ANY and not choice.per
            else "A rate"
        )
    else:
        what = f"{'A count' if measured.how is How.COUNT else 'An amount'} for each {unit}"
    notes = [f"{what}; {'lower' if choice.lower_is_better else 'higher'} is better."]
    if isinstance(metric, Ratio):
        below = [figures.number(total, 0) for total in metric.totals(measured.cells)[1].sum(axis=0).tolist()]
        notes.append(
            f"The variants' totals are divided by {' and '.join(below)}." * (len(below) <= _MOST_LISTED)
        )
    if measured.scattered:
        notes.append(unit_note(test, index))
    if isinstance(metric, Amount) and measured.cells.are_blocks:
        notes.append("Each variant has one row in each day or stratum, so they are compared within those.")
    elif isinstance(metric, Amount) and metric.sets is not None:
        is_a_person = test.choices.is_wide or key(test.choices.variant) in map(key, users.columns)
        within = (called(users.columns[0]) if users.columns else "row") if is_a_person else "pair"
        notes.append(f"The variants' values go together, so they are compared within each {within}.")
    if metric.kind is MetricKind.AMOUNT and users.columns and users.rows.size > len(users):
        notes.append(_COMBINED.get(measured.how, ""))
    if isinstance(metric, Amount) and metric.cap and metric.is_capped.any():
        notes.append(cap_note(int(metric.is_capped.sum()), metric.cap))
    if measured.blanks.code is not None:
        notes.append(f"{measured.blanks.code:g} was read as a blank.")
    notes.append(
        blanks_note(
            0 if measured.blanks.blank is None else int(measured.blanks.blank.sum()), measured.blanks.read_as
        )
    )
    if choice.before and measured.summed.variance_removed is not None:
        removed = min(measured.summed.variance_removed, 0.99)  # which must not be rounded to all of it
        earlier = "the rows from before the test" if choice.uses_earlier_rows else called(choice.before)
        notes.append(f"Adjusting for {earlier} removed {removed:.0%} of the variance.")
    elif choice.before:
        notes.append(f"{called(choice.before)} has too few values to adjust for.")
    return list(filter(None, notes))


def outlier_caution(test: Test, index: int) -> str:
    summary, values, _ = test.metrics[index].summed
    if values is None or not isinstance(summary, Means) or isinstance(test.metrics[index].metric, Percentile):
        return ""
    extreme = extreme_users(
        test.metrics[index].cells.groups, values, Moments(*(part[-1] for part in summary.plain))
    )
    said = f"One {_unit(test)} holds over a fifth of a variant's variance: check the largest values."
    return said if extreme else ""


def _unit(test: Test) -> str:
    layout = test.layout
    if layout.are_daily_totals:
        return "day"
    return layout.users.noun[:-1] if layout.users.columns or not test.choices.trials else "row"


def _ordinal(probability: float) -> str:
    return ordinal(f"{100 * probability:.10g}")
