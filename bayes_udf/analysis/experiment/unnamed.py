"""The columns that were not chosen but bear on the decision: the user, and another experiment."""

from functools import partial
from typing import Any

import numpy as np

from bayes_udf.analysis.experiment import conditions, headings, joins
from bayes_udf.analysis.experiment.choices import NONE, Choices, How
from bayes_udf.analysis.experiment.dispersion import is_fraction, screened, stays_within_variants
from bayes_udf.analysis.experiment.doubts import Doubts
from bayes_udf.analysis.experiment.placeholders import shared_variant, without_placeholder
from bayes_udf.analysis.experiment.rows import ExportTable, Rows, listed
from bayes_udf.analysis.groups import is_stray
from bayes_udf.core.errors import Question, show
from bayes_udf.core.labels import Coded
from bayes_udf.core.numerics.arrays import Mask

_FILLED = 0.9  # of the rows, for a column to be taken as the user's
_PARTLY_FILLED = 0.25  # fewer rows with repeated users hardly narrow an interval
# Under a heading such as client or e-mail, so few different values among many rows are kinds and not people.
_FEWEST_PEOPLE = 20
# An id that is not known for a person's is taken for one if it has so many values, with at most so many rows each.
_MANY_IDS = 200
_MOST_ROWS_EACH = 20
_REPEATED = 1.5  # rows for each id, from which most of them are repeated
_MOST_NUMBERED = 20  # experiments; more numbers under a heading such as "test" are its results


def with_user(rows: Rows, choices: Choices) -> Choices:
    """Return the choices with the user's column filled in from each table's headings, unless it was named."""
    if choices.user is not None:
        return choices._replace(user=joins.with_other_names(rows, choices, choices.user))
    free = set(map(headings.heading_key, rows.others(choices._replace(where=()).columns)))
    terms = (term for metric in choices.metrics for term in metric.terms)
    # count(user_id) counts each user's rows, and the column still names the users.
    counted = (term.column for term in terms if term.how is How.COUNT and choices.trials is None)
    free.update(headings.heading_key(name) for name in counted if headings.person_rank(name) == 3)
    found = []
    for table in rows.tables:
        named = [
            name
            for name in table.headings
            if headings.heading_key(name) in free and headings.person_rank(name)
        ]
        if not table.has(choices.variant) and any(map(headings.names_orders, table.headings)):
            named = [
                name for name in named if headings.person_rank(name) > 1
            ]  # a bare id is then a payment's
        # A heading that all the tables share is what joins them. A bare id may be each table's own.
        ranks = {name: headings.person_rank(name) for name in named}
        named.sort(
            key=lambda name: (rows.having(name) is None and ranks[name] > 1, ranks[name]), reverse=True
        )
        usable = (name for name in named if _names_people(table, name, choices))
        first = next(usable, None)
        if first and _has_many_guests(table, first, choices):
            first = next((name for name in usable if headings.person_rank(name) > 1), first)
        found.append(first)
    names = sorted({name for name in found if name}, key=lambda name: (-headings.person_rank(name), name))
    if not any(headings.person_rank(name) > 1 for name in names) and (other := _stand_in(rows, choices)):
        return choices._replace(user=(other,))
    if not all(found):
        assigned = [
            name for name, table in zip(found, rows.tables, strict=True) if table.has(choices.variant)
        ]
        people = tuple(name for name in names if headings.person_rank(name) > 1)
        if set(assigned) <= set(people) and not joins.unjoined(rows, choices, people):
            return choices._replace(user=people)
        return choices._replace(user=joins.shared_key(rows, choices))
    if len(names) > 1 and not joins.names_the_same(rows, choices, names):
        return choices._replace(user=joins.shared_key(rows, choices) or tuple(names))
    if _starts_again_in_each_variant(rows, names, choices):
        if headings.person_rank(names[0]) > 1:
            raise Question(
                f"Most values of {rows.called(names[0])} occur once in each variant. "
                f"If they only number each variant's rows, {choices.spell('user', NONE)}. "
                f"If the same people saw every variant, {choices.spell('user', names[0])} and "
                f"{choices.spell('user', choices.variant)} too."
            )
        return choices._replace(user=())
    return choices._replace(user=tuple(names))


def doubt_partly_filled_ids(rows: Rows, choices: Choices, doubts: Doubts) -> None:
    """Record a doubt for a person's column that is too often blank to be chosen, though its ids have several rows."""
    for name in rows.others(choices.columns):
        if headings.person_rank(name) > 1 and rows.having(name) is None:
            ids = without_placeholder(rows.ids([name]), rows.labels(choices.variant))[0]
            named = np.count_nonzero(ids.filled)
            fewest = max(_REPEATED * max(len(ids.distinct), _FEWEST_PEOPLE), _PARTLY_FILLED * rows.size)
            if fewest <= named < _FILLED * rows.size:
                called = rows.called(name)
                doubts.doubt(
                    f"{called} names nobody in {1 - named / rows.size:.0%} of the rows, and its users have several. "
                    f"To count only them, {choices.spell('user', name)}. "
                    f"To take each row for a user, {choices.spell('user', NONE)}.",
                    f"{called} is too often blank to name the users, so each row was taken for one. "
                    "With only its users the decision is the same.",
                    choices._replace(user=(name,)),
                    is_caution=True,
                )


