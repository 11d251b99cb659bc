import json

import pytest

from tests.support.drawings import DIGITS, transform_strokes
from tests.support.pages import extract_match, extract_text


def test_look_inside_links_by_id_for_the_presenter_until_the_wipe(presenter, phone):
    phone.send_drawing(transform_strokes(DIGITS[4], 7))
    link = presenter.client.get("/room/drawings/1/inside").location
    assert link == "/?model=convnet&sample=drawing-1"
    page = presenter.client.get(link)
    assert extract_match(r'role="status"[^>]*>([^<]*)', page) == "4"
    assert json.dumps(transform_strokes(DIGITS[4], 7)[0][0]) not in page.text and 'name="strokes" value=""' in page.text

    for response in phone.client.get(link), phone.client.post("/prediction", data={"sample": "drawing-1"}):
        assert (response.status_code, "Only the presenter can open" in extract_text(response)) == (403, True)
    presenter.post("wipe", confirm="yes")
    presenter.send_drawing(DIGITS[2])
    page = presenter.client.get(link)
    assert (page.status_code, "may have been wiped" in extract_text(page)) == (400, True)


def test_link_to_example_of_a_missing_run_gives_a_message(presenter, phone):
    assert "its run has been deleted" in extract_text(presenter.client.get("/?sample=run-9-test-0"))
    assert phone.client.get("/?sample=run-9-test-0").status_code == 403


@pytest.mark.parametrize("fields", [{}, {"change_code": "yes"}])
def test_removal_can_change_the_join_code_in_the_same_request(room, presenter, join, visitor, fields):
    removed, other = join(), join()
    removed.send_drawing(DIGITS[1])
    old_link = f"/join/{room.keys.get_keys().join_key}"
    assert 'name="change_code" value="yes" checked' in presenter.client.get("/room/drawings/1").text
    presenter.post("guests/1/remove", **fields)
    without_cookies = visitor("stranger")
    without_cookies.get(old_link)
    assert (without_cookies.get("/play").status_code == 200) == (not fields)
    assert other.client.get("/play").status_code == 200
