"""The sentences of the Summary page, as a colleague would say them."""

import math

from bayes_udf.analysis.checks.split import SplitVerdict
from bayes_udf.analysis.experiment.choices import Role
from bayes_udf.analysis.ship.remaining import MOST_GROWTH, days_left, growth_needed
from bayes_udf.analysis.ship.scorecard import Shipping
from bayes_udf.analysis.ship.status import Status
from bayes_udf.cells.readouts import figures
from bayes_udf.cells.readouts.figures import count, decimals_for, number, share
from bayes_udf.cells.readouts.split import split_note
from bayes_udf.cells.readouts.summary.lines import Look
from bayes_udf.cells.readouts.summary.result import MetricResult, Result, cut

_NOTICED = 0.1  # of the width of an interval
_HIGH_RATE = " (the limit is tighter for a rate above 50%)"
_DAYS_IN_A_YEAR = 365
_LONGEST_IN_A_HEADLINE = 60  # letters of a name


class Outlook:
    """How much longer a test that goes on will take. Each figure is None if it cannot be known."""

    def __init__(self, result: Result) -> None:
        goes_on = result.decision == Shipping.KEEP_TESTING and not result.obstacle
        self.growth = growth_needed(result.card) if goes_on else None
        self.is_in_sight = self.growth is not None and math.isfinite(self.growth)
        waiting_helps = self.is_in_sight and not (result.is_closed and self.growth)
        self.days = days_left(result.card, self.growth or 0.0) if waiting_helps else None
        self.users = (self.growth or 0.0) * result.sizes.sum() if self.is_in_sight else None
        self._counted = result.counted.lower()
        # The rule's least number of days is no estimate.
        self.about = "about " if self.growth else ""

    @property
    def days_text(self) -> str:
        return two_digits(self.days or 0) if self.growth else f"{self.days:,.0f}"

    @property
    def more(self) -> str:
        if self.days is not None:
            return f"{self.about}{self.days_text} more day{'s' * (self.days != 1)}"
        return "" if self.users is None else f"about {two_digits(self.users)} more {self._counted}"


def two_digits(value: float) -> str:
    return number(value, min(decimals_for(abs(value)), 0))


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def headline(result: Result, outlook: Outlook) -> tuple[str, Look]:
    best, control = (cut(result.labels[i], _LONGEST_IN_A_HEADLINE) for i in (result.card.best, 0))
    if result.obstacle:
        return f"{result.decision}: {result.obstacle}.", Look.DOUBT
    if result.decision == Shipping.SHIP:
        said, look = f"Ship “{best}”.", Look.GOOD
    elif result.decision == Shipping.KEEP_CONTROL:
        harms = any(
            one.status[result.card.best - 1] in (Status.HARMED, Status.WORSE) for one in result.card.judged
        )
        which = "" if control.lower() == "control" else f", “{control}”"
        said, look = f"Keep the control{which}.", Look.HARM if harms else Look.PLAIN
    else:
        said, look = f"Keep testing{outlook.more and ', for '}{outlook.more}.", Look.PLAIN
    if result.split and result.split.verdict is SplitVerdict.POSSIBLE_MISMATCH:
        return f"{said} Caution: the traffic split looks uneven.", Look.DOUBT
    return said, look


def finding(result: Result) -> str:
    """Say the goal's lift with its interval, and that of a guardrail which stops the best challenger."""
    best, names, goal = result.card.best, result.names, result.metrics[0]
    if not (change := _change(goal, best, f" than with {names[0]}", result.card.level)):
        return f"There is too little data to say how {names[best]} changes {goal.called}."
    who = f"{names[best]}, the best challenger" if len(names) > 2 else names[best]
    said, guardrail = f"With {who}, {change}.", result.metrics[result.card.deciding_metric]
    harm = "" if guardrail is goal else _change(guardrail, best, "", result.card.level)
    gains = (goal.judged.figures.lift[best - 1] < 0) == goal.lower_is_better
    return figures.sentences(said, harm and f"{'But' if gains else 'And'} {harm}.")


def _change(metric: MetricResult, variant: int, than: str, level: float) -> str:
    (low, lift, high), scale = metric.ends(variant), metric.scale(variant)
    if metric.rises_from_zero(variant):
        return f"{metric.called} is {scale.mean(metric.observed[variant], 0)}, against 0 in the control"
    if not math.isfinite(low + lift + high):
        return ""
    size = scale.lift(abs(lift), signed=False).replace("pts", "points")
    if size.strip("% points") == "0":
        size, than = "the same", than.replace("than", "as", 1)
    else:
        size += " higher" if lift > 0 else " lower"
    return f"{metric.called} is about {size}{than} ({share(level)} interval {scale.interval(low, high)})"


