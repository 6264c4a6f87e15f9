import numpy as np


def grad_valley(point):
    x, y = point
    return np.array([2 * x, 20 * y])


def step_both(dfdx, dfdy, x, y, learning_rate):
    x_new = x - learning_rate * dfdx(x, y)
    y_new = y - learning_rate * dfdy(x, y)
    return x_new, y_new


def descent_path(gradient, start, learning_rate, tolerance, max_steps):
    point = start
    path = [point]
    for _ in range(max_steps):
        slope = gradient(point)
        if np.linalg.norm(slope) <= tolerance:
            break
        point = point - learning_rate * slope
        path.append(point)
    return path


def grad_rosenbrock(point):
    x, y = point
    dfdx = -2 * (1 - x) - 400 * x * (y - x**2)
    dfdy = 200 * (y - x**2)
    return np.array([dfdx, dfdy])
