import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from webapp.models.model_cache import cache_per_model
from webapp.models.store import load_bundled_model


def test_result_is_computed_once_for_concurrent_callers_and_does_not_retain_the_model():
    calls = []

    @cache_per_model
    def count_calls(model):
        calls.append(model.classes)
        # Releases the GIL, so that the other callers arrive before the result is cached.
        model.compute_outputs(np.zeros((2000, 784), np.uint8))
        return len(calls)

    model = replace(load_bundled_model("classic"))
    with ThreadPoolExecutor(8) as executor:
        assert list(executor.map(count_calls, [model] * 8)) == [1] * 8
    assert count_calls(replace(model)) == 2
    reference = weakref.ref(model)
    del model
    gc.collect()
    assert reference() is None
