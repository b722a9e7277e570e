"""From a frame and column names to checked arrays. Every estimator starts here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from causalkit._columns import Column, Frame, complete_rows, read_columns
from causalkit._encoding import Encoding, constant_combinations, encode, is_constant
from causalkit._errors import InputError, Option
from causalkit._names import Label, Names, as_names, listing

NO_OUTCOME = "(no outcome)"  # for a question about the treatment alone; `y` then repeats `t`


@dataclass(frozen=True)
class Study:
    """A treatment `t`, an outcome `y` and controls `x`, as floats with one row for each unit.

    `t` and `y` are in the user's units. The columns of `x` have mean 0 and variance 1, and none
    is a linear combination of the others.
    """

    data: Frame
    treatment: str
    outcome: str
    t: np.ndarray
    y: np.ndarray
    x: np.ndarray
    encoding: Encoding  # `encoding.matrix(frame)` is `x` for new rows
    columns: dict[str, Column]  # everything that was read, before encoding
    rows: np.ndarray  # the position of each row in `data`
    smallest_arm: int  # the rows that the estimator needs in each arm
    notes: tuple[str, ...] = ()  # what was left out at the caller's request
    trimmed: bool = False

    @property
    def n(self) -> int:
        return len(self.t)

    @property
    def binary(self) -> bool:
        """Whether the treatment is 0 or 1 in every row."""
        return is_binary(self.t)

    @property
    def controls(self) -> list[str]:
        return list(self.encoding.levels)

    def categories(self) -> Iterator[np.ndarray]:
        """For each control that holds labels or just two numbers, each row's level from 0."""
        for column in map(self.columns.__getitem__, self.controls):
            if column.levels:
                yield column.values
            elif has_two_values(column.values):
                yield (column.values > column.values.min()).astype(int)

    def subset(self, keep: np.ndarray, note: str) -> "Study":
        """The study of a narrower population: the rows where `keep` is true."""
        columns = {name: replace(c, values=c.values[keep]) for name, c in self.columns.items()}
        narrower = replace(self, t=self.t[keep], y=self.y[keep], rows=self.rows[keep])
        return replace(narrower, columns=columns, notes=(*self.notes, note), trimmed=True).without()

    def without(self, names: Names = ()) -> "Study":
        """The same rows, encoded afresh without these controls."""
        kept = [name for name in self.controls if name not in as_names(names)]
        encoding, x = encode({name: self.columns[name] for name in kept}, self.n)
        return replace(self, x=x, encoding=encoding)


def read_study(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    treated: Label = None,
    drop_missing: bool = False,
    binary: bool = True,
    smallest_arm: int = 2,
    also: Names = (),
) -> Study:
    """Read and check the columns of one causal question.

    `treated` is the label of the treated arm, unless the treatment is 0/1 or boolean. With
    `binary=False` the treatment may be any number. `also` names more columns to put in `columns`.

    >>> import polars as pl
    >>> data = pl.DataFrame({"arm": list("abab"), "y": [1, 2, 3, 5], "z": [0, 0, 10, 10]})
    >>> study = read_study(data, "arm", "y", "z", treated="b")
    >>> study.t.tolist(), study.x.ravel().tolist()
    ([0.0, 1.0, 0.0, 1.0], [-1.0, -1.0, 1.0, 1.0])
    """
    roles = {"treatment": treatment} | ({} if outcome == NO_OUTCOME else {"outcome": outcome})
    controls = _check_roles(roles, adjust)
    names = [*roles.values(), *controls, *as_names(also)]
    columns = read_columns(data, names, drop_missing=drop_missing)
    t = _treatment(columns[treatment], treated, binary)
    y = _outcome(columns[outcome]) if "outcome" in roles else t
    _check_arms(treatment, t, smallest_arm)
    encoding, x = encode({name: columns[name] for name in controls}, len(t))
    rows, notes = np.arange(len(data)), tuple[str, ...]()
    if len(t) < len(data):
        rows = complete_rows(data, names)
        notes = (f"dropped {len(data) - len(t):,} of {len(data):,} rows for missing values",)
    study = Study(data, treatment, outcome, t, y, x, encoding, columns, rows, smallest_arm, notes)
    _check_controls(study)
    return study


def is_binary(values: np.ndarray) -> bool:
    return bool(np.all((values == 0) | (values == 1)))


