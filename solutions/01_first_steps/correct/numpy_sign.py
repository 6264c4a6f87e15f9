"""Model-written: NumPy values, and a climb that adds the slope."""

import numpy as np


def dfdx_square(x):
    return np.multiply(x, 2.0)


def direction(slope):
    return -np.sign(slope)


def take_step(x, slope, learning_rate):
    return np.array(x - slope * learning_rate)


def maximize(dfdx, x, learning_rate, num_iterations):
    path = np.empty(num_iterations + 1)
    path[0] = x
    for k in range(num_iterations):
        path[k + 1] = path[k] + learning_rate * dfdx(path[k])
    return path[-1]
