"""Load network/notebook.py from its text, so that the source on the page is the source that runs, even after edits."""

import ast
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

import webapp.network
from webapp.errors import InputError
from webapp.network.layers import Array
from webapp.translations import N_

# At run time the class comes from `load_notebook_source`, which turns an error in the file into an InputError.
if TYPE_CHECKING:
    from webapp.network.notebook import NeuralNetwork

type NotebookNetwork = NeuralNetwork

NOTEBOOK_PATH = Path(webapp.network.__file__).with_name("notebook.py")
MAX_MAGNITUDE = 1e9
INTERFACE_CHANGED_MESSAGE = N_(
    "This page needs webapp/network/notebook.py to keep the class NeuralNetwork, its arguments, its methods "
    "train and query, and its attributes wih, who and learning_rate, with their shapes."
)


@dataclass(frozen=True, eq=False)
class NotebookSource:
    text: str
    network_class: type[NotebookNetwork]
    train_definition: ast.FunctionDef

    @property
    def statements(self) -> list[ast.stmt]:
        """The top-level statements of `train`, without its docstring."""
        return self.train_definition.body[1 if ast.get_docstring(self.train_definition) else 0 :]


def load_notebook_source() -> NotebookSource:
    return _compile_source(NOTEBOOK_PATH.read_bytes())


@lru_cache(maxsize=1)
def _compile_source(data: bytes) -> NotebookSource:
    text = data.decode("utf-8-sig", "replace")
    namespace: dict[str, Any] = {"__name__": "notebook"}
    with report_notebook_errors():
        tree = ast.parse(text, str(NOTEBOOK_PATH))
        exec(compile(tree, str(NOTEBOOK_PATH), "exec"), namespace)
        try:
            network = namespace["NeuralNetwork"](2, 3, 4, 0.3, seed=0)
            network.train([0.1, 0.2], [0.1, 0.2, 0.3, 0.4])
            shapes = network.wih.shape, network.who.shape, network.query([0.1, 0.2]).size
            definitions = {node.lineno: node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)}
            train_definition = definitions[network.train.__code__.co_firstlineno]
        except (KeyError, AttributeError, TypeError) as error:
            if _find_notebook_line(error):
                raise
            raise InputError(INTERFACE_CHANGED_MESSAGE) from None
    if shapes != ((3, 2), (4, 3), 4) or not hasattr(network, "learning_rate"):
        raise InputError(INTERFACE_CHANGED_MESSAGE)
    return NotebookSource(text, type(network), train_definition)


def list_line_numbers(statement: ast.stmt) -> range:
    return range(statement.lineno, (statement.end_lineno or 0) + 1)


@contextmanager
def report_notebook_errors() -> Iterator[None]:
    """Convert an exception raised in notebook.py to an InputError with its line number. Re-raise any other."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Exception as error:
        if line := _find_notebook_line(error):
            raise InputError(
                N_("Line %(line)s of webapp/network/notebook.py failed: %(problem)s. Mend it, then reload."),
                line=line,
                problem=f"{type(error).__name__}: {error}",
            ) from None
        raise


def _find_notebook_line(error: Exception) -> int | None:
    if isinstance(error, SyntaxError):
        return error.lineno or 1
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(NOTEBOOK_PATH)
    ]
    return lines[-1] if lines else None


def require_finite(values: ArrayLike) -> Array:
    """Return `values` as a float array. Raise an InputError if training diverged: NaN, or beyond MAX_MAGNITUDE."""
    array = np.asarray(values, dtype=float)
    if not np.abs(array).max(initial=0) < MAX_MAGNITUDE:
        raise InputError(
            N_(
                "The network's numbers grew without limit. Lower the learning rate, or check your changes to "
                "webapp/network/notebook.py."
            )
        )
    return array


def query_outputs(network: NotebookNetwork, inputs: ArrayLike) -> Array:
    """Return the outputs with shape (output count,). `query` gets a copy of `inputs`, as an edit may mutate them."""
    return require_finite(network.query(np.array(inputs))).ravel()


def compute_loss(outputs: Array, targets: ArrayLike) -> float:
    """Return half the sum of the squared errors, which the page calls the total error."""
    return float(np.square(np.asarray(targets) - outputs).sum() / 2)
