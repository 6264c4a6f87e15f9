# %% [markdown]
# # Stochastic gradient descent
#
# A model's cost is a mean over its data, so one exact gradient means reading every row. With ten million
# rows that is a high price for one step. In this lesson you estimate the gradient from a few rows chosen at
# random, and take many cheap, noisy steps in place of one careful one. You will train a classifier that way.
#
# Each task is followed by a test that you can read and run. It fails until you have written the answer, so
# run the cells one at a time: "Run All" stops at the first test that fails.
# Numbers are checked to a relative tolerance of 1e-6.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import grader

source = np.random.default_rng(13)
y = np.repeat([0, 1], 120)
X = source.normal(size=(240, 2)) + np.outer(y, [2.2, 1.4]) - [0.4, 0.2]


def draw_points(title):
    _, ax = plt.subplots(figsize=(5.5, 4))
    ax.scatter(*X[y == 0].T, s=14, marker="o", color="#0072b2", label="class 0")
    ax.scatter(*X[y == 1].T, s=18, marker="^", color="#d55e00", label="class 1")
    ax.set(title=title, xlabel="first feature", ylabel="second feature")
    ax.legend()
    return ax


# %%
draw_points("240 rows, sorted by class")
plt.show()

# %% [markdown]
# ## The model
#
# **Logistic regression** gives a row $x$ the score $w \cdot x + b$, and squeezes that score into the
# probability of class 1:
#
# $$p = \sigma(w \cdot x + b), \qquad \sigma(z) = \frac{1}{1 + e^{-z}}.$$
#
# Its cost, the *loss*, is the mean of $-\ln p$ for rows of class 1 and $-\ln(1 - p)$ for rows of class 0.
# Over any $m$ rows the gradient is short, since only the errors $p - y$ are left:
#
# $$\nabla_w = \frac{1}{m} \sum_i (p_i - y_i)\, x_i, \qquad \nabla_b = \frac{1}{m} \sum_i (p_i - y_i).$$


# %%
def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2  # the same as 1 / (1 + exp(-z)), and it cannot overflow


def log_loss(w, b, X, y):
    scores = X @ w + b
    return float(np.mean(np.logaddexp(0, scores) - y * scores))


# %% [markdown]
# A handful of rows, a **batch**, gives a gradient that is wrong, but right on average. Each dot below is
# $\nabla_w$ at the start, $w = 0$ and $b = 0$, from one random batch. The cross is the exact gradient.

# %%
row_gradients = (0.5 - y)[:, None] * X
_, axes = plt.subplots(1, 3, figsize=(9, 3.2), sharex=True, sharey=True, layout="constrained")
for axis, size in zip(axes, (1, 9, 81), strict=True):
    estimates = row_gradients[np.random.default_rng(0).integers(240, size=(1000, size))].mean(axis=1)
    axis.scatter(*estimates.T, s=5, color="#7a8691", alpha=0.4)
    axis.plot(*row_gradients.mean(axis=0), "+", color="#d55e00", markersize=14, markeredgewidth=2)
    axis.set(title=f"batches of {size}: spread {estimates[:, 0].std():.2f}", xlabel="slope in w₁")
axes[0].set_ylabel("slope in w₂")
plt.show()

# %% [markdown]
# ## Task 1: how fast does the noise fall?
#
# Read the three spreads. To **halve** the spread, a batch needs
#
# - (a) about 1.4 times as many rows
# - (b) twice as many
# - (c) four times as many
# - (d) eight times as many
#
# If your instructor handed this out, the check sees only that you gave a letter. Your choice is graded later.

# %%
# Your choice, as one letter in quotes:
rows_to_halve = "c"  # SOLUTION

# %%
# TEST rows_to_halve (1 point): Is the right choice.
# HINT By what factor do the rows grow from one panel to the next? By what factor does the spread fall?
# HINT The spread of a mean falls with the square root of the number of rows.
assert rows_to_halve in ["a", "b", "c", "d"], "Answer with one letter, such as 'a'."
# BEGIN HIDDEN TESTS
assert rows_to_halve == "c"
# END HIDDEN TESTS

