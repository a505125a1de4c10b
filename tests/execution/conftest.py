"""Keras picks its backend once, at import. This process takes TensorFlow; a second one repeats the tests on PyTorch."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

os.environ.setdefault("KERAS_BACKEND", "tensorflow")
# The data is tiny, so more threads only get in each other's way.
for name in ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"):
    os.environ.setdefault(name, "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["CUDA_VISIBLE_DEVICES"] = "-1"

pytest.register_assert_rewrite("comparing", "formulas")


@pytest.fixture(scope="session", autouse=True)
def second_backend(request, tmp_path_factory):
    """Starts at once, so that both backends run side by side. Call it to wait for the exit code and the output."""
    if not any("test_second_backend" in item.nodeid for item in request.session.items):
        yield None
        return
    command = [sys.executable, "-m", "pytest", "-q", "-k", "keras", "-p", "no:cacheprovider", Path(__file__).parent]
    command += ["--basetemp", tmp_path_factory.mktemp("second")]
    environment = {**os.environ, "KERAS_BACKEND": "torch"}
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=subprocess.STDOUT) as process,
    ):

        def wait():
            code = process.wait()
            log.seek(0)
            return code, log.read()

        yield wait
        process.kill()


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "test_second_backend" in item.nodeid)
