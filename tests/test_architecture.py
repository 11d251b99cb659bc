"""import-linter checks the imports (see pyproject.toml). This checks what it cannot."""

from tests.support.server import REPOSITORY_ROOT

ESCAPING_BYPASSES = ("autoescape false", "| safe", "|safe", "Markup(")


def test_autoescaping_is_never_disabled():
    paths = [*(REPOSITORY_ROOT / "webapp").rglob("*.py"), *(REPOSITORY_ROOT / "templates").rglob("*.html")]
    assert len(paths) > 100
    for path in paths:
        text = path.read_text("utf-8")
        assert not any(bypass in text for bypass in ESCAPING_BYPASSES), path
