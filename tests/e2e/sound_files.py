"""Makes and reads sound files for tests, without the program's help."""

import struct

import numpy as np


def tone(seconds=1.0, hertz=440, level=0.25, rate=44100, channels=1):
    """A sine in each channel, a fifth above the one before it."""
    time = np.arange(round(seconds * rate))[:, None] / rate
    return level * np.sin(2 * np.pi * hertz * 1.5 ** np.arange(channels) * time)


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def wav(samples, rate=44100, bits=16, loops=(), before=b"", mask=None):
    """32 bits are floating point. A loop is (first frame, last frame, direction). A mask names the speakers."""
    channels = samples.shape[1]
    if bits == 32:
        data = samples.astype("<f4").tobytes()
    else:
        scale = 2 ** (bits - 1)
        integers = np.clip(np.round(samples * scale), -scale, scale - 1).astype("<i4")
        data = integers.reshape(-1, 1).view("u1")[:, : bits // 8].tobytes()
    size = channels * bits // 8
    tag = 3 if bits == 32 else 1
    header = struct.pack("<HHIIHH", tag if mask is None else 0xFFFE, channels, rate, rate * size, size, bits)
    if mask is not None:
        header += struct.pack("<HHII", 22, bits, mask, tag) + bytes.fromhex("00001000800000aa00389b71")
    body = chunk(b"fmt ", header)
    body += before + chunk(b"data", data)
    if loops:
        records = b"".join(struct.pack("<6I", 0, direction, first, last, 0, 0) for first, last, direction in loops)
        body += chunk(b"smpl", struct.pack("<9I", 0, 0, 0, 60, 0, 0, 0, len(loops), 0) + records)
    return chunk(b"RIFF", b"WAVE" + body)


def aiff(samples, **chunks):
    """16 bits at 44,100 Hz, with more chunks by name."""
    frames, channels = samples.shape
    chunks = {"COMM": struct.pack(">HIH", channels, frames, 16) + b"\x40\x0e\xac\x44" + bytes(6), **chunks}
    chunks["SSND"] = bytes(8) + np.round(samples * 32768).astype(">i2").tobytes()
    body = b"AIFF" + b"".join(name.encode() + struct.pack(">I", len(part)) + part for name, part in chunks.items())
    return b"FORM" + struct.pack(">I", len(body)) + body


def ogg_frames(file):
    """The position that the last page declares."""
    content = file.read_bytes()
    return struct.unpack_from("<q", content, content.rindex(b"OggS\0") + 6)[0]


class Wav:
    def __init__(self, file):
        content, chunks, offset = file.read_bytes(), {}, 12
        assert struct.unpack_from("<I", content, 4)[0] == len(content) - 8
        while offset < len(content):
            name, size = struct.unpack_from("<4sI", content, offset)
            chunks[name] = content[offset + 8 : offset + 8 + size]
            offset += 8 + size + size % 2
        self.chunks = chunks
        _, channels, self.rate, _, _, self.bits = struct.unpack_from("<HHIIHH", chunks[b"fmt "])
        if self.bits == 32:
            samples = np.frombuffer(chunks[b"data"], "<f4")
        else:
            stored = np.frombuffer(chunks[b"data"], "u1").reshape(-1, self.bits // 8)
            samples = np.pad(stored, ((0, 0), (4 - self.bits // 8, 0))).view("<i4") / 2**31
        self.samples = samples.reshape(-1, channels)
        records = struct.iter_unpack("<6I", chunks.get(b"smpl", b"")[36:])
        self.loops = [(first, last, direction) for _, direction, first, last, _, _ in records]
