"""Model-written: recursion, a helper, and reordered arithmetic."""

import math


def dfdx_square(x):
    power = 2
    return power * math.pow(x, power - 1)


def direction(slope):
    return 0 if slope == 0 else -math.copysign(1, slope)


def take_step(x, slope, learning_rate):
    return (x / learning_rate - slope) * learning_rate


def minimize(dfdx, x, learning_rate, steps):
    return minimize(dfdx, take_step(x, dfdx(x), learning_rate), learning_rate, steps - 1) if steps else x


def maximize(dfdx, x, learning_rate, num_iterations):
    return minimize(lambda t: -dfdx(t), x, learning_rate, num_iterations)
