# %% [markdown]
# # 15.8 Spillovers
#
# NorthMart tests priority delivery with an **A/B test**, the trade's name for a randomised
# experiment. A coin picks half of the customers, their parcels jump the queue, and they spend 2
# dollars a week more than the other half. There is no confounding and the interval is narrow. So
# priority delivery is launched for everyone, and the gain is a fraction of what was promised.
#
# **How can a flawless experiment give the wrong answer?**
#
# Think about what it means for everyone to jump a queue.
#
# ## When my outcome depends on your treatment
#
# In 15.1 we gave each customer two potential outcomes, and said that this takes an assumption,
# SUTVA. Its first half is *no interference*. An effect of one person's treatment on another
# person's outcome is called a **spillover**, and it is common wherever people share something.
#
# | What is shared | For example | The untreated are | So an A/B test |
# | --- | --- | --- | --- |
# | A social network | Treated users send a recipe to their friends | Helped | Misses a gain |
# | A server | A heavy new page slows the site for all | Harmed | Misses a cost |
# | A marketplace | Treated customers take the couriers, or the last of the stock | Harmed | Misses a cost, and counts sales that only moved as new |
#
# One rule covers all three: a comparison of two arms cannot see what happens to both.
#
# With spillovers, a potential outcome depends on the *whole list* of who is treated. The launch
# decision is about two such lists, all ones and all zeros. Their difference is the **total average
# treatment effect**:
#
# $$\text{TATE} = E\big[\,Y(\text{everyone treated}) - Y(\text{no one treated})\,\big].$$
#
# An A/B test visits neither of those worlds. Both of its arms live in a third, where half are
# treated.
#
# ## A marketplace that we control
#
# There are 200 towns with 50 customers each, and each town has its own couriers. Priority adds 2
# dollars to your own spending. But the more of your neighbours have it, the longer you wait:
#
# $$Y = \text{usual spending} + 2 \times \text{own treatment}
# - 1.5 \times \text{share of neighbours treated}.$$
#
# **Predict.** From that equation, what is the TATE? And why does the A/B test find all of the 2,
# and none of the 1.5?

# %%
from collections.abc import Callable

import numpy as np
import polars as pl

from causalkit.effects import Estimate, difference_in_means
from causalkit.pictures import BLUE, GREEN, GREY, INK, RED, new_plot
from workbook.lesson import show

TOWNS, PEOPLE = 200, 50


def spending(t: np.ndarray, seed: int = 0, spillover: float = -1.5, leak: float = 0) -> np.ndarray:
    """Weekly dollars, given everyone's treatment. Both have a row for each town.

    `leak` is the part of the spillover that comes from the next town along.
    """
    rng = np.random.default_rng([seed, 0])
    usual = 30 + rng.normal(0, 0.7, (TOWNS, 1)) + rng.normal(0, 2, (TOWNS, PEOPLE))
    neighbours = (t.sum(axis=1, keepdims=True) - t) / (PEOPLE - 1)
    next_town = np.roll(t.mean(axis=1, keepdims=True), 1)
    return usual + 2 * t + spillover * ((1 - leak) * neighbours + leak * next_town)


def true_tate(spillover: float = -1.5, leak: float = 0) -> float:
    everyone, no_one = np.ones((TOWNS, PEOPLE)), np.zeros((TOWNS, PEOPLE))
    return np.mean(spending(everyone, 0, spillover, leak) - spending(no_one, 0, spillover, leak))


def coin_per_customer(seed: int = 0, share: float = 0.5) -> np.ndarray:
    return np.random.default_rng([seed, 1]).random((TOWNS, PEOPLE)) < share


def compare(t: np.ndarray, y: np.ndarray) -> Estimate:
    return difference_in_means(pl.DataFrame({"t": t.ravel(), "y": y.ravel()}), "t", "y")


t = coin_per_customer()
y = spending(t)
print("Priority delivery, in dollars a week")
print(f"  The TATE, by treating everyone and then no one: {true_tate():.2f}")
print(f"  An A/B test, by hand: {y[t].mean() - y[~t].mean():.3f}")
print(" ", compare(t, y))

# %% [markdown]
# The test finds about 2, and the launch delivers $2 - 1.5 = 0.5$. To see why, run the test at many
# sizes, from treating a few customers to treating nearly all, and plot the two arms separately.

