# %% [markdown]
# # Day 15 exercises
#
# Each exercise is a function. Write its body, and keep its name. In the notebook, run its cell to
# see **passed**, **failed** or **not tried**, with a hint. In the module, run
# `python -m day15.exercises`. A star marks a warm-up, and three stars a hard one.
#
# - Use `causalkit`, NumPy, polars, networkx, statsmodels and scikit-learn as you like. Add cells
#   and helper functions, but keep them in this file: it is all that you hand in.
# - `example("three_questions", 1)` gives the arguments of a function's first example, to play with.
#   The grader tries others, so solve the problem and not the example.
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
import itertools

import networkx as nx
import numpy as np
import polars as pl

from causalkit.dags import draw_dag, is_valid_adjustment, make_dag, minimal_adjustment_sets
from causalkit.effects import g_formula, ols
from causalkit.validation import check_dseparation_implications
from workbook.exercises import example, own_case, self_check

STUDENT_ID = ""

check = self_check("day15", globals())

# %% [markdown]
# ## 1. Three questions for an oracle ★
#
# *After 15.1. 1 point.*
#
# For one afternoon you can see both of every customer's potential outcomes. `table` has their
# orders without the email (`y0`) and with it (`y1`), and whether they really got it (`email`).
# The director of marketing has three questions. She wants **totals**, in orders, and each is a
# comparison with what really happened.
#
# - `"stop"`: how many orders would we have lost by sending no email at all?
# - `"extend"`: how many would we have gained by sending it to everyone?
# - `"cherry_pick"`: how many would we have gained by sending it to just the right people?
#
# The email annoys some customers, so an answer may be negative. Which question is the ATT's?


# %%
def three_questions(table: pl.DataFrame) -> dict[str, float]:
    """A dict with a number for each of "stop", "extend" and "cherry_pick"."""
    raise NotImplementedError  # replace this line with your answer


check("three_questions")

# %% [markdown]
# ## 2. The lucky outage ★★
#
# *After 15.1. 2 points.*
#
# The oracle has gone, but you have had a stroke of luck. Marketing put its favourite customers on a
# list (`on_list`), and then a server fault dropped some of their emails, completely at random.
# Nobody off the list got one. `table` has `on_list`, `email` and `orders`.
#
# The dashboard shows the naive difference: the mean orders of those who got the email, less the
# mean of all who did not. Split it into the ATT and the selection bias, with no `y0` to look at.


# %%
def split_the_gap(table: pl.DataFrame) -> dict[str, float]:
    """A dict with a number for each of "att" and "selection_bias"."""
    raise NotImplementedError  # replace this line with your answer


check("split_the_gap")

# %% [markdown]
# ## 3. Next quarter's coupons ★★
#
# *After 15.2. 2 points.*
#
# Who got last quarter's coupon depended on their `segment` and on chance, nothing else. The raw
# rows have been deleted. You have `cells`, with a row for each `segment` and `coupon` (0 or 1): its
# number of `customers`, and their mean `spend`. A cell with nobody in it has no row.
#
# Marketing brings a `plan`, such as `{"new": 0.5, "regular": 0, "vip": 1}`: the share of each
# segment that is to get a coupon, by lottery. What would the same customers spend under that plan,
# on average? The adjustment formula answers this for "everyone" and for "no one". Stretch it.
#
# If the data cannot say, return `"impossible"`.


# %%
def spend_under_plan(cells: pl.DataFrame, plan: dict[str, float]) -> float | str:
    """The mean spend of all customers, or "impossible"."""
    raise NotImplementedError  # replace this line with your answer


check("spend_under_plan")

# %% [markdown]
# ## 4. Seven columns, one regression ★★
#
# *After 15.3. 3 points.*
#
# Some customers installed NorthMart's app in April. You want its total effect on their spending in
# May. A colleague would "throw in everything". Here is all there is to know about each column.
#
# - **city.** The app was advertised mostly in cities, where people also spend more.
# - **alerts.** How many of the app's price alerts they opened in May. Alerts tempt people to buy.
# - **flyer.** Whether they take the paper flyer, which sells nothing, but had the app's QR code on
#   it. Thrifty people take it, and thrifty people spend less. Thrift is not measured.
# - **phone.** The app installs more easily on a new phone. Phones have no other link to spending.
# - **points.** Loyalty points earned in May, about one for each dollar spent.
# - **contest.** Whether they entered last year's photo contest, which changed nobody's behaviour.
#   It drew students, who install every app, and new parents, who spend a lot. NorthMart does not
#   know who is either.
# - **household.** Large households spend far more, and are no more likely to install the app.
#
# Give each column a label, supposing that the needed ones are in the regression:
#
# - `"needed"`: leaving it out biases the estimate.
# - `"harmful"`: putting it in biases the estimate.
# - `"sharpens"`: no bias either way, and putting it in narrows the interval.
# - `"blurs"`: no bias either way, and putting it in widens the interval.


# %%
def sort_the_controls() -> dict[str, str]:
    """A dict with a label for each of the seven columns."""
    raise NotImplementedError  # replace this line with your answer


check("sort_the_controls")

# %% [markdown]
# ## 5. Shopping for controls ★★★
#
# *After 15.3. 2 points.*
#
# You have a table with only the treatment and the outcome. A data broker will sell you more
# columns: `prices` maps those on sale to dollars, a dozen at most. There is a catch. Whoever
# exported your table kept only the rows with one value of each column in `filtered_on`, and the
# other rows are gone. (Those columns come before the treatment. The list may be empty.)
#
# What is the **cheapest** set to buy, so that the backdoor criterion holds for the customers who
# are left? If no purchase will do, return `"impossible"`.