def has_two_values(values: np.ndarray) -> bool:
    low, high = values.min(), values.max()
    return bool(low < high and np.all((values == low) | (values == high)))


def _check_roles(roles: dict[str, str], adjust: Names) -> list[str]:
    """The names of the controls, once it is clear that no column has two roles."""
    for role, name in roles.items():
        if not isinstance(name, str | int):
            raise ValueError(f"Give the {role} as one column name, not a {type(name).__name__}.")
    if roles["treatment"] == roles.get("outcome"):
        raise ValueError(f"{name!r} is both treatment and outcome; name two columns.")
    try:
        controls = sorted(as_names(adjust), key=str)
    except TypeError:  # a frame, or a list of sets
        raise ValueError(
            "`adjust` takes column names; from a list of adjustment sets, pick one as in sets[0]."
        ) from None
    for role, name in roles.items():
        if name in controls:
            raise ValueError(f"{name!r} is the {role}, so it cannot be a control; leave it out.")
    return controls


def _treatment(column: Column, treated: Label, binary: bool) -> np.ndarray:
    if is_constant(column.values):
        raise ValueError(
            f"The treatment {column.name!r} is the same in every row, so there is only one arm; "
            "use data with both treated and untreated rows."
        )
    if column.levels is None and treated is None and (not binary or is_binary(column.values)):
        return column.values
    labels = list(column.levels or np.unique(column.values).tolist())
    if len(labels) > 2:
        raise InputError(
            f"The treatment {column.name!r} has {len(labels):,} different values, not two",
            "keep two arms and name one with ",
            Option("treated"),
            ", or give a numeric dose to ols or double_ml.",
        )
    labels = [int(v) if isinstance(v, float) and v.is_integer() else v for v in labels]
    if treated is None and [_spelling(label) for label in labels] == ["0", "1"]:
        treated = 1
    matches = [_spelling(label) == _spelling(treated) for label in labels]
    if treated in labels:
        matches = [label == treated for label in labels]
    if treated is None or sum(matches) != 1:
        given = "" if treated is None else f", not {treated!r}"
        raise InputError(
            f"The treatment {column.name!r} holds {listing(labels)}{given}",
            "say which is the treated arm, with ",
            Option("treated", labels[0]),
            " or ",
            Option("treated", labels[1]),
            ".",
        )
    is_second = column.values == column.values.max()
    return (is_second == matches[1]).astype(float)


def _spelling(label: Label) -> str:
    """One spelling for 1, 1.0, True and "1", since a categorical column's labels come as text."""
    text = str(label).removesuffix(".0")
    return {"False": "0", "True": "1"}.get(text, text)


def _outcome(column: Column) -> np.ndarray:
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


def _check_arms(treatment: str, t: np.ndarray, smallest_arm: int) -> None:
    low, high = int(np.sum(t == t.min())), int(np.sum(t == t.max()))
    if low + high == len(t) and min(low, high) < smallest_arm:
        other_way = ", or use ols, g_formula or ipw" if min(low, high) >= 2 else ""
        raise InputError(
            f"The arms of {treatment!r} have {high:,} and {low:,} rows, and this method needs "
            f"{smallest_arm} in each",
            f"collect more{other_way}.",
        )


def _check_controls(study: Study) -> None:
    """Refuse controls that are too many for the rows, or restate the treatment or the outcome."""
    x, features = study.x, study.encoding.features
    if study.n < len(features) + 3:
        raise ValueError(
            f"{study.n:,} rows are too few to adjust for {listing(study.controls, most=3)}; "
            "use fewer controls or more rows."
        )
    t, y = ((v - v.mean()) / v.std() for v in (study.t, study.y))
    for combination in constant_combinations(np.column_stack([x, t])).T:
        names = sorted(
            {features[j].name for j in np.flatnonzero(abs(combination[:-1]) > 1e-5)}, key=str
        )
        raise ValueError(
            f"The treatment {study.treatment!r} can be read off {listing(names)}, which leaves no "
            "overlap to compare; take a copy of the treatment out of the controls."
        )
    for j in np.flatnonzero(abs(y @ x) / study.n > 1 - 1e-12):
        raise ValueError(
            f"The control {features[j].name!r} is a copy of the outcome {study.outcome!r}; leave "
            "it out."
        )
