import re

import pytest

from webapp.web.access.pairing import PAIRED_COOKIE, get_pairing
from webapp.web.rate_limits import RateLimit

# The blueprints that each role may use. Every other route must refuse it.
STRANGER_BLUEPRINTS = {"static", "joining"}
GUEST_BLUEPRINTS = STRANGER_BLUEPRINTS | {
    "draw",
    "bits",
    "data",
    "learn",
    "notebook_download",
    "glossary",
    "api",
    "play",
}


@pytest.fixture
def state(room_app):
    return room_app.extensions["glassnet"]


def expand_rule(rule):
    """Return a path for each value of the rule's `any` converter, with 1 for every other variable."""
    actions = re.search(r"<any\((.*?)\):\w+>", rule)
    choices = [rule.replace(actions[0], each.strip(" '\"")) for each in actions[1].split(",")] if actions else [rule]
    return [re.sub(r"<.*?>", "1", each) for each in choices]


def pair_phone(app):
    """Return the value of a paired phone's cookie."""
    with app.app_context():
        pairing = get_pairing()
    pairing.create_offer()
    token = pairing.claim_offer(pairing.offer.key)
    assert pairing.confirm_offer(pairing.get_code(token))
    return token


@pytest.mark.parametrize("role", ["stranger", "guest", "paired stranger", "paired guest", "presenter"])
def test_every_route_in_every_role(room_app, state, visitor, role):
    state.guest_requests = state.admissions = RateLimit(burst=9999, per_second=0)
    base_role = role.removeprefix("paired ")
    allowed = {"stranger": STRANGER_BLUEPRINTS, "guest": GUEST_BLUEPRINTS}.get(base_role)
    token = ""
    if role != base_role:
        allowed = allowed | {"lessons.notes"}
        token = pair_phone(room_app)
    for rule in room_app.url_map.iter_rules():
        blueprint = rule.endpoint.rpartition(".")[0] or rule.endpoint
        # These routes grant roles, and have their own tests.
        if blueprint == "joining" or rule.rule == "/pair/<key>":
            continue
        for method in rule.methods - {"OPTIONS", "HEAD"}:
            for path in expand_rule(rule.rule):
                client = visitor(base_role)
                client.set_cookie(PAIRED_COOKIE, token)
                response = client.open(path, method=method)
                refused = response.status_code in (401, 403) or response.location == "/join"
                assert refused == (allowed is not None and blueprint not in allowed), (method, path, response.status)
                assert response.status_code < 500
                assert state.room.keys.presenter_secret.encode() not in response.data


def test_wrong_token_and_guest_cookie_do_not_grant_presenter_role(visitor):
    guest = visitor("guest")
    assert guest.get("/presenter/wrông").status_code == 403
    guest.set_cookie("glassnet-presenter", guest.get_cookie("glassnet-guest").value)
    assert guest.get("/room").status_code == 403


def test_wrong_codes_are_rate_limited_without_blocking_join_link(state, visitor):
    state.wrong_guesses = RateLimit(burst=10, per_second=0)
    stranger = visitor("stranger")
    code = state.room.keys.get_keys().join_code
    assert visitor("stranger").post("/join", data={"code": f" {code.lower()} "}).location == "/play"
    statuses = [stranger.post("/join", data={"code": "AAAAAA"}, follow_redirects=True).status_code for _ in range(11)]
    assert statuses == [403] * 10 + [429]
    assert stranger.post("/join", data={"code": code}, follow_redirects=True).status_code == 429
    assert visitor("guest").get("/").status_code == 200


@pytest.mark.parametrize(("role", "guest_count"), [("guest", 1), ("presenter", 0)])
def test_member_is_redirected_from_any_join_link_without_new_guest(state, visitor, role, guest_count):
    client = visitor(role)
    old_keys = state.room.keys.get_keys()
    state.room.keys.replace_join_code()
    for path in "/join", f"/join/{old_keys.join_key}", f"/join/{state.room.keys.get_keys().join_key}":
        assert client.get(path).location == "/play"
    assert state.room.keys.count_guests() == guest_count
    assert "out of date" in visitor("stranger").get(f"/join/{old_keys.join_key}").text


def test_removed_guest_is_rejected_until_restored(state, visitor):
    phone = visitor("guest")
    keys = state.room.keys
    guest_id = keys.find_guest(phone.get_cookie("glassnet-guest").value).id
    keys.remove_guest(guest_id)
    for path in "/", "/play", "/join", f"/join/{keys.get_keys().join_key}":
        page = phone.get(path)
        assert page.status_code == 403 and "has removed this phone" in page.text
    assert phone.post("/play/send", headers={"HX-Request": "true"}).headers["HX-Refresh"] == "true"
    assert (keys.count_guests(), keys.list_removed_guests(), phone.get("/removed").headers.get("HX-Redirect")) == (
        0,
        [guest_id],
        None,
    )
    keys.restore_guest(guest_id)
    assert (keys.count_guests(), phone.get("/removed").headers["HX-Redirect"]) == (1, "/play")
    assert phone.get("/play").status_code == 200


def test_wipe_signs_out_every_other_browser(state, visitor, capsys):
    presenter, other, guest = visitor("presenter"), visitor("presenter"), visitor("guest")
    unused_token = state.room.keys.create_link_token()
    presenter.post("/room/wipe", data={"confirm": "yes"})
    assert presenter.get("/room").status_code == 200
    assert other.get("/room").location == guest.get("/").location == "/join"
    assert other.get(f"/presenter/{unused_token}").status_code == 403
    assert "Presenter:" not in capsys.readouterr().out
    presenter.post("/room/presenter-link")
    [new_link] = re.findall(r"Presenter: http://[^/]+(\S+)", capsys.readouterr().out)
    assert other.get(new_link, follow_redirects=True).request.path == "/room"
