"""Variants with several spellings, and several controls, against the same export with one label for each."""

import numpy as np
import pandas as pd
import pytest

import bayes_udf as bayes
from tests.report.exports import exact_test

TEST = exact_test(2000, 0.1, 0.14)
RARE = np.arange(4000) % 20 == 0


def labelled(usual, rare):
    arms = (TEST.variant == "new").to_numpy(int)
    return TEST.assign(variant=np.where(RARE, np.array(rare)[arms], np.array(usual)[arms]))


@pytest.mark.parametrize(
    ("usual", "rare"),
    [
        (["control", "treatment"], ["ctrl", "treat"]),
        (["control", "variant"], ["contol", "varient"]),
        (["Variant A", "Variant B"], ["variant_a", "variant-b"]),
        (["A", "B"], ["\u0410", "\u0412"]),
    ],
)
def test_spellings_of_a_label_are_one_variant(command, usual, rare):
    export = labelled(usual, rare)
    printed = command(export, "--goal bought")
    assert (printed.counts, printed.decision, [0.1, 0.14]) == ([2000, 2000], "Ship", printed.means)
    assert "were taken as one variant" in printed.notes
    assert bayes.rates_by(export.variant, export.bought)["Trials"].tolist() == [2000, 2000]


@pytest.mark.parametrize(
    "names", [["variant 1", "variant 2"], ["+UV", "-UV"], ["1-2", "12"], ["variant", "variants"]]
)
def test_labels_that_differ_in_a_number_a_sign_or_a_word_stay_apart(command, names):
    export = labelled(["control", names[0]], ["control", names[1]])
    assert len(command(export, "--goal bought --shares any").counts) == 3


def test_rare_labels_are_offered_for_leaving_out(command):
    export = labelled(["control", "new"], ["A", "B"])
    assert '--where "variant=control|new"' in command(export, "--goal bought").notes
    assert command(export, "--goal bought --where variant=control|new").decision == "Ship"


@pytest.mark.parametrize(
    ("names", "options", "controls"),
    [
        (["control_1", "control_2"], "", 2),
        (["246", "247"], "--control 246|247", 2),
        (["Control A", "Control B"], "", 1),
    ],
)
def test_several_controls_are_pooled_whether_they_had_a_share_each_or_one_between_them(
    command, names, options, controls
):
    control, new = (TEST[TEST.variant == name] for name in ("control", "new"))
    control = pd.concat([control.assign(user_id=control.user_id + str(-i)) for i in range(1, controls + 1)])
    export = pd.concat([control.assign(variant=np.resize(names, len(control))), new])
    printed = command(export, f"--goal bought {options}")
    assert (printed.counts, printed.decision, [0.1, 0.14]) == ([2000 * controls, 2000], "Ship", printed.means)


def test_two_controls_alone_are_compared_with_each_other(command):
    export = labelled(["control_1", "control_2"], ["control_1", "control_2"])
    assert command(export, "--goal bought --control control_1").counts == [2000, 2000]


@pytest.mark.parametrize(
    "names",
    [
        ["baseline", "parental_control_1", "parental_control_2"],
        ["control", "control_v2", "new"],
        ["control", "D-1", "D1"],
    ],
)
def test_variants_with_like_names_and_equal_shares_stay_apart(command, names):
    export = TEST[:3900].assign(variant=np.resize(names, 3900))
    assert command(export, "--goal bought").counts == [1300] * 3


@pytest.mark.parametrize(
    ("where", "counts"),
    [
        ("variant=control|treatment", [2000, 2000]),
        ("variant<>ctrl", [1900, 2000]),
        ("bought<2", [2000, 2000]),
    ],
)
def test_a_condition_keeps_a_variants_spellings_together_unless_it_tells_them_apart(command, where, counts):
    export = TEST.sort_values("variant").assign(
        variant=["ctrl"] * 100 + ["control"] * 1900 + ["treatment"] * 2000
    )
    assert command(export, f"--goal bought --where {where}").counts == counts


def test_controls_are_pooled_only_if_the_conditions_leave_several(command):
    export = TEST[:3900].assign(variant=np.resize(["control_1", "control_2", "new"], 3900))
    assert command(export, "--goal bought --where bought<2").counts == [2600, 1300]
    assert command(export, "--goal bought --where variant<>control_2").counts == [1300, 1300]


def test_pooled_controls_with_a_share_each_fit_an_even_split_everywhere(command):
    export = TEST[:3900].assign(variant=np.resize(["control_1", "control_2", "new"], 3900))
    assert set(bayes.rates_by(export.variant, export.bought)["Split"]) == {"Fits"}
    stray = pd.concat([export, TEST[-20:].assign(variant="qa")])
    assert '--where "variant<>qa"' in command(stray, "--goal bought").notes
