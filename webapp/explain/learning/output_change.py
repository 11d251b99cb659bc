"""How training changed a network's outputs for one example."""

from copy import deepcopy
from dataclasses import dataclass

from webapp.explain.learning.notebook_source import NotebookNetwork, compute_loss, query_outputs
from webapp.network.layers import Array


@dataclass(frozen=True)
class OutputChange:
    """Each array has shape (output count,)."""

    targets: Array
    before: Array
    after: Array
    # The outputs with the new `who` and the old `wih`.
    after_who_update: Array

    @property
    def loss_before(self) -> float:
        return compute_loss(self.before, self.targets)

    @property
    def loss_after(self) -> float:
        return compute_loss(self.after, self.targets)

    def has_moved_away(self, index: int) -> bool:
        """Return whether output `index` moved away from its target by enough to show in two decimals."""
        change = round(self.after[index], 2) - round(self.before[index], 2)
        return bool(change * (self.targets[index] - self.before[index]) < 0)

    def has_moved_away_due_to_wih(self, index: int) -> bool:
        error = self.targets[index] - self.before[index]
        return self.has_moved_away(index) and bool((self.after_who_update[index] - self.before[index]) * error >= 0)

    def is_saturated(self, index: int) -> bool:
        """Return whether output `index` has a large error but hardly changed, as the sigmoid's gradient vanishes."""
        before = self.before[index]
        return bool(abs(self.targets[index] - before) > 0.9 and abs(self.after[index] - before) < 0.05)


def measure_output_change(
    before: NotebookNetwork, after: NotebookNetwork, inputs: Array, targets: Array
) -> OutputChange:
    after_who_update = deepcopy(after)
    after_who_update.wih = before.wih
    return OutputChange(targets, *(query_outputs(network, inputs) for network in (before, after, after_who_update)))
