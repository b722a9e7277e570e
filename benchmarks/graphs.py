"""Time `causalkit.dags` beside its peers: python -m benchmarks.graphs

Times are CPU milliseconds a call, the best of up to five. causalkit goes through its public
functions, input checks included. A peer whose answer differs from ours is marked, and still counts.
dagitty is timed if --dagitty names the JavaScript engine inside its R package.
"""

import argparse
import math
import signal
import subprocess
import time
from collections.abc import Callable
from typing import Any

from benchmarks import graph_peers
from benchmarks.random_graphs import Case, random_case
from causalkit import dags

PATIENCE = 3  # seconds before a peer is stopped
FELT = 0.005  # seconds; a lead over a peer that is faster than this is not worth reporting
GRAPHS = [
    ("wide", 20),
    ("latent", 50),
    ("latent", 200),
    ("deep", 200),
    ("wide", 1000),
    ("deep", 1000),
]


def with_causalkit(case: Case) -> graph_peers.Calls:
    question = case.g, case.treatment, case.outcome
    return {
        "validity": lambda: dags.is_valid_adjustment(*question, case.z),
        "one set": lambda: dags.find_adjustment_set(*question),
        "all sets": lambda: dags.minimal_adjustment_sets(*question),
        "claims": lambda: dags.implied_independencies(case.g),
    }


TOOLS = {
    "causalkit": with_causalkit,
    "networkx": graph_peers.with_networkx,
    "pgmpy": graph_peers.with_pgmpy,
    "DoWhy": graph_peers.with_dowhy,
}


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """The call's CPU seconds and its answer. TimeoutError once our patience runs out."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        start = time.thread_time()  # the process clock turns coarse while that timer runs
        try:
            answer = call()
            times.append(time.thread_time() - start)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return min(times), answer


def gist(task: str, case: Case, answer: Any) -> int:
    """What all right answers to the task have in common."""
    if task == "one set":
        question = case.g, case.treatment, case.outcome
        return answer is not None and dags.is_valid_adjustment(*question, answer)
    return answer if task == "validity" else len(answer)


def race(task: str, case: Case, engine: str | None) -> dict[str, tuple[float, int | None]]:
    """Each tool's seconds, which are infinite if it was stopped, and the gist of its answer."""
    results: dict[str, tuple[float, int | None]] = {}
    for name, tool in TOOLS.items():
        if call := tool(case).get(task):
            try:
                seconds, answer = timed(call)
                results[name] = seconds, gist(task, case, answer)
            except TimeoutError:
                results[name] = math.inf, None
    if engine and task != "claims":
        try:
            results["dagitty"] = graph_peers.time_dagitty(engine, case, task, 4 * PATIENCE)
        except subprocess.TimeoutExpired:
            results["dagitty"] = math.inf, None
    return results


def rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def print_row(label: str, results: dict[str, tuple[float, int | None]]) -> None:
    ours, right = results["causalkit"]
    cells = dict.fromkeys([*TOOLS, "dagitty"], "")
    for name, (seconds, answer) in results.items():
        shown = "stopped" if seconds == math.inf else rounded(1000 * seconds)
        cells[name] = shown if answer in (right, None) else f"{shown} (differs)"
    felt = [took for name, (took, _) in results.items() if name != "causalkit" and took > FELT]
    lead = f"{rounded(min(felt) / ours)}x" if min(felt, default=math.inf) < math.inf else ""
    print(f"| {label} | {' | '.join(cells.values())} | {lead} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dagitty", metavar="JS", help="js/dagitty-alg.js of the R package")
    engine = parser.parse_args().dagitty
    print(f"| Question | Graph, nodes | {' | '.join(TOOLS)} | dagitty | Lead |")
    print("| --- " * (len(TOOLS) + 4) + "|")
    cases = [random_case(kind, size, seed=0) for kind, size in GRAPHS]
    for task in "validity", "one set", "all sets", "claims":
        for case in cases:
            try:
                with_causalkit(case)[task]()
            except ValueError:  # too many to list
                continue
            print_row(f"{task} | {case.name}", race(task, case, engine))


if __name__ == "__main__":
    main()
