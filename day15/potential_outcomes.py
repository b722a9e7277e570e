# %% [markdown]
# # 15.1 Potential outcomes
#
# Customers who got SPRING26 placed 1.711 more orders than those who did not. Yesterday's graph told
# us that this gap blends the email's effect with something else, but a graph has no numbers.
#
# **How much of the gap is the effect? And what, exactly, do we mean by "the effect"?**
#
# The cleanest way to find an effect is to toss a coin for each customer, and when you can, you
# should. Often you cannot. The new checkout was launched to everyone at once. The email went out
# last March, and the decision cannot be made again. Or the experiment would be wrong: nobody may
# assign people to smoke. Then all that you have is **observational data**, in which somebody else
# chose who was treated, for reasons of their own. Today is about what such data can tell you.
#
# ## Two outcomes for every customer
#
# Write $T$ for the treatment, 1 if emailed and 0 if not, and $Y$ for the outcome. Now think of one
# customer, $i$, on the morning of 2 March, with two springs ahead of her:
#
# - $Y_i(1)$, the orders that she will place if she gets the email;
# - $Y_i(0)$, the orders that she will place if she does not.
#
# These are her **potential outcomes**. The email's effect on her is the difference, written with
# the Greek letter tau:
#
# $$\tau_i = Y_i(1) - Y_i(0).$$
#
# NorthMart is a simulation, so both springs are on file. It is time to open `data/truth`.

# %%
import numpy as np
import polars as pl
from scipy.special import expit

from causalkit.data import load_customers, load_truth
from causalkit.effects import difference_in_means
from causalkit.pictures import BLUE, GREEN, GREY, INK, RED, new_plot
from workbook.lesson import show, table

customers = load_customers()
truth = load_truth()
both_springs = customers.select("customer_id", "email", "post_orders").hstack(
    truth.select("y0", "y1", "tau")
)

print("What the simulation knows: orders without the email (y0), with it (y1), and the effect")
table(both_springs.head(10))

# %% [markdown]
# With this table there would be nothing to learn: subtract one column from another, and go home.
# But only one of the two springs ever happens. Look at `post_orders`. It is `y1` for those who got
# the email, and `y0` for those who did not. The other is the **counterfactual**, what would have
# happened. Let us hide what no analyst could see.

# %%
emailed = pl.col("email") == 1
as_seen = both_springs.with_columns(
    y0=pl.when(~emailed).then(pl.col("y0")), y1=pl.when(emailed).then(pl.col("y1"))
)

print("\nWhat an analyst knows")
table(as_seen.with_columns(tau=pl.col("y1") - pl.col("y0")).head(10))

# %% [markdown]
# Every row has a hole, so the column that we care about is empty. More customers would only bring
# more holes. Paul Holland (1986) called this the **fundamental problem of causal inference**: you
# never see both potential outcomes of the same person.
#
# ## Four questions, four averages
#
# One person's effect is out of reach, but an *average* of effects may not be. There are several
# averages, and they answer different questions. The one that you set out to learn is your
# **estimand**. A recipe for computing it from data is an **estimator**, and the number that comes
# out is an **estimate**.
#
# | Estimand | Definition | The question that it answers |
# | --- | --- | --- |
# | **ATE**, the average treatment effect | $E[\tau]$ | Should we email everyone, or no one? |
# | **ATT**, the average effect on the treated | $E[\tau \mid T = 1]$ | Did the campaign that we ran pay off? |
# | **CATE**, the conditional average effect | $E[\tau \mid X = x]$ | Whom should we email? ($X$ is what we know of them beforehand.) |
# | **LATE**, the local average effect | $E[\tau \mid \text{persuadable}]$ | What does our app do for those whom an invitation persuades to install it? |
#
# As before, $E$ is an average, and the bar means "among those with". The LATE is for treatments
# that you cannot hand out, but only encourage with a *nudge*, such as an invitation. It is the
# average effect among the people who take the treatment if nudged, and not otherwise, and it has [a
# lesson of its own](compliers.ipynb). The other three we can read off the full table.
#
# **Predict.** The email raises everyone's rate of ordering by the same percentage, and marketing
# sent it to keen shoppers. Which is larger, the ATE or the ATT?

# %%
t, y0, y1, tau = (both_springs[column].to_numpy() for column in ["email", "y0", "y1", "tau"])
member = customers["is_loyalty"].to_numpy() == 1
ate, att = tau.mean(), tau[t == 1].mean()

print("\nTrue average effects, in orders per customer")
print(f"  ATE,  everyone:     {ate:.4f}")
print(f"  ATT,  the emailed:  {att:.4f}")
print(f"        the rest:     {tau[t == 0].mean():.4f}")
print(f"  CATE, members:      {tau[member].mean():.4f}")
print(f"  CATE, non-members:  {tau[~member].mean():.4f}")

