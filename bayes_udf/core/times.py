"""Days and moments as numbers, in which a day is 1 and a time of day is the fraction."""

import datetime
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bayes_udf.core.errors import VALUE, require, show
from bayes_udf.core.numerics.arrays import Floats

DAY_ZERO = datetime.date(1899, 12, 30)  # of a spreadsheet's dates
UNIX_ZERO = (datetime.date(1970, 1, 1) - DAY_ZERO).days
WEEK = 7.0
MONTH = 30.0
_SHORTEST_MONTH = 28


class Times(NamedTuple):
    """When each of some rows happened."""

    values: Floats  # NaN for a blank
    dated: bool  # whether they are a spreadsheet's dates, and not just counted or named periods
    step: float | None  # the days between two consecutive numbers; None for stages of unknown length
    labels: dict[int, Any]  # of each whole number, as it was given; a date need not have one
    is_month_first: bool | None = None  # how dates such as 3/2/2026 were read; None for any others
    swapped: "Times | None" = None  # the same dates with day and month the other way, if that is as likely

    def beside(self, others: "list[Times]") -> "Times":
        """Return the reading that other tables' dates bear out, by how they are written or by when they fall."""
        others = [
            one for one in others if one.dated and one.swapped is None and not np.isnan(one.values).all()
        ]
        if self.swapped is None or not others:
            return self
        orders = {one.is_month_first for one in others} - {None}
        first, last = (
            min(np.nanmin(one.values) for one in others),
            max(np.nanmax(one.values) for one in others),
        )
        fitting = [
            one
            for one in (self, self.swapped)
            if (one.is_month_first in orders if orders else first - MONTH <= np.nanmin(one.values) <= last)
        ]
        days = " or ".join(one.text(int(np.nanmin(one.values))) for one in (self, self.swapped))
        require(len(fitting) < 2, f"A date could be {days}. Write it like one of those.", VALUE)
        return fitting[0] if fitting else self

    def placed(self, place: Callable[[Floats], Floats]) -> "Times":
        """Return the times with their values moved to other rows by that function, in either reading."""
        return self._replace(values=place(self.values), swapped=self.swapped and self.swapped.placed(place))

    def label(self, day: int) -> Any:
        return self.labels[day] if day in self.labels else self.text(day)

    def text(self, day: int) -> str:
        """Return a day as text. A date is written like 2026-01-31."""
        return str(DAY_ZERO + datetime.timedelta(day)) if self.dated else show(self.labels[day])

    def phrase(self, day: int) -> str:
        """Return a day as a sentence has it, where a bare number would not say what it counts."""
        noun = {1.0: "day ", WEEK: "week ", MONTH: "month "}.get(self.step or 0, "")
        return noun * self.text(day).isdigit() + self.text(day)

    def period(self, days: Floats) -> float | None:
        """Return how many days each of these stands for, if that is known. They are whole and rising.

        If dates are all weeks or months apart, each stands for its whole week or month.
        """
        gaps = np.diff(days)
        in_periods = self.dated and gaps.size and ((gaps % WEEK == 0).all() or gaps.min() >= _SHORTEST_MONTH)
        if not in_periods:
            return self.step
        return MONTH if (gaps % WEEK).any() and gaps.min() < MONTH else float(gaps.min())

    def days_run(self, days: Floats, first: float, period: float | None) -> Floats | None:
        """Return how many days a test that began on the `first` had run by the end of each of these. Gaps count."""
        return None if self.step is None or period is None else (days - first) * self.step + period


def serials(moments: Any) -> Floats:
    """Return NumPy's dates and times as a spreadsheet counts them. NaT becomes NaN."""
    if np.datetime_data(moments.dtype)[0] in ("Y", "M", "W"):  # which are no fraction of a day
        moments = moments.astype("datetime64[D]")
    zero = np.zeros(1, moments.dtype)
    a_day = (zero + np.timedelta64(1, "D")).astype(moments.dtype).view(np.int64)
    # With one rounding, a moment is the same number in any unit, and whether it was a text or not.
    days = moments.view(np.int64) + float(UNIX_ZERO) * a_day
    days /= a_day
    days[np.isnat(moments)] = np.nan
    return days
