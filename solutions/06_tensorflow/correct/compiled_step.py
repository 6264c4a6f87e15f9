import numpy as np
import tensorflow as tf


def loss_function(x):
    logarithm = tf.math.log(x)
    return logarithm * logarithm


def optimize(loss, x0, learning_rate, num_steps):
    x = tf.Variable(x0)
    optimizer = tf.keras.optimizers.SGD(learning_rate=learning_rate)

    @tf.function
    def step():
        with tf.GradientTape() as tape:
            value = loss(x)
        optimizer.apply_gradients([(tape.gradient(value, x), x)])
        return x.read_value()

    return np.array([step().numpy() for _ in range(num_steps)])
