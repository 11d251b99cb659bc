"""The hyperparameters that a user can set in the form, the URL or the command line, and the config that results."""

from collections.abc import Mapping
from dataclasses import replace
from math import ceil
from typing import Any

from webapp.datasets.dataset import DIGITS, Dataset
from webapp.datasets.mnist import SPLIT_SIZES
from webapp.errors import InputError
from webapp.network.layers import ACTIVATIONS
from webapp.options import ChoiceOption, NumberOption
from webapp.training.architectures import get_architecture
from webapp.training.config import DataConfig, TrainingConfig
from webapp.training.presets import FROM_NOTHING, HEAD_START, PRESETS, QUICK
from webapp.training.split import check_classes, drop_absent_digits
from webapp.translations import N_

type Setting = NumberOption[int] | NumberOption[float] | ChoiceOption

# Each option's name is a key of `config.ATTRIBUTE_BY_KEY`.
PRESET = ChoiceOption("preset", N_("Preset"), tuple(PRESETS), N_("the recipe that the other settings adjust"))
HIDDEN_SIZE = NumberOption("hidden", N_("Hidden neurons"), 1, 400, N_("neurons in the layer before the outputs"))
LEARNING_RATE = NumberOption("rate", N_("Learning rate"), 0.00001, 1000.0, N_("how large each correction is"))
EPOCH_COUNT = NumberOption("passes", N_("Epochs"), 1, 1000, N_("how many times it goes through the examples"))
EXAMPLE_COUNT = NumberOption(
    "examples", N_("Examples"), 1, 1_000_000, N_("how many examples to learn from; MNIST has 60,000")
)
ACTIVATION = ChoiceOption("activation", N_("Activation function"), tuple(ACTIVATIONS), N_("the hidden neurons' curve"))
AUGMENTATION = NumberOption(
    "distortion", N_("Augmentation"), 0.0, 2.0, N_("how much to distort each example; 0 is not at all")
)
SEED = NumberOption("seed", N_("Seed"), 0, 999_999, N_("picks the random weights and the order of examples"))
SETTINGS: tuple[Setting, ...] = (HIDDEN_SIZE, LEARNING_RATE, EPOCH_COUNT, EXAMPLE_COUNT, ACTIVATION, AUGMENTATION, SEED)
# On fewer examples, the single epoch of the preset quick underfits.
MIN_EXAMPLES_FOR_QUICK = 20_000


def build_config(values: Mapping[str, str], dataset: Dataset | None = None) -> TrainingConfig:
    """Parse the options in `values` into a config for `dataset`, or else MNIST. Missing ones are chosen to suit it."""
    preset = PRESETS[PRESET.read(values, _choose_preset(values, dataset).preset)]
    adapted = _adapt_preset(preset, dataset, EXAMPLE_COUNT.read_optional(values))
    defaults = adapted.to_record()
    config = adapted.with_values(**{each.name: each.read(values, defaults[each.name]) for each in SETTINGS})
    if get_architecture(config).is_pretrained and config.network != preset.network:
        raise InputError(
            N_(
                "The head-start network comes with %(hidden)s hidden neurons and the activation function "
                "%(activation)s. To choose your own, use the preset from-nothing."
            ),
            hidden=preset.network.hidden_size,
            activation=preset.network.activation,
        )
    return config


def get_changed_settings(config: TrainingConfig, dataset: Dataset | None = None) -> dict[str, Any]:
    """Return, by option name, the settings in which `config` differs from its preset's defaults for `dataset`."""
    if config.preset not in PRESETS:
        return {}
    values = config.to_record()
    defaults = _adapt_preset(PRESETS[config.preset], dataset).to_record()
    return {each.name: values[each.name] for each in SETTINGS if values[each.name] != defaults[each.name]}


def list_presets(dataset: Dataset | None) -> list[TrainingConfig]:
    """Return the presets that suit `dataset`, or else MNIST. The first is the default."""
    if dataset is None:
        return [config for config in PRESETS.values() if config not in (HEAD_START, FROM_NOTHING)]
    if len(dataset) < MIN_EXAMPLES_FOR_QUICK:
        return [HEAD_START, FROM_NOTHING]
    return [QUICK, HEAD_START, FROM_NOTHING] if dataset.classes == DIGITS else [HEAD_START, FROM_NOTHING, QUICK]


def _choose_preset(values: Mapping[str, str], dataset: Dataset | None) -> TrainingConfig:
    first, second, *_ = list_presets(dataset)
    has_network_settings = values.get(HIDDEN_SIZE.name) or values.get(ACTIVATION.name)
    return second if get_architecture(first).is_pretrained and has_network_settings else first


def _adapt_preset(preset: TrainingConfig, dataset: Dataset | None, example_count: int | None = None) -> TrainingConfig:
    """Fit the example count, epoch count and hidden size of `preset` to `dataset`, or else to MNIST."""
    classes = DIGITS if dataset is None else drop_absent_digits(dataset).classes
    labeled_count = SPLIT_SIZES["train"] if dataset is None else int((dataset.labels < len(dataset.classes)).sum())
    if dataset is not None and dataset.classes != DIGITS:
        check_classes(dataset)
    if example_count is None:
        # A preset that uses all of MNIST uses all of any dataset.
        uses_all = preset.data.example_count == SPLIT_SIZES["train"]
        example_count = labeled_count if uses_all else min(preset.data.example_count, labeled_count)
    elif classes != DIGITS and example_count < len(classes):
        raise InputError(
            N_(
                "There are %(classes)s classes, so %(wanted)s examples cannot show it all of them. "
                "Ask for more examples."
            ),
            wanted=example_count,
            classes=len(classes),
        )
    elif example_count > labeled_count:
        raise InputError(
            N_("%(wanted)s is too many examples: the data has only %(available)s to learn from."),
            available=labeled_count,
            wanted=example_count,
        )
    # Synthetic images are digits, so other classes get none.
    data = preset.data if classes == DIGITS else DataConfig(examples_per_class=preset.data.examples_per_class)
    epoch_count = min(ceil(data.examples_per_class * len(classes) / example_count), EPOCH_COUNT.maximum)
    hidden_size = len(classes) if get_architecture(preset).has_neuron_per_class else preset.network.hidden_size
    return replace(
        preset,
        network=replace(preset.network, hidden_size=hidden_size),
        data=replace(data, example_count=example_count),
        epoch_count=epoch_count or preset.epoch_count,
    )
