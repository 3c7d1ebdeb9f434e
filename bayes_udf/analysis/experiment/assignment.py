"""This module turns rows into users: who was in which variant, since when, and which of their rows count."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bayes_udf.analysis.experiment import conditions, headings, joins
from bayes_udf.analysis.experiment.choices import NONE, Choices, Expected
from bayes_udf.analysis.experiment.placeholders import shared_variant, without_placeholder
from bayes_udf.analysis.experiment.rows import Rows, listed
from bayes_udf.analysis.experiment.users import NEARLY_ALL, NOBODY, Fate, Users, whose_vary
from bayes_udf.analysis.groups import control_first, is_control, is_stray, key
from bayes_udf.core.errors import NA, VALUE, Question, require, show
from bayes_udf.core.labels import Coded, quote
from bayes_udf.core.limits import MAX_COUNT, MAX_GROUPS
from bayes_udf.core.numerics.arrays import Floats, Indices, Mask
from bayes_udf.core.times import Times

MOST_ADDED_USERS = 50_000_000  # each takes an element of several arrays, so more would fill the memory
_FEW_UNDATED = 0.01  # the share of users who may lack a date and be left out; more are refused
_FEW_REPEATED = 0.01  # the share of users whose rows may be there twice by mistake
_ZONES_APART = 0.5  # days
_PILED_UP = 3  # times as many rows in those hours before the entry as in as many hours a day before it
_FEWEST_PILED = 20
_FLAGS = ("0", "1"), ("false", "true"), ("no", "yes")  # each with the control's label first


def users_of(rows: Rows, choices: Choices, place_mixed: int | None = None) -> Users:
    """Return the users of the test, each with a variant and a time of entry, after the conditions are applied.

    A user who was seen in several variants keeps the first. If that is not known, the user is left out, unless
    `place_mixed` puts them in the first (0) or the last (1) of their variants by name.
    """
    fates: Counter[Fate] = Counter()
    times = rows.times(choices.day) if choices.day else None
    labels, row_variants = _variants_of_rows(rows, choices)
    of_the_test = conditions.choosing_the_test(rows, choices)
    counted = conditions.rows_of_the_test(rows, choices, of_the_test, fates)
    if counted is not None:
        row_variants = np.where(counted, row_variants, NOBODY)
    joins.require_joined(rows, choices)
    placeholder = None
    if choices.user:
        ids, placeholder = without_placeholder(rows.ids(choices.user), rows.labels(choices.variant))
        of_row, size = _identified(ids, row_variants, fates)
        row_variants = conditions.without_unwanted_labels(rows, choices, of_row, row_variants)
        reading = "seen", choices.user, *of_the_test
        seen = rows.once(reading, lambda: _seen(of_row, size, row_variants, len(labels)))
        variants, entry, mixed = _assigned(seen, len(labels), times)
    else:
        of_row, variants, mixed = None, row_variants, None
        entry = None if times is None else times.values
    are_dated = [
        any(map(table.has, choices.day or ())) for table in rows.tables if table.has(choices.variant)
    ]
    if (
        entry is not None
        and not all(are_dated)
        and (not any(are_dated) or choices.user and np.isnan(entry[variants >= 0]).any())
    ):
        entry = None  # the dates of orders or events, which some users lack, give only the length of the test
    users = Users(
        rows, labels, variants, of_row, counted, times, entry, choices.user or (), fates, placeholder
    )
    kept = variants >= 0
    _count_rows_with_no_variant(users, choices, kept)
    wanted = np.ones(kept.size, bool)
    for condition in choices.where:
        if condition not in of_the_test and not condition.is_met_by_all:
            wanted &= conditions.users_who_stay(users, choices, condition, row_variants >= 0)
    fates[Fate.UNWANTED_USERS] = int(np.count_nonzero(kept & ~wanted))
    kept &= wanted
    if entry is not None and choices.metrics[0].expected is Expected.ANYTHING:
        undated = kept & np.isnan(entry)
        if 0 < np.count_nonzero(undated) <= _FEW_UNDATED * np.count_nonzero(kept):
            fates[Fate.NO_DATE], kept = int(np.count_nonzero(undated)), kept & ~undated
    if mixed is not None:
        users.shared_variant = None if mixed.shared is None else labels[mixed.shared]
        fates[Fate.KEPT_FIRST] = int(np.count_nonzero(kept & mixed.resolved))
        fates[Fate.IN_SEVERAL] = int(np.count_nonzero(kept[mixed.unresolved]))
        if place_mixed is None:
            _require_some_unmixed(users, choices, kept)
            kept[mixed.unresolved] = False
        else:
            variants[mixed.unresolved] = mixed.extremes[place_mixed]
    users = _in_order(_only(users, kept), choices)
    _leave_out_rows_before_entry(users, choices, row_variants)
    return _with_absent_users(users, choices) if choices.sizes else users


def _variants_of_rows(rows: Rows, choices: Choices) -> tuple[list[Any], Indices]:
    """Return the distinct labels of the variant column, and each row's position among them, or NOBODY.

    Labels such as NA or (not set) are no variant, so long as two others remain.
    """
    labels = rows.labels(choices.variant)
    names, called = list(labels.distinct), rows.called(choices.variant)
    too_many = f"{called} has {len(names):,} different labels, such as {quote(names[0])}; the limit is {MAX_GROUPS:,}."
    require(len(names) <= MAX_GROUPS, "{reason} Is it the right column?", reason=too_many)
    require(names != [""], f"{called} is blank in every row.", NA)
    stray = np.array([is_stray(name, choices.control) for name in names])
    # Beside a control, a feature flag is false for those who are outside the test.
    if "true" not in map(key, names) and any(map(is_control, names)):
        stray |= [key(name) == "false" != key(choices.control) for name in names]
    if np.count_nonzero(~stray) < 2:
        stray = np.array([name == "" for name in names])
    if not stray.any():
        return names, labels.codes
    variants = np.where(stray, NOBODY, np.arange(len(names))).take(labels.codes)
    if "" in names and not (choices.user or conditions.lists_variants(choices)):
        # A label that stands once for a block of rows, as in a pivot table, is not a reason to drop the block.
        blank, uses = labels.codes == names.index(""), np.bincount(labels.codes, minlength=len(names))
        labels_stand_once = (uses[~stray] == 1).all() or np.count_nonzero(~stray) < 2
        if labels_stand_once and rows.having(choices.variant) is None:
            rows.require(
                ~blank,
                f"{called} is blank beside a value. Fill it in or, if this is a total, leave the row out.",
            )
    return names, variants


def _identified(ids: Coded, variants: Indices, fates: Counter[Fate]) -> tuple[Indices, int]:
    """Return each row's user, and the number of users.

    A row with no id is a user of its own only if hardly any other user has two.
    """
    size = len(ids.distinct)
    if "" not in ids.distinct:
        return ids.codes, size
    blank, has_variant = ids.codes == ids.distinct.index(""), variants >= 0
    of_row = np.where(blank, NOBODY, ids.codes)
    uses = np.bincount(of_row[has_variant & ~blank])
    if np.count_nonzero(uses > 1) <= _FEW_REPEATED * np.count_nonzero(uses):
        anonymous = np.flatnonzero(blank & has_variant)
        of_row[anonymous], size = size + np.arange(anonymous.size), size + anonymous.size
    fates[Fate.NO_USER] = int(np.count_nonzero(of_row < 0))
    return of_row, size


@dataclass
class _Mixed:
    """The users who were seen in several variants."""

    resolved: Mask  # for every user: whether they are one of these, and their first variant is known
    unresolved: Indices
    extremes: tuple[Indices, Indices]  # for the unresolved, the first and the last of their variants, by name
    shared: int | None  # the variant that nearly all of them have beside one other


class _Seen(NamedTuple):
    """Who was seen in which variant, in the rows that have both a user and a variant."""

    rows: Mask | slice
    owners: Indices  # of those rows
    variants: Indices  # of those rows
    some_variant: Indices  # for every user, or NOBODY
    is_mixed: Mask  # for every user: whether they were seen in several


def _seen(of_row: Indices, size: int, row_variants: Indices, labels: int) -> _Seen:
    rows = (of_row >= 0) & (row_variants >= 0) if min(of_row.min(), row_variants.min()) < 0 else slice(None)
    owners, variants = of_row[rows], row_variants[rows]
    some_variant = np.full(size, NOBODY, np.int8 if labels < 128 else np.intp)
    is_mixed = whose_vary(owners, variants, some_variant)
    return _Seen(rows, owners, variants, some_variant.astype(np.intp), is_mixed)


def _assigned(
    sightings: _Seen, labels: int, times: Times | None
) -> tuple[Indices, Floats | None, _Mixed | None]:
    """Return each user's variant and time of entry, and the users who were seen in several variants."""
    rows, owners, seen, some_variant, is_mixed = sightings
    when, size = None if times is None else times.values[rows], is_mixed.size
    assigned, entry = some_variant.copy(), None
    if when is not None:
        entry = np.full(size, np.nan)
        np.fmin.at(entry, owners, when)
    if not is_mixed.any():
        return assigned, entry, None
    deciding = np.flatnonzero(is_mixed.take(owners))
    shared = shared_variant(owners[deciding], seen[deciding], labels) if labels > 2 else None
    if when is not None and entry is not None:
        deciding = deciding[~(when[deciding] > entry[owners[deciding]])]
    lowest, highest = np.full(size, labels), np.full(size, NOBODY)
    np.minimum.at(lowest, owners[deciding], seen[deciding])
    np.maximum.at(highest, owners[deciding], seen[deciding])
    assigned[is_mixed] = lowest[is_mixed]
    unresolved = np.flatnonzero(lowest < highest)
    extremes = lowest[unresolved], highest[unresolved]
    return assigned, entry, _Mixed(lowest == highest, unresolved, extremes, shared)


