import numpy as np

from webapp.datasets.sketches import load_sketches
from webapp.models.novelty import SKETCH_NETWORK
from webapp.models.store import load_bundled_model
from webapp.training import pretraining
from webapp.training.config import TrainingConfig
from webapp.training.pretraining import CONFIG, compute_whitening_matrix, pretrain_network
from webapp.training.transfer_learning import WHITENING_FILE


def test_bundled_network_matches_config_and_whitening_matrix():
    model = load_bundled_model(SKETCH_NETWORK)
    record = dict(model.metadata)
    assert record.pop("data") == "sketches"
    assert TrainingConfig(CONFIG.preset, CONFIG.description).with_values(**record) == CONFIG
    stored = np.load(WHITENING_FILE)
    computed = compute_whitening_matrix(model)
    # The sign of each eigenvector is arbitrary, and cancels in this product.
    np.testing.assert_allclose(computed @ computed.T, stored @ stored.T, atol=1e-3)


def test_short_run_gives_bundled_architecture_with_only_sketch_outputs(monkeypatch):
    sketches = {name: drawings[:3] for name, drawings in list(load_sketches().items())[:2]}
    monkeypatch.setattr(pretraining, "load_sketches", lambda: sketches)
    monkeypatch.setattr(pretraining, "GLYPH_COUNT", 1)
    monkeypatch.setattr(pretraining, "MNIST_DIGITS_PER_EPOCH", 5)
    model = pretrain_network(CONFIG.with_values(passes=2, batch=32))
    bundled = load_bundled_model(SKETCH_NETWORK).network
    assert list(map(type, model.network.layers)) == list(map(type, bundled.layers))
    assert (model.classes, model.network.parameters[-2].shape) == (tuple(sketches), (256, 2))
