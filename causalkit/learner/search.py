"""Search for the best model in stages. Each stage proposes terms for what the last one left."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from causalkit.learner import evidence, smooth
from causalkit.learner.model import Data, Model, Residuals, Term, design, top_k
from causalkit.learner.radial import pair_terms, radial_terms
from causalkit.learner.rules import rule_terms
from causalkit.learner.scaling import soft_clip

# Proposing terms takes far longer than estimating their coefficients. So terms are proposed from a
# sample of at most this many rows and cells, and then selected on all the rows.
MAX_SEARCH_ROWS = 40_000
MAX_SEARCH_CELLS = 10_000_000
SCREENED_COLUMNS = 10  # interactions are sought among these only, as their number grows so fast
MAX_ROUNDS = 3  # of radial terms and rules; removing a strong pattern can uncover a weaker one
MIN_VARIANCE_RATIO = 1.15  # a round that cuts the noise by less has uncovered too little to go on
MIN_PAIR_GAIN = 15  # a pair of columns gains about 4.5 by chance, and is the best of up to 45
NEWTON_STEPS = 2  # to finish a logit; few are needed, since every stage has taken one already


@dataclass(frozen=True)
class Stage:
    """The best model among the candidate terms that have been proposed so far."""

    data: Data
    working: Data  # the least-squares problem that was solved: the data itself, unless binary
    fit: evidence.Posterior
    candidates: list[Term]

    @cached_property
    def model(self) -> Model:
        return evidence.as_model(self.fit.equations, self.fit.mean)

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.model(self.data.z)

    @cached_property
    def residuals(self) -> Residuals:
        fit, eq, sqrt_weight = self.fit, self.fit.equations, np.sqrt(self.working.weight)
        features = design(list(fit.selection), self.data.z)[1:]
        features -= eq.means[fit.active, None]
        features *= sqrt_weight
        basis = np.empty((1 + len(features), len(sqrt_weight)))
        basis[0] = sqrt_weight / np.linalg.norm(sqrt_weight)
        np.matmul(fit.whiten / eq.lengths[fit.active], features, out=basis[1:])
        values = sqrt_weight * (self.working.y - self.predicted)
        return Residuals(self.data.z, sqrt_weight, values, basis, eq.effective_n)

    def refit(self, new: Sequence[Term], sweeps: int = 2) -> "Stage":
        """Return the next stage, in which the new terms compete with those in the model."""
        terms = list(dict.fromkeys([*new, *self.fit.selection]))
        working, start = solve(self.data, self.predicted, terms, self.fit.selection)
        candidates = list(dict.fromkeys([*self.candidates, *new]))
        return Stage(self.data, working, evidence.maximise(start, terms, sweeps), candidates)


@dataclass(frozen=True)
class Search:
    """The stages of one search, and the columns that it screened for interactions."""

    intercept: Stage
    linear: Stage
    smooth: Stage
    final: Stage
    columns: np.ndarray


def best_model(data: Data) -> Model:
    """Return the single best model that a greedy search finds."""
    if not len(data.z):  # no column varies
        return intercept_stage(data).model
    sample = subsample(data, MAX_SEARCH_ROWS)
    stage = search(sample).final
    if sample is not data:
        predicted = stage.model(data.z)
        if data.binary:  # the sample favours the rarer class, which shifts the intercept
            predicted += logit(data.y.mean()) - logit(sample.y.mean())
        working, start = solve(data, predicted, stage.candidates, stage.fit.selection)
        stage = Stage(data, working, evidence.maximise(start, stage.candidates), stage.candidates)
    for _ in range(NEWTON_STEPS if data.binary else 0):
        stage = stage.refit([], sweeps=1)
    return stage.model


def search(data: Data) -> Search:
    """Propose lines, then splines and products, and then radial terms and rules in rounds."""
    intercept = intercept_stage(data)
    linear = linear_stage(intercept)
    curved, screened = smooth_stage(linear)
    stage, columns, radial = curved, screened, radial_terms(curved.model, data.z, screened)
    for _ in range(MAX_ROUNDS):
        before = stage
        if new := pair_terms(stage.residuals, columns, MIN_PAIR_GAIN) + radial:
            stage = stage.refit(new)
        if new := rule_terms(stage.residuals, columns):
            stage = stage.refit(new)
        if before.residuals.variance < MIN_VARIANCE_RATIO * stage.residuals.variance:
            break
        columns, radial = _screen_columns(stage)[0], []
    return Search(intercept, linear, curved, stage, screened)


def intercept_stage(data: Data) -> Stage:
    """Return the first stage, which has no terms."""
    mean = np.average(data.y, weights=data.weight)
    predicted = np.full(len(data.y), logit(mean) if data.binary else mean)
    return Stage(data, *solve(data, predicted, [], {}), candidates=[])


def linear_stage(intercept: Stage) -> Stage:
    """Add linear terms."""
    data, d = intercept.data, len(intercept.data.z)
    lines = smooth.line_terms(intercept.residuals) + smooth.pooled_terms(d, data.categories)
    stage = intercept.refit(lines, sweeps=3)
    # In a wide table, a column may stand out only once the stronger ones are in the model.
    missed = smooth.line_terms(stage.residuals, np.log(d) + 1) if d > smooth.MAX_TERMS else []
    return stage.refit(missed + stage.candidates) if missed or data.binary else stage


def smooth_stage(linear: Stage) -> tuple[Stage, np.ndarray]:
    """Add splines and products. Return that stage, and the columns screened for interactions."""
    columns, spline_gains, product_gains = _screen_columns(linear)
    new = smooth.spline_terms(linear.data.z, spline_gains)
    new += smooth.product_terms(product_gains, columns)
    return linear.refit(new + linear.candidates, sweeps=3), columns


def noise_stage(stage: Stage) -> Stage:
    """Return the first stage of a fit to the absolute size of this stage's residuals."""
    size = np.abs(stage.residuals.values) / np.sqrt(stage.residuals.variance)
    return intercept_stage(replace(stage.data, y=size, binary=False))


