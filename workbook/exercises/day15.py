"""Day 15's exercises: the examples that the self-check tries, and the judge of each answer."""

from typing import Any

import networkx as nx
import numpy as np
import polars as pl

from workbook.exercises import own
from workbook.exercises.answers import (
    Malformed,
    Wrong,
    as_fields,
    as_nodes,
    as_number,
    as_word,
    check_number,
    is_word,
    judge_writing,
)
from workbook.exercises.exercise import Case, Exercise, seal
from workbook.exercises.terms import seals_for
from workbook.exercises.worlds import population, sketch

Strata = list[tuple[int, int, float, float]]

# 1. three_questions

QUESTION_HINTS = {
    "stop": "Whose orders change if the campaign is called off?",
    "extend": "The customers who were passed over need not respond like those who were chosen.",
    "cherry_pick": "Give each customer the better of their two worlds, then compare with what "
    "really happened, not with sending nothing.",
}


def questions_examples() -> list[Case]:
    def case(rows: list[tuple[int, int, int]], *key: int) -> Case:
        table = pl.DataFrame(rows, schema=["email", "y0", "y1"], orient="row")
        return Case((table,), dict(zip(QUESTION_HINTS, key, strict=True)))

    return [
        case([(1, 3, 6), (1, 2, 4), (1, 4, 3), (0, 0, 2), (0, 1, 1), (0, 2, 1)], 4, 1, 3),
        case([(1, 5, 8), (1, 1, 3), (0, 3, 1), (0, 0, 1), (0, 2, 0)], 5, -3, 1),
        case([(1, 6, 2), (1, 3, 4), (1, 2, 2), (0, 1, 3)], -3, 2, 6),
    ]


def judge_questions(answer: Any, key: dict[str, float], table: pl.DataFrame) -> None:
    groups = [table["email"].sum(), (1 - table["email"]).sum(), table.height]
    numbers = as_fields(answer, list(QUESTION_HINTS))
    for name, number, size in zip(QUESTION_HINTS, numbers, groups, strict=True):
        slips = [
            (key[name] / float(size), f"{name!r} is an average; the director asks for a total."),
            (-key[name], f"{name!r} has the wrong sign: read what is counted as positive."),
        ]
        check_number(number, key[name], f"{name!r} is off. {QUESTION_HINTS[name]}", slips)


# 2. split_the_gap


def gap_examples() -> list[Case]:
    def case(emailed: list[int], held_out: list[int], others: list[int], *key: float) -> Case:
        groups = {(1, 1): emailed, (1, 0): held_out, (0, 0): others}
        rows = [(*group, orders) for group in groups for orders in groups[group]]
        table = pl.DataFrame(rows, schema=["on_list", "email", "orders"], orient="row")
        return Case((table,), dict(zip(["att", "selection_bias"], key, strict=True)))

    return [
        case([5, 7, 6, 8], [4, 6], [0, 1, 2, 1, 0, 2], 1.5, 3.0),
        case([2, 4, 3], [0, 2], [5, 7, 6], 2.0, -3.0),
        case([1, 2, 4], [3, 4, 4], [0, 1, 1, 3], -4 / 3, 29 / 21),
    ]


def judge_gap(answer: Any, key: dict[str, float], table: pl.DataFrame) -> None:
    att, bias = as_fields(answer, ["att", "selection_bias"])
    naive = key["att"] + key["selection_bias"]
    check_number(
        att,
        key["att"],
        "'att' is off. Which customers show what the emailed would have done without the email?",
        [(naive, "Your 'att' is the whole naive gap. Not all the unemailed are like the emailed.")],
    )
    check_number(
        bias,
        key["selection_bias"],
        "'selection_bias' is off: your two parts do not add up to the naive gap. That gap sets "
        "the emailed against everyone who got no email, for whatever reason.",
    )


# 3. spend_under_plan


