# %% [markdown]
# # 14.4 Chain, fork, collider
#
# A colleague looks at your regression of `y` on `x` and says, "You should control for `m`, to be
# safe." **Is it ever unsafe?**
#
# To **control for** `m`, or **condition on** it, is to compare only rows that have the same `m`.
# You can group by it or, where its effects are straight lines, add it to a regression. What that
# does depends on how `m` sits between `x` and `y`, and with two arrows there are only three ways.
#
# | Structure | Shape | At NorthMart | `m` is called |
# | --- | --- | --- | --- |
# | **Chain** | $x \to m \to y$ | Emails (`x`) bring site visits (`m`), and visits bring orders (`y`) | a mediator |
# | **Fork** | $x \leftarrow m \to y$ | Intensity (`m`) brings both emails (`x`) and orders (`y`) | a confounder |
# | **Collider** | $x \to m \leftarrow y$ | Emails (`x`) and a need for groceries (`y`) both lead to ordering in March (`m`) | a collider |
#
# (Mind the last row: there, orders are in the middle.) Every path in every graph is strung together
# from these three. Learn them, and you can read any DAG.

# %%
import numpy as np
import polars as pl
import statsmodels.formula.api as smf

from causalkit.dags import d_separated, describe_path, draw_dag, make_dag, path_is_blocked
from causalkit.pictures import BLUE, GREY, INK, new_plot
from workbook.lesson import show, table

rng = np.random.default_rng(14)


def noise() -> np.ndarray:
    return rng.normal(size=20_000)


x = noise()
m = x + noise()
y = m + noise()
chain = pl.DataFrame({"x": x, "m": m, "y": y})

m = noise()
x = m + noise()
y = m + noise()
fork = pl.DataFrame({"x": x, "m": m, "y": y})

x = noise()
y = noise()
m = x + y + noise()
collider = pl.DataFrame({"x": x, "m": m, "y": y})

# %% [markdown]
# To keep the arithmetic plain, every variable is a score centred on zero, and every arrow has a
# coefficient of 1. In each world we will regress `y` on `x` twice, without `m` and with it.
#
# **Predict.** That makes six slopes. For each, write down *positive*, *zero* or *negative*.


# %%
def slope(formula: str, data: pl.DataFrame) -> float:
    """The coefficient of x in a least-squares regression."""
    return smf.ols(formula, data.to_pandas()).fit().params["x"]


worlds = {
    "chain    x -> m -> y": chain,
    "fork     x <- m -> y": fork,
    "collider x -> m <- y": collider,
}
slopes = pl.DataFrame(
    {
        "structure": list(worlds),
        "y on x": [round(slope("y ~ x", data), 3) for data in worlds.values()],
        "y on x, controlling m": [round(slope("y ~ x + m", data), 3) for data in worlds.values()],
    }
)
print("The slope of y on x, in 20,000 rows from each world")
table(slopes)

# %% [markdown]
# Here is the same experiment with no regression to hide behind. The top row of pictures is drawn
# from all the data. The bottom row keeps only the data where `m` is close to zero, so that `m` is
# all but held still.

# %%
title = "Holding m still removes a link in a chain or a fork, and creates one at a collider"
figure, axes = new_plot(title, 2, 3, size=(9, 5.6), sharex=True, sharey=True)
ends = np.array([-4, 4])
for (top, bottom), (name, data) in zip(axes.T, worlds.items(), strict=True):
    held = data.filter(pl.col("m").abs() < 0.2)
    for ax, rows, colour in [(top, data, GREY), (bottom, held, BLUE)]:
        ax.scatter(rows["x"][:1000], rows["y"][:1000], s=5, color=colour, alpha=0.35)
        ax.plot(ends, np.polyval(np.polyfit(rows["x"], rows["y"], deg=1), ends), color=INK)
    top.set(title=name, xlim=(-4, 4), ylim=(-5, 5))
    bottom.set_xlabel("x (score)")
