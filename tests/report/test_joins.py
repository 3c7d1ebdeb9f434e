"""Tables that do not all name the user are joined if they can be, and are never dropped unseen."""

import numpy as np
import pandas as pd
import pytest

from bayes_udf.cli import main
from tests.report.exports import log_of_visits

LOG = log_of_visits(3, lift=0.5).drop(columns="date").assign(session_id=lambda log: log.index + 7000)
SEEN = LOG.drop_duplicates("user_id")[["user_id", "variant"]]
SESSIONS, EVENTS = LOG[["session_id", "user_id"]], LOG[["session_id", "bought"]]
BOUGHT = LOG.groupby(["variant", "user_id"])["bought"].max().groupby("variant").mean().tolist()


@pytest.mark.parametrize("options", ["", "--user user_id"])
def test_events_reach_their_users_through_a_table_of_sessions(command, options):
    stray = pd.DataFrame({"session_id": [1], "bought": [1]})
    files = {"e.csv": pd.concat([EVENTS, stray]), "a.csv": SEEN, "s.csv": SESSIONS[::-1]}
    found = command(files, f"--goal bought {options}")
    assert (found.counts, BOUGHT) == ([300, 300], found.means)
    assert "joined through “session_id”" in found.notes and "1 row with no user" in found.notes


def test_orders_reach_the_stores_that_were_assigned_through_their_customers(command):
    stores = SEEN.assign(store=SEEN["variant"] + (np.arange(600) % 10).astype(str))
    found = command({"a.csv": stores, "o.csv": LOG[["user_id", "spend"]]}, "--goal sum(spend) --user store")
    assert (found.counts, (LOG.groupby("variant")["spend"].sum() / 10).tolist()) == ([10, 10], found.means)


