"""The estimate in words, for the reader who stops at the headline."""

from causalkit._names import Label
from causalkit.effects import Estimate
from causalkit.effects._inputs import is_binary
from causalkit.report.estimation import AVERAGES, Plan, interval

MEANINGS = {
    "ATE": "the average effect over everyone in the data",
    "ATT": "the average effect over those who were treated",
    "double_ml": "an average that counts most the rows whose treatment is hardest to predict",
    "ols": "a weighted average of effects at best, and only if the straight lines are right",
}


def answer(plan: Plan, main: Estimate, event: Label) -> str:
    what, points = plan.q.outcome, ""
    if is_binary(plan.study.y):
        what = f"the chance of {what}{'' if event is None else f' = {event}'}"
        points = f", or {_points(main.value)} percentage points"
    unsure = " The data are also consistent with no effect." * (main.ci_low <= 0 <= main.ci_high)
    return (
        f"{_change(plan)} changes {what} by an estimated {main.rounded(main.value)}{points} "
        f"({main.estimand}; 95% interval {interval(main, main)}). "
        f"That is {_meaning(plan, main)}.{unsure}"
    )


def _change(plan: Plan) -> str:
    """What is compared with what. Both arms are named, since swapping them flips the sign."""
    study = plan.study
    if not study.binary:
        return f"One more unit of {study.treatment}"
    if plan.options["treated"] is None is plan.options["untreated"]:
        return f"Treatment ({study.treatment})"
    column = plan.table[study.treatment].gather(study.rows)
    untreated, treated = (
        str(column.filter(arm == 1)[0]).removesuffix(".0") for arm in study.arms[:2]
    )
    return f"Treatment ({study.treatment} = {treated}, rather than {untreated})"


def _meaning(plan: Plan, main: Estimate) -> str:
    words = MEANINGS[plan.target["estimand"] if plan.method in AVERAGES else plan.method]
    return words + (", among the rows that trimming kept" if main.n < plan.study.n else "")


def _points(chance: float) -> str:
    return f"{100 * chance:z.1f}" if abs(chance) >= 0.001 else f"{100 * chance:z.2g}"
