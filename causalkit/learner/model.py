"""Terms, a weighted sum of them, and what such a sum leaves unexplained.

Throughout the learner an array holds one feature in each row, so `z[j]` is scaled column j.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

CHUNK = 8192  # rows whose features are in memory at one time
LEAST_NOISE = 1e-8  # the variance allowed to an exact fit; the target's own is about 1
JITTER = 1e-7  # added to a feature's variance, which is zero if the model has it already


@dataclass(frozen=True, eq=False)
class Term:
    """Features that enter or leave a model together, and share one prior variance.

    `price` is the log of the prior odds against the term. It pays for the search that found it:
    the best of a thousand candidates costs about log(1000).
    """

    features: Callable[[np.ndarray], np.ndarray]
    price: float


@dataclass(frozen=True)
class Rows:
    """Scaled columns, a target, and each row's weight."""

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


@dataclass(frozen=True)
class Leftover:
    """A model's residual, against which new terms are tried.

    The residual and the basis of what the model already explains are both multiplied by `root`,
    the square root of the weights. A *gain* is a rise in the log likelihood.
    """

    z: np.ndarray
    root: np.ndarray
    residual: np.ndarray
    basis: np.ndarray
    rows_worth: float  # the number of equally noisy rows that would say as much

    @property
    def noise(self) -> float:
        return (self.residual @ self.residual + LEAST_NOISE * len(self.root)) / self.rows_worth

    @property
    def pull(self) -> np.ndarray:
        """Weight times residual: its product with a feature is that feature's score."""
        return self.root * self.residual

    def behind(self, other: "Leftover") -> float:
        """The gain that would bring this model level with the other."""
        return self.rows_worth / 2 * np.log(self.noise / other.noise)

    def unexplained(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The part of the features that is new to the model, and its Gram matrix."""
        weighted = features * self.root
        new = weighted - (weighted @ self.basis.T) @ self.basis
        return new, new @ weighted.T + JITTER * len(self.root) * np.eye(len(new))

    def gains(self, features: np.ndarray) -> np.ndarray:
        """The gain from adding each feature on its own."""
        weighted = features * self.root
        known = weighted @ self.basis.T
        new = np.vecdot(weighted, weighted) - np.vecdot(known, known) + JITTER * len(self.root)
        return (weighted @ self.residual) ** 2 / new / (2 * self.noise)

    def wary_gain(self, feature: np.ndarray) -> float:
        """One feature's gain by the noise where it acts, so that a few outliers earn little."""
        new, gram = self.unexplained(feature[None])
        variance = max(gram[0, 0] * self.noise, np.sum((new[0] * self.residual) ** 2))
        return (feature @ self.pull) ** 2 / (2 * variance)

    def after(self, features: np.ndarray) -> tuple["Leftover", np.ndarray]:
        """What is left once the features are fitted too, and their coefficients."""
        new, gram = self.unexplained(features)
        whiten = whitener(gram)
        coefficients = whiten.T @ (whiten @ (features @ self.pull))
        basis = np.vstack([self.basis, whiten @ new])
        return replace(self, residual=self.residual - coefficients @ new, basis=basis), coefficients


def design(terms: Sequence[Term], z: np.ndarray) -> np.ndarray:
    """A row of ones, then every term's features."""
    return np.vstack([np.ones(z.shape[1]), *(term.features(z) for term in terms)])


def chunks(n: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, n, CHUNK))


def whitener(gram: np.ndarray) -> np.ndarray:
    """The matrix that turns features with this Gram matrix into orthonormal ones."""
    return np.linalg.inv(np.linalg.cholesky(gram))


def best(scores: ArrayLike) -> int:
    """The position of the largest score. Ties go to the first, whatever their last digits say."""
    return int(_blunted(scores).argmax())


def leaders(scores: ArrayLike, count: int) -> np.ndarray:
    """The positions of the largest scores, best first, with ties broken as by `best`."""
    return np.argsort(-_blunted(scores), kind="stable")[:count]


def _blunted(scores: ArrayLike) -> np.ndarray:
    return np.add(scores, 1).astype(np.float32)
