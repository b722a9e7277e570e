"""Estimators of causal effects, one idea a file.

Each takes `(data, treatment, outcome, adjust)`: a polars or pandas frame, and column names. To read
the source, start with `g_formula.py` and `ipw.py`. `study.py` checks the input for all of them, and
`positivity.py` holds the rule by which they refuse a question that the data cannot answer.
"""

from causalkit.effects.aipw import aipw
from causalkit.effects.cate import dr_learner, r_learner, t_learner, t_learner_cate
from causalkit.effects.cate_model import CateModel
from causalkit.effects.difference_in_means import difference_in_means
from causalkit.effects.double_ml import double_ml
from causalkit.effects.estimate import Estimate
from causalkit.effects.g_formula import g_formula
from causalkit.effects.ipw import ipw
from causalkit.effects.ols import ols
from causalkit.effects.overlap import Overlap, overlap
from causalkit.effects.positivity import OverlapError
from causalkit.effects.sensitivity import Sensitivity, robustness_value, sensitivity
from causalkit.effects.two_stage_least_squares import IVEstimate, two_stage_least_squares

__all__ = [
    "CateModel",
    "Estimate",
    "IVEstimate",
    "Overlap",
    "OverlapError",
    "Sensitivity",
    "aipw",
    "difference_in_means",
    "double_ml",
    "dr_learner",
    "g_formula",
    "ipw",
    "ols",
    "overlap",
    "r_learner",
    "robustness_value",
    "sensitivity",
    "t_learner",
    "t_learner_cate",
    "two_stage_least_squares",
]
