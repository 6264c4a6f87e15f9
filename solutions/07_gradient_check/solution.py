import numpy as np


def central_difference(f, x, h):
    return (f(x + h) - f(x - h)) / (2 * h)


def numerical_gradient(f, point, h):
    gradient = []
    for i in range(len(point)):
        nudge = np.zeros(len(point))
        nudge[i] = h
        gradient.append((f(point + nudge) - f(point - nudge)) / (2 * h))
    return np.array(gradient)


def relative_error(a, b):
    size = np.linalg.norm(a) + np.linalg.norm(b)
    if size == 0:
        return 0.0
    return np.linalg.norm(a - b) / size
