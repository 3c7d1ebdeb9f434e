# Made by `python -m docs.stubs`. Do not edit.
from collections.abc import Sequence
from typing import Any, TypeAlias

from numpy.typing import ArrayLike, NDArray
from pandas import DataFrame

from bayes_udf.analysis.ship.rule import ShipRule as ShipRule
from bayes_udf.core.distributions.absolute_lift import AbsoluteLift as AbsoluteLift
from bayes_udf.core.distributions.base import Distribution
from bayes_udf.core.distributions.base import Interval as Interval
from bayes_udf.core.distributions.beta import Beta as Beta
from bayes_udf.core.distributions.family import Family
from bayes_udf.core.distributions.gamma import Gamma as Gamma
from bayes_udf.core.distributions.lift_prior import LiftPrior as LiftPrior
from bayes_udf.core.distributions.normal import Normal as Normal
from bayes_udf.core.distributions.normal_inv_gamma import NormalInvGamma as NormalInvGamma
from bayes_udf.core.distributions.parametric import Parametric
from bayes_udf.core.distributions.relative_lift import RelativeLift as RelativeLift
from bayes_udf.core.distributions.revenue import Revenue as Revenue
from bayes_udf.core.distributions.score import Score as Score
from bayes_udf.core.distributions.truncated_normal import TruncatedNormal as TruncatedNormal
from bayes_udf.core.errors import BayesError as BayesError
from bayes_udf.core.evidence.prevalence import Prevalence as Prevalence

__version__: str
_Values: TypeAlias = ArrayLike | Sequence[Any]
_Texts: TypeAlias = Parametric | _Values

def beta_prior(
    mean: _Values,
    strength: _Values,
) -> Beta:
    """The Beta prior with that mean, worth that many trials.

    mean: The rate you expect, such as 5%.
    strength: How many trials that belief is worth.
    """

def distribution(
    family: type | str,
    p1: _Values,
    p2: _Values,
    p3: _Values | None = None,
    p4: _Values | None = None,
    p5: _Values | None = None,
    p6: _Values | None = None,
) -> Distribution:
    """A distribution's text, from numbers in cells.

    family: Beta, Gamma, Normal, TruncatedNormal, NormalInvGamma, Revenue, Score or LiftPrior.
    p1: The first parameter: alpha, a Gamma's shape, or the mean.
    p2: The second: beta, a Gamma's rate, the sd, or the weight.
    p3: The third: the low bound (blank or -inf for none), the shape, or orders.
    p4: The fourth: the high bound (blank or inf for none), the scale, or order_mean.
    p5: The fifth: a Revenue's order_sd, or a Score's low.
    p6: The sixth: a Score's high.
    """

def lift_prior_from_history(
    lifts: _Texts,
    labels: Any = None,
    learn_centre: bool | _Values | None = False,
) -> LiftPrior:
    """A prior on the lift for the next test, from past tests with their noise taken out. Include the losers.

    lifts: Every past test, the losers too: its RELATIVE_LIFT, or "Normal(lift, standard error)" from an old report.
    labels: A name for each row. Rows named Total are left out.
    learn_centre: TRUE to learn the typical lift too. Default FALSE: gains and losses are equally likely.
    """

def parameters(
    distribution: _Texts,
) -> tuple[Any, ...]:
    """The numbers in a distribution's text, a cell each, for BETA.DIST and the like.

    distribution: A distribution, such as Beta(96, 906).
    """

def prior_from_history(
    successes: _Values,
    trials: _Values,
    labels: Any = None,
) -> Beta:
    """A Beta prior for one rate, from past rates and how much they differed. To compare variants, use
    LIFT_PRIOR_FROM_HISTORY.

    successes: The successes in each past test.
    trials: The trials in each past test.
    labels: A name for each row. Rows named Total are left out.
    """

def prior_from_range(
    low: _Values | None = None,
    high: _Values | None = None,
    mass: _Values | None = 0.9,
    family: type | str | None = ...,
    mode: _Values | None = None,
) -> Family:
    """The prior for "I am 90% sure that it is between low and high", or for a most likely value and one end.

    low: The low end of the range you believe the value is in.
    high: The high end. With a mode, leave one of the ends blank.
    mass: How sure you are that it is inside. Default 90%.
    family: Beta for a rate, Gamma for events per unit of exposure, Normal for a mean. Default Beta.
    mode: The most likely value, if you would give it and just one end of the range.
    """

def prior_strength(
    prior: _Texts,
    sigma: _Values | None = None,
) -> float | Any:
    """What a prior is worth in observations: the amount of data that weighs as much as it does.

    prior: A prior, such as Beta(2, 8).
    sigma: The standard deviation of one observation. Used, and needed, for a Normal or TruncatedNormal.
    """

def beta_posterior(
    successes: _Values,
    trials: _Values,
    prior: _Texts | None = ...,
) -> Beta:
    """The posterior of a rate, from its successes and trials.

    successes: The count of successes, such as orders or sign-ups.
    trials: The count of trials, such as visitors.
    prior: What you believed before the data. Default Beta(1, 1), flat.
    """

def gamma_posterior(
    events: _Values,
    exposure: _Values,
    prior: _Texts | None = ...,
) -> Gamma:
    """The posterior of an event rate, from Poisson counts or exponential waits. For counts per user, use MEANS_BY.

    events: The count of independent events, such as faults or arrivals.
    exposure: How much was watched, such as days or the sum of the waits. For counts per user, use MEANS_BY.
    prior: A Gamma in the same unit; Gamma(1, 0) is flat. Default: Jeffreys', half an event.
    """

def means_by(
    groups: Any,
    values: _Values,
    cap: _Values | None = None,
    before: _Values | None = None,
    per: _Values | None = None,
    control: Any = None,
    blanks: Any = None,
    strata: Any = None,
    user: Any = None,
) -> DataFrame:
    """Each group's mean and posterior, from a row for each user or a log: amounts, counts per user, or ratios.

    groups: A column with each row's group, such as its variant.
    values: Each user's value, such as revenue or a count of visits.
    cap: A percentile such as 99.9% of the sizes of the values that are not 0. Values beyond it are set to it.
    before: The same users' values before the test, to narrow the result.
    per: Each user's denominator, for a ratio of sums such as clicks per view.
    control: The control's name. Default: the group called control, baseline or the like, or A, or 0.
    blanks: What a blank value means: "zero" (no purchase) or "skip" (not measured).
    strata: Each row's day or phase. Give it if the traffic split may have changed.
    user: Each row's user, account or store, if one has several rows. Default: rows are independent.
    """

