"""cook-textures: its containers, read by their specifications, and its sizes and alpha."""

import struct

import numpy as np
import pytest
from dds import Dds, psnr
from peers import unpacked
from pictures import save
from PIL import Image
from test_cook_textures import bumps, painting


def read_ktx2(path):
    """The header's first fields, the format descriptor in hex, and the levels. Every byte must be accounted for."""
    data = path.read_bytes()
    assert data[:12] == b"\xabKTX 20\xbb\r\n\x1a\n"
    *fields, format_at, format_size, keys_at, keys_size, shared_at, shared_size = struct.unpack_from("<13I2Q", data, 12)
    index = list(struct.iter_unpack("<3Q", data[80 : 80 + 24 * fields[7]]))
    assert (format_at, keys_at, shared_at, shared_size) == (80 + 24 * len(index), format_at + format_size, 0, 0)
    assert data[keys_at : keys_at + keys_size] == b"\x13\0\0\0KTXwriter\0Tickwork\0\0"
    end = keys_at + keys_size
    levels = []
    for offset, length, full_length in reversed(index):
        assert offset == end
        end += length
        levels.insert(0, unpacked(data[offset:end]))
        assert len(levels[0]) == full_length
    assert end == len(data)
    return fields, data[format_at:keys_at].hex(" ", 4), levels


@pytest.fixture
def cook(tickwork, tmp_path):
    """Cooks one image, and returns its output and its item in the report."""

    def run(pixels, *options, name="wall"):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        save(folder / f"{name}.png", pixels if pixels.dtype == np.uint16 else pixels.astype(np.uint8))
        item = tickwork.items("cook-textures", folder / f"{name}.png", folder / "out", *options)[f"{name}.png"]
        return folder / "out" / item["outputs"][0], item

    return run


WHOLE = "00000000 00000000 ffffffff"
BYTE = "00000000 00000000 ff000000"
FLOAT = "00000000 000080bf 0000803f"


@pytest.mark.parametrize(
    ("codec", "role", "vulkan", "type_size", "descriptor"),
    [
        ("bc1", "color", 134, 1, f"02002800 80010200 03030000 08000000 00000000 00003f01 {WHOLE}"),
        ("bc3", "color", 138, 1, f"02003800 82010200 03030000 10000000 00000000 00003f1f {WHOLE} 40003f00 {WHOLE}"),
        ("bc4", "data", 139, 1, f"02002800 83000100 03030000 08000000 00000000 00003f00 {WHOLE}"),
        ("bc5", "data", 141, 1, f"02003800 84000100 03030000 10000000 00000000 00003f00 {WHOLE} 40003f01 {WHOLE}"),
        ("bc7", "data", 145, 1, f"02002800 86000100 03030000 10000000 00000000 00007f00 {WHOLE}"),
        ("r16", "data", 70, 2, "02002800 01000100 00000000 02000000 00000000 00000f00 00000000 00000000 ffff0000"),
        (
            "rgba8",
            "color",
            43,
            1,
            "02005800 01010200 00000000 04000000 00000000 "
            f"00000700 {BYTE} 08000701 {BYTE} 10000702 {BYTE} 1800071f {BYTE}",
        ),
        (
            "rgba32f",
            "color",
            109,
            4,
            "02005800 01010100 00000000 10000000 00000000 "
            f"00001fc0 {FLOAT} 20001fc1 {FLOAT} 40001fc2 {FLOAT} 60001fcf {FLOAT}",
        ),
    ],
)
def test_ktx2_holds_the_same_levels_as_dds_under_the_specified_header(cook, codec, role, vulkan, type_size, descriptor):
    options = ("--codec", codec, "--role", role)
    path, _ = cook(painting(alpha=True), *options, "--container", "ktx2")
    fields, described, levels = read_ktx2(path)
    assert fields == [vulkan, type_size, 96, 64, 0, 0, 1, 7, 2]
    assert described == f"{len(descriptor.split()) * 4 + 8:02x}000000 00000000 {descriptor}"
    assert b"".join(levels) == cook(painting(alpha=True), *options)[0].read_bytes()[148:]


@pytest.mark.parametrize(
    ("source", "name", "code"),
    [(painting(), "wall", b"DXT1"), (painting(alpha=True), "wall", b"DXT5"), (bumps(), "wall_normal", b"DXT1")],
)
def test_the_old_header_gets_bc1_or_bc3_which_pillow_opens(cook, source, name, code):
    path, item = cook(source, "--container", "dx9", name=name)
    assert (path.suffix, path.read_bytes()[84:88], item["srgb"]) == (".dds", code, False)
    assert psnr(source, np.array(Image.open(path).convert("RGBA"), int), source.shape[2]) > 30


