"""Tables in which each variant has columns of its own, rearranged into a table for each variant.

Headings belong together if they differ as the variants' do: beside mean_c and mean_t, sd_c goes with sd_t.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from os.path import commonprefix

import numpy as np

from bayes_udf.analysis.experiment.choices import NONE, SKIP, How, Term
from bayes_udf.analysis.experiment.headings import called, heading_key
from bayes_udf.cells.reading import filled_columns, metric_text
from bayes_udf.cells.reading.measure_rows import column_of_measures, with_measures_as_columns
from bayes_udf.cells.reading.request import Request
from bayes_udf.cells.reading.sheet import RawTable, ReadColumn
from bayes_udf.cells.values import Cells, Coded, is_blank, listed
from bayes_udf.core.errors import VALUE, BayesError, Question, require, show
from bayes_udf.core.numerics.arrays import Indices

# The columns that arranging a table adds. The brackets keep them apart from any of its own.
VARIANT = "(variant)"
_TRIALS = "(trials)"
_MOST_OUTCOMES = 30  # rows of a table that counts the users with each
_FOOTER_ROWS = 5
_SUMMARY = re.compile(r"(?:grand total|average|avg|mean|median|sd|std\.? ?dev|stdev|min|max|count|n)[.:]?")
_NAMES_TOO = {"max", "min", "n"}  # which may be people
_NOTE = re.compile(r"\D*\b(?:total|rate|cvr|cr|ctr|lift|uplift|diff|difference|average)\b\D*|")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")

Words = tuple[str, ...]


def a_table_for_each_variant(
    tables: list[RawTable], request: Request, shown: str
) -> tuple[list[RawTable], Request]:
    """Return the rearranged tables, and the request in their terms. `shown` lists the headings.

    A variant's column may hold values, successes beside their trials, or counts by outcome.
    """
    variants, goal = request.variant, request.metrics[0].metric
    if names := column_of_measures(tables[0], request):
        stacked = [_measures_of(table, names, name, request) for table in tables for name in variants]
        return stacked, request._replace(variant=[VARIANT])
    term = metric_text.read_metric(goal, lambda name: bool(tables[0].find(name)))[0]
    are_counts = _counts_outcomes(tables[0], request, term)
    values = goal if term.how is How.AS_FOUND else term.column  # the heading that the variants' columns get
    if not (are_counts or request.trials) and (merged := _as_one_column(tables, request, values)):
        return merged
    reason = (
        f"Several columns of variants must each hold one variant's values, but {called(goal)} is a column of its own. "
        "To compare by two factors, name one as the variant and the other as a segment."
    )
    require(
        are_counts or not tables[0].find(goal) or heading_key(goal) in map(heading_key, variants),
        reason,
        VALUE,
    )
    arranged = []
    for table in tables:
        sets = _column_sets(table, request)
        trials = request.trials
        if len(trials) == 1:
            trials = sets.get(heading_key(trials[0]), trials)
        reason = (
            f"There are {len(variants)} columns of variants, so there must be as many of trials, or none."
        )
        require(len(trials) in (0, len(variants)), reason, VALUE)
        for name in (*variants, *trials):
            if not any(one.find(name) for one in ([table] if trials else tables)):
                raise BayesError(f"There is no column {called(name)}. {shown}", VALUE)
        sets |= {_TRIALS: variants} if are_counts else {values: variants}
        sets |= {_TRIALS: trials} if trials and not are_counts else {}
        if not are_counts:
            _require_own_columns(request, set(map(heading_key, sets)))
        for i, name in enumerate(variants):
            if not table.find(name):  # each file may have only its own variant's column
                continue
            columns = {heading: table.column(own[i]) for heading, own in sets.items()}
            columns[VARIANT] = table.constant(table.headings[table.find(name)[0]])
            own = table.with_columns(columns, [heading for own in sets.values() for heading in own])
            arranged.append(_top_rows(own, min(_length(table.column(name)), table.size - _footer(table))))
    counted = [_TRIALS] if request.trials or are_counts else []
    named = [name for name in request.user if heading_key(name) != NONE]
    first, *others = request.metrics
    if term.condition and not are_counts and "" not in term.condition.values:
        first = first._replace(blanks=first.blanks or SKIP)  # a blank is someone in another variant
    return arranged, request._replace(
        variant=[VARIANT],
        metrics=[first, *others],
        trials=counted,
        user=[*named, VARIANT] if named and not counted else [NONE],
        is_wide=True,
    )


def _as_one_column(
    tables: list[RawTable], request: Request, values: str
) -> tuple[list[RawTable], Request] | None:
    """Return the tables with one column of variants, if each row fills only one variant's column; otherwise None.

    `values` is the goal's heading. Unless the table has it, it is given to the variants' own columns.
    """
    variants, arranged = request.variant, []
    for table in tables:
        is_shared = bool(table.find(values)) and heading_key(values) not in map(heading_key, variants)
        chosen = filled_columns.chosen_columns(table, variants, may_be_flags=is_shared)
        if chosen is None:
            return None
        sets = _column_sets(table, request) | ({} if is_shared else {values: variants})
        columns = {name: filled_columns.merged_column(table, own, chosen) for name, own in sets.items()}
        columns[VARIANT] = filled_columns.variant_column(table, variants, chosen)
        arranged.append(
            table.with_columns(columns, [*variants, *(name for own in sets.values() for name in own)])
        )
    return arranged, request._replace(variant=[VARIANT])


def _measures_of(table: RawTable, names: str, variant: str, request: Request) -> RawTable:
    """Return one variant's part of a summary that has a row for each measure, labelled in the column `names`."""
    require(bool(table.find(variant)), f"There is no column {called(variant)}.", VALUE)
    wanted = request._replace(variant=[names]).mentioned
    columns = {
        "value": table.column(variant),
        VARIANT: table.constant(table.headings[table.find(variant)[0]]),
    }
    return table.with_columns(columns, [name for name in table.headings if heading_key(name) not in wanted])


