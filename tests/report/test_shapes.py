"""Exports in the shapes that people have. Each is built from a table of users, which holds its right answer."""

import re

import duckdb
import numpy as np
import pandas as pd
import pytest

import bayes_udf as bayes
from tests.report.exports import ROOT, exact_test, log_of_visits

PLAIN = "--variant variant --goal bought"
WIN, NOTHING = exact_test(1000, 0.1, 0.16), exact_test(1000, 0.05, 0.05)
BUYERS = WIN.query("bought == 1")
ASSIGNED = WIN[["user_id", "variant"]]
ORDERS = pd.concat([BUYERS, BUYERS.head(60)]).drop(columns="bought").assign(revenue=20 + np.arange(320) / 8)
SPENT = (ORDERS.groupby("variant")["revenue"].sum() / 1000).tolist()
LOG = pd.concat(
    [ASSIGNED.assign(event="view"), ASSIGNED[:700].assign(event="cart"), ORDERS.assign(event="buy")]
)
# On its last day a few users are taken out of these running totals, and more convert than enter.
RUNNING = """date,variant,n,bought
2026-03-02,control,500,40
2026-03-02,new,500,70
2026-03-05,control,1004,80
2026-03-05,new,1003,130
2026-03-08,control,1000,100
2026-03-08,new,1000,160"""


def strays(label):
    return pd.DataFrame({"user_id": [f"z{i}" for i in range(20)], "variant": label, "bought": 1})


def dated(users, days):
    return users.assign(date=(np.datetime64("2026-03-02") + np.arange(len(users)) % days).astype(str))


@pytest.mark.parametrize(
    ("tables", "options"),
    [
        (WIN, "--goal bought"),
        (WIN.assign(treated=WIN["variant"] == "new"), "--variant treated --goal bought"),
        (WIN.assign(is_control=1 * (WIN["variant"] == "control")), "--variant is_control --goal bought"),
        (LOG.rename(columns={"user_id": "session_id"}).assign(id=range(len(LOG))), "--goal event=buy"),
        (pd.concat([WIN[:50].replace("new", "new\xa0one"), WIN[50:].replace("new", "New one")]), PLAIN),
        ({"a.csv": WIN[:900], "b.csv": WIN[900:]}, "--goal bought"),
        ({"orders.csv": BUYERS[["user_id", "bought"]], "users.csv": ASSIGNED}, "--goal bought"),
        (RUNNING, f"{PLAIN} --trials n --cumulative yes"),
        (
            "bought,variant\n"
            + WIN[["bought", "variant"]].to_csv(index=False, header=False)
            + "# made up,\n",
            PLAIN,
        ),
        (
            pd.concat([WIN.assign(test="cart"), strays("new").assign(test="ad", bought="?")]),
            f"{PLAIN} --where test=cart",
        ),
        (pd.concat([WIN, WIN.query("variant == 'control'")[:300], BUYERS]), PLAIN),
        (pd.concat([WIN, WIN]).rename(columns={"user_id": "account"}), f"{PLAIN} --user account"),
        *((pd.concat([WIN, strays(label)]), PLAIN) for label in ("", "NA", "(not set)", "$multiple")),
        (LOG, "--variant variant --goal event=buy"),
        (LOG, "--variant variant --goal 'revenue>0'"),
        ({"a.csv": WIN[:900], "b.csv": WIN[900:][["bought", "variant", "user_id"]]}, PLAIN),
        (WIN[:900].to_csv(index=False) + WIN[900:].to_csv(index=False), PLAIN),
        ({f"{name}.csv": own[["bought"]] for name, own in WIN.groupby("variant")}, "--goal bought"),
        ({"a.csv": ASSIGNED, "b.csv": BUYERS[["user_id", "bought"]]}, PLAIN),
        (
            "variant,outcome,n\ncontrol,paid,100\ncontrol,left,900\nnew,left,840\nnew,paid,160",
            "--variant variant --goal outcome=paid --trials n",
        ),
        (
            "outcome,control,new\npaid,100,160\nleft,900,840",
            "--variant control --variant new --goal outcome=paid",
        ),
        (
            "control,n1,new,n2\n40,500,90,500\n60,500,70,500",
            "--variant control --variant new --trials n1 --trials n2",
        ),
        (
            WIN.assign(row=WIN.groupby("variant").cumcount()).pivot(
                index="row", columns="variant", values="bought"
            ),
            "--variant control --variant new",
        ),
        (pd.concat([WIN.assign(test="cart"), NOTHING.assign(test="banner")]), f"{PLAIN} --where test=cart"),
        (pd.concat([WIN.assign(age=30), strays("new").assign(age=9)]), f"{PLAIN} --where 'age>=18'"),
        (
            pd.concat([dated(WIN, 7), strays("new").assign(date="2026-02-27")]),
            f"{PLAIN} --where 'date>=2026-03-01'",
        ),
    ],
    ids=lambda value: value[:60] if isinstance(value, str) else "",
)
def test_any_shape_of_one_test_gives_its_users_and_rates(command, tables, options):
    found = command(tables, options)
    assert (found.counts, found.means, found.decision) == ([1000, 1000], [0.1, 0.16], "Ship")


