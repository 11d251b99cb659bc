"""Every message is given the values of its placeholders, and formats them by type."""

import ast
import re
from importlib import import_module

from tests.support.server import REPOSITORY_ROOT
from webapp.errors import IN_FILE_MESSAGE, InputError, Notice
from webapp.translations import N_

MESSAGE_CLASSES = {"Notice", "InputError", "StorageError", "HttpError"}


def find_message(call, module):
    """Return the text that `call` passes as a literal or a constant, or None."""
    for argument in call.args:
        if isinstance(argument, ast.Call) and getattr(argument.func, "id", "") in ("N_", "Nn_"):
            return " ".join(text.value for text in argument.args)
        if isinstance(argument, ast.Name) and argument.id.endswith("_MESSAGE"):
            return str(getattr(module, argument.id))
    return None


def test_every_message_receives_its_placeholder_values():
    checked_count = 0
    for path in (REPOSITORY_ROOT / "webapp").rglob("*.py"):
        module = import_module(
            ".".join(path.relative_to(REPOSITORY_ROOT).with_suffix("").parts).removesuffix(".__init__")
        )
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") in MESSAGE_CLASSES:
                assert not any(isinstance(getattr(argument, "value", None), str) for argument in call.args), path
                keywords = {keyword.arg for keyword in call.keywords}
                if (message := find_message(call, module)) and None not in keywords:
                    assert set(re.findall(r"%\((\w+)\)", message)) <= keywords, (path, message)
                    checked_count += 1
    assert checked_count > 80


def test_values_are_formatted_by_type():
    message = N_("%(label)s must be a number from %(lowest)s to %(highest)s, not %(text)s.")
    problem = InputError(message, label=N_("Rate"), lowest=0.00001, highest=1000.0, text="'100%'")
    assert str(Notice(IN_FILE_MESSAGE, name="a %s.csv", problem=problem)) == (
        "a %s.csv: Rate must be a number from 0.00001 to 1,000, not '100%'."
    )
