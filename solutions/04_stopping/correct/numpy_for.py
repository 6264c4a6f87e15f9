"""Model-written: NumPy values, a `for` loop, and a list for the pair."""

import numpy as np


def dfdx_shifted(x):
    return np.polyval([2, 6], x)


def should_stop(x_old, x_new, iterations, precision, max_iterations):
    return np.any([np.abs(x_new - x_old) <= precision, iterations >= max_iterations])


def descend_until(dfdx, x, learning_rate, precision, max_iterations):
    path = [np.float64(x)]
    for k in np.arange(1, max_iterations + 1):
        path.append(path[-1] - dfdx(path[-1]) * learning_rate)
        if should_stop(path[-2], path[-1], k, precision, max_iterations):
            break
    return [path[-1], k]
