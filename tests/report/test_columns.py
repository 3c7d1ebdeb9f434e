"""One column of an export, read as numbers, names or ids; and what its heading suggests."""

import numpy as np
import pytest

from bayes_udf.analysis.experiment import headings
from bayes_udf.analysis.experiment.rows import Holds
from bayes_udf.cells.reading.columns import read_ids, read_names
from bayes_udf.cells.reading.number_columns import Marks, read_numbers
from bayes_udf.cells.reading.sheet import KINDS
from bayes_udf.cells.values import Coded
from bayes_udf.core.errors import VALUE

AMOUNTS, TOTALS, TRIALS = Holds.AMOUNTS, Holds.TOTALS, Holds.TRIALS


@pytest.mark.parametrize(
    ("cells", "holds", "numbers"),
    [
        (["12.5%", "1.250%", "-3 %"], AMOUNTS, [0.125, 0.0125, -0.03]),
        (["1,250%"], AMOUNTS, [0.0125]),
        (["($5)", "$(6)", "$-7", "−8", "+9", ",5"], AMOUNTS, [-5, -6, -7, -8, 9, 0.5]),
        (["£1,063"], AMOUNTS, [1063]),
        (["$1.063"], AMOUNTS, [1.063]),
        (["1.234", "5.678"], AMOUNTS, [1.234, 5.678]),
        (["1.234", "0"], AMOUNTS, [1.234, 0]),
        (["1.020", "980"], AMOUNTS, [1020, 980]),
        (["0.125", "1.234"], AMOUNTS, [0.125, 1.234]),
        (["1.234.567", "1.234"], AMOUNTS, [1_234_567, 1234]),
        (["1,234,567", "1.234"], AMOUNTS, [1_234_567, 1.234]),
        (["1.234,5", "1,234"], AMOUNTS, [1234.5, 1.234]),
        (["1,234.5", "1,234,567.5", "1,234"], AMOUNTS, [1234.5, 1_234_567.5, 1234]),
        (["1.5", "2,5"], AMOUNTS, [1.5, 2.5]),
        (["1,234"], TOTALS, [1234]),
        (["1.234"], TRIALS, [1234]),
        ([" Yes", "NEIN", "oui", "t", "f", True, np.False_], AMOUNTS, [1, 0, 1, 1, 0, 1, 0]),
        (["1", "", " NULL", "n/a", "\\N", None, np.nan], AMOUNTS, [1, *[np.nan] * 6]),
        (["1", ""], AMOUNTS, [1, np.nan]),
        ([2.5, "3", None], AMOUNTS, [2.5, 3, np.nan]),
    ],
    ids=str,
)
def test_numbers_are_read_as_their_writer_meant(cells, holds, numbers):
    for given in (cells, Coded.of(cells)):
        column, problems = read_numbers(KINDS[holds], given, Marks())
        assert column.values == pytest.approx(numbers, nan_ok=True) and not problems


@pytest.mark.parametrize(
    ("cells", "holds", "decimal", "cause"),
    [
        (["1.234", "5"], AMOUNTS, None, "point could mark"),
        (["$1.234", "$5"], AMOUNTS, None, "point could mark"),
        (["1.234", 5.0], AMOUNTS, None, "point could mark"),
        (["1.234"], TOTALS, None, "point could mark"),
        (["1,234"], AMOUNTS, None, "comma could mark"),
        (["1,234", "1.234"], TRIALS, None, "comma could mark"),
        (["1,234", "1.5", "2,5"], AMOUNTS, None, "comma could mark"),
        (["1 23"], AMOUNTS, None, "not a number."),
        (["1.2,3.4"], AMOUNTS, None, "not a number"),
        (["1.5"], AMOUNTS, ",", '"," for decimals'),
        (["5%", "7"], TOTALS, None, "a rate"),
    ],
    ids=str,
)
def test_a_number_with_no_sure_reading_is_not_guessed(cells, holds, decimal, cause):
    column, problems = read_numbers(KINDS[holds], cells, Marks(decimal))
    assert np.isnan(column.values[0]) and cause in problems[cells[0]].reason
    assert problems[cells[0]].code == VALUE or cause == "a rate"


@pytest.mark.parametrize(
    ("cells", "ids"),
    [
        (["aB", "Ab"], ["aB", "Ab"]),
        (["A@b.test", "a@B.test"], ["a@b.test"] * 2),
        (["7.0", "7", "v1.0", "7.05"], ["7", "7", "v1.0", "7.05"]),
        (["7", "17.0"], ["7", "17"]),
        ([7, 8], ["7", "8"]),
        ([7.0, "7", 7.5, None], ["7", "7", "7.5", ""]),
        *(([f"a{space}", "a"], ["a", "a"]) for space in " \xa0\t"),
        *((["a", word], ["a", ""]) for word in ("undefined", "(not set)")),
    ],
    ids=str,
)
def test_ids_are_the_same_only_if_they_name_one_user(cells, ids):
    found = read_ids(cells)
    assert list(found) == ids and len(found.distinct) == len(set(ids))


def test_a_group_takes_its_commonest_spelling():
    assert list(read_names(["NEW", "new ", "new", "2.0", "2", None])) == ["new"] * 3 + ["2", "2", ""]
    assert list(read_names(["b", "B"])) == list(read_names(["B", "b"]))


