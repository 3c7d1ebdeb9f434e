"""What a person asked to report on, as they wrote it: in a function's arguments, a workbook's cells or options."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bayes_udf.analysis.experiment.choices import (
    NONE,
    SKIP,
    USUAL_CAP,
    ZERO,
    Choices,
    How,
    MetricChoice,
    Role,
    Spelling,
    Term,
)
from bayes_udf.analysis.experiment.headings import called, heading_key
from bayes_udf.analysis.ship.rule import DEFAULT_RULE, ShipRule
from bayes_udf.cells.reading import metric_text, text
from bayes_udf.cells.reading.kinds import OPEN_PROBABILITY, Kind, Number, Switch
from bayes_udf.cells.values import CellError, is_blank, quote
from bayes_udf.core.errors import VALUE, BayesError, require, show
from bayes_udf.core.numerics.arrays import Floats

ANY_SPLIT = "any"
MOST_METRICS = 20
MOST_NAMES = 100  # in one argument that takes several
_DIRECTIONS = {"higher": False, "lower": True}
_ROLES = {
    "goal": Role.GOAL,
    "guardrail": Role.GUARDRAIL,
    "secondary": Role.SECONDARY,
    "metric": Role.SECONDARY,
}
_CODE = re.compile(r"-?[1-9][0-9]{0,14}")  # for a blank
_EQUALITY = re.compile(r"(?<![<>])=|<>.")
_BETWEEN_SHARES = re.compile(r"[/:;,\s]+")


class MetricRow(NamedTuple):
    """A row of the table of metrics."""

    metric: str
    lower_is_better: bool | None = None
    margin: float | None = None
    per: str | None = None
    before: str | None = None
    blanks: str | None = None
    role: Role | None = None
    sd: str | None = None


class Request(NamedTuple):
    """What was asked for, with columns named by their headings. The first metric is the goal."""

    variant: Sequence[str]
    metrics: Sequence[MetricRow]
    rule: ShipRule = DEFAULT_RULE
    trials: Sequence[str] = ()
    segments: Sequence[str] = ()
    day: Sequence[str] = ()
    control: Any = None
    shares: Any = None
    cumulative: bool | None = None
    user: Sequence[str] = ()
    where: Sequence[str] = ()
    users: Any = None
    cap: Any = None
    is_wide: bool = False  # whether each variant had columns of its own, which have been made its rows

    @property
    def mentioned(self) -> set[str]:
        """Return the keys of every heading that it could mean, by which the row of headings is known."""
        names = [*self.variant, *self.trials, *self.segments, *self.day, *self.user]
        names += filter(None, (name for row in self.metrics for name in (row.per, row.before, row.sd)))
        for written in (*(row.metric for row in self.metrics), *self.where):
            names += metric_text.columns_in(written)
        return set(map(heading_key, names)) - {""}

    @property
    def compared(self) -> set[str]:
        """Return the keys of the headings whose cells may be labels or ids, which must match exactly."""
        names = [*self.segments, *self.user, *(self.variant if len(self.variant) == 1 else ())]
        for written in (*(row.metric for row in self.metrics), *self.where):
            names += metric_text.columns_in(written) if _EQUALITY.search(written) else ()
        return set(map(heading_key, names))

    @property
    def has_no_plan(self) -> bool:
        return heading_key(self.shares) == ANY_SPLIT

    def choices(self, variant: str, is_heading: metric_text.IsHeading, spell: Spelling) -> Choices:
        """Return the request as the pipeline takes it, with its metrics and conditions read.

        `variant` heads the one column of variants, once the tables have been arranged to have one.
        """
        metrics = [_choice(row, index, is_heading) for index, row in enumerate(self.metrics)]
        metrics.sort(key=lambda metric: metric.role is Role.SECONDARY)
        require(len(self.trials) <= 1, "There are several columns of trials, but one of variants.", VALUE)

        def named(names: Sequence[str]) -> tuple[str, ...]:
            return tuple(
                NONE if heading_key(name) == NONE and not is_heading(name) else name for name in names
            )

        user, day = named(self.user), named(self.day)
        return Choices(
            variant,
            tuple(metrics),
            spell,
            self.rule,
            self.trials[0] if self.trials else None,
            None if not user else tuple(name for name in user if name != NONE),
            day or None,
            tuple(self.segments),
            tuple(metric_text.read_condition(condition, is_heading) for condition in self.where),
            self.control,
            shares=partial(read_shares, self.shares),
            cumulative=self.cumulative,
            sizes=_sizes(self.users),
            cap=_cap(self.cap),
            rows_are_users=user == (NONE,),
            is_wide=self.is_wide,
        )


def read_names(argument: str, value: Any) -> list[str]:
    """Return the names in one cell, or in a range or list of cells, passing over blanks."""
    cells = [cell for row in _listed(value) for cell in _listed(row) if not is_blank(cell)]
    _pass_on_errors(argument, cells)
    require(len(cells) <= MOST_NAMES, f"{argument} has {len(cells):,} cells; the limit is {MOST_NAMES}.")
    return [show(cell) for cell in cells]


def read_metrics(grid: Any) -> list[MetricRow]:
    """Read the table of metrics, whose rows hold the fields of a MetricRow as far as they are given."""
    rows = [[None if is_blank(cell) else cell for cell in _listed(row)] for row in _listed(grid)]
    require(
        max(map(len, rows)) <= len(MetricRow._fields),
        "metrics takes a row for each metric: "
        "the metric, then perhaps Lower, a margin, per, before, blanks, role and sd.",
        VALUE,
    )
    _pass_on_errors("metrics", list(chain.from_iterable(rows)))
    require(rows[0][0] is not None, "Choose the goal, in the first row of metrics.", VALUE)
    chosen = [row for row in rows if row[0] is not None]
    require(len(chosen) <= MOST_METRICS, f"There are {len(chosen):,} metrics; the limit is {MOST_METRICS}.")
    return [_metric_row(*row) for row in chosen]


def _pass_on_errors(argument: str, cells: list[Any]) -> None:
    for cell in cells:
        if isinstance(cell, CellError):
            raise BayesError(cell.reason or f"{argument} holds the error {cell.code}.", cell.code)


def _listed(value: Any) -> list[Any]:
    """Return the value as a list, since in Python a metric may be a lone name."""
    is_many = isinstance(value, list | tuple) or bool(getattr(value, "shape", False))
    return (list(value) or [None]) if is_many else [value]


def _metric_row(metric: Any, *fields: Any) -> MetricRow:
    better, margin, per, before, blanks, role, sd = [*fields, *[None] * len(MetricRow._fields)][:7]
    name = show(metric)

    def read(kind: Kind, cell: Any, what: str) -> Any:
        try:
            return kind.read(cell)
        except BayesError as problem:
            raise BayesError(
                f"The {what} of {called(name)} is {quote(cell)}, {problem.reason}", VALUE
            ) from None

    lower = _DIRECTIONS.get(heading_key(better))
    if better is not None and lower is None:
        lower = read(Switch(), better, "lower_is_better")
    if margin is not None:
        margin = float(read(Number(), margin, "margin"))
        require(
            0 <= margin < 1, f"The margin of {called(name)} is {margin:g}, but must be a share such as 2%."
        )
    reason = (
        f'The blanks of {called(name)} must be "{ZERO}", "{SKIP}", or a whole number that stands for one.'
    )
    require(heading_key(blanks) in ("", ZERO, SKIP) or _CODE.fullmatch(heading_key(blanks)), reason, VALUE)
    reason = f"The role of {called(name)} must be {Role.GUARDRAIL} or {Role.SECONDARY}."
    require(role is None or heading_key(role) in _ROLES, reason, VALUE)
    per, before, sd = (None if cell is None else show(cell) for cell in (per, before, sd))
    return MetricRow(
        name, lower, margin, per, before, heading_key(blanks) or None, _ROLES.get(heading_key(role)), sd
    )


def _choice(row: MetricRow, index: int, is_heading: metric_text.IsHeading) -> MetricChoice:
    name, role = called(row.metric), row.role or (Role.GUARDRAIL if index else Role.GOAL)
    require(
        (role is Role.GOAL) == (index == 0),
        f"The goal is the first metric, so {name} cannot be a {role}.",
        VALUE,
    )
    require(
        row.margin is None or index > 0,
        "The goal takes no margin. The rule's hurdle is the least lift that pays.",
    )
    require(
        row.margin is None or role is Role.GUARDRAIL, f"{name} never decides, so it takes no margin.", VALUE
    )
    term, per = metric_text.read_metric(row.metric, is_heading)
    if row.per is not None:
        term, per = metric_text.read_metric(f"{row.metric} / {row.per}", is_heading)
        if is_heading(row.metric) and is_heading(row.per):
            term, per = Term(row.metric), Term(row.per)
    reason = f"{name} is a percentile, which cannot be adjusted for earlier values."
    require(not (row.before and term.how is How.PERCENTILE), reason, VALUE)
    reason = f"{name} has an SD, so it must be a plain heading, with no earlier values."
    require(not row.sd or (term.how is How.AS_FOUND and not per and not row.before), reason, VALUE)
    title = f"{row.metric} per {row.per}" if row.per else row.metric
    before = row.before
    if before and not is_heading(before):  # the metric's own text stands for its column's earlier rows
        before = {NONE: "", heading_key(row.metric): term.column}.get(heading_key(before), before)
    choice = MetricChoice(title, term, per, role, row.lower_is_better, row.margin, before, row.blanks, row.sd)
    return (
        choice._replace(blanks=None, code=float(row.blanks))
        if row.blanks and _CODE.fullmatch(row.blanks)
        else choice
    )


def read_shares(shares: Any, names: Sequence[Any]) -> Floats | None:
    """Return the planned shares from text such as 90/10. A blank is an equal split, and "any" gives None."""
    if is_blank(shares):
        return np.ones(len(names))
    if heading_key(shares) == ANY_SPLIT:
        return None
    try:
        parts = [
            text.read_number(part) for part in _BETWEEN_SHARES.split(show(shares).replace("%", " ").strip())
        ]
    except BayesError:
        parts = []
    if len(parts) != len(names) or not all(0 < part < np.inf for part in parts):
        raise BayesError(
            f"The planned split is {quote(shares)}, but must be text such as 90/10, with a share above 0 for each of "
            f'{", ".join(show(name) for name in names[:9])}, in that order; or "{ANY_SPLIT}".',
            VALUE,
        )
    return np.array(parts)


def _sizes(users: Any) -> tuple[float, ...]:
    if is_blank(users):
        return ()
    try:
        return tuple(text.read_number(part, count=True) for part in show(users).split("/"))
    except BayesError:
        reason = (
            f"The numbers of users are {quote(users)}, but must be text such as 5000/5100, the control first."
        )
        raise BayesError(reason, VALUE) from None


def _cap(cap: Any) -> float | None:
    if is_blank(cap):
        return USUAL_CAP
    if heading_key(cap) == NONE:
        return None
    kind = Number(*OPEN_PROBABILITY)
    try:
        probability = kind.read(cap)
    except BayesError:
        raise BayesError(
            f'The cap is {quote(cap)}, but must be a percentile such as 99%, or "{NONE}".', VALUE
        ) from None
    if probability != 1:
        kind.check(np.asarray(probability), "The cap")
    return None if probability == 1 else float(probability)
