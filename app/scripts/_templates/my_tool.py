"""A tool makes files from files. Save this script, and it is in the Tools menu."""

from typing import Annotated

from PIL import Image, ImageEnhance

import tickwork as tw


@tw.tool("My tool", takes=[".png", ".jpg", ".jpeg"], makes=".png", preview=True)
def my_tool(
    item: tw.Item, saturation: Annotated[float, tw.Range(0, 4), "0 is grey, and 1 is no change."] = 0.5
) -> None:
    """Changes how vivid the colours are."""
    image = Image.open(item.input).convert("RGBA")
    ImageEnhance.Color(image).enhance(saturation).save(item.output)
