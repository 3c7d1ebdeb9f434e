"""The summary of an export: its main pages, and the goal by segment, step by step and over time."""

import math
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from bayes_udf.analysis.checks.changed_split import split_changed
from bayes_udf.analysis.experiment.choices import ZERO
from bayes_udf.analysis.experiment.funnel import funnel_steps
from bayes_udf.analysis.experiment.headings import adds_up, says_average
from bayes_udf.analysis.experiment.metrics import MetricKind
from bayes_udf.analysis.experiment.segments import SegmentEffect
from bayes_udf.analysis.experiment.verdict import Obstacle
from bayes_udf.analysis.groups import key
from bayes_udf.analysis.loss.decision import Decision
from bayes_udf.analysis.ship.scorecard import Shipping
from bayes_udf.cells.reading.about import About
from bayes_udf.cells.readouts import figures
from bayes_udf.cells.readouts import rows as wording
from bayes_udf.cells.readouts.report import SEGMENTS_LISTED, Report, Row
from bayes_udf.cells.readouts.split import MISMATCH
from bayes_udf.cells.readouts.summary.lines import BAR_STEPS, Line, Look, Pages, Region, Sheet
from bayes_udf.cells.readouts.summary.pages import chance, main_pages
from bayes_udf.cells.readouts.summary.result import DASH, MetricResult, Result, Scale, bar, cut, width_of
from bayes_udf.core.numerics.arrays import quiet

MOST_DAYS_LISTED = 366
MOST_STEPS = 7  # of a funnel
MOST_SEGMENT_TABLES = 21  # three columns of seven challengers
_OBSTACLES = {
    Obstacle.SPLIT: MISMATCH,
    Obstacle.MIXED_USERS: "too many users saw several variants",
    Obstacle.CAP: "a few extreme values would reverse the result",
    Obstacle.MIXED_USERS_MATTER: "the users who saw several variants could change the result",
}
_LOOKS = {
    SegmentEffect.HELPS.value: Look.GOOD,
    SegmentEffect.HARMS.value: Look.HARM,
    Shipping.SHIP.value: Look.GOOD,
    Shipping.KEEP_CONTROL.value: Look.HARM,
    Decision.WITHHELD.value: Look.DOUBT,
}
_HIGH_CHANCE = 0.99
_MOST_NAMED = 3  # segments in a sentence


@quiet
def summary_of_export(report: Report, about: About) -> Pages:
    result = _result(report, about)
    if report.verdict.obstacle is Obstacle.SPLIT:
        result.why, *result.remedies = report.about_mismatch()
        result.why = figures.sentences(result.why, wording.repeats_note(report.test))
        pending = dict.fromkeys(report.analysis.pending)
        result.cautions += [f"If the split was planned, this decides too. {question}" for question in pending]
    if result.is_withheld:
        return main_pages(result)
    segments = [
        list(rows)
        for _, rows in groupby(report.segment_rows(True), lambda row: (row["Column"], row["Variant"]))
    ]
    result.cautions += _segment_cautions(result, segments)
    pages = main_pages(result)
    dates = pages[Sheet.SUMMARY, Region.BAND][0].texts[-1]
    behind = _segments(result, segments, dates), _funnel(result, report, dates), _days(result, report, dates)
    return {place: lines for own in (pages, *behind) for place, lines in own.items()}


