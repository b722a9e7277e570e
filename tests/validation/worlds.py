"""Simulated data whose true graph is known, for testing the tests of independence.

A mechanism makes a node from its parents. It draws its curves and coefficients once and its noise
on every call, so that two children can share exactly the same dependence on their parents: the
hardest case, since whatever a regression misses in one, it misses in the other.
"""

from collections.abc import Callable
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
from numpy.random import Generator
from scipy.special import expit

from causalkit.dags import make_dag
from causalkit.validation import check_dseparation_implications

Parents = list[np.ndarray]
Draw = Callable[[], np.ndarray]
Mechanism = Callable[[Generator, Parents], Draw]
Sample = tuple[pl.DataFrame, nx.DiGraph]

CURVES = [
    lambda z: z,
    lambda z: z**2,
    lambda z: z**3 / 3,
    lambda z: 2 * np.sin(z),
    lambda z: 2 * np.cos(2 * z),
    lambda z: 2 * np.tanh(2 * z),
    lambda z: np.exp(z.clip(max=8) / 2),
    lambda z: 2 * np.log1p(z**2),
]


def _slope(rng: Generator) -> float:
    return rng.choice([-1, 1]) * rng.uniform(0.5, 1.2)


def _line(rng: Generator, parents: Parents) -> np.ndarray:
    return sum(_slope(rng) * z for z in parents)


def _curves(rng: Generator, parents: Parents) -> np.ndarray:
    return sum(_slope(rng) * CURVES[rng.integers(len(CURVES))](z) for z in parents)


def _products(rng: Generator, parents: Parents) -> np.ndarray:
    return _curves(rng, parents) + sum(_slope(rng) * a * b for a, b in combinations(parents, 2))


def _index(rng: Generator, parents: Parents) -> np.ndarray:
    return _line(rng, parents) / np.sqrt(len(parents))


def _plus_noise(rng: Generator, mean: np.ndarray) -> Draw:
    return lambda: mean + rng.normal(size=len(mean))


def linear(rng: Generator, parents: Parents) -> Draw:
    return _plus_noise(rng, _line(rng, parents))


def curves(rng: Generator, parents: Parents) -> Draw:
    return _plus_noise(rng, _curves(rng, parents))


def curves_and_products(rng: Generator, parents: Parents) -> Draw:
    return _plus_noise(rng, _products(rng, parents))


def counts(rng: Generator, parents: Parents) -> Draw:
    rate = np.exp(0.3 + 0.8 * _index(rng, parents).clip(-5, 5))
    return lambda: rng.poisson(rate)


def flags(rng: Generator, parents: Parents) -> Draw:
    chance = expit(2 * _index(rng, parents) - 1)
    return lambda: rng.random(len(chance)) < chance


def categories(rng: Generator, parents: Parents) -> Draw:
    appeal = np.array([1.5 * _index(rng, parents) - k / 2 for k in range(4)])
    return lambda: np.array(list("wxyz"))[(appeal + rng.gumbel(size=appeal.shape)).argmax(axis=0)]


def unequal_variances(rng: Generator, parents: Parents) -> Draw:
    mean, spread = _curves(rng, parents), np.exp(0.7 * _index(rng, parents).clip(-5, 5))
    return lambda: mean + spread * rng.normal(size=len(mean))


def skew(rng: Generator, parents: Parents) -> Draw:
    mean = _products(rng, parents)
    return lambda: mean + rng.lognormal(size=len(mean))


def heavy_tails(rng: Generator, parents: Parents) -> Draw:
    mean = _products(rng, parents)
    return lambda: mean + rng.standard_t(2, size=len(mean))


def spending(rng: Generator, parents: Parents) -> Draw:
    index = _index(rng, parents).clip(-5, 5)
    return lambda: (rng.random(len(index)) < expit(index)) * rng.lognormal(0.7 * index)


def multiplied_causes(rng: Generator, parents: Parents) -> Draw:
    logarithm = _line(rng, parents)
    return lambda: rng.lognormal(logarithm, 0.5)


