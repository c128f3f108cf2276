"""Reads images exactly with Pillow, and makes the files that Pillow can't write."""

import itertools
import struct
import zlib

import numpy as np
from PIL import Image, ImageOps


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(5).integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path, **options)
    return path


def rgba(path):
    """The upright pixels of an 8-bit file."""
    with Image.open(path) as image:
        return np.asarray(ImageOps.exif_transpose(image).convert("RGBA"))


def _unpacked(path, raw_mode):
    with Image.open(path) as image:
        image.tile = [image.tile[0]._replace(args=raw_mode)]
        return np.asarray(image).astype(np.int64)


def rgba16(path):
    """A PNG's pixels at 16 bits. Pillow's own conversion drops the low byte and misses some colour keys."""
    with Image.open(path) as image:
        raw_mode, key = image.tile[0].args, image.info.get("transparency")
        if raw_mode == "I;16B":
            values = np.asarray(image).astype(np.int64)[..., None]
        elif raw_mode == "LA;16B":
            pairs = _unpacked(path, "RGBA")
            values = pairs[..., ::2] * 256 + pairs[..., 1::2]
        elif raw_mode.endswith(";16B"):
            values = _unpacked(path, raw_mode) * 256 + _unpacked(path, raw_mode.replace("16B", "16L"))
        elif raw_mode == "L;4" and key is not None:
            values, key = np.asarray(image).astype(np.int64)[..., None] * 257, key * 17 * 257
        else:
            return rgba(path).astype(np.int64) * 257
    if values.shape[2] % 2 == 1:
        clear = np.zeros(values.shape[:2], bool) if key is None else (values == key).all(axis=2)
        values = np.dstack([values, np.where(clear, 0, 65535)])
    return values[..., [0, 0, 0, 1]] if values.shape[2] == 2 else values


def png_chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def tiff(pixels, *, order="<", planar=False, tile=None, photometric=2, extra=None, more_tags=None):
    """An uncompressed TIFF. `extra` says what a channel after the colours is: 1 for premultiplied alpha, 2 for not."""
    height, width, samples = pixels.shape
    pixels = pixels.astype(pixels.dtype.newbyteorder(order))
    pieces = [pixels[..., [i]] for i in range(samples)] if planar else [pixels]
    if tile:
        padded = [np.pad(piece, ((0, tile), (0, tile), (0, 0))) for piece in pieces]
        corners = list(itertools.product(range(0, height, tile), range(0, width, tile)))
        pieces = [piece[y : y + tile, x : x + tile] for piece in padded for y, x in corners]
    body = b"".join(piece.tobytes() for piece in pieces)
    offsets, sizes = [8 + i * pieces[0].nbytes for i in range(len(pieces))], [pieces[0].nbytes] * len(pieces)
    tags = {256: [width], 257: [height], 258: [pixels.itemsize * 8] * samples, 262: [photometric], 277: [samples]}
    tags |= {322: [tile], 323: [tile], 324: offsets, 325: sizes} if tile else {273: offsets, 279: sizes}
    tags |= {284: [2 if planar else 1]} | ({338: [extra]} if extra else {}) | (more_tags or {})
    entries = b""
    for tag, values in sorted(tags.items()):
        entries += struct.pack(f"{order}HHII", tag, 4, len(values), values[0] if len(values) == 1 else 8 + len(body))
        body += struct.pack(f"{order}{len(values)}I", *values)
    header = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return header + body + struct.pack(f"{order}H", len(tags)) + entries + bytes(4)


def _fixed(*numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def _profile(kind, space, connection, tags):
    table, data = struct.pack(">I", len(tags)), b""
    start = 132 + 12 * len(tags)
    for name, content in tags.items():
        table += name + struct.pack(">II", start + len(data), len(content))
        data += content + bytes(-len(content) % 4)
    header = struct.pack(">I4xI4s4s4s12x4s28x", start + len(data), 0x02100000, kind, space, connection, b"acsp")
    return (header + _fixed(0.9642, 1, 0.8249)).ljust(128, b"\0") + table + data


LINEAR_CURVE = b"curv" + bytes(8)


def linear_profile():
    """sRGB's primaries with no curve, so that a stored 128 is sRGB's 188."""
    primaries = {b"r": (0.4361, 0.2225, 0.0139), b"g": (0.3851, 0.7169, 0.0971), b"b": (0.1431, 0.0606, 0.7141)}
    tags = {name + b"XYZ": b"XYZ " + bytes(4) + _fixed(*xyz) for name, xyz in primaries.items()}
    return _profile(b"mntr", b"RGB ", b"XYZ ", tags | {name + b"TRC": LINEAR_CURVE for name in primaries})


def linear_grey_profile():
    return _profile(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": LINEAR_CURVE})


def grey_ink_profile():
    """A CMYK profile in which full cyan is a neutral grey of lightness 50, sRGB's 119, and other inks are black."""
    ramp = bytes(range(256))
    lightness = {(0, 0, 0, 0): 255, (1, 0, 0, 0): 128}
    grid = b"".join(bytes([lightness.get(inks, 0), 128, 128]) for inks in itertools.product((0, 1), repeat=4))
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + _fixed(1, 0, 0, 0, 1, 0, 0, 0, 1) + ramp * 4 + grid + ramp * 3
    return _profile(b"prtr", b"CMYK", b"Lab ", {b"A2B0": table, b"A2B1": table})