def implied_columns(table: RawTable, request: Request) -> list[str]:
    """Return the headings that are read though the request does not name them."""
    if len(request.variant) < 2:
        return table.headings if with_measures_as_columns(table, request) is not table else []
    if names := column_of_measures(table, request):
        return [names]
    first = table.headings[:1] if _footer(table) else []
    return [*first, *(name for own in _column_sets(table, request).values() for name in own)]


def _footer(table: RawTable) -> int:
    """Return how many rows at the end are summaries such as Average, or rates under the total, by the first column."""
    cells = listed(table.columns[0](np.arange(max(table.size - _FOOTER_ROWS, 0), table.size)))
    last_first = [heading_key(cell) for cell in reversed(cells)]
    summaries = list(takewhile(_SUMMARY.fullmatch, last_first))
    notes = list(takewhile(_NOTE.fullmatch, last_first))
    under_total = notes.index("total") if "total" in notes and table.size > _FOOTER_ROWS else 0
    return max(under_total, 0 if _NAMES_TOO.issuperset(summaries) else len(summaries))


def _counts_outcomes(table: RawTable, request: Request, term: Term) -> bool:
    """Return whether the variants' columns count the users who had the outcome that each row names."""
    if heading_key(term.column) in map(heading_key, request.variant):
        return False
    is_a_scale = table.find(term.column) == [0] and table.size <= _MOST_OUTCOMES and not request.trials
    if table.find(term.column):
        is_marked = filled_columns.chosen_columns(table, request.variant, may_be_flags=True) is not None
        return (term.condition is not None or is_a_scale) and not (is_marked and table.size > _MOST_OUTCOMES)
    last = table.columns[0](np.array([table.size - 1]))[0] if 0 < table.size <= _MOST_OUTCOMES else None
    if (
        heading_key(last) == "grand total"
        and term.how is How.AS_FOUND
        and not (request.trials or request.day)
    ):
        first, label = table.headings[0], show(table.columns[0](np.array([table.size - 2]))[0])
        raise Question(
            f"This is a pivot table. If it counts the users with each value of {called(first)}, write the metric like "
            f"{first}={label}, or as {first} for the mean. If each row is one unit, write mean({term.column})."
        )
    return False


def _column_sets(table: RawTable, request: Request) -> dict[str, Sequence[str]]:
    """Return each variant's heading, for every name in the metrics or the trials that stands for a set of columns.

    That name is any heading of the set, or the words that they share.
    """
    marks = _differences(list(map(_words, request.variant))) if len(request.variant) > 1 else [()]
    by_words = {_words(name): name for name in table.headings}
    wanted = request._replace(variant=(), segments=(), day=(), user=(), where=()).mentioned
    sets: dict[str, Sequence[str]] = {}
    for words in by_words if all(marks) else ():
        for before, after in _around(words, marks[0]):
            own = [by_words.get((*before, *mark, *after), "") for mark in marks]
            if all(own):
                shared = [name for name in wanted if _words(name) == before + after and not table.find(name)]
                sets |= dict.fromkeys(wanted.intersection(map(heading_key, own)).union(shared), own)
    return sets


def _words(heading: str) -> Words:
    return tuple(word.lower() for word in _WORD.findall(heading[:200]))


def _differences(names: list[Words]) -> list[Words]:
    """Return what is left of each without the first and the last words that all share."""
    start = len(commonprefix(names))
    start = min(start, min(map(len, names)) - 1)  # "Brain" is all that tells it from "No Brain"
    end = len(commonprefix([name[start + 1 :][::-1] for name in names]))
    return [name[start : len(name) - end] for name in names]


def _around(words: Words, mark: Words) -> Iterator[tuple[Words, Words]]:
    places = (i for i in range(len(words)) if words[i : i + len(mark)] == mark)
    return ((words[:i], words[i + len(mark) :]) for i in places)


def _require_own_columns(request: Request, known: set[str]) -> None:
    """Refuse a metric whose column all the variants would share."""
    for name in (*(row.metric for row in request.metrics[1:]), *(row.sd for row in request.metrics)):
        if name and not known.intersection(map(heading_key, metric_text.columns_in(name))):
            raise BayesError(
                f"{called(name)} needs a column for each variant, with headings that differ as "
                f"{called(request.variant[0])} and {called(request.variant[1])} do.",
                VALUE,
            )


def _length(column: ReadColumn) -> int:
    """Return the rows down to the last that is filled, as one variant may have fewer than another."""
    coded = Coded.of(column(None))
    filled = np.array([not is_blank(cell) for cell in coded.distinct], bool).take(coded.codes)
    return int(np.flatnonzero(filled).max(initial=-1)) + 1


def _top_rows(table: RawTable, size: int) -> RawTable:
    def top(column: ReadColumn, rows: Indices | None) -> Cells:
        return column(np.arange(size) if rows is None else rows)

    return replace(table, size=size, columns=[partial(top, column) for column in table.columns])
