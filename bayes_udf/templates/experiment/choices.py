"""The inputs that say which column is what."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from bayes_udf.analysis.experiment.choices import SKIP, ZERO, Role
from bayes_udf.cells.reading.about import INPUT_LABELS
from bayes_udf.cells.reading.request import MetricRow, Request
from bayes_udf.templates.kit import inputs, look, shipping
from bayes_udf.templates.kit.book import Area
from bayes_udf.templates.kit.formulas import reads
from bayes_udf.templates.kit.page import Page
from bayes_udf.templates.kit.workings import UNTOUCHED, as_entered

MOST_METRICS = 12
MOST_NAMES = 3  # on a line that takes several
LAYOUT = look.ColumnWidths((100, 124, 76, 76, 212), (128, 164, 74, 58, 50, 66, 66, 48, 62))
EXAMPLE = Request(
    ["variant"],
    [
        MetricRow("ordered"),
        MetricRow("revenue"),
        MetricRow("complained", lower_is_better=True),
        MetricRow("added_to_cart", role=Role.SECONDARY),
    ],
    segments=["country"],
    day=["day"],
)
_MARGIN = inputs.NumberInput("a share from 0% to below 100%", "0.0#%", ("{}>=0", "{}<1"), optional=True)
# A drop-down that takes other text too, such as none or event=purchase.
_A_COLUMN = {"validate": "list", "source": "=Headings", "show_error": False}
_METRIC_HEADINGS = "", "Metric", "Role", INPUT_LABELS["lower"], "Margin", "Per", "Before"
_KINDS = (
    "A metric is a heading, or the like of event=purchase, count(event=purchase), sum(COL), first(COL), mean(COL), "
    "median(COL), p95(COL) or X / Y. After the goal, each is a guardrail unless its role is Secondary."
)
_FIELDS = (
    "Margin: the harm you can accept. Per: a denominator, as in clicks per view. Before: the users' values before "
    "the test. Blanks: whether a blank is zero or is skipped. SD: its column, if each row is a mean of Trials users."
)


class Chosen(NamedTuple):
    """What formulas read: the example's choices while that is in use, and else the person's."""

    variant: str
    user: str
    day: str
    segment: str
    trials: str
    where: str
    control: str
    shares: str
    users: str
    cumulative: str
    cap: str
    metrics: Area


def choices_panels(page: Page, given: Request | None) -> Chosen:
    """The inputs start as `given`. Without that they are empty, and show the example's choices."""
    form, start = _Form(page, is_example=given is None), given or EXAMPLE
    running = None if start.cumulative is None else "Yes" if start.cumulative else "No"
    page.left.heading("Columns of the export")
    columns = [
        form.several(name, INPUT_LABELS.get(argument, "Segment"), values, check, hint)
        for name, argument, values, check, hint in (
            ("Variant_column", "variant", start.variant, _A_COLUMN, "Which variant each row had"),
            ("User_column", "user", start.user, _A_COLUMN, "Blank finds it. Or none"),
            ("Date_column", "day", start.day, _A_COLUMN, "For the days run. Or none"),
            ("Segment_column", "segment", start.segments, _A_COLUMN, "Optional: country or device"),
            ("Trials_column", "trials", start.trials, _A_COLUMN, "Visitors, if rows are counts"),
            ("Where", "where", start.where, None, "Such as country=DE|AT or age>=18"),
        )
    ]
    page.left.heading("Traffic")
    traffic = [
        form.one(name, INPUT_LABELS[argument], value, check, hint)
        for name, argument, value, check, hint in (
            ("Control_name", "control", start.control, None, shipping.CONTROL_HINT),
            ("Planned_split", "shares", start.shares, None, shipping.SPLIT_HINT),
            ("Users", "users", start.users, None, "Such as 5000/5100, if only those who bought have rows"),
            ("Running_totals", "cumulative", running, _one_of("Yes", "No"), "Blank, unless you are asked"),
            ("Cap", "cap", start.cap, None, "Blank caps amounts at the 99.9th percentile. Or 99%, or none"),
        )
    ]
    # Calc passes values more quickly than the cells that hold them.
    return Chosen._make([*(f'{cells}&""' for cells in (*columns, *traffic)), form.metrics(start.metrics)])


