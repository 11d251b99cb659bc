"""The URL fields of the Train page."""

from dataclasses import dataclass

from webapp.datasets.dataset import Dataset
from webapp.options import ChoiceOption
from webapp.training import options
from webapp.training.config import TrainingConfig
from webapp.translations import N_
from webapp.web.page_state import PageState, url_field

PACE = ChoiceOption("pace", N_("The pace"), ("watch", "full"))


@dataclass(frozen=True)
class TrainState(PageState):
    # None leaves the choice to `build_config`.
    preset: str | None = url_field("preset", options.PRESET.parse, None)
    pace: str = url_field("pace", PACE.parse, "watch")
    hidden_size: int | None = url_field("hidden", options.HIDDEN_SIZE.parse, None)
    learning_rate: float | None = url_field("rate", options.LEARNING_RATE.parse, None)
    epoch_count: int | None = url_field("passes", options.EPOCH_COUNT.parse, None)
    example_count: int | None = url_field("examples", options.EXAMPLE_COUNT.parse, None)
    activation: str | None = url_field("activation", options.ACTIVATION.parse, None)
    augmentation: float | None = url_field("distortion", options.AUGMENTATION.parse, None)
    seed: int | None = url_field("seed", options.SEED.parse, None)
    # None selects MNIST.
    upload_key: str | None = url_field("data", str, None)

    @property
    def is_paced(self) -> bool:
        return self.pace == "watch"

    def build_config(self, dataset: Dataset | None = None) -> TrainingConfig:
        """Return the config for `dataset`, or else for MNIST. Raise an InputError if the settings do not suit it."""
        return options.build_config(self.to_query(), dataset)
