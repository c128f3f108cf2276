"""This process's line to Tickwork. A message is a list of byte strings, and the first says what it is."""

import os
import signal
import socket
import struct
import threading
from collections.abc import Iterable, Sequence

StrPath = str | os.PathLike[str]
Field = bytes | int | float | StrPath
Value = bool | int | float | str | list[str] | None

LARGEST_MESSAGE = 256_000_000
_SIZE = struct.Struct("<I")


class Error(Exception):
    """Tickwork refused a request. Raise one to fail with just your message."""


class Cancelled(BaseException):
    """The user cancelled. `except Exception` lets it pass, and `finally` has 50 ms before the process is killed."""


class Ended(BaseException):
    """Ends a call early and well."""


def text(field: bytes) -> str:
    return field.decode("utf-8", "surrogateescape")


def to_bytes(field: Field) -> bytes:
    if isinstance(field, bytes):
        return field
    if isinstance(field, bool):
        field = int(field)
    return (os.fspath(field) if isinstance(field, os.PathLike) else str(field)).encode("utf-8", "surrogateescape")


def pack(fields: Iterable[Field]) -> bytes:
    return b"".join([_SIZE.pack(len(data)) + data for data in map(to_bytes, fields)])


def unpack(data: bytes) -> list[bytes]:
    fields, place = [], 0
    while place < len(data):
        end = place + 4 + _SIZE.unpack_from(data, place)[0]
        fields.append(data[place + 4 : end])
        place = end
    return fields


def pack_value(value: object) -> bytes:
    """An option's value: a letter for its type, then its text."""
    if value is None:
        return b"n"
    if isinstance(value, list | tuple):
        return b"l" + pack(value)
    if isinstance(value, bool | int | float):
        return (b"b" if isinstance(value, bool) else b"i" if isinstance(value, int) else b"f") + to_bytes(value)
    return b"s" + to_bytes(value if isinstance(value, os.PathLike) else str(value))


def unpack_value(data: bytes) -> Value:
    kind, rest = data[:1], data[1:]
    if kind == b"l":
        return [text(word) for word in unpack(rest)]
    if kind == b"s":
        return text(rest)
    return None if kind == b"n" else rest == b"1" if kind == b"b" else int(rest) if kind == b"i" else float(rest)


class Link:
    def __init__(self) -> None:
        self.socket: socket.socket | None = None
        self.errors: dict[bytes, type[Error]] = {}
        self.lock = threading.RLock()
        # A script's own forks must not keep the line open after its end, or talk into it.
        os.register_at_fork(after_in_child=self._drop)

    def _drop(self) -> None:
        if self.socket:
            self.socket.close()
        self.socket = None
        self.lock = threading.RLock()

    def _open_socket(self) -> socket.socket:
        if not self.socket:
            raise Error("this process has no line to Tickwork: start scripts from it, and spread work with tw.for_each")
        return self.socket

    def send(self, *fields: Field, descriptors: Sequence[int] = ()) -> None:
        body = pack(fields)
        if len(body) > LARGEST_MESSAGE:
            raise Error(f"{len(body):,} bytes are too many to pass at once; the limit is {LARGEST_MESSAGE:,}")
        data = _SIZE.pack(len(body)) + body
        line = self._open_socket()
        with self.lock:
            sent = socket.send_fds(line, [data], descriptors) if descriptors else line.send(data)
            if sent < len(data):
                # Half a message would garble all that follow, so a cancel waits for its end.
                before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                line.sendall(memoryview(data)[sent:])
                signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def _read(self, count: int) -> bytes:
        parts = []
        while count:
            parts.append(self._open_socket().recv(count, socket.MSG_WAITALL))
            if not parts[-1]:
                raise EOFError
            count -= len(parts[-1])
        return b"".join(parts)

    def receive(self) -> list[bytes]:
        """Raises `EOFError` once Tickwork has let go of this process."""
        return unpack(self._read(_SIZE.unpack(self._read(4))[0]))

    def answer(self) -> list[bytes]:
        kind, *fields = self.receive()
        if kind != b"ok":
            raise self.errors.get(kind, Error)(text(fields[0]))
        return fields

    def request(self, *fields: Field) -> list[bytes]:
        with self.lock:
            self.send(*fields)
            return self.answer()


link = Link()
