"""The default learner of the cross-fitted estimators. No lesson needs you to read it.

It is a Bayesian linear model on a dictionary of terms that is built to suit the data:

| File            | Job                                                                 |
| --------------- | ------------------------------------------------------------------- |
| `estimators.py` | The scikit-learn interface                                          |
| `scaling.py`    | Columns on one scale and in one order                               |
| `search.py`     | The stages of a fit: propose terms, weigh them, propose more        |
| `evidence.py`   | Which terms to keep and how far to shrink them                      |
| `model.py`      | Terms, a sum of them, and what such a sum leaves unexplained        |
| `smooth.py`     | Terms: lines, curves, products of pairs, radial bumps               |
| `boxes.py`      | Terms: steps and their products, as in a tree                       |
| `ridges.py`     | Terms: curves along a combination of columns                        |
"""

from causalkit.learner.estimators import AutoClassifier, AutoRegressor, one_thread

__all__ = ["AutoClassifier", "AutoRegressor", "one_thread"]
