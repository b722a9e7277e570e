"""A term, a model as a sum of terms, and the residuals on which new terms are tried.

Throughout the learner, arrays are the transpose of a table: `z[j]` is scaled column j, and `z` has
shape (d, n) for d columns and n rows. Gains and penalties are in units of log likelihood.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dtrtri  # inverts a triangular matrix

CHUNK_ROWS = 8192  # features are built for this many rows at a time, to bound the memory
MIN_VARIANCE = 1e-8  # of the noise, so that an exact fit has a finite likelihood; y's own is 1
JITTER = 1e-7  # added to a feature's variance, which is zero if the model has it already


@dataclass(frozen=True, eq=False)
class Term:
    """A group of features that enter or leave a model together, and share one prior variance.

    `features` maps z to an array of shape (features, n). `penalty` is the log prior odds against
    the term. It corrects for the search that found the term: the best of a thousand candidates
    has a penalty of about log(1000).
    """

    features: Callable[[np.ndarray], np.ndarray]
    penalty: float


@dataclass(frozen=True)
class Data:
    """The scaled columns `z`, the target `y` and the weight of each row.

    Each list in `categories` says which columns of z are the dummies of one category. If `binary`
    is true, y is 0 or 1 and a model gives its log odds.
    """

    z: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    categories: list[list[int]]
    binary: bool = False


@dataclass(frozen=True)
class Model:
    """An intercept plus a linear function of the terms' features. Calling it on z predicts."""

    terms: Sequence[Term]
    coefficients: np.ndarray  # the intercept comes first

    def __call__(self, z: np.ndarray) -> np.ndarray:
        parts = [self.coefficients @ design(self.terms, z[:, part]) for part in chunks(z.shape[1])]
        return np.concatenate(parts)


@dataclass(frozen=True)
class Residuals:
    """A model's residuals, with what is needed to try a new feature without refitting the model.

    `values` holds the residuals, and `basis` spans the features that the model has already. Both
    are multiplied by `sqrt_weight`, which turns weighted least squares into ordinary least squares.
    """

    z: np.ndarray
    sqrt_weight: np.ndarray
    values: np.ndarray
    basis: np.ndarray
    effective_n: float  # the effective sample size

    @property
    def variance(self) -> float:
        """The estimated variance of the noise."""
        return (self.values @ self.values + MIN_VARIANCE * len(self.values)) / self.effective_n

    @property
    def scores(self) -> np.ndarray:
        """Weight times residual. Its product with a feature is the score of that feature."""
        return self.sqrt_weight * self.values

    def gain_to(self, other: "Residuals") -> float:
        """Return the rise in log likelihood from this model to the other."""
        return self.effective_n / 2 * np.log(self.variance / other.variance)

    def partial_out(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the part of the features that is new to the model, and its Gram matrix."""
        weighted = features * self.sqrt_weight
        new = weighted - (weighted @ self.basis.T) @ self.basis
        return new, new @ weighted.T + JITTER * len(self.values) * np.eye(len(new))

    def gains(self, features: np.ndarray) -> np.ndarray:
        """Return the gain from adding each feature alone: half its score test's chi-square."""
        weighted = features * self.sqrt_weight
        known = weighted @ self.basis.T
        new = np.vecdot(weighted, weighted) - np.vecdot(known, known) + JITTER * len(self.values)
        return (weighted @ self.values) ** 2 / new / (2 * self.variance)

    def robust_gain(self, feature: np.ndarray) -> float:
        """Return one feature's gain, by the sandwich variance if that is the larger.

        A feature that fits only a few outliers then gains little.
        """
        new, gram = self.partial_out(feature[None])
        variance = max(gram[0, 0] * self.variance, np.sum((new[0] * self.values) ** 2))
        return (feature @ self.scores) ** 2 / (2 * variance)

    def regress_on(self, features: np.ndarray) -> tuple["Residuals", np.ndarray]:
        """Add the features by least squares, and return the new residuals and the coefficients."""
        new, gram = self.partial_out(features)
        whiten = whitening_matrix(gram)
        coefficients = whiten.T @ (whiten @ (features @ self.scores))
        basis = np.vstack([self.basis, whiten @ new])
        return replace(self, values=self.values - coefficients @ new, basis=basis), coefficients


def design(terms: Sequence[Term], z: np.ndarray) -> np.ndarray:
    """Return the design matrix: ones for the intercept, then the features of every term."""
    return np.vstack([np.ones(z.shape[1]), *(term.features(z) for term in terms)])


def chunks(n: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK_ROWS) for start in range(0, n, CHUNK_ROWS))


def whitening_matrix(gram: np.ndarray) -> np.ndarray:
    """Return W, the inverse of the Cholesky factor, for which W'W is the inverse of `gram`.

    W turns features with this Gram matrix into orthonormal ones.
    """
    return dtrtri(np.linalg.cholesky(gram), lower=True)[0] if len(gram) else gram


def argmax(values: ArrayLike) -> int:
    """Return the position of the largest value. Of values that nearly tie, the first wins."""
    return int(_rounded(values).argmax())


def top_k(values: ArrayLike, k: int) -> np.ndarray:
    """Return the positions of the k largest values, largest first, with ties as in `argmax`."""
    return np.argsort(-_rounded(values), kind="stable")[:k]


def _rounded(values: ArrayLike) -> np.ndarray:
    """Drop the last digits, which differ between processors and must not decide a choice."""
    return np.add(values, 1).astype(np.float32)  # adding 1 makes values near zero tie as well