def plan_examples() -> list[Case]:
    rows = [
        ("new", 0, 500, 20.0),
        ("new", 1, 100, 30.0),
        ("regular", 0, 100, 50.0),
        ("regular", 1, 200, 54.0),
        ("vip", 1, 100, 90.0),
    ]
    cells = pl.DataFrame(rows, schema=["segment", "coupon", "customers", "spend"], orient="row")
    plans = [((1, 1, 1), 43.2), ((0.5, 0, 1), 39.0), ((1, 1, 0.5), "impossible")]
    segments = ["new", "regular", "vip"]
    cases = [Case((cells, dict(zip(segments, plan, strict=True))), key) for plan, key in plans]
    rows = [("staff", 1, 20, 45.0), ("lapsed", 0, 40, 10.0), ("staff", 0, 10, 35.0)]
    others = pl.DataFrame(rows, schema=cells.columns, orient="row")
    return [
        *cases,
        Case((others, {"lapsed": 0, "staff": 0.2}), 151 / 7),
        Case((others, {"lapsed": 0.25, "staff": 1}), "impossible"),
    ]


def judge_plan(answer: Any, right: Any, cells: pl.DataFrame, plan: dict[str, float]) -> None:
    if right == "impossible":
        if not is_word(answer, right):
            raise Wrong(
                "This plan puts some customers where nobody of their segment has ever been. "
                "What does your answer assume about them? Think of positivity."
            )
        return
    if is_word(answer, "impossible"):
        raise Wrong("An empty cell matters only if the plan sends somebody there.")
    check_number(
        answer,
        right,
        "A plan changes who gets the coupon, not who the customers are. Does each segment count "
        "by its share of all customers, rather than equally or by its share of one arm?",
    )


# 4. sort_the_controls

LABELS = ["needed", "harmful", "sharpens", "blurs"]
CONTROL_SEALS = {
    "119d78de", "2bd03b9d", "2f5c65c5", "307090ca", "7f9e0d87", "a2d218ec", "e1825b00",
}  # fmt: skip
CONTROL_TWISTS = [
    {"2bd03b9d", "8f091bc6"},
    {"35c19d1e", "e1825b00"},
    {"03e79e9b", "a2d218ec"},
    {"307090ca", "cebb0f35"},
    {"119d78de", "3f0781bc"},
]
CONTROL_HINTS = {
    "city": "Draw its arrows. With it left out, is any backdoor path open?",
    "alerts": "Predicting the outcome does not make a control good. What does it come after?",
    "flyer": "A node need not cause the outcome to matter. Follow the path back from it.",
    "phone": "It is on no path to the outcome but through the treatment. What variation is left "
    "once it is held fixed?",
    "points": "What is it made from, and what does holding it fixed do to that?",
    "contest": "Coming before the treatment does not make a control safe. Draw the hidden causes.",
    "household": "No bias either way. But what happens to the noise in the outcome?",
}


def controls_parts(term: str) -> list[Case]:
    seals = seals_for(term, "sort_the_controls", CONTROL_SEALS, CONTROL_TWISTS)
    names = list(CONTROL_HINTS)
    return [Case(key=(part, seals)) for part in (names[:2], names[2:5], names[5:])]


def judge_labels(answer: Any, key: tuple[list[str], set[str]]) -> None:
    names, seals = key
    labels = [as_word(word, LABELS) for word in as_fields(answer, names)]
    for name, label in zip(names, labels, strict=True):
        if seal(name, label) not in seals:
            as_first_set = any(seal(name, each) in seals & CONTROL_SEALS for each in LABELS)
            hint = CONTROL_HINTS[name] if as_first_set else "Which paths join it to each end?"
            raise Wrong(f"Look again at {name}. {hint}")


# 5. cheapest_controls


def shopping_examples() -> list[Case]:
    g = sketch(
        "habit > app > spend, habit > basket > spend, youth > app, youth > club, "
        "family > club, family > spend, app > alerts > spend"
    )
    wide = sketch("age > app > spend, age > car > spend, age > home > spend, age > kids > spend")
    prices = {"habit": 9, "basket": 4, "youth": 5, "family": 7, "alerts": 1}
    return [
        Case((g, "app", "spend", prices, []), 4),
        Case((g, "app", "spend", prices, ["club"]), 9),
        Case((g, "app", "spend", {"habit": 2, "alerts": 1}, ["club"]), "impossible"),
        Case((g, "app", "spend", prices, ["basket"]), 0),
        Case((wide, "app", "spend", {"age": 9, "car": 2, "home": 3, "kids": 2}, []), 7),
        Case((wide, "app", "spend", {"age": 6, "car": 2, "home": 3, "kids": 2}, []), 6),
    ]


