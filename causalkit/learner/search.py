"""The stages of a fit: propose terms, weigh them, and propose more from what is left."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from causalkit.learner import smooth
from causalkit.learner.boxes import boxes
from causalkit.learner.evidence import (
    Posterior,
    Rungs,
    as_model,
    climb,
    equations,
    leftover,
    posterior,
    sample,
)
from causalkit.learner.model import Leftover, Model, Rows, Term, best
from causalkit.learner.ridges import ridges

OPT = dict(temper=2, sweeps=12, ridge=1, bump=1, box=1, reach=1.0, nb=50, r2=1)


class Search:
    """A fit in progress: the terms on offer, the best model so far, and its predictions."""

    def __init__(self, data: Rows, binary: bool) -> None:
        self.data, self.binary = data, binary
        level = np.average(data.y, weights=data.weight)
        self.predicted = np.full(len(data.y), logit(level) if binary else level)
        self.weigh([], {})

    def weigh(self, terms: Sequence[Term], rungs: Rungs) -> None:
        self.rows = _linearised(self.data, self.predicted) if self.binary else self.data
        self.fit = posterior(equations(terms, self.rows, self.rows.y - self.predicted), rungs)

    def accept(self, fit: Posterior) -> Leftover:
        self.fit = fit
        self.model = as_model(fit.equations, fit.mean)
        self.predicted = self.model(self.data.z)
        return leftover(fit, self.rows)


def _linearised(data: Rows, log_odds: np.ndarray) -> Rows:
    """The least-squares problem of one Newton step for a logit, damped where a row surprises."""
    chance = expit(log_odds)
    curvature = np.maximum(chance * (1 - chance), np.abs(data.y - chance) / 4) + 1e-9
    return Rows(data.z, log_odds + (data.y - chance) / curvature, data.weight * curvature)


def fit_model(data: Rows, binary: bool, thorough: bool) -> Model:
    z = data.z
    d, n = z.shape
    s = Search(data, binary)
    nothing = s.accept(s.fit)
    if not d:
        return s.model
    straight = [*smooth.lines(nothing), smooth.all_lines(d)]
    for _ in range(3 if binary else 1):
        s.weigh(straight, s.fit.rungs)
        linear = s.accept(climb(s.fit, straight))
    linear_rungs = s.fit.rungs
    alone, paired = smooth.column_gains(linear), smooth.pair_gains(linear)
    interest = np.maximum(alone, 0) + np.maximum(paired.max(axis=1) - np.log(d), 0)
    steep = (
        smooth.slopes(s.model, z[:, :1], np.arange(d))[:, 0] ** 2
        * linear.root.dot(linear.root)
        / (2 * linear.noise)
    )
    busy = best(interest + np.minimum(steep, 10 + np.sqrt(steep)), smooth.BUSY)
    knots = int(np.clip(0.65 * n ** (1 / 3), 5, 20))
    curved = smooth.curves(linear, best(alone + np.sqrt(steep), smooth.MOST_CURVES), knots)
    curved += smooth.products(linear, paired, busy)
    terms = straight + curved
    s.weigh(terms, s.fit.rungs)
    rest = s.accept(climb(s.fit, curved + straight))
    slope = smooth.slopes(s.model, z, busy)
    menus = [
        (linear_rungs, boxes(nothing if thorough else linear, busy, 20) if OPT["box"] else []),
        (
            linear_rungs,
            smooth.bumps(z, busy, slope, OPT["nb"], OPT["reach"]) if OPT["bump"] else [],
        ),
    ]
    if OPT["ridge"]:
        menus.append((linear_rungs, ridges(linear, busy, 3)))
    if thorough:
        if OPT["ridge"]:
            menus.append(({}, ridges(nothing, busy, 3)))
        menus.append((s.fit.rungs, boxes(rest, busy, 10) if OPT["box"] else []))
    terms += [term for _, menu in menus for term in menu]
    s.weigh(terms, s.fit.rungs)
    eq = s.fit.equations
    fits = [climb(s.fit, terms[::-1])]
    for base, menu in menus:
        if menu:
            start = posterior(eq, {**base, **dict.fromkeys(menu, 5)})
            fits.append(climb(climb(start, straight + menu), terms))
    if not thorough:
        fit = max(fits, key=lambda f: f.score)
        if OPT["r2"]:
            rest = s.accept(fit)
            more = boxes(rest, busy, 10) + smooth.bumps(
                z, busy, smooth.slopes(s.model, z, busy), OPT["nb"], OPT["reach"]
            )
            terms = [*more, *fit.rungs]
            s.weigh(terms, fit.rungs)
            fit = climb(s.fit, terms)
        for _ in range(3 if binary else 0):
            s.accept(fit)
            s.weigh(list(fit.rungs), fit.rungs)
            fit = climb(s.fit, list(fit.rungs), 1)
        return as_model(fit.equations, fit.mean)
    top = max(f.score for f in fits)
    rng = np.random.default_rng(0)
    chains = [sample(f, OPT["sweeps"], rng) for f in fits if f.score > top - 8 * OPT["temper"]]
    means, scores = map(np.array, zip(*chains, strict=True))
    shares = np.exp((scores - scores.max()) / OPT["temper"])
    return as_model(eq, shares @ means / shares.sum())
