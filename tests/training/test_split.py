import numpy as np
import pytest

from webapp.datasets.dataset import DIGITS, Dataset
from webapp.errors import InputError
from webapp.training.split import compute_held_out_mask, is_split_by_writer


def split_dataset(dataset):
    held_out_mask = compute_held_out_mask(dataset)
    return dataset[~held_out_mask], dataset[held_out_mask]


def build_dataset(labels, classes="abc", writers=None):
    images = np.arange(len(labels))[:, None]
    return Dataset(images, np.array(labels), tuple(classes), None if writers is None else np.array(writers))


@pytest.mark.parametrize("seed", range(60))
def test_split_has_every_class_on_both_sides_and_writer_split_is_disjoint(seed):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat([0, 1, 2], rng.integers(3, 25, 3)))
    dataset = build_dataset(labels, writers=rng.integers(0, 1 + seed // 2, len(labels)) ** 2)
    training_set, held_out = split_dataset(dataset)
    assert sorted([*training_set.images[:, 0], *held_out.images[:, 0]]) == list(range(len(labels)))
    assert set(training_set.labels) == set(held_out.labels) == {0, 1, 2}
    assert not (is_split_by_writer(dataset) and set(training_set.writers) & set(held_out.writers))


@pytest.mark.parametrize(("writer_count", "expected_count"), [(2, 1), (3, 1), (8, 2), (30, 8)])
def test_quarter_of_writers_is_held_out(writer_count, expected_count):
    dataset = build_dataset([0, 1, 2] * 2 * writer_count, writers=np.repeat(np.arange(writer_count), 6))
    assert is_split_by_writer(dataset)
    assert len(set(split_dataset(dataset)[1].writers)) == expected_count


@pytest.mark.parametrize("writers", [None, [7] * 24, [0] * 8 + [1] * 8 + [2] * 8])
def test_split_is_stratified_when_no_writer_can_be_held_out(writers):
    dataset = build_dataset(np.repeat([0, 1, 2], 8), writers=writers)
    assert not is_split_by_writer(dataset)
    assert np.bincount(split_dataset(dataset)[1].labels).tolist() == [2, 2, 2]


def test_examples_of_no_class_are_not_held_out():
    assert compute_held_out_mask(build_dataset([0, 1, 2, 3] * 4)).reshape(4, 4).sum(axis=0).tolist() == [1, 1, 1, 0]


def test_digit_dataset_may_lack_classes():
    assert set(split_dataset(build_dataset([1] * 8, DIGITS, range(8)))[1].writers) == {1, 5}


@pytest.mark.parametrize(
    ("labels", "classes", "message"),
    [
        ([0] * 9, "a", "at least two"),
        ([0, 2] * 5, "abc", "no drawings of 'b' yet"),
        ([0, 1] * 5 + [2], "abc", "only 1 drawing of 'c'"),
        ([0, 1] * 2, "ab", "only 2 drawings of 'a'"),
        ([4], DIGITS, "too few drawings"),
    ],
)
def test_too_small_dataset_is_rejected(labels, classes, message):
    with pytest.raises(InputError, match=message):
        split_dataset(build_dataset(labels, classes))
