"""Build the view model of the Learn page. Each has a normalized `state`, which becomes the page's URL."""

from collections.abc import Callable
from functools import lru_cache

from webapp.explain.learning import small_task
from webapp.explain.learning.notebook_source import NotebookSource, load_notebook_source, report_notebook_errors
from webapp.explain.learning.tracing import trace_update
from webapp.web.pages.learn.digit_view import DigitView, build_digit_view
from webapp.web.pages.learn.slider_views import RaceView, RuleView, build_race_view, build_rule_view
from webapp.web.pages.learn.small_view import SmallView, build_small_view
from webapp.web.pages.learn.state import LearnState

type LearnView = SmallView | DigitView | RuleView | RaceView

VIEW_BUILDERS: dict[str, Callable[[NotebookSource, LearnState], LearnView]] = {
    "small": build_small_view,
    "digit": build_digit_view,
    "rule": build_rule_view,
    "race": build_race_view,
}


def build_view(state: LearnState) -> LearnView:
    with report_notebook_errors():
        return VIEW_BUILDERS[state.view](load_notebook_source(), state)


def get_last_line(state: LearnState) -> int:
    """Return the `line` at which the result of the update is displayed, without building the view."""
    return _count_traced_lines(load_notebook_source(), state.seed) + 1


@lru_cache(maxsize=8)
def _count_traced_lines(source: NotebookSource, seed: int) -> int:
    with report_notebook_errors():
        network, _ = small_task.train_network(source, seed, learning_rate=0.3)
        return len(trace_update(source, network, small_task.INPUTS, small_task.TARGETS).lines)
