"""Reads a picture with all of its bits, and writes parts of it as PNGs."""

import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, PngImagePlugin

import tickwork as tw

Array = NDArray[Any]

# Pillow keeps only the high byte of these PNGs' samples. Read as this other layout, it gives the low one.
LOW_BYTES = {"RGB;16B": "RGB;16L", "RGBA;16B": "RGBA;16L", "LA;16B": "ARGB"}
# It also stretches these greys to 8 bits, but not the grey that stands for clear.
GREY_STEPS = {"L;2": 85, "L;4": 17}


class Picture:
    """`pixels` has rows of the values that the file stores: colours, greys or places in a palette."""

    def __init__(self, file: Path) -> None:
        try:
            self._read(file)
        except (OSError, SyntaxError, Image.DecompressionBombError) as mistake:
            raise tw.Error(f"it can't be read as a picture: {mistake}") from None

    def _read(self, file: Path) -> None:
        image = Image.open(file)
        if image.format != "MPO" and getattr(image, "is_animated", False):
            raise tw.Error("it is an animation: export its frames first")
        if image.mode == "CMYK":
            raise tw.Error("a PNG can't hold its CMYK colours: run convert-images on it first")
        if image.mode == "F":
            raise tw.Error("a PNG can't hold its floats: run convert-images on it first")
        layout = str(image.tile[0].args) if image.format == "PNG" else ""
        self.image = ImageOps.exif_transpose(image)
        self.info = self.image.info
        if layout in GREY_STEPS and "transparency" in self.info:
            self.info["transparency"] *= GREY_STEPS[layout]
        self.pixels: Array = np.asarray(self.image)
        if layout in LOW_BYTES:
            again = Image.open(file)
            again.tile = [again.tile[0]._replace(args=LOW_BYTES[layout])]
            low = np.asarray(ImageOps.exif_transpose(again))
            self.pixels = self.pixels.astype(np.uint16) << 8 | (low[..., [0, 0, 0, 2]] if layout == "LA;16B" else low)

    def rgba(self) -> Array:
        """8 bits a channel. Alpha is 0 only where it is 0 in the file."""
        if self.pixels.dtype != np.uint16:
            return np.asarray(self.image.convert("RGBA"))
        values = np.atleast_3d(self.pixels)
        colour = np.broadcast_to(values[..., :3] >> 8, (*values.shape[:2], 3))
        if values.shape[2] == 4:
            alpha = np.maximum(values[..., 3] >> 8, values[..., 3] > 0)
        else:
            alpha = 255 * (values != np.array(self.info.get("transparency", -1))).any(axis=2)
        return np.dstack([colour, alpha]).astype(np.uint8)

    def save(self, pixels: Array, file: Path) -> None:
        """Writes some of `pixels`, with the picture's palette, clear colour and colour space."""
        chunks = PngImagePlugin.PngInfo()
        if "srgb" in self.info:
            chunks.add(b"sRGB", bytes([self.info["srgb"]]))
        for kind, key in (b"gAMA", "gamma"), (b"cHRM", "chromaticity"):
            if key in self.info:
                chunks.add(kind, np.round(np.array(self.info[key]) * 100_000).astype(">u4").tobytes())
        if pixels.dtype == np.uint16 and pixels.ndim == 3:
            return self._save_16_bit_colour(pixels, [chunk[:2] for chunk in chunks.chunks], file)
        image = Image.fromarray(pixels)
        if self.image.palette and self.image.mode == "P":
            mode = self.image.palette.mode
            image.putpalette(self.image.getpalette(mode) or [], mode)
        image.info = self.info
        image.save(file, pnginfo=chunks)

    def _save_16_bit_colour(self, pixels: Array, chunks: list[tuple[bytes, bytes]], file: Path) -> None:
        """Pillow can't write these."""
        height, width, channels = pixels.shape
        if self.info.get("icc_profile"):
            chunks.append((b"iCCP", b"ICC\0\0" + zlib.compress(self.info["icc_profile"])))
        if "transparency" in self.info:
            chunks.append((b"tRNS", struct.pack(">3H", *self.info["transparency"])))
        header = struct.pack(">IIBB3x", width, height, 16, 2 if channels == 3 else 6)
        rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels.astype(">u2")))
        with file.open("wb") as png:
            png.write(b"\x89PNG\r\n\x1a\n")
            for kind, data in (b"IHDR", header), *chunks, (b"IDAT", rows), (b"IEND", b""):
                png.write(struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data)))