@pytest.mark.parametrize(
    ("tables", "options"),
    [
        ({"a.csv": ASSIGNED, "b.csv": ORDERS[["user_id", "revenue"]]}, "--goal revenue"),
        (ORDERS.assign(order_id=range(320)), "--goal revenue --users 1000/1000"),
        (LOG, "--goal sum(revenue)"),
        (LOG, "--goal revenue"),
    ],
)
def test_those_who_bought_nothing_count_as_zero(command, tables, options):
    found = command(tables, f"--variant variant {options}")
    assert (found.counts, found.means) == ([1000, 1000], SPENT)


def test_repeating_rows_adds_no_evidence(command):
    close = exact_test(400, 0.1, 0.125)
    once, repeated = (command(pd.concat([close] * times), PLAIN).part("Metric") for times in (1, 8))
    assert once == repeated and once[0]["Status"] == "Unclear"


def test_each_kind_of_metric_is_what_a_pivot_shows(command):
    log = log_of_visits(3)
    by_variant, users = log.groupby("variant"), log.groupby(["variant", "user_id"])
    carts = log.query("page == 'cart'").groupby("variant")
    for metric, expected in {
        "page=cart": carts["user_id"].nunique() / 300,
        "count(page=cart)": carts.size() / 300,
        "sum(bought)": by_variant["bought"].sum() / 300,
        "first(seconds)": users["seconds"].first().groupby("variant").mean(),
        "mean(bought)": by_variant["bought"].mean(),
        "p90(seconds)": by_variant["seconds"].quantile(0.9),
        "spend / count(page=cart)": by_variant["spend"].sum() / carts.size(),
    }.items():
        found = command(log, f"--variant variant --day none --goal '{metric}'")
        assert found.means == expected.tolist(), metric


def test_a_condition_on_a_trait_drops_users_and_one_on_events_drops_rows(command):
    log = log_of_visits(4)
    german = log.query("country == 'DE'").groupby("variant")["user_id"].nunique().tolist()
    assert command(log, f"{PLAIN} --day none --where country=DE").counts == german
    found = command(log, f"{PLAIN} --day none --where page=cart")
    buyers = log.query("page == 'cart' and bought == 1").groupby("variant")["user_id"].nunique()
    assert (found.counts, found.means) == ([300, 300], (buyers / 300).tolist())


def test_orders_from_before_a_user_entered_are_left_out(command):
    early = ASSIGNED.query("variant == 'new'")[:200].assign(paid_on="2026-02-20", bought=1)
    orders = pd.concat([early, BUYERS.assign(paid_on="2026-03-12")]).drop(columns="variant")
    tables = {"a.csv": dated(ASSIGNED, 7), "b.csv": orders}
    assert command(tables, f"{PLAIN} --day date --day paid_on").means == [0.1, 0.16]


def test_users_in_both_variants_keep_their_first_or_are_left_out(command):
    later = NOTHING.query("bought == 1 and variant == 'control'")[:40].assign(variant="new")
    found = command(pd.concat([dated(NOTHING, 7), later.assign(date="2026-03-10")]), f"{PLAIN} --day date")
    assert (found.counts, found.means) == ([1000, 1000], [0.05, 0.05]) and "40 users" in found.notes
    found = command(pd.concat([NOTHING, later]), PLAIN)  # without them the control has almost no buyers
    assert found.counts == [960, 1000] and found.decision == "Keep testing"
    assert command(pd.concat([WIN, WIN[:500].assign(variant="new")]), PLAIN).decision == "No decision"


