"""Works the real window with xdotool. It finds widgets in the list that the editor prints for tests."""

import ctypes
import ctypes.util
import json
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self, TypeVar

T = TypeVar("T")

# Only a broken test waits this long: the limit turns its hang into a message.
PATIENCE_SECONDS = 90

# A test is never heard, and reaches neither the sound server nor the message buses of whoever runs it.
SILENCE = {"SDL_AUDIO_DRIVER": "dummy"}
NO_DESKTOP = {
    "PULSE_SERVER": "unix:/dev/null/none",
    "DBUS_SESSION_BUS_ADDRESS": "unix:path=/dev/null/none",
    "DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/dev/null/none",
}


class Program(Protocol):
    binary: Path
    env: dict[str, str]


@dataclass(frozen=True)
class Widget:
    path: str
    x: int
    y: int
    enabled: bool


class Window:
    """A running editor. A widget is named by the end of its path: "Cancel all", "Cook textures/Cancel"."""

    def __init__(
        self,
        command: Sequence[object],
        env: Mapping[str, str],
        display: str,
        cwd: Path | None = None,
        listing: bool = True,
    ):
        """Without `listing` the editor spends nothing on the list, and no widget can be found."""
        self.env = {**SILENCE, **env, "DISPLAY": display} | ({"TICKWORK_LIST_WIDGETS": "1"} if listing else {})
        self.env |= NO_DESKTOP
        self.widgets: list[Widget] = []
        self.printed: list[str] = []
        self.xdotool("mousemove", 640, 2)
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            env=self.env,
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.wait()

    def _read(self) -> None:
        assert self.process.stdout
        frame: list[Widget] = []
        with self.process.stdout as lines:
            for line in lines:
                fields = line.rstrip("\n").split(" ", 5)
                if line == "\n":
                    self.widgets, frame = frame, []
                elif len(fields) == 6 and all(field.lstrip("-").isdigit() for field in fields[:5]):
                    left, top, right, bottom, enabled = map(int, fields[:5])
                    frame.append(Widget(fields[5], (left + right) // 2, (top + bottom) // 2, bool(enabled)))
                else:
                    self.printed.append(line)

    def xdotool(self, *words: object, check: bool = True) -> str:
        program = shutil.which("xdotool", path=Path(sys.executable).parent) or "xdotool"
        command = [program, *map(str, words)]
        return subprocess.run(command, env=self.env, check=check, capture_output=True, text=True).stdout.strip()

    def wait(self) -> int:
        """Waits for the editor to end, and returns its exit status."""
        status = self.process.wait(PATIENCE_SECONDS)
        self.reader.join()
        return status

    def until(self, found: Callable[[], T | None]) -> T:
        """Waits for a true result, and returns it."""
        limit = time.monotonic() + PATIENCE_SECONDS
        while not (result := found()):
            if self.process.poll() is not None or time.monotonic() > limit:
                screen = "\n".join(widget.path for widget in self.widgets)
                raise AssertionError(f"gave up (status {self.process.poll()}) at:\n{screen}\n{''.join(self.printed)}")
            time.sleep(0.005)
        return result

    def paths(self, words: str = "") -> list[str]:
        return [widget.path for widget in self.widgets if words in widget.path]

    def until_shown(self, words: str) -> None:
        self.until(lambda: self.paths(words))

    def find(self, name: str) -> Widget | None:
        """Of several, the one drawn last."""
        matches = (w for w in reversed(self.widgets) if w.enabled and (w.path == name or w.path.endswith("/" + name)))
        return next(matches, None)

    def hover(self, name: str) -> None:
        widget = None
        while (latest := self.until(lambda: self.find(name))) != widget:
            widget = latest
            self.xdotool("mousemove", widget.x, widget.y, "sleep", 0.08)

    def click(self, name: str, button: int = 1, times: int = 1) -> None:
        self.hover(name)
        self.xdotool("click", "--delay", 40, "--repeat", times, button)

    def menu(self, *names: str) -> None:
        for name in names:
            self.click("Menu/" + name)

    def press(self, keys: str) -> None:
        """Keys as xdotool names them: "ctrl+p", "Return"."""
        self.xdotool("windowfocus", self.id(), "key", "--delay", 60, keys)

    def type(self, text: str) -> None:
        self.xdotool("windowfocus", self.id(), "type", "--delay", 2, "--", text)

    def fill(self, name: str, text: object) -> None:
        self.click(name)
        self.press("ctrl+a")
        self.type(str(text))

    def id(self) -> int:
        search = ("search", "--all", "--onlyvisible", "--pid", self.process.pid, "--class", "tickwork")
        return int(self.until(lambda: self.xdotool(*search, check=False)))

    def title(self) -> str:
        return self.xdotool("getwindowname", self.id())

    def release_button(self) -> float:
        """Lets go of the left button, and gives the time of that. xdotool is started beforehand."""
        program = shutil.which("xdotool", path=Path(sys.executable).parent) or "xdotool"
        with subprocess.Popen([program, "-"], env=self.env, stdin=subprocess.PIPE, text=True) as xdotool:
            time.sleep(0.1)
            now = time.time()
            xdotool.communicate("mouseup 1\n")
        return now

    def set_minimised(self, minimised: bool) -> None:
        """Tells the window so as a window manager would, since the virtual display has none."""
        x11 = ctypes.CDLL(ctypes.util.find_library("X11"))
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.env["DISPLAY"].encode()))
        wm_state = ctypes.c_ulong(x11.XInternAtom(display, b"WM_STATE", False))
        normal, iconic = 1, 3
        value = (ctypes.c_long * 2)(iconic if minimised else normal, 0)
        x11.XChangeProperty(display, ctypes.c_ulong(self.id()), wm_state, wm_state, 32, 0, value, len(value))
        x11.XCloseDisplay(display)


def spans(trace: Path, name: str) -> list[tuple[float, float]]:
    """The start and the length, in milliseconds, of each of a trace's spans of this name."""
    events = json.loads(trace.read_text())["traceEvents"]
    return [
        (event["ts"] / 1000, event["dur"] / 1000) for event in events if event["ph"] == "X" and event["name"] == name
    ]


def open_window(tickwork: Program, display: str, *args: object, cwd: Path | None = None) -> Window:
    """Starts the program of the `tickwork` fixture on the `display` fixture."""
    return Window([tickwork.binary, *args], tickwork.env, display, cwd)
