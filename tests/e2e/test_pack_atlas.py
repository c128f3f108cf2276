"""pack-atlas, checked by cutting every sprite back out as PixiJS does."""

import json
import os

import numpy as np
import pytest
from PIL import Image


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.asarray(pixels, np.uint8)).save(path, "PNG")


def sprite(seed, width, height, margins=((0, 0), (0, 0))):
    pixels = np.random.default_rng(seed).integers(1, 256, (height, width, 4))
    return np.pad(pixels, (*margins, (0, 0)))


@pytest.fixture
def sprites(tmp_path):
    random = np.random.default_rng(4)
    for number in range(40):
        size = random.integers(1, 40, 2)
        save(tmp_path / f"in/set {number % 3}/{number // 3}.png", sprite(number, *size, random.integers(0, 4, (2, 2))))
    return tmp_path / "in"


def read_pages(folder):
    pages = []
    for number in range(len(list(folder.glob("atlas-*.json")))):
        page = json.loads((folder / f"atlas-{number}.json").read_text())
        pixels = np.array(Image.open(folder / page["meta"]["image"]).convert("RGBA"))
        assert page["meta"]["size"] == {"w": pixels.shape[1], "h": pixels.shape[0]}
        pages.append((page["frames"], pixels))
    return pages


def area_of(entry, margin=0):
    """The slices of the page that a frame covers. A rotated frame gives its sides as they were before the turn."""
    frame = entry["frame"]
    width, height = (frame["h"], frame["w"]) if entry["rotated"] else (frame["w"], frame["h"])
    assert min(frame["x"], frame["y"]) >= margin
    return np.s_[frame["y"] - margin : frame["y"] + height + margin, frame["x"] - margin : frame["x"] + width + margin]


def cut_out(entry, page):
    # PixiJS takes a rotated sprite's top left corner from the top right of its area.
    pixels = np.rot90(page[area_of(entry)], 1 if entry["rotated"] else 0)
    if not entry["trimmed"]:
        return pixels
    whole = np.zeros((entry["sourceSize"]["h"], entry["sourceSize"]["w"], 4), np.uint8)
    part = entry["spriteSourceSize"]
    whole[part["y"] : part["y"] + part["h"], part["x"] : part["x"] + part["w"]] = pixels
    return whole


def check_atlas(sources, folder, extrude=1, padding=1):
    """Checks every sprite, border and gap, and returns the frames by name."""
    found = {}
    for frames, page in read_pages(folder):
        for name, entry in frames.items():
            assert found.setdefault(name, entry) is entry
            source = np.array(Image.open(sources / name).convert("RGBA"))
            cut = cut_out(entry, page)
            assert np.array_equal(cut[..., 3], source[..., 3]), name
            visible = source[..., 3] > 0
            assert np.array_equal(cut[visible], source[visible]), name
            bordered = np.pad(page[area_of(entry)], ((extrude,), (extrude,), (0,)), "edge")
            assert np.array_equal(page[area_of(entry, extrude)], bordered), name
            assert np.array_equal(page[area_of(entry, extrude + padding)][..., 3], np.pad(bordered[..., 3], padding))
    assert set(found) == {str(path.relative_to(sources)) for path in sources.rglob("*.png")}
    return found


@pytest.mark.parametrize(("extrude", "padding"), [(1, 1), (0, 0), (3, 2), (0, 4)])
def test_every_sprite_comes_back_with_its_border_and_padding(tickwork, sprites, tmp_path, extrude, padding):
    tickwork.run("pack-atlas", sprites, tmp_path / "out", "--extrude", extrude, "--padding", padding)
    frames = check_atlas(sprites, tmp_path / "out", extrude, padding)
    assert not any(entry["rotated"] for entry in frames.values())
    for name, entry in frames.items():
        left, top, right, bottom = Image.open(sprites / name).getbbox()
        assert entry["spriteSourceSize"] == {"x": left, "y": top, "w": right - left, "h": bottom - top}


