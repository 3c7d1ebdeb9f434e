"""Scores under headings that give no hint, and users who were never measured, against means by pandas."""

import numpy as np
import pandas as pd
import pytest

from tests.report.exports import exact_test
from tests.report.small_exports import refusal

DRAW = np.random.default_rng(5)
USERS = pd.DataFrame({"user_id": [f"u{i}" for i in range(120)], "variant": ["A", "B"] * 60})
DIARY = USERS.loc[USERS.index.repeat(DRAW.integers(1, 8, 120))]


def means(export, column):
    return export.groupby("variant")[column].mean().tolist()


@pytest.mark.parametrize("values", [DRAW.integers(1, 6, len(DIARY)), DRAW.beta(1, 3, len(DIARY)).round(2)])
def test_repeated_scores_are_averaged_but_the_same_values_of_a_tally_are_added_up(command, values):
    assert means(DIARY.assign(calm=values), "calm") == command(DIARY.assign(calm=values), "--goal calm").means
    totals = DIARY.assign(x=values).groupby(["variant", "user_id"], as_index=False).x.sum()
    for tally in ("pages", "basket value", "minutes played"):
        assert means(totals, "x") == command(DIARY.assign(**{tally: values}), f"--goal '{tally}'").means


def test_skewed_values_are_added_up_whatever_their_heading(command):
    export = DIARY.assign(x=DRAW.lognormal(1, 0.6, len(DIARY)).round(2))
    totals = export.groupby(["variant", "user_id"], as_index=False).x.sum()
    assert means(totals, "x") == command(export, "--goal x").means


def more_rows_of_lower_values():
    draw = np.random.default_rng(8)
    users = pd.DataFrame({"user_id": [f"u{i}" for i in range(2000)], "variant": ["A", "B"] * 1000})
    log = users.loc[users.index.repeat(1 + draw.poisson(np.where(users.variant == "B", 4, 2)))]
    return log.assign(bitrate=draw.lognormal(np.where(log.variant == "B", 7.8, 8), 0.7).round())


def test_it_asks_if_a_sum_under_an_unknown_heading_decides_against_the_mean():
    log = more_rows_of_lower_values()
    reason = refusal(log, "bitrate", variant="variant")
    assert "[metric: mean(bitrate)]" in reason and "[metric: sum(bitrate)]" in reason


def test_it_does_not_ask_about_values_of_which_some_users_have_none(command):
    log = more_rows_of_lower_values().rename(columns={"bitrate": "omzet"})
    log.loc[log.index % 3 == 0, "omzet"] = 0
    totals = log.groupby(["variant", "user_id"], as_index=False).omzet.sum()
    assert means(totals, "omzet") == command(log, "--goal omzet").means


def test_a_blank_on_a_scale_from_one_is_no_zero(command):
    export = USERS.assign(Q7=np.where(np.arange(120) % 7, DRAW.integers(1, 6, 120), np.nan))
    assert means(export, "Q7") == command(export, "--goal Q7").means


@pytest.mark.parametrize(
    ("heading", "options", "is_zero"),
    [("Q2", "", False), ("Q2", "--blanks Q2 zero", True), ("revenue", "", True)],
)
def test_a_user_whom_a_survey_did_not_reach_is_left_out(command, heading, options, is_zero):
    survey = pd.DataFrame(
        {"user_id": USERS.user_id[:100], heading: DRAW.lognormal(2, 0.7, 50).round(1).repeat(2)}
    )
    joined = USERS.merge(survey, how="left")
    printed = command({"a.csv": USERS, "b.csv": survey}, f"--goal {heading} {options}")
    assert means(joined.fillna(0) if is_zero else joined, heading) == printed.means


def test_a_blank_answer_fails_a_condition_unless_it_is_skipped(command):
    export = USERS.assign(Y1=np.resize(["agree", "agree", "disagree", "", ""], 120))
    printed = command(export, "--goal Y1=agree")
    assert printed.means == [0.4, 0.4] and "48 blanks read as 0" in printed.notes
    assert command(export, "--goal Y1=agree --blanks Y1 skip").means == [2 / 3, 2 / 3]


def test_an_order_of_presentation_is_no_order(command):
    export = USERS.assign(**{"Order of Treatment": [1, 2, 2] * 40, "x": DRAW.uniform(1, 9, 120).round(1)})
    assert means(export, "x") == command(export, "--goal x").means


@pytest.mark.parametrize(
    ("own", "other", "prefix", "joins"),
    [
        ("UniqueID", "UNIQUE ID", "", True),
        ("panel key", "response key", "r", True),
        ("panel key", "response key", "", False),  # numbers overlap by chance
    ],
)
def test_tables_join_by_ids_that_plainly_match(command, own, other, prefix, joins):
    ids = [f"{prefix}{i}" for i in range(120)]
    tables = {
        "a.csv": pd.DataFrame({own: ids, "variant": USERS.variant}),
        "b.csv": pd.DataFrame({other: ids[:30] + ids[31:42:2], "bought": 1}),
    }
    printed = command(tables, "--goal bought")
    assert printed.means == [15 / 60, 21 / 60] if joins else "--user" in printed.refusal


def test_units_that_all_began_in_one_variant_are_not_said_to_have_only_that(command):
    export = "zip,week,variant,x\n1,1,A,3\n1,2,B,4\n2,1,A,5\n2,2,A,4\n"
    assert "Everyone began in “A”, and 1 went on" in command(export, "--goal x --user zip --day week").refusal


