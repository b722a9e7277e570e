"""The partial correlation test. All claims are read off one correlation matrix."""

from collections.abc import Iterator

import numpy as np
from scipy.special import fdtrc

from causalkit._columns import Column
from causalkit._independence.correlations import (
    BATCH,
    NOTHING,
    RIDGE,
    Correlations,
    correlations_of,
)
from causalkit._independence.evidence import TOO_FEW_ROWS, Claim, Evidence, nothing_left_of

FEW_CLAIMS = 100  # go in one batch, whatever the sizes of their sets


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
    table = correlations_of(columns)
    categories = {name for name, column in columns.items() if column.levels is not None}
    if not categories:
        return _test_numbers(table, columns, claims)
    plain = [(u, v, given) for u, v, given in claims if categories.isdisjoint((u, v, *given))]
    tested = zip(*_test_numbers(table, columns, plain), strict=True) if plain else ()
    done = dict(zip(plain, tested, strict=True))
    results = [done.get(claim) or _test_categories(table, columns, claim) for claim in claims]
    return [r for r, _ in results], [evidence for _, evidence in results]


def _test_numbers(
    table: Correlations, columns: dict[str, Column], claims: list[Claim]
) -> tuple[list[float | None], list[Evidence]]:
    """Claims that name only numbers, many at a time."""
    found = np.empty((4, len(claims)))
    for batch, places in _batches(table, claims):
        factor = table.factor(places)
        left = factor.diagonal(axis1=1, axis2=2) ** 2
        rank = (left[:, :-2] > NOTHING).sum(axis=1)
        found[:, batch] = left[:, -2], factor[:, -1, -2], left[:, -1], table.n - 2 - rank
    left_u, shared, own_v, freedom = found
    left_v = shared**2 + own_v
    r = shared / np.sqrt(left_v)
    p = fdtrc(1, freedom, freedom * shared**2 / own_v)

    correlations = r.tolist()
    evidence: list[Evidence] = list(zip(p.tolist(), abs(r).tolist(), [""] * len(r), strict=True))
    for i in ((np.minimum(left_u, left_v) < NOTHING) | (freedom < 1)).nonzero()[0]:
        fixed = columns[claims[i][0] if left_u[i] < NOTHING else claims[i][1]]
        correlations[i] = None
        evidence[i] = TOO_FEW_ROWS if freedom[i] < 1 else nothing_left_of(fixed)
    return correlations, evidence


def _batches(
    table: Correlations, claims: list[Claim]
) -> Iterator[tuple[slice | np.ndarray, np.ndarray]]:
    """Which claims go together, and for each the places of its conditioning set, u and v."""
    place = {name: at.start for name, at in table.places.items()}
    numbers: dict[frozenset[str], int] = {}
    set_of = np.array([numbers.setdefault(given, len(numbers)) for _, _, given in claims])
    sets = [sorted([place[name] for name in given]) for given in numbers]
    widest = max(map(len, sets))
    padded = np.array([[-1] * (widest - len(given)) + given for given in sets], dtype=np.int32)
    sides = np.array([[place[c[0]] for c in claims], [place[c[1]] for c in claims]]).T
    if len(claims) <= FEW_CLAIMS:
        yield slice(None), np.concatenate([padded[set_of], sides], axis=1)
        return
    sizes = np.array([len(given) for given in sets])[set_of]
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        step = BATCH // (size + 2) ** 2 + 1
        for batch in (alike[start : start + step] for start in range(0, len(alike), step)):
            yield batch, np.hstack([padded[set_of[batch], widest - size :], sides[batch]])


def _test_categories(
    table: Correlations, columns: dict[str, Column], claim: Claim
) -> tuple[float | None, Evidence]:
    """One claim that names a category."""
    u, v, given = claim
    for name in (u, v, *sorted(given)):
        if name not in table.places:
            return None, (None, None, f"{name!r} has too many categories")
    z = sorted(place for name in given for place in table.places[name])
    factor = table.factor(np.array([*z, *table.places[u], *table.places[v]]))
    freedom = table.n - 1 - np.count_nonzero(factor.diagonal()[: len(z)] ** 2 > NOTHING)
    a, b = map(_directions, np.split(factor[len(z) :, len(z) :], [len(table.places[u])]))
    few, many = sorted([len(a), len(b)])
    if freedom < max(few + many, 2):
        return None, TOO_FEW_ROWS
    if not few:
        return None, nothing_left_of(columns[v if len(a) else u])

    canonical = np.linalg.svd(a @ b.T, compute_uv=False).clip(max=1)
    pillai, above, below = (canonical**2).sum(), few * many, few * (freedom - many)
    p = fdtrc(above, below, pillai / max(few - pillai, RIDGE) * below / above)
    both_numbers = columns[u].levels is None and columns[v].levels is None
    r = float(np.copysign(canonical[0], factor[-1, -2])) if both_numbers else None
    return r, (float(p), float(canonical[0]), "")


def _directions(residuals: np.ndarray) -> np.ndarray:
    """An orthonormal basis of what is more than rounding error in the residuals."""
    _, sizes, directions = np.linalg.svd(residuals, full_matrices=False)
    return directions[sizes**2 >= NOTHING]
