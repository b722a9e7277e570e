import pytest
from pytest import approx


def fresh(seed):
    return range(1000 * seed, 1000 * seed + 100)


@pytest.mark.parametrize(("spillover", "tate"), [(-1.5, 0.5), (1, 3)])
def test_an_ab_test_finds_the_direct_effect_and_clusters_the_total(lesson, seed, spillover, tate):
    by_customer, by_town = (
        lesson.experiments(design, fresh(seed), spillover=spillover)
        for design in (lesson.coin_per_customer, lesson.coin_per_town)
    )
    assert lesson.true_tate(spillover) == approx(tate)
    assert by_customer.mean() == approx(2, abs=0.04)
    assert by_town.mean() == approx(tate, abs=0.04)
    assert by_town.std() > 2 * by_customer.std()


def test_only_an_interval_from_towns_covers_the_truth(lesson):
    covered = lesson.coverage(range(1000, 1200))
    assert covered["a row per town"] == approx(0.95, abs=0.04)
    assert covered["a row per customer"] < 0.7


def test_what_leaks_between_clusters_is_missed(lesson, seed):
    found = lesson.experiments(lesson.coin_per_town, fresh(seed), leak=0.6)
    assert lesson.true_tate(leak=0.6) == approx(0.5)
    assert found.mean() == approx(0.5 + 0.6 * 1.5, abs=0.05)


def test_the_effect_depends_on_the_mix_of_hidden_versions(lesson, seed):
    found = [lesson.two_versions(share, seed).value for share in (0.9, 0.2)]
    assert found == approx([3.7, 1.6], abs=0.1)
