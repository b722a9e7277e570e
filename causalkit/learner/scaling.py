"""Put the columns on one scale, so that their units and origins cannot change a fit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

# A column past either limit also enters by its normal scores, as one would try the log of income.
MAX_SKEWNESS = 0.9  # a normal column has 0
MAX_KURTOSIS = 5.0  # a normal column has 3
# A value is an outlier if it is this many ranges of the other rows away from their middle. Data are
# often round numbers, so a round limit would leave the last digit to decide which side they are on.
OUTLIER_RANGES = 3.1416


@dataclass(frozen=True)
class Scale:
    """The piecewise linear map of one column through the points (`raw`, `scaled`)."""

    column: int
    raw: np.ndarray
    scaled: np.ndarray


@dataclass(frozen=True)
class Scaling:
    """The map from a table of shape (n, columns) to the array z of shape (d, n) that terms take.

    There is one row of z for each scale. After those, each category gets a dummy for its reference
    level, so that the fit treats all its levels alike.
    """

    scales: list[Scale]
    dummies: list[list[int]]  # for each category, which of the scales are its dummies

    def __call__(self, X: np.ndarray) -> np.ndarray:
        z = np.empty((len(self.scales) + len(self.dummies), len(X)))
        for j, scale in enumerate(self.scales):
            z[j] = np.interp(X[:, scale.column], scale.raw, scale.scaled)
        for *dummies, reference in self.categories:
            # This is minus the sum of the other dummies, each of which rises by 2 when it is on.
            # They are counted, not added up, since rounding would give the sum a third value.
            all_off = sum(self.scales[j].scaled[0] + 2 for j in dummies)
            z[reference] = -all_off - 2 * (z[dummies] > 0).sum(axis=0)
        return z

    @property
    def categories(self) -> list[list[int]]:
        """For each category, the rows of z that hold its dummies. The reference level is last."""
        return [[*dummies, len(self.scales) + k] for k, dummies in enumerate(self.dummies)]


def find_scaling(X: np.ndarray) -> Scaling:
    """Find a scale for each column that varies, and a second for each that is far from normal."""
    scales: list[Scale] = []
    dummies = {}
    for column, x in enumerate(X.T):
        values, counts = np.unique(x, return_counts=True)
        if len(values) == 2:
            dummies[len(scales)] = x == values[1]
        if len(values) > 1:
            scales.append(_standard_scale(column, x, is_dummy=len(values) == 2))
        if len(values) > 5 and _far_from_normal(x):  # on fewer values, a spline fits any shape
            scales.append(_normal_scores(column, values, counts))
    return Scaling(scales, _categories(dummies))


def soft_clip(z: np.ndarray) -> np.ndarray:
    """Leave z as it is up to 4 standard deviations, and let it grow only as a logarithm beyond.

    Normal data hardly reach that far, and an outlier that does would take over any product.
    """
    far = np.abs(z) > 4
    if far.any():
        z = z.copy()
        z[far] = np.sign(z[far]) * (4 + np.log(np.abs(z[far]) - 3))
    return z


def _standard_scale(column: int, x: np.ndarray, is_dummy: bool) -> Scale:
    """Return the map to standard units. It extrapolates for one range of x, and is flat beyond."""
    x, had_outliers = _winsorised(x)
    span = np.ptp(x)
    raw = np.array([x.min(), x.max()]) + (0 if had_outliers else np.array([-span, span]))
    # In standard units, a rare dummy would be expected to have a huge effect.
    return Scale(column, raw, (raw - x.mean()) / (span / 2 if is_dummy else x.std()))


def _winsorised(x: np.ndarray) -> tuple[np.ndarray, bool]:
    """Pull in up to two rows at each end, if they are so far out that they would set the slope.

    Return the column, and whether it changed. Twenty rows are too few to say what is far out.
    """
    low, high = np.sort(x)[[2, -3]] if len(x) > 20 else (0, 0)
    usual = np.abs(x - (low + high) / 2) <= OUTLIER_RANGES * (high - low)
    if low == high or usual.all():
        return x, False
    return x.clip(x[usual].min(), x[usual].max()), True


def _far_from_normal(x: np.ndarray) -> bool:
    z = (x - x.mean()) / x.std()
    return bool(abs(np.mean(z * z * z)) > MAX_SKEWNESS or np.mean((z * z) ** 2) > MAX_KURTOSIS)


def _normal_scores(column: int, values: np.ndarray, counts: np.ndarray) -> Scale:
    """Return the map that makes the column normal. For a log-normal column, that is the log."""
    scores = ndtri((np.cumsum(counts) - counts / 2) / counts.sum())
    # Eighteen knots follow the shape of the distribution, but not the chance gaps between rows.
    inner = np.searchsorted(scores, np.linspace(scores[0], scores[-1], 18)[1:-1])
    knots = np.unique([0, *inner, len(values) - 1])
    return Scale(column, values[knots], scores[knots])


def _categories(dummies: dict[int, np.ndarray]) -> list[list[int]]:
    """Group the dummies that are never on together, as the levels of one category are.

    The levels of a category share one prior variance, like random effects. A scikit-learn estimator
    sees only numbers, so it finds the categories itself. That way, dummy columns that a user made
    get the same pooling as those that causalkit made.
    """
    groups: list[tuple[list[int], np.ndarray]] = []
    for j in sorted(dummies, key=lambda j: -dummies[j].sum()):
        for members, covered in groups:
            if not (covered & dummies[j]).any():
                members.append(j)
                covered |= dummies[j]
                break
        else:
            groups.append(([j], dummies[j].copy()))
    return [members for members, _ in groups if len(members) > 1]
