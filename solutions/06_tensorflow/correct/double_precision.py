import tensorflow as tf


def loss_function(x):
    return tf.pow(tf.math.log(tf.cast(x, tf.float64)), 2)


def optimize(loss, x0, learning_rate, num_steps):
    if num_steps == 0:
        return []
    x = tf.Variable(x0, dtype=tf.float64)
    with tf.GradientTape() as tape:
        value = loss(x)
    x.assign_sub(learning_rate * tape.gradient(value, x))
    return [tf.identity(x), *optimize(loss, x.numpy(), learning_rate, num_steps - 1)]
