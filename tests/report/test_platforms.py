"""Made-up exports, laid out as analytics tools, ad platforms and mailers write theirs."""

import numpy as np
import pandas as pd
import pytest

from tests.report.exports import exact_test

USERS = exact_test(400, 0.1, 0.2).reset_index(drop=True)
USERS["entry"] = pd.Timestamp("2026-03-02 12:00") + pd.to_timedelta(USERS.index % 10, "D")
# The first fifty bought an hour before they entered, which does not count.
EVENTS = pd.concat(
    [
        USERS.assign(event="exposure", time=USERS.entry),
        USERS[USERS.bought == 1].assign(
            event="buy", time=USERS.entry + pd.Timedelta("1h"), variant=None, revenue=7.5
        ),
        USERS[:50].assign(event="buy", time=USERS.entry - pd.Timedelta("1h"), variant=None, revenue=7.5),
    ]
).dropna(subset="user_id")[["user_id", "variant", "event", "time", "revenue"]]


@pytest.mark.parametrize("blank", ["undefined", "(not set)", "--"])
@pytest.mark.parametrize("copies", [1, 120], ids=["short", "long"])
def test_a_platforms_word_for_a_blank_is_no_amount(command, blank, copies):
    log = pd.concat(
        [EVENTS.assign(user_id=EVENTS.user_id + f"-{k}") for k in range(copies)], ignore_index=True
    )
    log["revenue"] += log.index / 1e6
    printed = command(log.fillna({"variant": ""}).astype(object).fillna(blank), "--goal revenue --day time")
    assert pytest.approx(printed.means.expected, rel=0.02) == [0.75, 1.5]


def test_a_timestamp_is_preferred_to_its_own_date(command):
    log = EVENTS.assign(event_date=EVENTS.time.dt.strftime("%Y%m%d"), event_timestamp=EVENTS.time)
    assert command(log.drop(columns="time"), "--goal event=buy").means == [0.1, 0.2]


@pytest.mark.parametrize("heading", ["first_exposure", "Sent At", "assigned_on"])
def test_orders_from_before_the_exposure_are_left_out_unasked(command, heading):
    files = {"a.csv": USERS[["user_id", "variant"]].assign(**{heading: USERS.entry})}
    files["o.csv"] = EVENTS.query("event == 'buy'")[["user_id", "event", "time"]].rename(
        columns={"time": "Paid at"}
    )
    assert command(files, "--goal event=buy").means == [0.1, 0.2]


def test_the_lower_of_two_long_ids_is_not_taken_for_the_control(command):
    export = USERS.replace({"control": "20418830122", "new": "20402941187"})
    assert "Which group is the control?" in command(export, "--goal bought").refusal


@pytest.mark.parametrize(
    ("export", "options", "means"),
    [
        (
            "# Free form\n\nVariant,Total users,Buyers\n,2000,250,Grand total\ncontrol,1000,100\nnew,1000,150",
            "--goal Buyers --trials 'Total users'",
            [0.1, 0.15],
        ),
        (
            'Variant,Impr.,Clicks,Conversions\nA,"90,000","4,000",160\nB,"90,500","5,000",250',
            "--goal 'Conversions / Clicks' --trials Impr.",
            [0.04, 0.05],
        ),
        (
            "Variant,Subject,Delivered,Open Rate\nA,Save today,5000,22.5%\nB,Your picks,5000,26.1%",
            "--goal 'Open Rate' --trials Delivered",
            [0.225, 0.261],
        ),
        (
            "id,variant,users,orders\n1,A,500,5\n2,B,500,9\n3,A,500,5\n4,B,500,11",
            "--goal orders --trials users",
            [0.01, 0.02],
        ),
        (
            "Original - Buyers,Variation 1 - Buyers,n0,n1\n10,30,200,200",
            "--variant 'Variation 1 - Buyers' --variant 'Original - Buyers' --trials n1 --trials n0",
            [0.05, 0.15],
        ),
    ],
)
def test_a_summary_is_read_as_counts(command, export, options, means):
    printed = command(export, options)
    assert (means, printed.part("Metric")[0]["Kind"]) == (printed.means, "Rate")


def test_the_further_headings_of_a_survey_are_passed_over(command):
    top = 'Id,variant,Q1\nResponse ID,variant,How likely?\n"{""ImportId"":""id""}",x,"{""ImportId"":""QID1""}"\n'
    assert command(top + "a,A,2\nb,A,4\nc,B,4\nd,B,6", "--goal Q1").means == [3, 5]


def ad_report():
    """An ad platform gives each ad set what it likes on a day, and leaves a day with no results blank."""
    draw, days = np.random.default_rng(2), pd.date_range("2026-03-02", periods=14).repeat(2)
    impressions, results = draw.integers(4000, 7000, 28), draw.poisson(2, 28)
    columns = {"Reporting starts": days, "Reporting ends": days, "variant": ["A", "B"] * 14}
    return pd.DataFrame(columns | {"Impressions": impressions, "Results": np.where(results, results, np.nan)})


@pytest.mark.parametrize("has_reach", [False, True])
def test_an_ad_report_is_read_by_day_with_its_blanks_as_zeros(command, has_reach):
    export = ad_report()
    export = export.assign(Reach=export.Impressions - 300) if has_reach else export
    printed, sums = command(export, "--goal Results --trials Impressions"), export.groupby("variant")
    assert abs(np.diff(sums.Impressions.sum())) > 6 * np.sqrt(export.Impressions.sum())
    assert (sums.Results.sum() / sums.Impressions.sum()).tolist() == printed.means
    assert (printed.decision, len(printed.part("Day"))) == ("Keep testing", 14)


def test_a_date_of_sign_up_beside_the_outcomes_is_not_taken_for_theirs(command):
    users = exact_test(400, 0.1, 0.1).assign(
        date=USERS.entry, signup_date=USERS.entry.sample(frac=1, random_state=1).values
    )
    files = {
        "a.csv": users[["user_id", "variant", "date"]],
        "o.csv": users[["user_id", "signup_date", "bought"]],
    }
    assert command(files, "--goal bought").means == [0.1, 0.1]


def test_the_totals_under_a_google_ads_report_leave_its_days_alone(command):
    days = [f"2026-03-0{day},Brand - {arm},1000,50" for day in range(2, 5) for arm in ("Base", "Trial")]
    export = "\n".join(["Day,Campaign,Clicks,Conversions", *days, "Total: Account, --,9000,700"])
    printed = command(export, "--variant Campaign --goal Conversions --trials Clicks")
    assert printed.counts == [3000, 3000] and "from 2026-03-02 to 2026-03-04" in printed.notes
