def de_dm(slope, intercept, xs, ys):
    total = 0
    for i in range(len(xs)):
        total += xs[i] * (slope * xs[i] + intercept - ys[i])
    return total / len(xs)


def de_db(slope, intercept, xs, ys):
    return -sum(y - (slope * x + intercept) for x, y in zip(xs, ys, strict=True)) / len(xs)


def fit_line(dm, db, slope, intercept, xs, ys, alpha, n):
    done = 0
    while done < n:
        along_m = dm(slope, intercept, xs, ys)
        along_b = db(slope, intercept, xs, ys)
        slope -= along_m * alpha
        intercept -= along_b * alpha
        done += 1
        print(done, slope, intercept)
    return [slope, intercept]


def fit_minibatch(dm, db, slope, intercept, xs, ys, alpha, size, epochs):
    for _ in range(epochs):
        first = 0
        while first < len(xs):
            last = min(first + size, len(xs))
            slope, intercept = fit_line(dm, db, slope, intercept, xs[first:last], ys[first:last], alpha, 1)
            first = last
    return [slope, intercept]
