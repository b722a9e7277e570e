# %% [markdown]
# # 15.3 Bad controls
#
# In the last lesson, every control that we added brought us nearer to the truth, or at least no
# further from it. Your table has two hundred columns. **Why not control for them all?**
#
# ## A puzzle
#
# Three teams each bring you a data set with a treatment `t`, an outcome `y` and one more column,
# `z`. Each wants to know the effect of `t`. Run the next cell without reading its function too
# closely, and look at what it prints.

# %%
import numpy as np
import polars as pl

from causalkit.dags import (
    draw_dag,
    explain_adjustment,
    is_valid_adjustment,
    make_dag,
    optimal_adjustment_set,
)
from causalkit.data import load_customers, load_truth, simulate_dag
from causalkit.effects import ols
from causalkit.pictures import BLUE, GREEN, GREY, INK, new_plot
from workbook.lesson import show, table


def team_data(team: str, forced_t: float | None = None, seed: int = 0) -> pl.DataFrame:
    """One team's data. `forced_t` sets everybody's treatment by intervention."""
    a, b, c = np.random.default_rng(seed).normal(size=(3, 100_000))

    def unless_forced(t: np.ndarray) -> np.ndarray:
        return t if forced_t is None else np.full_like(t, forced_t)

    if team == "A":
        z = np.sqrt(2) * a
        t = unless_forced(z / 2 + b / np.sqrt(2))
        y = 2 * t + z + c
    elif team == "B":
        t = unless_forced(a)
        z = t + b
        y = 2 * t + z + c
    else:
        t = unless_forced(a)
        y = 3 * t + np.sqrt(2) * b
        z = (y - t) / 2 + c / np.sqrt(2)
    return pl.DataFrame({"t": t, "z": z, "y": y})


print("The coefficient of t")
for team in "ABC":
    data = team_data(team)
    alone, with_z = ols(data, "t", "y"), ols(data, "t", "y", adjust=["z"])
    print(
        f"  team {team}:  y ~ t gives {alone.value:.1f} (SE {alone.std_error:.3f}),"
        f"  y ~ t + z gives {with_z.value:.1f} (SE {with_z.std_error:.3f})"
    )

# %% [markdown]
# The output is the same three times. So is every mean, variance and correlation, but for chance. We
# built them so that no statistic can tell them apart.
#
# **Predict.** Is the effect 3 or 2? Must the answer be the same for all three teams?
#
# We can find out by intervening: set `t` to 1 for everyone, then to 0, and compare.

# %%
print("\nThe true effect, by intervention")
for team, shape in [("A", "t <- z -> y"), ("B", "t -> z -> y"), ("C", "t -> z <- y")]:
    change = (team_data(team, forced_t=1)["y"] - team_data(team, forced_t=0)["y"]).to_numpy()
    print(f"  team {team}: {change.mean():.1f}   besides t -> y, its graph has {shape}")

# %% [markdown]
# Team A's `z` is a confounder, and must go in. Team B's is a mediator and team C's a collider, and
# both must stay out. In all three, adding `z` improves the fit and is highly significant. **Whether
# a control is good is not a question about the data.** A **bad control** is one that adds bias, and
# the rest of this lesson is a field guide to them.
#
# ## Controlling for complaints
#
# NorthMart tests a new recommendation algorithm, properly, with a coin. It raises satisfaction by
# 0.5 points. Satisfied customers complain less. The new page also happens to bury the complaint
# button, so it cuts complaints directly too. An analyst, wanting to compare like with like,
# controls for complaints.
#
# **Predict.** The treatment was randomised. How much harm can one control do?


# %%
def algorithm_test(seed: int = 0, n: int = 20_000) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    new = rng.integers(0, 2, n)
    satisfaction = 6 + 0.5 * new + rng.normal(size=n)
    complaints = 13 - 2 * new - satisfaction + rng.normal(size=n)
    return pl.DataFrame({"new": new, "satisfaction": satisfaction, "complaints": complaints})


