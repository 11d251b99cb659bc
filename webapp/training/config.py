"""Hyperparameters. The same config on the same data gives the same weights, bit for bit."""

from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Literal, Self


@dataclass(frozen=True)
class NetworkConfig:
    # A key of `architectures.ARCHITECTURES`.
    architecture: str = "dense"
    activation: str = "relu"
    # Neurons in the last hidden layer.
    hidden_size: int = 100
    # Multiplies the trained network's logits (an inverse temperature), to offset label smoothing.
    logit_scale: float = 1.0


@dataclass(frozen=True)
class OptimizerConfig:
    # "notebook" is `NeuralNetwork.train`, and "descent" is SGD. All but "notebook" minimize cross-entropy.
    name: Literal["notebook", "descent", "adamw", "muon"] = "descent"
    learning_rate: float = 0.1
    batch_size: int = 64
    # Only AdamW and Muon apply it.
    weight_decay: float = 0.05

    @property
    def is_online(self) -> bool:
        """Online learning, as in the notebook: one example a step, unshuffled, at a constant learning rate."""
        return self.batch_size == 1


@dataclass(frozen=True)
class LossConfig:
    # The target of the correct class is 1 minus this.
    label_smoothing: float = 0.01
    # Hard example mining: if not 0, only this many examples of a batch, those with the largest error, give gradients.
    hard_example_count: int = 0
    # Consistency regularization: each example is augmented twice, and this fraction of each copy's target is the
    # output for the other copy.
    consistency_weight: float = 0.0


@dataclass(frozen=True)
class DataConfig:
    # How many rows of the dataset to train on.
    example_count: int = 60_000
    # If not 0, `build_config` chooses `epoch_count` so that a run sees at least this many examples of each class.
    examples_per_class: int = 0
    # How often an epoch repeats each row, if it also has any of the synthetic images below.
    repeat_count: int = 1
    # Synthetic images for each row: letterforms, rows with a normalized stroke width, and scribbles of no class.
    letterform_ratio: float = 0.0
    retraced_ratio: float = 0.0
    scribble_ratio: float = 0.0


@dataclass(frozen=True)
class AugmentationConfig:
    # 0 disables augmentation.
    strength: float = 0.0
    # The fraction of `strength` that has decayed by the end of the run.
    decay: float = 0.0
    # Multiplies `strength` for letterforms and scribbles, which are distorted when they are generated.
    synthetic_scale: float = 1.0
    # The range of random changes in stroke thickness. Letterforms and scribbles get none.
    thickness_range: float = 0.0


# The attribute behind each public key. Model files, run.json, `--json`, flags and URL fields all use these keys.
ATTRIBUTE_BY_KEY = {
    "preset": "preset",
    "architecture": "network.architecture",
    "optimiser": "optimizer.name",
    "rate": "optimizer.learning_rate",
    "batch": "optimizer.batch_size",
    "activation": "network.activation",
    "hidden": "network.hidden_size",
    "passes": "epoch_count",
    "examples": "data.example_count",
    "examples_per_class": "data.examples_per_class",
    "distortion": "augmentation.strength",
    "distortion_fade": "augmentation.decay",
    "generated_distortion": "augmentation.synthetic_scale",
    "thickness_spread": "augmentation.thickness_range",
    "seed": "seed",
    "weight_decay": "optimizer.weight_decay",
    "label_smoothing": "loss.label_smoothing",
    "hardest": "loss.hard_example_count",
    "consistency": "loss.consistency_weight",
    "sharpening": "network.logit_scale",
    "copies": "data.repeat_count",
    "letterforms": "data.letterform_ratio",
    "retraced": "data.retraced_ratio",
    "scribbles": "data.scribble_ratio",
}


@dataclass(frozen=True)
class TrainingConfig:
    preset: str
    description: str
    network: NetworkConfig = NetworkConfig()
    optimizer: OptimizerConfig = OptimizerConfig()
    loss: LossConfig = LossConfig()
    data: DataConfig = DataConfig()
    augmentation: AugmentationConfig = AugmentationConfig()
    epoch_count: int = 1
    seed: int = 0

    def to_record(self) -> dict[str, Any]:
        """Return the flat form that is stored as "recipe", with the keys of `ATTRIBUTE_BY_KEY`."""
        return {key: attrgetter(attribute)(self) for key, attribute in ATTRIBUTE_BY_KEY.items()}

    def with_values(self, **values: Any) -> Self:
        """Return a copy with `values`, whose keys are those of `ATTRIBUTE_BY_KEY`."""
        config = self
        for key, value in values.items():
            name, _, nested_name = ATTRIBUTE_BY_KEY[key].partition(".")
            new_value: Any = replace(getattr(config, name), **{nested_name: value}) if nested_name else value
            config = replace(config, **{name: new_value})
        return config