axes[0, 0].set_ylabel("All rows\ny (score)")
axes[1, 0].set_ylabel("Rows with m near 0\ny (score)")
show(
    figure,
    "day14_three_structures",
    alt="Six scatter plots of y against x. In the chain and the fork, the line rises through all "
    "rows and is nearly flat where m is near zero. In the collider, it is flat through all rows "
    "and falls where m is near zero.",
)

# %% [markdown]
# ## The chain: controlling hides a real effect
#
# Emails do cause orders, and the slope of 1.023 finds the true effect of 1. But they work only by
# bringing people to the site. Among customers who visited equally often, the email has nothing left
# to do, and the slope falls to 0.021. Its true value is zero, and the rest is the luck of this
# sample. Control for a mediator, and you will report that a campaign which works does not.
#
# ## The fork: controlling removes a false one
#
# Here emails do nothing at all, yet the slope is 0.497. Someone who gets many emails is probably
# keen, and keen people order. Among equally keen customers that clue is worthless, and the slope
# falls to 0.004. This is the case that your colleague had in mind.
#
# In both, `x` and `y` are related, and become unrelated once `m` is known. The word for unrelated
# is **independent**: learning one tells you nothing about the other. (That is more than a zero
# slope, though for straight lines and normal noise, as here, the two agree.) Its symbol is
# $\perp\!\!\!\perp$, typed `_||_`, a slash through it means "not", and a bar means "given":
#
# $$\text{chain and fork:} \qquad x \not\!\perp\!\!\!\perp y, \qquad x \perp\!\!\!\perp y \mid m.$$
#
# Look at what that means. **A chain and a fork make the same claim about the data**, so no test of
# independence can tell them apart. Yet in the chain the right slope is the one without `m`, and in
# the fork it is the one with it. Only your knowledge of what `m` *is* can choose.
#
# ## The collider: controlling invents one
#
# Emails and the need for groceries have nothing to do with each other, and the slope is 0.001.
# Control for March orders and it becomes -0.5, out of nowhere.
#
# Think of two customers who both ordered a lot in March. One was showered with emails. The other
# got none. Which do you think had the emptier fridge? The second, surely: *something* made her
# order, and it was not the emails. When two causes add up and their total is known, more of one
# implies less of the other.
#
# The arithmetic says the same. Since $m = x + y + \text{noise}$, we have
# $y + \text{noise} = m - x$. Among rows with the same $m$, one whose $x$ is higher by 1 must have
# that sum lower by 1. Its two parts vary equally, so on average each accounts for half:
#
# $$E[\,y \mid x, m\,] = \tfrac{1}{2}\,m - \tfrac{1}{2}\,x.$$
#
# ($E[\,y \mid x, m\,]$ is the average of $y$ among rows with that $x$ and $m$.) The collider is the
# mirror image of the other two:
#
# $$\text{collider:} \qquad x \perp\!\!\!\perp y, \qquad x \not\!\perp\!\!\!\perp y \mid m.$$
#
# ### What if m is not in the regression?
#
# Suppose that you know all this, and keep `m` out of your formula. But perhaps your table holds
# only the customers who ordered in March, say those with `m > 0`. Or perhaps you control for
# loyalty points, which are earned by ordering: a *descendant* of the collider.
#
# **Predict.** Will each slope be near 0, near -0.5, or in between?

# %%
buyers = collider.filter(pl.col("m") > 0)
with_points = collider.with_columns(points=collider["m"].to_numpy() + noise())

print("\nThe collider's slope, with m itself left out of the regression")
print(f"  only rows with m > 0:             {slope('y ~ x', buyers):.3f}")
print(f"  controlling points, a child of m: {slope('y ~ x + points', with_points):.3f}")

