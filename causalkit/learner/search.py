"""The plan of a fit: which terms are proposed, and when."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit, softmax

from causalkit.learner import smooth
from causalkit.learner.boxes import boxes
from causalkit.learner.bumps import bumps, surfaces
from causalkit.learner.evidence import Rungs, as_model, climb, posterior, sample
from causalkit.learner.model import Model, Rows, Term, leaders
from causalkit.learner.ridges import ridges
from causalkit.learner.stage import Stage, constant, weigh
from causalkit.progress import progress

BUSY = 10  # columns in which bumps, boxes and ridges are looked for
SEARCH_ROWS = 100_000  # terms are proposed from at most these, and then weighed on all rows
SEARCH_CELLS = 10_000_000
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
    some = _searchable(data, binary)
    stage = _search(some, categories, binary).last
    if some is not data:
        predicted = stage.model(data.z)
        predicted += logit(data.y.mean()) - logit(some.y.mean()) if binary else 0
        rows, start = weigh(data, binary, predicted, stage.offered, stage.fit.rungs)
        stage = Stage(data, binary, rows, climb(start, stage.offered), stage.offered)
    for _ in range(NEWTON_STEPS if binary else 0):
        stage = stage.offer([], sweeps=1)
    return stage.model


def average_model(data: Rows, categories: Categories) -> Model:
    """An average over many models of several kinds, with noisy rows weighted down.

    It is slower than `best_model`, and better where the signal is faint.
    """
    trail = _search(_searchable(data, False), categories, False)
    if noise := _noise_model(trail.last, categories):
        data = _weighted_by_precision(data, noise(data.z))
        trail = _search(_searchable(data, False), categories, False)
    menus = _menus(trail)
    terms = [*trail.last.offered, *(term for _, menu in menus for term in menu)]
    last = weigh(data, False, trail.last.model(data.z), terms, trail.last.fit.rungs)[1]
    fits = [climb(last, terms[::-1])]
    for kept, menu in menus:
        start = posterior(last.equations, {**kept, **dict.fromkeys(menu, MIDDLE_RUNG)})
        fits.append(climb(climb(start, trail.linear.offered + menu), terms))
    floor = max(fit.score for fit in fits) - 5 * TEMPERATURE
    fits, rng = [fit for fit in fits if fit.score > floor], np.random.default_rng(0)
    chains = [sample(fit, SWEEPS, rng) for fit in progress(fits, "Averaging models")]
    means, scores = (np.array(values) for values in zip(*chains, strict=True))
    return as_model(last.equations, softmax(scores / TEMPERATURE) @ means)


def _search(data: Rows, categories: Categories, binary: bool) -> Trail:
    """Lines; curves and products; bumps; boxes. Each kind works on what the earlier ones left."""
    first = constant(data, binary)
    linear = _linear(first, categories)
    curved, busy = _curved(linear)
    stage = curved
    if new := surfaces(stage.rest, busy, least_gain=15) + bumps(stage.model, data.z, busy):
        stage = stage.offer(new)
    if new := boxes(stage.rest, busy):
        stage = stage.offer(new)
    return Trail(first, linear, curved, stage, busy)


def _linear(first: Stage, categories: Categories) -> Stage:
    d = len(first.data.z)
    stage = first.offer(smooth.lines(first.rest) + smooth.pooled_lines(d, categories), sweeps=3)
    missed = smooth.lines(stage.rest, np.log(d) + 1) if d > smooth.MOST_SINGLES else []
    return stage.offer(missed + stage.offered) if missed or stage.binary else stage


def _curved(linear: Stage) -> tuple[Stage, np.ndarray]:
    """The stage with curves and products, and the busy columns: those with most going on."""
    rest, z = linear.rest, linear.data.z
    alone, paired = smooth.column_gains(rest), smooth.product_gains(rest, smooth.tamed(z))
    slopes = linear.model(np.eye(len(z))) - linear.model(np.zeros((len(z), 1)))
    steepness = np.abs(slopes) * np.sqrt(np.sum(rest.root**2) / (2 * rest.noise))
    bent = np.maximum(alone, 0) + np.maximum(paired.max(axis=1) - np.log(len(z)), 0)
    busy = leaders(bent + np.minimum(steepness**2, 10 + steepness), BUSY)
    new = smooth.curves(z, alone + np.minimum(steepness, 5)) + smooth.products(paired, busy)
    return linear.offer(new + linear.offered, sweeps=3), busy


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
    size = np.abs(stage.rest.residual) / np.sqrt(stage.rest.noise)
    first = constant(Rows(stage.data.z, size, stage.data.weight), False)
    if smooth.column_gains(first.rest).max() < 10:
        return None
    return _curved(_linear(first, categories))[0].model


def _weighted_by_precision(data: Rows, noise: np.ndarray) -> Rows:
    variance = np.maximum(noise, 0) ** 2
    weight = data.weight / (variance + 0.15 * variance.mean() + 1e-6)  # the floor allows for errors
    return Rows(data.z, data.y, weight / weight.mean())


def _searchable(data: Rows, binary: bool) -> Rows:
    """All the rows or, if they are many, a sample that favours heavy rows and the rarer class."""
    d, n = data.z.shape
    most = min(SEARCH_ROWS, SEARCH_CELLS // d)
    if n <= most:
        return data
    worth = np.abs(data.y - data.y.mean()) if binary else data.weight
    kept = np.sort(leaders(worth / np.random.default_rng(0).random(n), most))
    return Rows(data.z[:, kept], data.y[kept], data.weight[kept] / data.weight[kept].mean())
