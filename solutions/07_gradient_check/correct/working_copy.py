import numpy as np


def central_difference(f, x, h):
    left, right = x - h, x + h
    return (f(right) - f(left)) / (right - left)


def numerical_gradient(f, point, h):
    point = point.astype(float)
    slopes = np.empty_like(point)
    i = 0
    while i < point.size:
        point[i] += h
        above = f(point)
        point[i] -= 2 * h
        below = f(point)
        point[i] += h
        slopes[i] = (above - below) / 2 / h
        print("coordinate", i, "slope", slopes[i])
        i += 1
    return slopes


def relative_error(a, b):
    if np.array_equal(a, b):
        return 0.0
    return np.sqrt(np.sum((b - a) ** 2)) / (np.sqrt(a @ a) + np.sqrt(b @ b))