def mean_posterior(
    mean: _Values,
    sd: _Values,
    count: _Values,
    prior: _Texts | None = None,
) -> NormalInvGamma:
    """The posterior of a mean, from a sample's mean, standard deviation and count.

    mean: The average of the values, from AVERAGE.
    sd: The standard deviation of the values, from STDEV.S.
    count: How many values there are.
    prior: A Normal for the mean, or an earlier result of MEAN_POSTERIOR. Default: none, the data alone.
    """

def normal_posterior(
    mean: _Values,
    sigma: _Values,
    count: _Values,
    prior: _Texts | None = None,
) -> Family:
    """The posterior of a mean, when the spread of the values is known.

    mean: The average of the values, from AVERAGE.
    sigma: The known standard deviation of a single value, not the standard error.
    count: How many values there are.
    prior: A Normal or TruncatedNormal for the mean. Default: flat.
    """

def rates_by(
    groups: Any,
    successes: _Values,
    trials: _Values | None = None,
    strata: Any = None,
    control: Any = None,
    blanks: Any = None,
    cumulative: bool | _Values | None = None,
    user: Any = None,
) -> DataFrame:
    """Each group's rate and posterior, from a row for each user, a log of their visits, or rows of counts.

    groups: A column with each row's group, such as its variant.
    successes: For a user, 1 or 0, TRUE or FALSE, yes or no. Or a count.
    trials: Each row's trials. Default 1: a row is a user.
    strata: Each row's day or phase. Give it if the traffic split may have changed.
    control: The control's name. Default: the group called control, baseline or the like, or A, or 0.
    blanks: What a blank value means: "zero" (no purchase) or "skip" (not measured).
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    user: Each row's user, account or store, if one has several rows. Default: rows are independent.
    """

def revenue_posterior(
    orders: _Values,
    visitors: _Values,
    order_mean: _Values,
    order_sd: _Values,
    prior: _Texts | None = ...,
) -> Revenue:
    """The posterior of revenue per visitor: the order rate times the mean order value.

    orders: How many visitors ordered.
    visitors: How many visitors there were, whether they ordered or not.
    order_mean: The average value of an order, from AVERAGE over the orders only.
    order_sd: The standard deviation of the order values, from STDEV.S.
    prior: A Beta for the order rate, or an earlier REVENUE_POSTERIOR. Default Beta(1, 1).
    """

def score_posterior(
    counts: Any,
    scores: Any,
) -> Score:
    """The posterior of a mean score, from the counts of each rating or answer.

    counts: How many gave each score: a row for each variant and a column for each score.
    scores: The score of each column, such as 1 to 5 for stars, or -100, 0 and 100 for a net promoter score.
    """

def credible_interval(
    distribution: _Texts,
    level: _Values | None = 0.95,
) -> Interval:
    """The equal-tailed interval: the value is as likely to be below it as above it.

    distribution: A distribution, such as Beta(96, 906), or a lift.
    level: The probability inside the interval. Default 95%.
    """

def density_curve(
    distributions: _Texts,
    labels: Any = None,
    points: _Values | None = 200,
    level: _Values | None = 0.95,
) -> DataFrame:
    """A table for one chart of several distributions: x, each density, then each density's HDI part.

    distributions: A column or row of distributions or lifts.
    labels: A name for each row. Rows named Total are left out.
    points: The rows of the table. Default 200.
    level: The probability inside the interval. Default 95%.
    """

def draws_summary(
    draws: _Values,
    level: _Values | None = 0.95,
) -> DataFrame:
    """The mean, median, SD and HDI of random draws, and whether there are enough of them to trust.

    draws: Draws of one quantity, in order: one column, or a column for each MCMC chain.
    level: The probability inside the interval. Default 95%.
    """

def hdi(
    distribution: _Texts,
    level: _Values | None = 0.95,
) -> Interval:
    """The highest density interval: the shortest one that holds the value with that probability.

    distribution: A distribution, such as Beta(96, 906), or a lift.
    level: The probability inside the interval. Default 95%.
    """

def posterior_density(
    distribution: _Texts,
    x: _Values,
) -> float | Any:
    """The height of the distribution's curve at x. It is not a probability, and can exceed 1.

    distribution: A distribution, such as Beta(96, 906), or a lift.
    x: Where to read the curve.
    """

def posterior_draws(
    distributions: _Texts,
    count: _Values | None = 1000,
    seed: _Values | None = 0,
) -> NDArray[Any]:
    """Random draws of each distribution, a column each, to carry uncertainty through your own formulas.

    distributions: A column or row of distributions or lifts.
    count: How many draws of each. Default 1,000.
    seed: A whole number. The same seed repeats the result. Default 0.
    """

def posterior_mean(
    distribution: _Texts,
) -> float | Any:
    """The mean of a distribution: the best single estimate.

    distribution: A distribution, such as Beta(96, 906), or a lift.
    """

def posterior_quantile(
    distribution: _Texts,
    probability: _Values,
) -> float | Any:
    """The value that has that probability below it.

    distribution: A distribution, such as Beta(96, 906), or a lift.
    probability: The probability below the quantile: 0.5 gives the median.
    """

def posterior_summary(
    distributions: _Texts,
    labels: Any = None,
    level: _Values | None = 0.95,
) -> DataFrame:
    """A table with each distribution's mean, median, mode, standard deviation and HDI.

    distributions: A column or row of distributions or lifts.
    labels: A name for each row. Rows named Total are left out.
    level: The probability inside the interval. Default 95%.
    """

def predictive_interval(
    distribution: _Texts,
    size: _Values,
    level: _Values | None = 0.95,
    sigma: _Values | None = None,
) -> Interval:
    """What to expect of the next data: an equal-tailed interval that allows for chance and for doubt.

    distribution: A distribution, such as Beta(96, 906).
    size: How much data is to come: trials, units of exposure, values or visitors.
    level: The probability inside the interval. Default 95%.
    sigma: The standard deviation of one observation. Used, and needed, for a Normal or TruncatedNormal.
    """

