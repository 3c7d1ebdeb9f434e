"""Traffic that was split differently within a trait, against Cochran's weighted difference by pandas."""

import re

import numpy as np
import pandas as pd
import pytest


def by_country(seed, lift=0.0, size=20_000):
    """The new variant has most of the users in the country that buys least."""
    draw = np.random.default_rng(seed)
    country = draw.integers(3, size=size)
    is_new = draw.random(size) < np.array([0.2, 0.5, 0.8])[country]
    bought = draw.random(size) < np.array([0.3, 0.15, 0.05])[country] * (1 + lift * is_new)
    return pd.DataFrame(
        {
            "user_id": range(size),
            "variant": np.where(is_new, "new", "control"),
            "date": np.datetime64("2026-03-02") + draw.integers(8, size=size),
            "country": np.array(["ES", "MX", "AR"])[country],
            "bought": bought.astype(int),
        }
    )


def weighted_lift(export):
    cells = export.groupby(["country", "variant"]).bought
    rates = cells.mean().unstack().mul(1 / (1 / cells.size().unstack()).sum(axis=1), axis=0).sum()
    return rates["new"] / rates["control"] - 1


@pytest.mark.parametrize("is_joined", [False, True])
@pytest.mark.parametrize("options", ["--day none", "--day date"])
def test_the_variants_are_compared_within_the_trait(command, is_joined, options):
    export = by_country(1, lift=0.2)
    tables = {"a.csv": export.drop(columns="country"), "b.csv": export[["user_id", "country"]]}
    printed = command(tables if is_joined else export, f"--variant variant --goal bought {options}")
    assert export.groupby("variant").bought.mean().diff()["new"] < 0  # as a pivot table would say
    assert printed.decision == "Ship" and "The split differs by “country”" in printed.notes
    assert float(printed.part("Metric")[0]["Lift alone"]) == pytest.approx(weighted_lift(export), abs=0.01)


def test_a_long_export_is_screened_on_some_of_its_users(command):
    export = by_country(2, size=120_000).drop(columns="date")
    lift = command(export, "--goal bought").part("Metric")[0]["Lift alone"]
    assert float(lift) == pytest.approx(weighted_lift(export), abs=0.002)


def test_what_a_variant_may_have_changed_is_not_adjusted_for(command):
    export = by_country(1).rename(columns={"country": "plan"})
    assert "differs by" not in command(export, "--goal bought --day none").notes


def test_segments_are_compared_within_the_trait_too(command):
    export = by_country(3).assign(source=np.resize(["ads", "search", "direct"], 20_000))
    printed = command(export, "--goal bought --day none --segment source")
    assert {row["Status"] for row in printed.part("Segment")} == {"Unclear"}


@pytest.mark.calibration
def test_with_no_effect_the_probability_is_calibrated(command):
    exports = (by_country(seed, size=4000) for seed in range(300))
    found = [command(one, "--goal bought --day date --shares any").part("Metric")[0] for one in exports]
    chances = np.array([float(row["P(better) alone"]) for row in found])
    assert 0.05 < np.mean(abs(chances - 0.5) > 0.45) < 0.15


def test_the_halves_of_a_moving_lift_are_compared_within_the_trait_too(command):
    early, late = by_country(4, lift=0.6), by_country(5)
    late = late.assign(user_id=late.user_id + len(early), date=late.date + np.timedelta64(8, "D"))
    reason = command(pd.concat([early, late]), "--goal bought --day date").notes
    earlier, later = map(
        float, re.search(r"moving: (\S+)% in the earlier half.*?and (\S+)%", reason).groups()
    )
    assert (earlier, later) == pytest.approx((100 * weighted_lift(early), 100 * weighted_lift(late)), abs=4)


def test_a_trait_that_the_variant_could_change_is_asked_about_if_it_decides(command):
    export = by_country(1, lift=0.2).drop(columns="date")
    plain, renamed = export.groupby("variant").bought.mean(), export.rename(columns={"country": "platform"})
    asked = command(renamed, "--goal bought").refusal
    assert "--shares any and give --segment platform" in asked and '--where "platform<>"' in asked
    lifts = [
        float(command(renamed, f"--goal bought {answer}").part("Metric")[0]["Lift alone"])
        for answer in ("--shares any --segment platform", "--where platform<>")
    ]
    assert lifts == pytest.approx([weighted_lift(export), plain["new"] / plain["control"] - 1], abs=0.01)
