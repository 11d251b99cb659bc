import os
import signal
from importlib import import_module
from pathlib import Path

import jinja2
import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

from webapp import create_app

# Seeded and quick. GLASSNET_FUZZ=20000 tries that many fresh examples for each property instead.
examples = int(os.environ.get("GLASSNET_FUZZ", 0))
settings.register_profile(
    "glassnet",
    max_examples=examples or 60,
    derandomize=not examples,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("glassnet")
# As in the command. The variable is for libraries that load later, and for child processes.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Bytecode caching saves each server and trainer a third of a second.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
import_module("numpy")
threadpool_limits(1, "blas")
os.environ["PYTHONPATH"] = str(Path(__file__).parent / "support/startup")
# A suite that is started in the background ignores Ctrl-C, and the servers that it starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class MemoryBytecodeCache(jinja2.BytecodeCache):
    """Compiles each template once for a test process, instead of once for each app."""

    def __init__(self):
        self.code_by_template = {}

    def load_bytecode(self, bucket):
        bucket.code = self.code_by_template.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self.code_by_template[bucket.key, bucket.checksum] = bucket.code


BYTECODE_CACHE = MemoryBytecodeCache()


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "données de l'atelier"


@pytest.fixture
def app(data_dir):
    app = create_app(data_dir)
    app.testing = True
    app.jinja_env.bytecode_cache = BYTECODE_CACHE
    yield app
    app.extensions["glassnet"].close()


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def room_app(data_dir):
    app = create_app(data_dir, room=True)
    app.testing = True
    app.jinja_env.bytecode_cache = BYTECODE_CACHE
    yield app
    app.extensions["glassnet"].close()


@pytest.fixture
def visitor(room_app):
    """Makes a client of `room_app` that is a "stranger", a "guest" or the "presenter"."""

    def enter(role):
        client = room_app.test_client()
        keys = room_app.extensions["glassnet"].room.keys
        if role == "presenter":
            client.get(f"/presenter/{keys.create_link_token()}")
        elif role != "stranger":
            client.get(f"/join/{keys.get_keys().join_key}")
        return client

    return enter
