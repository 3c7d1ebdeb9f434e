"""Matched sets: a person who has a value in every variant, a row that has one in each variant's column, or a pair."""

import numpy as np
from scipy import special

from bayes_udf.analysis.experiment.choices import Choices
from bayes_udf.analysis.experiment.headings import heading_key, says_pair
from bayes_udf.analysis.experiment.users import Users
from bayes_udf.core.moments import as_blocks, block_effects
from bayes_udf.core.numerics.arrays import Floats, Indices, quiet

_FEWEST_SETS = 10
# The p-value below which a set's values resemble each other. It is strict, as pairing narrows the interval.
_BY_CHANCE = 0.001
_SORTED = 0.1  # a column that rises, or falls, at fewer of its steps than this has been sorted


def possible_sets(users: Users, choices: Choices) -> Indices | None:
    """Return the set that each user may belong to, if the export's layout has any."""
    rows = users.rows
    others = [name for name in users.columns if heading_key(name) != heading_key(choices.variant)]
    if choices.sizes:
        return None
    if len(others) < len(users.columns) and others:
        return rows.ids(others).codes.take(users.first_rows)
    if not choices.is_wide or users.columns or len(rows.tables) != len(users.names):
        return _named_pairs(users, choices)
    return users.first_rows - rows.starts[rows.starts.searchsorted(users.first_rows, "right") - 1]


def _named_pairs(users: Users, choices: Choices) -> Indices | None:
    """Return each user's pair, if a column says so and no pair has two users of one variant."""
    for name in filter(says_pair, users.rows.others(choices.columns)):
        pairs = users.trait(users.rows.ids([name]))
        sets = np.where(pairs.filled, pairs.codes, len(pairs.distinct) + np.arange(len(users)))
        if np.unique(sets * len(users.names) + users.variants).size == len(users):
            users.rows.relied_on.add(name)
            return sets
    return None


@quiet
def are_matched(values: Floats, sets: Indices, variants: Indices, count: int) -> bool:
    """Return whether the sets differ beyond chance, by the F test for the blocks of a randomised block design.

    Columns that were each sorted would seem to, so they do not count.
    """
    table = values[as_blocks(sets, variants, count)]
    if len(table) < _FEWEST_SETS:
        return False
    steps = np.diff(table, axis=0)
    rises = (steps > 0).sum(axis=0) / (steps != 0).sum(axis=0)
    effects, by_chance = block_effects(table)
    p_value = special.fdtrc(len(table) - 1, (len(table) - 1) * (count - 1), effects @ effects / by_chance)
    return bool(p_value < _BY_CHANCE and (np.minimum(rises, 1 - rises) >= _SORTED).all())
