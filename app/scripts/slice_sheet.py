"""A tool with many outputs for each input."""

from typing import Annotated

import tickwork as tw

FROM_0 = tw.Range(0, 65536)


@tw.tool("Images/Slice sheet", takes=[".png", ".tga", ".bmp", ".gif", ".webp", ".jpg", ".jpeg"], makes=".png")
def slice_sheet(
    item: tw.Item,
    cell_width: Annotated[int, FROM_0, "In pixels. With no cell size, columns or rows, it slices by islands."] = 0,
    cell_height: Annotated[int, FROM_0, "In pixels."] = 0,
    columns: Annotated[int, FROM_0, "Instead of a cell width, or with it to cut only so many."] = 0,
    rows: Annotated[int, FROM_0, "Instead of a cell height, or with it to cut only so many."] = 0,
    margin: Annotated[int, FROM_0, "Pixels around the grid."] = 0,
    spacing: Annotated[int, FROM_0, "Pixels between cells."] = 0,
    gap: Annotated[int, tw.Range(0, 64), "Islands with at most this many pixels between them are one sprite."] = 0,
    background: Annotated[str, "A colour that counts as empty, such as #ff00ff."] = "",
) -> None:
    """Cuts a sprite sheet into a PNG for each sprite, by a grid or by islands of visible pixels."""
    # Imported here, so that listing the scripts doesn't wait for numpy.
    from _images import Picture
    from _sprites import Box, cell_spans, islands
    from PIL import ImageColor

    sheet = Picture(item.input)
    rgba = sheet.rgba()
    visible = rgba[..., 3] > 0
    if background:
        try:
            visible &= (rgba[..., :3] != ImageColor.getrgb(background)[:3]).any(axis=2)
        except ValueError:
            raise tw.Error(f"the background must be a colour such as #ff00ff, not '{background}'") from None
    if not visible.any():
        item.skip("it has no visible pixel")

    sprites = []
    if cell_width or cell_height or columns or rows:
        across = cell_spans(visible.any(axis=0), cell_width, columns, margin, spacing, "width")
        down = cell_spans(visible.any(axis=1), cell_height, rows, margin, spacing, "height")
        cells = [Box(left, top, right, bottom) for top, bottom in down for left, right in across]
        sprites = [cell.of(sheet.pixels) for cell in cells if cell.of(visible).any()]
    elif margin or spacing:
        raise tw.Error("a margin or a spacing needs a grid: give a cell size, or columns and rows")
    elif visible.all():
        raise tw.Error("it has no clear pixel to part islands: give a grid, or its background colour")
    else:
        labels, found = islands(visible, gap)
        empty = sheet.pixels[divmod(int(visible.argmin()), visible.shape[1])]
        for label, box in found:
            sprites.append(box.of(sheet.pixels).copy())
            # A neighbour may reach into this box.
            sprites[-1][box.of(visible) & (box.of(labels) != label)] = empty

    digits = max(3, len(str(len(sprites) - 1)))
    for number, sprite in enumerate(tw.progress(sprites, "sprites")):
        sheet.save(sprite, item.output_named(f"{item.output.stem}_{number:0{digits}}.png"))
    item.detail("sprites", len(sprites))
