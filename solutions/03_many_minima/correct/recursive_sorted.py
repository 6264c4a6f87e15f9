"""Model-written: renamed parameters, recursion, sorting, and reordered arithmetic."""

from math import cos, e, log, pi, sin


def dfdx_example_2(t):
    return (1 + 8 * t * sin(-2 * t**2)) / 2


def dfdx_example_3(t):
    return ((t * e**t - 1) * sin(2 * pi * t)) / t + 2 * pi * cos(2 * pi * t) * (e**t + log(1 / t))


def best_start(cost, slope, points, alpha, n):
    def run(t, left):
        return run(alpha * (t / alpha - slope(t)), left - 1) if left else t

    ranked = sorted((cost(end), end) for end in (run(point, n) for point in points))
    return ranked[0][1]