def predictive_prob(
    distribution: _Texts,
    size: _Values,
    threshold: _Values,
    sigma: _Values | None = None,
) -> float | Any:
    """The chance that the next data come out above a threshold: that a lot fails, or that a target is met.

    distribution: A distribution, such as Beta(96, 906).
    size: How much data is to come: trials, units of exposure, values or visitors.
    threshold: The figure to exceed: a count for a Beta or a Gamma, and otherwise a mean of the values.
    sigma: The standard deviation of one observation. Used, and needed, for a Normal or TruncatedNormal.
    """

def prob_above(
    distribution: _Texts,
    threshold: _Values,
) -> float | Any:
    """The probability that the true value is above a threshold.

    distribution: A distribution, such as Beta(96, 906), or a lift.
    threshold: The value to exceed, such as a target rate.
    """

def absolute_lift(
    a: _Texts,
    b: _Texts,
) -> AbsoluteLift:
    """The lift b − a as a distribution, in the metric's units, for PROB_ABOVE, HDI and every other summary.

    a: The control's posterior, such as the result of BETA_POSTERIOR.
    b: The variant's posterior.
    """

def ab_monitor(
    successes: _Values,
    trials: _Values,
    labels: Any = None,
    prior: _Texts | None = ...,
    loss_threshold: _Values | None = None,
    days: Any = None,
    cumulative: bool | _Values | None = None,
    lower_is_better: bool | _Values | None = False,
    shares: _Values | None = None,
    verdicts: bool | _Values | None = False,
) -> DataFrame:
    """The state of an A/B test after each day: the leader, its chance, its loss and the decision.

    successes: Successes, with a row for each day and a column for each variant.
    trials: Trials, laid out like the successes.
    labels: A name for each variant. One named Total is left out.
    prior: What you believed before the data. Default Beta(1, 1), flat.
    loss_threshold: The expected loss you can accept, in the metric's units: 0.001 is a tenth of a point.
    days: A date or name for each row. Dates put the rows in order. A Total is left out.
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    shares: The planned share of each variant, such as 90% and 10%. A mismatch then gets no decision.
    verdicts: TRUE adds each verdict as a column of its own, for formulas to test. Default FALSE.
    """

def ab_plan(
    baseline: _Values,
    lift: _Values,
    per_look: _Values,
    looks: _Values,
    loss_threshold: Any,
    prior: _Texts | None = ...,
    runs: _Values | None = 2000,
    seed: _Values | None = 0,
    lower_is_better: bool | _Values | None = False,
    days_per_look: _Values | None = 1,
) -> DataFrame:
    """Simulates a test that stops at the first look to give a decision: how soon, for which arm, and at what loss.

    baseline: The control's true rate, such as 10%.
    lift: The variant's true relative lift: 5% turns a rate of 10% into 10.5%.
    per_look: The new trials in each arm before each look.
    looks: How many times you will look, such as days.
    loss_threshold: A rule from SHIP_RULE; or the expected loss you can accept, in the metric's units: 0.001 is a
    tenth of a point.
    prior: What you believed before the data. Default Beta(1, 1), flat.
    runs: How many tests to simulate. Default 2,000.
    seed: A whole number. The same seed repeats the result. Default 0.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    days_per_look: The days between looks, for a ship rule's min_days. Default 1.
    """

def ab_test(
    distributions: _Texts,
    labels: Any = None,
    loss_threshold: _Values | None = None,
    level: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
) -> DataFrame:
    """The decision table of an A/B test: each variant's estimate, chances, expected loss and lift.

    distributions: A column or row with each variant's posterior, the control first.
    labels: A name for each variant. One named Total is left out.
    loss_threshold: The expected loss you can accept, in the metric's units: 0.001 is a tenth of a point.
    level: The probability inside the interval. Default 95%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    """

def classical_test(
    successes_a: _Values,
    trials_a: _Values,
    successes_b: _Values | None = None,
    trials_b: _Values | None = None,
    level: _Values | None = 0.95,
    prior: _Texts | None = ...,
    lower_is_better: bool | _Values | None = False,
) -> DataFrame:
    """The classical p-value and confidence interval beside P(B > A) and the credible interval, in words too.

    successes_a: The control's successes.
    trials_a: The control's trials.
    successes_b: The variant's successes. For one rate alone, leave B blank.
    trials_b: The variant's trials.
    level: The probability inside the interval. Default 95%.
    prior: What you believed before the data. Default Beta(1, 1), flat.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    """

def detectable_lift(
    baseline: _Values,
    trials: _Values,
    power: _Values | None = 0.8,
    rule: _Texts | None = ...,
    sd: _Values | None = None,
    share: _Values | None = 0.5,
    lower_is_better: bool | _Values | None = False,
) -> float | Any:
    """The smallest relative lift that a ship rule would call Better that often, in a test of that size.

    baseline: The control's rate, such as 5%; or its mean, if sd is given.
    trials: The trials in both arms together.
    power: How often such a variant should meet the rule. Default 80%.
    rule: The rule, from SHIP_RULE. Default SHIP_RULE().
    sd: For a mean, the standard deviation of one value. Leave it out for a rate.
    share: The variant's share of the trials. Default 50%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    """

def expected_loss(
    chosen: _Texts,
    other: _Texts,
    value: _Values | None = 1,
    lower_is_better: bool | _Values | None = False,
) -> float | Any:
    """What choosing one variant costs on average, counting nothing when it is the better one.

    chosen: The posterior of the variant you would choose.
    other: The posterior of the variant you would give up.
    value: What one whole unit of the metric is worth, such as visitors x margin. Default 1.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    """

def lift_interval(
    a: _Texts,
    b: _Texts,
    level: _Values | None = 0.95,
    relative: bool | _Values | None = False,
) -> Interval:
    """The equal-tailed interval of the lift: b − a, or b/a − 1 if relative.

    a: The control's posterior, such as the result of BETA_POSTERIOR.
    b: The variant's posterior.
    level: The probability inside the interval. Default 95%.
    relative: TRUE for b/a - 1, FALSE for b - a. Default FALSE.
    """

def prob_best(
    distributions: _Texts,
    labels: Any = None,
    lower_is_better: bool | _Values | None = False,
) -> NDArray[Any] | Any:
    """Each variant's probability of being the best of all. They sum to 1.

    distributions: A column or row with each variant's posterior, the control first.
    labels: A name for each variant. One named Total is left out.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    """