def _result(report: Report, about: About) -> Result:
    test, verdict = report.test, report.verdict
    variants, sizes, metrics = range(1, len(report.labels)), test.layout.sizes.sum(axis=0), []
    for index, (choice, measured) in enumerate(zip(test.choices.metrics, test.metrics, strict=True)):
        metric = measured.metric
        totals = metric.totals(measured.cells)[0].sum(axis=0)
        metrics.append(
            MetricResult(
                choice.title if index else about.metric or choice.title,
                choice.role,
                bool(choice.lower_is_better),
                metric.is_share,
                metric.observed(measured.cells),
                None if metric.kind is MetricKind.PERCENTILE else totals,
                report.judged[index],
                [report.reason(index, variant) for variant in variants],
                [report.uncapped_lift(index, variant) for variant in variants],
                test.left_out(index).sum(axis=0),
                measured.summed.variance_removed is not None,
            )
        )
    card, days = verdict.card, test.layout.days
    deciding = metrics[card.deciding_metric]
    why = f"On {deciding.called}: " * bool(card.deciding_metric) + deciding.reasons[card.best - 1]
    ends = (
        dict.fromkeys(map(days.times.text, (days.first, days.numbers[-1])))
        if days and days.times.dated
        else ()
    )
    cautions = wording.mixed_user_notes(test.layout.users) * (verdict.obstacle is None)
    cautions += wording.lost_row_notes(test) + report.analysis.cautions
    cautions += [
        f"On {metric.called}: {outlier}"
        for index, metric in enumerate(metrics)
        if index < test.deciding or (index in verdict.uncapped and None in metric.uncapped)
        if (outlier := wording.outlier_caution(test, index))
    ]
    if test.is_reweighted:
        cautions.append(report.changed_split)
    if (skipped := float(np.sum(metrics[0].left_out))) >= 1:
        who = (
            f"{skipped:,.0f} {test.layout.repeats}, which"
            if test.layout.repeats
            else f"{wording.counted(skipped, 'user')}, whom"
        )
        blank = f"{metrics[0].called} is blank for {who} its figures leave out."
        is_uneven = split_changed(np.array([sizes - metrics[0].left_out, metrics[0].left_out]))
        cautions.append(
            blank + " Their share differs between the variants, which can bias the lift." * is_uneven
        )
    goal, choice = test.metrics[0], test.choices.metrics[0]
    cautions += test.omitted + wording.unused_table_notes(test) + wording.odd_day_notes(test, verdict)
    if (
        test.layout.are_daily_totals
        and goal.metric.kind is MetricKind.AMOUNT
        and not says_average(choice.term.column)
    ):
        cautions.append(wording.traffic_note(test))
    is_guess = (
        choice.blanks is None and goal.metric.kind is MetricKind.AMOUNT and not adds_up(choice.term.column)
    )
    if goal.blanks.blank is not None and goal.blanks.blank.any() and goal.blanks.read_as == ZERO and is_guess:
        blanks = wording.counted(int(goal.blanks.blank.sum()), "user")
        cautions.append(f"{metrics[0].called} is blank for {blanks}, and its figures count that as 0.")
    titles = {
        choice.title: metric.title for choice, metric in zip(test.choices.metrics, metrics, strict=True)
    }
    return Result(
        about,
        report.labels,
        sizes,
        metrics,
        card,
        None if report.has_no_plan else verdict.splits[-1],
        verdict.decision,
        why if verdict.obstacle is None else report.why(),
        "" if verdict.obstacle is None else _OBSTACLES[verdict.obstacle],
        " to ".join(ends),
        cautions,
        [(str(titles.get(row["Name"], row["Name"])), row["Note"]) for row in report.note_rows()],
        is_closed=test.layout.is_closed,
        counted="Rows"
        if test.layout.are_daily_totals
        else (test.layout.repeats or test.layout.users.noun).capitalize(),
    )


def _ends(row: Row) -> tuple[Any, Any, Any]:
    low, lift, high = (row.get(heading, math.nan) for heading in ("Lift low", "Lift", "Lift high"))
    return low, lift, high


def _typical(goal: MetricResult, relative: bool, rows: list[Row]) -> tuple[Scale, float]:
    """Return the digits and the full bar for a table. Its widest intervals, of few users, run off the bar's end."""
    known = np.array([_ends(row) for row in rows if math.isfinite(sum(_ends(row)))]).reshape(-1, 3)
    if not known.size:
        return Scale(goal.is_share, relative, 0.0), 0.0
    reaches = abs(known).max(axis=1)
    width = width_of(0, np.ptp(known, axis=1).min())
    return Scale(goal.is_share, relative, width), float(min(reaches.max(), 2 * np.median(reaches)))


def _harmed(rows: list[Row]) -> str:
    names = [f"“{cut(row['Name'], 24)}”" for row in rows if row["Status"] == SegmentEffect.HARMS]
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _segment_cautions(result: Result, tables: list[list[Row]]) -> list[str]:
    """Return a caution for each variant that harms a segment, unless it is kept out in any case."""
    best = result.card.best
    return [
        f"{result.names[best]} clearly harms {result.metrics[0].called} where “{cut(rows[0]['Column'])}” is {harmed}."
        for rows in tables
        if rows[0]["Variant"] == result.labels[best]
        and result.decision != Shipping.KEEP_CONTROL
        and (harmed := _harmed(rows))
    ]


