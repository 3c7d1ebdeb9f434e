"""Logs whose ids, amounts and states are not what their headings alone would suggest, against pandas."""

import re

import numpy as np
import pandas as pd
import pytest

from bayes_udf.cli import main
from tests.report.exports import exact_test, log_of_visits

LOG = log_of_visits(4)
DRAW = np.random.default_rng(8)


def per_user(export, column, how):
    return export.groupby(["variant", "user_id"])[column].agg(how).groupby("variant").mean().tolist()


def per_row(export, column):
    return export.groupby("variant")[column].mean().tolist()


@pytest.mark.parametrize(
    ("heading", "counts"),
    [("socio_id", [300, 300]), ("id_abonne", [300, 300]), ("creative_id", None), ("order_id", None)],
)
def test_an_unknown_id_that_stays_within_variants_is_the_user(command, heading, counts):
    printed = command(LOG.rename(columns={"user_id": heading}).assign(x=LOG.index % 3), "--goal x --day none")
    assert printed.counts == (counts or LOG.variant.value_counts().sort_index().tolist())


def test_a_column_that_explains_an_uneven_split_is_asked_about(command):
    export = exact_test(500, 0.2, 0.2).rename(columns={"user_id": "ref"})
    more = export[export.variant == "new"].assign(bought=lambda own: np.roll(own.bought, 1))
    assert "--user ref" in command(pd.concat([export, more]), "--goal bought").refusal


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("estrellas", DRAW.choice([2, 3, 4, 5], len(LOG), p=[0.05, 0.1, 0.25, 0.6])),
        ("calif", DRAW.normal(70, 9, len(LOG)).round().clip(0, 100)),
    ],
)
def test_stars_and_marks_are_averaged(command, heading, values):
    export = LOG.assign(**{heading: values})
    shown = command(export, f"--goal bought --metric {heading}").part("Metric")[1]
    assert [float(shown["Control mean"]), float(shown["Mean"])] == pytest.approx(per_row(export, heading))


GAME = LOG.sort_values("date", kind="stable").assign(level=lambda log: log.groupby("user_id").views.cumsum())


@pytest.mark.parametrize(
    ("export", "goal", "expected"),
    [
        (GAME, "level", per_user(GAME, "level", "max")),
        (
            GAME.assign(level=99 - GAME.level),
            "level",
            per_user(GAME.assign(level=99 - GAME.level), "level", "min"),
        ),
        (GAME, "max(views)", per_user(GAME, "views", "max")),
        (LOG, "last(views)", per_user(GAME, "views", "last")),
        (LOG.sort_values("views"), "views", per_user(LOG, "views", "sum")),
    ],
)
def test_a_state_that_only_grows_is_not_added_up(command, export, goal, expected):
    assert expected == command(export, f"--goal {goal} --day date").means


def test_bounces_are_a_rate_for_each_session_if_most_users_have_one(command):
    export = LOG.assign(bounced=(DRAW.random(len(LOG)) < 0.4).astype(int))
    shown = command(export, "--goal bought --metric bounced").part("Metric")[1]
    assert [float(shown["Control mean"]), float(shown["Mean"])] == pytest.approx(per_row(export, "bounced"))


ORDERS = LOG.assign(order_id=LOG.index, total=LOG.seconds)[["user_id", "variant", "order_id", "total"]]
LINES = ORDERS.loc[ORDERS.index.repeat(np.where(ORDERS.variant == "new", LOG.views, 1))]


@pytest.mark.parametrize(
    ("export", "goal", "expected"),
    [
        (LINES, "total", per_user(ORDERS, "total", "sum")),
        (LINES, "mean(total)", per_row(ORDERS, "total")),
        (LINES, "median(total)", ORDERS.groupby("variant").total.median().tolist()),
        (LINES, "sum(total)", per_user(LINES, "total", "sum")),
        (LINES.rename(columns={"total": "price"}), "price", per_user(LINES, "total", "sum")),
        (LINES.assign(total=LINES.total + np.arange(len(LINES)) % 7), "total", None),
    ],
)
def test_an_orders_total_counts_once_however_many_lines_repeat_it(command, export, goal, expected):
    assert (expected or per_user(export, "total", "sum")) == command(
        export, f"--goal '{goal}' --users 300/300"
    ).means


