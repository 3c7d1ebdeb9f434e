"""Labels that name one variant: its several spellings, such as ctrl and Control, or two controls that are pooled."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from bayes_udf.analysis.experiment.choices import Choices, Condition
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.analysis.experiment.rows import Rows
from bayes_udf.analysis.groups import is_stray, key
from bayes_udf.core.errors import show
from bayes_udf.core.labels import Coded, quote
from bayes_udf.core.numerics.arrays import Indices

_MOST_LABELS = 20  # more are stores or products, whose names may well be alike
_SHORT = dict.fromkeys(("ctrl", "ctl", "cntrl"), "control") | dict.fromkeys(("treat", "trt"), "treatment")
_SHORT |= {"а": "a", "в": "b", "с": "c"}  # Cyrillic letters that look like the Latin ones
_OFTEN_MISTYPED = "control", "treatment", "variant"
_ALIKE = 0.85  # one wrong letter in seven
_PLAIN = re.compile(r"[^\W_]+(?:[ _-]?[^\W_]+){0,5}")  # with no sign, such as + or %, that could matter
_WORD = re.compile(r"[^\W\d_]+|\d+")
_A_CONTROL = re.compile(r"control(?: group| arm)?(?: (?:\d+|[a-z]))?")  # and no control_v2, which may be new
_EVEN = 1.25  # the most rows of one label, as a multiple of the fewest
_LONGEST = 40  # characters of a label whose spelling is looked at


def with_variants_merged(rows: Rows, choices: Choices, doubts: Doubts) -> Choices:
    """Give one label to the rows of each variant, and return the choices with the control under its new one."""
    labels = rows.labels(choices.variant)
    if not 2 < len(labels.distinct) <= _MOST_LABELS:
        return choices
    names, uses = list(labels.distinct), np.bincount(labels.codes, minlength=len(labels.distinct))
    for places in _spelt_alike(names, uses, choices):
        own = [names[i] for i in places]
        usual = names[max(places, key=lambda i: (key(names[i]) == key(choices.control), uses[i]))]
        doubts.notes.append(f"{_both(own)} were taken as one variant.")
        names = [usual if i in places else name for i, name in enumerate(names)]
        choices = choices._replace(where=tuple(_widened(one, own, choices) for one in choices.where))
    controls = _controls(list(dict.fromkeys(names)), choices)
    if len(controls) > 1 and choices.where:  # which may leave only one of them
        passing = labels.codes[np.all([rows.passes(one) for one in choices.where], axis=0)]
        controls = _controls(list(dict.fromkeys(names[code] for code in np.unique(passing))), choices)
    if len(controls) > 1:
        pooled = " and ".join(map(show, controls))
        doubts.notes.append(f"{_both(controls)} were pooled as the control.")
        names = [pooled if name in controls else name for name in names]
        choices = choices._replace(control=pooled, pooled_controls=len(controls))
    merged = Coded.of(names)
    if len(merged.distinct) < len(names):
        rows.relabel(choices.variant, Coded(merged.distinct, merged.codes.take(labels.codes)))
    return choices


def _spelt_alike(names: list[Any], uses: Indices, choices: Choices) -> list[list[int]]:
    """Return the positions of each variant's several spellings. `uses` are the labels' numbers of rows.

    Labels such as D-1 and D1 stay apart if only then is the split even, or if a condition tells them apart.
    """
    spellings = defaultdict(list)
    for place, name in enumerate(names):
        if not is_stray(name):
            spellings[_spelling(name)].append(place)
    groups = list(spellings.values())
    apart = np.array([uses[place] for places in groups for place in places])
    if len(groups) < 2 or (len(set(map(len, groups))) > 1 and apart.max() < _EVEN * apart.min()):
        return []

    def are_told_apart(own: list[Any]) -> bool:
        return any(_times_named(one, own, choices) > (one.operator == "=") for one in choices.where)

    return [places for places in groups if places[1:] and not are_told_apart([names[i] for i in places])]


def _times_named(condition: Condition, labels: list[Any], choices: Choices) -> int:
    """Return how many of those labels of variants the condition names."""
    is_on_variants = heading_key(condition.column) == heading_key(choices.variant)
    return is_on_variants * len(set(map(key, condition.values)).intersection(map(key, labels)))


def _widened(condition: Condition, spellings: list[Any], choices: Choices) -> Condition:
    """Return the condition with all the spellings of a variant, if it names one."""
    if not _times_named(condition, spellings, choices):
        return condition
    return condition._replace(values=(*condition.values, *map(show, spellings)))


def _spelling(name: Any) -> tuple[str, ...]:
    """Return a form of the label that is the same for variant_b and "Varient B", or for ctrl and control."""
    text = key(name)
    if len(text) > _LONGEST or not _PLAIN.fullmatch(text):
        return (text,)
    return tuple(_SHORT.get(word) or _mended(word) for word in _WORD.findall(text))


def _mended(word: str) -> str:
    found = get_close_matches(word, _OFTEN_MISTYPED, 1, _ALIKE)
    return found[0] if found and word[0] == found[0][0] and len(word) <= len(found[0]) else word


def _controls(names: Sequence[Any], choices: Choices) -> list[Any]:
    """Return the controls that were named, as in 246|247; or else such as control_1 and control_2."""
    if choices.control is None:
        found = [name for name in names if _A_CONTROL.fullmatch(" ".join(_spelling(name)))]
    else:
        given = list(map(key, show(choices.control).split("|")))
        found = [name for name in names if key(name) in given]
        found = found if len(found) == len(given) and key(choices.control) not in map(key, names) else []
    has_challenger = any(name not in found and not is_stray(name) for name in names)
    return sorted(found, key=key) if has_challenger else []


def _both(names: Sequence[Any]) -> str:
    return " and ".join(map(quote, names))
