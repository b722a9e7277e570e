"""The plan of a fit: which terms are proposed, and when."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, softmax

from causalkit._progress import progress
from causalkit.learner import smooth
from causalkit.learner.boxes import boxes
from causalkit.learner.bumps import bumps, surfaces
from causalkit.learner.evidence import Rungs, as_model, climb, level_log_odds, posterior, sample
from causalkit.learner.model import Model, Rows, Term, leaders
from causalkit.learner.noise import by_precision, calmed
from causalkit.learner.ridges import ridges
from causalkit.learner.stage import Stage, constant, weigh

BUSY = 10  # columns in which bumps, boxes and ridges are looked for
# Terms are proposed from a sample of at most this size, and then weighed on all the rows.
QUICK_ROWS, THOROUGH_ROWS = 40_000, 100_000
SEARCH_CELLS = 10_000_000
ROUNDS = 3  # of bumps and boxes
WORTH_A_ROUND = 1.15  # the factor by which the last round must have cut the noise
NEWTON_STEPS = 2  # to settle a logit once its terms are chosen
SWEEPS = 10  # of each Gibbs chain
TEMPERATURE = 5.0  # no chain's model is the truth, so their evidence is taken with a pinch of salt
MIDDLE_RUNG = 5

Categories = list[list[int]]


@dataclass(frozen=True)
class Trail:
    """The stages of one search, from the plainest to the last."""

    constant: Stage
    linear: Stage
    curved: Stage
    last: Stage
    busy: np.ndarray


def best_model(data: Rows, categories: Categories, binary: bool) -> Model:
    """The single best model that a quick search finds."""
    some = _searchable(data, binary, QUICK_ROWS)
    stage = _search(some, categories, binary).last
    if some is not data:
        predicted = stage.model(data.z)
        predicted += logit(data.y.mean()) - logit(some.y.mean()) if binary else 0
        rows, start = weigh(data, binary, predicted, stage.offered, stage.fit.rungs)
        stage = Stage(data, binary, rows, climb(start, stage.offered), stage.offered)
    for _ in range(NEWTON_STEPS if binary else 0):
        stage = stage.offer([], sweeps=1)
    return stage.model


def average_model(data: Rows, categories: Categories, nothing: float | None = None) -> Model:
    """An average over many models of several kinds, with noisy rows weighted down.

    It is slower than `best_model`, and better where the signal is faint. If the target may well
    have the one value `nothing` everywhere, as an effect may be zero, that is a model too.
    """
    trail = _search(_searchable(data, False, THOROUGH_ROWS), categories, False)
    if noise := _noise_model(trail.last, categories):
        data = by_precision(data, noise(data.z))
        trail = _search(_searchable(data, False, THOROUGH_ROWS), categories, False)
    calm = calmed(data, trail.last.rest) if trail.last.data is data else data
    if calm is not data:
        trail = _search(calm, categories, False)
    model, log_odds = _average(trail, calm)
    model.coefficients[0] += np.average(data.y - model(data.z), weights=data.weight)  # outliers too
    if nothing is not None:
        belief = expit(log_odds + level_log_odds(data, nothing))
        model.coefficients[:] *= belief
        model.coefficients[0] += (1 - belief) * nothing
    return model


def _average(trail: Trail, data: Rows) -> tuple[Model, float]:
    """Climbs from each menu, samples models around each summit, and weighs the chains.

    The number is the log odds of the highest summit against a constant.
    """
    menus = _menus(trail)
    terms = [*trail.last.offered, *(term for _, menu in menus for term in menu)]
    last = weigh(data, False, trail.last.model(data.z), terms, trail.last.fit.rungs)[1]
    fits = [climb(last, terms[::-1])]
    for kept, menu in menus:
        start = posterior(last.equations, {**kept, **dict.fromkeys(menu, MIDDLE_RUNG)})
        fits.append(climb(climb(start, trail.linear.offered + menu), terms))
    top = max(fit.score for fit in fits)
    floor, log_odds = top - 5 * TEMPERATURE, max(top - posterior(last.equations, {}).score, 0)
    fits, rng = [fit for fit in fits if fit.score > floor], np.random.default_rng(0)
    chains = [sample(fit, SWEEPS, rng) for fit in progress(fits, "Averaging models")]
    means, scores = (np.array(values) for values in zip(*chains, strict=True))
    return as_model(last.equations, softmax(scores / TEMPERATURE) @ means), log_odds


def _search(data: Rows, categories: Categories, binary: bool) -> Trail:
    """Lines; curves and products; bumps; boxes. Each kind works on what the earlier ones left."""
    first = constant(data, binary)
    linear = _linear(first, categories)
    curved, busy = _curved(linear)
    stage, columns, wide = curved, busy, bumps(curved.model, data.z, busy)
    for _ in range(ROUNDS):
        before = stage
        stage = stage.offer_any(surfaces(stage.rest, columns, least_gain=15) + wide)
        stage = stage.offer_any(boxes(stage.rest, columns))
        if before.rest.noise < WORTH_A_ROUND * stage.rest.noise:
            break
        columns, wide = _busy(stage)[0], []
    return Trail(first, linear, curved, stage, busy)


def _linear(first: Stage, categories: Categories) -> Stage:
    d = len(first.data.z)
    stage = first.offer(smooth.lines(first.rest) + smooth.pooled_lines(d, categories), sweeps=3)
    missed = smooth.lines(stage.rest, np.log(d) + 1) if d > smooth.MOST_SINGLES else []
    return stage.offer(missed + stage.offered) if missed or stage.binary else stage


def _curved(linear: Stage) -> tuple[Stage, np.ndarray]:
    """The stage with curves and products, and the busy columns."""
    busy, promise, paired = _busy(linear)
    new = smooth.curves(linear.data.z, promise) + smooth.products(paired, busy)
    return linear.offer(new + linear.offered, sweeps=3), busy


def _busy(stage: Stage) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns with most going on; and the promise of each curve and of each product."""
    rest, z = stage.rest, stage.data.z
    alone, paired = smooth.column_gains(rest), smooth.product_gains(rest, smooth.tamed(z))
    slopes = stage.model(np.eye(len(z))) - stage.model(np.zeros((len(z), 1)))
    steepness = np.abs(slopes) * np.sqrt(np.sum(rest.root**2) / (2 * rest.noise))
    bent = np.maximum(alone, 0) + np.maximum(paired.max(axis=1) - np.log(len(z)), 0)
    if len(z) > BUSY:  # a column that acts only jointly with others still shows in the spread
        bent += smooth.column_gains(_spread(stage).rest).clip(0, 20)
    busy = leaders(bent + np.minimum(steepness**2, 10 + steepness), BUSY)
    return busy, alone + np.minimum(steepness, 5), paired


