"""Good, bad and neutral controls: what adjusting for each node would do."""

from collections.abc import Callable
from dataclasses import dataclass

import networkx as nx

from causalkit.graphs.after_treatment import AfterTreatment, after_treatment, harm
from causalkit.graphs.checks import by_name, check_dag, check_question
from causalkit.graphs.open_path import open_backdoor_path
from causalkit.graphs.paths import path_text
from causalkit.graphs.roles import confounding, roles
from causalkit.graphs.separation import ancestors, d_connected, without_arrows_from
from causalkit.graphs.wording import colliders_on, series
from causalkit.names import Names


@dataclass(frozen=True)
class Control:
    """One node as a control. It prints as one line."""

    node: str
    roles: tuple[str, ...]
    verdict: str  # "good", "bad", "neutral" or "unclear": what it does to the bias
    valid: bool  # whether z, with this node in it, meets the backdoor criterion
    effect: str  # what adjusting for it does, in words

    def __str__(self) -> str:
        return f"{self.node} ({', '.join(self.roles)}): {self.verdict}. {self.effect}"


# A verdict, whether every backdoor path is then blocked, and the words for it.
Judgement = tuple[str, bool, str]


def classify_controls(
    g: nx.DiGraph, treatment: str, outcome: str, z: Names = ()
) -> dict[str, Control]:
    """For each other node, by name: its roles, and what adding it to z does.

    A node already in z is judged as an addition to the rest of z. The verdicts follow Cinelli,
    Forney and Pearl (2024); remarks on precision and on amplified bias are for linear models.

    >>> g = nx.DiGraph([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> habit = classify_controls(g, "email", "orders")["habit"]
    >>> habit.roles, habit.verdict, habit.valid
    (('confounder',), 'good', True)
    >>> habit.effect
    'Adjusting for it blocks email <- habit -> orders, and leaves no backdoor path open.'
    """
    check_dag(g)
    given = check_question(g, treatment, outcome, z)
    after = after_treatment(g, treatment, outcome)
    players = roles(g, after)
    earlier, caused = given - after.everything, given & after.everything
    judge_addition = _judge(g, treatment, outcome, earlier)

    controls = {}
    for node in by_name(g._node.keys() - {treatment, outcome}):
        if node in after.everything:
            verdict, valid, effect = _judge_descendant(g, after, node, given)
        else:
            judge = _judge(g, treatment, outcome, earlier - {node}) if node in given else None
            verdict, valid, effect = (judge or judge_addition)(node)
            if caused:
                valid = False
                effect += f" That is once you drop {series(caused)}, which {treatment} causes."
        if g._node[node].get("latent"):
            effect = f"It is latent, but suppose that it were measured. {effect}"
        played = tuple(role for role, nodes in players.items() if node in nodes)
        controls[node] = Control(node, played or ("bystander",), verdict, valid, effect)
    return controls


def _judge_descendant(g: nx.DiGraph, after: AfterTreatment, node: str, z: set[str]) -> Judgement:
    if damage := harm(g, after, node, z):
        return "bad", False, damage
    effect = (
        f"It descends from {after.treatment}, so the backdoor criterion bars it, though it is "
        "only a side effect and carries none of the effect. Leave it out."
    )
    # A side effect with causes of its own can still open, or stand in for, a backdoor path.
    rest = z - {node}
    tied = node in d_connected(g, after.outcome, rest | {after.treatment})
    leaks = open_backdoor_path(g, after.treatment, after.outcome, z | {node})
    if leaks and not open_backdoor_path(g, after.treatment, after.outcome, rest):
        return "bad", False, f"Adjusting for it opens the backdoor path {path_text(g, leaks)}."
    return "unclear" if leaks or (tied and rest & after.everything) else "neutral", False, effect


def _judge(g: nx.DiGraph, treatment: str, outcome: str, z: set[str]) -> Callable[[str], Judgement]:
    """A function that judges adding a node to z, where the treatment causes neither."""
    cut = without_arrows_from(g, {treatment})
    tied_to_treatment, tied_to_outcome = (
        d_connected(cut, treatment, z),
        d_connected(cut, outcome, z),
    )
    leak = open_backdoor_path(g, treatment, outcome, z) or []
    on_leak = set(leak).difference(colliders_on(g, leak))
    blockers = on_leak.union(*confounding(g, treatment, outcome, z)) if leak else set()
    leak_text = path_text(g, leak) if leak else ""

    def while_all_is_blocked(node: str) -> Judgement:
        ties = node in tied_to_treatment, node in tied_to_outcome
        if all(ties) and (path := open_backdoor_path(g, treatment, outcome, z | {node})):
            return "bad", False, f"Adjusting for it opens {_opened(g, path, node)}."
        precision = {
            (False, True): f"It explains some of the noise in {outcome}, so it adds precision.",
            (
                True,
                False,
            ): f"It uses up some of the variation in {treatment}, so it costs precision.",
            (True, True): "It may add precision or cost it, depending on the arrows' strengths.",
            (False, False): f"It tells nothing more about {treatment} or {outcome}.",
        }
        return "neutral", True, f"The set is valid with or without it. {precision[ties]}"

    def while_a_path_is_open(node: str) -> Judgement:
        stays = f"{leak_text} stays open"
        if node in on_leak:
            path = open_backdoor_path(g, treatment, outcome, z | {node})
            blocks = f"Adjusting for it blocks {leak_text}"
            if not path:
                return "good", True, f"{blocks}, and leaves no backdoor path open."
            if set(colliders_on(g, path)) - ancestors(g, z):
                return "unclear", False, f"{blocks}, but opens {_opened(g, path, node)}."
            return "good", False, f"{blocks}, but is not enough: {path_text(g, path)} stays open."
        if node in blockers:
            return "good", False, f"It blocks a backdoor path, but is not enough: {stays}."
        if node in tied_to_treatment and node in tied_to_outcome:
            return (
                "unclear",
                False,
                (
                    f"It is tied to both {treatment} and {outcome}, so it may shrink the bias (as a "
                    f"proxy often does) or add to it (as a collider can), but cannot remove it: {stays}."
                ),
            )
        if node in tied_to_treatment:
            return (
                "bad",
                False,
                (
                    f"It blocks nothing: {stays}. It also uses up harmless variation in {treatment}, "
                    "which amplifies that bias and costs precision."
                ),
            )
        gain = " It can add precision." if node in tied_to_outcome else ""
        return "neutral", False, f"It blocks nothing: {stays}.{gain}"

    return while_a_path_is_open if leak else while_all_is_blocked


def _opened(g: nx.DiGraph, path: list[str], node: str) -> str:
    colliders = colliders_on(g, path)
    if node in colliders:
        return f"the backdoor path {path_text(g, path)}, on which it is a collider"
    above = ancestors(g, [node]).intersection(colliders)
    return f"the backdoor path {path_text(g, path)}, as it descends from the collider {min(above)}"
