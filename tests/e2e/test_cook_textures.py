"""cook-textures, checked with Pillow and Mesa."""

import csv
import struct
import subprocess
import sys
import zlib

import dds as decoders
import numpy as np
import pytest
from dds import Dds, psnr
from PIL import Image, PngImagePlugin

CHANNELS = {"bc1": 3, "bc3": 4, "bc4": 1, "bc5": 2, "bc7": 4, "rgba8": 4}


def painting(width=96, height=64, alpha=False):
    """Smooth colour with hard-edged patches and a little grain."""
    random = np.random.default_rng(1)
    smooth = Image.fromarray(random.integers(40, 200, (4, 5, 4), np.uint8), "CMYK").resize((width, height))
    patches = Image.fromarray(random.integers(0, 50, (9, 11, 4), np.uint8), "CMYK").resize((width, height), 0)
    pixels = np.array(smooth, int) + np.array(patches, int) + random.integers(-2, 3, (height, width, 4))
    if not alpha:
        pixels[..., 3] = 255
    return pixels.clip(0, 255)


def bumps():
    slopes = (painting()[..., :2] - 140) / 200
    vectors = np.dstack([slopes, np.ones(slopes.shape[:2])])
    return np.rint(vectors / np.linalg.norm(vectors, axis=2, keepdims=True) * 127.5 + 127.5)


@pytest.fixture
def cook(tickwork, tmp_path):
    """Cooks one image, and returns its DDS file and its item in the report."""

    def run(pixels, *options, name="wall"):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        Image.fromarray(pixels if pixels.dtype == np.uint16 else pixels.astype(np.uint8)).save(folder / f"{name}.png")
        item = tickwork.items("cook-textures", folder / f"{name}.png", folder / "out", *options)[f"{name}.png"]
        item["path"] = folder / "out" / f"{name}.dds"
        return Dds(item["path"]), item

    return run


@pytest.mark.parametrize(("codec", "least"), [("bc1", 35), ("bc3", 36), ("bc4", 45), ("bc5", 45), ("bc7", 39)])
def test_pillow_decodes_each_codec_as_measured(cook, codec, least):
    source = painting(alpha=CHANNELS[codec] == 4)
    dds, item = cook(source, "--codec", codec, "--role", "data", "--measure")
    assert (dds.codec, item["codec"]) == (codec, codec)
    assert np.array_equal(np.array(Image.open(item["path"]).convert("RGBA")), dds.pixels())
    measured = psnr(source, dds.pixels(), CHANNELS[codec])
    assert measured > least
    # BC7 is exact by its specification. In the others, Pillow rounds down where a GPU keeps the fraction.
    assert item["psnr"] == pytest.approx(measured, abs=0.01 if codec == "bc7" else 0.8)


def test_mesa_agrees_with_pillow_on_every_level(cook, display, tickwork):
    source = painting(132, 68, alpha=True)
    cooked = [cook(source, "--codec", codec) for codec in decoders.GL_FORMATS]
    command = [sys.executable, decoders.__file__, *(item["path"] for _, item in cooked)]
    subprocess.run(command, env=tickwork.env | {"DISPLAY": display}, check=True)
    for dds, item in cooked:
        levels = list(np.load(f"{item['path']}.npz").values())
        assert len(levels) == 8
        channels = 4 if dds.codec == "bc1" else CHANNELS[dds.codec]
        for number, pixels in enumerate(levels):
            difference = np.abs(pixels - dds.pixels(number))[..., :channels].max()
            assert difference <= (0 if dds.codec == "bc7" else 2), (dds.codec, number)


def test_bc7_of_noise_decodes_exactly_as_measured(cook):
    """Noise reaches nearly every partition, so a wrong entry in a table would show."""
    source = np.random.default_rng(2).integers(0, 256, (256, 256, 3))
    dds, item = cook(source, "--measure", "--no-mips")
    assert item["psnr"] == pytest.approx(psnr(source, dds.pixels(), 3), abs=0.006)
    assert len(dds.levels) == 1