# %% [markdown]
# The ATT, because the same percentage of a larger number is more orders. The campaign earned 0.44
# orders an email. Sent to everyone it would earn 0.32 an email, because the customers whom
# marketing would be adding gain only 0.26 each. None of these is anywhere near 1.711.
#
# ## Where the rest of the gap comes from
#
# Marketing's number is the **naive difference**: the average outcome of the treated, less that of
# the untreated. The two groups are often called **arms**. We see $Y(1)$ in one arm and $Y(0)$ in
# the other, so
#
# $$\text{naive difference} = E[Y(1) \mid T = 1] - E[Y(0) \mid T = 0].$$
#
# Two things change between those terms: the treatment, and the people. To change one at a time,
# put a stepping stone between them, $E[Y(0) \mid T = 1]$. That is what the emailed customers would
# have ordered with no email.
#
# No analyst can compute it, but we can.


# %%
def three_averages(t: np.ndarray, y0: np.ndarray, y1: np.ndarray) -> tuple[float, float, float]:
    """Average outcomes of the untreated, the treated had they been left alone, and the treated."""
    return y0[t == 0].mean(), y0[t == 1].mean(), y1[t == 1].mean()


untreated, stone, treated = three_averages(t, y0, y1)
print("\nAverage orders")
print(f"  not emailed:                   {untreated:.3f}")
print(f"  emailed, had they not been:    {stone:.3f}  (nobody sees this)")
print(f"  emailed:                       {treated:.3f}")
print("naive difference = ATT + selection bias")
print(f"{treated - untreated:.3f} = {treated - stone:.3f} + {stone - untreated:.3f}")

# %%
figure, ax = new_plot("Three quarters of the gap would have been there with no email")
bars = ["Not emailed", "Emailed, had they not been\n(never seen)", "Emailed"]
ax.bar(bars[0], untreated, width=0.55, color=GREY)
ax.bar(bars[1], stone, width=0.55, color="white", edgecolor=BLUE, linestyle="--", linewidth=2)
ax.bar(bars[2], treated, width=0.55, color=BLUE)
for x, low, high, colour, label in [
    (0, untreated, stone, RED, "selection bias"),
    (1, stone, treated, GREEN, "ATT"),
]:
    ax.hlines(high, x - 0.275, x + 0.725, color=INK, linestyle=":")
    ax.annotate("", (x, low), (x, high), arrowprops={"arrowstyle": "<->", "color": colour, "lw": 2})
    ax.text(x + 0.05, (low + high) / 2, f"{label} {high - low:.3f}", color=colour, va="center")
ax.set_ylabel("Orders per customer, weeks 9 to 16")
show(
    figure,
    "day15_selection_bias",
    alt="Three bars of average orders. The step from the customers who were not emailed to the "
    "emailed customers without their email is 1.268, the selection bias. The further step to the "
    "emailed customers as they were is 0.443, the ATT.",
)

# %% [markdown]
# The picture is an equation. Subtract the stepping stone, add it back, and you have
#
# $$
# \text{naive difference} =
# \underbrace{E[Y(1) \mid T = 1] - E[Y(0) \mid T = 1]}_{\text{ATT: same people, other treatment}} +
# \underbrace{E[Y(0) \mid T = 1] - E[Y(0) \mid T = 0]}
# _{\text{selection bias: same treatment, other people}}.
# $$
#
# **Selection bias** is how far apart the arms would have been if nobody had been treated. It is
# yesterday's confounding, now with a size: 1.711 = 0.443 + 1.268. The equation is exact: it is only
# arithmetic. The catch is that an analyst sees only its left side. (A warning for your further
# reading: epidemiologists keep the name *selection bias* for the harm done by filtering rows on a
# collider.)
#
# `causalkit.effects` holds today's estimators. Each takes a table and the names of the treatment
# and the outcome. The simplest computes the naive difference.

# %%
print()
print(difference_in_means(customers, "email", "post_orders"))

# %% [markdown]
# The **standard error** (SE) says how much the estimate would vary from sample to sample, and the
# 95% **confidence interval** (CI) reaches about two of them to each side. This interval is narrow,
# and the effect is far outside it. An interval measures **noise**, the error that averages away
# over many samples. It knows nothing of **bias**, the error that does not.
#
# ## What a coin does
#
# Since we hold both potential outcomes, we can run the campaign again as often as we like: choose
# who is emailed, reveal the matching outcome, and take the naive difference. We will do it a
# thousand times by marketing's rule, which the truth file remembers, and a thousand times by a coin
# that is weighted to send about as many emails.
#
# **Predict.** The coin emails about as many people as marketing did. Will its estimates be centred
# on the ATT of 0.44, or on the ATE of 0.32? And was marketing's 1.711 a fluke?


