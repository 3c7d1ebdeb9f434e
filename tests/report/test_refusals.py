"""An export that cannot be judged is refused with its row, its column, and the choice that settles it."""

import numpy as np
import pandas as pd
import pytest

from bayes_udf.cells import CellError
from bayes_udf.cells.reading.request import MetricRow
from tests.report.exports import exact_test
from tests.report.small_exports import analysed, refusal

USERS = "v,x A,1 A,0 B,1 B,1"
ASSIGNED = "user_id,v 1,A 2,A 3,B 4,B"
COUNTS = "v,n,x A,100,10 B,100,20"
DAILY = "day,v,n,x 1,A,100,10 1,B,100,12 2,A,210,21 2,B,190,25 3,A,305,33 3,B,296,35"
TRIALS, RUNNING = {"trials": "n"}, {"trials": "n", "day": "day", "cumulative": True}


def by_rows(*rows):
    return "v,n,x " + " ".join(f"{name},{n + i},{x}" for n, x in rows for i, name in enumerate("AB"))


RISING = [(100, 10), (203, 22), (311, 29), (397, 41), (509, 53)]
# The export, its metric, the other choices, and what the refusal must hold, between bars.
CASES = {
    "nothing": ([[None, " "]], "x", {}, "#N/A|no data"),
    "headings alone": ("v,x", "x", {}, "#N/A|no rows"),
    "one cell": (5.0, "x", {}, "#VALUE!|data must be"),
    "an error for a range": (CellError("#REF!"), "x", {}, "#REF! data is the error #REF!"),
    "no goal": ("v,x,, A,1,,", "x", {"metrics": []}, "[goal: COL]|are: v, x."),
    "no variant": ("u,x A,1", "x", {"variant": ""}, "[variant: COL]|u, x"),
    "two that say variant": ("arm,group,x A,A,1", "x", {"variant": ""}, "[variant: COL]"),
    "no such column": (USERS, "y", {}, "#VALUE!|“y”|v, x"),
    "no such variant's column": ("A,B 1,0", "x", {"variant": "A C"}, "#VALUE!|“C”|A, B"),
    "too few columns of trials": ("A,B,n 1,0,5", "x", {"variant": "A B"} | TRIALS, "#VALUE!|2 columns"),
    "a heading twice": ("v,x,X A,1,0", "x", {}, "#VALUE!|2 columns|“x”"),
    "the variant as the user": (USERS, "x", {"user": "v"}, "#VALUE!|“v” is chosen twice"),
    "the goal as the trials": (USERS, "x", {"trials": "x"}, "#VALUE!|“x” is chosen twice"),
    "a row that runs on": ("Title v,x A,1 B,1,5", "x", {}, "#VALUE!|Row 4 of data|3 cells under 2"),
    "an error in a value": ([["v", "x"], [None], ["A", CellError("#REF!")]], "x", {}, "#REF! Row 3|“x”"),
    "an error in a label": ([["v", "x"], ["A", 1], [CellError("#REF!"), 1]], "x", {}, "#REF! Row 3|“v”"),
    "words": ("v,x A,paid B,left", "x", {}, '#VALUE! Row 2|“x” is "paid"|x=paid'),
    "words above blank rows": ("v,x,k A,paid,1 B,left,1 ,,1 ,,2 ,,3", "x", {}, "x=paid"),
    "outcomes, with the numbers of users": (
        "v,x,k A,1,5 A,0,45 B,1,9 B,0,41",
        "x",
        {"users": "50/50"},
        "[trials: k]",
    ),
    "no order has a date": (
        {"a": "v,u A,1 B,2", "b": "u,d,x 1,,5 2,,7"},
        "x",
        {"day": "d", "user": "u"},
        "“d”|[day: none]",
    ),
    "the dates' table has no rows": ({"a": USERS, "b": "v,d,x"}, "x", {"day": "d"}, "“d”|[day: none]"),
    "a bad count": ("v,n,x A,,1 A,5,1 B,-5,1", "x", TRIALS, "#NUM! Row 4|“n”"),
    "a bad cell in a second table": ({"a": USERS, "b": "v,x A,1 B,?"}, "x", {}, "Row 3 of b"),
    "no variant anywhere": ("v,x ,1 ,0", "x", {}, "#N/A|“v” is blank"),
    "a pivot's labels": ("v,x A,1 ,0 B,1 ,1", "x", {}, "#VALUE! Row 3|“v” is blank"),
    "one variant": ("v,x A,1 A,0", "x", {}, "#VALUE!|“v”|“A”"),
    "no value anywhere": ("v,x A, B,", "x", {}, "#VALUE!|“x” is blank in every row"),
    "a join with no user": ({"a": USERS, "b": "y,x 1,1"}, "x", {}, "#VALUE!|y, x has no “v”|[user: COL]"),
    "a table of visitors": ({"a": USERS, "b": "v,n A,9"}, "x", {}, "no “x”|[users: 5000/5100]|[user: COL]"),
    "other users": ({"a": ASSIGNED, "b": "user_id,x 8,1 9,1"}, "x", {}, "Row 2 of b|“user_id”"),
    "rows numbered": ("user_id,v,x 1,A,1 2,A,0 1,B,1 2,B,1", "x", {}, "“user_id”|[user: none]"),
    "nobody left": (USERS, "x", {"where": "x>5"}, "#N/A|No user is left"),
    "no such value": (USERS, "v=C", {}, '#VALUE!|"C" in “v”|are A, B.'),
    "many values": ("v,x,c" + "".join(f" A,1,{c}" for c in "abcdefghijklm"), "c=z", {}, "a, b|k, l, ..."),
    "no number": (USERS, "x", {"where": "x>few"}, '#VALUE!|“x”|"few"'),
    "no dates": (USERS, "x", {"where": "x>2026-03-02"}, "#VALUE!|“x”|not hold dates"),
    "a date in doubt": (USERS, "x", {"where": "x>3/4/2026"}, "#VALUE!|“x”|month first"),
    "no day": ("v,day,x A,1,1 B,,0 B,2,1", "x", {"day": "day"}, "#VALUE! Row 3|“day” is blank"),
    "a user with no day": ("u,v,d,x 1,A,1,1 1,A,,1 2,B,,0", "x", {"day": "d", "user": "u"}, "Row 4|“d”"),
    "an odd day": (
        "v,d,x A,2026-03-02,1 B,soon,0 B,2026-03-03,1",
        "x",
        {"day": "d"},
        '#VALUE!|“d”|2" and "soon"',
    ),
    "two kinds of day": (
        {"a": "v,d,x A,1,1", "b": "v,d,x B,2026-03-02,1"},
        "x",
        {"day": "d"},
        "#VALUE!|one way",
    ),
    "two sets of stages": ({"a": "v,d,x A,p,1", "b": "v,d,x B,q,1"}, "x", {"day": "d"}, "one way"),
    "experiments": (
        "test,v,x p,A,1 q,A,0 q,B,1 NA,B,1",
        "x",
        {},
        "“test” holds p, q.|[where: test=p]|[where: test=*",
    ),
    "too few sizes": (USERS, "x", {"users": "5"}, "#VALUE!|each of A, B"),
    "half a user": (USERS, "x", {"users": "5/5.5"}, "#VALUE!|whole number"),
    "too small a size": (USERS, "x", {"users": "2/1"}, "#VALUE!|B is given 1|have 2"),
    "too large a size": (USERS, "x", {"users": "2/60000000"}, "50,000,000"),
    "sizes and trials": (COUNTS, "x", {"users": "5/5"} | TRIALS, "#VALUE!|second table"),
    "churn": ("v,churn A,1 B,0", "churn", {}, "“churn”|[lower of churn: ]|[higher of churn: ]"),
    "times as a goal": ("v,x A,7:18 A, B, B,", "x", {}, "write the metric as x<>"),
    "two metrics": ("v,metric,x A,p,1 A,q,0 B,p,1 B,q,1", "x", {}, "“metric” holds p, q.|[where: metric=p]"),
    "pain": ("v,throatPain A,1 B,0", "throatPain", {}, "[lower of throatPain: ]"),
    "two factors": ("v,w,x A,p,1 B,q,0", "x", {"variant": "v w"}, "“x” is a column of its own|segment"),
    "dates in two ways": (
        "v,x,d A,1,2/22/19 A,1,N/A B,0,2/23/19 B,0,3",
        "x",
        {"day": "d"},
        '“d” holds "2/22/19" and "3"',
    ),
    "errors": ("v,event A,error B,view", "event=error", {}, "[lower of event=error: ]"),
    "codes": ("v,x A,1 A,2 B,2 B,1", "x", {}, "“x” holds only 1 and 2|[metric: x=1]|[metric: sum(x)]"),
    "orders": ("v,order,x A,1,5 A,2,6 B,3,7 B,4,9", "x", {}, "“x”|[users: 5000/5100]|[metric: mean(x)]"),
    "totals": (COUNTS, "x", {}, "one row,|[trials: COL]"),
    "daily totals": (DAILY, "x", {"day": "day"}, "one row a day|[trials: COL]|[metric: sum(x)]"),
    "outcomes": ("v,x,k A,1,5 A,0,9 B,1,6 B,0,8", "x", {}, "“x”|[trials: k]|[metric: x=1]|[user: none]"),
    "named outcomes": ("v,x,p,users A,y,1,5 A,n,1,9 B,y,1,6 B,n,1,8", "x=y", {}, "[trials: users]."),
    "outcomes beside trials": (
        "v,x,n A,1,5 A,0,19 B,1,6 B,0,18",
        "x",
        TRIALS,
        "[metric: x=1]|[metric: count(x)]",
    ),
    "rates": ("v,n,x A,900,0 B,900,0.25", "x", TRIALS, "#NUM! Row 3|“x” is 0.25"),
    "rates of one": ("v,n,x A,100,1 B,100,0.25", "x", TRIALS, "Row 3|“x” is 0.25"),
    "counts as a ratio": (COUNTS, "x/n", {}, "“n”|[trials: n]"),
    "steps": (
        "v,step,n A,view,90 A,pay,9 B,view,80 B,pay,7",
        "step=pay",
        TRIALS,
        "“step”|[metric: step=pay / step=view]|[metric: count(step=pay)]",
    ),
    "two metrics for a column each": (
        "A,B 1,0",
        "x",
        {"variant": "A B", "metrics": [MetricRow("x"), MetricRow("y")]},
        "#VALUE!|a column for each variant",
    ),
    "averages": ("v,n,avg A,100,5 B,100,7", "avg", TRIALS, "“avg”|[sd of avg: SDCOL]|[metric: sum(avg)]"),
    "money": (
        "v,n,spend A,100,5 B,100,7",
        "spend",
        TRIALS,
        "“spend”|[metric: count(spend)]|[metric: sum(spend)]",
    ),
    "a total": ("v,n,x A,100,500 B,100,700", "x", TRIALS, '"A" has one row of “x”|[sd of COL: SDCOL]'),
    "an SD alone": (COUNTS, MetricRow("x", sd="n"), {}, "[trials: COL]"),
    "a user's SD": (
        "u,v,n,x,s 1,A,9,5,1 2,B,9,6,1",
        MetricRow("x", sd="s"),
        {"user": "u"} | TRIALS,
        "#VALUE!|SD",
    ),
    "earlier counts": ("v,n,x,e A,9,5,1 B,9,6,1", MetricRow("x", before="e"), TRIALS, "#VALUE!|no trials"),
    "a percentile of counts": (COUNTS, "median(x)", TRIALS, "#VALUE!|“median(x)”"),
    "a percentile of few": ("v,x" + " A,1 B,2" * 49 + " A,3", "p90(x)", {}, '"B"|“p90(x)”|takes 50'),
    "nothing to divide by": ("v,x,y A,5,2 A,1,3 B,2,0 B,3,0", "x/y", {}, '"B"|divide “x/y”'),
    "a lone row": ("v,x A,5 A,6 B,7 B,9 C,3", "x", {}, '"C"|fewer than 2 values of “x”|[where: v<>C]'),
    "no spread": ("v,x A,5 A,5 B,7 B,7", "sum(x)", {}, "“sum(x)” do not vary"),
    "no spread in one": ("v,x A,5 A,6 B,7 B,7", "x", {}, '"B"|all equal'),
    "running totals": (DAILY, "x", {"day": "day"} | TRIALS, "rises|[cumulative: yes]|[cumulative: no]"),
    "undated running totals": (by_rows(*RISING), "x", TRIALS, "rises|[cumulative: yes]"),
    "the newest first": (by_rows(*RISING[::-1]), "x", TRIALS, "falls|[cumulative: yes]"),
    "running totals of users": (USERS, "x", {"cumulative": True}, "#VALUE!|[trials: COL]"),
    "a fall": (
        f"{DAILY} 4,A,400,32 4,B,400,40",
        "x",
        RUNNING,
        "#NUM! Row 8|“x” falls to 32|[cumulative: no]",
    ),
    "a day twice": (f"{DAILY} 3,B,400,40", "x", RUNNING, "Row 8|a second"),
    "a sum of variants": (
        "v,n,x A,1013,101 B,987,125 Sum,2000,226",
        "x",
        {"control": "A"} | TRIALS,
        'group "Sum"',
    ),
    "a sum of days": (
        "d,v,n,x p,A,1013,101 p,B,987,125 q,A,511,43 q,B,530,62 all,A,1524,144 all,B,1517,187",
        "x",
        {"day": "d", "cumulative": False} | TRIALS,
        'day or stratum "all"',
    ),
    "a sum of strata": (
        "d,v,n,x p,A,1013,101 p,B,987,125 q,A,511,43 q,B,530,62 all,A,1524,144 all,B,1517,187",
        "x",
        TRIALS,
        'The stratum "all"',
    ),
    "amounts on different days": (
        "d,v,n,x 1,A,900,950.5 1,B,0,0 2,A,0,0 2,B,500,590 3,A,480,520 3,B,0,0",
        "x",
        {"day": "d", "shares": "any"} | TRIALS,
        "share no day",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_refusal_names_the_cause_and_the_choice(case):
    tables, metric, settings, named = CASES[case]
    found = refusal(tables, metric, **settings)
    assert [part for part in named.split("|") if part not in found] == [] and "None" not in found, found


@pytest.mark.parametrize(
    ("tables", "metric", "settings"),
    [
        ("test,v,x p,A,1 p,A,0 q,B,1", "x", {}),  # only other names for the variants
        ("test,v,x p,A,1 p,B,0 NA,B,1 q,NA,1", "x", {}),
        ("test,c,v,x p,1,A,1 p,1,B,0 q,2,B,1", "x", {"where": "c=1"}),
        ("v,event A,error B,view", "event<>error", {}),
        ("v,price A,1 A,2 B,2 B,1", "price", {}),
        ("v,x A,0 A,2 B,2 B,0", "x", {}),
        ("v,x A,1 A,2 B,2 B,1 B,3", "x", {}),
        ("v,order,x A,1,5 A,0,6 B,,7 B,4,9", "x", {}),
        ("v,order,x A,1,5 A,2,0 B,3,7 B,4,9", "x", {}),
        ("v,x,k A,1,5 A,0,9 B,1,6 B,1,8", "x", {}),
        ("v,x,k" + " A,1,5 A,0,9 B,1,6 B,0,8" * 2, "x", {}),
        ("v,x,n A,1,5 A,0,9 B,1,6 B,0,8", "x", TRIALS),
        ("v,n,avg A,100,5 B,100,7", "count(avg)", TRIALS),
        ("v,n,avg A,100,5 A,90,6 B,100,7 B,95,4", "sum(avg)", TRIALS),
        ("v,avg,n A,hi,90 A,lo,9 B,hi,80 B,lo,7", "avg=hi", TRIALS),
        ("v,n,conversions A,100,0 B,100,1.25", "conversions", TRIALS),
        (by_rows(*RISING[:4]), "x", TRIALS),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_only_resembles_those_cases_is_not_asked_about(tables, metric, settings):
    analysis = analysed(tables, metric, **settings)
    assert (analysis.verdict.decision, analysis.assumed) == ("Keep testing", [])


def doubted(size, rates):
    """Exports with two readings, by name: each with its metrics, its other choices, and what a question names."""
    users = exact_test(size, *rates).rename(columns={"variant": "v", "bought": "x"}).sort_index()
    is_new, place = users["v"] == "new", np.arange(2 * size)
    short = users.assign(date=(np.datetime64("2026-03-02") + place % 3).astype(str))
    gaps = users.assign(x=users["x"].where(is_new | (place % size < size * 0.6)))
    guarded = users.assign(y=1 * (place % size < size * np.where(is_new, rates[1], rates[0])))
    visits = pd.concat([users, users[~is_new]]).rename(columns={"user_id": "store"})
    prices = visits.assign(x=visits["x"] * 9.5)
    return {
        "date": (short, ["x"], {}, "“date”|[day: date]|[day: none]"),
        "blanks": (
            gaps,
            ["x"],
            {},
            f"Row {round(size * 0.6) + 2}|“x”|[blanks of x: skip]|[blanks of x: zero]",
        ),
        "direction": (guarded, ["x", "y"], {}, "“y”|[lower of y: ]|[higher of y: ]"),
        "one price": (prices, ["x"], {"user": "store"}, "“x”|[metric: sum(x)]|[metric: first(x)]"),
        "rows": (
            pd.concat([visits, visits[visits["v"] == "new"].assign(x=0)]),
            ["x"],
            {"user": "store"},
            "“store”|“x”|[metric: mean(x)]|[metric: max(x)]",
        ),
    }


DECISIVE = doubted(1000, (0.1, 0.16))
SLIGHT = doubted(30, (0.1, 0.1))


@pytest.mark.parametrize("case", DECISIVE)
def test_a_doubt_is_a_question_only_if_the_decision_hangs_on_it(case):
    tables, metrics, settings, named = DECISIVE[case]
    found = refusal(tables, *metrics, **settings)
    assert [part for part in named.split("|") if part not in found] == [], found
    tables, metrics, settings, named = SLIGHT[case]
    [assumed] = analysed(tables, *metrics, **settings).assumed
    assert next(part for part in named.split("|") if part[0] == "“") in assumed


def test_a_level_is_averaged_over_a_users_rows_and_asked_about_if_its_sum_decides_otherwise():
    users = pd.DataFrame(
        {"user_id": range(200), "v": ["A", "B"] * 100, "nps": 50.0 + np.arange(200) // 2 % 7}
    )
    again = users.assign(nps=users["nps"] + users.index // 2 % 2 - 0.5)
    [assumed] = analysed(pd.concat([users[:8], again[:2]]), "nps").assumed
    found = refusal(pd.concat([users, again.query("v == 'B'")]), "nps")
    assert "“nps”" in assumed and "[metric: mean(nps)]" in found and "[metric: sum(nps)]" in found


def test_a_question_about_a_user_names_their_first_row():
    gaps = DECISIVE["blanks"][0]
    assert "Row 607 " in refusal(pd.concat([gaps[:5], gaps]))