test = algorithm_test()
print("\nThe new algorithm's effect on satisfaction (the truth is 0.5)")
print(f"  no controls:            {ols(test, 'new', 'satisfaction').value:+.2f}")
print(f"  controlling complaints: {ols(test, 'new', 'satisfaction', ['complaints']).value:+.2f}")

# %%
figure, (left, right) = new_plot(
    "The new algorithm wins overall, and loses at every level of complaints",
    columns=2,
    sharey=True,
    width_ratios=[1, 3],
)
for arm, colour, line, label in [(0, GREY, INK, "Old"), (1, BLUE, BLUE, "New")]:
    rows = test.filter(pl.col("new") == arm)
    x, y = rows["complaints"].to_numpy(), rows["satisfaction"].to_numpy()
    left.scatter(arm + np.linspace(-0.25, 0.25, 700), y[:700], s=5, color=colour, alpha=0.3)
    left.hlines(y.mean(), arm - 0.4, arm + 0.4, color=line, linewidth=2)
    right.scatter(x[:700], y[:700], s=5, color=colour, alpha=0.3)
    ends = np.quantile(x, [0.005, 0.995])
    right.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color=line, linewidth=2, label=label)
left.set(title="Everyone", xlabel="Algorithm", ylabel="Satisfaction (points)")
left.set_xticks([0, 1], ["Old", "New"])
right.set(title="Holding complaints still", xlabel="Complaints (score)")
right.legend(frameon=False)
show(
    figure,
    "day15_collider_flip",
    alt="Left: average satisfaction is higher under the new algorithm. Right: satisfaction against "
    "complaints, where the new algorithm's line lies below the old one's all the way along.",
)

# %% [markdown]
# Enough to turn a success into a failure: **a collider can flip the sign.** Pick any level of
# complaints in the right panel. A customer who complained that much *with the button buried* must
# have been really unhappy. The control has matched the new arm's grumblers with the old arm's
# contented customers. A coin closes the back door, but it cannot stop you from opening
# `new -> complaints <- satisfaction`.
#
# ## Choosing rows is controlling too
#
# A new virus reaches a made-up town, where smoking has no effect at all on who catches it. A
# researcher studies the people who are easiest to reach, the patients in the hospital. Both smoking
# and the virus can put you there, so `admitted` is a collider, and she has conditioned on it before
# she writes a line of code. We try three rules for who is admitted.
#
# **Predict.** Under the first rule, either trouble alone makes admission much likelier. Among
# patients, will smokers have the virus more often than non-smokers, or less?

# %%
ADMISSION = {  # the chance of admission with: neither, smoking only, the virus only, both
    "either counts": [0.05, 0.40, 0.40, 0.60],
    "each triples the chance": [0.05, 0.15, 0.15, 0.45],
    "it takes both": [0.05, 0.05, 0.05, 0.60],
}


def town(chances: list[float], seed: int = 0, n: int = 200_000) -> pl.DataFrame:
    rng = np.random.default_rng(seed)
    smokes = rng.random(n) < 0.3
    virus = rng.random(n) < 0.2
    case = smokes + 2 * virus  # 0 to 3, in the order of the chances
    admitted = rng.random(n) < np.take(chances, case)
    return pl.DataFrame({"smokes": smokes, "virus": virus, "admitted": admitted})


def virus_rates(people: pl.DataFrame) -> pl.DataFrame:
    virus, smokes = pl.col("virus"), pl.col("smokes")
    return people.select(smokers=virus.filter(smokes).mean(), others=virus.filter(~smokes).mean())


samples = {"the whole town": town(ADMISSION["either counts"])}
for rule, chances in ADMISSION.items():
    samples[f"patients, if {rule}"] = town(chances).filter("admitted")
rates = pl.concat(virus_rates(people) for people in samples.values())

print("\nThe share with the virus (smoking has no effect)")
table(pl.DataFrame({"among": list(samples)}).hstack(rates), decimals=2)

