"""A scorecard as a table, with a sentence of reasons on each row."""

from typing import Any

import numpy as np

from bayes_udf.analysis.checks.outliers import suspected_outlier
from bayes_udf.analysis.ship.scorecard import Scorecard, Shipping
from bayes_udf.analysis.ship.status import Judged, Status, prob_worse
from bayes_udf.cells.declaration import Partial
from bayes_udf.cells.readouts import figures
from bayes_udf.cells.readouts.figures import decimals_for, number, sentences, share
from bayes_udf.cells.readouts.notes import outlier_note

_NO_MEAN = "A posterior has tails so heavy that it has no mean. It needs more data."
_TOO_WIDE = "With so little data, this is too large for a cell."
_ROUNDED = 0.0005  # a probability that is this close to a bar would be shown as equal to it
_ALONE = {
    Status.BETTER: "The data alone would call it better.",
    Status.WORSE: "The data alone would call it worse.",
    Status.NO_GAIN: "The data alone would give it up.",
    Status.UNCLEAR: "The data alone would not decide yet.",
}


def scorecard_columns(card: Scorecard, labels: list[Any], metrics: list[Any]) -> dict[str, Any]:
    """Return a row for each metric and challenger, in that order. `labels` names every variant, the control first."""
    challengers, names = range(1, len(labels)), figures.names(labels)
    means = np.array([metric.posteriors.map(lambda arms: arms.mean) for metric in card.metrics])
    better, _, loss_shipped, loss_kept, lift, low, high, better_alone, lift_alone = np.concatenate(
        [[*one.figures, one.alone.better, one.alone.lift] for one in card.judged], axis=1
    )
    return {
        "Metric": [name for name in metrics for _ in challengers],
        "Variant": labels[1:] * len(metrics),
        "Control mean": Partial(means[:, 0].repeat(len(challengers)), _NO_MEAN),
        "Mean": Partial(means[:, 1:].ravel(), _NO_MEAN),
        "Lift": Partial(lift, _TOO_WIDE),
        "Lift low": Partial(low, _TOO_WIDE),
        "Lift high": Partial(high, _TOO_WIDE),
        "P(better)": better,
        "Loss if shipped": Partial(loss_shipped, _NO_MEAN),
        "Loss if kept": Partial(loss_kept, _NO_MEAN),
        "Lift alone": Partial(lift_alone, _TOO_WIDE),
        "P(better) alone": better_alone,
        "Scale": [
            "Relative" if one else "Absolute" for judged in card.judged for one in judged.relative.tolist()
        ],
        "Status": [status for judged in card.judged for status in judged.status.tolist()],
        "Decision": card.decision.value,
        "Winner": "" if card.winner is None else labels[card.winner],
        "Reason": [
            reason(card, metric, i, names, _outlier(card, metric, i, names))
            for metric in range(len(metrics))
            for i in challengers
        ],
        "Best challenger": labels[card.best],
    }


def reason(card: Scorecard, metric: int, variant: int, names: list[str], caution: str = "") -> str:
    """Say why a variant, counted from the control at 0, has its status on a metric, and what to do about it."""
    first, *rest = reasons(card, metric, variant, names)
    return sentences(first, caution, *rest)


def _outlier(card: Scorecard, metric: int, variant: int, names: list[str]) -> str:
    """Return a caution about an outlier, for posteriors that come without their rows.

    Where there are rows, the extreme ones are looked for instead.
    """
    posteriors = card.metrics[metric].posteriors
    outlier = card.present[variant - 1] and suspected_outlier(posteriors[0], posteriors[variant])
    return outlier_note(names[variant if outlier > 0 else 0]) if outlier else ""


def reasons(card: Scorecard, metric: int, variant: int, names: list[str]) -> list[str]:
    """Return the sentences of `reason`, the most important first. Some are empty."""
    if not card.present[variant - 1]:
        return [f"{names[variant]} has no data, and is left out."]
    return _guardrail(card, metric, variant, names) if metric else _goal(card, variant, names)


def days_so_far(card: Scorecard) -> str:
    return f"only {card.days:g} of the {card.rule.min_days:g} days that the rule asks for"


def _is_open(card: Scorecard, variant: int) -> bool:
    """Return whether the test goes on and that variant is still in it, so that advice to wait makes sense."""
    statuses = {Status(one.status[variant - 1]) for one in card.judged}
    is_out = statuses & {Status.HARMED, Status.WORSE, Status.NO_GAIN}
    return card.decision is Shipping.KEEP_TESTING and not is_out


