import math

import numpy as np


def adagrad(grad, x, learning_rate, epsilon, num_iterations):
    x, s = list(x), [0] * len(x)
    for _ in range(num_iterations):
        for i, g in enumerate(grad(np.array(x))):
            s[i] += g**2
            x[i] -= learning_rate * g / (math.sqrt(s[i]) + epsilon)
    return x


def rmsprop(grad, x, learning_rate, rho, epsilon, num_iterations, s=0):
    if num_iterations == 0:
        return x
    g = grad(x)
    s = g * g * (1 - rho) + s * rho
    moved = x - g / (np.sqrt(s) + epsilon) * learning_rate
    return rmsprop(grad, moved, learning_rate, rho, epsilon, num_iterations - 1, s)


def adam(grad, x, learning_rate, beta1, beta2, epsilon, num_iterations):
    x, m, s = list(x), [0] * len(x), [0] * len(x)
    power1 = power2 = 1
    for _ in range(num_iterations):
        power1 *= beta1
        power2 *= beta2
        for i, g in enumerate(grad(np.array(x))):
            m[i] = beta1 * m[i] + (1 - beta1) * g
            s[i] = beta2 * s[i] + (1 - beta2) * g * g
            x[i] -= learning_rate * (m[i] / (1 - power1)) / (math.sqrt(s[i] / (1 - power2)) + epsilon)
    return tuple(x)
