"""Day 14's exercises: the examples that the self-check tries, and the judge of each answer."""

from itertools import permutations
from typing import Any

import networkx as nx
import numpy as np
import polars as pl

from causalkit.dags import d_separated, describe_path, observed, path_is_blocked
from workbook.exercises import own
from workbook.exercises.answers import (
    Malformed,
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
from workbook.exercises.terms import seals_for, twists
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
            raise Wrong("Sort only the other nodes, and only observed ones.", f"Leave out {other}.")
        if len(yours) != 1:
            about = f"{other} is in {len(yours)} of your groups."
            raise Wrong("Each node belongs in exactly one group.", about)
        if right == ["unmoved"]:
            raise Wrong(
                "Being linked is not enough: a change travels only the way the arrows point.",
                f"You say that changing {node} moves {other}.",
            )
        if yours == ["unmoved"]:
            raise Wrong(
                "A change is passed on for any number of steps, through latent nodes too.",
                f"You say that changing {node} leaves {other} alone.",
            )
        raise Wrong(
            "One arrow between two nodes makes an effect direct, whatever other routes there "
            "are; with none it is not.",
            f"You call the effect of {node} on {other} {yours[0]}.",
        )


# 2. delivery_dag

DELIVERY = ["express", "impatience", "late", "rating", "reorder", "rural", "storm"]
DELIVERY_SEALS = {
    "1dac3696", "38150f56", "46845f21", "50993ef4", "5a6db152", "63a49553", "7734237c",
    "d80796c5", "dc808dbd", "fe6bb8b0",
}  # fmt: skip
DELIVERY_TWISTS = [{"d751eba6"}, {"78321314"}, {"38150f56"}, {"dc808dbd"}]


def delivery_parts(term: str) -> list[Case]:
    seals = seals_for(term, "delivery_dag", DELIVERY_SEALS, DELIVERY_TWISTS)
    parts = [["express", "storm"], ["late", "rural"], ["rating", "impatience"], ["reorder"], []]
    return [Case(key=(part, seals)) for part in parts]


def judge_delivery(answer: Any, key: tuple[list[str], set[str]]) -> None:
    """Judge the arrows into some effects; with none of those, judge what is marked latent."""
    g, (effects, seals) = as_graph(answer, DELIVERY), key
    if absent := sorted(set(DELIVERY) - set(g)):
        idea = "Measured or not, a cause needs its node."
        raise Malformed(f"Your graph has no {absent[0]}. {idea}", idea)
    if not effects and seal("latent", *sorted(g.graph["latent"])) not in seals:
        raise Wrong("Mark as latent just what NorthMart has no column for.")
    for cause, effect in g.edges:
        if effect in effects and seal(cause, effect) not in seals:
            raise Wrong(_why_no_arrow(g, cause, effect, seals), f"You drew {cause} -> {effect}.")
    for cause, effect in permutations(DELIVERY, 2):
        if effect in effects and seal(cause, effect) in seals and not g.has_edge(cause, effect):
            raise Wrong(
                "An arrow left out is a claim that there is no such effect.",
                f"The story gives {effect} a direct cause that your graph does not.",
            )


def _why_no_arrow(g: nx.DiGraph, cause: str, effect: str, seals: set[str]) -> str:
    if seal(effect, cause) in seals:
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
        Case(
            ([], [("old_debt", "old_debt")], 12),
            sketch(" > ".join(f"old_debt_{week}" for week in range(1, 13))),
        ),
    ]


def judge_unrolled(answer: Any, right: nx.DiGraph, *args: Any) -> None:
    try:
        g = as_graph(answer, right)
    except Wrong as hint:
        about = f"{hint} The weeks run from 1 to {args[-1]}."
        raise Wrong("Each node is a variable in one of the weeks.", about) from None
    if not nx.is_directed_acyclic_graph(g):
        raise Wrong("Your graph still has a cycle: a delayed effect must land in a later week.")
    if extra := sorted(g.edges - right.edges):
        raise Wrong("In which week does that effect land?", f"You drew {' -> '.join(extra[0])}.")
    if missing := sorted(right.edges - g.edges):
        raise Wrong("The same causes act every week.", f"An arrow into {missing[0][1]} is missing.")
    if absent := sorted(set(right) - set(g)):
        about = f"There is no {absent[0]}."
        raise Wrong("A variable has a node each week, arrow or no arrow.", about)


# 4. predict_slopes

SIGNS = ["positive", "negative", "zero"]
SLOPE_SEALS = {
    "15dfdf17", "543b1adb", "5796dbff", "60206490", "6d5a272a", "7387d045", "9a57b23e",
    "9f97ffde", "5289eb04", "d69056ad", "e88ee468", "f9928670",
}  # fmt: skip
SLOPE_TWISTS = [
    {"0756372b", "f9928670"},
    {"5289eb04", "e4485656"},
    {"60206490", "840f9849"},
    {"536a4f48", "9a57b23e"},
    {"15dfdf17", "3fdd605d"},
    {"5c96b290", "9f97ffde"},
]
SLOPE_HINTS = {
    "fee": "Once the middle step is held fixed, what is left to carry the news?",
    "sun": "What makes these two move at all, and can it still do so when it is held fixed?",
    "shelf": "Do not recite a sign. Take two products with the same shelf space, one "
    "of them dearer: what must be true of it?",
    "servers": "A control need not lie on the path to matter. What does the bill tell you about?",
    "survey": "An exact measure is not a rough measure. With it held fixed, what can still vary?",
    "coupon": "One node can play two roles. Take two people with the same number of visits, one "
    "of whom needed a coupon to get there.",
}


