"""How two readings of an export compare: whether they decide alike, and whether their lifts are far apart."""

from collections.abc import Hashable

from bayes_udf.analysis.certainty import SURE
from bayes_udf.analysis.experiment.choices import Expected
from bayes_udf.analysis.experiment.headings import called
from bayes_udf.analysis.experiment.users import NEARLY_ALL, Fate
from bayes_udf.analysis.experiment.verdict import Test, Verdict
from bayes_udf.analysis.ship.scorecard import Shipping

_FAR_WIDER = 2  # times the interval that is reported


def outcome(test: Test, verdict: Verdict, with_advice: bool) -> Hashable:
    """Return the decision and the winner; and, for the advice, which guardrails are surely worse with the leader."""
    goal, *guardrails = (judged.at(verdict.card.best - 1) for judged in verdict.card.judged)
    advises = with_advice and verdict.decision == Shipping.KEEP_TESTING and goal.figures.better > 0.5
    winner = None if verdict.winner is None else test.layout.users.names[verdict.winner]
    return verdict.decision, winner, *(bool(advises and one.alone.harm >= SURE) for one in guardrails)


def other_lift(other: tuple[Test, Verdict], reported: tuple[Test, Verdict]) -> str:
    """Return a sentence with the other reading's lift, if it is far from the reported one.

    It is if it lies outside the interval, is far less sure, or leaves out many rows from before the users' entry.
    """
    (other_test, other_verdict), (test, verdict) = other, reported
    is_comparable = other_test.layout.users.names == test.layout.users.names
    if not is_comparable or verdict.is_withheld or test.choices.metrics[0].expected is not Expected.ANYTHING:
        return ""
    at, users = verdict.card.best - 1, test.layout.users
    more_are_early = other_test.layout.users.fates[Fate.BEFORE_ENTRY] - users.fates[Fate.BEFORE_ENTRY]
    is_diluted = more_are_early > (1 - NEARLY_ALL) * (users.rows.size - len(users)) > 0
    for choice, *both in zip(
        test.choices.metrics, verdict.card.judged, other_verdict.card.judged, strict=False
    ):
        relative = both[0].relative[at]
        if relative == both[1].relative[at] and not any(one.sparse[at] for one in both):
            own, found = (one.at(at).figures for one in both)
            is_wider = found.high - found.low > _FAR_WIDER * (own.high - own.low)
            if is_diluted or is_wider or found.lift < own.low or found.lift > own.high:
                lift, low, high = (
                    f"{x:+.1%}" if relative else f"{x:+,.4g}" for x in (found.lift, found.low, found.high)
                )
                return f"Read the other way, the lift in {called(choice.title)} is {lift} ({low} to {high})."
    return ""
