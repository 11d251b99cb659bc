"""What a presenter would otherwise use: a Gradio sketchpad, here with the smaller of our models."""

import sys

import gradio
import numpy as np
from PIL import ImageOps

from webapp.models.store import load_bundled_model


def classify(sketch):
    pixels = np.asarray(ImageOps.invert(sketch["composite"].convert("L")).resize((28, 28)))
    return dict(
        zip("0123456789", load_bundled_model("classic").compute_outputs(pixels.reshape(1, -1))[0].tolist(), strict=True)
    )


demo = gradio.Interface(classify, gradio.Sketchpad(type="pil"), "label", api_name="classify", flagging_mode="never")
demo.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]), quiet=True)