BY_OUTCOME = WIN.groupby(["variant", "bought"]).size().reset_index(name="n")
STEPS = "variant,step,n\nA,visit,1000\nA,buy,100\nB,visit,1000\nB,buy,160"
# Those with the new page rate twice, and lower.
RATED = pd.concat([ASSIGNED, ASSIGNED.query("variant == 'new'")])
RATED["rating"] = 3 + np.arange(3000) % 3 - (RATED["variant"] == "new")
BY_DAY = dated(WIN, 3).groupby(["date", "variant"])["bought"].agg(bought="sum", n="size").reset_index()
STORES = pd.DataFrame({"branch": np.repeat(range(10), 800), "variant": np.repeat(["control", "new"], 4000)})
STORES["bought"] = 1 * (np.arange(8000) % 100 < np.repeat([5, 10, 20, 8, 12, 6, 25, 30, 7, 11], 800))
AMOUNTS = WIN.assign(spend=20 + np.arange(2000) % 23 + 3 * (WIN["variant"] == "new"))
REFUNDS = WIN.assign(refunded=1 * (np.arange(2000) % 100 < np.where(WIN["variant"] == "new", 9, 3)))
AT_ONE_PRICE = pd.concat([BUYERS, *[BUYERS.query("variant == 'control'")] * 2])[["user_id"]].assign(
    revenue=9.99
)


