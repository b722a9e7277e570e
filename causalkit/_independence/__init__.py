"""Tests of the claim "u is independent of v, given a set", many claims at a time."""

from causalkit._independence.flexible import flexible_tests
from causalkit._independence.linear import linear_tests

__all__ = ["flexible_tests", "linear_tests"]