@pytest.mark.parametrize(
    ("name", "pixels", "role", "codec"),
    [
        ("wall", painting(), "color", "bc7"),
        ("wall_n", bumps(), "normal", "bc5"),
        ("wall_ao", painting()[..., 0], "data", "bc4"),
        ("wall_orm", painting(), "data", "bc7"),
        ("button_normal", painting(), "color", "bc7"),
        ("fog", painting()[..., 0], "color", "bc7"),
        ("height_in_alpha_n", np.dstack([bumps(), painting()[..., 0]]), "normal", "bc7"),
        ("mask_in_alpha_ao", painting()[..., :2], "data", "bc7"),
    ],
)
def test_the_role_chooses_the_codec_and_only_colour_is_srgb(cook, name, pixels, role, codec):
    dds, item = cook(pixels, name=name)
    assert (item["role"], item["codec"], dds.codec, dds.srgb) == (role, codec, codec, role == "color")
    assert item["role_reason"]


def test_an_odd_size_becomes_whole_blocks_with_mips_down_to_one_pixel(cook):
    dds, item = cook(painting(745, 745), "--codec", "bc1")
    assert [width for width, _ in dds.sizes] == [748, 374, 187, 93, 46, 23, 11, 5, 2, 1]
    assert "745×745 to 748×748" in item["message"] and "multiples of 4" in item["message"]
    assert (item["source_width"], item["width"], item["levels"]) == (745, 748, 10)
    assert psnr(np.array(Image.fromarray(painting(745, 745).astype(np.uint8)).resize((748, 748))), dds.pixels(), 3) > 36


@pytest.mark.parametrize(
    ("size", "options", "expected"),
    [
        ((1, 1), ["--codec", "bc7"], (4, 4)),
        ((96, 64), ["--max-size", 30], (28, 20)),
        ((96, 64), ["--max-size", 48], (48, 32)),
        ((20000, 4), [], (16384, 4)),
    ],
)
def test_the_top_level_is_one_that_direct3d_loads(cook, size, options, expected):
    dds, item = cook(painting(*size), *options)
    assert (dds.sizes[0], dds.sizes[-1]) == (expected, (1, 1))
    assert "Resized" in item["message"]


def pixel_art(width, height):
    random = np.random.default_rng(4)
    return random.integers(0, 256, (12, 3))[random.integers(0, 12, (height, width))]


@pytest.mark.parametrize("source", [painting(67, 67), pixel_art(12, 17), pixel_art(16, 16), pixel_art(301, 290)])
def test_auto_keeps_the_size_and_pixels_of_small_images_and_pixel_art(cook, source):
    dds, item = cook(source)
    assert np.array_equal(dds.pixels()[..., :3], source[..., :3])
    assert dds.srgb and "RGBA8" in item["message"]


def slope():
    """64 levels, which all round to the same 8 bits or the next."""
    return np.tile(30000 + 4 * np.arange(64, dtype=np.uint16), (30, 1))


@pytest.mark.parametrize(("name", "options"), [("slope_height", []), ("rock_disp_4k", []), ("n37", ["--role", "data"])])
def test_a_height_map_keeps_its_16_bits(cook, name, options):
    dds, _ = cook(slope(), *options, name=name)
    assert dds.codec == "r16" and np.array_equal(dds.pixels()[..., 0], slope())
    assert np.abs(dds.pixels(1)[7, 4:-4, 0] - (30002 + 8 * np.arange(32))[4:-4]).max() <= 1


def test_other_maps_say_that_they_lose_their_16_bits(cook):
    dds, item = cook(slope()[:28], name="rock_roughness")
    assert dds.codec == "bc4" and "rounded to 8" in item["message"]


