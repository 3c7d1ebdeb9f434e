"""A test's report as one long table, in which Part says what each row is."""

from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from bayes_udf.analysis.checks.split import SplitVerdict
from bayes_udf.analysis.experiment.choices import Spelling
from bayes_udf.analysis.experiment.headings import called
from bayes_udf.analysis.experiment.pipeline import Analysis
from bayes_udf.analysis.experiment.questions import about_stray_labels
from bayes_udf.analysis.experiment.segments import SegmentEffect, Segments
from bayes_udf.analysis.experiment.verdict import Obstacle, Test, judge_secondary, per_goal_event
from bayes_udf.analysis.loss.decision import Decision
from bayes_udf.analysis.ship.status import Judged
from bayes_udf.cells.declaration import Table
from bayes_udf.cells.reading.export import read_export
from bayes_udf.cells.reading.request import Request
from bayes_udf.cells.reading.sheet import RawTable
from bayes_udf.cells.readouts import figures
from bayes_udf.cells.readouts import rows as wording
from bayes_udf.cells.readouts.figures import paragraphs, sentences
from bayes_udf.cells.readouts.scorecard import reason
from bayes_udf.cells.readouts.split import changed_split_note, mismatch_notes, split_note
from bayes_udf.core.errors import require, show
from bayes_udf.core.numerics.arrays import Floats, quiet

Row = dict[str, Any]  # by heading

MOST_VARIANTS = 50  # a column with more values is unlikely to be the variant
MOST_DAYS = 3_660  # ten years
SEGMENTS_LISTED = 300
DAYS_LISTED = 120
_MOST_POOLED = (
    10_000  # challengers × segments; past a few seconds' work, only the best challenger's are pooled
)
_MOST_LIFTS = 6_000  # days × challengers × metrics that are judged, so that a report takes a second or two
_LIFTS = "Lift", "Lift low", "Lift high"
HEADINGS = (
    *("Part", "Name", "Variant", "Number", "Trials", "Kind", "Control mean", "Mean", *_LIFTS, "P(better)"),
    *("Lift alone", "P(better) alone", "Scale", "Status", "Uncapped lift", "Split", "Note"),
)
# A full report has these too. Column is a segment's, and Decision a day's. Percent says that means are shares.
MORE_HEADINGS = "Role", "Better", "Percent", "Column", "Decision", "Caution"


class Part(StrEnum):
    DECISION = "Decision"
    VARIANT = "Variant"
    METRIC = "Metric"
    NOTE = "Note"
    SEGMENT = "Segment"
    DAY = "Day"


@quiet
def report_on(tables: list[RawTable], request: Request, spell: Spelling) -> "Report":
    analysis = Analysis(*read_export(tables, request, spell), _days_to_judge)
    return Report(analysis, request.has_no_plan, bool(request.day))


