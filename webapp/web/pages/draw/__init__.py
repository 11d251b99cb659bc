"""The draw page: a drawing, the 28×28 input made from it, the network's activations, and its prediction."""