# %% [markdown]
# Under the first rule, smoking looks strongly protective. A patient who does not smoke needs some
# other reason to be in hospital, and often it is the virus. But the direction is no law of nature:
# the third rule makes smoking look harmful. The second makes no false link at all, because the
# virus triples the chance for smokers and non-smokers alike. To know what a selected sample does to
# you, you must know how it was selected. At NorthMart, "active users only" and "those who answered
# the survey" are hospitals too.
#
# ## Controlling for a mediator
#
# An email adds 0.2 orders directly. It also brings one more site visit, which adds 0.5. The **total
# effect**, the one that pays for the email, is the sum over both routes:
#
# $$\underbrace{0.2}_{\text{direct}} + \underbrace{1 \times 0.5}_{\text{through visits}} = 0.7.$$
#
# From here on, yesterday's `simulate_dag` makes the data. Each node is the sum of its parents, each
# times the number on its arrow, plus noise. We try a second world too, in which a latent need for
# groceries drives both visits and orders.
#
# **Predict.** What does controlling for `visits` give in each?

# %%
Effects = dict[tuple[str, str], float]

MEDIATED: Effects = {("email", "orders"): 0.2, ("email", "visits"): 1, ("visits", "orders"): 0.5}
WITH_NEED: Effects = MEDIATED | {("need", "visits"): 1, ("need", "orders"): 1}


def simulate(effects: Effects, n: int = 50_000, seed: int = 0) -> pl.DataFrame:
    return simulate_dag(make_dag(list(effects)), n, seed=seed, effects=effects)


print("\nThe email's coefficient (total effect 0.7, direct effect 0.2)")
for name, effects in [("plain mediator", MEDIATED), ("with a latent need", WITH_NEED)]:
    data = simulate(effects)
    total, held = (ols(data, "email", "orders", z).value for z in [[], ["visits"]])
    print(f"  {name + ':':<20}no controls {total:+.1f}, controlling visits {held:+.1f}")

# %% [markdown]
# In the first world you get the direct effect, a right answer to a question that we did not ask. In
# the second you do not even get that, because `visits` is also a collider, on the path
# `email -> visits <- need -> orders`.
#
# ## NorthMart's "after" columns
#
# Our best regression for SPRING26 stalled at 1.062, when the truth is 0.3 or 0.4. Two columns are
# still unused: `post_revenue` and `post_active_weeks`. Orders are what bring revenue and make a
# week active, so both are *descendants of the outcome*. We add each to our observed controls, and
# then to the regression that was already right, the one with intensity.

# %%
customers = load_customers().hstack(load_truth().select("mu0"))
starts = {"loyalty, pre_orders": ["is_loyalty", "pre_orders"], "intensity": ["mu0"]}
extras = {
    "alone": [],
    "+ post_revenue": ["post_revenue"],
    "+ post_active_weeks": ["post_active_weeks"],
}
coefficients = {
    name: [ols(customers, "email", "post_orders", z + extra).value for z in starts.values()]
    for name, extra in extras.items()
}
print("\nThe coefficient of SPRING26")
table(pl.DataFrame({"controls": list(starts), **coefficients}), decimals=3)

# %% [markdown]
# The first row looks like progress: 0.573 and 0.111 are both nearer to the truth than 1.062. The
# second row shows that this is an accident. Among customers who spent the same, orders differ less,
# whatever the reason. So a control that merely echoes the outcome tends to pull the coefficient
# towards zero, right or wrong. In the first row that error happened to offset the confounding. In
# real work there is no truth file to tell you when two errors have cancelled.
#
# ## Is a column from "before" always safe?
#
# So far, every bad control was settled after the treatment. Let us try one from before. Does using
# NorthMart's app raise spending? People who like gadgets use the app more, and wrote more product
# reviews *last year*. Keen cooks spend more, and also wrote more reviews. We measure neither taste.

