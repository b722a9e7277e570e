"""Estimators of causal effects, one a file: its equation, then the same symbols in code.

Each takes `(data, treatment, outcome, adjust)`: a polars or pandas frame, and column names. To read
the source, start with `difference_in_means.py`, `g_formula.py` and `ipw.py`.

Every estimator takes the same road, and each stop on it is written once:

1. Study (`_study.py`): columns become checked arrays t, y and x.
2. Overlap (`_positivity.py`): a question that the data cannot answer is refused.
3. Models (`_regression.py`, `_crossfit.py`): least squares, the logit, and flexible learners.
4. Formula (the estimator's own file): each arm's mean, or a slope, and each row's influence on it.
5. Inference (`_inference.py`): the influence values become an `Estimate` with a 95% interval.
"""

from causalkit.effects._positivity import OverlapError
from causalkit.effects.aipw import aipw
from causalkit.effects.cate import cate
from causalkit.effects.cate_model import CateModel
from causalkit.effects.difference_in_means import difference_in_means
from causalkit.effects.double_ml import double_ml
from causalkit.effects.dr_learner import dr_learner
from causalkit.effects.estimate import Estimate
from causalkit.effects.evaluation import Evaluation
from causalkit.effects.g_formula import g_formula
from causalkit.effects.ipw import ipw
from causalkit.effects.ols import ols
from causalkit.effects.overlap import Overlap, overlap
from causalkit.effects.r_learner import r_learner
from causalkit.effects.sensitivity import Sensitivity, robustness_value, sensitivity
from causalkit.effects.t_learner import t_learner, t_learner_cate
from causalkit.effects.two_stage_least_squares import IVEstimate, two_stage_least_squares

__all__ = [
    "CateModel",
    "Estimate",
    "Evaluation",
    "IVEstimate",
    "Overlap",
    "OverlapError",
    "Sensitivity",
    "aipw",
    "cate",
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
