"""A sequential network: the forward pass through a list of layers, and backpropagation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from webapp.network.layers import Array, Dense, Layer, Sigmoid


@dataclass
class Network:
    """The last of `layers` is Sigmoid or Softmax. The one before it is Dense, and its outputs are the logits."""

    layers: list[Layer]

    @property
    def trainable_layers(self) -> list[Dense]:
        return [layer for layer in self.layers if isinstance(layer, Dense)]

    @property
    def parameters(self) -> list[Array]:
        return [parameter for layer in self.trainable_layers for parameter in layer.parameters]

    def compute_activations(
        self, inputs: Array, ablated_neurons: Mapping[int, Sequence[int]] | None = None
    ) -> list[Array]:
        """Run the forward pass on `inputs`, of shape (batch_size, input_count), and keep every intermediate result.

        Layer k maps `activations[k]` to `activations[k + 1]`. `ablated_neurons` maps a layer's index to the indices of
        the neurons or channels whose outputs are set to zero there.
        """
        activations = [inputs]
        for index, layer in enumerate(self.layers):
            activations.append(layer.forward(activations[-1]))
            if ablated_neurons and index in ablated_neurons:
                activations[-1][..., ablated_neurons[index]] = 0
        return activations

    def forward(self, inputs: Array) -> Array:
        return self.compute_activations(inputs)[-1]

    def backpropagate(self, activations: list[Array], gradient: Array) -> list[Array]:
        """Return the loss's gradient with respect to each of `parameters`.

        `activations` come from `compute_activations`. `gradient` is the loss's gradient with respect to the logits, of
        shape (batch_size, output_count).
        """
        first_index = self.layers.index(self.trainable_layers[0])
        gradients: list[Array] = []
        for index in reversed(range(first_index, len(self.layers) - 1)):
            layer = self.layers[index]
            inputs = activations[index]
            outputs = activations[index + 1]
            if isinstance(layer, Dense):
                gradients = layer.compute_parameter_gradients(inputs, gradient) + gradients
            if index > first_index:
                gradient = layer.backward(inputs, outputs, gradient)
        return gradients

    def compute_input_gradient(
        self, inputs: Array, gradient: Array, ablated_neurons: Mapping[int, Sequence[int]] | None = None
    ) -> Array:
        """Backpropagate `gradient` from the logits to `inputs`. The result has the shape of `inputs`."""
        activations = self.compute_activations(inputs, ablated_neurons)
        for index in reversed(range(len(self.layers) - 1)):
            if ablated_neurons and index in ablated_neurons:
                gradient[..., ablated_neurons[index]] = 0
            gradient = self.layers[index].backward(activations[index], activations[index + 1], gradient)
        return gradient


def from_notebook_weights(wih: Array, who: Array) -> Network:
    """Convert `NeuralNetwork`'s `wih`, of shape (hidden, input), and `who`, (output, hidden), to layers."""
    return Network([Dense(wih.T.astype("float32")), Sigmoid(), Dense(who.T.astype("float32")), Sigmoid()])
