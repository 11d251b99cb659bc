"""The child process of a run.

It receives a TrainingPlan, and then the number of examples to train on before each Report. On failure it sends an
InputError instead of a Report.
"""

import multiprocessing
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.errors import InputError
from webapp.models import model_file
from webapp.models.evaluation import Evaluation
from webapp.models.model import Model
from webapp.network.losses import compute_cross_entropy
from webapp.training.learners import build_target_matrix
from webapp.training.live.run import RUN_FAILED_MESSAGE, ExampleStep, Progress
from webapp.training.loop import TrainingLoop, create_loops
from webapp.training.plan import TrainingPlan
from webapp.training.split import subsample_dataset

if sys.platform == "win32":
    import psutil

MAX_SECONDS_BETWEEN_REPORTS = 1.0
# The size of the training and validation samples on which each checkpoint is scored.
CHECKPOINT_SAMPLE_SIZE = 1_000


class Report(NamedTuple):
    model_bytes: bytes
    train_seconds: float
    # None for the final model after a trial run, which is reported only once it is complete.
    progress: Progress | None = None


def run_worker(connection: Connection) -> None:
    # SIGINT reaches the whole process group, and the server handles it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        plan = connection.recv()
        threadpool_limits(1, "blas")
        _lower_priority()
        _execute_plan(connection, plan)
    except InputError as error:
        connection.send(error)
    except Exception as error:
        connection.send(InputError(RUN_FAILED_MESSAGE, cause=f"{type(error).__name__}: {error}"))


def _execute_plan(connection: Connection, plan: TrainingPlan) -> None:
    # One core is left for the server.
    loops = create_loops(plan, thread_count=max(1, (os.process_cpu_count() or 1) - 1))
    _train_on_request(connection, plan, next(loops))
    for loop in loops:
        start_time = time.perf_counter()
        loop.advance(loop.total_examples)
        connection.send(Report(model_file.to_bytes(loop.build_model()), time.perf_counter() - start_time))


def _train_on_request(connection: Connection, plan: TrainingPlan, loop: TrainingLoop) -> None:
    training_set = plan.training_sets[0]
    if not plan.dataset:
        training_set = training_set[: min(plan.config.data.example_count, CHECKPOINT_SAMPLE_SIZE)]
    training_sample = subsample_dataset(training_set, CHECKPOINT_SAMPLE_SIZE)
    validation_sample = subsample_dataset(plan.held_out or load_mnist("test"), CHECKPOINT_SAMPLE_SIZE)
    seconds = 0.0
    step = None
    model = loop.build_model()
    while True:
        evaluation = Evaluation(model, training_sample)
        targets = build_target_matrix(model.network)[
            np.minimum(training_sample.labels, evaluation.outputs.shape[1] - 1)
        ]
        progress = Progress(
            loop.examples_seen,
            loop.total_examples,
            seconds,
            loss=compute_cross_entropy(model.network, evaluation.outputs, targets),
            training_accuracy=evaluation.accuracy,
            validation_accuracy=Evaluation(model, validation_sample).accuracy,
            step=step,
        )
        connection.send(Report(model_file.to_bytes(model), seconds, progress))
        if loop.is_finished:
            return
        example_count = connection.recv()
        example = loop.next_example
        seconds += _advance_with_timeout(loop, example_count)
        previous_model = model
        model = loop.build_model()
        step = _describe_step(example, previous_model, model) if example_count == 1 else None


def _advance_with_timeout(loop: TrainingLoop, example_count: int) -> float:
    """Train on `example_count` examples, or on fewer if a report is due. Return the seconds that it took."""
    start_time = time.perf_counter()
    target = min(loop.examples_seen + example_count, loop.total_examples)
    while loop.examples_seen < target and time.perf_counter() - start_time < MAX_SECONDS_BETWEEN_REPORTS:
        loop.advance(min(target - loop.examples_seen, 1_000))
    return time.perf_counter() - start_time


def _describe_step(example: Dataset, model_before: Model, model_after: Model) -> ExampleStep:
    return ExampleStep(
        pixels=example.images[0].round().tolist(),
        label=int(example.labels[0]),
        outputs_before=model_before.compute_outputs(example.images)[0].tolist(),
        outputs_after=model_after.compute_outputs(example.images)[0].tolist(),
    )


def _lower_priority() -> None:
    """Keep the server responsive while this process trains."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def _exit_with_parent() -> None:
    """Exit when the server does, even if it is killed and cannot stop this process."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
