"""The named configs, which `--preset` and the Train page offer."""

from dataclasses import replace

from webapp.training.config import (
    AugmentationConfig,
    DataConfig,
    LossConfig,
    NetworkConfig,
    OptimizerConfig,
    TrainingConfig,
)
from webapp.translations import N_

# Runs on MNIST that take seconds.
QUICK = TrainingConfig(
    "quick",
    N_("A modern network of the notebook's size, once over 60,000 digits."),
    NetworkConfig("dense", "relu", hidden_size=100),
    OptimizerConfig("descent", learning_rate=1.6, batch_size=64),
)
NOTEBOOK_FULL = TrainingConfig(
    "notebook-full",
    N_("The notebook's rule, once over all 60,000 digits."),
    NetworkConfig("notebook", "sigmoid", hidden_size=100),
    OptimizerConfig("notebook", learning_rate=0.3, batch_size=1),
)
NOTEBOOK = replace(
    NOTEBOOK_FULL,
    preset="notebook",
    description=N_("The notebook's own run: 100 digits, one at a time."),
    data=DataConfig(example_count=100),
)

# Runs that demonstrate divergence, underfitting and overfitting.
RATE_TOO_HIGH = TrainingConfig(
    "rate-too-high",
    N_("Goes wrong: each step overshoots the last."),
    optimizer=OptimizerConfig(learning_rate=40.0),
)
TOO_FEW_NEURONS = TrainingConfig(
    "too-few-neurons",
    N_("Goes wrong: two neurons have no room for ten digits."),
    NetworkConfig(hidden_size=2),
)
TOO_FEW_EXAMPLES = TrainingConfig(
    "too-few-examples",
    N_("Goes wrong: it learns 30 digits by heart and fails on new ones."),
    data=DataConfig(example_count=30),
    epoch_count=100,
)

# Few-shot learning of any classes.
FROM_NOTHING = TrainingConfig(
    "from-nothing",
    N_("A small network that starts from random weights. Watch them grow into pictures of the classes."),
    NetworkConfig("templates", "relu", hidden_size=10),
    OptimizerConfig("descent", learning_rate=0.025, batch_size=16),
    data=DataConfig(examples_per_class=1_200),
    augmentation=AugmentationConfig(strength=0.3),
    epoch_count=120,
)
HEAD_START = TrainingConfig(
    "head-start",
    N_("Starts from a network that has learned other sketches, so a few drawings are enough."),
    NetworkConfig("pretrained", "relu", hidden_size=256),
    OptimizerConfig("descent", learning_rate=4.0, batch_size=25),
    data=DataConfig(examples_per_class=100),
    augmentation=AugmentationConfig(strength=0.3),
    epoch_count=10,
)

# The bundled digit models.
MNIST_ONLY = TrainingConfig(
    "mnist-only",
    N_("A small network that learns from MNIST alone, and so misreads a 1 with a long upstroke."),
    NetworkConfig("dense", "relu", hidden_size=100),
    OptimizerConfig("descent", learning_rate=0.8, batch_size=64),
    epoch_count=5,
)
CLASSIC = TrainingConfig(
    "classic",
    N_("The shipped classic: the notebook's shape, on richer digits. About a minute."),
    NetworkConfig("notebook", "sigmoid", hidden_size=100),
    OptimizerConfig("adamw", learning_rate=0.012, batch_size=128, weight_decay=0.01),
    data=DataConfig(letterform_ratio=0.8, retraced_ratio=0.25),
    augmentation=AugmentationConfig(strength=0.7),
    epoch_count=30,
)
CONVNET = TrainingConfig(
    "convnet",
    N_("The shipped convnet, which also learns what is not a digit. About half an hour."),
    NetworkConfig("convnet", "relu", hidden_size=128, logit_scale=2.0),
    OptimizerConfig("muon", learning_rate=0.005, batch_size=1024, weight_decay=0.1),
    LossConfig(label_smoothing=0.15, hard_example_count=128, consistency_weight=0.65),
    DataConfig(repeat_count=4, letterform_ratio=2.6, retraced_ratio=2.0, scribble_ratio=1.7),
    AugmentationConfig(strength=1.15, decay=0.55, synthetic_scale=0.55, thickness_range=0.4),
    epoch_count=21,
)

PRESETS = {
    config.preset: config
    for config in (
        *(QUICK, NOTEBOOK, NOTEBOOK_FULL),
        *(RATE_TOO_HIGH, TOO_FEW_NEURONS, TOO_FEW_EXAMPLES),
        *(FROM_NOTHING, HEAD_START),
        *(MNIST_ONLY, CLASSIC, CONVNET),
    )
}
