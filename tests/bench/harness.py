"""What the benchmark suites share: the programs, timing, and the table of results."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BIN = CHECKOUT / "build/release/bin"
TICKWORK = BIN / "tickwork"

Command = Sequence[str | Path]


class MissingError(Exception):
    """A peer or an input that a suite needs is absent. The message says how to get it."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int


def assets() -> Path:
    if not os.environ.get("TICKWORK_ASSETS"):
        raise MissingError("set TICKWORK_ASSETS to a folder of real files")
    return Path(os.environ["TICKWORK_ASSETS"])


def peer(program: str, package: str) -> str:
    """The path of a peer that the system's package manager provides."""
    if path := shutil.which(program):
        return path
    raise MissingError(f"install {package} to get {program}")


def npm_peers(*packages: str) -> Path:
    """Installs npm packages under build/, once, and returns their node_modules folder."""
    prefix = CHECKOUT / "build/peers"
    modules = prefix / "node_modules"
    if not all((modules / package).exists() for package in packages):
        subprocess.run([peer("npm", "npm"), "install", "--silent", "--prefix", prefix, *packages], check=True)
    return modules


def timed(command: Command, env: dict[str, str] | None = None) -> Timing:
    """Runs a command, which must succeed, for its wall time and peak resident memory."""
    # GNU time measures the peak: a child forked from here would start with this process's own.
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        measured: Command = [peer("time", "time"), "--format=%M", "--output", peak.name, *command]
        result = subprocess.run(measured, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            raise RuntimeError(f"{command[0]} exited with {result.returncode}: {result.stderr[-2000:]!r}")
        return Timing(seconds, int(peak.read()) * 1024)


def best(commands: dict[str, Callable[[Path], Command]], rounds: int = 3) -> dict[str, Timing]:
    """Runs the commands in turn, each given a new output folder, and keeps each one's fastest round."""
    timings: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            with scratch() as output:
                timings[name].append(timed(command(output)))
    return {name: min(runs, key=lambda run: run.seconds) for name, runs in timings.items()}


def seconds_to_cancel(command: Command, moments: Iterable[float]) -> list[float]:
    """The time from Ctrl-C to exit, for a run stopped at each of these moments. Runs that end first are left out."""
    waits = []
    for moment in moments:
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            time.sleep(moment)
            start = time.perf_counter()
            process.send_signal(signal.SIGINT)
            if process.wait() == 130:
                waits.append(time.perf_counter() - start)
            elif process.returncode != 0:
                raise RuntimeError(f"a cancel after {moment:.2f} s ended with status {process.returncode}")
    if not waits:
        raise RuntimeError("every run ended before it was cancelled")
    return waits


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="tickwork-bench-") as folder:
        yield Path(folder)


def row(work: str, measured: str, aim: str = "") -> None:
    print(f"| {work} | {measured} | {aim} |", flush=True)
