"""Boxes: products of up to three steps, found greedily as in MARS (Friedman 1991).

A step is as soft as its place is uncertain. One factor of a box may be a column itself, which
gives a slope that holds only inside the box.
"""

from dataclasses import dataclass, replace
from functools import partial
from math import prod

import numpy as np

from causalkit.learner.model import Leftover, Term, best
from causalkit.learner.smooth import tamed

SHARES = np.array([0.06, 0.2, 0.4, 0.6, 0.8, 0.94])  # the quantiles where steps are first tried
SOFT_WIDTHS = (0.5, 1.2)  # tried beside the sharp step, in standard deviations
DEPTH = 3
FEWEST_ROWS = 8


@dataclass(frozen=True)
class Factor:
    """A step in a column: up (side 1), down (side -1), or else the column itself (side 0)."""

    column: int
    side: int
    price: float
    at: float = 0.0
    width: float = 0.0

    def __call__(self, z: np.ndarray) -> np.ndarray:
        x = z[self.column]
        if not self.side:
            return tamed(x)
        if not self.width:
            return (x > self.at if self.side > 0 else x < self.at).astype(float)
        ramp = ((x - self.at) * (self.side / self.width) + 0.5).clip(0, 1)
        return ramp * ramp * (3 - 2 * ramp)


@dataclass(frozen=True)
class Cuts:
    """Where one column can be cut: midway between each two neighbouring values."""

    order: np.ndarray
    last_below: np.ndarray  # positions in that order
    places: np.ndarray
    price: float

    def totals_below(self, values: np.ndarray) -> np.ndarray:
        return np.cumsum(values[self.order])[self.last_below]


Box = tuple[Factor, ...]


def boxes(start: Leftover, columns: np.ndarray, rival: Leftover | None = None) -> list[Term]:
    """Adds the best box while it pays its price, and gives up if a rival model is out of reach."""
    z = start.z
    cuts = {j: cut for j in columns if len((cut := _cuts(z, j)).places)}
    if not cuts:
        return []
    factors = _first_tries(start, cuts)
    values = np.array([factor(z) for factor in factors])
    values -= np.average(values, axis=1, weights=start.root**2)[:, None]
    parents: list[Box] = [(), *((factor,) for factor in factors)]
    parent_values = np.vstack([np.ones(z.shape[1]), values])
    squares = (values * start.root) ** 2
    sizes = parent_values**2 @ squares.T
    found: list[Box] = []
    rest = start
    while len(found) < np.clip(np.sqrt(z.shape[1]) / 4, 6, 40):
        promise = ((parent_values * rest.pull) @ values.T) ** 2 / (sizes + 1e-3) / rest.noise
        tries = [(step,) for step in _sharpest(rest, cuts)] + _leading(promise, parents, factors)
        box = _best_box(rest, tries, cuts)
        if box is None:
            break
        feature = _features(box, z)
        before, rest = rest, rest.after(feature)[0]
        if rival and len(found) > 2 and before.behind(rival) > 8 * before.behind(rest):
            break
        found.append(box)
        if len(box) < DEPTH:
            parents.append(box)
            parent_values = np.vstack([parent_values, feature])
            sizes = np.vstack([sizes, feature**2 @ squares.T])
    for _ in range(2 if found else 0):
        found = _polished(start, found, cuts)
    return [Term(partial(_features, box), _price(box)) for box in found]


def _cuts(z: np.ndarray, column: int) -> Cuts:
    order = np.argsort(z[column])
    x = z[column, order]
    last = np.flatnonzero(np.diff(x) > 1e-9)
    price = np.log(len(z)) + np.log(np.clip(len(last), 1, 100)) / 2
    return Cuts(order, last, (x[last] + x[last + 1]) / 2, price)


def _first_tries(start: Leftover, cuts: dict[int, Cuts]) -> list[Factor]:
    """Steps at a few quantiles of each column and, if it has several values, the column itself."""
    factors = []
    for j, cut in cuts.items():
        near = np.searchsorted(cut.last_below, SHARES * len(cut.order))
        places = np.unique(cut.places.take(near, mode="clip"))
        factors += [Factor(j, 1, cut.price, at) for at in places]
        factors += [Factor(j, 0, np.log(len(start.z)))] if len(cut.places) > 1 else []
    return list(dict.fromkeys(factors + _sharpest(start, cuts)))


