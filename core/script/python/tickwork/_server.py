"""The warm parent. It runs no script: it forks a process for each call, and ends them all when Tickwork goes."""

import importlib
import io
import os
import resource
import socket
import sys
from contextlib import suppress

from ._calls import Script
from ._link import link, text
from ._processes import Children, answer_calls, kill_descendants

LINE = 3


def prepare(memory_limit: int) -> None:
    # numpy would start threads as it is imported, which a fork leaves behind.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.nice(10)
    for stream in (sys.stdout, sys.stderr):
        assert isinstance(stream, io.TextIOWrapper)
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    # When memory runs out, the system is to kill a script, not the editor.
    with suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
        score.write("1000")


def preload(name: str) -> None:
    """If it fails here, it fails again in the script that imports it, with that script's line."""
    with suppress(Exception):
        module = importlib.import_module(name)
        if name == "PIL.Image":
            module.preinit()


def main() -> None:
    prepare(int(sys.argv[1]))
    os.set_inheritable(LINE, False)
    link.socket = socket.socket(fileno=LINE)
    children = Children(adopts=True)
    try:
        while True:
            children.wait_for_message()
            for name in link.receive()[1:]:
                preload(text(name))
            children.fork(lambda: answer_calls(Script().perform))
    except (EOFError, ConnectionError):
        pass
    finally:
        kill_descendants()
