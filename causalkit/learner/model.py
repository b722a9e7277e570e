"""Terms, a weighted sum of them, and what such a sum leaves unexplained.

Throughout the learner an array holds one feature in each row, so `z[j]` is scaled column j.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

CHUNK = 8192  # rows whose features are in memory at one time


@dataclass(frozen=True, eq=False)
class Term:
    """Features that enter or leave a model together, and share one prior variance.

    `price` is the log of the prior odds against the term. It pays for the search that found it.
    """

    features: Callable[[np.ndarray], np.ndarray]
    price: float


@dataclass(frozen=True)
class Rows:
    """A weighted least-squares problem."""

    z: np.ndarray
    y: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True)
class Model:
    """A constant plus a linear function of the terms' features."""

    terms: Sequence[Term]
    coefficients: np.ndarray  # the constant comes first

    def __call__(self, z: np.ndarray) -> np.ndarray:
        parts = [self.coefficients @ design(self.terms, z[:, part]) for part in chunks(z.shape[1])]
        return np.concatenate(parts)


def design(terms: Sequence[Term], z: np.ndarray) -> np.ndarray:
    """A row of ones, then every term's features."""
    return np.vstack([np.ones(z.shape[1]), *(term.features(z) for term in terms)])


def chunks(n: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, n, CHUNK))


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """Positions of the largest scores. Ties go to the first, whatever their last digits say."""
    return np.argsort(-scores.astype(np.float32), kind="stable")[:count]


@dataclass(frozen=True)
class Leftover:
    """A model's residual, against which new terms are tried.

    The residual and the basis of what the model already explains are both multiplied by `root`,
    the square root of the weights.
    """

    z: np.ndarray
    root: np.ndarray
    residual: np.ndarray
    basis: np.ndarray
    rows_worth: float  # the number of equally noisy rows that would say as much

    @property
    def noise(self) -> float:
        """The residual variance. The target has variance 1, and an exact fit is given a little."""
        return (self.residual @ self.residual + 1e-8 * len(self.root)) / self.rows_worth

    def unexplained(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part of the features that is new to the model, and its Gram matrix."""
        weighted = features * self.root
        new = weighted - (weighted @ self.basis.T) @ self.basis
        gram = new @ weighted.T
        return new, gram + 1e-7 * len(self.root) * np.eye(len(gram))

    def gains(self, features: np.ndarray) -> np.ndarray:
        """The rise in log likelihood from adding each feature on its own."""
        weighted = features * self.root
        known = weighted @ self.basis.T
        new = np.vecdot(weighted, weighted) - np.vecdot(known, known) + 1e-7 * len(self.root)
        return (weighted @ self.residual) ** 2 / new / (2 * self.noise)

    def after(self, features: np.ndarray) -> tuple["Leftover", np.ndarray]:
        """What is left once the features are fitted too, and their coefficients."""
        new, gram = self.unexplained(features)
        whiten = np.linalg.inv(np.linalg.cholesky(gram))
        coefficients = whiten.T @ (whiten @ (features @ (self.root * self.residual)))
        residual = self.residual - coefficients @ new
        basis = np.vstack([self.basis, whiten @ new])
        return Leftover(self.z, self.root, residual, basis, self.rows_worth), coefficients