def judge_shopping(
    answer: Any,
    best_price: Any,
    g: nx.DiGraph,
    treatment: str,
    outcome: str,
    prices: dict[str, int],
    filtered_on: list[str],
) -> None:
    if is_word(answer, "impossible"):
        if best_price != "impossible":
            raise Wrong("A valid set is on sale. A path can be blocked at more than one node.")
        return
    z = as_nodes(answer, g) - set(filtered_on)
    if unpriced := sorted(z - prices.keys()):
        raise Malformed(f"{unpriced[0]} is not on sale.")
    try:
        own.check_controls(g, treatment, outcome, z | set(filtered_on))
    except Wrong as hint:
        if not filtered_on:
            raise
        raise Wrong("The filter is a control whether you like it or not.", str(hint)) from None
    if sum(prices[name] for name in z) > best_price:
        raise Wrong(
            "Your set is valid, but another is cheaper. The fewest columns need not cost least, "
            "and a path that the filter blocks needs nothing more."
        )


# 6. fool_the_regression


def fooling_examples() -> list[Case]:
    return [
        Case(({"new": 700, "regular": 300}, {"new": 2.0, "regular": -2.0})),
        Case(({"city": 500, "town": 300, "farm": 200}, {"city": -3.0, "town": -1.0, "farm": 4.0})),
        Case(({"few": 100, "many": 900}, {"few": 3.0, "many": -1.0})),
        Case(({"a": 200, "b": 400, "c": 400}, {"a": 7.0, "b": -1.0, "c": -1.0})),
    ]


def judge_fooling(answer: Any, key: None, sizes: dict[str, int], effects: dict[str, float]) -> None:
    share = np.array([as_number(value) for value in as_fields(answer, list(sizes))])
    if (abs(share - 0.5) > 0.45 + 1e-9).any():
        raise Wrong("Keep every share between 0.05 and 0.95, so that overlap is not to blame.")
    size, effect = np.array([(sizes[name], effects[name]) for name in sizes]).T
    # The regression itself, on one row for each segment and arm, weighted by its customers.
    email = np.repeat([0, 1], len(size))
    x = np.column_stack([email, np.tile(np.eye(len(size)), (2, 1))])
    root = np.sqrt(np.concatenate([size * (1 - share), size * share]))
    coefficient = np.linalg.lstsq(x * root[:, None], email * np.tile(effect, 2) * root)[0][0]
    ate = size @ effect / size.sum()
    if coefficient * ate > -1e-9:
        raise Wrong(
            "A regression does not listen most to the segment with the most emails. Where does it "
            "find the most to compare?",
            f"The ATE is {ate:.2f} here, so the coefficient must be "
            f"{'negative' if ate > 0 else 'positive'}, and yours is {coefficient:.2f}.",
        )


# 7. effect_on_the_rest


def rest_case(strata: Strata, broken: str, blind: bool = False) -> Case:
    """A campaign in which the "forecast" or the "propensity" is wrong, or "neither".

    A wrong model that still tells the strata apart would do for stratifying, with no need of the
    other model. A `blind` one gives the first two strata the same number.
    """
    people = population(strata)
    propensity, forecast = (
        pl.col("email").mean().over("stratum"),
        pl.col("y1").mean().over("stratum"),
    )
    data = people.select(
        "email",
        orders="y",
        propensity=0.7 - propensity / 2 if broken == "propensity" else propensity,
        forecast=forecast / 2 + 1 if broken == "forecast" else forecast,
    )
    if blind:
        merged = people["stratum"].clip(lower_bound=1)
        data = data.with_columns(merged=merged).with_columns(pl.mean(broken).over("merged"))
        data = data.drop("merged")
    gain, emailed = (people["y1"] - people["y0"]).to_numpy(), people["email"].to_numpy() == 1
    return Case((data,), (gain[~emailed].mean(), gain[emailed].mean(), gain.mean(), broken))