def prob_b_beats_a(
    a: _Texts,
    b: _Texts,
    margin: _Values | None = 0,
    relative: bool | _Values | None = False,
    lower_is_better: bool | _Values | None = False,
) -> float | Any:
    """The probability that b's true value beats a's.

    a: The control's posterior, such as the result of BETA_POSTERIOR.
    b: The variant's posterior.
    margin: By how much b must win, in the metric's units. Default 0.
    relative: TRUE if the margin is a share of a, such as 5%. Default FALSE.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    """

def relative_lift(
    a: _Texts,
    b: _Texts,
    lift_prior: _Texts | None = ...,
) -> RelativeLift:
    """The relative lift b/a − 1 as a distribution, for PROB_ABOVE, HDI and every other summary.

    a: The control's posterior, such as the result of BETA_POSTERIOR.
    b: The variant's posterior.
    lift_prior: What lifts you expected: 5% means that half of all changes do less than 5%. Or a LiftPrior, such as
    one from LIFT_PRIOR_FROM_HISTORY. Default none.
    """

def scorecard(
    posteriors: _Texts,
    labels: Any = None,
    rule: _Texts | None = ...,
    metrics: Any = None,
    lower_is_better: bool | _Values | None = False,
    margins: _Values | None = None,
    level: _Values | None = 0.95,
    days: _Values | None = None,
    summary: Any = None,
) -> DataFrame:
    """Decides a test: Ship, Keep control or Keep testing, by one rule on a goal and any guardrails.

    posteriors: A row for each variant, the control first, and a column for each metric: the goal, then any
    guardrails.
    labels: A name for each variant. One named Total is left out.
    rule: The rule, from SHIP_RULE. Default SHIP_RULE().
    metrics: A name for each metric.
    lower_is_better: For each metric, TRUE when less is better, as for churn or errors. Default FALSE.
    margins: For each guardrail, the relative harm you can accept, such as 2%. The goal's is not used.
    level: The probability inside the interval. Default 95%.
    days: How many days the test has run. Before the rule's min_days, the decision is Keep testing.
    summary: TRUE for the lines of the templates' Summary page instead of this table. Or rows of a setting and its
    value: metric, value, currency, weekly_users, planned_days, challenger, shares.
    """

def scorecard_by_day(
    days: Any,
    groups: Any,
    successes: _Values,
    trials: _Values | None = None,
    rule: _Texts | None = ...,
    lower_is_better: bool | _Values | None = False,
    control: Any = None,
    cumulative: bool | _Values | None = None,
    shares: _Values | None = None,
    level: _Values | None = 0.95,
    blanks: Any = None,
    user: Any = None,
    summary: Any = None,
) -> DataFrame:
    """A test of rates after each day: the lift, its interval and the ship rule's decision, on the data so far.

    days: Each row's date, in any order. A time of day counts as its date.
    groups: A column with each row's group, such as its variant.
    successes: For a user, 1 or 0, TRUE or FALSE, yes or no. Or a count.
    trials: Each row's trials. Default 1: a row is a user.
    rule: The rule, from SHIP_RULE. Default SHIP_RULE().
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    control: The control's name. Default: the group called control, baseline or the like, or A, or 0.
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    shares: The planned share of each variant, the control first and the rest sorted; or 1 for an equal split.
    level: The probability inside the interval. Default 95%.
    blanks: What a blank value means: "zero" (no purchase) or "skip" (not measured).
    user: Each row's user, account or store, if one has several rows. Default: rows are independent.
    summary: TRUE for the lines of the templates' Summary page instead of this table. Or rows of a setting and its
    value: metric, value, currency, weekly_users, planned_days, challenger, shares.
    """

def ship_rule(
    probability: _Values | None = 0.95,
    loss_limit: _Values | None = None,
    lift_prior: _Texts | None = ...,
    hurdle: _Values | None = 0,
    min_days: _Values | None = 7,
) -> ShipRule:
    """The rule for shipping, as one cell to fix before a test. It has no units, so it serves any metric.

    probability: How sure you must be that a variant is better. Default 95%.
    loss_limit: The expected loss you can accept, as a share of the metric. Default: a tenth of the lift prior's
    scale, and at most 0.5%.
    lift_prior: What lifts to expect: 5% means that half of all changes do less than 5%. Or a LiftPrior, or "none".
    Default 5%.
    hurdle: The least relative lift that pays for switching. -2% ships what is surely no more than 2% worse. Default
    0.
    min_days: The days that a test must run before it is decided, where its days are known. Default 7.
    """

def test_size(
    baseline: _Values,
    lift: _Values,
    power: _Values | None = 0.8,
    rule: _Texts | None = ...,
    sd: _Values | None = None,
    share: _Values | None = 0.5,
    lower_is_better: bool | _Values | None = None,
) -> float | Any:
    """The trials, in both arms together, for a ship rule to call a variant with that lift Better.

    baseline: The control's rate, such as 5%; or its mean, if sd is given.
    lift: The relative lift to find, such as 10%. A negative one means that lower is better. Under a negative hurdle
    it can be 0.
    power: How often such a variant should meet the rule. Default 80%.
    rule: The rule, from SHIP_RULE. Default SHIP_RULE().
    sd: For a mean, the standard deviation of one value. Leave it out for a rate.
    share: The variant's share of the trials. Default 50%.
    lower_is_better: TRUE when less is better, as for churn. By default the lift's sign says which.
    """

def value_of_more_data(
    a: _Texts,
    b: _Texts,
    more: _Values,
    value: _Values | None = 1,
    sigma: _Values | None = None,
) -> float | Any:
    """What you gain, on average, by choosing after more data instead of now: is another week worth it?

    a: The control's posterior, such as the result of BETA_POSTERIOR.
    b: The variant's posterior.
    more: The further data for each arm: trials, units of exposure, or values.
    value: What one whole unit of the metric is worth, such as visitors x margin. Default 1.
    sigma: The standard deviation of one observation. Used, and needed, for a Normal or TruncatedNormal.
    """

def bayes_factor_ab(
    successes_a: _Values,
    trials_a: _Values,
    successes_b: _Values,
    trials_b: _Values,
    prior: _Texts,
    as_log10: bool | _Values | None = False,
) -> float | Any:
    """The Bayes factor for "the two rates differ" against "they are the same". For an A/B test, use BAYES_FACTOR_LIFT,
    which needs no prior on the rates.

    successes_a: The control's successes.
    trials_a: The control's trials.
    successes_b: The variant's successes.
    trials_b: The variant's trials.
    prior: A Beta centred on the rates you would expect. If they are elsewhere, use BAYES_FACTOR_LIFT.
    as_log10: TRUE for the factor's base-10 logarithm, which never overflows. Default FALSE.
    """

