"""Reads DDS files with decoders that aren't ours. As a program: dds.py FILE... saves what Mesa decodes as FILE.npz."""

import ctypes
import struct
import sys
from pathlib import Path

import numpy as np
from PIL import Image

# By DXGI format: the codec, and whether it is sRGB.
FORMATS = {
    11: ("rgba16", False),
    28: ("rgba8", False),
    29: ("rgba8", True),
    56: ("r16", False),
    71: ("bc1", False),
    72: ("bc1", True),
    77: ("bc3", False),
    78: ("bc3", True),
    80: ("bc4", False),
    83: ("bc5", False),
    98: ("bc7", False),
    99: ("bc7", True),
}
PIXEL_BYTES = {"rgba8": 4, "r16": 2, "rgba16": 8}
GL_FORMATS = {"bc1": 0x83F1, "bc3": 0x83F3, "bc4": 0x8DBB, "bc5": 0x8DBD, "bc7": 0x8E8C}
GL_TEXTURE_2D, GL_RGBA, GL_UNSIGNED_BYTE = 0x0DE1, 0x1908, 0x1401
GLFW_VISIBLE = 0x20004


class Dds:
    def __init__(self, path):
        data = Path(path).read_bytes()
        assert data[:4] == b"DDS " and data[84:88] == b"DX10"
        height, width, _, _, count = struct.unpack_from("<5I", data, 12)
        self.codec, self.srgb = FORMATS[struct.unpack_from("<I", data, 128)[0]]
        self.sizes = [(max(width >> level, 1), max(height >> level, 1)) for level in range(count)]
        self.levels = []
        start = 148
        for w, h in self.sizes:
            blocks = -(-w // 4) * -(-h // 4)
            size = PIXEL_BYTES.get(self.codec, 0) * w * h or blocks * (8 if self.codec in ("bc1", "bc4") else 16)
            self.levels.append(data[start : start + size])
            start += size
        assert start == len(data)

    def pixels(self, level=0):
        """The level as RGBA, decoded by Pillow. It takes bare blocks, as it won't open BC1 or BC3 tagged sRGB.

        A 16-bit codec gives its own channels.
        """
        if self.codec.endswith("16"):
            return np.frombuffer(self.levels[level], "<u2").reshape(*self.sizes[level][::-1], -1).astype(int)
        mode = {"bc4": "L", "bc5": "RGB"}.get(self.codec, "RGBA")
        decoder = () if self.codec == "rgba8" else ("bcn", (int(self.codec[2]), self.codec.upper()))
        return np.array(Image.frombytes(mode, self.sizes[level], self.levels[level], *decoder).convert("RGBA"), int)


def psnr(source, decoded, channels):
    error = np.mean((source[..., :channels].astype(float) - decoded[..., :channels]) ** 2)
    return 10 * np.log10(255**2 / error) if error else np.inf


def open_gl():
    """Makes a hidden window's context current, and returns a function that calls OpenGL by name."""
    glfw = ctypes.CDLL(str(Path(sys.prefix) / "lib/libglfw.so"))
    glfw.glfwCreateWindow.restype = glfw.glfwGetProcAddress.restype = ctypes.c_void_p
    assert glfw.glfwInit()
    glfw.glfwWindowHint(GLFW_VISIBLE, 0)
    window = glfw.glfwCreateWindow(16, 16, b"", None, None)
    assert window
    glfw.glfwMakeContextCurrent(ctypes.c_void_p(window))
    return lambda name, *args: ctypes.CFUNCTYPE(ctypes.c_int)(glfw.glfwGetProcAddress(name.encode()))(*args)


def save_as_mesa_decodes(path, gl):
    dds = Dds(path)
    decoded = []
    for level, ((width, height), data) in enumerate(zip(dds.sizes, dds.levels, strict=True)):
        gl("glCompressedTexImage2D", GL_TEXTURE_2D, level, GL_FORMATS[dds.codec], width, height, 0, len(data), data)
        pixels = np.zeros((height, width, 4), np.uint8)
        gl("glGetTexImage", GL_TEXTURE_2D, level, GL_RGBA, GL_UNSIGNED_BYTE, ctypes.c_void_p(pixels.ctypes.data))
        assert gl("glGetError") == 0
        decoded.append(pixels)
    np.savez(f"{path}.npz", *decoded)


if __name__ == "__main__":
    call = open_gl()
    for file in sys.argv[1:]:
        save_as_mesa_decodes(file, call)
