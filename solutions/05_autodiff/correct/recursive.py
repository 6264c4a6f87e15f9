from autograd import grad


def cost_fun(w):
    return sum(factor * w**power for factor, power in [(0.1, 4), (0.1, 2), (1, 1)])


def gradient_descent(cost_fun, init, alpha, epochs):
    if epochs == 0:
        return init, [cost_fun(init).item()]
    w, later = gradient_descent(cost_fun, init - alpha * grad(cost_fun)(init), alpha, epochs - 1)
    return w, [cost_fun(init), *later]
