"""The view models of the Train page and of its form."""

from dataclasses import dataclass, replace

from flask import url_for

from webapp.errors import UserError
from webapp.training.config import TrainingConfig
from webapp.training.live.run import SkippedRun, Upload
from webapp.training.options import SETTINGS, Setting, build_config, get_changed_settings, list_presets
from webapp.web.app_state import get_app_state
from webapp.web.pages.models.view import ModelListsView, build_model_lists_view
from webapp.web.pages.train.run_view import RunView, build_run_view
from webapp.web.pages.train.state import TrainState
from webapp.web.pages.train.upload import MAX_UPLOAD_BYTES, get_upload

MAX_CHARTED_RUNS = 6


@dataclass(frozen=True)
class FormView:
    config: TrainingConfig
    is_paced: bool
    # None stands for MNIST.
    upload: Upload | None = None

    @property
    def preset_names(self) -> list[str]:
        presets = [*list_presets(self.upload.dataset if self.upload else None), self.config]
        return list(dict.fromkeys(config.preset for config in presets))

    @property
    def settings(self) -> list[tuple[Setting, object]]:
        values = self.config.to_record()
        return [(setting, values[setting.name]) for setting in SETTINGS]

    @property
    def url(self) -> str:
        """The page's URL with only the fields that are needed to restore this form."""
        return url_for(
            "train.show_page",
            preset=self.config.preset,
            **get_changed_settings(self.config, self.upload.dataset if self.upload else None),
            pace=None if self.is_paced else "full",
            data=self.upload.key if self.upload else None,
        )


@dataclass(frozen=True)
class TrainView:
    form: FormView
    # Why the upload that the URL names cannot be used.
    upload_error: UserError | None
    latest_run: RunView
    skipped_runs: list[SkippedRun]
    model_lists: ModelListsView
    max_upload_bytes: int = MAX_UPLOAD_BYTES


def build_view(state: TrainState) -> TrainView:
    runs = get_app_state().runs
    upload_error = None
    try:
        if upload := get_upload(state.upload_key):
            build_config({}, upload.dataset)
    except UserError as error:
        # The upload is gone or has too few drawings left, and the other fields were chosen for it.
        state = TrainState()
        upload_error = error
    form = build_form_view(state)
    trainer = runs.trainer
    if trainer and state == TrainState() and not trainer.plan.dataset:
        form = FormView(trainer.plan.config, trainer.is_paced)
    elif trainer and trainer.run.is_active:
        form = replace(form, is_paced=trainer.is_paced)
    return TrainView(form, upload_error, build_latest_run_view(), runs.skipped, build_model_lists_view())


def build_form_view(state: TrainState) -> FormView:
    upload = get_upload(state.upload_key)
    return FormView(state.build_config(upload.dataset if upload else None), state.is_paced, upload)


def build_latest_run_view() -> RunView:
    runs = get_app_state().runs
    return build_run_view(runs.latest, runs.all[-MAX_CHARTED_RUNS:-1])
