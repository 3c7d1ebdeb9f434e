"""Whether the variants' users differ in something other than a metric, such as their earlier values."""

import numpy as np
from scipy import special

from bayes_udf.analysis.experiment.summary import Cells, Means
from bayes_udf.core.numerics.arrays import Floats, quiet

_BY_CHANCE = 0.001  # the p-value below which they do


@quiet
def differs_between_variants(values: Floats, cells: Cells) -> bool:
    """Return whether a challenger's mean differs from the control's by Welch's test.

    The test allows for the number of challengers (Bonferroni) and for a split that changed.
    """
    found = Means(cells.moments(values), cells.names, cells.strata).moments
    size, mean, variance = found.size[-1], found.mean[-1], found.variance_for_mean[-1] / found.size[-1]
    t = (mean[1:] - mean[0]) / np.sqrt(variance[1:] + variance[0])
    p_values = 2 * special.stdtr(np.minimum(size[1:], size[0]) - 1, -abs(t))
    return bool((p_values * t.size < _BY_CHANCE).any())
