"""An export's way to a verdict.

    tables → rows → users → each metric's value for each user → summary by stratum and variant → verdict

Every function and command that takes an export is a view of `Analysis`.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial

import numpy as np

from bayes_udf.analysis.experiment import conditions, foreign_rows, joins, unnamed
from bayes_udf.analysis.experiment.assignment import users_of
from bayes_udf.analysis.experiment.blanks import TooFewValues
from bayes_udf.analysis.experiment.choices import NONE, Choices, How, MetricChoice, Role
from bayes_udf.analysis.experiment.dating import with_dated_outcomes, with_day
from bayes_udf.analysis.experiment.dispersion import doubt_larger_units
from bayes_udf.analysis.experiment.doubts import Doubt, Doubts, refuse
from bayes_udf.analysis.experiment.earlier import doubt_earlier_rows
from bayes_udf.analysis.experiment.headings import called
from bayes_udf.analysis.experiment.layout import layout_of
from bayes_udf.analysis.experiment.measuring import Measured, measure
from bayes_udf.analysis.experiment.metrics import Rate
from bayes_udf.analysis.experiment.periods import with_period
from bayes_udf.analysis.experiment.questions import about_the_split, direction
from bayes_udf.analysis.experiment.readings import other_lift, outcome
from bayes_udf.analysis.experiment.rows import ExportTable, Rows
from bayes_udf.analysis.experiment.segments import Segments
from bayes_udf.analysis.experiment.traits import doubt_changeable_traits
from bayes_udf.analysis.experiment.users import Fate
from bayes_udf.analysis.experiment.variant_names import with_variants_merged
from bayes_udf.analysis.experiment.verdict import Obstacle, Test, Verdict, decide
from bayes_udf.analysis.groups import WhichControl
from bayes_udf.core.errors import BayesError, Question

MOST_VARIANTS_DOUBTED = 100  # among more groups nobody decides by a ship rule, so a doubt is only reported


class Analysis:
    """A test, what was assumed in reading it, and its verdict, which is worked out only if it is wanted.

    `looks` is given the test before any verdict is. It may refuse one that is too large, and says how many of the
    latest days to judge.
    """

    def __init__(
        self, tables: Sequence[ExportTable], choices: Choices, looks: Callable[[Test], int] = lambda test: 1
    ) -> None:
        tables, choices = joins.without_visitors(tables, choices)
        self._rows, doubts = Rows(tables, choices.variant), Doubts()
        try:
            choices = with_variants_merged(self._rows, with_dated_outcomes(self._rows, choices), doubts)
            self.test = self._summed(conditions.with_blanks_settled(self._rows, choices), doubts)
            self._looks = looks(self.test)
        except Question as question:
            refuse([*doubts.questions, question.reason])
        except BayesError:
            refuse(doubts.questions)  # an open question may well be the cause
            raise
        _doubt_the_rows(self.test, doubts)
        if choices.user is None:
            _doubt_the_unit(self.test, doubts)
            if not self.test.layout.users.columns:
                unnamed.doubt_partly_filled_ids(self._rows, self.test.choices, doubts)
        if not 1 < len(self.test.layout.users.names) <= MOST_VARIANTS_DOUBTED:
            doubts.doubts.clear()
        self.pending = list[str]()  # questions that will matter if an uneven split turns out to be the plan
        # For each assumption that was tried: a sentence with the other reading's lift, if that is far off.
        self._other_lifts = dict[str, str]()
        alike, taken = self._settle(doubts), list[str]()
        for doubt in [doubt for doubt in alike if doubt.preferred]:
            with suppress(BayesError):  # a secondary metric may not allow it
                test = self._summed(doubt.other, Doubts())
                self.test, self.verdict = test, self._decided(test, looks(test))
                alike, taken = [one for one in alike if NONE not in (one.other.day or ())], [doubt.preferred]
            if self.test.layout.users.fates[Fate.BEFORE_ENTRY]:  # the other readings had those rows too
                alike = self._settle(Doubts(doubts=[one.dated_as(doubt) for one in alike]))
            doubt_earlier_rows(self.test.layout, self.test.choices, dated := Doubts())
            dated.doubts = [one for one in dated.doubts if one.assumed not in self._other_lifts]
            alike += self._settle(dated)
        self.assumed = [*taken, *map(self._said, alike), *dict.fromkeys(doubts.notes), *doubts.cautions]
        striking = (one for one in alike if one.is_caution or self._other_lifts[one.assumed])
        self.cautions = [*map(self._said, striking), *doubts.cautions]

    def _settle(self, doubts: Doubts) -> list[Doubt]:
        """Ask about the doubts that decide, and return the others."""
        alike = doubts.settle(self._decides_alike, lambda: about_the_split(self.test.layout))
        return [doubt for doubt in alike if doubt.question not in self.pending]

    def _said(self, doubt: Doubt) -> str:
        return " ".join(filter(None, (doubt.assumed, self._other_lifts[doubt.assumed])))

    @cached_property
    def verdict(self) -> Verdict:
        return self._decided(self.test, self._looks)

    def segments(self, column: str) -> Segments:
        """Return the goal by segment.

        A person is in their first segment. A larger unit, such as a school, has a part in each of its rows' segments.
        """
        test, users = self.test, self.test.layout.users
        parts = (*users.columns, column)
        if (
            users.noun == "units"
            and self._rows.is_one_key(parts)
            and users.have_several(self._rows.labels(column))
        ):
            goal, how = test.choices.metrics[0], test.metrics[0].how
            if goal.term.how is How.AS_FOUND:
                goal = goal._replace(term=goal.term._replace(how=how))
            with suppress(BayesError):
                test = self._summed(test.choices._replace(user=parts, metrics=(goal,)), Doubts())
        if test.layout.are_daily_totals and users.rows.size > len(users):
            test = self._summed(
                test.choices._replace(rows_are_users=True, metrics=test.choices.metrics[:1]), Doubts()
            )
        return Segments(test, column)

    def _summed(self, choices: Choices, doubts: Doubts, place_mixed: int | None = None) -> Test:
        """Read the rows under these choices, and sum every metric. Work that two readings share is done once."""
        rows = self._rows
        choices = unnamed.with_user(rows, choices)
        unnamed.ask_about_experiments(rows, choices, doubts)
        choices = with_period(rows, choices, doubts)
        choices = with_day(rows, choices, doubts)
        directed = tuple(direction(choices, index, doubts) for index in range(len(choices.metrics)))
        codes = tuple(choices.stated_codes.items())
        reading = (
            choices.user,
            choices.day,
            choices.where,
            choices.earlier,
            choices.rows_are_users,
            choices.shares,
            codes,
            place_mixed,
        )
        try:
            layout = rows.once(reading, lambda: layout_of(users_of(rows, choices, place_mixed), choices))
        except WhichControl as question:
            doubts.ask(question.reason)
            choices = choices._replace(control=question.likeliest)
            layout = layout_of(users_of(rows, choices, place_mixed), choices)

        measured, omitted = dict[MetricChoice, Measured](), []
        choices = choices._replace(metrics=directed)
        for index, choice in enumerate(directed):
            try:
                measured[choice] = rows.once(
                    (reading, choice), partial(measure, layout, choices, index, doubts)
                )
            except TooFewValues as problem:
                if choice.role is not Role.SECONDARY:
                    raise
                omitted.append(f"{called(choice.title)} is not shown. {problem.reason}")
        return Test(choices._replace(metrics=tuple(measured)), layout, [*measured.values()], omitted)

    def _decided(self, test: Test, looks: int) -> Verdict:
        return decide(
            test, looks, lambda: [self._summed(_deciding(test.choices), Doubts(), end) for end in (0, 1)]
        )

    def _decides_alike(self, doubt: Doubt) -> bool:
        test = self._summed(_deciding(doubt.other), Doubts())
        readings = (test, self._decided(test, 1)), (self.test, self.verdict)
        self._other_lifts[doubt.assumed] = other_lift(*readings)
        if self.verdict.obstacle is Obstacle.SPLIT:
            by_the_rule = ((one, own._replace(decisions=own.daily.decision)) for one, own in readings)
            if len({outcome(*reading, doubt.is_blind) for reading in by_the_rule}) > 1:
                self.pending.append(doubt.question)
        return len({outcome(*reading, doubt.is_blind) for reading in readings}) == 1


def _deciding(choices: Choices) -> Choices:
    """Return the choices without the secondary metrics, which another reading does not need."""
    return choices._replace(
        metrics=tuple(choice for choice in choices.metrics if choice.role is not Role.SECONDARY)
    )


def _doubt_the_rows(test: Test, doubts: Doubts) -> None:
    """Look for rows that should count differently, or not at all."""
    layout, choices = test.layout, test.choices
    doubt_earlier_rows(layout, choices, doubts)
    if not (layout.uneven_trait or layout.cells.are_blocks):
        doubt_changeable_traits(layout.users, choices, layout.entry_days, doubts)
    foreign_rows.doubt_bots(layout.users.rows, choices, doubts)
    foreign_rows.doubt_codes(layout.users, choices, doubts)
    foreign_rows.ask_about_currencies(layout.users, choices, doubts)


def _doubt_the_unit(test: Test, doubts: Doubts) -> None:
    """Look for a larger unit of assignment than the one that was taken, since nobody named the unit."""
    layout, goal = test.layout, test.metrics[0]
    users, kept = layout.users, slice(None) if goal.metric.kept is None else goal.metric.kept
    if not users.rows.others(test.choices.columns):
        return
    totals, sizes, variances = np.zeros(len(users)), np.zeros(len(users)), None
    if isinstance(goal.metric, Rate):
        totals[kept] = goal.metric.successes
        sizes[kept] = 1 if goal.metric.trials is None else goal.metric.trials
    elif goal.summed.values is not None:
        totals[kept], sizes[kept] = goal.summed.values, 1
        variances = goal.summed.summary.strata.merged(lambda x: x.sum(axis=0, keepdims=True)).variance[0]
    if (
        not (layout.by_outcome or layout.are_daily_totals or (layout.paired and layout.days))
        and layout.previous is None
    ):
        doubt_larger_units(layout, test.choices, totals, sizes, variances, doubts)
