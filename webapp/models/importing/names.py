"""What the name of an array or file says about its role in a network."""

import re
from pathlib import PurePosixPath

_START = "(?<![a-z])"
_END = "(?![a-z])"
_WIH = re.compile(rf"wih|input_?(to_?|2)?hidden|{_START}(w_?)?i_?2?h{_END}")
_WHO = re.compile(rf"who(?!le|se)|hidden_?(to_?|2)?out(put)?|{_START}(w_?)?h_?2?o{_END}")
_BIAS = re.compile(rf"bias|intercept|{_START}b_?(ih|ho|h|o|hidden|out|output|\d)?{_END}")
_OUTPUT_LAYER = re.compile(rf"out|o{_END}|2")
_ROLE_WORDS = re.compile(
    rf"{_START}(w|b|l|fc|weights?|bias(es)?|layer|theta|syn)_?[012](?!\d)|{_WIH.pattern}|{_WHO.pattern}|whh"
    rf"|weights?|bias(es)?|input|hidden|output|{_START}(b_?(ih|ho|h|o|hidden|out|output)|h|o|in|out){_END}"
)


def is_wih_name(name: str) -> bool:
    return bool(_WIH.search(_normalize_name(name)))


def is_who_name(name: str) -> bool:
    return bool(_WHO.search(_normalize_name(name))) and not is_wih_name(name)


def is_weights_name(name: str) -> bool:
    return is_wih_name(name) or is_who_name(name) or "whh" in name.casefold()


def is_bias_name(name: str) -> bool:
    return bool(_BIAS.search(_normalize_name(name)))


def is_output_layer_name(name: str) -> bool:
    return bool(_OUTPUT_LAYER.search(_normalize_name(name)))


def is_positional_name(name: str) -> bool:
    """np.savez numbers the arrays that it is given without keywords."""
    return bool(re.fullmatch(r"arr_\d+", _normalize_name(name)))


def strip_role(file_name: str) -> str:
    """Return the part of `file_name` that the files of one network share: "saved_200" for "Saved_WIH_200.csv"."""
    stem = _normalize_name(PurePosixPath(file_name).stem)
    return re.sub("_+", "_", _ROLE_WORDS.sub("_", stem)).strip("_")


def _normalize_name(name: str) -> str:
    """Convert the last component of `name` to snake_case."""
    name = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", PurePosixPath(name).name)
    return re.sub(r"[\W_]+", "_", name).casefold()
