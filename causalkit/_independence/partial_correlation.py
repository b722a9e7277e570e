"""The partial correlation test, with every claim read off one correlation matrix.

Let r be the correlation of what a linear regression on z leaves of u and of v, and f the rows less
the regression's parameters. If the claim is true and the errors are normal,

    (f - 1) r² / (1 - r²)  ~  F(1, f - 1),

which is the t test of u in a regression of v on u and z. A category enters as its indicators. With
p columns for u and q >= p for v there are p canonical correlations, whose squares add up to
Pillai's trace V, and the same test reads

    (f - q) / q * V / (p - V)  ~  F(p q, p (f - q)).

A regression for each claim in statsmodels gives the same numbers, but passes over the rows each
time, and a graph of 200 nodes makes 20,000 claims.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from causalkit._columns import Column
from causalkit._encoding import Feature, expand
from causalkit._independence import TOO_FEW_ROWS, Claim, Evidence, nothing_left_of

MOST_LEVELS = 3000  # in all columns together, which makes a matrix of 72 MB
BATCH = 2**20  # numbers worked on at once, so that memory grows with neither rows nor claims
RIDGE = 1e-12  # on the diagonal, so that collinear columns can be factored
NOTHING = 1e-9  # a share of a column's variance that is only rounding error


def partial_correlation_tests(
    columns: dict[str, Column], claims: list[Claim]
) -> tuple[list[float | None], list[Evidence]]:
    """Each claim's partial correlation, if u and v are numbers, and the test that it is zero.

    >>> a, b = Column("a", np.array([1.0, 2, 3, 4])), Column("b", np.array([1.0, 3, 2, 4]))
    >>> [r], [found] = partial_correlation_tests({"a": a, "b": b}, [("a", "b", frozenset())])
    >>> round(r, 3), round(found.p_value, 3)
    (0.8, 0.2)
    """
    n = len(columns[claims[0][0]].values)
    matrix, places = _correlation_matrix(columns, n)
    correlations: list[float | None] = [None] * len(claims)
    evidence = [TOO_FEW_ROWS] * len(claims)

    by_shape = defaultdict(list)  # NumPy factors a stack of matrices in one call
    for i, (u, v, z) in enumerate(claims):
        try:
            at = [place for name in (*sorted(z), u, v) for place in places[name]]
            by_shape[len(at), len(places[u]), len(places[v])].append((i, at))
        except KeyError as error:
            evidence[i] = Evidence(obstacle=f"{error.args[0]!r} has too many categories")

    for (size, u_width, v_width), alike in by_shape.items():
        step = BATCH // size**2 + 1
        for start in range(0, len(alike), step):
            positions, chosen = zip(*alike[start : start + step], strict=True)
            index = np.array(chosen)
            tests = _f_tests(matrix[index[:, :, None], index[:, None, :]], u_width, v_width, n)
            for i, r, p_value, u_rank, v_rank, f in zip(positions, *tests, strict=True):
                first, second = columns[claims[i][0]], columns[claims[i][1]]
                if f < max(u_rank + v_rank, 2):
                    evidence[i] = TOO_FEW_ROWS
                elif not (u_rank and v_rank):
                    evidence[i] = nothing_left_of(second if u_rank else first)
                else:
                    evidence[i] = Evidence(p_value, abs(r))
                    correlations[i] = None if first.levels or second.levels else r
    return correlations, evidence


def _correlation_matrix(columns: dict[str, Column], n: int) -> tuple[np.ndarray, dict[str, range]]:
    """The matrix, and where each column is in it. A category with too many levels is left out."""
    features: list[Feature] = []
    places, room = {}, MOST_LEVELS
    for name, column in sorted(columns.items(), key=lambda item: len(item[1].levels or ())):
        beyond_two = max(len(column.levels or ()) - 2, 0)
        room -= beyond_two
        if room >= 0 and beyond_two < n / 2:
            own = expand(column)
            own = own[1:] or own  # the other levels determine the first
            # A constant has no feature, and points at a last row of zeros.
            places[name] = range(len(features), len(features) + len(own)) or range(-1, 0)
            features += own
    matrix = np.zeros((len(features) + 1, len(features) + 1))
    step = max(BATCH // len(matrix), 2048)  # fewer rows than that would be all overhead
    for start in range(0, n, step):
        block = np.zeros((len(matrix), min(step, n - start)))
        for feature, row in zip(features, block, strict=False):
            column = columns[feature.name]
            feature.of(replace(column, values=column.values[start : start + step]), out=row)
        matrix += block @ block.T
    return matrix / n, places


def _f_tests(matrices: np.ndarray, u_width: int, v_width: int, n: int) -> list[list]:
    """For correlation matrices of z, u and v in that order: r, the p-value, both ranks, and f.

    Row j of a Cholesky factor is column j regressed on those before it, so past the columns of z
    it holds the residuals of u and v. For categories r is the largest canonical correlation.
    """
    k = matrices.shape[1] - u_width - v_width
    factor = np.linalg.cholesky(matrices + RIDGE * np.eye(matrices.shape[1]))
    f = n - 1 - (factor.diagonal(axis1=1, axis2=2)[:, :k] ** 2 > NOTHING).sum(axis=1)
    a, u_rank = _orthonormal_basis(factor[:, k : k + u_width, k:])
    b, v_rank = _orthonormal_basis(factor[:, k + u_width :, k:])
    canonical = np.linalg.svd(a @ b.mT, compute_uv=False).clip(max=1)
    trace = (canonical**2).sum(axis=1)
    p, q = np.minimum(u_rank, v_rank), np.maximum(u_rank, v_rank).clip(min=1)
    p_value = fdtrc(p * q, p * (f - q), (f - q) / q * trace / (p - trace).clip(min=RIDGE))
    r = np.copysign(canonical[:, 0], factor[:, -1, -2])
    return [each.tolist() for each in (r, p_value, u_rank, v_rank, f)]


def _orthonormal_basis(residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each matrix, a basis of its rows with zeros for mere rounding error; and its rank."""
    _, sizes, directions = np.linalg.svd(residuals, full_matrices=False)
    real = sizes**2 >= NOTHING
    return directions * real[:, :, None], real.sum(axis=1)
