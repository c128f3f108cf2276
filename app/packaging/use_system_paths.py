"""use_system_paths.py ENVIRONMENT FOLDER: replaces the environment's path in each file under FOLDER.

Conda writes that path into packages as the place of their settings, certificates, time zones and locales.
An install takes those from the system.
"""

import os
import sys
from pathlib import Path

SYSTEM_PLACES = {b"/ssl": b"/etc/ssl", b"/etc": b"/etc", b"/var": b"/var", b"": b"/usr"}


def in_text(text: bytes, environment: bytes) -> bytes:
    for folder, place in SYSTEM_PLACES.items():
        text = text.replace(environment + folder, place)
    return text


def in_binary(data: bytes, environment: bytes) -> bytes:
    """Pads each C string to its old length, so that nothing after it moves."""
    result = bytearray(data)
    end = 0
    while (start := data.find(environment, end)) >= 0:
        end = data.index(b"\0", start)
        result[start:end] = in_text(data[start:end], environment).ljust(end - start, b"\0")
    assert len(result) == len(data), "the environment's path is shorter than the system's"
    return bytes(result)


def main() -> None:
    environment = os.fsencode(sys.argv[1])
    for file in Path(sys.argv[2]).rglob("*"):
        if file.is_file() and not file.is_symlink() and environment in (data := file.read_bytes()):
            replace = in_binary if data.startswith(b"\x7fELF") else in_text
            file.write_bytes(replace(data, environment))


if __name__ == "__main__":
    main()