def test_a_height_map_with_alpha_keeps_16_bits_of_both(tickwork, tmp_path):
    pixels = np.dstack([slope(), slope()[:, ::-1]])
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    with (tmp_path / "a_height.png").open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        PngImagePlugin.putchunk(file, b"IHDR", struct.pack(">2I5B", 64, 30, 16, 4, 0, 0, 0))
        PngImagePlugin.putchunk(file, b"IDAT", zlib.compress(rows))
        PngImagePlugin.putchunk(file, b"IEND")
    tickwork.run("cook-textures", tmp_path / "a_height.png", tmp_path / "out")
    assert np.array_equal(Dds(tmp_path / "out/a_height.dds").pixels(), pixels[..., [0, 0, 0, 1]])


def test_a_grey_map_with_a_little_tint_is_one_channel(cook):
    tinted = painting()[..., :1] + np.random.default_rng(5).integers(0, 4, (64, 96, 3))
    assert cook(tinted, name="tile_disp")[0].codec == "bc4"


def test_normals_that_face_backwards_keep_their_z(cook):
    source = bumps()
    source[:8, :, 2] = 255 - source[:8, :, 2]
    source[:8, :, 0] = np.maximum(source[:8, :, 0], 130)
    dds, item = cook(source, name="fold_nrm")
    assert (item["role"], dds.srgb) == ("normal", False)
    assert dds.pixels()[:8, :, 2].max() < 64 and dds.pixels(1)[:3, :, 2].max() < 64
    assert "z below 0" in cook(source, "--codec", "bc5", name="fold_nrm")[1]["message"]


def test_black_padding_leaves_a_normal_map_as_bc5(cook):
    source = bumps()
    source[:, 60:] = 0
    assert cook(source, name="islands_normal")[0].codec == "bc5"


def test_short_normals_keep_their_directions_in_bc5(cook):
    dds, _ = cook(127.5 + (bumps() - 127.5) * 0.65, name="short_normal")
    assert dds.codec == "bc5" and psnr(bumps(), dds.pixels(), 2) > 42


def test_flat_hidden_colour_is_filled_for_colour_alone(cook):
    y, x = np.indices((32, 32))
    disc = np.dstack([(np.hypot(x - 15, y - 16) < 9) * 255] * 4)
    assert cook(disc)[0].pixels()[16, 25, :3].min() >= 250
    assert cook(disc, "--role", "data")[0].pixels()[16, 25, :3].max() <= 5


def test_rgba8_keeps_the_size_and_every_value(cook):
    source = painting(37, 5, alpha=True)
    source[:2, :, 3] = 0
    dds, item = cook(source, "--codec", "rgba8", "--measure")
    assert np.array_equal(dds.pixels(), source)
    assert np.array_equal(np.array(Image.open(item["path"])), source)
    assert item["psnr"] == 100


@pytest.mark.parametrize(("role", "grey"), [("color", 188), ("data", 128)])
def test_a_checker_halves_by_its_role(cook, role, grey):
    dds, _ = cook(np.indices((32, 32)).sum(0) % 2 * 255, "--role", role, "--wrap")
    assert np.abs(dds.pixels(1)[..., 0] - grey).max() <= 1


def test_a_white_shape_on_transparent_black_stays_white(cook):
    y, x = np.indices((64, 64))
    dds, _ = cook(np.dstack([(np.hypot(x - 30, y - 31) < 20) * 255] * 4))
    for level in range(4):
        pixels = dds.pixels(level)
        assert pixels[pixels[..., 3] > 16][:, :3].min() >= 245


@pytest.mark.parametrize("codec", ["bc1", "bc3", "bc7"])
def test_data_under_zero_alpha_is_kept(cook, codec):
    source = painting()
    source[..., 3] = 0
    dds, _ = cook(source, "--role", "data", "--codec", codec)
    assert psnr(source, dds.pixels(), 3) > 35


def test_flat_normals_stay_flat_at_every_level(cook):
    dds, _ = cook(np.full((16, 16, 3), (128, 128, 255)), name="flat_n")
    for level in range(5):
        assert (dds.pixels(level)[..., :2] == 128).all()


