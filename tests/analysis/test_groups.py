"""The control, and the order of the rest, from the groups' names."""

import pytest

from bayes_udf.analysis import groups
from bayes_udf.core.errors import VALUE, BayesError, Question


def ordered(names, control=None):
    return [names[i] for i in groups.control_first(names, control, "[{}: {}]".format)]


@pytest.mark.parametrize(
    "word",
    [
        "control ctrl ctl cntrl kontrolle kontroll controle contrôle controllo",
        "témoin kontrollgruppe контроль 対照 对照组",
        "baseline base original orig current old existing default holdout reference legacy incumbent untreated",
        "placebo psa off status_quo bau",
    ],
    ids=range(4),
)
def test_a_control_is_known_by_its_usual_names(word):
    for name in word.title().split():
        assert ordered(["A", name]) == [name, "A"] and groups.is_control(name)


def test_words_that_only_mean_variant_say_nothing():
    words = "variant variante variation var v group gruppe groupe grupo arm version cell bucket page design experience"
    for word in words.split():
        assert groups.serial(f"The {word} B") == 1 and groups.is_control(f"{word} 2: old")


@pytest.mark.parametrize(
    "names",
    [
        ["control", "baseline", "new"],
        ["mean_c", "mean_t"],
        ["con", "exp"],
        ["price_39 (current)", "price_29"],
        ["Control (new)", "Blue (current)"],
        ["Static - Control", "Animated"],
        ["Brand - Base", "Brand - Trial"],
        ["Ad set A - Static", "Ad set B - Video"],
        ["A: Picks", "B: 20% off"],
        ["Static (control)", "Video"],
        ["Old UI", "New UI"],
        ["Tr2 SMS & CONTROL", "Tr1 SMS & TREATMENT"],
        ["Control Banner", "Big banner"],
        ["Original Product Page", "Treatment A", "Treatment B"],
        ["Baseline: planner", "Assisted"],
        ["Variant A", "B"],
        ["Group 0", "1"],
        ["v2", "V10", "v11"],
        [1.5, 2.0, 10.0],
        ["Layout A (dark)", "Layout B (dark)", "Layout C (dark)"],
        ["old", "Size 9", "size 10"],
        ["Usual care", "CBT"],
        ["ab_control", "ab_big"],
        list("ABCDEFGHIJKLMNOP"),
    ],
    ids=str,
)
def test_the_control_comes_first_and_the_rest_in_natural_order(names):
    assert ordered(names[::-1], 1.5 if names[0] == 1.5 else None) == names


@pytest.mark.parametrize(
    ("names", "offered"),
    [
        (["Red", "Blue"], "Blue"),
        (["Parental control", "Open"], "Open"),
        (["control 1", "control 2"], "control 1"),
        (["Layout B", "Layout C"], "Layout B"),
        (["A", "P"], "P"),
        (["N", "O"], "O"),
        *((["Mail", name], name) for name in ("No mail", "no_mail", "no-mail", "Without mail")),
    ],
    ids=str,
)
def test_an_unclear_control_is_asked_for_with_the_likeliest(names, offered):
    with pytest.raises(Question) as question:
        ordered(names)
    assert (
        f"[control: {offered}]" in question.value.reason and ", ".join(sorted(names)) in question.value.reason
    )


def test_a_control_that_is_not_there_is_refused_with_the_first_few_groups():
    for names, listed in (("abcdef", "a, b, c, d, e, f."), ("abcdefg", "a, b, c, d, e, f, ....")):
        with pytest.raises(BayesError, match='"z"') as refusal:
            ordered(list(names), "z")
        assert refusal.value.reason.endswith(f" {listed}") and refusal.value.code == VALUE


def test_a_label_may_be_a_place_in_a_series_or_no_variant():
    places = {"a": 0, "Z": 25, "v": 21, 7.0: 7, "é": None, "٣": None, "AB": None, "1" * 16: None}
    assert {name: groups.serial(name) for name in places} == places
    assert all(map(groups.is_stray, ("", "--", "\\N", "N/A", "<null>", "not_assigned", "(other)")))
    assert not any(map(groups.is_stray, ("none", "other", "new", 0.0)))


def test_none_is_a_control_but_a_missing_label_is_not():
    assert groups.is_control("None") and not groups.is_control(None)
    assert not groups.is_control("10% off")
