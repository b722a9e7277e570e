"""Day 14's further inputs. Unless a key is written out, it is what the solution gives."""

from typing import Any

import numpy as np

from instructor.solutions import solutions
from workbook.exercises.exercise import Case
from workbook.exercises.worlds import exact_data, sketch

SHOP = (
    "season > demand > orders > revenue > bonus, season > staffing > queues > mood > reviews, "
    "orders > queues, demand > revenue, rent > prices > demand, prices > revenue, audit"
)
FUNNEL = "ad > click > cart > pay > ship, ad > cart, trust > click, trust > pay, stock > ship"
SQUARE = "a > b > d > e, a > c > d, b > c, a > d, f > e"


def solved(name: str, *inputs: tuple[Any, ...]) -> list[Case]:
    return [Case(args, solutions("day14")[name](*args)) for args in inputs]


def knock_on_effects() -> list[Case]:
    shop, funnel = sketch(SHOP, latent="demand mood"), sketch(FUNNEL, latent="trust")
    inputs = [(shop, "season"), (shop, "orders"), (shop, "prices"), (funnel, "ad")]
    return solved("knock_on_effects", *inputs, (sketch(SQUARE), "b"))


def unroll_loop() -> list[Case]:
    return solved(
        "unroll_loop",
        ([("price", "demand")], [("demand", "price")], 4),
        ([("mood", "tips")], [("mood", "mood"), ("tips", "mood")], 11),
        ([], [("ours", "theirs"), ("theirs", "ours")], 3),
        ([("late_vans", "complaints")], [("complaints", "over_time")], 2),
    )


def claims_from_parents() -> list[Case]:
    graphs = [sketch(FUNNEL), sketch(SQUARE), sketch(SHOP)]
    graphs += [sketch(FUNNEL, latent="trust"), sketch(SHOP, latent="demand mood")]
    return solved("claims_from_parents", *((g,) for g in graphs))


def judge_drafts() -> list[Case]:
    def case(truth: str, order: str, rulings: list[tuple[str, str, str]]) -> Case:
        weights = dict.fromkeys(sketch(truth).edges, 0.7)
        data = exact_data(order.split(), weights, np.random.RandomState(len(truth)))
        names = ["Farah", "Gus", "Hana", "Ivo"][: len(rulings)]
        drafts = [sketch(text, latent) for text, latent, _ in rulings]
        key = {name: ruling[2] for name, ruling in zip(names, rulings, strict=True)}
        return Case((dict(zip(names, drafts, strict=True)), data), key)

    collider = [
        ("price > sales > stock, rain > sales", "", "survived"),
        ("price > sales > rain, sales > stock", "", "rejected"),
        ("price > sales, rain > sales, price > rain", "", "untested"),
    ]
    fork = [
        ("habit > email > orders, habit > orders, age", "", "untested"),
        ("email > habit > orders, age", "", "survived"),
        ("habit > email > orders, age", "", "rejected"),
    ]
    loner = [
        ("ad > cart > pay, ad > pay, tips", "", "rejected"),
        ("u > ad, u > cart, u > pay, u > tips", "u", "untested"),
        ("tips > pay > cart > ad", "", "survived"),
        ("ad > cart > pay > tips, cart > tips", "", "survived"),
    ]
    return [
        case("price > sales > stock, rain > sales", "price rain sales stock", collider),
        case("habit > email, habit > orders", "age habit email orders", fork),
        case("ad > cart > pay > tips", "ad cart pay tips", loner),
    ]


def reversible_arrows() -> list[Case]:
    # Small graphs only: the question allows a search through every conditioning set.
    texts = [
        "hub > left > end, hub > right",
        "a > b > c > d, a > c, a > d, b > d",
        SQUARE,
        "x > m > y, w > m, w > y, x > y, y > z, p > q",
        FUNNEL,
    ]
    return solved("reversible_arrows", *((sketch(text),) for text in texts))


def hide_the_arrow() -> list[Case]:
    texts = [
        "ad > click > cart > sales",
        "ad > click > sales, ad > fatigue > sales",
        "ad > click > cart > sales, click > sales, ad > cart",
        "ad > click > sales, habit > click, habit > sales, ad > calls, sales > calls",
    ]
    numbers = [1.5, -0.8, 2.5, 0.4, -3.0, 1.2]
    worlds = [dict(zip(sketch(text).edges, numbers, strict=False)) for text in texts]
    return solved("hide_the_arrow", *((weights, "ad", "sales") for weights in worlds))


FURTHER = {
    cases.__name__: cases
    for cases in (
        knock_on_effects,
        unroll_loop,
        claims_from_parents,
        judge_drafts,
        reversible_arrows,
        hide_the_arrow,
    )
}
