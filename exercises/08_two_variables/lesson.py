# %% [markdown]
# # Descent in two variables
#
# With two variables the curve becomes a landscape, and there is a whole circle of directions to choose
# from. The rule hardly changes. But a new difficulty appears, the narrow valley, and it is the reason for
# most of the methods in the rest of the course.

# %%
import numpy as np

import grader
from grader import plots

# %% [markdown]
# ## The idea
#
# We draw a landscape as a map does, with **contours**: lines along which $f$ stays the same. Their heights
# are evenly spaced here, so the closer two of them come, the steeper the ground between them. This is the
# valley
#
# $$f(x, y) = x^2 + 10y^2,$$
#
# whose lowest point is $(0, 0)$.


# %%
def valley(point):
    x, y = point
    return x**2 + 10 * y**2


valley_window = (-5, 5, -2.5, 2.5)
plots.contours(valley, {}, window=valley_window, even=True, title="Gentle along x, steep along y")

# %% [markdown]
# The **gradient** collects the two partial derivatives:
#
# $$\nabla f = \left(\frac{\partial f}{\partial x},\ \frac{\partial f}{\partial y}\right).$$
#
# To find one, treat the other variable as a constant. For $g = x^2 y + 3y$, that gives
# $\nabla g = (2xy,\ x^2 + 3)$.
#
# The gradient points straight uphill, at right angles to the contour, and its length is the steepness.
# So $-\nabla f$ is the steepest way down.
#
# ## Task 1: the valley's gradient


# %%
def grad_valley(point):
    """Return the gradient of x² + 10y² at `point`, as a NumPy array [∂f/∂x, ∂f/∂y].

    point is a NumPy array [x, y]. Checked to a relative tolerance of 1e-9.
    Differentiate by hand: a numerical derivative counts only if it is that accurate.
    """
    raise NotImplementedError


# %%
grader.check("grad_valley")

# %% [markdown]
# ## Task 2: one step, in both variables at once
#
# Each coordinate steps against its own slope, with the same learning rate $\alpha$:
#
# $$x_{k+1} = x_k - \alpha\, \frac{\partial f}{\partial x}(x_k, y_k), \qquad
# y_{k+1} = y_k - \alpha\, \frac{\partial f}{\partial y}(x_k, y_k).$$
#
# Look at the second formula: it has $x_k$, not $x_{k+1}$. The update is **simultaneous**. If you move $x$
# first and then measure the slope in $y$, you measure it somewhere else.
#
# Try it on paper for $g$ above, from $(1, 2)$ with $\alpha = 0.1$. The gradient is $(4, 4)$, so the step
# ends at $(0.6, 1.6)$. Moving $x$ first would end at $(0.6, 1.664)$: near enough to go unnoticed, but not
# gradient descent.


# %%
def step_both(dfdx, dfdy, x, y, learning_rate):
    """Take one step of gradient descent from (x, y), and return the new (x, y).

    dfdx and dfdy are the partial derivatives; call them as dfdx(x, y) and dfdy(x, y).
    Measure both slopes at the old point. Checked to a relative tolerance of 1e-9.
    """
    raise NotImplementedError


# %%
grader.check("step_both")

# %% [markdown]
# ## Task 3: the whole descent
#
# With the point in an array, $\mathbf{p} = (x, y)$, the two formulas become one. It is simultaneous by
# itself, and would serve for a million variables:
#
# $$\mathbf{p}_{k+1} = \mathbf{p}_k - \alpha\, \nabla f(\mathbf{p}_k).$$
#
# When should it stop? In lesson 4 you stopped on a short step, but a tiny learning rate makes short steps
# anywhere. This time, stop where the ground is nearly flat: when the gradient's length, or *norm*, is at
# most a tolerance $\varepsilon$.
#
# $$\|\nabla f\| = \sqrt{(\partial f/\partial x)^2 + (\partial f/\partial y)^2} \le \varepsilon$$
#
# You will return every point visited, so beware of one trap. `-=` changes an array in place, and a list
# holds the array itself, not a copy. Predict what this prints.

# %%
position = np.array([5.0, 5.0])
visited = [position]
position -= 1
visited.append(position)
print(visited)


