"""Ids and variants that only stand in for a missing one, as 0 does for every guest of a shop."""

from typing import Any

import numpy as np

from bayes_udf.analysis.experiment.users import NEARLY_ALL
from bayes_udf.core.labels import Coded
from bayes_udf.core.numerics.arrays import Indices

_SAMPLED_ROWS = 50_000  # evenly spread
_FEWEST_IDS = 20  # among fewer, one may well be a store that is far larger than the rest
_FEWEST_ROWS = 10
_MANY_TIMES = 5  # as many rows as any other id has


def without_placeholder(ids: Coded, variants: Coded) -> tuple[Coded, Any]:
    """Return the ids with a blank for one that has far more rows than any other, in several variants; and that id.

    It is None if there is no such id. One very active user is not taken for it, as they stay in their variant.
    """
    step = -(-len(ids) // _SAMPLED_ROWS)
    codes, uses = np.unique(ids.codes[::step], return_counts=True)
    if codes.size < _FEWEST_IDS:
        return ids, None
    first, second, *_ = (place for place in np.argsort(-uses)[:3] if ids.distinct[codes[place]] != "")
    if uses[first] < max(_FEWEST_ROWS, _MANY_TIMES * uses[second]):
        return ids, None
    seen = variants.codes[::step][ids.codes[::step] == codes[first]]
    if sum(variants.distinct[code] != "" for code in np.unique(seen)) < 2:
        return ids, None
    labels = list(ids.distinct)
    placeholder, labels[codes[first]] = labels[codes[first]], ""
    merged = Coded.of(labels)
    return Coded(merged.distinct, merged.codes.take(ids.codes)), placeholder


def shared_variant(owners: Indices, variants: Indices, count: int) -> int | None:
    """Return the one variant without which hardly anyone would be in several, as when all begin in "pending".

    The arrays have each row's user and variant, and `count` is the number of variants.
    """
    users, seen = np.divmod(np.unique(owners * count + variants), count)
    several = np.bincount(users)
    uses = np.bincount(seen[several.take(users) == 2], minlength=count)
    shared = np.flatnonzero(uses >= NEARLY_ALL * np.count_nonzero(several > 1))
    return int(shared[0]) if shared.size == 1 else None
