"""Good, bad and neutral controls: what adjusting for each node would do."""

from dataclasses import dataclass, replace
from functools import cached_property

import networkx as nx

from causalkit._graphs.after_treatment import Effect, harm, is_harmless, trace_effect
from causalkit._graphs.checks import by_name, check_question
from causalkit._graphs.paths import path_text
from causalkit._graphs.roles import confounding, roles
from causalkit._graphs.separation import open_backdoor_path, reachable
from causalkit._graphs.wording import colliders_on, how_it_opens, series
from causalkit._names import Names

# A verdict, whether the set is then valid, and the words for it.
Judgement = tuple[str, bool, str]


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


def classify_controls(
    g: nx.DiGraph, treatment: str, outcome: str, z: Names = ()
) -> dict[str, Control]:
    """For each other node, by name: its roles, and what adding it to z does.

    A node already in z is judged as an addition to the rest of z. The verdicts follow Cinelli,
    Forney and Pearl (2024); remarks on precision and on amplified bias are for linear models.

    Parameters
    ----------
    g : networkx.DiGraph
        The causal graph.
    treatment, outcome : str
        The cause and the effect that are asked about. Both must be observed.
    z : str or collection of str, default ()
        The nodes that are already adjusted for.

    Returns
    -------
    dict of str to Control
        Each has `roles` (such as "confounder"), `verdict` ("good", "bad", "neutral" or "unclear"),
        `effect` (in words) and `valid` (whether z is valid with that node in it).

    Examples
    --------
    >>> g = nx.DiGraph([("habit", "email"), ("habit", "orders"), ("email", "orders")])
    >>> habit = classify_controls(g, "email", "orders")["habit"]
    >>> habit.roles, habit.verdict, habit.valid
    (('confounder',), 'good', True)
    >>> habit.effect
    'Adjusting for it blocks email <- habit -> orders, and leaves no backdoor path open.'
    """
    given = check_question(g, treatment, outcome, z)
    effect = trace_effect(g, treatment, outcome)
    players = roles(effect)
    caused = given & effect.kinds.keys()
    with_z = _Adjusted(g, treatment, outcome, given - caused)

    controls = {}
    for node in by_name(set(g) - {treatment, outcome}):
        if node in effect.kinds:
            verdict, valid, words = _add_descendant(effect, node, given)
        else:
            before = replace(with_z, z=with_z.z - {node}) if node in given else with_z
            add = _add_while_open if before.path else _add_while_blocked
            verdict, valid, words = add(before, node)
            if caused:
                valid = False
                words += f" (That is once you drop {series(caused)}, which {treatment} causes.)"
        if g.nodes[node].get("latent"):
            words = f"It is latent, but suppose that it were measured. {words}"
        played = tuple(role for role, nodes in players.items() if node in nodes)
        controls[node] = Control(node, played or ("bystander",), verdict, valid, words)
    return controls


@dataclass(frozen=True)
class _Adjusted:
    """How things stand once z, which holds no descendant of the treatment, is adjusted for."""

    g: nx.DiGraph
    treatment: str
    outcome: str
    z: set[str]

    def path_with(self, *nodes: str) -> list[str]:
        """A shortest backdoor path that is open once these are adjusted for too; [] if none is."""
        return open_backdoor_path(self.g, self.treatment, self.outcome, [*self.z, *nodes]) or []

    path = cached_property(path_with)

    @cached_property
    def confounding(self) -> set[str]:
        """The nodes on open backdoor paths that have no collider."""
        return set.union(*confounding(self.g, self.treatment, self.outcome, self.z))

    @cached_property
    def connected(self) -> dict[str, set[str]]:
        """The nodes that are d-connected to each end, once the treatment's arrows are cut."""
        cut = set(self.g.out_edges(self.treatment))
        return {end: reachable(self.g, end, self.z, cut) for end in (self.treatment, self.outcome)}


def _add_descendant(effect: Effect, node: str, z: set[str]) -> Judgement:
    """The treatment causes the node, so the set is never valid, though it may do no harm."""
    if damage := harm(effect, node, z):
        return "bad", False, damage
    barred = f"It is a side effect of {effect.treatment}, so the backdoor criterion bars it"
    if not is_harmless(effect, z | {node}):
        return "unclear", False, f"{barred}, and the estimate stays biased with it. Leave it out."
    if is_harmless(effect, z - {node}):
        return "neutral", False, f"{barred}, though here it would add no bias. Leave it out."
    mends = f"it blocks a path that another descendant of {effect.treatment} opened"
    return "good", False, f"{barred}, though here {mends}. Better to leave both out."


def _add_while_blocked(before: _Adjusted, node: str) -> Judgement:
    """No backdoor path is open yet, so the node either opens one or changes only the precision."""
    treatment, outcome = before.treatment, before.outcome
    if node in before.connected[treatment] and node in before.connected[outcome]:
        # d-connected to both while they are d-separated: only a collider can do that.
        path = before.path_with(node)
        return "bad", False, f"Adjusting for it {how_it_opens(before.g, path, node, before.z)}."
    if node in before.connected[outcome]:
        precision = f"It explains some of the noise in {outcome}, so it adds precision."
    elif node in before.connected[treatment]:
        precision = f"It uses up some of the variation in {treatment}, so it costs precision."
    else:
        precision = f"It tells nothing more about {treatment} or {outcome}."
    return "neutral", True, f"The set is valid with or without it. {precision}"


def _add_while_open(before: _Adjusted, node: str) -> Judgement:
    """A backdoor path is open, so the node blocks it, or shrinks or swells its bias."""
    g, treatment, outcome = before.g, before.treatment, before.outcome
    open_now = path_text(g, before.path)
    if node in before.path and node not in colliders_on(g, before.path):
        blocks = f"Adjusting for it blocks {open_now}"
        if not (path := before.path_with(node)):
            return "good", True, f"{blocks}, and leaves no backdoor path open."
        if opening := how_it_opens(g, path, node, before.z):
            return "unclear", False, f"{blocks}, but {opening}."
        return "good", False, f"{blocks}, but is not enough: {path_text(g, path)} stays open."

    stays = f"{open_now} stays open"
    if node in before.confounding:
        return "good", False, f"It blocks a backdoor path, but is not enough: {stays}."
    if node not in before.connected[treatment]:
        explains_noise = node in before.connected[outcome]
        gain = " It adds precision, but to a biased estimate." if explains_noise else ""
        return "neutral", False, f"It blocks nothing: {stays}.{gain}"
    if node in before.connected[outcome]:
        words = (
            f"It cannot remove the bias: {stays}. Being tied to both {treatment} and {outcome}, it "
            "may shrink the bias, as a proxy often does, or add to it, as a collider can."
        )
        return "unclear", False, words
    amplifies = f"It also uses up harmless variation in {treatment}, which amplifies that bias."
    return "bad", False, f"It blocks nothing: {stays}. {amplifies}"