def bayes_factor_lift(
    a: _Texts,
    b: _Texts,
    lift_prior: _Texts | None = ...,
    as_log10: bool | _Values | None = False,
) -> float | Any:
    """The Bayes factor for "there is a lift, as the prior describes" against "there is none".

    a: The control's posterior, such as the result of BETA_POSTERIOR.
    b: The variant's posterior.
    lift_prior: The lifts to expect if there is one: 5% means that half are under 5%. Or a LiftPrior. Default 5%.
    as_log10: TRUE for the factor's base-10 logarithm, which never overflows. Default FALSE.
    """

def bayes_factor_posterior(
    prior_probability: _Values,
    bayes_factor: _Values,
) -> float | Any:
    """The probability of a hypothesis after evidence with that Bayes factor.

    prior_probability: The probability of the hypothesis before the evidence.
    bayes_factor: How many times likelier the evidence is if the hypothesis is true than if false.
    """

def bayes_factor_rate(
    successes: _Values,
    trials: _Values,
    null_rate: _Values,
    prior: _Texts,
    as_log10: bool | _Values | None = False,
) -> float | Any:
    """The Bayes factor for "the rate is as the prior describes" against "the rate is exactly null_rate".

    successes: The count of successes, such as orders or sign-ups.
    trials: The count of trials, such as visitors.
    null_rate: The exact rate that the null hypothesis claims.
    prior: A Beta for the rate if the null is false. Needed, since the answer depends strongly on it.
    as_log10: TRUE for the factor's base-10 logarithm, which never overflows. Default FALSE.
    """

def bayes_factor_t(
    t: _Values,
    n1: _Values,
    n2: _Values | None = None,
    width: _Values | None = 0.707107,
    side: Any = None,
    as_log10: bool | _Values | None = False,
) -> float | Any:
    """The Bayes factor of a t-test, for "there is an effect" against "there is none".

    t: The t statistic, with its sign.
    n1: The size of the sample or of the first group, or the number of pairs.
    n2: The size of the second group. Blank for one sample or for pairs.
    width: The scale of the Cauchy prior on the effect size. Default 0.707.
    side: The sign of t that the effect would give: "greater" or "less". Default: either.
    as_log10: TRUE for the factor's base-10 logarithm, which never overflows. Default FALSE.
    """

def category_shares(
    counts: _Values,
    labels: Any = None,
    level: _Values | None = 0.95,
) -> DataFrame:
    """Each answer's share in one poll or survey, and the probability that it is the commonest.

    counts: How many gave each answer. Counts, not percentages.
    labels: A name for each row. Rows named Total are left out.
    level: The probability inside the interval. Default 95%.
    """

def cutoffs(
    scores: _Values,
    truth: _Values,
    prevalence: _Values | None = None,
    miss_cost: _Values | None = None,
    lower_is_positive: bool | _Values | None = False,
    level: _Values | None = 0.95,
) -> DataFrame:
    """Every cut-off of a score with its sensitivity and specificity, the best one, and the AUC.

    scores: Each person's score or measurement.
    truth: Whether each has the condition: TRUE or FALSE, 1 or 0, yes or no.
    prevalence: The share with the condition where the test will be used. Default: the sample's.
    miss_cost: What a missed case costs, if a false alarm costs 1.
    lower_is_positive: TRUE if a low score points to the condition. Default FALSE.
    level: The probability inside the interval. Default 95%.
    """

def diagnostic_decision(
    probability: _Values,
    miss_cost: _Values,
    sensitivity: Any = None,
    specificity: Any = None,
    test_cost: _Values | None = None,
) -> DataFrame:
    """Whether to act on the chance of a condition, and whether one more test could change that.

    probability: The chance of the condition now, as from DIAGNOSTIC_POSTERIOR.
    miss_cost: What a missed case costs, if a false alarm costs 1.
    sensitivity: That of a further test that could be taken.
    specificity: That of the same test.
    test_cost: What that test costs, if a false alarm costs 1.
    """

def diagnostic_posterior(
    prevalence: Any,
    sensitivity: Any,
    specificity: Any,
    results: Any,
) -> float | Any:
    """The probability of having the condition, after one or more results of a test.

    prevalence: The share who have the condition before testing: a probability or a Beta.
    sensitivity: The chance of a positive with the condition: a probability or a Beta.
    specificity: The chance of a negative without the condition: a probability or a Beta.
    results: One result or several, such as "++-", "PPN", "positive", "neg" or TRUE.
    """

def diagnostic_table(
    prevalence: Any,
    sensitivity: Any,
    specificity: Any,
    population: _Values | None = 10000,
    level: _Values | None = 0.95,
    seed: _Values | None = 0,
) -> DataFrame:
    """What a test does to a population: true and false results, predictive values and likelihood ratios.

    prevalence: The share who have the condition before testing: a probability or a Beta.
    sensitivity: The chance of a positive with the condition: a probability or a Beta.
    specificity: The chance of a negative without the condition: a probability or a Beta.
    population: How many are tested. Default 10,000.
    level: The probability inside the interval. Default 95%.
    seed: A whole number. The same seed repeats the result. Default 0.
    """

def evidence_strength(
    bayes_factor: _Values,
) -> str | Any:
    """Jeffreys' words for the strength of a Bayes factor.

    bayes_factor: How many times likelier the evidence is if the hypothesis is true than if false.
    """

def evidence_trail(
    prior_probability: _Values,
    bayes_factors: _Values,
    labels: Any = None,
) -> DataFrame:
    """How the probability of a hypothesis moves as each piece of evidence arrives.

    prior_probability: The probability of the hypothesis before the evidence.
    bayes_factors: The Bayes factor of each piece of evidence, in order.
    labels: A name for each row. Rows named Total are left out.
    """

def hypothesis_posterior(
    priors: _Values,
    likelihoods: _Values,
) -> NDArray[Any] | Any:
    """The probability of each of several hypotheses after the evidence.

    priors: The probability of each hypothesis beforehand. They must sum to 1.
    likelihoods: The probability, or density, of the evidence if each hypothesis is true.
    """

