"""Per-row effects beside BART (stochtree): python -m benchmarks.bart [--seeds 2] [--first 100]

The covariates are real, from the causaldata package. Each seed draws a new outcome, treatment and
effect as random sums of lines, curves, steps and products. BART gets a fitted propensity as a
column, 10 warm-start sweeps and 300 draws. Set OMP_NUM_THREADS=1.
"""

import argparse
import time
from dataclasses import dataclass

import causaldata
import numpy as np
import polars as pl
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from stochtree import BARTModel

from causalkit import effects

COVARIATES = {
    "nhefs_complete": "age sex race education smokeintensity smokeyrs exercise active wt71 ht "
    "asthma",
    "social_insure": "age agpop ricearea_2010 disaster_prob male risk_averse literacy",
    "close_college": "educ exper black smsa south nearc4 lwage",
    "black_politicians": "totalpop medianhhincom black_medianhh blackpercent urbanpercent south "
    "leg_senator leg_democrat statessquireindex",
    "cps_mixtape": "age educ black hisp marr nodegree re74 re75",
    "credit_cards": "AGE BillApril LateApril LateSept",
}


@dataclass(frozen=True)
class Setting:
    table: str
    rows: int
    effect: float  # the spread of the effects, where that of the untreated mean is 1
    noise: float
    confounding: float = 0.7  # the spread of the log odds of treatment


SETTINGS = {
    "Strong effects, low noise": Setting("nhefs_complete", 700, effect=1, noise=0.2),
    "Faint effects, high noise": Setting("social_insure", 1300, effect=0.2, noise=1),
    "Strong effects, high noise": Setting("close_college", 3000, effect=1, noise=1),
    "Faint effects, low noise": Setting("black_politicians", 5000, effect=0.2, noise=0.2),
    "Thin overlap": Setting("cps_mixtape", 5000, effect=0.5, noise=0.5, confounding=2.5),
    "Many rows": Setting("credit_cards", 20_000, effect=0.5, noise=1),
}
SHAPES = [
    lambda a, b: a,
    lambda a, b: a**2,
    lambda a, b: np.exp(a / 2),
    lambda a, b: 1.0 * (a > np.median(a)),
    lambda a, b: a * b,
    lambda a, b: a * (b > b.mean()),
]


def surface(rng: np.random.Generator, z: np.ndarray, terms: int) -> np.ndarray:
    """A random function of the standardised covariates, with mean 0 and variance 1."""
    total = np.zeros(len(z))
    while terms:
        term = SHAPES[rng.integers(len(SHAPES))](*rng.permutation(z.T)[:2].clip(-3, 3))
        if term.std() > 1e-6:
            total, terms = total + rng.normal() * term / term.std(), terms - 1
    return (total - total.mean()) / total.std()


def draw(setting: Setting, seed: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng([seed, setting.rows, int(10 * setting.effect)])
    table = getattr(causaldata, setting.table).load_pandas().data[COVARIATES[setting.table].split()]
    x = rng.permutation(table.dropna().astype(float).to_numpy())[: setting.rows]
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    base, effect = surface(rng, z, 6), setting.effect * (1 + surface(rng, z, 3))
    tendency = 0.6 * base + 0.8 * surface(rng, z, 3)
    t = 1.0 * (rng.random(len(z)) < expit(setting.confounding * tendency - 0.4))
    return z, t, base + t * effect + setting.noise * rng.normal(size=len(z)), effect


def bart(x: np.ndarray, t: np.ndarray, y: np.ndarray) -> np.ndarray:
    x = np.column_stack([x, LogisticRegression().fit(x, t).predict_proba(x)[:, 1]])
    model = BARTModel()
    options = {"random_seed": 0, "num_threads": 1}
    model.sample(np.column_stack([x, t]), y, num_gfr=10, num_mcmc=300, general_params=options)
    treated, untreated = (
        model.predict(np.column_stack([x, np.full(len(x), arm)]), type="mean", terms="y_hat")
        for arm in (1.0, 0.0)
    )
    return treated - untreated


def compare(setting: Setting, seed: int) -> dict[str, float]:
    """Each method's error on the rows that ours cover, and the CPU seconds of cate and BART."""
    x, t, y, truth = draw(setting, seed)
    controls = pl.DataFrame(x)
    question = (controls.with_columns(t=t, y=y), "t", "y", controls.columns)
    supported = effects.overlap(*question).supported
    narrower = {} if "ATE" in supported else {"estimand": "ATT"} if supported else {"trim": 0.05}
    start = time.process_time()
    model = effects.cate(*question, **narrower)
    middle = time.process_time()
    found = {"BART": bart(x, t, y)}
    row = {"cate s": middle - start, "BART s": time.process_time() - middle}

    found["cate"] = model.predict(controls)
    covered = ~np.isnan(found["cate"])
    for name, part in model.parts.items():
        found[name] = np.full(len(x), np.nan)
        found[name][covered] = part.tau(controls.filter(covered))
    row |= {name: np.sqrt(np.mean((v - truth)[covered] ** 2)) for name, v in found.items()}
    if "ATT" in supported:
        att = effects.aipw(*question, estimand="ATT").value
        row["aipw ATT"] = abs(att - truth[t == 1].mean())
        row["BART ATT"] = abs((found["BART"] - truth)[t == 1].mean())
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--first", type=int, default=100, help="cate was built on seeds below 100")
    options = parser.parse_args()
    rows = []
    for name, setting in SETTINGS.items():
        for seed in range(options.first, options.first + options.seeds):
            rows.append({"setting": name} | compare(setting, seed))
    results = pl.DataFrame(rows, infer_schema_length=None)
    ours = pl.col("cate", "t_learner", "dr_learner", "r_learner")
    summary = [
        (ours / pl.col("BART")).log().mean().exp(),
        (pl.col("cate") / pl.min_horizontal("t_learner", "dr_learner", "r_learner"))
        .max()
        .alias("cate / best, at worst"),
        pl.col("cate s", "BART s").mean(),
        (pl.col("aipw ATT", "BART ATT") ** 2).mean().sqrt(),
    ]
    table = [results.group_by("setting", maintain_order=True).agg(summary)]
    table.append(results.select(pl.lit("All").alias("setting"), *summary))
    with pl.Config(tbl_formatting="MARKDOWN", tbl_cols=-1, tbl_width_chars=200, float_precision=3):
        print("Error of the per-row effects, as a share of BART's.", pl.concat(table), sep="\n")


if __name__ == "__main__":
    main()
