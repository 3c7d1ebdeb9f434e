"""A metric or a condition as a person writes it: a heading, event=purchase, mean(rating), or clicks / views."""

import re
from collections.abc import Callable, Iterator

from bayes_udf.analysis.experiment.choices import Condition, How, Term
from bayes_udf.analysis.experiment.headings import called
from bayes_udf.core.errors import VALUE, BayesError, require

IsHeading = Callable[[str], bool]
Products = list[tuple[int, list[str]]]

LONGEST = 500  # characters
_OPERATOR = re.compile(r"<>|!=|<=|>=|==|[=<>]")
_PLUS_OR_MINUS = re.compile(r" ([-+]) ")
_SYNONYMS = {"!=": "<>", "==": "="}
_CALL = re.compile(r"([a-z]+)([0-9]{1,3}(?:\.[0-9]+)?)? ?\((.+)\)", re.IGNORECASE | re.DOTALL)
_FUNCTIONS = {
    "count": How.COUNT,
    "sum": How.SUM,
    "first": How.FIRST,
    "last": How.LAST,
    "max": How.MAX,
    "mean": How.MEAN,
    "average": How.MEAN,
    "avg": How.MEAN,
    "median": How.PERCENTILE,
}
_IN_A_RATIO = (How.AS_FOUND, How.ANY, How.COUNT, How.SUM, How.FIRST, How.LAST, How.MAX)


def read_metric(text: str, is_heading: IsHeading) -> tuple[Term, Term | None]:
    """Return the metric's term, and its denominator if it is a ratio. A heading that matches the whole text wins."""
    readings = list(_metrics(text))
    known = (terms for terms in readings if all(is_heading(term.column) for term in terms))
    terms = next(known, None)
    if terms is None:  # the reading with the most parts names the column that is missing
        terms = max(
            readings, key=lambda own: sum(is_heading(t.column) + (t.how is not How.AS_FOUND) for t in own)
        )
    if len(terms) == 2:
        reason = f"In {called(text)}, neither side of the ratio can be a mean or a percentile."
        require(all(term.how in _IN_A_RATIO for term in terms), reason, VALUE)
    reason = f"In {called(text)}, the percentile must be above 0 and below 100."
    require(0 < terms[0].probability < 1, reason, VALUE)
    return terms[0], terms[1] if len(terms) == 2 else None


def read_condition(text: str, is_heading: IsHeading) -> Condition:
    """Return the condition in the text. Of several readings, it is the first whose column exists."""
    readings = list(_conditions(text))
    if not readings:
        raise BayesError(
            f"{called(text)} is no condition. Write one like country=DE, country=DE|AT, age>=18 or browser<>bot.",
            VALUE,
        )
    return next((condition for condition in readings if is_heading(condition.column)), readings[0])


def columns_in(text: str) -> set[str]:
    """Return every heading that the text could be about."""
    names = {term.column for terms in _metrics(text) for term in terms}
    return names.union(*(factors for name in names for _, factors in products_in(name)))


def products_in(name: str) -> Products:
    """Return the name as a sum of products of headings, each with its sign. An operator has a space on either side."""
    inside = name[1:-1] if name.startswith("(") and name.endswith(")") else name
    parts = ["+", *_PLUS_OR_MINUS.split(inside)]
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [
        (1 if sign == "+" else -1, [one.strip() for one in product.split(" * ")]) for sign, product in pairs
    ]


def _metrics(text: str) -> Iterator[tuple[Term, ...]]:
    """Yield every reading of the text, the likeliest first.

    A slash with no spaces may belong to a value, as in page=/cart.
    """
    require(len(text) <= LONGEST, f"{called(text)} is longer than {LONGEST} characters.", VALUE)
    text = text.strip()
    yield (Term(text),)
    yield from _ratios(text, " / ")
    yield from ((term,) for term in list(_terms(text))[1:] if not _is_two_conditions(term))
    yield from _ratios(text, "/")
    yield from ((term,) for term in _terms(text) if _is_two_conditions(term))


def _is_two_conditions(term: Term) -> bool:
    """Return whether it may be event=purchase/event=cart, read as one condition."""
    return term.condition is not None and any(re.search(r"/.*=", value) for value in term.condition.values)


def _ratios(text: str, slash: str) -> Iterator[tuple[Term, Term]]:
    for found in list(re.finditer(slash, text))[:4]:
        for above in _terms(text[: found.start()].strip()):
            yield from ((above, below) for below in _terms(text[found.end() :].strip()))


def _terms(text: str) -> Iterator[Term]:
    yield Term(text)
    if call := _CALL.fullmatch(text):
        name, inside = call[1].lower(), call[3].strip()
        if name == "p" and call[2]:
            yield Term(inside, How.PERCENTILE, probability=float(call[2]) / 100)
        elif name in _FUNCTIONS and not call[2]:
            yield Term(inside, _FUNCTIONS[name])
            if (how := _FUNCTIONS[name]) not in (How.SUM, How.PERCENTILE):
                yield from (Term(condition.column, how, condition) for condition in _conditions(inside))
            return
    yield from (Term(condition.column, How.ANY, condition) for condition in _conditions(text))


def _conditions(text: str) -> Iterator[Condition]:
    for found in list(_OPERATOR.finditer(text[:LONGEST]))[:4]:
        if column := text[: found.start()].strip():
            values = tuple(dict.fromkeys(map(_unquoted, text[found.end() :].split("|"))))
            yield Condition(column, _SYNONYMS.get(found[0], found[0]), values)


def _unquoted(value: str) -> str:
    value = value.strip()
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value
