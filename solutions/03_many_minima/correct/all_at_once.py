"""Model-written: every run moves at once, in a NumPy array."""

import numpy as np


def dfdx_example_2(x):
    return 0.5 - 8 * x * np.sin(x**2) * np.cos(x**2)


def dfdx_example_3(x):
    s, c = np.sin(x * np.pi * 2), np.cos(x * np.pi * 2)
    return np.exp(x) * (s + 2 * np.pi * c) - s / x - 2 * np.pi * np.log(x) * c


def best_start(f, dfdx, starts, learning_rate, num_iterations):
    xs = np.array(starts, dtype=float)
    for _ in range(num_iterations):
        xs -= learning_rate * np.array([dfdx(x) for x in xs])
    return xs[np.argmin([f(x) for x in xs])]
