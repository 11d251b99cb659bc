"""The server's side of a run: a thread that paces the worker process and records its reports."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from dataclasses import replace

import msgspec

from webapp.errors import InputError, UserError, describe_os_error
from webapp.models import model_file
from webapp.training.architectures import get_architecture
from webapp.training.live.run import RUN_KILLED_MESSAGE, FinalState, Progress, Run, RunState
from webapp.training.live.worker import Report, run_worker
from webapp.training.plan import TrainingPlan, score_model
from webapp.translations import N_

MNIST_CHECKPOINT_COUNT = 80
OWN_DATA_CHECKPOINT_COUNT = 20
# A paced run on MNIST takes about twelve seconds.
SECONDS_PER_CHECKPOINT = 0.15
# Scoring a convnet at a checkpoint takes as long as training it on several hundred examples.
MIN_UNPACED_CONVNET_STRIDE = 3_000
# A history of this length loses every other entry.
MAX_HISTORY_LENGTH = 400
SECONDS_BETWEEN_SAVES = 5


class Trainer:
    def __init__(
        self, run: Run, plan: TrainingPlan, save: Callable[[Run, FinalState], None], *, is_paced: bool
    ) -> None:
        """Start the worker on `plan`. `save` gets `run` and the state to store, at intervals and at the end."""
        self.run = run
        self.plan = plan
        self.is_paced = is_paced
        self._save = save
        self._pending_step_count = 0
        self._is_stopping = False
        self._condition = threading.Condition()
        self._retraining_seconds = 0.0
        context = multiprocessing.get_context("spawn")
        try:
            self._connection, child_connection = context.Pipe()
            with child_connection:
                self._process = context.Process(target=run_worker, args=(child_connection,), daemon=True)
                self._process.start()
        except OSError as error:
            raise InputError(
                N_("The training process could not start: %(cause)s."), cause=describe_os_error(error)
            ) from None
        self._thread = threading.Thread(target=self._supervise_worker, daemon=True)
        self._thread.start()

    def pause(self) -> None:
        self._set_state("paused")

    def step(self) -> None:
        """Train on one more example, and pause."""
        self._set_state("paused", step_count=1)

    def resume(self) -> None:
        self._set_state("running")

    def stop(self) -> None:
        """Kill the worker. The run keeps the last weights that were reported."""
        with self._condition:
            self._is_stopping = True
            self._process.kill()
            self._condition.notify()
        self._thread.join()

    def _set_state(self, state: RunState, step_count: int = 0) -> None:
        with self._condition:
            if self.run.is_active:
                self.run.state = state
                self._pending_step_count += step_count
                self._condition.notify()

    def _supervise_worker(self) -> None:
        failure: Exception | None = None
        try:
            self._exchange_messages()
        except (UserError, EOFError, OSError) as error:
            failure = error.with_traceback(None)
        self._connection.close()
        self._process.join()
        final_state: FinalState = "finished" if failure is None else "stopped" if self._is_stopping else "failed"
        if final_state == "failed":
            self.run.error = failure if isinstance(failure, InputError) else self._explain_exit()
        self._record_scores()
        self._save(self.run, final_state)
        with self._condition:
            self.run.state = final_state

    def _explain_exit(self) -> InputError:
        exit_code = self._process.exitcode or 0
        # A negative code is the signal that killed the process.
        if exit_code < 0 or self.run.history:
            return InputError(RUN_KILLED_MESSAGE)
        message = N_("The training process ended as it started, with exit code %(code)s. The terminal may say why.")
        return InputError(message, code=str(exit_code))

    def _exchange_messages(self) -> None:
        # As an argument of the process, a large plan would block `start` if the worker died before reading it.
        self._connection.send(self.plan)
        save_time = 0.0
        while (progress := self._receive_report().progress) and progress.examples_seen < progress.total_examples:
            if time.monotonic() > save_time + SECONDS_BETWEEN_SAVES:
                # If the server is killed, its next start finds a stopped run.
                self._save(self.run, "stopped")
                save_time = time.monotonic()
            self._connection.send(self._wait_for_stride(progress))
        if self.plan.trial_dataset:
            self._retraining_seconds = self._receive_report().train_seconds

    def _receive_report(self) -> Report:
        """Wait for the worker's next report, and record its model and progress in the run."""
        run = self.run
        report: Report | InputError = self._connection.recv()
        if isinstance(report, InputError):
            raise report
        model = model_file.from_bytes(report.model_bytes)
        run.results.model = replace(model, metadata=model.metadata | {"data": self.plan.data_name} | run.provenance)
        if report.progress:
            run.results.scored_model = model if self.plan.dataset else None
            run.history = [
                *(run.history if len(run.history) < MAX_HISTORY_LENGTH else run.history[::2]),
                report.progress,
            ]
        return report

    def _record_scores(self) -> None:
        results = self.run.results
        if not results.model:
            return
        *earlier, last = self.run.history
        train_seconds = last.seconds + self._retraining_seconds
        scores = score_model(self.plan, results.model, results.scored_model or results.model, train_seconds)
        results.model = replace(results.model, scores=scores, has_trusted_scores=True)
        # Checkpoints are scored on a sample. The last one stays on the page, so it gets the accuracy on the whole set.
        accuracy = scores["held_out_accuracy" if self.plan.held_out else "test_accuracy"]
        self.run.history = [*earlier, msgspec.structs.replace(last, validation_accuracy=accuracy)]

    def _wait_for_stride(self, progress: Progress) -> int:
        """Block while the run is paused or ahead of its pace. Return the number of examples to train on next."""
        due_time = time.monotonic() + SECONDS_PER_CHECKPOINT
        with self._condition:
            while not self._is_stopping and self._process.is_alive():
                if self._pending_step_count:
                    self._pending_step_count -= 1
                    return 1
                delay = due_time - time.monotonic() if self.is_paced else 0
                if self.run.state == "running" and delay <= 0:
                    return self._compute_stride(progress)
                self._condition.wait(delay if self.run.state == "running" else 0.5)
        raise EOFError

    def _compute_stride(self, progress: Progress) -> int:
        """Return the number of examples up to the next checkpoint. It is at least 2, because 1 requests a step."""
        # The spacing is cubic, because the loss falls fastest at the start.
        count = OWN_DATA_CHECKPOINT_COUNT if self.plan.dataset else MNIST_CHECKPOINT_COUNT
        checkpoints = (round(progress.total_examples * (index / count) ** 3) for index in range(count + 1))
        stride = next(each for each in checkpoints if each > progress.examples_seen) - progress.examples_seen
        skips_checkpoints = get_architecture(self.plan.config).is_convolutional and not (
            self.is_paced or self.plan.dataset
        )
        return max(stride, MIN_UNPACED_CONVNET_STRIDE if skips_checkpoints else 2)