# %%
shares = np.linspace(0.02, 0.98, 13)
tests = [coin_per_customer(share=share) for share in shares]
no_one = spending(np.zeros((TOWNS, PEOPLE))).mean()

figure, ax = new_plot("An A/B test measures the gap between the lines, not the launch")
ax.plot(shares, [spending(t)[t].mean() for t in tests], "o-", color=BLUE, label="With priority")
ax.plot(shares, [spending(t)[~t].mean() for t in tests], "o-", color=GREY, label="Without")
ax.hlines(no_one, 0, 1.03, color=INK, linestyle=":", label="If no one is treated")
for x, low, high, colour, label in [
    (0.5, y[~t].mean(), y[t].mean(), RED, "A/B test"),
    (1.02, no_one, no_one + true_tate(), GREEN, "TATE"),
]:
    ax.annotate("", (x, low), (x, high), arrowprops={"arrowstyle": "<->", "color": colour, "lw": 2})
    ax.text(x + 0.02, (low + high) / 2, label, color=colour, va="center", fontweight="bold")
ax.set(xlabel="Share of customers treated", ylabel="Spending (dollars a week)", xlim=(0, 1.13))
ax.legend(frameon=False, loc="upper right")
print()
show(
    figure,
    "day15_spillover_lines",
    alt="Average spending of each arm against the share treated. The lines fall in parallel, 2 "
    "dollars apart. The right end of the treated line is only 0.5 above the left end of the "
    "untreated line, and that is the TATE.",
)

# %% [markdown]
# In this world the spillover drags both arms down equally, and cancels out of their difference. (In
# a real queue the untreated may lose more, and the lines need not be parallel.) The test is right
# about one thing, the **direct effect** of giving *you* priority while everyone else's treatment
# stays as it is. Here "direct" means "not through other people". The launch goes from the left end
# of the grey line to the right end of the blue one. More customers would only measure the wrong gap
# more precisely. But the picture suggests a check: treat different shares in different places, and
# see whether the grey line slopes.
#
# ## Toss the coin for whole towns
#
# We need some customers to live in a world where everyone is treated, and some in a world where no
# one is. If spillovers stop at the edge of town, then a town is such a world. So give all of its
# customers the same treatment. A group that is assigned together is a **cluster**, and this is a
# **cluster-randomised** experiment.
#
# $$\widehat{\text{TATE}} = \text{average of the treated towns} - \text{average of the others}.$$
#
# **Predict.** We run each design 300 times. The clustered one should be right on average. What will
# it cost?


# %%
def coin_per_town(seed: int = 0) -> np.ndarray:
    coins = np.random.default_rng([seed, 1]).random((TOWNS, 1)) < 0.5
    return coins.repeat(PEOPLE, axis=1)


def experiments(
    design: Callable[[int], np.ndarray],
    seeds: range = range(300),
    spillover: float = -1.5,
    leak: float = 0,
) -> np.ndarray:
    """The difference between the arms in each of many experiments."""
    found = []
    for seed in seeds:
        t = design(seed)
        y = spending(t, seed, spillover, leak)
        found.append(y[t].mean() - y[~t].mean())
    return np.array(found)


designs = {
    "a coin per customer": experiments(coin_per_customer),
    "a coin per town": experiments(coin_per_town),
}
print("\n300 experiments (the TATE is 0.5)")
for name, found in designs.items():
    print(f"  {name + ':':<21}average {found.mean():.2f}, spread (sd) {found.std():.2f}")

# %%
figure, ax = new_plot("Randomising towns is noisier, and aims at the right number")
for (name, found), colour in zip(designs.items(), [RED, BLUE], strict=True):
    ax.hist(found, bins=np.arange(0, 2.3, 0.03), color=colour, label=name.capitalize())
ax.axvline(true_tate(), color=GREEN, linewidth=2, label="The true TATE")
ax.set(xlabel="Estimated effect (dollars a week)", ylabel="Experiments")
ax.legend(frameon=False, loc="upper center")
show(
    figure,
    "day15_clusters",
    alt="Two histograms of estimates. With a coin per customer they form a narrow spike at 2. "
    "With a coin per town they form a wider heap centred on the true TATE of 0.5.",
)

# %% [markdown]
# Precision. Towns differ from each other, and we have tossed 200 coins where we used to toss ten
# thousand. The interval has to know that. The simplest way to tell it is to **analyse what you
# randomised**: one row for each town. Let us count how often each kind of interval covers the
# truth.


