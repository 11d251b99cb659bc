import numpy as np
import pytest

from webapp.network.optimizers import SGD, AdamW, Muon, orthogonalize_matrix


def generate_parameters(rng):
    return [rng.normal(size=shape) for shape in [(5, 4), (4,), (3, 3, 4, 6), (6,), (6, 2)]]


@pytest.mark.parametrize("optimizer_class", [SGD, AdamW, Muon])
def test_optimizer_minimizes_quadratic_loss(optimizer_class):
    parameters = generate_parameters(np.random.default_rng(0))
    optimizer = optimizer_class(parameters)
    for learning_rate in np.linspace(0.1, 0, 600):
        optimizer.step([2 * (parameter - 1) for parameter in parameters], learning_rate, batch_size=1)
    for parameter in parameters:
        np.testing.assert_allclose(parameter, 1, atol=0.01)


@pytest.mark.parametrize("shape", [(40, 8), (8, 40), (30, 1)])
def test_orthogonalization_equalizes_singular_values_and_keeps_singular_vectors(shape):
    left, _, right = np.linalg.svd(np.random.default_rng(1).normal(size=shape), full_matrices=False)
    ill_conditioned = left * np.geomspace(500, 10, min(shape)) @ right
    in_singular_basis = left.T @ orthogonalize_matrix(ill_conditioned) @ right.T
    np.testing.assert_allclose(in_singular_basis, np.diag(np.diag(in_singular_basis)), atol=1e-9)
    np.testing.assert_allclose(np.diag(in_singular_basis), 1, atol=0.35)


@pytest.mark.parametrize("optimizer_class", [AdamW, Muon])
def test_weight_decay_shrinks_weights_with_zero_gradient(optimizer_class):
    parameters = [parameter.astype(np.float32) for parameter in generate_parameters(np.random.default_rng(2))]
    norms = [np.linalg.norm(parameter) for parameter in parameters]
    optimizer = optimizer_class(parameters, weight_decay=1.0)
    for _ in range(100):
        optimizer.step([np.zeros_like(parameter) for parameter in parameters], learning_rate=0.01, batch_size=1)
    assert all(np.linalg.norm(parameter) < norm / 2 for parameter, norm in zip(parameters, norms, strict=True))
