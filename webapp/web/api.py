"""The JSON API."""

from flask import Blueprint, request

from webapp.datasets.bits import STANDARD_TABLE, parse_pattern, to_bit_inputs
from webapp.datasets.dataset import to_inputs
from webapp.errors import InputError
from webapp.models.prediction import predict
from webapp.models.store import DEFAULT_MODEL
from webapp.network.layers import Array
from webapp.preprocessing.pipeline import preprocess_picture, preprocess_strokes
from webapp.preprocessing.strokes import parse_json, parse_pixels, parse_strokes
from webapp.training.bits import train_bits_network
from webapp.translations import N_
from webapp.web.access.guards import read_upload
from webapp.web.access.roles import Role, require_role
from webapp.web.visible_models import get_model

blueprint = Blueprint("api", __name__, url_prefix="/api")


@blueprint.post("/digits")
@require_role(Role.GUEST)
def classify_digit() -> dict[str, object]:
    model = get_model(request.args.get("model", DEFAULT_MODEL))
    pixels = _read_pixels()
    result = predict(model, pixels).to_json()
    if request.args.get("input") in ("1", "true"):
        # Rounded to the precision that float32 has, so that 0.01 does not read 0.009999999776.
        result["input"] = to_inputs(pixels).astype(float).round(6).tolist()
    return result


@blueprint.get("/bits/<bits>")
@require_role(Role.GUEST)
def classify_bits(bits: str) -> dict[str, object]:
    outputs = train_bits_network()[-1].network.forward(to_bit_inputs(parse_pattern(bits)))[0]
    return {"class": int(outputs.argmax()), "taught": bits in STANDARD_TABLE, "outputs": outputs.tolist()}


def _read_pixels() -> Array:
    if request.mimetype == "multipart/form-data":
        return preprocess_picture(read_upload("image"))
    body = parse_json(request.get_data())
    if not isinstance(body, dict) or ("strokes" in body) == ("pixels" in body):
        raise InputError(N_('Send a JSON object with either "strokes" or "pixels", or a multipart file named "image".'))
    return preprocess_strokes(parse_strokes(body["strokes"])) if "strokes" in body else parse_pixels(body["pixels"])
