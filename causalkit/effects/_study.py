"""From a frame and column names to checked arrays. Every estimator starts here."""

from dataclasses import dataclass, replace

import numpy as np

from causalkit._columns import Column, Frame, complete_rows, read_columns
from causalkit._encoding import Encoding, check_size, constant_combinations, encode, is_constant
from causalkit._errors import InputError
from causalkit._names import Label, Names, as_names, listing
from causalkit.effects import _inputs

NO_OUTCOME = "(no outcome)"  # for a question about the treatment alone; `y` then repeats `t`
MOST_DUMMIES = 300  # a regression on more takes seconds, so such a category is absorbed instead


@dataclass(frozen=True)
class Study:
    """A treatment `t`, an outcome `y` and controls `x`, as floats with one row for each unit.

    `t` and `y` are in the user's units. The columns of `x` have mean 0 and variance 1, and none
    is a linear combination of the others.
    """

    data: Frame
    treatment: str
    outcome: str
    controls: list[str]
    columns: dict[str, Column]  # everything that was read, before encoding
    rows: np.ndarray  # the position of each row in `data`
    t: np.ndarray  # 1 in the treated arm and 0 in any other; or a dose
    arms: np.ndarray  # arms[0] marks the untreated, arms[1] the treated, and so on; a dose has none
    y: np.ndarray
    x: np.ndarray
    encoding: Encoding  # `encoding.matrix(frame)` is `x` for new rows
    absorbed: str | None  # a category that has too many levels to be in `x`; see `within`
    weights: np.ndarray  # sampling weights, which are 1 unless the caller gave some
    clusters: np.ndarray | None  # each row's cluster, numbered from 0
    smallest_arm: int  # the rows that the estimator needs in each arm
    notes: tuple[str, ...] = ()  # what was done at the caller's request
    trimmed: bool = False

    @property
    def n(self) -> int:
        return len(self.t)

    @property
    def binary(self) -> bool:
        """Whether the treatment is 0 or 1 in every row."""
        return _inputs.is_binary(self.t)

    @property
    def arm(self) -> np.ndarray:
        """Each row's arm, as its position in `arms`. It is 0 throughout for a dose."""
        return (np.arange(len(self.arms)) @ self.arms).astype(int)

    @property
    def compared(self) -> np.ndarray:
        """Which rows are in one of the two arms that are compared: all, unless there are others."""
        return self.arms[2:].sum(axis=0) == 0

    def by_cluster(self, values: np.ndarray) -> np.ndarray:
        """The total of the values in each cluster. Without clusters, each row is its own."""
        return values if self.clusters is None else np.bincount(self.clusters, values)

    def within(self, values: np.ndarray) -> np.ndarray:
        """The values less their mean in each level of the absorbed category, if there is one.

        A regression on these gives the slopes that a dummy for each level would.
        """
        if self.absorbed is None:
            return values
        level = self.columns[self.absorbed].values
        return values - np.bincount(level, self.weights * values)[level] / self.level_weight

    @property
    def level_weight(self) -> np.ndarray | float:
        """For each row, the total weight in its level of the absorbed category, or else in all."""
        if self.absorbed is None:
            return self.weights.sum()
        level = self.columns[self.absorbed].values
        return np.bincount(level, self.weights)[level]

    def subset(self, keep: np.ndarray, note: str) -> "Study":
        """The study of the rows where `keep` is true."""
        return replace(
            self,
            columns={name: replace(c, values=c.values[keep]) for name, c in self.columns.items()},
            rows=self.rows[keep],
            t=self.t[keep],
            arms=self.arms[:, keep][(np.arange(len(self.arms)) < 2) | self.arms[:, keep].any(1)],
            y=self.y[keep],
            weights=self.weights[keep],
            clusters=None if self.clusters is None else _inputs.numbered(self.clusters[keep]),
            notes=(*self.notes, note),
        ).adjusting_for(self.controls)

    def adjusting_for(self, controls: list[str], absorb: bool = True) -> "Study":
        """The same rows with these controls."""
        encoding, x, absorbed = _encoded(self.columns, controls, self.n, absorb)
        return replace(self, controls=controls, x=x, encoding=encoding, absorbed=absorbed)

    def with_all_dummies(self) -> "Study":
        """The same study, with a dummy in `x` for every level. Only a huge category lacks them."""
        return self if self.absorbed is None else self.adjusting_for(self.controls, absorb=False)


