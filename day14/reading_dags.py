# %% [markdown]
# # 14.1 What a DAG claims
#
# You are an analyst at NorthMart, a Canadian retailer, and the head of delivery has found
# something. On days when the shop sells a lot of cocoa, far more of its vans arrive late. The
# pattern holds winter after winter. She would like to take cocoa off the front page.
#
# **Would that get the vans there on time?**
#
# You already suspect that it would not, and you did not get that from the data. You got it from
# what you know about cocoa, vans and weather. This lesson is about a way to write such knowledge
# down, so exactly that a colleague can dispute it and a computer can reason with it.
#
# ## A world that we control
#
# In real life nobody shows you how the data were made. So throughout this workbook we will make
# the data ourselves, and check each method against the truth. Read this function a line at a time:
# each line says what one quantity responds to. Every `noise()` stands for the many small influences
# that we do not care to name.

# %%
from itertools import pairwise

import networkx as nx
import numpy as np
import polars as pl

from causalkit.dags import describe_path, draw_dag, make_dag, observed
from causalkit.pictures import BLUE, GREY, INK, new_plot
from workbook.lesson import show

DAYS = 2000


def winter(forced_cocoa: np.ndarray | None = None, frozen_vans: float = 0) -> pl.DataFrame:
    """Many winter days. The two arguments let us meddle; by default, nobody does."""
    rng = np.random.default_rng(1)

    def noise() -> np.ndarray:
        return rng.normal(size=DAYS)

    cold = noise()
    fatigue = noise()
    cocoa = 50 + 10 * cold + 5 * noise()
    if forced_cocoa is not None:
        cocoa = forced_cocoa
    ice = 5 + cold + 0.5 * noise()
    late = 5 + 3 * ice + 2 * fatigue + frozen_vans * cold + noise()
    complaints = 0.5 * late + noise()
    return pl.DataFrame(
        {"cold": cold, "cocoa": cocoa, "ice": ice, "late": late, "complaints": complaints}
    )


def slope(days: pl.DataFrame, x: str, y: str) -> float:
    """The slope of the least-squares line of y on x."""
    return np.polyfit(days[x], days[y], deg=1)[0]


# %% [markdown]
# We can do two different things with this world. We can **watch** it, as the head of delivery did.
# Or we can **intervene**: decide each day's cocoa sales ourselves, by lottery, and leave all else
# to run as before.
#
# **Predict.** In each case we will fit a line to late deliveries against cocoa sales. Will it slope
# up, slope down or lie flat? Write down two answers before you run the cell.

# %%
watched = winter()
lottery = np.random.default_rng(2).uniform(20, 80, DAYS)
forced = winter(forced_cocoa=lottery)

print("Extra late deliveries for every 10 more tins of cocoa")
print(f"  when we only watch:     {10 * slope(watched, 'cocoa', 'late'):+.2f}")
print(f"  when we set the sales:  {10 * slope(forced, 'cocoa', 'late'):+.2f}")

# %%
# new_plot gives a matplotlib figure, and show displays and saves it. Plain pyplot works too.
figure, axes = new_plot("Cocoa predicts late vans, but does not make them late", 1, 2, sharey=True)
for ax, days, colour, label in zip(
    axes, [watched, forced], [GREY, BLUE], ["We only watch", "We set the sales"], strict=True
):
    ends = np.array([20, 80])
    ax.scatter(days["cocoa"], days["late"], s=5, color=colour, alpha=0.4)
    ax.plot(ends, np.polyval(np.polyfit(days["cocoa"], days["late"], deg=1), ends), color=INK)
    ax.set(title=label, xlabel="Cocoa sold (tins a day)", xlim=(10, 90))
axes[0].set_ylabel("Late deliveries a day")
show(
    figure,
    "day14_seeing_and_doing",
    alt="Two scatter plots of late deliveries against cocoa sales. When we only watch, the fitted "
    "line climbs steeply. When we set the sales, it is flat.",
)

