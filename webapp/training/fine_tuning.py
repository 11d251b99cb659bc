"""The config for fine-tuning a digit model on new handwriting."""

from dataclasses import replace

from webapp.errors import InputError
from webapp.models.model import Model
from webapp.training.config import AugmentationConfig, DataConfig, NetworkConfig, TrainingConfig
from webapp.training.presets import CLASSIC, CONVNET, QUICK
from webapp.translations import N_

FINE_TUNING_PRESET = "fine-tuning"
# MNIST rows that each epoch replays. A small network forgets more easily, and is fast enough to replay more.
REPLAY_EXAMPLE_COUNTS = {CONVNET: 1_500, CLASSIC: 4_000, QUICK: 20_000}


def build_fine_tuning_config(model: Model) -> TrainingConfig:
    """Return a config that replays data like that of the preset nearest to `model`."""
    if not model.reads_digits:
        raise InputError(N_("That model does not read digits, so it cannot learn your handwriting. Pick another."))
    base = CONVNET if model.is_convnet else CLASSIC if model.metadata.get("letterforms") else QUICK
    return TrainingConfig(
        FINE_TUNING_PRESET,
        base.description,
        NetworkConfig(
            base.network.architecture,
            activation=type(model.network.layers[-3]).__name__.lower(),
            hidden_size=model.network.trainable_layers[-2].neuron_count,
        ),
        replace(base.optimizer, name="adamw", learning_rate=0.0002 if model.is_convnet else 0.001, batch_size=128),
        data=DataConfig(
            example_count=REPLAY_EXAMPLE_COUNTS[base],
            letterform_ratio=base.data.letterform_ratio,
            scribble_ratio=base.data.scribble_ratio if model.has_none_output else 0.0,
        ),
        augmentation=AugmentationConfig(strength=0.3),
        epoch_count=1 if model.is_convnet else 2,
    )
