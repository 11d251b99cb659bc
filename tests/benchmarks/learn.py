"""How quickly the learn page answers a step, over HTTP. The targets are 30 ms (small network) and 100 ms (digit)."""

import json
import tempfile
from statistics import median
from urllib.parse import urlencode

from tests.benchmarks.measurement import HttpClient, generate_drawings, measure_seconds, print_result
from tests.support.server import Server

LINES = range(13)


def generate_queries():
    """No address comes twice, so only the work that a real visitor's steps share is cached."""
    digits = [{"view": "digit", "strokes": json.dumps(each), "label": n} for n, each in enumerate(generate_drawings(5))]
    yield "Small network: a line", [{"seed": seed, "line": line} for seed in range(5) for line in LINES]
    yield "Small network: open a number", [{"line": 11, "open": f"wih.{index}"} for index in range(9)]
    yield "Small network: a line of update 500", [{"update": 500, "line": line} for line in LINES]
    yield "Drag a weight", [{"view": "rule", "value": tenths / 10} for tenths in range(40)]
    yield "A move in the race", [{"view": "race", "value": 1, "moves": moves} for moves in range(40)]
    yield "Digit: a line", [digit | {"line": line} for digit in digits for line in LINES]
    yield "Digit: open a sum of 784", [digit | {"line": 3, "open": "hidden_sums.7"} for digit in digits]
    for entry in "own", "1", "10", "100":
        histories = [".".join(["own"] + [entry] * times) for times in range(1, 10)]
        yield f"Digit: learn {entry} more", [digits[0] | {"line": 12, "history": history} for history in histories]
    yield "Digit: a new link to 1,000 examples", [digit | {"line": 12, "history": "999.own"} for digit in digits]


def run(_):
    with tempfile.TemporaryDirectory() as directory, Server(directory) as server:
        http = HttpClient(server.port)
        for query in "", "view=digit", "view=digit&line=12", "view=rule", "view=race":
            print_result(
                f"First visit to /learn?{query}",
                f"{1000 * measure_seconds(lambda q=query: http(f'/learn?{q}')):.0f} ms",
            )
        for name, queries in generate_queries():
            times = [
                measure_seconds(lambda fields=fields: http(f"/learn/figure?{urlencode(fields)}")) for fields in queries
            ]
            print_result(name, f"{1000 * median(times):.1f} ms, at worst {1000 * max(times):.0f} ms")
