"""The independence claims of a graph, under the names of its nodes and in order."""

from itertools import islice

import networkx as nx

from causalkit._graphs.bitsets import members
from causalkit._graphs.checks import TooMany
from causalkit._graphs.independencies import minimal_separators
from causalkit._graphs.numbered import numbered
from causalkit._graphs.small_separators import small_separators

MOST_CLAIMS = 2_000_000

Claim = tuple[str, str, frozenset[str]]


def list_claims(g: nx.DiGraph, most: int | None) -> list[Claim]:
    dag = numbered(g)
    found = minimal_separators(dag) if most is None else small_separators(dag, most)
    names = dag.names
    named: dict[int, frozenset[str]] = {}  # claims with the same separator share one set
    rows: dict[str, dict[str, frozenset[str]]] = {name: {} for name in sorted(names)}
    for earlier, later, separator in islice(found, MOST_CLAIMS):
        if separator not in named:
            named[separator] = frozenset([names[node] for node in members(separator)])
        a, b = names[earlier], names[later]
        if a < b:
            rows[a][b] = named[separator]
        else:
            rows[b][a] = named[separator]
    if next(found, None):
        raise TooMany(
            f"The graph makes more than {MOST_CLAIMS:,} claims; lower max_conditioning, "
            "or ask d_separated about the pairs that matter."
        )
    return [(a, b, row[b]) for a, row in rows.items() for b in sorted(row)]
