"""Play each bundled lesson with Next alone, and verify each sentence's claim against its figure."""

import json
import random
import re
from functools import cache, partial

import numpy as np
import pytest

from tests.support.drawings import DIGITS
from tests.support.pages import extract_match, extract_text
from tests.support.server import wait_until
from webapp.datasets.mnist import load_mnist
from webapp.lessons.bundled import load_bundled_lessons
from webapp.models.store import load_bundled_model
from webapp.training.presets import PRESETS
from webapp.web.lesson_player import get_player
from webapp.web.pages.learn import view as learn_view
from webapp.web.pages.learn.state import LearnState
from webapp.web.rate_limits import RateLimit

SHAPES = {
    "♥": [[[50, 85], [15, 40], [25, 18], [50, 35], [75, 18], [85, 40], [50, 85]]],
    "★": [[[25, 85], [50, 10], [75, 85], [10, 38], [90, 38], [25, 85]]],
    "☂": [[[10, 50], [25, 22], [50, 12], [75, 22], [90, 50], [10, 50]], [[50, 50], [50, 88], [38, 88]]],
}
UPSTROKE = [[[22, 52], [58, 13], [58, 86]]]


@pytest.fixture(autouse=True)
def fast_training(monkeypatch):
    """Checkpoints and pacing do not affect the trained weights, and scoring checkpoints takes most of a run's time."""
    monkeypatch.setattr("webapp.training.live.trainer.SECONDS_PER_CHECKPOINT", 0)
    monkeypatch.setattr("webapp.training.live.trainer.MNIST_CHECKPOINT_COUNT", 1)
    monkeypatch.setattr("webapp.training.live.trainer.OWN_DATA_CHECKPOINT_COUNT", 1)


class LessonSession:
    """The clients of a presenter and some phones, and the projector's latest page."""

    def __init__(self, state, presenter, phones):
        self.state = state
        self.presenter = presenter
        self.phones = phones
        self.random = random.Random(0)

    def load_page(self):
        self.page = self.presenter.get("/lessons/taster/1?follow", follow_redirects=True)
        assert self.page.status_code == 200
        self.sentence = extract_match("<h1.*?>(.*?)</h1>", self.page)
        # Exclude the sentence, so that it cannot satisfy its own claim.
        self.text = extract_text(self.page).replace(self.sentence, "")
        self.path = self.page.request.path

    def press_next(self):
        assert self.presenter.post("/notes/next", data={"at": self.path}).status_code == 204
        self.load_page()

    @property
    def activity(self):
        return self.state.room.activities.current

    @property
    def verdict(self):
        return extract_match('id="verdict".*?>(.*?)</p>', self.page)

    def contains_text(self, *texts):
        return all(text in self.text for text in texts)

    def extract_number(self, pattern):
        return float(re.search(pattern, self.text)[1])

    def send_drawings(self, strokes, asked, repeat_count):
        for phone in self.phones * repeat_count:
            jittered = [[[value + self.random.uniform(-5, 5) for value in point] for point in line] for line in strokes]
            form = {"round": self.activity.id, "key": self.random.random(), "asked": asked}
            assert phone.post("/play/send", data=form | {"strokes": json.dumps(jittered)}).status_code == 200
        self.load_page()

    def finish_run(self):
        """Start the step's run unless a vote has, wait until it finishes, and return its final progress."""
        if self.contains_text("Press Next to let it learn"):
            self.press_next()
        wait_until(lambda: self.state.runs.latest and not self.state.runs.active)
        self.load_page()
        assert self.state.runs.latest.state == "finished"
        return self.state.runs.latest.history[-1]

    def run_lines(self, count):
        """Press Next `count` times within this step, and return the code of the highlighted lines."""
        path = self.path
        lines = []
        for _ in range(count):
            self.press_next()
            lines += re.findall(r'aria-current="step">(.*?)(?:<small|</code)', self.page.text)
        assert self.path == path
        return " ".join(re.sub("<[^>]+>", "", " ".join(lines)).split())

    def verify_vote(self, expected_choice):
        """Play the vote, whose figure and answer stay hidden until after its bars, and check its correct choice."""
        activity = self.activity
        path = self.path
        for phone in self.phones:
            phone.post(f"/play/activity/{activity.id}/vote", data={"question": 0, "choice": "A"})
        self.press_next()
        assert activity.phase == "revealed" and "figure-activity" in self.page.text and not self.contains_text("✓")
        self.press_next()
        return self.path == path and activity.options[activity.answer] == expected_choice


def verify_first_drawing_is_read(session):
    session.send_drawings(DIGITS[3], "", 1)
    return (
        "QR code for joining" in session.page.text
        and [tile.verdict.label for tile in session.activity.build_projector_view().tiles] == ["3"] * 3
    )