def prevalence_posterior(
    positives: _Values,
    tested: _Values,
    sensitivity: Any,
    specificity: Any,
    prior: _Texts | None = ...,
) -> Prevalence:
    """The true share who have a condition, from a survey with an imperfect test, as a distribution.

    positives: How many tested positive.
    tested: How many were tested.
    sensitivity: The chance of a positive with the condition: a probability or a Beta.
    specificity: The chance of a negative without the condition: a probability or a Beta.
    prior: What you believed of the prevalence before. Default Beta(1, 1), flat.
    """

def test_accuracy(
    true_positives: _Values,
    false_positives: _Values,
    false_negatives: _Values,
    true_negatives: _Values,
    prevalence: _Values | None = None,
    prior: _Texts | None = ...,
    level: _Values | None = 0.95,
) -> DataFrame:
    """A test's sensitivity, specificity, likelihood ratios and predictive values, from its 2 × 2 table.

    true_positives: How many have the condition and tested positive.
    false_positives: How many do not have it and tested positive.
    false_negatives: How many have it and tested negative.
    true_negatives: How many do not have it and tested negative.
    prevalence: The share with the condition where the test will be used. Default: the sample's.
    prior: On sensitivity and on specificity. Default Beta(0.5, 0.5).
    level: The probability inside the interval. Default 95%.
    """

def acceptance_size(
    limit: _Values,
    probability: _Values | None = 0.95,
    failures: _Values | None = 0,
    prior: _Texts | None = ...,
    lot: _Values | None = None,
) -> float | Any:
    """How many items to inspect, so that finding no more than `failures` shows that the rate is under a limit.

    limit: The rate of failures to stay under, such as 5%.
    probability: How sure you need to be that the rate is under the limit. Default 95%.
    failures: The most failures that the sample may hold and still pass. Default 0.
    prior: For the rate of failures. Default Beta(1, 1), flat. For events per exposure, a Gamma: Gamma(1, 0) is
    flat.
    lot: How many items there are in all, if the claim is about them and not about the process that made them.
    """

def acceptance_test(
    failures: _Values,
    sample: _Values,
    limit: _Values,
    probability: _Values | None = 0.95,
    prior: _Texts | None = ...,
    lot: _Values | None = None,
) -> DataFrame:
    """Does this sample show that the rate of failures is under a limit? Accept, Reject or Sample more.

    failures: The failures that were found.
    sample: How many items were inspected; with a Gamma prior, the exposure.
    limit: The rate of failures to stay under, such as 5%.
    probability: How sure you need to be that the rate is under the limit. Default 95%.
    prior: For the rate of failures. Default Beta(1, 1), flat. For events per exposure, a Gamma: Gamma(1, 0) is
    flat.
    lot: How many items there are in all, if the claim is about them and not about the process that made them.
    """

def past_lifts(
    lifts: _Texts,
    labels: Any = None,
    shipped: bool | _Values | None = None,
    lower_is_better: bool | _Values | None = False,
    level: _Values | None = 0.95,
) -> DataFrame:
    """A table of past tests' claimed and likely lifts, and how much of their claimed gain is real.

    lifts: Every past test, the losers too: its RELATIVE_LIFT, or "Normal(lift, standard error)" from an old report.
    labels: A name for each row. Rows named Total are left out.
    shipped: Yes or no for each test. By default, those that were 95% sure to be better.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    level: The probability inside the interval. Default 95%.
    """

def pooled_events(
    events: _Values,
    exposure: _Values,
    labels: Any = None,
    level: _Values | None = 0.95,
    probability: _Values | None = None,
    lower_is_better: bool | _Values | None = False,
    population: bool | _Values | None = False,
) -> DataFrame:
    """A table of many groups' events per exposure, each pulled towards the population as far as it is uncertain.

    events: Each group's count of events, such as faults, injuries or deaths.
    exposure: Each group's exposure, such as hours; or the events that were expected of it.
    labels: A name for each row. Rows named Total are left out.
    level: The probability inside the interval. Default 95%.
    probability: How sure a verdict of Better or Worse must be, such as 95%. Given this, the table has columns for
    verdicts.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    population: TRUE adds equal-tailed intervals for the population's mean and for a new group. Under five groups
    they are very wide, as so few cannot show how much groups differ.
    """

def pooled_lifts(
    successes_a: _Values,
    trials_a: _Values,
    successes_b: _Values,
    trials_b: _Values,
    labels: Any = None,
    level: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
    probability: _Values | None = None,
) -> DataFrame:
    """A table of one A/B test's lift in each of many segments, with the noise of small segments taken out.

    successes_a: The control's successes in each segment.
    trials_a: The control's trials in each segment.
    successes_b: The variant's successes in each segment.
    trials_b: The variant's trials in each segment.
    labels: A name for each row. Rows named Total are left out.
    level: The probability inside the interval. Default 95%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    probability: How sure a verdict of Better or Worse must be, such as 95%. Given this, the table has columns for
    verdicts.
    """

def pooled_means(
    means: _Values,
    standard_errors: _Values,
    labels: Any = None,
    level: _Values | None = 0.95,
    population: bool | _Values | None = False,
    probability: _Values | None = None,
    lower_is_better: bool | _Values | None = False,
) -> DataFrame:
    """A table of many groups' means, each pulled towards the population as far as it is uncertain.

    means: Each group's observed mean or estimated effect.
    standard_errors: Each mean's standard error: the SD over the square root of the count.
    labels: A name for each row. Rows named Total are left out.
    level: The probability inside the interval. Default 95%.
    population: TRUE adds equal-tailed intervals for the population's mean and for a new group. Under five groups
    they are very wide, as so few cannot show how much groups differ.
    probability: How sure a verdict of Better or Worse must be, such as 95%. Given this, the table has columns for
    verdicts.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    """

def pooled_rates(
    successes: _Values,
    trials: _Values,
    labels: Any = None,
    level: _Values | None = 0.95,
    strength: _Values | None = None,
    probability: _Values | None = None,
    lower_is_better: bool | _Values | None = False,
    population: bool | _Values | None = False,
) -> DataFrame:
    """A table of many groups' rates, each pulled towards the population as far as its own data are thin.

    successes: The count of successes, such as orders or sign-ups.
    trials: The count of trials, such as visitors.
    labels: A name for each row. Rows named Total are left out.
    level: The probability inside the interval. Default 95%.
    strength: How many trials the population is worth to each group. Leave it blank to learn it from the data.
    probability: How sure a verdict of Better or Worse must be, such as 95%. Given this, the table has columns for
    verdicts.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    population: TRUE adds equal-tailed intervals for the population's mean and for a new group. Under five groups
    they are very wide, as so few cannot show how much groups differ.
    """

