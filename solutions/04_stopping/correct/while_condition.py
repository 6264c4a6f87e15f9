"""Model-written: a `while` condition of its own, renamed parameters, and prints."""


def dfdx_shifted(t):
    return 2 * t + 6


def should_stop(before, after, n, eps, cap):
    return not (abs(before - after) > eps and n < cap)


def descend_until(df, current, rate, eps, cap):
    size, n = 1, 0
    while size > eps and n < cap:
        previous = current
        current -= rate * df(previous)
        size = abs(current - previous)
        n += 1
        print("iteration", n, "is at", current)
    return current, n
