import autograd
import autograd.numpy as np


def cost_fun(w):
    return 0.1 * (np.power(w, 4) + np.square(w)) + w


def gradient_descent(cost_fun, init, alpha, epochs):
    w = np.array(init, dtype=float)
    history = np.zeros(epochs + 1)
    history[0] = cost_fun(w).item()
    for epoch in range(1, epochs + 1):
        w -= autograd.elementwise_grad(cost_fun)(w) * alpha
        history[epoch] = cost_fun(w)[0]
    return [w, history]
