import numpy as np


def grad_valley(point):
    return point * np.array([2.0, 20.0])


def step_both(dfdx, dfdy, x, y, learning_rate):
    return np.array([x, y]) - learning_rate * np.array([dfdx(x, y), dfdy(x, y)])


def descent_path(gradient, start, learning_rate, tolerance, max_steps):
    point = np.array(start, dtype=float)
    rows = np.empty((max_steps + 1, 2))
    for step in range(max_steps + 1):
        rows[step] = point
        slope = gradient(point)
        print(step, point)
        if slope @ slope <= tolerance**2:
            break
        point -= slope * learning_rate
    return rows[: step + 1]


def grad_rosenbrock(point):
    wall = 200 * (point[1] - point[0] ** 2)
    return np.array([2 * (point[0] - 1) - 2 * point[0] * wall, wall])
