"""The training loop. It can be advanced by any number of examples at a time, and always gives the same weights."""

import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from webapp.datasets.dataset import DIGITS, Dataset
from webapp.errors import InputError
from webapp.models.model import Centroids, Model
from webapp.models.novelty import fit_centroids
from webapp.training.config import TrainingConfig
from webapp.training.data_loader import DataLoader
from webapp.training.examples import build_epoch_examples
from webapp.training.learners import create_learner
from webapp.training.plan import TrainingPlan, plan_training, score_model
from webapp.translations import N_

# A larger weight means divergence. Those of a converging run stay below about 30.
MAX_WEIGHT = 1e4
EXAMPLES_PER_REPORT = 10_000
DIVERGED_MESSAGE = N_("The run diverged: each step overshot until the weights blew up. Try a lower learning rate.")


class TrainingLoop:
    """Trains a copy of `initial_model`, or else random weights, on the batches of `loader`."""

    def __init__(
        self,
        loader: DataLoader,
        initial_model: Model | None = None,
        centroids: Centroids | None = None,
        thread_count: int | None = None,
    ) -> None:
        self.loader = loader
        self.total_examples = loader.total_examples
        self.examples_seen = 0
        self._centroids = centroids
        initial_network = initial_model.network if initial_model else None
        self._learner = create_learner(loader.config, loader.examples, initial_network, thread_count)
        self._batches = iter(loader)
        self._batch = next(self._batches)
        # The examples of `_batch` that count as seen. The learner gets them once the batch is complete.
        self._pending_count = 0

    @property
    def is_finished(self) -> bool:
        return self.examples_seen == self.total_examples

    @property
    def next_example(self) -> Dataset:
        return self._batch.examples[self._pending_count :][:1]

    def advance(self, example_count: int) -> None:
        example_count = min(example_count, self.total_examples - self.examples_seen)
        self.examples_seen += example_count
        self._pending_count += example_count
        with np.errstate(all="ignore"):
            while self._pending_count >= self._batch.size:
                self._learner.train_batch(self._batch)
                self._pending_count -= self._batch.size
                self._batch = next(self._batches)

    def build_model(self) -> Model:
        """Return the model after exactly `examples_seen` examples. A copy of the learner takes any partial batch."""
        learner = self._learner
        with np.errstate(all="ignore"):
            if self._pending_count:
                learner = deepcopy(learner)
                learner.train_batch(self._batch[: self._pending_count])
            network = learner.export_network()
        if not all(np.abs(parameter).max() < MAX_WEIGHT for parameter in network.parameters):
            raise InputError(DIVERGED_MESSAGE)
        return Model(network, self.loader.examples.classes, self.loader.config.to_record(), centroids=self._centroids)


def create_loop(
    config: TrainingConfig, dataset: Dataset, initial_model: Model | None = None, thread_count: int | None = None
) -> TrainingLoop:
    examples = build_epoch_examples(config, dataset, is_fine_tuning=initial_model is not None)
    centroids = None if dataset.classes == DIGITS else fit_centroids(examples)
    return TrainingLoop(DataLoader(config, examples), initial_model, centroids, thread_count)


def create_loops(plan: TrainingPlan, thread_count: int | None = None) -> Iterator[TrainingLoop]:
    """Return a loop for each model of `plan`: the trial model if there is one, then the final model."""
    if plan.loader:
        return iter([TrainingLoop(plan.loader, plan.initial_model, thread_count=thread_count)])
    return (create_loop(plan.config, dataset, plan.initial_model, thread_count) for dataset in plan.training_sets)


def train_model(
    config: TrainingConfig,
    data: Dataset | DataLoader | None = None,
    initial_model: Model | None = None,
    on_progress: Callable[[int, int], None] = lambda examples_seen, total_examples: None,
) -> Model:
    """Carry out the plan that `plan_training` makes of the first three arguments. Return the model with its scores."""
    plan = plan_training(config, data, initial_model)
    # More BLAS threads make products this small slower, and change their rounding.
    with threadpool_limits(1, "blas"):
        # This decompresses MNIST, if the plan uses it, outside the measured time.
        loop_iterator = create_loops(plan)
        start_time = time.perf_counter()
        loops = list(loop_iterator)
        for loop in loops:
            while not loop.is_finished:
                loop.advance(EXAMPLES_PER_REPORT)
                on_progress(sum(each.examples_seen for each in loops), sum(each.total_examples for each in loops))
        model = loops[-1].build_model()
        train_seconds = time.perf_counter() - start_time
        scores = score_model(plan, model, loops[0].build_model(), train_seconds)
    return replace(model, metadata=model.metadata | {"data": plan.data_name}, scores=scores)
