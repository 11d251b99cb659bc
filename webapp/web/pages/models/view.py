"""The view model of the lists of models and runs."""

from dataclasses import dataclass, field
from pathlib import Path

from webapp.errors import Notice, UserError
from webapp.models.diagnosis import explain_low_score
from webapp.models.evaluation import evaluate_on_mnist
from webapp.models.store import BUNDLED_MODELS, MAX_NAME_LENGTH, ModelStore
from webapp.training.live.run import Run
from webapp.web.app_state import get_app_state


@dataclass(frozen=True)
class ModelRow:
    name: str
    is_bundled: bool = False
    # A model that reads digits has an accuracy, and any other lists its classes.
    mnist_accuracy: float | None = None
    classes: tuple[str, ...] = ()
    notes: list[Notice] = field(default_factory=list)
    # Why its file cannot be read.
    error: UserError | None = None


@dataclass(frozen=True)
class ModelListsView:
    models: list[ModelRow]
    # Files in `directory` that cannot be used under their names.
    skipped_files: list[ModelRow]
    # Newest first.
    ended_runs: list[Run]
    shared_names: list[str]
    directory: Path
    # The outcome of the action that changed the lists.
    message: str
    max_name_length: int = MAX_NAME_LENGTH


def build_model_lists_view(message: str = "") -> ModelListsView:
    store = get_app_state().models
    return ModelListsView(
        models=[_build_model_row(store, name) for name in (*BUNDLED_MODELS, *store.list_saved())],
        skipped_files=[
            ModelRow(name.encode(errors="replace").decode(), error=error)
            for name, error in store.list_skipped().items()
        ],
        ended_runs=[run for run in reversed(get_app_state().runs.all) if not run.is_active],
        shared_names=store.list_shared(),
        directory=store.directory,
        message=message,
    )


def _build_model_row(store: ModelStore, name: str) -> ModelRow:
    if name in BUNDLED_MODELS:
        return ModelRow(name, is_bundled=True, mnist_accuracy=store.get(name).scores["test_accuracy"])
    try:
        model, notes = store.load_saved(name)
    except UserError as error:
        return ModelRow(name, error=error)
    if not model.reads_digits:
        return ModelRow(name, classes=model.classes, notes=notes)
    # Only Glassnet's training writes metadata, so a model without it was imported.
    if not model.metadata and (explanation := explain_low_score(model)):
        notes = [explanation, *notes]
    # A saved file can come from anywhere, so its accuracy is measured instead of read from its scores.
    return ModelRow(name, mnist_accuracy=evaluate_on_mnist(model).accuracy, notes=notes)
