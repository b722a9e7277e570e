import numpy as np
import pytest
from pytest import approx

from causalkit.effects import OverlapError, dr_learner, r_learner, t_learner, t_learner_cate

CONSTANT = (3, 3, 3, 3)


def test_the_t_learner_ranks_the_segments_and_invents_differences_within_them(lesson, seed):
    users = lesson.delivery_offer(seed=seed)
    mu0, mu1 = lesson.two_models(*lesson.as_arrays(users))
    segments = {name: (mu1 - mu0)[users["user_segment"] == name] for name in lesson.SEGMENTS}
    ranking = sorted(segments, key=lambda name: -segments[name].mean())
    assert ranking == ["casual", "new", "regular", "power"]
    assert min(predicted.std() for predicted in segments.values()) > 2


def test_the_t_learner_extrapolates_where_nobody_was_treated(lesson, seed):
    users = lesson.delivery_offer(CONSTANT, offered_from=8, seed=seed)
    predicted = t_learner_cate(*lesson.as_arrays(users))
    assert predicted[users["distance"] < 2].mean() > 6
    assert predicted[users["distance"] > 8].mean() == approx(3, abs=1)


@pytest.mark.parametrize("effects", [(4, 6, 2, 0), CONSTANT])
def test_modelling_the_effect_beats_two_models_with_the_same_learner(lesson, effects):
    samples = [lesson.delivery_offer(effects, seed=seed) for seed in (1, 2, 3)]

    def error(learn):
        fits = (learn(users, "offer", "spend", lesson.FEATURES).effects for users in samples)
        return np.mean(list(map(lesson.rmse, fits, samples)))

    assert max(error(dr_learner), error(r_learner)) < error(t_learner) < 1.5


@pytest.mark.parametrize("learn", [dr_learner, r_learner])
def test_no_learner_repairs_missing_overlap(lesson, learn):
    users = lesson.delivery_offer(CONSTANT, offered_from=8, seed=1)
    with pytest.raises(OverlapError):
        learn(users, "offer", "spend", lesson.FEATURES)


def test_scores_give_honest_intervals_and_predictions_do_not(lesson):
    covered = lesson.coverage(range(100, 150))
    assert covered["score"] == approx(0.95, abs=0.04)
    assert covered["predicted"] < 0.2
