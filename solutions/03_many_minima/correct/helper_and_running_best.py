"""Model-written: `math`, the last lesson's descent as a helper, and a running best."""

import math


def dfdx_example_2(x):
    inner = 2 * x * x
    return 1 / 2 - math.sin(inner) * 4 * x


def dfdx_example_3(x):
    u, du = math.exp(x) - math.log(x), math.exp(x) - 1 / x
    v, dv = math.sin(math.tau * x), math.tau * math.cos(math.tau * x)
    return u * dv + v * du


def gradient_descent(dfdx, x, learning_rate=0.1, num_iterations=100):
    for _ in range(num_iterations):
        x -= dfdx(x) * learning_rate
    return x


def best_start(f, dfdx, starts, learning_rate, num_iterations):
    best, lowest = None, math.inf
    for start in starts:
        end = gradient_descent(dfdx, start, learning_rate, num_iterations)
        print(start, "->", end)
        if f(end) <= lowest:
            best, lowest = end, f(end)
    return best
