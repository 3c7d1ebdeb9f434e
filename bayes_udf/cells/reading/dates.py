"""Labels of days, however they are written, as day numbers: dates, timestamps, numbered periods and weekdays."""

import datetime
import re
from contextlib import suppress
from itertools import compress
from typing import Any

import numpy as np

from bayes_udf.core.errors import VALUE, require, show
from bayes_udf.core.labels import Coded, quote
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask
from bayes_udf.core.times import DAY_ZERO, MONTH, UNIX_ZERO, WEEK, Times, serials

_SERIALS = 20_000, 80_000  # 1954 to 2119, as a spreadsheet counts days
_COMPACT_DATES = 19_000_101, 21_001_231  # written like 20260131, or 20260131093000
_UNIX_SECONDS = 3e8, 4e9  # 1979 to 2096
_UNIX_UNITS = 1, 1e3, 1e6, 1e9  # in a second
_SECONDS_A_DAY = 86_400

_NUMERIC = re.compile(r"-?[0-9]{1,19}(?:\.0+)?|(?:[0-9]{5}|[0-9]{9,10})[.,][0-9]+")
_DECIMAL = re.compile(r"[0-9]{1,4}(?:\.[0-9]+)?")
_TIME = re.compile(
    r"(?<=[0-9])(?:T|,? +(?:at +)?)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:\.[0-9]+)?))?\s*(?:([ap])\.?m)?.*",
    re.IGNORECASE,
)
_ZONE = re.compile(r":[0-9]{2}(?:\.[0-9]+)? ?(?:Z|UTC|GMT|(?:UTC|GMT)?([-+])([0-9]{2}):?([0-9]{2})?)$")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"(?<![a-z])({'|'.join(_MONTHS)})[a-z]*", re.IGNORECASE)
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"({'|'.join(_WEEKDAYS)})(?:s|rs?|(?:s|nes|rs|ur)?day)?\.?", re.IGNORECASE)
_A_WEEKDAY = re.compile(rf"\b{_WEEKDAY.pattern}(?![a-z])", re.IGNORECASE)  # as in "6 - Saturday"
# The only words that a date may have. A label such as promo_2026_03 has the numbers of one, but is a name.
_DATE_WORDS = re.compile(
    r"january|february|march|april|may|june|july|august|sept(?:ember)?|october|november|december|"
    rf"{'|'.join(_MONTHS)}|{_WEEKDAY.pattern}|st|nd|rd|th|of|[年月日년월일г]",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]+")
_YEAR = re.compile(r"(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])")
_NUMBER = re.compile(r"\d{1,15}")
_YEAR_MONTH_DAY = (0, 1, 2), (2, 1, 0), (2, 0, 1)  # their places in 2026/1/31, 31/1/2026 and 1/31/2026
_ISO, _YEAR_FIRST, _MONTH_NAMED, _YEAR_LAST = range(4)  # ways to write a date; only the last can be ambiguous
_UNITS = (
    (re.compile(r"(?<![a-z])(?:days?|d|tag|jour|d[ií]a)(?![a-z])"), 1.0),
    (re.compile(r"week|woche|semaine|semana|(?<![a-z])(?:wk?|[kc]w)(?![a-z])"), WEEK),
    (re.compile(r"month|monat|mois"), MONTH),
)
# A count of months, days of the month or weeks starts again from at least the first to at most the second.
_WRAPS_FROM = 12
_WRAPS_TO = 3
_LAST_WEEKS = 52, 53  # of a year


def read_times(labels: list[Any] | Floats, heading: str = "") -> Times | None:
    """Return a day number for each label, or None if they are not all dates, numbers or weekdays.

    No label may be blank. A timestamp keeps the date and time that it shows, whatever its zone. `heading` may
    say that numbers are weeks.
    """
    if isinstance(labels, np.ndarray):
        return _from_numbers(labels, heading)
    cells = [_plain(label) for label in labels]
    if all(type(cell) is float for cell in cells):
        return _from_numbers(np.array(cells), heading)
    if not all(type(cell) is str for cell in cells):
        # Beside a whole number, 1.5 is a number too, and not the first of May.
        if all(type(cell) is float or _DECIMAL.fullmatch(cell) for cell in cells):
            return _from_numbers(np.array(cells, float), heading)
        return None
    texts, fractions = zip(*map(_date_and_time, cells), strict=True)
    dates = Coded.of(texts)
    days = _from_texts(list(dates.distinct))
    if days is None:
        return None
    names = dict(zip(days.values.astype(int).tolist(), dates.distinct, strict=True))
    return days._replace(labels=names).placed(lambda values: values[dates.codes] + fractions)


def is_plainly_a_date(text: str) -> bool:
    """Return whether a text that can be read as a date is surely one: it has a year in full, and no other words."""
    date = _date_and_time(text)[0]
    is_number = date.replace(".", "", 1).isdigit()
    return bool(_YEAR.search(date)) and not is_number and all(map(_DATE_WORDS.fullmatch, _WORD.findall(date)))