def _screen_columns(stage: Stage) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the columns likeliest to interact, and rough gains for each spline and product.

    A column counts for the pattern that it shows in the residuals, and for its slope, because a
    column that matters at all is likelier to bend or interact. Slopes and signs of uneven noise
    are only hints, so their part is capped, and they cannot crowd out a plain pattern.
    """
    residuals, z, d = stage.residuals, stage.data.z, len(stage.data.z)
    alone = smooth.binned_gains(residuals)
    paired = smooth.product_gains(residuals, soft_clip(z))
    slopes = stage.model(np.eye(d)) - stage.model(np.zeros((d, 1)))
    total_weight = np.sum(residuals.sqrt_weight**2)
    root_gain = np.abs(slopes) * np.sqrt(total_weight / (2 * residuals.variance))  # of each slope
    nonlinear = np.maximum(alone, 0) + np.maximum(paired.max(axis=1) - np.log(d), 0)
    if d > SCREENED_COLUMNS:  # a column that acts only jointly with others still shows in the noise
        nonlinear += smooth.binned_gains(noise_stage(stage).residuals).clip(0, 20)
    columns = top_k(nonlinear + np.minimum(root_gain**2, 10 + root_gain), SCREENED_COLUMNS)
    return columns, alone + np.minimum(root_gain, 5), paired


def solve(
    data: Data, predicted: np.ndarray, terms: Sequence[Term], selection: evidence.Selection
) -> tuple[Data, evidence.Posterior]:
    """Set up least squares around an earlier prediction, and solve it for the selected terms."""
    working = _working_response(data, predicted) if data.binary else data
    equations = evidence.normal_equations(terms, working, working.y - predicted)
    return working, evidence.posterior(equations, selection)


def _working_response(data: Data, log_odds: np.ndarray) -> Data:
    """Return a step of iteratively reweighted least squares, which is how a logit is fitted.

    The target is log_odds + (y - p) / w and the weight is w = p (1 - p). Here w is raised where
    needed to keep the target within 4 of the log odds, so that no step overshoots.
    """
    p = expit(log_odds)
    w = np.maximum(p * (1 - p), np.abs(data.y - p) / 4) + 1e-9
    return replace(data, y=log_odds + (data.y - p) / w, weight=data.weight * w, binary=False)


def subsample(data: Data, max_rows: int) -> Data:
    """Return the data or, if it is large, a sample that favours heavy rows and the rarer class.

    This is priority sampling: it keeps the rows with the largest importance / uniform draw.
    """
    d, n = data.z.shape
    max_rows = min(max_rows, MAX_SEARCH_CELLS // d)
    if n <= max_rows:
        return data
    importance = np.abs(data.y - data.y.mean()) if data.binary else data.weight
    kept = np.sort(top_k(importance / np.random.default_rng(0).random(n), max_rows))
    weight = data.weight[kept] / data.weight[kept].mean()
    return replace(data, z=data.z[:, kept], y=data.y[kept], weight=weight)
