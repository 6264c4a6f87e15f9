import math

import numpy as np


def central_difference(func, at, step):
    rise = func(at + step) - func(at - step)
    return 0.5 * rise / step


def numerical_gradient(func, at, step):
    def along(index):
        return lambda value: func(np.array([value if i == index else old for i, old in enumerate(at)]))

    return [central_difference(along(index), value, step) for index, value in enumerate(at)]


def relative_error(u, v):
    try:
        return math.dist(u, v) / (math.hypot(*u) + math.hypot(*v))
    except ZeroDivisionError:
        return 0