def about_shared_variant(users: Users, choices: Choices) -> str:
    """Say how to leave out the label that puts users in several variants, if one does."""
    if users.shared_variant is None or choices.metrics[0].expected is not Expected.ANYTHING:
        return ""
    without = choices.spell("where", f"{choices.variant}<>{show(users.shared_variant)}")
    return f"Nearly all who are in several variants have {quote(users.shared_variant)}. If it is no variant, {without}."


def _require_some_unmixed(users: Users, choices: Choices, kept: Mask) -> None:
    if 0 < np.count_nonzero(kept) == users.fates[Fate.IN_SEVERAL]:
        raise Question(
            about_shared_variant(users, choices)
            or f"Every value of {users.rows.called(users.columns[0])} is in several variants. If each was meant to "
            f"have them all, or its parts were assigned as wholes, {choices.spell('user', choices.variant)} "
            f"as well as that column. If each row was, {choices.spell('user', NONE)}."
        )


def _count_rows_with_no_variant(users: Users, choices: Choices, has_variant: Mask) -> None:
    if has_variant.all():
        return
    rows = users.rows
    lost = ~has_variant if users.of_row is None else np.append(~has_variant, False).take(users.of_row)
    users.fates[Fate.NO_VARIANT] = int(
        np.count_nonzero(lost if users.counted is None else lost & users.counted)
    )
    for table, start in zip(rows.tables, rows.starts.tolist(), strict=False):
        if not table.has(choices.variant) and lost[start : start + len(table)].all():
            which = " or ".join(map(rows.called, users.columns))
            reason = (
                f"Nobody in this table has a variant in another. Does {which} name the same users in both?"
            )
            rows.require(np.arange(rows.size) != start, reason)


