import numpy as np
from autograd import grad


def grad_valley(point):
    return grad(lambda p: p[0] ** 2 + 10 * p[1] ** 2)(point * 1.0)


def step_both(dfdx, dfdy, x, y, learning_rate):
    slope_x, slope_y = dfdx(x, y), dfdy(x, y)
    x -= learning_rate * slope_x
    y -= learning_rate * slope_y
    return x, y


def descent_path(gradient, start, learning_rate, tolerance, max_steps):
    if max_steps == 0 or np.sqrt(np.sum(gradient(start) ** 2)) <= tolerance:
        return [start]
    after = start - learning_rate * gradient(start)
    return [start, *descent_path(gradient, after, learning_rate, tolerance, max_steps - 1)]


def grad_rosenbrock(point):
    return grad(lambda p: (1 - p[0]) ** 2 + 100 * (p[1] - p[0] ** 2) ** 2)(point * 1.0)
