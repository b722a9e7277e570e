"""Each student's own cases, drawn from their id and the term, and their judges.

A case must stay the same for ever, on any machine: answers to it are handed in. That is why the
draws come from `RandomState`, whose stream NumPy has frozen. The judges do not look up what was
planted. They test the student's graph against the data, as the student can. They
read the whole answer before they judge any of it, since the self-check shows faults of form.
"""

import unicodedata
from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np
import polars as pl

from causalkit.dags import explain_adjustment, make_dag
from workbook.exercises.answers import (
    Malformed,
    Wrong,
    as_arrows,
    as_fields,
    as_node,
    as_nodes,
    as_number,
)
from workbook.exercises.exercise import Case, seal
from workbook.exercises.worlds import exact_data, false_claim, residuals

# A shopper's journey, from first to last. Each case takes one name from every stage.
STAGES = [
    ["income", "tenure", "household", "commute"],
    ["ads_seen", "flyers", "referrals", "store_trips"],
    ["searches", "app_opens", "site_visits", "newsletters"],
    ["page_views", "wishlist", "reviews_read", "comparisons"],
    ["cart_adds", "samples", "chats", "price_alerts"],
    ["orders", "basket", "spend", "items"],
    ["returns", "points", "ratings", "reorders"],
]
HABITS = STAGES[2] + STAGES[3] + STAGES[4]

TOLERANCE = 0.5  # dollars: far more than right methods differ by
PRACTICE = "(practice)"  # the practice cases' term, which no class can have


def tidy_id(student_id: object) -> str:
    """An id without the differences that typing and file systems make.

    >>> tidy_id(" Ada "), tidy_id(1815), tidy_id(None)
    ('ada', '1815', '')
    """
    text = "" if student_id is None else str(student_id)
    return unicodedata.normalize("NFKC", text).strip().casefold()


def _draws(day: str, student_id: str, term: str) -> np.random.RandomState:
    words = [day, ascii(tidy_id(student_id)), *filter(None, [term])]
    return np.random.RandomState(int(seal(*words), 16))


def incomplete_draft(student_id: str, term: str) -> list[Case]:
    """Seven columns in time order, and a draft with seven of the nine arrows behind them."""
    rng = _draws("day14", student_id, term)
    order = [stage[rng.randint(len(stage))] for stage in STAGES]
    pairs = list(combinations(order, 2))
    while True:
        arrows = [pairs[i] for i in rng.permutation(len(pairs))[:9]]
        draft = make_dag(sorted(arrows[2:]), nodes=order)
        if nx.is_weakly_connected(draft):
            break
    weights = {arrow: rng.uniform(0.5, 0.8) for arrow in arrows}
    return [Case((draft, exact_data(order, weights, rng)))]


def practice_drafts() -> list[Case]:
    """No arrow fits all three, so a typed answer is known for what it is."""
    return [incomplete_draft(name, PRACTICE)[0] for name in "abc"]


def judge_missing_arrows(answer: Any, key: None, draft: nx.DiGraph, data: pl.DataFrame) -> None:
    arrows = as_arrows(answer, draft)
    if len(arrows) != 2:
        idea = (
            "One missing arrow can break several claims, so not every rejected claim needs an "
            "arrow of its own."
        )
        raise Malformed(f"Two arrows are missing, and you name {len(arrows)}. {idea}", idea)
    for cause, effect in sorted(arrows):
        if draft.has_edge(cause, effect):
            raise Malformed(f"The draft already has {cause} -> {effect}.")
        if data.columns.index(cause) >= data.columns.index(effect):
            idea = "An arrow runs forward in time: see the columns' order."
            raise Malformed(f"You name {cause} -> {effect}. {idea}", idea)
    if claim := false_claim(make_dag([*draft.edges, *arrows]), data):
        raise Wrong(
            "A rejected claim shows an open path between two nodes, not always an arrow.",
            f"With your arrows the graph still claims {claim}, which the data reject.",
        )


def backwards_draft(student_id: str, term: str) -> list[Case]:
    """A coupon study whose draft has one arrow into the treatment the wrong way round."""
    rng = _draws("day15", student_id, term)
    a, b, c, d, e, f = (HABITS[i] for i in rng.permutation(len(HABITS))[:6])
    last = STAGES[-1][rng.randint(4)]
    weights = {(cause, "coupon"): rng.uniform(0.5, 0.6) for cause in (a, b, c)}
    weights |= {(b, e): 1.0, ("coupon", d): 1.0, ("spend", last): 0.3}
    weights |= {(cause, "spend"): rng.uniform(2.0, 2.5) for cause in (a, d, e, f)}
    weights["coupon", "spend"] = rng.uniform(1, 12)
    data = exact_data([a, b, c, "coupon", d, e, f, "spend", last], weights, rng, binary="coupon")
    draft = make_dag(sorted({*weights, (d, "coupon")} - {("coupon", d)}))
    args = (draft, data.select(sorted(data.columns)))
    return [Case(args, "design"), Case(args, "estimate")]


def practice_studies() -> list[Case]:
    """No node points to the coupon in all three, so a typed answer is known for what it is."""
    return [backwards_draft(name, PRACTICE)[-1] for name in "abc"]


def judge_own_study(answer: Any, part: str, draft: nx.DiGraph, data: pl.DataFrame) -> None:
    backwards, controls, effect = as_fields(answer, ["backwards", "controls", "effect"])
    node, z = as_node(backwards, draft), as_nodes(controls, draft)
    estimate = as_number(effect) if part == "estimate" else None
    if not draft.has_edge(node, "coupon"):
        raise Malformed(f"The draft has no arrow from {node} into coupon to turn round.")
    g = make_dag(sorted({*draft.edges, ("coupon", node)} - {(node, "coupon")}))
    if claim := false_claim(g, data):
        raise Wrong(
            "Separate causes of the coupon should be unrelated to one another.",
            f"With that arrow turned round the graph still claims {claim}, which the data reject.",
        )
    check_controls(g, "coupon", "spend", z)
    if estimate is not None:
        x = np.column_stack([np.ones(data.height), *(data[name] for name in sorted(z))])
        t, y = (residuals(data[name].to_numpy(), x) for name in ("coupon", "spend"))
        if abs(estimate - t @ y / (t @ t)) > TOLERANCE:
            raise Wrong(
                "Your graph and your controls are right, but this is not the effect that they "
                "give. Did you estimate with that very set, on the data that you were given?"
            )


def check_controls(g: nx.DiGraph, treatment: str, outcome: str, z: set[str]) -> None:
    """Object to a set that fails the backdoor criterion, and say where it does."""
    if z & {treatment, outcome}:
        raise Wrong("The treatment and the outcome are never among the controls.")
    explanation = explain_adjustment(g, treatment, outcome, sorted(z))
    if explanation.valid:
        return
    if z & nx.descendants(g, treatment):
        idea = "What the treatment causes is no control."
    else:
        idea = "Every backdoor path must be blocked, given all that is held fixed."
    raise Wrong(idea, explanation.reason)  # not its advice, which names a valid set