def _sharpest(rest: Leftover, cuts: dict[int, Cuts]) -> list[Factor]:
    """A step where each column's running total of residuals peaks, as it does at a hidden jump."""
    pull = rest.pull
    peaks = {j: cut.places[best(abs(cut.totals_below(pull)))] for j, cut in cuts.items()}
    return [Factor(j, 1, cuts[j].price, at) for j, at in peaks.items()]


def _leading(promise: np.ndarray, parents: list[Box], factors: list[Factor]) -> list[Box]:
    """The most promising parent times factor at each depth, with its steps facing either way."""
    depths = np.array([len(parent) for parent in parents])
    needs_step = [not parent or any(not factor.side for factor in parent) for parent in parents]
    promise = promise * ~np.outer(needs_step, [not factor.side for factor in factors])
    tries: list[Box] = []
    for depth in np.unique(depths):
        scores = promise * (depths == depth)[:, None]
        i, k = divmod(best(scores), len(factors))
        tries += _facings((*parents[i], factors[k])) if depth else [(factors[k],)]
    return tries


def _facings(box: Box) -> list[Box]:
    if not box:
        return [()]
    sides = dict.fromkeys([box[0].side, -box[0].side])
    return [(replace(box[0], side=side), *tail) for side in sides for tail in _facings(box[1:])]


def _best_box(rest: Leftover, tries: list[Box], cuts: dict[int, Cuts]) -> Box | None:
    """The try that gains most for its price, with its steps put right; None if it does not pay."""
    features = np.vstack([_features(box, rest.z) for box in tries])
    roomy = np.count_nonzero(features, axis=1) >= FEWEST_ROWS
    profit = np.where(roomy, rest.gains(features) - [_price(box) for box in tries], -np.inf)
    if profit.max() < -3:
        return None
    (box,) = _polished(rest, [tries[best(profit)]], cuts)
    return box if rest.wary_gain(_features(box, rest.z)[0]) > _price(box) + 1 else None


def _polished(start: Leftover, found: list[Box], cuts: dict[int, Cuts]) -> list[Box]:
    """Fits the boxes' heights, then moves each step in turn to where it fits best."""
    z = start.z
    rest, heights = start.after(np.vstack([_features(box, z) for box in found]))
    residual, noise, polished = rest.residual, rest.noise, []
    for box, height in zip(found, heights, strict=True):
        factors, values = list(box), [factor(z) for factor in box]
        for i, step in enumerate(box):
            if step.side and len(cuts[step.column].places) > 1:
                jump = prod(values[:i] + values[i + 1 :], start=height * start.root)
                target = residual + jump * values[i]
                factors[i] = _placed(step, z, cuts[step.column], jump, target, noise)
                values[i] = factors[i](z)
                residual = target - jump * values[i]
        polished.append(tuple(factors))
    return polished


def _placed(
    step: Factor, z: np.ndarray, cut: Cuts, jump: np.ndarray, target: np.ndarray, noise: float
) -> Factor:
    """The step at the posterior mean of its place, when `target` is `jump` times the step."""
    gain = step.side * cut.totals_below(jump * (jump - 2 * target)) / (2 * noise)
    likely = gain > gain.max() - 25
    places, chance = cut.places[likely], np.exp(gain[likely] - gain.max())
    at = places @ chance / chance.sum()
    doubt = np.sqrt((places - at) ** 2 @ chance / chance.sum()) + 1e-6
    tries = [replace(step, at=at, width=np.hypot(4.5 * doubt, soft)) for soft in (0, *SOFT_WIDTHS)]
    misfit = np.array([np.sum((target - jump * tried(z)) ** 2) for tried in tries]) / (2 * noise)
    misfit[0] -= 0.5  # a soft step has to be plainly better
    return tries[best(misfit[0] - misfit)]


def _features(box: Box, z: np.ndarray) -> np.ndarray:
    return prod((factor(z) for factor in box[1:]), start=box[0](z))[None]


def _price(box: Box) -> float:
    return 0.5 + sum(factor.price for factor in box)