def _goal(card: Scorecard, variant: int, names: list[str]) -> list[str]:
    judged, name, control = card.judged[0].at(variant - 1), names[variant], names[0]
    better, _, loss_shipped, loss_kept = map(float, judged.figures[:4])
    status, needed, limit = Status(str(judged.status)), float(judged.needed), float(judged.loss_limit)
    hurdle, sure = float(card.rule.hurdle), float(card.rule.probability)
    if status is Status.TOO_LITTLE_DATA:
        stop = (
            f"If you must stop now, keep {control}." if _is_open(card, variant) and not better > 0.5 else ""
        )
        if judged.widening > 1:
            return [f"The lift of {name} differs so much from day to day that it cannot be judged yet.", stop]
        if judged.relative:
            return [f"There are too few successes or failures to compare {name} with {control} yet.", stop]
        may_be = "The values vary so much that a mean may yet be zero, so there is no relative lift to judge."
        return [may_be, 'To judge the difference instead, give the rule the lift prior "none".', stop]
    if judged.held:
        return _held(judged, name, _is_open(card, variant))
    alone = "" if judged.status_alone == status else _ALONE[Status(str(judged.status_alone))]
    early = f"But the test has run {days_so_far(card)}." if card.too_early else ""
    moving = _moving(judged, "Its lift")
    days = [_widened(judged), moving]
    past_hurdle = f" by over {share(abs(hurdle))}" if hurdle else ""
    worse = float(prob_worse(judged.figures, hurdle))
    likely_worse = (
        f"{name} is {_chance(worse, sure)} likely to be worse than {control}{past_hurdle * (hurdle < 0)}"
    )
    claim = f"no more than {share(-hurdle)} worse" if hurdle < 0 else f"better{past_hurdle}"
    clears_zero = (1 + card.level) / 2
    bar = clears_zero if needed < clears_zero - _ROUNDED < better < clears_zero else needed
    likely = f"{name} is {_chance(better, bar)} likely to be {claim}"
    if status is Status.WORSE:
        return [f"{likely_worse}.", early, *days, alone]
    under = f"under the limit of {_percent(limit)}"
    if status is Status.NO_GAIN:
        return [
            f"Keeping {control} rather than {name} risks {_loss(loss_kept, limit)}, {under}.",
            early,
            *days,
            alone,
        ]
    stopping = {Status(one.status[variant - 1]) for one in card.judged[1:]} & {Status.HARMED, Status.UNCLEAR}
    if status in (Status.BETTER, Status.NO_WORSE):
        risk = f", and shipping it risks {_loss(loss_shipped, limit)}, {under}" if judged.relative else ""
        but = early if card.winner in (None, variant) else f"But {names[card.best]} has the better lift."
        if stopping:
            but = f"But a guardrail is {'harmed' if Status.HARMED in stopping else 'still unclear'}."
        spans_zero = _spans_zero(card, judged) if card.winner == variant else ""
        return [f"{likely}{'' if spans_zero or any(days) else risk}.", but, spans_zero, *days, alone]
    wait = f"{likely}, and the rule needs {_percent(needed, 4)}."
    if better >= needed:
        wait = f"{likely}, but shipping it risks {_loss(loss_shipped, limit)}, and the limit is {_percent(limit)}."
    elif worse > 0.5:
        by_loss = f", or that keeping {control} risks under {_percent(limit)}" * (hurdle >= 0 and limit > 0)
        wait = f"{likely_worse}. To give it up, the rule needs {share(sure)}{by_loss}."
    if not _is_open(card, variant):
        return [wait, *days, alone]
    if stopping or (loss_shipped >= loss_kept and better <= 0.5):
        choice = f"keep {control} rather than {name}"
    elif loss_shipped < loss_kept and better > 0.5:
        choice = f"{name} risks less than {control}"
    else:
        choice = "there is little to choose between them"
    return [wait, *days, alone, f"If you must stop now, {choice}."]


def _widened(judged: Judged) -> str:
    if judged.widening > 1:
        return "The lift differs from day to day beyond chance, so its interval is wider."
    return ""


def _moving(judged: Judged, subject: str) -> str:
    """Say what the lift was in each half of the days, if it is moving."""
    earlier, later = float(judged.earlier), float(judged.later)
    gap = abs(later - earlier)
    if np.isnan(gap):
        return ""
    first, second = (
        figures.signed_change(lift, gap)
        if judged.relative
        else figures.MEAN.difference(lift, gap, signed=True)
        for lift in (earlier, later)
    )
    return f"{subject} is still moving: {first} in the earlier half of the data, and {second} in the later."


