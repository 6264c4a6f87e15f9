"""Model-written: recursion, and reordered arithmetic."""

from math import exp, expm1, log


def f_example_1(x):
    return expm1(x) + 1 - log(x)


def dfdx_example_1(x):
    return (x * exp(x) - 1) / x


def gradient_descent(dfdx, x, learning_rate=0.1, num_iterations=100):
    if num_iterations == 0:
        return x
    following = learning_rate * (x / learning_rate - dfdx(x))
    return gradient_descent(dfdx, following, learning_rate, num_iterations - 1)
