"""The default learner of the cross-fitted estimators. No lesson needs you to read it.

It is a Bayesian linear model on a dictionary of terms that is built to suit the data.

estimators.py   the scikit-learn interface
fitted.py       the same as plain functions, which the estimators of effects call
scaling.py      columns on one scale
search.py       the plan of a fit: which terms are proposed, and when
stage.py        one step of that plan: weigh some new terms beside those already kept
evidence.py     which terms to keep, and how far to shrink them
noise.py        less weight for noisy rows
model.py        terms, a sum of them, and what such a sum leaves unexplained
smooth.py       terms: lines, curves and products of pairs
bumps.py        terms: radial bumps in several columns
boxes.py        terms: steps and their products, as in a tree
ridges.py       terms: curves along a blend of columns
"""

from importlib import import_module

__all__ = ["AutoClassifier", "AutoRegressor"]


def __getattr__(name: str) -> type:
    """Importing scikit-learn takes longer than most fits, so it waits until it is asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("causalkit.learner.estimators"), name)
