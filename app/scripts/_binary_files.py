"""Looks into binary models, scenes and resources for the paths that they hold."""

import ctypes
import gzip
import re
import struct
import zlib
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from _project_index import MODELS, extension, head_of

import tickwork as tw

GODOT_PLAIN, GODOT_PACKED = b"RSRC", b"RSCC"
MOST_UNPACKED = 4 * 10**9


def paths_in_binary(file: str, endings: frozenset[str]) -> set[str]:
    """Those with one of these extensions. A file that can't be unpacked gets a finding."""
    if extension(file) not in MODELS and head_of(file, 4) not in (GODOT_PLAIN, GODOT_PACKED):
        return set()
    try:
        data = unpacked(Path(file).read_bytes())
    except (OSError, EOFError, ValueError, struct.error, zlib.error) as mistake:
        tw.warn(file, f"the files that it uses are unknown, as it can't be unpacked: {mistake}", kind="unread")
        return set()
    pieces = (data[max(0, end.start() - 500) : end.end()] for end in any_of(endings).finditer(data))
    paths = (re.split(rb'[\0-\x1f"]', piece)[-1].decode(errors="replace") for piece in pieces)
    return {unquote(path).removeprefix("//") for path in paths}  # Blender starts a relative path with //.


@cache
def any_of(endings: frozenset[str]) -> re.Pattern[bytes]:
    words = (re.escape(ending[1:]) for ending in sorted(endings, reverse=True) if len(ending) > 2 and ending.isascii())
    return re.compile(rb"\.(?i:%b)" % "|".join(words).encode())


def unpacked(data: bytes) -> bytes:
    """Godot compresses its resources, and Blender its scenes."""
    if data.startswith(GODOT_PACKED):
        block_size, size = struct.unpack_from("<2I", data, 8)
        # A table of the blocks' sizes comes before them, and the magic word again after them.
        return GODOT_PLAIN + unzstd(data[16 + 4 * (size // max(1, block_size) + 1) : -4])
    if data.startswith(b"\x28\xb5\x2f\xfd"):
        return unzstd(data)
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def unzstd(data: bytes) -> bytes:
    """Python has no Zstandard before 3.14, but Pillow loads that library for TIFF."""
    try:
        from PIL import _imaging

        library = ctypes.CDLL(_imaging.__file__)
        bound, decompress = library.ZSTD_decompressBound, library.ZSTD_decompress
    except (ImportError, AttributeError):
        raise ValueError("this Python has no Pillow with Zstandard") from None
    bound.restype = decompress.restype = ctypes.c_size_t
    source = data, ctypes.c_size_t(len(data))
    # Both give an error as a huge size.
    if (room := bound(*source)) <= MOST_UNPACKED:
        buffer = ctypes.create_string_buffer(room)
        if (size := decompress(buffer, ctypes.c_size_t(room), *source)) <= room:
            return bytes(memoryview(buffer)[:size])
    raise ValueError("it is damaged, or holds over 4 GB")
