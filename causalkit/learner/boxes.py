"""Boxes: products of up to three steps, found greedily as in MARS (Friedman 1991).

A step is as soft as its place is uncertain. One factor of a box may be a column itself, which
gives a slope that holds only inside the box.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from causalkit.learner.model import Leftover, Term, best
from causalkit.learner.smooth import tamed

SHARES = np.array([0.04, 0.13, 0.27, 0.42, 0.58, 0.73, 0.87, 0.96])  # where steps are first tried
SOFTNESS = (0.07, 0.15, 0.3)
FEWEST_ROWS = 8


@dataclass(frozen=True)
class Factor:
    """A step in a column: up (side 1), down (side -1), or else the column itself (side 0)."""

    column: int
    side: int
    at: float = 0.0
    width: float = 1e-6
    price: float = 0.0

    def __call__(self, z: np.ndarray) -> np.ndarray:
        if not self.side:
            return tamed(z[self.column])
        return 0.5 + 0.5 * np.tanh((z[self.column] - self.at) * (self.side / self.width))


Box = tuple[Factor, ...]


def boxes(start: Leftover, columns: np.ndarray, most: int) -> list[Term]:
    """Adds the best box while it comes near to paying its price, then polishes them all."""
    z = start.z
    order = {j: np.argsort(z[j], kind="stable") for j in columns}
    factors = [f for j in columns for f in _first_tries(j, z[j, order[j]], len(z))]
    values = np.array([factor(z) for factor in factors])
    values = (values - (values @ start.root**2 / (start.root @ start.root))[:, None]) * start.root
    parents: list[Box] = [(), *((factor,) for factor in factors)]
    table = np.vstack([np.ones(z.shape[1]), values / start.root])
    sizes = table**2 @ (values**2).T
    found: list[Box] = []
    rest = start
    while len(found) < most:
        rough = ((table * rest.residual) @ values.T) ** 2 / (sizes + 1e-3)
        box = _best_box(rest, rough, parents, factors)
        if not box:
            break
        for _ in range(2):
            (box,) = _polished(rest, [box], order)
        feature = _box(box, z)
        if rest.gains(feature)[0] < _price(box) + 1:
            break
        rest = rest.after(feature)[0]
        found.append(box)
        if len(box) < 3:
            parents.append(box)
            table = np.vstack([table, feature])
            sizes = np.vstack([sizes, feature**2 @ (values**2).T])
    for _ in range(2 if len(found) > 1 else 0):
        found = _polished(start, found, order)
    return [Term(partial(_box, box), _price(box)) for box in found]


def _first_tries(column: int, x: np.ndarray, d: int) -> list[Factor]:
    """Steps at a few quantiles of a sorted column and, if it has several values, the column."""
    gaps = np.flatnonzero(np.diff(x) > 1e-9)
    if not len(gaps):
        return []
    price = np.log(d) + 0.5 * np.log(min(len(gaps), 100))
    below = gaps[np.unique(np.searchsorted(gaps, SHARES * len(x)).clip(max=len(gaps) - 1))]
    steps = [Factor(column, 1, (x[i] + x[i + 1]) / 2, price=price) for i in below]
    return [*steps, Factor(column, 0, price=np.log(d))] if len(gaps) > 1 else steps


def _best_box(rest: Leftover, rough: np.ndarray, parents: list[Box], factors: list[Factor]) -> Box:
    """The best of the leading candidates of each depth, with their steps facing either way."""
    depths = np.array([len(parent) for parent in parents])
    sloped = np.array([any(not f.side for f in parent) for parent in parents])
    is_line = np.array([not factor.side for factor in factors])
    rough = rough * ~np.outer(sloped | (depths == 0), is_line)
    tries: list[Box] = []
    for depth in np.unique(depths):
        scores = (rough * (depths == depth)[:, None]).astype(np.float32)
        i, k = np.unravel_index(scores.argmax(), scores.shape)
        if scores[i, k] > 0:
            box = (*parents[i], factors[k])
            tries += _facings(box) if depth else [box]
    if not tries:
        return ()
    features = np.vstack([_box(box, rest.z) for box in tries])
    roomy = np.count_nonzero(np.abs(features) > 0.25, axis=1) >= FEWEST_ROWS
    worth = rest.gains(features) - [_price(box) for box in tries]
    (winner,) = best(np.where(roomy, worth, -np.inf), 1)
    return tries[winner] if roomy[winner] and worth[winner] > -3 else ()


def _facings(box: Box) -> list[Box]:
    if not box:
        return [()]
    sides = dict.fromkeys([box[0].side, -box[0].side])
    return [(replace(box[0], side=side), *tail) for side in sides for tail in _facings(box[1:])]


def _polished(start: Leftover, found: list[Box], order: dict[int, np.ndarray]) -> list[Box]:
    """Fits the boxes' heights, then moves each step to where it fits best."""
    z = start.z
    rest, heights = start.after(np.vstack([_box(box, z) for box in found]))
    residual, polished = rest.residual, []
    for box, height in zip(found, heights, strict=True):
        factors, values = list(box), [factor(z) for factor in box]
        for i, factor in enumerate(box):
            if factor.side:
                jump = height * start.root * np.prod(values[:i] + values[i + 1 :], axis=0)
                target = residual + jump * values[i]
                factors[i] = _placed(factor, z, order[factor.column], jump, target, rest.noise)
                values[i] = factors[i](z)
                residual = target - jump * values[i]
        polished.append(tuple(factors))
    return polished


def _placed(
    step: Factor,
    z: np.ndarray,
    order: np.ndarray,
    jump: np.ndarray,
    target: np.ndarray,
    noise: float,
) -> Factor:
    """The step at the posterior mean of its place, when `target` is `jump` times the step."""
    x = z[step.column, order]
    gaps = np.flatnonzero(np.diff(x) > 1e-9)
    if len(gaps) == 1:
        return step
    fit = step.side * np.cumsum((jump * (jump - 2 * target))[order])[gaps] / (2 * noise)
    chance = np.exp(np.maximum(fit - fit.max(), -60))
    chance /= chance.sum()
    places = (x[gaps] + x[gaps + 1]) / 2
    at = chance @ places
    doubt = np.sqrt(chance @ (places - at) ** 2) + 1e-6
    tries = [replace(step, at=at, width=np.hypot(doubt, soft)) for soft in (0, *SOFTNESS)]
    misfit = np.array([np.sum((target - jump * step(z)) ** 2) for step in tries]) / (2 * noise)
    return tries[best(misfit[0] - misfit - [0, 0.5, 0.5, 0.5], 1)[0]]


def _box(box: Box, z: np.ndarray) -> np.ndarray:
    return np.prod([factor(z) for factor in box], axis=0)[None]


def _price(box: Box) -> float:
    return 0.5 + sum(factor.price for factor in box)
