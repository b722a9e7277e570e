"""Step 2: the graph's claims, tested on the data."""

from typing import Any

import networkx as nx
import polars as pl

from causalkit._graphs.wording import series
from causalkit.dags import find_adjustment_set, is_valid_adjustment
from causalkit.report.document import (
    MOST_ROWS,
    Block,
    Bullets,
    Section,
    Table,
    count,
    every,
    left_out,
)
from causalkit.report.question import Question
from causalkit.report.sample import describe
from causalkit.validation import check_dseparation_implications

Result = dict[str, Any]

MOST_REPAIRS = 3


def claims(q: Question, table: pl.DataFrame, drop_missing: bool) -> Section:
    results = check_dseparation_implications(table, q.g, drop_missing=drop_missing)
    tested = [r for r in results if r["implication_holds"] is not None]
    undecided = [r for r in results if r["implication_holds"] is None]
    inconclusive = [r for r in undecided if r["p_value"] is not None]
    untested = [r for r in undecided if r["p_value"] is None]
    failed = sorted((r for r in tested if not r["implication_holds"]), key=lambda r: -r["strength"])

    blocks: list[Block] = [describe(q, table)]
    if results and (n := results[0]["n"]) < table.height:
        blocks.append(f"The tests leave out {count(table.height - n, 'row')} with a missing value.")
    if failed:
        blocks += _violations(q, failed, len(tested) + len(inconclusive))
    elif tested:
        blocks.append(
            f"Nothing contradicts the graph in {count(len(tested), 'test')} of the independencies "
            "that it claims. That is no proof: other graphs make the same claims, and a hidden "
            "confounder may change none of them."
        )
        blocks += _results(sorted(tested, key=lambda r: r["p_value"]))
    elif not results:
        blocks.append(
            "The graph makes no claim about the measured variables, so nothing was tested."
        )
    blocks += _undecided(inconclusive, "could be tested, but not decided")
    blocks += _undecided(untested, "could not be tested")
    facts = {
        "dag_rejected": bool(failed),
        "implications": failed + [r for r in results if r["implication_holds"] is not False],
    }
    return Section("Do the data agree with the graph?", blocks, facts)


def _violations(q: Question, failed: list[Result], tested: int) -> list[Block]:
    return [
        f"The data contradict {len(failed):,} of the {count(tested, 'claim')} tested, at the 5% "
        "level after allowing for the number of tests. With many rows even a small flaw is "
        "rejected, so go by the size of the dependence, which runs from 0 to 1:",
        *_results(failed),
        "What to try next: start with the largest, add an arrow or a hidden common cause (<->) "
        "that you can defend, and run the report again. One repair may clear several claims.",
        Bullets([_repairs(q, r["u"], r["v"]) for r in failed[:MOST_REPAIRS]]),
    ]


def _undecided(results: list[Result], why: str) -> list[Block]:
    if not results:
        return []
    return [
        f"{count(len(results), 'claim')} {why}:",
        Bullets([f"{_claim(r)}. {r['verdict']}" for r in results[:MOST_ROWS]]),
        *left_out(len(results)),
    ]


def _results(results: list[Result]) -> list[Block]:
    rows = [
        (_claim(r), f"{r['strength']:.3f}", _p_value(r["p_adjusted"])) for r in results[:MOST_ROWS]
    ]
    header = ("Said to be independent", "Size of dependence", "Adjusted p")
    return [Table(header, rows, numeric=(1, 2)), *left_out(len(results))]


def _claim(result: Result) -> str:
    given = f", given {series(result['conditioning_set'])}" if result["conditioning_set"] else ""
    return f"{result['u']} and {result['v']}{given}"


def _p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def _repairs(q: Question, u: str, v: str) -> str:
    """Each way to join u and v, and what it would mean for the adjustment set."""
    hidden = max(q.g, key=len) + "'"  # a name that no node has
    ways = {f"{a} -> {b}": [(a, b)] for a, b in [(u, v), (v, u)] if not nx.has_path(q.g, b, a)}
    ways[f"{u} <-> {v}"] = [(hidden, u), (hidden, v)]
    verdicts: dict[str, list[str]] = {}
    for text, arrows in ways.items():
        repaired = nx.DiGraph(q.g)
        repaired.add_node(hidden, latent=True)
        repaired.add_edges_from(arrows)
        verdicts.setdefault(_consequence(q, repaired), []).append(text)
    return " ".join(f"With {' or '.join(texts)}, {what}." for what, texts in verdicts.items())


def _consequence(q: Question, g: nx.DiGraph) -> str:
    if q.adjust is not None and is_valid_adjustment(g, q.treatment, q.outcome, q.adjust):
        return "the adjustment stays valid"
    other = find_adjustment_set(g, q.treatment, q.outcome)
    if other is None:
        return "the effect is not identified by adjustment"
    return f"adjust for {every(sorted(other)) or 'nothing'} instead"
