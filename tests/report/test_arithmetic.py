"""Metrics that are worked out from several columns, against pandas."""

import numpy as np
import pandas as pd
import pytest

from tests.report.exports import log_of_visits

LOG = log_of_visits(2).assign(cost=lambda log: (0.3 * log.views).round(2))


def per_user(values):
    return values.groupby([LOG.variant, LOG.user_id]).sum().groupby("variant").mean().to_numpy()


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ("spend - cost", per_user(LOG.spend - LOG.cost)),
        ("sum(spend + cost * clicks - views)", per_user(LOG.spend + LOG.cost * LOG.clicks - LOG.views)),
        ("(spend - cost) / views", per_user(LOG.spend - LOG.cost) / per_user(LOG.views)),
        ("count(spend - cost>0)", per_user(LOG.spend > LOG.cost)),
    ],
)
def test_columns_are_added_subtracted_and_multiplied_row_by_row(command, goal, expected):
    assert list(expected) == command(LOG, f"--goal '{goal}' --higher '{goal}'").means


def test_a_blank_adds_nothing_and_a_profit_needs_no_direction(command):
    export = LOG.assign(spend=LOG.spend.replace(0, np.nan))
    assert list(per_user(LOG.spend - LOG.cost)) == command(export, "--goal 'spend - cost'").means


def test_a_heading_that_matches_wins_and_a_word_is_refused_by_its_row(command):
    named = LOG.assign(**{"spend - cost": LOG.views})
    assert list(per_user(LOG.views)) == command(named, "--goal 'spend - cost'").means
    flawed = LOG.assign(cost=LOG.cost.astype(object).where(LOG.index != 5, "free"))
    assert 'Row 7: “spend - cost” is "free"' in command(flawed, "--goal 'spend - cost'").refusal


def test_a_price_is_looked_up_in_a_list_of_products(command):
    prices = pd.DataFrame({"product_id": np.arange(7), "price": [3.5, 8, 1.25, 20, 6, 9.5, 2]})
    items = pd.DataFrame({"user_id": LOG.user_id, "product_id": LOG.index % 7, "quantity": LOG.views})
    users = LOG[["user_id", "variant"]].drop_duplicates()
    printed = command({"a.csv": users, "b.csv": items, "c.csv": prices}, "--goal 'quantity * price'")
    assert list(per_user(LOG.views * prices.price[LOG.index % 7].to_numpy())) == printed.means
    apart = {"a.csv": users.assign(fee=2), "b.csv": items}
    assert list(per_user(LOG.views) - 2) == command(apart, "--goal 'quantity - fee'").means
    assert "must be in one table" in command(apart, "--goal 'mean(quantity - fee)'").refusal


def test_refunds_in_a_table_of_their_own_are_taken_off_and_a_payment_finds_its_order_by_a_bare_id(command):
    users = LOG[["user_id", "variant"]].drop_duplicates()
    orders = LOG.loc[LOG.spend > 0, ["user_id", "spend"]].rename_axis("id").reset_index()
    refunds = (
        pd.DataFrame({"order_id": orders.id, "refund": orders.spend})[::3].rename_axis("id").reset_index()
    )
    refunded = LOG.spend * LOG.index.isin(refunds.order_id)
    tables = {"a.csv": users, "raw_orders.csv": orders, "c.csv": refunds}
    printed = command(tables, "--goal 'spend - refund'")
    assert list(per_user(LOG.spend - refunded)) == printed.means
    assert printed.part("Metric")[0]["Scale"] == "Relative"
    assert list(per_user(refunded)) == command(tables, "--goal refund --lower refund").means


def test_earlier_values_may_be_a_sum_of_columns(command):
    export = LOG.drop_duplicates("user_id").assign(both=LOG.views + LOG.clicks)
    lifts = [
        command(export, f"--goal seconds --before seconds '{one}'").part("Metric")
        for one in ("both", "views + clicks")
    ]
    assert lifts[0] == lifts[1]


def test_a_sum_is_refused_if_a_second_table_has_only_its_first_term(command):
    users = pd.DataFrame({"user_id": range(40), "variant": ["A", "B"] * 20})
    orders = users[["user_id"]].assign(revenue=range(40))
    tables = {"a.csv": users, "b.csv": orders, "c.csv": orders[:9].assign(refund=2)}
    assert "Rename it" in command(tables, "--variant variant --goal 'revenue - refund'").refusal
