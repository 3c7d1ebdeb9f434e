"""The one test of dispersion: whether units differ more than their rows would by chance.

If they do, the rows are not independent, and it is the units that must be counted. A unit may be a row of counts, or
the rows that share a value in a column that nobody named, such as a store.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice

import numpy as np
from scipy import special

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.choices import NONE, Choices
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.layout import Layout
from bayes_udf.analysis.experiment.rows import Rows, crossed
from bayes_udf.analysis.experiment.users import NEARLY_ALL
from bayes_udf.analysis.groups import key
from bayes_udf.core.labels import Coded
from bayes_udf.core.moments import sums
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask, quiet

BY_CHANCE = 0.01  # the p-value below which units differ, or stay within variants, beyond chance
_MANY_UNITS = 200  # from which a column may be the users whose repeated rows make the split look uneven
_MOST_CROSSED = 5  # columns of places and times that are tried together
_FEWEST_LIKELY = 10  # values; fewer are more often creatives or prices than units
_RUN = 20
_SCREENED = 20_000  # users on whom a column is tried before it is read whole


@quiet
def scatters(cells: Indices, totals: Floats, sizes: Floats, variances: Floats | None = None) -> bool:
    """Return whether the units of a cell differ beyond chance, by Pearson's χ² test that they share one mean.

    Each unit has a total in `totals`, over the number of rows in `sizes`.

    `variances` has that of one row for each cell. Without it, the rows are ones and zeros.
    """
    count = int(cells.max()) + 1
    means = sums(cells, count, totals) / sums(cells, count, sizes)
    variance = sizes * (means * (1 - means) if variances is None else variances).take(cells)
    used = variance > 0
    statistic = ((totals - sizes * means.take(cells))[used] ** 2 / variance[used]).sum()
    df = np.count_nonzero(used) - np.count_nonzero(sums(cells[used], count))
    return bool(df > 0 and special.chdtrc(df, statistic) < BY_CHANCE)


def doubt_larger_units(
    layout: Layout, choices: Choices, totals: Floats, sizes: Floats, variances: Floats | None, doubts: Doubts
) -> None:
    """Record a doubt for each column that could be the unit that was assigned, such as a store.

    That is a column whose repeats stay within one variant, and between whose values the goal differs beyond chance.

    It is never chosen unasked: a price or a creative looks the same. Each user has a total of the goal, over a
    size.
    """
    users, rows = layout.users, layout.users.rows
    others = rows.others(choices.columns)
    if not others:
        return
    order = np.flatnonzero(users.has_row & (sizes > 0))
    if not order.size:  # as for means with their SDs, which have no value for each user
        return

    assigning = rows.having(choices.variant)
    first_rows = users.first_rows if assigning is None else users.earliest(assigning, by_time=False)

    def by_row(some: Indices) -> Indices:
        return some[np.argsort(first_rows[some], kind="stable")]

    sample = by_row(screened(order))
    sampled = cache(lambda name: rows.ids_at(name, first_rows[sample]))

    def stays(names: tuple[str, ...]) -> bool:
        return stays_within_variants(crossed(list(map(sampled, names))), users.variants[sample])

    candidates = [(name,) for name in others if stays((name,))]
    for names in candidates or islice(filter(stays, _places_and_times(rows, choices)), 1):
        order = by_row(order)
        units = crossed([rows.ids_at(name, first_rows[order]) for name in names])
        named = units.filled
        own, count = order[named], len(users.names)
        pairs, codes = np.unique(units.codes[named] * count + users.variants[own], return_inverse=True)
        explains_split = layout.splits[-1].withholds_decision and not (users.columns or choices.trials)
        if (explains_split and len(units.distinct) >= _MANY_UNITS) or scatters(
            pairs % count,
            sums(codes, pairs.size, totals[own]),
            sums(codes, pairs.size, sizes[own]),
            variances,
        ):
            _doubt_unit(rows, choices, names, pairs.size, doubts)


def _places_and_times(rows: Rows, choices: Choices) -> Iterator[tuple[str, ...]]:
    """Yield the pairs, and then the triples, of columns that could name the units of a switchback test."""
    free = rows.others([choices.variant, *choices.measured])
    names = [name for name in free if headings.says_place_or_slot(name) and rows.having(name) is None]
    for size in (2, 3):
        yield from combinations(names[:_MOST_CROSSED], size)


def _doubt_unit(rows: Rows, choices: Choices, names: tuple[str, ...], count: int, doubts: Doubts) -> None:
    """Record the doubt, or ask outright.

    The rows of a switchback, or of a panel with earlier periods, cannot be users. And a unit that only some of the
    tables name cannot be tried, as the others were not joined to it.
    """
    doubts.users_are_known = False
    called, usual = " and ".join(map(rows.called, names)), choices.user[0] if choices.user else NONE
    answer = " and ".join(choices.spell("user", name) for name in names)
    question = (
        f"The rows that share a value in {called} are in one variant, and resemble each other. "
        f"If each was assigned as a whole, as a store is, {answer}. If not, {choices.spell('user', usual)}."
    )
    is_likely = count >= _FEWEST_LIKELY or headings.says_cluster(names[0])
    is_untried = rows.having(names[0]) is not None
    if len(names) > 1 or (choices.earlier and not choices.user) or (is_untried and is_likely):
        doubts.ask(question)
        return
    doubts.doubt(
        question,
        f"The values of {called} were not taken as the units that were assigned. If they were, {answer}: "
        "the intervals here are too narrow, though the decision is the same.",
        choices._replace(user=names),
        is_caution=headings.says_key(names[0]) or headings.says_cluster(names[0]),
    )


def screened(places: Indices) -> Indices:
    """Return short runs of them, spread evenly. Those have repeats whether or not the export is sorted by a column."""
    starts = np.arange(0, places.size, _RUN * -(-places.size // _SCREENED) or 1)
    chosen = (starts[:, None] + np.arange(_RUN)).ravel()
    return places[chosen[chosen < places.size]]


def sampled_labels(rows: Rows, heading: str, among: Mask | None = None) -> list[str]:
    """Return the keys of the different labels in a sample of those rows, or of all."""
    places = np.arange(rows.size) if among is None else np.flatnonzero(among)
    return list(dict.fromkeys(map(key, rows.ids_at(heading, screened(places)).distinct)))


def stays_within_variants(labels: Coded, variants: Indices) -> bool:
    """Return whether it is a column of labels or whole numbers whose repeats are nearly all in their first's
    variant.
    """
    named = labels.filled
    if named.mean() < NEARLY_ALL:
        return False
    codes, variants = labels.codes[named], variants[named]
    some_variant = np.zeros(len(labels.distinct), np.intp)
    some_variant[codes] = variants
    distinct = np.count_nonzero(np.bincount(codes))
    repeats = codes.size - distinct
    together = np.count_nonzero(some_variant[codes] == variants) - distinct
    by_chance = ((np.bincount(variants) / variants.size) ** 2).sum()
    beyond_chance = together > 0 and special.bdtrc(together - 1, repeats, by_chance) < BY_CHANCE
    # With a 95/5 split, nine repeats in ten are together by chance.
    nearly_all = repeats - together <= (1 - NEARLY_ALL) * (1 - by_chance) * 2 * repeats
    is_finer = distinct > variants.max() + 1  # else it only renames the variants
    return bool(
        is_finer
        and beyond_chance
        and nearly_all
        and not any(map(is_fraction, map(str, labels.distinct[:200])))
    )


def is_fraction(label: str) -> bool:
    whole, point, part = label.partition(".")
    return bool(point) and whole.lstrip("-").isdigit() and part.isdigit()
