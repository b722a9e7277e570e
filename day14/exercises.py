# %% [markdown]
# # Day 14 exercises
#
# Each exercise is a function. Write its body, and keep its name. In the notebook, run its cell to
# see **passed**, **failed** or **not tried**, with a hint. In the module, run
# `python -m day14.exercises`. A star marks a warm-up, and three stars a hard one.
#
# - Use `causalkit`, NumPy, polars, networkx, statsmodels and scikit-learn as you like. Add cells
#   and helper functions, but keep them in this file: it is all that you hand in.
# - `example("knock_on_effects", 1)` gives the arguments of a function's first example, to play
#   with. The grader tries others, so solve the problem and not the example.
# - Lists, tuples and sets are all fine, in any order. Do not round numbers.
# - For a graph `g`, you may want `g.edges`, `g.predecessors(node)`, `g.successors(node)`,
#   `g.degree(node)` and `nx.descendants(g, node)`. A table is a polars frame: `data["x"].mean()`
#   and `data.filter(x=1)` go a long way, and `data.to_pandas()` converts it.
# - Where there is one fixed answer, the check says only whether all of it is right. The grader
#   gives points for each part.
# - The written answer may also go in a Markdown cell under its question. The check does not see it
#   there, but your instructor does.
#
# First, put your student id between the quotes. The last exercise is made from it.

# %%
# ruff: noqa: F401
import networkx as nx
import numpy as np
import polars as pl

from causalkit.dags import d_separated, draw_dag, implied_independencies, make_dag, observed
from causalkit.validation import check_dseparation_implications
from workbook.exercises import example, own_case, self_check

STUDENT_ID = ""

check = self_check("day14", globals())

# %% [markdown]
# ## 1. Who needs warning? ★
#
# *After 14.1. 1 point.*
#
# Every observed node of NorthMart's graph is a dashboard, and every dashboard has an owner who
# panics when it moves. Before anyone changes a `node` by hand, you are to send three memos. Sort
# all the other **observed** nodes into those that it may move
#
# - `"direct"`: even if everything else were held still;
# - `"indirect"`: only by way of other nodes;
# - `"unmoved"`: not at all.
#
# For `cost -> price -> sales -> profit` and the node `price`, that is
# `{"direct": {"sales"}, "indirect": {"profit"}, "unmoved": {"cost"}}`.


# %%
def knock_on_effects(g: nx.DiGraph, node: str) -> dict[str, set[str]]:
    """A dict of three sets of nodes: "direct", "indirect" and "unmoved"."""
    raise NotImplementedError  # replace this line with your answer


check("knock_on_effects")

# %% [markdown]
# ## 2. An hour with the head of delivery ★★
#
# *After 14.3. 2 points.*
#
# She wants to know whether express delivery brings customers back. These are your notes. Draw the
# graph that they describe, on the nodes `express`, `impatience`, `late`, `rating`, `reorder`,
# `rural` and `storm`.
#
# > "Express parcels skip the depot, so fewer are late. Out in the country we can't always offer
# > it, and the routes are so long that any parcel there is more likely to be late. Storms close
# > roads, in town and country alike, and they come too suddenly for anyone to choose a service by
# > the forecast. We have no weather feed, by the way: the `storm` column is filled in afterwards,
# > from the drivers' reports, and it is always right.
# >
# > "Customers forget which service they had, and they make no allowance for weather or distance.
# > All they remember is whether the parcel was late. If it was, they rate us badly, and some never
# > order again. A bad rating is our best predictor of losing someone, though nobody here acts on
# > the ratings, and the customer has forgotten giving one by the next morning.
# >
# > "And some people are just impatient, wherever they live. They pay for express, they rate
# > harshly whatever happens, and they're quick to try another shop. I wish I had a column for
# > that."


# %%
def delivery_dag() -> nx.DiGraph:
    """The graph, from make_dag."""
    raise NotImplementedError  # replace this line with your answer


check("delivery_dag")

# %% [markdown]
# ## 3. The loop that is not a cycle ★
#
# *After 14.1. 1 point.*
#
# "Your DAGs are no use to us," says Finance. "Ads drive sales, and sales set the ad budget. It's a
# circle." Show them that it is a spiral. You get two lists of `(cause, effect)` pairs: effects that
# land in the `same_week`, and effects that land in the `next_week`. Return a DAG with a node for
# every variable in every week from 1 to `weeks`, named like `ads_1`, `sales_1`, `ads_2`.
# `make_dag(arrows, nodes=[...])` adds nodes that have no arrow.