# %%
def coverage(seeds: range = range(200)) -> dict[str, float]:
    """How often the 95% interval of a cluster-randomised experiment holds the TATE."""
    truth, hits = true_tate(), []
    for seed in seeds:
        t = coin_per_town(seed)
        y = spending(t, seed)
        both = [compare(t, y), compare(t[:, 0], y.mean(axis=1))]
        hits.append([found.ci_low <= truth <= found.ci_high for found in both])
    return dict(zip(["a row per customer", "a row per town"], np.mean(hits, axis=0), strict=True))


print("\nShare of 95% intervals that cover the TATE")
for rows, covered in coverage().items():
    print(f"  {rows + ':':<21}{covered:.1%}")

# %% [markdown]
# With a row per customer, the interval takes fifty neighbours for fifty separate pieces of
# evidence, and misses about four times in ten. If your clusters differ in size, a row for each
# gives the average *town's* effect. For the average customer's, keep the customers' rows and ask
# for *cluster-robust* standard errors (`cov_type="cluster"` in statsmodels).
#
# ## When the clusters leak
#
# All of this assumed that spillovers stay within a cluster. Suppose that couriers also serve the
# next town, whose coin was tossed separately.
#
# **Predict.** As the leak grows, where does the estimate go?

# %%
print("\nA coin per town, when part of the spillover comes from the next town")
for leak in [0, 0.2, 0.6]:
    found = experiments(coin_per_town, leak=leak)
    print(f"  leak {leak:.0%}: estimate {found.mean():.1f}, TATE {true_tate(leak=leak):.1f}")

# %% [markdown]
# Back towards the A/B test's 2. Whatever crosses the border falls on both arms alike, and cancels
# again. So draw clusters along the lines of what is shared: delivery regions for couriers, circles
# of friends for a network, whole machines for a server. Larger clusters leak less, but there are
# fewer of them, so you trade bias for noise.
#
# ## The other half of SUTVA: hidden versions
#
# SUTVA also asks that the treatment be one thing. Suppose that "priority" meant same-day delivery
# when a van was free, which is worth 4 dollars, and next-day otherwise, which is worth 1. The table
# records both as a 1. In a small pilot, a van is nearly always free. At full scale it seldom is.
# There is no queue in this world, so that we see one problem at a time.


# %%
def two_versions(same_day_share: float, seed: int = 0) -> Estimate:
    rng = np.random.default_rng(seed)
    t = rng.random(20_000) < 0.5
    worth = np.where(rng.random(20_000) < same_day_share, 4, 1)
    return compare(t, 30 + worth * t + rng.normal(0, 2, 20_000))


print("\nTwo experiments on 'priority delivery'")
for share in [0.9, 0.2]:
    print(f"  {share:.0%} same-day: {two_versions(share).value:.1f}")

# %% [markdown]
# Both experiments are right, each about its own mix of versions:
# $0.9 \times 4 + 0.1 \times 1 = 3.7$, and $0.2 \times 4 + 0.8 \times 1 = 1.6$. There is no such
# number as "the effect of priority delivery". Record the version, and test the one that you will
# launch.
#
# > **The rule.** Ask what your arms share. If one person's treatment can reach another's outcome,
# > randomise groups that contain the spillover, and analyse those groups.
#
# ## Try it
#
# Turn the marketplace into a social network. The treatment is now a recipe feature, and treated
# neighbours *raise* your spending: `spillover=1`. Predict the TATE and what each design will find.
# Then run them.

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# print(f"TATE: {true_tate(spillover=1):.1f}")
# print(f"A coin per customer: {experiments(coin_per_customer, spillover=1).mean():.1f}")
# print(f"A coin per town:     {experiments(coin_per_town, spillover=1).mean():.1f}")
# ```
#
# The TATE is 3, and the towns find it. The A/B test says 2, exactly as it did when the TATE was
# 0.5. Its result holds no hint of the spillover's size or even its sign. That has to come from
# knowing how the product works, or from a design that can see it.
#
# </details>
#
# **Further reading.** Hudgens and Halloran, "Toward causal inference with interference", *Journal
# of the American Statistical Association* 103 (2008), where our TATE is a case of the "overall
# effect". Kohavi, Tang and Xu, *Trustworthy Online Controlled Experiments* (2020), chapter 22.
#
# Next: [15.9 Instruments and compliers](compliers.ipynb).
