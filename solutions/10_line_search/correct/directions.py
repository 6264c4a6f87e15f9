import itertools

import numpy as np


def armijo_bound(fx, g, step, c):
    return fx + c * step * np.dot(g, -g)


def backtrack(f, x, g, step, shrink, c):
    direction = -g
    for power in itertools.count():
        t = step * shrink**power
        if f(x) - f(x + t * direction) >= -c * t * np.dot(g, direction):
            break
    return t


def line_search_descent(f, grad, x, step, shrink, c, num_iterations):
    path = [np.array(x)]
    while len(path) <= num_iterations:
        here = path[-1]
        g = grad(here)
        t = step
        while not f(here - g * t) <= f(here) - c * t * np.sum(g**2):
            t = shrink * t
        path.append(here - g * t)
    return path[-1]
