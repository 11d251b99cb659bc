"""Generators that open every page in its main states, in any language, and yield each as a Screen."""

import json
import re
from itertools import count
from typing import NamedTuple
from urllib.parse import urlencode

from playwright.sync_api import Page, expect

from tests.support.browsers import disable_player_sync, draw_strokes
from tests.support.drawings import DIGITS, DOODLES
from tests.support.lessons import start_lesson
from tests.support.server import wait_until
from webapp.lessons.bundled import load_bundled_lessons

PROJECTOR = (1280, 720)
XGA_PROJECTOR = (1024, 768)
PHONE = (360, 740)
_idempotency_keys = count()


class Screen(NamedTuple):
    name: str
    page: Page
    sizes: tuple = (PROJECTOR, PHONE)
    # The viewport sizes at which the element `selector` must fit without scrolling.
    no_scroll_sizes: tuple = (PROJECTOR,)
    selector: str = "html"


class BrowserClient:
    """Changes state over HTTP and then reloads `page`, so that nothing waits for a poll."""

    def __init__(self, page, url):
        self.page = page
        self.url = url
        disable_player_sync(page)

    def open_screen(self, path, **screen_options):
        self.page.goto(self.url + path)
        return Screen(path, self.page, **screen_options)

    def get(self, path):
        return self.page.request.get(self.url + path).text()

    def post(self, path, **fields):
        pairs = [(name, item) for name, value in fields.items() for item in (value if type(value) is list else [value])]
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        response = self.page.request.post(self.url + path, data=urlencode(pairs), headers=form)
        assert response.ok, response.text()

    def get_activity_id(self):
        return re.search(r'data-activity="(\d+)"', self.get("/play/poll"))[1]

    def post_action(self, action, **fields):
        self.post(f"/room/activity/{self.get_activity_id()}/{action}", **fields)

    def submit_vote(self, choice):
        question = re.search(r'name="question" value="(\d+)"', self.get("/play/poll"))[1]
        self.post(f"/play/activity/{self.get_activity_id()}/vote", question=question, choice=choice)

    def send_drawing(self, strokes, asked=""):
        self.post(
            "/play/send",
            key=f"key {next(_idempotency_keys)}",
            round=self.get_activity_id(),
            strokes=json.dumps(strokes),
            asked=asked,
        )


def visit_pages(presenter, guest):
    for path in [
        *(
            "/",
            "/?strokes=[]",
            "/?sample=test-8&neuron=2.5&off=2.5",
            "/?sample=test-0&model=classic&neuron=2.7&off=1.2",
        ),
        *("/?sample=test-8&layer=1&neuron=1.3", "/?model=старая", f"/?strokes={json.dumps(DOODLES['face'])}"),
        *(f"/?sample=test-1&view={view}" for view in ("way-in", "why", "imagine", "closed")),
        *("/bits", "/bits?bits=0000", "/data", "/data?digit=train-0", "/data?view=mistakes&model=classic&show=scaled"),
        *(f"/learn?line={line}" for line in (0, 3, 7, 9, 12)),
        *("/learn?line=7&open=errors.0", "/learn?view=digit", "/learn?view=digit&line=12"),
        *("/learn?view=rule", "/learn?view=rule&rate=100", "/learn?view=race"),
    ]:
        yield presenter.open_screen(path)
    for path in [
        *("/bits?open=slide,teach&neuron=2.1&hidden=12", "/bits?open=replay&step=50"),
        *("/data?view=mistakes&model=classic&guess=on", "/glossary", "/join", "/nowhere", "/train?examples=70000"),
    ]:
        yield presenter.open_screen(path, no_scroll_sizes=())
    for path in "/", "/train":
        yield guest.open_screen(path, sizes=(PHONE,))


def visit_training(presenter, guest):
    def open_train_page(name, expected_html):
        wait_until(lambda: expected_html in presenter.get("/train/run"))
        return presenter.open_screen("/train", sizes=(PROJECTOR, XGA_PROJECTOR, PHONE), selector="#train")._replace(
            name=f"train, {name}"
        )

    yield open_train_page("before", "run-state")
    presenter.post("/train/start", preset="too-few-examples", pace="full", paused="yes")
    presenter.post("/train/step")
    yield open_train_page("one step", "step-detail")
    presenter.post("/train/resume")
    yield open_train_page("finished", "test-score")
    presenter.post("/models/save", model=presenter.page.locator(".result [name=model]").input_value(), name="мы")
    presenter.post("/train/start", preset="quick", pace="watch")
    yield open_train_page("running", 'class="correct"')
    presenter.post("/train/stop")
    yield open_train_page("stopped", 'class="result"')


def _open_room_and_phone(name, presenter, guest):
    yield presenter.open_screen("/room", sizes=(PROJECTOR,))._replace(name=f"room, {name}")
    yield guest.open_screen("/play", sizes=(PHONE,))._replace(name=f"phone, {name}")


def _visit_actions(kind, presenter, guest, *actions):
    yield from _open_room_and_phone(kind, presenter, guest)
    for action in actions:
        presenter.post_action(action)
        yield from _open_room_and_phone(f"{kind}, after {action}", presenter, guest)


