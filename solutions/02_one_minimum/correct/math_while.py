"""Model-written: `math`, renamed parameters, and a `while` loop that prints."""

import math


def f_example_1(t):
    return math.e**t - math.log(t, math.e)


def dfdx_example_1(t):
    return math.e**t - t**-1


def gradient_descent(derivative, start, alpha=0.1, n=100):
    done = 0
    while done < n:
        print(done, start, derivative(start))
        start -= derivative(start) * alpha
        done += 1
    return start
