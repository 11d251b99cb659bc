"""Pretrain the bundled network that the preset head-start builds on: `python -m webapp.training.pretraining`.

Its features must transfer to unseen classes, so it trains on as many classes as possible: each sketch category, digit
and random glyph, in each of four rotations. A mirrored sketch keeps its label. A mirrored digit or glyph is another
class, so that the features distinguish b from d.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np
from threadpoolctl import threadpool_limits

from webapp.datasets.dataset import DIGITS, Dataset
from webapp.datasets.mnist import load_mnist
from webapp.datasets.sketches import generate_glyph, load_sketches, mirror_images, perturb_strokes, rotate_images_90
from webapp.models import model_file
from webapp.models.model import Model
from webapp.models.novelty import SKETCH_NETWORK, compute_hidden_activations
from webapp.models.store import BUNDLED_MODEL_DIRECTORY
from webapp.network.convolution import Flatten
from webapp.network.layers import Array, Dense, ReLU, Softmax
from webapp.network.network import Network
from webapp.preprocessing.normalization import normalize_image
from webapp.preprocessing.rasterize import Strokes, rasterize_fitted
from webapp.training.architectures import build_convolutional_base
from webapp.training.config import AugmentationConfig, LossConfig, NetworkConfig, OptimizerConfig, TrainingConfig
from webapp.training.data_loader import Batch, DataLoader, augment_batch
from webapp.training.loop import train_model
from webapp.training.progress_bar import show_progress_bar
from webapp.training.transfer_learning import WHITENING_FILE

CONFIG = TrainingConfig(
    "sketches",
    "The network that head-start begins from.",
    NetworkConfig("convnet", "relu", hidden_size=256),
    OptimizerConfig("muon", learning_rate=0.005, batch_size=384, weight_decay=0.3),
    LossConfig(label_smoothing=0.1),
    augmentation=AugmentationConfig(strength=0.7),
    epoch_count=80,
)
GLYPH_COUNT = 60
GLYPH_COPIES_PER_EPOCH = 8
MNIST_DIGITS_PER_EPOCH = 320
ROTATION_COUNT = 4
# Regularizes the covariance matrix: the higher it is, the weaker the whitening.
SHRINKAGE = 2.0


class SketchLoader(DataLoader):
    """Generates new examples for each epoch, and drops the epoch's last, incomplete batch."""

    def __init__(self, config: TrainingConfig, rng: np.random.Generator) -> None:
        self._rng = rng
        self.sketches = load_sketches()
        self._glyphs = [generate_glyph(rng) for _ in range(GLYPH_COUNT)]
        super().__init__(config, self._generate_epoch())

    @property
    def total_examples(self) -> int:
        return (len(self.examples) - len(self.examples) % self.config.optimizer.batch_size) * self.config.epoch_count

    def __iter__(self) -> Iterator[Batch]:
        batch_size = self.config.optimizer.batch_size
        for epoch in count():
            examples = self._generate_epoch() if epoch else self.examples
            order = self._rng.permutation(len(examples))
            for start in range(0, len(examples) - batch_size + 1, batch_size):
                progress = (epoch + start / len(examples)) / self.config.epoch_count
                rows = order[start : start + batch_size]
                yield augment_batch(self.config.augmentation, examples[rows], progress, self._rng)

    def _generate_epoch(self) -> Dataset:
        """Perturb every drawing, mirror a random half, and return all rotations of the result."""
        rng = self._rng
        digits = load_mnist("train")[rng.choice(len(load_mnist("train")), MNIST_DIGITS_PER_EPOCH)]
        images_by_class = [
            *(
                _render_drawings([perturb_strokes(sketch, rng, drop_probability=0.12) for sketch in sketches])
                for sketches in self.sketches.values()
            ),
            *(
                _render_drawings([perturb_strokes(glyph, rng) for _ in range(GLYPH_COPIES_PER_EPOCH)])
                for glyph in self._glyphs
            ),
            *(digits.images[digits.labels == digit] for digit in range(len(DIGITS))),
        ]
        images = np.concatenate(images_by_class)
        labels = np.repeat(np.arange(len(images_by_class)), list(map(len, images_by_class)))

        mirror_mask = rng.random(len(images)) < 0.5
        symbol_count = len(images_by_class) - len(self.sketches)
        images[mirror_mask] = mirror_images(images[mirror_mask])
        labels[mirror_mask & (labels >= len(self.sketches))] += symbol_count
        upright_class_count = len(images_by_class) + symbol_count

        rotations = [images]
        while len(rotations) < ROTATION_COUNT:
            rotations.append(rotate_images_90(rotations[-1]))
        labels = np.concatenate([labels + index * upright_class_count for index in range(ROTATION_COUNT)])
        return Dataset(np.concatenate(rotations), labels, tuple(map(str, range(ROTATION_COUNT * upright_class_count))))


def pretrain_network(config: TrainingConfig = CONFIG) -> Model:
    """Return the trained network with only the outputs for upright sketches."""
    rng = np.random.default_rng(config.seed)
    loader = SketchLoader(config, rng)
    classes = loader.examples.classes
    layers = [
        *build_convolutional_base(ReLU, rng),
        Flatten(),
        *(Dense.initialize_random(rng, 4 * 4 * 96, config.network.hidden_size), ReLU()),
        *(Dense.initialize_random(rng, config.network.hidden_size, len(classes)), Softmax()),
    ]
    with show_progress_bar(config.preset) as on_progress:
        network = train_model(config, loader, Model(Network(layers), classes), on_progress).network
    output = Dense(*(parameter[..., : len(loader.sketches)] for parameter in network.trainable_layers[-1].parameters))
    metadata = config.to_record() | {"data": "sketches"}
    return Model(Network([*network.layers[:-2], output, Softmax()]), tuple(loader.sketches), metadata)


def compute_whitening_matrix(model: Model) -> Array:
    """Return the (hidden, hidden) PCA whitening matrix of the within-class covariance of `model`'s hidden layer."""
    features = [compute_hidden_activations(model, _render_drawings(sketches)) for sketches in load_sketches().values()]
    deviations = np.concatenate([rows - rows.mean(axis=0) for rows in features])
    eigenvalues, eigenvectors = np.linalg.eigh(np.cov(deviations.T))
    return (eigenvectors / np.sqrt(eigenvalues + SHRINKAGE * eigenvalues.mean())).astype(np.float32)


def _render_drawings(drawings: list[Strokes]) -> Array:
    return np.stack([normalize_image(rasterize_fitted(strokes)) for strokes in drawings])


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        pretrained = pretrain_network()
        model_file.save_model(pretrained, BUNDLED_MODEL_DIRECTORY / f"{SKETCH_NETWORK}.npz")
        np.save(WHITENING_FILE, compute_whitening_matrix(pretrained))
