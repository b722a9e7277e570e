"""Tests of the claim "u is independent of v, given a set z", many claims at a time.

partial_correlation.py   the linear method
covariance_measure.py    the flexible method: its statistic, and a first look at every claim
spline_regression.py     the regression on z that the first look uses
second_look.py           whether what the first look found was only a poor fit
"""

from typing import NamedTuple

from causalkit._columns import Column
from causalkit._encoding import is_constant

Claim = tuple[str, str, frozenset[str]]  # u, v and z


class Evidence(NamedTuple):
    """What a test found. It is a tuple because a large graph has half a million claims."""

    p_value: float | None = None
    strength: float | None = None
    obstacle: str = ""  # why there is no p-value
    inconclusive: bool = False  # a second look could not rule out what the first one found


TOO_FEW_ROWS = Evidence(obstacle="there are too few rows")


def nothing_left_of(column: Column) -> Evidence:
    """No test is possible, because the column does not vary once z is fixed."""
    reason = "constant" if is_constant(column.values) else "determined by the conditioning set"
    return Evidence(obstacle=f"{column.name!r} is {reason}")