def verify_upstrokes_are_mostly_misread(session):
    session.send_drawings(UPSTROKE, "1", 4)
    return session.contains_text("mnist-only", "of 12 right") and session.extract_number(r"(\d+) of 12 right") < 6


def verify_fine_tuning_fixes_upstrokes(session):
    session.send_drawings(UPSTROKE, "1", 3)
    session.press_next()
    session.finish_run()
    return session.extract_number(r"(\d+)% Before") < 50 and session.extract_number(r"(\d+)% After") > 80


def verify_mnist_ones_lack_upstrokes(session):
    """A straight stroke at any slant has a small standard deviation along its minor principal axis."""
    ones = load_mnist("train").images[load_mnist("train").labels == 1].reshape(-1, 28, 28)
    widths = np.array([np.linalg.eigvalsh(np.cov(np.nonzero(one > 127)))[0] ** 0.5 for one in ones])
    return session.page.text.count("labelled 1") >= 56 and (widths < 1.6).mean() > 0.9


def verify_model_can_be_fooled(session):
    session.send_drawings(UPSTROKE, "4", 1)
    return session.activity.kind == "fool_it" and session.activity.build_projector_view().fooled_count == 3


def verify_each_phone_changes_a_weight(session):
    for phone in session.phones:
        phone.post(f"/play/activity/{session.activity.id}/nudge", data={"direction": "up"})
    return (
        len({move.weight_index for move in session.activity.moves}) == 3
        and session.activity.current_snapshot.error != session.activity.state.start.error
    )


def verify_neuron_arithmetic(session):
    products, bias, total, result = map(
        float, re.search(r"Products (\S+) \+ bias (\S+) = (\S+)\. .*? that ([\d.]+)\.", session.text).groups()
    )
    return products + bias == pytest.approx(total) and result == pytest.approx(1 / (1 + np.exp(-total)), abs=0.01)


def verify_shapes_are_learned(session):
    for name, strokes in SHAPES.items():
        session.send_drawings(strokes, name, 3)
    while session.activity.next_action:
        session.press_next()
        wait_until(lambda: not session.state.runs.active)
    return [run.held_out_evaluation.accuracy > 0.8 for run in session.activity.list_runs()] == [True, True]


def verify_error_fell_tenfold(session):
    first = float(re.search(r"Total error ([\d.]+) →", extract_text(session.presenter.get("/learn?line=12")))[1])
    return session.contains_text("After update 100") and session.extract_number(r"→ ([\d.]+)") < first / 10


def verify_weight_changes_correlate_with_digit(session):
    with session.presenter.application.test_request_context():
        change = learn_view.build_view(LearnState.from_query(get_player().current_step.figure.fields)).wih_change
    return session.contains_text("weight changes") and all(
        abs(np.corrcoef(row, load_mnist("train").images[0])[0, 1]) > 0.99 for row in change
    )


def get_weight_shapes(name):
    return [layer.weights.shape for layer in load_bundled_model(name).network.trainable_layers]


def is_model_selected(session, model):
    return f'<option value="{model}" selected>' in session.page.text