@pytest.mark.parametrize("goal", ["canceled_at<>", "amount spent / results"])
def test_a_date_of_cancelling_and_a_cost_per_result_are_asked_about(command, goal):
    export = LOG.assign(
        canceled_at=LOG.date.where(LOG.bought == 1), results=LOG.views, **{"amount spent": LOG.spend}
    )
    assert "Is less of" in command(export, f"--goal '{goal}'").refusal


def test_a_star_matches_any_part_of_a_cell(command):
    export = (
        "variant,products\n"
        + 'A,"Case, Warranty"\nA,Case\nA,\nA,[x]\nB,Warranty\nB,warranty plus\nB,Case\nB,\n' * 9
    )
    assert command(export, "--goal products=*Warranty*").means == [0.25, 0.5]
    assert command(export, "--goal products=[x*").means == [0.25, 0]
    assert "write *Warr*" in command(export, "--goal products=Warr").refusal


@pytest.mark.parametrize("column", [{"act_test": LOG.bought}, {"Metric2": LOG.seconds.round()}])
def test_a_result_headed_test_or_metric_names_no_experiments(command, column):
    assert command(LOG.assign(**column), "--goal bought").counts == [300, 300]


def test_keeping_every_experiment_keeps_the_rows_with_none(command):
    export = exact_test(300, 0.1, 0.1).assign(test=["x", "y", ""] * 200)
    assert '"test=*|"' in command(export, "--goal bought").refusal
    assert command(export, "--goal bought --where test=*|").counts == [300, 300]


def test_a_stores_earlier_rows_narrow_the_interval_as_a_column_of_them_would(command):
    days = pd.date_range("2026-02-02", periods=42).strftime("%Y-%m-%d")
    panel = pd.MultiIndex.from_product([range(40), days], names=["store", "date"]).to_frame(index=False)
    panel["variant"], during = np.where(panel.store % 2, "B", "A"), panel.date >= "2026-03-02"
    level = DRAW.normal(900, 200, 40)[panel.store] * np.where(during & (panel.variant == "B"), 1.03, 1)
    panel["sales"] = DRAW.normal(level, 50).round(2)
    stores = panel.pivot_table(
        "sales", ["store", "variant"], during.map({True: "sales", False: "earlier"}), "sum"
    )
    expected = command(stores.reset_index(), "--goal sales --before sales earlier")
    options = "--goal sales --user store --before sales sales --day date"
    printed = command(panel, f"{options} --where 'date>=2026-03-02'")
    assert printed.decision == expected.decision == "Ship"
    assert float(printed.part("Metric")[0]["Lift low"]) == pytest.approx(
        float(expected.part("Metric")[0]["Lift low"])
    )
    assert "from before their entry" in command(panel, options).refusal


@pytest.mark.parametrize(
    ("heading", "values", "options"),
    [
        ("rebuf_pct", LOG.seconds / 20, ""),
        ("wachttijd", LOG.seconds, "--lower wachttijd"),
        ("sbp", DRAW.normal(138, 12, len(LOG)).round(), ""),
        ("scroll", DRAW.integers(0, 101, len(LOG)), ""),
    ],
)
def test_a_measurement_of_each_row_is_averaged(command, heading, values, options):
    export = LOG.assign(**{heading: values})
    shown = command(export, f"--goal bought --metric {heading} {options}").part("Metric")[1]
    assert [float(shown["Control mean"]), float(shown["Mean"])] == pytest.approx(per_row(export, heading))


def test_a_balance_is_each_users_last_and_a_duration_is_in_seconds(command):
    export = GAME.assign(eod_bal=GAME.seconds, played=[f"00:{views:02}:07" for views in GAME.views])
    shown = command(export, "--goal bought --metric eod_bal --metric sum(played) --day date").part("Metric")
    expected = (
        per_user(export, "eod_bal", "last"),
        per_user(export.assign(x=60 * export.views + 7), "x", "sum"),
    )
    assert [float(row["Mean"]) for row in shown[1:]] == pytest.approx([own[1] for own in expected])


