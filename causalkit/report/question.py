"""The question: a graph, a treatment, an outcome and the set to adjust for."""

import re
from dataclasses import dataclass
from os import PathLike
from typing import TypeAlias

import networkx as nx

from causalkit._errors import InputError, Option
from causalkit._files import existing_file
from causalkit._graphs.checks import check_dag
from causalkit._names import Names, as_names
from causalkit.dags import explain_adjustment, from_dagitty, optimal_adjustment_set

Dag: TypeAlias = nx.DiGraph | str | PathLike[str]

MOST_NODES = 500
MOST_ARROWS = 5_000
MOST_BYTES = 1_000_000

# Commas are at home in a quoted name, a comment, a list of attributes and a group of names.
TEXT = re.compile(r'"(?:[^"\\\n]|\\.)*"|(?:#|//).*')
LIST = re.compile(r"\[[^][]*\]|\{[^{}<>]*\}")


@dataclass(frozen=True)
class Question:
    g: nx.DiGraph
    treatment: str
    outcome: str
    adjust: list[str] | None  # None if no set is valid
    own_set: bool  # whether the user chose it


def read_question(
    dag: Dag, treatment: str | None, outcome: str | None, adjust: Names | None
) -> Question:
    g = _read_graph(dag)
    check_dag(g)
    if len(g) > MOST_NODES or len(g.edges) > MOST_ARROWS:
        raise ValueError(
            f"The graph has {len(g):,} nodes and {len(g.edges):,} arrows, and a report takes "
            f"{MOST_NODES} and {MOST_ARROWS:,} at most; keep the part that bears on the question."
        )
    if not all(isinstance(node, str) for node in g):
        raise ValueError("Some nodes are not named by text; rename them after their columns.")
    treatment = _role(g, treatment, "treatment", mark="exposure")
    outcome = _role(g, outcome, "outcome", mark="outcome")
    if adjust is None:
        best = optimal_adjustment_set(g, treatment, outcome)
        return Question(g, treatment, outcome, None if best is None else sorted(best), False)
    own = as_names(adjust)
    if not (verdict := explain_adjustment(g, treatment, outcome, own)):
        raise ValueError(verdict.text)
    if latent := [node for node in own if g.nodes[node].get("latent")]:
        raise InputError(
            f"{latent[0]!r} is latent",
            "take it out of ",
            Option("adjust"),
            ", or mark it as observed.",
        )
    return Question(g, treatment, outcome, sorted(own), True)


def _read_graph(dag: Dag) -> nx.DiGraph:
    if isinstance(dag, str) and any(mark in dag for mark in ("->", "<-", "{", "\n")):
        return _parse(dag)
    if not isinstance(dag, str | PathLike):
        return dag
    path = existing_file(dag)
    if path.suffix.lower() in (".csv", ".tsv", ".parquet", ".xlsx", ".xls"):
        raise ValueError(f"{path.name} looks like data; name the DAG file first, then the data.")
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(
            f"{path.name} is over {MOST_BYTES:,} bytes; check that it is the DAG file."
        )
    try:
        return _parse(path.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise ValueError(f"{path.name} is not UTF-8 text; save it with that encoding.") from None
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _parse(text: str) -> nx.DiGraph:
    """dagitty's text, except `a, b -> c`: that gives a no arrow, which is seldom what is meant."""
    g = from_dagitty(text)
    lines = TEXT.sub(lambda found: "name" if found[0][0] == '"' else "", text).splitlines()
    for number, line in enumerate(lines, 1):
        for statement in re.split("[;{}]", LIST.sub("names", line)):
            has_arrow = {"->" in p or "<-" in p for p in statement.split(",") if p.strip()}
            if has_arrow == {True, False} or ("," in statement and not g.edges):
                raise ValueError(
                    f"Line {number} of the graph text: a name beside a comma gets no arrow; write "
                    "cause -> effect, with several names in braces, as in {a b} -> c, or give "
                    "that name its own line."
                )
    return g


def _role(g: nx.DiGraph, named: str | None, role: str, mark: str) -> str:
    node = g.graph.get(role) if named is None else named
    if node is None:
        raise InputError(
            f"The graph marks no single {role}",
            "name it with ",
            Option(role),
            f", or mark one node [{mark}] in the graph.",
        )
    return node