# %% [markdown]
# Both lines are right. They answer different questions. If you hear that cocoa is selling well
# today, you *should* expect late vans, because you have just learned that it is cold outside. But
# if you *make* cocoa sell well, the weather takes no notice, and the slope is zero but for chance.
#
# That is what we will mean by a cause: **X causes Y if changing X, by intervention, would change
# Y**, on some days at least. By itself, the left panel cannot tell you what the right panel looks
# like, however many rows you give it. For that you need to know who responds to whom.
#
# ## The same world as a graph
#
# Go back to the function, forget its numbers and its two meddling arguments, and keep only which
# names appear on the right of each line. Draw a **node** for each variable, and an **arrow** (or
# *edge*) from each name on the right to the name on the left. The result is a **DAG**, a *directed
# acyclic graph*.

# %%
arrows = [
    ("cold", "cocoa"),
    ("cold", "ice"),
    ("ice", "late"),
    ("fatigue", "late"),
    ("late", "complaints"),
]
g = make_dag(arrows, latent={"fatigue"})

print("\nThe graph")
for cause, effect in arrows:
    print(f"  {cause} -> {effect}")
show(
    draw_dag(g, title="The cold is behind both cocoa and late vans"),
    "day14_winter_dag",
)

# %% [markdown]
# An arrow $X \to Y$ says that $X$ may be a **direct cause** of $Y$: if you held every other node
# still and changed $X$, then $Y$ could move. `cold` is a cause of `late`, but not a direct one.
# Salt the roads, so that the ice stays as it is, and the cold makes no difference.
#
# "Direct" only means that no *node in this graph* carries the effect. Leave `ice` out, and you
# would rightly draw `cold -> late`.
#
# In symbols, the graph says that each variable is some function of the nodes that point into it,
# and of noise of its own:
#
# $$\text{late} = f(\text{ice},\ \text{fatigue},\ \text{noise}).$$
#
# "Of its own" matters. The noises of different nodes must be unrelated, so **a common cause of two
# of your nodes has to be drawn**, whether or not you have data on it (unless it acts only through
# nodes that are already there). A node with no column in your table is called **latent**, and is
# drawn dashed, as are the arrows that leave it. The others are **observed**. Here nobody records
# the drivers' fatigue.
#
# ## The family words
#
# | Word | Meaning |
# | --- | --- |
# | **Parent** of a node | Has an arrow into it: a possible direct cause |
# | **Child** | Has an arrow from it: a possible direct effect |
# | **Ancestor** | Reaches it by following arrows: a possible cause, direct or not |
# | **Descendant** | Is reached from it by following arrows: a possible effect |
# | **Path** | A route between two nodes, *with or against* the arrows, that repeats no node |
# | **Directed path** | A path that follows the arrows all the way |
#
# **Predict.** From the picture, name the parents and the ancestors of `late`, and the descendants
# of `cocoa`. Is there a path from `cocoa` to `late`?

# %%
print("\nReading the graph")
print("  Observed:            ", sorted(observed(g)))
print("  Parents of late:     ", sorted(g.predecessors("late")))
print("  Ancestors of late:   ", sorted(nx.ancestors(g, "late")))
print("  Children of cold:    ", sorted(g.successors("cold")))
print("  Descendants of cold: ", sorted(nx.descendants(g, "cold")))
print("  Descendants of cocoa:", sorted(nx.descendants(g, "cocoa")))
for path in nx.all_simple_paths(g.to_undirected(), "cocoa", "late"):
    print("  Path, cocoa to late: ", describe_path(g, path))

# %% [markdown]
# There is the whole cocoa affair, in the last two lines. `cocoa` has no descendants, so changing it
# changes nothing. Yet a path joins it to `late`, and the correlation travels along that. **Effects
# travel only with the arrows. Correlation can travel against them too.**
#
# ## Why there are no cycles
#
# *Directed* means that the links are arrows, and *acyclic* that following them never brings you
# back to where you began. But surely complaints make managers push the drivers, which tires them,
# which makes them late? Try to draw it.

# %%
print("\nAdding complaints -> fatigue")
try:
    make_dag([*arrows, ("complaints", "fatigue")])
except ValueError as error:
    print(f"  ValueError: {error}")

# %% [markdown]
# A cause comes before its effect, so nothing can be its own ancestor. You can see the trouble in
# `winter`: there would be no line to compute first. Feedback is real, but it takes time, and the
# cure is to put time in the names. *Monday's* complaints cause *Tuesday's* fatigue.

# %%
events = ["late_mon", "complaints_mon", "fatigue_tue", "late_tue"]
feedback = make_dag(pairwise(events))  # an arrow from each to the next
print("  With dates, no cycle:", describe_path(feedback, events))