def test_a_schools_earlier_value_is_that_of_all_its_pupils(command):
    school = np.arange(40).repeat(DRAW.integers(20, 60, 40))
    pre = DRAW.normal(500, 30, 40)[school] + DRAW.normal(0, 60, school.size)
    export = pd.DataFrame({"school": school, "variant": np.where(school % 2, "B", "A"), "pre": pre.round()})
    export["post"] = (pre + DRAW.normal(0, 20, school.size)).round()
    notes = command(export, "--goal mean(post) --before post pre --user school").notes
    assert int(re.search(r"removed (\d+)%", notes)[1]) > 95


def test_a_long_export_that_is_sorted_by_an_unnamed_unit_is_still_asked_about(command):
    unit = np.arange(30_000).repeat(4)
    bought = (DRAW.random(30_000) < np.tile([0.1, 0.104], 15_000))[unit]
    export = pd.DataFrame(
        {"lrnr": unit, "variant": np.where(unit % 2, "B", "A"), "bought": bought.astype(int)}
    )
    printed = command(export, "--goal bought")
    assert "“lrnr”" in (printed.refusal or printed.notes)


def test_counts_are_added_up_though_fewer_are_better(command):
    export = LOG.assign(clicks=LOG.views + 1)
    assert per_user(export, "clicks", "sum") == command(export, "--goal clicks --lower clicks").means


def test_an_editable_workbook_keeps_the_orders_by_which_totals_were_counted_once(tmp_path):
    LINES.to_csv(tmp_path / "a.csv", index=False)
    options = [
        "--variant",
        "variant",
        "--goal",
        "mean(total)",
        "--editable",
        "--output",
        str(tmp_path / "a.xlsx"),
    ]
    assert not main(["report", str(tmp_path / "a.csv"), *options])
    assert "order_id" in pd.read_excel(options[-1], "Data", engine="openpyxl").columns


def test_a_schools_scores_are_averaged_unasked_though_their_sum_would_decide_otherwise(command):
    school = np.arange(40).repeat([20, 30] * 20)
    export = pd.DataFrame({"school": school, "variant": np.where(school % 2, "B", "A")})
    export["score"] = np.random.default_rng(1).normal(50, 10, school.size).round()
    assert per_row(export, "score") == command(export, "--goal score --user school").means


def test_no_days_are_forecast_once_hardly_any_users_enter(tmp_path, capsys):
    export = exact_test(2000, 0.1, 0.115)
    export["date"] = np.datetime64("2026-03-02") + np.where(np.arange(4000) % 50, np.arange(4000) % 3, 13)
    export.to_csv(tmp_path / "a.csv", index=False)
    main(["report", str(tmp_path / "a.csv"), "--goal", "bought", "--day", "date"])
    assert capsys.readouterr().out.splitlines()[0].endswith("more users.")


def test_a_mean_of_rows_says_how_many_there_are(command):
    log = log_of_visits(3).drop(columns="date")
    control, new = log.groupby("variant").size()
    assert f"divided by {control:,} and {new:,}." in command(log, "--goal mean(bought)").notes


def with_rows(heading, values, rows=(3, 6)):
    """A log in which the second variant's users may have more rows, each like those of the first."""
    draw = np.random.default_rng(3)
    users = pd.DataFrame({"user_id": range(3000), "variant": ["A", "B"] * 1500})
    log = users.loc[users.index.repeat(1 + draw.poisson(np.resize(rows, 3000)))]
    return log.assign(**{heading: values(draw, len(log))})


def three_in_ten(draw, size):
    return draw.binomial(1, 0.3, size)


@pytest.mark.parametrize("heading", ["correct", "clicked"])
def test_more_chances_of_a_one_are_asked_about(command, heading):
    log = with_rows(heading, three_in_ten)
    assert f"mean({heading})" in command(log, f"--goal {heading}").refusal
    assert per_user(log, heading, "max") == command(log, f"--goal {heading}=1").means
    shown = command(log.assign(x=log.user_id % 3 == 0), f"--goal x --metric {heading}")
    assert "differ in their numbers of rows" in shown.notes


