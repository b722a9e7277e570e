"""The terms of a flexible regression: curves of one variable, and products of several."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, islice, product

import numpy as np

from causalkit._independence.variables import Variable, indicators, squash

HIGHEST_DEGREE = 14
LEVELS_PER_DEGREE = 6
POWERS = {0: 1, 1: 2, 4: 3}  # the shapes that are powers of z; the others are waves

Recipe = tuple[tuple[int, int], ...]  # for each factor, which variable and which of its shapes


def curve(z: Variable, pieces: int) -> np.ndarray:
    """A category's indicators, or a number's cubic B-splines.

    The knots are quantiles, closer together in the tails, where the values lie far apart.
    """
    from scipy.interpolate import BSpline  # slow to import

    if z.levels:
        return indicators(z.values, z.levels - 1)
    if len(z.distinct) < 3 or pieces < 1:
        return z.values[None]
    shares = (1 - np.cos(np.linspace(0, np.pi, pieces + 1))) / 2
    knots = np.unique(z.distinct[(shares * (len(z.distinct) - 1) + 0.4).astype(int)])
    padded = np.concatenate([knots[[0, 0, 0]], knots, knots[[-1, -1, -1]]])
    return BSpline.design_matrix(z.values, padded, 3, extrapolate=True).T.toarray(order="C")


def with_products(
    curves: list[np.ndarray], loose: list[Variable], grouped: list[Variable], most: int
) -> np.ndarray:
    """The curves, followed by up to `most` products of shapes of the variables, simplest first.

    Products of `grouped` variables alone are left out, since group means stand for them.
    """
    variables = loose + grouped
    recipes = _simplest(tuple(z.levels for z in variables), len(loose), max(most, 0))
    shapes = {(i, k): _shape(variables[i], k) for i, k in set().union(*recipes)}
    start = sum(map(len, curves))
    terms = np.empty((start + len(recipes), len(loose[0].values)))
    np.concatenate(curves, out=terms[:start])
    for term, (first, second, *others) in zip(terms[start:], recipes, strict=True):
        np.multiply(shapes[first], shapes[second], out=term)
        for factor in others:
            term *= shapes[factor]
    return terms


def _shape(z: Variable, k: int) -> np.ndarray:
    """A level's indicator; or a power of z; or a bounded wave, faster for a higher `k`."""
    if z.levels:
        return (z.values == k).astype(float)
    if k in POWERS:
        return np.prod([z.values] * POWERS[k], axis=0)
    waves = k + 1 - sum(power < k for power in POWERS)
    return np.polynomial.chebyshev.chebval(squash(z.values), [0] * waves + [1])


@lru_cache(maxsize=256)
def _simplest(levels: tuple[int, ...], loose: int, most: int) -> list[Recipe]:
    return list(islice(_recipes(levels, loose), most))


def _recipes(levels: tuple[int, ...], loose: int) -> Iterator[Recipe]:
    """By degree. Each factor after the second adds to the degree, so that pairs come first."""
    for degree, ways in product(range(HIGHEST_DEGREE), (2, 3, 4)):
        shares = _shares(degree - 2 * (ways - 2), ways)
        for chosen in combinations(range(len(levels)), ways) if shares else ():
            if chosen[0] >= loose:
                break
            for share in shares:
                options = [_of_degree(levels[i], d) for i, d in zip(chosen, share, strict=True)]
                yield from (tuple(zip(chosen, ks, strict=True)) for ks in product(*options))


@cache
def _shares(degree: int, ways: int) -> list[tuple[int, ...]]:
    """All the ways to share a degree among factors."""
    return [share for share in product(range(degree + 1), repeat=ways) if sum(share) == degree]


def _of_degree(levels: int, degree: int) -> Sequence[int]:
    """The shapes of that degree: one for a number, a few levels for a category."""
    if not levels:
        return [degree]
    return range(levels - 1)[degree * LEVELS_PER_DEGREE : (degree + 1) * LEVELS_PER_DEGREE]