# %% [markdown]
# In between. Each tells you *something* about the collider, and that is enough to do part of the
# harm. Choosing rows in this way is called **selection**, and it leaves no trace in your formula.
# The rules are lopsided: a rough hold on `m` is enough to open a collider, but only an exact one
# will shut a chain or a fork.
#
# ## From three nodes to any graph
#
# Think of a path as a pipe that carries correlation, with a valve at each node along it. Let $Z$ be
# the set of nodes that you condition on.
#
# | The node is | Left alone | Conditioned on |
# | --- | --- | --- |
# | the middle of a chain or a fork | open | **shut** |
# | a collider | **shut** | open (also if any descendant of it is in $Z$) |
#
# One shut valve is enough, and then the path is **blocked**. Otherwise it is **open**. If *every*
# path between two nodes is blocked, they are **d-separated** by $Z$ (the d is for directional). And
# here is the theorem that makes graphs useful. If the graph is right, then
#
# $$x \text{ and } y \text{ are d-separated by } Z \quad\Longrightarrow\quad
# x \perp\!\!\!\perp y \mid Z.$$
#
# It holds whatever the formulas behind the arrows: straight or curved, counts or categories. It
# runs one way only: an open path *may* carry correlation, and usually does.
#
# Being a collider is a role on a path, not a property of a node. The same node can be a collider on
# one path and the middle of a chain on another. Let us try the rules on NorthMart's graph.

# %%
g = make_dag(
    [
        ("loyalty", "intensity"),
        ("loyalty", "email"),
        ("intensity", "email"),
        ("intensity", "pre_orders"),
        ("intensity", "post_orders"),
        ("email", "post_orders"),
    ],
    latent={"intensity"},
)
print()
show(
    draw_dag(g, title="Four paths join loyalty to post_orders"),
    "day14_paths_to_trace",
)

# %% [markdown]
# **Predict.** Trace the four paths from `loyalty` to `post_orders` with a finger. Which are open
# when we condition on nothing? On `email`? And on `email` and `intensity` together, supposing that
# we could measure it?

# %%
paths = [
    ["loyalty", "email", "post_orders"],
    ["loyalty", "intensity", "post_orders"],
    ["loyalty", "intensity", "email", "post_orders"],
    ["loyalty", "email", "intensity", "post_orders"],
]
for z in [[], ["email"], ["email", "intensity"]]:
    print(f"\nloyalty and post_orders, given {z}")
    for path in paths:
        state = "blocked" if path_is_blocked(g, path, z) else "open"
        print(f"  {state:<8}{describe_path(g, path)}")
    print("  d-separated:", d_separated(g, "loyalty", "post_orders", z))

# %% [markdown]
# Conditioning on `email` shut two paths and *opened* the last one, where it is a collider. Adding
# `intensity` shut that path again at another valve, along with the one that was still open. With
# all four blocked, the two nodes are d-separated.
#
# > **The rule.** Conditioning shuts a chain or a fork, and opens a collider. There is no such thing
# > as controlling "to be safe".
#
# ## Try it
#
# `pre_orders` is a sign of `intensity`, and we do have a column for it. Does conditioning on it
# block the path `email <- intensity -> post_orders`? Decide by the rules, and ask
# `path_is_blocked`. Then try it on data: give the fork a column `proxy`, equal to `m` plus noise,
# and control for that.

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# print("Blocked:", path_is_blocked(g, ["email", "intensity", "post_orders"], ["pre_orders"]))
# with_proxy = fork.with_columns(proxy=fork["m"].to_numpy() + noise())
# print(f"Slope, controlling the proxy: {slope('y ~ x + proxy', with_proxy):.2f}")
# ```
#
# It does not. `pre_orders` is not *on* the path, and a fork is shut only by its own middle node. In
# the data the slope drops from about a half to about a third, when the truth is zero. A proxy
# usually turns the valve part of the way. Remember this tomorrow.
#
# </details>
#
# **Further reading.** Pearl, Glymour and Jewell, *Causal Inference in Statistics: A Primer* (2016),
# chapter 2.
#
# Next: [14.5 Test the DAG on data](test_the_dag.ipynb).