@pytest.mark.parametrize(("heading", "rows"), [("converted", (3, 6)), ("clicked", (1, 1))])
def test_a_conversion_or_equal_chances_are_not(command, heading, rows):
    log = with_rows(heading, three_in_ten, rows)
    printed = command(log, f"--goal {heading}")
    assert per_user(log, heading, "max") == printed.means and "per row" not in printed.notes


@pytest.mark.parametrize("goal", ["correct", "correct=yes"])
def test_what_nearly_everyone_has_several_times_is_asked_about(command, goal):
    log = with_rows("correct", three_in_ten, (9, 9))
    has_one = log.groupby("user_id").correct.transform("max") == 1
    log.loc[has_one & (log.variant == "B") & (np.arange(len(log)) % 5 == 0), "correct"] = 1
    assert (
        f"mean({goal})"
        in command(log.assign(correct=log.correct.map({0: "no", 1: "yes"})), f"--goal {goal}").refusal
    )


def test_the_other_readings_lift_is_given_if_it_is_far_off_though_both_ship(command):
    log = with_rows("clicked", lambda draw, size: draw.random(size))
    log["clicked"] = (log.clicked < np.where(log.variant == "B", 0.15, 0.1)).astype(int)
    notes, (control, new) = command(log, "--goal clicked --lift-prior none").notes, per_row(log, "clicked")
    said = re.search(r"Read the other way, the lift in “clicked” is \+([\d.]+)%", notes)
    assert float(said[1]) / 100 == pytest.approx(new / control - 1, abs=0.01)


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("N", "Y")])
def test_a_count_of_yeses_and_noes_counts_the_yeses(command, labels):
    log = with_rows("opened", three_in_ten)
    export = log.assign(opened=np.array(labels).take(log.opened))
    assert per_user(log, "opened", "sum") == command(export, "--goal count(opened)").means


def test_a_users_own_count_on_each_of_their_rows_is_taken_once(command):
    log = with_rows("x", three_in_ten).assign(n_sessions=lambda own: 1 + own.user_id % 7)
    printed = command(log, "--goal x=1 --metric n_sessions").part("Metric")[1]
    assert [float(printed[name]) for name in ("Control mean", "Mean")] == pytest.approx(
        per_user(log, "n_sessions", "first")
    )


@pytest.mark.parametrize("heading", ["converted_at", "Trial start date", "Paid At (UTC)"])
def test_a_date_as_the_goal_is_whether_there_is_one(command, heading):
    export = pd.DataFrame({"user_id": range(400), "variant": ["A", "B"] * 200})
    export[heading] = np.where(export.index % 8 < 3, "2026-03-04 10:15:00", "NULL")
    assert command(export, f"--goal '{heading}'").means == [0.5, 0.25]


@pytest.mark.parametrize(
    ("heading", "scale"), [("sales_call_rating", 1), ("sales_cycle_days", 5), ("mrr", 0.1)]
)
def test_other_values_under_such_words_are_not_read_as_zero(command, heading, scale):
    export = pd.DataFrame({"user_id": range(1100), "variant": ["A", "B"] * 550})
    export[heading] = np.where(export.index % 5 == 0, scale * (export.index % 11), np.nan)
    assert per_row(export, heading) == command(export, f"--goal {heading} --higher {heading}").means


@pytest.mark.parametrize(("heading", "is_day"), [("offered_at", True), ("renewal_date", False)])
def test_dates_that_vary_within_users_are_the_days(command, heading, is_day):
    log = with_rows("bought", three_in_ten, (2, 2))
    log["bought"] |= log.variant == "B"
    days = np.arange(len(log)) % 14 if is_day else log.user_id // 2 % 14
    log[heading] = pd.Timestamp("2026-03-02") + pd.to_timedelta(np.asarray(days), "D")
    assert ("taken as the days" in command(log, "--goal bought").notes) == is_day


