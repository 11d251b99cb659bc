from hypothesis import given, settings
from hypothesis import strategies as st

from webapp.web.pages.bits.state import BitsState
from webapp.web.pages.data.state import DataState
from webapp.web.pages.draw.state import DrawState
from webapp.web.pages.learn.state import LearnState
from webapp.web.pages.train.state import TrainState

STATE_CLASSES = {"/": DrawState, "/bits": BitsState, "/data": DataState, "/learn": LearnState, "/train": TrainState}
NUMBERS = ["", "0", "1", "3", "-1", "0.5", "1.2", "2.9", "5.10", "1.2,1.3", "1e999", "nan", "²", "9" * 5000, "1110"]
WORDS = ["classic", "head-start", "test-9999", "train-60000", "why", "way-in", "mistakes", "off", "digit", "rule", "de"]
SAMPLE_VALUES = [
    *NUMBERS,
    *WORDS,
    "example",
    "network",
    "imagine",
    "closed",
    "raw",
    "on",
    "<script>x",
    "slide,replay",
    "0,1,.5,1",
    "[[[1,2]]]",
    ",AAAA",
]


@settings(max_examples=3 * settings().max_examples)
@given(st.data(), st.sampled_from(list(STATE_CLASSES)))
def test_any_url_returns_a_page_or_an_error_and_escapes_markup(client, data, path):
    values = st.sampled_from(SAMPLE_VALUES) | st.text(max_size=6)
    names = [*STATE_CLASSES[path].list_url_fields(include_transient=True), "lang"]
    fields = data.draw(st.dictionaries(st.sampled_from(names), values, max_size=3))
    response = client.get(path, query_string=fields)
    assert response.status_code in (200, 400)
    assert "<script>x" not in response.text
