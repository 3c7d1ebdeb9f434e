"""A trait of the users, such as their country, within which the traffic was split differently (Simpson's paradox).

Its values are then strata, as the days of a ramp are. Only a heading can say that no variant could have changed it.
"""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

import numpy as np

from bayes_udf.analysis.checks.changed_split import split_changed
from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import Choices
from bayes_udf.analysis.experiment.conditions import met_by_all
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.summary import Strata
from bayes_udf.analysis.experiment.users import NEARLY_ALL, Users
from bayes_udf.core.labels import Coded
from bayes_udf.core.moments import sums
from bayes_udf.core.numerics.arrays import Floats, Indices

# The p-value of an equal split within every value. It is strict, as several columns are tried.
_BY_CHANCE = 1e-4
_SCREENED = 50_000  # users, evenly spread, on whom a column is tried before it is read whole
_MOST_VALUES = 250
_MOST_STRATA = 20_000
_SHARED = 0.5  # the share of users whose value has every variant; with fewer, the trait itself was assigned


def within_an_uneven_trait(users: Users, choices: Choices, by_day: Strata) -> tuple[Strata, str | None]:
    """Return the days crossed with the first such trait, and its heading; or else the days, and None.

    One that a variant could have changed counts only if it is a segment, and the split had no plan.
    """
    segments = map(headings.heading_key, choices.segments if choices.shares(users.names) is None else ())
    named, free = set(segments), users.rows.others([choices.variant, *choices.measured])
    fixed = [name for name in free if headings.says_fixed_trait(name) or headings.heading_key(name) in named]
    for name, labels in _uneven_traits(users, choices, fixed, by_day):
        count = len(labels.distinct)
        codes = labels.codes if by_day.codes is None else by_day.codes * count + labels.codes
        if _sizes(codes, users.variants).all(axis=1).any():  # unlike a switchback's cities on each day
            return Strata(codes, (by_day.ends + 1) * count - 1, "stratum"), name
    return by_day, None


def doubt_changeable_traits(users: Users, choices: Choices, by_day: Strata, doubts: Doubts) -> None:
    """Record a doubt if the variants differ in a trait, such as the device, that they could have changed."""
    rows, spell = users.rows, choices.spell
    free = rows.others(choices._replace(segments=()).columns)
    for name, _ in _uneven_traits(users, choices, filterfalse(headings.says_fixed_trait, free), by_day):
        called = rows.called(name)
        doubts.doubt(
            f"The variants' users differ in {called}. If the split differed by it, {spell('shares', 'any')} and "
            f"{spell('segment', name)}, to compare within each of its values. "
            f"If the variant can change it, {spell('where', met_by_all(rows, name))}.",
            f"The variants' users differ in {called}. If the split differed by it, the lift is biased, "
            "though the decision is the same.",
            choices._replace(segments=(name,), shares=lambda names: None),
            is_caution=True,
        )
        return


def _uneven_traits(
    users: Users, choices: Choices, names: Iterable[str], by_day: Strata
) -> Iterator[tuple[str, Coded]]:
    """Yield those of the columns that are such traits, each with its value for every user."""
    if choices.trials or choices.sizes or users.are_clusters:
        return
    rows = users.rows
    for name in filter(headings.says_trait, names):
        if rows.having(name) is None and len(users) > _SCREENED:
            some = np.arange(0, len(users), len(users) // _SCREENED)
            some = some[np.argsort(users.first_rows[some])]
            if not _is_uneven(rows.ids_at(name, users.first_rows[some]), users.variants[some]):
                continue
        labels = users.trait(rows.ids([name]))
        if by_day.size * len(labels.distinct) <= _MOST_STRATA and _is_uneven(labels, users.variants):
            rows.relied_on.add(name)
            yield name, labels


def _is_uneven(labels: Coded, variants: Indices) -> bool:
    if len(labels.distinct) > _MOST_VALUES or labels.filled.mean() < NEARLY_ALL:
        return False
    sizes = _sizes(labels.codes, variants)
    return bool(sizes[sizes.all(axis=1)].sum() >= _SHARED * variants.size) and split_changed(
        sizes, _BY_CHANCE
    )


def _sizes(codes: Indices, variants: Indices) -> Floats:
    """Return the numbers of users, with a row for each code and a column for each variant."""
    count = int(variants.max()) + 1
    return sums(codes * count + variants, (int(codes.max()) + 1) * count).reshape(-1, count)
