"""Interpretability: one neuron's arithmetic, ablation, attributions, activation maximization, and one traced update."""
