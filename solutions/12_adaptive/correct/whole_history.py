"""Keeps every gradient, and works the averages out afresh as weighted sums."""

import numpy as np


def descend(grad, x, count, step):
    history = []
    for _ in range(count):
        history.append(grad(x))
        x = x - step(np.array(history))
    return x


def weights(decay, history):
    return decay ** np.arange(len(history))[::-1]


def adagrad(grad, x, learning_rate, epsilon, num_iterations):
    return descend(
        grad, x, num_iterations, lambda h: learning_rate * h[-1] / (np.linalg.norm(h, axis=0) + epsilon)
    )


def rmsprop(grad, x, learning_rate, rho, epsilon, num_iterations):
    def step(h):
        return learning_rate * h[-1] / (np.sqrt((1 - rho) * weights(rho, h) @ h**2) + epsilon)

    return descend(grad, x, num_iterations, step)


def adam(grad, x, learning_rate, beta1, beta2, epsilon, num_iterations):
    def step(h):
        mean = np.average(h, axis=0, weights=weights(beta1, h))
        mean_square = np.average(h**2, axis=0, weights=weights(beta2, h))
        return learning_rate * mean / (np.sqrt(mean_square) + epsilon)

    return descend(grad, x, num_iterations, step)