def jumps(rng: Generator, parents: Parents) -> Draw:
    return _plus_noise(rng, sum(3 * _slope(rng) * (z > rng.uniform(-1, 1)) for z in parents))


def products_of_curves(rng: Generator, parents: Parents) -> Draw:
    bent = [_curves(rng, [z]) for z in parents]
    return _plus_noise(rng, sum(bent) + sum(a * b / 2 for a, b in combinations(bent, 2)))


def three_way_products(rng: Generator, parents: Parents) -> Draw:
    triples = sum(_slope(rng) * a * b * c for a, b, c in combinations(parents, 3))
    return _plus_noise(rng, _products(rng, parents) + triples)


def sine_of_a_sum(rng: Generator, parents: Parents) -> Draw:
    return _plus_noise(rng, 2 * np.sin(sum(parents)))


def largest_parent(rng: Generator, parents: Parents) -> Draw:
    return _plus_noise(rng, 2 * np.max(parents, axis=0))


def switched_slope(rng: Generator, parents: Parents) -> Draw:
    switch = parents[0] > rng.uniform(-1, 1)
    return _plus_noise(rng, _line(rng, parents) + 2 * switch * parents[-1])


def corner_jump(rng: Generator, parents: Parents) -> Draw:
    return _plus_noise(rng, 3 * np.all([z > rng.uniform(-1, 0) for z in parents], axis=0))


def slanted_jump(rng: Generator, parents: Parents) -> Draw:
    return _plus_noise(rng, 3 * (_index(rng, parents) > 0.3))


PROMISED = [linear, curves, curves_and_products, counts, flags, categories, unequal_variances]
PROMISED += [skew, heavy_tails, spending, multiplied_causes]
HARDER = [jumps, products_of_curves, three_way_products, sine_of_a_sum, largest_parent]
HARDER += [switched_slope, corner_jump, slanted_jump]


def fork(rng: Generator, n: int, mechanism: Mechanism, parents: int | None = None) -> Sample:
    """Two children with one mechanism and one to four correlated parents: a single claim."""
    names = [f"z{i}" for i in range(parents or rng.integers(1, 5))]
    common = rng.normal(size=n)
    data = {name: 0.5 * common + 0.87 * rng.normal(size=n) for name in names}
    child = mechanism(rng, list(data.values()))
    edges = [*combinations(names, 2), *((z, x) for z in names for x in "ab")]
    return pl.DataFrame(data | {"a": child(), "b": child()}), make_dag(edges)


def random_graph(rng: Generator, n: int, mechanisms: list[Mechanism], nodes: int = 6) -> Sample:
    """Each node has up to four parents among the earlier ones, and one of the mechanisms."""
    data, inputs, edges = {}, {}, []
    for name in (f"x{i}" for i in rng.permutation(nodes)):
        parents = rng.permutation(list(data))[: rng.integers(0, 5)].tolist()
        mechanism = mechanisms[rng.integers(len(mechanisms))]
        x = mechanism(rng, [inputs[p] for p in parents])() if parents else rng.normal(size=n)
        data[name] = x
        if x.dtype.kind in "Ub":
            levels, codes = np.unique(x, return_inverse=True)
            x = rng.permutation(len(levels))[codes]
        inputs[name] = (x - x.mean()) / (x.std() or 1)
        edges += [(parent, name) for parent in parents]
    return pl.DataFrame(data), make_dag(edges, nodes=data)


def unrelated(rng: Generator, n: int) -> Sample:
    """Ten independent columns: 45 true claims."""
    data = {f"x{i}": rng.normal(size=n) for i in range(10)}
    return pl.DataFrame(data), make_dag([], nodes=data)


def missing_arrow(rng: Generator, n: int, slope: float = 0.15) -> Sample:
    """A diamond with a tail, whose graph (five claims) leaves out the arrow from b to c."""
    a, b, c, d, e = rng.normal(size=(5, n))
    b += 0.8 * a
    c += 0.8 * a + slope * b
    d += 0.8 * b + 0.8 * c
    e += 0.8 * d
    graph = make_dag([("a", "b"), ("a", "c"), ("b", "d"), ("c", "d"), ("d", "e")])
    return pl.DataFrame({"a": a, "b": b, "c": c, "d": d, "e": e}), graph


