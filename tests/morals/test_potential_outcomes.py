import numpy as np
from pytest import approx

from causalkit.data import load_customers, load_truth
from causalkit.effects import difference_in_means

TRUTH = load_truth()
T, Y0, Y1, TAU = (TRUTH[column].to_numpy() for column in ["treated", "y0", "y1", "tau"])


def test_marketings_gap_is_the_att_plus_selection_bias(lesson):
    untreated, stone, treated = lesson.three_averages(T, Y0, Y1)
    naive = difference_in_means(load_customers(), "email", "post_orders").value
    assert treated - untreated == approx(naive)
    assert treated - stone == approx(TAU[T == 1].mean())
    assert (naive, treated - stone, stone - untreated) == approx((1.711, 0.443, 1.268), abs=5e-4)


def test_a_coin_is_right_on_average(lesson, seed):
    assert lesson.rerun(T.mean(), TRUTH, seed).mean() == approx(TAU.mean(), abs=0.01)


def test_marketings_rule_is_wrong_every_time(lesson, seed):
    chance = 1 / (1 + np.exp(-TRUTH["score"].to_numpy()))
    assert lesson.rerun(chance, TRUTH, seed).min() > 1


def test_a_win_back_campaign_helps_and_looks_harmful(lesson):
    win_back = (load_customers()["pre_orders"] == 0).to_numpy()
    untreated, stone, treated = lesson.three_averages(win_back, Y0, Y1)
    assert stone < treated < untreated
