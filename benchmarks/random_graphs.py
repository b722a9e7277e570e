"""The graphs that are timed: random ones, each with a confounded effect."""

import random
from dataclasses import dataclass

import networkx as nx

from causalkit import dags


@dataclass(frozen=True)
class Case:
    name: str
    g: nx.DiGraph
    treatment: str
    outcome: str
    z: set[str]  # a valid set, so that nobody can stop early at an open path


def random_case(kind: str, size: int, seed: int) -> Case:
    """A confounded effect in a random graph, typed in random order.

    Each node has up to three parents: any earlier nodes, or in a "deep" graph from among the last
    six. In a "latent" graph, one node in ten is latent.
    """
    rng = random.Random(f"{kind} {size} {seed}")
    while True:
        names = [f"v{i}" for i in rng.sample(range(size), size)]
        edges = []
        for i in range(1, size):
            pool = names[max(0, i - 6) if kind == "deep" else 0 : i]
            edges += [(p, names[i]) for p in rng.sample(pool, min(i, rng.randint(1, 3)))]
        rng.shuffle(edges)
        outcome = rng.choice(names[-1 - size // 10 :])
        treatment = rng.choice(
            sorted(nx.ancestors(nx.DiGraph(edges), outcome), key=names.index)[-3:]
        )
        others = [name for name in names if name not in (treatment, outcome)]
        g = dags.make_dag(edges, rng.sample(others, size // 10) if kind == "latent" else ())
        if z := dags.find_adjustment_set(g, treatment, outcome):
            return Case(f"{kind} {size}", g, treatment, outcome, z)
