"""RATES_BY and MEANS_BY: what they make of an export, clean or as people have it."""

import datetime
import random

import numpy as np
import pytest

from bayes_udf.cells import CellError, evaluate
from bayes_udf.cells.declaration import column
from tests.cells.made_up_users import users
from tests.cells.reading import assert_refused, cell, columns


def as_column(values):
    return column(*np.asarray(values).tolist())


@pytest.mark.parametrize(
    ("names", "order"),
    [
        (["new", "Control", "Blue"], ["Control", "Blue", "new"]),
        (["V10", "V2", "Original page"], ["Original page", "V2", "V10"]),
        (["baseline", "control_group"], ["control_group", "baseline"]),
        (["C", "B"], ["B", "C"]),
        ([10.0, 2.0, "1"], ["1", 2.0, 10.0]),
        (["Variant 2", "Variant 1"], ["Variant 1", "Variant 2"]),
        (["on", "off"], ["off", "on"]),
        (["10% off", "None"], ["None", "10% off"]),
    ],
)
def test_the_control_comes_first_and_the_rest_are_sorted(names, order):
    assert columns("RATES_BY", column(*names), [[1]] * len(names))["Group"] == order


@pytest.mark.parametrize(
    "names",
    [
        ("Champion", "Challenger"),
        ("Control 1", "Control 2"),
        ("Parental control", "Home"),
        (True, False),
        ("$5 off", "Gift"),
    ],
)
def test_the_control_is_asked_for_rather_than_guessed(names):
    data = column(*names), column(1, 0)
    assert_refused("#VALUE!", "Which group is the control?", "RATES_BY", *data)
    assert columns("RATES_BY", *data, None, None, names[1])["Group"] == list(names[::-1])
    assert_refused("#VALUE!", 'control is "X", but the groups are', "RATES_BY", *data, None, None, "X")


def test_blanks_are_asked_about_then_counted_or_skipped():
    data = column("Arm", *"AABBAB"), column("Bought", None, 1, 1, "", 0, 1)
    assert_refused("#VALUE!", "Row 2 of the range: successes is blank", "RATES_BY", *data)
    zero, skip = (columns("RATES_BY", *data, None, None, None, blanks) for blanks in ("zero", " Skip"))
    assert (zero["Trials"], skip["Trials"], skip["Successes"]) == ([3, 3], [2, 2], [1, 2])
    assert skip["Note"] == ["1 blank left out."] * 2


def test_skipped_rows_still_count_towards_the_split():
    groups, values = (
        column(*"AB" * 300),
        column(*[v for i in range(300) for v in (i, i if i % 3 == 0 else None)]),
    )
    table = columns("MEANS_BY", groups, values, None, None, None, None, "skip")
    assert (table["Count"], table["Split"][0]) == ([300, 100], "Fits")
    uneven = columns("RATES_BY", column("A", "B"), column(50, 40), column(1000, 800))
    assert uneven["Split"][0] == "Uneven" and "uneven" in uneven["Note"][0]


@pytest.mark.parametrize(
    ("code", "words", "groups", "successes", "trials"),
    [
        ("#NUM!", "Row 3 of the range: successes is 2, but without trials", "ABA", (1, 0, 2), None),
        ("#NUM!", "Row 2 of the range: successes is 30, above trials", "ABA", (1, 30, 2), column(9, 9, 9)),
        ("#NUM!", "looks like a rate", "AB", (0.05, 0.06), 1000),
        ("#VALUE!", "Row 2 of the range: successes is blank", "ABA", (1, "n/a", 0), None),
        ("#VALUE!", '"gesperrt"', ("Arm", *"ABA"), ("Bought", "gesperrt", 1, 0), None),
        ("#VALUE!", "Row 2 of the range: groups is blank", ("A", None, "B"), (5, 6, 7), 90),
        ("#DIV/0!", "Row 2 of the range: groups is the error", ("A", CellError("#DIV/0!")), (1, 0), None),
        ("#VALUE!", "do not fit", "ABA", (1, 0), None),
        ("#N/A", "no data", ("Arm", None), ("Bought", None), None),
        (
            "#VALUE!",
            '"red", which is not a number',
            ("Arm", *"ABAB"),
            ("Colour", "red", "blue", "red", "red"),
            None,
        ),
    ],
)
def test_a_bad_row_is_named(code, words, groups, successes, trials):
    assert_refused(code, words, "RATES_BY", column(*groups), column(*successes), trials)


