"""The runs collect gradients and subtract them, as PyTorch does."""


def momentum_step(position, velocity, gradient, alpha, momentum):
    change = -gradient * alpha + velocity * momentum
    return [change + position, change]


def heavy_ball(grad, w, alpha, momentum, n):
    u = 0
    for _ in range(n):
        u = momentum * u + grad(w)
        w = w - alpha * u
    return w


def nesterov(grad, w, alpha, momentum, n):
    u = 0
    while n > 0:
        u = momentum * u + grad(w - alpha * momentum * u)
        w = w - alpha * u
        n -= 1
    return w