def visit_drawing_rounds(presenter, guest):
    yield from _open_room_and_phone("empty", presenter, guest)
    guest.send_drawing(DOODLES["face"])
    presenter.post("/room/activity", kind="digit_round", ask="7")
    for digit in 7, 7, 7, 1:
        presenter.send_drawing(DIGITS[digit], "7")
    guest.open_screen("/play")
    expect(guest.page.locator("#prompt")).to_contain_text("7")
    draw_strokes(guest.page, DIGITS[2])
    guest.page.locator("#send").click()
    expect(guest.page.locator("#answer")).to_contain_text("2")
    yield Screen("phone, sent", guest.page, (PHONE,))
    yield from _visit_actions("digit_round", presenter, guest, "end")
    for menu in "classes", "games", "manage", "joining", "scored", "handwriting":
        presenter.page.locator(f"[popovertarget={menu}-menu]").first.click()
        expect(presenter.page.locator(f"#{menu}-menu h2").first).to_be_visible()
        yield Screen(f"room, {menu} menu", presenter.page)
        presenter.page.keyboard.press("Escape")
    presenter.page.locator(".tile").first.click()
    expect(presenter.page.locator("#label")).to_be_visible()
    yield Screen("room, a drawing", presenter.page)
    presenter.post("/room/freeze")
    yield from _open_room_and_phone("frozen", presenter, guest)
    presenter.post("/room/unfreeze")
    for path in "/room?draw", *(f"/room/review?show={status}" for status in ("waiting", "shown", "hidden")):
        yield presenter.open_screen(path)

    presenter.post("/room/activity", kind="handwriting")
    yield from _visit_training_runs("handwriting", presenter, guest, 1)
    presenter.post("/room/activity", kind="own_classes", classes=["круг", "черта"])
    for name, digit in [("круг", 0), ("черта", 1)] * 4:
        presenter.send_drawing(DIGITS[digit], name)
    yield from _visit_training_runs("own_classes", presenter, guest, 2)
    yield presenter.open_screen("/train", selector="#train")


def _visit_training_runs(kind, presenter, guest, run_count):
    yield from _visit_actions(kind, presenter, guest)
    for _ in range(run_count):
        presenter.post_action("train")
        yield from _open_room_and_phone(f"{kind}, learning", presenter, guest)
        wait_until(lambda: 'id="poll"' not in presenter.get("/train/run"))
    yield from _open_room_and_phone(f"{kind}, trained", presenter, guest)


def visit_games(presenter, guest):
    presenter.post("/room/activity", kind="vote", question="Чай?", choices=["да", "нет"])
    guest.submit_vote("A")
    yield from _visit_actions("vote", presenter, guest, "count-hands", "reveal")
    presenter.post_action("mark", choice="A")
    yield from _visit_actions("vote, marked", presenter, guest)
    presenter.post("/room/activity", kind="class_vs_machine", samples="test-8")
    guest.submit_vote(5)
    yield from _visit_actions("class_vs_machine", presenter, guest, "reveal", "next")
    presenter.post("/room/activity", kind="fool_it")
    presenter.send_drawing(DIGITS[1], "7")
    yield from _visit_actions("fool_it", presenter, guest, "judge")
    guest.submit_vote(7)
    yield from _visit_actions("fool_it, judged", presenter, guest, "reveal", "next")
    presenter.post("/room/activity", kind="be_the_network")
    guest.post(f"/play/activity/{guest.get_activity_id()}/nudge", direction="up")
    yield from _visit_actions("be_the_network", presenter, guest, "at-laptop", "race")


def visit_lessons(presenter, guest):
    screen_options = {"sizes": (PROJECTOR, XGA_PROJECTOR), "no_scroll_sizes": (PROJECTOR, XGA_PROJECTOR)}
    yield presenter.open_screen("/lessons", no_scroll_sizes=())
    presenter.page.locator("[hx-post='/pairing/offer']").click()
    expect(presenter.page.locator("#pair-link")).to_be_attached()
    yield Screen("pairing", presenter.page, no_scroll_sizes=())
    for name, lesson in load_bundled_lessons().items():
        for path in f"/lessons/{name}", f"/lessons/{name}/worksheet":
            yield presenter.open_screen(path, no_scroll_sizes=())
        for path in f"/lessons/{name}/3?preview", f"/lessons/{name}/restart":
            yield presenter.open_screen(path, no_scroll_sizes=())
        start_lesson(presenter.page, presenter.url, name)
        for step in lesson.steps:
            path = f"/lessons/{name}/{step.number}"
            yield presenter.open_screen(path, **screen_options)
            if step.vote or step.number < 3:
                yield guest.open_screen("/play", sizes=(PHONE,))._replace(name=f"phone, {path}")
            if step.vote:
                presenter.post_action("answer")
                yield presenter.open_screen(path, **screen_options)._replace(name=f"{path}, answered")
        yield presenter.open_screen("/notes", no_scroll_sizes=())


def visit_kiosk(client):
    screen_options = {"sizes": (PROJECTOR, XGA_PROJECTOR), "no_scroll_sizes": (PROJECTOR, XGA_PROJECTOR)}
    yield client.open_screen("/", **screen_options)
    for button, expected_selector in [
        ("#step-draw", ".step-draw"),
        ("#pad-action", "#next:enabled"),
        ("#next", ".step-inside"),
        ("#next", ".step-label"),
        ("[data-go='label=3']", ".step-learn"),
        (".actions .primary", "[name=history][value*=own]"),
    ]:
        client.page.locator(button).click()
        expect(client.page.locator(expected_selector)).to_be_attached()
        yield Screen(f"kiosk, {expected_selector}", client.page, **screen_options)