def _only(users: Users, kept: Mask) -> Users:
    """Return the users who are `kept`, numbered afresh."""
    if kept.all():
        return users
    require(kept.any(), "No user is left: none has one variant and meets every condition.", NA)
    places = np.append(np.where(kept, kept.cumsum() - 1, NOBODY), NOBODY)
    of_row = places[:-1] if users.of_row is None else places.take(users.of_row)
    entry = None if users.entry is None else users.entry[kept]
    return replace(users, variants=users.variants[kept], of_row=of_row, entry=entry)


def _in_order(users: Users, choices: Choices) -> Users:
    """Return the users with their variants in order: the control first, the rest sorted, and the empty ones gone."""
    used = list(range(len(users.names)))
    if users.of_row is not None:
        used = np.flatnonzero(np.bincount(users.variants)).tolist()
    names = [users.names[i] for i in used]
    control = choices.control
    if control is None and choices.metrics[0].expected is Expected.ANYTHING:  # else the heading is not known
        control = _flagged_control(names, choices.variant)
    order = [used[i] for i in control_first(names, control, choices.spell)]
    if order == list(range(len(users.names))):
        return users
    places = np.zeros(len(users.names), np.intp)
    places[order] = np.arange(len(order))
    return replace(users, names=[users.names[i] for i in order], variants=places.take(users.variants))


