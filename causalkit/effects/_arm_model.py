"""The regression that `g_formula` fits to one arm, and how its errors reach an average."""

from dataclasses import dataclass

import numpy as np

from causalkit._encoding import independent_columns
from causalkit._errors import InputError
from causalkit.effects._inference import Statistic, average
from causalkit.effects._inputs import is_binary
from causalkit.effects._regression import Fit, combination, least_squares, logit, with_constant
from causalkit.effects._sampling import terms_between_clusters, treated_by_cluster
from causalkit.effects._study import Study

EVENTS_PER_TERM = 5  # with fewer, a logit can split an arm's outcomes by luck


@dataclass(frozen=True)
class ArmModel:
    """A regression of y on x that was fitted to one arm, with its prediction for every row."""

    study: Study
    predicted: np.ndarray
    x: np.ndarray
    line: Fit
    steepness: np.ndarray  # how fast a prediction rises with the line: 1, except in a logit

    def mean(self, among: np.ndarray) -> Statistic:
        """The mean prediction `among` the rows that are marked 1.

        Chance enters it twice: through which rows are averaged, and through the fitted line.
        """
        study = self.study
        by_line_only = np.zeros(study.n)  # a row's outcome counts only by how it moves the line
        of_rows = average(study, self.predicted * among, among, outcome_weights=by_line_only)
        shares = study.weights * among / (study.weights @ among)
        of_line = combination(study, self.line, (shares * self.steepness) @ with_constant(self.x))
        influence = of_rows.influence + of_line.influence
        return Statistic(of_rows.value, influence, of_line.outcome_weights / self.steepness)


def regress_in_arm(study: Study, in_arm: np.ndarray) -> ArmModel:
    """Regress y on x in the rows that are marked 1, by a logit if y is true or false."""
    _check_enough(study, in_arm == 1)
    y, weights = study.y, study.weights * in_arm  # the other rows get a weight of zero
    x, offset = _what_the_arm_can_learn(study, in_arm == 1)
    if is_binary(y) and min(in_arm @ y, in_arm @ (1 - y)) >= EVENTS_PER_TERM * (1 + x.shape[1]):
        chance = logit(y == 1, x, weights)[1]
        steepness = chance * (1 - chance) + 1e-12
        # Near its solution, a logit errs as this weighted line does.
        line = least_squares((y - chance) / steepness, x, weights * steepness)
        return ArmModel(study, chance, x, line, steepness)
    line = least_squares(y - offset, x, weights)
    return ArmModel(study, line.fittedvalues + offset, x, line, np.ones(study.n))


def _check_enough(study: Study, rows: np.ndarray) -> None:
    """A line through every row or cluster of an arm would leave no way to tell its error."""
    counts = {"rows": (rows.sum(), 1 + study.x.shape[1])}
    if treated_by_cluster(study):
        clusters = np.count_nonzero(study.by_cluster(rows))
        counts["clusters"] = (clusters, 1 + terms_between_clusters(study))
    for units, (size, terms) in counts.items():
        if size <= terms:
            raise InputError(
                f"The {'treated' if study.t[rows][0] else 'untreated'} arm of {study.treatment!r} "
                f"has only {size:,} {units} for a line with {terms:,} terms",
                "use fewer controls, or ols.",
            )


def _what_the_arm_can_learn(study: Study, in_arm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The controls that vary within the arm, and an offset for the rest. Usually that is x and 0.

    An arm cannot learn about a rare label that it lacks. Such a column keeps its coefficient from
    a regression on both arms, which gives those few rows the common effect.
    """
    x = study.x
    varies = independent_columns(x[in_arm] - x[in_arm].mean(axis=0))
    if varies.all():
        return x, np.zeros(study.n)
    on_both_arms = least_squares(study.y, np.column_stack([x, study.arms[1:].T]), study.weights)
    return x[:, varies], x[:, ~varies] @ on_both_arms.params[1 : 1 + len(varies)][~varies]
