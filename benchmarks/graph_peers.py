"""The four graph tasks as each peer does them, for `benchmarks.graphs`.

Each function takes a `Case` and returns `{task: a call with no arguments}`. Whatever happens before
the call, such as building pgmpy's own graph, is not timed.
"""

import json
import subprocess
import warnings
from collections.abc import Callable
from itertools import combinations
from typing import Any

import ciflypy
import networkx as nx

from benchmarks.random_graphs import Case
from causalkit.dags import to_dagitty

Calls = dict[str, Callable[[], Any]]


def _unjoined_pairs(g: nx.DiGraph) -> tuple[set[str], list[tuple[str, str]]]:
    seen = [node for node, latent in g.nodes(data="latent") if not latent]
    pairs = combinations(sorted(seen), 2)
    return set(seen), [(a, b) for a, b in pairs if not g.has_edge(a, b) and not g.has_edge(b, a)]


def with_networkx(case: Case) -> Calls:
    g, t, y, z = case.g, case.treatment, case.outcome, case.z
    cut = g.copy()
    cut.remove_edges_from(list(g.out_edges(t)))

    def one_set() -> set[str] | None:
        seen = {node for node, latent in g.nodes(data="latent") if not latent}
        return nx.find_minimal_d_separator(
            cut, t, y, restricted=seen - nx.descendants(g, t) - {t, y}
        )

    def claims() -> list[tuple]:
        seen, pairs = _unjoined_pairs(g)
        found = (
            (a, b, nx.find_minimal_d_separator(g, a, b, restricted=seen - {a, b})) for a, b in pairs
        )
        return [claim for claim in found if claim[2] is not None]

    return {
        "validity": lambda: z.isdisjoint(nx.descendants(g, t)) and nx.is_d_separator(cut, t, y, z),
        "one set": one_set,
        "claims": claims,
    }


def with_pgmpy(case: Case) -> Calls:
    warnings.simplefilter("ignore", FutureWarning)
    from pgmpy.base import DAG
    from pgmpy.inference import CausalInference

    g, t, y = case.g, case.treatment, case.outcome
    dag = DAG(list(g.edges), latents={node for node, latent in g.nodes(data="latent") if latent})
    dag.add_nodes_from(list(g))
    inference = CausalInference(dag)
    return {
        "validity": lambda: inference.is_valid_backdoor_adjustment_set(t, y, list(case.z)),
        "one set": lambda: inference.get_minimal_adjustment_set(t, y),
        "all sets": lambda: inference.get_all_backdoor_adjustment_sets(t, y) or [set()],
        "claims": lambda: dag.get_independencies().get_assertions(),
    }


def with_dowhy(case: Case) -> Calls:
    from dowhy.causal_identifier.auto_identifier import BackdoorAdjustment, identify_backdoor
    from dowhy.graph import check_valid_backdoor_set, do_surgery

    g, t, y = case.g, [case.treatment], [case.outcome]
    seen = [node for node, latent in g.nodes(data="latent") if not latent]
    cut = do_surgery(g, t, remove_outgoing_edges=True)

    def validity() -> bool:
        return check_valid_backdoor_set(g, t, y, case.z, new_graph=cut)["is_dseparated"]

    def one_set() -> set[str] | None:
        found = identify_backdoor(g, t, y, seen, BackdoorAdjustment.BACKDOOR_MIN)
        return set(found[0].get_adjustment_variables()) if found else None

    return {"validity": validity, "one set": one_set}


def _table(sets: str, start: str, *rules: str) -> ciflypy.Ruletable:
    lines = ["EDGES --> <--", f"SETS {sets}", f"START {start}", "OUTPUT ...", "", *rules]
    return ciflypy.Ruletable("\n".join(lines), table_as_string=True)


ANCESTORS = _table("X", "<-- AT X", "... | <-- | true")
DESCENDANTS = _table("X", "--> AT X", "... | --> | true")
BACKDOOR = _table(
    "X, Z",
    "<-- AT X",
    "--> | <-- | current in Z and next not in X",
    "... | --> | current not in Z and current not in X",
    "<-- | <-- | current not in Z and next not in X",
)
# What X reaches in the moral graph of A without passing Z or leaving T by an arrow.
CLOSURE = _table(
    "X, Z, A, T",
    "<-- AT X",
    "--> | <-- | next not in T",
    "... | --> | next in A and current not in Z and current not in T",
    "<-- | <-- | current not in Z and next not in T",
)


