import re

import numpy as np
import pytest

from tests.support.pages import extract_image, extract_match, extract_text
from tests.support.server import wait_until
from tests.training.sketch_datasets import build_sketch_dataset
from webapp.datasets.dataset import Dataset, to_inputs
from webapp.datasets.mnist import load_mnist
from webapp.models.evaluation import evaluate_on_mnist
from webapp.models.prediction import compute_verdicts
from webapp.models.store import load_bundled_model
from webapp.models.verdict_text import format_verdict
from webapp.training.options import build_config
from webapp.training.presets import PRESETS


def test_confusion_cell_lists_exactly_its_mistakes(client):
    expected = np.flatnonzero(
        (load_mnist("test").labels == 4) & (evaluate_on_mnist(load_bundled_model("classic")).predicted_labels == 9)
    )
    page = client.get("/data?view=mistakes&model=classic&label=4&answer=9")
    assert f"{len(expected)} labelled 4 but read as 9" in page.text
    assert re.findall(r'alt="test-(\d+)', page.text) == [str(row) for row in expected[:16]]


def test_empty_confusion_cell_opens_no_example(client):
    confusion = evaluate_on_mnist(load_bundled_model("classic")).confusion_matrix
    label, answer = np.argwhere(confusion == 0)[0]
    page = extract_text(client.get(f"/data?view=mistakes&model=classic&label={label}&answer={answer}"))
    assert "0 mistakes" in page and "Target" not in page


def test_raw_and_scaled_values_match_the_image(client):
    raw, scaled = (
        re.findall(r'shade-\d">([^<]+)', client.get(f"/data?digit=train-3&show={show}").text)
        for show in ("raw", "scaled")
    )
    assert list(map(int, raw)) == load_mnist("train").images[3].tolist()
    assert list(map(float, scaled)) == pytest.approx(to_inputs(load_mnist("train").images[3]), abs=0.0051)


def test_guessing_hides_the_label_until_revealed(client):
    row = evaluate_on_mnist(load_bundled_model("classic")).misclassified_rows[2]
    url = f"/data?view=mistakes&model=classic&guess=on&digit=test-{row}"
    hidden = client.get(url)
    assert not re.search(r", labelled|→|0\.99|winner", hidden.text)
    assert f"test-{row}, labelled {load_mnist('test').labels[row]}" in extract_text(
        client.get(f"{url}&reveal=test-{row}")
    )


def test_unrevealed_room_drawings_are_withheld(room_app, visitor):
    drawings = Dataset(load_mnist("test").images[:40], np.arange(40) % 2, ("cat", "dog"))
    run = room_app.extensions["glassnet"].runs.start(
        PRESETS["from-nothing"], drawings, group_id="today", is_paced=False
    )
    wait_until(lambda: not run.is_active)
    for fields in {}, {"digit": "train-3"}, {"view": "test"}, {"view": "mistakes"}:
        page = visitor("presenter").get("/data", query_string={"model": run.name, **fields})
        assert (page.status_code, "base64" in page.text) == (200, False)
    assert "40 drawings are hidden" in extract_text(visitor("presenter").get("/data", query_string={"model": run.name}))


