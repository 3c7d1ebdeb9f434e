"""A long column of numbers. Those stored as text, as in a .csv file, are read by one convention for the column.

Taken alone, 1.234 may be a little over one or over a thousand. Among 12,50 and 7,25 it is over a thousand. So each text
first loses its decoration, such as a currency, and then the column's decimal mark is judged once.
"""

import re
from array import array
from typing import Any, NamedTuple

import numpy as np

from bayes_udf.cells.reading import text
from bayes_udf.cells.reading.columns import NumberColumn, RowNumber, is_missing
from bayes_udf.cells.reading.kinds import COUNTABLE
from bayes_udf.cells.reading.ranges import BAD, BLANK, GOOD, RUN, States, read_cell
from bayes_udf.cells.values import Cells, Coded
from bayes_udf.core.errors import VALUE, BayesError
from bayes_udf.core.numerics.arrays import Floats

_CURRENCY = (
    r"(?:[A-Z]{1,2}\$|[$£€¥₹₩₽₺₪₫฿]|zł|Kč|Ft|kr\.?|Rs\.?|Fr\.|USD|EUR|GBP|JPY|CNY|INR|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|"
    r"HUF|RON|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB|UAH|AED|ILS|TL|[円元원]|руб\.?|грн\.?)"
)
_DECORATED = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?(bracket)|(?P<inner>\()?)(?P<late>[-+]?)"
    rf"(?P<digits>[0-9][0-9., ']{{0,40}}(?<![ '])|[.,][0-9]{{1,40}}) ?(?P<after>%|"
    rf"{_CURRENCY})?(?(bracket)\))(?(inner)\))"
)
_TWO_READINGS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_DURATION = re.compile(r"([0-9]{1,4}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]{1,9})?)")  # which is read as seconds
_BELOW_A_HUNDRED = re.compile(r"[0-9]{0,2}(?:[.,][0-9]+)?")
_NOT_PLAIN = re.compile(r"[^-+.0-9eE\n]")
_SURE_POINT = re.compile(r"\.(?![0-9]{3}$)|^[-+]?(?:0|[0-9]{4,})?\.", re.MULTILINE)
_EUROS = {"€", "EUR"}  # which are written both ways, and with three decimals for fuel
_OTHER = {".": ",", ",": "."}
# Digits in threes or, as in India, in twos before the last three.
_WHOLE = {
    mark: re.compile(
        rf"[0-9]*|[1-9][0-9]{{0,2}}(?:(?:[{_OTHER[mark]} '][0-9]{{2}})*|"
        rf"(?:[{_OTHER[mark]} '][0-9]{{3}})*)[{_OTHER[mark]} '][0-9]{{3}}"
    )
    for mark in ".,"
}


class Marks(NamedTuple):
    """What is known of the decimal mark before the values are seen."""

    decimal: str | None = None
    # What the user is asked to do if it cannot be told.
    remedy: str = "Store the column as numbers, or save it with no thousands separator."


class _Written(NamedTuple):
    """A number without its decoration."""

    digits: str
    sign: float
    unit: str  # a currency, % or nothing


def read_numbers(kind: RowNumber, cells: Cells, marks: Marks) -> tuple[NumberColumn, dict[Any, BayesError]]:
    """Return the column as numbers, and what is wrong with each distinct cell that is not one.

    A text such as NA is blank.
    """
    if isinstance(cells, np.ndarray) and cells.dtype.kind != "M":
        values = cells.astype(float, copy=False)
        return NumberColumn(values, np.isnan(values).view(np.int8), cells), {}
    if not isinstance(cells, list):
        coded = Coded.of(cells)
        values, state, problems = _read_distinct(kind, list(coded.distinct), marks, False)
        return NumberColumn(values.take(coded.codes), state.take(coded.codes), coded), problems
    values = np.empty(len(cells))
    for start in range(0, len(cells), RUN):
        run = cells[start : start + RUN]
        try:
            values[start : start + RUN] = array("d", run)
        except (TypeError, OverflowError):
            values[start : start + RUN] = [cell if type(cell) is float else np.nan for cell in run]
    state, unread = np.zeros(len(cells), np.int8), np.flatnonzero(np.isnan(values))
    coded = Coded.of(cells if unread.size == len(cells) else [cells[i] for i in unread.tolist()])
    own, states, problems = _read_distinct(kind, list(coded.distinct), marks, unread.size < len(cells))
    values[unread], state[unread] = own.take(coded.codes), states.take(coded.codes)
    return NumberColumn(values, state, cells), problems