def zones_in(cells: list[Any]) -> list[float]:
    """Return the offsets from UTC, in hours, that the timestamps among those cells state. A Unix time is in UTC."""
    offsets = set()
    for cell in map(_plain, filter(None, cells)):
        if isinstance(cell, float):
            offsets |= {
                0.0 for unit in _UNIX_UNITS if _UNIX_SECONDS[0] * unit < cell < _UNIX_SECONDS[1] * unit
            }
        elif found := _ZONE.search(cell):
            offsets.add(int(f"{found[1] or ''}1") * (int(found[2] or 0) + int(found[3] or 0) / 60))
    return list(offsets)


def _plain(label: Any) -> Any:
    """Return the label as a float if it is a number, and otherwise as a text."""
    if isinstance(label, str):
        text = label.strip()
        return float(text.replace(",", ".")) if _NUMERIC.fullmatch(text) else text
    return float(label) if type(label) in (int, float) or isinstance(label, np.number) else str(label)


def _date_and_time(text: str) -> tuple[str, float]:
    """Return the text of the date, and the time as a fraction of a day."""
    time = _TIME.search(text) if ":" in text else None
    if time is None:
        return text, 0.0
    hour = int(time[1]) % 12 + 12 * (time[4] in "pP") if time[4] else int(time[1]) % 24
    return text[: time.start()], (3600 * hour + 60 * int(time[2]) + float(time[3] or 0)) / _SECONDS_A_DAY % 1


def _from_numbers(numbers: Floats, heading: str) -> Times | None:
    """Read numbers as serial dates, compact dates, Unix times or a count of days, whichever their size suggests."""
    low, high = numbers.min(), numbers.max()
    if _SERIALS[0] < low and high < _SERIALS[1]:
        days = np.arange(int(low), int(high) + 1).tolist()
        return Times(numbers, True, 1.0, {day: float(day) for day in days})
    for unit in (1, 1e6):  # with or without the time of day
        if _COMPACT_DATES[0] * unit <= low and high < (_COMPACT_DATES[1] + 1) * unit:
            dates, clock = np.divmod(numbers, unit)
            year, month, day = dates // 10_000, dates // 100 % 100, dates % 100
            if _are_valid(month, day):
                whole = _serials_of(year, month, day)
                seconds = clock // 10_000 * 3600 + clock // 100 % 100 * 60 + clock % 100
                distinct, firsts = np.unique(whole.astype(int), return_index=True)
                names = dict(zip(distinct.tolist(), dates[firsts].tolist(), strict=True))
                return Times(whole + seconds / _SECONDS_A_DAY % 1, True, 1.0, names)
    for unit in _UNIX_UNITS:
        if _UNIX_SECONDS[0] * unit < low and high < _UNIX_SECONDS[1] * unit:
            a_day = unit * _SECONDS_A_DAY
            return Times((numbers + UNIX_ZERO * a_day) / a_day, True, 1.0, {})
    if (numbers % 1 != 0).any() or not high - low < _SERIALS[1]:
        distinct, ranks = np.unique(numbers, return_inverse=True)
        return Times(ranks.astype(float), False, None, dict(enumerate(distinct.tolist())))
    return _numbered(numbers, _unit(heading) or 1.0)


def _unit(words: str) -> float | None:
    """Return the days in what these words count, if they say."""
    return next((days for pattern, days in _UNITS if pattern.search(words.lower())), None)


def _numbered(numbers: Floats, step: float | None) -> Times:
    """Read a count of days, weeks or months, which may run past the end of a month or a year, as 51, 52, 1, 2 does."""
    distinct, first_rows = np.unique(numbers, return_index=True)
    gaps, values = np.diff(distinct), numbers
    if gaps.size and distinct[-1] >= _WRAPS_FROM and distinct[0] <= _WRAPS_TO:
        cut = int(gaps.argmax()) + 1
        is_lone_gap = gaps[cut - 1] > WEEK and np.count_nonzero(gaps > _WRAPS_TO) == 1
        ends_a_period = distinct[-1] in (12, 28, 29, 30, 31, *_LAST_WEEKS)
        came_rising = (np.diff(first_rows) > 0).all()
        if is_lone_gap and ends_a_period and not (came_rising and distinct.size == 2):
            values = np.where(numbers < distinct[cut], numbers + distinct[-1], numbers)
            step = WEEK if distinct[-1] in _LAST_WEEKS and step else step
    names = dict(zip(values[first_rows].astype(int).tolist(), distinct.tolist(), strict=True))
    return Times(values, False, step, names)


