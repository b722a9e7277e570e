"""A test of conditional independence that allows for curves, counts and unequal variances.

It is the generalised covariance measure of Shah and Peters (2020), with several moments:

1. Regress u on the conditioning set. Its features are how high the residual is and how far out;
   those of a category are its indicators. The same goes for v.
2. Regress the features on the conditioning set too.
3. If the claim is true, what is left of u's features is uncorrelated with what is left of v's.
"""

from collections import defaultdict

import numpy as np
from scipy.special import chdtrc

from causalkit.columns import Column
from causalkit.independence.evidence import TOO_FEW_ROWS, Claim, Evidence, nothing_left_of
from causalkit.independence.regression import Regression, regression_on
from causalkit.independence.variables import Variable, as_variable, indicators, squash, standardise


def flexible_tests(columns: dict[str, Column], claims: list[Claim]) -> list[Evidence]:
    """The evidence against each claim. Claims with one conditioning set share its regression."""
    variables = {name: as_variable(column) for name, column in columns.items()}
    n = len(columns[claims[0][0]].values)
    pairs = defaultdict(list)
    for u, v, given in claims:
        pairs[given].append((u, v))
    found = {}
    for given in pairs:
        regression = regression_on([variables[z] for z in sorted(given)], n, rich=True)
        features = {}
        for u, v in pairs[given]:
            if regression is None or regression.freedom < 10:
                found[u, v, given] = TOO_FEW_ROWS
                continue
            for x in (u, v):
                if x not in features:
                    features[x] = _features(variables[x], regression)
            a, b = features[u], features[v]
            if not (len(a) and len(b)):
                found[u, v, given] = nothing_left_of(columns[v if len(a) else u])
                continue
            products = (a[:, None] * b).reshape(-1, n)
            total = products.sum(axis=1)
            sizes, directions = np.linalg.eigh(products @ products.T * n)
            statistic = ((total @ directions) ** 2 / sizes.clip(min=1)).sum() * regression.freedom
            strength = min(float(np.linalg.norm(a @ b.T, 2)), 1.0)
            found[u, v, given] = float(chdtrc(len(total), statistic)), strength, ""
    return [found[claim] for claim in claims]


def _features(x: Variable, regression: Regression) -> np.ndarray:
    if x.levels:
        features = indicators(x.values, min(x.common, x.levels - 1, 12))
    else:
        left = regression.residuals(standardise(x.values[None]))
        if left.std() < 1e-4:
            return left[:0]
        height = squash(standardise(left))
        features = np.vstack([height, height**2])
    left = regression.residuals(features)
    sizes, directions = np.linalg.eigh(left @ left.T)
    keep = sizes > 1e-8 * left.shape[1]
    return (directions[:, keep] / np.sqrt(sizes[keep])).T @ left
