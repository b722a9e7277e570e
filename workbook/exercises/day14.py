"""Day 14's exercises: the examples that the self-check tries, and the judge of each answer."""

from itertools import permutations
from typing import Any

import networkx as nx
import numpy as np
import polars as pl

from causalkit.dags import d_separated, describe_path, observed, path_is_blocked
from workbook.exercises import own
from workbook.exercises.answers import (
    Wrong,
    as_arrows,
    as_fields,
    as_graph,
    as_list,
    as_node,
    as_nodes,
    as_rows,
    as_word,
    check_number,
    judge_writing,
    plain,
)
from workbook.exercises.exercise import Case, Exercise, seal
from workbook.exercises.worlds import Weights, exact_data, false_claim, sketch

# 1. knock_on_effects

REACH = ["direct", "indirect", "unmoved"]


def knock_on_examples() -> list[Case]:
    g = sketch(
        "cost > price > sales > stockouts, price > mood > reviews, price > margin, "
        "sales > margin, weather > sales, weather > delays",
        latent="mood",
    )
    sortings = {
        "price": ["margin sales", "reviews stockouts", "cost delays weather"],
        "weather": ["delays sales", "margin stockouts", "cost price reviews"],
        "cost": ["price", "margin reviews sales stockouts", "delays weather"],
    }
    return [
        Case((g, node), dict(zip(REACH, map(str.split, groups), strict=True)))
        for node, groups in sortings.items()
    ]


def judge_knock_on(answer: Any, key: dict[str, Any], g: nx.DiGraph, node: str) -> None:
    groups = dict(zip(REACH, (as_nodes(v, g) for v in as_fields(answer, REACH)), strict=True))
    for other in sorted(g):
        yours = [reach for reach in REACH if other in groups[reach]]
        right = [reach for reach in REACH if other in key[reach]]
        if yours == right:
            continue
        if not right:
            raise Wrong(f"Leave out {other}: sort only the other nodes, and only observed ones.")
        if len(yours) != 1:
            raise Wrong(f"{other} is in {len(yours)} of your groups; it belongs in exactly one.")
        if right == ["unmoved"]:
            raise Wrong(
                f"You say that changing {node} moves {other}. Being linked is not enough: a change "
                "travels only the way the arrows point."
            )
        if yours == ["unmoved"]:
            raise Wrong(
                f"You say that changing {node} leaves {other} alone. A change is passed on for "
                "any number of steps, through latent nodes too."
            )
        raise Wrong(
            f"You call the effect of {node} on {other} {yours[0]}. One arrow between the two "
            "makes it direct, whatever other routes there are; with none it is not."
        )


# 2. delivery_dag

DELIVERY = ["express", "impatience", "late", "rating", "reorder", "rural", "storm"]
DELIVERY_SEALS = {
    "1dac3696", "38150f56", "46845f21", "50993ef4", "5a6db152", "63a49553", "7734237c",
    "d80796c5", "dc808dbd", "fe6bb8b0",
}  # fmt: skip


def delivery_parts() -> list[Case]:
    parts = [["express", "storm"], ["late", "rural"], ["rating", "impatience"], ["reorder"], []]
    return [Case(key=part) for part in parts]


def judge_delivery(answer: Any, effects: list[str]) -> None:
    """Judge the arrows into `effects`; with none of those, judge what is marked latent."""
    g = as_graph(answer, DELIVERY)
    if absent := sorted(set(DELIVERY) - set(g)):
        raise Wrong(f"Your graph has no {absent[0]}. Measured or not, a cause needs its node.")
    if not effects and seal("latent", *sorted(g.graph["latent"])) not in DELIVERY_SEALS:
        raise Wrong("Mark as latent just what NorthMart has no column for.")
    for cause, effect in g.edges:
        if effect in effects and seal(cause, effect) not in DELIVERY_SEALS:
            raise Wrong(f"You drew {cause} -> {effect}. {_why_no_arrow(g, cause, effect)}")
    for cause, effect in permutations(DELIVERY, 2):
        wanted = effect in effects and seal(cause, effect) in DELIVERY_SEALS
        if wanted and not g.has_edge(cause, effect):
            raise Wrong(
                f"The story gives {effect} a direct cause that your graph does not. An arrow "
                "left out is a claim that there is no such effect."
            )


