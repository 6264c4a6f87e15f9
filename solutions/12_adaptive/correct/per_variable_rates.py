import numpy as np


def adagrad(gradient, w, alpha, eps, n):
    w, total = w.copy(), np.zeros(len(w))
    for _ in range(n):
        total += gradient(w) * gradient(w)
        w -= alpha / (eps + total**0.5) * gradient(w)
    return w


def rmsprop(gradient, w, alpha, decay, eps, n):
    mean_square = 0
    while n:
        g = gradient(w)
        mean_square += (1 - decay) * (np.square(g) - mean_square)
        w = w - alpha / (eps + mean_square**0.5) * g
        n -= 1
    return w


def adam(gradient, w, alpha, b1, b2, eps, n):
    m = v = 0.0
    for t in range(n):
        g = gradient(w)
        m, v = m + (1 - b1) * (g - m), v + (1 - b2) * (g * g - v)
        root = np.sqrt(v) / np.sqrt(1 - b2 ** (t + 1))
        w = w - alpha / (1 - b1 ** (t + 1)) * m / (root + eps)
        print(t, w)
    return w
