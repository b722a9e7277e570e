"""Exact population answers for a linear Gaussian model on a graph."""

import numpy as np


def linear_model(g, treatment, outcome, rng):
    """A function from z to the bias and asymptotic variance of least squares adjusted for z."""
    at = {node: i for i, node in enumerate(sorted(g))}
    slopes = np.zeros((len(g), len(g)))
    for cause, effect in sorted(g.edges):
        slopes[at[effect], at[cause]] = rng.choice([-1, 1]) * rng.uniform(0.5, 1.5)
    total = np.linalg.inv(np.eye(len(g)) - slopes)
    covariance = total @ np.diag([rng.uniform(0.5, 2) for _ in g]) @ total.T

    def regress(z):
        order = [at[node] for node in [treatment, outcome, *sorted(z)]]
        left = np.linalg.inv(np.linalg.inv(covariance[np.ix_(order, order)])[:2, :2])
        slope = left[0, 1] / left[0, 0]
        return slope - total[at[outcome], at[treatment]], left[1, 1] / left[0, 0] - slope**2

    return regress
