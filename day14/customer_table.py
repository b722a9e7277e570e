# %% [markdown]
# # 14.2 The helpers and the data
#
# On Monday 2 March 2026, NorthMart sent an email called SPRING26 to some of its customers. Eight
# weeks later the marketing team is celebrating: those who got it have ordered far more than those
# who did not. They want the budget to send it to everyone.
#
# **How many of those orders did the email cause?**
#
# That question will take us two days. The thing whose effect we want, here the email, is called the
# **treatment**, and the thing that it may change, here orders, is the **outcome**. In this lesson
# we meet the tools, build the table, and find a first reason to doubt the celebration.
#
# ## The helpers
#
# `causalkit` is a small package, written to be read. Open two of its files beside this lesson.
#
# [`causalkit/dags.py`](../../causalkit/dags.py) builds each idea on the one before. For
# now, read `make_dag` and `observed`. The rest will make sense as you reach its lesson.
#
# | Functions | What they answer | Lesson |
# | --- | --- | --- |
# | `make_dag`, `observed`, `draw_dag` | What do I believe, and what did I measure? | 14.1, 14.3 |
# | `describe_path`, `path_is_blocked`, `d_separated` | Where can correlation travel? | 14.4 |
# | `implied_independencies` | What does my graph predict about the data? | 14.5 |
# | `backdoor_paths`, `is_valid_adjustment`, `minimal_adjustment_sets` | What must I control for? | Day 15 |
#
# There is no special graph class. `make_dag` checks your arrows and returns an ordinary networkx
# `DiGraph`, with a mark on each latent node. So all of networkx works on it. The arrows decide
# which nodes exist; misspell a name anywhere else, and you get an error that offers the right one.

# %%
import polars as pl

from causalkit.dags import make_dag, observed
from causalkit.data import load_customers, load_panel
from causalkit.pictures import BLUE, GREY, INK, new_plot
from workbook.lesson import show, table

g = make_dag([("mood", "visits"), ("visits", "orders")], latent={"mood"})
g.add_edge("price", "orders")  # plain networkx; a new node counts as observed

print("The helpers")
print("  make_dag returns a", type(g).__name__)
print("  Observed nodes:", sorted(observed(g)))
try:
    make_dag([("mood", "visits")], latent={"moood"})
except ValueError as error:
    print(f"  A typo: {error}")

# %% [markdown]
# [`causalkit/data.py`](../../causalkit/data.py) loads the tables, as polars frames. (If you think
# in pandas, `.to_pandas()` converts any of them.) NorthMart is simulated, so its files come in two
# folders. `data/published` has what a real analyst would get. `data/truth` has what only a
# simulation can know, namely what each customer *would have done* otherwise. We leave that one shut
# until tomorrow.
#
# ## From weeks to customers
#
# The warehouse holds a **panel**: the same customers, observed again and again. There is a row for
# every customer in each of 16 weeks, and the email went out at the start of week 9. Here is one
# customer, in the weeks around it.

# %%
panel = load_panel()
print(f"\nThe panel: {panel.height:,} rows for {panel['customer_id'].n_unique():,} customers")
table(
    panel.filter(pl.col("customer_id") == "C00004", pl.col("week_no").is_between(6, 12)).select(
        "customer_id", "week_no", "treated", "post", "n_orders", "revenue"
    )
)

# %% [markdown]
# `treated` is 1 in *every* row of a customer who got the email, even in the weeks before it. `post`
# is 1 from week 9, for everyone. A week with no orders has a row too.
#
# The decision to email was made once for each customer, so we want one row for each customer. For
# customer $i$, add up the weeks on either side of the email:
#
# $$\text{pre\_orders}_i = \sum_{w=1}^{8} \text{n\_orders}_{iw}, \qquad
# \text{post\_orders}_i = \sum_{w=9}^{16} \text{n\_orders}_{iw}.$$
#
# That is one group-by, in which we also give `treated` the plainer name `email`. We do it by hand,
# then check that `load_customers` agrees.

# %%
by_hand = (
    panel.group_by("customer_id")
    .agg(
        email=pl.col("treated").first(),
        pre_orders=pl.col("n_orders").filter(pl.col("post") == 0).sum(),
        post_orders=pl.col("n_orders").filter(pl.col("post") == 1).sum(),
    )
    .sort("customer_id")
)
customers = load_customers()

print("\nOne row a customer")
table(by_hand.head())
print("The same as load_customers():", by_hand.equals(customers.select(by_hand.columns)))

