"""The answers that the checks take for right are right, by a second method."""

from itertools import combinations, count

import networkx as nx
import numpy as np
import pytest

from causalkit.dags import d_separated, optimal_adjustment_set
from causalkit.data import simulate_dag
from causalkit.effects import g_formula, ipw, ols
from causalkit.validation import check_dseparation_implications
from instructor.checks import cases_for
from instructor.solutions import solutions, solved_sheet
from instructor.solutions.twists import TWISTS
from workbook.exercises import SHEETS, own_case
from workbook.exercises.answers import plain
from workbook.exercises.exercise import Outcome, fault_in
from workbook.exercises.terms import twists
from workbook.exercises.worlds import exact_data, sketch

EXERCISES = {exercise.name: exercise for day in SHEETS for exercise in SHEETS[day]}
DAY_OF = {exercise.name: day for day in SHEETS for exercise in SHEETS[day]}
STUDENTS = [f"s{1000 + number}" for number in range(25)]


def every_case(name):
    return EXERCISES[name].examples() + cases_for(DAY_OF[name], EXERCISES[name], "ada")


def slope(data, x, y, controls=()):
    design = np.column_stack([data[x], *(data[name] for name in controls), np.ones(data.height)])
    return np.linalg.lstsq(design, data[y].to_numpy())[0][0]


def passes(exercise, student, answer):
    cases = exercise.own(student, "")
    return [not fault_in(exercise, case, Outcome(plain(answer))) for case in cases]


def answer_with(name, twisted):
    """The solution of a puzzle in a term that makes just these twists."""
    terms = map(str, count()) if twisted else [""]
    term = next(term for term in terms if twists(term, name, len(TWISTS[name])) == twisted)
    namespace = {"__name__": "solutions", "print": lambda *values, **options: None}
    exec(solved_sheet(DAY_OF[name], term), namespace)
    return namespace[name]()


# Each story's weights from x to y, with the control m; and the weights that its twist changes.
STORIES = {
    "fee": ({"xm": -1, "my": -1}, {"my": 1}),
    "sun": ({"mx": 1, "my": -1}, {"my": 1}),
    "shelf": ({"xm": -1, "ym": 1}, {"xm": 1}),
    "servers": ({"xt": 1, "yt": 1, "tm": 1}, {"xt": -1}),
    "survey": ({"kx": 1, "ky": 1, "km": 1}, {"km": 1000}),
    "coupon": ({"xm": 1, "my": 1, "km": 1, "ky": 1}, {"ky": -1}),
}


@pytest.mark.parametrize("twisted", [False, True])
def test_the_predicted_slopes_are_what_a_simulation_finds(twisted):
    answer = answer_with("predict_slopes", list(range(len(STORIES))) if twisted else [])
    for story, (weights, changes) in STORIES.items():
        effects = {tuple(arrow): w for arrow, w in (weights | (changes if twisted else {})).items()}
        data = simulate_dag(nx.DiGraph(list(effects)), 50_000, seed=0, effects=effects)
        slopes = slope(data, "x", "y"), slope(data, "x", "y", ["m"])
        signs = ["zero" if abs(b) < 0.05 else "positive" if b > 0 else "negative" for b in slopes]
        assert list(answer[story]) == signs, story


@pytest.mark.parametrize("twisted", [False, True])
def test_the_labels_of_the_controls_are_what_a_regression_finds(twisted):
    g = sketch(
        "city > app > alerts > spend > points, city > spend, app > spend, thrift > flyer > app, "
        "thrift > spend, phone > app, student > app, student > contest, parent > contest, "
        "parent > spend, household > spend"
    )
    if twisted:
        g.add_edges_from([("phone", "spend"), ("household", "app")])
        g.remove_edges_from([("household", "spend"), ("city", "app"), ("thrift", "flyer")])
        g.remove_edge("parent", "contest")
    labels = answer_with("sort_the_controls", list(range(5)) if twisted else [])
    needed = {column for column in labels if labels[column] == "needed"}
    weights = dict.fromkeys(g.edges, 1.0)
    data = exact_data(list(nx.topological_sort(g)), weights, np.random.RandomState(0))
    base = ols(data, "app", "spend", sorted(needed))
    assert base.value == pytest.approx(2)
    for column, label in labels.items():
        fit = ols(data, "app", "spend", sorted(needed ^ {column}))
        if abs(fit.value - 2) > 0.01:
            assert label == ("needed" if column in needed else "harmful")
        else:
            assert label == ("sharpens" if fit.std_error < base.std_error else "blurs")