# %% [markdown]
# ## The assumptions are the arrows that you leave out
#
# An arrow is a weak statement: there *may* be a direct effect, of any size, even none. Leaving an
# arrow out is a strong one: the direct effect is *exactly zero*, on every day. Six nodes make
# fifteen pairs, and we drew five arrows. The ten gaps are what our graph really asserts.
#
# They are also what lets us estimate anything. Suppose that NorthMart wants to know what one more
# unit of ice does to deliveries. Our function says 3. In the graph the only path from `ice` to
# `late` is the arrow itself, so all of their correlation is cause and effect. The effect is a
# straight line, so a plain regression should find it.
#
# Now suppose that one of the gaps is false: on cold mornings some vans will not start, ice or no
# ice. That is the arrow `cold -> late`, and `frozen_vans` switches it on.
#
# **Predict.** The effect of ice is still 3. Will the regression be too high, too low or right?

# %%
print("\nSlope of late on ice (the true effect is 3 in both worlds)")
print(f"  cold -> late absent, as drawn: {slope(watched, 'ice', 'late'):.2f}")
print(f"  cold -> late present:          {slope(winter(frozen_vans=2), 'ice', 'late'):.2f}")

# %% [markdown]
# Too high: ice takes the blame for the frozen vans. The code was the same both times. What made the
# first number an effect was an arrow that is not there. Tomorrow you will learn to repair the
# second. Today's habit is this: when you are shown a graph, ask about the gaps.
#
# ## What an arrow does not say
#
# An arrow has no sign, no strength and no formula. Each of these worlds has the graph
# `ice -> late`.

# %%
ice = np.linspace(0, 10, 200)
worlds = {
    "More ice, more delay": 5 + 3 * ice,
    "Ice empties the roads": 22 - 0.5 * ice,
    "Fine, until a bridge shuts": np.where(ice > 7, 32, 10),
}
figure, axes = new_plot("Three different worlds, one graph", 1, 3, size=(8, 3), sharey=True)
for ax, (story, late) in zip(axes, worlds.items(), strict=True):
    ax.plot(ice, late, color=BLUE)
    ax.set(title=story, xlabel="Ice (0 to 10)", ylim=(0, 38))
axes[0].set_ylabel("Late deliveries a day")
show(
    figure,
    "day14_one_graph_many_worlds",
    alt="Three curves of late deliveries against ice: a rising line, a gently falling line, and a "
    "step.",
)

# %% [markdown]
# This vagueness is useful. Whatever you conclude from the graph alone holds in all of these worlds,
# so you can reason about *what to compare* before you know any formula.
#
# You may have met DAGs in a pipeline tool such as dbt or Airflow. The mathematics is the same and
# the meaning is not. There, `orders -> daily_revenue` records that one table is an input to
# another. That is a fact about your code. A causal arrow is a claim about the world. A forecast of
# late vans might well take cocoa sales as an input, and its pipeline would show `cocoa -> late`. In
# the world there is no such arrow.
#
# > **The rule.** A DAG says who may respond to whom. Draw every common cause, measured or not, and
# > be ready to defend each arrow that you leave out.
#
# ## Try it
#
# NorthMart hires a truck to spread grit. It goes out when it is cold, and it reduces the ice. Add a
# node `grit` with its arrows. Before you run anything: what are its descendants, and how many paths
# now join `cocoa` to `late`? Does "reduces" change how you draw the arrow?

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# gritted = make_dag([*arrows, ("cold", "grit"), ("grit", "ice")], latent={"fatigue"})
# print("Descendants of grit:", sorted(nx.descendants(gritted, "grit")))
# for path in sorted(nx.all_simple_paths(gritted.to_undirected(), "cocoa", "late")):
#     print(describe_path(gritted, path))
# ```
#
# Grit can change `ice`, `late` and `complaints`. Two paths now join `cocoa` to `late`, and both
# set out against an arrow, so cocoa still has no effect. An arrow has no sign: one that reduces is
# drawn like any other.
#
# </details>
#
# **Further reading.** Pearl and Mackenzie, *The Book of Why* (2018), chapter 1, on seeing and
# doing.
#
# Next: [14.2 The helpers and the data](customer_table.ipynb).
