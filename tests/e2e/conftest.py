"""Fixtures for tests that run the built program."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


class Tickwork:
    """Runs the program with a home folder of its own and, unless `env` is given one, no display."""

    def __init__(self, home):
        self.binary = Path(os.environ.get("TICKWORK_BIN", CHECKOUT / "build/release/bin/tickwork"))
        self.home = home
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("XDG_") and not k.endswith("DISPLAY")}
        self.env["HOME"] = str(home)
        # With a closed folder on the path, the system reports a missing program as a forbidden one.
        folders = [str(Path(sys.executable).parent), *os.get_exec_path()]
        self.env["PATH"] = os.pathsep.join(folder for folder in folders if os.access(folder, os.X_OK))

    def start(self, *args, **options):
        return subprocess.Popen([self.binary, *map(str, args)], env=self.env, **options)

    def run(self, *args, status=0, **options):
        """Runs to the end, checks the exit status, and returns the CompletedProcess."""
        command = [self.binary, *map(str, args)]
        result = subprocess.run(
            command, env=self.env, capture_output=True, text=True, errors="replace", timeout=240, **options
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result

    def items(self, *args, status=0, **options):
        """Runs with --report and returns the report's items by input."""
        report = self.home / "report.json"
        self.run(args[0], "--report", report, *args[1:], status=status, **options)
        return {item["input"]: item for item in json.loads(report.read_text())["items"]}


@pytest.fixture
def tickwork(tmp_path_factory):
    return Tickwork(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def assets():
    """The folder of real files that TICKWORK_ASSETS names."""
    if not os.environ.get("TICKWORK_ASSETS"):
        pytest.skip("TICKWORK_ASSETS names no folder of real files")
    return Path(os.environ["TICKWORK_ASSETS"])


@pytest.fixture(scope="session")
def display():
    """The name of a new 1280x800 virtual display."""
    if not shutil.which("Xvfb"):
        if os.environ.get("CI"):
            pytest.fail("Xvfb is not installed, and window tests may not be skipped in CI")
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield ":" + server.stdout.readline().strip()
        server.terminate()
