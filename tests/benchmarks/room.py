"""The room's pages at a usual size and at ten times that, and teaching it six classes drawn by thirty people."""

import json
import re
import tempfile
import time

from tests.benchmarks.measurement import generate_drawings, measure_median_ms, measure_seconds, print_result
from tests.support.room import Presenter, extract_version
from tests.support.server import wait_until
from webapp import create_app
from webapp.room.activities.own_classes import PRESET

GUEST_COUNT = 30


def run(options):
    with tempfile.TemporaryDirectory() as directory:
        app = create_app(directory)
        state, presenter = app.extensions["glassnet"], Presenter(app.test_client())
        presenter.start_activity("digit_round")
        for size in 300, 3_000:
            _add_drawings(state.room, size - state.room.drawings.count(), "0123456789")
            _time_pages(presenter, size)
        presenter.start_activity("own_classes", classes=list("abcdef"))
        _add_drawings(state.room, GUEST_COUNT * 6, "abcdef")
        for preset in PRESET.choices:
            elapsed_seconds = measure_seconds(lambda preset=preset: _train_preset(state, presenter, preset))
            print_result(
                f"From Train to the score: {preset}, {GUEST_COUNT} people, 6 classes", f"{elapsed_seconds:.1f} s"
            )
        print_result(
            "The projector with both results", f"{measure_median_ms(lambda _: presenter.get_stage(), range(9)):.1f} ms"
        )
        print_result("Wipe", f"{1000 * measure_seconds(state.room.wipe):.0f} ms")
        state.close()


def _add_drawings(room, count, classes):
    drawings = [drawing for number, drawing in enumerate(generate_drawings(count * 2)) if number % 10 < len(classes)]
    for number, strokes in enumerate(drawings[:count]):
        person, label = divmod(number, len(classes))
        room.activities.current.add_drawing(
            1 + person % GUEST_COUNT, str(time.time_ns()), json.dumps(strokes), classes[label]
        )


def _time_pages(presenter, size):
    get = presenter.client.get
    print_result(f"{size} drawings: the wall, the first time", f"{1000 * measure_seconds(presenter.get_stage):.0f} ms")
    tile = re.search(r"/room/drawings/\d+/image", presenter.get_stage())[0]
    for label, path in [
        ("a phone's poll, nothing new", f"/play/poll?seen={extract_version(presenter.get_fragment())}"),
        ("the wall's poll, nothing new", f"/room/live?seen={extract_version(presenter.get_stage())}"),
        ("the wall after a change", "/room/live"),
        ("a tile", tile),
        ("a page of all drawings", "/room/review?show=shown"),
        ("the full export", "/room/drawings.jsonl"),
    ]:
        print_result(
            f"{size} drawings: {label}", f"{measure_median_ms(lambda each: get(each).data, [path] * 9):.1f} ms"
        )


def _train_preset(state, presenter, preset):
    presenter.post_action("train", preset=preset)
    wait_until(lambda: not state.runs.active)
    assert state.runs.latest.state == "finished"