def ab_sensitivity(
    priors: _Texts,
    a: _Texts,
    b: _Texts,
    probability: _Values | None = 0.95,
    loss_threshold: _Values | None = None,
    lower_is_better: bool | _Values | None = False,
) -> DataFrame:
    """An A/B test under several priors, and whether its conclusion is Stable or Fragile.

    priors: A column of priors to try.
    a: The control's posterior under each prior.
    b: The variant's posterior under each prior.
    probability: How probable the claim must be to hold. Default 95%.
    loss_threshold: The expected loss you can accept, in the metric's units: 0.001 is a tenth of a point.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    """

def prior_sensitivity(
    priors: _Texts,
    posteriors: _Texts,
    threshold: _Values | None = None,
    probability: _Values | None = 0.95,
    level: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
    verdicts: bool | _Values | None = False,
) -> DataFrame:
    """One estimate under several priors, and whether its conclusion is Stable or Fragile.

    priors: A column of priors to try. For a lift, one may be "none".
    posteriors: The posterior that each prior gives on the same data.
    threshold: The claim is that the true value is above this.
    probability: How probable the claim must be to hold. Default 95%.
    level: The probability inside the interval. Default 95%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    verdicts: TRUE adds each verdict as a column of its own, for formulas to test. Default FALSE.
    """

def tipping_prior(
    successes_a: _Values,
    trials_a: _Values,
    successes_b: _Values,
    trials_b: _Values,
    probability: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
) -> Beta:
    """How sceptical you would have to be to doubt the result: the prior at which the leader is just that probable.

    successes_a: The control's successes.
    trials_a: The control's trials.
    successes_b: The variant's successes.
    trials_b: The variant's trials.
    probability: How probable the claim must be to hold. Default 95%.
    lower_is_better: It swaps which arm leads, and so leaves the prior as it is.
    """

def predictive_check(
    successes: _Values,
    trials: _Values,
    prior: _Texts | None = ...,
    runs: _Values | None = None,
    seed: _Values | None = 0,
    labels: Any = None,
    cumulative: bool | _Values | None = None,
    variants: Any = None,
) -> DataFrame:
    """Does one steady rate explain these days? Or, with a column for each variant, one steady lift?

    successes: Each day's successes; for an A/B test, with a column for each variant.
    trials: The trials, laid out like the successes.
    prior: What you believed before the data. Default Beta(1, 1), flat.
    runs: How many data sets to simulate, from 200. Default 4,000, or fewer for more than 5,000 rows.
    seed: A whole number. The same seed repeats the result. Default 0.
    labels: A date or name for each row. Dates put the rows in order. A Total is left out.
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    variants: A name for each variant. One named Total is left out.
    """

def predictive_check_values(
    values: _Values,
    prior: _Texts | None = None,
    runs: _Values | None = None,
    seed: _Values | None = 0,
    labels: Any = None,
) -> DataFrame:
    """Does a Normal distribution fit these values? Compares them with values simulated from the fitted model.

    values: The single observations, such as each order's value. At least four.
    prior: A NormalInvGamma, as for MEAN_POSTERIOR. By default the data speak alone.
    runs: How many data sets to simulate, from 200. Default 4,000, or fewer for more than 5,000 rows.
    seed: A whole number. The same seed repeats the result. Default 0.
    labels: A name for each row. Rows named Total are left out.
    """

def sample_ratio_check(
    trials: _Values,
    shares: _Values | None = None,
    labels: Any = None,
    verdicts: bool | _Values | None = False,
    days: Any = None,
    cumulative: bool | _Values | None = None,
) -> DataFrame:
    """Was traffic split as planned? If not, assignment or tracking is faulty and the test may mislead.

    trials: Each variant's visitors; or a row for each day and a column for each variant.
    shares: The planned share of each variant, such as 90% and 10%, or 2 and 1; 0 if paused. Default equal.
    labels: A name for each variant. One named Total is left out.
    verdicts: TRUE adds each verdict as a column of its own, for formulas to test. Default FALSE.
    days: A date or name for each row. Dates put the rows in order. A Total is left out.
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    """

def ab_readout(
    successes: _Values,
    trials: _Values,
    labels: Any = None,
    prior: _Texts | None = ...,
    loss_threshold: Any = None,
    level: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
    days: Any = None,
    cumulative: bool | _Values | None = None,
    shares: _Values | None = None,
    days_run: _Values | None = None,
) -> DataFrame:
    """An A/B test of rates in words: a topic and a sentence on each row, to paste into a report.

    successes: Each variant's successes, the control first; or a row for each day and a column for each variant.
    trials: The trials, laid out like the successes.
    labels: A name for each variant. One named Total is left out.
    prior: What you believed before the data. Default Beta(1, 1), flat.
    loss_threshold: A rule from SHIP_RULE; or the expected loss you can accept, in the metric's units: 0.001 is a
    tenth of a point.
    level: The probability inside the interval. Default 95%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    days: A date or name for each row. Dates put the rows in order. A Total is left out.
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    shares: The planned share of each variant, such as 90% and 10%. A mismatch then gets no decision.
    days_run: How many days the test has run. Before the rule's min_days, the decision is Keep testing.
    """

def events_readout(
    events: _Values,
    exposure: _Values,
    prior: _Texts | None = ...,
    baseline: _Values | None = None,
    level: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
    days: Any = None,
    cumulative: bool | _Values | None = None,
    verdicts: bool | _Values | None = False,
) -> DataFrame:
    """One rate of events in words: a topic and a sentence on each row, to paste into a report.

    events: The count of events, or a column of them with a row for each day.
    exposure: How much was watched, such as hours, laid out like the events.
    prior: A Gamma in the same unit; Gamma(1, 0) is flat. Default: Jeffreys', half an event.
    baseline: Events per unit of exposure to compare with, such as a limit.
    level: The probability inside the interval. Default 95%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    days: A date or name for each row. Dates put the rows in order. A Total is left out.
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    verdicts: TRUE adds two rows for formulas to read. Result is Better, Worse, Collect more data, No decision or No
    baseline. Caution is Prior contradicted, Model check failed or None.
    """

