"""The terminal's progress bar for `train_model`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def show_progress_bar(title: str, *, is_hidden: bool = False) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback for the `on_progress` parameter of `train_model`."""
    with tqdm(desc=title, unit=" examples", unit_scale=True, disable=is_hidden) as bar:

        def update_bar(examples_seen: int, total_examples: int) -> None:
            bar.total = total_examples
            bar.update(examples_seen - bar.n)

        yield update_bar
