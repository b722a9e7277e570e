"""The four graph tasks as each peer does them, for `benchmarks.graphs`.

Each function takes a `Case` and returns `{task: a call with no arguments}`. Whatever happens before
the call, such as building pgmpy's own graph or cutting the treatment's arrows, is not timed.
"""

import json
import subprocess
import warnings
from collections.abc import Callable
from itertools import combinations
from typing import Any

import networkx as nx

from benchmarks.random_graphs import Case
from causalkit.dags import observed, to_dagitty

Calls = dict[str, Callable[[], Any]]


def with_networkx(case: Case) -> Calls:
    g, t, y, z = case.g, case.treatment, case.outcome, case.z
    seen, cut = observed(g), g.copy()
    cut.remove_edges_from(list(g.out_edges(t)))

    def one_set() -> set[str] | None:
        return nx.find_minimal_d_separator(
            cut, t, y, restricted=seen - nx.descendants(g, t) - {t, y}
        )

    def claims() -> list[tuple]:
        pairs = [(a, b) for a, b in combinations(seen, 2) if b not in g[a] and a not in g[b]]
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
    dag = DAG(list(g.edges), latents=set(g) - observed(g))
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
    seen = sorted(observed(g))
    cut = do_surgery(g, t, remove_outgoing_edges=True)

    def validity() -> bool:
        return check_valid_backdoor_set(g, t, y, case.z, new_graph=cut)["is_dseparated"]

    def one_set() -> set[str] | None:
        found = identify_backdoor(g, t, y, seen, BackdoorAdjustment.BACKDOOR_MIN)
        return set(found[0].get_adjustment_variables()) if found else None

    return {"validity": validity, "one set": one_set}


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
