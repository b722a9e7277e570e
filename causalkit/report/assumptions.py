"""Step 5: how strong a hidden confounder would have to be, and what else is assumed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from causalkit.effects import Sensitivity, sensitivity
from causalkit.effects._regression import least_squares
from causalkit.effects._study import Study
from causalkit.report.document import Block, Bullets, Section, Table
from causalkit.report.estimation import AVERAGES, Plan

MODELS = {
    "aipw": "the model of the outcome, or that of who is treated, is about right",
    "g_formula": "in each arm, the outcome is linear in the controls",
    "ipw": "the log odds of treatment are linear in the controls",
    "double_ml": "the outcome is linear in the treatment, and the controls are modelled well",
    "ols": "the outcome is linear in the treatment and the controls",
}


def assumptions(plan: Plan) -> Section:
    blocks: list[Block]
    try:
        found = _sensitivity(plan)
    except ValueError as refusal:
        blocks, facts = [f"There is no sensitivity analysis. {refusal}"], None
    else:
        blocks, facts = list(_hidden_confounder(plan, found)), asdict(found)
    blocks += ["The estimate is a causal effect only if:", Bullets(list(_conditions(plan)))]
    return Section("What does the causal claim rest on?", blocks, {"sensitivity": facts})


def _sensitivity(plan: Plan) -> Sensitivity:
    try:
        return sensitivity(*plan.arguments, benchmark=_strongest(plan.study), **plan.options)
    except ValueError:  # a control that others repeat is no yardstick
        return sensitivity(*plan.arguments, **plan.options)


def _strongest(study: Study) -> str | None:
    """The control with most bearing on both treatment and outcome, as a yardstick."""
    slopes = least_squares(np.column_stack([study.t, study.y]), study.x).params[1:]
    bearing: Counter[str] = Counter()
    for feature, (on_treatment, on_outcome) in zip(study.encoding.features, slopes, strict=True):
        bearing[feature.name] += abs(on_treatment * on_outcome)
    return max(bearing, key=bearing.__getitem__, default=None)


def _hidden_confounder(plan: Plan, found: Sensitivity) -> Iterator[Block]:
    q, rounded = plan.q, found.estimate.rounded
    doubt = f"With {found.robustness_value_alpha:.1%}, its interval would reach zero."
    if not found.robustness_value_alpha:
        doubt = "Its interval reaches zero even with no such confounder."
    yield (
        f"To bring the regression coefficient ({rounded(found.estimate.value)}) to zero, a hidden "
        f"confounder would have to explain {found.robustness_value:.1%} of the variance that the "
        f"controls leave in both {q.treatment} and {q.outcome}. {doubt} This robustness value "
        "(Cinelli and Hazlett 2020) is for linear regression, and a rough guide for other methods."
    )
    if found.bounds:
        yield (
            f"For scale, suppose a hidden confounder as strong as {found.benchmark[0]}, or a "
            "multiple of that. Here is the variance that it would explain, and at worst the "
            "coefficient once it is allowed for:"
        )
        rows = [
            (
                f"{b.multiple:g}x",
                f"{b.r2_treatment:.1%}",
                f"{b.r2_outcome:.1%}",
                rounded(b.value),
                f"{rounded(b.ci_low)} to {rounded(b.ci_high)}",
            )
            for b in found.bounds
        ]
        header = ("Strength", "Of treatment", "Of outcome", "Coefficient", "95% interval")
        yield Table(header, rows, numeric=(1, 2, 3, 4))


def _conditions(plan: Plan) -> Iterator[str]:
    q = plan.q
    yield (
        f"The graph is right: it leaves out no common cause of {q.treatment} and {q.outcome}, and "
        "the controls are measured well. Data alone cannot show this."
    )
    if plan.method in AVERAGES:
        yield "There is overlap: each kind of unit in the average could have been in the other arm."
    else:
        yield f"There is overlap: {q.treatment} varies among units that are otherwise alike."
    yield f"The models fit: {MODELS[plan.method]}."
    yield (
        "Rows are separate units: one's treatment does not change another's outcome, and the "
        "treatment comes in one version (SUTVA). Clustered rows would need a wider interval."
    )
    dropped = (
        ", nor did being dropped for a missing value" if plan.study.n < plan.table.height else ""
    )
    yield f"Being in the data did not depend on the outcome{dropped}."
