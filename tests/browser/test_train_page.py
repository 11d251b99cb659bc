import json

import numpy as np
from playwright.sync_api import expect

from tests.support.browsers import click_button, draw_strokes
from tests.support.drawings import DIGITS
from tests.support.server import Server


def test_run_is_stepped_finished_saved_and_reloaded(open_page, data_dir, tmp_path):
    with Server(data_dir) as server:
        page = open_page(f"{server.url}/train?preset=rate-too-high&pace=full")
        click_button(page, "Start")
        expect(page.get_by_role("status")).to_contain_text("diverged")
        page.get_by_label("Watching pace").check()
        page.get_by_label("Preset").select_option("quick")
        expect(page.get_by_label("Learning rate")).to_have_value("1.6")
        page.get_by_label("Seed").fill("5")
        page.get_by_role("button", name="Start paused").dblclick()
        expect(page).to_have_url(f"{server.url}/train?preset=quick&seed=5")
        click_button(page, "Step one example")
        expect(page.get_by_role("heading", name="Example 1")).to_be_visible()

        draw_page = open_page(server.url)
        draw_strokes(draw_page, DIGITS[2])
        expect(draw_page.get_by_role("status")).to_have_text("2")
        page.reload()
        page.get_by_label("Full speed").check()
        expect(page).to_have_url(f"{server.url}/train?preset=quick&seed=5&pace=full")
        click_button(page, "Resume")
        expect(page.locator("#test-score")).to_contain_text("97.")
        expect(page.locator(".chart .validation-line")).to_have_count(2)
        expect(page.locator("#poll")).to_have_count(0)

        page.get_by_label("Name for this model").fill("ours")
        page.get_by_role("button", name="Save", exact=True).dblclick()
        expect(page.locator("#saved")).to_have_text("Saved as ours.")
        expect(page.locator("#run-list li")).to_have_count(2)
        expect(page.locator("#notice")).to_be_empty()
        page.get_by_label("New name for ours").fill("Tuesday")
        click_button(page, "Rename")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download Tuesday").click()
        download.value.save_as(tmp_path / download.value.suggested_filename)
        page.once("dialog", lambda dialog: dialog.accept())
        click_button(page, "Delete Tuesday")
        expect(page.get_by_role("link", name="Download Tuesday")).to_have_count(0)
        for name in "Tuesday", "Tuesday-2":
            page.get_by_label("Load a model file").set_input_files(tmp_path / "Tuesday.npz")
            expect(page.get_by_role("link", name=f"Draw against {name}", exact=True)).to_be_visible()

        page.get_by_role("link", name="Draw against it").click()
        expect(page.get_by_label("Model")).to_have_value("quick, seed 5 #2")
        draw_strokes(page, DIGITS[3])
        expect(page.get_by_role("status")).to_have_text("3")


def test_custom_classes_train_from_uploaded_file(open_page, data_dir, tmp_path):
    rng = np.random.default_rng(0)
    shapes = {"<ring>": DIGITS[0], "棒": DIGITS[1]}
    lines = [
        json.dumps(
            {"label": label, "strokes": [(stroke + rng.normal(0, 8, np.shape(stroke))).tolist() for stroke in strokes]}
        )
        for label, strokes in shapes.items()
        for _ in range(8)
    ]
    (tmp_path / "one.jsonl").write_text("\n".join(lines[:8]))
    (tmp_path / "shapes.jsonl").write_text("\n".join(lines))
    with Server(data_dir) as server:
        page = open_page(f"{server.url}/train")
        page.locator("#own-file").set_input_files(tmp_path / "one.jsonl")
        expect(page.locator("#notice")).to_contain_text("two")
        page.locator("#own-file").set_input_files(tmp_path / "shapes.jsonl")
        expect(page.locator(".dataset-upload")).to_contain_text("16 examples: <ring>, 棒")
        page.get_by_label("Preset").select_option("from-nothing")
        expect(page.get_by_label("Hidden neurons")).to_have_value("2")
        page.reload()
        page.get_by_label("Full speed").check()
        click_button(page, "Start")
        expect(page.locator("#test-score")).to_have_text("100.0%")
        page.get_by_role("link", name="Draw against it").click()
        draw_strokes(page, DIGITS[0])
        expect(page.get_by_role("status").first).to_have_text("<ring>")


def test_covered_upload_is_revealed_and_deleted_run_disappears(open_page, data_dir, tmp_path):
    rng = np.random.default_rng(0)
    with (tmp_path / "export.jsonl").open("w") as file:
        for label, strokes in [("Heißluftballon", DIGITS[0]), ("walking stick", DIGITS[1])] * 24:
            jittered_strokes = [(stroke + rng.normal(0, 8, np.shape(stroke))).tolist() for stroke in strokes]
            print(json.dumps({"label": label, "covered": True, "strokes": jittered_strokes}), file=file)
    with Server(data_dir) as server:
        page = open_page(f"{server.url}/train")
        page.locator("#own-file").set_input_files(tmp_path / "export.jsonl")
        page.get_by_label("Preset").select_option("from-nothing")
        expect(page.get_by_label("Hidden neurons")).to_have_value("2")
        page.get_by_label("Full speed").check()
        click_button(page, "Start")
        expect(page.locator("#test-score")).to_be_visible()
        expect(page.locator("#run img")).to_have_count(0)
        click_button(page, "Reveal 48 drawings")
        expect(page.locator("#run img")).to_have_count(13)
        assert page.locator(".samples li").evaluate_all("all => all.every(li => li.scrollWidth <= li.clientWidth)")

        page.once("dialog", lambda dialog: dialog.accept())
        click_button(page, "Delete all runs")
        expect(page.locator("#run h2").first).to_have_text("It learns")
