"""Every public function on a small input and a large one: python -m benchmarks.functions

Times are milliseconds on the clock, the best of three calls. A usual input is a graph of 20 nodes
or a table of 5,000 rows; the large one is ten times that.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import networkx as nx

from benchmarks.course import seconds
from benchmarks.random_graphs import random_case
from benchmarks.scale import CLASSIC, CONTROLS, CROSS_FITTED, OPTIONS, draw
from causalkit import dags, data, effects
from causalkit.validation import check_dseparation_implications

Calls = dict[str, Callable[[], object]]


def on_a_graph(nodes: int, folder: Path) -> Calls:
    case = random_case("latent", nodes, seed=1)
    g, z, question = case.g, case.z, (case.g, case.treatment, case.outcome)
    path = nx.shortest_path(*question)
    arguments: dict[str, tuple] = {
        "make_dag": (list(g.edges),),
        "build_dag": (nx.to_dict_of_lists(g),),
        "observed": (g,),
        "draw_dag": (g, folder / "graph.png"),
        "describe_path": (g, path),
        "path_is_blocked": (g, path, z),
        "implied_independencies": (g,),
        "to_dagitty": (g,),
        "from_dagitty": (dags.to_dagitty(g),),
    }
    arguments |= dict.fromkeys(["d_separated", "is_valid_adjustment"], (*question, z))
    arguments |= dict.fromkeys(["explain_adjustment", "classify_controls"], (*question, z))
    calls: Calls = {
        name: partial(getattr(dags, name), *arguments.get(name, question)) for name in dags.__all__
    }
    table = data.simulate_dag(g, 5000, seed=0)
    return calls | {
        "simulate_dag, 5,000 rows": partial(data.simulate_dag, g, 5000, seed=0),
        "check_dseparation_implications": partial(check_dseparation_implications, table, g),
        "the same, linear": partial(check_dseparation_implications, table, g, method="linear"),
    }


def on_a_table(rows: int, folder: Path) -> Calls:
    table = draw(rows)
    table.write_csv(file := folder / f"{rows}.csv")
    calls: Calls = {
        "read_table": partial(data.read_table, file),
        "difference_in_means": partial(effects.difference_in_means, table, "t", "y"),
        "t_learner_cate": partial(effects.t_learner_cate, table[CONTROLS], table["t"], table["y"]),
    }
    for name in CLASSIC + CROSS_FITTED:
        options = OPTIONS.get(name, {})
        calls[name] = partial(getattr(effects, name), table, "t", "y", CONTROLS, **options)
    return calls


def milliseconds(call: Callable[[], object]) -> str:
    try:
        return f"{float(f'{1000 * seconds(call, 3):.2g}'):,g}"
    except ValueError:  # too many paths or sets to list
        return "refused"


def show(unit: str, sizes: list[int], make: Callable[[int], Calls]) -> None:
    columns = [make(size) for size in sizes]
    print(f"| Function | {' | '.join(f'{size:,} {unit}' for size in sizes)} |")
    print("| --- " * (len(sizes) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(milliseconds(c[name]) for c in columns)} |", flush=True)
    print()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        show("nodes", [5, 20, 200], partial(on_a_graph, folder=Path(scratch)))
        show("rows", [500, 5000, 50_000], partial(on_a_table, folder=Path(scratch)))
    print("| Function | Milliseconds |\n| --- | --- |")
    for load in data.load_customers, data.load_panel, data.load_truth, data.load_nhefs:
        print(f"| {load.__name__} | {milliseconds(load)} |")
