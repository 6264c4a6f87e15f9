"""Model-written: renamed parameters, a `while` loop, and a step built from its direction and size."""


def dfdx_square(t):
    return t + t


def direction(m):
    return (m < 0) - (m > 0)


def take_step(position, m, alpha):
    return position + direction(m) * abs(m) * alpha


def maximize(derivative, position, alpha, n):
    while n > 0:
        print("at", position, "with slope", derivative(position))
        position = take_step(position, derivative(position), -alpha)
        n -= 1
    return position
