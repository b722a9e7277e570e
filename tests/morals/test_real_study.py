from pytest import approx

from causalkit.dags import is_valid_adjustment, make_dag, minimal_adjustment_sets
from causalkit.data import load_customers, load_nhefs
from causalkit.effects import aipw, difference_in_means, g_formula, ipw, ols, overlap, sensitivity
from causalkit.validation import check_dseparation_implications

NHEFS = load_nhefs()
QUESTION = ("qsmk", "wt82_71")


def test_the_published_figures_are_matched(lesson):
    study = lesson.with_squares(NHEFS)
    assert difference_in_means(study, *QUESTION).value == approx(2.5406, abs=5e-5)
    found = [how(study, *QUESTION, lesson.CONTROLS).value for how in (ipw, ols, g_formula)]
    assert found == approx([3.4405, 3.4626, 3.4358], abs=5e-5)


def test_aipw_agrees_however_the_folds_fall(lesson, seed):
    assert aipw(NHEFS, *QUESTION, lesson.BASELINE, seed=seed).value == approx(3.44, abs=0.3)


def test_the_data_reject_the_claims_that_the_lesson_names(lesson):
    results = check_dseparation_implications(NHEFS, make_dag(lesson.ARROWS))
    rejected = {(r["u"], r["v"]) for r in results if r["implication_holds"] is False}
    assert rejected >= {("age", "smokeyrs"), ("sex", "wt71"), ("age", "death")}


def test_draft_and_repair_need_the_same_nine_controls_and_not_death(lesson):
    repaired = make_dag(lesson.ARROWS + lesson.REPAIRS, latent="background")
    for g in (make_dag(lesson.ARROWS), repaired):
        assert minimal_adjustment_sets(g, *QUESTION) == [set(lesson.BASELINE)]
        assert not is_valid_adjustment(g, *QUESTION, [*lesson.BASELINE, "death"])


def test_weighting_balances_every_control(lesson):
    balance = overlap(lesson.with_squares(NHEFS), "qsmk", adjust=lesson.CONTROLS).balance
    assert balance["after"].abs().max() < 0.1 < balance["before"].abs().max()


def test_thrice_the_benchmark_leaves_a_gain_but_a_biased_estimate_can_look_sturdier(lesson):
    study, age = lesson.with_squares(NHEFS), lesson.AGE_AND_HABIT
    smoking = sensitivity(study, *QUESTION, lesson.CONTROLS, benchmark=age, multiples=3)
    email = sensitivity(load_customers(), "email", "post_orders", ["is_loyalty", "pre_orders"])
    assert smoking.bounds[0].ci_low > 0
    assert email.robustness_value > smoking.robustness_value
