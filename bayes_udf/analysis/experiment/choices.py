"""What a person chose to report on. Columns are named by their headings."""

from collections.abc import Callable, Sequence
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple, Protocol

from bayes_udf.analysis.experiment.headings import heading_key
from bayes_udf.analysis.ship.rule import DEFAULT_RULE, ShipRule
from bayes_udf.core.numerics.arrays import Floats

ZERO = "zero"  # a blank value means that there was none
SKIP = "skip"  # a blank value means that it was not measured
NONE = "none"  # as the answer to which column holds the user or the day
# Amounts beyond this percentile are set to it, so that one extreme user cannot decide a test.
USUAL_CAP = 0.999


class Role(StrEnum):
    GOAL = "Goal"
    GUARDRAIL = "Guardrail"
    SECONDARY = "Secondary"  # shown under the rule's prior, and never decides


class How(Enum):
    """How a user's rows become one value."""

    AS_FOUND = auto()  # a bare heading: ones and zeros by whether any is 1, and amounts by their sum
    ANY = auto()
    COUNT = auto()
    SUM = auto()
    FIRST = auto()
    LAST = auto()
    MAX = auto()
    MEAN = auto()
    PERCENTILE = auto()


class Expected(Enum):
    """What the caller has said that a metric is."""

    ANYTHING = auto()
    SUCCESSES = auto()
    AMOUNTS = auto()


class Condition(NamedTuple):
    """A test of one column, such as country=US, which picks rows or users."""

    column: str
    operator: str  # =, <>, <, <=, > or >=
    values: tuple[str, ...]  # of which any may match
    blank_is_zero: bool = False  # else a blank differs from every value, and is neither above nor below one

    @property
    def text(self) -> str:
        return f"{self.column}{self.operator}{'|'.join(self.values)}"

    @property
    def is_met_by_all(self) -> bool:
        """Return whether it asks for any value or a blank, and so only shows that its column was thought of."""
        return self.operator == "=" and {"*", ""} <= set(self.values)


class Term(NamedTuple):
    """A metric, or one side of a ratio."""

    column: str
    how: How = How.AS_FOUND
    condition: Condition | None = None
    probability: float = 0.5  # of a percentile
    counts_blanks: bool = False  # whether a blank row meets a condition such as status<>cancelled


class MetricChoice(NamedTuple):
    """One metric as it was asked for: a `term`, divided by `per` if it is a ratio, with its role and settings."""

    title: str
    term: Term
    per: Term | None = None
    role: Role = Role.GOAL
    lower_is_better: bool | None = None  # None if that was not stated
    margin: float | None = None
    before: str | None = None  # it is "" if earlier values were declined
    blanks: str | None = None
    sd: str | None = None
    expected: Expected = Expected.ANYTHING
    code: float | None = None  # a value, such as 9999, that was said to stand for a blank

    @property
    def terms(self) -> list[Term]:
        return [self.term, self.per] if self.per else [self.term]

    @property
    def uses_earlier_rows(self) -> bool:
        """Return whether it is adjusted for the users' earlier rows, for which its own heading stands."""
        return heading_key(self.before) == heading_key(self.term.column)

    @property
    def columns(self) -> list[str]:
        return [*(term.column for term in self.terms), *filter(None, (self.before, self.sd))]


class Spelling(Protocol):
    """How a host tells its user to make a choice: "give --user branch", or 'set user to "branch"'."""

    def __call__(self, argument: str, value: str = "", metric: str = "") -> str: ...


class Choices(NamedTuple):
    """Everything that was chosen for one report.

    For `user` and `day`, None leaves the choice to the data, and an empty tuple says that there is no such
    column. Each may hold several headings, of which a table uses the first that it has. Several for
    `user` that every table has name the user together.
    """

    variant: str
    metrics: tuple[MetricChoice, ...]  # the goal, the guardrails, then the secondary ones
    spell: Spelling
    rule: ShipRule = DEFAULT_RULE
    trials: str | None = None
    user: tuple[str, ...] | None = None
    day: tuple[str, ...] | None = None
    segments: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    control: Any = None
    pooled_controls: int = 1  # how many labels it stands for
    shares: Callable[[Sequence[Any]], Floats | None] = lambda names: None  # the plan, given the variants
    cumulative: bool | None = None
    # Each variant's users, in order or by the key of its name, if those with nothing to show have no rows.
    sizes: tuple[float, ...] | dict[str, float] = ()
    cap: float | None = USUAL_CAP
    level: float = 0.95
    rows_are_users: bool = False  # whether that was said, and not merely found
    is_wide: bool = False  # whether each variant's rows were columns of its own in the export
    earlier: Condition | None = None  # the rows that a column marks as from before the test

    @property
    def columns(self) -> list[str]:
        named = [self.variant, self.trials, *(self.user or ()), *(self.day or ()), *self.segments]
        named += [condition.column for condition in self.where]
        return [*filter(None, named), *(column for metric in self.metrics for column in metric.columns)]

    @property
    def measured(self) -> list[str]:
        """Return the columns of the metrics' terms."""
        return [term.column for metric in self.metrics for term in metric.terms]

    @property
    def stated_codes(self) -> dict[str, float]:
        """Return, by column, the values that were said to stand for a blank."""
        return {metric.term.column: metric.code for metric in self.metrics if metric.code is not None}

    @property
    def can_adjust_goal(self) -> bool:
        """Return whether the goal is of a kind that the users' earlier rows could adjust."""
        goal = self.metrics[0]
        is_plain = not (self.trials or goal.per or goal.term.how is How.PERCENTILE)
        return is_plain and goal.expected is Expected.ANYTHING

    def with_metric(self, index: int, **changes: Any) -> "Choices":
        """Return the same choices, with some settings of one metric changed."""
        metrics = list(self.metrics)
        metrics[index] = metrics[index]._replace(**changes)
        return self._replace(metrics=tuple(metrics))

    def with_how(self, index: int, how: How) -> "Choices":
        """Return the same choices, with a user's rows of one metric combined in that way."""
        return self.with_metric(index, term=self.metrics[index].term._replace(how=how))
