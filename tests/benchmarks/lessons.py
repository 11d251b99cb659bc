"""How quickly each shipped lesson's steps open, and Next and the projector's poll answer, over HTTP."""

import tempfile
from functools import partial
from statistics import median

from tests.benchmarks.measurement import HttpClient, measure_seconds, print_result
from tests.support.server import Server
from webapp.lessons.bundled import load_bundled_lessons


def print_latencies(name, requests):
    times = {label: 1000 * measure_seconds(request) for label, request in requests}
    worst = max(times, key=times.get)
    print_result(name, f"{median(times.values()):.1f} ms, at worst {times[worst]:.0f} ms ({worst})")


def run(_):
    with tempfile.TemporaryDirectory() as directory, Server(directory) as server:
        http = HttpClient(server.port)
        for name, lesson in load_bundled_lessons().items():
            http("/player/end", b"end", expected_status=303)
            steps = [(f"step {each.number}", partial(http, f"/lessons/{name}/{each.number}")) for each in lesson.steps]
            print_latencies(f"{name}: open a step for the first time", steps)
            print_latencies(f"{name}: open it again", steps)
        http("/lessons/backprop/6")
        press = partial(http, "/notes/next", b"at=/lessons/backprop/6", expected_status=204)
        print_latencies("Next, on a line of code", [(f"line {line}", press) for line in range(1, 7)])
        for path in "/player/bar", "/notes":
            print_latencies(path, [(f"request {count}", partial(http, path)) for count in range(20)])