def _segments(result: Result, tables: list[list[Row]], dates: str) -> Pages:
    """Return a table for each column and challenger, the best challenger's first.

    They share the rows that are listed.
    """
    goal, best = result.metrics[0], result.labels[result.card.best]
    tables = sorted(tables, key=lambda rows: rows[0]["Variant"] != best)[:MOST_SEGMENT_TABLES]
    if not tables:
        return {}
    most, lines, said = SEGMENTS_LISTED // len(tables), [], []
    for rows in tables:
        column, variant = cut(rows[0]["Column"], 16), cut(rows[0]["Variant"], 16)
        title = f"{column}, with “{variant}”" if len(result.labels) > 2 else cut(rows[0]["Column"])
        headings = title, result.counted, "Control", "Variant", "Difference", "95% interval", "Finding"
        lines.append(Line(headings, Look.HEADINGS))
        scale, reach = _typical(goal, False, rows[:most])
        for row in rows[:most]:
            low, lift, high = _ends(row)
            means = (scale.mean(row[heading], goal.observed[0]) for heading in ("Control mean", "Mean"))
            texts = (
                cut(row["Name"]),
                f"{row['Trials']:,.0f}",
                *means,
                scale.lift(lift),
                scale.interval(low, high),
            )
            lines.append(
                Line((*texts, row["Status"]), _LOOKS.get(row["Status"], Look.PLAIN), bar(_ends(row), reach))
            )
        listed = f"The {most} largest are shown here." if most < len(rows) else ""
        look = Look.DOUBT if rows[0]["Caution"] else Look.PLAIN
        said.append(Line((column, figures.sentences(rows[0]["Note"], listed)), look))
    own = [rows for rows in tables if rows[0]["Variant"] == best]
    harmed = "; or ".join(
        f"“{cut(rows[0]['Column'], 24)}” is {_harmed(rows)}" for rows in own if _harmed(rows)
    )
    name = result.names[result.card.best]
    headline = (
        f"{name} clearly does harm where {harmed}." if harmed else f"No segment is clearly harmed by {name}."
    )
    if not any(row["Status"] for rows in own for row in rows):
        headline = "These segments give no findings."
    sentence = (
        f"The difference in {goal.called}{', in points' * goal.is_share}, without the rule's prior. Segments that "
        "are pooled are drawn together as far as their own data are thin. The decision is the whole test's, on Summary."
    )
    return {
        (Sheet.SEGMENTS, Region.BAND): [
            Line((headline, sentence, dates), Look.HARM if harmed else Look.PLAIN)
        ],
        (Sheet.SEGMENTS, Region.WORDS): said,
        (Sheet.SEGMENTS, Region.FIGURES): lines,
    }


def _funnel(result: Result, report: Report, dates: str) -> Pages:
    steps = [result.metrics[index] for index in funnel_steps(report.test)[-MOST_STEPS:]]
    if not steps:
        return {}
    reached = np.array([result.sizes, *(step.totals for step in steps)])
    onward, best = reached[1:] / reached[:-1], result.card.best

    def percent(value: float, control: float) -> str:
        return Scale(True, False, 0.0).mean(value, control)

    def lines() -> Iterator[Line]:
        for step, users, shares in zip(steps, reached[1:], onward, strict=True):
            yield Line(
                (cut(step.title), "Users", "Of all", "Onward", "", "Against the control"), Look.HEADINGS
            )
            for variant, label in enumerate(result.short_labels):
                of_all = users[variant] / result.sizes[variant]
                gap = Scale(True, False, shares[0] / 12).lift(shares[variant] - shares[0]) if variant else ""
                texts = label, f"{users[variant]:,.0f}", percent(of_all, users[0] / result.sizes[0])
                end = math.ceil(2 * BAR_STEPS * of_all) - BAR_STEPS if of_all > 0 else None
                drawn = (None, None, None) if end is None else (-BAR_STEPS, None, end)
                yield Line((*texts, percent(shares[variant], shares[0]), "", gap), bar=drawn)

    gaps = np.nan_to_num(abs(np.log(onward[:, best] / onward[:, 0])), posinf=0)
    at = int(gaps.argmax())
    before = f"the users with {steps[at - 1].called}" if at else "all users"
    own, control = (percent(onward[at, variant], onward[at, 0]) for variant in (best, 0))
    names = result.names
    sentence = (
        f"Of {before}, {own} reach {steps[at].called} with {names[best]}, and {control} with {names[0]}."
    )
    chosen = (
        "These are the rates among the metrics of which each is reached only by way of the one before."
        if report.test.choices.trials is None
        else "These are the rates among the metrics, from the highest. Counts cannot show that each is reached "
        "only by way of the one before, so that is assumed."
    )
    said = [
        (
            "Steps",
            f"{chosen} “Onward” is the share of that step's users.",
        ),
        (
            "Reading it",
            "The figures are as observed, so a small gap may be chance. After the first step, the variants no longer "
            "have like users: one that draws more people in often converts a smaller share of them.",
        ),
    ]
    return {
        (Sheet.FUNNEL, Region.BAND): [
            Line((f"The variants differ most at {steps[at].called}.", sentence, dates))
        ],
        (Sheet.FUNNEL, Region.WORDS): list(map(Line, said)),
        (Sheet.FUNNEL, Region.FIGURES): list(lines()),
    }


