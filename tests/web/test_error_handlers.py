import pytest


@pytest.mark.parametrize("host", ["local..host", "local host", ""])
def test_malformed_host_header_is_a_client_error(client, host):
    assert client.get("/bits", environ_overrides={"HTTP_HOST": host}).status_code in (400, 403)