# %%
grader.check("rows_to_halve")

# %% [markdown]
# ## Task 2: shuffle, then cut
#
# Our rows are sorted, so a batch of neighbours would hold one class only. The usual cure is to shuffle the
# row numbers and cut them into batches. One pass through them is an **epoch**, and uses every row once.
#
# The randomness comes from a *generator* that the caller hands you. The same seed then gives the same run,
# which you need in order to debug it or to compare two settings.


# %%
def shuffled_batches(n, batch_size, rng):
    """Return a list of batches, each an array or list of row numbers, that holds 0 to n - 1 once.

    The order is that of one call of rng.permutation(n). Draw nothing else, and do not use np.random.
    Each batch has batch_size rows, but the last may be shorter. None is empty.
    """
    # BEGIN SOLUTION
    order = rng.permutation(n)
    return [order[start : start + batch_size] for start in range(0, n, batch_size)]
    # END SOLUTION


# %%
# TEST shuffled_batches (2 points): Cuts one shuffled order into batches.
# HINT Shuffle once, before you cut. Then take slices of that order.
# HINT A slice that runs past the end is just shorter, so the last batch needs no special case.
batches = shuffled_batches(7, 3, np.random.default_rng(1))
assert [len(batch) for batch in batches] == [3, 3, 1]
assert list(np.concatenate(batches)) == list(np.random.default_rng(1).permutation(7))
# BEGIN HIDDEN TESTS
mine, twin = np.random.default_rng(52), np.random.default_rng(52)
for n, size, lengths in [(12, 4, [4, 4, 4]), (12, 5, [5, 5, 2]), (4, 9, [4]), (5, 1, [1] * 5)]:
    batches = shuffled_batches(n, size, mine)
    assert [len(batch) for batch in batches] == lengths
    assert list(np.concatenate(batches)) == list(twin.permutation(n))
# END HIDDEN TESTS

# %%
grader.check("shuffled_batches")

# %% [markdown]
# ## Task 3: a rate that decays
#
# The exact gradient vanishes at the minimum, so plain descent brakes by itself. A batch's gradient does
# not: its rows always pull somewhere. At a fixed rate the weights keep jittering, and the way to settle them
# is to shrink the rate. After $t$ updates we use
#
# $$\alpha_t = \frac{\alpha_0}{1 + d\,t}.$$


# %%
def decayed_rate(learning_rate, decay, updates):
    """Return the rate to use when `updates` updates have been made. The first update has updates = 0."""
    # BEGIN SOLUTION
    return learning_rate / (1 + decay * updates)
    # END SOLUTION


# %%
# TEST decayed_rate (1 point): Follows the schedule.
# HINT With no updates yet, or no decay, the rate is the one you were given.
# HINT The whole of 1 + d·t is below the line, so it needs brackets.
assert np.isclose(decayed_rate(0.6, 0.25, 8), 0.2)
assert np.isclose(decayed_rate(0.6, 0.25, 0), 0.6)
# BEGIN HIDDEN TESTS
for rate, decay, updates, expected in [(1.4, 0.03, 25, 0.8), (0.35, 0, 90, 0.35), (2.6, 4, 3, 0.2)]:
    assert np.isclose(decayed_rate(rate, decay, updates), expected, rtol=1e-6)
# END HIDDEN TESTS

# %%
grader.check("decayed_rate")

# %% [markdown]
# ## Task 4: the classifier
#
# Now put the parts together, in the shape that scikit-learn made usual: the settings go to the constructor,
# `fit` learns from data, and `predict` answers for new rows. For each batch, work out the errors once, and
# then move both $w$ and $b$:
#
# $$w \leftarrow w - \alpha_t \nabla_w, \qquad b \leftarrow b - \alpha_t \nabla_b.$$
#
# **Our conventions.** $t$ counts the updates of the whole run, and does not start again with each epoch.
# $m$ is the number of rows in this batch, also in a short last one. Use the formulas, not a numerical
# derivative.


