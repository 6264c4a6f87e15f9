def armijo_bound(fx, g, step, c):
    return float(fx - sum(c * step * entry * entry for entry in g))


def backtrack(f, x, g, step, shrink, c):
    if f(x - step * g) > armijo_bound(f(x), g, step, c):
        return backtrack(f, x, g, step * shrink, shrink, c)
    return step


def line_search_descent(f, grad, x, step, shrink, c, num_iterations):
    if num_iterations == 0:
        return list(x)
    g = grad(x)
    t = backtrack(f, x, g, step, shrink, c)
    return line_search_descent(f, grad, x - t * g, step, shrink, c, num_iterations - 1)
