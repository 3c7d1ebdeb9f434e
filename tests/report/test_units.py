"""Stores, agents and accounts as the units that were assigned, against pandas."""

import numpy as np
import pandas as pd
import pytest

DRAW = np.random.default_rng(4)
STORES = pd.DataFrame({"store": range(24), "variant": ["A", "B"] * 12, "level": np.tile([130, 100], 12)})
STORES["level"] *= DRAW.lognormal(0, 0.2, 24)
WEEKS = STORES.merge(pd.DataFrame({"week": pd.date_range("2026-01-05", periods=12, freq="7D")}), how="cross")
IS_TREATED = (WEEKS.variant == "B") & (WEEKS.week >= "2026-02-16")
WEEKS["sales"] = (WEEKS.level * (1 + 0.08 * IS_TREATED) * DRAW.normal(1, 0.01, len(WEEKS))).round()
PILOT = "--variant variant --goal sales --user store --day week --where week>=2026-02-16"


@pytest.mark.parametrize("is_joined", [False, True])
def test_earlier_weeks_that_would_decide_otherwise_are_asked_about(command, is_joined):
    joined = {"a.csv": STORES[["store", "variant"]], "b.csv": WEEKS[["store", "week", "sales"]]}
    tables = joined if is_joined else WEEKS.drop(columns="level")
    asked = command(tables, PILOT).refusal
    assert "--before sales sales" in asked and "--before sales none" in asked
    adjusted = command(tables, f"{PILOT} --before sales sales")
    assert adjusted.decision == "Ship"
    assert float(adjusted.part("Metric")[0]["Lift"]) == pytest.approx(0.08, abs=0.015)
    assert command(tables, f"{PILOT} --before sales none").decision != "Ship"


def test_a_condition_that_every_agent_meets_is_a_share_of_the_calls(command):
    calls = STORES.loc[STORES.index.repeat(DRAW.integers(40, 90, 24)), ["store", "variant"]]
    calls["outcome"] = DRAW.choice(["saved", "lost"], len(calls), p=[0.3, 0.7])
    expected = (calls.outcome == "saved").groupby(calls.variant).mean().tolist()
    assert command(calls, "--goal outcome=saved --user store").means == expected
    people = calls.rename(columns={"store": "user_id"})
    assert command(people, "--goal mean(outcome=saved)").means == expected


def test_an_accounts_price_on_each_of_its_seats_is_counted_once(command):
    accounts = pd.DataFrame({"account": range(200), "variant": ["A", "B"] * 100})
    accounts["revenue"] = DRAW.choice([0, 0, 49, 199], 200)
    seats = accounts.loc[accounts.index.repeat(np.resize([2, 2, 5, 5], 200))]
    expected = accounts.groupby("variant").revenue.mean().tolist()
    assert command(seats, "--goal revenue --user account").means == expected


def test_equal_instalments_in_a_table_of_payments_are_added_up(command):
    accounts = pd.DataFrame({"Account Ref": [f"a{i}" for i in range(600)], "variant": ["A", "B"] * 300})
    payers = accounts[:300].assign(paid=DRAW.integers(20, 200, 150).repeat(2))
    payments = payers.loc[payers.index.repeat(np.resize([1, 1, 3, 3], 300))]
    printed = command(
        {"a.csv": accounts, "b.csv": payments.drop(columns="variant")}, "--variant variant --goal paid"
    )
    assert printed.means == (payments.groupby("variant").paid.sum() / 300).tolist()


def test_a_condition_that_most_accounts_meet_is_asked_about_if_its_readings_differ(command):
    accounts = pd.DataFrame({"account": range(400), "variant": np.repeat(["A", "B"], 200)})
    adopted = accounts[np.arange(400) % 200 >= np.repeat([25, 4], 200)].assign(event="export")
    views = accounts.loc[accounts.index.repeat(np.repeat([5, 12], 200))].assign(event="view")
    log = pd.concat([adopted, adopted, views])
    assert "max(event=export)" in command(log, "--goal event=export --user account").refusal
    assert command(log, "--goal max(event=export) --user account").means == [175 / 200, 196 / 200]


def test_a_price_that_is_paid_each_month_is_added_up_beside_those_who_pay_nothing(command):
    users = pd.DataFrame({"user_id": range(300), "variant": ["A", "B"] * 150, "amount": [0, 0, 9.99] * 100})
    months = users.loc[users.index.repeat(np.resize([2, 3], 300))]
    assert command(months, "--goal amount").means == (months.groupby("variant").amount.sum() / 150).tolist()


