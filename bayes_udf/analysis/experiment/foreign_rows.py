"""Rows that may not belong with the rest: those of bots, those with 99999 for an amount, and other currencies."""

import re

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Choices, Condition, Expected, How
from bayes_udf.analysis.experiment.conditions import met_by_all
from bayes_udf.analysis.experiment.dispersion import screened
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.rows import Holds, Rows, listed
from bayes_udf.analysis.experiment.users import Users
from bayes_udf.analysis.groups import key
from bayes_udf.core.errors import show

_ROBOT = re.compile(r"(?<!cu)bot\b|spider|crawler|headless|python-|curl/")  # Cubot makes telephones
_YES = "1", "true", "yes"
_UNCONVERTED = 3  # the ratio of two currencies' median amounts from which they are in different units
_FEWEST_AMOUNTS = 10  # in a currency, for its median to say anything
_MOST_CURRENCIES = 200
_NINES = 9999, 99_999, 999_999, 9_999_999
_FAR_APART = 20  # times the largest of the other amounts


def doubt_bots(rows: Rows, choices: Choices, doubts: Doubts) -> None:
    """Record a doubt if a flag or a user agent marks some rows as those of bots."""
    for name in filter(headings.says_bots, rows.others(choices.columns)):
        labels = list(map(key, rows.ids_at(name, screened(np.arange(rows.size))).distinct))
        marks = {f"*{found[0]}*" for found in map(_ROBOT.search, labels) if found}
        if marks := marks | set(labels).intersection(_YES):
            values = tuple(sorted(marks))
            rows.relied_on.add(name)
            doubts.doubt(
                f"{rows.called(name)} marks some rows as those of bots. To leave them out, "
                f"{choices.spell('where', name + '<>' + '|'.join(values))}. "
                f"To keep them, {choices.spell('where', met_by_all(rows, name))}.",
                f"The bots that {rows.called(name)} marks were counted; without them the decision is the same.",
                choices._replace(where=(*choices.where, Condition(name, "<>", values))),
                is_caution=True,
            )


def _amounts(choices: Choices) -> list[str]:
    """Return the column of each metric that is read as numbers, and whose kind was not stated."""
    return [
        metric.term.column
        for metric in choices.metrics
        if metric.expected is Expected.ANYTHING
        and not (metric.term.condition or metric.term.how is How.COUNT)
    ]


def doubt_nines(users: Users, choices: Choices, doubts: Doubts) -> None:
    """Record a doubt if a value such as 99999 is far above the rest. It may be a code for a blank, or a time limit."""
    settled = {headings.heading_key(condition.column) for condition in choices.where}
    for column in () if choices.trials else dict.fromkeys(_amounts(choices)):
        values = users.numbers(column, Holds.AMOUNTS)
        high = np.fmax.reduce(values)
        if high not in _NINES or headings.heading_key(column) in settled:
            continue
        if 0 < _FAR_APART * values[values < high].max(initial=0) < high:
            said = f"{users.rows.called(column)} is {high:.0f} in some rows, far above all its other values."
            leave_out = choices.spell("where", f"{column}<>{high:.0f}")
            doubts.doubt(
                f"{said} If that is a code for no value, {leave_out}. "
                f"If it is real, {choices.spell('where', met_by_all(users.rows, column))}.",
                f"{said} They were counted, and the decision is the same without them. To leave them out, {leave_out}.",
                choices._replace(where=(*choices.where, Condition(column, "<>", (f"{high:.0f}",)))),
                is_caution=True,
            )


def ask_about_currencies(users: Users, choices: Choices, doubts: Doubts) -> None:
    """Ask about money whose usual size differs greatly by the currency in its row, as if it was not converted."""
    rows = users.rows
    amounts = list(filter(headings.is_unconverted, _amounts(choices)))
    for name in filter(headings.says_currency, rows.others(choices.columns)) if amounts else ():
        values = users.numbers(amounts[0], Holds.AMOUNTS)
        sample = screened(users.among(values > 0)[0])
        currencies = rows.ids_at(name, sample)
        used = np.flatnonzero(np.bincount(currencies.codes[currencies.filled]) >= _FEWEST_AMOUNTS)
        medians = [np.median(values[sample[currencies.codes == code]]) for code in used[:_MOST_CURRENCIES]]
        if medians and max(medians) > _UNCONVERTED * min(medians):
            names = [currencies.distinct[code] for code in used.tolist()]
            if any(headings.letters(amounts[0]).endswith(key(one)) for one in names):  # as revenue_chf does
                return
            doubts.ask(
                f"{rows.called(amounts[0])} seems to be in several currencies: {listed(names)}. To choose one, "
                f"{choices.spell('where', f'{name}={show(names[0])}')}. With a column or a table of rates, "
                f"{choices.spell('metric', f'{amounts[0]} * rate')} or the like. "
                f"If it is converted already, {choices.spell('where', met_by_all(rows, name))}."
            )
