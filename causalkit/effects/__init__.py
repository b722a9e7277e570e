"""Estimators of causal effects, one idea a file.

Each takes `(data, treatment, outcome, adjust)`: a polars or pandas frame, and column names. To read
the source, start with `g_formula.py` and `ipw.py`. `study.py` checks the input for all of them, and
`positivity.py` holds the rule by which they refuse a question that the data cannot answer.
"""

from causalkit.effects.difference_in_means import difference_in_means
from causalkit.effects.estimate import Estimate
from causalkit.effects.g_formula import g_formula
from causalkit.effects.ipw import ipw
from causalkit.effects.ols import ols
from causalkit.effects.overlap import Overlap, overlap
from causalkit.effects.positivity import OverlapError
from causalkit.effects.sensitivity import Sensitivity, robustness_value, sensitivity
from causalkit.effects.two_stage_least_squares import IVEstimate, two_stage_least_squares

__all__ = [
    "Estimate",
    "IVEstimate",
    "Overlap",
    "OverlapError",
    "Sensitivity",
    "difference_in_means",
    "g_formula",
    "ipw",
    "ols",
    "overlap",
    "robustness_value",
    "sensitivity",
    "two_stage_least_squares",
]