def test_a_week_or_a_group_summed_under_its_own_name_is_asked_about():
    rows = [("A", 31, 330), ("B", 38, 341), ("A", 29, 325), ("B", 41, 338), ("A", 60, 655), ("B", 79, 679)]
    assert_refused(
        "#VALUE!", "sum of its group's rows", "RATES_BY", *(column(*c) for c in zip(*rows, strict=True))
    )
    values = np.random.RandomState(0).lognormal(size=80).round(2)
    groups = column(*"A" * 41, *"B" * 40)
    assert_refused(
        "#VALUE!", "Row 41", "MEANS_BY", groups, as_column(np.insert(values, 40, values[:40].sum()))
    )


@pytest.mark.parametrize("dated", [True, False])
def test_running_totals_are_asked_about(dated):
    daily = np.random.RandomState(1).poisson([[[50]], [[1000]]], (2, 5, 2))
    data = column(*"AB" * 5), *(as_column(counts.cumsum(axis=0).ravel()) for counts in daily)
    days = as_column(np.repeat(46_000.0 + np.arange(5), 2)) if dated else None
    assert_refused("#VALUE!", "running totals", "RATES_BY", *data, days)
    assert columns("RATES_BY", *data, days, None, None, True)["Trials"] == daily[1].sum(axis=0).tolist()


def test_a_changed_split_is_taken_over_a_common_mix():
    data = column(*"ABAB"), column(20_000, 230, 5000, 6000), column(990_000, 10_000, 500_000, 500_000)
    summed, mixed = columns("RATES_BY", *data), columns("RATES_BY", *data, column(1, 1, 2, 2))
    weights = np.array([1 / (1 / 990_000 + 1 / 10_000), 250_000])
    assert mixed["Rate"] == pytest.approx(weights @ [[20 / 990, 0.023], [0.01, 0.012]] / weights.sum())
    assert summed["Rate"][0] > summed["Rate"][1] and (summed["Mix"][0], mixed["Mix"][0]) == (
        "Summed",
        "Common",
    )
    assert mixed["Trials"] == summed["Trials"]


@pytest.mark.parametrize("ratio", [False, True])
def test_a_changed_split_of_amounts_shows_no_lift_where_there_is_none(ratio):
    phase, arm = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [900, 100, 500, 500], axis=1)
    values, per = 10.0 + 10 * phase + np.arange(2000) % 2, 1.0 + 4 * phase
    data = as_column(arm), as_column(values), None, None, as_column(per) if ratio else None, None, None
    summed, mixed = columns("MEANS_BY", *data), columns("MEANS_BY", *data, as_column(phase))
    weights = np.array([90, 250])
    expected = weights @ [10.5, 20.5] / (weights @ ([1, 5] if ratio else [1, 1]))
    assert mixed["Mean"] == pytest.approx([expected] * 2) and summed["Mean"][0] != pytest.approx(
        summed["Mean"][1], 0.1
    )


