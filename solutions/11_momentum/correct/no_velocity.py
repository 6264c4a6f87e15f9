"""The runs remember the previous point, not a velocity."""


def momentum_step(x, v, g, learning_rate, beta):
    return x + beta * v - learning_rate * g, beta * v - learning_rate * g


def heavy_ball(grad, x, learning_rate, beta, num_iterations):
    path = [x, x]
    for _ in range(num_iterations):
        path.append(path[-1] - learning_rate * grad(path[-1]) + beta * (path[-1] - path[-2]))
    return path[-1].tolist()


def nesterov(grad, x, learning_rate, beta, num_iterations, previous=None):
    if num_iterations == 0:
        return x
    y = x if previous is None else x + beta * (x - previous)
    return nesterov(grad, y - learning_rate * grad(y), learning_rate, beta, num_iterations - 1, x)
