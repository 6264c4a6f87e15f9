import numpy as np


def de_dm(m, b, x, y):
    return np.mean((m * x + b - y) * x)


def de_db(m, b, x, y):
    return np.mean(m * x + b - y)


def fit_line(de_dm, de_db, m, b, x, y, learning_rate, num_iterations):
    for _ in range(num_iterations):
        m, b = m - learning_rate * de_dm(m, b, x, y), b - learning_rate * de_db(m, b, x, y)
    return m, b


def fit_minibatch(de_dm, de_db, m, b, x, y, learning_rate, batch_size, epochs):
    for _ in range(epochs):
        for first in range(0, len(x), batch_size):
            batch = slice(first, first + batch_size)
            m, b = fit_line(de_dm, de_db, m, b, x[batch], y[batch], learning_rate, 1)
    return m, b
