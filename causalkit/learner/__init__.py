"""The default learner of the cross-fitted estimators. No lesson needs you to read it.

It is a Bayesian linear model on basis functions ("terms") that are chosen to suit the data.
Use it through `AutoRegressor` and `AutoClassifier`. To read it, take the files in this order:

estimators.py   the scikit-learn interface
scaling.py      puts the columns on one scale
model.py        a term, a model as a sum of terms, and a model's residuals
evidence.py     decides which terms to keep and how far to shrink them
search.py       proposes terms in stages, and returns the best model
averaging.py    for `thorough=True`: weights noisy rows down and averages many models

These propose the terms:

smooth.py       lines, splines (on the basis in splines.py) and products of two columns
radial.py       radial basis functions of several columns
rules.py        products of steps, like the leaves of a tree
projection.py   splines of a weighted sum of columns
"""

from causalkit.learner.estimators import AutoClassifier, AutoRegressor

__all__ = ["AutoClassifier", "AutoRegressor"]
