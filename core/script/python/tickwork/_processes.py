"""Forks the processes that calls run in, and tells Tickwork how each call and each process ended."""

import ctypes
import faulthandler
import os
import select
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import NoReturn

from ._files import UnclosedFiles
from ._link import Cancelled, Ended, Error, Field, link

_SET_PARENT_DEATH_SIGNAL = 1
_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl
_exit = os._exit
_SIGNALS = [signal.SIGINT, signal.SIGUSR1, signal.SIGUSR2]
_PACKAGE = os.path.dirname(__file__)


class Children:
    """Each stays a zombie until Tickwork has done with it, so that its number can't be another's meanwhile."""

    def __init__(self, adopts: bool = False) -> None:
        """With `adopts`, any other child of this process is an orphan that it has taken in, and is cleared away."""
        self._adopts = adopts
        self._held: dict[socket.socket, int] = {}
        self._released: list[int] = []

    def fork(self, body: Callable[[], object]) -> None:
        """Hands Tickwork the new process, with its line, output, stack dumps, and a socket to ask how it ended."""
        line, its_line = socket.socketpair()
        asker, holder = socket.socketpair()
        output, its_output = os.pipe()
        stack, its_stack = os.pipe()
        theirs = [line.detach(), output, stack, asker.detach()]
        parent = os.getpid()
        flush()
        # Tickwork may signal the child before that has its handlers.
        signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
        if (child := os.fork()) == 0:
            try:
                for descriptor in (*theirs, *(held.detach() for held in (holder, *self._held))):
                    os.close(descriptor)
                _become_child(parent, its_line, its_output, its_stack)
                body()
            finally:
                _exit(0)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
        os.setpgid(child, child)
        self._held[holder] = child
        link.send("forked", child, descriptors=theirs)
        for descriptor in (*theirs, its_line.detach(), its_output, its_stack):
            os.close(descriptor)

    def _dead_orphan(self) -> int:
        with suppress(ChildProcessError):
            dead = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            if dead and dead.si_pid not in (*self._held.values(), *self._released):
                return dead.si_pid
        return 0

    def wait_for_message(self) -> None:
        """Meanwhile it says how a child ended, when Tickwork asks."""
        while True:
            self._released = [child for child in self._released if os.waitpid(child, os.WNOHANG)[0] == 0]
            while self._adopts and (orphan := self._dead_orphan()):
                os.waitpid(orphan, 0)
            poll = select.poll()
            for waited_on in (link.socket, *self._held):
                poll.register(waited_on or -1, select.POLLIN)
            ready = {descriptor for descriptor, _ in poll.poll(50 if self._released else None)}
            holders = [holder for holder in self._held if holder.fileno() in ready]
            if ready and not holders:
                return
            for holder in holders:
                child = self._held.pop(holder)
                with holder, suppress(OSError):
                    if holder.recv(1):
                        holder.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
                    else:
                        self._released.append(child)

    def close(self) -> None:
        for holder, child in self._held.items():
            holder.close()
            os.kill(child, signal.SIGKILL)
        for child in (*self._held.values(), *self._released):
            os.waitpid(child, 0)


def _become_child(parent: int, line: socket.socket, output: int, stack: int) -> None:
    _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    # Whatever it starts then stays under it, where a kill finds it.
    _prctl(_SET_CHILD_SUBREAPER, 1)
    if os.getppid() != parent:
        _exit(1)
    link.socket = line
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    own = os.getpid()

    def dump_stack(*_: object) -> None:
        faulthandler.dump_traceback(stack, all_threads=False)

    def cancel(_: int, __: FrameType | None) -> NoReturn:
        raise Cancelled

    def exit_with_stack(status: int) -> NoReturn:
        if os.getpid() == own:
            dump_stack()
        _exit(status)

    os.set_blocking(stack, False)
    faulthandler.enable(stack, all_threads=False)
    # Python's own handler is the safer one. The other answers even while C code holds the interpreter.
    signal.signal(signal.SIGUSR2, dump_stack)
    faulthandler.register(signal.SIGUSR1, stack, all_threads=False)
    signal.signal(signal.SIGINT, cancel)
    os._exit = exit_with_stack
    # Each fork of one parent would otherwise draw the same numbers.
    if random := sys.modules.get("numpy.random"):
        random.seed()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)


def flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()


def describe(error: BaseException) -> tuple[str, str]:
    """Its cause in a line, and its traceback without our own frames."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in report.stack if not frame.filename.startswith((_PACKAGE, "<frozen importlib"))]
    report.stack = traceback.StackSummary.from_list(frames)
    if isinstance(error, Error):
        # It is a message for the user, so its line is enough.
        return str(error)[:2000], "".join(f'  File "{frame.filename}", line {frame.lineno}\n' for frame in frames[-50:])
    if isinstance(error, SystemExit):
        cause = error.code if isinstance(error.code, str) else f"exited with status {error.code or 0}"
        cause += "" if error.code else ": to stop early without failing, use return"
    elif isinstance(error, MemoryError):
        cause = "ran out of memory"
    elif isinstance(error, SyntaxError):
        cause = f"{type(error).__name__}: {error.msg}"
    else:
        cause = f"{type(error).__name__}: {error}".removesuffix(": ")
    return cause[:2000], "".join(report.format())[-30_000:]


def answer_calls(perform: Callable[[bytes, list[bytes]], list[Field]]) -> None:
    """Performs each call that comes, until Tickwork lets go."""
    own = os.getpid()
    unclosed = UnclosedFiles()
    while True:
        kind, *fields = link.receive()
        ending: list[Field]
        try:
            ending = ["done", *perform(kind, fields)]
            unclosed.flush()
        except Ended:
            ending = ["done"]
        except BaseException as error:
            if isinstance(error, MemoryError):
                # The frames hold the memory, and the report needs some.
                import traceback

                traceback.clear_frames(error.__traceback__)
            if os.getpid() != own and isinstance(error, SystemExit):
                flush()
                _exit(error.code if isinstance(error.code, int) else int(error.code is not None))
            # After these, the process may be in no state for another call.
            is_fatal = not isinstance(error, Exception) or isinstance(error, MemoryError)
            ending = ["failed", *describe(error), is_fatal]
        flush()
        try:
            link.send(*ending)
        except Error as error:
            link.send("failed", *describe(error), True)


def _children_of_this_process() -> list[int]:
    children = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError), open(f"/proc/{name}/stat", "rb") as status:
            if int(status.read().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(name))
    return children


def kill_descendants() -> None:
    """Each that dies leaves its own children to this process, so it goes on until there are none."""
    while children := _children_of_this_process():
        for child in children:
            with suppress(OSError):
                os.kill(child, signal.SIGKILL)
        for child in children:
            os.waitpid(child, 0)
