"""Each feature through Python, the API, the fragments and the command, on small and large inputs."""

import json
import tempfile
from pathlib import Path

from threadpoolctl import threadpool_limits

from tests.benchmarks.measurement import (
    HttpClient,
    build_draw_form,
    generate_drawings,
    measure_median_ms,
    measure_seconds,
    print_result,
    run_command,
)
from tests.support.drawings import DIGITS, encode_image, render_painting, render_photo
from tests.support.server import Server
from webapp import NeuralNetwork
from webapp.datasets.dataset import to_inputs
from webapp.datasets.files.csv_file import format_csv_lines
from webapp.datasets.files.reading import read_dataset
from webapp.datasets.mnist import load_mnist
from webapp.models.prediction import predict
from webapp.models.store import BUNDLED_MODELS, load_bundled_model
from webapp.preprocessing.pipeline import preprocess_picture, preprocess_strokes
from webapp.preprocessing.strokes import parse_strokes


def print_median_ms(label, function, inputs):
    print_result(label, f"{measure_median_ms(function, list(inputs)):.2f} ms")


def measure_python(drawings, pictures):
    images, network = load_mnist("test").images[:500], NeuralNetwork(784, 100, 10, 0.3)
    for name in BUNDLED_MODELS:
        print_median_ms(
            f"Python: one prediction by {name}",
            lambda pixels, name=name: predict(load_bundled_model(name), pixels),
            images,
        )
    print_median_ms("Python: NeuralNetwork.train", lambda inputs: network.train(inputs, [0.5] * 10), to_inputs(images))
    for size, inputs in drawings.items():
        print_median_ms(f"Python: {size} to 28x28", lambda strokes: preprocess_strokes(parse_strokes(strokes)), inputs)
    for size, inputs in pictures.items():
        print_median_ms(f"Python: {size} to 28x28", preprocess_picture, inputs)


def measure_http(http, drawings, pictures):
    print_result(
        "API: the first picture after starting",
        f"{1000 * measure_seconds(lambda: http.upload('/api/digits', 'image', pictures['12 MP JPEG'][0])):.0f} ms",
    )
    for size, inputs in drawings.items():
        bodies = [json.dumps({"strokes": strokes}).encode() for strokes in inputs]
        print_median_ms(f"API: {size}", lambda body: http("/api/digits", body, "application/json"), bodies)
    for size, inputs in pictures.items():
        print_median_ms(f"API: {size}", lambda data: http.upload("/api/digits", "image", data), inputs)
    print_median_ms("API: bits", http, [f"/api/bits/{number % 16:04b}" for number in range(200)])
    for model in BUNDLED_MODELS:
        for view in "closed", "way-in", "network", "why", "imagine":
            forms = [
                build_draw_form(strokes, model=model, view=view, neuron="1.5") for strokes in drawings["80 points"]
            ]
            print_median_ms(f"Fragment: {model}, {view}", lambda form: http("/prediction", form), forms[:100])
    print_median_ms("Fragment: bits", http, [f"/bits/prediction?bits={number % 16:04b}" for number in range(100)])
    print_median_ms(
        "Fragment: bits, retrained with 12 hidden",
        http,
        [f"/bits/prediction?hidden=12&seed={seed}" for seed in range(20)],
    )
    for path in "/data", "/data?view=mistakes&show=raw", "/train", "/room", "/glossary", "/notebook", "/?lang=de":
        first = 1000 * measure_seconds(lambda path=path: http(path))
        print_result(f"Page: {path}", f"{measure_median_ms(http, [path] * 20):.2f} ms ({first:.0f} ms the first time)")


def measure_commands(directory, pictures):
    (directory / "photo.jpg").write_bytes(pictures["12 MP JPEG"][0])
    text = "".join(format_csv_lines(load_mnist("train")))
    for name, copies in ("60,000", 1), ("600,000", 10):
        with (directory / f"{name}.csv").open("w") as file:
            file.writelines([text] * copies)
        print_result(
            f"Python: read {name} CSV rows",
            f"{measure_seconds(lambda name=name: read_dataset(directory / f'{name}.csv')):.2f} s",
        )
    for count in 100, 1_000:
        records = (
            {"label": "abcde"[number % 5], "strokes": each} for number, each in enumerate(generate_drawings(count))
        )
        (directory / f"{count}.jsonl").write_text("\n".join(map(json.dumps, records)))
    for arguments in [
        ("train", "--json", "--data", directory / "100.jsonl", "--out", directory / "own.npz"),
        ("train", "--json", "--data", directory / "1000.jsonl"),
        ("evaluate", "--model", directory / "own.npz", directory / "1000.jsonl"),
        ("predict", directory / "photo.jpg"),
        ("evaluate",),
        ("train", "--json"),
        ("train", "--json", "--data", directory / "60,000.csv"),
        ("train", "--json", "--data", directory / "600,000.csv"),
    ]:
        elapsed_seconds, memory, printed = run_command(*arguments, "--data-dir", directory)
        assert "glassnet:" not in printed, printed
        print_result(
            f"Command: {' '.join(Path(word).name for word in arguments)}", f"{elapsed_seconds:.2f} s, {memory:.0f} MB"
        )


def run(_):
    drawings = {"80 points": generate_drawings(300, 80), "20,000 points": generate_drawings(10, 20_000)}
    pictures = {
        "small PNG": [encode_image(render_painting(strokes, (200, 200))) for strokes in DIGITS.values()],
        "12 MP JPEG": [
            encode_image(render_photo(DIGITS[n], rules=9, size=(4000, 3000)), "JPEG", quality=92) for n in range(5)
        ],
    }
    with threadpool_limits(1), tempfile.TemporaryDirectory() as directory:
        measure_python(drawings, pictures)
        with Server(directory) as server:
            measure_http(HttpClient(server.port), drawings, pictures)
        measure_commands(Path(directory), pictures)
