import json
import time
from contextlib import suppress
from http.client import HTTPConnection
from statistics import median
from subprocess import PIPE, STDOUT
from urllib.parse import urlencode

import numpy as np
import psutil

from tests.support.server import GLASSNET_COMMAND, REPOSITORY_ROOT
from webapp.datasets.synthetic.handwriting import generate_digit

MAX_MEMORY_BYTES = 3e9
TIMEOUT_SECONDS = 120
FORM = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data; boundary=edge"


def measure_seconds(function):
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def measure_median_ms(function, inputs):
    """Call `function` once for each of `inputs`, after one warm-up call."""
    function(inputs[0])
    return 1000 * median(measure_seconds(lambda each=each: function(each)) for each in inputs)


def print_result(label, figure):
    print(f"{label:<68}{figure}", flush=True)


class HttpClient:
    """One kept-alive connection, with as little client overhead as the standard library allows."""

    def __init__(self, port):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=60)

    def __call__(self, path, body=None, kind=FORM, expected_status=200):
        self.connection.request("GET" if body is None else "POST", path, body, {"Content-Type": kind} if body else {})
        response = self.connection.getresponse()
        content = response.read()
        assert response.status == expected_status, (path, response.status, content[:300])
        return content

    def upload(self, path, field, data, expected_status=200):
        return self(path, build_file_part(field, data), MULTIPART, expected_status)


def build_file_part(field, data):
    head = f'--edge\r\nContent-Disposition: form-data; name="{field}"; filename="file"\r\n\r\n'
    return head.encode() + data + b"\r\n--edge--\r\n"


def build_draw_form(strokes, **changes):
    """The draw page's form, encoded as the page sends it."""
    fields = dict.fromkeys(("sample", "picture", "pixel", "neuron", "off"), "") | {"centre": "on", "model": "convnet"}
    return urlencode(fields | {"strokes": json.dumps(strokes, separators=(",", ":"))} | changes, safe="[],").encode()


def generate_drawings(count, points=None):
    """Digits on the canvas's square, never the same twice; `points` resamples each stroke to that many in all."""
    rng, drawings = np.random.default_rng(), []
    for number in range(count):
        strokes = [stroke * 6 + 200 for stroke in generate_digit(number % 10, rng)]
        if points:
            strokes = [
                stroke[np.linspace(0, len(stroke) - 1, points // len(strokes)).astype(int)] for stroke in strokes
            ]
        drawings.append([stroke.round().astype(int).tolist() for stroke in strokes])
    return drawings


def run_command(*arguments):
    """Seconds, peak memory in MB, and what was printed."""
    start_time, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [*GLASSNET_COMMAND, *map(str, arguments)], cwd=REPOSITORY_ROOT, stdout=PIPE, stderr=STDOUT, text=True
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        if peak > MAX_MEMORY_BYTES or time.perf_counter() - start_time > TIMEOUT_SECONDS:
            process.kill()
        time.sleep(0.005)
    return time.perf_counter() - start_time, peak / 1e6, process.communicate()[0]
