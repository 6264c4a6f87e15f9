# %% [markdown]
# # Letting Autograd find the slope
#
# So far you have worked out every derivative by hand. That is slow, one lost sign spoils the run, and a
# neural network has millions of them. In this lesson the computer differentiates your code for you.
# You will then watch the slope fade as the descent closes in on a minimum.

# %%
import autograd.numpy as anp
import numpy as np
from autograd import grad

import grader
from grader import plots

# %% [markdown]
# ## The idea
#
# However long a formula is, the computer works it out one small operation at a time, and the derivative of
# each small operation is known. Take $g(w) = \sin(w^2)$ at $w = 1.5$:
#
# | operation | value | its own derivative |
# |---|---|---|
# | $u = w^2$ | 2.25 | $du/dw = 2w = 3$ |
# | $g = \sin u$ | 0.778 | $dg/du = \cos u = -0.628$ |
#
# The chain rule multiplies the last column: $g'(1.5) = -0.628 \times 3 \approx -1.885$.
#
# **Automatic differentiation** is that bookkeeping, done by a program. The Autograd library calls your
# function with a special value that notes every operation applied to it. This is called *tracing*. It then
# runs through its notes backwards, multiplying as it goes. Nothing is estimated, so the result is as
# accurate as a formula of your own.
#
# `grad` takes a function and returns another **function**, its derivative.


# %%
def wave(w):
    return anp.sin(w**2)


wave_slope = grad(wave)

print("Autograd:", wave_slope(1.5))
print("By hand: ", np.cos(1.5**2) * 2 * 1.5)
plots.curve(wave, (0, 2.6), tangents=(0.6, 1.5, 2.17), title="sin(w²), and its tangent at three points")

# %% [markdown]
# Three rules keep the trace whole:
#
# 1. Arithmetic (`+ - * / **`) always works. For anything else use `autograd.numpy`, here named `anp`.
# 2. Do not hand the traced value to `math`, `float` or `np.array`. What comes out of them keeps no notes.
# 3. Differentiate at floats: `wave_slope(2.0)`, not `wave_slope(2)`.
#
# ## Task 1: the cost
#
# In machine learning the function to minimize is called the *cost*, $J$, and its input is a *weight*, $w$.
# Ours is
#
# $$J(w) = \frac{w^4 + w^2 + 10w}{10}.$$


# %%
def cost_fun(w):
    """Return J(w) = (w⁴ + w² + 10w) / 10.

    w is a float or a NumPy array of floats. For an array, return J of each entry.
    Autograd must be able to differentiate your function.
    Checked to a relative tolerance of 1e-9.
    """
    raise NotImplementedError


# %%
grader.check("cost_fun")

# %% [markdown]
# ## Where is the minimum, exactly?
#
# This cost is simple enough to minimize on paper, which gives us something to judge the descent against.
# The slope is $J'(w) = (4w^3 + 2w + 10)/10$. It always increases, so it is zero at one point only, where
#
# $$w^3 + \tfrac12 w + \tfrac52 = 0.$$
#
# Substitute $w = u - \frac{1}{6u}$. The terms in $u$ and $1/u$ cancel, and what is left is a quadratic in
# $u^3$:
#
# $$(u^3)^2 + \tfrac52 u^3 - \tfrac{1}{216} = 0, \qquad\text{so}\qquad u^3 = \frac{\sqrt{2031} - 45}{36}.$$
#
# (The other root leads to the same $w$.) Putting $u$ back,
#
# $$w^* = \sqrt[3]{\frac{\sqrt{2031} - 45}{36}} - \sqrt[3]{\frac{1}{6(\sqrt{2031} - 45)}}
# = -1.2347728250533.$$
#
# That was a lot of work for one weight, and for most costs no such formula exists. Does Autograd agree that
# the curve is flat there?

# %%
root = np.sqrt(2031) - 45
exact_minimum = np.cbrt(root / 36) - np.cbrt(1 / (6 * root))
print(f"w* = {exact_minimum:.13f}")

with grader.experiment():
    print(f"slope at w*: {grad(cost_fun)(exact_minimum):.1e}")
    plots.curve(cost_fun, (-2.6, 2.6), tangents=(exact_minimum, 2.0), title="J(w) is flat at w*")

# %% [markdown]
# ## Task 2: descent without a hand-made derivative
#
# The update is the one you know, with the learning rate written $\alpha$:
#
# $$w_{k+1} = w_k - \alpha\, J'(w_k).$$
#
# Three things are new. The function receives the **cost** and must get the slope from Autograd. The weight
# lives in an array, such as `np.array([2.5])`, as it will when there are many weights. And the function
# keeps a **history** of the cost, $J(w_0), J(w_1), \dots$, because with many weights you cannot draw the
# curve, and the history is how you see whether a run is going well. One step is called an *epoch* here.
#
# Take care with arrays: after `w = init` both names mean the same array, so `w -= ...` changes the
# caller's starting point too. The cost of an array of one entry is such an array as well; you can store it
# as it is, or take the number out with `.item()`.


