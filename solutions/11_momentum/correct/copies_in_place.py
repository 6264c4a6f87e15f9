import numpy as np


def momentum_step(x, v, g, learning_rate, beta):
    x, v = x.copy(), v.copy()
    v *= beta
    v -= learning_rate * g
    x += v
    return x, v


def heavy_ball(grad, x, learning_rate, beta, num_iterations):
    state = (x, np.zeros(len(x)))
    for step in range(1, num_iterations + 1):
        state = momentum_step(*state, grad(state[0]), learning_rate, beta)
        print(step, state, grad(state[0]))
    return state[0]


def nesterov(grad, x, learning_rate, beta, num_iterations):
    x, uphill = np.array(x), np.zeros(x.shape)
    for _ in range(num_iterations):
        uphill = beta * uphill + learning_rate * grad(x - beta * uphill)
        x -= uphill
    return x
