# %% [markdown]
# # The same descent in TensorFlow
#
# Libraries that train neural networks run the loop you have already written: find the slope, step against
# it, repeat. In this lesson you build that loop from TensorFlow's three parts, a **variable**, a **tape**
# and an **optimizer**, on a function small enough to check by hand.
#
# TensorFlow is a large download, so it is an optional extra. To install it, run this in the
# `gradient-grader` folder, and then restart the notebook's kernel:
#
# ```
# pip install ".[tensorflow]"    # in the gradient-grader folder; with a handout: pip install tensorflow
# ```
#
# No later lesson needs it. The import takes a few seconds, and may print notes about GPUs that you can
# ignore.

# %%
import numpy as np
import tensorflow as tf

import grader
from grader import plots

# %% [markdown]
# ## A variable holds the current point
#
# TensorFlow calls its arrays *tensors*. A `tf.Variable` is a tensor that can be changed in place, and it is
# what TensorFlow differentiates with respect to. `.numpy()` takes a snapshot of its value.
#
# Predict what this prints.

# %%
weight = tf.Variable(3.0)  # 3.0, not 3: an integer variable has no slope
same_variable = weight
snapshot = weight.numpy()

weight.assign(7.0)
print("same_variable:", same_variable.numpy(), "  snapshot:", snapshot, "  type:", weight.dtype.name)

# %% [markdown]
# The type is `float32`, which keeps about 7 significant digits where Python keeps 16. Expect the last digits
# to differ from those of earlier lessons.
#
# ## A tape finds the slope
#
# Autograd traced a whole function. TensorFlow traces whatever happens inside a `with tf.GradientTape()`
# block. Afterwards, `tape.gradient(result, variable)` plays the tape backwards to get the derivative.
# The slope of $\sin w$ at 3 should be $\cos 3$:

# %%
weight = tf.Variable(3.0)
with tf.GradientTape() as tape:
    height = tf.sin(weight)
slope = tape.gradient(height, weight)

print("tape:", slope.numpy(), "  by hand:", np.cos(3.0))
plots.curve(np.sin, (0, 6.3), tangents=(3.0,), title="sin w, and its tangent at w = 3")

# %% [markdown]
# A tape can be played **once**, so every step needs a new one. And it records only TensorFlow's own
# operations: arithmetic on tensors, `tf.sin`, `tf.exp`, `tf.math.log` and so on. NumPy computes the right
# value, but behind the tape's back, and the slope comes out as `None`:

# %%
with tf.GradientTape() as tape:
    height = tf.constant(np.sin(weight))
print("value:", height.numpy(), "  slope:", tape.gradient(height, weight))

# %% [markdown]
# ## An optimizer takes the step
#
# Keras, which comes with TensorFlow, keeps its update rules in *optimizers*. `SGD` (stochastic gradient
# descent) is, with its default settings, exactly our rule:
#
# $$x_{k+1} = x_k - \alpha\, f'(x_k).$$
#
# You give it a list of `(slope, variable)` pairs, and it changes each variable in place. It does the
# multiplying and the subtracting itself. With a slope of 2 and a rate of 0.25, it should move 3 to 2.5:

# %%
weight = tf.Variable(3.0)
sgd = tf.keras.optimizers.SGD(learning_rate=0.25)
sgd.apply_gradients([(tf.constant(2.0), weight)])
print(weight.numpy())

# %% [markdown]
# Older tutorials call `optimizer.minimize(...)`. Keras 3 no longer has it.
#
# ## Task 1: the loss
#
# *Loss* is another word for cost. Ours is
#
# $$f(x) = (\ln x)^2, \qquad x > 0.$$
#
# A square is never negative, and $\ln 1 = 0$, so we know where the descent should end: at $x = 1$.


# %%
def loss_function(x):
    """Return (ln x)², as a tensor.

    x is positive: a float, a tensor or a tf.Variable. A GradientTape must be able to find the slope.
    Checked to a relative tolerance of 1e-4.
    """
    raise NotImplementedError


# %%
grader.check("loss_function")


# %%
def loss_curve(x):
    """Your loss, for the plots, which work with NumPy's numbers."""
    return np.asarray(loss_function(tf.constant(x, dtype=tf.float32)))


with grader.experiment():
    plots.curve(loss_curve, (0.3, 4), title="(ln x)² is steep to the left of 1 and gentle to the right")

# %% [markdown]
# ## Task 2: the training loop
#
# Now put the three parts together. Decide which of them are made once, and which in every round.


# %%
def optimize(loss, x0, learning_rate, num_steps):
    """Minimize `loss` with a tf.Variable, a GradientTape and Keras's SGD. Return x after each step.

    loss           any function of one tensor; call it as loss(x)
    x0             the start, a float
    learning_rate  a float
    num_steps      the number of steps, 0 or more

    Return a list of num_steps numbers. The start is not among them.
    Checked to a relative tolerance of 1e-4. A numerical derivative does not count: use the tape.
    """
    raise NotImplementedError


# %%
grader.check("optimize")

# %% [markdown]
# Check the first step by hand. The chain rule gives $f'(x) = 2\ln(x)/x$, so from 2 with $\alpha = 0.5$ it
# lands on $2 - 0.5 \ln 2 = 1.6534$. Ten steps should give
#
# 1.6534264, 1.3493005, 1.1272696, 1.0209966, 1.0006447, 1.0000006, and then 1.0 four times.

# %%
with grader.experiment():
    steps = optimize(loss_function, 2.0, 0.5, 10)
    for number, point in enumerate(steps, start=1):
        print(f"step {number:2}: x = {float(point):.7f}")
    plots.descent(loss_curve, {"α = 0.5": [2.0, *steps]}, span=(0.5, 2.4), title="Ten steps of SGD")

# %% [markdown]
# It ends on *exactly* 1.0 because the next `float32` above 1 is 1.0000001. Anything much closer is rounded
# to 1, where the slope is zero.
#
# ## Experiment: why was that so fast?
#
# Near $x = 1$ the loss looks like $(x - 1)^2$, so each step multiplies the distance to the minimum by about
# $1 - 2\alpha$. For $\alpha = 0.5$ that factor is zero: a lucky rate. Use the factor to predict what the
# three rates below will do, and then run the cell.

# %%
with grader.experiment():
    paths = {f"α = {rate}": [2.0, *optimize(loss_function, 2.0, rate, 15)] for rate in (0.1, 0.9, 1.1)}
    plots.descent(loss_curve, paths, span=(0.5, 2.4), title="Creeping, overshooting, never settling")
    distances = {label: np.abs(np.array(path) - 1) for label, path in paths.items()}
    plots.convergence(distances, log=True, title="Distance from the minimum", ylabel="|x − 1|")

# %% [markdown]
# Try these:
#
# 1. Start from 20 with $\alpha = 0.5$. Why is progress so slow? Look at the slope out there.
# 2. Start from 2 with $\alpha = 3$. The first step leaves the domain. TensorFlow raises no error: what does
#    it give you instead?
# 3. In a copy of `optimize` under another name, swap `SGD` for `Adam`. Nothing else has to change, which is
#    the point of optimizers. You will write Adam yourself in lesson 12.
#
# To check an answer, put it in place of the `...` and run the cell. These earn no points.

# %%
grader.check_answer("outside-the-domain", ...)  # 2: what it prints, in quotes

# %% [markdown]
# ## What to remember
#
# - A training loop is: record the loss on a tape, ask for the slope, hand it to the optimizer.
# - A slope of `None` means that the tape never saw the link between the variable and the loss.
# - A variable changes in place. To keep a value, take a snapshot.
