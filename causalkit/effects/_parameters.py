"""What the estimators' parameters mean, written once and shown by each estimator's `help()`."""

from collections.abc import Callable
from inspect import cleandoc, signature
from textwrap import fill
from typing import TypeVar

Function = TypeVar("Function", bound=Callable)

MEANINGS = {
    "data": "A polars or pandas frame, with one row for each unit.",
    "treatment": "The name of the treatment's column.",
    "outcome": "The name of the outcome's column, which holds numbers, or true and false.",
    "adjust": "The names of the controls: a valid adjustment set. Text, categorical and boolean "
    "columns are categories.",
    "estimand": '"ATE" for the average effect over all rows, or "ATT" for that over the treated.',
    "trim": "Keep only the rows with a propensity score from `trim` to `1 - trim`, such as 0.05. "
    "The estimate is then about those rows.",
    "treated": "The label of the treated arm. It is not needed if the column is 0/1 or boolean.",
    "untreated": "The label of the arm to compare it with. It is needed only if there are more "
    "than two. The ATE is then over all rows, so that contrasts can be compared.",
    "cluster": "The name of a column of groups whose rows are not independent, such as schools. "
    "The interval allows for them, and folds keep each one together.",
    "weights": "The name of a column of sampling weights. Their scale does not matter.",
    "scale": '"difference" for the treated mean less the untreated one, or "ratio" for their '
    "ratio, such as a risk ratio.",
    "drop_missing": "Whether to leave out rows with a missing or infinite value in a column that "
    "is used. Otherwise such a value is an error.",
    "learner": "A scikit-learn learner to predict the outcome. The default needs no tuning.",
    "treatment_learner": "A scikit-learn learner to predict the treatment.",
    "effect_learner": "A scikit-learn regressor to predict the effect.",
    "seed": "Decides which rows go in which fold, and seeds any learner that has no seed.",
    "instrument": "The name of the instrument's column: a number, or a category with two levels.",
    "benchmark": "One control, or several to take together, to compare a hidden confounder with.",
    "multiples": "How many times as strong as the benchmark the hidden confounder may be.",
    "alpha": "The level at which the coefficient counts as significant.",
}


def with_parameters(function: Function) -> Function:
    """Add a "Parameters" section to the function's docstring. The function itself is unchanged."""
    entries = [
        f"{name}\n{fill(MEANINGS[name], 92, initial_indent='    ', subsequent_indent='    ')}"
        for name in signature(function).parameters
    ]
    heading = "\nParameters\n----------"
    function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), heading, *entries])
    return function
