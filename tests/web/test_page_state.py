import pytest

from webapp.web.pages.bits.state import BitsState
from webapp.web.pages.data.state import DataState
from webapp.web.pages.draw.state import DrawState


@pytest.mark.parametrize(
    ("state_class", "query"),
    [
        (DrawState, {"model": "classic", "view": "why", "centre": "off", "pixel": "0", "off": "1.2,1.3"}),
        (BitsState, {"level": "0,0.5,1,1", "noise": "0.25", "hidden": "3", "step": "0", "open": "slide"}),
        (BitsState, {"bits": "0000", "table": ",".join(["0001"] * 14)}),
        (DataState, {"view": "mistakes", "label": "0", "page": "2", "guess": "on"}),
    ],
)
def test_query_round_trips(state_class, query):
    assert state_class.from_query(query).to_query() == query


def test_blank_and_unknown_fields_give_the_defaults():
    assert DrawState.from_query({"view": " ", "pixel": "", "lang": "de"}) == DrawState()


def test_transient_field_is_parsed_but_not_listed_or_serialized():
    state = DrawState.from_query({"gone": "pets"})
    assert (state.missing_model_name, state.to_query()) == ("pets", {})
    assert "gone" not in state.list_url_fields()
    assert "gone" in state.list_url_fields(include_transient=True)