# %%
def unroll_loop(same_week: list[tuple], next_week: list[tuple], weeks: int) -> nx.DiGraph:
    """The graph, from make_dag."""
    raise NotImplementedError  # replace this line with your answer


check("unroll_loop")

# %% [markdown]
# ## 4. Call the slope ★★
#
# *After 14.4. 3 points.*
#
# Six analysts are each about to run two regressions: one without a control, one with it. Tell them
# what they will find. Each story is complete, every effect is a straight line plus noise, and the
# samples are huge. Sketch the graph first. If you doubt your answer, simulate it.
#
# - **fee.** A higher delivery fee makes people buy smaller baskets, and the larger the basket, the
#   less it costs to pack each item. *Packing cost on fee; control for basket size.*
# - **sun.** The sunnier the day, the more sunscreen NorthMart sells, and the less soup.
#   *Soup on sunscreen; control for sunshine.*
# - **shelf.** A product's quality has nothing to do with its price. Buyers give more shelf space to
#   better products, and less to dearer ones. *Quality on price; control for shelf space.*
# - **servers.** Promotions are scheduled with no regard to how much money people have that week.
#   Both raise traffic, and traffic raises the server bill. *Money on promotions; control for the
#   bill.*
# - **survey.** Keen shoppers open the app more, and order more. Opening the app does nothing. A
#   survey measures keenness, roughly. *Orders on app opens; control for the survey score.*
# - **coupon.** Coupons go out by lottery. They bring visits, and visits bring orders; they do
#   nothing else. Keen shoppers visit more, and order more even at the same number of visits.
#   *Orders on coupons; control for visits.*
#
# For each story give a pair, the slope without the control and then with it. Each is `"positive"`,
# `"negative"` or `"zero"`, as in `{"fee": ("zero", "zero"), "sun": ...}`.


# %%
def predict_slopes() -> dict[str, tuple[str, str]]:
    """A dict with a pair of words for each of the six stories."""
    raise NotImplementedError  # replace this line with your answer


check("predict_slopes")

# %% [markdown]
# ## 5. Shut every valve ★★★
#
# *After 14.4. 3 points.*
#
# Customers who see NorthMart's clothing ad send more parcels back. You think that these paths are
# the whole story, where `income` and `fussiness` are latent:
#
# ```text
# ad -> visits -> basket -> returns        budget -> ad
# income -> basket                         budget -> stock -> returns
# income -> credit -> returns              supplier -> stock
# ad -> chat -> survey                     supplier -> returns
# fussiness -> chat                        fussiness -> size_guide -> returns
# ```
#
# To put that to the test, you need a set of observed nodes that d-separates `ad` from `returns`,
# with **no node to spare**. It would be easy with all the data, but three bad days are coming:
#
# - `"no_budget"`: Finance will not share the `budget` column.
# - `"no_visits"`: you have `budget` back, but the `visits` log is lost.
# - `"surveyed"`: you have every column, but only the rows with one value of `survey`.
#
# Use a pencil. To see the picture, run `draw_dag(*example("block_the_paths"))` in a new cell.


# %%
def block_the_paths(g: nx.DiGraph) -> dict[str, set[str]]:
    """A dict with a set of nodes for each of "no_budget", "no_visits" and "surveyed"."""
    raise NotImplementedError  # replace this line with your answer


check("block_the_paths")

# %% [markdown]
# ## 6. Claims without a search ★★
#
# *After 14.5. 2 points.*
#
# `implied_independencies` hunts for a small separating set for every pair. There is an older rule
# that needs no hunt: **given its parents, a node is independent of every other node that is not
# its descendant.** (Why? Think of what the node is computed from.)
#
# List that rule's claims as `(node, other, parents)`, with `other` not itself one of the parents.
# Keep only the claims that data could test. For `a -> b -> c` there is one: `("c", "a", {"b"})`.
# If a claim turns up from both ends, you may give it once or twice.


# %%
def claims_from_parents(g: nx.DiGraph) -> list[tuple]:
    """A list of (node, other, parents)."""
    raise NotImplementedError  # replace this line with your answer


check("claims_from_parents")

# %% [markdown]
# ## 7. Referee the team's drafts ★★
#
# *After 14.5. 2 points.*
#
# Your colleagues have each drawn a graph for the same table, and each says that the data are on
# their side. `drafts` maps a name to a graph. Give each name a ruling:
#
# - `"rejected"`: the data contradict it.
# - `"untested"`: they do not, but its arrows were never at risk. It makes no claim at all, or only
#   claims about a node that has no arrows.
# - `"survived"`: its arrows were at risk, and it came through.
#
# Every effect in `data` is a straight line, so the lesson's regression test will do, and so will
# `method="linear"`. When it passes, look at the example: can both survivors be right?