def hidden_cause(rng: Generator, n: int, mechanism: Mechanism) -> Sample:
    """A fork whose children also share a cause that the graph leaves out."""
    df, graph = fork(rng, n, mechanism)
    hidden = 0.4 * rng.normal(size=n)
    return df.with_columns(a=df["a"] + hidden, b=df["b"] + hidden), graph


def customers(
    rng: Generator,
    clusters: int,
    mechanism: Mechanism = linear,
    *,
    unequal: bool = False,
    constant: str = "",
    slope: float = 0.0,
) -> Sample:
    """A fork with ten rows a customer, who accounts for half the variance of z, w and the noise.

    `unequal` sizes are lognormal: the largest of 50 is about ten times the median. The columns
    named in `constant` do not vary within a customer. `slope` is that of a missing arrow a -> b.
    """
    sizes = np.ceil(rng.lognormal(1.75, 1, clusters)).astype(int) if unequal else 10
    customer = np.arange(clusters).repeat(sizes)

    def noise(name: str) -> np.ndarray:
        lasting, passing = rng.normal(size=clusters)[customer], rng.normal(size=len(customer))
        return lasting if name in constant else (lasting + passing) / np.sqrt(2)

    z, w = noise("z"), noise("w")
    child = mechanism(rng, [z, w])
    # A constant child takes the value of the customer's first row. Others add a noise that lasts.
    a, b = (
        child()[customer.searchsorted(customer)] if x in constant else child() + noise(x)
        for x in "ab"
    )
    df = pl.DataFrame(
        {"customer": customer, "z": z, "w": w, "a": a, "b": b + slope * a if slope else b}
    )
    return df, make_dag([("z", "w"), *((parent, x) for parent in "zw" for x in "ab")])


def copied(rng: Generator, clusters: int, world: Callable) -> Sample:
    """Every row of another world 20 times, as one customer."""
    df, graph = world(rng, clusters)
    return pl.concat([df.with_row_index("customer")] * 20), graph


def unrelated_customers(rng: Generator, clusters: int) -> Sample:
    """Six independent columns, of as many kinds, and ten rows a customer: 15 true claims."""
    customer = np.arange(clusters).repeat(10)
    lasting = rng.normal(size=(6, clusters))[:, customer]
    mixed = lasting + rng.normal(size=lasting.shape)
    data = {
        "amount": mixed[0],
        "spend": np.exp(mixed[1]),
        "channel": np.digitize(mixed[2], [-1, 0, 1]).astype(str),
        "age": lasting[3],
        "member": lasting[4] > 1,
        "region": np.digitize(lasting[5], [-1.3, -0.5, 0.5, 1.3]).astype(str),
    }
    return pl.DataFrame(data | {"customer": customer}), make_dag([], nodes=data)


def verdict_rates(
    world: Callable, rows: int, samples: int, method: str = "flexible", seed: int = 0
) -> tuple[float, float]:
    """The shares of samples with a claim rejected, and with none rejected but one undecided.

    `world(rng, rows)` gives a frame and a graph. A column `customer` marks clusters, and `rows`
    then counts those.
    """
    rejected = undecided = 0
    for sample in range(samples):
        df, g = world(np.random.default_rng([seed, rows, sample]), rows)
        cluster = "customer" if "customer" in df.columns else None
        results = check_dseparation_implications(df, g, method=method, cluster=cluster)
        verdicts = {claim["implication_holds"] for claim in results}
        rejected += False in verdicts
        undecided += False not in verdicts and None in verdicts
    return rejected / samples, undecided / samples


def rejection_rate(world: Callable, rows: int, samples: int, method: str = "flexible") -> float:
    return verdict_rates(world, rows, samples, method)[0]
