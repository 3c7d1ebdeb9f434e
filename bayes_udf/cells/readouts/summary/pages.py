"""The Summary, and the Details behind it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bayes_udf.analysis.experiment.choices import Role
from bayes_udf.analysis.ship.status import Status
from bayes_udf.cells.readouts import figures
from bayes_udf.cells.readouts.summary import words
from bayes_udf.cells.readouts.summary.lines import Line, Look, Pages, Region, Sheet
from bayes_udf.cells.readouts.summary.result import DASH, MetricResult, Result, bar, cut
from bayes_udf.core.numerics.arrays import Numbers

MOST_WORDS = 10  # paragraphs on the Summary
MOST_NOTES = 40  # paragraphs on Details
_NARROW = 10  # letters in the heading of a column of figures
# Times the goal's reach: a noisier metric runs off the end, and does not flatten the goal's bar.
_WIDEST_BAR = 3
_ROLES = {Role.GOAL: "Goal", Role.GUARDRAIL: "Guardrails", Role.SECONDARY: "Other metrics"}


def main_pages(result: Result) -> Pages:
    outlook, worth, cautions = words.Outlook(result), words.Worth(result), words.cautions(result)
    (headline, look), dates = words.headline(result, outlook), words.dates(result)
    sentence = result.why if result.is_withheld else words.finding(result)
    opening = [("Why", "" if result.is_withheld else result.why), ("Next", words.next_step(result, outlook))]
    closing = [
        ("Worth", worth.sentence),
        ("The rule", words.rule(result)),
        ("The lift", words.discount(result)),
    ]
    before, after = ([Line(line) for line in lines if line[1]] for lines in (opening, closing))
    warnings = [Line(("Harm" if look is Look.HARM else "Caution", said), look) for said, look in cautions]
    room, rest = MOST_WORDS - len(before) - len(after), list[Line]()
    if len(warnings) > room:
        warnings, rest = warnings[: room - 1], warnings[room - 1 :]
        warnings.append(Line(("Caution", f"Details has {len(rest)} more cautions."), Look.DOUBT))
    pair = result.metrics[0].judged.at(result.card.best - 1)
    return {
        (Sheet.SUMMARY, Region.BAND): [
            Line((headline, sentence, dates), look, (None, len(result.labels), None))
        ],
        (Sheet.SUMMARY, Region.TILES): _tiles(result, worth, outlook),
        (Sheet.SUMMARY, Region.WORDS): [*before, *warnings, *after],
        (Sheet.SUMMARY, Region.FIGURES): [*_variants(result), *_metrics(result)],
        (Sheet.SUMMARY, Region.PAIR): [
            Line(
                ("Relative" if pair.relative else "Absolute",),
                bar=(_finite(pair.figures.low), result.card.best, _finite(pair.figures.high)),
            )
        ]
        * (not result.is_withheld),
        (Sheet.DETAILS, Region.BAND): [Line((headline, _about_details(result), dates), look)],
        (Sheet.DETAILS, Region.WORDS): [*rest, *_notes(result)][:MOST_NOTES],
        (Sheet.DETAILS, Region.FIGURES): [
            line for one in result.metrics for line in _comparisons(result, one)
        ],
    }


def _finite(value: Numbers) -> float | None:
    return float(value) if math.isfinite(value) else None


def chance(probability: Numbers) -> str:
    return figures.chance(probability) if math.isfinite(probability) else DASH


def _tiles(result: Result, worth: words.Worth, outlook: words.Outlook) -> list[Line]:
    goal, best, card = result.metrics[0], result.card.best, result.card
    (low, lift, high), scale, own = goal.ends(best), goal.scale(best), goal.judged.at(best - 1)
    users = Line((result.counted, f"{result.sizes.sum():,.0f}", f"in {len(result.labels)} variants"))
    if result.is_withheld:
        return [users]
    hurdle = float(card.rule.hurdle)
    claim = f"better{f' by over {figures.share(hurdle)}' * (hurdle > 0)}" if hurdle >= 0 else "no worse"
    probability = own.figures.better
    if not hurdle and probability < 0.5:  # the likelier side
        claim, probability = "worse", 1 - probability
    tiles = [
        Line(
            (f"Lift in {cut(goal.title, 22)}", scale.lift(lift), scale.interval(low, high).strip(DASH)),
            words.status_look(goal, best),
        ),
        Line(
            (
                f"Chance it is {claim}",
                DASH if own.sparse else chance(probability),
                f"for “{cut(result.labels[best], 26)}”",
            )
        ),
        users,
    ]
    if worth.amount:
        return [*tiles, Line(("Worth in a year", worth.amount, worth.interval))]
    left = "" if outlook.days is None else f"{outlook.about}{outlook.days_text} to go"
    return tiles if card.days is None else [*tiles, Line(("Days", f"{card.days:,g}", left))]


def _reach(rows: Sequence[tuple[MetricResult, int]]) -> float:
    reaches = [max(map(abs, metric.ends(variant))) for metric, variant in rows]
    return max(filter(math.isfinite, reaches), default=0.0)


def _lift_headings(result: Result) -> tuple[str, str, str]:
    return "Lift", f"{figures.share(result.card.level)} interval", "Status"


def _variants(result: Result) -> Iterator[Line]:
    """Among several challengers, each has its lift on the goal here. A lone one has it among the metrics."""
    goal, count = result.metrics[0], len(result.labels)
    sizes = result.sizes if result.is_withheld else result.sizes - goal.left_out
    has_lifts, scale = count > 2 and not result.is_withheld, goal.scale(result.card.best)
    has_totals = goal.totals is not None and not result.is_withheld
    observed = "Rate" if goal.is_share else "Mean" if goal.totals is not None else "Value"
    headings = (
        "Variant",
        result.counted,
        "Total" if has_totals else "Share",
        observed * (not result.is_withheld),
    )
    title = f"Variant, on “{cut(goal.title, 20)}”" if not result.is_withheld else "Variant"
    yield Line((title, *headings[1:], *(_lift_headings(result) if has_lifts else ())), Look.HEADINGS)
    reach = _reach([(goal, variant) for variant in range(1, count)])
    for variant, label in enumerate(result.short_labels):
        total = f"{sizes[variant] / sizes.sum():.1%}"
        if goal.totals is not None and has_totals:
            amount = float(goal.totals[variant])
            total = figures.number(
                amount, 0 if amount % 1 == 0 else max(figures.decimals_for(abs(amount), 3), 0)
            )
        mean = "" if result.is_withheld else scale.mean(goal.observed[variant], goal.observed[0])
        texts = label, f"{sizes[variant]:,.0f}", total, mean
        if not (has_lifts and variant):
            yield Line((*texts, "", "", "Control" if has_lifts else ""))
        elif words.harmed_by(result, variant):
            yield Line(
                (*texts, *_lift(goal, variant), "Harms a guardrail"),
                Look.HARM,
                bar(goal.ends(variant), reach),
            )
        else:
            yield _judged_line(texts, goal, variant, reach)


def _lift(metric: MetricResult, variant: int) -> tuple[str, str]:
    (low, lift, high), scale = metric.ends(variant), metric.scale(variant)
    return scale.lift(lift), scale.interval(low, high)


def _judged_line(texts: Sequence[str], metric: MetricResult, variant: int, reach: float) -> Line:
    return Line(
        (*texts, *_lift(metric, variant), str(metric.judged.status[variant - 1])),
        words.status_look(metric, variant),
        bar(metric.ends(variant), reach),
    )


def _metrics(result: Result) -> Iterator[Line]:
    """Yield the best challenger's line for each metric.

    Relative lifts share one scale, and a lift in a metric's own units has its own.
    """
    if result.is_withheld:
        return
    best, label = result.card.best, result.labels[result.card.best]
    relative = [(metric, best) for metric in result.metrics if metric.scale(best).relative]
    shared = min(_reach(relative), _WIDEST_BAR * _reach(relative[:1]) or math.inf)
    yield Line()
    for role, title in _ROLES.items():
        own = [metric for metric in result.metrics if metric.role is role]
        if role is Role.GOAL:
            title += f", with “{cut(label, 20)}”" if len(result.labels) > 2 else ""
            named = label if len(label) <= _NARROW else "Variant"
            yield Line((title, "Better is", "Control", named, *_lift_headings(result)), Look.HEADINGS)
        elif own:
            yield Line((title,), Look.HEADINGS)
        for metric in own:
            scale, control = metric.scale(best), metric.observed[0]
            means = (scale.mean(metric.observed[variant], control) for variant in (0, best))
            texts = cut(metric.title), "Lower" if metric.lower_is_better else "Higher", *means
            yield _judged_line(texts, metric, best, shared if scale.relative else _reach([(metric, best)]))


def _others(metric: MetricResult, variant: int) -> tuple[str, str]:
    """Return the lift with no prior, and with no cap. Each is given only if it reads differently from the lift."""
    own, scale = metric.judged.at(variant - 1), metric.scale(variant)
    uncapped = metric.uncapped[variant - 1] if metric.uncapped else None
    if not metric.has_lift(variant):
        return "", ""
    alone, whole = (
        "" if x is None or scale.lift(x) == scale.lift(own.figures.lift) else scale.lift(x)
        for x in (own.alone.lift, uncapped)
    )
    return alone, whole


def _about_details(result: Result) -> str:
    if result.is_withheld:
        return "No lift is given, as it could be false. These are the figures as they were observed."
    others = [
        _others(metric, variant) for metric in result.metrics for variant in range(1, len(result.labels))
    ]
    return figures.sentences(
        "Every variant on every metric, and how the data were read.",
        "“Data alone” is the lift without the rule's prior." if any(alone for alone, _ in others) else "",
        "“Uncapped” is worked out like “Lift”, but with extreme values left as they are."
        if any(whole for _, whole in others)
        else "",
    )


def _comparisons(result: Result, metric: MetricResult) -> Iterator[Line]:
    variants, scale = range(1, len(result.labels)), metric.scale(result.card.best)
    others = [_others(metric, variant) for variant in variants]
    lift, interval, status = _lift_headings(result)
    extra = (
        "Data alone" if any(alone for alone, _ in others) else "",
        "Uncapped" if any(whole for _, whole in others) else "",
    )
    headings = cut(metric.title), "Observed", lift, interval, "Chance better", *extra, status
    yield Line(headings[:2] if result.is_withheld else headings, Look.HEADINGS)
    for variant, label in enumerate(result.short_labels):
        texts = label, scale.mean(metric.observed[variant], metric.observed[0])
        if not variant or result.is_withheld:
            yield Line(texts)
            continue
        own = metric.judged.at(variant - 1)
        better = DASH if own.status == Status.TOO_LITTLE_DATA else chance(own.figures.better)
        lifts = _lift(metric, variant)
        shown = (
            other or lifts[0] * bool(heading)
            for other, heading in zip(others[variant - 1], extra, strict=True)
        )
        yield Line(
            (*texts, *lifts, better, *shown, str(own.status)),
            words.status_look(metric, variant),
        )


def _notes(result: Result) -> Iterator[Line]:
    """Yield how the data were read, the reasons that the Summary has no room for, and the names that were cut."""
    topics: dict[str, list[str]] = defaultdict(list)
    for topic, note in result.notes:
        topics[topic].append(note)
    best = result.card.best
    pairs = [(result.metrics[0], variant) for variant in range(1, len(result.labels)) if variant != best]
    for metric, variant in [*((one, best) for one in result.metrics), *pairs] * (not result.is_withheld):
        if (reason := metric.reasons[variant - 1]) not in result.why:
            topics[metric.title].append(reason)
    for topic, said in topics.items():
        yield from (Line((cut(topic), paragraph)) for paragraph in figures.paragraphs(said))
    names = [*result.labels, *(metric.title for metric in result.metrics)]
    whole = [f"“{name}”." for name in names if cut(name) != " ".join(name.split())]
    yield from (Line(("Names in full", paragraph)) for paragraph in figures.paragraphs(whole))
