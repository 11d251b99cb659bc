import io
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from tests.support.server import REPOSITORY_ROOT
from webapp.errors import InputError
from webapp.preprocessing.photos import image_file
from webapp.preprocessing.photos.image_file import decode_picture
from webapp.preprocessing.photos.memory_budget import MemoryBudget

# Prints the peak resident size, in kB, of decoding one file on four threads at once.
MEASURE_PEAK = """
import re, sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from webapp.preprocessing.photos.image_file import open_picture
list(ThreadPoolExecutor(4).map(open_picture, [Path(sys.argv[1]).read_bytes()] * 4))
print(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
"""


def encode(picture, file_format, **options):
    buffer = io.BytesIO()
    picture.save(buffer, file_format, **options)
    return buffer.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(("mode", "file_format"), [("I;16", "PNG"), ("RGBA", "PNG"), ("RGB", "JPEG")])
def test_four_pictures_of_100_megapixels_take_less_than_a_gigabyte(tmp_path, mode, file_format):
    options = {"progressive": True, "subsampling": 0} if file_format == "JPEG" else {"compress_level": 1}
    Image.new(mode, (10_000, 10_000), 200).save(tmp_path / "huge", file_format, **options)
    output = subprocess.check_output([sys.executable, "-c", MEASURE_PEAK, tmp_path / "huge"], cwd=REPOSITORY_ROOT)
    assert int(output) * 1024 < 10**9


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "1", "CMYK", "I;16", "F"])
def test_tiles_give_the_same_pixels_as_the_whole_picture(mode):
    channels = np.random.default_rng(0).integers(256, size=(1100, 2903, 4), dtype=np.uint8)
    if mode in ("I;16", "F"):
        grayscale = (channels[..., 0] * np.linspace(1, 16, 2903)).astype(np.uint16)
        picture = Image.fromarray(grayscale).convert(mode)
        expected = Image.fromarray((grayscale.astype(np.float32) / grayscale.max() * 255).astype(np.uint8))
    else:
        picture = Image.fromarray(channels if "A" in mode else channels[..., :3]).convert(mode)
        expected = picture.convert("RGBA" if "A" in mode else "L" if mode == "1" else "RGB")
    np.testing.assert_array_equal(decode_picture(encode(picture, "TIFF")), expected.reduce(3))


def test_a_format_that_needs_more_than_the_budget_is_refused(monkeypatch):
    monkeypatch.setattr(image_file, "DECODING_BUDGET", MemoryBudget(9_000_000))
    picture = Image.new("RGB", (1000, 1000))
    assert decode_picture(encode(picture, "PNG")).size == decode_picture(encode(picture, "AVIF", speed=10)).size
    for data in encode(picture, "WEBP"), encode(picture, "AVIF", speed=10, subsampling="4:4:4"):
        with pytest.raises(InputError, match="more than 9 MB of memory"):
            decode_picture(data)


def test_reservations_that_fit_are_held_at_the_same_time():
    budget = MemoryBudget(100)
    barrier = threading.Barrier(4, timeout=60)

    def hold_reservation(byte_count):
        with budget.reserve(byte_count):
            return barrier.wait()

    with ThreadPoolExecutor(4) as executor:
        assert sorted(executor.map(hold_reservation, [12] * 4)) == [0, 1, 2, 3]
