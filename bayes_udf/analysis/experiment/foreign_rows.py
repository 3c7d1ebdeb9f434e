"""Rows that do not belong with the rest, as a column that nobody chose shows: those of bots, or in other currencies."""

import re

import numpy as np

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Choices, Condition, Expected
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


def doubt_bots(rows: Rows, choices: Choices, doubts: Doubts) -> None:
    """Record a doubt if a flag or a user agent marks some rows as those of bots."""
    for name in filter(headings.says_bots, rows.others(choices.columns)):
        labels = list(map(key, rows.ids_at(name, screened(np.arange(rows.size))).distinct))
        marks = {f"*{found[0]}*" for found in map(_ROBOT.search, labels) if found}
        if marks := marks | set(labels).intersection(_YES):
            values = tuple(sorted(marks))
            doubts.doubt(
                f"{rows.called(name)} marks some rows as those of bots. To leave them out, "
                f"{choices.spell('where', name + '<>' + '|'.join(values))}. "
                f"To keep them, {choices.spell('where', met_by_all(rows, name))}.",
                f"The bots that {rows.called(name)} marks were counted; without them the decision is the same.",
                choices._replace(where=(*choices.where, Condition(name, "<>", values))),
                is_caution=True,
            )


def ask_about_currencies(users: Users, choices: Choices, doubts: Doubts) -> None:
    """Ask about money whose usual size differs greatly by the currency in its row, as if it was not converted."""
    rows = users.rows
    terms = (metric.term for metric in choices.metrics if metric.expected is Expected.ANYTHING)
    amounts = [term.column for term in terms if not term.condition and headings.is_unconverted(term.column)]
    for name in filter(headings.says_currency, rows.others(choices.columns)) if amounts else ():
        values = users.numbers(amounts[0], Holds.AMOUNTS)
        sample = screened(users.among(values > 0)[0])
        currencies = rows.ids_at(name, sample)
        used = np.flatnonzero(np.bincount(currencies.codes[currencies.filled]) >= _FEWEST_AMOUNTS)
        medians = [np.median(values[sample[currencies.codes == code]]) for code in used[:_MOST_CURRENCIES]]
        if medians and max(medians) > _UNCONVERTED * min(medians):
            names = [currencies.distinct[code] for code in used.tolist()]
            doubts.ask(
                f"{rows.called(amounts[0])} seems to be in several currencies: {listed(names)}. To choose one, "
                f"{choices.spell('where', f'{name}={show(names[0])}')}. With a column or a table of rates, "
                f"{choices.spell('metric', f'{amounts[0]} * rate')} or the like. "
                f"If it is converted already, {choices.spell('where', met_by_all(rows, name))}."
            )
