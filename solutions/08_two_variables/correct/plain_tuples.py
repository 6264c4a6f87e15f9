import math

import numpy as np


def grad_valley(p):
    return 2 * p[0], 10 * 2 * p[1]


def step_both(fx, fy, a, b, rate):
    return [a - fx(a, b) * rate, b - fy(a, b) * rate]


def descent_path(grad, p0, rate, eps, cap):
    def partial(i):
        return lambda x, y: grad(np.array([x, y]))[i]

    points = [tuple(p0)]
    while len(points) <= cap and math.hypot(*grad(np.array(points[-1]))) > eps:
        points.append(tuple(step_both(partial(0), partial(1), *points[-1], rate)))
    return points


def grad_rosenbrock(p):
    x, y = p
    return [400 * x**3 - 400 * x * y + 2 * x - 2, 200 * y - 200 * x * x]