@pytest.mark.parametrize("sessions", [{}, {"s.csv": SESSIONS.assign(session_id=7000 + LOG.index // 2)}])
@pytest.mark.parametrize("options", ["", "--user user_id"])
def test_a_table_whose_rows_cannot_be_given_to_users_is_refused(command, sessions, options):
    refusal = command({"a.csv": SEEN, "e.csv": EVENTS} | sessions, f"--goal bought {options}").refusal
    assert "session_id, bought has no" in refusal


def test_the_one_id_that_the_tables_share_is_the_user(command):
    files = {"a.csv": SEEN, "o.csv": LOG[["user_id", "session_id", "bought"]]}
    renamed = {name: table.rename(columns={"user_id": "sample_id"}) for name, table in files.items()}
    assert command(renamed, "--goal bought").means == BOUGHT


def test_an_id_that_many_assignments_share_is_not_taken_for_the_user(command):
    files = {"a.csv": SEEN[["variant"]].assign(product_id=np.arange(600) % 9)}
    files["o.csv"] = pd.DataFrame({"product_id": range(9), "bought": 1})
    assert "--user COL" in command(files, "--goal bought").refusal


def test_sessions_that_were_assigned_are_not_replaced_by_the_buyers_among_them(command):
    orders = LOG[LOG["bought"] == 1][["session_id", "user_id", "bought"]]
    found = command({"a.csv": LOG[["session_id", "variant"]], "o.csv": orders}, "--goal bought --shares any")
    assert LOG.groupby("variant")["bought"].mean().tolist() == found.means


ORDERS = LOG[LOG["bought"] == 1][["user_id", "variant", "spend"]]
VISITS = pd.DataFrame({"variant": ["New", "Control"] * 3, "visits": [90, 110, 120, 90, 95, 100]})


def test_a_table_of_visitors_gives_the_users_of_a_table_of_orders(command):
    found = command({"o.csv": ORDERS, "v.csv": VISITS}, "--goal spend --trials visits")
    totals = ORDERS.groupby("variant")["spend"].sum()
    assert (found.counts, (totals / [300, 305]).tolist()) == ([300, 305], found.means)
    orders = ORDERS.assign(status=np.resize(["paid", "void"], len(ORDERS)))
    paid = command({"o.csv": orders, "v.csv": VISITS}, "--goal spend --trials visits --where status=paid")
    assert paid.means == (orders[::2].groupby("variant")["spend"].sum() / [300, 305]).tolist()
    assert command(
        {"o.csv": orders.assign(country="DE"), "v.csv": VISITS},
        "--goal spend --trials visits --where country=DE",
    ).refusal


@pytest.mark.parametrize(
    ("visits", "options"),
    [(VISITS, "--where variant=New|Control"), (VISITS.assign(visits=[90, 110, 210, 200, 305, 300]), "")],
    ids=["a condition", "running totals"],
)
def test_visitors_are_not_added_up_where_their_sum_may_not_be_the_users(command, visits, options):
    found = command({"o.csv": ORDERS, "v.csv": visits}, f"--goal spend --trials visits {options}")
    assert "--users 5000/5100" in found.refusal


def test_files_with_different_headings_are_told_so_in_their_own_terms(command):
    refusal = command({"A.csv": "a_x\n1\n0\n", "B.csv": "b_x\n1\n1\n"}, "--goal a_x").refusal
    assert "the columns b_x has no “a_x”" in refusal and "same headings" in refusal


PAID = np.arange(len(ORDERS)) % 3 > 0
HEADS = ORDERS[["user_id"]].assign(order_id=ORDERS.index + 100, status=np.where(PAID, "paid", "void"))
ITEMS = pd.concat(
    [HEADS[["order_id"]].assign(product_id=product, spend=ORDERS["spend"]) for product in (1, 2)]
)


def per_user(orders, times=2):
    return (times * orders.groupby("variant")["spend"].sum() / 300).tolist()


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("parts", [1, 2])
def test_a_condition_on_orders_reaches_their_items(command, named, parts):
    items = ITEMS.assign(user_id=ORDERS["user_id"]) if named else ITEMS
    files = {"i.csv": items, "a.csv": SEEN} | {f"o{part}.csv": HEADS[part::parts] for part in range(parts)}
    found = command(files, "--goal sum(spend) --where status=paid")
    assert (found.counts, per_user(ORDERS[PAID])) == ([300, 300], found.means)


def test_the_items_of_an_order_from_before_the_test_are_left_out_with_it(command):
    heads = HEADS.assign(order_date=np.where(PAID, "2026-03-20", "2026-03-01"))
    files = {"i.csv": ITEMS, "a.csv": SEEN.assign(date="2026-03-10"), "o.csv": heads}
    assert per_user(ORDERS[PAID]) == command(files, "--goal sum(spend) --day date --day order_date").means


def test_items_reach_their_users_through_orders_and_sessions_and_their_kind_through_a_list(command):
    heads = HEADS[["order_id"]].assign(session_id=LOG["session_id"])
    products = pd.DataFrame({"product_id": [2, 1, 3], "kind": ["book", "toy", "book"]})
    files = {"i.csv": ITEMS, "p.csv": products, "o.csv": heads, "s.csv": SESSIONS, "a.csv": SEEN}
    found = command(files, "--goal sum(spend) --where kind=book")
    assert (found.counts, per_user(ORDERS, 1)) == ([300, 300], found.means)


def test_an_amount_of_the_order_is_not_counted_again_for_each_item(command):
    files = {
        "i.csv": ITEMS.drop(columns="spend"),
        "a.csv": SEEN,
        "o.csv": HEADS.assign(spend=ORDERS["spend"]),
    }
    assert per_user(ORDERS, 1) == command(files, "--goal sum(spend) --where spend>0").means


def test_variants_are_named_from_a_list_of_them(command):
    names = pd.DataFrame({"variant_id": [1, 2], "name": ["new", "control"]})
    seen = SEEN[["user_id"]].assign(variant_id=np.where(SEEN["variant"] == "new", 1, 2))
    files = {"a.csv": seen, "v.csv": names, "e.csv": LOG[["user_id", "bought"]]}
    assert command(files, "--variant name --goal bought").means == BOUGHT


def test_a_condition_on_the_assignment_does_not_keep_only_the_session_in_which_it_was_made(command):
    seen = LOG.drop_duplicates("user_id")[["user_id", "session_id", "variant"]].assign(experiment="a")
    files = {"a.csv": seen, "e.csv": LOG[["user_id", "session_id", "bought"]]}
    assert command(files, "--goal bought --where experiment=a").means == BOUGHT


@pytest.mark.parametrize("silent", [1, 100])
def test_users_with_no_dated_event_stay_if_their_own_table_has_no_dates(command, silent):
    events = log_of_visits(3, lift=0.5)[["user_id", "variant", "date", "bought"]]
    events = events[~events["user_id"].isin(SEEN["user_id"][:silent])]
    found = command({"u.csv": SEEN, "e.csv": events}, "--goal bought --day date")
    buyers = events.groupby(["variant", "user_id"])["bought"].max().groupby("variant").sum()
    assert (found.counts, (buyers / 300).tolist()) == ([300, 300], found.means)


@pytest.mark.parametrize(
    "events", [EVENTS, LOG[["user_id", "session_id", "bought"]]], ids=["by session", "by user"]
)
def test_a_condition_on_sessions_leaves_out_users_if_it_is_about_them_and_otherwise_rows(command, events):
    files = {"a.csv": SEEN, "e.csv": events, "s.csv": LOG[["session_id", "user_id", "country", "page"]]}
    german = LOG[LOG["country"] == "DE"].groupby(["variant", "user_id"])["bought"].max().groupby("variant")
    assert german.mean().tolist() == command(files, "--goal bought --where country=DE").means
    at_home = LOG[LOG["page"] == "home"].groupby(["variant", "user_id"])["bought"].max().groupby("variant")
    assert (at_home.sum() / 300).tolist() == command(files, "--goal bought --where page=home").means


def test_a_goal_may_be_a_condition_on_a_list_of_products(command):
    bought = ORDERS[["user_id"]].assign(product_id=np.where(PAID, 1, 2))
    products = pd.DataFrame({"product_id": [2, 1, 3], "kind": ["book", "toy", "book"]})
    found = command({"a.csv": SEEN, "o.csv": bought, "p.csv": products}, "--goal kind=toy")
    assert (ORDERS[PAID].groupby("variant")["user_id"].nunique() / 300).tolist() == found.means


def test_a_table_with_no_rows_offers_nothing_to_look_up(command):
    files = {"a.csv": SEEN, "e.csv": EVENTS, "empty.csv": SESSIONS[:0], "s.csv": SESSIONS}
    assert command(files, "--goal bought").means == BOUGHT


def test_an_id_that_joins_two_tables_is_counted_once(command):
    files = {"a.csv": SEEN, "s.csv": SESSIONS, "e.csv": pd.concat([EVENTS, EVENTS])}
    assert (LOG.groupby("variant").size() / 300).tolist() == command(files, "--goal count(session_id)").means


def test_an_amount_in_both_the_orders_and_their_items_is_not_added_up_twice(command):
    heads = HEADS.assign(spend=ORDERS["spend"])
    assert (
        "added up twice" in command({"a.csv": SEEN, "o.csv": heads, "i.csv": ITEMS}, "--goal spend").refusal
    )
    parts = {"a.csv": SEEN, "web.csv": heads[::2], "app.csv": heads[1::2].drop(columns="status")}
    assert per_user(ORDERS, 1) == command(parts, "--goal spend").means


def test_an_amount_in_a_list_of_products_is_refused_in_the_name_of_that_list(command):
    files = {"a.csv": SEEN, "o.csv": HEADS.assign(product_id=1), "p.csv": "product_id,price\n1,5\n2,7"}
    refusal = command(files, "--goal price").refusal
    assert "Row 2 of p.csv" in refusal and "If it lists products" in refusal


@pytest.mark.parametrize("parts", [1, 2])
def test_payments_are_joined_to_a_file_of_users_for_each_variant(command, parts):
    files = {f"{name}.csv": own[["user_id"]] for name, own in SEEN.groupby("variant")}
    files |= {f"paid{part}.csv": ORDERS[["user_id", "spend"]][part::parts] for part in range(parts)}
    found = command(files, "--goal sum(spend)")
    assert (found.counts, per_user(ORDERS, 1)) == ([300, 300], found.means)


@pytest.mark.parametrize("heading", ["time_to_booking", "rating"])
def test_a_user_with_no_row_has_no_level(command, heading):
    rated = SEEN[::2][["user_id", "variant"]].assign(**{heading: np.arange(300) % 5 + 1})
    found = command(
        {"a.csv": SEEN, "r.csv": rated.drop(columns="variant")}, f"--goal {heading} --higher {heading}"
    )
    assert rated.groupby("variant")[heading].mean().tolist() == found.means


def test_a_table_that_plays_no_part_is_pointed_out(tmp_path, capsys):
    LOG.to_csv(tmp_path / "log.csv", index=False)
    SEEN[["user_id"]][:99].to_csv(tmp_path / "active.csv", index=False)
    main(["report", str(tmp_path / "log.csv"), str(tmp_path / "active.csv"), "--goal", "bought"])
    assert "Caution: The table with the columns user_id was not used" in capsys.readouterr().out


@pytest.mark.parametrize("heading", ["created_at", "Created (UTC)"])
def test_orders_from_before_the_entry_are_left_out_though_they_decide_nothing(command, heading):
    users = pd.DataFrame({"user_id": range(600), "variant": ["A", "B"] * 300})
    users["assigned_at"] = pd.Timestamp("2026-03-02") + pd.to_timedelta(users.index % 15, "D")
    orders = users[::3].assign(
        order_id=range(200), amount=np.random.default_rng(2).lognormal(3, 1, 200).round(2)
    )
    orders["amount"] *= np.where(orders.variant == "B", 4, 1)
    days = np.resize([-20, 1, 2], 200)
    orders[heading] = orders.assigned_at + pd.to_timedelta(days, "D")
    files = {"a.csv": users, "o.csv": orders[["order_id", "user_id", heading, "amount"]]}
    assert (orders[days > 0].groupby("variant").amount.sum() / 300).tolist() == command(
        files, "--goal amount"
    ).means


def test_a_users_own_date_and_last_order_do_not_make_their_row_an_order(command):
    users = pd.DataFrame({"user_id": range(600), "variant": ["A", "B"] * 300})
    users["assigned_at"] = pd.Timestamp("2026-03-02") + pd.to_timedelta(users.index % 15, "D")
    own = users[["user_id"]].assign(
        last_order_id=users.index + 5000, revenue=users.index % 7 + 30 * (users.index % 2)
    )
    own["created_at"] = users.assigned_at + pd.to_timedelta(np.resize([-90, -30, 0], 600), "D")
    printed = command({"a.csv": users, "u.csv": pd.concat([own, own[:1]])}, "--goal first(revenue)")
    assert own.groupby(users.variant).revenue.mean().tolist() == printed.means


def test_orders_reach_the_visitors_through_a_table_of_both_ids(command):
    seen = pd.DataFrame({"anonymous_id": [f"a{i}" for i in range(400)], "variant": ["A", "B"] * 200})
    both = pd.DataFrame({"anonymous_id": seen.anonymous_id[:100], "user_id": range(7000, 7100)})
    orders = pd.DataFrame({"order_id": range(31), "user_id": range(7000, 7031)})
    assert command({"s.csv": seen, "i.csv": both, "orders.csv": orders}, "--goal orders").means == [
        0.08,
        0.075,
    ]


def test_the_other_readings_lift_is_without_the_rows_from_before_the_entry(command):
    draw = np.random.default_rng(3)
    users = pd.DataFrame({"user_id": range(2000), "variant": ["A", "B"] * 1000})
    users["assigned_at"] = pd.Timestamp("2026-03-02") + pd.to_timedelta(users.index % 15, "D")
    during = users.loc[users.index.repeat(np.resize([2, 3], 2000))].assign(days=1)
    visits = pd.concat([during, users.loc[users.index.repeat(4)].assign(days=-30)], ignore_index=True)
    visits["timestamp"] = visits.assigned_at + pd.to_timedelta(visits.days, "D")
    visits["duration"] = draw.gamma(9, np.where(visits.variant == "B", 12, 10)).round()
    files = {"a.csv": users, "v.csv": visits[["user_id", "timestamp", "duration"]]}
    control, new = visits[visits.days > 0].groupby("variant").duration.sum()
    said = command(files, "--goal duration --lift-prior none").notes.partition("the lift in “duration” is ")[
        2
    ]
    assert float(said.partition("%")[0]) / 100 == pytest.approx(new / control - 1, abs=0.01)


@pytest.mark.parametrize(("heading", "is_plain"), [("MAIL_DT", True), ("DROP_DT", False)])
def test_many_rows_from_before_a_mailing_are_left_out_or_pointed_out(command, heading, is_plain):
    draw = np.random.default_rng(5)
    users = pd.DataFrame({"cust_id": range(2000), "variant": ["A", "B"] * 1000, heading: "2026-03-02"})
    paid = users.loc[users.index.repeat(4)].assign(
        TXN_DT=np.resize(["2026-02-10", *["2026-03-20"] * 3], 8000)
    )
    is_later = paid[heading] < paid.TXN_DT
    paid["amount"] = draw.gamma(2, np.where(is_later & (paid.variant == "B"), 11, 10)).round(2)
    printed = command({"a.csv": users, "t.csv": paid[["cust_id", "TXN_DT", "amount"]]}, "--goal amount")
    assert ((paid[is_later].groupby("variant").amount.sum() / 1000).tolist() == printed.means) == is_plain
    assert ("Read the other way" in printed.notes) != is_plain
