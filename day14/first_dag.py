# %% [markdown]
# # 14.3 Who got the email
#
# Customers who got SPRING26 were already ordering more before it was sent. **So how were they
# chosen?**
#
# No query will tell you. You walk over to the marketing team and ask, and this is what you learn:
#
# > We did not want to waste the email. Loyalty members were more likely to get it. We also had a
# > browsing score, for how keen a shopper someone is, and the higher it was the better their
# > chance. No, we don't have the score any more: it was overwritten every night. No, we never
# > looked at order counts. And the loyalty club? Points and member prices get people into the habit
# > of shopping here.
#
# **Predict.** Take a pencil, and draw a graph with these five nodes before you read on.
#
# | Node | What it is | Column |
# | --- | --- | --- |
# | `email` | Was sent SPRING26: the treatment | `email` |
# | `post_orders` | Orders in the eight weeks after: the outcome | `post_orders` |
# | `pre_orders` | Orders in the eight weeks before | `pre_orders` |
# | `loyalty` | Belongs to the loyalty club | `is_loyalty` |
# | `intensity` | How keen a shopper they are | none |
#
# ## One arrow at a time
#
# A blank page is hard, so follow a routine. Start with the question, and work outwards.
#
# **The question itself** is the arrow `email -> post_orders`. Drawing it does not assume that the
# email works. Leaving it out would assume that it does not.
#
# **What decided who was treated?** Marketing named two things, so we draw `loyalty -> email` and
# `intensity -> email`. We take the browsing score to be keenness plus noise, so it needs no node of
# its own. With the score gone, `intensity` is latent, and no less a cause.
#
# **What else moves the outcome?** Keen shoppers order more, email or no email:
# `intensity -> post_orders`.
#
# **How do the other nodes hang together?** Keen shoppers ordered more in January too:
# `intensity -> pre_orders`. And the club builds the habit: `loyalty -> intensity`. If you drew that
# one the other way, because keen shoppers join clubs, you have a case. We follow what we were told,
# and the disagreement is now out in the open, where someone can look into it.
#
# Keep each reason next to its arrow. A graph with reasons is something a colleague can review.

# %%
import networkx as nx
import polars as pl

from causalkit.dags import describe_path, draw_dag, make_dag
from causalkit.data import load_customers
from workbook.lesson import show, table

reasons = {
    ("email", "post_orders"): "the effect that we want to know",
    ("loyalty", "email"): "marketing favoured members",
    ("intensity", "email"): "marketing favoured keen shoppers",
    ("intensity", "post_orders"): "keen shoppers order more after the email",
    ("intensity", "pre_orders"): "and they ordered more before it",
    ("loyalty", "intensity"): "the club builds a shopping habit",
}
g = make_dag(list(reasons), latent={"intensity"})

print("NorthMart's graph (intensity is latent)")
for (cause, effect), reason in reasons.items():
    print(f"  {cause:>9} -> {effect:<12} {reason}")

# %% [markdown]
# Now read it back, with the family words from 14.1. Check each line against your own drawing.

# %%
print()
print("Nodes:", sorted(g.nodes))
print("Parents of email:      ", sorted(g.predecessors("email")))
print("Children of intensity: ", sorted(g.successors("intensity")))
print("Ancestors of post_orders:", sorted(nx.ancestors(g, "post_orders")))
print("Descendants of email:    ", sorted(nx.descendants(g, "email")))
show(
    draw_dag(
        g,
        title="Shopping intensity drives both the email and the orders",
        treatment="email",
        outcome="post_orders",
    ),
    "day14_northmart_dag",
)

# %% [markdown]
# The treatment is blue and the outcome orange, whenever a graph has them. As equations, with
# a separate noise $U$ for each node, the picture says:
#
# $$
# \begin{aligned}
# \text{loyalty} &= f_0(U_0) \\
# \text{intensity} &= f_1(\text{loyalty},\ U_1) \\
# \text{pre\_orders} &= f_2(\text{intensity},\ U_2) \\
# \text{email} &= f_3(\text{loyalty},\ \text{intensity},\ U_3) \\
# \text{post\_orders} &= f_4(\text{email},\ \text{intensity},\ U_4)
# \end{aligned}
# $$
#
# ## Defend the gaps
#
# The assumptions are the arrows that we left out. Five nodes make ten pairs and we joined six, so
# there are four to defend. Let the computer find them, so that none is forgotten.