def next_step(result: Result, outlook: Outlook) -> str:
    card, name, control = result.card, result.names[result.card.best], result.names[0]
    if result.obstacle:
        return figures.sentences("Do not act on this test until that is explained.", *result.remedies)
    if result.decision == Shipping.SHIP:
        return f"End the test, and give everyone {name}."
    if result.decision == Shipping.KEEP_CONTROL:
        harmed = result.metrics[card.deciding_metric].called if card.deciding_metric else ""
        mend = f"Find out why {name} does harm on {harmed} before trying it again." if harmed else ""
        return figures.sentences(f"End the test, and keep {control}.", mend)
    return figures.sentences(_wait(result, outlook), _against_plan(result, outlook))


def _wait(result: Result, outlook: Outlook) -> str:
    card = result.card
    if card.too_early:
        return (
            f"Run it for {outlook.more}, to the {card.rule.min_days:g} days that the rule asks for. "
            "The first days of a test often mislead."
        )
    if outlook.is_in_sight:
        too_long = " Consider ending the test." * ((outlook.days or 0) > _DAYS_IN_A_YEAR)
        return (
            f"If the observed figures stay as they are, the rule will decide after {outlook.more}.{too_long}"
        )
    if outlook.growth is not None:
        more = (
            f"{two_digits(MOST_GROWTH * result.sizes.sum())} more {result.counted.lower()}"
            if card.days is None or result.is_closed
            else f"{MOST_GROWTH * card.days:,.0f} more days"
        )
        return f"If the observed figures stay as they are, deciding would take over {more}. Consider ending the test."
    if any(judged.held[card.best - 1] for judged in card.judged):
        return "Look again in a week. The days disagree, so it cannot be said how long a decision will take."
    return "Look again when there is more data. It is too soon to say how long a decision will take."


def _against_plan(result: Result, outlook: Outlook) -> str:
    planned, days = result.about.planned_days, result.card.days
    if planned is None or days is None:
        return ""
    if days >= planned:
        return f"The {planned:g} days that were planned are over."
    return (
        f"That is past the {planned:g} days that were planned."
        if days + (outlook.days or 0) > planned
        else ""
    )


def dates(result: Result) -> str:
    planned, days = result.about.planned_days, result.card.days
    length = "" if days is None else count(days, "day", "days")
    if days is not None and planned is not None:
        length = f"Day {days:g} of {planned:g} planned"
    return " · ".join(filter(None, (result.dates, length)))


class Worth:
    """What the best challenger would add in a year, if a value was given and the traffic is known."""

    def __init__(self, result: Result) -> None:
        about, goal, best, days = result.about, result.metrics[0], result.card.best, result.card.days
        self.amount = self.interval = self.sentence = ""
        low, lift, high = goal.ends(best)
        if about.value is None or result.is_withheld or not math.isfinite(low + lift + high):
            return
        weekly = about.weekly_users or (7 * result.sizes.sum() / days if days else None)
        if weekly is None or goal.totals is None or not goal.observed[0]:
            self.sentence = (
                "This cannot be worked out without the users a week, as the test's length is not known."
                if weekly is None
                else f"{goal.called} has no total to put a value on."
            )
            return
        each = (
            goal.totals[0]
            / (result.sizes - goal.left_out)[0]
            / (1 if goal.scale(best).relative else goal.observed[0])
        )
        yearly = (-1 if goal.lower_is_better else 1) * about.value * each * weekly * _DAYS_IN_A_YEAR / 7
        ends = sorted([yearly * low, yearly * high])
        decimals = min(decimals_for(ends[1] - ends[0]), 2)

        def money(amount: float, places: int = decimals) -> str:
            return f"{'-' if amount < 0 else ''}{about.currency}{number(abs(amount), places)}"

        self.amount, self.interval = money(yearly * lift), " to ".join(map(money, ends))
        effect = f"{'gain' if yearly * lift >= 0 else 'lose'} about {money(abs(yearly * lift))}"
        self.sentence = (
            f"If the lift lasts, {result.names[best]} would {effect} a year ({self.interval}). That is with "
            f"{two_digits(weekly) if about.weekly_users is None else f'{weekly:,.15g}'} "
            f"{result.counted.lower()} a week"
            f"{', as in the test' * (about.weekly_users is None)}, and {about.currency}{about.value:,.15g} "
            f"for each unit of {goal.called}."
        )