# %%
def judge_drafts(drafts: dict[str, nx.DiGraph], data: pl.DataFrame) -> dict[str, str]:
    """A dict with a ruling for each name."""
    raise NotImplementedError  # replace this line with your answer


check("judge_drafts")

# %% [markdown]
# ## 8. Arrows that no test can defend ★★★
#
# *After 14.5. 2 points.*
#
# "The graph passed every test," says your manager, "so at least we know which way the arrows
# point." Find the arrows that prove him wrong. An arrow is **reversible** if turning it round, and
# changing nothing else, leaves a DAG with exactly the same d-separations. No node here is latent.
#
# You could try every arrow against every conditioning set. It is more fun to start with the chain,
# the fork and the collider, and look for a rule that needs only the arrow's two ends.


# %%
def reversible_arrows(g: nx.DiGraph) -> list[tuple]:
    """The reversible arrows, as (cause, effect) pairs, the way they point in g."""
    raise NotImplementedError  # replace this line with your answer


check("reversible_arrows")

# %% [markdown]
# ## 9. Hide an arrow in plain sight ★★★
#
# *After 14.5. 2 points.*
#
# NorthMart set its discounts by lottery, and found profit perfectly flat. "So discounts touch
# nothing that touches profit," says the report. Build the world in which the data look just like
# that and the report is as wrong as can be.
#
# In a linear world each node is a weighted sum of its parents, plus noise of its own. `weights`
# maps each `(parent, child)` arrow to its weight. `cause` has no parents, and as yet no arrow
# straight to `effect`. Add that arrow: what weight makes the slope of `effect` on `cause` exactly
# zero?


# %%
def hide_the_arrow(weights: dict[tuple, float], cause: str, effect: str) -> float:
    """The weight of the new arrow."""
    raise NotImplementedError  # replace this line with your answer


check("hide_the_arrow")

# %% [markdown]
# ## 10. In writing: a reply to Marketing ★★
#
# *After 14.5. 5 points, marked by your instructor.*
#
# Marketing has drawn `age -> app -> orders`, and tested its one claim on 300 customers:
# `age _||_ orders | app`, p = 0.41. They write: "The data confirm our graph. The app causes the
# orders, so let's pay people to install it." Reply in about 200 words, for a reader who has never
# seen a DAG.
#
# | Rubric | Marks |
# | --- | --- |
# | Says what the test shows, with two different reasons why a false graph can pass it | 2 |
# | Names a missing arrow or node that matters, and argues for it from how shoppers behave | 2 |
# | Proposes something that would settle the question, and says why it would | 1 |


# %%
def reply_to_marketing() -> str:
    """Your reply, as text."""
    return """
    Write your answer here.
    """


check("reply_to_marketing")

# %% [markdown]
# ## 11. Your own case: two arrows short ★★★
#
# *After 14.5. 2 points.*
#
# A colleague has left NorthMart, and you inherit a `draft` graph and its `data`. They are made from
# your id, so your neighbour's are different. Every arrow in the draft is real, but **two are
# missing**. The columns are in time order, earliest first, every effect is a straight line, and no
# node is latent. Find the two arrows.
#
# Explore in a new cell, with `draw_dag(draft)` and the tests of 14.5 (`method="linear"` is the
# sharpest here). Then return your two arrows, or code that finds them.
#
# The check looks only at the form of your own answer. To test your method, solve the practice case,
# `example("find_missing_arrows")`, and run `check("find_missing_arrows", practice=answer)`. Code
# that solves any case is tried on the practice cases for you.

# %%
if STUDENT_ID:
    draft, data = own_case("day14", STUDENT_ID)
    print("Your columns:", ", ".join(data.columns))
    print("Your draft:", *(f"{cause} -> {effect}" for cause, effect in draft.edges), sep="\n  ")


# %%
def find_missing_arrows(draft: nx.DiGraph, data: pl.DataFrame) -> list[tuple]:
    """Two (cause, effect) pairs."""
    raise NotImplementedError  # replace this line with your answer


check("find_missing_arrows")

# %% [markdown]
# ## Where you stand
#
# Before you hand in a notebook, choose *Kernel > Restart Kernel and Run All Cells*. The grader also
# runs it from the top, and knows nothing of cells that you have since deleted.

# %%
check()
