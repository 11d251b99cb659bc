import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.models import evaluation as evaluation_module
from webapp.models.evaluation import Evaluation, evaluate_on_mnist, get_mnist_accuracy
from webapp.models.model_file import save_model
from webapp.models.prediction import Verdict, predict
from webapp.models.store import ModelStore, load_bundled_model


def test_labels_are_matched_to_model_classes_by_name():
    model = replace(load_bundled_model("classic"), classes=("oh", "one", "two", *"abcd", "seven", "A", "B"))
    seven_two_one_zero = load_mnist("test").images[:4]
    evaluation = Evaluation(model, Dataset(seven_two_one_zero, np.array([2, 1, 1, 0]), ("cat", "two", "Seven")))
    assert (evaluation.accuracy, evaluation.misclassified_rows.tolist(), evaluation.unknown_labels) == (
        2 / 3,
        [2],
        ["cat"],
    )
    assert np.argwhere(evaluation.confusion_matrix).tolist() == [[2, 1], [2, 2], [7, 7]]


def test_mnist_outputs_are_cached_and_freed_with_model():
    model = replace(load_bundled_model("classic"))
    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(lambda item: evaluate_on_mnist(item).outputs, [model] * 4))
    assert all(item is outputs[0] for item in outputs)
    references = [weakref.ref(model), weakref.ref(outputs[0])]
    del model, outputs
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_empty_image_counts_as_error_in_every_metric():
    model = load_bundled_model("classic")
    images = np.concatenate([load_mnist("test").images[:3], np.zeros((1, 784), np.uint8)])
    # Each label is the strongest output, even that of the empty image.
    labels = model.compute_outputs(images).argmax(axis=1)
    evaluation = Evaluation(model, Dataset(images, labels))
    summary = evaluation.compute_summary()
    assert evaluation.accuracy == summary["accuracy"] == evaluation.confusion_matrix.trace() / 4 == 0.75
    assert evaluation.misclassified_rows.tolist() == [3]
    assert summary["empty"] == 1
    assert not evaluation.verdicts[3].is_correct(str(labels[3]))


def test_recorded_accuracy_is_trusted_for_bundled_model_but_not_for_copied_file(data_dir, monkeypatch):
    bundled = load_bundled_model("convnet")
    save_model(replace(bundled, scores={"test_accuracy": 0.123}), data_dir / "models" / "copied.npz")
    # A subset keeps the forward pass short.
    subset = load_mnist("test")[:20]
    monkeypatch.setattr(evaluation_module, "evaluate_on_mnist", lambda model: Evaluation(model, subset))
    assert get_mnist_accuracy(ModelStore(data_dir).get("copied")) == Evaluation(bundled, subset).accuracy == 1
    assert get_mnist_accuracy(bundled) == bundled.scores["test_accuracy"] < 1


def test_evaluation_agrees_with_single_predictions():
    model = load_bundled_model("classic")
    dataset = load_mnist("test")[np.r_[:20, evaluate_on_mnist(model).misclassified_rows[:40]]]
    evaluation = Evaluation(model, dataset)
    verdicts = [predict(model, image).verdict for image in dataset.images]
    assert evaluation.verdicts == verdicts
    assert evaluation.correct_mask.tolist() == list(
        map(Verdict.is_correct, verdicts, map(str, dataset.labels), strict=True)
    )
