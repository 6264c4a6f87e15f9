# %% [markdown]
# # Checking a gradient
#
# A wrong derivative rarely crashes. The descent runs, the cost may even fall, and the answer is wrong.
# In this lesson you build a tool that tests any derivative using nothing but values of the function, and
# you use it to catch two bugs.

# %%
import numpy as np

import grader
from grader import plots

# %% [markdown]
# ## The idea
#
# A slope is rise over run. Pick a small distance $h$, and measure the slope of a chord in place of the
# tangent. There are two natural chords:
#
# $$\text{forward: } \frac{f(x + h) - f(x)}{h} \qquad\qquad \text{central: } \frac{f(x + h) - f(x - h)}{2h}$$
#
# Here they are for $e^x$ at $x = 1$, with a large $h$ so that you can see them. Which is more nearly
# parallel to the tangent?

# %%
xs = np.linspace(0, 2, 100)
plots.lines(
    {
        "eˣ": (xs, np.exp(xs)),
        "tangent at 1": (xs, np.e * xs),
        "forward chord": ([1, 1.8], np.exp([1, 1.8])),
        "central chord": ([0.2, 1.8], np.exp([0.2, 1.8])),
    },
    title="Two chords, with h = 0.8",
    xlabel="x",
    ylabel="f(x)",
)

# %% [markdown]
# Taylor's formula says why the central chord is better:
#
# $$f(x \pm h) = f(x) \pm h f'(x) + \tfrac12 h^2 f''(x) \pm \tfrac16 h^3 f'''(x) + \dots$$
#
# The forward difference is off by about $\tfrac12 h f''(x)$. In the central difference the two $f''$ terms
# cancel, which leaves only $\tfrac16 h^2 f'''(x)$. Make $h$ ten times smaller, and the first error shrinks
# ten times, but the second a hundred times.
#
# ## Task 1: one variable


# %%
def central_difference(f, x, h):
    """Return the central difference of f at x: the slope of the chord from x − h to x + h.

    f takes a number and returns a number. h is positive; use it as given, even when it is large.
    Checked to a relative tolerance of 1e-7. Here only the numerical derivative counts, not the exact one.
    """
    raise NotImplementedError


# %%
grader.check("central_difference")

# %% [markdown]
# ## Experiment: how small should h be?
#
# The slope of $e^x$ at 1 is exactly $e$, so we can measure the error. It seems that a smaller $h$ must
# always be better. Read the figure from right to left.

# %%
with grader.experiment():
    sizes = np.logspace(-15, -1, 57)
    forward = np.array([(np.exp(1 + h) - np.exp(1)) / h for h in sizes])
    central = np.array([central_difference(np.exp, 1.0, h) for h in sizes])
    plots.lines(
        {"forward": (sizes, np.abs(forward - np.e)), "central": (sizes, np.abs(central - np.e))},
        log="xy",
        title="Smaller is better, up to a point",
        xlabel="h",
        ylabel="error in the slope",
    )

# %% [markdown]
# On the right, the errors fall as Taylor promised. On the left they rise again. A float keeps about 16
# digits, and when two values of $f$ agree in the first 13, their difference has only 3 good ones.
# The best central difference is near $h = 10^{-5}$, a good default when $x$ and $f$ are of ordinary size.
#
# ## Task 2: many variables
#
# Now let $f$ take a point $\mathbf{x} = (x_0, x_1, \dots)$. Move one coordinate and hold the others still:
# the slope that you feel is a **partial derivative**, $\partial f / \partial x_i$. The vector of them all is
# the **gradient**, $\nabla f$. For $f = x_0^2\, x_1$ it is $(2 x_0 x_1,\; x_0^2)$, which at $(3, 2)$ is
# $(12, 9)$.
#
# Each entry is a central difference of its own:
#
# $$\frac{\partial f}{\partial x_i} \approx
# \frac{f(\mathbf{x} + h\,\mathbf{e}_i) - f(\mathbf{x} - h\,\mathbf{e}_i)}{2h},$$
#
# where $\mathbf{e}_i$ has a 1 in place $i$ and 0 everywhere else.
#
# NumPy has two traps in store. Predict what this prints.