def with_ciflypy(case: Case) -> Calls:
    """The rule tables are parsed once, above; the graph is converted once a call."""
    g, reach = case.g, ciflypy.reach

    def convert() -> tuple[dict[str, int], ciflypy.Graph]:
        number = {node: i for i, node in enumerate(g)}
        edges = [(number[a], number[b]) for a, children in g._succ.items() for b in children]
        return number, ciflypy.Graph({"-->": edges}, ANCESTORS)

    def separator(
        graph: Any, a: int, b: int, within: list[int], allowed: set[int], cut: list[int]
    ) -> set[int] | None:
        sets = {"X": a, "Z": list(allowed), "A": within, "T": cut}
        near = reach(graph, sets, CLOSURE)
        if b in near and not cut:
            return None
        fence = allowed.intersection(near)
        far = reach(graph, {**sets, "X": b, "Z": list(fence)}, CLOSURE)
        return None if a in far else fence.intersection(far)

    def validity() -> bool:
        number, graph = convert()
        t, z = number[case.treatment], [number[node] for node in case.z]
        if not set(z).isdisjoint(reach(graph, {"X": t}, DESCENDANTS)):
            return False
        return number[case.outcome] not in reach(graph, {"X": t, "Z": z}, BACKDOOR)

    def one_set() -> set[str] | None:
        (number, graph), names = convert(), list(g)
        t, y = number[case.treatment], number[case.outcome]
        within = reach(graph, {"X": [t, y]}, ANCESTORS)
        allowed = {i for i in within if not g._node[names[i]].get("latent")}
        allowed.difference_update(reach(graph, {"X": t}, DESCENDANTS), [t, y])
        found = separator(graph, y, t, within, allowed, [t])
        return None if found is None else {names[i] for i in found}

    def claims() -> list[tuple]:
        (number, graph), names = convert(), list(g)
        seen, pairs = _unjoined_pairs(g)
        usable = {number[node] for node in seen}
        above = {i: set(reach(graph, {"X": i}, ANCESTORS)) for i in usable}
        found = []
        for a, b in pairs:
            i, j = number[a], number[b]
            within = above[i] | above[j]
            z = separator(graph, i, j, list(within), (within & usable) - {i, j}, [])
            if z is not None:
                found.append((a, b, frozenset(names[k] for k in z)))
        return found

    return {"validity": validity, "one set": one_set, "claims": claims}


# Parsing is not timed, and the first round warms the compiler up.
DAGITTY = """
const fs = require("fs");
const {engine, text, task, z} = JSON.parse(fs.readFileSync(0, "utf8"));
require("vm").runInThisContext(fs.readFileSync(engine, "utf8"));
const g = DAGitty.GraphParser.parseGuess(text), analyzer = DAGitty.GraphAnalyzer;
const call = {
  "validity": () => analyzer.isAdjustmentSet(g, z),
  "one set": () => analyzer.listMsasTotalEffect(g, [], [], 1),
  "all sets": () => analyzer.listMsasTotalEffect(g, [], [], 1e4).length,
}[task];
const clock = () => { const used = process.cpuUsage(); return (used.user + used.system) / 1e6; };
let best = Infinity, answer;
for (let round = 0; round < 4 && !(best > 1 && round); round++) {
  const start = clock();
  let calls = 0;
  do { answer = call(); calls++; } while (clock() - start < 0.1);
  best = Math.min(best, (clock() - start) / calls);
}
console.log(JSON.stringify([best, answer === true || Number.isInteger(answer) ? answer : null]));
"""


def time_dagitty(engine: str, case: Case, task: str, patience: float) -> tuple[float, int | None]:
    """CPU seconds a call in dagitty's own JavaScript engine, run by node, and its answer."""
    g = case.g.copy()
    g.graph.update(treatment=case.treatment, outcome=case.outcome)
    request = {"engine": engine, "text": to_dagitty(g), "task": task, "z": sorted(case.z)}
    done = subprocess.run(
        ["node", "-e", DAGITTY],
        input=json.dumps(request),
        capture_output=True,
        text=True,
        timeout=patience,
        check=True,
    )
    return json.loads(done.stdout)