def cautions(result: Result) -> list[tuple[str, Look]]:
    """Return all that bears on the decision, but for the reason that is given for it."""
    card, best, split = result.card, result.card.best, result.split
    found = []
    if split and split.verdict is SplitVerdict.POSSIBLE_MISMATCH:
        found.append((split_note(split, if_in_doubt="Check the assignment before you act."), Look.DOUBT))
    goal = card.judged[0].at(best - 1)
    if not result.is_withheld and (goal.widening > 1 or math.isfinite(goal.later)):
        varies = "The lift varies from day to day by more than chance allows, so it may not last."
        found.append((f"{varies} Look for a novelty, a campaign or an outage.", Look.DOUBT))
    for index, metric in enumerate(result.metrics[1:] if not result.is_withheld else (), 1):
        look = status_look(metric, best)
        if metric.role is Role.SECONDARY and look is Look.HARM:
            worse = _change(metric, best, "", card.level)
            found.append((f"With {result.names[best]}, {worse}. It plays no part in the decision.", look))
        elif look in (Look.HARM, Look.DOUBT) and (index != card.deciding_metric or result.obstacle):
            found.append((f"On {metric.called}: {metric.reasons[best - 1]}", look))
    for variant in range(1, len(result.labels)) if not result.is_withheld else ():
        if variant != best and (harmed := harmed_by(result, variant)):
            listed = _listed([metric.called for metric in harmed])
            found.append((f"{result.names[variant]} does harm on {listed}, which rules it out.", Look.HARM))
    return found + [(caution, Look.DOUBT) for caution in result.cautions]


def harmed_by(result: Result, variant: int) -> list[MetricResult]:
    return [metric for metric in result.metrics if metric.judged.status[variant - 1] == Status.HARMED]


def status_look(metric: MetricResult, variant: int) -> Look:
    status = metric.judged.status[variant - 1]
    if status in (Status.HARMED, Status.WORSE):
        return Look.HARM
    if status in (Status.BETTER, Status.NO_WORSE, Status.HOLDS):
        return Look.GOOD
    return Look.DOUBT if status == Status.UNCLEAR and metric.role is Role.GUARDRAIL else Look.PLAIN


def rule(result: Result) -> str:
    card, goal = result.card, result.card.judged[0].at(result.card.best - 1)
    hurdle, least = float(card.rule.hurdle), float(card.rule.min_days)
    claim = f"no more than {share(-hurdle)} worse" if hurdle < 0 else "better"
    needed = goal.needed if math.isfinite(goal.needed) else card.rule.probability
    terms = [f"is {100 * needed:.4g}% likely to be {claim}{f' by over {share(hurdle)}' * (hurdle > 0)}"]
    if (challengers := len(result.labels) - 1) > 1 and needed > card.rule.probability:
        terms[0] += f" (allowing for {challengers} challengers)"
    if math.isfinite(goal.loss_limit):
        is_tighter = f"{goal.loss_limit:.2g}" != f"{float(card.rule.loss_limit):.2g}"
        terms.append(f"risks an expected loss of under {100 * goal.loss_limit:.2g}%{is_tighter * _HIGH_RATE}")
    if len(card.metrics) > 1:
        terms.append("passes every guardrail")
    after = f", after {count(least, 'day', 'days')} or more" if least > 1 and card.days is not None else ""
    unknown = f"This test's length is not known: check that it ran for {least:g} days or more."
    return figures.sentences(
        f"Ship a variant that {_listed(terms)}{after}.", unknown * (least > 1 and card.days is None)
    )


def discount(result: Result) -> str:
    """Say why the goal's lift is not the gap between the observed figures, if a reader would notice."""
    goal, best, prior = result.metrics[0], result.card.best, result.card.rule.lift_prior
    own, uncapped = goal.judged.at(best - 1), goal.uncapped[best - 1] if goal.uncapped else None
    by_prior, by_cap = (
        other is not None and abs(own.figures.lift - other) > _NOTICED * goal.scale(best).width
        for other in (own.alone.lift, uncapped)
    )
    by_ties = goal.totals is None and goal.observed[best] == goal.observed[0]
    if (
        not goal.has_lift(best)
        or result.is_withheld
        or not (by_prior or by_cap or by_ties or goal.is_adjusted)
    ):
        return ""
    alone = f"The data alone say {goal.scale(best).lift(own.alone.lift)}."
    said = [alone if by_prior else "It is not just the gap between the observed figures."]
    if by_ties:
        said.append("Many rows have just that value, so the lift goes by how many lie above and below it.")
    if goal.is_adjusted:
        said.append("The lift allows for how the variants' users differed before the test.")
    if by_prior:
        centre, usual = f"{100 * prior.centre:+.2g}% " if prior.centre else "", f"±{100 * prior.scale:.2g}%"
        drawn = f"draws this one towards {centre or 'zero '}while data are thin"
        said.append(f"The rule expects lifts of about {centre}{usual}, so it {drawn}.")
    return figures.sentences(*said, "The most extreme values are capped." if uncapped is not None else "")
