import pytest

from webapp import create_app
from webapp.errors import InputError
from webapp.web.rate_limits import RateLimit


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1", 200),
        ("[::1]:8000", 200),
        ("evil.test", 400),
        ("localhost.evil.test", 400),
        ("[", 400),
    ],
)
def test_unknown_host_header_is_rejected(client, host, status):
    assert client.get("/bits", environ_overrides={"HTTP_HOST": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost"}, 200),
        ({"Origin": "http://evil.test"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_cross_origin_post_is_rejected(client, headers, status):
    assert client.post("/api/digits", json={"strokes": []}, headers=headers).status_code == status


def test_content_security_policy_and_cache_headers(app, client):
    page = client.get("/")
    script = client.get(f"{app.static_url_path}/js/connection.js")
    policy = page.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self'") and "unsafe" not in policy
    assert (page.cache_control.no_store, script.cache_control.max_age) == (True, 365 * 24 * 3600)


def test_public_url_enables_roles_and_is_allowed_origin(data_dir):
    app = create_app(data_dir, public_url="https://Tunnel.test/")
    client = app.test_client()
    code = app.extensions["glassnet"].room.keys.get_keys().join_code
    assert client.get("/api/bits/1110").status_code == 401
    joined = client.post("/join", data={"code": code}, headers={"Host": "tunnel.test", "Origin": "https://tunnel.test"})
    assert joined.status_code == 303
    assert "Secure" in joined.headers["Set-Cookie"]
    with pytest.raises(InputError, match="--public-url"):
        create_app(data_dir, public_url="tunnel.test")


def test_rate_limit_refills_one_bucket_per_key():
    now = [0]
    limit = RateLimit(burst=3, per_second=1, clock=lambda: now[0])
    assert [limit.try_acquire("one") for _ in range(4)] == [True, True, True, False]
    assert limit.try_acquire("other")
    now[0] = 2
    assert [limit.try_acquire("one") for _ in range(3)] == [True, True, False]


def test_rate_limit_applies_to_one_guest_only(room_app, visitor):
    room_app.extensions["glassnet"].guest_requests = RateLimit(burst=60, per_second=0)
    limited_guest, other_guest, presenter = visitor("guest"), visitor("guest"), visitor("presenter")
    assert [limited_guest.get("/api/bits/1110").status_code for _ in range(70)] == [200] * 60 + [429] * 10
    assert other_guest.get("/api/bits/1110").status_code == 200
    assert {presenter.get("/api/bits/1110").status_code for _ in range(70)} == {200}


@pytest.mark.parametrize("body", [{"content_type": "multipart/form-data"}, {"data": " " * 500_000}])
def test_large_requests_cost_more_tokens(room_app, visitor, body):
    room_app.extensions["glassnet"].guest_requests = RateLimit(burst=60, per_second=0)
    guest = visitor("guest")
    assert [guest.post("/api/digits", **body).status_code for _ in range(4)] == [400, 400, 400, 429]
