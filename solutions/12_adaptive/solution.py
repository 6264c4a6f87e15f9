import numpy as np


def adagrad(grad, x, learning_rate, epsilon, num_iterations):
    s = np.zeros(x.shape)
    for _ in range(num_iterations):
        g = grad(x)
        s = s + g**2
        x = x - learning_rate * g / (np.sqrt(s) + epsilon)
    return x


def rmsprop(grad, x, learning_rate, rho, epsilon, num_iterations):
    s = np.zeros(x.shape)
    for _ in range(num_iterations):
        g = grad(x)
        s = rho * s + (1 - rho) * g**2
        x = x - learning_rate * g / (np.sqrt(s) + epsilon)
    return x


def adam(grad, x, learning_rate, beta1, beta2, epsilon, num_iterations):
    m = np.zeros(x.shape)
    s = np.zeros(x.shape)
    for k in range(1, num_iterations + 1):
        g = grad(x)
        m = beta1 * m + (1 - beta1) * g
        s = beta2 * s + (1 - beta2) * g**2
        m_hat = m / (1 - beta1**k)
        s_hat = s / (1 - beta2**k)
        x = x - learning_rate * m_hat / (np.sqrt(s_hat) + epsilon)
    return x