def slope_parts(term: str) -> list[Case]:
    seals = seals_for(term, "predict_slopes", SLOPE_SEALS, SLOPE_TWISTS)
    return [Case(key=(story, seals)) for story in SLOPE_HINTS]


def judge_slopes(answer: Any, key: tuple[str, set[str]]) -> None:
    story, seals = key
    [pair] = as_fields(answer, [story])
    before, after = (as_word(sign, SIGNS) for sign in as_list(pair, f"two signs for {story!r}", 2))
    if seal(story, "before", before) not in seals:
        raise Wrong(
            f"In {story!r}, look again at the slope with no control. Which paths are open, and "
            "what do the signs along each multiply to?"
        )
    if seal(story, "after", after) not in seals:
        raise Wrong(f"In {story!r}, look again at the slope with the control. {SLOPE_HINTS[story]}")


# 5. block_the_paths

VALVES = (
    "ad > visits > basket > returns, budget > ad, budget > stock > returns, supplier > stock, "
    "supplier > returns, income > basket, income > credit > returns, ad > chat > survey, "
    "fussiness > chat, fussiness > size_guide > returns"
)
VALVE_TWISTS = [
    ("supplier > stock", "stock > supplier"),
    ("income > basket", "income > visits"),
    ("fussiness > size_guide > returns", "fussiness > credit"),
]


def blocking_rounds(term: str) -> list[Case]:
    arrows = VALVES
    for number in twists(term, "block_the_paths", len(VALVE_TWISTS)):
        arrows = arrows.replace(*VALVE_TWISTS[number])
    g = sketch(arrows, latent="income fussiness")
    return [
        Case((g,), ("no_budget", {"budget"}, set())),
        Case((g,), ("no_visits", {"visits"}, set())),
        Case((g,), ("surveyed", set(), {"survey"})),
    ]


def judge_blocking(answer: Any, key: tuple[str, set[str], set[str]], g: nx.DiGraph) -> None:
    name, lost, fixed = key
    z = as_nodes(as_fields(answer, [name])[0], g) - fixed
    if barred := sorted(z - (observed(g) - lost - {"ad", "returns"})):
        raise Malformed(f"In {name!r} you cannot hold {barred[0]} fixed.")
    for path in sorted(nx.all_simple_paths(g.to_undirected(), "ad", "returns"), key=len):
        if not path_is_blocked(g, path, z | fixed):
            if not path_is_blocked(g, path, []):
                idea = "Your set leaves a path open."
            elif path_is_blocked(g, path, fixed):
                idea = "Your set opens a path, at a collider."
            else:
                idea = "Keeping only some rows is conditioning too, and it opens a path."
            raise Wrong(idea, f"In {name!r}, look at {describe_path(g, path)}.")
    if any(d_separated(g, "ad", "returns", (z | fixed) - {node}) for node in z):
        raise Wrong("One of your nodes is not needed.", f"In {name!r} every path is blocked.")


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
        Case(
            (sketch("ad > visits > orders, price > orders, rain"),),
            [
                ("ad", "price", []),
                *[("rain", v, []) for v in ("ad", "visits", "orders")],
                *[("price", v, []) for v in ("visits", "rain")],
                *[("visits", v, ["ad"]) for v in ("price", "rain")],
                *[("orders", v, ["price", "visits"]) for v in ("ad", "rain")],
            ],
        ),
        Case(
            (sketch("ad > mood > tips, rain", latent="mood"),),
            [("rain", "ad", []), ("rain", "tips", [])],
        ),
    ]


