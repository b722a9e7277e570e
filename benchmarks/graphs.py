"""Time `causalkit.dags` beside its peers: python -m benchmarks.graphs

Times are CPU milliseconds a call, the best of several rounds taken in turn. causalkit goes through
its public functions, input checks included. A peer is stopped at 20 s and not tried on the larger
graphs that follow. A peer whose answer differs from ours is marked, and still counts.

DoWhy is timed if it is installed, and dagitty if --dagitty names the JavaScript engine inside its R
package. Neither has a call that gives one claim a pair, nor DoWhy one for all minimal sets.
"""

import argparse
import math
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import networkx as nx

from benchmarks import graph_peers
from benchmarks.random_graphs import Case, published_cases, random_case
from causalkit import dags
from causalkit._graphs.checks import TooMany

TASKS = ("validity", "one set", "all sets", "claims")
PEERS = {
    "networkx": graph_peers.with_networkx,
    "pgmpy": graph_peers.with_pgmpy,
    "dowhy": graph_peers.with_dowhy,
    "ciflypy": graph_peers.with_ciflypy,
}


def in_name_order(g: nx.DiGraph) -> nx.DiGraph:
    """The graph as networkx alone might hold it. `make_dag` stores causes first."""
    copy = nx.DiGraph()
    copy.add_nodes_from(sorted(g.nodes(data=True)))
    copy.add_edges_from(g.edges)
    return copy


def with_causalkit(case: Case) -> graph_peers.Calls:
    question = case.g, case.treatment, case.outcome
    return {
        "validity": lambda: dags.is_valid_adjustment(*question, case.z),
        "one set": lambda: dags.find_adjustment_set(*question),
        "all sets": lambda: dags.minimal_adjustment_sets(*question),
        "claims": lambda: dags.implied_independencies(case.g),
    }


def summary(task: str, case: Case, answer: Any) -> int:
    """What all right answers to the task have in common."""
    if task == "one set":
        return answer is not None and dags.is_valid_adjustment(
            case.g, case.treatment, case.outcome, answer
        )
    return answer if task == "validity" else len(answer)


def first_call(call: Callable, patience: float) -> tuple[Any, float]:
    """The answer and its CPU seconds; TimeoutError after `patience` seconds."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, patience)
    start = time.thread_time()  # the process clock turns coarse while that timer runs
    try:
        return call(), time.thread_time() - start
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def mean_seconds(call: Callable, repeats: int) -> float:
    start = time.thread_time()
    for _ in range(repeats):
        call()
    return (time.thread_time() - start) / repeats


def race(
    task: str, case: Case, stopped: set[str], options: argparse.Namespace
) -> tuple[dict[str, float], dict[str, int]]:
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


def print_table(task: str, cases: list[Case], options: argparse.Namespace) -> None:
    columns = ["causalkit", *options.peers, *(["dagitty"] if options.dagitty else [])]
    print(f"### {task.capitalize()}\n\n| Graph, nodes | {' | '.join(columns)} | Lead |")
    print("| --- " * (len(columns) + 2) + "|")
    stopped = set()
    for case in cases:
        try:
            seconds, answers = race(task, case, stopped, options)
        except TooMany:
            print(f"| {case.name} | refused: too many {'| ' * (len(columns) + 1)}".strip())
            continue
        cells = dict.fromkeys(stopped, "stopped")
        for name, took in seconds.items():
            differs = " (differs)" if answers[name] != answers["causalkit"] else ""
            cells[name] = f"{float(f'{1000 * took:.3g}'):,g}{differs}"
        ours = seconds.pop("causalkit")
        lead = f"{min(seconds.values()) / ours:,.1f}x" if seconds else ""
        row = [case.name, *(cells.get(name, "") for name in columns), lead]
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def main() -> None:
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
