# A model-written sample for `grader demo`.
import numpy as np


def f_example_1(x):
    return np.exp(x) - np.log(x)


def dfdx_example_1(x):
    return np.exp(x) - 1 / x


def gradient_descent(dfdx, x, learning_rate=0.1, num_iterations=100):
    steps = 0
    while steps < num_iterations:
        slope = dfdx(x)
        x += learning_rate * slope
        steps += 1
    return x