# %%
def descent_path(gradient, start, learning_rate, tolerance, max_steps):
    """Run gradient descent from `start`, and return every point visited, the start first.

    gradient  takes a NumPy array [x, y] and returns a NumPy array [∂f/∂x, ∂f/∂y]
    start     a NumPy array [x, y], of floats or of integers. Leave it unchanged.

    Before each step, stop if the gradient's Euclidean norm at the current point is at most `tolerance`,
    or if `max_steps` steps have been taken. A run of n steps has n + 1 points, and n may be 0.
    Return a list of points, or an array with one row for each. Checked to a relative tolerance of 1e-9.
    """
    raise NotImplementedError


# %%
grader.check("descent_path")

# %% [markdown]
# ## Experiment: one rate, two directions
#
# Three runs from the same start. Before you look, guess whether any of them heads straight for the minimum.

# %%
with grader.experiment():
    for rate in (0.01, 0.05, 0.09):
        path = np.array(descent_path(grad_valley, np.array([-4.5, 1.5]), rate, 1e-3, 1000))
        plots.contours(valley, {f"α = {rate}: {len(path) - 1} steps": path}, window=valley_window, even=True)

# %% [markdown]
# None does: the steepest way down leads to the valley's floor, not to its lowest point.
#
# Here every step multiplies $x$ by $1 - 2\alpha$ and $y$ by $1 - 20\alpha$. For $y$ to shrink, $\alpha$ must
# be below 0.1. But then $x$ keeps more than 80% of its size at each step. **The steep direction limits the
# rate, and the gentle direction sets the time.** The ratio of the two curvatures, 10 here, is called the
# *condition number*. The larger it is, the slower the descent.
#
# ## Task 4: a valley that bends
#
# Rosenbrock's function is a classic test for optimizers:
#
# $$f(x, y) = (1 - x)^2 + 100\,(y - x^2)^2.$$
#
# The second term digs a deep valley along the parabola $y = x^2$. The first tilts its floor gently towards
# $(1, 1)$, where both squares are zero. Near there, the condition number is about 2500.
#
# Evenly spaced contours would crowd its walls and leave its floor blank. So from here on, the figures have
# more contours on low ground. They show a valley's shape, but their spacing no longer shows its steepness.


# %%
def grad_rosenbrock(point):
    """Return the gradient of (1 − x)² + 100(y − x²)² at `point`, as a NumPy array [∂f/∂x, ∂f/∂y].

    point is a NumPy array [x, y]. Checked to a relative tolerance of 1e-9.
    Differentiate by hand: a numerical derivative counts only if it is that accurate.
    """
    raise NotImplementedError


# %%
grader.check("grad_rosenbrock")


# %%
def rosenbrock(point):
    x, y = point
    return (1 - x) ** 2 + 100 * (y - x**2) ** 2


with grader.experiment():
    rate = 0.001
    path = np.array(descent_path(grad_rosenbrock, np.array([-1.2, 1.0]), rate, 1e-2, 20_000))
    print(f"{len(path) - 1} steps, ending at {path[-1]}")
    plots.contours(rosenbrock, {"every 50th step": path[::50]}, window=(-2, 2, -0.5, 1.7))
    norms = [np.linalg.norm(grad_rosenbrock(point)) for point in path]
    plots.convergence({f"α = {rate}": norms}, log=True, title="A long crawl", ylabel="norm of the gradient")

# %% [markdown]
# It finds the valley in a handful of steps, and then crawls along the floor for thousands.
#
# Try these:
#
# 1. In the first valley, try $\alpha = 0.1$ and $\alpha = 0.101$. Predict each from the factor
#    $1 - 20\alpha$. What ends those runs?
# 2. Which rate crosses the first valley in the fewest steps? Think about when the two factors have the
#    same size.
# 3. On Rosenbrock's function, raise the rate to 0.0015, and then to 0.003. Does the run still arrive?
#
# To check an answer, put it in place of the `...` and run the cell. These earn no points.

# %%
grader.check_answer("what-ends-the-runs", ...)  # 1: "tolerance" or "max_steps"
grader.check_answer("fastest-rate", ...)  # 2: the rate, to two decimals
grader.check_answer("arrives-at-0.0015", ...)  # 3: True or False
grader.check_answer("arrives-at-0.003", ...)  # 3: True or False

# %% [markdown]
# ## What to remember
#
# - Measure every slope at the same point, and then move every coordinate.
# - Stop when the gradient's norm is small, and always keep a cap on the steps.
# - One learning rate cannot suit both a steep direction and a gentle one. Lessons 10 to 12 are three
#   answers to that.
