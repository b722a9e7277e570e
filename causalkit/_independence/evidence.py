"""What a test of independence takes, and what it gives back."""

from causalkit._columns import Column

Claim = tuple[str, str, frozenset[str]]  # u is independent of v, given the set

# The p-value, the strength and ""; or None, None and what stood in the way of a test.
# A plain tuple, because a large graph has half a million of them.
Evidence = tuple[float | None, float | None, str]

TOO_FEW_ROWS: Evidence = (None, None, "there are too few rows")


def nothing_left_of(column: Column) -> Evidence:
    """No test is possible, because the column does not vary once the conditioning set is fixed."""
    constant = column.values.min() == column.values.max()
    reason = "is constant" if constant else "is determined by the conditioning set"
    return None, None, f"{column.name!r} {reason}"
