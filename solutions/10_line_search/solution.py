def armijo_bound(fx, g, step, c):
    return fx - c * step * (g @ g)


def backtrack(f, x, g, step, shrink, c):
    fx = f(x)
    while f(x - step * g) > armijo_bound(fx, g, step, c):
        step = step * shrink
    return step


def line_search_descent(f, grad, x, step, shrink, c, num_iterations):
    for _ in range(num_iterations):
        g = grad(x)
        x = x - backtrack(f, x, g, step, shrink, c) * g
    return x
