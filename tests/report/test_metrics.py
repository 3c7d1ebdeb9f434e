"""Which kind of metric an export gives, and its figures, against sums made by hand, by pandas or by SciPy."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayes_udf.analysis.experiment.dispersion import scatters, stays_within_variants
from bayes_udf.analysis.experiment.funnel import funnel_steps
from bayes_udf.analysis.experiment.pipeline import Analysis
from bayes_udf.analysis.experiment.segments import Segments
from bayes_udf.analysis.experiment.verdict import Obstacle, per_goal_event
from bayes_udf.analysis.ship.rule import ShipRule
from bayes_udf.cells.reading.request import MetricRow
from bayes_udf.core.labels import Coded
from tests.report.exports import exact_test, grid, log_of_visits, report
from tests.report.small_exports import analysed, read, sums

LOG = """user_id,v,hit,x,spend 1,A,1,2,4 1,A,1,5, 2,A,0,1,2 3,A,0,,
4,B,0,3,1 4,B,1,4,5 5,B,1,7, 6,B,0,-2,3"""
GAPS = "v,x,y A,5,2 A,,1 A,2,4 A,1, B,3,1 B,0,5 B,6,2"
COUNTS = "v,n,x,carts A,100,10,40 B,200,30,50"
FUNNEL = "v,step,n A,view,100 A,cart,40 A,pay,10 B,view,110 B,cart,50 B,pay,20"
STORES = "v,n,x A,500,10 A,400,90 A,450,40 B,510,20 B,430,95 B,470,60 B,100,5"
TRIALS = {"trials": "n"}


@pytest.mark.parametrize(
    ("table", "metric", "settings", "kind", "is_share", "expected"),
    [
        (LOG, "hit", {}, "Rate", True, [[1, 2], [3, 3]]),
        (LOG, "first(hit)", {}, "Rate", True, [[1, 1], [3, 3]]),
        (LOG, "sum(hit)", {}, "Amount", False, [[2, 2], [3, 3]]),
        (LOG, "mean(hit)", {}, "Ratio", True, [[2, 2], [4, 4]]),
        (LOG, "count(x)", {}, "Amount", False, [[3, 4], [3, 3]]),
        (LOG, "x", {}, "Amount", False, [[8, 12], [3, 3]]),
        (LOG, "sum(x)", {}, "Amount", False, [[8, 12], [3, 3]]),
        (LOG, MetricRow("sum(x)", blanks="skip"), {}, "Amount", False, [[8, 12], [2, 3]]),
        (LOG, "spend", {}, "Amount", False, [[6, 9], [3, 3]]),
        (LOG, MetricRow("spend", blanks="skip"), {}, "Amount", False, [[6, 9], [2, 2]]),
        (LOG, "mean(x)", {}, "Ratio", False, [[8, 12], [3, 4]]),
        (LOG, "hit / count(user_id)", {}, "Ratio", True, [[2, 2], [4, 4]]),
        (LOG, "hit=1 / spend>0", {}, "Ratio", False, [[1, 2], [2, 2]]),
        (LOG, "x>2 / x>0", {}, "Rate", True, [[1, 2], [2, 2]]),
        (LOG, MetricRow("hit", before="spend"), {}, "Rate", True, [[1, 2], [3, 3]]),
        (GAPS, "x", {}, "Amount", False, [[8, 9], [3, 3]]),
        (GAPS, "y", {}, "Amount", False, [[7, 8], [4, 3]]),
        (GAPS, "sum(x)", {}, "Amount", False, [[8, 9], [4, 3]]),
        (GAPS, "mean(y)", {}, "Ratio", False, [[7, 8], [3, 3]]),
        (GAPS, "x/y", {}, "Ratio", False, [[7, 9], [6, 8]]),
        (GAPS, MetricRow("x/y", blanks="zero"), {}, "Ratio", False, [[8, 9], [7, 8]]),
        ("v,x A,1 A, A,0 B,1", "mean(x)", {}, "Rate", True, [[1, 1], [2, 1]]),
        ("v,spend A,1 A,0 B,1 B,0 B,1", "spend / v<>", {}, "Ratio", False, [[1, 2], [2, 3]]),
        (COUNTS, "x", TRIALS, "Rate", True, [[10, 30], [100, 200]]),
        (COUNTS, "x / carts", TRIALS, "Rate", True, [[10, 30], [40, 50]]),
        (FUNNEL, "step=pay / step=cart", TRIALS, "Rate", True, [[10, 20], [40, 50]]),
        (STORES, "x", TRIALS, "Ratio", True, [[140, 180], [1350, 1510]]),
        ("v,n,x A,5,1 A,4,2 B,6,1 B,3,2", "sum(x)", TRIALS, "Ratio", True, [[3, 3], [9, 9]]),
        ("v,n,x A,5,7 A,4,2 B,6,1 B,3,2", "x", TRIALS, "Ratio", False, [[9, 3], [9, 9]]),
        ("v,n,x A,5,-1 A,4,2 B,6,1 B,3,2", "x", TRIALS, "Ratio", False, [[1, 3], [9, 9]]),
        ("v,n,x A,5,1.5 A,4,2 B,6,1 B,3,2", "x", TRIALS, "Ratio", False, [[3.5, 3], [9, 9]]),
        (
            "user_id,v,n,x 1,A,5,1 1,A,2,2 2,A,4,2 3,B,6,1 4,B,3,2",
            "x",
            TRIALS,
            "Ratio",
            True,
            [[5, 3], [11, 9]],
        ),
        # Every store has a success, so it is the rate per row that can differ.
        (
            "s,v,x 1,A,1 1,A,0 2,A,1 3,B,1 3,B,1 4,B,0 4,B,1",
            "x",
            {"user": "s"},
            "Ratio",
            True,
            [[2, 3], [3, 4]],
        ),
        # An amount of each user's own, repeated on their rows, is their total. One price is paid each time.
        ("s,v,x" + " 1,A,3 2,A,4 3,B,5 4,B,7" * 2, "x", {"user": "s"}, "Amount", False, [[7, 12], [2, 2]]),
        ("s,v,x" + " 1,A,3 2,A,0 3,B,3 4,B,0" * 2, "x", {"user": "s"}, "Amount", False, [[6, 6], [2, 2]]),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_metric_has_the_kind_and_the_sums_that_its_rows_call_for(
    table, metric, settings, kind, is_share, expected
):
    analysis = analysed(table, metric, **settings)
    found = analysis.test.metrics[0].metric
    assert (found.kind, found.is_share, sums(analysis)) == (kind, is_share, expected)


def test_a_funnel_counts_its_users_once_at_the_step_that_divides():
    assert analysed(FUNNEL, "step=pay / step=view", **TRIALS).test.layout.assigned.tolist() == [[100, 110]]


def test_the_split_is_checked_on_units_and_not_on_their_trials():
    few = analysed("v,n,x A,1,0 A,5,2 B,2,1 B,4,2 B,2,0", "x", **TRIALS).test.layout
    assert few.assigned[0] == pytest.approx(np.array([6, 8]) / ((1 + 25 + 4 + 16 + 4) / 14))
    a, b = np.array([[500, 400, 450], [510, 430, 470]])
    days = "v,n,x " + " ".join(f"{name},{n},40" for name, own in (("A", a), ("B", b)) for n in own)
    dispersion = (a.var(ddof=1) + b.var(ddof=1)) / 2 / np.mean([a, b])
    assert analysed(days, **TRIALS).test.layout.assigned[0] == pytest.approx(np.sum([a, b], 1) / dispersion)


def test_running_totals_of_each_segment_are_taken_apart_and_a_correction_is_carried_back():
    totals = {"web": [(100, 10), (203, 30), (200, 31)], "app": [(50, 1), (70, 7), (95, 9)]}
    table = "day,on,v,n,x " + " ".join(
        f"{day + 1},{on},{name},{own[day][0] * size},{own[day][1]}"
        for day in (2, 0, 1)
        for on, own in totals.items()
        for name, size in (("A", 1), ("B", 2))
    )
    for segments in ("", "on"):
        analysis = analysed(table, day="day", cumulative=True, segments=segments, **TRIALS)
        layout = analysis.test.layout
        assert layout.sizes.tolist() == [[150, 300], [120, 240], [25, 50]]
        assert sums(analysis) == [[40, 40], [295, 590]] and (layout.paired, layout.paired_by) == (
            True,
            ["on"],
        )


def test_rows_that_pair_up_by_a_label_are_compared_within_it():
    """Simpson's paradox: B is better on both devices, and worse in the sums."""
    table = "note,device,v,n,x p,web,A,9000,1800 q,web,B,1000,250 r,app,A,1000,50 s,app,B,9000,700"
    summary = analysed(table, **TRIALS).test.metrics[0].summed.summary
    assert summary.split_changed and summary.means[-1] == pytest.approx([0.125, (0.25 + 7 / 90) / 2])