def test_the_lengths_of_more_sessions_are_asked_about(command):
    log = with_rows("session_length", lambda draw, size: draw.lognormal(5, 1, size).round())
    assert "mean(session_length)" in command(log, "--goal session_length").refusal
    watched = log.rename(columns={"session_length": "minutes_watched"})
    assert per_user(watched, "minutes_watched", "sum") == command(watched, "--goal minutes_watched").means


def test_clicks_over_impressions_are_asked_about_if_their_counts_decide_otherwise(command):
    shown = with_rows("event", lambda draw, size: "impression")
    log = pd.concat([shown, shown.sample(frac=0.1, random_state=1).assign(event="click")])
    asked = command(log, "--goal event=click/event=impression").refusal
    events, users = re.findall(r'metric as "(.*?)"', asked)
    by_event = pd.crosstab(log.variant, log.event)
    assert (by_event.click / by_event.impression).tolist() == command(log, f"--goal '{events}'").means
    assert per_user(log.assign(x=log.event == "click"), "x", "max") == command(log, f"--goal '{users}'").means


def test_an_outcome_on_a_row_that_is_there_twice_counts_once(command):
    export = pd.DataFrame({"subscription_id": range(600), "variant": ["A", "B"] * 300})
    export["renewed"] = np.random.default_rng(1).binomial(1, 0.7, 600)
    assert per_row(export, "renewed") == command(pd.concat([export, export[:40]]), "--goal renewed").means


@pytest.mark.parametrize(
    ("heading", "amounts"), [("mrr", [49, 59, 69]), ("gmv", [0, 10, 20, 30, 40, 50, 60])]
)
def test_takings_that_most_users_lack_are_zero_though_a_few_were_free(command, heading, amounts):
    export = pd.DataFrame({"user_id": range(1000), "variant": ["A", "B"] * 500})
    export[heading] = np.where(export.index % 5 == 0, np.resize(amounts, 1000), np.nan)
    assert per_row(export.fillna(0), heading) == command(export, f"--goal {heading}").means


def test_a_count_of_a_flag_as_a_denominator_counts_every_row(command):
    log = with_rows("clicked", three_in_ten)
    assert per_row(log, "clicked") == command(log, "--goal 'sum(clicked) / count(clicked)'").means


def test_a_date_from_before_the_entry_is_no_outcome(command):
    export = pd.DataFrame({"user_id": range(400), "variant": ["A", "B"] * 200, "assigned_at": "2026-03-02"})
    export["subscribed_at"] = np.resize(["2025-01-04", "2026-03-04", ""], 400)
    assert "not a number" in command(export, "--goal subscribed_at").refusal


def test_an_event_that_nearly_everyone_has_often_is_still_a_share_of_users(command):
    log = with_rows("event", lambda draw, size: draw.choice(["open", "lesson"], size), (5, 9))
    assert (
        per_user(log.assign(x=log.event == "lesson"), "x", "max") == command(log, "--goal event=lesson").means
    )


def test_a_mishap_that_a_variant_gives_more_chances_of_is_asked_about(command):
    log = with_rows("status", lambda draw, size: np.where(np.arange(size) % 11, "done", "cancelled"))
    log["fare"] = np.random.default_rng(1).gamma(4, 5, len(log)).round(2)
    assert "mean(status=cancelled)" in command(log, "--goal fare --guardrail status=cancelled").refusal
    assert command(log, "--goal fare --guardrail mean(status=cancelled)").decision == "Ship"


def test_a_goal_that_nearly_everyone_meets_on_some_rows_is_the_rate_per_row(command):
    log = with_rows("correct", three_in_ten, (9, 9)).query("variant == 'A'")
    log = pd.concat([log, log.assign(variant="B", user_id=log.user_id + 1)])
    assert per_row(log, "correct") == command(log, "--goal correct").means


def test_bounces_that_are_one_or_blank_are_a_rate_per_session(command):
    log = with_rows("bounces", three_in_ten, (3, 3))
    export = log.assign(bounces=log.bounces.where(log.bounces == 1))
    assert per_row(log, "bounces") == command(export, "--goal mean(bounces) --lower bounces").means
