"""Integrated gradients: attribute the margin between two logits to the input pixels (Sundararajan et al., 2017)."""

from typing import NamedTuple

import numpy as np

from webapp.datasets.dataset import INPUT_MIN
from webapp.explain.ablation import AblationMap
from webapp.models.model import Model
from webapp.network.layers import Array

# A saturating sigmoid changes over a short part of the path, so dense networks need many steps, which cost them little.
DENSE_STEP_COUNT = 200
CONVNET_STEP_COUNT = 20


class Attribution(NamedTuple):
    """A margin is one logit minus another. `baseline_margin` + the sum of `pixel_scores` equals `margin`."""

    pixel_scores: Array
    margin: float
    baseline_margin: float


def compute_attribution(
    model: Model, inputs: Array, top_index: int, runner_up_index: int, ablation_map: AblationMap | None = None
) -> Attribution:
    """Score each of the 784 `inputs`: positive if it favors output `top_index`, negative if `runner_up_index`.

    The gradient is integrated along the straight path from a blank baseline to `inputs`, by the midpoint rule.
    """
    network = model.network
    baseline = np.full_like(inputs, INPUT_MIN)
    delta = inputs - baseline
    step_count = CONVNET_STEP_COUNT if model.is_convnet else DENSE_STEP_COUNT
    alphas = ((np.arange(step_count, dtype=np.float32) + 0.5) / step_count)[:, None]
    logit_gradient = np.zeros((step_count, network.trainable_layers[-1].neuron_count), np.float32)
    logit_gradient[:, [top_index, runner_up_index]] = 1, -1
    scores = delta * network.compute_input_gradient(baseline + alphas * delta, logit_gradient, ablation_map).mean(
        axis=0
    )

    logits = network.compute_activations(np.stack([inputs, baseline]), ablation_map)[-2]
    margin, baseline_margin = (logits[:, top_index] - logits[:, runner_up_index]).tolist()
    # The integration error is distributed in proportion to each score's magnitude, so the completeness axiom is exact.
    residual = margin - baseline_margin - scores.sum()
    return Attribution(scores + residual * np.abs(scores) / (np.abs(scores).sum() or 1), margin, baseline_margin)
