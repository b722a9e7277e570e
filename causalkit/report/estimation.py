"""Step 4: the estimate, beside the naive comparison and the other methods."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from causalkit import effects
from causalkit._columns import complete_rows
from causalkit._errors import InputError, Option
from causalkit._names import unknown
from causalkit.effects import Estimate
from causalkit.effects._crossfit import SMALLEST_ARM
from causalkit.effects._positivity import check_estimand
from causalkit.effects._study import Study, read_study
from causalkit.report.document import Block, Section, Table, every
from causalkit.report.question import Question

METHODS = {
    "aipw": "Doubly robust",
    "g_formula": "A linear model in each arm",
    "ipw": "Weighting",
    "double_ml": "Double machine learning",
    "ols": "Linear regression",
}
AVERAGES = ("aipw", "g_formula", "ipw")  # these take an estimand, and need two arms


@dataclass(frozen=True)
class Plan:
    """A question, its data, and how to estimate the answer."""

    q: Question
    table: pl.DataFrame
    study: Study
    method: str
    options: dict[str, Any]  # for every estimator: treated, untreated, drop_missing
    target: dict[str, Any]  # for those of an average: estimand, trim

    @property
    def arguments(self) -> tuple[pl.DataFrame, str, str, list[str]]:
        return self.table, self.q.treatment, self.q.outcome, self.q.adjust or []

    def run(self, method: str) -> Estimate:
        target = self.target if method in AVERAGES else {}
        return getattr(effects, method)(*self.arguments, **self.options, **target)


def make_plan(
    q: Question,
    table: pl.DataFrame,
    method: str | None,
    estimand: str | None,
    trim: float | None,
    options: dict[str, Any],
) -> Plan:
    """aipw for two arms and double_ml for a dose, unless the user names a method."""
    if method is not None and method not in METHODS:
        raise unknown("method", method, METHODS)
    values = table[q.treatment].gather(complete_rows(table, q.treatment)).n_unique()
    is_dose = values > 2 and options["untreated"] is None
    study = read_study(
        table, q.treatment, q.outcome, q.adjust or [], dose_allowed=is_dose, **options
    )
    method = method or ("aipw" if study.binary else "double_ml")
    if method not in AVERAGES and (estimand or trim is not None):
        why = f"the method is {method}" if study.binary else f"{q.treatment!r} has no two arms"
        raise InputError(
            f"There is no ATE or ATT to choose, since {why}",
            "leave out ",
            Option("estimand"),
            " and ",
            Option("trim"),
            ".",
        )
    smaller_arm = study.arms[:2].sum(axis=1).min(initial=study.n)
    if method == "aipw" and study.binary and smaller_arm < SMALLEST_ARM:
        raise InputError(
            f"An arm of {q.treatment!r} has {smaller_arm:.0f} rows, and aipw needs {SMALLEST_ARM}",
            "collect more, or pass ",
            Option("method", "g_formula"),
            " for linear models.",
        )
    target = {"estimand": check_estimand(estimand or "ATE"), "trim": trim}
    return Plan(q, table, study, method, options, target)


def estimation(plan: Plan, main: Estimate) -> Section:
    family = (*AVERAGES, "ols") if plan.study.binary else ("double_ml", "ols")
    others, refusals = [], []
    if plan.study.absorbed and plan.study.binary:  # a dummy for each level would take minutes
        family = ("aipw", "ols")
        refusals.append(f"{plan.study.absorbed} has too many levels to compare more methods.")
    for method in family:
        try:
            others += [] if method == plan.method else [plan.run(method)]
        except InputError as refusal:  # the main estimate stands without a second opinion
            refusals.append(f"{method} gave no estimate. {refusal.cause}.")
    naive = _naive(plan)
    names = [f"{METHODS[e.method]} ({e.method})" for e in (main, *others)]
    rows = [
        (name, e.estimand, main.rounded(e.value), interval(e, main))
        for name, e in zip([*names, "Naive: no adjustment"], [main, *others, naive], strict=True)
    ]
    blocks: list[Block] = [
        f"{main}.",
        Table(("Method", "Estimand", "Estimate", "95% interval"), rows, numeric=(2, 3)),
        *_remarks(plan, main, others),
        *refusals,
    ]
    facts = {"estimate": asdict(main), "comparisons": [asdict(e) for e in (*others, naive)]}
    return Section("How large is the effect?", blocks, facts)


def _naive(plan: Plan) -> Estimate:
    same_rows = plan.table[plan.study.rows]
    compare = effects.difference_in_means if plan.study.binary else effects.ols
    return compare(same_rows, plan.q.treatment, plan.q.outcome, **plan.options)


def interval(estimate: Estimate, scale: Estimate) -> str:
    return f"{scale.rounded(estimate.ci_low)} to {scale.rounded(estimate.ci_high)}"


def _remarks(plan: Plan, main: Estimate, others: list[Estimate]) -> Iterator[str]:
    if main.n < plan.study.n:
        yield f"Regression and the naive difference use all {plan.study.n:,} rows, untrimmed."
    if apart := [e.method for e in others if not main.ci_low <= e.value <= main.ci_high]:
        yield (
            f"The first row's interval leaves out the result of {every(apart)}. Methods part ways "
            "when relations are curved, when effects vary, or when overlap is poor."
        )
