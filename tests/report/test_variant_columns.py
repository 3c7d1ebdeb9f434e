"""Exports with columns for each variant, against the same data with a row for each."""

import shlex

import numpy as np
import openpyxl
import pandas as pd
import pytest

import bayes_udf as bayes
from bayes_udf.cli import main
from tests.report.exports import log_of_visits

USERS = log_of_visits(3, 2000, 0.3).drop_duplicates("user_id")
BY_DAY = USERS.groupby(["date", "variant"]).agg(
    n=("bought", "size"), buyers=("bought", "sum"), mean=("seconds", "mean"), sd=("seconds", "std")
)


def side_by_side(long, heading):
    wide = long.unstack()
    wide.columns = [heading.format(metric, variant) for metric, variant in wide.columns]
    return wide.reset_index()


def figures(printed):
    names = "Control mean", "Mean", "Lift", "Lift low", "P(better)"
    return [float(row[name]) for row in printed.part("Metric") for name in names]


@pytest.mark.parametrize("heading", ["{0}_{1}", "{1} {0}", "Total {0} ({1})"])
def test_headings_that_differ_as_the_variants_do_belong_together(command, heading):
    expected = command(BY_DAY.reset_index(), "--goal buyers --trials n --metric mean --sd mean sd --day date")
    control, new, n, mean, sd = (
        repr(heading.format(*own))
        for own in [
            ("buyers", "control"),
            ("buyers", "new"),
            ("n", "control"),
            ("mean", "new"),
            ("sd", "control"),
        ]
    )
    options = f"--variant {control} --variant {new} --control {control} --trials {n} --metric {mean} --sd {mean} {sd}"
    assert figures(command(side_by_side(BY_DAY, heading), options)) == pytest.approx(figures(expected))


def test_a_set_of_columns_can_be_named_by_what_they_share_and_an_editable_workbook_keeps_it(tmp_path, capsys):
    side_by_side(BY_DAY, "{0}_{1}").to_csv(tmp_path / "a.csv", index=False)
    options = "--variant mean_control --variant mean_new --goal seconds --trials n --sd seconds sd --editable --output"
    assert not main(["report", str(tmp_path / "a.csv"), *options.split(), str(tmp_path / "a.xlsx")])
    book = openpyxl.load_workbook(tmp_path / "a.xlsx", data_only=True)
    assert {"sd_control", "sd_new", "n_new"} <= {cell.value for cell in book["Data"][1]}
    headline = capsys.readouterr().out.splitlines()[0]
    assert any(headline == cell for row in book["Summary"].values for cell in row)


def so_far(column):
    """As the ASOS data set has them: running counts, means and variances, by the half day."""
    days = sorted(set(USERS.date))
    parts = [
        USERS[USERS.date <= day].groupby("variant")[column].agg(["count", "mean", "var"]) for day in days
    ]
    long = pd.concat(parts, keys=1.5 + np.arange(len(days)) / 2, names=["elapsed"])
    long = long.rename(index={"control": "c", "new": "t"}, columns={"var": "variance"})
    return side_by_side(long, "{0}_{1}")


@pytest.mark.parametrize(("column", "more"), [("bought", ""), ("seconds", "--sd x variance_c")])
def test_running_rates_and_means_give_the_last_days(command, column, more):
    options = f"--variant mean_c --variant mean_t --trials count --goal x --day elapsed {more}"
    assert "--cumulative yes" in command(so_far(column), options).refusal
    printed = command(so_far(column), f"{options} --cumulative yes")
    rows = command(USERS, f"--goal {column} --cap none --day none")
    assert printed.counts == rows.counts
    assert figures(printed) == pytest.approx(figures(rows), abs=1e-3)


def test_counts_over_a_hundred_are_no_rate_whatever_their_heading(command):
    export = "variant,n,engagement rate\nA,2000,548\nB,2000,652\n"
    assert command(export, "--goal 'engagement rate' --trials n").means == [0.274, 0.326]


def test_one_variants_name_may_end_with_the_others(command):
    export = "M No Brain,M Brain,s No Brain,s Brain,n No Brain,n Brain\n2.8,3.1,0.6,0.7,300,310\n"
    options = "--variant 'M No Brain' --variant 'M Brain' --control 'M No Brain' --goal x --sd x s --trials n"
    assert command(export, options).counts == [300, 310]


@pytest.mark.parametrize("name", ["answer", "A"])
def test_answers_in_words_are_shares_of_those_who_gave_one(command, name):
    export = "id,A,B\n" + "1,agree,\n2,,agree\n3,disagree,\n4,,agree\n5,,agree\n6,,disagree\n" * 10
    assert command(export, f"--variant A --variant B --goal {name}=agree").means == [0.5, 0.75]


SUMMARY = (
    'Metric,Control,Treatment,Lift\nSample Size,"5,000","5,100",\nConversions,514,638,24%\nRefunds,20,22,\n'
)
BY_ROW = "--variant Control --variant Treatment --goal Conversions --trials 'Sample Size' --metric Refunds"