# %%
print("\nPairs with no arrow")
for a, b in sorted(sorted(pair) for pair in nx.non_edges(g.to_undirected())):
    print(f"  {a} and {b}")

# %% [markdown]
# | No arrow | We are claiming | We are wrong if |
# | --- | --- | --- |
# | `pre_orders -> email` | Marketing never looked at order counts | The score used them after all |
# | `loyalty -> post_orders` | The club raises orders only by making people keener | Members got a coupon in March |
# | `loyalty -> pre_orders` | The same, before the email | Members got a coupon in January |
# | `pre_orders -> post_orders` | One order does not bring about the next | Each parcel holds a voucher |
#
# Time rules out the reverse of each, since membership was settled before week 1. And there is one
# more claim, the largest: **we have left out no common cause** of any two nodes.
#
# It is tempting to draw arrows out of `pre_orders`, since it comes first and we have a column for
# it. Go back to what a cause is: if you slipped one extra order into a customer's January, and left
# their keenness as it was, would they be any likelier to get the email? No. `pre_orders` is a
# **proxy**: a noisy sign of `intensity`, as a thermometer is of a fever.
#
# ## Does the story fit what we see?
#
# **Predict.** Among customers with the same membership, will the share who got the email rise with
# `pre_orders`, or stay flat? Remember that marketing never looked at `pre_orders`.

# %%
is_member = pl.col("is_loyalty") == 1
shares = (
    load_customers()
    .group_by(pl.col("pre_orders").clip(upper_bound=5))
    .agg(
        non_members=pl.col("email").filter(~is_member).mean(),
        members=pl.col("email").filter(is_member).mean(),
    )
    .sort("pre_orders")
)
print("\nShare who got the email (the last row is 5 or more)")
table(shares, decimals=2)

# %% [markdown]
# It rises steeply, give or take some noise, with no arrow from `pre_orders` to `email`. A customer
# with many orders is probably keen, and keen customers were chosen. It is the cocoa and the vans
# again. Had we drawn arrows wherever we saw a correlation, we would have drawn this one wrongly.
# **The graph comes from knowledge of how the data arose.** The data get their say afterwards, in
# 14.5.
#
# ## Why marketing's number is not the effect
#
# List every path between the treatment and the outcome.

# %%
print("\nPaths from email to post_orders")
for path in sorted(nx.all_simple_paths(g.to_undirected(), "email", "post_orders"), key=len):
    print(" ", describe_path(g, path))

# %% [markdown]
# The first is the effect. The other two set out *against* an arrow, and would link emails with
# orders even if nobody ever opened one. The gap between the two groups is a blend of all three.
#
# A common cause of the treatment and the outcome, such as `intensity` (or, through it, `loyalty`),
# is called a **confounder**, and the distortion that it brings is **confounding**. Notice that both
# unwanted paths run through the one node that we did not measure. To see how much that matters, we
# need to know how correlation travels along a path and how to stop it, which is the next lesson.
#
# > **The rule.** Draw the question first. Ask what decided the treatment and what else moves the
# > outcome. Give a reason for every arrow, and a better one for every gap.
#
# ## Try it
#
# Next spring, marketing will choose who gets the email by tossing a coin. Draw that graph, with a
# node `coin`. Which arrows go? Does `intensity` still affect orders? How many paths are left
# between `email` and `post_orders`?

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# kept = [(cause, effect) for cause, effect in reasons if effect != "email"]
# experiment = make_dag([*kept, ("coin", "email")], latent={"intensity"})
# for path in nx.all_simple_paths(experiment.to_undirected(), "email", "post_orders"):
#     print(describe_path(experiment, path))
# ```
#
# The two arrows *into* `email` go, and nothing else changes. Keen shoppers still order more, but
# they are no likelier to be emailed. One path is left, the effect itself. That is why a randomised
# experiment works even when the most important variable is unmeasured.
#
# </details>
#
# **Further reading.** Huntington-Klein, *The Effect* (2021), chapter 7, on drawing causal diagrams.
#
# Next: [14.4 Chain, fork, collider](three_structures.ipynb).
