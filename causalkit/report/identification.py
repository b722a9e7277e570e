"""Step 1: what the graph alone says about the effect."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from causalkit import dags
from causalkit._drawing import is_drawable
from causalkit._graphs.adjustment import candidates, worth_measuring
from causalkit._graphs.paths import list_backdoor_paths, path_text
from causalkit._graphs.separation import open_backdoor_path
from causalkit._graphs.wording import closed_colliders, colliders_on, series
from causalkit.report.document import (
    MOST_ROWS,
    Block,
    Bullets,
    Image,
    Section,
    count,
    every,
    left_out,
)
from causalkit.report.question import Question

if TYPE_CHECKING:
    from causalkit.pictures import Picture

MOST_PATHS = 1_000


def identification(q: Question) -> Section:
    observed = dags.observed(q.g)
    # Where no set is valid, show what stays open even after every measured cause is used.
    tried = (
        sorted(candidates(q.g, q.treatment, q.outcome, observed)) if q.adjust is None else q.adjust
    )
    leak = open_backdoor_path(q.g, q.treatment, q.outcome, tried) or []
    if leak and not colliders_on(q.g, leak):  # it is just as open with no adjustment
        tried = []
    missing = worth_measuring(q.g, q.treatment, q.outcome, observed) if leak else []
    instruments = dags.instruments(q.g, q.treatment, q.outcome) if leak else []
    paths = list_backdoor_paths(q.g, q.treatment, q.outcome, most=MOST_PATHS)
    barred = _bad_controls(q, observed)
    facts: dict[str, Any] = {
        "treatment": q.treatment,
        "outcome": q.outcome,
        "identified": q.adjust is not None,
        "adjustment_set": q.adjust,
        "backdoor_paths": paths and [path_text(q.g, path) for path in paths],
        "open_path": path_text(q.g, leak) if leak else None,
        "unmeasured_confounders": missing,
        "instruments": [{"instrument": z, "given": sorted(w)} for z, w in instruments],
        "do_not_adjust": barred,
    }
    blocks = list(_why_not(q, tried, facts) if leak else _why_this_set(q))
    if is_drawable(q.g):
        blocks.append(Image(partial(_draw, q, leak)))
    blocks += _paths(q, tried, paths)
    if barred:
        reasons = [f"{node}: {why}" for node, why in barred.items()]
        blocks += ["Do not control for:", Bullets(reasons[:MOST_ROWS]), *left_out(len(barred))]
    return Section("Can adjustment identify the effect?", blocks, facts)


def _why_this_set(q: Question) -> Iterator[Block]:
    if not q.adjust:
        yield "Yes. No backdoor path is open, so nothing needs adjusting for."
        return
    choice = "You chose this set."
    if not q.own_set:
        choice = f"Of the valid sets it is the nearest to {q.outcome}, which favours precision."
    yield (
        f"Yes. Adjust for {every(q.adjust)}. That leaves no backdoor path open, and holds nothing "
        f"that {q.treatment} causes. {choice}"
    )
    minimal = sorted(dags.find_adjustment_set(q.g, q.treatment, q.outcome) or ())
    if minimal == q.adjust:
        yield "The set has nothing to spare: without any one member, a backdoor path is open."
    elif minimal:
        yield f"Against bias alone, {every(minimal)} would do."
    else:
        yield "Against bias alone, no adjustment is needed."


def _why_not(q: Question, tried: list[str], facts: dict[str, Any]) -> Iterator[Block]:
    effort = f"Even after adjusting for {series(tried)}, the" if tried else "The"
    yield (
        f"No. {effort} backdoor path {facts['open_path']} is open, and no set of measured "
        "variables blocks all such paths."
    )
    ways = []
    if missing := facts["unmeasured_confounders"]:
        ways.append(f"Measure {every(missing)}: a valid set would then exist.")
    else:
        ways.append("No further measurement would help. Check the direction of that path's arrows.")
    for found in facts["instruments"][:MOST_ROWS]:
        given = f", given {every(found['given'])}," if found["given"] else ""
        ways.append(
            f"Use {found['instrument']}, which{given} is an instrument in this graph. "
            "causalkit.effects.two_stage_least_squares can do that, under further assumptions."
        )
    none = "" if facts["instruments"] else "The graph has no instrument. "
    ways.append(f"{none}An experiment that sets {q.treatment} at random would settle it.")
    yield Bullets(ways)


def _paths(q: Question, z: list[str], paths: list[list[str]] | None) -> Iterator[Block]:
    if paths is None:
        yield f"There are more than {MOST_PATHS:,} backdoor paths, too many to list."
    elif paths:
        yield f"The graph has {count(len(paths), 'backdoor path')}:"
        yield Bullets([f"{path_text(q.g, p)}: {_state(q, p, z)}" for p in paths[:MOST_ROWS]])
        yield from left_out(len(paths))


def _state(q: Question, path: list[str], z: list[str]) -> str:
    if adjusted := set(path).intersection(z).difference(colliders_on(q.g, path)):
        return f"blocked by adjusting for {series(adjusted)}"
    if closed := closed_colliders(q.g, path, z):
        return f"blocked by leaving the collider {min(closed)} alone"
    return "open"


def _bad_controls(q: Question, observed: set[str]) -> dict[str, str]:
    """The measured nodes that would add bias, or that the backdoor criterion bars."""
    controls = dags.classify_controls(q.g, q.treatment, q.outcome, q.adjust or ())
    return {
        node: control.effect
        for node, control in controls.items()
        if node in observed
        and (control.verdict == "bad" or "descendant of the treatment" in control.roles)
    }


def _draw(q: Question, leak: list[str]) -> "Picture":
    from causalkit._drawing.paint import Marks, paint

    return paint(q.g, Marks(q.treatment, q.outcome, q.adjust or (), leak))
