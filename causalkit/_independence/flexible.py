"""A test of conditional independence that allows for curves, counts and unequal variances.

Whatever the regression on the conditioning set misses in both u and v looks like dependence. So a
claim gets a quick first look, with a regression that all claims with that set share; and, if it
seems to fail, a second look with a far richer regression, made to fit its own u and v.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from causalkit._columns import Column
from causalkit._independence.covariance import (
    Measure,
    feature_count,
    features,
    measure,
    p_value,
    strength,
    unexplained,
)
from causalkit._independence.evidence import TOO_FEW_ROWS, Claim, Evidence, nothing_left_of
from causalkit._independence.refit import refit
from causalkit._independence.regression import regression_on
from causalkit._independence.variables import Variable, as_variable
from causalkit._progress import progress

MOST_ROWS = 25_000  # in one regression on numbers
BATCH = 2**20  # variables times rows, regressed at once
SHELF = 2**24  # numbers in residuals that are kept together
SUSPECT = 0.1  # a p-value that earns a second look
FEW_CLAIMS = 20  # with more, that p-value shrinks in step
CONCLUSIVE = 1e-30  # a p-value at which the second look at a long table stops early


@dataclass
class Look:
    """What the parts of the data say of one claim, and which of its two sides varied in any."""

    measures: list[Measure] = field(default_factory=list)
    varied: set[str] = field(default_factory=set)
    fitted: bool = False

    def add(self, sides: dict[str, np.ndarray], freedom: float, ordered: bool) -> None:
        a, b = sides.values()
        self.fitted = True
        self.varied.update(name for name, left in sides.items() if len(left))
        if len(a) and len(b):
            self.measures.append(measure(a, b, freedom, ordered=ordered))


def flexible_tests(columns: dict[str, Column], claims: list[Claim], alpha: float) -> list[Evidence]:
    """The evidence against each claim; any that might be rejected at `alpha` gets a second look.

    >>> z, noise_a, noise_b = np.random.default_rng(0).normal(size=(3, 500))
    >>> data = {"z": z, "a": 3 * (z > 0) + noise_a, "b": 3 * (z > 0) + noise_b}
    >>> columns = {name: Column(name, values) for name, values in data.items()}
    >>> claims = [("a", "b", frozenset()), ("a", "b", frozenset("z"))]
    >>> [p < 0.05 for p, _, _ in flexible_tests(columns, claims, alpha=0.05)]
    [True, False]
    """
    variables = {name: as_variable(column) for name, column in columns.items()}
    alike = defaultdict(list)
    for claim in claims:
        alike[claim[2]].append(claim)
    found = {}
    for group in progress(alike.values(), "Testing claims"):
        for claim, look in _first_looks(variables, group).items():
            found[claim] = _evidence(look, claim, columns, variables)

    for claim, first_p in progress(_suspects(found, alpha).items(), "Checking violations"):
        if second := _second_look(variables, claim):
            p, size, obstacle = _evidence(second, claim, columns, variables)
            found[claim] = None if p is None else max(p, first_p), size, obstacle
    return [found[claim] for claim in claims]


def _first_looks(variables: dict[str, Variable], claims: list[Claim]) -> dict[Claim, Look]:
    """Claims with one conditioning set: they share its regression, and their sides' residuals."""
    given = [variables[z] for z in sorted(claims[0][2])]
    looks = {claim: Look() for claim in claims}
    for rows, n in _parts(given, len(variables[claims[0][0]].values)):
        regression = regression_on([z.part(rows) for z in given], n)
        if regression is None:
            continue
        left: dict[str, np.ndarray] = {}
        for tile in _tiles(variables, claims, n):
            names = dict.fromkeys(name for claim in tile for name in claim[:2])
            left = {name: left[name] for name in names if name in left}
            new, step = [name for name in names if name not in left], BATCH // n or 1
            for batch in (new[start : start + step] for start in range(0, len(new), step)):
                blocks = features([variables[name].part(rows) for name in batch], regression)
                left.update(zip(batch, unexplained(blocks, regression), strict=True))
            for u, v, z in tile:
                ordered = _ordered(variables[u], variables[v])
                looks[u, v, z].add({u: left[u], v: left[v]}, regression.freedom, ordered)
    return looks


def _tiles(variables: dict[str, Variable], claims: list[Claim], n: int) -> list[list[Claim]]:
    """The claims in lots whose residuals fit in memory: u from one shelf, and v from another."""
    shelf, held = {}, 0
    for name in sorted({name for claim in claims for name in claim[:2]}):
        shelf[name] = held // SHELF
        held += n * feature_count(variables[name], n)
    tiles = defaultdict(list)
    for claim in claims:
        tiles[shelf[claim[0]], shelf[claim[1]]].append(claim)
    return [tiles[key] for key in sorted(tiles)]


def _suspects(found: dict[Claim, Evidence], alpha: float) -> dict[Claim, float]:
    """Conditional claims with a small p-value: in a large graph, small enough to survive Holm."""
    level = max(alpha, SUSPECT)
    p_values = {claim: p for claim, (p, _, _) in found.items() if p is not None}
    level *= FEW_CLAIMS / max(sum(p > level for p in p_values.values()), FEW_CLAIMS)
    return {claim: p for claim, p in p_values.items() if p <= level and claim[2]}


def _second_look(variables: dict[str, Variable], claim: Claim) -> Look | None:
    """The claim under a richer regression; `None` if that gives no reason to doubt the first."""
    u, v, names = claim
    given = [variables[z] for z in sorted(names)]
    look, needed = Look(), False
    for rows, _ in _parts(given, len(variables[u].values)):
        sides = [variables[u].part(rows), variables[v].part(rows)]
        if fit := refit(sides, [z.part(rows) for z in given]):
            needed |= fit.needed
            look.add({u: fit.left[0], v: fit.left[1]}, fit.freedom, _ordered(*sides))
        if rows is not None and look.measures and p_value(look.measures) < CONCLUSIVE:
            return None
    return look if needed else None


def _parts(
    given: list[Variable], n: int, rows: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray | None, int]]:
    """Halve a long table at medians of the conditioning variables, in turn: rows, and how many.

    That bounds the memory, and lets the regression keep growing more flexible with the rows.
    """
    for i, z in enumerate(given if n > MOST_ROWS else ()):
        values = z.values if rows is None else z.values[rows]
        median = np.partition(values, n // 2)[n // 2]
        low = min(values < median, values <= median, key=lambda low: abs(low.sum() - n / 2))
        if low.any() and not low.all():
            for half in map(np.flatnonzero, (low, ~low)):
                turned = given[i + 1 :] + given[: i + 1]
                yield from _parts(turned, len(half), half if rows is None else rows[half])
            return
    yield rows, n


def _ordered(u: Variable, v: Variable) -> bool:
    return max(u.levels, v.levels) <= 2


def _evidence(
    look: Look, claim: Claim, columns: dict[str, Column], variables: dict[str, Variable]
) -> Evidence:
    if look.measures:
        return p_value(look.measures), strength(look.measures), ""
    for name in claim[:2]:
        if variables[name].levels > 1 and not variables[name].testable:
            return None, None, f"the categories of {name!r} have too few rows to compare"
        if look.fitted and name not in look.varied:
            return nothing_left_of(columns[name])
    return TOO_FEW_ROWS
