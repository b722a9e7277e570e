"""Day 15's further inputs. Unless a key is written out, it is what the solution gives."""

from typing import Any

import numpy as np
import polars as pl

from instructor.solutions import solutions
from workbook.exercises.day15 import Strata, rest_case, targeting_case
from workbook.exercises.exercise import Case
from workbook.exercises.worlds import sketch


def solved(name: str, *inputs: tuple[Any, ...]) -> list[Case]:
    return [Case(args, solutions("day15")[name](*args)) for args in inputs]


def campaign(seed: int) -> pl.DataFrame:
    """Keen customers order more, gain more from the email and are likelier to be on its list."""
    rng = np.random.RandomState(seed)
    keen = rng.randint(0, 4, size=200 + 50 * seed)
    on_list = (rng.uniform(0, 4, keen.size) < keen).astype(np.int64)
    y0 = rng.poisson(2 + keen)
    y1 = np.maximum(0, y0 + rng.randint(-2, 2, keen.size) + keen)
    email = on_list * (rng.uniform(size=keen.size) < 0.7)
    columns = {"on_list": on_list, "email": email, "y0": y0, "y1": y1}
    return pl.DataFrame(columns | {"orders": np.where(email, y1, y0)}).cast(pl.Int64)


def three_questions() -> list[Case]:
    return solved("three_questions", *((campaign(s)["email", "y0", "y1"],) for s in (1, 2, 3)))


def split_the_gap() -> list[Case]:
    return solved(
        "split_the_gap", *((campaign(s)["on_list", "email", "orders"],) for s in (4, 5, 6))
    )


def spend_under_plan() -> list[Case]:
    rows = [
        ("town", 1, 90, 41.5),
        ("city", 0, 150, 62.0),
        ("farm", 0, 70, 18.5),
        ("city", 1, 450, 66.5),
        ("town", 0, 310, 33.0),
        ("camp", 1, 30, 12.0),
    ]
    cells = pl.DataFrame(rows, schema=["segment", "coupon", "customers", "spend"], orient="row")
    return solved(
        "spend_under_plan",
        (cells.filter(pl.col("segment").is_in(["city", "town"])), {"city": 0, "town": 0}),
        (cells.filter(pl.col("segment").is_in(["city", "town"])), {"town": 0.8, "city": 0.25}),
        (cells, {"camp": 1, "city": 0.5, "farm": 0, "town": 1}),
        (cells, {"camp": 1, "city": 1, "farm": 0.1, "town": 1}),
        (cells, {"camp": 0, "city": 0, "farm": 0, "town": 0}),
    )


def cheapest_controls() -> list[Case]:
    fan = sketch(
        "wealth > card > spend, wealth > car > spend, wealth > house > spend, card > perks > spend"
    )
    fan_prices = {"wealth": 10, "car": 3, "house": 4, "perks": 1}
    bow = sketch(
        "young > card > spend, young > gym > card, active > gym, active > spend, gym > towel",
        latent="active",
    )
    kite = sketch(
        "ads > card > spend, ads > poll, chatty > poll, chatty > friends > spend, poll > prize, "
        "town > card, town > spend",
        latent="chatty",
    )
    kite_prices = {"ads": 6, "friends": 2, "town": 5, "poll": 1}
    inputs = [
        (fan, fan_prices, []),
        (fan, fan_prices | {"wealth": 5}, ["car"]),
        (bow, {"young": 4, "gym": 2, "towel": 1}, []),
        (kite, kite_prices, ["prize"]),
        (kite, {"town": 5, "poll": 1}, ["prize"]),
    ]
    cases = solved("cheapest_controls", *((g, "card", "spend", *rest) for g, *rest in inputs))
    return [
        case if case.key == "impossible" else Case(case.args, sum(map(case.args[3].get, case.key)))
        for case in cases
    ]


def fool_the_regression() -> list[Case]:
    worlds = [
        {"app": (800, 1.0), "web": (200, -1.5)},
        {"east": (150, 5.0), "west": (600, -2.0), "north": (250, -1.0)},
        {"a": (100, 9.0), "b": (500, -1.0), "c": (300, 2.0), "d": (100, -0.5)},
        {"small": (900, -1.0), "large": (100, 2.5)},
    ]
    return [
        Case(({name: w[name][0] for name in w}, {name: w[name][1] for name in w})) for w in worlds
    ]


def effect_on_the_rest() -> list[Case]:
    keen: Strata = [(180, 20, 1, 0.25), (90, 60, 3, 1), (40, 60, 6, 2.5), (15, 85, 9, 4)]
    weary: Strata = [(140, 60, 5, 2), (50, 50, 2, -1), (20, 80, 8, -3)]
    worlds = [(weary, "neither"), (keen, "forecast"), (weary, "forecast")]
    return [rest_case(*world) for world in [*worlds, (keen, "propensity"), (weary, "propensity")]]


def value_of_targeting() -> list[Case]:
    third: Strata = [(100, 50, 10, 0), (40, 20, 60, 6), (80, 40, 25, 2.5), (20, 10, 80, -2)]
    half: Strata = [(70, 70, 15, 1), (30, 30, 45, -1), (50, 50, 30, 0.5)]
    return [
        targeting_case(third, [0.5, 5, 2.5, 12], cost=1.5),
        targeting_case(third, [0.5, 5, 2.5, 12], cost=4.0),
        targeting_case(half, [-2, 8, 3], cost=0.75),
    ]


FURTHER = {
    cases.__name__: cases
    for cases in (
        three_questions,
        split_the_gap,
        spend_under_plan,
        cheapest_controls,
        fool_the_regression,
        effect_on_the_rest,
        value_of_targeting,
    )
}