# %%
original = np.array([3.0, 2.0])
moved = original  # a second name, not a copy
moved[0] = 3.5
print("original:", original)

whole_numbers = np.array([3, 2])  # an array of integers stays one
whole_numbers[0] = 3.5
print("whole_numbers:", whole_numbers)


# %%
def numerical_gradient(f, point, h):
    """Return the central differences of f at `point`, one for each coordinate, as an array or a list.

    f      takes a NumPy array like `point` and returns a number
    point  a one-dimensional NumPy array of any length, of floats or of integers. Leave it unchanged.
    h      positive; use it as given

    You may call central_difference. Checked to a relative tolerance of 1e-7.
    """
    raise NotImplementedError


# %%
grader.check("numerical_gradient")

# %% [markdown]
# ## Task 3: how close is close?
#
# Two gradients differ by 0.001. Is that a bug? Not if their entries are in the millions; certainly if they
# are near 0.001 themselves. So compare the difference with their size:
#
# $$\text{relative error} = \frac{\|\mathbf{a} - \mathbf{b}\|}{\|\mathbf{a}\| + \|\mathbf{b}\|},
# \qquad \|\mathbf{v}\| = \sqrt{v_0^2 + v_1^2 + \dots}$$
#
# The length $\|\mathbf{v}\|$ is called the *norm*; NumPy has it as `np.linalg.norm`. The relative error is 0
# for equal vectors, and 1 for vectors that point opposite ways.


# %%
def relative_error(a, b):
    """Return ‖a − b‖ / (‖a‖ + ‖b‖), where ‖v‖ is the Euclidean length of v.

    a and b are one-dimensional NumPy arrays of equal length. If both are all zeros, return 0.0.
    Add nothing to the denominator: tiny vectors are treated like any others.
    Checked to a relative tolerance of 1e-9.
    """
    raise NotImplementedError


# %%
grader.check("relative_error")

# %% [markdown]
# ## Experiment: catch the bugs
#
# Here are three attempts at the gradient of $f(x, y, z) = x^2 y + \sin(yz) + e^{-z}$. Only one is right.
# As a rule of thumb, with $h = 10^{-5}$ a relative error below $10^{-7}$ is a pass, and one above $10^{-4}$
# is a bug.


# %%
def landscape(point):
    x, y, z = point
    return x**2 * y + np.sin(y * z) + np.exp(-z)


def attempt_a(x, y, z):
    return np.array([2 * x * y, x**2 + np.cos(y * z), y * np.cos(y * z) - np.exp(-z)])


def attempt_b(x, y, z):
    return np.array([2 * x * y, x**2 + z * np.cos(y * z), y * np.cos(y * z) - np.exp(-z)])


def attempt_c(x, y, z):
    return np.array([2 * x * y, x**2 + z * np.cos(y * z), y * np.cos(y * z) + np.exp(-z)])


with grader.experiment():
    spot = np.array([0.7, -1.3, 0.4])
    measured = np.array(numerical_gradient(landscape, spot, 1e-5))
    for attempt in (attempt_a, attempt_b, attempt_c):
        claimed = attempt(*spot)
        error = relative_error(claimed, measured)
        print(f"{attempt.__name__}: error {error:.1e}, entry by entry {np.round(claimed - measured, 4)}")

# %% [markdown]
# Try these:
#
# 1. The differences show *which* partial derivative is wrong. Find both bugs, and fix them.
# 2. With the bugs back in, check at `[1.0, 1.0, 1.0]`. One slips through. Why are round numbers a poor
#    place to test?
# 3. What is `central_difference(abs, 0.0, 1e-5)`? Does $|x|$ have a slope at 0?
#
# To check an answer, put it in place of the `...` and run the cell. These earn no points.

# %%
grader.check_answer("bug-that-slips-through", ...)  # 2: "a", "b" or "c"
grader.check_answer("difference-at-a-corner", ...)  # 3: a number

# %% [markdown]
# ## What to remember
#
# - Check every hand-made gradient against central differences, at a few points that are not round.
# - Too large an $h$ measures the wrong chord; too small an $h$ measures rounding. Start with $10^{-5}$.
# - A numerical gradient costs two evaluations of $f$ for each variable. Use it to test, not to train.