def _one_of(*options: str) -> dict[str, Any]:
    return inputs.ChoiceInput(options).validation("")


class _Form:
    def __init__(self, page: Page, is_example: bool) -> None:
        self._page, self._book, self._work, self._is_example = page, page.book, page.work, is_example

    def _enter(
        self, cell: Area, value: Any, check: dict[str, Any] | None, style: look.Style = inputs.TEXT
    ) -> str:
        """Enter an input, and return the formula that reads it."""
        is_drawn = self._is_example and value is not None
        if is_drawn:
            self._page.show_example(cell, value, style)
        else:
            self._book.constant(cell, value, style)
        if check:
            self._page.sheet.data_validation(*cell.bounds, dict(check))
        if not self._is_example:
            return as_entered(cell)
        self._work.example.require(reads(cell, UNTOUCHED * is_drawn))
        return self._work.example.instead_of(as_entered(cell), value)

    def _line(self, name: str, label: str, count: int, hint: str) -> Area:
        row = self._page.left.take()
        self._book.put(row[0], label, look.LABEL)
        self._book.put(row.columns(1 + count, row.width - 1 - count), hint, look.HINT)
        self._book.name(name, row.columns(1, count))
        return row.columns(1, count)

    def one(self, name: str, label: str, value: Any, check: dict[str, Any] | None, hint: str) -> Area:
        return self._work.value(name, self._enter(self._line(name, label, 1, hint), value, check))

    def several(
        self, name: str, label: str, values: Sequence[str], check: dict[str, Any] | None, hint: str
    ) -> Area:
        cells = zip(self._line(name, label, MOST_NAMES, hint), [*values, *[None] * MOST_NAMES], strict=False)
        return self._work.column(name, [self._enter(cell, value, check) for cell, value in cells])

    def metrics(self, rows: Sequence[MetricRow]) -> Area:
        panel, book = self._page.right, self._book
        panel.heading("Metrics")
        top, body = panel.take(), panel.take(MOST_METRICS)
        for cell, text in zip(
            top, (*_METRIC_HEADINGS, INPUT_LABELS["blanks"], INPUT_LABELS["sd"]), strict=True
        ):
            book.put(cell, text, look.COLUMN_HEADING | {"align": "left"})
        book.name("Metrics", body.columns(1, body.width - 1))
        formulas, as_share = [], inputs.TEXT | {"num_format": _MARGIN.number_format}
        for i in range(MOST_METRICS):
            label, metric, role, better, margin, per, before, blanks, sd = body.rows(i)
            row = rows[i] if i < len(rows) else MetricRow("")
            direction = None if row.lower_is_better is None else "Lower" if row.lower_is_better else "Higher"
            roles = _one_of(Role.GUARDRAIL.value, Role.SECONDARY.value)
            book.put(label, f"Metric {i + 1}" if i else INPUT_LABELS["goal"], look.LABEL)
            formulas += [
                self._enter(metric, row.metric or None, _A_COLUMN),
                self._enter(better, direction, _one_of("Higher", "Lower")),
                self._enter(margin, row.margin, _MARGIN.validation(margin.address), as_share) if i else '""',
                self._enter(per, row.per, _A_COLUMN),
                self._enter(before, row.before, _A_COLUMN),
                self._enter(blanks, row.blanks, _one_of(ZERO, SKIP) | {"show_error": False}),
                self._enter(role, row.role and row.role.value, roles) if i else '""',
                self._enter(sd, row.sd, _A_COLUMN),
            ]
        panel.note(_KINDS, 2)
        panel.note(_FIELDS, 2)
        return self._work.fill(self._work.block("Metrics", MOST_METRICS, len(MetricRow._fields)), formulas)
