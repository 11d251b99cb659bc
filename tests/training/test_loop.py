import numpy as np
import pytest

from webapp import NeuralNetwork
from webapp.datasets.dataset import to_inputs, to_targets
from webapp.datasets.mnist import load_mnist
from webapp.datasets.synthetic.augmentation import augment_images
from webapp.errors import InputError
from webapp.models.evaluation import Evaluation
from webapp.training.loop import create_loop, train_model
from webapp.training.options import build_config
from webapp.training.presets import PRESETS


@pytest.mark.parametrize(
    ("preset", "min_accuracy", "max_accuracy"),
    [("quick", 0.97, 1), ("notebook-full", 0.93, 0.96), ("notebook", 0.5, 0.7), ("too-few-neurons", 0.3, 0.8)],
)
def test_preset_accuracy_is_in_documented_range(preset, min_accuracy, max_accuracy):
    assert min_accuracy <= train_model(PRESETS[preset]).scores["test_accuracy"] <= max_accuracy


def test_too_few_examples_overfit():
    model = train_model(PRESETS["too-few-examples"])
    assert Evaluation(model, load_mnist("train")[:30]).accuracy == 1
    assert model.scores["held_out_accuracy"] < 0.7


def test_excessive_learning_rate_diverges():
    with pytest.raises(InputError, match="diverged"):
        train_model(PRESETS["rate-too-high"])


def test_notebook_preset_reproduces_notebook_weights():
    network = NeuralNetwork(784, 100, 10, 0.3, seed=4)
    rows = load_mnist("train")[:100]
    for example in zip(to_inputs(rows.images), to_targets(rows.labels, 10), strict=True):
        network.train(*example)
    trained = train_model(PRESETS["notebook"].with_values(seed=4)).network
    np.testing.assert_allclose(trained.parameters[0].T, network.wih, atol=2e-3)


@pytest.mark.parametrize("preset", ["notebook", "notebook-full"])
def test_notebook_presets_call_neural_network_train(preset, monkeypatch):
    config = PRESETS[preset].with_values(examples=100)
    assert train_model(config).scores["test_accuracy"] > 0.5
    original_train = NeuralNetwork.train
    monkeypatch.setattr(NeuralNetwork, "train", lambda self, inputs, targets: original_train(self, inputs, 1 - targets))
    assert train_model(config).scores["test_accuracy"] < 0.1


@pytest.mark.parametrize("preset", ["notebook", "quick", "classic", "convnet", "from-nothing", "head-start"])
def test_weights_depend_on_seed_but_not_on_stride(preset):
    config = PRESETS[preset].with_values(examples=150, passes=2, distortion=0.5)
    if preset == "convnet":
        # With its synthetic images, this is still two batches an epoch, each of more than one chunk.
        config = config.with_values(examples=15, batch=96, hardest=40)
    stepped = create_loop(config, load_mnist("train"))
    before = stepped.build_model().network.parameters[-1]
    stepped.advance(1)
    assert not np.array_equal(stepped.build_model().network.parameters[-1], before)
    while not stepped.is_finished:
        stepped.advance(53)
        stepped.build_model()
    for actual, expected in zip(
        stepped.build_model().network.parameters, train_model(config).network.parameters, strict=True
    ):
        np.testing.assert_array_equal(actual, expected)
    assert not np.array_equal(
        train_model(config.with_values(seed=1)).network.parameters[-1], stepped.build_model().network.parameters[-1]
    )


def test_hard_example_mining_beats_random_sampling():
    small_batches = PRESETS["quick"].with_values(optimiser="adamw", rate=0.005, batch=32, examples=7_500)
    mined = small_batches.with_values(batch=256, hardest=32, examples=60_000)
    assert train_model(mined).scores["test_accuracy"] > train_model(small_batches).scores["test_accuracy"] + 0.01


def test_consistency_loss_reduces_disagreement_between_augmentations():
    rng = np.random.default_rng(0)
    images = load_mnist("train").images[-2000:]
    first, second = (augment_images(images, np.ones(len(images)), rng) for _ in range(2))

    def measure_disagreement(consistency):
        model = train_model(
            PRESETS["quick"].with_values(examples=1000, passes=60, distortion=0.5, consistency=consistency)
        )
        return np.abs(model.compute_outputs(first) - model.compute_outputs(second)).sum()

    assert measure_disagreement(0.65) < 0.9 * measure_disagreement(0.01)


def test_logit_scale_raises_top_output_and_keeps_prediction():
    config = PRESETS["quick"].with_values(examples=5000, label_smoothing=0.15)
    images = load_mnist("train").images[-500:]
    soft, sharp = (train_model(config.with_values(sharpening=factor)).compute_outputs(images) for factor in (1, 2))
    np.testing.assert_array_equal(soft.argmax(axis=1), sharp.argmax(axis=1))
    assert np.median(soft.max(axis=1)) < 0.85 < 0.95 < np.median(sharp.max(axis=1))


def test_synthetic_scale_applies_only_to_synthetic_images():
    config = PRESETS["convnet"].with_values(examples=3, passes=1, batch=1, generated_distortion=0)
    loop = create_loop(config, load_mnist("train"))
    is_distorted = []
    for image in loop.loader.examples.images:
        is_distorted.append(not np.allclose(loop.next_example.images[0], image, atol=0.01))
        loop.advance(1)
    real_count = round(3 * (config.data.repeat_count + config.data.retraced_ratio))
    assert is_distorted == [True] * real_count + [False] * round(
        3 * (config.data.letterform_ratio + config.data.scribble_ratio)
    )


def test_thickness_augmentation_thickens_and_thins_strokes():
    config = PRESETS["quick"].with_values(examples=1, passes=40, distortion=1e-6, thickness_spread=0.4)
    loop = create_loop(config, load_mnist("train"))
    intensity_ratios = []
    while not loop.is_finished:
        intensity_ratios.append(loop.next_example.images.sum() / load_mnist("train").images[0].sum())
        loop.advance(1)
    assert 0.7 < min(intensity_ratios) < 0.95
    assert 1.05 < max(intensity_ratios) < 1.3


def test_full_augmentation_decay_ends_with_undistorted_examples():
    config = PRESETS["quick"].with_values(examples=1, passes=100, distortion=1.0, distortion_fade=1.0)
    loop = create_loop(config, load_mnist("train"))
    changes = []
    while not loop.is_finished:
        changes.append(np.abs(loop.next_example.images - load_mnist("train").images[:1]).mean())
        loop.advance(1)
    assert changes[-1] < 0.1 * np.mean(changes[:10])


@pytest.mark.parametrize("preset", ["quick", "notebook"])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
def test_every_activation_learns(preset, activation):
    learning_rate = "0.5" if preset == "quick" else "0.02"
    config = build_config({"preset": preset, "activation": activation, "examples": "5000", "rate": learning_rate})
    assert train_model(config).scores["test_accuracy"] > 0.6