def test_a_users_total_on_each_of_their_sessions_is_counted_once(command):
    users = pd.DataFrame({"user_id": range(300), "variant": ["A", "B"] * 150})
    users["revenue"] = DRAW.uniform(5, 90, 300).round(2)
    sessions = users.loc[users.index.repeat(np.resize([2, 2, 3, 3], 300)), ["user_id", "revenue"]]
    printed = command(
        {"a.csv": users[["user_id", "variant"]], "b.csv": sessions}, "--variant variant --goal revenue"
    )
    assert printed.means == users.groupby("variant").revenue.mean().tolist()


def test_order_numbers_that_start_again_in_each_store_are_not_taken_for_ids(command):
    sales = STORES.loc[STORES.index.repeat(DRAW.integers(40, 90, 24)), ["store", "variant"]]
    sales["order_no"] = sales.groupby("store").cumcount() % 12
    expected = (sales.groupby("variant").size() / 12).tolist()
    assert command(sales, "--goal count(order_no) --user store").means == expected


@pytest.mark.parametrize("day", ["--day week", ""])
def test_new_stores_are_in_the_test_with_the_rest_and_have_no_earlier_value(command, day):
    export = WEEKS[(WEEKS.store > 1) | (WEEKS.week >= "2026-02-16")].drop(columns="level")
    options = PILOT.replace("--day week", day).replace("week", "date")
    export = export.rename(columns={"week": "date"})
    assert "--before sales sales" in command(export, options).refusal
    is_earlier = export.date < "2026-02-16"
    totals = export[~is_earlier].groupby(["store", "variant"], as_index=False).sales.sum()
    totals["last"] = totals.store.map(export[is_earlier].groupby("store").sales.sum())
    from_rows = command(
        export, f"{options} --day date --before sales sales" if not day else f"{options} --before sales sales"
    )
    from_column = command(totals, "--goal sales --user store --before sales last")
    lifts = [float(one.part("Metric")[0]["Lift alone"]) for one in (from_rows, from_column)]
    assert from_rows.counts == [12, 12] and lifts[0] == pytest.approx(lifts[1])


@pytest.mark.parametrize("is_joined", [False, True])
def test_the_weeks_need_not_be_named_for_the_earlier_ones_to_count(command, is_joined):
    joined = {"a.csv": STORES[["store", "variant"]], "b.csv": WEEKS[["store", "week", "sales"]]}
    tables = joined if is_joined else WEEKS.drop(columns="level")
    named, unnamed = PILOT + " --before sales sales", PILOT.replace("--day week", "")
    assert command(tables, f"{unnamed} --before sales sales").part("Metric") == command(tables, named).part(
        "Metric"
    )
    dated = {name: table.rename(columns={"week": "date"}) for name, table in joined.items()}
    assert "--before sales sales" in command(dated, unnamed.replace("week", "date")).refusal


@pytest.mark.parametrize("key", [["city", "date"], ["city", "date", "hour"]])
def test_a_switchback_is_asked_about(command, key):
    draw = np.random.default_rng(6)
    levels = [["Leeds", "York", "Hull", "Bath"], pd.date_range("2026-03-02", periods=14), [8, 12, 16]]
    slots = pd.MultiIndex.from_product(levels[: len(key)], names=key).to_frame(index=False)
    slots = slots.assign(
        variant=draw.permutation(np.resize(["A", "B"], len(slots))), level=draw.normal(40, 3, len(slots))
    )
    trips = slots.loc[slots.index.repeat(30)]
    trips = trips.assign(rating=draw.normal(trips.level, 5).round(1)).drop(columns="level")
    answer = " and give ".join(f"--user {name}" for name in key)
    assert answer in command(trips, "--goal rating").refusal
    assert answer in command(trips, "--goal rating --day date").refusal
    assert sum(command(trips, f"--goal rating {answer.replace('and give', '')}").counts) == len(slots)
    assert sum(
        command(trips.assign(variant=["A", "B"] * (len(trips) // 2)), "--goal rating --day none").counts
    ) == len(trips)


@pytest.mark.parametrize("order", [1, -1])
def test_classes_that_only_the_roster_names_are_asked_about(command, order):
    draw = np.random.default_rng(7)
    roster = pd.DataFrame(
        {"student_id": range(5000, 6000), "teacher": np.repeat([f"T{i}" for i in range(40)], 25)}
    )
    roster["variant"] = np.repeat(["A", "B"] * 20, 25)
    scores = roster[["student_id"]].assign(score=draw.normal(draw.normal(60, 6, 40).repeat(25), 10).round())
    files = dict([("roster.csv", roster), ("scores.csv", scores)][::order])
    assert "--user teacher" in command(files, "--goal score").refusal
    assert command(files, "--goal score --user teacher").counts == [20, 20]
    assert command(files, "--goal score --user student_id").counts == [500, 500]
