"""Step 3: whether there are like units to compare."""

from collections.abc import Iterator

import numpy as np

from causalkit.effects import Overlap, overlap
from causalkit.effects._regression import least_squares
from causalkit.effects._study import Study
from causalkit.report.document import MOST_ROWS, Block, Image, Section, Table, left_out
from causalkit.report.estimation import Plan

TITLE = "Are there like units to compare?"
BALANCED = 0.1  # the usual rule of thumb, in standard deviations


def balance(plan: Plan) -> Section:
    if not plan.study.binary:
        return _dose(plan.study)
    found = overlap(*plan.arguments, **(plan.options | plan.target))
    facts = {
        "supported": list(found.supported),
        "without_counterparts": found.without_counterparts,
        "effective_sample_size": found.effective_sample_size,
        "balance": found.balance.to_dicts(),
    }
    return Section(TITLE, [*_arms(found), *_controls(found)], {"overlap": facts})


def _arms(found: Overlap) -> Iterator[Block]:
    shares = found.without_counterparts
    yield (
        f"{found.verdict}, going by a model of who is treated: {shares['ATE']:.1%} of all "
        f"rows and {shares['ATT']:.1%} of the treated have next to no match in the other arm."
    )
    rows = []
    for arm, members in [("treated", found.treated), ("untreated", ~found.treated)]:
        e, effective = found.propensity[members], found.effective_sample_size[arm]
        rows.append((arm, f"{len(e):,}", f"{e.min():.3f} to {e.max():.3f}", f"{effective:,.0f}"))
    header = ("Arm", "Rows", "Chance of treatment", f"Effective rows for the {found.estimand}")
    yield Table(header, rows, numeric=(1, 2, 3))


def _controls(found: Overlap) -> Iterator[Block]:
    if found.balance.is_empty():
        return
    differences = sorted(
        found.balance.rows(), key=lambda row: -round(max(abs(row[1]), abs(row[2])), 9)
    )
    name, _, after = max(differences, key=lambda row: abs(row[2]))
    verdict = f"Weighting brings every control within {BALANCED}, the usual rule of thumb."
    if abs(after) > BALANCED:
        verdict = (
            f"Weighting leaves {name} at {after:.3f}, past the usual {BALANCED}, so the estimate "
            "leans on its model of the outcome."
        )
    yield Image(found.plot)
    yield f"Below is treated minus untreated, in standard deviations. {verdict}"
    rows = [
        (name, f"{before:z.3f}", f"{after:z.3f}") for name, before, after in differences[:MOST_ROWS]
    ]
    yield Table(("Control", "As observed", "After weighting"), rows, numeric=(1, 2))
    yield from left_out(len(differences))


def _dose(study: Study) -> Section:
    left = float(1 - least_squares(study.t, study.x).rsquared)
    links = study.x.T @ (study.t - study.t.mean()) / (study.n * study.t.std())
    labels = [feature.label for feature in study.encoding.features]
    blocks: list[Block] = [
        f"{study.treatment} is a dose, so there are no arms to balance. A linear fit on the "
        f"controls leaves {left:.1%} of its variance, and the estimate rests on what is left."
    ]
    if labels:
        rows = [(labels[j], f"{links[j]:z.3f}") for j in np.argsort(-abs(links))[:MOST_ROWS]]
        blocks.append(Table(("Control", f"Correlation with {study.treatment}"), rows, numeric=(1,)))
    return Section(TITLE, blocks + left_out(len(labels)), {"overlap": {"variance_left": left}})