def _why_no_arrow(g: nx.DiGraph, cause: str, effect: str) -> str:
    if seal(effect, cause) in DELIVERY_SEALS:
        return "An arrow follows what happens in the world, not how we come to know of it."
    if nx.has_path(nx.restricted_view(g, [], [(cause, effect)]), cause, effect):
        return "An effect that passes wholly through other nodes gets no arrow of its own."
    return "Predicting is not causing: would the second change if you set the first by hand?"


# 3. unroll_loop


def unroll_examples() -> list[Case]:
    loop = [("ads", "sales")], [("sales", "ads")]
    shelf = [("stock", "sales")], [("stock", "stock"), ("sales", "hiring")]
    return [
        Case((*loop, 3), sketch("ads_1 > sales_1 > ads_2 > sales_2 > ads_3 > sales_3")),
        Case(
            (*shelf, 2),
            sketch("stock_1 > stock_2 > sales_2, stock_1 > sales_1 > hiring_2, hiring_1"),
        ),
        Case((*shelf, 1), sketch("stock_1 > sales_1, hiring_1")),
    ]


def judge_unrolled(answer: Any, right: nx.DiGraph, *args: Any) -> None:
    try:
        g = as_graph(answer, right)
    except Wrong as hint:
        raise Wrong(
            f"{hint} The weeks run from 1 to {args[-1]}, and no arrow leaves them."
        ) from None
    if not nx.is_directed_acyclic_graph(g):
        raise Wrong("Your graph still has a cycle: a delayed effect must land in a later week.")
    if extra := sorted(g.edges - right.edges):
        raise Wrong(f"You drew {' -> '.join(extra[0])}. In which week does that effect land?")
    if missing := sorted(right.edges - g.edges):
        raise Wrong(f"An arrow into {missing[0][1]} is missing: the same causes act every week.")
    if absent := sorted(set(right) - set(g)):
        raise Wrong(f"There is no {absent[0]}. A variable has a node each week, arrow or no arrow.")


# 4. predict_slopes

SIGNS = ["positive", "negative", "zero"]
SLOPE_SEALS = {
    "15dfdf17", "543b1adb", "5796dbff", "60206490", "6d5a272a", "7387d045", "9a57b23e",
    "9f97ffde", "5289eb04", "d69056ad", "e88ee468", "f9928670",
}  # fmt: skip
SLOPE_HINTS = {
    "fee": "Once the middle step is held fixed, what is left to carry the news?",
    "sun": "What makes these two move at all, and can it still do so when it is held fixed?",
    "shelf": "Do not recite the lesson's sign. Take two products with the same shelf space, one "
    "of them dearer: what must be true of it?",
    "servers": "A control need not lie on the path to matter. What does the bill tell you about?",
    "survey": "Is holding a rough measure of something fixed the same as holding the thing fixed?",
    "coupon": "One node can play two roles. Take two people with the same number of visits, one "
    "of whom needed a coupon to get there.",
}


def judge_slopes(answer: Any, story: str) -> None:
    [pair] = as_fields(answer, [story])
    before, after = (as_word(sign, SIGNS) for sign in as_list(pair, f"two signs for {story!r}", 2))
    if seal(story, "before", before) not in SLOPE_SEALS:
        raise Wrong(
            f"In {story!r}, look again at the slope with no control. Which paths are open, and "
            "what do the signs along each multiply to?"
        )
    if seal(story, "after", after) not in SLOPE_SEALS:
        raise Wrong(f"In {story!r}, look again at the slope with the control. {SLOPE_HINTS[story]}")


# 5. block_the_paths


def blocking_rounds() -> list[Case]:
    g = sketch(
        "ad > visits > basket > returns, budget > ad, budget > stock > returns, supplier > stock, "
        "supplier > returns, income > basket, income > credit > returns, ad > chat > survey, "
        "fussiness > chat, fussiness > size_guide > returns",
        latent="income fussiness",
    )
    return [
        Case((g,), ("no_budget", {"budget"}, set())),
        Case((g,), ("no_visits", {"visits"}, set())),
        Case((g,), ("surveyed", set(), {"survey"})),
    ]


