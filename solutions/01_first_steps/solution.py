def dfdx_square(x):
    return 2 * x


def direction(slope):
    if slope > 0:
        return -1
    if slope < 0:
        return 1
    return 0


def take_step(x, slope, learning_rate):
    return x - learning_rate * slope


def maximize(dfdx, x, learning_rate, num_iterations):
    for _ in range(num_iterations):
        x = take_step(x, -dfdx(x), learning_rate)
    return x
