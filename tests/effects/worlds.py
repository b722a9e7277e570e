"""Simulations that meet each estimator's assumptions, and how often its interval holds there."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from causalkit import effects
from causalkit.effects import Estimate, OverlapError

CONTROLS = ["a", "b", "group"]
GROUPS = ["north", "south", "west"]


@dataclass(frozen=True)
class World:
    rows: int = 500
    confounding: float = 1.0
    log_odds: float = -0.4  # of being treated, for a middling row
    varying: bool = True  # whether the effect differs between rows
    curved: bool = False
    dose: bool = False  # a continuous treatment
    compliers: float | None = None  # their share; the others ignore the offer
    unequal: bool = False  # whether the noise depends on the arm and on a control


def draw(world: World, seed: int) -> pl.DataFrame:
    """A sample, with each row's `effect` and its `weight` in what a regression estimates."""
    rng, n = np.random.default_rng(seed), world.rows
    a, b, hidden, noise = rng.normal(size=(4, n))
    group = rng.choice(3, n, p=[0.45, 0.3, 0.25])
    pull = 0.6 * a - 0.3 * b + 0.4 * (group == 1)
    base = 2 * a + b + (group == 2)
    if world.curved:
        pull, base = pull + 0.5 * np.cos(1.5 * b), base + b**2 + np.sin(2 * a) + 0.5 * a * b
    e = 1 / (1 + np.exp(-world.log_odds - world.confounding * pull))
    effect = 1 + world.varying * (0.8 * a + 0.5 * group)
    t, weight = (rng.random(n) < e).astype(float), e * (1 - e)
    offer = rng.random(n) < 0.5
    if world.dose:
        t, weight = pull + rng.normal(size=n), np.ones(n)
    if world.compliers is not None:
        weight = rng.random(n) < world.compliers
        t, base = 1.0 * np.where(weight, offer, hidden > 0), base + 2 * hidden
        effect = effect + world.varying * weight
    if world.unequal:
        noise = noise * (0.5 + 1.5 * (t > 0)) * (0.5 + 0.6 * np.abs(a))
    columns = {"a": a, "b": b, "offer": offer, "t": t, "y": base + t * effect + noise}
    labels = pl.Series(GROUPS).gather(group)
    return pl.DataFrame(columns | {"group": labels, "effect": effect, "weight": weight * 1.0})


def truths(world: World, rows: int) -> dict[str, float]:
    """Each estimand, from a sample so large that it stands for the population."""
    data = draw(replace(world, rows=rows), seed=10**6)
    effect = data["effect"].to_numpy()
    weights = {"ATE": None, "ATT": data["t"] > 0, "weighted": data["weight"]}
    weights |= {group: data["group"] == group for group in GROUPS}
    return {name: float(np.average(effect, weights=w)) for name, w in weights.items()}


@dataclass(frozen=True)
class Case:
    name: str
    world: World
    estimate: Callable[[pl.DataFrame], dict[str, Estimate]]  # keyed by names from `truths`


def average(method: Callable, truth: str, adjust: list[str] = CONTROLS, **options: str) -> Callable:
    return lambda data: {truth: method(data, "t", "y", adjust, **options)}


def by_group(data: pl.DataFrame) -> dict[str, Estimate]:
    """All three CATE models give the same group averages, so one stands for them."""
    return effects.t_learner(data, "t", "y", CONTROLS).average_by("group")


def ate_and_att(method: Callable, world: World, remark: str = "") -> list[Case]:
    return [
        Case(f"{method.__name__}, {name}{remark}", world, average(method, name, estimand=name))
        for name in ("ATE", "ATT")
    ]


FEW_TREATED = World(rows=1000, log_odds=-3.5, confounding=0.5)
CURVED = World(curved=True)
difference = average(effects.difference_in_means, "ATE", [])
regression = average(effects.ols, "ATE")
instrumented = partial(average, effects.two_stage_least_squares, "weighted", instrument="offer")

CLASSIC = [
    Case("difference_in_means", World(confounding=0), difference),
    Case("difference_in_means, 3% treated", replace(FEW_TREATED, confounding=0), difference),
    Case("ols", World(varying=False), regression),
    Case("ols, 60 rows", World(rows=60, varying=False), regression),
    Case("ols, 3% treated", replace(FEW_TREATED, varying=False), regression),
    Case("ols, a dose", World(varying=False, dose=True), regression),
    *ate_and_att(effects.g_formula, World()),
    *ate_and_att(effects.g_formula, World(confounding=2), ", thin overlap"),
    *ate_and_att(effects.g_formula, FEW_TREATED, ", 3% treated"),
    *ate_and_att(effects.ipw, World()),
    *ate_and_att(effects.ipw, World(confounding=2), ", thin overlap"),
    *ate_and_att(effects.ipw, FEW_TREATED, ", 3% treated"),
    Case("two_stage_least_squares, LATE", World(compliers=0.5), instrumented([])),
    Case("two_stage_least_squares, controls", World(compliers=0.5), instrumented()),
    Case("two_stage_least_squares, weak", World(compliers=0.15), instrumented([])),
]
CROSS_FITTED = [
    *ate_and_att(effects.aipw, CURVED),
    Case("double_ml", CURVED, average(effects.double_ml, "weighted")),
    Case("double_ml, a dose", replace(CURVED, dose=True), average(effects.double_ml, "weighted")),
    Case("CATE models", CURVED, by_group),
]


def coverage(
    case: Case, runs: int, unequal: bool, population: int = 2_000_000
) -> tuple[dict[str, float], int]:
    """For each estimand, the share of intervals that hold it; and how many runs were refused."""
    world = replace(case.world, unequal=unequal)
    truth, answers = truths(world, population), []
    for seed in range(runs):
        try:
            answers.append(case.estimate(draw(world, seed + unequal * runs)))
        except OverlapError:
            continue
    covered = {
        name: float(np.mean([a[name].ci_low <= truth[name] <= a[name].ci_high for a in answers]))
        for name in answers[0]
    }
    return covered, runs - len(answers)