def read_study(
    data: Frame,
    treatment: str,
    outcome: str,
    adjust: Names = (),
    *,
    treated: Label = None,
    untreated: Label = None,
    cluster: str | None = None,
    weights: str | None = None,
    drop_missing: bool = False,
    dose_allowed: bool = False,
    smallest_arm: int = 2,
    also: Names = (),
) -> Study:
    """Read and check the columns of one causal question, as an estimator was given it.

    With `dose_allowed` the treatment may be any number. `also` names more columns to read.

    >>> import polars as pl
    >>> data = pl.DataFrame({"arm": list("abab"), "y": [1, 2, 3, 5], "z": [0, 0, 10, 10]})
    >>> study = read_study(data, "arm", "y", "z", treated="b")
    >>> study.t.tolist(), study.x.ravel().tolist()
    ([0.0, 1.0, 0.0, 1.0], [-1.0, -1.0, 1.0, 1.0])
    """
    roles = {"treatment": treatment} | ({} if outcome == NO_OUTCOME else {"outcome": outcome})
    roles |= {
        k: name for k, name in [("cluster", cluster), ("weights", weights)] if name is not None
    }
    controls = _inputs.check_roles(roles, adjust)
    names = [*roles.values(), *controls, *as_names(also)]
    columns = read_columns(data, names, drop_missing=drop_missing)
    t, arms = _inputs.read_treatment(columns[treatment], treated, untreated, dose_allowed)
    n = len(t)
    encoding, x, absorbed = _encoded(columns, controls, n, absorb=True)
    dropped = f"dropped {len(data) - n:,} of {len(data):,} rows for missing values"
    study = Study(
        data=data,
        treatment=treatment,
        outcome=outcome,
        controls=controls,
        columns=columns,
        rows=complete_rows(data, names) if n < len(data) else np.arange(n),
        t=t,
        arms=arms,
        y=_inputs.read_outcome(columns[outcome]) if "outcome" in roles else t,
        x=x,
        encoding=encoding,
        absorbed=absorbed,
        weights=np.ones(n) if weights is None else _inputs.read_weights(columns[weights]),
        clusters=None if cluster is None else _inputs.numbered(columns[cluster].values),
        smallest_arm=smallest_arm,
        notes=(dropped,) if n < len(data) else (),
    )
    if zeros := np.sum(study.weights == 0):
        study = study.subset(study.weights > 0, f"left out {zeros:,} rows with a weight of zero")
    check_arms(study)
    _check_controls(study)
    return study


def _encoded(
    columns: dict[str, Column], controls: list[str], n: int, absorb: bool
) -> tuple[Encoding, np.ndarray, str | None]:
    """The controls as a matrix, and the name of the widest category if that is left out of it."""
    widths = check_size({name: columns[name] for name in controls}, n)
    wide = [name for name in controls if absorb and widths[name] > MOST_DUMMIES]
    absorbed = max(wide, key=widths.__getitem__, default=None)
    return *encode({name: columns[name] for name in controls if name != absorbed}, n), absorbed


def check_arms(study: Study) -> None:
    """Refuse rows that are too few or too alike, as they may be once some have been left out."""
    if is_constant(study.t) or is_constant(study.y):
        raise InputError(
            f"{study.treatment!r} or {study.outcome!r} is the same in every row that is left",
            "leave out fewer rows.",
        )
    sizes = [int(arm.sum()) for arm in study.arms[:2]]
    if sizes and min(sizes) < study.smallest_arm:
        raise InputError(
            f"The arms of {study.treatment!r} have {sizes[1]:,} and {sizes[0]:,} rows, and this "
            f"method needs {study.smallest_arm} in each",
            "collect more, or use ols, g_formula or ipw." if min(sizes) >= 2 else "collect more.",
        )
    if any(
        np.count_nonzero(study.by_cluster(rows)) < 2 for rows in [study.weights, *study.arms[:2]]
    ):
        raise InputError(
            f"An arm of {study.treatment!r} lies in a single cluster, so its effect cannot be told "
            "from that cluster's own",
            "use data with at least two clusters in each arm.",
        )


def _check_controls(study: Study) -> None:
    """Refuse controls that are too many for the rows, or restate the treatment or the outcome."""
    x, features = study.x, study.encoding.features
    if study.n < len(features) + len(study.arms[2:]) + 3:
        raise ValueError(
            f"{study.n:,} rows are too few to adjust for {listing(study.controls, most=3)}; "
            "use fewer controls or more rows."
        )
    t, y = ((v - v.mean()) / v.std() for v in (study.t, study.y))
    for combination in constant_combinations(np.column_stack([x, study.within(t)])).T:
        names = {features[j].name for j in np.flatnonzero(abs(combination[:-1]) > 1e-5)}
        raise ValueError(
            f"The treatment {study.treatment!r} can be read off "
            f"{listing(sorted(names, key=str) or [study.absorbed])}, which leaves no overlap to "
            "compare; take a copy of the treatment out of the controls."
        )
    for j in np.flatnonzero(abs(y @ x) / study.n > 1 - 1e-12):
        raise ValueError(
            f"The control {features[j].name!r} is a copy of the outcome {study.outcome!r}; leave "
            "it out."
        )
