"""The partial correlation test. All claims are read off one correlation matrix."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from scipy.special import fdtrc

from causalkit.columns import Column
from causalkit.independence.evidence import TOO_FEW_ROWS, Claim, Evidence, nothing_left_of

MOST_INDICATORS = 3000  # in the whole matrix
BATCH = 2**20  # numbers worked on at once
RIDGE = 1e-13  # on the diagonal, so that collinear columns can be factored
NOTHING = 1e-10  # a share of a column's variance that is only rounding error


def linear_tests(
    columns: dict[str, Column], claims: list[Claim]
) -> tuple[list[float | None], list[Evidence]]:
    """Each claim's partial correlation, and the F test that it is zero.

    A category enters as indicators. As u or v it has no one correlation, and Pillai's trace of
    the canonical correlations is tested.

    >>> a, b = Column("a", np.array([1.0, 2, 3, 4])), Column("b", np.array([1.0, 3, 2, 4]))
    >>> [r], [(p_value, _, _)] = linear_tests({"a": a, "b": b}, [("a", "b", frozenset())])
    >>> round(r, 3), round(p_value, 3)
    (0.8, 0.2)
    """
    n = len(columns[claims[0][0]].values)
    places = _places(columns, n)
    matrix = _correlation_matrix(columns, places, n)
    numbers = {name: at[0] for name, at in places.items() if columns[name].levels is None}
    if len(numbers) == len(columns):
        return _test_numbers(matrix, n, columns, numbers, claims)

    plain = [claim for claim in claims if numbers.keys() >= {*claim[:2], *claim[2]}]
    done = dict(
        zip(
            plain, zip(*_test_numbers(matrix, n, columns, numbers, plain), strict=True), strict=True
        )
    )
    results = [done.get(c) or _test_categories(matrix, n, columns, places, c) for c in claims]
    return [r for r, _ in results], [evidence for _, evidence in results]


def _places(columns: dict[str, Column], n: int) -> dict[str, range]:
    """Where each column stands in the matrix. Categories with too many levels get no place."""
    places, start, room = {}, 0, min(MOST_INDICATORS, 10**12)
    for column in sorted(columns.values(), key=lambda column: len(column.levels or ())):
        width = max(len(column.levels or ()) - 1, 1)
        room -= width - 1
        if room >= 0 and (width == 1 or width <= n / 2):
            places[column.name] = range(start, start + width)
            start += width
    return places


def _correlation_matrix(columns: dict[str, Column], places: dict[str, range], n: int) -> np.ndarray:
    """Correlations of numbers and indicators, and a last row of zeros to pad short sets with."""
    size = sum(map(len, places.values())) + 1
    step = max(BATCH // size, 2048)
    products, sums = np.zeros((size, size)), np.zeros(size)
    for start in range(0, n, step):
        block = np.zeros((size, min(step, n - start)))
        for name, at in places.items():
            values = columns[name].values
            if columns[name].levels is None:  # any value near the data keeps the sums accurate
                np.subtract(values[start : start + step], values[0], out=block[at.start])
            else:
                block[at] = values[start : start + step] == np.arange(1, len(at) + 1)[:, None]
        products += block @ block.T
        sums += block.sum(axis=1)
    products -= sums[:, None] * (sums / n)
    spread = np.sqrt(products.diagonal())
    spread[spread == 0] = 1
    return products / spread / spread[:, None]


def _factor(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Cholesky factors of submatrices. Each row is a column regressed on those before it."""
    ridge = RIDGE * np.eye(rows.shape[-1])
    return np.linalg.cholesky(matrix[rows[..., :, None], rows[..., None, :]] + ridge)


def _batches(
    numbers: dict[str, int], claims: list[Claim]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Claims of like size, each as the places of its conditioning set, u and v."""
    place = numbers.__getitem__
    sets: dict[frozenset[str], int] = {}
    which = np.array([sets.setdefault(given, len(sets)) for _, _, given in claims], dtype=int)
    u = np.array([numbers[claim[0]] for claim in claims], dtype=int)
    v = np.array([numbers[claim[1]] for claim in claims], dtype=int)
    members = np.fromiter(chain.from_iterable(sorted(map(place, given)) for given in sets), int)
    sizes = np.fromiter(map(len, sets), int)
    starts = sizes.cumsum() - sizes
    for size in set(sizes.tolist()):
        alike = np.flatnonzero(sizes[which] == size)
        step = BATCH // (size + 2) ** 2 + 1
        for start in range(0, len(alike), step):
            at = alike[start : start + step]
            given = members[starts[which[at], None] + np.arange(size)]
            yield at, np.column_stack([given, u[at], v[at]])


def _test_numbers(
    matrix: np.ndarray,
    n: int,
    columns: dict[str, Column],
    numbers: dict[str, int],
    claims: list[Claim],
) -> tuple[list[float | None], list[Evidence]]:
    """Claims that name only numbers, in batches."""
    left_u, shared, own_v, freedom = np.empty((4, len(claims)))
    for at, rows in _batches(numbers, claims):
        factor = _factor(matrix, rows)
        pivots = factor.diagonal(axis1=1, axis2=2) ** 2
        left_u[at], own_v[at], shared[at] = pivots[:, -2], pivots[:, -1], factor[:, -1, -2]
        freedom[at] = n - 2 - (pivots[:, :-2] > NOTHING).sum(axis=1)
    left_v = shared**2 + own_v
    r = shared / np.sqrt(left_v)
    p = fdtrc(1, freedom, freedom * shared**2 / own_v)

    correlations = r.tolist()
    evidence: list[Evidence] = list(zip(p.tolist(), abs(r).tolist(), [""] * len(r), strict=True))
    for i in np.flatnonzero((np.minimum(left_u, left_v) < NOTHING) | (freedom < 1)):
        fixed = columns[claims[i][0 if left_u[i] < NOTHING else 1]]
        correlations[i] = None
        evidence[i] = TOO_FEW_ROWS if freedom[i] < 1 else nothing_left_of(fixed)
    return correlations, evidence


def _test_categories(
    matrix: np.ndarray, n: int, columns: dict[str, Column], places: dict[str, range], claim: Claim
) -> tuple[float | None, Evidence]:
    """One claim that names a category."""
    u, v, given = claim
    for name in (u, v, *sorted(given)):
        if name not in places:
            return None, (None, None, f"{name!r} has too many categories")
    z = sorted(at for name in given for at in places[name])
    factor = _factor(matrix, np.array([*z, *places[u], *places[v]]))
    freedom = n - 1 - np.count_nonzero(factor.diagonal()[: len(z)] ** 2 > NOTHING)
    sides = []
    for name, left in zip(
        (u, v), np.split(factor[len(z) :, len(z) :], [len(places[u])]), strict=True
    ):
        _, sizes, directions = np.linalg.svd(left, full_matrices=False)
        if sizes[0] ** 2 < NOTHING:
            return None, nothing_left_of(columns[name])
        sides.append(directions[sizes**2 >= NOTHING])
    canonical = np.linalg.svd(sides[0] @ sides[1].T, compute_uv=False).clip(max=1)
    few, many = sorted(map(len, sides))
    if freedom < few + many:
        return None, TOO_FEW_ROWS
    trace, df = (canonical**2).sum(), (few * many, few * (freedom - many))
    p = fdtrc(*df, trace / max(few - trace, RIDGE) * df[1] / df[0])
    strength = float(canonical[0])
    both_numbers = columns[u].levels is None and columns[v].levels is None
    r = float(np.copysign(strength, factor[-1, -2])) if both_numbers else None
    return r, (float(p), strength, "")
