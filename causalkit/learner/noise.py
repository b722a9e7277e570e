"""Weights for rows whose noise is larger than the others', which would pass for signal."""

from dataclasses import replace

import numpy as np

from causalkit.learner.model import Leftover, Rows

VARIANCE_FLOOR = 0.15  # as a share of the mean; it allows for errors in the noise model
OUTLIER = 4.0  # standard deviations


def by_precision(data: Rows, noise: np.ndarray) -> Rows:
    """The rows, weighted by the inverse square of their expected noise."""
    variance = np.maximum(noise, 0) ** 2
    return _reweighted(data, 1 / (variance + VARIANCE_FLOOR * variance.mean() + 1e-6))


def calmed(data: Rows, rest: Leftover) -> Rows:
    """The rows, with the few worst outliers weighted down until they no longer stand out.

    A row is judged by the fit without it, since an outlier at the edge of the data draws the fit
    to itself. Only a few rows are touched, so the rare ones of a 0/1 target are left alone.
    """
    leverage = np.sum(rest.basis**2, axis=0)
    size = np.abs(rest.residual) / np.maximum(1 - leverage, 1e-6)
    few = int(np.sqrt(len(size)) / 5)
    limit = max(OUTLIER * np.sqrt(rest.noise), np.sort(size)[-1 - few])
    if size.max() <= limit:
        return data
    return _reweighted(data, (limit / np.maximum(size, limit)) ** 2)


def _reweighted(data: Rows, factor: np.ndarray) -> Rows:
    weight = data.weight * factor
    return replace(data, weight=weight / weight.mean())
