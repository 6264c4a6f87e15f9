import numpy as np


def armijo_bound(height, gradient, t, c):
    return height - np.linalg.norm(gradient) ** 2 * t * c


def backtrack(f, x, gradient, t, factor, c):
    while True:
        if f(x - t * gradient) <= armijo_bound(f(x), gradient, t, c):
            return t
        t *= factor


def line_search_descent(f, grad, start, first_step, factor, c, n):
    x = start.copy()
    for k in range(n):
        t = backtrack(f, x, grad(x), first_step, factor, c)
        x -= t * grad(x)
        print(k, t, f(x))
    return x
