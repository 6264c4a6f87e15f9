import keras
import tensorflow as tf


def loss_function(value):
    return tf.square(tf.math.log(value))


def optimize(f, start, rate, steps):
    variables = [tf.Variable(start, dtype=tf.float32, name="x")]
    sgd = keras.optimizers.SGD(rate)
    visited = []
    while len(visited) < steps:
        with tf.GradientTape() as tape:
            loss = f(variables[0])
        sgd.apply_gradients(zip(tape.gradient(loss, variables), variables, strict=True))
        visited.append(float(variables[0]))
        print(f"x = {visited[-1]:.4f}, loss = {loss.numpy():.4f}")
    return visited
