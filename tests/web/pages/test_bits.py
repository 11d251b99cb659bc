import pytest
from hypothesis import given
from hypothesis import strategies as st

from webapp.web.pages.bits.state import BitsState

FIELDS = BitsState.list_url_fields()
VALUES = ["", "0", "1", "3", "12", "-1", "0.5", "nan", "1110", "1.2", "2.13", "3.0", "0,1,0.3,1", "slide", "replay"]


@given(st.dictionaries(st.sampled_from(FIELDS), st.sampled_from(VALUES) | st.text(max_size=4), max_size=3))
def test_any_query_returns_the_page_or_an_error(client, fields):
    assert client.get("/bits", query_string=fields).status_code in (200, 400)


@pytest.mark.parametrize(
    ("query", "cause"),
    [("bits=12", "four bits, such as 1110"), ("level=0,1", "four levels are needed"), ("table=0000", "14 classes")],
)
def test_invalid_query_error_names_its_cause(client, query, cause):
    response = client.get(f"/bits?{query}")
    assert (response.status_code, cause in response.text) == (400, True)


def test_last_of_two_listed_panels_is_opened(client):
    assert "0 of 14" in client.get("/bits?bits=1110&step=0&open=patterns,replay").text
