"""The lines of the Summary page, from each function that gives them."""

import re

import numpy as np
import pytest

from bayes_udf.cells import CellError, evaluate
from tests.report.exports import FIRST_DAY, grid, records

RULE = evaluate("SHIP_RULE")[0][0]


def parts(rows):
    found = {}
    for row in records(rows):
        found.setdefault(row["Part"], []).append([row[f"Text {k}"] for k in range(1, 9)] + [row["Look"]])
    return found


def scorecard(*arms, days=None, summary=True, rule=RULE, lower=False):
    """Each arm is the successes and the trials of each metric."""
    posteriors = [
        [f"Beta({k + 1}, {n - k + 1})" for k, n in zip(arm[::2], arm[1::2], strict=True)] for arm in arms
    ]
    names = [[name] for name in ("Old", "New", "3")[: len(arms)]]
    return evaluate("SCORECARD", posteriors, names, rule, None, lower, None, None, days, summary)


def export(data, metrics, *, segment=None, day=None, summary=True):
    return parts(
        evaluate(
            "EXPERIMENT_REPORT", grid(data), "arm", metrics, None, None, segment, day, *[None] * 9, summary
        )
    )


def said(found, topic):
    return [line[1] for line in found["Summary words"] if line[0] == topic]


def test_a_summary_is_given_only_when_it_is_asked_for():
    arms = (500, 10000), (600, 10000)
    assert {scorecard(*arms, summary=no)[0][0] for no in (None, False, 0, "")} == {"Metric"}
    assert {scorecard(*arms, summary=yes)[0][0] for yes in (True, 1, [["value", 3]])} == {"Part"}
    for bad, word in (("yes", "must be TRUE"), ([["worth", 3]], "weekly_users"), ([["value", -3]], "value")):
        [[error]] = scorecard(*arms, summary=bad)
        assert isinstance(error, CellError) and word in error.reason


@pytest.mark.parametrize(
    "arms",
    [
        ((500, 10000), (540, 10000)),
        ((500, 10000), (480, 10000)),
        ((8000, 10000), (8060, 10000)),
        ((500, 10000), (545, 10000), (500, 10000)),
        ((500, 10000, 200, 10000), (700, 10000, 170, 10000)),
    ],
)
def test_the_rule_decides_after_the_days_foretold_and_not_long_before(arms):
    """SCORECARD's own table is asked, on the same rates with so many more days of them."""
    headline = parts(scorecard(*arms, days=10))["Summary band"][0][0]
    more = int(re.fullmatch(r"Keep testing, for about (\d+) more days\.", headline)[1])

    def decision(days):
        grown = [[count * (10 + days) / 10 for count in arm] for arm in arms]
        return records(scorecard(*grown, summary=None))[0]["Decision"]

    assert decision(1.1 * more) != "Keep testing" and decision(0.7 * more - 1) == "Keep testing"


def test_too_early_hopeless_and_too_few_are_told_apart():
    early, hopeless = (
        parts(scorecard((500, 5000), (700, 5000), days=2)),
        parts(scorecard((50, 500), (51, 500), days=9)),
    )
    assert early["Summary band"][0][0] == "Keep testing, for 5 more days."
    assert (
        hopeless["Summary band"][0][0] == "Keep testing." and "over 90 more days" in said(hopeless, "Next")[0]
    )
    few = parts(scorecard((1, 30), (2, 30)))
    assert "too little data" in few["Summary band"][0][1] and few["Summary tiles"][0][1] == "–"


def test_harm_has_a_colour_and_a_word_and_the_likelier_side_comes_first():
    harmed = parts(scorecard((500, 10000, 100, 10000), (700, 10000, 200, 10000), lower=[[False, True]]))
    headline, sentence, *_, look = harmed["Summary band"][0]
    assert (headline, look) == (
        "Keep the control, “Old”.",
        "Harm",
    ) and "But “Guardrail 1” is about 99%" in sentence
    assert [line[6:] for line in harmed["Summary figures"][-3::2]] == [
        ["Better", "", "Good"],
        ["Harmed", "", "Harm"],
    ]
    assert parts(scorecard((500, 10000), (470, 10000)))["Summary tiles"][1][0] == "Chance it is worse"


