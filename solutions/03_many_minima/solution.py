import numpy as np


def dfdx_example_2(x):
    return -4 * x * np.sin(2 * x**2) + 0.5


def dfdx_example_3(x):
    angle = 2 * np.pi * x
    return (np.exp(x) - 1 / x) * np.sin(angle) + (np.exp(x) - np.log(x)) * 2 * np.pi * np.cos(angle)


def best_start(f, dfdx, starts, learning_rate, num_iterations):
    ends = []
    for x in starts:
        for _ in range(num_iterations):
            x = x - learning_rate * dfdx(x)
        ends.append(x)
    return min(ends, key=f)