def _days(result: Result, report: Report, dates: str) -> Pages:
    goal, keys = result.metrics[0], [key(label) for label in result.labels[1:]]
    wanted = key(result.about.challenger)
    variant = 1 + keys.index(wanted) if wanted in keys else result.card.best
    days, rows = report.test.layout.days, report.day_rows(variant)[-MOST_DAYS_LISTED:]
    users = report.test.layout.users
    by_entry = users.rows.size > len(users) and users.columns
    # If the users all entered at the start, its row would already hold all that they did later.
    if days is None or len(rows) < 2 or (by_entry and not report.test.layout.sizes[1:].any()):
        return {}
    if goal.rises_from_zero(variant):
        return {}
    relative = goal.scale(variant).relative
    scale, reach = _typical(goal, relative, rows)
    lines = [
        Line(
            ("Up to", result.counted, "", "Chance better", "Lift", "95% interval", "The rule said"),
            Look.HEADINGS,
        )
    ]
    for row in rows:
        low, lift, high = _ends(row)
        texts = cut(row["Name"]), f"{row['Trials']:,.0f}", "", chance(row["P(better)"]), scale.lift(lift)
        look = _LOOKS.get(row["Decision"], Look.PLAIN)
        lines.append(Line((*texts, scale.interval(low, high), row["Decision"]), look, bar(_ends(row), reach)))
    run = [*next(groupby(reversed(rows), lambda row: row["Decision"]))[1]]
    since = (
        "on every day listed"
        if len(run) == len(rows)
        else f"since {cut(days.times.phrase(days.numbers[-len(run)]))}"
    )
    was_held = any(
        earlier["Decision"] == Shipping.SHIP != row["Decision"] and row["P(better)"] > _HIGH_CHANCE
        for earlier, row in pairwise(rows)
    )
    data = "the users who had entered by" if by_entry else "all the data up to"
    sentence = figures.sentences(
        f"Each row is {result.names[variant]} against {result.names[0]} on {goal.called}, with {data} that day.",
        "The rule also judged the guardrails." * (report.test.deciding > 1),
        "A high chance is not enough while the lift is moving or a guardrail is unclear." * was_held,
        rows[-1].get("Note", ""),
    )
    times = 100 if relative or goal.is_share else 1
    unit = " in %" if relative else " in points" * goal.is_share
    # A chart counts the days from the first that is listed.
    first = len(report.test.layout.sizes) - len(rows)
    points = [
        Line(
            (f"The lift in {goal.called}{unit}", str(first + k)),
            bar=(None, None, None) if DASH in line.texts else (times * low, times * lift, times * high),
        )
        for k, (line, (low, lift, high)) in enumerate(zip(lines[1:], map(_ends, rows), strict=True), 1)
    ]
    return {
        (Sheet.DAYS, Region.BAND): [
            Line((f"The rule has said {run[0]['Decision']} {since}.", sentence, dates))
        ],
        (Sheet.DAYS, Region.FIGURES): lines,
        (Sheet.DAYS, Region.CHART): points,
    }
