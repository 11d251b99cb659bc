"""The examples that the data page shows for a model: those of its training run, or else MNIST."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from flask import g

from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import SplitName, load_mnist
from webapp.errors import InputError, quote_text
from webapp.models.evaluation import Evaluation, evaluate_on_mnist
from webapp.models.model import Model
from webapp.models.prediction import Verdict, predict
from webapp.network.layers import Array
from webapp.training.live.run import Run
from webapp.training.live.run_store import NO_SUCH_RUN_MESSAGE
from webapp.translations import N_
from webapp.web.visible_models import get_visible_mask


class Example(NamedTuple):
    split: SplitName
    row_index: int
    image: Array
    label: int

    @property
    def name(self) -> str:
        return f"{self.split}-{self.row_index}"


@dataclass(frozen=True)
class ExampleProvider:
    model: Model
    # None for MNIST.
    run: Run | None

    def get_dataset(self, split: SplitName) -> Dataset:
        if self.run is None:
            return load_mnist(split)
        dataset = self.run.dataset if split == "train" else self.run.results.held_out
        if dataset is None:
            raise InputError(NO_SUCH_RUN_MESSAGE)
        return dataset

    def get_evaluation(self) -> Evaluation | None:
        """Return None until `run` has ended."""
        return self.run.held_out_evaluation if self.run else evaluate_on_mnist(self.model)

    @property
    def trial_model(self) -> Model | None:
        """The model that was scored on the held-out set, if `run` then retrained on all examples."""
        scored = self.run.results.scored_model if self.run else None
        if scored is None or np.array_equal(scored.network.parameters[-1], self.model.network.parameters[-1]):
            return None
        return scored

    def predict_with_trial_model(self, example: Example) -> Verdict | None:
        """Return the verdict that the score counted for `example`, if another model than `model` gave it."""
        trial_model = self.trial_model
        return predict(trial_model, example.image).verdict if trial_model and example.split == "test" else None

    def filter_visible_rows(self, split: SplitName, rows: Array) -> Array:
        """Drop the row indices of attendees' drawings that are hidden or not yet revealed."""
        return rows[get_visible_mask(self.run, self.get_dataset(split).images[rows])] if self.run else rows

    def get_example(self, split: SplitName, row_index: int) -> Example:
        dataset = self.get_dataset(split)
        return Example(split, row_index, dataset.images[row_index], int(dataset.labels[row_index]))

    def find_visible_example(self, name: str) -> Example | None:
        """Look up a `name` such as "test-0". Return None if the example is withheld."""
        match = re.fullmatch("(?:train|test)-([0-9]{1,9})", name)
        split: SplitName = "train" if name.startswith("train") else "test"
        last_index = len(self.get_dataset(split)) - 1
        if not match or int(match[1]) > last_index:
            raise InputError(
                N_("The examples here are %(first)s to %(last)s, not %(text)s."),
                text=quote_text(name),
                first=f"{split}-0",
                last=f"{split}-{last_index}",
            )
        example = self.get_example(split, int(match[1]))
        return example if self.filter_visible_rows(split, np.array([example.row_index])).size else None


def find_example_provider(model: Model, run: Run | None) -> ExampleProvider | None:
    """Only the presenter gets the examples of `run`. Otherwise a digit model gets MNIST, and any other model None."""
    if run and run.results.held_out and g.is_presenter:
        return ExampleProvider(model, run)
    return ExampleProvider(model, None) if model.reads_digits else None
