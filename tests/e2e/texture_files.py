"""Makes texture containers for tests, from their specifications. Unless a size is given, they are 8×8."""

import struct


def dds(length, size=(8, 8), code=b"", bits=0, format_flags=0x40, caps=0, depth=0, levels=0, **extension):
    """A header and `length` bytes. The DX10 extension takes `dxgi`, `layers` and `cube`."""
    code = b"DX10" if extension else code
    header = struct.pack("<7I44x", 124, 0x1007, size[1], size[0], 0, depth, levels)
    header += struct.pack("<2I4sI16x", 32, 4 if code else format_flags, code, bits)
    header += struct.pack("<2I12x", 0x1000, 0x200000 if depth else caps)
    if extension:
        cube, layers = extension.get("cube", False), extension.get("layers", 1)
        header += struct.pack("<5I", extension["dxgi"], 4 if depth else 3, 4 * cube, layers, 0)
    return b"DDS " + header + bytes(length)


def ktx(lengths, faces=1, order="<"):
    """RGBA8, with the length of one face at each level."""
    header = struct.pack(
        order + "13I", 0x04030201, 0x1401, 1, 0x1908, 0x8058, 0x1908, 8, 8, 0, 0, faces, len(lengths), 0
    )
    levels = b"".join(struct.pack(order + "I", length) + bytes(length * faces) for length in lengths)
    return b"\xabKTX 11\xbb\r\n\x1a\n" + header + levels


def ktx2(levels, scheme=0, unpacked=None, faces=1, model=1):
    """Four bytes a pixel, unless the model is Basis Universal's. The smallest level comes first in the file."""
    description = struct.pack("<2I2H4B4xB7x16x", 44, 0, 2, 40, model, 1, 1, 0, 4)
    start = 80 + 24 * len(levels)
    header = struct.pack("<13I2Q", 37 * (model == 1), 1, 8, 8, 0, 0, faces, len(levels), scheme, start, 44, 0, 0, 0, 0)
    for number, level in enumerate(levels):
        offset = start + 44 + sum(map(len, levels[number + 1 :]))
        header += struct.pack("<3Q", offset, len(level), len(level) if unpacked is None else unpacked)
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + description + b"".join(reversed(levels))


def radiance(row):
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 8\n" + row * 8


def exr():
    """One channel of half floats, in uncompressed scan lines."""
    window = struct.pack("<4i", -2, -2, 5, 5)
    attributes = {
        b"channels\0chlist": b"Y\0" + struct.pack("<4I", 1, 0, 1, 1) + b"\0",
        b"compression\0compression": b"\0",
        b"dataWindow\0box2i": window,
        b"displayWindow\0box2i": window,
        b"lineOrder\0lineOrder": b"\0",
    }
    header = b"v/1\1\2\0\0\0"
    header += b"".join(name + struct.pack("<xI", len(value)) + value for name, value in attributes.items()) + b"\0"
    offsets = struct.pack("<8Q", *(len(header) + 64 + 24 * row for row in range(8)))
    return header + offsets + b"".join(struct.pack("<iI16x", row - 2, 16) for row in range(8))