# %%
M_SHAPE: Effects = {
    ("likes_gadgets", "app"): 1,
    ("likes_gadgets", "reviews"): 1,
    ("likes_cooking", "reviews"): 1,
    ("likes_cooking", "spending"): 1,
    ("app", "spending"): 0.5,
}
m_graph = make_dag(list(M_SHAPE), latent={"likes_gadgets", "likes_cooking"})
corners = {
    "likes_gadgets": (0, 2),
    "likes_cooking": (4, 2),
    "reviews": (2, 1),
    "app": (0, 0),
    "spending": (4, 0),
}
print()
show(
    draw_dag(
        m_graph,
        title="Two latent tastes, and last year's reviews",
        pos=corners,
        treatment="app",
        outcome="spending",
    ),
    "day15_m_bias",
)

# %% [markdown]
# **Predict.** `reviews` came first, is correlated with both the treatment and the outcome, and lies
# on a backdoor path. It looks just like a confounder. Should you control for it?

# %%
data = simulate(M_SHAPE)
print("\nThe app's effect on spending (the truth is 0.5)")
for z in [[], ["reviews"]]:
    print(f"  controlling {z}: {ols(data, 'app', 'spending', z).value:.1f}")
print()
print(explain_adjustment(m_graph, "app", "spending", ["reviews"]))

# %% [markdown]
# No. The backdoor path was already blocked, at the collider, and the control opens it. This is
# called **M-bias**, after the shape of the graph. A harmful collider need not be caused by the
# treatment or the outcome.
#
# You may hear the shortcut "adjust for every measured node on a backdoor path". It fails here, and
# it fails with mediators too. If a sale week brought both emails and visits, `visits` would lie on
# the backdoor path `email <- sale -> visits -> orders`, and you should control for `sale` alone.
# Check the *set*, with `explain_adjustment`.
#
# ## Controls that change the noise
#
# Some controls neither add bias nor remove it, and they still matter. In this world nothing
# confounds a discount's effect on sales. The weather moves only sales. The manager's generosity
# moves only the discount. And the discount decides how many price tags get printed, which affects
# nothing.

# %%
SHOP: Effects = {
    ("discount", "sales"): 1,
    ("weather", "sales"): 2,
    ("generosity", "discount"): 2,
    ("discount", "tags"): 0.5,
}
shop = make_dag(list(SHOP))
print()
show(
    draw_dag(
        shop,
        title="No backdoor path, and three controls to try",
        treatment="discount",
        outcome="sales",
    ),
    "day15_shop_dag",
)

# %% [markdown]
# We draw 300 small samples, and try each control in turn, and no control at all.
#
# **Predict.** All four regressions will be right on average. Which will vary least from sample to
# sample, and which most?


# %%
def estimates_by_control(effects: Effects, seed: int = 0) -> dict[str, np.ndarray]:
    """The discount's coefficient in 300 samples of 200 rows, under each choice of control."""
    samples = simulate(effects, 300 * 200, seed).iter_slices(200)
    choices = {
        "weather": ["weather"],
        "nothing": [],
        "tags": ["tags"],
        "generosity": ["generosity"],
    }
    found = [
        [ols(rows, "discount", "sales", z).value for z in choices.values()] for rows in samples
    ]
    return dict(zip(choices, np.transpose(found), strict=True))


spread = estimates_by_control(SHOP)
print("\nThe discount's coefficient in 300 samples (the truth is 1), controlling for")
for control, found in spread.items():
    print(f"  {control:<12}average {found.mean():.1f}, spread (sd) {found.std():.2f}")

# %%
roles = ["a cause of sales", "", "an effect of the discount", "a cause of the discount"]
figure, ax = new_plot("Four unbiased regressions, and not equally precise", size=(8, 3.8))
for row, found in enumerate(spread.values()):
    ax.scatter(found, row + np.linspace(-0.25, 0.25, len(found)), s=7, color=BLUE, alpha=0.5)
ax.axvline(1, color=GREEN, label="The truth")
ax.set_yticks(range(4), [f"{z}\n{role}".strip() for z, role in zip(spread, roles, strict=True)])
ax.set(xlabel="Estimated effect of the discount (one dot a sample)", ylabel="Control")
ax.invert_yaxis()
ax.legend(frameon=False, loc="upper right")
show(
    figure,
    "day15_precision",
    alt="Four strips of estimates, all centred on the truth. The strip that controls for weather "
    "is the narrowest, and the one that controls for generosity is the widest.",
)