def test_a_variant_named_3_is_quoted_and_the_rule_is_in_words():
    found = parts(scorecard((500, 10000), (500, 10000), (700, 10000), days=7))
    assert said(found, "Next") == ["End the test, and give everyone “3”."]
    assert said(found, "The rule")[0].startswith(
        "Ship a variant that is 97.5% likely to be better (allowing for 2"
    )
    assert "ShipRule" not in str(found)


@pytest.mark.parametrize(("lower", "words"), [(False, "gain about $520,000"), (True, "lose about $520,000")])
def test_the_worth_is_a_year_of_the_tests_own_traffic(lower, words):
    """2,000,000 users in 70 days are 10.4 million a year. One point more of them, at $5 each, is $521,000."""
    settings = [["value", 5], ["currency", "$"]]
    found = parts(scorecard((100_000, 1e6), (110_000, 1e6), days=70, summary=settings, lower=lower))
    assert words in said(found, "Worth")[0]


@pytest.fixture
def data():
    draw, size = np.random.default_rng(3), 6000
    is_new, country = np.arange(size) % 2 == 1, draw.choice(["DE", "FR", "IT", "ES"], size)
    cart = draw.random(size) < 0.5
    ordered = cart & (draw.random(size) < np.where(is_new, np.where(country == "IT", 0.15, 0.6), 0.4))
    return {
        "arm": np.where(is_new, "New", "Control"),
        "day": FIRST_DAY + draw.integers(10, size=size),
        "country": country,
        "cart": cart.astype(float),
        "ordered": ordered.astype(float),
        "subscribed": (draw.random(size) < 0.1).astype(float),
        "minutes": np.where(np.arange(size) == 1, 3000, draw.exponential(5, size)),
    }


def test_the_summary_has_one_lift_a_metric_and_details_the_others_where_they_differ(data):
    found = export(data, [["ordered", None], ["minutes", "Higher"]])
    assert not re.search("alone|Uncapped", str(found["Summary figures"]))
    goal, guardrail = (line[5:7] for line in found["Details figures"] if line[-1] == "Headings")
    assert (goal, guardrail) == (["Data alone", ""], ["", "Uncapped"])
    new, control = (data["minutes"][data["arm"] == arm].mean() for arm in ("New", "Control"))
    assert float(found["Details figures"][-1][6].rstrip("%")) == pytest.approx(
        100 * (new / control - 1), abs=1
    )


def test_a_segment_that_is_harmed_is_a_caution_on_the_summary(data):
    found = export(data, "ordered", segment="country", day="day")
    assert found["Summary band"][0][:3:2] == ["Ship “New”.", "2026-03-02 to 2026-03-11 · 10 days"]
    assert said(found, "Caution") == ["New clearly harms “ordered” where “country” is “IT”."]


def test_a_funnel_has_the_rates_that_lie_within_each_other(data):
    def steps(*names):
        found = export(
            data, [[name, *[None] * 5, "Secondary" if k else None] for k, name in enumerate(names)]
        )
        return [line[0] for line in found.get("Funnel figures", ()) if line[-1] == "Headings"]

    assert steps("ordered", "subscribed", "minutes", "cart") == ["cart", "ordered"]
    assert steps("ordered", "subscribed") == []
    assert steps("ordered", "ordered / cart", "cart") == ["cart", "ordered"]


