"""The graphs that are timed: random ones, and published ones if they are at hand."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import networkx as nx

from causalkit import dags

PUBLISHED = Path(__file__).parents[2] / "shared" / "graphs"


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


def published_cases() -> Iterator[Case]:
    if not PUBLISHED.is_dir():
        print("The published graphs are not beside this checkout; timing random graphs only.\n")
        return
    for file in "published", "networks":
        for case in json.loads((PUBLISHED / f"{file}.json").read_text(encoding="utf-8")):
            if case["name"] in ("confounding", "Shrier", "alarm", "hepar2", "andes", "pigs"):
                g = dags.make_dag(case["edges"], case["latent"], nodes=case["nodes"])
                z = set(case["minimal_adjustment_sets"][0])
                yield Case(f"{case['name']} {len(g)}", g, case["treatment"], case["outcome"], z)
