"""Days or strata added up so that a split that changed among them cannot pass for a lift (Simpson's paradox).

While the arms' shares are the same in every stratum, to within chance, the plain sums stand. Otherwise each
challenger and the control are averaged over the strata with the same weights, w = 1 / (1/n_a + 1/n_b), which
are Cochran's (1954) and give the difference its least variance. Such an average is as precise as
(Σw)² / Σ(w²/n) trials would be (Kish's effective sample size), and stands in for that many.

With several challengers the control has an average for each. The best-informed pair keeps its own. Every other
challenger keeps its odds ratio to the control, and takes on whatever the control's variance was greater by in
its strata. So a variant that joins late or is paused takes no strata from the other comparisons.

All this takes a day's successes to be those of its own trials. In running totals of users who convert long after
they enter they are not, and weighting them by that day's split misleads far more than the plain sums do.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from bayes_udf.core.errors import BayesError, show
from bayes_udf.core.numerics.arrays import Floats, Mask, quiet

CHANGED_BELOW = 0.01  # the p-value of equal shares in every stratum
_IN_TURN_BELOW = 1e-4  # the chance that days drawn at random would put one arm wholly before the other
# Successes are taken to come late once over this share of them fell on days with more successes than trials.
_LATE_SHARE = 0.01
_FEWEST_DAYS = 6  # for the median of their five steps to be unmoved by the two of an odd day
_Total = Callable[[Any], Floats]  # adds up strata, and leaves a row for each answer


class Combined(NamedTuple):
    """Counts to update a prior with, an arm along the last axis. They are fractional where `changed`."""

    successes: Floats
    trials: Floats
    changed: Mask


def combine(
    successes: Floats, trials: Floats, names: Sequence[Any], stratum: str = "day", amounts: bool = False
) -> Combined:
    """Add up counts that have a row for each stratum and a column for each arm, the control first.

    With `amounts`, the successes are sums of values of any size, and the trials are how many values there are.
    """
    combined = _combined(successes, trials, lambda x: x.sum(axis=0, keepdims=True), amounts)
    _require_shared(combined, trials, names, stratum)
    return Combined(*(part[0] for part in combined))


def combine_by_day(
    successes: Floats, trials: Floats, names: Sequence[Any], stratum: str = "day", amounts: bool = False
) -> Combined:
    """Return, for each day, what `combine` gives on the days up to it. An arm with nothing to compare has 0 of 0."""
    combined = _combined(successes, trials, lambda x: x.cumsum(axis=0), amounts)
    _require_shared(combined, trials, names, stratum)
    return combined


def split_changed(trials: Floats, below: float = CHANGED_BELOW) -> bool:
    """Return whether the arms' shares differ between the strata beyond chance."""
    return bool(_changed(trials, lambda x: x.sum(axis=0, keepdims=True), below)[0])


def split_changed_by_day(trials: Floats) -> Mask:
    return _changed(trials, lambda x: x.cumsum(axis=0))


@quiet
def usual_dispersion(trials: Floats) -> float:
    """Return how many times as much as by chance the arms' shares usually move from one day to the next.

    It is a median over those steps, so an odd day, or a fault that begins on some day, has no say.
    """
    sizes, shares = trials.sum(axis=1, keepdims=True), trials.sum(axis=0) / trials.sum()
    if len(trials) < _FEWEST_DAYS:
        return 1.0
    squares = np.diff(trials / sizes, axis=0) ** 2 / shares / (1 / sizes[1:] + 1 / sizes[:-1])
    return float(np.median(np.nansum(squares, axis=1)) / special.chdtri(max(shares.size - 1, 1), 0.5))


def _require_shared(combined: Combined, trials: Floats, names: Sequence[Any], stratum: str) -> None:
    apart = np.flatnonzero(
        trials[:, 1:].any(axis=0) & ((combined.trials[-1, 1:] == 0) | _ran_in_turn(trials))
    )
    if apart.size:
        raise BayesError(
            f"{show(names[1 + apart[0]])} and the control, {show(names[0])}, have no {stratum} on which both had "
            f"trials, so a lift cannot be told from a difference between the {stratum}s. Leave that variant out."
        )