def judge_claims(answer: Any, key: Any, g: nx.DiGraph) -> None:
    yours, right = _as_claims(answer, g), _as_claims(plain(key), g)
    for a, b, given in sorted(yours - right):
        claim = f"You claim {a} _||_ {b} given {list(given)}."
        if not {a, b, *given} <= observed(g):
            raise Wrong("No data can test a claim that names a latent node.", claim)
        if a == b or {a, b} & set(given):
            raise Wrong("The other node is neither the node itself nor a parent of it.", claim)
        if not d_separated(g, a, b, given):
            raise Wrong(
                "A node's parents screen it off only if all of them are held fixed, and never "
                "from its own descendants.",
                f"{claim} The graph does not.",
            )
        idea = "This rule holds a node's parents fixed, all and only those."
        raise Wrong(idea, f"{claim} That is true, but it is another rule's claim.")
    for a, b, _ in sorted(right - yours):
        raise Wrong(
            "Non-descendants are more than ancestors, and a node with no parents makes claims too.",
            f"A claim about {a} and {b} is missing.",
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
    mixed = {
        "Femi": sketch("age > ad, visits > orders"),  # some of its claims hold, and some fail
        "Gita": sketch("ad > visits, orders, age"),  # only claims about a node with no arrows fail
    }
    return [
        Case((drafts, data), dict(zip(drafts, rulings, strict=True))),
        Case((mixed, data), dict.fromkeys(mixed, "rejected")),
    ]


def judge_rulings(
    answer: Any, key: dict[str, str], drafts: dict[str, nx.DiGraph], data: pl.DataFrame
) -> None:
    for name, word in zip(drafts, as_fields(answer, list(drafts)), strict=True):
        ruling = as_word(word, RULINGS)
        if ruling == key[name]:
            continue
        about = f"You call {name}'s draft {ruling}."
        if key[name] == "rejected":
            about += f" Test {false_claim(drafts[name], data)}."
            why = "One false claim is enough."
        elif ruling == "rejected":
            why = "Which claim fails? Test each one with its own conditioning set."
        elif ruling == "survived":
            why = "Passing means little if nothing was at risk. Which nodes are its claims about?"
        else:
            why = "List its claims again: is none of them between two nodes that have arrows?"
        raise Wrong(why, about)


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
        Case((sketch("ad > visits > orders, price > orders"),), [("ad", "visits")]),
        Case((sketch("age > app, habit > app > orders, age > orders, rain > orders"),), []),
        Case(
            (sketch("age > app, habit > app > orders, age > orders, habit > orders"),),
            [("app", "orders")],
        ),
    ]


def judge_reversible(answer: Any, key: Any, g: nx.DiGraph) -> None:
    yours, right = as_arrows(answer, g), set(key)
    for cause, effect in sorted(yours - right):
        arrow = f"{cause} -> {effect}"
        if not g.has_edge(cause, effect):
            raise Wrong("Give each arrow the way it points now.", f"The graph has no {arrow}.")
        if nx.has_path(nx.restricted_view(g, [], [(cause, effect)]), cause, effect):
            raise Wrong("The graph must stay a DAG.", f"Turning {arrow} round makes a cycle.")
        raise Wrong(
            "It matters both when a collider appears and when one goes: look at each end.",
            f"Turning {arrow} round changes the claims.",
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
    longer = {("discount", "visits"): 0.25, ("visits", "orders"): 0.3, ("orders", "profit"): -0.7}
    dead_end = {("discount", "calls"): 1.5, ("profit", "calls"): 0.5}
    keys = [(chain, -6.0), (two_routes, -4.0), (two_routes | season, -2.0)]
    keys += [(longer | dead_end, 0.0525)]
    return [Case((weights, "discount", "profit"), key) for weights, key in keys]


def judge_hiding(answer: Any, right: float, weights: Weights, cause: str, effect: str) -> None:
    g = nx.DiGraph(list(weights))
    routes = len(list(nx.all_simple_paths(g, cause, effect)))
    if len(list(nx.all_simple_paths(g.to_undirected(), cause, effect))) > routes:
        hint = "Every open path counts, however long, and a path through a collider does not."
    elif routes > 1:
        hint = "There is more than one route, and each has its share in the slope."
    else:
        hint = "Raise the cause by one and follow the change, arrow by arrow."
    slips = [
        (-right, "That doubles the slope. The new arrow has to work against the other routes."),
        (0, "A weight of zero is no arrow, and the other routes still give a slope."),
    ]
    check_number(answer, right, f"With your weight the slope is not zero. {hint}", slips)


EXERCISES = [
    Exercise("knock_on_effects", 1, judge_knock_on, knock_on_examples),
    Exercise(
        "delivery_dag",
        2,
        judge_delivery,
        puzzle=delivery_parts,
        revisit="Revisit what an arrow claims, in 14.1: a direct cause, which is not the same as a "
        "good predictor or the source of a column. Latent means that there is no column.",
    ),
    Exercise("unroll_loop", 1, judge_unrolled, unroll_examples),
    Exercise(
        "predict_slopes",
        3,
        judge_slopes,
        puzzle=slope_parts,
        revisit="Revisit what a control does in a chain, a fork and a collider, in 14.4. "
        "Simulate the stories that you are least sure of.",
    ),
    Exercise(
        "block_the_paths",
        3,
        judge_blocking,
        puzzle=blocking_rounds,
        revisit="Revisit when a path is blocked, in 14.4. List every path, remember that a filter "
        "is a control too, and then try to do without each of your nodes.",
    ),
    Exercise("claims_from_parents", 2, judge_claims, claims_examples),
    Exercise("judge_drafts", 2, judge_rulings, drafts_examples),
    Exercise("reversible_arrows", 2, judge_reversible, reversible_examples),
    Exercise("hide_the_arrow", 2, judge_hiding, hiding_examples),
    Exercise("reply_to_marketing", 5, judge_writing, written=True),
    Exercise(
        "find_missing_arrows",
        2,
        own.judge_missing_arrows,
        own.practice_drafts,
        own=own.incomplete_draft,
    ),
]
