"""What a texture takes on a GPU, from its header alone. It counts as the audit tool does."""

import os
import re
import struct
from typing import NamedTuple


class Texture(NamedTuple):
    gpu_bytes: int
    width: int
    height: int


def with_mips(width: int, height: int, pixel_bytes: int) -> Texture:
    levels = range(max(width, height).bit_length())
    return Texture(sum(max(1, width >> n) * max(1, height >> n) for n in levels) * pixel_bytes, width, height)


def measure(file: str) -> Texture | None:
    """None for a file that can't be read."""
    try:
        with open(file, "rb") as stream:
            head = stream.read(16384)
        found = of_container(head, os.path.getsize(file)) or of_float_image(head) or of_float_tiff(file, head)
        return found or of_image(file, head)
    except (OSError, ValueError, struct.error):
        return None


def of_container(head: bytes, size: int) -> Texture | None:
    if head.startswith(b"DDS "):
        height, width = struct.unpack_from("<2I", head, 12)
        return Texture(size - (148 if head[84:88] == b"DX10" else 128), width, height)
    if head.startswith(b"\xabKTX 11"):
        width, height, *_, levels, notes = struct.unpack_from("<7I" if head[12:13] == b"\1" else ">7I", head, 36)
        return Texture(size - 64 - notes - 4 * max(1, levels), width, height)
    if not head.startswith(b"\xabKTX 20"):
        return None
    width, height, _, layers, faces, count, scheme, _, length = struct.unpack_from("<9I", head, 20)
    levels = range(max(1, min(count, 32)))
    if scheme != 1:
        return Texture(sum(struct.unpack_from("<Q", head, 96 + 24 * n)[0] for n in levels), width, height)
    # ETC1S is transcoded to 8 bytes a block, or to 16 if it describes a second channel.
    blocks = sum((max(1, width >> n) + 3) // 4 * ((max(1, height >> n) + 3) // 4) for n in levels)
    return Texture(blocks * max(1, layers) * faces * (16 if length > 44 else 8), width, height)


def of_float_image(head: bytes) -> Texture | None:
    if head.startswith(b"#?") and (size := re.search(rb"\n[-+]([XY]) (\d+) [-+][XY] (\d+)", head)):
        rows, length = int(size[2]), int(size[3])
        return with_mips(length, rows, 8) if size[1] == b"Y" else with_mips(rows, length, 8)
    if head.startswith(b"8BPS") and head[22:24] == b"\0\x20":
        channels, height, width = struct.unpack_from(">H2I", head, 12)
        return with_mips(width, height, 4 * (4 if head[25] == 3 else min(channels, 2)))
    if not head.startswith(b"v/1\x01"):
        return None
    left, top, right, bottom = struct.unpack_from("<4i", head, head.index(b"displayWindow\0box2i\0") + 24)
    types = main_layer(head)
    return with_mips(right - left + 1, bottom - top + 1, uploaded(len(types)) * (2 if set(types) == {1} else 4))


def main_layer(exr: bytes) -> list[int]:
    """The types of the channels that make an OpenEXR file's picture."""
    place = exr.index(b"channels\0chlist\0") + 20
    layers: dict[bytes, dict[bytes, int]] = {}
    while (end := exr.index(b"\0", place)) > place:
        layer, _, name = exr[place:end].lower().rpartition(b".")
        layers.setdefault(layer, {})[name] = struct.unpack_from("<i", exr, end + 1)[0]
        place = end + 17
    channels = layers[min(layers, key=lambda name: (b"r" not in layers[name], name and not name.endswith(b"combined")))]
    colours = [kind for name, kind in channels.items() if name in (b"r", b"g", b"b", b"a")]
    return colours * 2 if len(colours) > 1 and b"r" in channels else list(channels.values())


def of_float_tiff(file: str, head: bytes) -> Texture | None:
    """Pillow opens only the grey ones."""
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    if not head.startswith((b"II*\0", b"MM\0*")):
        return None
    tags = ImageFileDirectory_v2(head[:8])
    with open(file, "rb") as stream:
        stream.seek(tags.next)
        tags.load(stream)
    if 3 not in tags.get(339, ()) or not {256, 257, 258} <= set(tags):
        return None
    return with_mips(tags[256], tags[257], uploaded(tags.get(277, 1)) * (2 if max(tags[258]) == 16 else 4))


def of_image(file: str, head: bytes) -> Texture:
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None  # Nothing is decoded, and the largest matter most.
    with Image.open(file) as image:
        channels = 4 if image.mode == "P" else len(image.getbands()) + ("transparency" in image.info)
        bits = head[24] if image.format == "PNG" else max(getattr(image, "tag_v2", {}).get(258, [8]))
        if image.format == "PNG" and head[25] == 4:
            channels = 2  # Pillow takes 16-bit grey with alpha for RGBA.
        return with_mips(image.width, image.height, uploaded(channels) * max(1, bits // 8))


def uploaded(channels: int) -> int:
    return min(channels, 4) if channels != 3 else 4