def test_flip_green_changes_normal_maps_alone(cook):
    flipped = bumps()
    flipped[..., 1] = 255 - flipped[..., 1]
    assert psnr(flipped, cook(bumps(), "--flip-green", name="wall_n")[0].pixels(), 2) > 45
    assert cook(painting(), "--flip-green")[0].levels == cook(painting())[0].levels


def test_wrap_filters_an_edge_with_the_opposite_one(cook):
    stripe = np.zeros((16, 32))
    stripe[:, :2] = 255
    stripe[:, 8:] = 100
    plain, wrapped = (cook(stripe, "--codec", "rgba8", *wrap)[0].pixels(1)[0, -1, 0] for wrap in ([], ["--wrap"]))
    assert plain == 100 and wrapped > 105


@pytest.mark.parametrize("codec", ["bc1", "bc3", "bc7"])
def test_a_cut_out_leafs_small_mips_cover_as_much_as_the_top(cook, codec):
    random = np.random.default_rng(3)
    leaf = np.full((256, 256, 4), (40, 160, 30, 0))
    leaf[..., 3] = (random.random((256, 256)) < painting(256, 256)[..., 0] / 500) * 255
    top = np.mean(leaf[..., 3] == 255)
    kept, _ = cook(leaf, "--codec", codec, "--alpha-cutoff", 0.6)
    for level in range(5):
        assert np.mean(kept.pixels(level)[..., 3] >= 0.6 * 255) == pytest.approx(top, abs=0.03), level
    assert np.mean(cook(leaf, "--codec", codec)[0].pixels(4)[..., 3] >= 0.6 * 255) < top / 2


@pytest.mark.parametrize(
    ("codec", "said"), [("bc1", "opaque or transparent"), ("bc4", "red alone"), ("bc5", "Alpha was left out")]
)
def test_the_report_says_what_a_chosen_codec_leaves_out(cook, codec, said):
    assert said in cook(painting(alpha=True), "--codec", codec)[1]["message"]


def test_any_number_of_workers_gives_the_same_bytes(cook):
    source = painting(700, 500, alpha=True)
    assert cook(source, "--jobs", 1)[0].levels == cook(source, "--jobs", 5)[0].levels


def test_half_a_file_fails_alone(tickwork, tmp_path):
    (tmp_path / "in").mkdir()
    Image.fromarray(painting().astype(np.uint8)).save(tmp_path / "in/good.png")
    (tmp_path / "in/half.png").write_bytes((tmp_path / "in/good.png").read_bytes()[:4096])
    items = tickwork.items("cook-textures", tmp_path / "in", tmp_path / "out", status=1)
    assert (items["good.png"]["status"], items["half.png"]["status"]) == ("done", "failed")
    assert [path.name for path in (tmp_path / "out").glob("*.dds")] == ["good.dds"]


def test_real_textures_cook_by_their_roles_and_decode_as_measured(tickwork, assets, tmp_path):
    items = tickwork.items("cook-textures", assets / "textures", tmp_path, "--measure")
    with (assets / "textures.tsv").open() as table:
        for texture in csv.DictReader(table, delimiter="\t"):
            item = items[texture["file"]]
            dds = Dds(tmp_path / item["outputs"][0])
            assert (item["role"], dds.srgb) == (texture["role"], texture["role"] == "color")
            assert item["psnr"] > 33
            source = np.array(Image.open(assets / "textures" / texture["file"]).convert("RGBA"))
            if not item["message"].startswith(("Resized", "Converted")):
                pixels = dds.pixels()
                if dds.srgb:  # Hidden colour may have been filled.
                    source[source[..., 3] == 0, :3] = pixels[source[..., 3] == 0, :3]
                assert psnr(source, pixels, CHANNELS[dds.codec]) > min(item["psnr"], 48) - 1.5, texture["file"]
