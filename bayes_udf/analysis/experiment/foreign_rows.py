"""Rows that may not belong with the rest: those of bots, those with 99999 for an amount, and other currencies."""

import re
from collections.abc import Iterator

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Choices, Condition, Expected, How, MetricChoice, Role
from bayes_udf.analysis.experiment.conditions import met_by_all
from bayes_udf.analysis.experiment.dispersion import sampled_labels, screened
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.rows import Holds, Rows, listed
from bayes_udf.analysis.experiment.users import Users
from bayes_udf.analysis.groups import key
from bayes_udf.core.numerics.arrays import Floats

_ROBOT = re.compile(r"(?<!cu)bot\b|spider|crawler|headless|python-|curl/")  # Cubot makes telephones
_YES = "1", "true", "yes", "y", "t"
_UNCONVERTED = 3  # the ratio of two currencies' median amounts from which they are in different units
_FEWEST_AMOUNTS = 10  # in a currency, for its median to say anything
_MOST_CURRENCIES = 200
_NINES = 9999, 99_999, 999_999, 9_999_999
_FAR_APART = 20  # times the largest of the other amounts
_ABSURD = 10_000  # the same, for a value that is not all nines, such as an id that was typed for an amount
_LARGEST_CODE = 1e15
_CAPPED_FROM = 1_000  # amounts, among which the usual cap takes out the largest


def doubt_bots(rows: Rows, choices: Choices, doubts: Doubts) -> None:
    """Record a doubt if a flag or a user agent marks some rows as those of bots."""
    for name in filter(headings.says_bots, rows.others(choices.columns)):
        labels = sampled_labels(rows, name)
        marks = {f"*{found[0]}*" for found in map(_ROBOT.search, labels) if found}
        if marks := marks | set(labels).intersection(_YES):
            without = Condition(name, "<>", tuple(sorted(marks)))
            rows.relied_on.add(name)
            doubts.doubt(
                f"{rows.called(name)} marks some rows as those of bots. To leave them out, "
                f"{choices.spell('where', without.text)}. "
                f"To keep them, {choices.spell('where', met_by_all(rows, name))}.",
                f"The bots that {rows.called(name)} marks were counted; without them the decision is the same.",
                choices._replace(where=(*choices.where, without)),
                is_caution=True,
            )


def _amounts(choices: Choices) -> Iterator[tuple[int, MetricChoice]]:
    """Yield each metric that is read as numbers, and whose kind was not stated, with its index."""
    for index, metric in enumerate(choices.metrics):
        if metric.expected is Expected.ANYTHING and not (
            metric.term.condition or metric.term.how is How.COUNT
        ):
            yield index, metric


def doubt_codes(users: Users, choices: Choices, doubts: Doubts) -> None:
    """Record a doubt if a value such as 99999 is far above the rest. It may stand for a blank, or be a time limit."""
    rows, spell = users.rows, choices.spell
    settled = {headings.heading_key(condition.column) for condition in choices.where}
    for index, metric in () if choices.trials else _amounts(choices):
        column = metric.term.column
        if column in choices.stated_codes or headings.heading_key(column) in settled:
            continue
        if (high := _far_above_the_rest(users.numbers(column, Holds.AMOUNTS))) is None:
            continue
        said = f"{rows.called(column)} has a value far above the rest. If that is a mistake or a code for no value"
        # A caution may be shared without the rows, so it quotes no user's own value.
        asked, shared = f"{high:.0f}", f"{high:.0f}" if high in _NINES else "VALUE"
        doubts.doubt(
            f"{said}, {spell('blanks', asked, metric.title)}. "
            f"If it is real, {spell('where', met_by_all(rows, column))}.",
            f"{said}, {spell('blanks', shared, metric.title)}. It was counted, which does not change the decision.",
            choices.with_metric(index, code=high),
            is_caution=True,
        )


def _far_above_the_rest(values: Floats) -> float | None:
    """Return the largest value if it is all nines and far above the others, or absurd among too few to be capped."""
    high = float(np.fmax.reduce(values))
    if not _NINES[0] <= high < _LARGEST_CODE or high % 1:
        return None
    others = values[(values > 0) & (values < high)]
    if others.size < _FEWEST_AMOUNTS or (high not in _NINES and others.size > _CAPPED_FROM):
        return None
    return high if (_FAR_APART if high in _NINES else _ABSURD) * others.max() < high else None


def ask_about_currencies(users: Users, choices: Choices, doubts: Doubts) -> None:
    """Ask about money whose usual size differs greatly by the currency in its row, as if it was not converted."""
    rows, spell = users.rows, choices.spell
    metric = next((one for _, one in _amounts(choices) if headings.is_unconverted(one.term.column)), None)
    if metric is None:
        return
    column = metric.term.column
    for name in filter(headings.says_currency, rows.others(choices.columns)):
        values = users.numbers(column, Holds.AMOUNTS)
        sample = screened(users.among(values > 0)[0])
        currencies = rows.ids_at(name, sample)
        used = np.flatnonzero(np.bincount(currencies.codes[currencies.filled]) >= _FEWEST_AMOUNTS)
        medians = [np.median(values[sample[currencies.codes == code]]) for code in used[:_MOST_CURRENCIES]]
        names = [currencies.distinct[code] for code in used.tolist()]
        is_named = any(headings.letters(column).endswith(key(one)) for one in names)  # as in revenue_chf
        if is_named or not medians or max(medians) <= _UNCONVERTED * min(medians):
            continue
        said = (
            f"{rows.called(column)} seems to be in several currencies: {listed(names)}. With a column or a table of "
            f"rates, {spell('metric', f'{column} * rate')} or the like."
        )
        rows.relied_on.add(name)
        if metric.role is Role.SECONDARY:
            doubts.cautions.append(said)
        else:
            doubts.ask(f"{said} If it is converted already, {spell('where', met_by_all(rows, name))}.")
