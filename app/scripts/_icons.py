"""Scales a picture into squares."""

import io

import numpy as np
from _images import Array, Picture
from PIL import Image, ImageCms


def light_of(picture: Picture) -> list[Image.Image]:
    """Red, green and blue in linear light and times alpha, then alpha. So clear pixels lend an edge no colour."""
    rgba = picture.rgba()
    colour = Image.fromarray(rgba[..., :3])
    if data := picture.info.get("icc_profile"):
        profile = ImageCms.ImageCmsProfile(io.BytesIO(data))
        source = colour.convert("L") if profile.profile.xcolor_space == "GRAY" else colour
        colour = ImageCms.profileToProfile(source, profile, ImageCms.createProfile("sRGB"), outputMode="RGB") or colour
    steps = np.arange(256, dtype=np.float32) / 255
    linear = np.where(steps <= 0.04045, steps / 12.92, ((steps + 0.055) / 1.055) ** 2.4)
    alpha = steps[rgba[..., 3]]
    return [*(Image.fromarray(linear[np.asarray(band)] * alpha) for band in colour.split()), Image.fromarray(alpha)]


def square(light: list[Image.Image], size: int) -> Image.Image:
    """The whole picture, in its own proportions, in the middle of a clear square."""
    scale = size / max(light[0].size)
    width, height = (max(1, round(side * scale)) for side in light[0].size)
    # Neither of these overshoots, which would draw a dark line along edges.
    method = Image.Resampling.HAMMING if scale < 1 else Image.Resampling.BILINEAR
    pixels = np.zeros((size, size, 4), np.float32)
    left, top = (size - width) // 2, (size - height) // 2
    pixels[top : top + height, left : left + width] = np.dstack(
        [np.asarray(band.resize((width, height), method)) for band in light]
    )
    # A clear pixel takes its neighbours' colour, for programs that scale the icon again with less care.
    mixed = np.where(pixels[..., 3:] > 0, pixels, sum_of_neighbours(pixels))
    linear = (mixed[..., :3] / np.maximum(mixed[..., 3:], 1e-20)).clip(0, 1)
    colour = np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.round(np.dstack([colour, pixels[..., 3].clip(0, 1)]) * 255).astype(np.uint8))


def sum_of_neighbours(pixels: Array) -> Array:
    padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)))
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return np.asarray(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:])