def test_means_and_sds_of_rows_give_the_moments_of_their_users():
    draw = np.random.default_rng(0)
    users = pd.DataFrame(
        {"v": np.tile(["A", "B"], 21), "part": np.arange(42) // 20, "x": draw.normal(0, 2, 42)}
    )
    rows = users.groupby(["v", "part"])["x"].agg(x="mean", s="std", n="size").reset_index()
    test = analysed(rows.drop(columns="part"), MetricRow("x", sd="s"), **TRIALS).test
    found, expected = (
        test.metrics[0].summed.summary.plain,
        users.groupby("v")["x"].agg(["size", "mean", "var"]),
    )
    assert pytest.approx(expected.to_numpy()) == np.vstack([found.size, found.mean, found.variance]).T
    assert test.daily(0).absolute


def test_two_values_in_each_variant_are_enough_for_a_mean():
    summary = analysed("v,x A,5 A,8 B,7 B,9", cap="none").test.metrics[0].summed.summary
    assert summary.posteriors[-1].cdf(7.5) == pytest.approx(stats.t.cdf(7.5, 1, [6.5, 8], [1.5, 1]))


@pytest.mark.parametrize("seed", range(6))
def test_units_scatter_by_pearsons_test_at_one_percent(seed):
    draw, cells = np.random.default_rng(seed), np.arange(12) % 2
    sizes = draw.integers(50, 200, 12) * 1.0
    totals = draw.binomial(sizes.astype(int), draw.beta(15, 45, 12)) * 1.0
    tests = [stats.chi2_contingency([totals[i::2], (sizes - totals)[i::2]]) for i in (0, 1)]
    statistic, bar = sum(test.statistic for test in tests), stats.chi2.isf(0.01, 10)
    assert scatters(cells, totals, sizes) == (statistic > bar)
    rates = np.bincount(cells, totals) / np.bincount(cells, sizes)
    for factor in (0.999, 1.001):
        assert scatters(cells, totals, sizes, rates * (1 - rates) * statistic / bar * factor) == (factor < 1)


def test_a_unit_is_a_label_that_repeats_within_one_variant():
    stores, variants = np.arange(200) % 20, np.arange(200) % 2

    def stays(labels, variants=variants):
        return stays_within_variants(Coded.of([str(label) for label in labels]), variants)

    assert stays(stores) and stays([f"v{store}.5" for store in stores]) and stays([*[""] * 20, *stores[20:]])
    assert not any(
        map(stays, (stores + 0.5, -0.5 - stores, variants, range(200), [*[""] * 21, *stores[21:]]))
    )
    for moved, expected in ((17, True), (19, False)):  # of 180 repeats
        assert stays(stores, np.where(np.arange(200) < moved, 1 - variants, variants)) == expected
    for pairs, expected in ((6, False), (7, True)):  # by chance, once in 64 and once in 128
        assert stays([*range(pairs), *range(20 + pairs % 2)], np.r_[:pairs, : 20 + pairs % 2] % 2) == expected


def test_stores_whose_amounts_differ_are_in_doubt_as_the_unit():
    draw, store = np.random.default_rng(0), np.arange(400) % 20
    users = pd.DataFrame({"v": np.take(["A", "B"], store % 2), "store": store, "x": draw.normal(50, 9, 400)})
    assert analysed(users).assumed == []
    [assumed] = analysed(users.assign(x=users["x"] + 3 * (store // 2))).assumed
    assert "“store”" in assumed


def test_earlier_values_are_asked_about_from_a_p_value_of_one_in_a_thousand():
    spread = np.tile(np.linspace(-1, 1, 20), 3)
    bar = stats.t.isf(0.001 / 2 / 2, 19) * np.sqrt(2 * spread[:20].var(ddof=1) / 20)
    users = pd.DataFrame({"v": np.repeat(list("ABC"), 20), "x": 9 + np.arange(60) % 7})

    def shifted(by):
        return analysed(users.assign(e=spread + by * (users["v"] == "C")), MetricRow("x", before="e"))

    assert shifted(-0.99 * bar).assumed == []
    with pytest.raises(ValueError, match="“e” differs"):
        shifted(-1.01 * bar)


WIN = exact_test(500, 0.1, 0.2).rename(columns={"variant": "v", "bought": "x"}).sort_index()


def test_more_than_a_tenth_of_users_in_two_variants_withholds_every_days_decision():
    users = WIN.assign(day=1 + np.arange(1000) % 8)
    for count, obstacle in ((100, None), (101, Obstacle.MIXED_USERS)):
        again = users[:count].assign(v="new", day=9)
        verdict = Analysis(*read(pd.concat([users, again]), day="day"), lambda test: 9).verdict
        assert (verdict.decisions == "No decision").tolist() == [bool(obstacle)] * 9
        assert (verdict.obstacle, verdict.winner) == (obstacle, None if obstacle else 1)


def test_a_win_must_stand_with_users_of_unknown_variant_in_either():
    for mixed, obstacle in ((3, None), (30, Obstacle.MIXED_USERS_MATTER)):
        buyers = pd.DataFrame(
            {"user_id": np.repeat(range(mixed), 2), "v": ["control", "new"] * mixed, "x": 1}
        )
        assert analysed(pd.concat([WIN, buyers])).verdict.obstacle is obstacle


def test_a_guardrail_that_needs_the_goal_is_also_given_for_each_success():
    def for_each(table, name, lower=True, **settings):
        found = per_goal_event(analysed(table, "x", MetricRow(name, lower), **settings).test, 1)
        return None if found is None else found.tolist()

    some = WIN["x"] * (np.arange(1000) % 5 == 0)
    users = WIN.assign(back=some, cost=some * 2.5, few=some * (np.arange(1000) < 20), any=np.arange(1000) % 2)
    assert (for_each(users, "back"), for_each(users, "cost")) == ([0.2, 0.2], [0.5, 0.5])
    assert [for_each(users, name) for name in ("few", "any", "mean(cost)")] == [None] * 3
    assert for_each(users, "back", lower=False) is None
    counts = "v,n,x,refunds,errors,returns A,100,10,1,1,11 B,100,20,20,5,1"
    found = [for_each(counts, name, **TRIALS) for name in ("refunds", "errors", "returns")]
    assert found == [[0.1, 1], None, None]


def test_an_amount_with_negative_values_has_a_relative_lift_only_on_request():
    users = pd.DataFrame({"v": ["A", "B"] * 100, "x": np.arange(200) % 23 - 1.0})
    users["y"], users["z"] = users["x"], users["x"] - 10

    def is_absolute(index, *guardrails, hurdle=0.0):
        return analysed(users, "x", *guardrails, rule=ShipRule(hurdle=hurdle)).test.daily(index).absolute

    assert is_absolute(0) and not is_absolute(0, hurdle=0.01)
    assert is_absolute(1, MetricRow("y", False), hurdle=0.01) and not is_absolute(
        1, MetricRow("y", False, 0.02)
    )
    assert is_absolute(1, MetricRow("z", False, 0.02))
    for metric, lowest in (("x", 0), ("median(x)", 0), ("median(x)", -1)):
        assert analysed(users.assign(x=users["x"] + 1 + lowest), metric).test.daily(0).absolute == (
            lowest < 0
        )


@pytest.mark.parametrize("metric", ["sum(seconds)", "clicks / views", "median(seconds)"])
def test_a_segment_shows_what_a_pivot_shows(metric):
    log = log_of_visits(6, 300, variants=("A", "B", "C")).rename(columns={"variant": "v"})
    segments = Segments(analysed(log, metric, day="none", segments="country").test, "country")
    cells = log.groupby(["country", "v"])
    expected = (
        {
            "sum(seconds)": cells["seconds"].sum() / cells["user_id"].nunique(),
            "clicks / views": cells["clicks"].sum() / cells["views"].sum(),
            "median(seconds)": cells["seconds"].median(),
        }[metric]
        .unstack()
        .loc[segments.names]
    )
    assert segments.observed == pytest.approx(expected.to_numpy())
    assert segments.sizes.tolist() == cells["user_id"].nunique().unstack().loc[segments.names].values.tolist()


def test_two_segments_of_an_amount_keep_their_own_normal_intervals():
    """Each segment's variance borrows 30 users' worth of that of all the segments."""
    draw = np.random.default_rng(0)
    users = pd.DataFrame({"v": draw.choice(list("ABC"), 150), "s": np.repeat(["p", "q"], [50, 100])})
    users["x"] = draw.normal(50, np.repeat([1, 3], [50, 100])) + 4 * (users["v"] == "C") * (users["s"] == "p")
    found = Segments(analysed(users, cap="none", segments="s").test, "s").of(2)
    cells = users.query("v != 'B'").groupby(["s", "v"])["x"]
    n, mean, variance = (cells.agg(how).unstack().to_numpy() for how in ("size", "mean", "var"))
    squares, df = ((n - 1) * variance).sum(axis=1), (n - 1).sum(axis=1)
    error = np.sqrt((squares + 30 * squares.sum() / df.sum()) / (df + 30) * (1 / n).sum(axis=1))
    gap = mean[:, 1] - mean[:, 0]
    assert np.array(found[:3]) == pytest.approx(np.array([gap, *stats.norm.interval(0.95, gap, error)]))
    assert (found.pooled, found.findings(True, np.ones(2, bool)).tolist()) == (False, ["Harms", "Unclear"])


def test_after_a_ramp_each_segment_weighs_its_days_alike_in_both_arms():
    """Each day has Cochran's weight, which an arm's users on that day share."""
    draw, day = np.random.default_rng(1), np.repeat([1, 2], 400)
    users = pd.DataFrame({"v": np.where(draw.random(800) < 0.4 * day - 0.3, "B", "A"), "day": day})
    users = users.assign(s=["p", "q"] * 400, x=draw.normal(50 + 2 * day))
    found = Segments(analysed(users, day="day", cap="none", segments="s").test, "s").of(1)
    n = users.groupby(["day", "v"]).size()
    weights = (1 / (1 / n).groupby("day").sum() / n)[list(zip(day, users["v"], strict=True))].to_numpy()
    cells = users.assign(w=weights, ww=weights**2, wx=weights * users["x"]).groupby(["s", "v"])
    w, ww, wx = (cells[name].sum().unstack().to_numpy() for name in ("w", "ww", "wx"))
    assert found.difference == pytest.approx(np.diff(wx / w).ravel())
    squares = (cells["x"].var(ddof=0) * cells.size()).groupby("s").sum().to_numpy()
    variance = (squares + 30 * squares.sum() / 796) / (398 + 30) * (ww / w**2).sum(axis=1)
    assert found.high - found.low == pytest.approx(2 * stats.norm.ppf(0.975) * np.sqrt(variance))


def test_a_users_segment_is_their_earliest_that_is_not_blank():
    table = "user_id,v,day,s,x 1,A,3,late,1 1,A,2,early,0 1,A,1,,0 2,B,1,,0 3,B,2,late,1 3,B,2,early,0"
    segments = Segments(analysed(table, day="day", segments="s").test, "s")
    found = dict(zip(segments.names, segments.sizes.tolist(), strict=True))
    assert found == {"early": [1, 0], "(blank)": [0, 1], "late": [0, 1]}
    first = analysed("user_id,v,day,x 1,A,3,1 1,A,2,0 2,B,2,0 2,B,1,1 3,B,1,0", "first(x)", day="day")
    assert sums(first) == [[0, 1], [1, 2]]


def test_a_sample_of_very_many_users_shows_that_a_total_is_repeated(monkeypatch):
    monkeypatch.setattr("bayes_udf.analysis.experiment.combining._USERS_ENOUGH", 7)
    users = pd.DataFrame({"user_id": range(20), "v": ["A", "B"] * 10, "x": 5.0 + np.arange(20)})
    assert sums(analysed(pd.concat([users, users]))) == [[140, 150], [10, 10]]
    assert sums(analysed(pd.concat([users, users.assign(x=1.0)]))) == [[150, 160], [10, 10]]


def test_a_funnel_is_the_longest_chain_of_rates_that_lie_within_each_other():
    place = np.arange(200)
    steps = {"x": place < 20, "other": place >= 60, "cart": (place >= 1) & (place < 80), "view": place < 120}
    steps |= {"stray": (place >= 2) & (place < 23), "never": place < 0, "back": place < 5}
    users = pd.DataFrame(steps).astype(int).assign(v=["A", "B"] * 100)
    metrics = [MetricRow(name, name == "back") for name in steps if name != "stray"]
    assert funnel_steps(analysed(users, *metrics).test) == [3, 2, 0]
    assert funnel_steps(analysed(users, "x", MetricRow("stray", False)).test) == []


@pytest.mark.parametrize(
    ("margin", "status"), [(None, "Harmed"), (0.02, "Harmed"), (0.05, "Unclear"), (0.08, "Holds")]
)
@pytest.mark.parametrize("guardrail", ["stayed", "minutes"])
def test_a_guardrail_that_is_five_percent_worse_is_held_against_its_margin(guardrail, margin, status):
    """Its standard error is under 1% of the control's figure."""
    table = exact_test(20_000, 0.1, 0.2).sort_index()
    is_new, place = table["variant"] == "new", np.arange(40_000) % 100
    table["stayed"] = 1.0 * (place < np.where(is_new, 76, 80))
    table["minutes"] = (1 + place) * np.where(is_new, 0.95, 1)
    found = analysed(table, "bought", MetricRow(guardrail, False, margin), variant="variant")
    assert found.verdict.card.judged[1].status[0] == status


def test_a_cap_that_reverses_a_metric_withholds_only_the_last_days_decision():
    table = pd.DataFrame({"v": np.repeat(["A", "B"], 4000), "d": 1.0 + np.arange(8000) % 8})
    table["x"] = np.where(table["v"] == "A", 10.0, 11.0) + np.arange(8000) % 3
    table.loc[:29, "x"] = 1000.0
    found = Analysis(*read(table, day="d", cap="99%"), lambda test: 8).verdict
    assert found.obstacle is Obstacle.CAP
    assert (found.decisions == "No decision").tolist() == [False] * 7 + [True]


def test_each_kind_of_metric_is_named_in_the_report():
    names = "bought", "spend", "clicks / views", "median(seconds)"
    data = grid(log_of_visits(0).drop(columns=["date", "page"]))
    rows = report(data, [[name, "Higher"] for name in names])["Metric"]
    assert [row["Kind"] for row in rows] == ["Rate", "Amount", "Ratio", "Percentile"]


def test_a_percentile_of_values_between_zero_and_one_has_a_relative_lift():
    table = log_of_visits(0)
    for shift, relative in ((0, True), (0.1, False)):
        found = analysed(
            table.assign(x=table["seconds"] / 500 - shift), "median(x)", variant="variant", day="none"
        )
        assert found.test.metrics[0].metric.can_be_negative != relative


@pytest.mark.parametrize(("metric", "per"), [("mean(seconds)", "rows"), ("seconds / views", "views")])
def test_a_ratio_is_adjusted_for_earlier_values_as_a_regression_adjusts_it(metric, per):
    log = log_of_visits(3).assign(rows=1)
    each = log.groupby("user_id").agg({"variant": "first", "seconds": "sum", "views": "sum", "rows": "sum"})
    each["earlier"] = each["seconds"] / each[per] + np.random.default_rng(0).normal(0, 3, len(each))
    log["earlier"] = log["user_id"].map(each["earlier"])
    means = each.groupby("variant")[["seconds", per]].transform("mean")
    ratio = means["seconds"] / means[per]
    linear = ratio + (each["seconds"] - ratio * each[per]) / means[per]
    design = np.column_stack([pd.get_dummies(each["variant"]), each["earlier"] - each["earlier"].mean()])
    expected = np.linalg.lstsq(design.astype(float), linear)[0][:2]
    found = analysed(log, MetricRow(metric, before="earlier"), variant="variant", day="none").test.metrics[0]
    assert found.summed.summary.means[-1] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(15))
def test_no_chain_of_nested_rates_is_longer_than_the_funnel(seed):
    draw = np.random.default_rng(seed)
    table = pd.DataFrame({"v": ["A", "B"] * 500, "s0": draw.random(1000) < 0.8})
    for step in range(1, 6):
        within = table[f"s{draw.integers(step)}"] if draw.random() < 0.8 else True
        table[f"s{step}"] = within & (draw.random(1000) < draw.uniform(0.4, 0.8))
    names = [str(name) for name in draw.permutation(table.columns[1:])]

    def is_chain(steps):
        return all((table[a] & table[b]).sum() >= 0.95 * table[b].sum() for a, b in pairwise(steps))

    widest_first = sorted(names, key=lambda name: -table[name].sum())
    longest = max(n for n in range(1, 7) if any(map(is_chain, combinations(widest_first, n))))
    test = analysed(
        table.astype(dict.fromkeys(names, float)), *(MetricRow(name, False) for name in names)
    ).test
    found = [names[index] for index in funnel_steps(test)]
    assert is_chain(found) and len(found) == (longest if longest > 1 else 0)


def test_counts_by_outcome_are_a_rate_even_if_all_of_a_variants_users_succeed():
    found = analysed("v,did,n A,yes,50 A,no,50 B,yes,100 B,no,0", "did=yes", **TRIALS)
    assert found.test.metrics[0].metric.kind == "Rate" and sums(found) == [[50, 100], [100, 100]]


def test_stores_are_not_suspected_because_one_variants_amounts_vary_more():
    draw = np.random.default_rng(1)
    table = pd.DataFrame({"v": np.repeat(["A", "B"], 1000), "store": np.repeat(np.arange(100.0), 20)})
    table["x"] = draw.normal(np.repeat([100, 500], 1000), np.repeat([1, 30], 1000))
    assert analysed(table).assumed == []
    table["x"] += np.repeat(draw.normal(0, np.repeat([2, 60], 50)), 20)
    assert "“store”" in analysed(table).assumed[0]


def test_after_a_ramp_a_segment_of_a_third_variant_weighs_the_days_by_its_own_pair():
    counts = {1.0: (9000, 500, 2000), 2.0: (3000, 3000, 3000)}
    rows = [
        [arm, day, country, float(n), n * (0.1 * day + 0.05 * (arm == "C") * day)]
        for day, sizes in counts.items()
        for arm, n in zip("ABC", sizes, strict=True)
        for country in "pq"
    ]
    test = analysed([["v", "d", "c", "n", "x"], *rows], trials="n", day="d", segments="c", shares="any").test
    weights = [1 / (1 / sizes[0] + 1 / sizes[2]) for sizes in counts.values()]
    expected = np.average([0.05, 0.1], weights=weights)
    assert Segments(test, "c").of(2).difference == pytest.approx([expected] * 2, abs=3e-4)


@pytest.mark.parametrize("which", ["first", "last"])
def test_a_condition_may_be_about_each_users_first_or_last_row(command, which):
    draw = np.random.default_rng(2)
    log = pd.DataFrame(
        {"user_id": draw.integers(400, size=2000), "status": draw.choice(["on", "off", None], 2000)}
    )
    log["variant"] = np.where(log.user_id % 2, "B", "A")
    log["time"] = pd.Timestamp("2026-03-02") + pd.to_timedelta(draw.permutation(2000) * 7, "min")
    own = log.sort_values("time").groupby(["variant", "user_id"]).status.agg(which)
    expected = (own == "on").groupby("variant").mean().tolist()
    assert command(log, f"--goal {which}(status=on) --day time").means == expected


def test_users_who_entered_one_by_one_are_no_daily_totals(command):
    scores = np.random.default_rng(1).normal(50, 9, 30).round()
    export = pd.DataFrame(
        {"variant": ["A", "B"] * 15, "date": pd.date_range("2026-01-01", periods=30), "x": scores}
    )
    assert command(export, "--goal x --day date").means == export.groupby("variant").x.mean().tolist()
    assert (
        "one row a day" in command(export.rename(columns={"x": "orders"}), "--goal orders --day date").refusal
    )