def _from_texts(texts: list[str]) -> Times | None:
    """Read distinct texts such as "2026-01-31", "Jan 31, 2026", "31/1/2026", "Day 12" or "Mon"."""
    days = np.array(list(map(_iso_day, texts)))
    if not np.isnan(days).any():
        return Times(days, True, 1.0, {})
    ways = np.where(np.isnan(days), list(map(_way, texts)), _ISO)
    if np.ptp(ways) and all(map(_YEAR.search, texts)):
        return _in_several_ways(texts, ways)
    if not np.isnan(days).all():
        return None
    weekdays = [_WEEKDAY.fullmatch(text) for text in texts]
    if all(weekdays):
        return _weekdays(np.array([_WEEKDAYS.index(found[1].lower()) for found in weekdays if found], float))
    numbers = [list(map(int, _NUMBER.findall(text))) for text in texts]
    if not 0 < len(numbers[0]) <= 3 or any(len(row) != len(numbers[0]) for row in numbers):
        return None
    parts, ones = np.array(numbers, dtype=float).T, np.ones(len(texts))
    named = [_MONTH.search(text) for text in texts]
    if all(named):
        months = np.array([1.0 + _MONTHS.index(found[1].lower()) for found in named if found])
        if len(parts) == 1:  # no year, or no day
            return _likeliest([(None, months, parts[0]), (parts[0], months, ones)], texts)
        return _likeliest([(parts[1], months, parts[0]), (parts[0], months, parts[1])], texts)
    if len(parts) == 1:
        words = {_A_WEEKDAY.sub("day", _NUMBER.sub("", text)).strip().lower() for text in texts}
        return _numbered(parts[0], _unit(*words)) if len(words) == 1 else None
    if len(parts) == 2:
        months_only = [(year, month, ones) for year, month in (parts, parts[::-1]) if year.min() > 31]
        return _likeliest([(None, *parts), (None, *parts[::-1]), *months_only], texts)
    return _likeliest([tuple(parts[list(places)]) for places in _YEAR_MONTH_DAY], texts, (None, False, True))


def _iso_day(text: str) -> float:
    with suppress(ValueError):
        return float((datetime.date.fromisoformat(text) - DAY_ZERO).days)
    return np.nan


def _way(text: str) -> int:
    return _MONTH_NAMED if _MONTH.search(text) else _YEAR_FIRST if _YEAR.match(text) else _YEAR_LAST


def _in_several_ways(texts: list[str], ways: Indices) -> Times | None:
    """Read the dates of each way of writing them apart.

    A spreadsheet that expects the month first converts 3/2/2026, wrongly, and leaves 13/2/2026 as text. So those
    that end in their year must not be just those with a day above 12.
    """
    days = np.full(len(texts), np.nan)
    for way in np.unique(ways):
        found = _from_texts(list(compress(texts, (ways == way).tolist())))
        if found is None or not found.dated:
            return None
        days[ways == way] = found.beside([Times(days, True, 1.0, {})]).values
    is_late = np.array([(DAY_ZERO + datetime.timedelta(day)).day > 12 for day in days])
    is_last = ways == _YEAR_LAST
    return None if is_last.any() and (is_late == is_last).all() else Times(days, True, 1.0, {})


def _weekdays(numbers: Floats) -> Times:
    """Number the weekdays from the start of their week.

    A week starts after the longest gap or, if no day is missing, on the first that came, if they came in turn.
    """
    distinct = np.unique(numbers)
    start = distinct[np.diff(distinct, prepend=distinct[-1] - WEEK).argmax()]
    if distinct.size == WEEK and (np.diff(numbers) % WEEK == 1).all():
        start = numbers[0]
    return Times((numbers - start) % WEEK, False, 1.0, {})


def _likeliest(
    readings: list[tuple[Any, ...]], texts: list[str], orders: tuple[bool | None, ...] = ()
) -> Times | None:
    """Return the valid reading, of those given as (year, month, day), in which the dates lie closest together.

    1/2, 1/3 and 1/4 are three days in January, not the first days of three months. `orders` says of each reading
    whether the month is first.
    """
    found = []
    for place, (year, month, day) in enumerate(readings):
        if _are_valid(month, day) and (year is None or year.max() < 10_000):
            full = _some_year(month, day) if year is None else np.where(year < 100, year + 2000, year)
            order = orders[place] if orders else None
            found.append(Times(_serials_of(full, month, day), year is not None, 1.0, {}, order))
    if not found:
        return None
    best = min(found, key=lambda times: np.ptp(times.values))
    span, ranks = np.ptp(best.values), np.argsort(best.values, kind="stable")
    rivals = [one for one in found if not np.ptp(one.values) > 2 * span]
    require(
        all((np.argsort(one.values, kind="stable") == ranks).all() for one in rivals),
        "days such as {day} could have the day or the month first. Give them as dates, or like 2026-01-31.",
        VALUE,
        day=quote(show(texts[0])),
    )
    swapped = [one for one in rivals if {one.is_month_first, best.is_month_first} == {True, False}]
    if swapped and np.array_equal(swapped[0].values, best.values):  # as 3/3/2026 is
        return best._replace(is_month_first=None)
    return best._replace(swapped=swapped[0] if swapped else None)


def _some_year(month: Floats, day: Floats) -> Floats:
    """Return a year for dates that have none: a leap year only if they need one, and two if they span a new year."""
    year = 2024.0 if ((month == 2) & (day == 29)).any() else 2026.0
    spans_new_year = np.ptp(month) == 11 and not (month == 6).any()
    last_year: Mask = spans_new_year & (month > 6)
    return np.where(last_year, year - 1, year)


def _are_valid(month: Floats, day: Floats) -> bool:
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


def _serials_of(year: Floats, month: Floats, day: Floats) -> Floats:
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    return serials(months) + day - 1
