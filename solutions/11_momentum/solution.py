import numpy as np


def momentum_step(x, v, g, learning_rate, beta):
    v = beta * v - learning_rate * g
    return x + v, v


def heavy_ball(grad, x, learning_rate, beta, num_iterations):
    v = np.zeros(x.shape)
    for _ in range(num_iterations):
        x, v = momentum_step(x, v, grad(x), learning_rate, beta)
    return x


def nesterov(grad, x, learning_rate, beta, num_iterations):
    v = np.zeros(x.shape)
    for _ in range(num_iterations):
        x, v = momentum_step(x, v, grad(x + beta * v), learning_rate, beta)
    return x
