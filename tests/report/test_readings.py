"""What the pipeline takes an export to mean where nobody has said, against counts by hand."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bayes_udf.analysis.experiment.choices import SKIP, ZERO
from bayes_udf.analysis.experiment.users import Fate
from bayes_udf.cells.declaration import column
from bayes_udf.cells.reading.request import MetricRow
from bayes_udf.cli import main
from tests.cells.reading import columns
from tests.report.exports import FIRST_DAY, exact_test
from tests.report.small_exports import analysed, refusal, sums


def two_arms(**columns):
    """Both variants get the same cells."""
    return pd.concat([pd.DataFrame({"v": name} | columns) for name in "AB"], ignore_index=True)


@pytest.mark.parametrize(
    ("heading", "values", "taken"),
    [
        ("x", [700, 720, 760], SKIP),
        ("x", [5, 10, 15], SKIP),
        ("x", [4.9, 10, 15], ZERO),
        ("x", [0, 10, 15], SKIP),
        ("x", [1, 1, 1], ZERO),
        ("rating", [1, 4, 5], SKIP),
        ("price", [9, 10, 11], ZERO),
        ("orders", [3, 4, 5], ZERO),
    ],
)
def test_blanks_are_zeros_unless_there_are_zeros_or_the_values_are_measurements(heading, values, taken):
    found = analysed(two_arms(**{heading: [*map(float, values), None] * 3}), heading)
    assert found.test.metrics[0].blanks.read_as == taken
    assert sums(found)[1] == [9 if taken == SKIP else 12] * 2


@pytest.mark.parametrize(
    ("heading", "least", "incomplete", "averaged"),
    [
        ("items", 1, 2, True),
        ("items", 1, 3, False),
        ("items", 1, 0, False),
        ("items", 0, 2, False),
        ("sales", 1, 2, False),
        ("score", 0, 3, True),
    ],
)
def test_a_missed_measurement_is_not_added_up_as_zero(heading, least, incomplete, averaged):
    """Eight users a variant are measured three times, and some miss the last."""
    rows = [
        [f"{name}{user}", name, float(least + (user + visit) % 4)]
        for name in "AB"
        for user in range(8)
        for visit in range(3 - (user < incomplete))
    ]
    found = analysed([["user_id", "v", heading], *rows], heading)
    total = sum(row[2] for row in rows) / 2
    assert sums(found) == [[total] * 2, [24 - incomplete if averaged else 8] * 2]


@pytest.mark.parametrize(
    ("entries", "later", "days", "closed"),
    [
        ([0], [3, 91], 92, True),
        ([0, 7], [9, 14], 15, False),
        ([0, 7], [9, 15], 16, True),
        ([0, 7], [14], 21, False),
        ([0, 1], [], 2, False),
    ],
)
def test_dates_stand_for_weeks_only_if_those_of_every_row_do(entries, later, days, closed):
    rows = [
        [f"{name}{user}", name, FIRST_DAY + day, float(user % 2)]
        for name in "AB"
        for user in range(6)
        for day in (entries[user % len(entries)], *later)
    ]
    found = analysed([["user_id", "v", "d", "x"], *rows], day="d")
    assert (found.verdict.card.days, found.test.layout.is_closed) == (days, closed)


def test_ids_that_start_again_in_each_site_are_joined_with_it():
    table = "site,id,v,x p,1,A,0 p,1,A,1 p,2,B,0 q,1,B,1 q,2,A,0 q,2,A,0 q,3,B,1 ,3,B,1 q,,A,1"
    assert sums(analysed(table, "x=1", user="site id")) == [[1, 2], [2, 3]]


def test_the_assignments_are_not_asked_for_when_they_were_given():
    orders = "user_id,order,x 1,1,5 2,2,6 3,3,7 4,4,9"
    assert sums(analysed({"users": "user_id,v 1,A 2,A 3,B 4,B", "orders": orders})) == [[11, 16], [2, 2]]


def test_a_row_with_no_variant_is_no_obstacle_once_the_variants_are_listed():
    table = "v,n,x A,100,10 B,100,20 C,50,5 ,999,99"
    assert "“v” is blank" in refusal(table, trials="n")
    assert sums(analysed(table, trials="n", where="v=A|B")) == [[10, 20], [100, 100]]


def test_a_trait_that_is_never_blank_is_still_the_earliest_by_date():
    table = "user_id,v,d,plan,x 1,A,2,paid,1 1,A,1,free,0 2,A,1,paid,0 3,B,1,free,1 4,B,1,paid,1"
    users = analysed(table, day="d").test.layout.users
    plans = users.trait(users.rows.labels("plan"))
    assert [plans[user] for user in range(4)] == ["free", "paid", "free", "paid"]


@pytest.mark.parametrize(("condition", "kept"), [("age<>", 3), ("age=30", 2), ("age=20260131", 1)])
def test_a_condition_on_a_column_of_numbers_finds_its_blanks_too(command, condition, kept):
    table = two_arms(age=[30, 30, 20260131, None], x=[1, 0, 1, 0])
    assert command(table, f"--variant v --goal x --where '{condition}'").counts == [kept] * 2


def test_a_named_person_comes_before_a_bare_id_whatever_the_alphabet():
    found = analysed({"assigned": "id,v 1,A 2,A 3,B 4,B", "events": "user_id,x 1,1 3,1 4,1"})
    assert found.test.choices.user == ("user_id", "id") and sums(found) == [[1, 2], [2, 2]]


@pytest.mark.parametrize(("heading", "is_asked"), [("user", True), ("id", False)])
def test_numbers_that_start_again_in_each_variant_are_asked_about_under_a_persons_heading(heading, is_asked):
    table = two_arms(**{heading: np.arange(30.0), "x": np.arange(30.0) % 2})
    if is_asked:
        assert "occur once in each variant" in refusal(table)
    else:
        assert sums(analysed(table)) == [[15, 15], [30, 30]]


def test_of_several_columns_of_dates_each_is_tried_as_the_day():
    table = two_arms(
        x=np.arange(40.0) % 2, date=FIRST_DAY + np.arange(40) % 8, seen_at=FIRST_DAY + np.arange(40) % 9
    )
    one = analysed(table.drop(columns="seen_at")).assumed
    assert len(one) == 1 and "“date” were taken" in one[0]
    assert "“seen_at” were not used" in " ".join(
        analysed(table.rename(columns={"date": "joined_at"})).assumed
    )


def test_a_blank_among_the_trials_is_named_as_theirs():
    table = "v,n,x A,1000,100 A,,0 B,1000,100 B,1000,100"
    assert analysed(table, trials="n").assumed[0].startswith("Blanks in “n” were left out")


@pytest.mark.parametrize("days", [4, 5])
def test_five_undated_rows_a_variant_can_be_running_totals(days):
    table = two_arms(n=1000.0 * np.arange(1, days + 1), x=100.0 * np.arange(1, days + 1))
    if days == 5:
        assert "running totals" in refusal(table, trials="n")
    else:
        assert sums(analysed(table, trials="n")) == [[1000] * 2, [10_000] * 2]


def test_a_point_in_a_count_of_trials_marks_thousands():
    assert sums(analysed("v,n,x A,1.200,10 B,1.300,20", trials="n")) == [[10, 20], [1200, 1300]]


def test_users_known_only_by_their_number_may_have_dated_orders():
    table = "v,d,x A,1,5 A,2,7 B,1,6 B,9,9"
    found = analysed(table, day="d", users="10/10")
    assert sums(found) == [[12, 15], [10, 10]] and found.verdict.card.days == 9


def test_a_metric_with_negative_values_is_judged_by_its_difference_on_every_day():
    draw = np.random.default_rng(0)
    table = two_arms(d=1.0 + np.arange(800) % 8, x=draw.normal(10, 6, 800))
    table["x"] += 2 * (table["v"] == "B")
    for metrics in (["x"], ["sum(x)", MetricRow("x", False)]):
        judged = analysed(table, *metrics, day="d", cap="none").verdict.card.judged[-1]
        assert not judged.relative[0] and judged.figures.lift[0] == pytest.approx(2)


def test_more_variants_than_a_byte_can_count_keep_their_own_users():
    rows = [[f"u{arm}.{k}", float(arm), float(k < arm % 3)] for arm in range(300) for k in range(3)] * 2
    assert sums(analysed([["user_id", "v", "x"], *rows])) == [[arm % 3 for arm in range(300)], [3] * 300]


@pytest.mark.parametrize(("condition", "kept"), [("plan=free", 1), ("plan<>free", 2), ("plan<>", 2)])
def test_a_user_with_no_row_in_a_table_of_traits_has_a_blank_there(condition, kept):
    tables = {
        "users": "user_id,v,x 1,A,1 2,A,0 3,A,1 4,B,1 5,B,0 6,B,1",
        "plans": "user_id,plan 1,free 2,paid 4,free 5,paid",
    }
    assert sums(analysed(tables, where=condition))[1] == [kept] * 2


@pytest.mark.parametrize(("both", "users"), [(1, 22), (2, 122)])
def test_a_condition_is_about_users_while_a_tenth_of_the_rarer_side_have_rows_of_both_kinds(both, users):
    """Eleven users a variant start on a phone, twenty never, and thirty more have one row, also not on one."""
    kinds = [("phone", "phone")] * (11 - both) + [("phone", "desk")] * both + [("desk", "desk")] * 20
    kinds += [("desk",)] * 30
    rows = [[f"{arm}{k}", arm, kind, 1.0] for arm in "AB" for k, own in enumerate(kinds) for kind in own]
    found = analysed([["user_id", "v", "on", "x"], *rows], where="on=phone")
    assert sum(sums(found)[1]) == users


def test_the_rarer_side_may_be_those_who_fail_the_condition():
    kinds = [("desk", "desk")] * 8 + [("desk", "phone")] * 2 + [("phone", "phone")] * 40
    rows = [[f"{arm}{k}", arm, kind, 1.0] for arm in "AB" for k, own in enumerate(kinds) for kind in own]
    assert sums(analysed([["user_id", "v", "on", "x"], *rows], where="on=phone"))[1] == [50, 50]


@pytest.mark.parametrize(("heading", "days"), [("week", 21), ("day", 3), ("month", 90)])
def test_a_heading_says_how_long_a_numbered_period_is(heading, days):
    table = two_arms(**{heading: [1.0, 2, 3], "n": [900.0, 800, 850], "x": [90.0, 70, 80]})
    assert analysed(table, trials="n", day=heading).verdict.card.days == days


def test_people_beside_a_column_for_each_variant_are_not_taken_for_its_users():
    table = [["user_id", "A", "B"], *([f"u{k}", float(k % 2), float(k % 4 == 0)] for k in range(40))]
    assert sums(analysed(table, variant="A B")) == [[20, 10], [40, 40]]


def test_running_totals_of_the_chosen_countries_are_taken_apart_each_for_itself():
    rows = [
        [arm, country, float(day), size * day, size * day / 10]
        for arm in "AB"
        for country, size in (("DE", 100.0), ("FR", 300.0), ("US", 900.0))
        for day in (1, 2, 3)
    ]
    settings = {"trials": "n", "cumulative": True, "where": "country=DE|FR"}
    assert sums(analysed([["v", "country", "d", "n", "x"], *rows], **settings)) == [[120] * 2, [1200] * 2]


def test_dated_running_totals_are_asked_about_from_three_days_but_stages_are_not():
    counts = {"n": [1000.0, 2000, 3000], "x": [100.0, 210, 290]}
    assert "running totals" in refusal(two_arms(d=[1.0, 2, 3], **counts), trials="n", day="d")
    assert sums(analysed(two_arms(d=["low", "mid", "top"], **counts), trials="n", day="d"))[1] == [6000] * 2


def test_a_column_of_stores_may_be_blank_for_a_few_rows():
    """Those rows are no store of their own, however much they differ from the rest."""
    stores = np.where(np.arange(1000) < 80, "", (np.arange(1000) % 20).astype(str))
    table = two_arms(store=stores, x=1.0 * ((np.arange(1000) < 80) | (np.arange(1000) // 20 % 10 == 0)))
    table["store"] = (table["v"] + table["store"]).where(table["store"] != "", None)
    assert analysed(table).assumed == []


def test_a_user_whose_trait_is_always_blank_has_a_blank_one():
    tables = {"users": "user_id,v,x 1,A,1 2,A,0 3,B,1 4,B,0", "plans": "user_id,plan 1,free 3,paid"}
    for found in (
        analysed(tables),
        analysed("user_id,v,x,plan 1,A,1,free 1,A,0,free 3,B,1,paid", users="2/2"),
    ):
        users = found.test.layout.users
        plans = users.trait(users.rows.labels("plan"))
        assert sorted(plans[user] for user in range(4)) == ["", "", "free", "paid"]


@pytest.mark.parametrize("arms", [2, 4])
def test_daily_totals_have_the_error_of_a_randomised_block_design(arms):
    draw = np.random.default_rng(arms)
    totals = draw.normal(1000, 200, (20, 1)) + draw.normal(10 * np.arange(arms), 15, (20, arms))
    rows = [["ABCD"[arm], 1.0 + day, total] for (day, arm), total in np.ndenumerate(totals)]
    shuffled = [rows[i] for i in draw.permutation(len(rows))]
    found = (
        analysed([["v", "d", "x"], *shuffled], "sum(x)", day="d", cap="none")
        .test.metrics[0]
        .summed.summary.moments
    )
    design = np.hstack([np.repeat(np.eye(20), arms, axis=0), np.tile(np.eye(arms)[:, 1:], (20, 1))])
    [squares] = np.linalg.lstsq(design, totals.ravel())[1]
    assert found.mean[-1] == pytest.approx(totals.mean(axis=0))
    assert found.variance[-1].mean() == pytest.approx(squares / (19 * (arms - 1)), rel=0.05)


@pytest.mark.calibration
def test_daily_totals_of_equal_variants_are_sure_as_often_as_chance_allows():
    draw, chances = np.random.default_rng(0), []
    for _ in range(600):
        totals = draw.lognormal(7, 0.3, (14, 1)) * draw.lognormal(0, 0.05, (14, 2))
        rows = [["AB"[arm], 1.0 + day, total] for (day, arm), total in np.ndenumerate(totals)]
        chances.append(
            analysed([["v", "d", "x"], *rows], "sum(x)", day="d").verdict.card.judged[0].alone.better[0]
        )
    assert 0.04 < np.mean(abs(np.array(chances) - 0.5) > 0.45) < 0.12


EXPOSURES = (
    "user_id,v,{},x 1,A,mail,1 2,A,mail,0 3,B,mail,1 4,B,mail,1 5,A,ad,0 6,B,ad,0 7,A,ad,1 8,B,ad,0 "
    "9,A,ad,0 9,A,mail,1 10,B,ad,1 10,B,mail,0"
)


@pytest.mark.parametrize(("heading", "users"), [("channel", 3), ("event", 5)])
def test_a_channel_picks_users_out_of_a_list_of_exposures_but_an_event_does_not(heading, users):
    assert sums(analysed(EXPOSURES.format(heading), where=f"{heading}=mail")) == [[2, 2], [users] * 2]


def test_users_whom_a_condition_leaves_with_no_row_are_counted():
    kinds = [("phone", "desk")] * 6 + [("desk", "desk")] * 4
    rows = [[f"{arm}{k}", arm, kind, 1.0] for arm in "AB" for k, own in enumerate(kinds) for kind in own]
    fates = analysed([["user_id", "v", "on", "x"], *rows], where="on=phone").test.layout.users.fates
    assert fates[Fate.NO_ROW_LEFT] == 8


def test_a_start_date_cuts_the_earlier_rows_from_a_panel():
    rows = [
        [f"{arm}{k}", arm, FIRST_DAY + day, float(k + day)]
        for arm in "AB"
        for k in range(4)
        for day in range(12)
    ]
    found = analysed(
        [["store", "v", "date", "sales"], *rows], "sales", user="store", day="date", where="date>=2026-03-11"
    )
    assert sums(found) == [[3 * 6 + 4 * (9 + 10 + 11)] * 2, [4, 4]] and found.verdict.card.days == 3


def test_the_dates_of_orders_alone_give_the_length_of_the_test():
    orders = "user_id,date,x 1,2026-03-02,5 3,2026-03-04,7 4,2026-03-05,9"
    found = analysed({"users": "user_id,v 1,A 2,A 3,B 4,B", "orders": orders}, day="date")
    assert sums(found) == [[5, 16], [2, 2]] and found.verdict.card.days == 4


def test_one_user_in_a_hundred_may_have_no_date():
    table = two_arms(d=1.0 + np.arange(100) % 8, x=np.arange(100.0) % 2)
    table.loc[[0, 100], "d"] = None
    assert sums(analysed(table, day="d")) == [[50, 50], [99, 99]]
    table.loc[1, "d"] = None
    assert "“d” is blank" in refusal(table, day="d")


def test_a_column_of_rates_under_the_word_test_holds_no_experiments():
    assert sums(analysed("v,x,rate_test A,1,0.5 A,0,0.25 B,1,0.5 B,1,0.125")) == [[1, 2], [2, 2]]


def test_the_rows_that_fail_a_condition_on_events_are_counted():
    table = "user_id,v,page,x 1,A,home,0 1,A,cart,1 2,A,home,1 2,A,cart,0 3,B,home,1 3,B,cart,1 4,B,home,1"
    found = analysed(table, where="page=cart")
    assert found.test.layout.users.fates[Fate.UNWANTED_ROWS] == 4 and sums(found) == [[1, 1], [2, 2]]


def test_a_users_first_row_is_the_first_in_the_file_whatever_its_date():
    table = "user_id,v,d,x 1,A,5,1 2,B,2,0 1,A,1,0 3,B,1,1 4,A,1,0"
    assert analysed(table, day="d").test.layout.users.first_rows.tolist() == [0, 1, 3, 4]


def test_a_named_variant_is_kept_beside_a_first_column_with_no_heading():
    rows = [["", "v", "x"], *([name, arm, 1.0] for name in ("Ann", "Bob", "Cy") for arm in "AB")]
    assert analysed(rows).test.layout.users.names == ["A", "B"]


def test_a_blank_stage_is_refused_and_a_few_blank_stages_are_left_out():
    assert "“d” is blank" in refusal("v,d,x A,early,1 A,,0 B,early,1 B,late,0", day="d")
    table = two_arms(d=[None, *["early", "late"] * 60], x=np.arange(121.0) % 2)
    assert sums(analysed(table, day="d"))[1] == [120, 120]


@pytest.mark.parametrize(
    ("total", "is_left_out"),
    [("Total,,9,9", True), (",Total,9,9", True), (",9,Total", True), ("B,9,9,9", False)],
)
def test_a_total_may_run_past_the_headings(total, is_left_out):
    table = f"v,x A,1 A,0 B,1 B,1 {total}"
    assert sums(analysed(table)) == [[1, 2], [2, 2]] if is_left_out else "4 cells under 2" in refusal(table)


def test_a_user_called_total_is_a_user():
    groups, users = column("A", "A", "B", "B", "B"), column("x", "Total", "y", "z", "w")
    assert columns("RATES_BY", groups, column(1, 0, 1, 1, 0), *[None] * 5, users)["Trials"] == [2, 3]


def test_named_stages_say_which_of_a_users_rows_is_first():
    log = "v,u,d,x A,1,early,2 A,1,late,9 A,2,late,7 A,2,early,4 B,3,early,5 B,3,late,1 B,4,early,6"
    assert sums(analysed(log, "first(x)", day="d", user="u")) == [[6, 11], [2, 2]]


def test_a_blank_column_cannot_be_what_counts_the_users_of_each_outcome():
    assert sums(analysed("v,x, A,1, A,0, B,1, B,0,")) == [[1, 1], [2, 2]]


@pytest.mark.parametrize("below", ["", " ,,note"])
def test_a_blank_is_no_second_variant_in_a_table_that_is_one_variant(below):
    tables = {"A": f"variant,x,k old,1,p old,0,q{below}", "B": f"variant,x,k new,1,p new,1,q{below}"}
    assert analysed(tables, variant="").test.layout.users.names == ["A", "B"]


def test_a_test_of_some_hours_does_not_ship_unasked(command):
    export = exact_test(400, 0.1, 0.25)
    hours = pd.Timestamp("2026-03-09 08:00") + pd.to_timedelta(np.arange(800), "s")
    assert "--day timestamp" in command(export.assign(timestamp=hours), "--goal bought").refusal
    assert command(export.assign(date="2026-03-09", loaded=hours), "--goal bought").decision == "Ship"


def test_several_columns_of_dates_make_one_question(command):
    days = pd.Timestamp("2026-03-09") + pd.to_timedelta(np.arange(800) % 3, "D")
    refusal = command(exact_test(400, 0.1, 0.25).assign(loaded=days, date=days), "--goal bought").refusal
    assert refusal.count("?") == 1 and "give --day date. If the day is in “loaded”" in refusal


@pytest.mark.parametrize(
    ("rates", "heading", "is_asked"),
    [((0.1, 0.12), "pings", True), ((0.12, 0.11), "pings", False), ((0.1, 0.12), "support_calls", False)],
)
def test_no_advice_rests_on_a_blind_guess_at_a_guardrails_direction(command, rates, heading, is_asked):
    export = exact_test(400, *rates).sort_index()
    export[heading] = exact_test(400, 0.3, 0.24).sort_index()["bought"]
    found = command(export, f"--goal bought --guardrail {heading}")
    assert f"--lower {heading}" in found.refusal if is_asked else found.decision == "Keep testing"


def test_one_count_for_each_variant_is_not_one_users_value(command):
    export = "variant,sales,clicks,views\nA,139,50,900\nB,135,102,900\n"
    for goal in ("sales", "views"):
        assert "one row, so these are counts" in command(export, f"--goal {goal} --users 500/510").refusal
    found = command(export, "--goal clicks --users 500/510")
    assert (found.counts, [0.1, 0.2], found.decision) == ([500, 510], found.means, "Ship")


def test_an_export_in_chinese_has_its_users_and_its_answers_found(command):
    export = exact_test(200, 0.1, 0.25).replace({"bought": {0: "否", 1: "是"}})
    export = pd.concat([export, export]).set_axis(["用户ID", "组", "转化"], axis=1)
    found = command(export, "--variant 组 --goal 转化")
    assert (found.counts, [0.1, 0.25]) == ([200, 200], found.means)


@pytest.mark.parametrize("in_turn", [True, False])
def test_variants_that_ran_one_after_the_other_are_refused_even_with_a_user_a_day(command, in_turn):
    export = exact_test(50, 0.4, 0.5)
    export = (export.sort_index() if in_turn else export).assign(
        date=pd.date_range("2026-01-01", periods=100)
    )
    assert ("no day on which both" in command(export, "--goal bought --day date").refusal) == in_turn


def test_a_direction_holds_for_every_summary_of_its_column(command):
    export = exact_test(200, 0.1, 0.25).assign(minutes=np.arange(400) % 37)
    metrics = "--goal mean(minutes) --metric median(minutes) --metric minutes<5"
    found = command(export, f"{metrics} --lower mean(minutes)")
    assert [row["Better"] for row in found.part("Metric")] == ["Lower", "Lower", "Higher"]


@pytest.mark.parametrize(
    ("names", "control"), [(("B_green", "A_blue"), "A_blue"), (("A_new_menu", "B_old_bar"), None)]
)
def test_a_name_that_starts_with_the_letter_a_is_the_control_unless_a_word_says_otherwise(
    command, names, control
):
    found = command(exact_test(200, 0.1, 0.25).assign(variant=names * 200), "--goal bought")
    assert found.part("Variant")[0]["Name"] == control if control else "Which group" in found.refusal


def test_a_list_of_orders_is_known_by_a_heading_in_another_language(command):
    export = pd.DataFrame(
        {"variant": ["A", "B"] * 20, "Código Pedido": range(1, 41), "Receita": range(5, 45)}
    )
    assert "--users" in command(export, "--goal Receita").refusal


def test_skipped_rows_of_counts_are_not_among_the_users_that_a_rate_is_of(tmp_path, capsys):
    counts = {"variant": ["A", "B"] * 8, "day": np.repeat(range(1, 9), 2), "seen": 1000}
    pd.DataFrame(counts | {"won": [100, 300, 300, 100] * 3 + [None] * 4}).to_csv(tmp_path / "a.csv")
    options = "--goal won --trials seen --blanks won skip --day"
    main(["report", str(tmp_path / "a.csv"), *options.split(), "none"])
    assert ["A", "6,000", "1,200", "20.00%"] in [
        line.split() for line in capsys.readouterr().out.splitlines()
    ]
    main(["report", str(tmp_path / "a.csv"), *options.split(), "day"])
    assert ["8", "12,000"] in [line.split()[:2] for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(("rate", "is_too_long"), [(0.11, True), (0.125, False)])
def test_a_wait_of_over_a_year_is_not_recommended(tmp_path, capsys, rate, is_too_long):
    days = pd.Timestamp("2026-03-09") + pd.to_timedelta(np.arange(2000) % 60, "D")
    exact_test(1000, 0.1, rate).assign(date=days).to_csv(tmp_path / "a.csv", index=False)
    main(["report", str(tmp_path / "a.csv"), "--goal", "bought"])
    said = " ".join(capsys.readouterr().out.split())
    assert "will decide after" in said and ("Consider ending" in said) == is_too_long


PUPILS = pd.DataFrame({"unit": np.arange(2000) % 40, "girl": np.random.default_rng(0).integers(2, size=2000)})
PUPILS = PUPILS.assign(variant=PUPILS["unit"] % 2, score=50 + 9 * PUPILS["girl"] + np.arange(2000) % 7)


def test_a_school_has_a_part_in_each_segment_of_its_pupils(command):
    found = command(PUPILS, "--goal score --user unit --segment girl --cap none").part("Segment")
    expected = PUPILS.groupby(["girl", "variant"])["score"].mean()
    for row in found:
        assert [float(row["Control mean"]), float(row["Mean"])] == pytest.approx(
            expected[int(row["Name"])].tolist()
        )
    assert [float(row["Trials"]) for row in found] == [40, 40]


def test_a_person_in_several_segments_is_said_to_be_in_the_first(command):
    found = command(PUPILS.rename(columns={"unit": "user_id"}), "--goal score --segment girl").part("Segment")
    assert sum(float(row["Trials"]) for row in found) == 40
    assert "For 40 users with several, the first was taken." in found[0]["Note"]


def test_a_rating_that_is_repeated_on_each_of_a_users_rows_counts_once(command):
    users = exact_test(200, 0.1, 0.25).assign(rating=lambda users: 1 + users.index % 2 + users["bought"] * 3)
    found = command(
        pd.concat([users, *[users[users["bought"] == 1]] * 3]), "--goal mean(bought) --guardrail rating"
    )
    means = [float(found.part("Metric")[1][name]) for name in ("Control mean", "Mean")]
    assert means == pytest.approx([1.8, 2.25])


def test_files_that_differ_only_in_control_and_experiment_need_no_question(command):
    files = {
        f"Results - {name}.csv": exact_test(50, 0.2, 0.2)[["bought"]] for name in ("Experiment", "Control")
    }
    assert command(files, "--goal bought").part("Variant")[0]["Name"] == "Results - Control"


def test_a_duration_is_not_taken_for_an_order(command):
    export = pd.DataFrame({"variant": ["A", "B"] * 20, "order_value": range(1, 41), "duration": range(5, 45)})
    assert command(export, "--goal duration").counts == [20, 20]


def test_a_median_of_mostly_zeros_has_no_lift(command):
    export = exact_test(400, 0.3, 0.45).assign(spend=lambda users: users["bought"] * (20 + users.index % 9))
    assert "is 0 in every variant" in command(export, "--goal median(spend)").refusal
    assert command(export, "--goal p90(spend)").counts == [400, 400]


@pytest.mark.parametrize(
    ("rates", "users", "counts"),
    [
        ((0.0308, 0.0406), 10_000, (308, 406)),
        ((308 / 9973, 406 / 9973), 9973, (308, 406)),
        ((0.03, 0.04), 10_000, None),  # which could be anything from 250 to 450
        ((0.031234, 0.045678), 1000, None),  # which no count gives
    ],
)
def test_a_rate_beside_its_users_is_a_count_if_its_digits_say_which(command, rates, users, counts):
    def run(values):
        export = pd.DataFrame({"variant": ["A", "B"], "users": users, "conversion_rate": values})
        return command(export, "--goal conversion_rate --trials users")

    if counts is None:
        assert "looks like a rate" in run(rates).refusal
    else:
        assert [count / users for count in counts] == run(rates).means
        assert (run(rates).decision, run(rates).part("Metric")[0]["Kind"]) == ("Ship", "Rate")


def test_an_experiment_id_that_only_numbers_the_rows_is_not_asked_about(command):
    assert command(exact_test(50, 0.2, 0.2).assign(experiment_id=range(100)), "--goal bought").counts == [
        50,
        50,
    ]


@pytest.mark.parametrize(
    ("heading", "rates", "users", "counts"),
    [
        ("rate", (0.216, 0.264), (22_425, 22_549), (4_844, 5_953)),
        ("rate", ("21.6%", "26.4%"), (22_425, 22_549), (4_844, 5_953)),
        ("Conversion Rate", (21.6, 26.4), (22_425, 22_549), (4_844, 5_953)),
        ("CTR (%)", ("3,08%", "4,06%"), (10_000, 10_000), (308, 406)),
        ("CTR", (0.771941, 0.894326), (19_302, 19_456), (149, 174)),  # in percent, as ad platforms write it
        ("rate", (100 / 1001, 200 / 999), (1_001, 999), (100, 200)),
        ("CTR", (0.77, 0.89), (1_302, 1_456), None),  # which may be in percent or not
        ("rate", (0.22, 0.26), (22_425, 22_549), None),  # whose rounding is over three standard errors
        ("rate", ("5%", 120), (1_000, 1_000), None),
        ("conversion rate", ("150%", "120%"), (1_000, 1_000), None),
    ],
)
def test_a_rounded_rate_or_a_percentage_is_a_count_if_the_rounding_is_slight(
    command, heading, rates, users, counts
):
    export = pd.DataFrame({"variant": ["A", "B"], "users": users, heading: rates})
    printed = command(export, f"--goal '{heading}' --trials users")
    if counts is None:
        assert "looks like a rate" in printed.refusal
    else:
        assert list(np.divide(counts, users)) == printed.means


def test_trials_that_are_no_counts_are_sent_to_a_ratio(command):
    refused = command("variant,clicks,orders\nA,60.5,4\nB,70,6", "--goal orders --trials clicks").refusal
    assert "write the metric like X / clicks" in refused


def test_no_relative_lift_is_shown_from_a_control_with_no_successes(tmp_path, capsys):
    days = pd.date_range(FIRST_DAY, periods=10).repeat(100)
    exact_test(500, 0, 0.2).assign(date=days).to_csv(tmp_path / "a.csv", index=False)
    main(["report", str(tmp_path / "a.csv"), "--goal", "bought"])
    said = capsys.readouterr().out
    assert said.startswith("Ship “new”.\nWith new, “bought” is 20.0%, against 0 in the control.")
    assert not re.search(r"\+[\d,]+%", said)


def test_a_column_that_is_exported_twice_is_read_once():
    assert sums(analysed("v,x,v A,1,A A,0,A B,1,B B,1,B")) == [[1, 2], [2, 2]]


def test_rows_that_are_blank_in_the_chosen_columns_alone_are_counted(command):
    notes = command(
        "variant,x,age\nA,1,30\n,,41\n,,\nA,0,52\n,,18\nB,1,20\nB,1,20\n,,Source: us", "--goal x"
    ).notes
    assert "4 rows, each taken as one user. The chosen columns are all blank in 2 more rows." in notes


def test_a_long_name_can_be_typed_as_the_question_gives_it(command):
    names = [f"Batch_385{n}_batch_results_of_the_second_experiment" for n in (1648, 1700)]
    export = exact_test(50, 0.2, 0.2).replace({"control": names[0], "new": names[1]})
    option = command(export, "--goal bought").refusal.partition("give ")[2].rstrip(".\n")
    assert command(export, f"--goal bought {option}").counts == [50, 50]


def test_a_guardrail_that_one_huge_value_leaves_without_a_relative_lift_still_makes_a_win_wait(command):
    export = exact_test(2000, 0.1, 0.2).sort_index()
    spend = np.tile([0.0, 10], 2000)
    spend[:5] = 30_000
    printed = command(export.assign(spend=spend), "--goal bought --guardrail spend")
    assert stats.norm.cdf(stats.ttest_ind(spend[:2000], spend[2000:]).statistic) > 0.95
    assert (printed.decision, printed.part("Metric")[1]["Status"]) == ("Keep testing", "Unclear")


@pytest.mark.parametrize(("heading", "taken"), [("checkout_time_sec", SKIP), ("watch_time_sec", ZERO)])
def test_a_task_that_was_never_done_did_not_take_no_time(heading, taken):
    found = analysed(two_arms(**{heading: [10.0, 100, 400, None] * 3}), heading)
    assert found.test.metrics[0].blanks.read_as == taken


@pytest.mark.parametrize("goal", ["score", "mean(score)"])
def test_a_frequency_table_gives_the_result_of_its_users(command, goal):
    table = pd.DataFrame({"variant": [*"AAAAABBBB"], "score": [1, 2, 3, 4, 5, 2, 3, 4, 5]})
    table["n"] = [12, 14, 11, 8, 4, 11, 20, 18, 12]
    counted = command(table, f"--goal {goal} --trials n")
    users = table.loc[table.index.repeat(table.n)]
    assert (counted.counts, users.groupby("variant").score.mean().tolist()) == ([49, 61], counted.means)
    welch = stats.ttest_ind(*(own.score for _, own in users.groupby("variant")), equal_var=False)
    assert 1 - float(counted.part("Metric")[0]["P(better) alone"]) == pytest.approx(
        welch.pvalue / 2, abs=2e-4
    )


def test_blocks_that_hold_every_variant_are_crossed_with_it(command):
    plots = pd.DataFrame({"block": np.arange(60) // 10, "variant": ["A", "B"] * 30, "y": np.arange(60) % 7})
    assert "give --user variant as well" in command(plots, "--goal y --user block").refusal
    assert command(plots, "--goal sum(y) --user block --user variant").counts == [6, 6]


@pytest.mark.parametrize(("level", "counts"), [("total", [300, 310]), ("device", [100, 110])])
def test_a_total_that_a_condition_picks_or_leaves_out_is_no_obstacle(command, level, counts):
    rows = ["A,total,total,300,30", "B,total,total,310,40", "A,device,phone,100,9", "B,device,phone,110,12"]
    export = "\n".join(["variant,level,part,users,orders", *rows])
    assert command(export, f"--goal orders --trials users --where level={level}").counts == counts


@pytest.mark.parametrize(("written", "since"), [("{:02}/07", "18/07"), ("Day {}", "Day 18")])
def test_a_condition_compares_days_that_have_no_year(command, written, since):
    export = exact_test(100, 0.2, 0.2).sort_index()
    export["date"] = [written.format(11 + row % 10) for row in range(200)]
    assert command(export, f"--goal bought --day date --where 'date>={since}'").counts == [30, 30]


@pytest.mark.parametrize(("heading", "totals"), [("cards_count", [3, 3]), ("has_card", [2, 2])])
def test_ones_under_a_heading_that_counts_are_added_up(heading, totals):
    rows = [
        [f"{arm}{user}", arm, x] for arm in "AB" for user, x in zip("aabbc", [1, 1, 1, 0, 0], strict=True)
    ]
    assert sums(analysed([["user_id", "v", heading], *rows], heading)) == [totals, [3, 3]]


def test_a_total_is_known_by_its_counts_though_its_rate_is_no_sum(command):
    export = "variant,users,Completion rate\nTotal,160,0.58125\nA,75,0.68\nB,85,0.494118"
    assert command(export, "--goal 'Completion rate' --trials users").means == [51 / 75, 42 / 85]
