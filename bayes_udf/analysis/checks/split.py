"""Whether traffic was split as planned. If not, assignment or tracking is faulty, and no decision is safe."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from bayes_udf.analysis.checks.changed_split import split_changed, split_changed_by_day
from bayes_udf.core.checks.split import split_p_value, variant_p_values
from bayes_udf.core.errors import require
from bayes_udf.core.numerics.arrays import Floats, Mask, quiet

_MISMATCH_BELOW = 0.001  # strict, since the split of every test is checked, and often
_PLAINLY_UNEVEN = 0.1  # a gap between shares that is more likely to be a plan than a fault
_DOUBT_BELOW = 0.01  # the p-value below which the split is remarked on, though the decision stands
_PAUSED_FROM = 12  # expected trials in a day: chance leaves a running variant none under once in 100,000 days
# A ramp starts with a small part of the traffic, such as 10% or 25%. Faulty tracking usually loses far less.
_RAMPING_BELOW = 0.6  # of the challengers' planned trials for each of the control's
_ROUNDING = 0.02  # by which shares may miss their whole, as three of 33% do


class SplitVerdict(StrEnum):
    FITS = "Fits"
    UNEVEN = "Uneven"  # not equal, and no shares were given to say whether that was the plan
    POSSIBLE_MISMATCH = "Possible mismatch"
    MISMATCH = "Mismatch"


class Split(NamedTuple):
    verdict: SplitVerdict
    p_value: float
    trials: Floats  # of each variant
    planned: Floats  # each variant's share of them all
    changed: bool  # between days, beyond chance
    paused: bool = False  # whether the plan was adjusted for days on which a variant did not run

    @property
    def withholds_decision(self) -> bool:
        return self.verdict is SplitVerdict.MISMATCH

    @property
    def at_fault(self) -> Mask:
        """Return the variants whose own trials are too many or too few."""
        if np.count_nonzero(self.planned) == 2:
            return (self.planned > 0) | (self.trials > 0)
        return variant_p_values(self.trials, self.planned) < _DOUBT_BELOW


def check_split(trials: Floats, shares: Floats | None) -> Split:
    """Test the variants' trials against their planned shares.

    `trials` has an element for each variant, or a row of them for each day. `shares` are as the user gave them.

    With no shares, the variants that have trials are held against an equal split. On a day when a variant
    was plainly not running, the others are held against their shares among themselves. A test that fits its
    shares after an opening ramp fits them.
    """
    daily = np.atleast_2d(trials)
    changed = [len(daily) > 1 and split_changed(daily)]
    return _judged(daily, shares, changed, lambda rows: rows.sum(axis=0)[None])[0]


def check_split_by_day(trials: Floats, shares: Floats | None) -> list[Split]:
    """Return, for each day, what `check_split` gives on the days up to it."""
    return _judged(trials, shares, split_changed_by_day(trials).tolist(), lambda rows: rows.cumsum(axis=0))


@quiet
def _judged(
    daily: Floats, shares: Floats | None, changed: list[bool], add_up: Callable[[Floats], Floats]
) -> list[Split]:
    expected = _expected(daily, shares)
    trials, due = add_up(daily), add_up(expected)
    p_values = split_p_value(trials, _as_shares(due))
    if shares is not None and any(changed) and (start := _ramp_days(daily, shares)):
        later = split_p_value(add_up(daily[start:]), _as_shares(add_up(expected[start:])))
        since = p_values[-later.size :]
        since[:] = np.where(changed[-later.size :] & (since < _DOUBT_BELOW), np.fmax(since, later), since)
    verdicts = [_verdict(p_value, shares is not None) for p_value in p_values.tolist()]
    left_out = (expected == 0) & expected.any(axis=0) & expected.any(axis=1, keepdims=True)
    paused = np.count_nonzero(add_up(left_out.astype(float)), axis=1).astype(bool).tolist()
    return list(map(Split, verdicts, p_values.tolist(), trials, _as_shares(due), changed, paused))


@quiet
def likely_plan(split: Split) -> str:
    """Return a plan to offer as an example, such as 10/90: the roundest one that the trials fit, if any is uneven."""
    shares = split.trials / split.trials.sum()
    tens, parts, fives = np.rint([10 * shares, shares / shares.min(), 20 * shares])
    for plan, is_round in (
        (10 * tens, tens.sum() == 10),
        (parts, parts.max() < 100),
        (5 * fives, fives.sum() == 20),
    ):
        is_uneven = is_round and 0 < plan.min() < plan.max()
        if is_uneven and split_p_value(split.trials[None], plan[None] / plan.sum())[0] >= _DOUBT_BELOW:
            return "/".join(f"{part:.0f}" for part in plan)
    if np.ptp(shares) > _PLAINLY_UNEVEN and shares.all():
        return "/".join(f"{100 * share:.2g}" for share in shares)
    return "2" + "/1" * (shares.size - 1) if shares.size > 2 else "90/10" if shares[0] > 0.5 else "10/90"


def _ramp_days(daily: Floats, shares: Floats) -> int:
    """Return how many opening days gave the challengers far less than their share; 0 if they never got it."""
    owed = daily[:, 0] * ((daily[:, 1:] > 0) @ shares[1:])
    return int(np.argmin(daily[:, 1:].sum(axis=1) * shares[0] < _RAMPING_BELOW * owed))


def is_whole(shares: Floats) -> Mask:
    """Return whether the shares add up to 1, and whether they add up to 100."""
    return np.isclose(shares.sum(), [1, 100], rtol=_ROUNDING)


def _planned(shares: Floats) -> Floats:
    """Return the shares scaled to add up to 1.

    One cell, which arrives repeated for every variant, must not pass for a plan.
    """
    require(shares.any(), "shares is 0 for every variant. Give each variant's share, or leave shares out.")
    if not is_whole(shares).any():
        require(
            np.ptp(shares) > 0 or shares[0] == 1,
            "shares is {share} for every variant, which does not sum to 100%. "
            "Give each variant's share, or leave shares out for an equal split.",
            share=shares[0],
        )
        require(shares.max() >= 1 or shares.sum() < 1, f"shares sum to {shares.sum():.1%}, more than 100%.")
    return shares / shares.sum()


@quiet
def _expected(trials: Floats, shares: Floats | None) -> Floats:
    """Return the trials that the plan gives each variant on each day, leaving out a variant while it is paused."""
    started, in_day = trials.any(axis=0), trials.sum(axis=1, keepdims=True)
    planned = started / max(started.sum(), 1) if shares is None else _planned(shares)
    paused = started & (trials == 0) & (in_day * planned >= _PAUSED_FROM)
    running = np.where(paused, 0.0, planned)
    running = np.where(running.any(axis=1, keepdims=True), running, planned)
    return np.nan_to_num(in_day * running / running.sum(axis=1, keepdims=True))


@quiet
def _as_shares(expected: Floats) -> Floats:
    return np.nan_to_num(expected / expected.sum(axis=1, keepdims=True))


def _verdict(p_value: float, has_plan: bool) -> SplitVerdict:
    if p_value >= _DOUBT_BELOW:
        return SplitVerdict.FITS
    if not has_plan:
        return SplitVerdict.UNEVEN
    return SplitVerdict.MISMATCH if p_value < _MISMATCH_BELOW else SplitVerdict.POSSIBLE_MISMATCH
