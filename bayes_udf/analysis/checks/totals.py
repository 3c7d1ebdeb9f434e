"""Totals among a table's rows: a total is not a group, a day or a variant.

A row is left out only if both its name and its numbers say that it is a total. If one does, it is asked about.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bayes_udf.analysis.checks.summed_rows import (
    Sums,
    equal,
    last_digits,
    rounded_sums,
    sums_of_all,
    sums_of_blocks,
    sums_rows_beside,
)
from bayes_udf.analysis.groups import key, serial
from bayes_udf.core.errors import VALUE, BayesError
from bayes_udf.core.labels import Coded, is_blank, ordinal, quote
from bayes_udf.core.moments import sums
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask

REAL = "(not a total)"  # in a label, settles it

# "Total Result" is what Calc's pivot tables write.
_NAMED = re.compile(r"(?:^|\s)(?:sub-?)?totals?:?$|^total result:?$", re.IGNORECASE)
_UNMISTAKABLE = re.compile(r"(?:(?:grand |sub-?)totals?|total result|totals):?|total:", re.IGNORECASE)
_PERHAPS = re.compile(
    r"tota[al]|gesamt|итог|всего|[合総总總小][計计]|합계|"
    r"\b(?:all[e]?|sum(?:m?[ae])?|somm[ae]|overall|combined|national|base|net|ytd|to date|"
    r"razem|celkem|toplam|yhteensä|összesen)\b",
    re.IGNORECASE,
)
_AVERAGE = re.compile(r"(?:average|avg|mean)\W*")
_SUMMARY = re.compile(
    r"(?:(?:sub-?)?total|overall|pooled|summary|combined|average|mean|all|[rf]e|(?:random|fixed|common)[ -]effects?)"
    r"(?: (?:model|estimate|effect|result|studies|groups))?(?: ?[(\[].*)?:?"
)
_SAME_MEAN = 0.1  # standard errors. A real day's mean comes so close to that of the others once in 18 times
_DIGITS = re.compile(r"\d+")
_LONGEST_STEP = 7  # between the numbers or dates of two rows in a series
_FOOTER_ROWS = 4  # under a total: an average, a median, a least and a greatest
MANY_ROWS = 10  # a group of one row, among groups of this many, is no group of users


def named_total(labels: Sequence[Any]) -> Mask | None:
    """Return which rows are labelled Total, Grand Total, North Total or the like, or None if none is."""
    named = [isinstance(label, str) and bool(_NAMED.search(label.strip()[-14:])) for label in labels]
    return np.array(named) if any(named) else None


def refuse_false_totals(counts: Floats, labels: Sequence[Any], named: Mask, kept: Mask, priors: bool) -> None:
    """Ask about a row that is named like a total but cannot be one, as the oil company Total is not.

    `counts` has a row for each label, and NaN where a cell holds no count. With `priors` it comes from
    posteriors, of which a total counts the prior once and the sum counts it for each row.
    """
    counts = counts[:, ~np.isnan(counts[kept]).any(axis=0)]
    rows = np.flatnonzero(named & ~np.isnan(counts).any(axis=1))
    own, others, places = counts[rows], counts[kept], kept.cumsum()[rows]
    at_end = (places == 0) | (places == len(others))
    lone = rows.size == 1 and key(labels[rows[0]]) == "total"  # then it is no subtotal
    if not counts.size:
        possible = at_end | (not lone)
    else:
        possible = equal(own, others.sum(axis=0)) | sums_rows_beside(own, others, places)
        for beside in (places - 1, places) if named.sum() > 1 else ():  # one subtotal may be of a single row
            possible |= equal(own, others[np.clip(beside, 0, len(others) - 1)])
        # The total of a longer list, of which these are the top few, is larger than their sum.
        possible |= at_end & _reaches(own, others[None], priors) & (len(others) > 1)
        if priors and len(others) > 1 and not lone:
            for first in (places - 2, places):
                pair = others[np.clip(first, 0, len(others) - 2)[:, None] + [0, 1]]
                possible |= (first >= 0) & (first <= len(others) - 2) & _reaches(own, pair, priors)
    for row in rows[~possible]:
        _require_unmistakable(labels[row])


def _reaches(totals: Floats, blocks: Floats, priors: bool) -> Mask:
    """Return whether each is at least the sum of its block. A prior is taken to be under half of the smallest row."""
    sizes = blocks.sum(axis=2)
    return totals.sum(axis=1) >= sizes.sum(axis=1) - priors * (sizes.shape[1] - 1) * sizes.min(axis=1) / 2


def refuse_average(counts: Floats, labels: Sequence[Any], named: Mask, kept: Mask) -> None:
    """Ask about a row under the last total if it is the average of the rows above that."""
    rows = np.flatnonzero(kept)
    last_total = np.flatnonzero(named)[-1]
    above, footer = rows[rows < last_total], rows[rows > last_total]
    for row in footer.tolist() if above.size > 1 and footer.size <= _FOOTER_ROWS else ():
        if _is_average(counts[row], counts[above]) and not _is_real(labels, row, above[-1]):
            raise _is_it_a_total(f"{quote(labels[row])} is the average of the rows above it", "row", "add")


def refuse_total(
    counts: Sequence[Floats], item: str, name: str = "labels", labels: Sequence[Any] | None = None
) -> None:
    """Ask whether a row is a total, if in each of `counts` it is the sum of others, too exactly for chance.

    `labels` come from the argument called `name`. One like "Sum" lowers the bar, and one that carries on a series,
    as C or Store 3 does, shows that its row is real.
    """
    if not len(counts) or len(counts[0]) < 3:
        return
    table = np.column_stack(counts)
    row = total_among(table, labels)
    if row is not None:
        label = labels[row] if labels else ""
        which = f"{item} {quote(label)}" if label != "" else f"{_ordinal(row, len(table))} {item}"
        raise _is_it_a_total(
            f"The {which} is the sum of others", item, "add" if labels else f"give {name}, and add"
        )
    if labels and _AVERAGE.fullmatch(key(labels[-1])) and _is_average(table[-1], table[:-1]):
        raise _is_it_a_total(f"{quote(labels[-1])} is the average of the rows above it", item, "add")


def refuse_total_of_means(means: Floats, sds: Floats, counts: Floats, labels: Sequence[Any] | None) -> None:
    """Ask whether the last row is a total, if it has the count of all the other days and their mean too."""
    refuse_total([counts], "day", "days", labels)
    if counts.size < 3 or not 0 < counts[-1] == counts[:-1].sum() or (labels and _is_real(labels, -1, -2)):
        return
    slack = max(last_digits(means[:, None])[0], _SAME_MEAN * sds[-1] / np.sqrt(counts[-1]))
    if abs(means[-1] - means[:-1] @ counts[:-1] / counts[-1]) <= slack:
        finding = "The last row has the count and the mean of all the others"
        raise _is_it_a_total(finding, "day", "add" if labels else "give days, and add")


def refuse_summary(labels: Sequence[Any] | None) -> None:
    """Ask about a row that is named like the summary of a meta-analysis. Among estimates, only a name can show it."""
    for label in labels or ():
        if _SUMMARY.fullmatch(key(label)) and REAL not in key(label):
            raise _is_it_a_total(f"{quote(label)} is named like a summary of the other rows", "group", "add")


def refuse_total_row(counts: Sequence[Floats], codes: Indices, place: Callable[[int], str]) -> None:
    """In an export, ask about a row that sums the rows of its own group beside it, as a week's total does."""
    order = np.argsort(codes, kind="stable")
    found = sums_of_blocks(np.column_stack(counts)[order])
    if found.beyond_chance(order.size):
        raise BayesError(
            f"{place(int(order[found.rows[found.chances.argmin()]]))} is the sum of its group's rows beside it. "
            "Is it a total? If so, leave it out. If it is a real row, move it away from them.",
            VALUE,
        )