def _menus(trail: Trail) -> list[tuple[Rungs, list[Term]]]:
    """Other accounts of the data: terms to keep, and new ones to start from.

    Curves that came first can mimic a box or a ridge well enough to hide it from a greedy search.
    """
    nothing, linear, busy = trail.constant.rest, trail.linear.rest, trail.busy
    lines = trail.linear.fit.rungs
    menus: list[tuple[Rungs, list[Term]]] = [
        ({}, boxes(nothing, busy, rival=trail.curved.rest)),
        ({}, bumps(trail.last.model, nothing.z, busy)),
        (lines, surfaces(linear, busy, least_gain=8)),
        ({}, ridges(nothing, busy)),
        (lines, ridges(linear, busy) if lines else []),
    ]
    return [(kept, menu) for kept, menu in menus if menu]


def _noise_model(stage: Stage, categories: Categories) -> Model | None:
    """A smooth fit to the residual's size, if that plainly depends on the columns."""
    first = _spread(stage)
    if smooth.column_gains(first.rest).max() < 10:
        return None
    return _curved(_linear(first, categories))[0].model


def _spread(stage: Stage) -> Stage:
    """The first stage of a fit to the size of this stage's residual."""
    size = np.abs(stage.rest.residual) / np.sqrt(stage.rest.noise)
    return constant(Rows(stage.data.z, size, stage.data.weight), binary=False)


def _searchable(data: Rows, binary: bool, most: int) -> Rows:
    """All the rows or, if they are many, a sample that favours heavy rows and the rarer class."""
    d, n = data.z.shape
    most = min(most, SEARCH_CELLS // d)
    if n <= most:
        return data
    worth = np.abs(data.y - data.y.mean()) if binary else data.weight
    kept = np.sort(leaders(worth / np.random.default_rng(0).random(n), most))
    return Rows(data.z[:, kept], data.y[kept], data.weight[kept] / data.weight[kept].mean())
