"""Ablation: set the outputs of chosen hidden neurons to zero, to see what they contribute."""

from webapp.errors import InputError
from webapp.explain.neurons import Neuron, list_neuron_layers
from webapp.network.network import Network
from webapp.translations import N_

# Maps the index of an activation in `Network.layers` to the indices of its ablated neurons.
type AblationMap = dict[int, list[int]]


def build_ablation_map(network: Network, neurons: list[Neuron]) -> AblationMap:
    """Convert hidden `neurons` to the form that `Network.compute_activations` takes."""
    layers = list_neuron_layers(network)
    ablation_map: AblationMap = {}
    for neuron in neurons:
        if neuron.layer == len(layers):
            raise InputError(
                N_("Neuron %(neuron)s is an output. Only hidden neurons can be switched off."), neuron=str(neuron)
            )
        ablation_map.setdefault(layers[neuron.layer - 1].activation_index, []).append(neuron.number)
    return ablation_map