def test_users_with_a_skipped_blank_are_a_caution_and_do_not_dilute_the_worth():
    values = [None if k % 4 > 1 else float(k // 4 % 10 < 1 + k % 2) for k in range(40000)]
    data = {"arm": ["A", "B"] * 20000, "bought": np.array(values, object)}
    found = export(data, [["bought", *[None] * 4, "skip"]], summary=[["value", 1], ["weekly_users", 700]])
    assert said(found, "Caution") == ["“bought” is blank for 20,000 users, whom its figures leave out."]
    assert float(found["Summary tiles"][-1][1].replace(",", "")) == pytest.approx(36500 * 0.1, rel=0.02)


def test_skewed_means_in_unequal_arms_and_a_ramp_are_cautions():
    means = evaluate("MEAN_POSTERIOR", [[10], [9]], [[30], [27]], [[9000], [500]])
    totals = parts(evaluate("SCORECARD", means, *[None] * 7, [["shares", "any"]]))
    assert "skewed" in said(totals, "Caution")[0]
    days, arms = [[1], [1], [2], [2]], [["A"], ["B"]] * 2
    counts = [[900], [110], [500], [560]], [[9000], [1000], [5000], [5000]]
    ramped = parts(evaluate("SCORECARD_BY_DAY", days, arms, *counts, *[None] * 8, True))
    assert said(ramped, "Caution")[0].startswith("The split changed between days")


@pytest.mark.parametrize("seed", range(40))
def test_whatever_has_a_report_has_a_summary_that_decides_alike(seed):
    """On small, sparse and lopsided exports, under odd rules."""
    draw = np.random.default_rng(seed)
    size, rate = int(draw.choice([6, 30, 400])), draw.choice([0, 0.02, 0.5, 1])
    data = {
        "arm": np.resize(["Control", "B", "3"][: draw.integers(2, 4)], size),
        "day": FIRST_DAY + draw.integers(draw.choice([1, 3, 12]), size=size),
        "country": draw.choice(["DE", "FR", "IT"], size),
        "hit": (draw.random(size) < rate).astype(float),
        "profit": draw.normal(draw.choice([-5, 0, 5]), 3, size),
        "spend": draw.lognormal(0, 3, size) * (draw.random(size) < 0.3),
    }
    names = draw.permutation(["hit", "profit", "spend", "median(spend)", "spend / hit"])[
        : draw.integers(1, 4)
    ]
    metrics = [[str(name), str(draw.choice(["Higher", "Lower"]))] for name in names]
    [[rule]] = evaluate("SHIP_RULE", None, None, [0.05, "none"][seed % 2], [0, 0, 0.02, -0.05][seed // 2 % 4])
    table, summary = (
        evaluate(
            "EXPERIMENT_REPORT", grid(data), "arm", metrics, rule, None, "country", "day", *[None] * 9, wanted
        )
        for wanted in (None, [["value", 2]])
    )
    if isinstance(table[0][0], CellError):
        assert summary[0][0].code == table[0][0].code
        return
    headline = parts(summary)["Summary band"][0][0]
    assert headline.replace("Keep the", "Keep").startswith(records(table)[0]["Status"])
    assert not re.search(r"\b(nan|inf|None)\b", str(summary))


def test_blanks_that_were_only_assumed_to_be_zero_or_missing_are_a_caution():
    def found(heading, values):
        return export({"arm": ["A"] * 200 + ["B"] * 200, heading: np.array(values * 100, object)}, heading)

    scores = found("reading", [400.0, 720.0, 1060.0, None])
    assert said(scores, "Caution") == ["“reading” is blank for 100 users, whom its figures leave out."]
    assert scores["Summary figures"][1][:3] == ["A", "150", "109,000"]
    assert said(found("minutes", [1.0, 5.0, 40.0, None]), "Caution")[0].endswith("count that as 0.")
    assert not said(found("revenue", [1.0, 5.0, 40.0, None]), "Caution")


def test_a_test_that_no_user_still_enters_needs_more_users_and_not_more_days():
    user = np.arange(8000) % 4000
    data = {
        "user_id": user.astype(float),
        "arm": np.where(user % 2, "B", "A"),
        "day": FIRST_DAY + np.where(np.arange(8000) < 4000, 0, 1 + user % 13),
        "bought": 1.0 * (user < np.where(user % 2, 880, 800)),
    }
    headline, _, dates, *_ = export(data, "bought", day="day")["Summary band"][0]
    assert headline.endswith("more users.") and dates.endswith("· 14 days")
