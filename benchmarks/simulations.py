"""Simulated studies whose effects are known for every row.

A to D are those of Nie and Wager (2021). In all of them y = base + (t - 1/2) effect + noise.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit

Values = np.ndarray | float


@dataclass(frozen=True)
class World:
    """Covariates (`x[j]` is one column), and what is true of each row."""

    x: np.ndarray
    base: Values
    propensity: Values
    effect: Values
    noise: Values = 1.0


@dataclass(frozen=True)
class Sample:
    data: pl.DataFrame  # t, y and the controls
    controls: list[str]
    propensity: np.ndarray
    effect: np.ndarray


def draw(world: Callable[[np.random.Generator, int], World], seed: int, n: int = 5000) -> Sample:
    rng = np.random.default_rng(seed)
    truth = world(rng, n)
    t = (rng.random(n) < truth.propensity).astype(float)
    y = truth.base + (t - 0.5) * truth.effect + truth.noise * rng.normal(size=n)
    controls = {f"x{j + 1}": column for j, column in enumerate(truth.x)}
    data = pl.DataFrame({"t": t, "y": y, **controls})
    return Sample(data, list(controls), np.full(n, truth.propensity), np.full(n, truth.effect))


def relu(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0)


def softplus(x: np.ndarray) -> np.ndarray:
    return np.logaddexp(x, 0)


def nie_wager_a(rng: np.random.Generator, n: int) -> World:
    x = rng.random((6, n))
    wave = np.sin(np.pi * x[0] * x[1])
    base = wave + 2 * (x[2] - 0.5) ** 2 + x[3] + 0.5 * x[4]
    return World(x, base, wave.clip(0.1, 0.9), (x[0] + x[1]) / 2)


def nie_wager_b(rng: np.random.Generator, n: int) -> World:
    x = rng.normal(size=(6, n))
    base = relu(np.maximum(x[0] + x[1], x[2])) + relu(x[3] + x[4])
    return World(x, base, 0.5, x[0] + softplus(x[1]))


def nie_wager_c(rng: np.random.Generator, n: int) -> World:
    x = rng.normal(size=(6, n))
    return World(x, 2 * softplus(x[0] + x[1] + x[2]), expit(-x[1] - x[2]), 1.0)


def nie_wager_d(rng: np.random.Generator, n: int) -> World:
    x = rng.normal(size=(6, n))
    first, second = relu(x[0] + x[1] + x[2]), relu(x[3] + x[4])
    return World(x, (first + second) / 2, 1 / (1 + np.exp(-x[0]) + np.exp(-x[1])), first - second)


def steps(rng: np.random.Generator, n: int) -> World:
    x = rng.normal(size=(6, n))
    base = 2.0 * (x[0] > 0) + (x[2] > 0.5) - 1.5 * (x[3] < -0.7) * (x[1] > 0)
    propensity = 0.25 + 0.3 * (x[0] > 0) + 0.2 * (x[2] > 0.5)
    return World(x, base, propensity, 1.0 * (x[0] > 0.4) + 1.5 * (x[1] > -0.3) * (x[4] < 0.6))


def skewed(rng: np.random.Generator, n: int) -> World:
    x = np.vstack([rng.lognormal(size=(3, n)), rng.exponential(size=(2, n)), rng.poisson(2, n)])
    base = np.log(x[0]) + np.sqrt(x[1] * x[3]) + 0.3 * x[5]
    propensity = expit(0.6 * np.log(x[0]) - 0.4 * np.sqrt(x[5]) + 0.3)
    return World(x, base, propensity, np.log1p(x[0]) - 0.3 * x[3])


def smooth_interactions(rng: np.random.Generator, n: int) -> World:
    x = rng.normal(size=(6, n))
    base = x[0] * x[1] + np.cos(x[2] + x[3]) + 0.5 * x[4]
    propensity = expit(0.8 * np.tanh(x[0] * x[1]) + 0.5 * x[2])
    return World(x, base, propensity, 1 + np.sin(x[0]) * x[2] + 0.5 * np.tanh(x[1] * x[3]))


def no_effect(rng: np.random.Generator, n: int) -> World:
    x = rng.normal(size=(6, n))
    base = x[0] ** 2 + 2 * np.sin(x[1]) + np.abs(x[2]) * x[3]
    return World(x, base, expit(0.7 * x[1] + 0.5 * np.abs(x[0]) - 0.6), 0.0)


def segments(rng: np.random.Generator, n: int) -> World:
    """Five segments as flags, with noise that grows with spending."""
    segment = rng.choice(5, n, p=[0.35, 0.25, 0.2, 0.12, 0.08])
    spend, age = rng.gamma(2, size=n), rng.integers(18, 80, n)
    x = np.vstack([spend, age, *(segment == k for k in range(1, 5))])
    base = spend + np.array([0, 1, -1, 2, 0.5])[segment] + ((age - 45) / 20) ** 2
    propensity = expit(0.3 * spend - 1.2 + 0.7 * (segment == 1))
    effect = np.array([0.2, 1, 0.5, -0.5, 2])[segment] + 0.3 * spend * (segment == 0)
    return World(x, base, propensity, effect, noise=0.3 + 0.4 * spend)


def many_columns(rng: np.random.Generator, n: int) -> World:
    """Thirty correlated columns, of which a few matter much and the rest a little."""
    x = 0.85 * rng.normal(size=(30, n)) + 0.5 * rng.normal(size=n)
    index = (1 / np.arange(1, 31)) @ x
    return World(x, index + np.abs(x[1]), expit(0.4 * index), 0.5 + 0.5 * x[0] - relu(x[7]))


WORLDS = {
    "A": nie_wager_a,
    "B": nie_wager_b,
    "C": nie_wager_c,
    "D": nie_wager_d,
    "steps": steps,
    "skewed": skewed,
    "smooth interactions": smooth_interactions,
    "no effect": no_effect,
    "segments": segments,
    "many columns": many_columns,
}
