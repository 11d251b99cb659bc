"""Convert a TOML syntax error to an InputError that names its step, with advice if quotation marks are the cause."""

import re
from tomllib import TOMLDecodeError

from webapp.errors import InputError
from webapp.translations import N_

UNCLOSED_STRING_ERRORS = (
    "Illegal character '\\n'",
    "Found invalid character '\\n'",
    "Unterminated string",
    "Expected \"'",
)
# A value that begins with a letter or a typographic quotation mark.
UNQUOTED_TEXT_PATTERN = re.compile(r"[^\W\d]|[“”„‘’‚«»¿¡/]")
NUMERIC_KEY_PATTERN = re.compile(r"\b(minutes|last_line|format)\s*=\s*$")
INVALID_TOML_MESSAGE = N_("This is not valid TOML: %(cause)s.")
IN_STEP_MESSAGE = N_("Step %(number)s: %(problem)s")
IN_QUESTION_MESSAGE = N_("Question %(number)s: %(problem)s")


def explain_syntax_error(error: TOMLDecodeError) -> InputError:
    before = error.doc[: error.pos]
    problem = InputError(_choose_message(error.msg, before, error.doc[error.pos :]), cause=str(error))
    text_through_error_line = "\n".join(error.doc.split("\n")[: error.lineno])
    headings = re.findall(r"(?m)^\s*\[+\s*(step|question)\s*\]", text_through_error_line)
    if not headings:
        return problem
    message = IN_STEP_MESSAGE if headings[-1] == "step" else IN_QUESTION_MESSAGE
    return InputError(message, number=headings.count(headings[-1]), problem=problem)


def _choose_message(reason: str, before: str, after: str) -> str:
    """`before` and `after` are the text on each side of the error's position."""
    line_start = before.rpartition("\n")[2].rstrip()
    if after.startswith("\N{NO-BREAK SPACE}"):
        return N_("This is not valid TOML: %(cause)s. That is a non-breaking space: type an ordinary one.")
    is_unquoted = (
        reason == "Invalid value" and UNQUOTED_TEXT_PATTERN.match(after) and not NUMERIC_KEY_PATTERN.search(line_start)
    )
    if is_unquoted or reason.startswith(UNCLOSED_STRING_ERRORS):
        return N_("This is not valid TOML: %(cause)s. Text needs straight quotation marks at both ends.")
    if before.endswith(('"', "'")) and re.match(r"\w", after):
        return N_("This is not valid TOML: %(cause)s. Inside a text, use curly quotation marks: “ ” and ’.")
    return INVALID_TOML_MESSAGE
