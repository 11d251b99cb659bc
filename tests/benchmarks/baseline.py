"""Glassnet beside a Gradio sketchpad."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

import psutil

from tests.benchmarks.measurement import HttpClient, generate_drawings, measure_median_ms, measure_seconds, print_result
from tests.support.drawings import render_painting, transform_strokes
from tests.support.server import GLASSNET_COMMAND, REPOSITORY_ROOT, find_free_port

GRADIO_COMMAND = [sys.executable, "-m", "tests.benchmarks.gradio_sketchpad"]


@contextmanager
def start_server(command):
    """The port, the seconds until the first page, and the process."""
    port, start_time = find_free_port(), time.perf_counter()
    process = psutil.Popen([*command, str(port)], cwd=REPOSITORY_ROOT, stdout=subprocess.DEVNULL)
    try:
        while time.perf_counter() - start_time < 60:
            with suppress(ConnectionError):
                HttpClient(port)("/")
                break
            time.sleep(0.005)
        yield port, time.perf_counter() - start_time, process
    finally:
        process.kill()
        process.wait()


def measure_startup_seconds(command):
    times = []
    for _ in range(5):
        with start_server(command) as (_, elapsed_seconds, _):
            times.append(elapsed_seconds)
    return median(times)


def measure_resident_megabytes(process):
    return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6


def run(_):
    os.environ.update(GRADIO_ANALYTICS_ENABLED="False", HF_HUB_DISABLE_TELEMETRY="1")
    from gradio_client import Client, handle_file

    drawings = generate_drawings(1000, 80)
    with tempfile.TemporaryDirectory() as directory:
        glassnet = [*GLASSNET_COMMAND, "--no-browser", "--data-dir", directory, "--port"]
        startup_seconds = measure_startup_seconds(glassnet), measure_startup_seconds(GRADIO_COMMAND)
        with start_server(glassnet) as (port, _, process):
            http = HttpClient(port)
            icon = re.search(r"/static/\w+/icon.svg", http("/").decode())[0]
            bodies = [json.dumps({"strokes": strokes}).encode() for strokes in drawings]
            pairs = [
                (
                    measure_seconds(lambda body=body: http("/api/digits", body, "application/json")),
                    measure_seconds(lambda: http(icon)),
                )
                for body in bodies
            ]
            latency, static = (1000 * median(times) for times in zip(*pairs, strict=True))
            memory = measure_resident_megabytes(process)
        with start_server(GRADIO_COMMAND) as (port, _, process):
            client, sketches = Client(f"http://127.0.0.1:{port}", verbose=False), []
            for number, strokes in enumerate(drawings[:60]):
                render_painting(transform_strokes(strokes, 0.1), (280, 280)).save(
                    path := Path(directory, f"{number}.png")
                )
                sketches.append({"background": None, "layers": [], "composite": handle_file(path)})
            gradio_latency = measure_median_ms(lambda sketch: client.predict(sketch, api_name="/classify"), sketches)
            gradio_memory = measure_resident_megabytes(process)
            client.close()
    for label, unit, glassnet_value, gradio_value in [
        ("Drawing to answer", "ms", latency, gradio_latency),
        ("Command to first page", "s", *startup_seconds),
        ("Memory once serving", "MB", memory, gradio_memory),
    ]:
        print_result(
            label,
            f"Glassnet {glassnet_value:.3g} {unit}, Gradio {gradio_value:.3g} {unit}: "
            f"{gradio_value / glassnet_value:.1f}x",
        )
    print_result("A small static file", f"{static:.2f} ms; a drawing costs {latency / static:.1f}x")