# %%
def gradient_descent(cost_fun, init, alpha, epochs):
    """Take `epochs` steps of gradient descent on `cost_fun`, and return (w, history).

    cost_fun  any function that Autograd can differentiate; like yours, it works entry by entry
    init      the start: a NumPy array that holds one float. Leave it unchanged.
    alpha     the learning rate
    epochs    the number of steps, 0 or more

    w is the last point. history is the cost at the start and after each step: epochs + 1 values.
    w and each cost may be a number or an array of one entry; history may be a list or an array.
    Checked to a relative tolerance of 1e-9. A numerical derivative does not count: use Autograd.
    """
    raise NotImplementedError


# %%
grader.check("gradient_descent")

# %% [markdown]
# From $w = 2.5$ with $\alpha = 0.1$, 50 steps should end at $w = -1.2338017189193418$, where
# $J = -0.8498454657650282$.

# %%
with grader.experiment():
    w, history = gradient_descent(cost_fun, np.array([2.5]), 0.1, 50)
    last, costs = np.ravel(w)[0], np.ravel(history)
    print(f"w = {last}, which is {abs(last - exact_minimum):.1e} from w*")
    print(f"J = {costs[-1]}, which is {costs[-1] - cost_fun(exact_minimum):.1e} above J(w*)")

# %% [markdown]
# The cost is a thousand times closer to its best value than the weight is. Near a minimum the curve is
# almost flat, so a small error in $w$ hardly shows in $J$.
#
# ## The vanishing derivative
#
# The learning rate never changes, yet the steps do. Each is $\alpha$ times the slope, and the slope fades
# to zero at a minimum, so the descent brakes by itself.
#
# In both figures the points run from green (first) through yellow to red (last). The second figure is the
# *convergence plot*: the history, step by step.


# %%
def path_from(start, alpha, epochs):
    """The points that your descent visits, collected by asking it for one step at a time."""
    points = [start]
    for _ in range(epochs):
        w, _ = gradient_descent(cost_fun, np.array([points[-1]]), alpha, 1)
        points.append(np.ravel(w)[0])
    return np.array(points)


with grader.experiment():
    path = path_from(2.5, 0.1, 50)
    plots.descent(cost_fun, {"α = 0.1": path}, span=(-2.6, 2.6), title="Long steps first, then short ones")
    plots.convergence({"α = 0.1": cost_fun(path)}, title="The cost after each step", ylabel="J")
    print("step        w     slope")
    for step in (0, 1, 2, 5, 10, 20, 30, 40, 50):
        print(f"{step:4} {path[step]:8.4f} {grad(cost_fun)(path[step]):9.4f}")

# %% [markdown]
# Drag the slider to move the tangent along the path. Watch it tip from steep to level.

# %%
with grader.experiment():
    plots.tangent_slider(cost_fun, path_from(2.5, 0.1, 50))

# %% [markdown]
# ## Experiment: reading a convergence plot
#
# The next figure shows how far each run is above the lowest cost, on a logarithmic axis. A straight line
# means that every step removes the same *fraction* of what is left. Before you run it, guess which rate
# wins.

# %%
with grader.experiment():
    gaps = {}
    for alpha in (0.01, 0.1, 0.25, 1.0):
        _, history = gradient_descent(cost_fun, np.array([1.5]), alpha, 30)
        gaps[f"α = {alpha}"] = np.ravel(history) - cost_fun(exact_minimum)
    plots.convergence(gaps, log=True, title="Four learning rates, from w = 1.5", ylabel="J − J(w*)")

# %% [markdown]
# Try these:
#
# 1. With $\alpha = 1$ the cost stops falling well above the minimum. Draw `path_from(1.5, 1.0, 30)` with
#    `plots.descent` to see why. A flat history does not prove that you have arrived.
# 2. Keep $\alpha = 1$ and start from 2.5. Where does the first, steep step land?
# 3. Run your `gradient_descent` on `wave`, from 1.5. You did not have to differentiate anything.
#
# To check an answer, put it in place of the `...` and run the cell. These earn no points.

# %%
grader.check_answer("steep-step-lands", ...)  # 2: w after the first step

# %% [markdown]
# ## What to remember
#
# - `grad(f)` is the derivative of `f`, exact up to rounding, as long as Autograd can trace `f`.
# - Steps shrink near a minimum because the slope vanishes there.
# - Keep the history. It is often the only picture of a run that you can get.