# %%
class Classifier:
    def __init__(self, learning_rate, decay, batch_size, epochs):
        self.learning_rate = learning_rate
        self.decay = decay
        self.batch_size = batch_size
        self.epochs = epochs

    def fit(self, X, y, rng):
        """Train from w = 0 and b = 0, with new shuffled batches from rng in each epoch. Return self.

        X is an array with any number of rows and columns, and y holds 0s and 1s. Leave them unchanged.
        Set self.w (one weight for each column), self.b, self.updates (how many were made), and
        self.losses: the log_loss on all rows at the start and after each epoch.
        """
        # BEGIN SOLUTION
        n, columns = X.shape
        self.w, self.b, self.updates = np.zeros(columns), 0.0, 0
        self.losses = [log_loss(self.w, self.b, X, y)]  # no mutation: at w = 0 it is ln 2 for any y
        for _ in range(self.epochs):
            for rows in shuffled_batches(n, self.batch_size, rng):
                errors = sigmoid(X[rows] @ self.w + self.b) - y[rows]
                rate = decayed_rate(self.learning_rate, self.decay, self.updates)
                self.w = self.w - rate * np.mean(errors * X[rows].T, axis=1)
                self.b = self.b - rate * errors.mean()
                self.updates += 1
            self.losses.append(log_loss(self.w, self.b, X, y))
        return self
        # END SOLUTION

    def predict(self, X):
        """Return, for each row, 1 if its probability is above 0.5, and otherwise 0."""
        # BEGIN SOLUTION
        return np.where(X @ self.w + self.b > 0, 1, 0)
        # END SOLUTION


# %%
# TEST fit (4 points): Trains on shuffled batches at a decaying rate.
# HINT Start with one batch of all the rows. The first errors are 0.5 - y, so you can check the step by hand.
# HINT Shuffle again in every epoch, and count the updates across epochs.
# HINT Work out the errors before you change w or b, and divide by the rows that this batch really has.
few_X = np.array([[1.0, 2.0], [-1.5, 0.5], [0.5, -1.0], [2.0, 1.5], [-0.5, -2.0]])
few_y = np.array([1, 0, 0, 1, 1])
one_step = Classifier(0.5, 0.0, 5, 1).fit(few_X, few_y, np.random.default_rng(1))
np.testing.assert_allclose(one_step.w, [0.175, 0.1], rtol=1e-6)
np.testing.assert_allclose(one_step.b, 0.05, rtol=1e-6)

two_epochs = Classifier(0.5, 0.1, 2, 2).fit(few_X, few_y, np.random.default_rng(1))
assert two_epochs.updates == 6
np.testing.assert_allclose(two_epochs.losses, [0.693147181, 0.555342434, 0.557083342], rtol=1e-6)
# BEGIN HIDDEN TESTS
wide_X = np.sin(np.arange(33.0).reshape(11, 3) ** 2)
wide_y = np.array([0, 1, 1, 0, 1, 0, 0, 0, 1, 1, 0])
wide = Classifier(0.8, 0.07, 4, 3)
for _ in range(2):  # a second fit starts afresh
    wide.fit(wide_X, wide_y, np.random.default_rng(29))
    assert wide.updates == 9
    np.testing.assert_allclose(wide.w, [-0.356357293, -0.528796305, 0.086632538], rtol=1e-6)
    np.testing.assert_allclose(wide.b, -0.145590072, rtol=1e-6)
    np.testing.assert_allclose(wide.losses, [0.693147181, 0.662427372, 0.647336052, 0.632811543], rtol=1e-6)
assert np.array_equal(wide_X, np.sin(np.arange(33.0).reshape(11, 3) ** 2))
# END HIDDEN TESTS