def total_rows(labels: Coded, numbers: Sequence[Floats], among: Mask) -> Mask | None:
    """Return the rows of an export that are totals by their label and their numbers, or None if there are none."""
    names = labels.distinct
    named = named_total(names)
    if named is None:
        return None
    codes = labels.codes[among]
    size = sums(codes, len(names))
    others = np.flatnonzero(~named & (size > 0) & ~np.array(list(map(is_blank, names)))).tolist()
    if not others:
        return None
    counts = np.column_stack([sums(codes, len(names), np.nan_to_num(column[among])) for column in numbers])
    whole, usual = counts[others].sum(axis=0), np.median(size[others])
    by_name = {key(names[i]): counts[i] for i in others}
    for i in np.flatnonzero(named & (size > 0)).tolist():
        own, stem = counts[i], key(names[i]).rpartition(" ")[0]
        if (
            stem
            and stem not in by_name
            and size[i] >= MANY_ROWS
            and not _UNMISTAKABLE.fullmatch(key(names[i]))
        ):
            named[i] = False  # a group like any other, such as "Show order total"
        elif not equal(own[own != 0], by_name.get(stem, whole)[own != 0]):  # it may sum only some columns
            heads_a_longer_list = i in codes[[0, -1]] and (own >= whole).all()
            if size[i] > 1 or not (usual >= MANY_ROWS or heads_a_longer_list):
                _require_unmistakable(names[i])
    return named.take(labels.codes)


