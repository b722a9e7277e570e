"""Small graphs, and the slow, literal definitions that the fast algorithms must agree with."""

import random
from itertools import combinations

import networkx as nx

from causalkit.dags import make_dag, observed, path_is_blocked


def dag(arrows, latent=None, nodes=()):
    """A graph from text such as "C>T C>Y T>Y"."""
    return make_dag([arrow.split(">") for arrow in arrows.split()], latent, nodes=nodes)


def complete(size):
    return make_dag(combinations([*(f"v{i}" for i in range(size - 2)), "T", "Y"], 2))


def random_questions(count, seed, sizes=(4, 5, 6, 7), latent=0.25):
    """`(g, treatment, outcome, rng)`. Every other graph stores its nodes in no useful order."""
    rng = random.Random(seed)
    for i in range(count):
        names = rng.sample("ABCDEFGHIJKLMNOPQRS", rng.choice(sizes))
        density = rng.uniform(1.5, 3.5) / len(names)
        edges = [pair for pair in combinations(names, 2) if rng.random() < density]
        ends = sorted(rng.sample(names[1:], 2), key=names.index, reverse=rng.random() < 0.15)
        hidden = [name for name in names if name not in ends and rng.random() < latent]
        g = make_dag(edges, hidden, nodes=names)
        yield (shuffled(g, rng) if i % 2 else g), *ends, rng


def shuffled(g, rng):
    copy = nx.DiGraph()
    copy.add_nodes_from(rng.sample(list(g.nodes(data=True)), len(g)))
    copy.add_edges_from(rng.sample(list(g.edges), len(g.edges)))
    return copy


def some(rng, nodes):
    return {node for node in sorted(nodes) if rng.random() < 0.3}


def subsets(nodes):
    """Smallest first, then by name."""
    sizes = range(len(nodes) + 1)
    return [set(chosen) for size in sizes for chosen in combinations(sorted(nodes), size)]


def all_paths(g, a, b):
    paths = nx.all_simple_paths(nx.Graph(g), a, b)
    return sorted(paths, key=lambda path: (len(path), path))


def all_backdoor_paths(g, treatment, outcome):
    return [path for path in all_paths(g, treatment, outcome) if g.has_edge(path[1], treatment)]


def blocks_all(g, paths, z):
    return all(path_is_blocked(g, path, z) for path in paths)


def valid_sets(g, treatment, outcome, among=None):
    paths = all_backdoor_paths(g, treatment, outcome)
    among = observed(g) if among is None else set(among)
    allowed = among - nx.descendants(g, treatment) - {treatment, outcome}
    return [z for z in subsets(allowed) if blocks_all(g, paths, z)]


def minimal(sets):
    return [z for z in sets if not any(other < z for other in sets)]
