"""Which group is the control, and the order of the rest, going by their names."""

import re
from collections.abc import Callable, Sequence
from os.path import commonprefix
from typing import Any

from bayes_udf.core.errors import VALUE, BayesError, Question, show

# In order of precedence. "Champion" and "test" are missing on purpose: teams use them both ways round.
_CONTROL_WORDS = (
    {"control", "ctrl", "ctl", "cntrl", "kontrolle", "kontroll", "kontrol", "kontrola"}
    | {"controle", "contrôle", "controllo"}
    | {"cont", "témoin", "kontrollgruppe", "контроль", "対照", "对照组", "대조군", "통제군", "対照群"},
    {"baseline", "base", "original", "orig", "current", "old", "existing", "default", "holdout", "reference"}
    | {"legacy", "incumbent", "untreated", "nottreated", "placebo", "psa", "off", "statusquo", "bau"}
    | {"sham", "tau", "usualcare", "standardcare", "standardofcare", "businessasusual"},
    {"none"},
)
_USUAL = _CONTROL_WORDS[1] - {"off"}  # which may also stand among other words; "10% off" is a discount
_IN_USE = {"current", "existing", "old", "original"}  # in brackets, as in "$29 (current)"
_FILLERS = {"variant", "variante", "variation", "var", "v", "group", "gruppe", "groupe", "grupo", "arm"}
_FILLERS |= {"version", "cell", "bucket", "page", "design", "experience", "the"}
_TREATED = {"new", "experiment", "experimental", "test", "treatment", "variant", "variation", "trial"}
# Abbreviations, each with the control first.
_SHORT_PAIRS = ("c", "t"), ("c", "e"), ("con", "exp"), ("con", "i"), ("con", "trt"), ("con", "test")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_BRACKETED = re.compile(r"(?:[(\[]| - (?=control$))(\w+)(?:[)\]]|$)")  # or set off by a dash
_STRAY = re.compile(
    r"|-+|\\n|\$multiple|[(<\[]?(?:n/?a|nan|null|nil|undefined|unknown|unassigned|missing|blank|empty|"
    r"not[ _](?:set|assigned|exposed|bucketed))[)>\]]?|\((?:none|other)\)"
)
_SHOWN = 6  # names quoted in a reason
_LONGEST = 120  # letters of such a name, which the user may have to type
_INITIALS = "o", "p"  # of old and placebo, beside N for new or A for active
_MOST_INITIALS = 6  # among more groups, O and P only carry on the alphabet
_LEAST_OPAQUE = 10**8  # from which a number is a platform's id, and says nothing of the variants' order
# As in "No e-mail", which may also be the idea under test.
_UNTREATED = {"no", "without", "manual", "standard", "classic", "regular", "normal", "generic", "traditional"}
_UNTREATED |= {"champion", "oude", "alt", "alte", "antiguo", "antigo", "ancien", "старый"} | _USUAL


class WhichControl(Question):
    """The question of which group is the control. With the `likeliest`, the other questions can be found too."""

    def __init__(self, reason: str, likeliest: Any) -> None:
        super().__init__(reason)
        self.likeliest = likeliest


def key(name: Any) -> Any:
    """Return a form of a group's name that ignores letter case, kinds of space, and whether 1 is text or a number."""
    return " ".join(show(name).split()).casefold()


def is_stray(label: Any, control: Any = None) -> bool:
    """Return whether the label says that a row has no variant, as NA does. "None" can name an untreated arm."""
    return isinstance(label, str) and bool(_STRAY.fullmatch(key(label))) and key(label) != key(control)


def is_control(name: Any) -> bool:
    """Return whether it is called control, baseline or the like."""
    return name is not None and _precedence(name) < len(_CONTROL_WORDS)


def serial(name: Any) -> int | None:
    """Return the place of a name that is only a letter or a number, as "B", 2 and "Variant 2" are. A is at 0."""
    words = _words(name)
    mark = words[0] if len(words) == 1 else key(name)
    if mark.isascii() and mark.isdigit() and len(mark) < 16:
        return int(mark)
    return ord(mark) - ord("a") if len(mark) == 1 and "a" <= mark <= "z" else None


def natural(name: Any) -> tuple[Any, ...]:
    """Return a key that sorts numbers by size, and "V2" before "V10"."""
    if isinstance(name, float):
        return ("", name)
    return tuple(float(part) if i % 2 else part for i, part in enumerate(re.split(r"([0-9]+)", key(name))))


def control_first(names: Sequence[Any], control: Any, spell: Callable[[str, str], str]) -> list[int]:
    """Return the positions of the names: the control's, then the rest sorted. If the control is not plain, ask.

    `spell` says how the host's user gives an argument a value.
    """
    order = sorted(range(len(names)), key=lambda i: natural(names[i]))
    first = _control([names[i] for i in order], control, spell)
    return [order.pop(first), *order]


