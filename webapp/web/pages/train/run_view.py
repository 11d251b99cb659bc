"""The view model of one training run, for the Train page and for lessons."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import NamedTuple

from webapp.datasets.dataset import Dataset
from webapp.datasets.mnist import load_mnist
from webapp.models.model import Model
from webapp.models.prediction import Verdict, compute_verdicts
from webapp.models.score_text import explain_chance_score
from webapp.network.layers import Array
from webapp.preprocessing.normalization import IMAGE_SIZE
from webapp.room.visibility import WithheldCount
from webapp.training.live.run import Progress, Run, RunState
from webapp.training.split import subsample_dataset
from webapp.web.figures.images import render_diverging
from webapp.web.figures.run_chart import RunChart, build_run_chart
from webapp.web.visible_models import count_withheld, get_visible_mask

MAX_NEURON_COUNT = 24
MAX_SAMPLE_COUNT = 24
# Longer class names get wider cells, of which fewer fit.
MAX_SHORT_NAME_LENGTH = 2
MAX_WIDE_SAMPLE_COUNT = 12
UNDERFITTING_ACCURACY = 0.3
OVERFITTING_GAP = 0.15


class SampleView(NamedTuple):
    """A validation example, and the model's answer for it."""

    class_name: str
    # None if the drawing is hidden or not yet revealed.
    image: Array | None
    verdict: Verdict | None
    is_correct: bool


@dataclass(frozen=True)
class RunView:
    """A snapshot of `run`, which its trainer thread may go on changing."""

    run: Run | None
    state: RunState | None
    model: Model | None
    progress: Progress | None
    chart: RunChart
    withheld: WithheldCount
    weights_image: str | None
    classes: tuple[str, ...]
    samples: list[SampleView]
    has_long_names: bool
    # For a run that has ended, it changes whenever the rendered view would.
    version: str

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "paused")

    @property
    def chance_explanation(self) -> str:
        return explain_chance_score(self.model.scores) if self.model else ""

    @property
    def is_underfitted(self) -> bool:
        return self.progress is not None and self.progress.training_accuracy < UNDERFITTING_ACCURACY

    @property
    def is_overfitted(self) -> bool:
        progress = self.progress
        return progress is not None and progress.training_accuracy > progress.validation_accuracy + OVERFITTING_GAP


def build_run_view(run: Run | None, earlier_runs: Sequence[Run] = ()) -> RunView:
    """`earlier_runs` appear only in the chart."""
    # This may read the run's files, which changes its state to "failed" if they are damaged.
    held_out = run.results.held_out if run else None
    # The state is read before the model and the history, which are final once it says that the run has ended.
    state = run.state if run else None
    model = run.model if run else None
    withheld = count_withheld(model) if model else WithheldCount()
    charted_runs = [*earlier_runs, run] if run else []

    examples = subsample_dataset(held_out, MAX_SAMPLE_COUNT) if held_out else load_mnist("test")[:MAX_SAMPLE_COUNT]
    has_long_names = max(map(len, examples.classes)) > MAX_SHORT_NAME_LENGTH
    examples = subsample_dataset(examples, MAX_WIDE_SAMPLE_COUNT) if has_long_names else examples
    samples = _build_samples(run, model, examples)
    visible_count = sum(sample.image is not None for sample in samples)
    return RunView(
        run,
        state,
        model,
        progress=run.history[-1] if run and run.history else None,
        chart=build_run_chart(charted_runs),
        withheld=withheld,
        weights_image=_render_first_layer(model) if model and not withheld else None,
        classes=examples.classes,
        samples=samples,
        has_long_names=has_long_names,
        version="-".join(map(str, [*(each.id for each in charted_runs), state, *astuple(withheld), visible_count])),
    )


def _build_samples(run: Run | None, model: Model | None, examples: Dataset) -> list[SampleView]:
    scored_model = run.results.scored_model or model if run and model else None
    verdicts = compute_verdicts(scored_model, examples.images) if scored_model else [None] * len(examples)
    visible_mask = get_visible_mask(run, examples.images) if run else [True] * len(examples)
    names = [examples.classes[label] for label in examples.labels]
    return [
        SampleView(
            name, image if is_visible and image.any() else None, verdict, bool(verdict and verdict.is_correct(name))
        )
        for name, image, is_visible, verdict in zip(names, examples.images, visible_mask, verdicts, strict=True)
    ]


def _render_first_layer(model: Model) -> str:
    """Return a data URL of a grid with the weights of each of the first neurons, or of the first kernels."""
    weights = model.network.trainable_layers[0].weights[..., :MAX_NEURON_COUNT]
    size = len(weights) if model.is_convnet else IMAGE_SIZE
    count = weights.shape[-1]
    return render_diverging(
        weights.reshape(size, size, -1), column_count=6 if count > 12 else min(count, 4 if count > 6 else 3)
    )