@pytest.mark.parametrize(
    ("tables", "options", "asked", "answer", "decision"),
    [
        (
            BY_OUTCOME,
            "--goal bought",
            "--trials n, and write the metric as bought=1",
            "--trials n --goal bought=1",
            "Ship",
        ),
        (
            STEPS,
            "--goal step=buy --trials n",
            "step=buy / step=visit",
            "--goal 'step=buy / step=visit'",
            "Ship",
        ),
        (STEPS, "--goal step=buy --trials n", "count(step=buy)", "--goal count(step=buy)", "Ship"),
        ("variant,n,bought\nA,1000,100\nB,1000,160", "--goal bought/n", "--trials n", "--trials n", "Ship"),
        (RATED, "--goal rating", "mean(rating)", "--goal mean(rating)", "Keep control"),
        (BY_OUTCOME, "--goal bought", "--user none", "--user none", "Keep testing"),
        (BY_OUTCOME, "--goal bought --trials n", "bought=1", "--goal bought=1", "Ship"),
        (BY_DAY, "--goal bought", "--trials", "--trials n", "Keep testing"),
        (STORES, "--goal bought", "--user branch", "--user branch", "Keep testing"),
        (dated(WIN, 3), "--goal bought", "--day date", "--day date", "Keep testing"),
        (dated(WIN, 3), "--goal bought", "--day none", "--day none", "Ship"),
        (
            WIN.rename(columns={"bought": "churned"}),
            "--goal churned",
            "--lower",
            "--lower churned",
            "Keep control",
        ),
        (
            REFUNDS.rename(columns={"refunded": "refund_days"}),
            "--goal bought --guardrail refund_days",
            "--lower",
            "--lower refund_days",
            "Keep control",
        ),
        (WIN.assign(bought=2 - WIN["bought"]), "--goal bought", "bought=1", "--goal bought=1", "Ship"),
        (ORDERS.assign(order_id=range(320)), "--goal revenue", "--users", "--users 1000/1000", "Ship"),
        (
            {"a.csv": ASSIGNED, "b.csv": AT_ONE_PRICE},
            "--goal revenue",
            "first(revenue)",
            "--goal sum(revenue)",
            "Keep control",
        ),
        (
            pd.concat([WIN.assign(test="cart"), NOTHING.assign(test="banner")]),
            "--goal bought",
            "--where",
            "--where test=cart",
            "Ship",
        ),
        (
            "variant,n,revenue\ncontrol,50000,5000\nnew,50000,5400",
            "--goal revenue --trials n",
            "count(revenue)",
            "--goal count(revenue)",
            "Ship",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_reading_that_decides_otherwise_is_asked_about_once(
    command, tables, options, asked, answer, decision
):
    found = command(tables, f"--variant variant {options}")
    assert not found.rows and asked in found.refusal
    assert command(tables, f"--variant variant {options} {answer}").decision == decision


def test_readings_that_decide_alike_are_not_asked_about(command):
    found = command(dated(WIN, 10), PLAIN)
    assert found.decision == "Ship" and "“date” were taken as the days" in found.notes
    assert found.part("Day") == command(dated(WIN, 10), f"{PLAIN} --day date").part("Day") != []
    found = command(dated(WIN, 10).rename(columns={"date": "signup_date"}), PLAIN)
    assert found.decision == "Ship" and "“signup_date” were not used" in found.notes and not found.part("Day")


def test_a_formula_that_names_no_day_lists_none():
    assert "Day" not in set(bayes.experiment_report(dated(WIN, 10), "variant", "bought")["Part"])


def test_all_the_open_questions_come_in_one_refusal(command):
    refusal = command(dated(WIN, 3).rename(columns={"bought": "refunded"}), "--goal refunded").refusal
    assert "2 questions" in refusal and "--lower" in refusal and "--day" in refusal


def test_a_secondary_metric_never_decides(command):
    found = command(REFUNDS, f"{PLAIN} --metric refunded --lower refunded")
    assert found.decision == "Ship" and found.part("Metric")[1]["Status"] == "Worse"


def test_earlier_values_that_differ_between_the_variants_are_asked_about(command):
    found = command(AMOUNTS.assign(earlier=AMOUNTS["spend"] + 1), "--goal spend --before spend earlier")
    assert "“earlier” differs" in found.refusal


def test_earlier_values_that_say_nothing_are_not_adjusted_for(command):
    lone = AMOUNTS.assign(tip=np.arange(2000) % 1000 == 0, earlier=np.arange(2000) % 1000 == 0, unknown=None)
    for before in ("tip earlier", "spend unknown"):
        found = command(lone, f"--goal spend --metric tip --before {before}")
        assert found.decision == "Ship" and "too few values to adjust for" in found.notes


def test_a_cap_that_turns_the_lift_round_withholds_the_decision(command):
    whales = (AMOUNTS["variant"] == "control") & (np.arange(2000) % 50 == 0)
    found = command(AMOUNTS.assign(spend=AMOUNTS["spend"] + 2000 * whales), "--goal spend --cap 95%")
    assert found.decision == "No decision" and "--cap none" in found.notes


def test_profit_near_zero_is_judged_on_its_difference(command):
    [row] = command(AMOUNTS.assign(spend=AMOUNTS["spend"] - 31), "--goal spend").part("Metric")
    assert (row["Scale"], row["Status"]) == ("Absolute", "Better")
    assert float(row["Lift"]) == pytest.approx(np.diff(AMOUNTS.groupby("variant")["spend"].mean())[0], 1e-3)


def test_a_segment_measured_after_the_treatment_gives_no_findings(command):
    found = command(
        WIN.assign(saw_offer=(WIN["variant"] == "new") & (np.arange(2000) % 2 == 0)),
        f"{PLAIN} --segment saw_offer",
    )
    segments = found.part("Segment")
    assert "depends on the variant" in segments[0]["Note"] and {row["Status"] for row in segments} == {""}


def test_the_query_in_the_manual_gives_the_result_of_the_rows(command):
    page = (ROOT / "docs/exports.md").read_text(encoding="utf-8")
    query, options = re.search(
        r"```sql\n(.*?)```.*?bayes-udf report summary.csv ([^\n]*)", page, re.DOTALL
    ).groups()
    events = log_of_visits(5, 6000, 0.2).rename(columns={"spend": "revenue"})
    summary = duckdb.connect().register("events", events).sql(query).df()
    [ours], [theirs] = (
        found.part("Metric")
        for found in (command(events, "--goal revenue --day date --cap none"), command(summary, options))
    )
    for name in ("Control mean", "Mean", "Lift", "Lift low", "Lift high", "P(better)"):
        assert float(theirs[name]) == pytest.approx(float(ours[name]), abs=1e-4), name


@pytest.mark.parametrize("name", ["refunded", "Unsubscribes", "is_churned", "error_flag"])
def test_less_of_a_guardrail_that_is_plainly_a_mishap_is_better_unasked(command, name):
    export = REFUNDS.rename(columns={"refunded": name})
    assert command(export, f"--goal bought --guardrail {name}").decision == "Keep control"
    assert "--lower" in command(export, f"--goal bought --guardrail {name}=0").refusal
