"""Model-written: recursion, no `abs`, and the step tested in place of the difference."""


def dfdx_shifted(x):
    inner = x + 3
    return inner + inner


def should_stop(x_old, x_new, iterations, precision, max_iterations):
    if max_iterations - iterations < 1:
        return True
    return -precision <= x_old - x_new <= precision


def descend_until(dfdx, x, learning_rate, precision, max_iterations, taken=1):
    step = -learning_rate * dfdx(x)
    if should_stop(0, step, taken, precision, max_iterations):
        return x + step, taken
    return descend_until(dfdx, x + step, learning_rate, precision, max_iterations, taken + 1)
