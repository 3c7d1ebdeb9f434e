"""Ids that stand for nobody, are often blank, or are headed differently in each table, against counts by pandas."""

import numpy as np
import pandas as pd
import pytest

from tests.report.exports import exact_test, log_of_visits

LOG = log_of_visits(3).drop(columns="date")
DRAW = np.random.default_rng(8)


def shares(log, user="user_id"):
    return log.groupby(["variant", user]).bought.max().groupby("variant").mean().tolist()


@pytest.mark.parametrize(
    "guest", ["0", "guest", "00000000-0000-0000-0000-000000000000", "noreply@example.com"]
)
def test_an_id_that_all_guests_share_is_no_user(command, guest):
    is_guest = LOG.user_id.str[-1].isin(list("0123"))
    export = LOG.assign(email=LOG.user_id + "@example.com", user_id=LOG.user_id.mask(is_guest, guest))
    assert command(export, "--goal bought").means == shares(LOG)
    named = command(export, "--goal bought --user user_id")
    assert named.means == shares(LOG[~is_guest])
    assert command(export.drop(columns="email"), "--goal bought").means == shares(LOG[~is_guest])
    assert (
        "One id was read as a blank" in named.notes
        and (guest == "0" or guest not in named.notes)
        and f"{is_guest.sum()} rows with no user" in named.notes
    )


def test_a_very_active_user_in_one_variant_stays_one_user(command):
    export = pd.concat([LOG, LOG.iloc[[0] * 300]])
    printed = command(export, "--goal bought")
    assert printed.means == shares(LOG) and "blank" not in printed.notes