def _flagged_control(names: list[Any], heading: str) -> Any:
    """Return the control's label if the variants are a flag, such as no and yes, and otherwise None.

    Under a heading such as "treated" the control is no. Under "is_control" it is yes.
    """
    for pair in _FLAGS:
        if sorted(map(key, names)) == list(pair):
            return pair[headings.says_control(heading)]
    return None


def _leave_out_rows_before_entry(users: Users, choices: Choices, row_variants: Indices) -> None:
    """Stop counting the rows, such as orders, that are dated before their user entered the test."""
    rows, entry = users.rows, users.entry
    if users.times is None or entry is None:
        return
    if np.isnan(entry).any():
        undated = (
            np.isnan(entry) if users.of_row is None else np.append(np.isnan(entry), False).take(users.of_row)
        )
        day = rows.called(choices.day[0] if choices.day else "")
        advice = "Fill it in or, if this is a total, leave the row out."
        if choices.metrics[0].expected is Expected.ANYTHING:
            advice += f" To do without dates, {choices.spell('day', NONE)}."
        rows.require(~(undated & (row_variants >= 0)), f"{day} is blank beside a value. {advice}")
    if not users.columns or users.of_row is None or row_variants.min() >= 0:
        return
    others = np.flatnonzero((row_variants < 0) & (users.of_row >= 0))
    when, since = users.times.values[others], entry[users.of_row[others]]
    # A bare date may be any time that day.
    early = others[when < np.where(when % 1 == 0, np.floor(since), since)]
    if early.size:
        users.counted = np.ones(rows.size, bool) if users.counted is None else users.counted.copy()
        users.fates[Fate.BEFORE_ENTRY] = int(np.count_nonzero(users.counted[early]))
        users.counted[early] = False
        gaps = entry[users.of_row[early]] - users.times.values[early]
        users.fates[Fate.HOURS_BEFORE] = _piled_up_before_entry(gaps, others.size)


def _piled_up_before_entry(gaps: Floats, rows: int) -> int:
    """Return how many rows came only hours before their user's entry, if that suggests two time zones, or else 0.

    `gaps` are the days by which some of the `rows` were early.
    """
    just, long = int(np.sum(gaps < _ZONES_APART)), int(np.sum(abs(gaps - 1) < _ZONES_APART / 2))
    return just if just > max(_PILED_UP * long, (1 - NEARLY_ALL) * rows, _FEWEST_PILED) else 0


def _with_absent_users(users: Users, choices: Choices) -> Users:
    """Return the users with as many more as bring each variant to its stated size.

    They have no rows, and so no day of entry.
    """
    names, given = users.names, choices.sizes
    sizes = np.array([given.get(key(name), 0) for name in names] if isinstance(given, dict) else given)
    how = f"a whole number for each of {listed(names)}, in that order"
    valid = sizes.size == len(names) and (sizes % 1 == 0).all() and sizes.max() <= MAX_COUNT
    require(valid, "The numbers of users must be {how}.", VALUE, how=how)
    reason = (
        "Users who are known only by their number have no trials and no segment. Give them as a second table."
    )
    require(not (choices.trials or choices.segments), reason, VALUE)
    present = np.bincount(users.variants, minlength=len(names))
    reason = "{name} is given {size} users, but its rows alone have {present}."
    require(sizes >= present, reason, VALUE, name=np.array(names, object), size=sizes, present=present)
    absent = (sizes - present).astype(np.intp)
    require(
        absent.sum() <= MOST_ADDED_USERS, f"The numbers of users add up to more than {MOST_ADDED_USERS:,}."
    )
    users.fates[Fate.ADDED] = int(absent.sum())
    variants = np.append(users.variants, np.repeat(np.arange(len(names)), absent))
    of_row = np.arange(users.rows.size) if users.of_row is None else users.of_row
    return replace(users, variants=variants, of_row=of_row, entry=None)