def _read_distinct(
    kind: RowNumber, cells: list[Any], marks: Marks, beside_numbers: bool
) -> tuple[Floats, States, dict[Any, BayesError]]:
    plain = all_plain(cells, marks)
    if plain is not None:
        return plain, np.isnan(plain).view(np.int8), {}
    written = {cell: number for cell in cells if isinstance(cell, str) and (number := _undecorated(cell))}
    if kind.count and COUNTABLE not in kind.rules and written and all(map(_is_rate, written.values())):
        # Beside its trials, a column of rates says how many successes there were.
        kind = RowNumber(*kind.rules)
    decimal = marks.decimal or _decimal_mark(list(written.values()), kind, beside_numbers)
    values, states, problems = np.full(len(cells), np.nan), np.full(len(cells), GOOD, np.int8), {}
    for i, cell in enumerate(cells):
        if cell in written:
            try:
                values[i] = _value(written[cell], decimal, kind, marks)
            except BayesError as problem:
                states[i], problems[cell] = BAD, problem
        elif not kind.count and isinstance(cell, str) and (span := _DURATION.fullmatch(cell)):
            values[i] = 3600 * int(span[1]) + 60 * int(span[2]) + float(span[3])
        elif is_missing(cell) or cell != cell:
            states[i] = BLANK
        else:
            states[i], found = read_cell(kind, cell)
            if states[i] == GOOD:
                values[i] = found
            elif found is not None:
                problems[cell] = found
    return values, states, problems


def all_plain(cells: list[Any], marks: Marks) -> Floats | None:
    """Return the numbers at once, if all are texts that a program wrote with a decimal point."""
    if marks.decimal == "," or set(map(type, cells)) != {str}:
        return None
    lines = "\n".join(cells)
    if _NOT_PLAIN.search(lines) or ("." in lines and not (marks.decimal or _SURE_POINT.search(lines))):
        return None
    try:
        return np.array([cell or "nan" for cell in cells], dtype=float)
    except ValueError:
        return None


def _undecorated(cell: str) -> _Written | None:
    found = (
        _DECORATED.fullmatch(cell.translate(text.TYPOGRAPHY).strip()) if len(cell) <= text.LONGEST else None
    )
    if found is None:
        return None
    is_negative = found["bracket"] or found["inner"] or "-" in found["sign"] + found["late"]
    return _Written(found["digits"], -1.0 if is_negative else 1.0, found["after"] or found["before"] or "")


def _is_rate(number: _Written) -> bool:
    return number.unit == "%" and bool(_BELOW_A_HUNDRED.fullmatch(number.digits))


def _own_mark(digits: str) -> str | None:
    """Return the decimal mark that these digits show: None if they have no mark, or one that could group thousands."""
    last = max(digits.rfind("."), digits.rfind(","))
    if last < 0 or _TWO_READINGS.fullmatch(digits):
        return None
    return _OTHER[digits[last]] if digits.count(digits[last]) > 1 else digits[last]


def _decimal_mark(numbers: list[_Written], kind: RowNumber, beside_numbers: bool) -> str | None:
    """Return the column's decimal mark, or None if its values do not agree on one."""
    shown = {_own_mark(number.digits) for number in numbers} - {None}
    if shown:
        return shown.pop() if len(shown) == 1 else None
    doubtful = [number for number in numbers if _TWO_READINGS.fullmatch(number.digits)]
    used = {number.digits[-4] for number in doubtful}
    if len(used) != 1:
        return None
    mark, units = used.pop(), {number.unit for number in doubtful}
    beside_whole = any(number.digits.isdigit() and number.digits.strip("0") for number in numbers)
    if "%" in units:
        return mark
    if units & {"$", "£"} and mark == "," or kind.count and (mark == "," or kind.is_whole):
        return _OTHER[mark]
    # A program that drops the decimals of 980 would not write 1.020; and a price has no third decimal.
    if beside_whole and (any(number.digits[-1] == "0" for number in doubtful) or units & _EUROS):
        return _OTHER[mark]
    if units - _EUROS - {"", "$", "£"}:
        return _OTHER[mark]
    # If every value has such a point, either reading gives the same relative lift.
    return (
        "." if mark == "." and not (beside_whole or beside_numbers or kind.count or units & _EUROS) else None
    )


def _value(number: _Written, decimal: str | None, kind: RowNumber, marks: Marks) -> float:
    """Return the number under that decimal mark. The reason of an error completes 'revenue is "text", '."""
    if number.unit == "%" and kind.count:
        raise BayesError("which looks like a rate, not a count.")
    mark = decimal or _own_mark(number.digits)
    if mark is None and _TWO_READINGS.fullmatch(number.digits):
        which = "point" if "." in number.digits else "comma"
        raise BayesError(f"whose {which} could mark decimals or thousands. {marks.remedy}", VALUE)
    whole, _, part = number.digits.partition(mark or ".")
    if not _WHOLE[mark or "."].fullmatch(whole) or (part and not part.isdigit()):
        convention = f' with "{marks.decimal}" for decimals' if marks.decimal else ""
        raise BayesError(f"which is not a number{convention}.", VALUE)
    digits = "".join(filter(str.isdigit, whole))
    return number.sign * float(f"{digits or 0}.{part}{'e-2' * (number.unit == '%')}")
