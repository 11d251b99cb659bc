"""Each stated limit, just under and far over, with time and memory capped."""

import gzip
import io
import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import psutil

from tests.benchmarks.measurement import HttpClient, measure_seconds, print_result, run_command
from tests.support.drawings import DIGITS, build_png_with_size, encode_image, render_painting
from tests.support.server import Server


def build_random_stroke(point_count):
    return json.dumps({"strokes": [np.random.default_rng(0).integers(0, 999, (point_count, 2)).tolist()]}).encode()


def build_zip(files, chunks):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in files:
            with archive.open(name, "w", force_zip64=True) as file:
                file.writelines(chunks)
    return buffer.getvalue()


def run(_):
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        with Server(directory) as server:
            for point_count, status in (20_000, 200), (150_000, 400), (2_000_000, 413):
                body, http = build_random_stroke(point_count), HttpClient(server.port)
                elapsed_seconds = measure_seconds(lambda: http("/api/digits", body, "application/json", status))  # noqa: B023
                memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
                print_result(f"{point_count:,} points", f"{elapsed_seconds:.2f} s, {memory:.0f} MB: HTTP {status}")

        row = b"1" + b",0" * 784 + b"\n"
        files = {
            "24.9 MB.bmp": ("predict", encode_image(render_painting(DIGITS[5], (2880, 2880)), "BMP")),
            "300 MB.png": ("predict", bytes(300_000_000)),
            "100 MP.png": ("predict", encode_image(render_painting(DIGITS[5], (10_000, 10_000)), compress_level=1)),
            "10,000 MP.png": ("predict", build_png_with_size(100_000, 100_000)),
            "1,000,000 rows.csv.gz": ("evaluate --model classic", gzip.compress(row * 1000) * 1000),
            "50,000,000 rows.csv.gz": ("evaluate --model classic", gzip.compress(row * 1000) * 50_000),
            "a 2 GB line.csv.gz": ("evaluate", gzip.compress(b"1," * 10**6) * 1000),
            "2.1 GB unpacked.zip": ("evaluate", build_zip(["rows.csv"], [row * 1000] * 1340)),
            "200,001 files.zip": ("evaluate", build_zip((f"1/{number}.png" for number in range(200_001)), [b"x"])),
            "300 MB.npz": ("evaluate --model", bytes(300_000_000)),
        }
        for file, (arguments, data) in files.items():
            (directory / file).write_bytes(data)
            elapsed_seconds, memory, printed = run_command(*arguments.split(), directory / file)
            print_result(
                file,
                f"{elapsed_seconds:.2f} s, {memory:.0f} MB: {printed.splitlines()[-1].rpartition(file + ': ')[2][:60]}",
            )
            (directory / file).unlink()
