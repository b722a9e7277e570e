import numpy as np
import pytest
from pytest import approx

from causalkit.data import load_customers, load_truth
from causalkit.effects import ols


@pytest.mark.parametrize(("team", "truth"), [("A", 2), ("B", 3), ("C", 3)])
def test_the_teams_have_one_distribution_and_different_effects(lesson, seed, team, truth):
    covariances = np.cov(lesson.team_data(team, seed=seed).to_numpy().T)
    assert covariances == approx(np.array([[1, 1, 3], [1, 2, 4], [3, 4, 11]]), rel=0.03)
    treated, untreated = (lesson.team_data(team, t, seed)["y"] for t in (1, 0))
    assert (treated - untreated).mean() == approx(truth)


def test_the_collider_flips_the_sign(lesson, seed):
    test = lesson.algorithm_test(seed)
    assert ols(test, "new", "satisfaction").value == approx(0.5, abs=0.05)
    assert ols(test, "new", "satisfaction", "complaints").ci_high < -0.5


@pytest.mark.parametrize(
    ("rule", "gap"),
    [("either counts", -0.39), ("each triples the chance", 0), ("it takes both", 0.55)],
)
def test_the_admission_rule_decides_how_smoking_looks(lesson, seed, rule, gap):
    town = lesson.town(lesson.ADMISSION[rule], seed)
    assert np.subtract(*lesson.virus_rates(town).row(0)) == approx(0, abs=0.01)
    assert np.subtract(*lesson.virus_rates(town.filter("admitted")).row(0)) == approx(gap, abs=0.03)


@pytest.mark.parametrize(
    ("world", "treatment", "outcome", "control", "without", "with_it"),
    [
        ("MEDIATED", "email", "orders", "visits", 0.7, 0.2),  # only the direct effect is left
        ("WITH_NEED", "email", "orders", "visits", 0.7, -0.3),  # and not even that
        ("M_SHAPE", "app", "spending", "reviews", 0.5, 0.3),
        ("WITH_BUZZ", "discount", "sales", "generosity", 1 + 1 / 6, 1 + 1 / 2),  # amplification
    ],
)
def test_a_bad_control_moves_away_from_the_truth(
    lesson, seed, world, treatment, outcome, control, without, with_it
):
    data = lesson.simulate(getattr(lesson, world), seed=seed)
    found = [ols(data, treatment, outcome, z).value for z in ([], [control])]
    assert found == approx([without, with_it], abs=0.04)


@pytest.mark.parametrize("after", ["post_revenue", "post_active_weeks"])
def test_a_descendant_of_the_outcome_shrinks_right_and_wrong_answers_alike(after):
    customers = load_customers().hstack(load_truth().select("mu0"))
    for z in (["is_loyalty", "pre_orders"], ["mu0"]):
        plain, held = (ols(customers, "email", "post_orders", c).value for c in (z, [*z, after]))
        assert abs(held) < 0.7 * plain


def test_harmless_controls_differ_only_in_precision(lesson):
    found = lesson.estimates_by_control(lesson.SHOP, seed=1)
    assert [estimates.mean() for estimates in found.values()] == approx([1] * 4, abs=0.03)
    most_precise_first = sorted(found, key=lambda control: found[control].std())
    assert most_precise_first == ["weather", "nothing", "tags", "generosity"]
