"""From the rows of an export to a posterior for each group."""

from typing import Annotated

import numpy as np

from bayes_udf.analysis.checks.extreme_users import ExtremeUser, extreme_users
from bayes_udf.analysis.checks.split import Split, check_split
from bayes_udf.analysis.checks.summed_rows import sums_of_all
from bayes_udf.analysis.experiment.choices import Choices, Expected, MetricChoice, Term
from bayes_udf.analysis.experiment.metrics import Amount
from bayes_udf.analysis.experiment.pipeline import Analysis
from bayes_udf.analysis.experiment.summary import Means
from bayes_udf.analysis.experiment.verdict import Test
from bayes_udf.cells.declaration import Data, Partial, Shape, Table, column, declare
from bayes_udf.cells.reading.days import Cumulative
from bayes_udf.cells.reading.kinds import OPEN_PROBABILITY, Number
from bayes_udf.cells.reading.row_kinds import (
    Blanks,
    Control,
    Groups,
    RowAmounts,
    RowDenominators,
    RowSuccesses,
    RowTrials,
    Strata,
    User,
    as_argument,
)
from bayes_udf.cells.readouts import rows as wording
from bayes_udf.cells.readouts.figures import sentences
from bayes_udf.cells.readouts.split import changed_split_note, split_note
from bayes_udf.core.errors import VALUE, BayesError
from bayes_udf.core.limits import MAX_ROWS
from bayes_udf.core.moments import Moments
from bayes_udf.core.numerics.arrays import Floats

CATEGORY = "Updates"
_MIX = "Summed", "Common"
_POOLING_SAID_FROM = 0.01  # of the variance; less changes no figure that anyone reads


def choices_of(metric: MetricChoice, day: str | None, user: str | None) -> Choices:
    """Return the choices for a table of columns, whose groups are headed "groups".

    What is not given is not looked for.
    """
    return Choices("groups", (metric,), as_argument, day=(day,) if day else (), user=(user,) if user else ())


def successes_of(blanks: str | None, lower_is_better: bool = False) -> MetricChoice:
    return MetricChoice(
        "successes",
        Term("successes"),
        lower_is_better=lower_is_better,
        blanks=blanks,
        expected=Expected.SUCCESSES,
    )


@declare(
    CATEGORY,
    Shape.TABLE,
    data=Data(("groups", "successes", "trials", "strata", "user"), "row", MAX_ROWS, raw=True),
    example=(column("Old", "New", "Old", "New"), column(45, 60, 50, 58), column(480, 500, 520, 520)),
)
def rates_by(
    groups: Groups,
    successes: RowSuccesses,
    trials: RowTrials = None,
    strata: Strata = None,
    control: Control = None,
    blanks: Blanks = None,
    cumulative: Cumulative = None,
    user: User = None,
) -> Table:
    """Each group's rate and posterior, from a row for each user, a log of their visits, or rows of counts.

    Rows of one group are summed, whatever the letter case and outer spaces of its name. The control comes
    first, and the rest are sorted. Give Posterior and Group to SCORECARD.

    If the groups' shares differ between the strata beyond chance, Rate and Posterior are taken over one common
    mix of the strata, and Mix is "Common" in place of "Summed". Split is "Fits" or "Uneven".

    Given user, a user succeeds if any of their rows does. Where users have several trials each, or rows of counts
    within a stratum differ beyond chance, the posterior is that of a ratio, with the user or the row as the unit.
    """
    choices = choices_of(successes_of(blanks), strata, user)
    analysis = Analysis([groups], choices._replace(trials=trials, control=control, cumulative=cumulative))
    measured = analysis.test.metrics[0]
    summary, split = measured.summed.summary, _split(analysis)
    wins, size = measured.metric.totals(measured.cells)
    notes = _notes(analysis, split)
    notes[0].append(wording.unit_note(analysis.test, 0))
    return Table(
        {
            "Group": measured.cells.names,
            "Successes": wins.sum(axis=0),
            "Trials": size.sum(axis=0),
            "Rate": Partial(summary.means[-1], "This group has no trials."),
            "Posterior": summary.posteriors[-1],
            "Note": _joined(notes),
            "Split": str(split.verdict),
            "Mix": _MIX[summary.split_changed],
        },
        aligned=False,
    )


