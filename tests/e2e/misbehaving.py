"""Scripts that do their worst. Each body runs as a tool, a command, a panel or a top level."""

import os
import textwrap
from pathlib import Path

# The line that ends in "# here" is the one to blame.
HANGS = {
    "endless_loop": "while True: pass  # here",
    "runaway_pattern": "import re\nre.match(r'(a+)+$', 'a' * 64 + 'b')  # here",
    "bare_except": "while True:\n    try:\n        while True: time.sleep(9)  # here\n    except: pass",
    "long_native_call": "sum(range(10**13))  # here",
    "huge_power": "base = 7\nbase ** 10**9  # here",
    "deadlock": "import threading\nlock = threading.Lock()\nlock.acquire()\nlock.acquire()  # here",
    "ignored_signals": "signal.signal(signal.SIGINT, signal.SIG_IGN)\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
    "time.sleep(999)  # here",
    "endless_finally": "try:\n    time.sleep(999)  # here\nfinally:\n    while True: pass",
    "busy_threads": "import threading\ndef spin():\n    while True: pass\n"
    "for _ in range(4): threading.Thread(target=spin).start()\ntime.sleep(999)  # here",
    "hanging_program": "subprocess.run(['sleep', '999'])  # here",
    "forking": "for _ in range(4): os.fork()\ntime.sleep(999)  # here",
    "daemon": "subprocess.run('setsid sleep 999 &', shell=True)\ntime.sleep(999)  # here",
    "holding_memory": "kept = b'x' * 1_000_000_000\ntime.sleep(999)  # here",
    "status_flood": "while True: tw.status('x' * 100_000)  # here",
    "progress_flood": "import itertools\nfor _ in tw.progress(itertools.count()): pass  # here",
    "hanging_for_each": "tw.for_each(range(100), lambda _: sum(range(10**13)))  # here",
}

FAILURES = {
    "raises": ("{}['100%s {}']  # here", "KeyError: '100%s {}'"),
    "exits": ("sys.exit(3)  # here", "exited with status 3"),
    "exits_well": ("sys.exit()  # here", "exited with status 0: to stop early without failing, use return"),
    "exits_hard": ("os._exit(4)  # here", "exited with status 4"),
    "segfaults": ("import ctypes\nctypes.string_at(0)  # here", "crashed (Segmentation fault)"),
    "aborts": ("os.abort()  # here", "crashed (Aborted)"),
    "recurses": ("def deeper(): deeper()  # here\ndeeper()", "RecursionError"),
    "out_of_memory": ("bytearray(10**13)  # here", "ran out of memory"),
    "log_flood": ("while True: print('x' * 2000)  # here", "flooded its log"),
    "log_flood_in_one_line": ("while True: os.write(2, b'x' * 100_000)  # here", "flooded its log"),
    "finding_flood": ("while True: tw.warn('a.txt', 'x' * 2000)  # here", "flooded its results"),
}

HEADS = {
    "tool": '@tw.tool("{name}", takes=[".txt"], makes=".txt")\ndef {name}(item):\n'
    "    item.output.write_text('half')\n    if item.input.stem != 'bad': return\n",
    "command": '@tw.command("{menu}{name}")\ndef {name}():\n  with tw.edit("Half") as edit:\n'
    "    edit.write_text('in/bad.txt', 'half')\n",
    "panel": '@tw.panel("{name}")\ndef {name}(ui):\n',
    "top level": "if True:\n",
}


def write_script(project: Path, name: str, kind: str, body: str, menu: str = "") -> int:
    """Returns the line to blame. As the script reaches its body, it makes the file `started` beside the project."""
    head = "import os, signal, subprocess, sys, time\nimport tickwork as tw\n" + HEADS[kind].format(
        name=name, menu=menu
    )
    lines = f"open({str(project.parent / 'started')!r}, 'w').close()\n{body}\n"
    text = head + textwrap.indent(lines, "    ")
    (project / "editor-scripts").mkdir(parents=True, exist_ok=True)
    (project / f"editor-scripts/{name}.py").write_text(text)
    return next(number for number, line in enumerate(text.splitlines(), 1) if line.endswith("# here"))


def processes_of(home: Path) -> dict[int, tuple[str, str]]:
    """The name and the state of each live process that has this home folder."""
    found = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            if f"HOME={home}".encode() in Path(f"/proc/{name}/environ").read_bytes().split(b"\0"):
                program, _, rest = Path(f"/proc/{name}/stat").read_text().partition("(")[2].rpartition(") ")
                found[int(name)] = (program, rest[0])
        except OSError:
            continue
    return found