def experiment_report(
    data: Any,
    variant: Any,
    metrics: Any,
    rule: _Texts | None = ...,
    trials: Any = None,
    segment: Any = None,
    day: Any = None,
    control: Any = None,
    shares: Any = None,
    cumulative: bool | _Values | None = None,
    user: Any = None,
    where: Any = None,
    more_data: Any = None,
    users: Any = None,
    cap: Any = None,
    full: bool | _Values | None = False,
    summary: Any = None,
) -> DataFrame:
    """A whole test from its export: the decision and why, each metric's lift, pooled segments, and the lift by day.

    data: The export with its headings: a log of events, a row for each user, or rows of counts.
    variant: The heading of the column that says which variant each row had; or a heading for each variant's column.
    metrics: A row for each metric, the goal first: a heading, or the like of event=purchase or mean(rating). Then
    perhaps Lower or Higher, a margin, per, before, "zero", "skip" or a code for blanks, the role Secondary, and the
    heading of an SD.
    rule: The rule, from SHIP_RULE. Default SHIP_RULE().
    trials: The heading of each row's trials, if rows are counts and not users.
    segment: The headings of the columns to break the goal down by, such as country.
    day: The heading of each row's date, or one for each table; or "none".
    control: The control's name. Default: the group called control, baseline or the like, or A, or 0.
    shares: The planned split as text, such as "90/10", the control first; or "any". Default: equal.
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    user: The heading of what was assigned: a person, an account or a store; or "none". Default: one that names a
    person.
    where: Conditions that users or rows must meet, such as country=DE|AT or date>=2026-03-02.
    more_data: A second table with its headings: more rows, or the users' orders or events, to be joined.
    users: Each variant's users as text, such as "5000/5100", if only those who bought have rows.
    cap: The percentile at which amounts are capped, or "none". Default 99.9%.
    full: TRUE for every challenger's segments, and more columns. Default FALSE.
    summary: TRUE for the lines of the templates' Summary page instead of this table. Or rows of a setting and its
    value: metric, value, currency, weekly_users, planned_days, challenger, shares.
    """

def means_readout(
    means: _Values,
    sds: _Values,
    counts: _Values,
    labels: Any = None,
    prior: _Texts | None = None,
    loss_threshold: Any = None,
    level: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
    shares: _Values | None = None,
    days_run: _Values | None = None,
) -> DataFrame:
    """An A/B test of means in words: a topic and a sentence on each row, to paste into a report.

    means: Each variant's average, the control first.
    sds: Each variant's standard deviation, from STDEV.S.
    counts: How many values each variant has.
    labels: A name for each variant. One named Total is left out.
    prior: A NormalInvGamma, such as an earlier result of MEAN_POSTERIOR. Default: none, the data alone.
    loss_threshold: A rule from SHIP_RULE; or the expected loss you can accept, in the metric's units: 0.001 is a
    tenth of a point.
    level: The probability inside the interval. Default 95%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    shares: The planned share of each variant, such as 90% and 10%. A mismatch then gets no decision.
    days_run: How many days the test has run. Before the rule's min_days, the decision is Keep testing.
    """

def mean_readout(
    mean: _Values,
    sd: _Values,
    count: _Values,
    prior: _Texts | None = None,
    baseline: _Values | None = None,
    level: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
    days: Any = None,
    verdicts: bool | _Values | None = False,
) -> DataFrame:
    """One mean in words: a topic and a sentence on each row, to paste into a report. For two, use MEANS_READOUT.

    mean: The average of the values, or a column of them with a row for each day.
    sd: Their standard deviation, from STDEV.S, laid out like the mean.
    count: How many values there are, laid out like the mean.
    prior: A Normal for the mean, or an earlier result of MEAN_POSTERIOR. Default: none, the data alone.
    baseline: A mean to compare with, such as a target.
    level: The probability inside the interval. Default 95%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    days: A date or name for each row. Dates put the rows in order. A Total is left out.
    verdicts: TRUE adds two rows for formulas to read. Result is Better, Worse, Collect more data, No decision or No
    baseline. Caution is Prior contradicted, Model check failed or None.
    """

def rate_readout(
    successes: _Values,
    trials: _Values,
    prior: _Texts | None = ...,
    baseline: _Values | None = None,
    level: _Values | None = 0.95,
    lower_is_better: bool | _Values | None = False,
    days: Any = None,
    cumulative: bool | _Values | None = None,
    verdicts: bool | _Values | None = False,
) -> DataFrame:
    """One rate in words: a topic and a sentence on each row, to paste into a report.

    successes: The count of successes, or a column of them with a row for each day.
    trials: The count of trials, laid out like the successes.
    prior: What you believed before the data. Default Beta(1, 1), flat.
    baseline: A rate to compare with, such as a target.
    level: The probability inside the interval. Default 95%.
    lower_is_better: TRUE when less is better, as for churn or response time. Default FALSE.
    days: A date or name for each row. Dates put the rows in order. A Total is left out.
    cumulative: TRUE if the rows are running totals, FALSE if daily.
    verdicts: TRUE adds two rows for formulas to read. Result is Better, Worse, Collect more data, No decision or No
    baseline. Caution is Prior contradicted, Model check failed or None.
    """

def bayes_version() -> str:
    """The version of bayes_udf that is answering."""

def bayes_why(
    function_name: Any,
    argument1: Any = None,
    argument2: Any = None,
    argument3: Any = None,
    argument4: Any = None,
    argument5: Any = None,
    argument6: Any = None,
    argument7: Any = None,
    argument8: Any = None,
    argument9: Any = None,
    argument10: Any = None,
    argument11: Any = None,
    argument12: Any = None,
    argument13: Any = None,
    argument14: Any = None,
    argument15: Any = None,
    argument16: Any = None,
    argument17: Any = None,
) -> str:
    """The reason that a call gives an error, or empty text if it gives none.

    function_name: The name of the function, in quotes: "HDI".
    argument1: The next argument, just as that function has it.
    argument2: The next argument, just as that function has it.
    argument3: The next argument, just as that function has it.
    argument4: The next argument, just as that function has it.
    argument5: The next argument, just as that function has it.
    argument6: The next argument, just as that function has it.
    argument7: The next argument, just as that function has it.
    argument8: The next argument, just as that function has it.
    argument9: The next argument, just as that function has it.
    argument10: The next argument, just as that function has it.
    argument11: The next argument, just as that function has it.
    argument12: The next argument, just as that function has it.
    argument13: The next argument, just as that function has it.
    argument14: The next argument, just as that function has it.
    argument15: The next argument, just as that function has it.
    argument16: The next argument, just as that function has it.
    argument17: The next argument, just as that function has it.
    """
