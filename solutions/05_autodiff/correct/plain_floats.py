from autograd import value_and_grad


def cost_fun(weight):
    return weight * (weight * (weight * weight + 1) + 10) / 10


def gradient_descent(J, w0, rate, n):
    weight, costs = float(w0[0]), []
    while True:
        cost, slope = value_and_grad(J)(weight)
        costs.append(float(cost))
        print(len(costs), weight, cost)
        if len(costs) > n:
            return weight, tuple(costs)
        weight -= rate * slope
