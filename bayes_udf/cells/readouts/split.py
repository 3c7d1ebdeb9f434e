"""What is said of the traffic split, in every readout and Note."""

from collections.abc import Sequence

import numpy as np

from bayes_udf.analysis.checks.split import Split, SplitVerdict, likely_plan
from bayes_udf.analysis.experiment.choices import Spelling
from bayes_udf.cells.reading.request import ANY_SPLIT
from bayes_udf.cells.readouts.figures import RATE
from bayes_udf.core.numerics.arrays import Floats

MISMATCH = "the traffic was not split as planned"
_MOST_LISTED = 4  # shares in one sentence
_MOST_SHARES = 8  # in a plan that is offered


def changed_split_note(strata: str = "days") -> str:
    return f"The split changed between {strata}, so the variants are compared within {strata}, not by their sums."


def split_note(
    split: Split, takes_shares: bool = True, if_in_doubt: str = "Check again as traffic grows."
) -> str:
    """Say what is wrong with the split, or nothing if it fits.

    `takes_shares` is whether the function has an argument for the plan.
    """
    if split.verdict is SplitVerdict.FITS:
        return ""
    shown = (split.trials > 0) | (split.planned > 0)
    actual, planned = split.trials[shown] / split.trials.sum(), split.planned[shown]
    gap = abs(actual - planned).max()
    actual_text, planned_text = _listed(actual, gap), _listed(planned, gap)
    if split.verdict is SplitVerdict.UNEVEN and split.changed:
        return f"The split is uneven ({actual_text}) and not steady. If that was not planned, find the cause."
    if split.verdict is SplitVerdict.UNEVEN:
        remedy = "give shares" if takes_shares else "check it with SAMPLE_RATIO_CHECK"
        return f"The split is uneven ({actual_text}). If that was planned, {remedy}; if not, find the cause."
    plan = f"{planned_text} as planned{' for the days on which each ran' * split.paused}"
    if split.withholds_decision:
        ramp = " If it was ramped on purpose, leave shares out." if split.changed else ""
        return f"The split is {actual_text}, not {plan}: check assignment and tracking.{ramp}"
    return f"The split, {actual_text}, may not be {plan}. {if_in_doubt}"


def mismatch_notes(
    split: Split, names: list[str], spell: Spelling, remedies: Sequence[str] = ()
) -> list[str]:
    """Return the sentences that say why there is no decision, and how to state that the split was meant."""
    listed = ", ".join(names[:_MOST_LISTED]) + ", ..." * (len(names) > _MOST_LISTED)
    example = likely_plan(split) if len(names) <= _MOST_SHARES else "90/10"
    was_stated = np.ptp(split.planned) > 1e-9 and not split.paused
    return [
        split_note(split._replace(changed=False)),
        *remedies,
        *[f"If an uneven split was planned, {spell('shares', example)} or the like, for {listed}."]
        * (not was_stated),
        f"If it varied on purpose, {spell('shares', ANY_SPLIT)}.",
    ]


def _listed(shares: Floats, gap: float) -> str:
    """Format the shares to as many digits as show that gap."""
    ends = shares if shares.size <= _MOST_LISTED else np.unique([shares.min(), shares.max()])
    texts = [{0: "none", 1: "all"}.get(share) or RATE.value(share, 10 * gap) for share in ends.tolist()]
    return " / ".join(texts) if ends is shares else f"{' to '.join(texts)} each"