# %%
# TEST predict (1 point): Gives each row a class.
# HINT A probability above 0.5 is the same as a score above 0. Do not forget b.
by_hand = Classifier(0.5, 0.0, 1, 1)
by_hand.w, by_hand.b = np.array([1.0, -1.0]), 0.5
assert list(by_hand.predict(np.array([[2.0, 1.0], [0.0, 3.0], [1.0, 1.2]]))) == [1, 0, 1]
# BEGIN HIDDEN TESTS
by_hand.w, by_hand.b = np.array([2.0, 0.5, -1.0]), -1.0
rows = np.array([[0.25, 0, 0], [0.5, 0, 0], [0.5, 0.25, 0], [0, 0, -3], [1, 1, 4], [0.5, 0, 0.125]])
assert list(by_hand.predict(rows)) == [0, 0, 1, 1, 0, 0]
# END HIDDEN TESTS

# %%
grader.check("fit")

# %%
grader.check("predict")

# %% [markdown]
# The model predicts class 1 on one side of the line $w \cdot x + b = 0$. The clouds overlap, so no line gets
# every row right.

# %%
with grader.experiment():
    model = Classifier(learning_rate=0.5, decay=0.01, batch_size=8, epochs=10)
    model.fit(X, y, np.random.default_rng(0))
    ax = draw_points(f"After 10 epochs, {np.mean(model.predict(X) == y):.0%} of the rows are right")
    ends = np.array(ax.get_xlim())
    ax.set(xlim=ends, ylim=ax.get_ylim())
    ax.plot(ends, -(model.w[0] * ends + model.b) / model.w[1], color="#22303c")
    plt.show()

# %% [markdown]
# ## Task 5: compare batch sizes
#
# Every epoch reads all 240 rows, whatever the batch size, so equal epochs are equal work. Train one
# `Classifier` for each size in `BATCH_SIZES`, at rate 0.5 with decay 0.01, for 5 epochs. Give each a new
# `np.random.default_rng(0)`.
#
# Make `comparison` a data frame with the batch sizes as its index, and three columns: `updates`, `loss` (the
# last one) and `accuracy` (the share of the rows of `X` that it predicts rightly, from 0 to 1). End the
# cell with the line `comparison`, to see the table.

# %%
BATCH_SIZES = [1, 8, 60, 240]

# BEGIN SOLUTION
models = [Classifier(0.5, 0.01, size, 5).fit(X, y, np.random.default_rng(0)) for size in BATCH_SIZES]
comparison = pd.DataFrame(
    {
        "updates": [each.updates for each in models],
        "loss": [each.losses[-1] for each in models],
        "accuracy": [np.mean(each.predict(X) == y) for each in models],
    },
    index=BATCH_SIZES,
)
comparison
# END SOLUTION

# %%
# TEST comparison (2 points): Has the right numbers for each batch size.
# HINT Make the generator inside the loop, so that each model starts from seed 0.
# HINT `pd.DataFrame` takes a dictionary of columns, and the row labels as `index=`.
assert isinstance(comparison, pd.DataFrame)
assert sorted(comparison.index) == [1, 8, 60, 240]
assert sorted(comparison.columns) == ["accuracy", "loss", "updates"]
# The table is compared with your own Classifier, so a mistake in that does not count again here.
sixty = Classifier(0.5, 0.01, 60, 5).fit(X, y, np.random.default_rng(0))
assert np.isclose(comparison.loc[60, "loss"], sixty.losses[-1], rtol=1e-6)
# BEGIN HIDDEN TESTS
for size in [1, 8, 60, 240]:
    own = Classifier(0.5, 0.01, size, 5).fit(X, y, np.random.default_rng(0))
    assert comparison.loc[size, "updates"] == own.updates
    assert np.isclose(comparison.loc[size, "loss"], own.losses[-1], rtol=1e-6)
    assert np.isclose(comparison.loc[size, "accuracy"], np.mean(np.asarray(own.predict(X)) == y), rtol=1e-6)
# END HIDDEN TESTS

# %%
grader.check("comparison")