# The control, the variant, the 95% interval of their difference and its two-sided p-value: what
# `python tests/cells/made_up_users.py` prints with tea-tasting 1.14.0.
@pytest.mark.parametrize(
    ("values", "before", "per", "expected"),
    [
        ("minutes", None, None, [39.7374902, 41.194906, 0.842715797, 2.07211588, 3.38559985e-06]),
        ("minutes", "before", None, [40.0393555, 40.8912241, 0.479334415, 1.22440283, 7.4324967e-06]),
        ("clicks", None, "views", [0.254452757, 0.260640603, -0.000343491212, 0.0127191832, 0.0633259297]),
    ],
)
def test_results_agree_with_tea_tasting(values, before, per, expected):
    data = {name: as_column(cells) for name, cells in users().items()}
    table = columns("MEANS_BY", data["variant"], data[values], None, data.get(before), data.get(per))
    [interval], width = evaluate("LIFT_INTERVAL", *table["Posterior"]), expected[3] - expected[2]
    # Its CUPED slope is from all the users together, and ours from within the groups.
    assert [*table["Mean"], *interval] == pytest.approx(expected[:4], abs=1e-3 * width)
    assert 2 * cell("PROB_B_BEATS_A", *table["Posterior"][::-1]) == pytest.approx(expected[4], rel=0.01)


def test_a_cap_is_a_percentile_of_the_values_that_are_not_zero():
    table = columns("MEANS_BY", column(*"AAAABBBB"), column(0, 10, 20, 30, 0, 0, 40, 1000), 0.8)
    cap = 40 + 0.2 * 960  # PERCENTILE.INC({10, 20, 30, 40, 1000}, 0.8)
    assert (
        table["Mean"] == pytest.approx([15, (40 + cap) / 4]) and "1 value capped at the" in table["Note"][1]
    )


def test_an_extreme_row_is_named_until_it_is_capped():
    values = np.random.RandomState(2).exponential(50, 4000)
    values[1235] = 49_854
    data = column("Arm", *"AB" * 2000), [["Rounds"], *as_column(values)]
    table = columns("MEANS_BY", *data)
    assert table["Outlier"] == [False, True] and "Row 1237 of the range alone" in table["Note"][1]
    assert columns("MEANS_BY", *data, 0.999)["Outlier"] == [False, False]


def test_symmetric_values_get_the_usual_t_posterior_however_large_their_mean():
    values = 1e9 + np.random.RandomState(3).normal(0, [1, 5, 2, 3, 1], (40, 5))
    for groups in (2, 5):
        own = values[:, :groups]
        table = columns("MEANS_BY", column(*"ABCDE"[:groups] * 40), as_column(own.ravel()))
        assert table["SD"] == pytest.approx(own.std(axis=0, ddof=1), rel=1e-9)
        usual = evaluate("MEAN_POSTERIOR", as_column(table["Mean"]), as_column(table["SD"]), 40)
        assert column(*table["Posterior"]) == usual


def test_a_blank_or_constant_earlier_value_adjusts_nothing():
    groups, values = column(*"AAABBB"), column(1, 2, 6, 3, 5, 4)

    def means(*before):
        return columns("MEANS_BY", groups, values, None, column(*before))["Mean"]

    assert means(1, None, 5, 2, 4, 3) == pytest.approx(means(1, 3, 5, 2, 4, 3))
    assert means(*[0.1] * 6) == means(*[None] * 6) == [3, 4]


@pytest.mark.parametrize(
    ("words", "values", "per"),
    [
        ('"B" has fewer than 2 values', (1, 2, 3, None), None),
        ("do not vary", (1, 1, 2, 2), None),
        ('"B" has a per that adds up to 0', (1, 2, 0, 0), column(1, 3, 0, 0)),
    ],
)
def test_a_group_with_no_posterior_is_named(words, values, per):
    assert_refused(
        "#NUM!", words, "MEANS_BY", column(*"AABB"), column(*values), None, None, per, None, "skip"
    )


