import math

H = 1e-5


def error(m, b, x, y):
    return math.fsum((y - b - m * x) ** 2) / (2 * len(y))


def de_dm(m, b, x, y):
    return (error(m + H, b, x, y) - error(m - H, b, x, y)) / (2 * H)


def de_db(m, b, x, y):
    return m * x.mean() + b - y.mean()


def fit_line(de_dm, de_db, m, b, x, y, rate, left):
    if left == 0:
        return m, b
    return fit_line(
        de_dm, de_db, m - rate * de_dm(m, b, x, y), b - rate * de_db(m, b, x, y), x, y, rate, left - 1
    )


def fit_minibatch(de_dm, de_db, m, b, x, y, rate, size, epochs):
    count = math.ceil(len(x) / size)
    for step in range(count * epochs):
        i = step % count
        part = x[i * size : (i + 1) * size], y[i * size : (i + 1) * size]
        m, b = m - rate * de_dm(m, b, *part), b - rate * de_db(m, b, *part)
    return float(m), float(b)
