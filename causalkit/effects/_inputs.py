"""Each column in its role: the treatment's arms, the outcome, the weights and the clusters."""

import numpy as np

from causalkit._columns import Column
from causalkit._encoding import is_constant
from causalkit._errors import InputError, Option
from causalkit._names import Label, Names, as_names, listing

MOST_ARMS = 50  # a column with more values than this is a dose or an id


def is_binary(values: np.ndarray) -> bool:
    return bool(np.all((values == 0) | (values == 1)))


def has_two_values(values: np.ndarray) -> bool:
    low, high = values.min(), values.max()
    return bool(low < high and np.all((values == low) | (values == high)))


def check_roles(roles: dict[str, str], adjust: Names) -> list[str]:
    """The names of the controls, once it is clear that no column has two roles."""
    for role, name in roles.items():
        if not isinstance(name, str | int):
            raise ValueError(f"Give the {role} as one column name, not a {type(name).__name__}.")
        if (first := next(other for other in roles if roles[other] == name)) != role:
            raise ValueError(f"{name!r} is both {first} and {role}; name two columns.")
    try:
        controls = sorted(as_names(adjust), key=str)
    except TypeError:  # a frame, or a list of sets
        raise ValueError(
            "`adjust` takes column names; from a list of adjustment sets, pick one as in sets[0]."
        ) from None
    for role in ("treatment", "outcome"):
        if (name := roles.get(role, "")) in controls:
            raise ValueError(f"{name!r} is the {role}, so it cannot be a control; leave it out.")
    return controls


def read_treatment(
    column: Column, treated: Label, untreated: Label, dose_allowed: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The treatment as numbers, and a 0/1 row for each arm: untreated, treated, then any others.

    A dose with more than two values has no arms.
    """
    if is_constant(column.values):
        raise ValueError(
            f"The treatment {column.name!r} is the same in every row, so there is only one arm; "
            "use data with both treated and untreated rows."
        )
    t = column.values
    if column.levels is None and treated is None is untreated and (dose_allowed or is_binary(t)):
        return t, 1.0 * np.array([t == t.min(), t == t.max()])[: 2 * has_two_values(t)]
    values = np.unique(t)
    labels = list(column.levels or (int(v) if v.is_integer() else v for v in values.tolist()))
    if len(labels) > 2 and (None in (treated, untreated) or len(labels) > MOST_ARMS):
        raise InputError(
            f"The treatment {column.name!r} has {len(labels):,} different values, not two",
            f"of up to {MOST_ARMS} arms, name two with ",
            Option("treated"),
            " and ",
            Option("untreated"),
            ", or give a numeric dose to ols or double_ml.",
        )
    if treated is None is untreated and [_spelling(label) for label in labels] == ["0", "1"]:
        treated = 1
    if treated is None and untreated is not None:
        treated = labels[1 - _position(column, labels, untreated, "untreated")]
    second = _position(column, labels, treated, "treated")
    first = 1 - second if untreated is None else _position(column, labels, untreated, "untreated")
    if first == second:
        raise ValueError(f"{treated!r} is both the treated and the untreated arm; name two arms.")
    order = list(dict.fromkeys([first, second, *range(len(labels))]))
    arms = 1.0 * (values[order, None] == t)
    return arms[1], arms


def _position(column: Column, labels: list, wanted: Label, arm: str) -> int:
    """Which of the labels the caller means."""
    if wanted in labels:
        return labels.index(wanted)
    matches = [k for k, label in enumerate(labels) if _spelling(label) == _spelling(wanted)]
    if wanted is None or len(matches) != 1:
        given = "" if wanted is None else f", not {wanted!r}"
        raise InputError(
            f"The treatment {column.name!r} holds {listing(labels)}{given}",
            f"say which is the {arm} arm, as with ",
            Option(arm, labels[0]),
            " or ",
            Option(arm, labels[1]),
            ".",
        )
    return matches[0]


def _spelling(label: Label) -> str:
    """One spelling for 1, 1.0, True and "1", since a categorical column's labels come as text."""
    text = str(label).removesuffix(".0")
    return {"False": "0", "True": "1"}.get(text, text)


def read_outcome(column: Column) -> np.ndarray:
    """The outcome as numbers. True and false are 1 and 0."""
    if column.levels and not isinstance(column.levels[0], bool):
        raise ValueError(
            f"The outcome {column.name!r} holds labels such as {column.levels[0]!r}; turn it into "
            "numbers, or into true and false."
        )
    if is_constant(column.values):
        raise ValueError(
            f"The outcome {column.name!r} is the same in every row; choose one that varies."
        )
    return column.values.astype(float, copy=False)


def read_weights(column: Column) -> np.ndarray:
    """Sampling weights with a mean of 1, so that their scale does not matter."""
    if column.levels or column.values.min() < 0 or not column.values.any():
        raise ValueError(
            f"The weights {column.name!r} must be numbers, none negative and not all zero; check "
            "the column for a code that stands for a missing value."
        )
    relative = column.values / column.values.max()
    return relative / relative[relative > 0].mean()


def numbered(labels: np.ndarray) -> np.ndarray:
    """Each label as a number from 0, in order of appearance, so that its spelling cannot matter.

    >>> numbered(np.array([7, 3, 7, 5]))
    array([0, 1, 0, 2])
    """
    _, first, position = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[position]
