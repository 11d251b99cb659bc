import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.pages import extract_text
from tests.support.server import REPOSITORY_ROOT
from webapp.cli import main
from webapp.errors import InputError
from webapp.lessons.bundled import list_bundled_texts, load_bundled_lessons
from webapp.lessons.lesson_file import read_lesson
from webapp.web.app import build_app
from webapp.web.server_options import ServerOptions

ONE_STEP_LESSON = (
    'title = "Müller’s 100% lesson"\n\n[[step]]\nsentence = "Look."\nfigure = "/bits"\nsay = """\nOne,\ntwo."""\n'
)


@pytest.fixture
def serve_lesson(tmp_path, data_dir):
    apps = []

    def serve(content, name="mine.toml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        apps.append(build_app(ServerOptions(data_dir=data_dir, lesson=tmp_path / name)))
        return apps[-1].test_client()

    yield serve
    for app in apps:
        app.extensions["glassnet"].close()


def test_bom_crlf_and_txt_suffix_do_not_change_lesson(tmp_path):
    (tmp_path / "Class 7b.toml").write_bytes(ONE_STEP_LESSON.encode())
    (tmp_path / "Class 7b.TOML.txt").write_bytes(ONE_STEP_LESSON.replace("\n", "\r\n").encode("utf-8-sig"))
    clean, notepad = (read_lesson(path) for path in tmp_path.iterdir())
    assert (clean.name, clean.title, clean.steps) == (notepad.name, notepad.title, notepad.steps)
    assert (clean.name, clean.steps[0].say) == ("Class-7b", "One, two.")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_non_utf8_file_error_names_encoding(serve_lesson, encoding):
    with pytest.raises(InputError) as caught:
        serve_lesson(ONE_STEP_LESSON.encode(encoding))
    assert "choose Save as, and the encoding UTF-8" in str(caught.value)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ('figure = "/', "at line 11"),
        ("figure = “/”", "straight quotation marks"),
        ('figure =\N{NO-BREAK SPACE}"/"', "non-breaking space"),
        ('figur = "/"', "'figur' means nothing"),
        ("", "needs a “figure” or an “activity”"),
        ("figure = 7", "“figure” must be text"),
        ('figure = "https://example.org/"', "not one of Glassnet's"),
        ('figure = "//example.org/bits"', "not one of Glassnet's"),
        ('figure = "javascript:/"', "not one of Glassnet's"),
        ('figure = "/room/wipe"', "not one of Glassnet's"),
        ('figure = "/?modle=classic"', "no field 'modle'"),
        ('figure = "/?model=clasic"', "'clasic'"),
        ('figure = "/?view=inside"', "'inside'"),
        ('figure = "/?model=classic&neuron=1.500"', "1.500"),
        ('figure = "/bits?bits=12"', "12"),
        ('figure = "/data?digit=test-10000"', "test-9999"),
        ('figure = "/learn?rate=fast"', "'fast'"),
        ('figure = "/train?preset=slow"', "'slow'"),
        ('figure = "/"\nminutes = "2"', "“minutes” must be a number"),
        ('figure = "/"\nminutes = nan', "“minutes” must be a number"),
        ('figure = "/"\nlast_line = 3', "needs a /learn figure"),
        ('figure = "/learn?line=5"\nlast_line = 3', "not below"),
        ('figure = "/"\nthen = "So."', "has no vote"),
        ('figure = "/"\nactivity = "fool_it"', "two steps"),
        ('activity = "quiz"', "'quiz'"),
        ("activity = { ask = [1] }", "needs a “kind”"),
        ('activity = { kind = "vote", choices = ["a", "b"], answer = 3 }', "answer"),
        ('activity = { kind = "vote", choices = [["a"], "b"] }', "only texts"),
        ('activity = { kind = "digit_round", models = ["gone"] }', "'gone'"),
        ('activity = { kind = "fool_it", model = "" }', "''"),
    ],
)
def test_invalid_step_error_names_step_and_cause(serve_lesson, step, cause):
    with pytest.raises(InputError) as caught:
        serve_lesson(
            f'{ONE_STEP_LESSON}[[step]]\nsentence = "Now."\n{step}\n[[step]]\nsentence = "Last."\nfigure = "/"\n'
        )
    assert str(caught.value).startswith("mine.toml: Step 2: ") and cause in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no steps"),
        ('[step]\nsentence = "One."', "double brackets"),
        (f"format = 2\n{ONE_STEP_LESSON}", "format 1"),
        (f'{ONE_STEP_LESSON}[[question]]\nask = "Why?"', "Question 1: “answer” is missing"),
        (ONE_STEP_LESSON.replace("Look.", "long " * 40), "at most 160"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 1_000_001, "at most 1 MB"),
    ],
    ids=range(7),
)
def test_invalid_file_error_names_cause(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    with pytest.raises(InputError) as caught:
        read_lesson(tmp_path / "mine.toml")
    assert cause in str(caught.value)


@given(st.data())
def test_corrupted_lesson_parses_or_raises_input_error(tmp_path, data):
    text = load_bundled_lessons()["taster"].path.read_text("utf-8")
    start = data.draw(st.integers(0, len(text)))
    damaged = (
        text[:start] + data.draw(st.text("[]{}=\"'\n,.1 #", max_size=3)) + text[start + data.draw(st.integers(0, 60)) :]
    )
    (tmp_path / "mine.toml").write_text(damaged, "utf-8")
    try:
        assert read_lesson(tmp_path / "mine.toml").steps
    except InputError as error:
        assert str(error).startswith("mine.toml: ")


def test_invalid_lesson_exits_with_one_line_error(tmp_path, data_dir, capsys):
    (tmp_path / "mine.toml").write_text(ONE_STEP_LESSON.replace("/bits", "/bits?bit=1"), "utf-8")
    for name in "mine.toml", "missing.toml":
        assert main(["--no-browser", "--port", "0", "--data-dir", str(data_dir), "--lesson", str(tmp_path / name)]) == 1
    first, second = capsys.readouterr().err.splitlines()
    assert "Step 1: This figure has no field 'bit'" in first and "missing.toml" in second


def test_custom_text_is_escaped(serve_lesson):
    text = "<script>x</script> {{ 7*7 }} %(a)s 5%"
    lesson = f"""title = '{text}'\nabout = '{text}'\n[[question]]\nask = '{text}'\nanswer = '{text}'
        [[step]]\nsentence = '{text}'\nsay = '{text}'\nfigure = 'http://127.0.0.1:8000/?model=classic&lang=de'
        [[step]]\nsentence = '{text}'\nactivity = {{ kind = 'vote', choices = ['{text}', 'b'] }}"""
    client = serve_lesson(lesson, "Größe #1.toml")
    lesson_path = "/lessons/Größe-1"
    for path in (
        "/lessons",
        lesson_path,
        f"{lesson_path}/worksheet",
        f"{lesson_path}/1",
        "/play",
        "/notes",
        f"{lesson_path}/2",
        "/play",
    ):
        page = client.get(path)
        assert text in extract_text(page) and "<script>x" not in page.text, path


def test_custom_lesson_overrides_bundled_lesson_of_same_name(client, serve_lesson):
    with client.get("/lessons/school/file") as download:
        edited = serve_lesson(download.text.replace("will read it.", "might read it."), "school.toml")
    assert "might read it." in edited.get("/lessons/school/1").text


def test_list_bundled_texts_includes_every_kind_of_text():
    texts = {text for _, text in list_bundled_texts()}
    assert {"A first taste", "Still 7", "Draw a 1 with a long upstroke", "About 20."} <= texts and "" not in texts


def test_documented_example_is_valid(serve_lesson):
    example = (REPOSITORY_ROOT / "docs/lessons.md").read_text("utf-8").split("```toml")[1].split("```")[0]
    assert "four neurons" in serve_lesson(example).get("/lessons/mine/2").text


def test_bundled_lessons_pass_validation(serve_lesson):
    for lesson in load_bundled_lessons().values():
        assert lesson.title in serve_lesson(lesson.path.read_bytes()).get("/lessons/mine/1").text


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("say = Hello", "straight"),
        ("say = „Hallo“", "straight"),
        ('say = "Hello”', "straight"),
        ("say = 'Hello", "straight"),
        ('say = """Hello', "straight"),
        ('say = "Say "hello" now"', "curly"),
        ("say = 'It's here'", "curly"),
        ('sentence = "Twice."', None),
        ("minutes = 1,5", None),
        ("minutes = two", None),
        ("say =", None),
        ('say: "Hello"', None),
        ("[[step]", None),
        ('activity = { kind = "vote", choices = ["a" "b"] }', None),
        ('say = "C:\\Users"', None),
    ],
)
def test_syntax_error_mentions_quotation_marks_only_if_they_are_the_cause(tmp_path, line, advice):
    (tmp_path / "mine.toml").write_text(f'[[step]]\nsentence = "Now."\n{line}\n', "utf-8")
    with pytest.raises(InputError) as caught:
        read_lesson(tmp_path / "mine.toml")
    assert "not valid TOML" in str(caught.value)
    assert re.findall(r"(\w+) quotation marks", str(caught.value)) == ([advice] if advice else [])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (
            'kind = "vote", choices = ["a", "b"], answer = "a"',
            "a whole number without quotation marks, as in: answer = 2",
        ),
        ('kind = "vote", choices = "a, b"', 'as in: choices = ["Yes", "No"]'),
        ('kind = "digit_round", ask = 4', "a list in square brackets, even of one item, as in: ask = [1, 7]"),
        ('kind = "handwriting", start = ["classic"]', 'text in quotation marks, as in: start = "classic"'),
    ],
)
def test_setting_of_wrong_type_gets_an_example(tmp_path, settings, expected):
    (tmp_path / "mine.toml").write_text(f'[[step]]\nsentence = "Now."\nactivity = {{ {settings} }}\n', "utf-8")
    with pytest.raises(InputError, match=re.escape(expected)):
        read_lesson(tmp_path / "mine.toml")