# %%
def rerun(chance: np.ndarray | float, truth: pl.DataFrame, seed: int = 0) -> np.ndarray:
    """The naive difference in 1,000 campaigns that email each customer with the given chance."""
    rng = np.random.default_rng(seed)
    y0, y1 = truth["y0"].to_numpy(), truth["y1"].to_numpy()
    campaigns = rng.random((1000, truth.height)) < chance
    return np.array([y1[sent].mean() - y0[~sent].mean() for sent in campaigns])


marketing_chance = expit(truth["score"].to_numpy())  # expit squeezes any number into 0 to 1
by_marketing = rerun(marketing_chance, truth)
by_coin = rerun(t.mean(), truth)

print("\nThe naive difference in 1,000 campaigns")
for name, estimates in [("by marketing's rule", by_marketing), ("by a coin", by_coin)]:
    print(f"  {name + ':':<21}average {estimates.mean():.2f}, spread (sd) {estimates.std():.2f}")

# %%
figure, ax = new_plot("A coin leaves the noise and removes the bias")
for estimates, colour, label in [(by_coin, BLUE, "A coin"), (by_marketing, RED, "Marketing")]:
    ax.hist(estimates, bins=np.arange(0, 2.1, 0.025), color=colour, label=f"{label} chooses")
ax.axvline(ate, color=GREEN, linewidth=2, label="The true ATE")
ax.set(xlabel="Naive difference (orders per customer)", ylabel="Campaigns")
ax.legend(frameon=False, loc="upper center")
show(
    figure,
    "day15_rerandomised",
    alt="Two histograms of the naive difference, about equally wide. When a coin chooses, it is "
    "centred on the true ATE of 0.32. When marketing chooses, it is centred far to the right.",
)

# %% [markdown]
# It was no fluke: 1.711 is an ordinary draw from the right-hand pile, all of which is wrong. The
# coin's answers scatter around the ATE. A coin knows nothing about a customer, so each arm is a
# fair sample of everyone. The arms would have ordered alike, so on average the selection bias is
# zero. And the treated are like everybody else, so on average the ATT is the ATE.
#
# ## What we had to assume
#
# The coin's success rests on four assumptions. Nearly every method today needs them too, so they
# are worth knowing by name.
#
# **Exchangeability.** Who is treated has nothing to do with the potential outcomes:
#
# $$\big(Y(0),\ Y(1)\big) \perp\!\!\!\perp T.$$
#
# You could swap the arms and get the same answer. This does *not* say that the outcome is
# independent of the treatment: if the email works, it is not. In observational data we hope for a
# more believable form, that the arms are exchangeable among people who are alike in some measured
# variables $Z$. (We write $Z$ for what we control for, and $X$ for what the effect may vary with. A
# column can be both.) That goes by the name **unconfoundedness**, and it is the subject of the next
# lesson.
#
# **Positivity**, or **overlap.** Every kind of customer has some chance of landing in each arm:
# $0 < P(T = 1 \mid Z) < 1$, where $P$ is a probability. If every member is emailed, no data can
# show what members do without an email.
#
# **Consistency.** The outcome that you see is the potential outcome for the treatment received:
# $Y = Y(T)$. We used this each time that we "revealed" an outcome. It needs a treatment that is
# well defined. "Send SPRING26" is one. "Make the customer more engaged" is not.
#
# **SUTVA**, the *stable unit treatment value assumption*, is what lets us write just two potential
# outcomes for each customer. It has two halves. *No interference:* my outcome does not depend on
# your treatment, as it would if you forwarded your email to me. *No hidden versions:* "emailed"
# means one thing, and not a small coupon for some and a large one for others.
#
# A coin guarantees the first two assumptions. The last two can fail in the best of experiments, as
# the lesson on [spillovers](spillovers.ipynb) shows.
#
# > **The rule.** Name your estimand first. A naive difference is the ATT plus selection bias, so
# > ask how the arms would have differed if nobody had been treated.
#
# ## Try it
#
# Suppose that marketing had run a win-back campaign, and emailed just the customers with no orders
# in weeks 1 to 8. The email harms nobody: no `tau` is negative. Predict the sign of the naive
# difference. Then compute it, and split it with `three_averages`.

# %%
# Your turn.

# %% [markdown]
# <details>
# <summary>Solution</summary>
#
# ```python
# win_back = (customers["pre_orders"] == 0).to_numpy()
# untreated, stone, treated = three_averages(win_back, y0, y1)
# print(f"naive difference {treated - untreated:.3f}")
# print(f"ATT {treated - stone:.3f}, selection bias {stone - untreated:.3f}")
# ```
#
# It is negative. These customers would have ordered far less than the others anyway, and the
# email's small lift does not close the gap. Selection bias can hide an effect, or reverse it, as
# easily as it can inflate one. This campaign works, and would have been cancelled.
#
# </details>
#
# **Further reading.** Holland, "Statistics and causal inference", *Journal of the American
# Statistical Association* 81 (1986). Hernán and Robins, *Causal Inference: What If* (2020),
# chapters 1 to 3.
#
# Next: [15.2 Closing the back door](backdoor.ipynb).
