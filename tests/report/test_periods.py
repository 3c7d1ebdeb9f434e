"""Rows that a column marks as from before the test, against pandas and an analysis of covariance."""

import numpy as np
import pandas as pd
import pytest

import bayes_udf as bayes


def pilot(seed=0, lift=0.05, labels=("Pre", "Post"), heading="Period"):
    draw = np.random.default_rng(seed)
    stores = pd.DataFrame(
        {"store": range(40), "variant": ["A", "B"] * 20, "level": draw.lognormal(7, 0.3, 40)}
    )
    weeks = stores.merge(pd.DataFrame({heading: np.repeat(labels, 4)}), how="cross")
    is_treated = (weeks.variant == "B") & (weeks[heading] == labels[1])
    sales = weeks.pop("level") * (1 + lift * is_treated) * draw.normal(1, 0.02, len(weeks))
    return weeks.assign(sales=sales.round())


def by_store(export, heading="Period"):
    return export.pivot_table("sales", ["variant", "store"], heading, "sum")


def ancova(totals, before, during):
    is_b = totals.index.get_level_values("variant") == "B"
    design = np.column_stack([np.ones(len(totals)), is_b, totals[before] - totals[before].mean()])
    control, gain, _ = np.linalg.lstsq(design, totals[during])[0]
    return gain / control


STORES = "--goal sales --user store --lift-prior none --cap none"


@pytest.mark.parametrize(
    ("heading", "labels", "where"),
    [
        ("Period", ("Pre", "Post"), ""),
        ("Period", ("Pre", "Post"), "--where Period=Post"),
        ("phase", ("baseline", "treatment"), ""),
        ("test_period", ("pre-test", "test", "post-test"), "--where test_period=test"),
        ("post", (0, 1), ""),
    ],
)
def test_earlier_rows_are_left_out_and_adjusted_for(command, heading, labels, where):
    export = pilot(labels=labels, heading=heading)
    printed, totals = command(export, f"{STORES} {where}"), by_store(export, heading)
    assert totals[labels[1]].groupby("variant").mean().tolist() == printed.means
    assert float(printed.part("Metric")[0]["Lift"]) == pytest.approx(ancova(totals, *labels[:2]), abs=0.002)
    assert printed.decision == "Ship" and ("taken to be from before" in printed.notes) == (not where)


def test_rows_during_and_after_the_test_are_asked_about(command):
    asked = command(pilot(labels=("Baseline", "During", "Post")), STORES).refusal
    assert "--where Period=during" in asked and "--where Period=post" in asked


def test_a_row_that_fails_two_conditions_is_counted_once(command):
    export = pilot().assign(week=np.resize(range(8), 320))
    assert "160 rows that failed" in command(export, f"{STORES} --where week>=4").notes


def test_orders_alone_still_lack_those_who_bought_nothing(command):
    draw = np.random.default_rng(1)
    orders = pd.DataFrame({"order_id": range(900), "user_id": draw.integers(600, size=900)})
    orders = orders.assign(variant=orders.user_id % 2, period=draw.choice(["pre", "test"], 900))
    asked = command(orders.assign(revenue=draw.lognormal(3, 1, 900).round(2)), "--goal revenue").refusal
    assert "those who bought nothing are missing" in asked


def test_the_period_may_be_in_a_joined_table(command):
    export = pilot()
    tables = {
        "a.csv": export[["store", "variant"]].drop_duplicates(),
        "b.csv": export.drop(columns="variant"),
    }
    assert command(tables, STORES).part("Metric") == command(export, STORES).part("Metric")


@pytest.mark.parametrize(("where", "periods"), [("Period<>", ["Pre", "Post"]), ("Period=Pre", ["Pre"])])
def test_a_condition_on_the_period_is_obeyed(command, where, periods):
    printed = command(pilot(), f"{STORES} --where '{where}'")
    assert by_store(pilot())[periods].sum(axis=1).groupby("variant").mean().tolist() == printed.means
    assert "Adjusting" not in printed.notes


def test_a_goal_that_was_not_measured_before_is_not_adjusted(command):
    export = pilot().assign(sales=lambda own: own.sales.where(own.Period == "Post"))
    assert by_store(export).Post.groupby("variant").mean().tolist() == command(export, STORES).means


def test_the_adjustment_can_be_declined(command):
    assert "Adjusting" not in command(pilot(), f"{STORES} --before sales none").notes


def test_a_panel_is_asked_for_its_unit_even_if_its_rows_would_ship_too(command):
    assert "--user store" in command(pilot(lift=0.5), "--goal sales").refusal


def test_daily_counts_from_before_the_test_are_left_out(command):
    days = pd.DataFrame(
        {"date": pd.date_range("2026-03-02", periods=14), "period": np.repeat(["pre", "test"], 7)}
    )
    export = days.merge(pd.DataFrame({"variant": ["A", "B"]}), how="cross").assign(visitors=1000, orders=50)
    export.loc[(export.period == "test") & (export.variant == "B"), "orders"] = 70
    assert command(export, "--goal orders --trials visitors").means == [0.05, 0.07]


def test_a_control_that_has_only_the_earlier_rows_keeps_them(command):
    export = pd.DataFrame(
        {"variant": ["old", "new"] * 100, "period": ["before", "after"] * 100, "x": [0, 1, 1, 1] * 50}
    )
    assert command(export, "--goal x").means == [0.5, 1]


@pytest.mark.parametrize("each", [2, 3, 30])
def test_users_who_posted_are_not_a_period(command, each):
    draw = np.random.default_rng(2)
    log = pd.DataFrame({"user_id": np.repeat(range(300), each), "variant": np.repeat(["A", "B"] * 150, each)})
    log = log.assign(post=draw.binomial(1, 0.2, len(log)), revenue=draw.lognormal(2, 1, len(log)).round(2))
    assert (log.groupby("variant").revenue.sum() / 150).tolist() == command(log, "--goal revenue").means


@pytest.mark.calibration
def test_a_a_tests_of_stores_with_earlier_rows_are_calibrated():
    reports = [
        bayes.experiment_report(pilot(seed, 0), "variant", "sales", user="store") for seed in range(400)
    ]
    assert (
        0.02
        < np.mean([one.loc[one.Part == "Metric", "P(better) alone"].iloc[0] >= 0.95 for one in reports])
        < 0.08
    )