def test_a_summary_may_have_a_row_for_each_metric(command):
    printed = command(SUMMARY, BY_ROW)
    assert (printed.counts, printed.means) == ([5000, 5100], [514 / 5000, 638 / 5100])
    assert float(printed.part("Metric")[1]["Mean"]) == pytest.approx(22 / 5100)


HEADLESS = "".join(f"u{i},{'AB'[i % 2]},{int(i % 10 < 3)},word{',x' * (i == 5)}\n" for i in range(100))


def test_columns_with_no_headings_are_named_by_their_numbers(command):
    assert 'like "column 4"' in command("A,1,0\nB,2,1\n", "--variant v --goal x").refusal
    printed = command(HEADLESS, "--variant 'column 2' --goal 'column 3'")
    assert (printed.counts, printed.means) == ([50, 50], [0.4, 0.2])
    assert "Row 1:" in command(HEADLESS, "--variant 'column 2' --goal 'column 4'").refusal
    rows = [line.split(",")[:3] for line in HEADLESS.split()]
    assert (
        bayes.experiment_report(rows, "column 2", "column 3").query("Part == 'Variant'").Trials.sum() == 100
    )


@pytest.mark.parametrize(
    ("export", "options"), [(SUMMARY, BY_ROW), (HEADLESS, "--variant 'column 2' --goal 'column 3'")]
)
def test_such_tables_make_editable_workbooks(tmp_path, capsys, export, options):
    (tmp_path / "a.csv").write_text(export)
    output = ["--editable", "--output", str(tmp_path / "a.xlsx")]
    assert not main(["report", str(tmp_path / "a.csv"), *shlex.split(options), *output])
    book, headline = (
        openpyxl.load_workbook(output[-1], data_only=True),
        capsys.readouterr().out.splitlines()[0],
    )
    assert any(headline == cell for row in book["Summary"].values for cell in row)


def test_a_label_that_is_like_the_goal_puts_no_other_column_into_the_workbook(tmp_path):
    USERS[["user_id", "variant"]].assign(plan="spend", phone="555").to_csv(tmp_path / "a.csv", index=False)
    USERS[["user_id", "spend"]].to_csv(tmp_path / "b.csv", index=False)
    files, output = [str(tmp_path / name) for name in ("a.csv", "b.csv")], str(tmp_path / "a.xlsx")
    assert not main(
        ["report", *files, "--variant", "variant", "--goal", "spend", "--editable", "--output", output]
    )
    assert "phone" not in [cell.value for cell in openpyxl.load_workbook(output)["Data"][1]]


BLOCKS = pd.DataFrame(
    {"arm": ["Control", "Story", "Story", "Control", "Story"] * 16, "score": np.arange(80) % 7}
)


def test_each_row_is_in_the_variant_whose_column_it_fills(command):
    expected = BLOCKS.groupby("arm").score.mean().tolist()
    own = BLOCKS.pivot(columns="arm", values="score")
    printed = command(own, "--variant Control --variant Story --goal score --shares any")
    assert printed.means == expected and "80 rows" in printed.notes
    seen = own.notna()
    for marks in (seen.map({True: "seen", False: None}.get), seen.astype(int)):
        export = marks.assign(score=BLOCKS.score)
        assert (
            command(export, "--variant Control --variant Story --goal score --shares any").means == expected
        )
        shares = command(export, "--variant Control --variant Story --goal 'score>3' --shares any").means
        assert shares == (BLOCKS.score > 3).groupby(BLOCKS.arm).mean().tolist()


def test_rows_with_none_of_the_flags_are_the_control(command):
    arms = pd.Series(["a", "call", "letter"] * 20)
    export = pd.get_dummies(arms).drop(columns="a").astype(int).assign(gift=np.arange(60) ** 2 % 11)
    printed = command(export, "--variant call --variant letter --goal gift")
    assert printed.means == export.gift.groupby(arms).mean().tolist()[:2]


def test_each_file_may_have_only_its_own_variants_column(command):
    tables = {f"{arm}.csv": pd.DataFrame({f"Q3_{arm}": own.score}) for arm, own in BLOCKS.groupby("arm")}
    printed = command(tables, "--variant Q3_Control --variant Q3_Story --goal Q3 --control Q3_Control")
    assert printed.means == BLOCKS.groupby("arm").score.mean().tolist()


@pytest.mark.parametrize(("heading", "label"), [("V1", "ResponseID"), ("StartDate", "Start Date")])
def test_a_surveys_row_of_questions_is_no_respondent(command, heading, label):
    export = pd.concat([pd.DataFrame({"arm": ["Which?"], "score": ["How good?"]}), BLOCKS])
    export.insert(0, heading, [label, *["x"] * 80])
    assert command(export, "--variant arm --goal score").means == BLOCKS.groupby("arm").score.mean().tolist()
