"""Time `causalkit.dags` beside its peers: python -m benchmarks.graphs

Times are CPU milliseconds a call, the best of several rounds taken in turn. causalkit goes through
its public functions, input checks included. A peer is stopped at 20 s and not tried on the larger
graphs that follow. A peer whose answer differs from ours is marked, and still counts.

DoWhy is timed if it is installed, and dagitty if --dagitty names the JavaScript engine inside its R
package. Neither has a call that gives one claim a pair, nor DoWhy one for all minimal sets.
"""

import argparse
import json
import math
import random
import resource
import signal
import subprocess
import time
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import networkx as nx

from benchmarks import graph_peers
from causalkit import dags

PUBLISHED = Path(__file__).parents[2] / "shared" / "graphs"
TASKS = ("validity", "one set", "all sets", "claims")
PEERS = {
    "networkx": graph_peers.with_networkx,
    "pgmpy": graph_peers.with_pgmpy,
    "dowhy": graph_peers.with_dowhy,
    "ciflypy": graph_peers.with_ciflypy,
}


@dataclass(frozen=True)
class Case:
    name: str
    g: nx.DiGraph
    treatment: str
    outcome: str
    z: set[str]  # a valid set, so that nobody can stop early at an open path


def random_case(kind, size, seed):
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


def published_cases():
    if not PUBLISHED.is_dir():
        print("The published graphs are not beside this checkout; timing random graphs only.\n")
        return
    for file in "published", "networks":
        for case in json.loads((PUBLISHED / f"{file}.json").read_text(encoding="utf-8")):
            if case["name"] in ("confounding", "Shrier", "alarm", "hepar2", "andes", "pigs"):
                g = dags.make_dag(case["edges"], case["latent"], nodes=case["nodes"])
                z = set(case["minimal_adjustment_sets"][0])
                yield Case(f"{case['name']} {len(g)}", g, case["treatment"], case["outcome"], z)


def in_name_order(g):
    """The graph as networkx alone might hold it. `make_dag` stores causes first."""
    copy = nx.DiGraph()
    copy.add_nodes_from(sorted(g.nodes(data=True)))
    copy.add_edges_from(g.edges)
    return copy


def with_causalkit(case):
    question = case.g, case.treatment, case.outcome
    return {
        "validity": lambda: dags.is_valid_adjustment(*question, case.z),
        "one set": lambda: dags.find_adjustment_set(*question),
        "all sets": lambda: dags.minimal_adjustment_sets(*question),
        "claims": lambda: dags.implied_independencies(case.g),
    }


def summary(task, case, answer):
    """What all right answers to the task have in common."""
    if task == "one set":
        return answer is not None and dags.is_valid_adjustment(
            case.g, case.treatment, case.outcome, answer
        )
    return answer if task == "validity" else len(answer)


def first_call(call, patience):
    """The answer and its CPU seconds; TimeoutError after `patience` seconds."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, patience)
    start = time.thread_time()  # the process clock turns coarse while that timer runs
    try:
        return call(), time.thread_time() - start
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def mean_seconds(call, repeats):
    start = time.thread_time()
    for _ in range(repeats):
        call()
    return (time.thread_time() - start) / repeats


def race(task, case, stopped, options):
    """Each tool's seconds and a summary of its answer. Adds to `stopped` those that ran out."""
    tools = {"causalkit": with_causalkit, **{name: PEERS[name] for name in options.peers}}
    calls = {name: tool(case).get(task) for name, tool in tools.items() if name not in stopped}
    seconds, answers = {}, {}
    for name, call in calls.items():
        if call:
            try:
                answer, seconds[name] = first_call(call, options.patience)
            except TimeoutError:
                stopped.add(name)
            else:
                answers[name] = summary(task, case, answer)
                del answer
    for _ in range(5):
        for name, best in seconds.items():
            if best < 0.3:
                seconds[name] = min(best, mean_seconds(calls[name], math.ceil(0.01 / best)))
    if options.dagitty and task != "claims" and "dagitty" not in stopped:
        try:
            seconds["dagitty"], answer = graph_peers.time_dagitty(
                options.dagitty, case, task, options.patience
            )
            answers["dagitty"] = answers["causalkit"] if answer is None else answer
        except subprocess.TimeoutExpired:
            stopped.add("dagitty")
    return seconds, answers


def print_table(task, cases, options):
    columns = ["causalkit", *options.peers, *(["dagitty"] if options.dagitty else [])]
    print(f"### {task.capitalize()}\n\n| Graph, nodes | {' | '.join(columns)} | Lead |")
    print("| --- " * (len(columns) + 2) + "|")
    stopped = set()
    for case in cases:
        seconds, answers = race(task, case, stopped, options)
        cells = dict.fromkeys(stopped, "stopped")
        for name, took in seconds.items():
            differs = " (differs)" if answers[name] != answers["causalkit"] else ""
            cells[name] = f"{float(f'{1000 * took:.3g}'):,g}{differs}"
        ours = seconds.pop("causalkit")
        lead = f"{min(seconds.values()) / ours:,.1f}x" if seconds else ""
        row = [case.name, *(cells.get(name, "") for name in columns), lead]
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--dagitty", metavar="JS", help="js/dagitty-alg.js of the R package")
    parser.add_argument(
        "--patience", type=float, default=20, help="seconds before a peer is stopped"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unordered", action="store_true", help="store nodes in name order")
    options = parser.parse_args()
    if "dowhy" in options.peers and not find_spec("dowhy"):
        print("DoWhy is not installed, so it is left out.\n")
        options.peers.remove("dowhy")
    if not options.dagitty:
        print("No --dagitty engine was named, so dagitty is left out.\n")

    cases = [
        random_case(kind, size, options.seed)
        for size in (5, 20, 50, 200, 1000)
        for kind in ("wide", "deep", "latent")
        if size > 5 or kind == "wide"
    ]
    cases = sorted([*cases, *published_cases()], key=lambda case: len(case.g))
    if options.unordered:
        cases = [replace(case, g=in_name_order(case.g)) for case in cases]
    for task in options.tasks:
        print_table(task, cases, options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"Peak memory, peers included: {peak:,.0f} MB")


if __name__ == "__main__":
    main()
