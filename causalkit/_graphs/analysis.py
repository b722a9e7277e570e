"""The whole backdoor question in one call."""

from typing import Any

import networkx as nx

from causalkit._graphs.ancestry import ancestors
from causalkit._graphs.checks import TooMany, by_name, check_dag, check_nodes, check_question
from causalkit._graphs.one_set import candidates, minimal_set, worth_measuring
from causalkit._graphs.paths import list_backdoor_paths, path_text
from causalkit._graphs.wording import series, why_no_effect
from causalkit._names import Names


def backdoor_analysis(
    g: nx.DiGraph, treatment: str, outcome: str, measured: Names | None = None
) -> dict[str, Any]:
    """Whether adjusting for measured nodes identifies the effect (Pearl 1993), and for which.

    `measured` is by default the observed nodes; treatment and outcome need not be listed. Past
    20,000 paths, `n_backdoor_paths` and `backdoor_paths` are None and the rest still holds.

    >>> g = nx.DiGraph([("Age", "Treatment"), ("Age", "Outcome"), ("Treatment", "Outcome")])
    >>> for key, value in backdoor_analysis(g, "Treatment", "Outcome", {"Age"}).items():
    ...     print(f"{key}: {value}")
    n_backdoor_paths: 1
    backdoor_paths: ['Treatment <- Age -> Outcome']
    unmeasured_confounders: []
    identified: True
    suggested_adjustment_set: ['Age']
    verdict: Identified via backdoor adjustment
    """
    check_dag(g)
    check_question(g, treatment, outcome, latent_ok=measured is not None)
    known = None if measured is None else set(check_nodes(g, measured))
    try:
        paths = [path_text(g, path) for path in list_backdoor_paths(g, treatment, outcome)]
    except TooMany:
        paths = None
    within, allowed = candidates(g, treatment, outcome, known)
    found = minimal_set(g, treatment, outcome, within, allowed)
    missing = worth_measuring(g, treatment, outcome, allowed) if found is None else []
    return {
        "n_backdoor_paths": None if paths is None else len(paths),
        "backdoor_paths": paths,
        "unmeasured_confounders": missing,
        "identified": found is not None,
        "suggested_adjustment_set": None if found is None else by_name(found),
        "verdict": _verdict(g, treatment, outcome, found, missing),
    }


def _verdict(
    g: nx.DiGraph, treatment: str, outcome: str, found: set[str] | None, missing: list[str]
) -> str:
    no_effect = why_no_effect(g, treatment, outcome)
    if found is None:
        verdict = "The effect is not identified by adjustment"
        if missing:
            verdict += f"; measuring {series(missing)} would change that"
        verdict += "." if no_effect else ". An instrument or the front door may still work."
    else:
        verdict = "Identified via backdoor adjustment"
    if outcome in ancestors(g, [treatment]):
        return f"{no_effect} {verdict}"
    if no_effect and not found:  # otherwise adjusting is how one would test that there is none
        return f"{verdict.removesuffix('.')}. {no_effect}"
    return verdict