# %% [markdown]
# ## Task 6: draw the losses
#
# The table shows where each run ends. A plot shows how it got there, provided that a reader can tell what
# is on each axis and which line is which.


# %%
def plot_losses(runs):
    """Draw the losses against the epoch, 0, 1, 2, ..., in a new figure. Return its Axes.

    runs is a dictionary from a name to a list of losses. Draw one line for each, and name it in a legend.
    Label the axes, with the word "epoch" in the one label and "loss" in the other.
    """
    # BEGIN SOLUTION
    _, ax = plt.subplots()
    for name, losses in runs.items():
        ax.plot(losses, label=name)
    ax.set(xlabel="epoch", ylabel="loss")
    ax.legend()
    return ax
    # END SOLUTION


# %%
# TEST plot_losses (2 points): Draws a named line for each run, on labelled axes.
# HINT `fig, ax = plt.subplots()` gives you the Axes to draw on and to return.
# HINT Pass `label=` to each `ax.plot`, and then call `ax.legend()`.
drawn = plot_losses({"slow": [0.7, 0.6, 0.5], "fast": [0.7, 0.3, 0.2]})
assert "epoch" in drawn.get_xlabel().lower()
assert "loss" in drawn.get_ylabel().lower()
assert drawn.get_legend() is not None, "There is no legend."
assert [list(line.get_ydata()) for line in drawn.get_lines()] == [[0.7, 0.6, 0.5], [0.7, 0.3, 0.2]]
# BEGIN HIDDEN TESTS
runs = {"c": [0.9, 0.4], "a": [0.8, 0.5, 0.6, 0.1], "b": [0.3, 0.2, 0.25]}
drawn = plot_losses(runs)
assert sorted(text.get_text() for text in drawn.get_legend().get_texts()) == ["a", "b", "c"]
assert {line.get_label(): list(line.get_ydata()) for line in drawn.get_lines()} == runs
for line in drawn.get_lines():
    assert list(line.get_xdata()) == list(range(len(line.get_ydata())))
# END HIDDEN TESTS

# %%
grader.check("plot_losses")

# %% [markdown]
# ## Experiment: batch size and decay
#
# Three runs at the rate 1: single rows with and without decay, and all the rows at once. Before you run it,
# guess which is lowest after one epoch, and which after twenty.

# %%
with grader.experiment():
    settings = {"1 row, no decay": (0, 1), "1 row, decay 0.05": (0.05, 1), "240 rows, no decay": (0, 240)}
    curves = {
        name: Classifier(1.0, decay, size, 20).fit(X, y, np.random.default_rng(0)).losses
        for name, (decay, size) in settings.items()
    }
    plot_losses(curves)
    plt.show()

# %% [markdown]
# ## Task 7: advise a colleague
#
# WRITTEN advice (3 points)
# A colleague has ten million rows, and time for three epochs. She plans to use all the rows in every step,
# "because that gradient is exact". In three or four sentences, say what you would change and why. Use your
# table and your plot.
# BEGIN SOLUTION
# With all the rows in each step she gets three updates, and will still be far from the minimum: in the
# table, the same five epochs end at a much lower loss with batches of 8 than with all 240 rows. I would use
# shuffled batches of a few dozen to a few hundred rows, whose gradients are noisy but right on average. At a
# fixed rate that noise keeps the loss jittering above its minimum, as the plot's run without decay shows. So
# I would also let the rate decay.
# END SOLUTION
# RUBRIC (1 point): Small batches make far more updates for the same work, and the table or plot shows it.
# RUBRIC (1 point): A batch's gradient is noisy, so at a fixed rate the loss does not settle.
# RUBRIC (1 point): Recommends a decaying rate, or larger batches later on, to remove that noise.

# %%
grader.check("advice")

# %% [markdown]
# ## What to remember
#
# - A random batch gives a gradient that is right on average, for a small part of the work.
# - Its noise does not vanish at the minimum. A decaying rate is what lets the weights settle.
# - Shuffle in every epoch, with a generator whose seed you know.
