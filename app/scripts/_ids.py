"""Unity's GUIDs and Godot's uids, which stand for a file wherever it moves."""

import re
import struct
from contextlib import suppress
from pathlib import Path

from _binary_files import GODOT_PACKED, GODOT_PLAIN, unpacked
from _project_index import SIDE_FILES, exists, extension, head_of

OWN_ID = {
    ".meta": re.compile(rb"^guid: *([0-9a-f]{32})", re.MULTILINE),
    ".import": re.compile(rb'^uid="(uid://\w+)', re.MULTILINE),
    ".uid": re.compile(rb"(uid://\w+)"),
    ".tscn": re.compile(rb'\[gd_scene .*uid="(uid://\w+)'),
    ".tres": re.compile(rb'\[gd_resource .*uid="(uid://\w+)'),
}
UID_DIGITS = "abcdefghijklmnopqrstuvwxy012345678"
# Among a binary Unity file's links to others: an empty text, the GUID, and a kind from 0 to 3.
UNITY_LINK = re.compile(rb"\0(?=(.{16})[\0-\3]\0\0\0)", re.DOTALL)


def own_id(file: str) -> tuple[str, str] | None:
    """The id that a file gives out, and the file that it stands for."""
    kind, head = extension(file), head_of(file)
    if head.startswith((GODOT_PLAIN, GODOT_PACKED)):
        return uid_of_binary(file)
    found = OWN_ID[kind].search(head) if kind in OWN_ID else None
    owner = file[: -len(kind)] if kind in SIDE_FILES else file
    return (found[1].decode(), owner) if found and exists(owner) else None


def uid_of_binary(file: str) -> tuple[str, str] | None:
    with suppress(ValueError, struct.error):
        data = unpacked(Path(file).read_bytes())
        (type_length,) = struct.unpack_from("<I", data, 24)
        (number,) = struct.unpack_from("<q", data, 40 + type_length)
        digits = ""
        while number > 0:
            number, digit = divmod(number, len(UID_DIGITS))
            digits = UID_DIGITS[digit] + digits
        return ("uid://" + digits, file) if digits else None
    return None


def guids_in_binary(file: str) -> set[str]:
    """With some that only look like GUIDs. Unity writes lighting and terrain as binary even in a project of text."""
    if not exists(file + ".meta") or len(head := head_of(file, 40)) < 40:
        return set()
    _, size, version, data_start = struct.unpack_from(">4I", head)
    if version >= 22:
        size, data_start = struct.unpack_from(">2Q", head, 24)
    if not 9 <= version < 100 or not data_start <= size <= Path(file).stat().st_size:
        return set()
    # Each byte has its two digits the other way round.
    return {guid[::-1].hex()[::-1] for guid in UNITY_LINK.findall(head_of(file, data_start))}
