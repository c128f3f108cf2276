"""The standard scripts that work on pictures."""

import json
import os
import random
import re
import subprocess
import sys

import numpy as np
import pytest
from conftest import CHECKOUT
from PIL import Image
from script_files import tree, write
from window import open_window

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
PNG = b"\x89PNG\0"


def sheet(size, boxes):
    image = Image.new("RGBA", size)
    for colour, box in boxes:
        image.paste(colour, box)
    return image


def sliced(tickwork, folder, image, *options):
    image.save(folder / "s.png")
    tickwork.run("script", "slice-sheet", "s.png", "out", *options, cwd=folder)
    return [Image.open(file) for file in sorted((folder / "out").glob("*.png"))]


def colours(image):
    return {colour for _, colour in image.convert("RGBA").getcolors() if colour[3]}


@pytest.mark.parametrize("grid", [("--cell-width", 4, "--cell-height", 3), ("--columns", 2, "--rows", 2)])
def test_a_grid_is_sliced_in_reading_order_without_its_empty_cells(tickwork, tmp_path, grid):
    image = sheet((12, 10), [(RED, (1, 1, 5, 4)), (GREEN, (7, 1, 11, 4)), (BLUE, (7, 6, 11, 9))])
    sprites = sliced(tickwork, tmp_path, image, *grid, "--margin", 1, "--spacing", 2)
    assert [sprite.getcolors() for sprite in sprites] == [[(12, RED)], [(12, GREEN)], [(12, BLUE)]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--cell-width", 4), "would lose pixels: if that is meant, also give 2 columns"),
        (("--columns", 3), "doesn't divide"),
        (("--cell-height", 11), "doesn't fit"),
        ((), "no clear pixel"),
        (("--background", "nope"), "must be a colour"),
    ],
)
def test_a_sheet_that_cant_be_sliced_so_fails(tickwork, tmp_path, options, cause):
    Image.new("RGB", (10, 10)).save(tmp_path / "s.png")
    result = tickwork.run("script", "slice-sheet", "s.png", "out", *options, cwd=tmp_path, status=1)
    assert cause in result.stdout + result.stderr


def test_a_cell_size_with_a_count_leaves_out_the_rest(tickwork, tmp_path):
    image = sheet((4, 9), [(RED, (0, 0, 4, 4)), (GREEN, (0, 4, 4, 8)), (BLUE, (0, 8, 4, 9))])
    sprites = sliced(tickwork, tmp_path, image, "--cell-height", 4, "--rows", 2)
    assert [sprite.getcolors() for sprite in sprites] == [[(16, RED)], [(16, GREEN)]]


def test_islands_keep_their_inner_parts_and_lose_their_neighbours(tickwork, tmp_path):
    ring = [(RED, (0, 2, 7, 9)), ((0, 0, 0, 0), (1, 3, 6, 8)), (BLUE, (3, 5, 4, 6))]
    corner = [(GREEN, (10, 0, 11, 8)), (GREEN, (11, 8, 16, 9))]
    image = sheet((20, 14), [*ring, *corner, (BLUE, (13, 2, 19, 5)), (RED, (0, 11, 2, 13))])
    assert [(sprite.size, colours(sprite)) for sprite in sliced(tickwork, tmp_path, image)] == [
        ((7, 7), {RED, BLUE}),
        ((6, 9), {GREEN}),
        ((6, 3), {BLUE}),
        ((2, 2), {RED}),
    ]


@pytest.mark.parametrize(("gap", "sizes"), [(1, [(2, 2), (2, 2)]), (2, [(6, 2)])])
def test_a_gap_joins_islands_on_a_background(tickwork, tmp_path, gap, sizes):
    image = sheet((9, 4), [(GREEN, (0, 0, 9, 4)), (RED, (1, 1, 3, 3)), (RED, (5, 1, 7, 3))]).convert("RGB")
    assert [s.size for s in sliced(tickwork, tmp_path, image, "--gap", gap, "--background", "#00ff00")] == sizes


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_a_sprite_keeps_the_mode_and_the_values_of_its_sheet(tickwork, tmp_path, mode):
    image = Image.frombytes(mode, (8, 4), random.Random(1).randbytes(128))
    if mode == "P":
        image.putpalette(random.Random(2).randbytes(768))
        image.info["transparency"] = bytes(range(256))
    right, expected = sliced(tickwork, tmp_path, image, "--columns", 2)[1], image.crop((4, 0, 8, 4))
    assert (right.mode, right.tobytes()) == (mode, expected.tobytes())
    assert right.convert("RGBA").tobytes() == expected.convert("RGBA").tobytes()


