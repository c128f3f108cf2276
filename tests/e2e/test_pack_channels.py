"""pack-channels, judged by Pillow."""

import numpy as np
import pictures
import pytest
from numpy.testing import assert_array_equal
from pictures import noise, rgba, rgba16, save
from PIL import Image

ORM = ("--red", "_ao", "--green", "_roughness", "--blue", "_metallic")


@pytest.fixture
def maps(tmp_path):
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_each_material_gives_one_texture(tickwork, maps, out):
    pixels = noise(8, 12, 3)
    for folder in ("a", "b"):
        save(maps / folder / "Rock_AO.png", pixels[..., 0], icc_profile=pictures.linear_grey_profile())
        save(maps / folder / "rock_roughness.tga", pixels[..., [1, 1, 1]])
        save(maps / folder / "rock_metallic.tif", pixels[..., 2])
        save(maps / folder / "rock_albedo.png", pixels)
    items = tickwork.items("pack-channels", maps, out, *ORM)
    assert {name: item["outputs"] for name, item in items.items()} == {
        "a/Rock": ["a/Rock_channels.png"],
        "b/Rock": ["b/Rock_channels.png"],
    }
    assert_array_equal(Image.open(out / "a/Rock_channels.png"), pixels)


def test_its_output_is_data_to_the_other_tools(tickwork, maps, out, tmp_path):
    save(maps / "rock_ao.png", noise(4, 4))
    tickwork.run("pack-channels", maps, out, "--green", "_ao")
    assert tickwork.items("convert-images", out, tmp_path / "small")["rock_channels.png"]["role"] == "data"


def test_a_shape_on_transparency_needs_its_channel_named(tickwork, maps, out):
    shape = noise(4, 4)
    save(maps / "leaf_mask.png", np.dstack([np.full_like(shape, 255), shape]))
    assert "_mask:a" in tickwork.items("pack-channels", maps, out, "--red", "_mask", status=1)["leaf"]["message"]
    tickwork.run("pack-channels", maps, out, "--red", "_mask:a")
    assert_array_equal(rgba(out / "leaf_channels.png")[..., 0], shape)


def test_constants_inverses_and_single_channels(tickwork, maps, out):
    pixels = noise(4, 4, 4)
    save(maps / "x_gloss.png", pixels[..., 0])
    save(maps / "x_color.png", pixels)
    sources = ("--red", "0.5", "--green", "1-_gloss", "--blue", "_color:a", "--alpha", "1-_color:g")
    tickwork.run("pack-channels", maps, out, *sources, "--suffix", "_mask")
    expected = np.dstack([np.full((4, 4), 128), 255 - pixels[..., 0], pixels[..., 3], 255 - pixels[..., 1]])
    assert_array_equal(rgba(out / "x_mask.png"), expected)


def test_maps_are_brought_to_the_largest_size_and_depth(tickwork, maps, out):
    height = noise(16, 16, dtype=np.uint16)
    save(maps / "height.png", height)
    save(maps / "ao.png", np.full((4, 4), 100, np.uint8))
    (item,) = tickwork.items("pack-channels", maps, out, "--red", "ao", "--blue", "height").values()
    assert "ao.png was resized from 4×4 to 16×16" in item["message"]
    assert_array_equal(rgba16(out / "channels.png")[..., :3], np.dstack([height * 0 + 25700, height * 0, height]))
    tickwork.run("pack-channels", maps, out, "--red", "ao", "--blue", "height", "--max-size", 8)
    assert Image.open(out / "channels.png").size == (8, 8)


def test_a_material_with_a_problem_fails_alone(tickwork, maps, out):
    for material in ("good", "missing", "twice", "tinted", "broken"):
        for suffix in ORM[1::2]:
            save(maps / f"{material}{suffix}.png", noise(4, 4))
    (maps / "missing_metallic.png").unlink()
    save(maps / "twice_ao.tga", noise(4, 4))
    save(maps / "tinted_ao.png", noise(4, 4, 3))
    (maps / "broken_roughness.png").write_bytes(b"")
    items = tickwork.items("pack-channels", maps, out, *ORM, status=1)
    assert "the _metallic map for blue is missing" in items["missing"]["message"]
    assert "twice_ao.png and twice_ao.tga are both" in items["twice"]["message"]
    assert "is not grey" in items["tinted"]["message"]
    assert "broken_roughness.png" in items["broken"]["message"]
    assert [file.name for file in out.glob("*.png")] == ["good_channels.png"]


def test_suffixes_that_match_nothing_are_a_failure(tickwork, maps, out):
    save(maps / "rock_ao.png", noise(4, 4))
    (item,) = tickwork.items("pack-channels", maps, out, "--red", "_occlusion", status=1).values()
    assert "_occlusion" in item["message"]


def test_changing_any_map_rebuilds_its_material(tickwork, maps, out):
    for suffix in ORM[1::2]:
        save(maps / f"rock{suffix}.png", noise(4, 4))
    tickwork.run("pack-channels", maps, out, *ORM)
    assert tickwork.items("pack-channels", maps, out, *ORM)["rock"]["status"] == "fresh"
    save(maps / "rock_roughness.png", np.full((4, 4), 7, np.uint8))
    tickwork.run("pack-channels", maps, out, *ORM)
    assert (rgba(out / "rock_channels.png")[..., 1] == 7).all()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "at least one channel"),
        (("--red", "_ao", "--green", "255"), "from 0 to 1"),
        (("--red", "_ao:x"), "must end in :r"),
        (("--red", "1-"), "names no map"),
        (("--red", "_ao", "--suffix", "/../x"), "folder"),
    ],
)
def test_a_wrong_source_is_explained(tickwork, maps, out, options, cause):
    maps.mkdir()
    assert cause in tickwork.run("pack-channels", maps, out, *options, status=2).stderr