# The check of each claim, by the prefix of its sentence.
CLAIMS = {
    "Draw a digit, and": verify_first_drawing_is_read,
    "Who reads messy": lambda session: session.contains_text("The class says", "The machine says"),
    "It never sees your ink": lambda session: (
        session.contains_text("784 numbers", "0.01", "0.99") and session.verdict == "7"
    ),
    "What will it answer if we leave": lambda session: session.verify_vote("Something else"),
    "It no longer reads the 7": lambda session: session.contains_text("Not centred") and "7" not in session.verdict,
    "A neuron multiplies": verify_neuron_arithmetic,
    "Neurons pass": lambda session: (
        session.contains_text("100 neurons", "The strongest output wins") and session.verdict == "3"
    ),
    "Each of you holds a weight": verify_each_phone_changes_a_weight,
    "It learns from 60,000 labelled": lambda session: (
        len(load_mnist("train")) == 60_000 and session.page.text.count("labelled 7") >= 56
    ),
    "Nobody sets the weights": lambda session: (
        session.finish_run().examples_seen == 60_000 and session.finish_run().validation_accuracy > 0.9
    ),
    "What if it gets only 30": lambda session: session.verify_vote("It learns just those 30"),
    "It gets all 30 right": lambda session: (
        (session.finish_run().examples_seen, session.finish_run().training_accuracy) == (3000, 1)
        and session.finish_run().validation_accuracy < 0.7
    ),
    "This network learned only": lambda session: is_model_selected(session, "mnist-only") and session.verdict == "4",
    "Draw a 1 with a long": verify_upstrokes_are_mostly_misread,
    "Why does it have trouble": lambda session: session.verify_vote("It has seen few like them"),
    "Nearly all the 1s": verify_mnist_ones_lack_upstrokes,
    "Let us add our own 1s": verify_fine_tuning_fixes_upstrokes,
    "A network of the same size": lambda session: (
        is_model_selected(session, "classic")
        and session.verdict == "1"
        and get_weight_shapes("classic") == get_weight_shapes("mnist-only")
    ),
    "Now it is your turn to fool": verify_model_can_be_fooled,
    "It is right about 98": lambda session: round(session.extract_number(r"It reads ([\d.]+)%")) == 98,
    "Two matrices join": lambda session: (
        is_model_selected(session, "classic") and get_weight_shapes("classic") == [(784, 100), (100, 10)]
    ),
    "An example is 784": lambda session: (
        session.contains_text("labelled 5", "4 0.01 5 0.99 6 0.01") and session.text.count(" 0.01") == 9
    ),
    "That network was never taught": lambda session: session.verify_vote("One output fires strongly"),
    "One output fires above 0.9": lambda session: (
        session.extract_number(r"0000 was never taught.*? fires at (0\.\d+)") > 0.9
    ),
    "Forward:": lambda session: (
        re.findall("@|activation_function", session.run_lines(6)) == ["@", "activation_function"] * 2
    ),
    "A hidden neuron has no target": lambda session: session.verify_vote("The output errors, times its weights"),
    "Backward:": lambda session: session.run_lines(2).endswith("hidden_errors = self.who.T @ errors"),
    "Each weight changes by": lambda session: (
        "rate * errors * outputs * (1 - outputs) * hidden.T" in session.run_lines(4)
    ),
    "After 100 such updates": verify_error_fell_tenfold,
    "The rule moves a weight downhill": lambda session: session.contains_text(
        "downhill on its curve, to a lower error"
    ),
    "What will a learning rate ten": lambda session: session.verify_vote("Raise the error"),
    "The step overshoots": lambda session: session.contains_text("overshoot so far that the error gets worse"),
    "For the first layer": lambda session: session.contains_text("The book’s rule differs here"),
    "Can you bring the error down": lambda session: session.contains_text("Total error after 0 moves", "The rule"),
    "On a real digit": verify_weight_changes_correlate_with_digit,
    "After ten other digits": lambda session: session.contains_text(
        "forgetting your digit", "15 examples", "your 5 was 5, and is now 3"
    ),
    "How many new digits": lambda session: session.verify_vote("About 6 in 10"),
    "With 100 examples": lambda session: (
        session.finish_run().examples_seen == 100 and round(10 * session.finish_run().validation_accuracy) == 6
    ),
    "With all 60,000": lambda session: (
        session.finish_run().examples_seen == 60_000 and session.finish_run().validation_accuracy > 0.9
    ),
    "Nothing in the method": verify_shapes_are_learned,
    "Take the code home": lambda session: (
        session.contains_text("def train(") and session.phones[0].get("/notebook").status_code == 200
    ),
}


@pytest.mark.parametrize(("name", "minutes"), [("taster", 10), ("school", 45), ("backprop", 90)])
def test_every_claim_holds(room_app, visitor, name, minutes):
    state = room_app.extensions["glassnet"]
    lesson = load_bundled_lessons()[name]
    state.guest_requests = RateLimit(burst=9999, per_second=0)
    session = LessonSession(state, visitor("presenter"), [visitor("guest") for _ in range(3)])
    session.presenter.get(f"/lessons/{name}/1")
    session.load_page()
    assert lesson.minutes == minutes
    for step in lesson.steps:
        assert step.say and step.ask and step.expect and step.minutes
        assert session.path == f"/lessons/{name}/{step.number}"
        assert step.activity or step.sentence in extract_text(session.phones[0].get("/play"))
        for sentence in filter(None, [step.sentence, step.then]):
            [claim] = [claim for prefix, claim in CLAIMS.items() if sentence.startswith(prefix)]
            assert session.sentence == sentence and claim(session), sentence
        for _ in range(15):
            if session.path.endswith(f"/{step.number}"):
                wait_until(lambda: not state.runs.active)
                session.press_next()


@pytest.mark.parametrize("name", load_bundled_lessons())
def test_next_reaches_the_end_without_phones_or_drawings(app, client, monkeypatch, name):
    # test_every_claim_holds trains each step's own configuration. Here one short run stands in for all of them.
    runs = app.extensions["glassnet"].runs
    start_short_run = cache(partial(runs.start, PRESETS["notebook"], is_paced=False))
    monkeypatch.setattr(runs, "start", lambda *args, **kwargs: start_short_run())
    client.get(f"/lessons/{name}/1")
    visited_paths = set()
    for _ in range(100):
        page = client.get(f"/lessons/{name}/1?follow", follow_redirects=True)
        assert page.status_code == 200
        visited_paths.add(page.request.path)
        if "The end" in page.text:
            break
        wait_until(lambda: not runs.active)
        client.post("/notes/next")
    assert len(visited_paths) == len(load_bundled_lessons()[name].steps)
