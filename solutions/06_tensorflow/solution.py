import tensorflow as tf


def loss_function(x):
    return tf.math.log(x) ** 2


def optimize(loss, x0, learning_rate, num_steps):
    x = tf.Variable(x0)
    optimizer = tf.keras.optimizers.SGD(learning_rate=learning_rate)
    path = []
    for _ in range(num_steps):
        with tf.GradientTape() as tape:
            value = loss(x)
        slope = tape.gradient(value, x)
        optimizer.apply_gradients([(slope, x)])
        path.append(x.numpy())
    return path
