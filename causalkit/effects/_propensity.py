"""The propensity scores, e = P(arm | controls), by which overlap is judged.

They are a logit's, except where the data plainly contradict it. A logit can be wrong both ways:

- Its straight line runs on to 0 and 1 even where the true chance levels off at 0.9, and with many
  controls it splits the arms by luck. So if a flexible learner fits better, that has the last word
  on any row whose score is extreme.
- If exactly the rows with |z| > 1 are treated, it gives everyone the same score, and all looks
  well. So a decision tree looks for regions that are far more one-sided than the scores say.
"""

import numpy as np

from causalkit.effects._inputs import has_two_values
from causalkit.effects._learners import fit
from causalkit.effects._regression import logit
from causalkit.effects._sampling import assigned_separately, sample_of_each
from causalkit.effects._study import Study

RARE = 1 / 50  # of an arm's share of all rows; a row with less than that would stand for over 50
SAMPLE = 4_000  # rows of each arm: plenty to see a region that holds 3% of them
MOST_LEAVES = 32  # enough for a circle or a chessboard
ONE_SIDED = 1 / 5  # of an arm's share of all rows; a milder region would not be trimmed anyway
EVIDENCE = 8  # a log likelihood ratio, which the best of a tree's cuts seldom reaches by chance


def propensity_scores(study: Study) -> np.ndarray:
    """Each row's chance of being untreated, and of being treated. No estimator or seed changes it.

    >>> import polars as pl
    >>> from causalkit.effects._study import read_study
    >>> z = np.linspace(-2, 2, 128)
    >>> study = read_study(pl.DataFrame({"z": z, "t": abs(z) > 1, "y": z**2}), "t", "y", "z")
    >>> propensity_scores(study)[1, [0, 64]].round(1).tolist()
    [1.0, 0.0]
    """
    treated = _chance_of(study, study.arms[1] == 1)
    untreated = 1 - treated if len(study.arms) == 2 else _chance_of(study, study.arms[0] == 1)
    return np.array([untreated, treated])


def is_rare(in_arm: np.ndarray, e: np.ndarray) -> np.ndarray:
    """Which rows have next to no counterparts in an arm, going by their chances `e` of it."""
    return e < RARE * in_arm.mean(axis=-1, keepdims=True)


def regions(x: np.ndarray, t: np.ndarray, some: np.ndarray) -> np.ndarray:
    """Each row's leaf, numbered from 0, in a tree that is grown on `some` rows to predict t."""
    from sklearn.tree import DecisionTreeClassifier

    least_gain = EVIDENCE / np.log(2) / len(some)  # in bits a row, as the tree counts
    tree = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=MOST_LEAVES, ccp_alpha=least_gain, random_state=0
    )
    return np.unique(tree.fit(x[some], t[some]).apply(x), return_inverse=True)[1]


def _chance_of(study: Study, t: np.ndarray) -> np.ndarray:
    """Each row's chance of being in the arm that `t` marks."""
    x, counted = study.x, assigned_separately(study)
    plenty = sample_of_each(t, 25 * SAMPLE, counted)
    e = logit(t, x, np.bincount(plenty, minlength=study.n))[1]
    e = _at_share(e, t[plenty].mean(), t[counted].mean())
    some = sample_of_each(t, SAMPLE, counted)
    flexible = _at_share(fit(None, x[some], t[some])(x), t[some].mean(), t[counted].mean())
    gain = np.log(np.where(t, flexible, 1 - flexible) + 1e-12) - np.log(
        np.where(t, e, 1 - e) + 1e-12
    )
    if gain[counted].sum() + _optimism(counted.sum(), 1 + x.shape[1]) > 0:
        e = np.where(is_rare(t, e) | is_rare(~t, 1 - e), flexible, e)

    features = np.column_stack([x, flexible])  # the last finds regions that lie across columns
    region = regions(features, t, some)
    if len(some) < counted.sum():  # a sample blurs the edges, so add the rows that it misplaced
        misplaced = sample_of_each(2 * region + t, SAMPLE // 8, counted)
        region = regions(features, t, np.union1d(some, misplaced))
    return np.where(in_one_armed_level(study, t), t, _with_regions(e, t, region, counted))


def _at_share(e: np.ndarray, sampled: float, share: float) -> np.ndarray:
    """Chances fitted to a sample of the arms, at the true share treated (King and Zeng 2001)."""
    treated, untreated = e * share / sampled, (1 - e) * (1 - share) / (1 - sampled)
    return treated / (treated + untreated)


def _optimism(n: int, coefficients: int) -> float:
    """How much a logit's likelihood flatters it, by the corrected AIC (Hurvich and Tsai 1989)."""
    return coefficients * n / max(n - coefficients - 1, 1)


def _with_regions(
    e: np.ndarray, t: np.ndarray, region: np.ndarray, counted: np.ndarray
) -> np.ndarray:
    """The scores, with a one-sided region's own share treated wherever that contradicts them."""
    from scipy.special import rel_entr

    size, treated, expected = (np.bincount(region, counted * v) for v in (1, t, e))
    evidence = rel_entr(treated, expected) + rel_entr(size - treated, size - expected)
    # One made-up, average row keeps a lucky streak from passing for a certainty.
    share = ((treated + t.mean()) / (size + 1))[region]
    too_few = (share < ONE_SIDED * t.mean()) & (share < e)
    too_many = (1 - share < ONE_SIDED * (1 - t.mean())) & (share > e)
    return np.where((evidence[region] > EVIDENCE) & (too_few | too_many), share, e)


def in_one_armed_level(study: Study, t: np.ndarray) -> np.ndarray:
    """The rows with a label that the other arm never has. No model can find them counterparts."""
    alone = np.zeros(study.n, dtype=bool)
    for column in map(study.columns.__getitem__, study.controls):
        if column.levels or has_two_values(column.values):
            level = column.values if column.levels else 1 * (column.values > column.values.min())
            alone |= (np.bincount(level, t) * np.bincount(level, ~t) == 0)[level]
    return alone
