"""Studies as they come in practice: clusters, weights, arms, rare events and rough confounding.

Each design takes a random generator and gives a `Case`. The effect is the same for everyone unless
the design says otherwise, so that slopes and averages have one truth.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl
from scipy.special import expit

from causalkit import effects

AVERAGES = [effects.g_formula, effects.ipw, effects.aipw]
SLOPES = [effects.ols, effects.double_ml]


@dataclass(frozen=True)
class Case:
    data: pl.DataFrame
    adjust: list[str]
    truth: float
    options: dict = field(default_factory=dict)


def study(controls, t, y, truth, extra=None, **options):
    data = pl.DataFrame(controls | (extra or {}) | {"t": t, "y": y})
    return Case(data, list(controls), truth, options)


def coin(rng, chance):
    return 1 * (rng.random(len(chance)) < chance)


def named(x):
    return {f"x{j + 1}": column for j, column in enumerate(x)}


def clustered(rng, clusters, by_cluster):
    """Sizes are log-normal around 20. The effect differs between clusters, and averages 1."""
    sizes = np.ceil(rng.lognormal(2.8 if clusters < 200 else 1.6, 0.7, clusters)).astype(int) + 1
    g = np.repeat(np.arange(clusters), sizes)
    shock, slope, wealth = rng.normal(size=(3, clusters))[:, g]
    a, noise = rng.normal(size=(2, len(g)))
    if by_cluster:  # half of them, the wealthier more often
        luck = 0.7 * wealth + rng.logistic(size=clusters)[g]
        t = 1 * (luck > np.median(np.unique(luck)))
    else:
        t = coin(rng, expit(0.5 * a + 0.5 * wealth))
    y = t * (1 + 0.4 * slope) + a + 0.5 * wealth + 0.6 * shock + noise
    return study({"a": a, "wealth": wealth}, t, y, 1.0, {"g": g}, cluster="g")


def paired_clusters(rng):
    """Twelve pairs of clusters, with one of each pair treated."""
    g = np.repeat(np.arange(24), 20)
    y = g % 2 + rng.normal(size=12)[g // 2] + rng.normal(size=24)[g] + rng.normal(size=480)
    return study({"pair": (g // 2).astype(str)}, g % 2, y, 1.0, {"g": g}, cluster="g")


def weighted(rng, varying):
    """Rows with a high `a`, and rows with a high outcome, are sampled more often."""
    a, b, noise = rng.normal(size=(3, 4000))
    t = coin(rng, expit(0.6 * a - 0.3 * b))
    y = t * (1 + varying * a) + a + b + noise
    sampled = 0.08 + 0.4 * expit(a + noise)
    case = study({"a": a, "b": b}, t, y, 1.0, {"w": 1 / sampled}, weights="w")
    return Case(case.data.filter(coin(rng, sampled) == 1), case.adjust, 1.0, case.options)


def three_arms(rng, varying):
    """The third arm takes the rows with a high `a`, so the other two are not like all rows."""
    a, b, noise = rng.normal(size=(3, 900))
    arm = (np.array([0 * a, 0.5 * b - 0.2 * a, 0.7 * a]) + rng.gumbel(size=(3, 900))).argmax(axis=0)
    y = (arm == 1) * (1 + varying * a) + 3 * (arm == 2) + a + b + noise
    t = np.array(["regular", "small", "aide"])[arm]
    return study({"a": a, "b": b}, t, y, 1.0, treated="small", untreated="regular")


def risks(rng, rows, share, risk, ratio, scale):
    """A true/false outcome, whose risk the treatment multiplies by `ratio`."""
    a, b = rng.normal(size=(2, rows))
    t = coin(rng, expit(np.log(share / (1 - share)) + 0.4 * a))
    y = coin(rng, 2 * risk * expit(0.8 * a + 0.5 * b) * ratio**t) == 1
    truth = ratio if scale == "ratio" else risk * (ratio - 1)
    return study({"a": a, "b": b}, t, y, truth, **({"scale": scale} if scale == "ratio" else {}))


def rare_purchases(rng):
    """An amount that is zero for nearly everyone, and no effect."""
    case = risks(rng, 1000, 0.1, 0.02, 1, "difference")
    amounts = pl.col("y") * pl.Series(rng.gamma(4, 10, 1000))
    return Case(case.data.with_columns(amounts), case.adjust, 0.0)


def confounded(rng, controls, chance, shift, effect=1.0):
    t = coin(rng, chance)
    return study(controls, t, effect * t + shift + rng.normal(size=len(t)), effect)


def small_stores(rng, stores=150, rows=8):
    store = np.repeat(np.arange(stores), rows)
    u = rng.uniform(-1, 1, stores)[store]
    return confounded(rng, {"store": store.astype(str)}, 0.5 + 0.25 * u, u, effect=0.0)


def stores_as_codes(rng):
    store = rng.integers(50, size=1000)
    m = rng.normal(size=50)[store]
    return confounded(rng, {"store": store}, expit(0.7 * m), m)


def product_of_flags(rng):
    x = rng.choice([-1, 1], (3, 1000))
    return confounded(rng, named(x), expit(0.7 * x.prod(axis=0)), x.prod(axis=0))


def step_on_a_sum(rng, rows=10_000):
    x = rng.normal(size=(3, rows))
    m = x.sum(axis=0) > 0
    return confounded(rng, named(x), 0.25 + 0.5 * m, 2 * m)


def trial_with_many_controls(rng):
    x = rng.normal(size=(30, 100))
    return confounded(rng, named(x), np.full(100, 0.5), x[0])


# No method was changed to suit the next five.


def pair_of_small_categories(rng):
    """Shops and weeks both confound, and so does a number that goes with the shop."""
    shop, week = rng.integers(60, size=1500), rng.integers(25, size=1500)
    m = rng.normal(size=60)[shop] + rng.normal(size=25)[week]
    a = m + rng.normal(size=1500)
    controls = {"shop": shop.astype(str), "week": week, "a": a}
    return confounded(rng, controls, expit(0.3 * m + 0.2 * a), m + np.sin(a))


def parity_among_noise(rng):
    """Four of seven flags matter, and only by whether an odd number of them are on."""
    x = rng.integers(2, size=(7, 2000))
    m = 2 * (x[:4].sum(axis=0) % 2) - 1
    return confounded(rng, named(x) | {"a": rng.normal(size=2000)}, expit(0.6 * m), m)


def band_on_a_sum(rng):
    x = rng.normal(size=(5, 4000))
    m = abs(x[0] - x[1] + 0.5 * x[2] - 1) < 1
    return confounded(rng, named(x), 0.3 + 0.4 * m, 1.5 * m)


def sawtooth(rng):
    """A price that ends in 9 changes both who is treated and what they spend."""
    price, a = rng.integers(100, 300, size=3000), rng.normal(size=3000)
    m = price % 10 == 9
    return confounded(rng, {"price": price, "a": a}, 0.35 + 0.4 * m, 2 * m + a + price / 100)


def chessboard(rng):
    x = rng.uniform(0, 3, size=(3, 4000))
    m = (np.floor(x[0]) + np.floor(x[1])) % 2
    return confounded(rng, named(x), 0.3 + 0.4 * m, 1.5 * m + x[2])


CLUSTERS = {
    f"{count} clusters, treated by {'cluster' if whole else 'row'}": partial(
        clustered, clusters=count, by_cluster=whole
    )
    for whole in (True, False)
    for count in (10, 40, 500)
}
WEIGHTS_AND_ARMS = {
    "weights": partial(weighted, varying=0),
    "three arms": partial(three_arms, varying=0),
}
VARYING = {  # for the estimators of an average
    "weights, effects vary": partial(weighted, varying=1),
    "three arms, effects vary": partial(three_arms, varying=1),
    "a risk ratio": partial(risks, rows=1500, share=0.4, risk=0.2, ratio=1.5, scale="ratio"),
}
FEW_EVENTS = {
    "1% events, 10% treated": partial(
        risks, rows=1000, share=0.1, risk=0.01, ratio=1, scale="difference"
    ),
    "3% events, doubled": partial(
        risks, rows=400, share=0.3, risk=0.03, ratio=2, scale="difference"
    ),
    "rare purchases": rare_purchases,
}
FEW_EVENTS_AS_A_RATIO = {
    "2% events, as a ratio": partial(risks, rows=800, share=0.2, risk=0.02, ratio=2, scale="ratio")
}
ROUGH = {
    "150 stores of 8 rows": small_stores,
    "50 stores as codes": stores_as_codes,
    "a product of three flags": product_of_flags,
    "a step on a sum": step_on_a_sum,
    "100 rows, 30 controls": trial_with_many_controls,
}
UNTUNED = {
    "shops and weeks": pair_of_small_categories,
    "the parity of four flags": parity_among_noise,
    "a band on a sum": band_on_a_sum,
    "prices that end in 9": sawtooth,
    "a chessboard": chessboard,
}


def outcomes(design, method, seeds):
    """For each seed: the error, the standard error and whether the interval holds the truth.

    An average that lacks overlap is trimmed, as the refusal advises.
    """
    rows = []
    for seed in seeds:
        case = design(np.random.default_rng(seed))
        adjust = [] if method is effects.difference_in_means else case.adjust
        estimate = partial(method, case.data, "t", "y", adjust, **case.options)
        try:
            found, refused = estimate(), False
        except effects.OverlapError:
            found, refused = None, True
            with suppress(ValueError):
                found = estimate(trim=0.05) if method in AVERAGES else None
        covers = found and bool(found.ci_low <= case.truth <= found.ci_high)
        rows.append(
            (found and found.value - case.truth, found and found.std_error, covers, refused)
        )
    schema = {"error": float, "std_error": float, "covers": bool, "refused": bool}
    return pl.DataFrame(rows, schema, orient="row")
