"""Shuffle a training set, split it into mini-batches and augment them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from webapp.datasets.dataset import Dataset
from webapp.datasets.synthetic.augmentation import augment_images, randomize_stroke_width
from webapp.network.layers import Array
from webapp.training.config import AugmentationConfig, TrainingConfig


@dataclass(frozen=True)
class Batch:
    examples: Dataset
    # `examples` before augmentation.
    originals: Dataset
    # The fraction of the run that precedes this batch, from 0 to 1.
    progress: float
    # The divisor of the summed gradients. A slice keeps it, and so makes only its fraction of the update.
    size: int

    def __getitem__(self, rows: slice | Array) -> Batch:
        return Batch(self.examples[rows], self.originals[rows], self.progress, self.size)


@dataclass
class DataLoader:
    """An endless iterable of batches of `examples`. The training loop stops after `total_examples`."""

    config: TrainingConfig
    examples: Dataset

    @property
    def total_examples(self) -> int:
        return len(self.examples) * self.config.epoch_count

    def __iter__(self) -> Iterator[Batch]:
        config = self.config
        row_count = len(self.examples)
        for epoch in count():
            rng = np.random.default_rng([config.seed, 1, epoch])
            order = np.arange(row_count) if config.optimizer.is_online else rng.permutation(row_count)
            for start in range(0, row_count, config.optimizer.batch_size):
                examples = self.examples[order[start : start + config.optimizer.batch_size]]
                offset = epoch * row_count + start
                yield augment_batch(
                    config.augmentation, examples, offset / self.total_examples, [config.seed, 2, offset]
                )


def augment_batch(
    config: AugmentationConfig, examples: Dataset, progress: float, seed: list[int] | np.random.Generator
) -> Batch:
    """Distort `examples` at the strength that `config` gives once the fraction `progress` of the run is done."""
    if not config.strength:
        return Batch(examples, examples, progress, len(examples))
    rng = np.random.default_rng(seed)
    synthetic_mask = np.zeros(len(examples), bool) if examples.generated is None else examples.generated
    strengths = np.full(len(examples), config.strength * (1 - config.decay * progress**2), np.float32)
    strengths[synthetic_mask] *= config.synthetic_scale
    images = augment_images(examples.images, strengths, rng)
    if config.thickness_range:
        images[~synthetic_mask] = randomize_stroke_width(images[~synthetic_mask], config.thickness_range, rng)
    return Batch(replace(examples, images=images), examples, progress, len(examples))
