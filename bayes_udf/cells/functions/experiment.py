"""A whole test in one step, from its export. The report command and experiment.xlsx both show this table."""

from typing import Annotated, Any

from bayes_udf.analysis.ship.rule import DEFAULT_RULE
from bayes_udf.cells.declaration import Shape, Table, column, declare
from bayes_udf.cells.reading.about import Summary, as_input, read_about
from bayes_udf.cells.reading.columns import Group
from bayes_udf.cells.reading.days import Cumulative
from bayes_udf.cells.reading.kinds import Flag, Grid
from bayes_udf.cells.reading.raw_tables import table_of
from bayes_udf.cells.reading.request import Request, read_metrics, read_names
from bayes_udf.cells.reading.row_kinds import Control, as_report_argument
from bayes_udf.cells.reading.rule_kinds import Rule
from bayes_udf.cells.reading.sheet import RawTable
from bayes_udf.cells.readouts.report import report_on
from bayes_udf.cells.readouts.summary.export import summary_of_export
from bayes_udf.cells.readouts.summary.lines import as_table
from bayes_udf.cells.values import is_blank

_Headings = Annotated[Any, Grid()]


@declare(
    "Readouts",
    Shape.TABLE,
    example=(
        [["Page", "Visits", "Orders"], ["Old", 10000, 500], ["New", 10000, 590]],
        "Page",
        column("Orders"),
        None,
        "Visits",
    ),
)
def experiment_report(
    data: Annotated[
        Any, Grid(), "The export with its headings: a log of events, a row for each user, or rows of counts."
    ],
    variant: Annotated[
        _Headings,
        "The heading of the column that says which variant each row had; or a heading for each variant's column.",
    ],
    metrics: Annotated[
        Any,
        Grid(),
        "A row for each metric, the goal first: a heading, or the like of event=purchase or mean(rating). Then perhaps "
        'Lower or Higher, a margin, per, before, "zero", "skip" or a code for blanks, the role '
        "Secondary, and the heading of an SD.",
    ],
    rule: Rule = DEFAULT_RULE,
    trials: Annotated[
        _Headings, "The heading of each row's trials, if rows are counts and not users."
    ] = None,
    segment: Annotated[
        _Headings, "The headings of the columns to break the goal down by, such as country."
    ] = None,
    day: Annotated[_Headings, 'The heading of each row\'s date, or one for each table; or "none".'] = None,
    control: Control = None,
    shares: Annotated[
        Any,
        Group(),
        'The planned split as text, such as "90/10", the control first; or "any". Default: equal.',
    ] = None,
    cumulative: Cumulative = None,
    user: Annotated[
        _Headings,
        'The heading of what was assigned: a person, an account or a store; or "none". Default: '
        "one that names a person.",
    ] = None,
    where: Annotated[
        _Headings, "Conditions that users or rows must meet, such as country=DE|AT or date>=2026-03-02."
    ] = None,
    more_data: Annotated[
        Any,
        Grid(),
        "A second table with its headings: more rows, or the users' orders or events, to be joined.",
    ] = None,
    users: Annotated[
        Any,
        Group(),
        'Each variant\'s users as text, such as "5000/5100", if only those who bought have rows.',
    ] = None,
    cap: Annotated[
        Any, Group(), 'The percentile at which amounts are capped, or "none". Default 99.9%.'
    ] = None,
    full: Annotated[Flag, "TRUE for every challenger's segments, and more columns. Default FALSE."] = False,
    summary: Summary = None,
) -> Table:
    """A whole test from its export: the decision and why, each metric's lift, pooled segments, and the lift by day.

    Rows become users, and each user gets one value of each metric. A column of 1 and 0, or of counts beside trials,
    is a Rate. Any other is an Amount, capped at its 99.9th percentile, with Uncapped lift beside. A metric may also
    be event=purchase, count(event=purchase), sum(COL), first(COL), last(COL), max(COL), mean(COL), median(COL),
    p95(COL), X - Y or X / Y. Where the data allow two readings that decide differently, it asks.

    Part says what a row is: the Decision, a Variant, a Metric for one challenger, a Note, a Segment or a Day.
    Control mean and Mean are as observed. Segments and days are the goal's, for the best challenger. A segment's
    Lift is a pooled difference in the metric's units, and Lift alone its raw one. The 300 largest segments and the
    latest 120 days are listed. The Status is No decision if the traffic was not split as planned, if over a tenth
    of the users saw several variants, or if a metric surely goes the other way without its cap.
    """
    about = read_about(summary)
    request = Request(
        read_names("variant", variant),
        read_metrics(metrics),
        rule,
        read_names("trials", trials),
        read_names("segment", segment),
        read_names("day", day),
        control,
        about.shares if about and about.shares else shares,
        cumulative,
        read_names("user", user),
        read_names("where", where),
        users,
        cap,
    )
    tables = [table_of(data, "data", request.mentioned, "A")]
    for name, table in zip("BCDEFGHIJKLMNOPQRSTUVWXYZ", _more_tables(more_data), strict=False):
        tables.append(table_of(table, "more_data", request.mentioned, name))
    if about is None:
        return report_on(tables, request, as_report_argument).table(full)
    return as_table(summary_of_export(report_on(tables, request, as_input), about))


def _more_tables(more_data: Any) -> list[Any]:
    """Return the further tables as a list, which is empty for an empty range. Python may give a list of tables."""
    if isinstance(more_data, list | tuple):
        if more_data and all(isinstance(table, RawTable) for table in more_data):
            return list(more_data)
        if all(isinstance(row, list | tuple) and all(map(is_blank, row)) for row in more_data):
            return []
    return [] if is_blank(more_data) else [more_data]
