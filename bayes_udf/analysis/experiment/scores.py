"""Columns that hold points on a scale, and not amounts or counts, as far as their values show."""

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.core.numerics.arrays import Floats

FEWEST_SCORES = 30  # values, from which their shape says anything
_MOST_SCORES = 100_000  # evenly spread, which are enough to show it
_TOP_OF_A_SCALE = 10
_TOP_MARK = 100
_NARROW = 0.35  # the coefficient of variation below which values keep away from 0
_SKEWED = 0.5  # the skewness from which values look like amounts or counts
# What surveys write for no answer.
_LOW_CODES = -99, -999, -9999
_HIGH_CODES = 99, 999, 9999


def are_scores(heading: str, values: Floats) -> bool:
    """Return whether values, none blank, seem to be points on a scale, for which nothing is not the same as 0.

    They are shares; or they lack the long upper tail of amounts, and are at most 100 or keep well away from 0. Under
    a plural, which usually counts things, they must be few and crowd at the top, as stars do.
    """
    if headings.tallies(heading) or values.size < FEWEST_SCORES:
        return False
    sample = values[:: -(-values.size // _MOST_SCORES)]
    top, gaps = abs(sample).max(), sample - sample.mean()
    if not gaps.any():
        return False
    skewness = np.mean(gaps**3) / sample.std() ** 3
    if headings.is_plural(heading):
        return bool(skewness < -_SKEWED and top <= _TOP_OF_A_SCALE)
    are_shares = sample.min() >= 0 and top <= 1 and (sample % 1).any()
    return bool(
        are_shares or (skewness < _SKEWED and (top <= _TOP_MARK or sample.std() < _NARROW * sample.mean()))
    )


def code_for_no_answer(column: Floats, heading: str) -> float | None:
    """Return a value such as -99 that stands for a blank, as it lies far outside the range of all the others."""
    if column.size < FEWEST_SCORES or (headings.tallies(heading) and not headings.says_duration(heading)):
        return None
    low, high = np.fmin.reduce(column), np.fmax.reduce(column)
    if low in _LOW_CODES and not ((column > low) & (column < 0)).any():
        return float(low)
    is_apart = high in _HIGH_CODES and not ((column > _TOP_OF_A_SCALE) & (column < high)).any()
    return float(high) if is_apart and are_scores(heading, column[column < high]) else None
