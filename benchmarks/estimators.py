"""Accuracy and CPU time of the cross-fitted estimators, beside EconML and DoubleML.

    python -m benchmarks.estimators [--seeds 15]

Set OMP_NUM_THREADS=1, so that idle threads do not count as CPU time.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from doubleml import DoubleMLData, DoubleMLIRM, DoubleMLPLR
from econml.dml import DML, CausalForestDML, LinearDML, NonParamDML
from econml.metalearners import SLearner, XLearner
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.linear_model import LassoCV
from sklearn.preprocessing import PolynomialFeatures

from benchmarks.simulations import WORLDS, Sample, draw
from causalkit import effects
from causalkit._progress import progress

Method = Callable[[Sample], float]  # returns its error

FIRST_SEED = 3000  # the learner was developed on other seeds
BOOSTING = {"learning_rate": 0.05, "num_leaves": 8, "min_child_samples": 30, "n_jobs": 1}
BOOSTED = LGBMRegressor(n_estimators=200, verbose=-1, **BOOSTING)
BOOSTED_ARMS = LGBMClassifier(n_estimators=80, verbose=-1, **BOOSTING)
BOOSTED_EFFECT = LGBMRegressor(n_estimators=60, verbose=-1, **BOOSTING | {"min_child_samples": 80})


def rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def ate(sample: Sample) -> float:
    return sample.effect.mean()


def weighted_effect(sample: Sample) -> float:
    return np.average(sample.effect, weights=sample.propensity * (1 - sample.propensity))


def our_effects(learner: Callable, sample: Sample) -> float:
    return rmse(learner(sample.data, "t", "y", sample.controls).effects - sample.effect)


def our_average(estimator: Callable, truth: Callable, sample: Sample) -> float:
    return estimator(sample.data, "t", "y", sample.controls).value - truth(sample)


def arrays(sample: Sample) -> tuple[np.ndarray, ...]:
    return tuple(sample.data[names].to_numpy() for names in (sample.controls, "y", "t"))


def econml(model: type, **settings: Any) -> Method:
    def error(sample: Sample) -> float:
        x, y, t = arrays(sample)
        fitted = model(**settings)
        fitted.fit(y, t, X=x)
        return rmse(fitted.effect(x) - sample.effect)

    return error


def doubleml(model: type, truth: Callable, *learners: Any) -> Method:
    def error(sample: Sample) -> float:
        np.random.seed(0)  # DoubleML draws its folds from NumPy's global generator
        fitted = model(DoubleMLData.from_arrays(*arrays(sample)), *learners).fit()
        return fitted.coef[0] - truth(sample)

    return error


dml = partial(econml, discrete_treatment=True, random_state=0)
boosted_dml = partial(dml, model_y=BOOSTED, model_t=BOOSTED_ARMS, cv=3)

OURS: dict[str, Method] = {
    "cate": partial(our_effects, effects.cate),
    "r_learner": partial(our_effects, effects.r_learner),
    "dr_learner": partial(our_effects, effects.dr_learner),
    "t_learner": partial(our_effects, effects.t_learner),
    "aipw": partial(our_average, effects.aipw, ate),
    "double_ml": partial(our_average, effects.double_ml, weighted_effect),
}
ECONML = {
    "LinearDML": boosted_dml(LinearDML),
    "CausalForestDML": boosted_dml(CausalForestDML, min_samples_leaf=40, n_jobs=1),
    "NonParamDML": boosted_dml(NonParamDML, model_final=BOOSTED_EFFECT),
    "XLearner": econml(
        XLearner, models=BOOSTED, cate_models=BOOSTED_EFFECT, propensity_model=BOOSTED_ARMS
    ),
    "SLearner": econml(SLearner, overall_model=BOOSTED),
}
LASSO = "DML, degree-2 lasso"
WITH_LIGHTGBM = ECONML | {
    LASSO: boosted_dml(
        DML,
        model_final=LassoCV(fit_intercept=False),
        featurizer=PolynomialFeatures(2, include_bias=False),
    ),
    "DoubleMLIRM": doubleml(DoubleMLIRM, ate, BOOSTED, BOOSTED_ARMS),
    "DoubleMLPLR": doubleml(DoubleMLPLR, weighted_effect, BOOSTED, BOOSTED_ARMS),
}


def run(methods: dict[str, Method], worlds: list[str], seeds: int) -> list[dict]:
    results = []
    cases = [(world, FIRST_SEED + k) for world in worlds for k in range(seeds)]
    for world, seed in progress(cases, "Simulating"):
        sample = draw(WORLDS[world], seed)
        for name, method in methods.items():
            start = time.process_time()
            error = float(method(sample))
            seconds = time.process_time() - start
            results.append({"method": name, "world": world, "error": error, "seconds": seconds})
    return results


def by_world(results: pl.DataFrame, methods: list[str], summary: Callable) -> dict[str, np.ndarray]:
    def errors(method: str, world: str) -> np.ndarray:
        return results.filter(method=method, world=world)["error"].to_numpy()

    return {m: np.array([summary(errors(m, world)) for world in WORLDS]) for m in methods}


def show(title: str, header: list[str], rows: dict[str, list[float]]) -> None:
    print(f"\n{title}\n\n| | {' | '.join(header)} |\n|{' --- |' * (len(header) + 1)}")
    for name, values in rows.items():
        cells = ("" if value is None else f"{value:.3f}" for value in values)
        print(f"| {name} | {' | '.join(cells)} |")


def show_errors(title: str, errors: dict[str, np.ndarray]) -> None:
    rows = {name: [*row, np.exp(np.log(row).mean())] for name, row in errors.items()}
    show(title, [*WORLDS, "Geometric mean"], rows)


def show_accuracy(results: pl.DataFrame) -> None:
    errors = by_world(
        results, ["cate", "r_learner", "dr_learner", "t_learner", *ECONML, LASSO], np.mean
    )
    best = np.min([errors[name] for name in ECONML], axis=0)
    errors["r_learner / best EconML on each"] = errors["r_learner"] / best
    errors["r_learner / lasso"] = errors["r_learner"] / errors[LASSO]
    show_errors("Per-row effects: RMSE, mean over seeds. Peers have LightGBM learners.", errors)
    averages = ["aipw", "DoubleMLIRM", "double_ml", "DoubleMLPLR"]
    show_errors("Averages: RMSE over seeds.", by_world(results, averages, rmse))


def show_times(results: pl.DataFrame) -> None:
    rows = {name: [results.filter(method=name)["seconds"].mean()] for name in OURS | WITH_LIGHTGBM}
    show("Time for 5,000 rows.", ["CPU seconds"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=15)
    seeds = parser.parse_args().seeds
    with warnings.catch_warnings(action="ignore"):
        results = pl.DataFrame(run(OURS | WITH_LIGHTGBM, list(WORLDS), seeds))
        show_accuracy(results)
        show_times(results)


if __name__ == "__main__":
    main()