# %% [markdown]
# One formula explains all four. With $n$ rows, straight lines and equally noisy rows, the standard
# error of the coefficient is about
#
# $$\text{SE} \approx \frac{\text{sd of the outcome, beyond what the regression explains}}
# {\sqrt{n} \times \text{sd of the treatment, beyond what the controls explain}}.$$
#
# **A cause of the outcome that is unrelated to the treatment shrinks the top.** So "control for the
# minimal set and nothing else" is too strict: any valid set will do, and this one is better. That
# is why experimenters control for a baseline measurement even after tossing a coin, a practice
# known as **ANCOVA** (analysis of covariance).
#
# **A cause of the treatment alone shrinks the bottom.** It throws away the very variation that we
# learn from. `optimal_adjustment_set` knows both facts.
#
# And `tags`? It descends from the treatment, so it fails the backdoor criterion, and yet it brought
# no bias, only noise. The criterion is *sufficient*, not *necessary*: passing it is a guarantee,
# and failing it means only that you have none.

# %%
print("\nThe most precise valid set:", optimal_adjustment_set(shop, "discount", "sales"))
print("Does tags meet the criterion?", is_valid_adjustment(shop, "discount", "sales", ["tags"]))

# %% [markdown]
# ### When some bias remains
#
# A cause of the treatment has one more vice. Add a confounder that we cannot measure, the buzz
# around a product, so that some bias remains whatever we do.

# %%
WITH_BUZZ: Effects = SHOP | {("buzz", "discount"): 1, ("buzz", "sales"): 1}
data = simulate(WITH_BUZZ)
print("\nWith a latent confounder (the truth is still 1)")
print(f"  no controls:            {ols(data, 'discount', 'sales').value:.2f}")
print(f"  controlling generosity: {ols(data, 'discount', 'sales', ['generosity']).value:.2f}")

# %% [markdown]
# The bias has about tripled. Generosity was the clean part of the variation in discounts. Take it
# out, and buzz makes up more of what is left. This is **bias amplification**, and it is a reason
# not to choose controls by how well they predict the treatment.
#
# > **The rule.** Choose controls from the graph, never from the fit. Leave out whatever the
# > treatment causes. From the rest, block the back doors and add causes of the outcome, but leave
# > out colliders that would open a path, and causes of the treatment alone. A filter on rows counts
# > as a control.
#
# The whole guide fits on [one page](../../docs/what-to-control-for.md).
#
# ## Try it
#
# Suppose that writing reviews also leads people to the app: add `reviews -> app` to the M. Now
# `reviews` is a collider on one backdoor path, and the middle of a chain on another. Should you
# control for it? Try both, and ask `explain_adjustment`. What would you go and measure?

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# tangled = M_SHAPE | {("reviews", "app"): 1}
# graph = make_dag(list(tangled), latent={"likes_gadgets", "likes_cooking"})
# data = simulate(tangled)
# for z in [[], ["reviews"], ["likes_cooking"], ["reviews", "likes_gadgets"]]:
#     print(f"Controlling {z}: {ols(data, 'app', 'spending', z).value:.2f}")
# print(explain_adjustment(graph, "app", "spending", []))
# ```
#
# Neither choice is right. Leave it out, and `app <- reviews <- likes_cooking -> spending` is open.
# Put it in, and the M opens. Measuring either taste would save you: `likes_cooking` blocks both
# paths alone, and `likes_gadgets` shuts the M again after `reviews` has opened it.
# `explain_adjustment` names just one way out.
#
# </details>
#
# **Further reading.** Cinelli, Forney and Pearl, "A crash course in good and bad controls",
# *Sociological Methods & Research* 53 (2024). Their models 14 and 15, like `tags`, fail the
# criterion and bring no bias.
#
# Next: [15.4 When regression fails](when_ols_fails.ipynb).
