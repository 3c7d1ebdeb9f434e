"""Exports with a row for each day and variant, or for each part of those, against sums by pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayes_udf as bayes
from bayes_udf.cli import main
from tests.report.small_exports import analysed

DAYS = pd.date_range("2026-03-02", periods=21).strftime("%Y-%m-%d")


def by_device(lift=1.03):
    """Daily sales on three devices of very different sizes."""
    export = pd.MultiIndex.from_product(
        [DAYS, ["A", "B"], ["phone", "desktop", "tv"]], names=["date", "variant", "device"]
    ).to_frame(index=False)
    size = export.device.map({"phone": 10_000, "desktop": 2_000, "tv": 100}) * np.where(
        export.variant == "B", lift, 1
    )
    return export.assign(sales=np.random.default_rng(3).normal(size, 0.02 * size).round(2))


@pytest.mark.parametrize("missing", [[], [2, 11]])
def test_the_parts_of_a_days_total_are_added_up(command, missing):
    export = by_device().drop(missing)
    daily = export.pivot_table("sales", "date", "variant", "sum")
    printed = command(export, "--goal sum(sales) --day date --segment device")
    assert (printed.decision, printed.counts, list(daily.mean())) == ("Ship", [21, 21], printed.means)
    paired = stats.ttest_rel(daily.B, daily.A).confidence_interval()
    lift = printed.part("Metric")[0]
    assert float(lift["Lift high"]) - float(lift["Lift low"]) == pytest.approx(
        np.ptp(paired) / daily.A.mean(), rel=0.1
    )
    controls = {row["Name"]: float(row["Control mean"]) for row in printed.part("Segment")}
    assert controls == pytest.approx(export.query("variant == 'A'").groupby("device").sales.mean().to_dict())


def test_rows_are_not_added_up_if_they_are_matched_pairs_or_said_to_be_users(command):
    export = by_device()
    assert command(export, "--goal sum(sales) --day date --user none").counts == [63, 63]
    assert command(
        export.assign(device=export.device + export.date), "--goal sum(sales) --day date"
    ).counts == [63, 63]


def with_sessions(users, sessions):
    export = pd.DataFrame({"date": DAYS.repeat(2), "variant": ["A", "B"] * 21})
    return export.assign(users=users * 21, sessions=sessions * 21, orders=[600, 500] * 21)


@pytest.mark.parametrize(
    ("users", "sessions", "decision"),
    [
        ([3000, 3000], [6000, 6500], "Keep control"),
        ([3000, 3250], [6000, 6000], "No decision"),
        (None, [6000, 6100], "Keep control"),  # z = 4.2 if every session were a user's only one
        (None, [6000, 6500], "No decision"),
    ],
)
def test_the_split_is_checked_on_users_and_not_on_their_sessions(command, users, sessions, decision):
    export = with_sessions(users or [0, 0], sessions).drop(columns=[] if users else "users")
    assert command(export, "--goal orders --trials sessions").decision == decision


def ramp(draw, lift):
    """The challenger has a tenth of the traffic in the first week, when a user spends twice as much."""
    early = np.arange(21)[:, None] < 7
    users = draw.poisson(np.where(early, [1800, 200], [1000, 1000]))
    spend = draw.gamma(users / 20, 20 * np.where(early, 6, 3) * [1, lift])
    return {
        "date": DAYS.repeat(2),
        "variant": ["A", "B"] * 21,
        "users": users.ravel(),
        "revenue": spend.ravel(),
    }


def revenue_row(export):
    report = bayes.experiment_report(pd.DataFrame(export), "variant", "revenue", trials="users", day="date")
    return report.query("Part == 'Metric'").iloc[0]


def test_daily_amounts_in_a_ramp_are_weighted_alike_in_both_variants():
    export = pd.DataFrame(ramp(np.random.default_rng(0), 1.1))
    users, revenue = (
        export.pivot(index="date", columns="variant", values=name) for name in ("users", "revenue")
    )
    means = (revenue / users).mul(1 / (1 / users).sum(axis=1), axis=0).sum()
    row = revenue_row(export)
    assert row["Lift alone"] == pytest.approx(means.B / means.A - 1, abs=1e-3)
    assert row["Mean"] == pytest.approx(revenue.B.sum() / users.B.sum()) and row["Mean"] < row["Control mean"]


@pytest.mark.calibration
def test_equal_variants_are_seldom_told_apart_in_a_ramp():
    draw = np.random.default_rng(7)
    exports = (pd.DataFrame(ramp(draw, 1)) for _ in range(400))
    found = (analysed(export, "revenue", variant="variant", trials="users", day="date") for export in exports)
    chances = np.array([one.verdict.card.judged[0].alone.better[0] for one in found])
    worse, better = np.mean(chances <= 0.05), np.mean(chances >= 0.95)
    print(f"worse {worse:.1%}, better {better:.1%}")
    assert 0.02 < worse < 0.08 and 0.02 < better < 0.08


@pytest.mark.parametrize(("lift", "decision"), [(1.1, "Ship"), (0.9, "Keep control")])
def test_daily_totals_are_divided_by_the_planned_shares(command, lift, decision):
    noise = np.random.default_rng(1).normal(1000, 30, (14, 2))
    days = [(f"2026-03-{day:02}", *own * (9, lift)) for day, own in enumerate(noise, 1)]
    export = pd.DataFrame(days, columns=["date", "A", "B"]).melt("date", None, "variant", "sales")
    printed = command(export, "--goal sum(sales) --shares 90/10")
    expected = lift * noise[:, 1].mean() / noise[:, 0].mean() - 1
    assert float(printed.part("Metric")[0]["Lift alone"]) == pytest.approx(expected, abs=5e-4)
    assert (printed.decision, list(noise.mean(axis=0) * (9, lift))) == (decision, printed.means)
    assert "as if each variant had equally many" in command(export, "--goal sum(sales)").notes


def test_numbered_days_are_called_days_in_a_sentence(command):
    export = with_sessions([1, 1], [6000, 6000]).assign(date=np.arange(42) // 2 + 1)
    assert "from day 1 to day 21." in command(export, "--goal orders --trials sessions --day date").notes


def test_a_daily_average_is_not_divided_by_the_planned_shares(command):
    export = by_device().query("device == 'tv'").rename(columns={"sales": "eRPM"})
    assert float(command(export, "--goal eRPM --shares 15/1").part("Metric")[0]["Lift"]) == pytest.approx(
        0.03, abs=0.015
    )


def unsteady(lifts):
    export = by_device()[["date", "variant", "device"]].assign(users=5000)
    rates = 0.1 * np.where(export.variant == "B", np.repeat(lifts, 6), 1)
    return export.assign(orders=np.random.default_rng(4).binomial(5000, rates))


def test_segments_are_widened_if_the_days_disagree(command):
    export = unsteady(np.random.default_rng(5).normal(1.1, 0.15, 21))
    rows = command(export, "--goal orders --trials users --day date --segment device").part("Segment")
    daily = export.query("device == 'tv'").pivot(index="date", columns="variant", values="orders") / 5000
    paired = np.ptp(stats.ttest_rel(daily.B, daily.A).confidence_interval())
    assert all(0.7 < (float(row["Lift high"]) - float(row["Lift low"])) / paired < 2 for row in rows)


@pytest.mark.parametrize(
    ("lifts", "is_named"), [([1] * 9 + [2] + [1] * 11, True), ([1, 1.3, 0.7] * 7, False)]
)
def test_one_day_that_is_unlike_the_others_is_named(tmp_path, capsys, lifts, is_named):
    unsteady(lifts).to_csv(tmp_path / "a.csv", index=False)
    main(["report", str(tmp_path / "a.csv"), *["--goal", "orders", "--trials", "users", "--day", "date"]])
    said = capsys.readouterr().out
    assert ("varies from day to day" in said, "days comes from 2026-03-11" in said) == (True, is_named)


def test_a_column_of_daily_totals_for_each_variant_can_be_named_as_the_question_says(command):
    daily = by_device().pivot_table("sales", "date", "variant", "sum")
    wide = "--variant A --variant B --day date"
    assert "sum(result)" in command(daily.reset_index(), wide).refusal
    assert list(daily.mean()) == command(daily.reset_index(), f"{wide} --goal sum(result)").means


def totals(lifts, seed=0):
    draw = np.random.default_rng(seed)
    level = draw.normal(1000, 150, len(lifts))
    sales = np.column_stack([level, level * (1 + np.array(lifts))]) + draw.normal(0, 40, (len(lifts), 2))
    days = pd.date_range("2026-03-02", periods=len(lifts)).strftime("%Y-%m-%d")
    return pd.DataFrame({"date": days.repeat(2), "variant": ["A", "B"] * len(lifts), "sales": sales.ravel()})


def test_daily_totals_whose_lift_has_faded_do_not_ship(command):
    faded = command(totals([0.3] * 14 + [-0.01] * 14), "--goal sum(sales)")
    assert faded.decision == "Keep testing" and "still moving" in faded.notes
    assert command(totals([0.145] * 28), "--goal sum(sales)").decision == "Ship"


def test_an_editable_workbook_keeps_the_labels_by_which_days_were_added_up(tmp_path):
    by_device().to_csv(tmp_path / "a.csv", index=False)
    options = ["--goal", "sum(sales)", "--day", "date", "--editable", "--output", str(tmp_path / "a.xlsx")]
    assert not main(["report", str(tmp_path / "a.csv"), *options])
    assert "device" in pd.read_excel(options[-1], "Data", engine="openpyxl").columns


def test_running_totals_with_no_count_of_users_are_asked_about(command):
    daily = by_device(1.0).groupby(["date", "variant"], as_index=False).sales.sum()
    running = daily.assign(sales=daily.groupby("variant").sales.cumsum())
    assert "each day's own total" in command(running, "--goal sum(sales)").refusal
    found = command(running, "--goal sum(sales) --cumulative no")
    assert running.groupby("variant").sales.mean().tolist() == found.means
