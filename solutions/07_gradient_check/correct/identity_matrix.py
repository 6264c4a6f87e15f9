import numpy as np
from numpy.linalg import norm


def central_difference(f, x, h=1e-5):
    forward, backward = (f(x + h) - f(x)) / h, (f(x) - f(x - h)) / h
    return np.mean([forward, backward])


def numerical_gradient(f, point, h=1e-5):
    return tuple(f(point + row) / (2 * h) - f(point - row) / (2 * h) for row in h * np.eye(len(point)))


def relative_error(a, b):
    return norm(a - b) / (norm(a) + norm(b)) if a.any() or b.any() else np.float64(0)