def _held(judged: Judged, name: str, is_open: bool) -> list[str]:
    """Say why a variant that the totals would decide is Unclear."""
    moving = _moving(judged, f"The lift of {name}") or f"The lift of {name} is still moving."
    if not is_open:
        return [moving]
    if judged.figures.better > 0.5:
        return [moving, "The gain may be a novelty, so it waits until the later days are sure on their own."]
    return [moving, "It may be catching up, so it is not given up yet."]


def _spans_zero(card: Scorecard, judged: Judged) -> str:
    """Say why a variant ships although the interval of its lift includes no change."""
    if not judged.figures.low < 0 < judged.figures.high:
        return ""
    if card.rule.hurdle < 0:
        return "Its interval includes zero, but the rule does not ask for a gain."
    clear, needed = _percent((1 + card.level) / 2, 4), _percent(float(judged.needed), 4)
    why = f"to clear zero takes {clear}, and the rule asks for {needed}"
    return f"Its {share(card.level)} interval includes zero: {why}."


def _guardrail(card: Scorecard, metric: int, variant: int, names: list[str]) -> list[str]:
    judged, name, margin = card.judged[metric].at(variant - 1), names[variant], card.metrics[metric].margin
    status, harm, needed = Status(str(judged.status)), float(judged.figures.harm), float(judged.needed)
    sure, lower_is_better = float(card.rule.probability), card.metrics[metric].lower_is_better
    few = "There is too little data to be sure." if judged.sparse else ""
    if np.isnan(harm):
        return [f"There is too little data to compare {name} with {names[0]} yet."]
    if judged.held:
        wait = "Keep testing until that is clear." if _is_open(card, variant) else ""
        return [f"{name} does harm over all, but the days disagree on it.", wait]
    if margin is not None and status is not Status.HARMED and harm <= 0.5:
        within = f"Any harm from {name} is {_chance(1 - harm, sure)} likely to be under the margin of {share(margin)}"
        if status is Status.HOLDS:
            return [f"{within}.", _widened(judged)]
        return [f"{within}, and the rule needs {share(sure)}.", few, _widened(judged)]
    by = f" by over {share(margin)}" if margin and judged.relative else ""
    worse = f"{name} is {_chance(harm, needed)} likely to be worse than {names[0]}{by}"
    if status is Status.HARMED:
        return [f"{worse}, which rules it out.", _widened(judged)]
    if status is Status.UNCLEAR:
        if margin is None:
            lift = abs(float(judged.figures.lift))
            size = f", by about {_percent(lift)}" if judged.relative and not few else ""
            wait = "Keep testing until that is clear, or set a margin for the harm that you can accept."
        else:
            size, wait = ", which is the margin" if by else "", "Keep testing until that is clear."
        short = f"It takes {_percent(needed, 4)} to be called Harmed." * (sure <= harm < needed)
        return [f"{worse}{size}.", few or wait * _is_open(card, variant), short, _widened(judged)]
    worst = float(judged.figures.high if lower_is_better else -judged.figures.low)
    open_ended = f"It could still be {_percent(worst)} worse: a margin would make the rule check that."
    likelier = (
        worse if harm > 0.5 else f"{name} is {figures.chance(1 - harm)} likely to be better than {names[0]}"
    )
    return [f"{likelier}.", few or (open_ended if judged.relative and worst > 0 else ""), _widened(judged)]


def _chance(probability: float, bar: float) -> str:
    """Format a probability with no more digits than show on which side of the bar it is."""
    bar = round(bar, 12)
    for places in range(3, 7):
        shown = min(round(probability, places), round(1 - 10**-places, places))
        if (shown >= bar) == (probability >= bar):
            break
    if places == 3:
        return figures.chance(probability)
    return f"{'over ' * (round(probability, places) == 1)}{shown:.{places - 2}%}"


def _percent(fraction: float, digits: int = 2) -> str:
    if 1e-6 <= fraction < 0.99 or digits > 2:
        return f"{100 * fraction:.{digits}g}%"
    return f"{number(100 * fraction, 0)}%"


def _loss(loss: float, limit: float) -> str:
    """Format a loss to two digits, or to as many as tell it from the limit."""
    if loss < limit / 100:
        return "next to nothing"
    return f"{number(100 * loss, decimals_for(100 * min(loss, 10 * abs(loss - limit) or loss)))}%"
