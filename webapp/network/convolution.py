"""The layers of a convolutional network. Their arrays have shape (batch_size, height, width, channel_count)."""

from math import isqrt

import numpy as np
from numpy.lib.stride_tricks import as_strided

from webapp.network.layers import Array, Dense, Layer


class Convolution(Dense):
    """A 2D convolution: one dense layer applied to every window of the image, with stride 1 and no padding.

    `weights` has shape (kernel_size, kernel_size, input channels, output channels). The output is kernel_size - 1
    pixels smaller than the input in height and in width.
    """

    def get_windows(self, inputs: Array) -> Array:
        """Return a view of shape (batch_size, output height, output width, kernel_size, kernel_size, channel_count)."""
        kernel_size = len(self.weights)
        batch_size, height, width, channel_count = inputs.shape
        shape = (batch_size, height - kernel_size + 1, width - kernel_size + 1, kernel_size, kernel_size, channel_count)
        return as_strided(inputs, shape, inputs.strides[:3] + inputs.strides[1:], writeable=False)

    def _unfold_windows(self, inputs: Array) -> Array:
        """im2col: return one row for each window, so that the convolution is a single matrix product."""
        windows = self.get_windows(inputs)
        window_length = self.weights.size // self.neuron_count
        if inputs.shape[3] == 1:
            # With one channel, copying along the image's rows is three times faster than window by window.
            return windows.transpose(3, 4, 5, 0, 1, 2).reshape(window_length, -1).T
        return windows.reshape(-1, window_length)

    def forward(self, inputs: Array) -> Array:
        height = inputs.shape[1] - len(self.weights) + 1
        return super().forward(self._unfold_windows(inputs)).reshape(len(inputs), height, -1, self.neuron_count)

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        batch_size, height, width, _ = output_gradient.shape
        window_gradient = output_gradient.reshape(-1, self.neuron_count)
        input_gradient = np.zeros_like(inputs)
        for kernel_row, kernel_column in np.ndindex(self.weights.shape[:2]):
            contribution = window_gradient @ self.weights[kernel_row, kernel_column].T
            input_gradient[:, kernel_row : kernel_row + height, kernel_column : kernel_column + width] += (
                contribution.reshape(batch_size, height, width, -1)
            )
        return input_gradient

    def compute_parameter_gradients(self, inputs: Array, output_gradient: Array) -> list[Array]:
        return super().compute_parameter_gradients(
            self._unfold_windows(inputs), output_gradient.reshape(-1, self.neuron_count)
        )


class MaxPool(Layer):
    """2×2 max pooling with stride 2, over rows and then over columns. The height and width must be even."""

    def forward(self, inputs: Array) -> Array:
        row_maxima = np.maximum(inputs[:, 0::2], inputs[:, 1::2])
        return np.maximum(row_maxima[:, :, 0::2], row_maxima[:, :, 1::2])

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        # The gradient goes to the maximum of each block. On a blank background values tie, and only the first gets it.
        row_maxima = np.maximum(inputs[:, 0::2], inputs[:, 1::2])
        left_gradient = output_gradient * (row_maxima[:, :, 0::2] == outputs)
        row_gradient = np.stack([left_gradient, output_gradient - left_gradient], axis=3).reshape(row_maxima.shape)
        input_gradient = np.empty_like(inputs)
        np.multiply(row_gradient, inputs[:, 0::2] == row_maxima, out=input_gradient[:, 0::2])
        np.subtract(row_gradient, input_gradient[:, 0::2], out=input_gradient[:, 1::2])
        return input_gradient


class Unflatten(Layer):
    """Reshapes (batch_size, image_size²) to square images with one channel."""

    def forward(self, inputs: Array) -> Array:
        image_size = isqrt(inputs.shape[1])
        return inputs.reshape(-1, image_size, image_size, 1)

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        return output_gradient.reshape(inputs.shape)


class Flatten(Layer):
    """Reshapes images to (batch_size, height × width × channel_count), for a dense layer."""

    def forward(self, inputs: Array) -> Array:
        return inputs.reshape(len(inputs), -1)

    def backward(self, inputs: Array, outputs: Array, output_gradient: Array) -> Array:
        return output_gradient.reshape(inputs.shape)
