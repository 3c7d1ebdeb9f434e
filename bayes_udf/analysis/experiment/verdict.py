"""The one verdict on a test: the ship rule over its days, unless something about the data withholds it."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayes_udf.analysis.certainty import SURE
from bayes_udf.analysis.checks.split import Split
from bayes_udf.analysis.experiment.assignment import about_shared_variant
from bayes_udf.analysis.experiment.choices import SKIP, Choices, MetricChoice, Role
from bayes_udf.analysis.experiment.headings import says_reversal
from bayes_udf.analysis.experiment.layout import Layout
from bayes_udf.analysis.experiment.measuring import Measured
from bayes_udf.analysis.experiment.metrics import Amount, Metric, Rate, Ratio
from bayes_udf.analysis.experiment.summary import Summary
from bayes_udf.analysis.experiment.users import Fate
from bayes_udf.analysis.loss.decision import Decision
from bayes_udf.analysis.ship.by_day import DailyMetric, DailyScorecard, judge_by_day, scorecard_by_day
from bayes_udf.analysis.ship.rule import ShipRule
from bayes_udf.analysis.ship.scorecard import Scorecard, Shipping
from bayes_udf.analysis.ship.status import Judged
from bayes_udf.core.compare.lifts import MAY_BE_ZERO, prob_not_positive
from bayes_udf.core.errors import VALUE, Question, require
from bayes_udf.core.numerics.arrays import Floats, quiet

MOST_MIXED = 0.1  # the share of users who may have been seen in several variants
# Users with a guardrail's event, all of whom have the goal's, before that is taken as a rule.
_FEWEST_WITH_GOAL = 5


class Obstacle(Enum):
    """Why the decision is not the ship rule's."""

    SPLIT = auto()  # No decision: the traffic was not split as planned
    MIXED_USERS = auto()  # No decision: too many users were seen in several variants
    CAP = auto()  # No decision: without its cap, a metric surely goes the other way
    MIXED_USERS_MATTER = auto()  # Keep testing: Ship does not hold with those users in either variant


class Test(NamedTuple):
    """An export, summed. Its choices now state the user, the day and every direction."""

    choices: Choices
    layout: Layout
    metrics: list[Measured]
    omitted: list[str]  # why each secondary metric that cannot be judged is not among them

    @property
    def deciding(self) -> int:
        """Return how many of the metrics decide: the goal and the guardrails, which come first."""
        return sum(choice.role is not Role.SECONDARY for choice in self.choices.metrics)

    @property
    def is_reweighted(self) -> bool:
        """Return whether the goal's days or strata were weighted, because the split changed between them."""
        goal, layout = self.metrics[0], self.layout
        by_traffic = (
            isinstance(goal.metric, Ratio) and layout.trials is not None and layout.traffic is not None
        )
        return goal.summed.summary.split_changed or by_traffic

    def left_out(self, index: int) -> Floats:
        """Return the users whose value of that metric was blank and skipped, in the shape of the layout's sizes."""
        measured = self.metrics[index]
        if measured.blanks.blank is None or measured.blanks.read_as != SKIP:
            return np.zeros_like(self.layout.sizes)
        cells = self.layout.cells
        return cells.strata.by_day(cells.sums(self.layout.weights_of(measured.blanks.blank)))

    def daily(self, index: int, summary: Summary | None = None) -> DailyMetric:
        choice, measured = self.choices.metrics[index], self.metrics[index]
        summary = summary or measured.summed.summary
        absolute = _is_absolute(measured.metric, summary, choice, self.choices.rule)
        return summary.daily(bool(choice.lower_is_better), choice.margin, absolute)


class Verdict(NamedTuple):
    """The decision on each day that was judged, with the scorecard and the checks behind it."""

    daily: DailyScorecard
    decisions: NDArray[np.str_]  # on each day that was judged: a Shipping, or No decision
    splits: list[Split]  # on those days
    obstacle: Obstacle | None
    uncapped: dict[int, Judged]  # by the metric's index, for those whose cap changed a value
    reversed_metric: int | None  # the one that goes the other way without its cap

    @property
    def card(self) -> Scorecard:
        return self.daily.last

    @property
    def decision(self) -> str:
        return str(self.decisions[-1])

    @property
    def winner(self) -> int | None:
        return self.card.winner if self.decision == Shipping.SHIP else None

    @property
    def is_withheld(self) -> bool:
        return self.decision == Decision.WITHHELD


