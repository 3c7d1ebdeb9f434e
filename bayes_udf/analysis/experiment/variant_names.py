"""Labels that name one variant: its several spellings, such as ctrl and Control, or two controls that are pooled."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from bayes_udf.analysis.experiment.choices import Choices
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.analysis.experiment.rows import Rows
from bayes_udf.analysis.groups import is_stray, key
from bayes_udf.core.errors import show
from bayes_udf.core.labels import Coded, quote

_MOST_LABELS = 20  # more are stores or products, whose names may well be alike
_SHORT = dict.fromkeys(("ctrl", "ctl", "cntrl"), "control") | dict.fromkeys(("treat", "trt"), "treatment")
_SHORT |= {"а": "a", "в": "b", "с": "c"}  # Cyrillic letters that look like the Latin ones
_OFTEN_MISTYPED = "control", "treatment", "variant"
_ALIKE = 0.85  # one wrong letter in seven
_PLAIN = re.compile(r"[^\W_]+(?:[ _-]?[^\W_]+){0,5}")  # with no sign, such as + or %, that could matter
_WORD = re.compile(r"[^\W\d_]+|\d+")
_LONGEST = 40  # characters of a label whose spelling is looked at


def with_variants_merged(rows: Rows, choices: Choices, doubts: Doubts) -> Choices:
    """Give one label to the rows of each variant, and return the choices with the control under its new one."""
    labels = rows.labels(choices.variant)
    if not 2 < len(labels.distinct) <= _MOST_LABELS:
        return choices
    names = list(labels.distinct)
    # A condition on the variant has already said which labels count.
    if heading_key(choices.variant) not in (heading_key(one.column) for one in choices.where):
        spellings = defaultdict(list)
        for place, name in enumerate(names):
            spellings[_spelling(name)].append(place)
        for places in (places for places in spellings.values() if len(places) > 1 < len(spellings)):
            uses = np.bincount(labels.codes)
            usual = names[max(places, key=lambda i: (key(names[i]) == key(choices.control), uses[i]))]
            doubts.notes.append(f"{_both([names[i] for i in places])} were taken as one variant.")
            names = [usual if i in places else name for i, name in enumerate(names)]
    if len(controls := _controls(list(dict.fromkeys(names)), choices)) > 1:
        pooled = " and ".join(map(show, controls))
        doubts.notes.append(f"{_both(controls)} were pooled as the control.")
        names = [pooled if name in controls else name for name in names]
        choices = choices._replace(control=pooled, pooled_controls=len(controls))
    merged = Coded.of(names)
    if len(merged.distinct) < len(names):
        rows.relabel(choices.variant, Coded(merged.distinct, merged.codes.take(labels.codes)))
    return choices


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
        found = [name for name in names if "control" in _spelling(name)]
        stems = {tuple(word for word in _spelling(name) if word.isalpha() and word[1:]) for name in found}
        found = found if len(stems) == 1 and not choices.where else []
    else:
        given = list(map(key, show(choices.control).split("|")))
        found = [name for name in names if key(name) in given]
        found = found if len(found) == len(given) and key(choices.control) not in map(key, names) else []
    has_challenger = any(name not in found and not is_stray(name) for name in names)
    return sorted(found, key=key) if has_challenger else []


def _both(names: Sequence[Any]) -> str:
    return " and ".join(map(quote, names))
