"""Labels of days become day numbers. The expected dates are Python's own."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from bayes_udf.cells.reading.dates import read_times
from bayes_udf.core.errors import VALUE, BayesError

MOMENTS = [datetime(2025, 12, 30, 0, 5, 9), datetime(2025, 12, 31, 12, 30), datetime(2026, 1, 1, 23, 59, 58)]


def serial(moment):
    return (moment - datetime(1899, 12, 30)) / timedelta(1)


def days(labels, heading=""):
    """From the earliest."""
    values = read_times(labels, heading).values
    return (values - values.min()).tolist()


@pytest.mark.parametrize(
    "date", ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d %B %Y", "%b %d, %Y", "%Y %b %d"]
)
def test_a_date_and_its_time_are_read_however_they_are_written(date):
    for time, dropped in (
        ("", ("hour", "minute", "second")),
        (" %H:%M", ("second",)),
        ("T%H:%M:%SZ", ()),
        (" at %I:%M:%S %p", ()),
    ):
        texts = [moment.strftime(date + time) for moment in MOMENTS]
        expected = [serial(moment.replace(**dict.fromkeys(dropped, 0))) for moment in MOMENTS]
        for spelt in (texts, [f" {text.lower()} " for text in texts]):
            times = read_times(spelt)
            assert times.values == pytest.approx(expected, rel=0, abs=1e-8)
            assert (times.dated, times.step) == (True, 1)
        assert read_times(texts).label(int(expected[0])) == MOMENTS[0].strftime(date)


@pytest.mark.parametrize(
    "number",
    [
        serial,
        lambda moment: float(moment.strftime("%Y%m%d%H%M%S")),
        *(
            lambda moment, unit=unit: (moment - datetime(1970, 1, 1)).total_seconds() * unit
            for unit in (1, 1e3, 1e6, 1e9)
        ),
        lambda moment: f"{serial(moment):.9f}".replace(".", ","),
        lambda moment: np.int64((moment - datetime(1970, 1, 1)).total_seconds()),
    ],
)
def test_a_moment_may_be_a_number(number):
    times = read_times([number(moment) for moment in MOMENTS])
    assert times.values == pytest.approx(list(map(serial, MOMENTS)), rel=0, abs=1e-8)
    assert (times.dated, times.step, times.text(int(times.values[2]))) == (True, 1, "2026-01-01")


def test_a_day_keeps_the_label_that_it_was_given():
    for labels in ([20260131.0, 20260201.0], [46053.0, 46054.0], [7.0, 8.0]):
        times = read_times(np.array(labels))
        assert [times.label(int(day)) for day in times.values] == labels


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Dec 31", "Jan 1", "Jan 2"], [0, 1, 2]),
        (["Jul 31", "Dec 31", "Jan 1"], [0, 153, 154]),
        (["Jan 1", "Jun 1", "Dec 1"], [0, 151, 334]),
        (["Feb 28", "Mar 1"], [0, 1]),
        (["Feb 28", "Feb 29", "Mar 1"], [0, 1, 2]),
        (["Feb 28", "Mar 29"], [0, 29]),
        (["1/2", "1/3", "1/4"], [0, 1, 2]),
        (["31/1", "1/2"], [0, 1]),
        (["2026-01", "2025-12", "2026-02"], [31, 0, 62]),
        (["12/2025", "01/2026"], [0, 31]),
        (["Dec 2025", "Jan 2026"], [0, 31]),
        (["Sat", "Monday", "sun.", "Tues"], [0, 2, 1, 3]),
        (["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"], [0, 1, 2, 3, 4, 5, 6]),
        (["Fri", "Mon", "Sat", "Sun", "Thu", "Tue", "Wed"], [4, 0, 5, 6, 3, 1, 2]),
        ([30, 31, 1, 2], [0, 1, 2, 3]),
        ([11, 12, 3], [0, 1, 4]),
        ([12, 1], [0, 1]),
        *(([last - 1, last, 1], [0, 1, 2]) for last in (28, 29, 30, 52, 53)),
        # None of these starts again.
        ([1, 12], [0, 11]),
        ([1, 2, 19, 20], [0, 1, 18, 19]),
        ([4, 5, 30, 31], [0, 1, 26, 27]),
        ([1, 2, 3, 10, 11, 12], [0, 1, 2, 9, 10, 11]),
        ([1, 5, 30, 31], [0, 4, 29, 30]),
        (["-2", "0", "3.0"], [0, 2, 5]),
    ],
    ids=str,
)
def test_days_with_no_full_date_keep_their_order_and_distance(labels, expected):
    assert days(labels) == expected


@pytest.mark.parametrize(
    ("labels", "heading", "step"),
    [
        ([1, 2], "", 1),
        ([1, 2], "Week no.", 7),
        ([1, 2], "month", 30),
        ([52, 1], "", 7),
        ([31, 1], "", 1),
        (["Day 1", " day 2"], "", 1),
        (["KW 1", "KW 2"], "", 7),
        (["Wave 1", "Wave 2"], "", None),
        (["Mon", "Tue"], "", 1),
        (["Jan 1", "Jan 2"], "", 1),
        ([0.5, 1], "", None),
        ([1, 1e5], "", None),
        ([20261301, 20261302], "", 1),
    ],
    ids=str,
)
def test_what_is_only_counted_is_no_date_and_may_have_a_known_length(labels, heading, step):
    times = read_times(labels, heading)
    assert (times.dated, times.step) == (False, step) and times.values[0] < times.values[1]


@pytest.mark.parametrize(
    "labels",
    [
        ["Early", "Late"],
        ["Day 1", "Week 2"],
        ["2026-01-31", 5],
        ["1/2", "1/2/2026"],
        ["13/13/2026"],
        ["1/32/2026"],
        ["0/1/2026"],
        ["1/2/10000"],
        ["1.2.3.4"],
    ],
    ids=str,
)
def test_other_labels_are_no_days(labels):
    assert read_times(labels) is None


def test_dates_whose_order_is_in_doubt_are_refused():
    with pytest.raises(BayesError, match='"1/2/2026"') as refusal:
        read_times(["1/2/2026", "2/1/2026"])
    assert refusal.value.code == VALUE
    assert days(["1/1/2026", "2/2/2026"]) == [0, 32]


@pytest.mark.parametrize(
    "spelling", ["%d %b %Y", "%B %d, %Y", "%Y-%b-%d", "%a, %d %b %y", "%d.%m.%Y", "%m/%d/%y"]
)
def test_every_month_of_a_year_is_read(spelling):
    moments = [datetime(2026, month, 13 + month) for month in range(1, 13)]
    assert read_times([moment.strftime(spelling) for moment in moments]).values.tolist() == list(
        map(serial, moments)
    )


def test_numbers_under_different_words_give_no_order():
    assert read_times(["Day 1", "Week 2"]) is None and read_times(["Day1", "Day 3"]).values.tolist() == [1, 3]


def test_numbered_weekdays_are_in_the_order_of_their_numbers():
    found = read_times(["6 - Saturday", "1 - Monday", "2 - Tue"])
    assert (found.values.tolist(), found.step) == ([6, 1, 2], 1)


@pytest.mark.parametrize("other", ["%m/%d/%Y", "%d.%m.%Y", "%b %d, %Y", "%Y/%m/%d"])
def test_dates_written_another_way_are_read_among_iso_dates(other):
    dates = [datetime(2026, 2, 25) + timedelta(day) for day in range(20)]
    texts = [date.strftime(other if i % 2 else "%Y-%m-%d") for i, date in enumerate(dates)]
    assert read_times(texts).values.tolist() == list(map(serial, dates))


@pytest.mark.parametrize("last", ["%m/%d/%Y", "%d/%m/%Y"])
@pytest.mark.parametrize("days", [4, 20])
def test_dates_may_be_written_in_four_ways_at_once(last, days):
    dates = [datetime(2026, 3, 4) + timedelta(day) for day in range(days)]
    texts = [date.strftime(("%Y-%m-%d", last, "%d-%b-%Y", "%Y/%m/%d")[i % 4]) for i, date in enumerate(dates)]
    assert read_times(texts).values.tolist() == list(map(serial, dates))


def test_dates_that_a_spreadsheet_half_converted_are_not_read():
    """It took 11/3/2026 for the third of November."""
    assert read_times(["2026-11-03", "2026-12-03", "13/3/2026", "14/3/2026"]) is None
    assert read_times(["2026-03-11", "Week 2026"]) is None
