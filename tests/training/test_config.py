from dataclasses import asdict

import pytest

from webapp.training.architectures import ARCHITECTURES
from webapp.training.config import ATTRIBUTE_BY_KEY, TrainingConfig
from webapp.training.presets import PRESETS, QUICK


def test_record_keeps_released_keys():
    assert " ".join(QUICK.to_record()) == (
        "preset architecture optimiser rate batch activation hidden passes examples examples_per_class distortion "
        "distortion_fade generated_distortion thickness_spread seed weight_decay label_smoothing hardest consistency "
        "sharpening copies letterforms retraced scribbles"
    )


def test_every_hyperparameter_has_a_key():
    attributes = []
    for name, value in asdict(QUICK).items():
        attributes += [f"{name}.{nested_name}" for nested_name in value] if isinstance(value, dict) else [name]
    assert sorted(attributes) == sorted([*ATTRIBUTE_BY_KEY.values(), "description"])


@pytest.mark.parametrize("config", PRESETS.values(), ids=PRESETS)
def test_preset_round_trips_through_its_record(config):
    assert config.network.architecture in ARCHITECTURES
    assert TrainingConfig("", config.description).with_values(**config.to_record()) == config