def test_a_small_sprite_keeps_its_pixels_under_the_old_header(cook):
    source = painting(13, 9, alpha=True)
    assert np.array_equal(np.array(Image.open(cook(source, "--container", "dx9")[0])), source)


def test_a_codec_that_the_container_cannot_hold_is_refused_before_any_work(tickwork, tmp_path):
    options = ("--container", "dx9", "--codec", "bc7")
    assert "dx9 can't hold BC7" in tickwork.run("cook-textures", tmp_path, tmp_path / "out", *options, status=2).stderr


def test_no_srgb_changes_the_tag_and_nothing_else(cook):
    tagged, untagged = (Dds(cook(painting(), *options)[0]) for options in ([], ["--no-srgb"]))
    assert (tagged.srgb, untagged.srgb) == (True, False)
    assert tagged.levels == untagged.levels


@pytest.mark.parametrize(("options", "half"), [([], 188), (["--no-srgb"], 128), (["--role", "data"], 255)])
def test_premultiplying_is_in_the_values_that_the_gpu_blends(cook, options, half):
    source = np.full((8, 8, 4), 255)
    source[..., 3] = 128
    source[:, :2, 3] = 0
    path, item = cook(source, "--premultiply", "--codec", "rgba8", *options)
    dds = Dds(path)
    assert list(dds.pixels()[0, 7]) == [half, half, half, 128]
    assert list(dds.pixels()[0, 0]) == ([0] * 4 if half < 255 else [255, 255, 255, 0])
    assert path.read_bytes()[144] == (2 if item.get("premultiplied") else 0) == (2 if half < 255 else 0)
    if options == ["--no-srgb"]:
        assert all(np.array_equal(dds.pixels(level)[..., 0], dds.pixels(level)[..., 3]) for level in range(4))


@pytest.mark.parametrize(
    ("size", "options", "whole", "content"),
    [
        ((300, 100), "--power-of-two", (256, 128), None),
        ((384, 2), "--power-of-two --codec bc1", (512, 4), None),
        ((300, 100), "--power-of-two --max-size 200", (128, 32), None),
        ((300, 100), "--power-of-two --fit pad", (512, 128), (300, 100)),
        ((300, 100), "--power-of-two --fit pad --max-size 300", (256, 128), (256, 85)),
        ((30, 17), "--fit pad", (32, 20), (30, 17)),
        ((30, 17), "--fit pad --max-size 30", (28, 16), None),
        ((30, 17), "--fit pad --codec rgba8", (30, 17), None),
    ],
)
def test_sizes(cook, size, options, whole, content):
    path, item = cook(painting(*size), *options.split())
    assert Dds(path).sizes[0] == (item["width"], item["height"]) == whole
    assert (item.get("content_width"), item.get("content_height")) == (content or (None, None))


@pytest.mark.parametrize(("role", "corner", "alpha"), [("color", 99, 0), ("color", 255, 255), ("data", 99, 255)])
def test_padding_keeps_every_pixel_repeats_the_edge_and_is_clear_around_a_sprite(cook, role, corner, alpha):
    source = painting(21, 10)
    source[0, 0, 3] = corner
    options = ("--fit", "pad", "--power-of-two", "--codec", "rgba8", "--role", role)
    path, item = cook(source, *options)
    expected = np.pad(source, ((0, 6), (0, 11), (0, 0)), "edge")
    expected[10:, :, 3] = expected[:, 21:, 3] = alpha
    assert np.array_equal(Dds(path).pixels(), expected)
    assert "Padded from 21×10 to 32×16" in item["message"]


def test_audit_passes_what_is_written_and_finds_damage_inside_a_packed_level(cook, tickwork):
    path, _ = cook(painting(), "--container", "ktx2")
    assert tickwork.items("audit", path.parent, "--strict")["wall.ktx2"]["gpu_bytes"] == 16 * (
        384 + 96 + 24 + 6 + 2 + 1 + 1
    )
    data = bytearray(path.read_bytes())
    data[-100] ^= 1
    path.write_bytes(data)
    assert "mip level 0 can't be unpacked" in tickwork.items("audit", path.parent, status=1)["wall.ktx2"]["message"]