# %%
def cheapest_controls(
    g: nx.DiGraph, treatment: str, outcome: str, prices: dict[str, int], filtered_on: list[str]
) -> set[str] | str:
    """The set of columns to buy, or "impossible"."""
    raise NotImplementedError  # replace this line with your answer


check("cheapest_controls")

# %% [markdown]
# ## 6. Fool the regression ★★★
#
# *After 15.4. 2 points.*
#
# "I control for segment, and segment is the only confounder," says a colleague, "so my coefficient
# is the average effect." Design the campaign that cures him.
#
# `sizes` maps each segment to its number of customers, and `effects` to the email's true effect
# there. Choose the share of each segment to email, from 0.05 to 0.95, so that the email's
# coefficient in `orders ~ email + C(segment)` has the **opposite sign** to the ATE, however large
# the sample. It can be done for every input that you will be given.


# %%
def fool_the_regression(sizes: dict[str, int], effects: dict[str, float]) -> dict[str, float]:
    """A dict with the share to email in each segment."""
    raise NotImplementedError  # replace this line with your answer


check("fool_the_regression")

# %% [markdown]
# ## 7. Build an estimator with two chances ★★★
#
# *After 15.4. 3 points.*
#
# Should the next email also go to those who were passed over? That calls for the average effect on
# the **untreated**. `data` has `email`, `orders`, and two models' output for every customer:
#
# - `propensity`: their chance of getting the email, given all the confounders;
# - `forecast`: their expected orders *with* the email, given the same.
#
# Two teams built the models. One of them may have blundered, and you do not know which. Build an
# estimator that is right **as long as either model is**.
#
# A way in: first trust the forecast. Then look at its errors, where you can see them, and ask what
# the errors would average among the customers you care about.


# %%
def effect_on_the_rest(data: pl.DataFrame) -> float:
    """The average effect of the email on the customers who did not get it."""
    raise NotImplementedError  # replace this line with your answer


check("effect_on_the_rest")

# %% [markdown]
# ## 8. Is the vendor's model worth it? ★★
#
# *After 15.5. 2 points.*
#
# A vendor's CATE model has `predicted` how many more dollars each customer would spend if emailed.
# The pitch: email just those whose prediction is above the `cost` of an email. You have seen what
# such models can invent, so you ran a test. In `test`, everyone had the same chance of an `email`,
# whatever their prediction, and you recorded their `spend`.
#
# By the test's evidence, what would the vendor's rule gain over emailing nobody? Give it in dollars
# per customer, counting **all** customers, and net of the cost of the emails.


# %%
def value_of_targeting(test: pl.DataFrame, cost: float) -> float:
    """The rule's net gain per customer."""
    raise NotImplementedError  # replace this line with your answer


check("value_of_targeting")

# %% [markdown]
# ## 9. In writing: a paragraph for the board ★★
#
# *After 15.6. 6 points, marked by your instructor.*
#
# A slide says: "Free-delivery membership **raises** yearly spending by 310 dollars (95% interval
# 290 to 330), controlling for age, region and the number of deliveries this year." Customers chose
# whether to join, in January. Nearly every heavy shopper did. Members often order for their
# neighbours. In about 250 words, tell the board what they may conclude.
#
# | Rubric | Marks |
# | --- | --- |
# | Restates the result as a regression finding, with no causal word | 1 |
# | Judges the controls, with the likely direction of each bias | 2 |
# | Ties each assumption of the causal claim to a fact in the story | 2 |
# | Recommends a next step, and names the estimand that it would give | 1 |


# %%
def report_to_the_board() -> str:
    """Your paragraph, as text."""
    return """
    Write your answer here.
    """


check("report_to_the_board")

# %% [markdown]
# ## 10. Your own case: a study from start to finish ★★★
#
# *After 15.6. 3 points.*
#
# What does a `coupon` do to `spend`? You inherit a `draft` graph and its `data`, made from your id,
# so your neighbour's are different. Its author has confessed to one slip: **one of the arrows into
# `coupon` is drawn backwards**, and she cannot remember which. All else is right, no node is
# latent, and every effect but those on `coupon` is a straight line.
#
# Test the draft (`method="linear"` is the sharpest here), repair it, choose a valid set, and
# estimate the coupon's total effect, to within half a dollar. Return your findings, or code that
# finds them, as in `{"backwards": "age", "controls": {"income", "region"}, "effect": 1.5}`.
#
# The check looks only at the form of your own answer. To test your method, solve the practice case,
# `example("run_your_study")`, and run `check("run_your_study", practice=answer)`. Code that solves
# any case is tried on the practice cases for you.

# %%
if STUDENT_ID:
    draft, data = own_case("day15", STUDENT_ID)
    print("Your draft:", *(f"{cause} -> {effect}" for cause, effect in draft.edges), sep="\n  ")


# %%
def run_your_study(draft: nx.DiGraph, data: pl.DataFrame) -> dict:
    """A dict: the node whose arrow is "backwards", your "controls", and the "effect"."""
    raise NotImplementedError  # replace this line with your answer


check("run_your_study")

# %% [markdown]
# ## Where you stand
#
# Before you hand in a notebook, choose *Kernel > Restart Kernel and Run All Cells*. The grader also
# runs it from the top, and knows nothing of cells that you have since deleted.

# %%
check()