def _days_to_judge(test: Test) -> int:
    users, days = test.layout.users, test.layout.days
    for count, most, what in (
        (len(users.names), MOST_VARIANTS, "variants"),
        (len(days.numbers) if days else 0, MOST_DAYS, "days"),
    ):
        require(
            count <= most,
            f"There are {count:,} different {what}; the limit is {most:,}. Is it the right column?",
        )
    return max(min(DAYS_LISTED, _MOST_LIFTS // max((len(users.names) - 1) * test.deciding, 1)), 1)


class Report:
    """The rows of each part, from which the table and the summary are both written."""

    @quiet
    def __init__(self, analysis: Analysis, has_no_plan: bool, asks_for_days: bool = True) -> None:
        self.analysis, self.test, self.verdict = analysis, analysis.test, analysis.verdict
        self.has_no_plan, self._asks_for_days = has_no_plan, asks_for_days
        self.labels = list(map(show, self.test.layout.users.names))
        self._names, self._best = figures.names(self.labels), self.verdict.card.best
        secondary = range(self.test.deciding, len(self.test.metrics))
        self.judged = [*self.verdict.card.judged, *(judge_secondary(self.test, index) for index in secondary)]

    @quiet
    def table(self, full: bool) -> Table:
        """Return the report as one table. A `full` one has every challenger's segments, and MORE_HEADINGS."""
        sizes = zip(self.labels, self.test.layout.sizes.sum(axis=0), strict=True)
        parts = {
            Part.DECISION: [self._decision_row()],
            Part.VARIANT: [{"Name": label, "Trials": size} for label, size in sizes],
            Part.METRIC: list(self._metric_rows()),
            Part.NOTE: list(self.note_rows()),
        }
        if not self.verdict.is_withheld:
            parts[Part.SEGMENT] = list(self.segment_rows(full))
            # A saved formula that names no day has left no room for them.
            parts[Part.DAY] = self.day_rows(self._best) if full or self._asks_for_days else []
        rows = [
            {"Part": part.value, "Number": float(number)} | row
            for part, own in parts.items()
            for number, row in enumerate(own, 1)
        ]
        headings = (*HEADINGS, *MORE_HEADINGS) if full else HEADINGS
        return Table({name: [_cell(row.get(name, "")) for row in rows] for name in headings}, False)

    def _decision_row(self) -> Row:
        cells = {"Variant": self.labels[self._best], "Scale": _scale(self.judged[0].relative[self._best - 1])}
        cells |= {"Split": self.verdict.splits[-1].verdict.value, "Status": self.verdict.decision}
        return self._about(0) | cells | {"Name": self.test.choices.metrics[0].title, "Note": self.why()}

    def why(self) -> str:
        test, verdict = self.test, self.verdict
        if verdict.obstacle is Obstacle.SPLIT:
            return sentences(*self.about_mismatch())
        if verdict.obstacle is not None:
            return wording.obstacle_note(test, verdict)
        metric = verdict.card.deciding_metric
        why, on = self.reason(metric, self._best), f"On {called(test.choices.metrics[metric].title)}:"
        return sentences(f"{on} {why}") if metric or len(paragraphs([on, why])) == 1 else why

    def about_mismatch(self) -> list[str]:
        remedies = about_stray_labels(self.test.layout)
        return mismatch_notes(self.verdict.splits[-1], self._names, self.test.choices.spell, remedies)

    def reason(self, metric: int, variant: int) -> str:
        if metric >= self.test.deciding:
            return ""
        said = reason(self.verdict.card, metric, variant, self._names)
        shares = self._per_goal_event[metric]
        if shares is None or not np.isfinite(shares[[0, variant]]).all():
            return said
        units = figures.RATE if self.test.metrics[metric].metric.is_share else figures.MEAN
        own, control = (units.value(shares[i], shares[0] / 10) for i in (variant, 0))
        goal = called(self.test.choices.metrics[0].title)
        return sentences(said, f"For each {goal} it is {own}, against {control} in {self._names[0]}.")

    @cached_property
    def _per_goal_event(self) -> list[Floats | None]:
        return [per_goal_event(self.test, metric) for metric in range(self.test.deciding)]

    def uncapped_lift(self, index: int, variant: int) -> float | None:
        """Return the lift that a metric would have without its cap, or None if there is none to show.

        It differs from the lift in its cap alone, so a guardrail's takes no prior either.
        """
        uncapped, at = self.verdict.uncapped.get(index), variant - 1
        if uncapped is None or uncapped.relative[at] != self.judged[index].relative[at]:
            return None
        return float((uncapped.alone if 0 < index < self.test.deciding else uncapped.figures).lift[at])

    def _metric_rows(self) -> Iterator[Row]:
        for index, (measured, judged) in enumerate(zip(self.test.metrics, self.judged, strict=True)):
            observed, title = measured.metric.observed(measured.cells), self.test.choices.metrics[index].title
            for variant in range(1, len(self.labels)):
                own = judged.at(variant - 1)
                cells = self._about(index) | _figures(own) | {"Name": title, "Variant": self.labels[variant]}
                cells |= {"Control mean": observed[0], "Mean": observed[variant]}
                cells |= {"Lift alone": own.alone.lift, "P(better) alone": own.alone.better}
                if (uncapped := self.uncapped_lift(index, variant)) is not None:
                    cells["Uncapped lift"] = uncapped
                if self.verdict.is_withheld:
                    yield cells | {"Status": Decision.WITHHELD.value}
                else:
                    yield cells | {"Note": self.reason(index, variant)}

    @property
    def changed_split(self) -> str:
        if trait := self.test.layout.uneven_trait:
            return (
                f"The split differs by {called(trait)}, so the variants are compared within each of its values, not "
                "by their sums. If that was not planned, check the assignment."
            )
        return changed_split_note("strata" if self.test.layout.cells.strata.noun == "stratum" else "days")

    def note_rows(self) -> Iterator[Row]:
        test, split = self.test, self.verdict.splits[-1]
        users = test.layout.users
        read = [*wording.data_notes(test), *self.analysis.assumed, *test.omitted]
        yield from _note("Data", read, bool(wording.mixed_user_notes(users)))
        if self.verdict.obstacle is not Obstacle.SPLIT:
            changed = test.is_reweighted
            said = split_note(split._replace(changed=split.changed and not split.withholds_decision)) or (
                "" if changed else "The traffic was split as planned."
            )
            said = wording.traffic_note(test) or said
            notes = [
                "It was not checked against a plan."
                if self.has_no_plan and not test.layout.are_daily_totals
                else said,
                "" if self.has_no_plan else wording.repeats_note(test),
                self.changed_split * changed,
            ]
            yield from _note("Split", notes, split.verdict is SplitVerdict.POSSIBLE_MISMATCH)
        for index, judged in enumerate(self.judged):
            is_signed = test.metrics[index].metric.can_be_negative
            why = "It has negative values" if is_signed else "Its values vary so much that a mean could be 0"
            scale = f"{why}, so its lift is in its own units." if not judged.relative.all() else ""
            outlier = wording.outlier_caution(test, index)
            notes = [*wording.method_notes(test, index), scale, outlier]
            yield from _note(test.choices.metrics[index].title, notes, bool(outlier))

    def segment_rows(self, every_challenger: bool) -> Iterator[Row]:
        for column in self.test.choices.segments:
            segments = self.analysis.segments(column)
            challengers = range(1, len(self.labels))
            are_few = len(challengers) * len(segments.names) <= _MOST_POOLED
            for variant in challengers if every_challenger and are_few else [self._best]:
                yield from self._segments_of(segments, column, variant)

    def _segments_of(self, segments: Segments, column: str, variant: int) -> list[Row]:
        """Return a row for each segment, the largest first. The first row's Note sums them up."""
        sizes, depends = segments.sizes[:, [0, variant]].sum(axis=1), segments.depends_on_variant
        has_both = segments.sizes[:, [0, variant]].all(axis=1)
        widening = float(self.judged[0].widening[variant - 1])
        found = (
            segments.of(variant, widening) if has_both.any() and (self.has_no_plan or not depends) else None
        )
        lower_is_better = bool(self.test.choices.metrics[0].lower_is_better)
        findings = found.findings(lower_is_better, has_both) if found else np.full(sizes.size, "")
        order = sorted(np.flatnonzero(sizes).tolist(), key=lambda i: (-sizes[i], show(segments.names[i])))
        alike = self._about(0) | {"Variant": self.labels[variant], "Column": column, "Scale": _scale(False)}
        rows = []
        for i in order[:SEGMENTS_LISTED]:
            control, mean = segments.observed[i, [0, variant]]
            cells = alike | {"Name": show(segments.names[i]), "Trials": sizes[i], "Status": str(findings[i])}
            if found:
                cells |= dict(zip(_LIFTS, (part[i] for part in found[:3]), strict=True))
                cells["Lift alone"] = mean - control
            rows.append(cells | {"Control mean": control, "Mean": mean})
        helps, harms = (
            np.count_nonzero(findings[order] == one) for one in (SegmentEffect.HELPS, SegmentEffect.HARMS)
        )
        summed_up = (
            f"Of {wording.counted(len(order), 'segment')}, {self._names[variant]} clearly "
            f"helps in {helps or 'none'} and clearly harms in {harms or 'none'}."
        )
        later = (
            f"{called(column)} depends on the variant, so it was measured after the treatment, or the traffic was "
            "split differently within it."
        )
        apart = (
            f"No segment of {called(column)} has users of both {self._names[0]} and {self._names[variant]}."
        )
        before = self.test.choices.metrics[0].before
        note = sentences(
            *(
                [summed_up, later * depends]
                if found
                else [later if depends else apart, "It gives no findings."]
            ),
            f"The differences are adjusted for {called(before)}, and the means are not."
            if found and before
            else "",
            f"For {wording.counted(segments.in_several, 'user')} with several, the first was taken."
            * bool(segments.in_several),
            "They are too few to pool." if found and not found.pooled else "",
            f"The {SEGMENTS_LISTED} largest are listed." if len(order) > SEGMENTS_LISTED else "",
        )
        return [rows[0] | {"Caution": depends, "Note": note}, *rows[1:]] if rows else []

    def day_rows(self, variant: int) -> list[Row]:
        days, judged, rows = self.test.layout.days, self.verdict.daily.judged[0], list[Row]()
        if days is None:
            return rows
        looks, relative = len(self.verdict.decisions), self.judged[0].relative[variant - 1]
        run = days.run if days.run is not None else 1.0 + np.arange(len(days.numbers))
        so_far = (self.test.layout.sizes - self.test.left_out(0))[:, [0, variant]].sum(axis=1).cumsum()
        alike = self._about(0) | {"Scale": _scale(relative), "Variant": self.labels[variant]}
        latest = zip(days.texts[-looks:], run[-looks:], so_far[-looks:], strict=True)
        for look, (day, number, trials) in enumerate(latest):
            own = judged.at((look, variant - 1))
            if np.isfinite(own.figures.better):
                cells = _figures(own) | alike | {"Name": day, "Number": number, "Trials": trials}
                if own.relative != relative or (relative and own.sparse):
                    cells |= dict.fromkeys(_LIFTS, np.nan)
                rows.append(cells | {"Decision": str(self.verdict.decisions[look])})
        if rows and self.judged[0].widening[variant - 1] > 1:
            rows[-1]["Note"] = sentences(
                "The lift differs from day to day by more than chance, so its interval was widened.",
                "It may not last, or one user may make several trials.",
            )
        return rows

    def _about(self, index: int) -> Row:
        choice, metric = self.test.choices.metrics[index], self.test.metrics[index].metric
        return {
            "Kind": metric.kind.value,
            "Role": choice.role.value,
            "Better": "Lower" if choice.lower_is_better else "Higher",
            "Percent": metric.is_share,
        }


def _note(topic: str, said: list[str], caution: bool) -> list[Row]:
    """Return a note on as many rows as it takes, since a cell holds only so much."""
    return [{"Name": topic, "Note": paragraph, "Caution": caution} for paragraph in paragraphs(said)]


def _figures(judged: Judged) -> dict[str, Any]:
    cells = dict(zip(_LIFTS, (judged.figures.lift, judged.figures.low, judged.figures.high), strict=True))
    return cells | {
        "P(better)": judged.figures.better,
        "Scale": _scale(judged.relative),
        "Status": str(judged.status),
    }


def _scale(relative: Any) -> str:
    return "Relative" if relative else "Absolute"


def _cell(value: Any) -> Any:
    """Return a value as a cell. A figure that does not exist is left empty, as are those that a part does not have."""
    return value if isinstance(value, str | bool) else float(value) if np.isfinite(value) else ""