# %% [markdown]
# ## Before or after?
#
# `load_customers` has more columns than ours. The first thing to ask of each is *when its value was
# settled*, because an arrow cannot point back in time.
#
# | Settled | Columns | Meaning |
# | --- | --- | --- |
# | Before | `region`, `age`, `is_loyalty`, `tenure_days` | Who they are; whether in the loyalty club; days since signing up |
# | Before | `pre_orders`, `pre_revenue`, `pre_active_weeks` | Orders, dollars, and weeks with an order, in weeks 1 to 8 |
# | Before | `pre_discount_share`, `days_since_last_order` | Share of those orders that were discounted; days since the last |
# | The treatment | `email` | 1 if they were sent SPRING26 |
# | After | `post_orders`, `post_revenue`, `post_active_weeks` | Orders, dollars, and weeks with an order, in weeks 9 to 16 |
#
# A column from **before** cannot be an effect of the email, though it may be a reason for it. A
# column from **after** cannot be a reason for the email, though it may be an effect. In a table
# they sit side by side and look alike, and a model that only has to predict would welcome them all.
# Tomorrow you will see what one "after" column does to an estimate of an effect.
#
# Two of the columns have gaps. Find out why before you fill or drop anything.

# %%
no_history = customers.filter(pl.col("pre_orders") == 0)
print("\nMissing values")
for column in customers.columns:
    if missing := customers[column].null_count():
        explained = no_history[column].null_count()
        print(f"  {column}: {missing}, of which {explained} had no order in weeks 1 to 8")

# %% [markdown]
# Someone with no orders in weeks 1 to 8 has no "last order". Dropping those rows would quietly
# remove the 757 least active customers, and we would be studying a different shop.
#
# ## Marketing's number
#
# Now the comparison that started the party. We make it for the eight weeks after the email, and
# also for the eight weeks *before*.
#
# **Predict.** Suppose that the email is the only reason why the two groups differ. Roughly what
# should the gap in `pre_orders` be? And what do you expect to find?

# %%
groups = (
    customers.group_by("email")
    .agg(pl.len().alias("customers"), pl.col("is_loyalty", "pre_orders", "post_orders").mean())
    .sort("email")
)
print("\nAverages in the two groups")
table(groups, decimals=3)
for column in ["post_orders", "pre_orders"]:
    not_emailed, emailed = groups[column]  # the rows are sorted: 0, then 1
    print(f"Gap in {column + ':':<13}{emailed - not_emailed:.3f}")

# %% [markdown]
# Emailed customers placed 1.711 more orders after the email. But they had also placed 1.382 more
# *before* it, when its effect must be zero. Week by week, it looks like this.

# %%
weekly = panel.group_by("treated", "week_no").agg(pl.col("n_orders").mean()).sort("week_no")

figure, ax = new_plot("Most of the gap was there before the email")
for treated, colour, label in [(1, BLUE, "Emailed"), (0, GREY, "Not emailed")]:
    group = weekly.filter(pl.col("treated") == treated)
    ax.plot(group["week_no"], group["n_orders"], "o-", color=colour)
    ax.text(16.3, group["n_orders"][-1], label, color=colour, va="center", fontweight="bold")
ax.axvline(8.5, color=INK, linestyle=":")
ax.text(8.65, 0.02, "SPRING26 is sent", color=INK)
ax.set(xlabel="Week", ylabel="Orders per customer per week", xlim=(0.5, 18.5), ylim=(0, 0.5))
ax.set_xticks(range(1, 17))
show(
    figure,
    "day14_weekly_orders",
    alt="Weekly orders per customer over 16 weeks. The emailed group's line lies far above the "
    "other's from week 1, and the gap widens only a little after the email in week 9.",
)

# %% [markdown]
# The two groups were never alike. So marketing's number is a sum of two things:
#
# $$\text{gap after the email} = \text{what the email did} + \text{how the groups would have
# differed anyway}.$$
#
# The second term is plainly large. That does not make the first one zero. Spring is a slower
# season: the grey line sags after week 8, and the blue one holds up.
#
# You may be itching to subtract the earlier gap from the later one. That is a real method, and we
# will try it in 15.2, but it assumes that the gap would have stayed the same with no email. To
# judge any such assumption we need to know *why* the groups differ, and no column says that. We
# have to go and ask, which is the next lesson.
#
# > **The rule.** Sort your columns into before and after. Then compare the groups on something from
# > before: the treatment cannot have caused any gap that you find there.
#
# ## Try it
#
# The emailed group has more loyalty members. Perhaps that is the whole story? If it is, members who
# were emailed should have looked just like members who were not. Compute the gap in `pre_orders`
# among members alone, and among non-members alone.

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# before = pl.col("pre_orders")
# gap = before.filter(pl.col("email") == 1).mean() - before.filter(pl.col("email") == 0).mean()
# table(customers.group_by("is_loyalty").agg(gap=gap).sort("is_loyalty"), decimals=3)
# ```
#
# Both gaps are still large. Membership is only a part of the story: something else set the emailed
# customers apart, and it was already at work in January.
#
# </details>
#
# **Further reading.** The [data card](../../data/README.md) describes every column. It also gives
# away how NorthMart works, so you may want to draw your own graph first.
#
# Next: [14.3 Who got the email](first_dag.ipynb).