def test_rotated_sprites_are_turned_clockwise(tickwork, sprites, tmp_path):
    item = tickwork.items("pack-atlas", sprites, tmp_path / "out", "--rotate", "--extrude", 2)["atlas"]
    assert "for PixiJS, not Phaser" in item["message"]
    assert any(entry["rotated"] for entry in check_atlas(sprites, tmp_path / "out", extrude=2).values())


@pytest.mark.parametrize("options", [(), ("--extrude", 0, "--padding", 3), ("--no-trim",)])
def test_a_white_sprite_has_no_black_to_filter_in(tickwork, tmp_path, options):
    inside = np.hypot(*(np.indices((16, 16)) - 7.5)) < 6
    save(tmp_path / "in/disc.png", np.dstack([inside * 255] * 4))
    tickwork.run("pack-atlas", tmp_path / "in", tmp_path / "out", *options)
    ((frames, page),) = read_pages(tmp_path / "out")
    assert (page[area_of(frames["disc.png"], 2)][..., :3] == 255).all()


def test_padding_has_the_colour_of_the_nearer_sprite(tickwork, tmp_path):
    colors = {"red.png": (255, 0, 0), "blue.png": (0, 0, 255)}
    for name, color in colors.items():
        save(tmp_path / "in" / name, np.full((5, 5, 3), color))
    tickwork.run("pack-atlas", tmp_path / "in", tmp_path / "out", "--extrude", 0, "--padding", 2)
    ((frames, page),) = read_pages(tmp_path / "out")
    for name, color in colors.items():
        assert (page[area_of(frames[name], 1)][..., :3] == color).all()


def test_hidden_colour_that_varies_is_kept(tickwork, tmp_path):
    pixels = sprite(1, 9, 9)
    pixels[[0, -1], :, 3] = pixels[4, 4, 3] = 0
    save(tmp_path / "in/a.png", pixels)
    tickwork.run("pack-atlas", tmp_path / "in", tmp_path / "out")
    ((frames, page),) = read_pages(tmp_path / "out")
    assert np.array_equal(page[area_of(frames["a.png"])], pixels[1:-1])


def test_no_trim_keeps_margins(tickwork, sprites, tmp_path):
    save(sprites / "ghost.png", np.full((5, 6, 4), (9, 8, 7, 0)))
    tickwork.run("pack-atlas", sprites, tmp_path / "out", "--no-trim")
    assert not any(entry["trimmed"] for entry in check_atlas(sprites, tmp_path / "out").values())


def test_more_pages_are_added_and_later_removed(tickwork, sprites, tmp_path):
    out = tmp_path / "out"
    item = tickwork.items("pack-atlas", sprites, out, "--max-size", 100, "--power-of-two")["atlas"]
    check_atlas(sprites, out)
    pages = read_pages(out)
    assert item["pages"] == len(pages) > 2
    assert {side for _, page in pages for side in page.shape[:2]} <= {8, 16, 32, 64}
    related = json.loads((out / "atlas-0.json").read_text())["meta"]["related_multi_packs"]
    assert related == [f"atlas-{number}.json" for number in range(1, len(pages))]

    tickwork.run("pack-atlas", sprites, out)
    assert sorted(path.name for path in out.glob("atlas*")) == ["atlas-0.json", "atlas-0.png"]


def test_a_removed_sprite_leaves_the_atlas(tickwork, sprites, tmp_path):
    tickwork.run("pack-atlas", sprites, tmp_path / "out")
    assert tickwork.items("pack-atlas", sprites, tmp_path / "out")["atlas"]["status"] == "fresh"
    (sprites / "set 0/0.png").unlink()
    (sprites / "set 1/0.png").rename(sprites / "set 1/00.png")
    tickwork.run("pack-atlas", sprites, tmp_path / "out")
    check_atlas(sprites, tmp_path / "out")


def test_identical_sprites_are_stored_once_and_keep_their_own_offsets(tickwork, tmp_path):
    save(tmp_path / "in/a/coin.png", sprite(1, 9, 7))
    save(tmp_path / "in/b/coin.png", sprite(1, 9, 7, ((3, 0), (1, 5))))
    save(tmp_path / "in/c/coin.png", sprite(2, 9, 7))
    item = tickwork.items("pack-atlas", tmp_path / "in", tmp_path / "out")["atlas"]
    frames = check_atlas(tmp_path / "in", tmp_path / "out")
    assert frames["a/coin.png"]["frame"] == frames["b/coin.png"]["frame"] != frames["c/coin.png"]["frame"]
    assert (item["sprites"], item["duplicates"]) == (3, 1)