@pytest.mark.parametrize(
    ("says", "yes", "no"),
    [
        (headings.says_variant, "Variant|test_group|abBucket|arm name", "age group|app_version"),
        (headings.says_experiment, "experiment|test_id|AB Test Name", "days in test|pre_test|test score"),
        (headings.says_session, "session_id|ga_sessionId", "sessions|session length"),
        (headings.says_control, "is_control|Holdout", "treated|control panel visits"),
        (headings.says_order, "order_id|Invoice no", "orders|border"),
        (headings.says_money, "Revenue|total ($)|order_value", "reviews|orders"),
        (headings.says_average, "avg_spend|CTR|done %", "ratings|person"),
        (headings.says_successes, "Conversions|sign-ups|orders", "order value|minutes"),
        (headings.says_count, "n|user_count|Unique visitors", "country|users lost"),
        (headings.says_level, "NPS|load time|stars", "items|time"),
        (headings.says_step, "Funnel|step_name", "steps"),
        (headings.says_reversal, "Refunded|cancellations", "errors"),
        (headings.says_date, "created_at|Datum|ts", "tickets|weekly"),
        (headings.counts_days, "Day|week_no|test day", "day of week|days"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_heading_says_what_its_words_say(says, yes, no):
    assert all(map(says, yes.split("|"))) and not any(map(says, no.split("|")))


def test_a_heading_may_name_a_person_or_a_direction():
    ranks = {
        "userId": 3,
        "uid": 3,
        "guest no": 3,
        "USER_PSEUDO_ID": 3,
        "id_cliente": 3,
        "E-mail": 2,
        "ID": 1,
        "order_id": 0,
    }
    assert {name: headings.person_rank(name) for name in ranks} == ranks
    lower = {"churned": True, "load_ms": True, "order errors": True, "Revenue": False, "CTR": False}
    lower |= {"defects": True, "cost": True, "days to ship": True, "profit": False, "sessions": False}
    lower |= {"crash free": None, "not_converted": None, "minutes": None}
    lower |= {"status_code 500": True, "status 200": None, "exceptional_rating": False, "basket_value": False}
    assert {name: headings.suggests_lower(name) for name in lower} == lower


def test_a_long_heading_is_quoted_by_its_two_ends():
    assert headings.called("{a}" + "b" * 47) == f"“(a){'b' * 47}”"
    assert headings.called("a" * 43 + "12345678") == f"“{'a' * 41}…12345678”"


def test_yes_and_no_are_read_in_several_languages():
    for words, number in (
        ("y t wahr vrai verdadero vero waar ja oui sí si", 1),
        ("n f falsch faux falso onwaar nein nee non", 0),
    ):
        assert (read_numbers(KINDS[AMOUNTS], words.upper().split(), Marks())[0].values == number).all()


def test_every_way_to_write_a_blank_is_no_number_and_no_id():
    for word in ["NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "Null", "None", "\\N", "<NA>"]:
        column, problems = read_numbers(KINDS[AMOUNTS], [word], Marks())
        assert np.isnan(column.values[0]) and not problems and list(read_ids([word])) == [""]


@pytest.mark.parametrize(
    ("groups", "decimal"), [(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ","), ("", ".")]
)
@pytest.mark.parametrize("pattern", ["{}", "${}", "{} €", "CHF {}", "{} kr."])
def test_numbers_come_back_from_any_way_of_writing_them(groups, decimal, pattern):
    numbers = (10 ** np.random.default_rng(0).uniform(-1, 10, 60)).round(2)
    marks = str.maketrans({",": groups, ".": decimal})
    texts = [pattern.format(f"{number:,.2f}".removesuffix(".00").translate(marks)) for number in numbers]
    assert read_numbers(KINDS[AMOUNTS], texts, Marks())[0].values == pytest.approx(numbers)
    millions = [pattern.format(f"{number:,}".translate(marks)) for number in (1_234_567, 12_345)]
    assert read_numbers(KINDS[AMOUNTS], millions, Marks())[0].values.tolist() == [1_234_567, 12_345]


@pytest.mark.parametrize("text", ["1_000", "inf", "Infinity", "1.2.3", "1e", "0x10"])
def test_what_only_python_takes_for_a_number_is_none(text):
    assert list(read_numbers(KINDS[AMOUNTS], ["1.5", "2", text], Marks())[1]) == [text]


@pytest.mark.parametrize(
    ("says", "names"),
    [
        (
            headings.suggests_lower,
            "churn rejected adverse_events complications overdue pain tickets opted_out spam",
        ),
        (headings.suggests_lower, "failed waiting fraud disputes ms ttfb exits response_time seconds_to_pay"),
        (headings.says_level, "rating stars latency load_time score grade temperature"),
        (
            headings.says_time_of_row,
            "event_date visit_ts transaction_date entry_time campaign_date assigned_at dt",
        ),
        (headings.says_event, "event action_name page step category"),
        (headings.says_experiment, "experiment test_id exp_name metric kpi_name"),
        (headings.adds_up, "revenue umsatz price_$ conversions transactions"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_words_of_each_kind_of_heading_are_known(says, names):
    assert [name for name in names.split() if not says(name)] == []
    assert not any(map(says, ("paint", "minutes", "country")))


def test_only_a_mishap_itself_is_plainly_bad():
    bad = {
        "app_crashes": True,
        "status returned": True,
        "hours_between_crashes": False,
        "days since refund": False,
    }
    assert {name: headings.is_plainly_bad(name) for name in bad} == bad
