"""Rows that a column such as Period marks as from before the test. They are left out, and adjusted for."""

import re
from collections.abc import Sequence

import numpy as np

from bayes_udf.analysis.experiment import conditions, headings
from bayes_udf.analysis.experiment.choices import Choices, Condition, Expected
from bayes_udf.analysis.experiment.dispersion import sampled_labels
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.rows import Rows, listed
from bayes_udf.analysis.experiment.users import NEARLY_ALL
from bayes_udf.analysis.groups import key
from bayes_udf.core.labels import Coded
from bayes_udf.core.numerics.arrays import Mask

_OF_THE_TEST = r"(?:[ _-]?(?:the )?(?:test|period|treatment|experiment|launch|campaign|intervention|pilot))*"
_BEFORE = re.compile(rf"(?:pre|before|baseline|prior){_OF_THE_TEST}")
_DURING = re.compile(r"(?:during|test|treatment|experiment|campaign|intervention|pilot)(?:[ _-]?period)?")
_AFTER = re.compile(rf"(?:post|after|cool[ _-]?down){_OF_THE_TEST}")
_NO = "0", "false", "no"
_MOST_PERIODS = 6


def with_period(rows: Rows, choices: Choices, doubts: Doubts) -> Choices:
    """Return the choices without the rows from before the test, and with the goal adjusted for them."""
    goal = choices.metrics[0]
    if goal.expected is not Expected.ANYTHING:
        return choices
    for name in filter(headings.says_period, rows.others(choices._replace(where=()).columns)):
        if choices.earlier is None:
            choices = _without_other_periods(rows, choices, name, doubts)
    if goal.before is None and choices.can_adjust_goal and _most_have_earlier_values(rows, choices):
        return choices.with_metric(0, before=goal.term.column)
    return choices


def _without_other_periods(rows: Rows, choices: Choices, name: str, doubts: Doubts) -> Choices:
    """Return the choices with a condition on that column, if it marks earlier rows and has no condition yet."""
    labels, is_flag = sampled_labels(rows, name), headings.says_after(name)
    before = tuple(label for label in labels if (label in _NO if is_flag else _BEFORE.fullmatch(label)))
    if not before or len(labels) > _MOST_PERIODS:
        return choices
    earlier = Condition(name, "=", before)
    kept = _later(rows, earlier) & _pass(rows, choices.where)
    if not _is_a_test(rows.labels(choices.variant), kept):
        return choices
    if is_flag and not _switches_once(rows, choices, earlier):
        return choices
    stated = [one for one in choices.where if key(one.column) == key(name)]
    if stated:
        are_wanted = (rows.meets(earlier) & _pass(rows, stated)).any()
        return choices if are_wanted else choices._replace(earlier=earlier)
    left = sampled_labels(rows, name, kept)
    during, after = (list(filter(words.fullmatch, left)) for words in (_DURING, _AFTER))
    if during and after:
        one, other = (choices.spell("where", f"{name}={own[0]}") for own in (during, after))
        doubts.ask(
            f"Which rows of {rows.called(name)} hold the outcome? For those of the test, {one}. "
            f"For those after it, {other}."
        )
    doubts.cautions.append(
        f"The rows with {listed(before)} in {rows.called(name)} were taken to be from before the test. "
        f"To count them, {choices.spell('where', conditions.met_by_all(rows, name))}."
    )
    return choices._replace(earlier=earlier, where=(*choices.where, Condition(name, "<>", before)))


def _pass(rows: Rows, where: Sequence[Condition]) -> Mask:
    return np.all([rows.passes(condition) for condition in where], axis=0)


def _later(rows: Rows, earlier: Condition) -> Mask:
    return rows.filled(earlier.column) & ~rows.meets(earlier)


def _is_a_test(variants: Coded, kept: Mask) -> bool:
    """Return whether a test is left. None is if the old variant has only the earlier rows, or if those were chosen."""
    seen = np.unique(variants.codes[kept])
    return seen.size > 1 or [variants.distinct[code] for code in seen] == [""]


def _most_have_earlier_values(rows: Rows, choices: Choices) -> bool:
    """Return whether most of the users with a later row have a value of the goal in an earlier one."""
    if not (choices.user and choices.earlier):
        return False
    ids, valued = rows.ids(choices.user), rows.filled(choices.metrics[0].term.column)
    early, late = (
        np.bincount(ids.codes[some], minlength=len(ids.distinct)) > 0
        for some in (rows.meets(choices.earlier) & valued, _later(rows, choices.earlier))
    )
    return bool(early[late].mean() > 0.5)


def _switches_once(rows: Rows, choices: Choices, earlier: Condition) -> bool:
    """Return whether nearly all users switch once between earlier and later rows. Else "post" may be what they did."""
    if not choices.user:
        return False
    owners, is_earlier = (
        part[rows.filled(earlier.column)] for part in (rows.ids(choices.user).codes, rows.meets(earlier))
    )
    order = np.argsort(owners, kind="stable")
    owners, is_earlier = owners[order], is_earlier[order]
    switches = np.bincount(owners[1:][(np.diff(owners) == 0) & np.diff(is_earlier)])
    return bool(np.count_nonzero(switches == 1) >= NEARLY_ALL * np.unique(owners).size)
