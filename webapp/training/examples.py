"""Build the examples of one epoch from a dataset, by adding synthetic, mirrored or replayed images."""

import numpy as np

from webapp.datasets.dataset import DIGITS, Dataset, concatenate_datasets
from webapp.datasets.mnist import load_mnist
from webapp.datasets.synthetic.generated import generate_dataset, normalize_stroke_widths
from webapp.training.architectures import get_architecture
from webapp.training.config import TrainingConfig
from webapp.training.split import interleave_classes
from webapp.training.transfer_learning import add_mirror_images

# In fine-tuning, the new examples are oversampled to at least this many rows an epoch.
MIN_FINE_TUNING_EXAMPLES = 2_000


def build_epoch_examples(config: TrainingConfig, dataset: Dataset, *, is_fine_tuning: bool) -> Dataset:
    dataset = interleave_classes(dataset)
    if is_fine_tuning:
        # Replaying MNIST prevents catastrophic forgetting.
        oversampled = dataset[np.resize(np.arange(len(dataset)), max(MIN_FINE_TUNING_EXAMPLES, len(dataset)))]
        return concatenate_datasets(_add_synthetic_examples(config, load_mnist("train")), oversampled)
    examples = _add_synthetic_examples(config, dataset)
    # A mirrored digit is not an example of that digit.
    can_mirror = get_architecture(config).is_pretrained and not set(dataset.classes) <= set(DIGITS)
    return add_mirror_images(examples) if can_mirror else examples


def _add_synthetic_examples(config: TrainingConfig, dataset: Dataset) -> Dataset:
    """Return the first `example_count` rows of `dataset`, followed by the synthetic images of `config.data`."""
    data = config.data
    examples = dataset[: data.example_count]
    retraced_count, letterform_count, scribble_count = (
        round(ratio * len(examples)) for ratio in (data.retraced_ratio, data.letterform_ratio, data.scribble_ratio)
    )
    if not retraced_count + letterform_count + scribble_count:
        return examples
    retraced = normalize_stroke_widths(examples[:retraced_count])[np.arange(retraced_count) % len(examples)]
    generated = generate_dataset(letterform_count, scribble_count, np.random.default_rng([config.seed, 3]))
    return concatenate_datasets(*[examples] * data.repeat_count, retraced, generated)
