"""Read a page as a visitor would."""

import base64
import html
import io
import re

import numpy as np
from PIL import Image


def extract_match(pattern, response):
    return html.unescape(re.search(pattern, response.text, re.DOTALL)[1])


def extract_text(response):
    """Its text, without the tags."""
    return " ".join(html.unescape(re.sub("<[^>]+>", "", response.text)).split())


def extract_image(pattern, response):
    """The pixels of the first image after `pattern`."""
    data = base64.b64decode(extract_match(pattern + r'.*?base64,([^"]+)', response))
    return np.asarray(Image.open(io.BytesIO(data))).astype(float)
