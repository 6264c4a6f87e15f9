import numpy as np


def gradient(m, b, x, y):
    design = np.column_stack([x, np.ones_like(x)])
    return design.T @ (design @ [m, b] - y) / y.size


def de_dm(m, b, x, y):
    return gradient(m, b, x, y)[0]


def de_db(m, b, x, y):
    return gradient(m, b, x, y)[1]


def fit_line(de_dm, de_db, m, b, x, y, learning_rate, num_iterations):
    line = np.array([m, b], dtype=float)
    for _ in range(num_iterations):
        line -= learning_rate * np.array([de_dm(*line, x, y), de_db(*line, x, y)])
    return line


def fit_minibatch(de_dm, de_db, m, b, x, y, learning_rate, batch_size, epochs):
    line = np.array([m, b], dtype=float)
    groups = np.split(np.arange(x.size), range(batch_size, x.size, batch_size))
    for rows in groups * epochs:
        line -= learning_rate * np.array([partial(*line, x[rows], y[rows]) for partial in (de_dm, de_db)])
    return tuple(line)