def judge_blocking(answer: Any, key: tuple[str, set[str], set[str]], g: nx.DiGraph) -> None:
    name, lost, fixed = key
    z = as_nodes(as_fields(answer, [name])[0], g) - fixed
    if barred := sorted(z - (observed(g) - lost - {"ad", "returns"})):
        raise Wrong(f"In {name!r} you cannot hold {barred[0]} fixed.")
    for path in sorted(nx.all_simple_paths(g.to_undirected(), "ad", "returns"), key=len):
        if not path_is_blocked(g, path, z | fixed):
            if not path_is_blocked(g, path, []):
                fault = "your set leaves this path open"
            elif path_is_blocked(g, path, fixed):
                fault = "your set opens this path"
            else:
                fault = "keeping only some rows is conditioning too, and it opens this path"
            raise Wrong(f"In {name!r}, {fault}: {describe_path(g, path)}")
    if any(d_separated(g, "ad", "returns", (z | fixed) - {node}) for node in z):
        raise Wrong(f"In {name!r} every path is blocked, but one of your nodes is not needed.")


# 6. claims_from_parents


def claims_examples() -> list[Case]:
    return [
        Case(
            (sketch("ad > visits > orders > returns"),),
            [("orders", "ad", ["visits"]), *[("returns", v, ["orders"]) for v in ("ad", "visits")]],
        ),
        Case(
            (sketch("price > sales > profit, weather > sales, price > profit"),),
            [("price", "weather", []), ("profit", "weather", ["price", "sales"])],
        ),
        Case(
            (sketch("mood > tips, mood > orders > points, age > orders", latent="mood"),),
            [("age", "tips", []), *[("points", v, ["orders"]) for v in ("age", "tips")]],
        ),
    ]


def judge_claims(answer: Any, key: Any, g: nx.DiGraph) -> None:
    yours, right = _as_claims(answer, g), _as_claims(plain(key), g)
    for a, b, given in sorted(yours - right):
        claim = f"You claim {a} _||_ {b} given {list(given)}."
        if not {a, b, *given} <= observed(g):
            raise Wrong(f"{claim} No data can test a claim that names a latent node.")
        if a == b or {a, b} & set(given):
            raise Wrong(f"{claim} The other node is neither the node itself nor a parent of it.")
        if not d_separated(g, a, b, given):
            raise Wrong(
                f"{claim} The graph does not. A node's parents screen it off only if all of them "
                "are held fixed, and never from its own descendants."
            )
        raise Wrong(
            f"{claim} True, but this rule holds a node's parents fixed, all and only those."
        )
    for a, b, _ in sorted(right - yours):
        raise Wrong(
            f"A claim about {a} and {b} is missing. Non-descendants are more than ancestors, and "
            "a node with no parents makes claims too."
        )


def _as_claims(answer: Any, g: nx.DiGraph) -> set[tuple[Any, ...]]:
    triples = (
        as_list(c, "each claim as (node, other, parents)", 3) for c in as_rows(answer, "a list")
    )
    return {
        (*sorted([as_node(a, g), as_node(b, g)]), tuple(sorted(as_nodes(given, g))))
        for a, b, given in triples
    }


# 7. judge_drafts

RULINGS = ["rejected", "survived", "untested"]


def drafts_examples() -> list[Case]:
    weights = {("ad", "visits"): 0.8, ("visits", "orders"): 0.8}
    data = exact_data(["age", "ad", "visits", "orders"], weights, np.random.RandomState(14))
    drafts = {
        "Amara": sketch("ad > visits > orders, age"),
        "Ben": sketch("ad > visits, orders > visits, age"),
        "Chen": sketch("orders > visits > ad, age"),
        "Dev": sketch("ad > visits > orders, ad > orders, age"),
        "Elin": sketch("mood > ad, mood > visits, mood > orders", latent="mood"),
    }
    rulings = ["survived", "rejected", "survived", "untested", "untested"]
    return [Case((drafts, data), dict(zip(drafts, rulings, strict=True)))]


