"""The kinds of column in an export, and a long column of labels read whole. Each distinct cell is read once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from bayes_udf.analysis.groups import key
from bayes_udf.cells.reading.kinds import WHOLE, Label, Number, Switch
from bayes_udf.cells.reading.ranges import RUN, States
from bayes_udf.cells.values import CellError, Cells, Coded
from bayes_udf.core.numerics.arrays import Indices

# How R, pandas, databases, analytics tools and ad platforms write a blank.
MISSING = {"NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "Null", "None", "\\N", "<NA>"}
MISSING |= {"undefined", "(not set)", "--"}
_MISSING = {"", *map(str.casefold, MISSING)}
ANSWERS = (
    Switch.WORDS
    | dict.fromkeys(("y", "t", "wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui", "sí", "si"), True)
    | dict.fromkeys(("n", "f", "falsch", "faux", "falso", "onwaar", "nein", "nee", "non"), False)
    | dict.fromkeys(("sim", "tak", "evet", "да", "истина", "是", "はい", "有", "あり", "s", "예", "네"), True)
    | dict.fromkeys(
        (
            "não",
            "nao",
            "nie",
            "hayır",
            "нет",
            "ложь",
            "否",
            "いいえ",
            "無",
            "なし",
            "hayir",
            "아니오",
            "아니요",
        ),
        False,
    )
)


class Group(Label):
    """The kind of column that says which group a row is in."""


class Stratum(Group):
    """The kind of column that says which day or other stratum a row is in. A timestamp counts as its day."""


class RowNumber(Number):
    """A number in a row of an export, where TRUE or yes is 1, and FALSE or no is 0."""

    @property
    def is_whole(self) -> bool:
        return WHOLE in self.rules

    def read(self, cell: Any) -> np.float64:
        if isinstance(cell, bool | np.bool_):
            return np.float64(cell)
        answer = ANSWERS.get(cell.strip().lower()) if isinstance(cell, str) else None
        return super().read(cell) if answer is None else np.float64(answer)


class NumberColumn(NamedTuple):
    """Numbers, which are NaN where `state` is not GOOD, and the cells that they were read from."""

    values: Any
    state: States
    cells: Cells


def is_missing(cell: Any) -> bool:
    """Return whether a cell that should hold a number or a date is blank, or says that it has none."""
    return cell is None or (isinstance(cell, str) and cell.strip().casefold() in _MISSING)


def picked(cells: Cells, rows: Indices | None) -> Cells:
    """Return the cells of those rows, or of all if `rows` is None.

    A Coded column keeps only the distinct cells that are still used.
    """
    if rows is None:
        return cells
    if not isinstance(cells, Coded):
        return cells[rows] if isinstance(cells, np.ndarray) else list(map(cells.__getitem__, rows.tolist()))
    codes = cells.codes.take(rows)
    used = np.zeros(len(cells.distinct), bool)
    used[codes] = True
    if used.all():
        return Coded(cells.distinct, codes)
    places = np.flatnonzero(used)
    # A list is quicker to pick many from.
    distinct = cells.distinct if places.size <= RUN else list(cells.distinct)
    return Coded([distinct[i] for i in places.tolist()], (used.cumsum() - 1).take(codes))


def read_names(cells: Cells) -> Coded:
    """Return the column's labels, with the commonest spelling of each standing for all its spellings.

    A blank is "", and an error stays.
    """
    coded = _renamed(Coded.of(cells), _name)
    names, codes = list(coded.distinct), coded.codes
    merged = Coded.of([name if isinstance(name, CellError) else key(name) for name in names])
    if len(merged.distinct) == len(names):
        return coded
    uses = np.bincount(codes, minlength=len(names)).tolist()
    ranked = sorted(range(len(names)), key=lambda i: (-uses[i], str(names[i])), reverse=True)
    commonest = {merged.codes[i]: names[i] for i in ranked}
    return Coded([commonest[i] for i in range(len(commonest))], merged.codes.take(codes))


def read_ids(cells: Cells) -> Coded:
    """Return the column's ids as texts.

    Letter case tells ids apart, except in an e-mail address. A blank is "", and an error stays.
    """
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
        moments, codes = np.unique(cells, return_inverse=True)
        return Coded(np.where(np.isnat(moments), "", moments.astype(str)).tolist(), codes)
    coded = Coded.of(cells)
    if is_known_tidy(coded) or all(
        _are_tidy(coded.distinct[start : start + RUN]) for start in range(0, len(coded.distinct), RUN)
    ):
        return coded
    if set(map(type, coded.distinct)) == {int}:
        return Coded(list(map(str, coded.distinct)), coded.codes)
    return _renamed(coded, _id)


def is_known_tidy(ids: Coded) -> bool:
    """Return whether they are a long file's, which can tell at once that they are all texts that need no tidying."""
    return getattr(ids.distinct, "are_tidy", False)


def _are_tidy(ids: Sequence[Any]) -> bool:
    """Return whether they are all texts that need no tidying, which is much quicker to see than to do."""
    try:
        text = "\n".join([*ids, ""])
    except TypeError:
        return False
    return has_tidy_letters(text) and not ("." in text and ".0\n" in text) and MISSING.isdisjoint(ids)


def has_tidy_letters(ids: str) -> bool:
    """Return whether some ids, written end to end, have no space, and no capital if any is an e-mail address."""
    return not any(mark in ids for mark in " \xa0\t") and ("@" not in ids or ids == ids.casefold())


def _renamed(coded: Coded, name: Any) -> Coded:
    renamed = Coded.of(list(map(name, coded.distinct)))
    merges = len(renamed.distinct) < len(coded.distinct)
    return Coded(renamed.distinct, renamed.codes.take(coded.codes) if merges else coded.codes)


def _name(cell: Any) -> Any:
    if isinstance(cell, str):
        text = cell.strip()
        return text[:-2] if _is_whole_as_float(text) else text
    if cell is None:
        return ""
    return cell if isinstance(cell, CellError) else Label().read(cell)


def _id(cell: Any) -> Any:
    if isinstance(cell, str):
        text = cell.strip()
        if text in MISSING:
            return ""
        if "@" in text:
            return text.casefold()
        return text[:-2] if _is_whole_as_float(text) else text
    if isinstance(cell, float) and cell % 1 == 0:
        return str(int(cell))
    if cell is None:
        return ""
    return cell if isinstance(cell, CellError) else str(cell)


def _is_whole_as_float(text: str) -> bool:
    """Return whether the text is like 12.0, as pandas writes the whole numbers of a column that has a blank."""
    return text.endswith(".0") and text[:-2].isdigit()
