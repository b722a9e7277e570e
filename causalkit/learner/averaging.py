"""The thorough fit: weight noisy rows down, and then average many models.

Where the signal is faint, the single best model owes much to chance, and a few noisy rows can
pass for a pattern.
"""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from causalkit._progress import progress
from causalkit.learner import evidence, search
from causalkit.learner.model import Data, Model, Residuals, Term
from causalkit.learner.projection import projection_terms
from causalkit.learner.radial import pair_terms, radial_terms
from causalkit.learner.rules import rule_terms
from causalkit.learner.smooth import binned_gains

MAX_SEARCH_ROWS = 100_000  # more than in a quick fit, since a faint shape needs more rows to show
MIN_NOISE_GAIN = 10  # chance gives a column a gain of 0, give or take 2, so this is a real pattern
VARIANCE_FLOOR = 0.15  # times the mean variance; it bounds a weight where the noise model errs
OUTLIER_SDS = 4.0  # normal noise is this far out in one row of 16,000
MIN_PAIR_GAIN = 8  # lower than in a quick fit, since a doubtful term does little harm in an average
START_INDEX = 5  # in the grid of prior variances: large enough that a new term can show its worth
GIBBS_SWEEPS = 10  # few are needed, since each chain starts at a mode and only its mean is used
TEMPERATURE = 5.0  # no chain's model is the truth, so the best one must not take all the weight


def averaged_model(data: Data) -> Model:
    """Return an average of many models of several kinds, with noisy rows weighted down."""
    if not len(data.z):  # no column varies
        return search.intercept_stage(data).model
    found = search.search(search.subsample(data, MAX_SEARCH_ROWS))
    if noise_model := _noise_model(found.final):
        data = _inverse_variance_weighted(data, noise_model(data.z))
        found = search.search(search.subsample(data, MAX_SEARCH_ROWS))
    searched_every_row = found.final.data is data
    robust = _outliers_weighted_down(data, found.final.residuals) if searched_every_row else data
    if robust is not data:
        found = search.search(robust)
    model = _average_over_chains(found, robust)
    # Outliers must not shape the fit, but they do belong in its mean.
    model.coefficients[0] += np.average(data.y - model(data.z), weights=data.weight)
    return model


def _average_over_chains(found: search.Search, data: Data) -> Model:
    """Find a mode from each of several starts, run a Gibbs chain from each mode, and average.

    A chain's weight is proportional to exp(mean log probability / TEMPERATURE).
    """
    final, starts = found.final, _other_starts(found)
    terms = [*final.candidates, *(term for _, new in starts for term in new)]
    fit = search.solve(data, final.model(data.z), terms, final.fit.selection)[1]
    modes = [evidence.maximise(fit, terms[::-1])]
    for kept, new in starts:
        start = evidence.posterior(fit.equations, {**kept, **dict.fromkeys(new, START_INDEX)})
        among_its_own = evidence.maximise(start, found.linear.candidates + new)
        modes.append(evidence.maximise(among_its_own, terms))
    # A mode below this would get under 1% of the best one's weight, so it is not worth a chain.
    floor = max(mode.log_probability for mode in modes) - 5 * TEMPERATURE
    modes = [mode for mode in modes if mode.log_probability > floor]
    rng = np.random.default_rng(0)
    chains = [
        evidence.gibbs_sample(mode, GIBBS_SWEEPS, rng)
        for mode in progress(modes, "Averaging models")
    ]
    means, log_probabilities = (np.array(values) for values in zip(*chains, strict=True))
    return evidence.as_model(fit.equations, softmax(log_probabilities / TEMPERATURE) @ means)


def _other_starts(found: search.Search) -> list[tuple[evidence.Selection, list[Term]]]:
    """Return other models to start from, each as the terms to keep and the new terms to add.

    Splines that came first can mimic a rule or a projection well enough to hide it from a greedy
    search. So each start gives one kind of term the first try, alone or after the lines.
    """
    centred, after_lines = found.intercept.residuals, found.linear.residuals
    lines, columns = found.linear.fit.selection, found.columns
    starts: list[tuple[evidence.Selection, list[Term]]] = [
        ({}, rule_terms(centred, columns, rival=found.smooth.residuals)),
        ({}, radial_terms(found.final.model, centred.z, columns)),
        (lines, pair_terms(after_lines, columns, MIN_PAIR_GAIN)),
        ({}, projection_terms(centred, columns)),
        (lines, projection_terms(after_lines, columns) if lines else []),
    ]
    return [(kept, new) for kept, new in starts if new]


def _noise_model(stage: search.Stage) -> Model | None:
    """Return a smooth fit to the size of the residuals, if that plainly depends on the columns."""
    intercept = search.noise_stage(stage)
    if binned_gains(intercept.residuals).max() < MIN_NOISE_GAIN:
        return None
    return search.smooth_stage(search.linear_stage(intercept))[0].model


def _inverse_variance_weighted(data: Data, noise_size: np.ndarray) -> Data:
    variance = np.maximum(noise_size, 0) ** 2
    return _reweighted(data, 1 / (variance + VARIANCE_FLOOR * variance.mean() + 1e-6))


def _outliers_weighted_down(data: Data, residuals: Residuals) -> Data:
    """Weight the few worst outliers down, until they no longer stand out.

    A row is judged by its leave-one-out residual, e / (1 - leverage), since an outlier at the edge
    of the data draws the fit towards itself.
    """
    leverage = np.sum(residuals.basis**2, axis=0)
    size = np.abs(residuals.values) / np.maximum(1 - leverage, 1e-6)
    # So few rows are touched that the rare ones of a 0/1 target are not taken for outliers.
    max_outliers = int(np.sqrt(len(size)) / 5)
    limit = max(OUTLIER_SDS * np.sqrt(residuals.variance), np.sort(size)[-1 - max_outliers])
    if size.max() <= limit:
        return data
    return _reweighted(data, (limit / np.maximum(size, limit)) ** 2)


def _reweighted(data: Data, factor: np.ndarray) -> Data:
    weight = data.weight * factor
    return replace(data, weight=weight / weight.mean())
