"""Bots, codes among amounts, and other currencies."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.report.exports import exact_test

PEOPLE = exact_test(2000, 0.1, 0.1)
BOTS = pd.DataFrame({"user_id": [f"b{i}" for i in range(80)], "variant": "new", "bought": 1})


@pytest.mark.parametrize(
    ("column", "person", "bot", "answer"),
    [("is_bot", 0, 1, "is_bot<>1"), ("User Agent", "Mozilla/5.0", "Googlebot/2.1", "User Agent<>*bot*")],
)
def test_bots_are_asked_about_if_they_decide(command, column, person, bot, answer):
    people, bots = PEOPLE.assign(**{column: person}), BOTS.assign(**{column: bot})
    export = pd.concat([people, bots])
    assert f'--where "{answer}"' in command(export, "--goal bought").refusal
    assert command(export, f"--goal bought --where '{answer}'").means == [0.1, 0.1]
    assert command(export, f"--goal bought --where '{column}<>'").decision == "Ship"
    assert (
        "without them the decision is the same"
        in command(pd.concat([people, bots[:2]]), "--goal bought").notes
    )


def test_amounts_that_differ_greatly_by_their_currency_are_asked_about_and_can_be_converted(command):
    dollars = np.random.default_rng(0).lognormal(3, 0.5, 4000).round(2) * PEOPLE.bought
    export = PEOPLE.assign(currency=np.resize(["USD", "EUR", "JPY"], 4000), revenue=dollars)
    expected = export.groupby("variant").revenue.mean().tolist()
    assert command(export, "--goal revenue").means == expected
    rates = pd.DataFrame({"currency": ["USD", "EUR", "JPY"], "rate": [1, 1.25, 1 / 128]})
    local = export.assign(revenue=dollars / export.currency.map(rates.set_index("currency").rate))
    assert "several currencies" in command(local, "--goal revenue").refusal
    assert (
        command({"a.csv": local, "rates.csv": rates}, "--variant variant --goal 'revenue * rate'").means
        == expected
    )
    assert "several currencies" in command(local, "--goal bought --metric revenue").notes
    unpaid = local.assign(currency=local.currency.where(local.revenue > 0))
    tables = {"a.csv": unpaid, "rates.csv": rates}
    assert command(tables, "--variant variant --goal 'revenue * rate'").means == expected
    converted = export.assign(revenue_eur=local.revenue)
    assert command(converted, "--goal revenue_eur").means == local.groupby("variant").revenue.mean().tolist()


@pytest.mark.parametrize("size", [2000, 60_000])
@pytest.mark.parametrize("has_blanks", [False, True])
def test_nines_far_above_the_other_amounts_are_asked_about_if_they_decide(command, size, has_blanks):
    export = exact_test(size, 0.1, 0.14).reset_index(drop=True)
    timed_out = (export.variant == "new") & (export.index % 25 == 0)
    export["latency"] = np.where(timed_out, 9999, np.random.default_rng(0).uniform(100, 400, 2 * size))
    export["latency"] -= 20 * ((export.variant == "new") & ~timed_out)
    export.loc[export.index[1::500] if has_blanks else [], "latency"] = np.nan
    options = "--goal bought --guardrail latency"
    code, real = re.findall(r'--blanks latency 9999|--where ".*?"', command(export, options).refusal)
    skipped = command(export, f"{options} {code}")
    assert (skipped.decision, skipped.counts) == ("Ship", [size, size])
    expected = export.latency[(export.variant == "new") & ~timed_out].mean()
    assert float(skipped.part("Metric")[1]["Mean"]) == pytest.approx(expected)
    shown = command(export, "--goal bought --metric latency")
    assert shown.decision == "Ship" and code in shown.notes
    kept = command(export, f"{options} {real}")
    assert (kept.decision, kept.counts) == ("Keep control", [size, size])


def test_declining_a_question_about_a_second_table_keeps_the_users_whom_it_lacks(command):
    flagged = BOTS[["user_id"]].assign(is_bot="Y")
    tables = {"a.csv": pd.concat([PEOPLE, BOTS]), "b.csv": flagged}
    leave_out, keep = re.findall(r'--where ".*?"', command(tables, "--variant variant --goal bought").refusal)
    assert command(tables, f"--variant variant --goal bought {leave_out}").counts == [2000, 2000]
    assert command(tables, f"--variant variant --goal bought {keep}").counts == [2000, 2080]


def test_a_code_among_revenue_that_is_mostly_blank_does_not_lose_those_who_bought_nothing(command):
    revenue = (np.random.default_rng(0).uniform(5, 90, 4000) * PEOPLE.bought).replace(0, np.nan)
    export = PEOPLE.assign(revenue=revenue.mask(np.arange(4000) % 500 == 0, 99_999))
    expected = export.revenue.replace(99_999, 0).fillna(0).groupby(export.variant).mean().tolist()
    assert command(export, "--goal revenue --blanks revenue 99999").means == expected


def test_one_absurd_amount_is_pointed_out(command):
    export = PEOPLE.assign(revenue=np.random.default_rng(0).uniform(5, 90, 4000).round(2) * PEOPLE.bought)
    export.loc[export.index[0], "revenue"] = 246_388_175_205_487
    notes = command(export, "--goal bought --metric revenue").notes
    assert "--blanks revenue VALUE" in notes and "246388" not in notes


def test_a_code_may_be_stated_among_counts_too(command):
    days = (
        "variant,visitors,orders\nA,1000,100\nA,1000,9999\nA,1000,104\nB,1000,120\nB,1000,124\nB,1000,122\n"
    )
    assert command(days, "--goal orders --trials visitors --blanks orders 9999").means == [0.102, 0.122]
