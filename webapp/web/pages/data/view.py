"""Select one page of a model's examples, and collect what the data page's templates show."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flask import request

from webapp.datasets.dataset import to_inputs, to_targets
from webapp.datasets.mnist import SplitName
from webapp.models.model import Model
from webapp.models.prediction import Verdict, predict
from webapp.models.score_text import explain_chance_score
from webapp.network.layers import Array
from webapp.options import NumberOption
from webapp.training.live.run import Run
from webapp.translations import N_
from webapp.web.app_state import get_app_state
from webapp.web.pages.data.examples import Example, ExampleProvider, find_example_provider
from webapp.web.pages.data.mistakes import MistakesSummary, build_mistakes_summary, select_mistakes
from webapp.web.pages.data.state import TAB, DataState
from webapp.web.urls import Page, encode_query, paginate
from webapp.web.visible_models import get_model_or_default, list_model_names

# With more classes, a list replaces the confusion matrix, and only part of the target vector is shown.
MAX_LISTED_CLASSES = 12


@dataclass(frozen=True)
class ExampleList:
    # The run that the examples come from, or None for MNIST.
    run: Run | None
    is_retrained: bool
    split: SplitName
    # The filters.
    label: int | None
    predicted_label: int | None
    # The visible row indices that match the filters, on all pages.
    rows: Array
    match_count: int
    withheld_count: int
    page: Page
    # The examples on `page`. Only the mistakes tab has verdicts.
    examples: list[tuple[Example, Verdict | None]]
    # None outside the mistakes tab, and until a run has ended.
    summary: MistakesSummary | None


@dataclass(frozen=True)
class ExampleDetail:
    example: Example
    draw_sample_name: str
    inputs: list[float]
    # (class index, target output) for the classes around the label.
    targets: list[tuple[int, float]]
    is_label_hidden: bool
    verdict: Verdict
    trial_verdict: Verdict | None
    # The changes to DataState that open the next example in the list. Empty if the list is.
    next_changes: dict[str, str | int]


@dataclass(frozen=True)
class DataView:
    state: DataState
    model: Model
    model_names: list[str]
    missing_model_name: str
    has_few_classes: bool
    has_long_class_names: bool
    # None if the examples were not kept or, when `has_private_examples`, if they are only for the presenter.
    listing: ExampleList | None
    has_private_examples: bool
    detail: ExampleDetail | None

    def build_url(self, **changes: Any) -> str:
        """Return a link to the current path, which may be a lesson step. `changes` are attributes of DataState."""
        state = replace(replace(self.state, revealed_name=""), **changes)
        # The query is never empty, because a lesson step would replace it with its own fields.
        return f"{request.path}?{encode_query({TAB.name: state.tab} | state.to_query())}"

    def build_filter_url(self, label: int | str = "", predicted_label: int | str = "", **changes: Any) -> str:
        """Return a link to the first page of the examples with `label` and `predicted_label`."""
        return self.build_url(label_id=label, predicted_id=predicted_label, page_number=1, example_name="", **changes)


def build_view(state: DataState) -> DataView:
    model_name, model, missing_name = get_model_or_default(state.model_name)
    if missing_name:
        state = DataState(tab=state.tab)
    if state.hides_labels:
        # A selected cell of the confusion matrix would reveal the label.
        state = replace(state, label_id="", predicted_id="")
    run = get_app_state().runs.find_by_name(model_name)
    provider = find_example_provider(model, run)
    listing = _build_listing(state, provider) if provider else None
    return DataView(
        state=state,
        model=model,
        model_names=list_model_names(),
        missing_model_name=missing_name,
        has_few_classes=len(model.classes) <= MAX_LISTED_CLASSES,
        has_long_class_names=max(map(len, model.classes)) > 2,
        listing=listing,
        has_private_examples=run is not None and run.dataset is not None,
        detail=_build_detail(state, provider, listing) if provider and listing else None,
    )


def _build_listing(state: DataState, provider: ExampleProvider) -> ExampleList:
    last_class = len(provider.model.classes) - 1
    label_option = NumberOption("label", N_("The label"), 0, last_class)
    predicted_option = NumberOption("answer", N_("The answer"), 0, last_class)
    label = label_option.parse(state.label_id) if state.label_id else None
    predicted_label = predicted_option.parse(state.predicted_id) if state.predicted_id else None
    split: SplitName = "train" if state.tab == "train" else "test"
    labels = provider.get_dataset(split).labels
    rows = np.arange(0 if state.tab == "mistakes" else len(labels))
    summary = None
    if evaluation := provider.get_evaluation() if state.tab == "mistakes" else None:
        rows = select_mistakes(evaluation, predicted_label)
        is_finished = provider.run and provider.run.state == "finished"
        warning = explain_chance_score(provider.model.scores) if is_finished else ""
        summary = build_mistakes_summary(evaluation, warning, state.includes_declined_counts)
    if label is not None:
        rows = rows[labels[rows] == label]
    visible_rows = provider.filter_visible_rows(split, rows)
    page = paginate(len(visible_rows), state.page_size, state.page_number)
    examples = [provider.get_example(split, row_index) for row_index in visible_rows[page.items].tolist()]
    return ExampleList(
        run=provider.run,
        is_retrained=provider.trial_model is not None,
        split=split,
        label=label,
        predicted_label=predicted_label,
        rows=visible_rows,
        match_count=len(rows),
        withheld_count=len(rows) - len(visible_rows),
        page=page,
        examples=[
            (example, predict(evaluation.model, example.image).verdict if evaluation else None) for example in examples
        ],
        summary=summary,
    )


def _build_detail(state: DataState, provider: ExampleProvider, listing: ExampleList) -> ExampleDetail | None:
    """Describe the example that `state` names, or else the first on the page."""
    first_example = listing.examples[0][0] if listing.examples else None
    example = provider.find_visible_example(state.example_name) if state.example_name else first_example
    if example is None:
        return None
    class_count = len(provider.model.classes)
    targets = list(enumerate(to_targets(np.array([example.label]), class_count)[0].tolist()))
    first_class = max(0, min(example.label - MAX_LISTED_CLASSES // 2, class_count - MAX_LISTED_CLASSES))
    next_changes: dict[str, str | int] = {}
    if len(listing.rows):
        next_index = int(np.searchsorted(listing.rows, example.row_index, side="right")) % len(listing.rows)
        next_name = provider.get_example(listing.split, listing.rows[next_index]).name
        next_changes = {"example_name": next_name, "page_number": next_index // state.page_size + 1}
    return ExampleDetail(
        example=example,
        draw_sample_name=f"run-{provider.run.id}-{example.name}" if provider.run else example.name,
        inputs=to_inputs(example.image).tolist(),
        targets=targets[first_class : first_class + MAX_LISTED_CLASSES],
        is_label_hidden=state.hides_labels and state.revealed_name != example.name,
        verdict=predict(provider.model, example.image).verdict,
        trial_verdict=provider.predict_with_trial_model(example),
        next_changes=next_changes,
    )