def test_every_kind_of_png_comes_through_whole(tickwork, tmp_path, assets):
    tickwork.run("script", "slice-sheet", assets / "pngsuite", "cut", "--rows", 1, "--exclude", "x*", cwd=tmp_path)
    tickwork.run("convert-images", assets / "pngsuite", "a", "--exclude", "x*", cwd=tmp_path)
    tickwork.run("convert-images", "cut", "b", cwd=tmp_path)
    pairs = [(file, tmp_path / f"b/{file.stem}_000.png") for file in (tmp_path / "a").glob("*.png")]
    assert len(pairs) > 100
    for before, after in pairs:
        one, other = Image.open(before), Image.open(after)
        assert one.convert("RGBA").tobytes() == other.convert("RGBA").tobytes(), before.name
        if before.stem[4:] in ("0g16", "2c16", "6a16"):
            assert before.read_bytes()[24] == 16 and before.read_bytes() == after.read_bytes(), before.name


def test_icons_keep_their_proportions_and_have_no_dark_fringe(tickwork, tmp_path):
    sheet((600, 300), [((255, 200, 0, 255), (51, 0, 549, 300))]).save(tmp_path / "logo.png")
    tickwork.run("script", "make-icons", "logo.png", "out", "--sizes", "16,48,512", cwd=tmp_path)
    assert sorted(tree(tmp_path / "out")) == ["logo.ico", "logo_16.png", "logo_48.png", "logo_512.png"]
    ico = Image.open(tmp_path / "out/logo.ico")
    assert ico.info["sizes"] == {(16, 16), (48, 48)}
    for size in 16, 48:
        icon = Image.open(tmp_path / f"out/logo_{size}.png")
        assert icon.getbbox()[1::2] == (size // 4, size * 3 // 4)
        assert {colour[:3] for colour in colours(icon)} == {(255, 200, 0)}
        assert ico.ico.getimage((size, size)).tobytes() == icon.tobytes()


def test_icons_are_scaled_in_linear_light(tickwork, tmp_path):
    Image.fromarray((np.indices((256, 256)).sum(axis=0) % 2 * 65535).astype(np.uint16)).save(tmp_path / "a.png")
    tickwork.run("script", "make-icons", "a.png", "out", "--sizes", "16", cwd=tmp_path)
    assert Image.open(tmp_path / "out/a_16.png").getpixel((8, 8)) == pytest.approx((188, 188, 188, 255), abs=1)


def test_textures_weigh_what_the_audit_says(tickwork, assets):
    code = "import json, sys, _texture_sizes as t; print(json.dumps([t.measure(f)[0] for f in sys.argv[1:]]))"
    for folder in assets / "gpu", assets / "hdr", assets / "pngsuite":
        report = tickwork.home / "audit.json"
        tickwork.start("audit", folder, "--report", report, stdout=subprocess.DEVNULL).wait()
        items = [item for item in json.loads(report.read_text())["items"] if item["status"] == "done"]
        sizes = {item["input"]: size for item in items if (size := item.get("details", item).get("gpu_bytes"))}
        env = os.environ | {"PYTHONPATH": str(CHECKOUT / "app/scripts")}
        ours = subprocess.check_output([sys.executable, "-B", "-c", code, *sizes], cwd=folder, env=env)
        assert sizes and dict(zip(sizes, json.loads(ours), strict=True)) == sizes


def test_the_panel_lists_the_heaviest_first_and_leads_to_the_file(tickwork, display, tmp_path):
    write(tmp_path, {"art/broken.png": PNG})
    Image.new("RGB", (512, 512), "red").save(tmp_path / "art/wall.png")
    Image.new("L", (600, 600), "grey").save(tmp_path / "art/mask.png")
    with open_window(tickwork, display, tmp_path) as window:
        window.menu("View", "Heaviest textures")
        window.until_shown("3 of 3 textures, 1.9 MB")
        rows = [path.rpartition("/")[2] for path in window.paths("Table/") if path.endswith(".png")]
        assert list(dict.fromkeys(rows)) == ["wall.png", "mask.png", "broken.png"]
        window.fill("Filter/Field", "MASK")
        window.until_shown("1 of 3 textures")
        window.click("art/mask.png")
        window.until_shown("Preview/mask.png")


def test_the_manual_has_exactly_the_options_of_each_script():
    page = (CHECKOUT / "docs/standard-scripts.md").read_text()
    for name in "slice-sheet", "make-icons", "rename-files":
        section = page.split(f"## {name}\n")[1].split("\n## ")[0]
        source = (CHECKOUT / "app/scripts" / f"{name.replace('-', '_')}.py").read_text()
        options = [word.replace("_", "-") for word in re.findall(r"^    (\w+): Annotated", source, re.MULTILINE)]
        assert re.findall(r"^\| `--([a-z-]+)`", section, re.MULTILINE) == options
