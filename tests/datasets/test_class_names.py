import pytest

from webapp.datasets.class_names import validate_class_names
from webapp.errors import InputError


def test_names_are_normalized_and_keep_their_script():
    texts = ["  hot \t dog ", "cafe\u0301", "\u202eहिन्दी", "👩\u200d🚀", "A", "a"]
    assert validate_class_names(texts) == ("hot dog", "café", "हिन्दी", "👩\u200d🚀", "A", "a")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["cat", "Cat "], "twice"),
        (["é", "e\u0301"], "twice"),
        (["\u200b "], "needs a name"),
        (["x" * 41], "at most 40"),
        (["a\0b"], "cannot be read"),
        (["\ud800"], "cannot be read"),
    ],
)
def test_invalid_name_error_names_cause(names, cause):
    with pytest.raises(InputError, match=cause):
        validate_class_names(names)