def test_empty_grey_and_oddly_named_sprites_are_packed(tickwork, tmp_path):
    save(tmp_path / "in/empty.png", np.zeros((8, 5, 4)))
    save(tmp_path / 'in/"{}" 100%s \\ 图.png', np.arange(12).reshape(3, 4))
    tickwork.run("pack-atlas", tmp_path / "in", tmp_path / "out")
    assert check_atlas(tmp_path / "in", tmp_path / "out")["empty.png"]["sourceSize"] == {"w": 5, "h": 8}


def test_one_file_is_an_atlas_of_one(tickwork, tmp_path):
    save(tmp_path / "in/hero.png", sprite(1, 9, 7))
    tickwork.run("pack-atlas", tmp_path / "in/hero.png", tmp_path / "out")
    check_atlas(tmp_path / "in", tmp_path / "out")


def test_names_that_json_cannot_tell_apart_are_refused(tickwork, tmp_path):
    for name in (b"caf\xe9.png", b"caf\xe8.png"):
        save(tmp_path / "in" / os.fsdecode(name), sprite(1, 3, 3))
    assert "UTF-8" in tickwork.items("pack-atlas", tmp_path / "in", tmp_path / "out", status=1)["atlas"]["message"]


def test_a_key_that_differs_from_its_files_name_is_named(tickwork, tmp_path):
    for name, said in {b"caf\xe9.png": True, "café.png".encode(): False}.items():
        file = tmp_path / str(said) / os.fsdecode(name)
        save(file, sprite(1, 3, 3))
        assert (
            "U+FFFD" in tickwork.items("pack-atlas", file.parent, tmp_path / f"{said}-out")["atlas"]["message"]
        ) == said


def test_bad_sprites_are_all_named_and_the_previous_atlas_stays(tickwork, sprites, tmp_path):
    out = tmp_path / "out"
    save(sprites / "just fits.png", sprite(1, 252, 2, ((0, 0), (30, 30))))
    tickwork.run("pack-atlas", sprites, out, "--max-size", 256)
    before = {path: path.read_bytes() for path in out.glob("atlas*")}
    save(sprites / "banner.png", sprite(1, 253, 2))
    (sprites / "half.png").write_bytes((sprites / "banner.png").read_bytes()[:300])
    message = tickwork.items("pack-atlas", sprites, out, "--max-size", 256, status=1)["atlas"]["message"]
    assert "2 sprites" in message and "banner.png: 253×2 is too large" in message and "half.png: " in message
    assert {path: path.read_bytes() for path in out.glob("atlas*")} == before


def test_margins_that_fill_the_page_are_a_wrong_call(tickwork, sprites, tmp_path):
    result = tickwork.run("pack-atlas", sprites, tmp_path / "out", "--max-size", 16, "--padding", 7, status=2)
    assert "no room" in result.stderr


def test_any_number_of_workers_gives_the_same_bytes(tickwork, sprites, tmp_path):
    for jobs in (1, 5):
        tickwork.run("pack-atlas", sprites, tmp_path / str(jobs), "--jobs", jobs, "--rotate")
    for name in ("atlas-0.png", "atlas-0.json"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "5" / name).read_bytes()


def test_real_sprites_come_back_from_a_page_that_is_92_percent_full(tickwork, assets, tmp_path):
    item = tickwork.items("pack-atlas", assets / "sprites", tmp_path)["atlas"]
    frames = check_atlas(assets / "sprites", tmp_path)
    ((_, page),) = read_pages(tmp_path)
    places = {tuple(entry["frame"].values()) for entry in frames.values()}
    fill = sum(width * height for _, _, width, height in places) / page[..., 0].size
    assert fill >= 0.92 and item["fill"] == pytest.approx(fill, abs=1e-4)
