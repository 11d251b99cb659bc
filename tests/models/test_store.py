import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.errors import InputError
from webapp.models.store import BUNDLED_MODELS, ModelStore, load_bundled_model


@pytest.fixture
def store(data_dir):
    store = ModelStore(data_dir)
    store.save("mine", load_bundled_model("classic"))
    return store


@pytest.mark.parametrize(
    "name",
    ["", "../up", "a/b", "a\\b", "CON", "nul.txt", "dot.", ".dot", "x" * 41, "Classic", "MINE", "quick #1", "a\nb"],
)
def test_unsafe_reserved_and_duplicate_names_are_rejected(store, data_dir, name):
    for operation in lambda: store.save(name, load_bundled_model("classic")), lambda: store.delete(name):
        with pytest.raises(InputError):
            operation()
    assert [path.name for path in data_dir.rglob("*.*")] == ["mine.npz"]


@pytest.mark.parametrize("name", ["Slow v2.1 (rate 0.5)", "Jo’s best", "தமிழ்", "two  spaces", "R&D 100%!", "猫 [1]"])
def test_valid_name_is_stored_unchanged(store, name):
    assert store.find_unused_name(name) == name
    store.save(name, load_bundled_model("classic"))
    assert name in store.list_saved()
    assert store.find_unused_name(name) == f"{name}-2"


def test_unused_name_can_always_be_saved(store):
    @given(st.text(max_size=50))
    def check_name(preferred_name):
        store.delete(store.save(store.find_unused_name(preferred_name), load_bundled_model("classic")).stem)
        assert store.list_saved() == ["mine"]

    check_name()


def test_sharing_survives_rename_and_restart_but_not_deletion(store, data_dir):
    store.set_shared("mine")
    store.rename("mine", "ours")
    assert ModelStore(data_dir).list_shared() == ["ours"]
    store.delete("ours")
    store.save("ours", load_bundled_model("classic"))
    assert store.list_shared() == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such files")
def test_invalid_files_are_skipped_with_reason(store, client):
    (store.directory / "gone.npz").symlink_to("nowhere")
    (store.directory / os.fsdecode(b"caf\xe9.npz")).write_bytes(b"")
    assert store.list_names() == [*BUNDLED_MODELS, "mine"]
    page = client.get("/train").text
    assert "gone" in page
    assert "name is not UTF-8" in page
    assert client.get("/").status_code == 200


@pytest.mark.parametrize("content", ["", "{", "{}", "[]", "null", '{"version": 1, "models": 5}'])
def test_damaged_shared_list_is_treated_as_empty(store, data_dir, content):
    (data_dir / "shared.json").write_text(content)
    reopened = ModelStore(data_dir)
    assert reopened.list_shared() == []
    reopened.set_shared("mine")
    assert ModelStore(data_dir).list_shared() == ["mine"]