def ends_in_total(numbers: Sequence[Floats], rows: Indices) -> bool:
    """Return whether the last of an export's rows sums many above it, as the total row of an Excel table does.

    This is for a row with no group, which is no data in any case: it is either left out or an error.
    """
    own = np.array([column[rows[-1]] for column in numbers])
    if rows.size <= MANY_ROWS or np.isnan(own).all():
        return False
    above = np.nan_to_num([column[rows[:-1]] for column in numbers])[~np.isnan(own)]
    own = own[~np.isnan(own)]
    return bool(equal(own, above.sum(axis=1)) and (own > above.max(axis=1)).all())


def total_among(counts: Floats, labels: Sequence[Any] | None) -> int | None:
    """Return the row that is the sum of others, too exactly for chance, if one is."""
    is_hinted = bool(labels and _PERHAPS.search(str(labels[-1])))
    for found, tries in (
        (sums_of_all(counts, bool(labels)), 1),
        (sums_of_blocks(counts), len(counts)),
        (rounded_sums(counts, is_hinted), 1),
    ):
        if labels and found.rows.size:
            rows = found.rows.tolist()
            real = np.array([_is_real(labels, row, row - 1 if row else 1) for row in rows])
            hinted = np.array([bool(_PERHAPS.search(str(labels[row]))) for row in rows])
            found = Sums(found.rows[~real], (found.chances * ~hinted)[~real])
        if found.beyond_chance(tries):
            return int(found.rows[found.chances.argmin()])
    return None


def _is_real(labels: Sequence[Any], row: int, neighbour: int) -> bool:
    """Return whether its label says so, or carries on from its neighbour's, as a letter, a number or a date does."""
    own, other = key(labels[row]), key(labels[neighbour])
    places = serial(labels[row]), serial(labels[neighbour])
    if places[0] is not None and places[1] is not None:
        return abs(places[0] - places[1]) <= _LONGEST_STEP
    return REAL in own or (bool(_DIGITS.search(own)) and _DIGITS.sub("0", own) == _DIGITS.sub("0", other))


def _is_average(own: Floats, others: Floats) -> bool:
    gaps = abs(own - others.mean(axis=0))  # an average may have been rounded to whole numbers
    return bool((gaps <= 0.5).any() and not (gaps > 0.5).any())


def _is_it_a_total(finding: str, item: str, how: str) -> BayesError:
    return BayesError(
        f"{finding}. Is it a total? If so, leave it out of the range or name it Grand Total. "
        f'If it is a real {item}, {how} "{REAL}" to its label.',
        VALUE,
    )


def _require_unmistakable(label: str) -> None:
    if not _UNMISTAKABLE.fullmatch(label.strip()):
        raise BayesError(
            f"{quote(label)} is named like a total, but is not the sum of the rows beside it. If it is a total, "
            f'leave it out of the range or name it Grand Total. If it is real, add "{REAL}" to its name.',
            VALUE,
        )


def _ordinal(row: int, count: int) -> str:
    if row in (0, count - 1):
        return "last" if row else "first"
    return ordinal(str(row + 1))
