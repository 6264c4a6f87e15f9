from autograd import grad


def cost_fun(w):
    return (w**4 + w**2 + 10 * w) / 10


def gradient_descent(cost_fun, init, alpha, epochs):
    slope = grad(cost_fun)
    w = init
    history = [cost_fun(w)]
    for _ in range(epochs):
        w = w - alpha * slope(w)
        history.append(cost_fun(w))
    return w, history
