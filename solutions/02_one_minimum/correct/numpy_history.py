"""Model-written: keeps the whole path, and returns a 0-d array."""

import numpy as np


def f_example_1(x):
    return np.log(1 / x) + np.exp(x)


def dfdx_example_1(x):
    return f_example_1(x) + np.log(x) - np.reciprocal(float(x))


def gradient_descent(dfdx, x, learning_rate=0.1, num_iterations=100):
    path = [np.float64(x)]
    for _ in range(1, num_iterations + 1):
        path.append(path[-1] + -learning_rate * dfdx(path[-1]))
    return np.array(path[-1])
