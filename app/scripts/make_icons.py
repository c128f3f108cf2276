"""A tool with a main output, and others beside it."""

from typing import Annotated

import tickwork as tw

LARGEST_IN_ICO = 256


@tw.tool("Images/Make icons", takes=[".png", ".tga", ".bmp", ".gif", ".webp", ".jpg", ".jpeg"], makes=".ico")
def make_icons(
    item: tw.Item,
    sizes: Annotated[str, "In pixels, with commas. The .ico holds those up to 256."] = "16,24,32,48,64,128,256",
) -> None:
    """Makes square PNGs of a picture at several sizes, and an .ico that holds them."""
    # Imported here, so that listing the scripts doesn't wait for numpy.
    from _icons import light_of, square
    from _images import Picture

    words = sizes.replace(",", " ").split()
    if not words or not all(word.isdecimal() and 1 <= int(word) <= 4096 for word in words):
        raise tw.Error(f"sizes must be numbers from 1 to 4096, such as 16,32,256, not '{sizes}'")
    sides = sorted({int(word) for word in words})
    if sides[0] > LARGEST_IN_ICO:
        raise tw.Error(f"an .ico needs a size of {LARGEST_IN_ICO} or less")

    picture = Picture(item.input)
    if sides[-1] > max(picture.image.size):
        item.warn(f"its {max(picture.image.size)} pixels were enlarged to {sides[-1]}", kind="size")
    light = light_of(picture)
    icons = [square(light, side) for side in sides]
    for icon in icons:
        icon.save(item.output_named(f"{item.output.stem}_{icon.width}.png"))
    held = [icon for icon in icons if icon.width <= LARGEST_IN_ICO]
    held[-1].save(item.output, sizes=[icon.size for icon in held], append_images=held[:-1])