def test_a_column_of_users_that_is_often_blank_is_asked_about_if_it_decides(command):
    # The variants convert alike, but the new one has fewer rows on which nothing is bought.
    users = pd.DataFrame({"user_id": [f"u{i}" for i in range(2000)], "variant": ["A", "B"] * 1000})
    users["bought"] = (np.arange(2000) // 2 % 5 == 0).astype(int)
    views = users.loc[users.index.repeat(np.where(users.variant == "A", 3, 1))].assign(bought=0)
    export = pd.concat([users, views, views.iloc[::3].assign(user_id=None)])
    asked = command(export, "--goal bought --shares any").refusal
    assert "names nobody in 18% of the rows" in asked and "--user user_id" in asked
    assert command(export, "--goal bought --user user_id").means == [0.2, 0.2]


@pytest.mark.parametrize(
    ("assigned", "ordered", "options"),
    [
        ({"user_id": "number", "billing_customer_id": "code"}, {"Customer ID": "code"}, ""),
        (
            {"user_id": "number", "billing_customer_id": "code"},
            {"Customer ID": "code"},
            "--user 'Customer ID'",
        ),
        ({"unit_id": "number"}, {"user_id": "number"}, ""),
        ({"contact_key": "sparse"}, {"user_id": "sparse"}, ""),
    ],
)
def test_tables_are_joined_by_the_columns_whose_ids_match(command, assigned, ordered, options):
    users = pd.DataFrame({"number": range(400), "variant": ["A", "B"] * 200})
    users["code"], users["sparse"] = "cus_" + users.number.astype(str), DRAW.choice(10**6, 400, replace=False)
    orders = users.sample(150, replace=True, random_state=1).assign(amount=DRAW.integers(5, 90, 150))
    tables = {
        "a.csv": pd.DataFrame({name: users[own] for name, own in assigned.items()}).assign(
            variant=users.variant
        ),
        "b.csv": pd.DataFrame({name: orders[own] for name, own in ordered.items()}).assign(
            amount=orders.amount
        ),
    }
    expected = (orders.groupby("variant").amount.sum() / 200).tolist()
    assert command(tables, f"--variant variant --goal amount {options}").means == expected


def test_numbers_that_run_on_are_not_joined_under_unlike_headings(command):
    tables = {
        "a.csv": pd.DataFrame({"team_id": range(400), "variant": ["A", "B"] * 200}),
        "b.csv": pd.DataFrame({"user_id": range(0, 400, 5), "amount": range(80)}),
    }
    assert "--user COL" in command(tables, "--variant variant --goal amount").refusal


def test_a_label_that_everyone_has_beside_their_variant_is_named(command):
    users = exact_test(300, 0.2, 0.3)
    export = pd.concat([users.assign(variant="pending", bought=0), users])
    assert '--where "variant<>pending"' in command(export, "--goal bought").refusal
    assert command(export, "--goal bought --where 'variant<>pending'").means == [0.2, 0.3]


def test_ids_match_though_one_table_has_lost_their_leading_zeros(command):
    users = pd.DataFrame({"user_id": [f"{i:03}" for i in range(400)], "variant": ["A", "B"] * 200})
    orders = pd.DataFrame({"user_id": range(0, 400, 5), "amount": range(80)})
    expected = (orders.groupby(orders.user_id % 2).amount.sum() / 200).tolist()
    assert command({"a.csv": users, "b.csv": orders}, "--variant variant --goal amount").means == expected


def test_an_order_on_several_lines_is_counted_once(command):
    lines = LOG[LOG.bought == 1].assign(order_id=lambda log: log.index)
    export = pd.concat([LOG[LOG.bought == 0], lines, lines[::2]])
    expected = (lines.groupby("variant").size() / 300).tolist()
    assert command(export, "--goal count(order_id)").means == expected


def test_a_return_belongs_to_the_test_only_if_its_order_does(command):
    users = pd.DataFrame({"user_id": range(200), "variant": ["A", "B"] * 100, "assigned": "2026-03-02"})
    orders = pd.DataFrame({"order_id": range(400), "user_id": np.arange(400) % 200})
    orders["order_date"] = np.repeat(["2026-02-25", "2026-03-05"], 200)
    returns = pd.DataFrame({"order_id": range(0, 400, 3), "return_date": "2026-03-12"})
    returns["refund"] = DRAW.integers(5, 90, len(returns))
    options = "--variant variant --goal refund --lower refund --day assigned --day order_date"
    own = returns[returns.order_id >= 200]
    expected = (own.groupby(own.order_id % 2).refund.sum() / 100).tolist()
    assert command({"a.csv": users, "b.csv": orders, "c.csv": returns}, options).means == expected
    payments = returns.rename(columns={"return_date": "paid_at", "refund": "amount"})
    expected = (payments.groupby(payments.order_id % 2).amount.sum() / 100).tolist()
    tables = {"a.csv": users, "b.csv": orders, "c.csv": payments}
    assert command(tables, "--variant variant --goal amount --day assigned --day paid_at").means == expected


@pytest.mark.parametrize(
    ("written", "mailed", "first"),
    [("%m/%d/%Y", "11/03/2025", "2025-11-03"), ("%d/%m/%Y", "11/03/2025", "2025-03-11")],
)
def test_a_lone_date_is_read_as_the_other_table_writes_its_own(command, written, mailed, first):
    users = pd.DataFrame({"user_id": range(350), "variant": ["A", "B"] * 175, "mailed": mailed})
    gifts = pd.DataFrame(
        {"user_id": range(350), "given": pd.date_range("2025-01-01", periods=350), "amount": range(350)}
    )
    later = gifts[gifts.given >= first]
    options = "--variant variant --goal amount --day mailed --day given"
    printed = command(
        {"a.csv": users, "b.csv": gifts.assign(given=gifts.given.dt.strftime(written))}, options
    )
    assert printed.means == (later.groupby(later.user_id % 2).amount.sum() / 175).tolist()
    assert "2025-03-11 or 2025-11-03" in command({"a.csv": users, "b.csv": gifts}, options).refusal


def test_the_sheets_that_have_the_columns_are_joined_unasked(command, tmp_path):
    users, orders = (
        LOG.drop_duplicates("user_id")[["user_id", "variant"]],
        LOG[LOG.bought == 1][["user_id", "spend"]],
    )
    with pd.ExcelWriter(tmp_path / "test.xlsx") as book:
        for name, table in {"Notes": pd.DataFrame({"a": ["b"]}), "Orders": orders, "Users": users}.items():
            table.to_excel(book, sheet_name=name, index=False)
    expected = (LOG.groupby("variant").spend.sum() / 300).tolist()
    assert command({"test.xlsx": None}, "--variant variant --goal spend").means == expected


def test_a_sheet_of_workings_is_not_read_for_a_ratio_whose_parts_the_data_have(command, tmp_path):
    with pd.ExcelWriter(tmp_path / "test.xlsx") as book:
        LOG.to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame({"variant": ["Control", "New"], "spend / bought": [1, 2]}).to_excel(
            book, sheet_name="Sums"
        )
    sums = LOG.groupby("variant")[["spend", "bought"]].sum()
    printed = command({"test.xlsx": None}, "--variant variant --goal 'spend / bought'")
    assert printed.means == (sums.spend / sums.bought).tolist()


def test_the_bare_id_of_a_file_called_experiment_is_the_users(command):
    users = LOG.drop_duplicates("user_id")[["user_id", "variant"]].rename(columns={"user_id": "id"})
    orders = LOG[LOG.bought == 1][["user_id", "spend"]].assign(experiment_id="e7")
    printed = command({"experiment.csv": users, "orders.csv": orders}, "--variant variant --goal spend")
    assert printed.means == (LOG.groupby("variant").spend.sum() / 300).tolist()


def test_a_few_repeated_rows_do_not_lose_the_guests(command):
    users = pd.DataFrame(
        {"user_id": [f"u{i}" for i in range(2000)], "variant": ["A", "B"] * 1000, "bought": 0}
    )
    users.loc[:99, ["user_id", "bought"]] = "0", 1
    assert command(pd.concat([users, users[-3:]]), "--goal bought").means == [0.05, 0.05]


def test_tables_are_not_joined_by_one_of_two_columns_that_hold_the_users(command):
    users = LOG.drop_duplicates("user_id")[["user_id", "variant"]]
    orders = pd.DataFrame(
        {"placed_by": users.user_id[:200].values, "referrer_id": users.user_id[-200:].values}
    )
    tables = {"a.csv": users, "b.csv": orders.assign(spend=range(200))}
    assert "--user COL" in command(tables, "--variant variant --goal spend").refusal


@pytest.mark.parametrize("heading", ["Orders ID", "basket_id"])
def test_a_total_on_each_line_counts_once_unless_each_is_a_payment(command, heading):
    users = LOG.drop_duplicates("user_id")[["user_id", "variant"]]
    orders = users.assign(total=DRAW.uniform(9, 99, 600).round(2), **{heading: range(600)})
    lines = pd.concat([orders, orders[::3]])
    assert (
        command(lines, "--goal total --users 400/400").means
        == (orders.groupby("variant").total.sum() / 400).tolist()
    )
    charges = (
        lines.assign(charge_id=range(len(lines))).drop(columns="variant").rename(columns={"total": "amount"})
    )
    printed = command({"a.csv": users, "b.csv": charges}, "--variant variant --goal amount")
    assert printed.means == (lines.groupby("variant").total.sum() / 300).tolist()
    whole = command(
        {"a.csv": users, "b.csv": charges.rename(columns={"amount": "invoice_total"})},
        "--variant variant --goal invoice_total",
    )
    assert whole.means == orders.groupby("variant").total.mean().tolist()
    by_card = charges.drop(columns="charge_id").assign(
        payment_id=charges[heading].where(charges[heading] % 2 > 0)
    )
    printed = command({"a.csv": users, "b.csv": by_card}, "--variant variant --goal amount")
    assert printed.means == orders.groupby("variant").total.mean().tolist()


def test_events_that_name_no_experiment_belong_to_the_one_that_is_chosen(command):
    seen = LOG.drop_duplicates("user_id")[["user_id", "variant"]].assign(event="seen", experiment_id="one")
    other = seen.assign(variant=seen.variant.values[::-1], experiment_id="two")
    log = pd.concat([seen, other, LOG[LOG.bought == 1][["user_id"]].assign(event="purchase")])
    assert command(log, "--goal event=purchase --where experiment_id=one").means == shares(LOG)


def test_a_flag_that_is_false_beside_named_variants_is_no_variant(command):
    outside = pd.DataFrame({"user_id": [f"x{i}" for i in range(40)], "variant": "false", "bought": 0})
    assert command(pd.concat([LOG, outside]), "--goal bought").counts == [300, 300]


def test_a_date_keeps_the_users_who_entered_the_chosen_experiment_by_then(command):
    users = pd.DataFrame({"user_id": range(400), "variant": ["A", "B"] * 200, "experiment": "one"})
    seen = users.assign(date=np.repeat(["2026-03-05", "2026-03-20"], 200))
    tables = {
        "a.csv": pd.concat([seen, users.assign(experiment="two", date="2026-03-01")]),
        "b.csv": seen[["user_id", "date"]].assign(spend=range(400)),
    }
    options = "--variant variant --goal spend --day date --where experiment=one --where date<2026-03-10"
    assert command(tables, options).counts == [100, 100]
