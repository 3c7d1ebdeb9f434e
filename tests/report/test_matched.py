"""People who have a value in every variant, against the paired t test."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bayes_udf as bayes


def rated(seed=0, size=60, gain=0.5, spread=3.0):
    draw = np.random.default_rng(seed)
    level = draw.normal(30, spread, size)
    both = {"A": level + draw.normal(0, 1, size), "B": level + gain + draw.normal(0, 1, size)}
    return pd.DataFrame({"participant_id": [f"p{i}" for i in range(size)]} | both).round(2)


def width(printed):
    lift = printed.part("Metric")[0]
    return (float(lift["Lift high"]) - float(lift["Lift low"])) * float(lift["Control mean"])


def by(test, export):
    return pytest.approx(np.ptp(test(export.B, export.A).confidence_interval()), rel=0.04)


WIDE, PLAIN = "--variant A --variant B --goal x", "--lift-prior none --cap none"


@pytest.mark.parametrize("user", ["", "--user participant_id"])
def test_columns_that_go_together_are_compared_within_rows(command, user):
    printed = command(rated(), f"{WIDE} {PLAIN} {user}")
    assert width(printed) == by(stats.ttest_rel, rated()) and "compared within each" in printed.notes
    assert (printed.counts, printed.decision) == ([60, 60], "Ship")


def test_a_row_for_each_person_and_variant_is_asked_about_and_then_matched(command):
    long = rated().melt("participant_id", var_name="variant", value_name="x").sample(frac=1, random_state=1)
    assert "--user participant_id and give --user variant" in command(long, "--goal x").refusal
    printed = command(long, f"--goal x --user participant_id --user variant {PLAIN}")
    assert width(printed) == by(stats.ttest_rel, rated())


def test_a_person_who_lacks_a_value_keeps_the_other(command):
    export = rated().assign(B=lambda own: own.B.where(own.index != 7))
    printed = command(export, f"{WIDE} {PLAIN}")
    assert [export.A.mean(), export.B.mean()] == printed.means
    assert width(printed) < 0.6 * np.ptp(stats.ttest_ind(export.B.dropna(), export.A).confidence_interval())


@pytest.mark.parametrize("export", [rated(spread=0), rated().apply(np.sort)], ids=["unrelated", "sorted"])
def test_other_columns_are_independent(command, export):
    printed = command(export, f"{WIDE} {PLAIN}")
    assert width(printed) == by(stats.ttest_ind, export) and "compared within" not in printed.notes


@pytest.mark.calibration
@pytest.mark.parametrize(("size", "spread"), [(12, 3.0), (40, 1.0), (200, 0.5)])
def test_a_a_tests_of_matched_people_are_calibrated(size, spread):
    reports = (bayes.experiment_report(rated(seed, size, 0, spread), ["A", "B"], "x") for seed in range(500))
    sure = [one.loc[one.Part == "Metric", "P(better) alone"].iloc[0] >= 0.95 for one in reports]
    assert 0.025 < np.mean(sure) < 0.08


def test_sets_are_matched_though_each_has_more_rows_in_one_variant(command):
    draw = np.random.default_rng(0)
    cows = pd.DataFrame({"cow": np.repeat(range(10), 3), "trt": list("ABABAB") * 5})
    cows["milk"] = draw.normal(700, 150, 10).repeat(3) + draw.normal(0, 20, 30)
    printed = command(cows, "--variant trt --goal mean(milk) --user cow --user trt")
    assert "compared within each" in printed.notes


def test_stores_in_named_pairs_are_compared_within_them(command):
    stores = rated().assign(pair=range(60)).melt("pair", ["A", "B"], "variant", "x")
    printed = command(stores, f"--goal x {PLAIN}")
    assert width(printed) == by(stats.ttest_rel, rated()) and "within each pair" in printed.notes
    unmatched = stores.assign(pair=stores.pair.where(stores.pair > 1))
    assert "within each pair" in command(unmatched, f"--goal x {PLAIN}").notes
    several = command(stores.assign(pair=stores.pair // 2), f"--goal x {PLAIN}")
    assert width(several) == by(stats.ttest_ind, rated())
