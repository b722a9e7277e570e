"""Estimators of causal effects, one idea a file."""

from causalkit.effects.estimate import Estimate
from causalkit.effects.positivity import OverlapError

__all__ = ["Estimate", "OverlapError"]
