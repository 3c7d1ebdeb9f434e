"""Tables whose times are in different zones, against the same moments in one."""

import numpy as np
import pandas as pd
import pytest

import bayes_udf as bayes
from bayes_udf.cli import main

OPTIONS = "--variant variant --goal spend --day assigned --day ordered"
WRITTEN = {
    "Z": lambda times: times.dt.strftime("%FT%TZ"),
    "Unix": lambda times: (times - pd.Timestamp(0, tz="UTC")) // pd.Timedelta("1ms"),
    "local": lambda times: times.dt.tz_convert("America/New_York").dt.strftime("%F %T %z"),
}


def tables(size, start="2026-02-02"):
    """Four in five order ten minutes after they enter, and the rest ten minutes before."""
    draw = np.random.default_rng(0)
    users = pd.DataFrame({"user_id": range(size), "variant": ["A", "B"] * (size // 2)})
    seconds = np.sort(1 + 2 * draw.integers(400_000, size=size))
    users["assigned"] = pd.Timestamp(start, tz="UTC") + pd.to_timedelta(seconds, "s")
    is_after = np.arange(size) % 5 > 0
    orders = users[["user_id"]].assign(spend=draw.uniform(1, 9, size))
    orders["ordered"] = users.assigned + pd.to_timedelta(np.where(is_after, 10, -10), "min")
    return users, orders, (orders.spend * is_after).groupby(users.variant).mean().tolist()


def files(users, orders, entry, order):
    return {
        "b.csv": orders.assign(ordered=WRITTEN[order](orders.ordered))[::-1],
        "a.csv": users.assign(assigned=WRITTEN[entry](users.assigned)),
    }


@pytest.mark.parametrize(
    ("size", "entry", "order"),
    [(400, "Z", "local"), (400, "Unix", "local"), (400, "local", "Z"), (120_000, "Z", "local")],
)
def test_stated_zones_are_put_in_one(command, size, entry, order):
    users, orders, expected = tables(size)
    assert command(files(users, orders, entry, order), OPTIONS).means == expected


def test_one_zone_is_not_shifted_when_summer_time_begins(command):
    users, orders, _ = tables(400, "2026-03-04")
    later = orders.index >= 300
    expected = (
        (orders.spend * later * (orders.ordered > users.assigned)).groupby(users.variant).mean().tolist()
    )
    assert command(files(users, orders[later], "local", "local"), OPTIONS).means == expected


def test_the_zones_of_parquet_files_and_of_frames_count_too(command, tmp_path):
    users, orders, expected = tables(400)
    orders["ordered"] = orders.ordered.dt.tz_convert("America/New_York")
    users.to_parquet(tmp_path / "a.parquet")
    orders.to_parquet(tmp_path / "b.parquet")
    assert command({"a.parquet": None, "b.parquet": None}, OPTIONS).means == expected
    found = bayes.experiment_report(
        users, "variant", ["spend"], day=["assigned", "ordered"], more_data=orders
    )
    assert found[found.Part == "Metric"][["Control mean", "Mean"]].iloc[0].tolist() == pytest.approx(expected)


def test_rows_that_pile_up_just_before_the_entry_are_pointed_out(tmp_path, capsys):
    users, orders, _ = tables(400)
    users.to_csv(tmp_path / "a.csv", index=False)
    orders.assign(ordered=WRITTEN["local"](orders.ordered).str[:-6]).to_csv(tmp_path / "b.csv", index=False)
    main(["report", str(tmp_path / "a.csv"), str(tmp_path / "b.csv"), *OPTIONS.split()])
    assert "one time zone" in " ".join(capsys.readouterr().out.split())