def test_large_values_are_added_up_though_they_are_not_skewed(command):
    export = DIARY.assign(x=DRAW.uniform(20, 900, len(DIARY)).round(2))
    totals = export.groupby(["variant", "user_id"], as_index=False).x.sum()
    assert means(totals, "x") == command(export, "--goal x").means


@pytest.mark.parametrize("code", [-99, 999])
@pytest.mark.parametrize("goal", ["Q4", "mean(Q4)"])
def test_a_code_for_no_answer_is_a_blank(command, code, goal):
    export = USERS.assign(Q4=np.where(np.arange(120) % 9, DRAW.integers(1, 7, 120), code))
    printed = command(export, f"--goal {goal}")
    assert (
        means(export[code != export.Q4], "Q4") == printed.means
        and f"{code} was read as a blank" in printed.notes
    )
    assert means(export, "Q4") == command(export.rename(columns={"Q4": "profit"}), "--goal profit").means


def test_a_lone_blank_is_no_zero_unless_the_heading_adds_up(command):
    export = USERS.assign(x=np.append(np.nan, DRAW.lognormal(3, 1, 119).round(2)))
    assert means(export, "x") == command(export, "--goal x").means
    assert (
        means(export.fillna(0), "x") == command(export.rename(columns={"x": "sales"}), "--goal sales").means
    )


def test_a_named_user_is_found_under_another_heading(command):
    orders = pd.DataFrame({"pct_id": USERS.user_id[:30], "id": range(30), "bought": 1})
    tables = {"a.csv": USERS.rename(columns={"user_id": "joint"}), "b.csv": orders}
    assert command(tables, "--goal bought --user joint").means == [0.25, 0.25]


@pytest.mark.parametrize("assigned", ["user_id", "id"])
def test_a_files_name_stands_for_having_a_row_in_it(command, assigned):
    orders = pd.DataFrame({"user_id": [*USERS.user_id[:30], "u0", "u2", "u4"]})
    tables = {
        "users.csv": USERS.rename(columns={"user_id": assigned}),
        "orders.csv": orders,
        "active.csv": USERS[["user_id"]][:80],
    }
    assert command(tables, "--goal orders").means == [15 / 60, 15 / 60]
    printed = command(tables, "--goal count(orders) --where active=1")
    assert (printed.counts, printed.means) == ([40, 40], [18 / 40, 15 / 40])


@pytest.mark.parametrize(("cost", "why"), [([40, 50] * 60, "do not vary"), (np.nan, "blank in every row")])
def test_a_secondary_metric_that_cannot_be_judged_does_not_stop_the_report(command, cost, why):
    export = USERS.assign(cost=cost, bought=[1, 0, 0] * 40, clicked=[1, 1, 0] * 40)
    printed = command(export, "--goal bought --metric mean(cost) --metric cost --metric clicked")
    assert [row["Name"] for row in printed.part("Metric")] == ["bought", "clicked"]
    assert "“cost” is not shown" in printed.notes and why in printed.notes
    assert why in command(export, "--goal bought --guardrail cost").refusal


def test_a_code_for_no_answer_is_neither_above_nor_below_a_score(command):
    export = USERS.assign(Q4=np.resize([1, 1, 5, 5, 4, 4, -99, -99], 120))
    assert command(export, "--goal 'Q4<=2' --lower Q4").means == [0.25, 0.25]


def test_the_rows_of_a_larger_unit_are_averaged_under_an_unknown_heading(command):
    export = DIARY.rename(columns={"user_id": "litter"}).assign(x=DRAW.lognormal(1, 0.8, len(DIARY)).round(2))
    assert command(export, "--goal x --user litter").means == means(export, "x")


def test_a_few_blanks_among_high_scores_are_left_out_unasked(command):
    scores = np.where(USERS.variant == "A", 7.0, 7.3) + np.resize([-1, -1, 0, 0, 1, 1], 120)
    scores[[1, 3, 5, 7, 9]] = np.nan
    printed = command(USERS.assign(Q2=scores), "--goal Q2")
    assert printed.means == means(USERS.assign(Q2=scores), "Q2") and "either way" not in printed.notes


def test_a_column_headed_order_with_few_values_lists_no_orders(command):
    export = USERS.assign(Order=[1, 2, 2] * 40, x=DRAW.uniform(1, 9, 120).round(1))
    assert means(export, "x") == command(export, "--goal x").means


def test_a_variant_with_only_zeros_is_told_what_can_be_compared(command):
    export = USERS.assign(revenue=np.where(USERS.variant == "A", 0, np.arange(120) % 5 * 2.5))
    assert '"revenue>0"' in command(export, "--goal revenue").refusal


def test_a_condition_on_yes_takes_all_its_spellings_and_a_blank_beside_ticks_is_no(command):
    export = USERS.assign(x=np.resize(["Sim", "S", "não", "1", "N"], 120))
    assert command(export, "--goal x=Sim").means == [0.6, 0.6]
    ticked = USERS.assign(x=np.where(np.arange(120) < np.where(USERS.variant == "A", 24, 96), "Y", ""))
    assert command(ticked, "--goal x").means == [0.2, 0.8]


def test_revenue_that_is_blank_for_most_is_not_asked_about_but_the_worth_of_an_order_is(command):
    export = exact_test(4000, 0.1, 0.15)
    amounts = DRAW.uniform(80, 100, 8000) * np.where(export.variant == "new", 0.9, 1) * export.bought
    export = export.assign(revenue=amounts.replace(0, np.nan), order_value=amounts.replace(0, np.nan))
    assert command(export, "--goal revenue").means == amounts.groupby(export.variant).mean().tolist()
    assert "--blanks" in command(export, "--goal order_value").refusal
