# A model-written sample for `grader demo`.
def dfdx_shifted(x):
    return 2 * x + 6


def should_stop(x_old, x_new, iterations, precision, max_iterations):
    return abs(x_new - x_old) <= precision or iterations >= max_iterations


def descend_until(dfdx, x, learning_rate, precision, max_iterations):
    iterations = 0
    while True:
        x_new = x - learning_rate * dfdx(x)
        iterations += 1
        if should_stop(x, x_new, iterations, precision, max_iterations):
            return x_new, iterations
        x = x_new
