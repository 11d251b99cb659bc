"""The store of training runs. At most one is active, and each stays in the data directory until it is deleted."""

import logging
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from webapp.datasets.dataset import Dataset
from webapp.errors import InputError, StorageError, UserError, convert_os_errors, describe_os_error
from webapp.models.model import Model
from webapp.models.store import DELETE_FAILED_MESSAGE
from webapp.training.config import TrainingConfig
from webapp.training.live import run_files
from webapp.training.live.run import FinalState, Run, RunResults, RunState, SkippedRun, Upload
from webapp.training.live.trainer import Trainer
from webapp.training.options import get_changed_settings
from webapp.training.plan import plan_training
from webapp.translations import N_

# Runs on own data have their own directory, so that a wipe finds even the half-written ones.
MNIST_RUN_DIRECTORY = "runs"
OWN_DATA_RUN_DIRECTORY = "room-runs"
# The last run's id is in the name of an empty file, which can be renamed even on a full disk.
COUNTER_PREFIX = "last-run-"
NO_SUCH_RUN_MESSAGE = N_("That run is no longer here.")


class RunStore:
    def __init__(self, data_directory: Path) -> None:
        self._data_directory = data_directory
        self._lock = threading.RLock()
        self.trainer: Trainer | None = None
        self.upload: Upload | None = None
        self.all: list[Run] = []
        self.skipped: list[SkippedRun] = []
        directories = self._list_directories()
        for directory in directories:
            try:
                self.all.append(run_files.read_run(directory))
            except UserError as error:
                self.skipped.append(SkippedRun(directory, error))
                logging.getLogger(__name__).warning("%s", self.skipped[-1].message)
        names = [path.name.removeprefix(COUNTER_PREFIX) for path in (*directories, *self._list_counters())]
        self._last_id = max(map(int, names), default=0)

    @property
    def latest(self) -> Run | None:
        return self.all[-1] if self.all else None

    @property
    def active(self) -> Run | None:
        return self.trainer.run if self.trainer and self.trainer.run.is_active else None

    def get(self, run_id: int) -> Run | None:
        return next((run for run in self.all if run.id == run_id), None)

    def find_by_name(self, name: str) -> Run | None:
        return next((run for run in self.all if run.name == name), None)

    def get_model_loaders(self) -> dict[str, Callable[[], Model]]:
        return {run.name: partial(_get_run_model, run) for run in self.all if run.has_model}

    def start(
        self,
        config: TrainingConfig,
        dataset: Dataset | None = None,
        *,
        initial_model: Model | None = None,
        name: str | None = None,
        group_id: str | None = None,
        drawings: list[str] | None = None,
        is_paced: bool,
        is_paused: bool = False,
    ) -> Run:
        """Train on `dataset`, or else on MNIST, in a child process. If `initial_model` is given, fine-tune a copy.

        With `is_paced`, the run is slowed down for watching, which does not change its weights.
        """
        plan = plan_training(config, dataset, initial_model)
        with self._lock:
            if self.active:
                raise InputError(
                    N_("%(name)s is still learning. Let it finish, or stop it on the train page."),
                    name=self.active.name,
                )
            self._last_id += 1
            self._store_last_id()
            name = f"{name or _format_run_name(config, dataset)} #{self._last_id}"
            results = RunResults(dataset=plan.dataset, held_out=plan.held_out)
            state: RunState = "paused" if is_paused else "running"
            directory = (
                self._data_directory
                / (MNIST_RUN_DIRECTORY if dataset is None else OWN_DATA_RUN_DIRECTORY)
                / str(self._last_id)
            )
            run = Run(self._last_id, name, config.to_record(), lambda: results, directory, state, group_id, drawings)
            run.has_own_data = dataset is not None
            self.trainer = Trainer(run, plan, self._save_run, is_paced=is_paced)
            self.all = [*self.all, run]
        return run

    def stop(self) -> None:
        if self.trainer:
            self.trainer.stop()

    def delete(self, run: Run) -> None:
        with self._lock:
            if self.trainer and self.trainer.run is run:
                self.stop()
                self.trainer = None
            self.all = [other for other in self.all if other is not run]
            self._remove_directory(run.directory)

    def delete_skipped(self, directory: str) -> None:
        with self._lock:
            for skipped in self.skipped:
                if str(skipped.directory) == directory and skipped.is_damaged:
                    self._remove_directory(skipped.directory)

    def delete_own_data_runs(self) -> None:
        """Delete the upload, and every run that is not known to have trained only on MNIST."""
        with self._lock:
            self.upload = None
            for run in self.all:
                if run.has_own_data:
                    self.delete(run)
            for skipped in self.skipped:
                if skipped.is_damaged or run_files.has_own_data_files(skipped.directory):
                    self._remove_directory(skipped.directory)
            self._remove_directory(self._data_directory / OWN_DATA_RUN_DIRECTORY)

    def _list_directories(self) -> list[Path]:
        paths = [
            path
            for name in (MNIST_RUN_DIRECTORY, OWN_DATA_RUN_DIRECTORY)
            for path in self._data_directory.glob(f"{name}/*/")
        ]
        return sorted((path for path in paths if path.name.isdecimal()), key=lambda path: int(path.name))

    def _list_counters(self) -> list[Path]:
        paths = self._data_directory.glob(f"{COUNTER_PREFIX}*")
        return [path for path in paths if path.name.removeprefix(COUNTER_PREFIX).isdecimal()]

    def _store_last_id(self) -> None:
        counter = self._data_directory / f"{COUNTER_PREFIX}{self._last_id}"
        with suppress(OSError):
            self._data_directory.mkdir(parents=True, exist_ok=True)
            for old_counter in self._list_counters():
                old_counter.replace(counter)
            counter.touch()

    def _remove_directory(self, directory: Path) -> None:
        if not directory.exists():
            return
        self._store_last_id()
        with convert_os_errors(DELETE_FAILED_MESSAGE):
            shutil.rmtree(directory)
        self.skipped = [skipped for skipped in self.skipped if skipped.directory.exists()]
        # Creating the counter may have needed the space that is now free.
        self._store_last_id()

    def _save_run(self, run: Run, state: FinalState) -> None:
        try:
            run_files.write_run(run, state)
            run.storage_error = None
        except OSError as error:
            run.storage_error = StorageError(
                N_("This run could not be written to the data folder, so it will not survive a restart: %(cause)s."),
                cause=describe_os_error(error),
            )


def _format_run_name(config: TrainingConfig, dataset: Dataset | None) -> str:
    changes = get_changed_settings(config, dataset)
    return ", ".join([config.preset, *(f"{name} {value}" for name, value in changes.items())])


def _get_run_model(run: Run) -> Model:
    if run.model is None:
        raise run.error or InputError(NO_SUCH_RUN_MESSAGE)
    return run.model
