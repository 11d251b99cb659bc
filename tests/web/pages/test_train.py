import io
import json

from tests.support.drawings import DIGITS
from tests.support.room import strip_tags
from tests.support.server import wait_until
from webapp import create_app
from webapp.training.options import PRESET, SETTINGS
from webapp.web.pages.train.state import TrainState


def test_state_has_url_field_for_every_training_option():
    assert set(TrainState.list_url_fields()) == {"pace", "data", *(option.name for option in (PRESET, *SETTINGS))}


def test_form_url_has_only_changed_settings_and_restores_them(client):
    form = {"preset": "notebook", "hidden": "100", "rate": "0.25", "seed": "0", "pace": "full"}
    url = client.post("/train/pace", data=form).headers["HX-Replace-Url"]
    assert url == "/train?preset=notebook&rate=0.25&pace=full"
    page = client.get(url).text
    assert ('value="0.25"' in page, 'value="full" checked' in page) == (True, True)


def test_concurrent_run_is_rejected_and_runs_persist_across_restart(client, data_dir):
    for _ in range(2):
        assert client.post("/train/start", data={"preset": "notebook", "paused": "yes"}).status_code == 200
    response = client.post("/train/start", data={"preset": "quick"})
    assert (response.status_code, "notebook #1 is still learning" in response.text) == (400, True)
    client.post("/train/pace", data={"pace": "full"})
    client.post("/train/resume")
    wait_until(lambda: "Finished" in client.get("/train/run").text)
    client.post("/train/start", data={"preset": "too-few-examples", "pace": "full"})
    wait_until(lambda: "overfitting" in client.get("/train/run").text)

    restarted_client = create_app(data_dir).test_client()
    assert (
        "Saved as first" in restarted_client.post("/models/save", data={"model": "notebook #1", "name": "first"}).text
    )
    restarted_client.post("/models/delete", data={"model": ["notebook #1", "too-few-examples #2"]})
    page = restarted_client.get("/train").text
    assert ("Download first" in page, "notebook #1" in page) == (True, False)


def test_downloaded_model_uploads_under_same_name(client):
    name = "Zoë’s v0.9 (rate 2.5)"
    client.post("/models/save", data={"model": "classic", "name": name})
    download = client.get("/models/download", query_string={"model": name})
    client.post("/models/delete", data={"model": name})
    assert (
        f"Loaded as {name}."
        in client.post("/models/load", data={"file": (io.BytesIO(download.data), f"{name}.npz")}).text
    )


def test_invalid_upload_error_names_file_and_cause(client):
    response = client.post("/train/data", data={"file": (io.BytesIO(b'{"label": "cat"}'), "../pets.jsonl")})
    assert (response.status_code, "pets.jsonl" in response.text, "strokes" in response.text) == (400, True, True)
    assert "Choose it again" in client.get("/train?data=gone").text


def test_expired_upload_key_prompts_for_new_upload(client):
    page = client.get("/train?preset=head-start&data=forgotten")
    assert (page.status_code, "Choose it again" in page.text, 'id="own-file"' in page.text) == (200, True, True)
    assert client.post("/train/start", data={"data": "forgotten"}).status_code == 400


def build_upload(name, strokes_by_label, count):
    lines = [json.dumps({"label": label, "strokes": strokes}) for label, strokes in strokes_by_label.items()] * count
    return io.BytesIO("\n".join(lines).encode()), name


def test_multi_file_upload_lists_its_classes_and_notes(client):
    files = [build_upload("a.jsonl", {"3": DIGITS[3], "": DIGITS[1]}, 4), build_upload("b.jsonl", {"7": DIGITS[7]}, 4)]
    page = strip_tags(client.get(client.post("/train/data", data={"file": files}).headers["HX-Redirect"]).text)
    assert "a.jsonl + 1 Back to MNIST 8 examples: 3, 7 " in page
    assert "label" in page.partition("8 examples")[2].partition("Choose another file")[0]


def test_duplicate_file_names_in_upload_are_rejected(client):
    files = [build_upload("same.jsonl", {label: DIGITS[3]}, 4) for label in ("ring", "cross")]
    assert "Two of the files are called same.jsonl" in client.post("/train/data", data={"file": files}).text