def untidy(rng, rows):
    """Rows of (day, group, bought, spend), as someone might have saved them."""
    yes, no = rng.choice([(1, 0), (True, False), ("yes", "No"), ("TRUE", "false"), ("Y", "N"), ("1", " 0")])
    start, as_text = datetime.datetime(2026, 1, 28, 9, 30), rng.random() < 0.3
    dated = rng.choice(
        [
            lambda day: 46_050 + day + rng.random() / 2,
            lambda day: start + datetime.timedelta(day, rng.randrange(3600)),
            lambda day: (start + datetime.timedelta(day, rng.randrange(3600))).isoformat(),
            lambda day: f"{start + datetime.timedelta(day):%d/%m/%Y %H:%M}",
        ]
    )
    spelt = {"control": ["control", "control", "Control "], "variant": ["variant", "variant", " VARIANT"]}
    body = [
        [dated(day), rng.choice(spelt[group]), yes if bought else no, f"${spend}" if as_text else spend]
        for day, group, bought, spend in rng.sample(rows, len(rows))
    ]
    for _ in range(rng.randrange(3)):
        body.insert(rng.randrange(len(body)), [rng.choice([None, "", " "])] * 4)
    whole = [sum(row[i] for row in rows) for i in (2, 3)]
    footers = [[None, "Total", *whole], ["Total", None, *whole], [None, "Grand Total", 0.3, 7.5], [None] * 4]
    titles = [[None, "Spring test", None, None], ["Made up", None, "Spring test", "Spring test"], [None] * 4]
    heads = [
        ["Day", "Variant", "Bought", "Spend"],
        ["t", "bucket", "y", "30d_spend"],
        ["", "Layout", "error", 2024],
    ]
    above = [*rng.sample(titles, rng.randrange(3)), rng.choice(heads)] if rng.random() < 0.8 else []
    return [*above, *body, *rng.sample(footers, rng.randrange(2)), *[[None] * 4] * rng.randrange(3)]


def answers(rows):
    days, groups, bought, spend = (column(*cells) for cells in zip(*rows, strict=True))
    rates, by_day = (
        columns("RATES_BY", groups, bought, None, days),
        columns("SCORECARD_BY_DAY", days, groups, bought),
    )
    means = columns("MEANS_BY", groups, spend, *[None] * 5, days)
    return [*rates["Successes"], *rates["Trials"], *means["Mean"], *means["SD"], *by_day["P(better)"]]


@pytest.mark.parametrize("exports", [25, pytest.param(500, marks=pytest.mark.calibration)])
def test_an_untidy_export_gives_what_a_clean_one_does(exports):
    rng = random.Random(exports)
    rows = [
        (i % 6, rng.choice(["control", "variant"]), rng.random() < 0.4, round(rng.expovariate(0.1), 2))
        for i in range(240)
    ]
    clean = answers(rows)
    for _ in range(exports):
        assert answers(untidy(rng, rows)) == pytest.approx(clean, rel=1e-12)


def test_a_column_of_words_is_refused_at_its_first_row_of_data():
    words = column(*(f"user{i}x" for i in range(6000)), *[1] * 6000)
    assert_refused(
        "#VALUE!", 'Row 1 of the range: values is "user0x"', "MEANS_BY", column(*"AB" * 6000), words
    )
    assert_refused("#VALUE!", "is not a number", "MEANS_BY", words, words, None, None, None, 1)


def test_users_with_several_trials_each_are_a_ratio():
    generator = np.random.RandomState(4)
    groups, views = column(*"AB" * 500), 1 + generator.poisson(8, 1000)
    for rates, is_named in ((generator.beta(1, 4, 1000), True), (0.2, False)):
        table = columns("RATES_BY", groups, as_column(generator.binomial(views, rates)), as_column(views))
        assert table["Posterior"][0].startswith("NormalInvGamma" if is_named else "Beta")
        assert ("taken as a unit" in table["Note"][0]) == is_named


def test_a_first_row_with_no_value_is_data_if_its_group_has_other_rows():
    groups, values = column("Red", "Red", "Red", "Blue", "Blue"), column(None, 1, 0, 1, 1)
    assert_refused("#VALUE!", "Row 1", "RATES_BY", groups, values, None, None, "Red")