def _control(names: list[Any], control: Any, spell: Callable[[str, str], str]) -> int:
    listed = ", ".join(show(name)[:_LONGEST] for name in names[:_SHOWN]) + ", ..." * (len(names) > _SHOWN)
    if control is not None:
        keys = list(map(key, names))
        if key(control) not in keys:
            raise BayesError(
                f'The control is "{show(control)[:_LONGEST]}", but the groups are {listed}.', VALUE
            )
        return keys.index(key(control))
    ranks = list(map(_precedence, names))
    if min(ranks) == len(_CONTROL_WORDS):
        # "Control Banner" and "Static (control)" are controls, but "Parental control" is not.
        marked = [[*_words(name)[:1], *_BRACKETED.findall(key(name))] for name in names]
        # So is "Original Page" beside "Treatment A", but "Original Recipe" beside "Spicy" is only likely to be.
        has_treated = any(_TREATED.intersection(_WORD.findall(key(name))[:1]) for name in names)
        starts = _CONTROL_WORDS[0] | (_USUAL if has_treated else set())
        starts |= set() if any("+" in key(name) for name in names) else {"baseline"}  # unlike "Baseline + ad"
        chosen = [not starts.isdisjoint(words) for words in marked]
        chosen = chosen if any(chosen) else [not _IN_USE.isdisjoint(words[1:]) for words in marked]
        ranks = [0 if one else len(_CONTROL_WORDS) for one in chosen]
    best = min(ranks)
    if ranks.count(best) == 1:
        return ranks.index(best)
    has_initial = len(names) <= _MOST_INITIALS and any(key(name) in _INITIALS for name in names)
    places = [place for place in map(serial, names) if place is not None]
    are_opaque = len(names) <= _MOST_INITIALS and min(places, default=0) >= _LEAST_OPAQUE
    if best == len(_CONTROL_WORDS) and len(places) == len(names) and not (has_initial or are_opaque):
        return places.index(min(places))
    marks = _differences(list(map(key, names)))
    # As in "Results - Control" beside "Results - Test".
    is_test = any(mark.rstrip(" 0123456789") in _TREATED for mark in marks)
    controls = [
        i for i, mark in enumerate(marks) if is_control(mark) and (is_test or " " not in key(names[i]))
    ]
    if len(controls) == 1:  # as in ab_control and ab_test
        return controls[0]
    for pair in _SHORT_PAIRS:
        if sorted(marks) == list(pair):
            return marks.index(pair[0])
    last_words = [_WORD.findall(key(name))[-1:] for name in names]
    ending = [i for i, last in enumerate(last_words) if _CONTROL_WORDS[0].intersection(last)]
    if len(ending) == 1 and any(map(_TREATED.intersection, last_words)):  # as in "1.0 SMS control"
        return ending[0]
    letters = list("abcdefgh"[: len(names)])
    if sorted(marks) == letters:  # as in "Layout A" and "Layout B"
        return marks.index("a")
    has_hint = any(is_control(word) and word != "off" for name in names for word in _words(name))
    for texts in (names, marks) if not has_hint else ():  # as in A_blue and B_green, or "Ad A - Static"
        initials = ["".join(_words(text)[:1]) for text in texts]
        if sorted(initials) == letters:
            return initials.index("a")
    likeliest = min(filter(_may_be_control, names), key=lambda name: "+" in key(name), default=names[0])
    answer = spell("control", show(likeliest)[:_LONGEST])
    raise WhichControl(
        f"Which group is the control? The groups are {listed}. If it is {show(likeliest)[:_LONGEST]}, {answer}.",
        likeliest,
    )


def _may_be_control(name: Any) -> bool:
    return not _UNTREATED.isdisjoint(_words(name)) or key(name) in _INITIALS


def _differences(names: list[str]) -> list[str]:
    """Return what is left of each without the start and the end that all share."""
    start = len(commonprefix(names))
    end = len(commonprefix([name[start:][::-1] for name in names]))
    return [name[start : len(name) - end] for name in names]


def _precedence(name: Any) -> int:
    """Return the first list of `_CONTROL_WORDS` that has the name, or the number of lists if none does."""
    word = "".join(word for word in _words(name) if not (word.isdigit() or len(word) == 1))
    if word == "off" and any(map(str.isdigit, key(name))):  # "10% off" is a discount
        return len(_CONTROL_WORDS)
    return next((i for i, words in enumerate(_CONTROL_WORDS) if word in words), len(_CONTROL_WORDS))


def _words(name: Any) -> list[str]:
    return [word for word in _WORD.findall(key(name)[:100]) if word not in _FILLERS]