def decide(test: Test, looks: int, with_mixed_users: Callable[[], Sequence[Test]]) -> Verdict:
    """Return the verdict on each of the latest `looks` days.

    `with_mixed_users` gives the test twice, with the users whose variant is unknown in one variant and then in
    the other.
    """
    layout = test.layout
    _require_comparable(test)
    daily = _scorecard(test, looks)
    splits = layout.splits[-looks:]
    decisions = np.where(
        [split.withholds_decision for split in splits], Decision.WITHHELD.value, daily.decision
    )
    uncapped = {
        index: _judged_uncapped(test, index, metric)
        for index, measured in enumerate(test.metrics)
        if (metric := measured.metric.uncapped())
    }
    card, fates = daily.last, layout.users.fates
    turned = (i for i, other in uncapped.items() if i < test.deciding and _is_reversed(card, i, other))
    reversed_metric, obstacle = next(turned, None), None
    if splits[-1].withholds_decision:
        obstacle = Obstacle.SPLIT
    mixed = fates[Fate.KEPT_FIRST] + fates[Fate.IN_SEVERAL]
    if mixed > MOST_MIXED * (len(layout.users) + fates[Fate.IN_SEVERAL]):
        obstacle = Obstacle.MIXED_USERS
    if obstacle is None and reversed_metric is not None:
        obstacle = Obstacle.CAP
    if obstacle is not None:
        decisions[slice(None) if obstacle is Obstacle.MIXED_USERS else -1] = Decision.WITHHELD.value
    elif card.winner and fates[Fate.IN_SEVERAL]:
        names = layout.users.names
        winners = [
            (other.layout.users.names, _scorecard(other, 1).last.winner) for other in with_mixed_users()
        ]
        if any(winner is None or own[winner] != names[card.winner] for own, winner in winners):
            obstacle, decisions[-1] = Obstacle.MIXED_USERS_MATTER, Shipping.KEEP_TESTING.value
    return Verdict(daily, decisions, splits, obstacle, uncapped, reversed_metric)


def judge_secondary(test: Test, index: int, summary: Summary | None = None) -> Judged:
    """Judge a metric that never decides as a goal would be judged, under the rule's prior but with no hurdle."""
    rule = test.choices.rule
    plain = ShipRule(rule.probability, rule.loss_limit, rule.lift_prior if rule.lift_prior.stated else None)
    return judge_by_day(test.daily(index, summary), plain, 1, test.choices.level).at(-1)


@quiet
def per_goal_event(test: Test, index: int) -> Floats | None:
    """Return each variant's total of a guardrail for each success of the goal, if it occurs only with the goal.

    Refunds do, and then rise with the orders even if each order is as good as before. Rows of counts cannot show that,
    so for them the heading must say it.
    """
    goal, guardrail = test.metrics[0].metric, test.metrics[index].metric
    if not (index and test.choices.metrics[index].lower_is_better and isinstance(goal, Rate)):
        return None
    if goal.kept is not None or guardrail.kept is not None:
        return None
    if isinstance(guardrail, Rate):
        own = guardrail.successes
    elif type(guardrail) is Amount:
        own = guardrail.values
    else:
        return None
    if goal.trials is None:
        only_with_goal = not own[goal.successes == 0].any() and np.count_nonzero(own) >= _FEWEST_WITH_GOAL
    else:
        only_with_goal = says_reversal(test.choices.metrics[index].title) and (own <= goal.successes).all()
    cells = test.layout.cells
    return cells.sums(own).sum(axis=0) / cells.sums(goal.successes).sum(axis=0) if only_with_goal else None


def _scorecard(test: Test, looks: int) -> DailyScorecard:
    metrics = [test.daily(index) for index in range(test.deciding)]
    days = test.layout.days
    return scorecard_by_day(
        metrics, test.choices.rule, None if days is None else days.run, looks, test.choices.level
    )


def _require_comparable(test: Test) -> None:
    layout, names = test.layout, test.layout.users.names
    switched = layout.users.fates[Fate.KEPT_FIRST] + layout.users.fates[Fate.IN_SEVERAL]
    reason = (
        "Everyone began in “{name}”, and {count} went on to another variant, so a lift cannot be told from a change "
        "over time. Compare those who switched with those who did not, by a column that says which each is."
    )
    if len(names) == 1 and (remedy := about_shared_variant(layout.users, test.choices)):
        raise Question(remedy)
    require(len(names) > 1 or not switched, reason, VALUE, name=names[0], count=switched)
    only = f"{layout.users.rows.called(test.choices.variant)} holds only one variant, “{{name}}”."
    require(len(names) > 1, f"{only} A comparison takes two or more.", VALUE, name=names[0])


def _is_absolute(metric: Metric, summary: Summary, choice: MetricChoice, rule: ShipRule) -> bool:
    """Return whether the metric is judged by its difference and not by a relative lift.

    One with negative values is, unless a margin or a hurdle asks for a relative lift that surely exists.
    """
    if not metric.can_be_negative:
        return False
    is_asked_for = choice.margin is not None or (choice.role is Role.GOAL and rule.hurdle != 0)
    return not (is_asked_for and (prob_not_positive(summary.posteriors[-1]) <= MAY_BE_ZERO).all())


def _judged_uncapped(test: Test, index: int, metric: Metric) -> Judged:
    return judge_secondary(test, index, metric.summed(test.metrics[index].cells).summary)


def _is_reversed(card: Scorecard, index: int, uncapped: Judged) -> bool:
    """Return whether the uncapped data alone are sure of the opposite sign, for the best challenger."""
    capped, harm = card.judged[index].alone.harm[card.best - 1], uncapped.alone.harm[card.best - 1]
    improves = (card.judged[index].alone.lift[card.best - 1] < 0) == card.metrics[index].lower_is_better
    return bool(np.isfinite(capped) and (harm if improves else 1 - harm) >= SURE)