def judge_rulings(
    answer: Any, key: dict[str, str], drafts: dict[str, nx.DiGraph], data: pl.DataFrame
) -> None:
    for name, word in zip(drafts, as_fields(answer, list(drafts)), strict=True):
        ruling = as_word(word, RULINGS)
        if ruling == key[name]:
            continue
        if key[name] == "rejected":
            why = f"One false claim is enough: test {false_claim(drafts[name], data)}."
        elif ruling == "rejected":
            why = "Which claim fails? Test each one with its own conditioning set."
        elif ruling == "survived":
            why = "Passing means little if nothing was at risk. Which nodes are its claims about?"
        else:
            why = "List its claims again: is none of them between two nodes that have arrows?"
        raise Wrong(f"You call {name}'s draft {ruling}. {why}")


# 8. reversible_arrows


def reversible_examples() -> list[Case]:
    return [
        Case((sketch("ad > visits > orders"),), [("ad", "visits")]),
        Case((sketch("price > sales > profit, weather > sales"),), []),
        Case(
            (sketch("habit > email > orders, habit > orders"),),
            [("habit", "email"), ("email", "orders")],
        ),
        Case((sketch("age > app > orders, habit > app, habit > orders"),), []),
    ]


def judge_reversible(answer: Any, key: Any, g: nx.DiGraph) -> None:
    yours, right = as_arrows(answer, g), set(key)
    for cause, effect in sorted(yours - right):
        arrow = f"{cause} -> {effect}"
        if not g.has_edge(cause, effect):
            raise Wrong(f"The graph has no {arrow}. Give each arrow the way it points now.")
        if nx.has_path(nx.restricted_view(g, [], [(cause, effect)]), cause, effect):
            raise Wrong(f"Turning {arrow} round makes a cycle.")
        raise Wrong(
            f"Turning {arrow} round changes the claims. It matters both when a collider "
            "appears and when one goes: look at each end."
        )
    if right - yours:
        raise Wrong(
            "Another arrow can be turned. A chain and a fork make the same claim, and a collider "
            "makes none of its own if an arrow joins its two causes."
        )


# 9. hide_the_arrow


def hiding_examples() -> list[Case]:
    chain = {("discount", "orders"): 2.0, ("orders", "profit"): 3.0}
    two_routes = chain | {("discount", "returns"): 0.5, ("returns", "profit"): -4.0}
    season = {("season", "orders"): 1.5, ("season", "profit"): 2.0, ("orders", "returns"): 0.25}
    keys = [(chain, -6.0), (two_routes, -4.0), (two_routes | season, -2.0)]
    return [Case((weights, "discount", "profit"), key) for weights, key in keys]


def judge_hiding(answer: Any, right: float, weights: Weights, cause: str, effect: str) -> None:
    g = nx.DiGraph(list(weights))
    routes = len(list(nx.all_simple_paths(g, cause, effect)))
    if len(list(nx.all_simple_paths(g.to_undirected(), cause, effect))) > routes:
        hint = "Every open path counts, however long, and a path through a collider does not."
    elif routes > 1:
        hint = "There is more than one route, and each has its share in the slope."
    else:
        hint = f"Raise {cause} by one and follow the change, arrow by arrow."
    slips = [
        (-right, "That doubles the slope. The new arrow has to work against the other routes."),
        (0, "A weight of zero is no arrow, and the other routes still give a slope."),
    ]
    check_number(
        answer, right, f"With your weight, {effect} still moves with {cause}. {hint}", slips
    )


EXERCISES = [
    Exercise("knock_on_effects", 1, judge_knock_on, knock_on_examples),
    Exercise("delivery_dag", 2, judge_delivery, delivery_parts),
    Exercise("unroll_loop", 1, judge_unrolled, unroll_examples),
    Exercise("predict_slopes", 3, judge_slopes, lambda: [Case(key=key) for key in SLOPE_HINTS]),
    Exercise("block_the_paths", 3, judge_blocking, blocking_rounds),
    Exercise("claims_from_parents", 2, judge_claims, claims_examples),
    Exercise("judge_drafts", 2, judge_rulings, drafts_examples),
    Exercise("reversible_arrows", 2, judge_reversible, reversible_examples),
    Exercise("hide_the_arrow", 2, judge_hiding, hiding_examples),
    Exercise("reply_to_marketing", 0, judge_writing),
    Exercise("find_missing_arrows", 2, own.judge_missing_arrows, own=own.incomplete_draft),
]
