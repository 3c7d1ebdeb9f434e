"""A condition picks the same rows however its column was saved."""

import numpy as np
import pandas as pd
import pytest

from tests.report.exports import exact_test

USERS = exact_test(200, 0.1, 0.25).reset_index(drop=True)
MOMENTS = pd.Series(pd.Timestamp("2026-03-09") + pd.to_timedelta(np.arange(400), "h"))


@pytest.mark.parametrize(
    "names",
    [
        ("Tips_2025Q2", "Price_2025Q2"),
        ("promo_2026_03_02", "banner_2026_03_02"),
        ("marketing-2026", "markdown-2026"),
        ("14.2.1", "14.02.1"),
        ("2.10.1", "2.13.0"),
    ],
    ids=str,
)
@pytest.mark.parametrize("heading", ["experiment", "release"])
def test_a_name_with_the_numbers_of_a_date_is_a_name(command, names, heading):
    other = exact_test(200, 0.5, 0.1).assign(user_id=lambda users: "x" + users["user_id"])
    export = pd.concat([USERS.assign(**{heading: names[0]}), other.assign(**{heading: names[1]})])
    found = command(export, f"--goal bought --where {heading}={names[0]}")
    assert (found.counts, [0.1, 0.25]) == ([200, 200], found.means) and "dates" not in found.notes
    assert "no number or date" in command(export, f"--goal bought --where {heading}>={names[0]}").refusal


@pytest.mark.parametrize("day", ["2026-03-10", "10 March 2026", "Tue, Mar 10th, 2026", "2026年3月10日"])
def test_a_date_matches_its_day_in_a_column_that_is_mostly_blank(command, day):
    export = USERS.assign(paid=MOMENTS.where(USERS["bought"] == 1))
    expected = (export["paid"].dt.day == 10).groupby(export["variant"]).mean().tolist()
    assert expected == command(export, f"--goal 'paid={day}'").means


@pytest.mark.parametrize("blank", ["", "nan", "NULL", "NaT", "None", "\\N", "(not set)", "typed"])
@pytest.mark.parametrize("goal", ["clicked_at<>", "count(clicked_at)"])
def test_a_blank_is_blank_however_it_is_written(command, tmp_path, blank, goal):
    export = USERS.drop(columns="bought").assign(clicked_at=MOMENTS.where(USERS["bought"] == 1))
    export.to_parquet(tmp_path / "a.parquet")
    files = {"a.parquet": None} if blank == "typed" else export.to_csv(index=False, na_rep=blank)
    assert command(files, f"--goal {goal}").means == [0.1, 0.25]


SPENT = USERS.assign(revenue=np.where(USERS["bought"] == 1, 10.0 + np.arange(400) % 7, np.nan))


def test_a_blank_amount_is_not_an_amount_other_than_zero(command):
    found = command(SPENT, "--goal revenue<>0")
    assert found.means == [0.1, 0.25] and "blank" not in found.notes


def test_blank_rows_are_asked_about_if_counting_them_as_different_would_change_the_decision(command):
    export = USERS.assign(
        status=np.where(USERS["bought"] == 1, np.where(np.arange(400) % 50, "paid", "void"), "")
    )
    assert "status<>void| with" in command(export, "--goal status<>void").refusal
    expected = (export["status"] == "paid").groupby(export["variant"]).mean().tolist()
    assert expected == command(export, "--goal status<>void|").means
    export["status"] = export["status"].replace("", "void").where(export.index > 0, "")
    found = command(export, "--goal status<>void")
    assert "were not counted" in found.notes
    assert (export["status"] == "paid").groupby(export["variant"]).mean().tolist() == found.means


@pytest.mark.parametrize(
    "condition", ["revenue<15", "revenue>=0", "revenue>0", "revenue<>0", "revenue=0|10|11"]
)
@pytest.mark.parametrize("goal", ["bought", "sum(revenue)"])
def test_a_condition_on_money_takes_those_who_bought_nothing_as_zeros(command, condition, goal):
    options = f"--goal {goal} --where {condition} --shares any"
    expected = command(SPENT.fillna(0), options)
    assert command(SPENT, options).counts == expected.counts
    assert condition != "revenue>=0" or expected.counts == [200, 200]


def test_an_income_that_is_not_known_is_not_a_low_one(command):
    export = USERS.assign(income=np.where(USERS.groupby("variant").cumcount() < 50, np.nan, 900))
    assert command(export, "--goal bought --where income<1000").counts == [150, 150]


@pytest.mark.parametrize(("condition", "kept"), [("region=NA", 50), ("region<>NA", 150), ("region<>", 150)])
def test_a_label_that_could_be_a_blank_is_a_label_where_it_is_named(command, condition, kept):
    export = USERS.assign(region=np.where(USERS.groupby("variant").cumcount() < 50, "NA", "EU"))
    assert command(pd.concat([export, export]), f"--goal bought --where {condition}").counts == [kept, kept]


def test_rows_that_a_condition_leaves_out_do_not_lengthen_the_test(command):
    days = [USERS.assign(date=f"2026-03-{day:02}", live=int(day > 8)) for day in range(1, 12)]
    found = command(pd.concat(days), "--goal bought --where live=1 --day date")
    assert found.decision == "Keep testing" and "from 2026-03-09 to 2026-03-11" in found.notes


@pytest.mark.parametrize("options", ["--where variant=control|new", "--where variant<>pending --day date"])
def test_a_label_that_a_condition_excludes_is_no_second_variant(command, options):
    users = exact_test(100, 0.2, 0.4).assign(date="2026-03-05")
    earlier = users[:120].assign(variant="pending", bought=0, date="2026-03-04")
    printed = command(
        pd.concat([earlier, users, earlier[:5].assign(user_id=list("abcde"))]), f"--goal bought {options}"
    )
    assert (printed.counts, [0.2, 0.4]) == ([100, 100], printed.means) and "several" not in printed.notes


@pytest.mark.parametrize(("where", "left"), [("country=DE|", 1500), ("country=", 1000), ("country=*|", 2000)])
def test_a_condition_that_names_a_blank_keeps_the_users_who_are_blank(command, where, left):
    export = exact_test(2000, 0.1, 0.14).sort_values("variant").assign(country=["DE", "", "FR", ""] * 1000)
    assert command(export, f"--goal bought --where {where}").counts == [left, left]
