"""Every page, in a language that runs 35% longer. GLASSNET_LANGUAGE=de checks the fit of a real one instead."""

import os
import re
from itertools import product

import pytest

from tests.support import pseudo_language, tours
from tests.support.server import REPOSITORY_ROOT, ROOM_OPTIONS, Server
from webapp.lessons.bundled import load_bundled_lessons
from webapp.training.presets import PRESETS
from webapp.translations import find_catalog_files

LANGUAGE = os.environ.get("GLASSNET_LANGUAGE", pseudo_language.CODE)
FIND_TEXT_VIOLATIONS = (REPOSITORY_ROOT / "tests/support/text_violations.js").read_text("utf-8")
GET_BOTTOM_PX = "element => element.offsetTop + element.scrollHeight"
MODEL_NAMES = [path.stem for path in (REPOSITORY_ROOT / "webapp/models/shipped").glob("*.npz")]
# The same in every language. The tours write users' text in Cyrillic.
UNTRANSLATED_PATTERN = "|".join(
    [
        *(r"(https?://)?127\.0\.0\.1\S*", r"[Ѐ-ӿ]+", "Glassnet", "MNIST"),
        *(r"(train|test)-\d+", "sigmoid", "tanh", "relu", "ReLU"),
        *(
            rf"\b{name}\b"
            for name in sorted(
                {*MODEL_NAMES, *PRESETS, "head-start", "from-nothing", "fine-tuning"}, key=len, reverse=True
            )
        ),
    ]
)


def find_violations(screen, size, language=LANGUAGE):
    page = screen.page
    page.set_viewport_size({"width": size[0], "height": size[1]})
    violations = page.evaluate(
        FIND_TEXT_VIOLATIONS,
        {"untranslatedPattern": UNTRANSLATED_PATTERN, "isPseudo": language == pseudo_language.CODE},
    )
    if (
        size in screen.no_scroll_sizes
        and (overflow_px := page.locator(screen.selector).evaluate(GET_BOTTOM_PX) - size[1]) > 0
    ):
        violations.append(f"vertical scroll: {overflow_px} px")
    return violations


def find_tour_violations(tour):
    return [
        f"{screen.name} at {size}: {violation}"
        for screen in tour
        for size in screen.sizes
        for violation in find_violations(screen, size)
    ]


@pytest.fixture
def data_dir(data_dir):
    pseudo_language.install_catalog(data_dir)
    return data_dir


def open_client(open_page, server, link, language=LANGUAGE):
    page = open_page(link, locale=language)
    assert page.locator("html").get_attribute("lang") == language
    return tours.BrowserClient(page, server.url)


@pytest.mark.parametrize(
    "tour",
    [tours.visit_pages, tours.visit_training, tours.visit_drawing_rounds, tours.visit_games, tours.visit_lessons],
)
def test_all_text_is_translated_and_fits(open_page, data_dir, tour):
    with Server(data_dir, *ROOM_OPTIONS) as server:
        violations = find_tour_violations(
            tour(open_client(open_page, server, server.presenter), open_client(open_page, server, server.join))
        )
    assert not violations, "\n".join(violations)


def test_kiosk_text_is_translated_and_fits(open_page, data_dir):
    with Server(data_dir, "--kiosk") as server:
        violations = find_tour_violations(tours.visit_kiosk(open_client(open_page, server, server.url)))
    assert not violations, "\n".join(violations)


def test_each_worksheet_prints_on_one_page(open_page, server_url):
    page = open_page(server_url)
    for language, lesson, paper_format in product(find_catalog_files(), load_bundled_lessons(), ("A4", "Letter")):
        page.goto(f"{server_url}/lessons/{lesson}/worksheet?lang={language}")
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper_format))) == 1, (
            language,
            lesson,
            paper_format,
        )


def test_each_violation_kind_is_detected(open_page):
    page = open_page("about:blank")
    long_word = pseudo_language.pseudolocalize("Backpropagation")
    for markup, expected_kind in [
        (f"<p>{long_word} <code>train</code> convnet 0,5</p>", None),
        ("<p>Send</p>", "untranslated"),
        ("<title>Send</title>", "untranslated"),
        *((f'<input {name}="Send">', "untranslated") for name in ("title", "alt", "placeholder", "aria-label")),
        ("<p>0.5</p>", "decimal point"),
        (f'<p style="width: 3em; overflow: hidden">{long_word}</p>', "clipped"),
        (f'<p style="width: 12em; height: 1em; overflow: hidden">{long_word} {long_word}</p>', "clipped"),
        (f'<input size="3" placeholder="{long_word}">', "clipped"),
        (f'<svg width="50"><text y="20">{long_word}</text></svg>', "clipped"),
        (f'<p style="width: 3em">{long_word}</p>', "overflow"),
        (f'<svg><text y="20">{long_word}</text><text x="30" y="20">{long_word}</text></svg>', "overlap"),
        (f'<p style="width: 3em; overflow-wrap: anywhere">{long_word}</p>', "broken word"),
        ('<hr style="width: 400px">', "horizontal scroll"),
        ('<hr style="height: 800px">', "vertical scroll"),
    ]:
        page.set_content(f"<!doctype html>{markup}")
        violations = find_violations(
            tours.Screen("", page, no_scroll_sizes=[tours.PHONE]), tours.PHONE, pseudo_language.CODE
        )
        assert {violation.partition(":")[0] for violation in violations} == {expected_kind} - {None}, markup