@declare(
    CATEGORY,
    Shape.TABLE,
    data=Data(("groups", "values", "before", "per", "strata", "user"), "row", MAX_ROWS, raw=True),
    example=(column(*"ABABABAB"), column(52, 61, 47, 58, 55, 49, 50, 63)),
)
def means_by(
    groups: Groups,
    values: Annotated[RowAmounts, "Each user's value, such as revenue or a count of visits."],
    cap: Annotated[
        float | None,
        Number(*OPEN_PROBABILITY),
        "A percentile such as 99.9% of the sizes of the values that are not 0. Values beyond it are set to it.",
    ] = None,
    before: Annotated[RowAmounts, "The same users' values before the test, to narrow the result."] = None,  # type: ignore[assignment]
    per: Annotated[
        RowDenominators, "Each user's denominator, for a ratio of sums such as clicks per view."
    ] = None,
    control: Control = None,
    blanks: Blanks = None,
    strata: Strata = None,
    user: User = None,
) -> Table:
    """Each group's mean and posterior, from a row for each user or a log: amounts, counts per user, or ratios.

    Groups and strata are treated as in RATES_BY. Given user, a user's rows are added up. Mean and SD describe the
    values after cap, per and before, and Note says what each did. A blank in before counts as its mean. Give
    Posterior and Group to SCORECARD.

    The posterior is that of MEAN_POSTERIOR, except that a small group of skewed values borrows some of its
    variance from the others. Split is "Fits" or "Uneven". Outlier is TRUE where one user holds a fifth of the
    group's variance. Mix is "Summed" or "Common".
    """
    metric = MetricChoice(
        values,
        Term(values),
        Term(per) if per else None,
        lower_is_better=False,
        before=before,
        blanks=blanks,
        expected=Expected.AMOUNTS,
    )
    analysis = Analysis([groups], choices_of(metric, strata, user)._replace(control=control, cap=cap))
    test, measured = analysis.test, analysis.test.metrics[0]
    summary, adjusted, removed = measured.summed
    assert isinstance(summary, Means) and isinstance(measured.metric, Amount) and adjusted is not None
    amount, split = measured.metric, _split(analysis)
    plain, found = (Moments(*(part[-1] for part in moments)) for moments in (summary.plain, summary.moments))
    extreme = extreme_users(measured.cells.groups, adjusted, plain)
    notes = _notes(analysis, split)
    capped = measured.cells.sums(amount.is_capped.astype(float)).sum(axis=0) if cap else np.zeros(len(notes))
    for i, (note, pooling) in enumerate(zip(notes, found.pooling.tolist(), strict=True)):
        if cap and capped[i]:
            note.append(wording.cap_note(capped[i], cap))
        if per is not None:
            note.append("A ratio of sums, with the user as the unit.")
        if removed is not None:
            note.append(f"Adjusting for before removed {removed:.0%} of the variance.")
        if pooling >= _POOLING_SAID_FROM and len(notes) > 1:
            note.append(f"The values are skewed, so the posterior's variance is {pooling:.0%} pooled.")
        if i in extreme:
            note.append(_extreme_note(test, amount.values, extreme[i], cap))
    return Table(
        {
            "Group": measured.cells.names,
            "Count": plain.size,
            "Mean": found.mean,
            "SD": np.sqrt(found.variance),
            "Posterior": summary.posteriors[-1],
            "Note": _joined(notes),
            "Split": str(split.verdict),
            "Outlier": [i in extreme for i in range(len(notes))],
            "Mix": _MIX[summary.split_changed],
        },
        aligned=False,
    )


def _notes(analysis: Analysis, split: Split) -> list[list[str]]:
    """Return each group's notes, which count its blanks. The first group's also has what is true of the whole table."""
    test, measured = analysis.test, analysis.test.metrics[0]
    users = test.layout.users
    blanks = np.zeros(0, np.intp) if measured.blanks.blank is None else users.variants[measured.blanks.blank]
    counts = np.bincount(blanks, minlength=len(users.names)).tolist()
    notes = [[wording.blanks_note(count, measured.blanks.read_as)] for count in counts]
    changed = changed_split_note("strata") if measured.summed.summary.split_changed else ""
    notes[0] += [
        split_note(split, takes_shares=False),
        changed,
        *wording.fate_notes(users),
        *analysis.assumed,
    ]
    return notes


def _extreme_note(test: Test, values: Floats, extreme: ExtremeUser, cap: float | None) -> str:
    """An extreme row may also be its group's total, under the group's own name, which is refused."""
    users, measured = test.layout.users, test.metrics[0]
    first_rows = users.first_rows if measured.metric.kept is None else users.first_rows[measured.metric.kept]
    place, groups = users.rows.place(int(first_rows[extreme.user])), measured.cells.groups
    own = values[groups == groups[extreme.user]]
    if (
        cap is None
        and np.isclose(2 * values[extreme.user], own.sum())
        and sums_of_all(own[:, None], labelled=True).beyond_chance(1)
    ):
        finding = f"{place} is the sum of the rest of its group."
        raise BayesError(f"{finding} If it is a total, leave it out. If it is a real user, set cap.", VALUE)
    who = f"The user of {place[0].lower()}{place[1:]}" if users.columns else place
    return (
        f"{who} alone holds {extreme.share:.0%} of the variance: "
        f"check it, or set {'a lower cap' if cap else 'cap'}."
    )


def _joined(notes: list[list[str]]) -> list[str]:
    return [sentences(*filter(None, own), "") for own in notes]


def _split(analysis: Analysis) -> Split:
    """Return whether the groups are even. Pooled controls may have had a share each."""
    layout = analysis.test.layout
    return check_split(layout.assigned / layout.shares_held, None)