def test_run_examples_are_visible_only_to_the_presenter(room_app, visitor):
    state = room_app.extensions["glassnet"]
    images = np.random.default_rng(0).integers(0, 256, (60, 784), np.uint8)
    drawings = Dataset(images, np.arange(60) % 3, ("<b>cat", "дом", "tree"), np.arange(60) // 6)
    run = state.runs.start(PRESETS["from-nothing"], drawings, is_paced=False)
    wait_until(lambda: not run.is_active)
    presenter = visitor("presenter")
    guest = visitor("guest")

    page = presenter.get("/data", query_string={"model": run.name, "label": 1})
    assert "20 examples" in extract_text(page) and "train-1, labelled дом" in extract_text(page)
    assert "<b>cat" not in page.text and "MNIST" not in page.text
    on_draw_page = presenter.get(extract_match(r'href="(/\?[^"]+)', page))
    np.testing.assert_array_equal(extract_image('id="seen-image"', on_draw_page).ravel(), images[1])
    mistakes = extract_text(presenter.get("/data", query_string={"model": run.name, "view": "mistakes"}))
    assert (
        f"{run.held_out_evaluation.accuracy:.0%} right" in mistakes
        and f"{len(run.held_out_evaluation.misclassified_rows)} mistakes" in mistakes
    )

    state.models.set_shared(run.name)
    page = guest.get("/data", query_string={"model": run.name, "digit": "train-1"})
    assert "only the presenter can see" in extract_text(page) and "base64" not in page.text
    state.models.save("kept", run.model)
    assert "examples are not here" in extract_text(presenter.get("/data?model=kept"))


def test_mistake_verdicts_match_the_draw_page(client):
    statuses = set()
    for row in evaluate_on_mnist(load_bundled_model("convnet")).misclassified_rows[:12]:
        status, verdict = re.search(
            r'class="answer (\w+)[^>]*>([^<]+)', client.get(f"/?sample=test-{row}").text
        ).groups()
        heading = extract_match(r"<h2>\s*(test-[^<]*)", client.get(f"/data?view=mistakes&digit=test-{row}"))
        assert (f"read as {verdict}" if status == "sure" else f"– {verdict}") in heading
        assert ("likeliest" in heading) == (status == "none")
        statuses.add(status)
    assert statuses == {"sure", "unsure", "none"}


def test_mistakes_view_counts_declined_examples(client):
    declined_count = round(evaluate_on_mnist(load_bundled_model("convnet")).compute_summary()["declined"] * 10_000)
    assert f"declines {declined_count} of 10,000" in extract_text(client.get("/data?view=mistakes"))


def test_small_model_counts_declined_examples_in_a_second_request(client):
    url = extract_match(r'declined" hx-get="([^"]+)', client.get("/data?view=mistakes&model=classic"))
    evaluation = evaluate_on_mnist(load_bundled_model("classic"))
    assert f"declines {evaluation.declined_mask.sum()} of 10,000" in extract_text(client.get(url))
    assert evaluation.verdicts[:500] == compute_verdicts(evaluation.model, evaluation.dataset.images[:500])


def test_guessing_ignores_the_selected_confusion_cell(client):
    url = "/data?view=mistakes&model=classic"
    guessing = client.get(f"{url}&guess=on&label=4&answer=9")
    assert guessing.text.count("aria-current") == client.get(f"{url}&guess=on").text.count("aria-current")
    assert f"{len(evaluate_on_mnist(load_bundled_model('classic')).misclassified_rows)} mistakes" in extract_text(
        guessing
    )
    assert "label=" not in extract_match(r'id="guess"[^>]*href="([^"]+)', client.get(f"{url}&label=4&answer=9"))


def test_retrained_model_shows_its_own_verdict_and_the_trial_models(client):
    # The held-out writer draws each class like the other, so the trial model is wrong where the kept one is right.
    shapes = build_sketch_dataset(("cross", "b", "p", "→"), 8)
    writers = np.where(shapes.labels >= 2, 1, shapes.writers % 2 * 2)
    dataset = Dataset(shapes.images, shapes.labels % 2, ("this", "that"), writers)
    run = client.application.extensions["glassnet"].runs.start(build_config({}, dataset), dataset, is_paced=False)
    wait_until(lambda: not run.is_active)
    row = run.held_out_evaluation.misclassified_rows[0]
    label = dataset.classes[run.held_out_evaluation.labels[row]]
    page = extract_text(client.get("/data", query_string={"model": run.name, "view": "mistakes"}))
    assert f"test-{row}, labelled {label}, read as {label}" in page
    assert (
        f"In the test, its answer was: {format_verdict(run.held_out_evaluation.verdicts[row], reads_digits=False)}"
        in page
    )


def test_links_keep_the_filters_and_always_name_the_tab(client):
    page = client.get("/data?label=3&show=raw&reveal=train-7&declined=1")
    assert extract_match(r'id="next"[^>]*href="([^"]+)', page) == "/data?view=train&label=3&page=2&show=raw"