def _stand_in(rows: Rows, choices: Choices) -> str | None:
    """Return a column of sessions or other ids that can stand in for the user, or None.

    If each id saw one variant, nothing finer can have been assigned. An id that is not a session's must have many
    values with few rows each, unlike a creative's or a store's. The one with the fewest values is taken.
    """
    candidates = [
        name
        for name in rows.others(choices._replace(where=()).columns)
        if headings.says_session(name) or (headings.may_name_a_person(name) and not choices.trials)
        if rows.having(name) is None
    ]
    variants, found = rows.labels(choices.variant), {}
    named = np.flatnonzero(_is_named(variants)) if candidates else np.zeros(0, np.intp)
    sample = screened(named)
    for name in candidates if named.size else ():
        if stays_within_variants(rows.ids_at(name, sample), variants.codes[sample]):
            count = len(rows.ids([name]).distinct)
            if headings.says_session(name) or count >= max(_MANY_IDS, named.size / _MOST_ROWS_EACH):
                found[name] = count
    return min(found, key=found.__getitem__, default=None)


def _starts_again_in_each_variant(rows: Rows, names: list[str], choices: Choices) -> bool:
    """Return whether most ids occur once in each variant, as row numbers would."""
    ids, variants = rows.ids(names), rows.labels(choices.variant)
    count = len(variants.distinct)
    if (
        not _REPEATED * len(ids.distinct) < rows.size <= count * len(ids.distinct)
        or rows.having(choices.variant) is not None
    ):
        return False
    wanted = np.count_nonzero(_is_named(variants) & conditions.wanted_variants(rows, choices))
    are_single = np.unique(ids.codes * count + variants.codes).size == rows.size
    is_usual = are_single and wanted > _REPEATED * len(ids.distinct)
    return bool(is_usual and shared_variant(ids.codes, variants.codes, count) is None)


def _names_people(table: ExportTable, heading: str, choices: Choices) -> bool:
    """Return whether the column is filled well enough, and with enough different values, to name people.

    Among rows of counts, a bare id may only number them, and a subject be that of each variant's e-mail.
    """
    ids, rank = table.ids(heading), headings.person_rank(heading)
    if rank < 3 and choices.trials and table.has(choices.trials) and table.has(choices.variant):
        numbers_rows = rank == 1 and headings.counts_people(choices.trials)
        if numbers_rows or len(ids.distinct) <= len(table.labels(choices.variant).distinct):
            return False
    blanks = np.count_nonzero(ids.codes == ids.distinct.index("")) if "" in ids.distinct else 0
    enough = min(_FEWEST_PEOPLE, len(table) / 4) if rank < 3 else 0
    return bool(len(table) - blanks >= _FILLED * len(table) and len(ids.distinct) > enough)


def _has_many_guests(table: ExportTable, heading: str, choices: Choices) -> bool:
    """Return whether so many rows have an id such as 0 that another column, such as the e-mail, would do better."""
    if not table.has(choices.variant):
        return False
    ids, placeholder = without_placeholder(table.ids(heading), table.labels(choices.variant))
    return placeholder is not None and bool(ids.filled.mean() < _FILLED)


def ask_about_experiments(rows: Rows, choices: Choices, doubts: Doubts) -> None:
    """Ask which experiment is meant if the export holds several, whose variants must not be added together."""
    for name in filter(headings.says_experiment, rows.others(choices.columns)):
        if values := rows.once(("experiments", name), partial(_experiments_in, rows, choices, name)):
            doubts.ask(
                f"{rows.called(name)} holds {listed(values)}. If these are different experiments or metrics, "
                "choose one: "
                f"{choices.spell('where', f'{name}={show(values[0])}')}. "
                f"To keep them all, {choices.spell('where', conditions.met_by_all(rows, name))}.",
                about_users=True,
            )


def _experiments_in(rows: Rows, choices: Choices, heading: str) -> list[Any]:
    """Return the column's first few labels, if there are several that do not just rename the variants or the rows."""
    labels, variants = rows.labels(heading), rows.labels(choices.variant)
    if len(labels.distinct) == 1:
        return []
    used, count = _is_named(labels) & _is_named(variants), len(variants.distinct)
    for condition in choices.where:
        used &= rows.passes(condition)
    pairs = np.unique((labels.codes * count + variants.codes)[used])
    own = np.unique(pairs // count)
    renames_variants = pairs.size == own.size == np.unique(pairs % count).size
    numbers_rows = own.size == np.count_nonzero(used)
    if own.size < 2 or renames_variants or numbers_rows or is_fraction(show(labels.distinct[own[0]])):
        return []
    names = [labels.distinct[i] for i in own[: _MOST_NUMBERED + 1]]
    are_numbers = all(show(name).isdigit() for name in names) and not headings.says_key(heading)
    is_a_result = set(map(show, names)) == {"0", "1"} or len(names) > _MOST_NUMBERED
    return [] if are_numbers and is_a_result else names


def _is_named(labels: Coded) -> Mask:
    return np.array([not is_stray(label) for label in labels.distinct]).take(labels.codes)
