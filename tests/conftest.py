import ctypes
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

SANITIZED = hasattr(ctypes.CDLL(None), "__asan_init")

# Shrinking a failed nest takes minutes, and the nests are small as they are.
settings.register_profile(
    "quick",
    max_examples=60 if SANITIZED else 400,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=10_000)
settings.load_profile("quick")

# A run that a shell has put in the background ignores Ctrl-C, which some tests send.
signal.signal(signal.SIGINT, signal.default_int_handler)

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("EINLOOM_PROGRAM", Path(sys.executable).parent / "einloom"))


def pytest_runtest_setup(item):
    if SANITIZED and item.get_closest_marker("unsanitized"):
        pytest.skip("not run under the sanitizers")


class Einloom:
    """Runs the program in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def run(self, *arguments, status=0, **options):
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=120,
            **options,
        )
        assert status is None or done.returncode == status, done.stderr
        return done

    def result(self, *arguments, verb="eval", status=0):
        return json.loads(self.run(verb, *arguments, "--json", status=status).stdout)

    def layer(self, *arguments, **options):
        (layer,) = self.result(*arguments, **options)["layers"]
        return layer

    def checked_layer(self, *arguments):
        """The model's result, once the simulator has given the same."""
        layer = self.layer(*arguments)
        assert layer == self.layer(*arguments, verb="simulate")
        return layer


@pytest.fixture
def program(tmp_path):
    return Einloom(tmp_path)


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("../shared is absent")
    return folder