def test_reversible_arrows_are_those_that_keep_every_d_separation():
    def separations(g):
        return [
            d_separated(g, a, b, z)
            for a, b in combinations(sorted(g), 2)
            for size in range(len(g) - 1)
            for z in combinations(sorted(set(g) - {a, b}), size)
        ]

    for case in every_case("reversible_arrows"):
        [g], found = case.args, set()
        assert len(g) <= 7  # or a student who searches like this would run out of time
        for a, b in g.edges:
            turned = nx.DiGraph({*g.edges, (b, a)} - {(a, b)})
            if nx.is_directed_acyclic_graph(turned) and separations(turned) == separations(g):
                found.add((a, b))
        assert found == set(case.key)


def test_every_claim_from_parents_is_a_d_separation():
    for case in every_case("claims_from_parents"):
        assert case.key and all(d_separated(*case.args, *claim) for claim in case.key)


def test_the_hidden_arrow_flattens_the_slope():
    for case in every_case("hide_the_arrow"):
        weights, cause, effect = case.args
        weights = weights | {(cause, effect): case.key}
        order = list(nx.topological_sort(nx.DiGraph(list(weights))))
        data = exact_data(order, weights, np.random.RandomState(0))
        assert slope(data, cause, effect) == pytest.approx(0, abs=1e-9)


def test_the_default_test_of_a_graph_rules_on_the_drafts_as_the_linear_one_does():
    for case in every_case("judge_drafts"):
        drafts, data = case.args
        for name, draft in drafts.items():
            holds = all(r["implication_holds"] for r in check_dseparation_implications(data, draft))
            assert holds == (case.key[name] != "rejected")


@pytest.mark.parametrize("name", [n for n in DAY_OF if f"further_{n}" in solutions(DAY_OF[n])])
def test_the_grader_uses_inputs_that_the_student_has_not_seen(name):
    def seen(cases):
        return {repr([getattr(a, "edges", a) for a in case.args]) for case in cases}

    assert not seen(EXERCISES[name].examples()) & seen(cases_for(DAY_OF[name], EXERCISES[name], ""))


@pytest.mark.parametrize("name", [name for name in EXERCISES if EXERCISES[name].own])
def test_everyone_can_solve_their_own_case_and_nobody_elses(name):
    exercise, day = EXERCISES[name], DAY_OF[name]
    answers = [solutions(day)[exercise.name](*own_case(day, student)) for student in STUDENTS]
    for number, student in enumerate(STUDENTS):
        assert all(passes(exercise, student, answers[number]))
        assert not any(passes(exercise, student, answers[number - 1]))


def test_any_right_method_passes_the_own_study():
    exercise = EXERCISES["run_your_study"]
    for student in STUDENTS[:10]:
        draft, data = own_case("day15", student)
        answer = solutions("day15")[exercise.name](draft, data)
        draft.remove_edge(answer["backwards"], "coupon")
        draft.add_edge("coupon", answer["backwards"])
        for z in (
            answer["controls"],
            set(draft.predecessors("coupon")),
            optimal_adjustment_set(draft, "coupon", "spend"),
        ):
            for estimator in ols, g_formula, ipw:
                effect = estimator(data, "coupon", "spend", z).value
                assert all(passes(exercise, student, answer | {"controls": z, "effect": effect}))