def rest_examples() -> list[Case]:
    strata: Strata = [(80, 20, 2, 0.5), (30, 30, 4, 1.5), (10, 30, 7, 3)]
    uneven: Strata = [(70, 30, 1, 0.25), (25, 45, 5, 2), (15, 35, 6, -1)]
    return [
        *(rest_case(strata, broken) for broken in ("neither", "forecast", "propensity")),
        *(rest_case(uneven, broken, blind=True) for broken in ("forecast", "propensity")),
    ]


def judge_rest(answer: Any, key: tuple[float, float, float, str], data: pl.DataFrame) -> None:
    right, att, ate, broken = key
    hint = {
        "neither": "Both models are right here. The unemailed show their own Y(0); which of their "
        "potential outcomes do you have to fill in?",
        "forecast": "Here the forecast is wrong, and your estimate follows it. Its errors show "
        "among the emailed: how many unemailed customers does each of those stand for?",
        "propensity": "Here the propensity is wrong, and your estimate follows it. Let the weights "
        "carry only what the forecast gets wrong.",
    }[broken]
    slips = [
        (att, "That is the ATT. The question is about the customers who got no email."),
        (ate, "That is the ATE. The question is only about the customers who got no email."),
    ]
    check_number(answer, right, hint, slips)


# 8. value_of_targeting


def targeting_case(strata: Strata, predictions: list[float], cost: float) -> Case:
    """A randomised test, and a model's prediction for each stratum."""
    people = population(strata)
    predicted = np.array(predictions)[people["stratum"]]
    test = people.select("email", spend="y", predicted=predicted)
    gain, chosen = (people["y1"] - people["y0"]).to_numpy(), predicted > cost
    worth = [(chosen * (effect - cost)).mean() for effect in (gain, predicted)]
    return Case((test, cost), (*worth, chosen.mean()))


def targeting_examples() -> list[Case]:
    strata: Strata = [(90, 30, 20, 0.5), (60, 20, 35, 4), (30, 10, 50, 1), (60, 20, 30, 3)]
    uneven: Strata = [(20, 40, 15, 2), (35, 70, 40, -1.25), (10, 20, 25, 3)]
    return [
        *(targeting_case(strata, [-1, 3, 9, 1.5], cost) for cost in (2.0, 1.0)),
        targeting_case(uneven, [0.25, 4, 2], 0.5),
    ]


def judge_targeting(answer: Any, key: tuple[float, ...], test: pl.DataFrame, cost: float) -> None:
    right, promised, share = key
    slips = [
        (promised, "That is what the model promises. Let it choose, and let the experiment judge."),
        (right / share, "That is the gain for each customer chosen; spread it over all customers."),
        (right + cost * share, "Emails are not free."),
        (right - cost * (1 - share), "Only the customers who are chosen cost anything."),
    ]
    hint = "Among the customers whom the model would choose, what did the coin toss show?"
    check_number(answer, right, hint, slips)


EXERCISES = [
    Exercise("three_questions", 1, judge_questions, questions_examples),
    Exercise("split_the_gap", 2, judge_gap, gap_examples),
    Exercise("spend_under_plan", 2, judge_plan, plan_examples),
    Exercise(
        "sort_the_controls",
        3,
        judge_labels,
        puzzle=controls_parts,
        revisit="Revisit the kinds of good and bad control, in 15.3. Draw the whole graph, hidden "
        "causes too, before you label anything.",
    ),
    Exercise("cheapest_controls", 2, judge_shopping, shopping_examples),
    Exercise("fool_the_regression", 2, judge_fooling, fooling_examples),
    Exercise("effect_on_the_rest", 3, judge_rest, rest_examples),
    Exercise("value_of_targeting", 2, judge_targeting, targeting_examples),
    Exercise("report_to_the_board", 6, judge_writing, written=True),
    Exercise(
        "run_your_study", 3, own.judge_own_study, own.practice_studies, own=own.backwards_draft
    ),
]