def _ran_in_turn(trials: Floats) -> Mask:
    """Return the challengers whose days all came after the control's, or all before, and not by chance.

    Pearson's test cannot see that if a day has only a user or two.
    """
    ran = trials > 0
    days, first, last = ran.sum(axis=0), ran.argmax(axis=0), len(ran) - 1 - ran[::-1].argmax(axis=0)
    by_chance = 2 / special.binom(days[0] + days[1:], days[0])
    return ((first[1:] > last[0]) | (last[1:] < first[0])) & (by_chance < _IN_TURN_BELOW)


@quiet
def _changed(trials: Floats, total: _Total, below: float = CHANGED_BELOW) -> Mask:
    """Return whether Pearson's test rejects the independence of strata and arms.

    It is written as χ² = N (Σ n² / (row × column) − 1), which can be added up day by day.
    """
    in_stratum, in_arm = trials.sum(axis=1), total(trials)
    squares = total(trials * trials / np.maximum(in_stratum, 1)[:, None])
    statistic = in_arm.sum(axis=1) * ((squares / np.maximum(in_arm, 1)).sum(axis=1) - 1)
    df = (total(in_stratum > 0) - 1) * (np.count_nonzero(in_arm, axis=1) - 1)
    return (df > 0) & (special.chdtrc(df, statistic) < below)


def _come_late(successes: Floats, trials: Floats, total: _Total) -> Mask:
    return total(successes * (successes > trials)) > _LATE_SHARE * total(successes)


@quiet
def _combined(successes: Floats, trials: Floats, total: _Total, amounts: bool) -> Combined:
    changed = _changed(trials, total)
    if not amounts and changed.any():
        changed &= ~_come_late(successes.sum(axis=1), trials.sum(axis=1), total)
    plain = Combined(total(successes), total(trials), changed)
    if not changed.any():
        return plain
    weights = 1 / (1 / trials[:, :1] + 1 / trials[:, 1:])
    weight = total(weights)

    def average(arms: slice) -> tuple[Floats, Floats]:
        """Return the rate and the effective trials, a column for each challenger."""
        each_trial = weights / np.maximum(trials[:, arms], 1)
        # Running totals can put an order on a later day than its visit, so that a day's rate passes 1.
        rate = np.minimum(total(each_trial * successes[:, arms]) / weight, np.inf if amounts else 1)
        return rate, weight * weight / total(each_trial * weights)

    best_informed = weight.argmax(axis=1)[:, None]
    in_pair, challenger = average(slice(1)), average(slice(1, None))
    rate, size = (np.take_along_axis(part, best_informed, axis=1) for part in in_pair)
    placed_rate, placed_size = (_placed_mean if amounts else _placed)(challenger, in_pair, (rate, size))
    rates, sizes = np.nan_to_num([np.hstack([rate, placed_rate]), np.hstack([size, placed_size])])
    return Combined(
        np.where(changed[:, None], rates * sizes, plain.successes),
        np.where(changed[:, None], sizes, plain.trials),
        changed,
    )


def _placed(
    challenger: tuple[Floats, Floats], control_in_pair: tuple[Floats, Floats], control: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    """Return the challenger's rate and trials beside `control`, keeping the odds ratio of its own pair and its
    variance.
    """
    (own, own_variance), (paired, paired_variance), (common, common_variance) = (
        _log_odds(*arm) for arm in (challenger, control_in_pair, control)
    )
    shift = common - paired
    variance = own_variance + np.maximum(paired_variance - common_variance, 0)
    size = 1 / (variance * special.expit(own + shift) * special.expit(-own - shift))
    return special.expit(special.logit(challenger[0]) + shift), size


def _placed_mean(
    challenger: tuple[Floats, Floats], control_in_pair: tuple[Floats, Floats], control: tuple[Floats, Floats]
) -> tuple[Floats, Floats]:
    """Do for means what `_placed` does, keeping the pair's ratio or, unless all are positive, its difference."""
    (own, own_size), (paired, paired_size), (common, common_size) = challenger, control_in_pair, control
    positive = (own > 0) & (paired > 0) & (common > 0)
    size = 1 / (1 / own_size + np.maximum(1 / paired_size - 1 / common_size, 0))
    return np.where(positive, own * (common / paired), own + (common - paired)), size


def _log_odds(rate: Floats, size: Floats) -> tuple[Floats, Floats]:
    """Return the log odds and their variance.

    Half a success and half a failure keep both finite (Haldane's correction).
    """
    successes, failures = rate * size + 0.5, (1 - rate) * size + 0.5
    return np.log(successes / failures), (size + 1) ** 2 / (size * successes * failures)
