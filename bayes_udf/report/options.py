"""The command line of `bayes-udf report`. Every command builds it, so it imports nothing slow."""

import argparse
from pathlib import Path
from typing import Any

_METRICS = """\
A METRIC is a heading, or one of: event=purchase (any such row), count(event=purchase), sum(COL), first(COL),
last(COL), max(COL), mean(COL), median(COL), p95(COL), "revenue - cost",
or a ratio such as "event=purchase / event=cart"."""


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE... --variant COL --goal METRIC [options]"
    parser.epilog = _METRICS
    many: dict[str, Any] = {"action": "append", "default": []}
    add = parser.add_argument
    add(
        "files",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="a .csv, .xlsx or .parquet, perhaps zipped, or - for standard input. Several are stacked or joined",
    )
    add("--csv", action="store_true", help="print the report's table as CSV, with every digit")
    add("--output", metavar="FILE.xlsx", type=Path, help="also write a workbook to forward, with no rows")
    add("--editable", action="store_true", help="give that workbook the rows, the inputs and formulas")
    add("--title", metavar="NAME", help="the test's name in that workbook (default: the file's)")
    add("--value", metavar="$40", help="the worth of one unit of the goal, for the lift's worth in a year")
    add("--weekly-users", metavar="N", help="the traffic once it is shipped (default: as in the test)")

    add = parser.add_argument_group("what to compare; all but --goal can be repeated").add_argument
    add(
        "--variant",
        metavar="COL",
        **many,
        help="which variant each row had (default: each file is a variant)",
    )
    add("--goal", metavar="METRIC", help="what the test should improve")
    add("--guardrail", metavar="METRIC", **many, help="what it must not harm")
    add("--metric", metavar="METRIC", **many, help="what to show as well; it never decides")
    add(
        "--user",
        metavar="COL",
        **many,
        help="what was assigned, or none (default: a column that names a person)",
    )
    add("--day", metavar="COL", **many, help="each row's date, or none")
    add("--trials", metavar="COL", **many, help="each row's visitors, if rows are counts and not users")
    add("--segment", metavar="COL", **many, help="break the goal down by this, such as country")
    add("--where", metavar="CONDITION", **many, help='keep only these, such as "country=DE|AT" or "age>=18"')

    add = parser.add_argument_group("for each metric that needs it").add_argument
    add("--lower", metavar="METRIC", **many, help="lower is better")
    add("--higher", metavar="METRIC", **many, help="higher is better")
    for option, value, text in (
        ("--margin", "SHARE", "the harm to a guardrail that you can accept, such as 2%%"),
        ("--per", "BY", "a ratio to the column BY, such as clicks per view"),
        ("--before", "EARLIER", "the users' values before the test, which narrow the interval"),
        (
            "--blanks",
            "MEANING",
            "zero if a blank means none, skip if it was not measured, or a code for that, such as 9999",
        ),
        ("--sd", "SDCOL", "the metric is the mean of each row's --trials users, with this SD"),
    ):
        add(option, metavar=("METRIC", value), nargs=2, **many, help=text)

    add = parser.add_argument_group("the test").add_argument
    add(
        "--control",
        metavar="NAME",
        help="or A1|A2 to pool two (default: the variant called control, A or the like)",
    )
    add("--shares", metavar="90/10", help="the planned split, the control first, or any (default: equal)")
    add("--users", metavar="5000/5100", help="each variant's users, if only those who bought have rows")
    add("--cumulative", choices=("yes", "no"), help="whether counts are running totals, if the command asks")
    add("--cap", metavar="99%", help="the percentile at which amounts are capped, or none (default: 99.9%%)")

    add = parser.add_argument_group("the ship rule, as in SHIP_RULE").add_argument
    add("--probability", metavar="P", help="how sure you must be (default: 95%%)")
    add("--loss-limit", metavar="SHARE", help="the expected loss that you can accept (default: 0.5%%)")
    add("--lift-prior", metavar="PRIOR", help="the usual size of a lift, a LiftPrior, or none (default: 5%%)")
    add(
        "--hurdle",
        metavar="SHARE",
        help="the least lift that pays; --hurdle=-2%% ships what is no worse (default: 0)",
    )
    add("--min-days", metavar="DAYS", help="how long the test must run before it is decided (default: 7)")

    add = parser.add_argument_group("the files, if the command asks").add_argument
    add("--sheet", metavar="NAME", **many, help="the sheets of a workbook that hold the export")
    add(
        "--encoding",
        metavar="NAME",
        help="such as cp1250 or gbk (default: Unicode, or Western, Russian or Japanese)",
    )
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
