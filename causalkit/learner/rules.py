"""Propose rules: products of up to three steps, found greedily as in MARS (Friedman 1991).

A rule such as (x1 > a) * (x2 < b) is like a leaf of a tree. Each step is smoothed as much as its
threshold is uncertain. One factor of a rule may be a column itself, which gives a slope that holds
only where the other factors are on.
"""

from dataclasses import dataclass, replace
from functools import partial
from math import prod

import numpy as np

from causalkit.learner.model import Residuals, Term, argmax
from causalkit.learner.scaling import soft_clip

# Steps are first tried at these quantiles. A few will do, since the best is then moved freely.
QUANTILES = np.array([0.06, 0.2, 0.4, 0.6, 0.8, 0.94])
STEP_WIDTHS = (0, 0.5, 1.2)  # in standard deviations: a jump, a steep rise and a gradual one
MAX_DEPTH = 3  # each further factor halves a rule's rows and multiplies the rules to try
MIN_ROWS = 8  # a rule on fewer rows cannot be told from a few outliers


@dataclass(frozen=True)
class Factor:
    """A step up (side 1) or down (side -1) in a column, or else the column itself (side 0)."""

    column: int
    side: int
    penalty: float
    threshold: float = 0.0
    width: float = 0.0

    def __call__(self, z: np.ndarray) -> np.ndarray:
        x = z[self.column]
        if not self.side:
            return soft_clip(x)
        if not self.width:
            return (x > self.threshold if self.side > 0 else x < self.threshold).astype(float)
        ramp = ((x - self.threshold) * (self.side / self.width) + 0.5).clip(0, 1)
        return ramp * ramp * (3 - 2 * ramp)  # the "smoothstep" cubic


@dataclass(frozen=True)
class Splits:
    """The thresholds at which one column can be split: midway between neighbouring values."""

    order: np.ndarray  # sorts the rows by this column
    last_below: np.ndarray  # for each threshold, the last position in that order that is below it
    thresholds: np.ndarray
    penalty: float

    def sums_below(self, values: np.ndarray) -> np.ndarray:
        """Return, for each threshold, the sum of the values over the rows below it."""
        return np.cumsum(values[self.order])[self.last_below]


Rule = tuple[Factor, ...]


def rule_terms(start: Residuals, columns: np.ndarray, rival: Residuals | None = None) -> list[Term]:
    """Add the best rule for as long as its gain exceeds its penalty.

    A new rule is a "parent" times one more factor, and each rule that is found becomes a parent.
    If the residuals of a `rival` model are given, stop once rules are unlikely to catch up with it.
    """
    z = start.z
    splits = {j: own for j in columns if len((own := _splits(z, j)).thresholds)}
    if not splits:
        return []
    factors = _starting_factors(start, splits)
    values = np.array([factor(z) for factor in factors])
    values -= np.average(values, axis=1, weights=start.sqrt_weight**2)[:, None]
    parents: list[Rule] = [(), *((factor,) for factor in factors)]
    parent_values = np.vstack([np.ones(z.shape[1]), values])
    squares = (values * start.sqrt_weight) ** 2
    sums_of_squares = parent_values**2 @ squares.T  # of each parent times each factor
    max_rules = np.clip(np.sqrt(z.shape[1]) / 4, 6, 40)  # more rows support more; 40 bounds time
    rules: list[Rule] = []
    residuals = start
    while len(rules) < max_rules:
        scores = (parent_values * residuals.scores) @ values.T
        chi2 = scores**2 / (sums_of_squares + 1e-3) / residuals.variance
        candidates: list[Rule] = [(step,) for step in _cusum_steps(residuals, splits)]
        candidates += _best_products(chi2, parents, factors)
        rule = _best_rule(residuals, candidates, splits)
        if rule is None:
            break
        feature = _features(rule, z)
        before, residuals = residuals, residuals.regress_on(feature)[0]
        # Gains fall from rule to rule, so a lead of eight times this one's is out of reach.
        if rival and len(rules) > 2 and before.gain_to(rival) > 8 * before.gain_to(residuals):
            break
        rules.append(rule)
        if len(rule) < MAX_DEPTH:
            parents.append(rule)
            parent_values = np.vstack([parent_values, feature])
            sums_of_squares = np.vstack([sums_of_squares, feature**2 @ squares.T])
    for _ in range(2 if rules else 0):  # the early rules were placed without the later ones
        rules = _backfit(start, rules, splits)
    return [Term(partial(_features, rule), _penalty(rule)) for rule in rules]


def _splits(z: np.ndarray, column: int) -> Splits:
    order = np.argsort(z[column])
    x = z[column, order]
    last = np.flatnonzero(np.diff(x) > 1e-9)  # closer values differ by rounding alone
    # A step pays for the choice of column and of threshold. Nearby thresholds give nearly the same
    # step, so they count as at most ten separate choices.
    penalty = np.log(len(z)) + np.log(np.clip(len(last), 1, 100)) / 2
    return Splits(order, last, (x[last] + x[last + 1]) / 2, penalty)


