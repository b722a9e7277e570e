import numpy as np
from pytest import approx

from causalkit.effects import difference_in_means, ols, two_stage_least_squares


def late(customers):
    return two_stage_least_squares(customers, "app", "spend", instrument="invited")


def test_the_instrument_finds_the_compliers_effect_and_not_the_ate(lesson, seed):
    customers = lesson.invitation(seed)
    assert difference_in_means(customers, "app", "spend").value > max(lesson.EFFECTS)
    assert late(customers).value == approx(2, abs=0.3)
    assert late(customers).ci_low > customers["effect"].mean()


def test_two_stage_least_squares_is_the_wald_ratio(lesson, seed):
    customers = lesson.invitation(seed)
    top, bottom = (difference_in_means(customers, "invited", y).value for y in ("spend", "app"))
    assert late(customers).value == approx(top / bottom)


def test_a_weak_instrument_is_wild_and_biased_and_its_interval_admits_it(lesson):
    strong, weak = (lesson.many_studies(share, range(1000, 1200)) for share in (0.3, 0.02))
    strong_values, weak_values = ([one.value for one in found] for found in (strong, weak))
    assert np.median(strong_values) == approx(2, abs=0.15)
    assert np.median(weak_values) > 2.5
    assert np.std(weak_values) > 10 * np.std(strong_values)
    assert np.median([one.first_stage_f for one in weak]) < 10
    assert np.mean([one.ci_low <= 2 <= one.ci_high for one in weak]) > 0.9


def test_broken_exclusion_biases_the_estimate_and_leaves_the_f_alone(lesson, seed):
    sound, leaky = late(lesson.invitation(seed)), late(lesson.invitation(seed, reminder=0.3))
    assert leaky.value - sound.value == approx(1, abs=0.06)
    assert leaky.first_stage_f == approx(sound.first_stage_f)


def test_cards_estimate_is_matched_and_its_interval_holds_the_ols_one(lesson):
    question = (lesson.college_study(), "educ", "lwage", lesson.CONTROLS)
    found = two_stage_least_squares(*question, instrument="nearc4")
    assert found.value == approx(0.124164, abs=5e-7)
    assert found.first_stage_f == approx(15.77, abs=5e-3)
    assert found.ci_low < ols(*question).value < found.value


def test_with_age_in_place_of_experience_cards_interval_reaches_zero(lesson):
    men = lesson.college_study()
    found = two_stage_least_squares(men, "educ", "lwage", lesson.WITH_AGE, instrument="nearc4")
    assert found.ci_low < 0 < found.value < 0.124
    assert found.first_stage_f == approx(10, abs=0.5)