def _starting_factors(start: Residuals, splits: dict[int, Splits]) -> list[Factor]:
    """Return a few steps in each column and, unless it is a dummy, the column itself."""
    factors = []
    for j, own in splits.items():
        nearest = np.searchsorted(own.last_below, QUANTILES * len(own.order))
        thresholds = np.unique(own.thresholds.take(nearest, mode="clip"))
        factors += [Factor(j, 1, own.penalty, threshold) for threshold in thresholds]
        factors += [Factor(j, 0, np.log(len(start.z)))] if len(own.thresholds) > 1 else []
    return list(dict.fromkeys(factors + _cusum_steps(start, splits)))


def _cusum_steps(residuals: Residuals, splits: dict[int, Splits]) -> list[Factor]:
    """Return a step in each column where the cumulative sum of residuals peaks, as at a jump."""
    scores = residuals.scores
    return [
        Factor(j, 1, own.penalty, own.thresholds[argmax(abs(own.sums_below(scores)))])
        for j, own in splits.items()
    ]


def _best_products(chi2: np.ndarray, parents: list[Rule], factors: list[Factor]) -> list[Rule]:
    """Return the best parent times factor of each depth, with its steps facing either way."""
    depths = np.array([len(parent) for parent in parents])
    # Lines and products of columns are proposed elsewhere, so a column can only join steps.
    needs_step = [not parent or any(not factor.side for factor in parent) for parent in parents]
    chi2 = chi2 * ~np.outer(needs_step, [not factor.side for factor in factors])
    candidates: list[Rule] = []
    for depth in np.unique(depths):
        i, k = divmod(argmax(chi2 * (depths == depth)[:, None]), len(factors))
        candidates += _orientations((*parents[i], factors[k])) if depth else [(factors[k],)]
    return candidates


def _orientations(rule: Rule) -> list[Rule]:
    """Return the rule with its steps facing up or down, in every combination."""
    if not rule:
        return [()]
    first, tails = rule[0], _orientations(rule[1:])
    sides = dict.fromkeys([first.side, -first.side])
    return [(replace(first, side=side), *tail) for side in sides for tail in tails]


def _best_rule(
    residuals: Residuals, candidates: list[Rule], splits: dict[int, Splits]
) -> Rule | None:
    """Return the candidate that gains most over its penalty, with its thresholds tuned, or None."""
    features = np.vstack([_features(rule, residuals.z) for rule in candidates])
    net_gains = residuals.gains(features) - [_penalty(rule) for rule in candidates]
    net_gains[np.count_nonzero(features, axis=1) < MIN_ROWS] = -np.inf
    if net_gains.max() < -3:  # tuning the thresholds can make up for a small shortfall only
        return None
    (rule,) = _backfit(residuals, [candidates[argmax(net_gains)]], splits)
    # The margin of 1 allows for what tuning gains by chance.
    pays = residuals.robust_gain(_features(rule, residuals.z)[0]) > _penalty(rule) + 1
    return rule if pays else None


def _backfit(start: Residuals, rules: list[Rule], splits: dict[int, Splits]) -> list[Rule]:
    """Fit the rules' coefficients, and then move each step in turn to where it fits best."""
    z = start.z
    fitted, coefficients = start.regress_on(np.vstack([_features(rule, z) for rule in rules]))
    residual, variance, tuned = fitted.values, fitted.variance, []
    for rule, coefficient in zip(rules, coefficients, strict=True):
        factors, values = list(rule), [factor(z) for factor in rule]
        for i, step in enumerate(rule):
            if step.side and len(splits[step.column].thresholds) > 1:
                jump = prod(values[:i] + values[i + 1 :], start=coefficient * start.sqrt_weight)
                target = residual + jump * values[i]
                factors[i] = _tuned_step(step, z, splits[step.column], jump, target, variance)
                values[i] = factors[i](z)
                residual = target - jump * values[i]
        tuned.append(tuple(factors))
    return tuned


def _tuned_step(
    step: Factor,
    z: np.ndarray,
    splits: Splits,
    jump: np.ndarray,
    target: np.ndarray,
    variance: float,
) -> Factor:
    """Fit target = jump * step + noise, with the step at the posterior mean of its threshold."""
    log_likelihood = step.side * splits.sums_below(jump * (jump - 2 * target)) / (2 * variance)
    likely = log_likelihood > log_likelihood.max() - 25  # the others have next to no probability
    thresholds = splits.thresholds[likely]
    likelihood = np.exp(log_likelihood[likely] - log_likelihood.max())
    mean = thresholds @ likelihood / likelihood.sum()
    sd = np.sqrt((thresholds - mean) ** 2 @ likelihood / likelihood.sum()) + 1e-6
    # A smoothstep that is 4.5 sd wide is the distribution function of a threshold with that sd.
    steps = [replace(step, threshold=mean, width=np.hypot(4.5 * sd, w)) for w in STEP_WIDTHS]
    loss = np.array([np.sum((target - jump * tried(z)) ** 2) for tried in steps]) / (2 * variance)
    loss[0] -= 0.5  # a wider step has to gain more than a free parameter does by chance
    return steps[argmax(loss[0] - loss)]


def _features(rule: Rule, z: np.ndarray) -> np.ndarray:
    return prod((factor(z) for factor in rule[1:]), start=rule[0](z))[None]


def _penalty(rule: Rule) -> float:
    """Add up the factors' penalties, and 0.5 so that a line wins where both fit equally well."""
    return 0.5 + sum(factor.penalty for factor in rule)
