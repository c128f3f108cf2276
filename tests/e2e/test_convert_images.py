"""convert-images, judged by Pillow."""

import csv
import struct

import numpy as np
import pictures
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import noise, png_chunk, rgba, rgba16, save
from PIL import Image, PngImagePlugin


class Conversion:
    def __init__(self, tickwork, folder):
        self.tickwork, self.source, self.output = tickwork, folder / "in", folder / "out"
        self.source.mkdir()

    def __call__(self, *options, status=0):
        return self.tickwork.items("convert-images", self.source, self.output, *options, status=status)


@pytest.fixture
def convert(tickwork, tmp_path):
    return Conversion(tickwork, tmp_path)


def colours(path):
    return np.unique(rgba(path).reshape(-1, 4), axis=0).tolist()


def test_every_kind_of_file_keeps_its_pixels(convert):
    image = Image.fromarray(noise(37, 51, 4))
    modes = {mode: image.convert("RGB").convert(mode) for mode in ("1", "L", "P", "RGB")}
    modes |= {"RGBA": image, "LA": image.convert("LA")}
    kinds = [("png", mode, {}) for mode in modes] + [("png", "P", {"transparency": bytes(range(200))})]
    kinds += [("bmp", mode, {}) for mode in ("1", "L", "P", "RGB")]
    kinds += [("jpg", mode, {"progressive": progressive}) for mode in ("L", "RGB") for progressive in (False, True)]
    kinds += [("webp", mode, {"lossless": lossless}) for mode in ("RGB", "RGBA") for lossless in (False, True)]
    kinds += [("tif", "RGB", {"compression": "jpeg"}), ("tif", "1", {"compression": "group4"})]
    kinds += [
        ("tif", mode, {"compression": how}) for mode in modes for how in ("raw", "tiff_lzw", "tiff_adobe_deflate")
    ]
    for mode in ("L", "LA", "P", "RGB", "RGBA"):
        kinds += [("tga", mode, {"rle": rle, "orientation": origin}) for rle in (False, True) for origin in (-1, 1)]
    files = [save(convert.source / f"{i}.{kind}", modes[mode], **how) for i, (kind, mode, how) in enumerate(kinds)]
    convert()
    for file, kind in zip(files, kinds, strict=True):
        assert_array_equal(rgba(convert.output / f"{file.stem}.png"), rgba(file), str(kind))


def test_an_indexed_tiff_keeps_its_alpha_channel(convert):
    image = Image.fromarray(noise(9, 7, 3)).quantize(16).convert("PA")
    image.putalpha(Image.fromarray(noise(9, 7)))
    file = save(convert.source / "bytes.tif", image)
    # Two pixels of four bits a sample: red at full alpha, then blue at a fifth.
    palette = [65535] + [0] * 32 + [65535] + [0] * 14
    nibbles = {256: [2], 258: [4, 4], 320: palette}
    (convert.source / "nibbles.tif").write_bytes(
        pictures.tiff(np.uint8([[[0x0F, 0x13]]]), photometric=3, extra=2, more_tags=nibbles)
    )
    convert()
    assert_array_equal(rgba(convert.output / "bytes.png"), rgba(file))
    assert rgba(convert.output / "nibbles.png").tolist() == [[[255, 0, 0, 255], [0, 0, 255, 51]]]


def test_a_ycbcr_tiff_is_refused_by_that_name(convert):
    save(convert.source / "frame.tif", Image.new("YCbCr", (4, 4)))
    assert "YCbCr" in convert(status=1)["frame.tif"]["message"]


def test_an_indexed_psd_keeps_its_alpha_channel(convert):
    header = b"8BPS" + struct.pack(">H6xHIIHH", 1, 2, 1, 2, 8, 2)
    palette = np.zeros((3, 256), np.uint8)
    palette[0, 0] = palette[2, 1] = 255
    sections = struct.pack(">I", 768) + palette.tobytes() + bytes(10)
    (convert.source / "a.psd").write_bytes(header + sections + bytes([0, 1, 255, 51]))
    convert()
    assert rgba(convert.output / "a.png").tolist() == [[[255, 0, 0, 255], [0, 0, 255, 51]]]


def test_tiff_layouts_keep_all_16_bits(convert):
    pixels = noise(21, 37, 4, dtype=np.uint16)
    layouts = [{}, {"order": ">"}, {"planar": True}, {"tile": 16}, {"tile": 16, "planar": True}]
    for i, layout in enumerate(layouts):
        (convert.source / f"{i}.tiff").write_bytes(pictures.tiff(pixels, extra=2, **layout))
    (convert.source / "matted.tif").write_bytes(pictures.tiff(np.uint8([[[51, 17, 0, 51]]]), extra=1))
    (convert.source / "negative.tif").write_bytes(pictures.tiff(np.uint8([[[55]]]), photometric=0))
    convert()
    for i, layout in enumerate(layouts):
        assert_array_equal(rgba16(convert.output / f"{i}.png"), pixels, str(layout))
    assert colours(convert.output / "matted.png") == [[255, 85, 0, 51]]
    assert colours(convert.output / "negative.png") == [[200, 200, 200, 255]]


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif"])
def test_every_orientation_comes_out_upright(convert, extension):
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[0x0112] = orientation
        save(convert.source / f"{orientation}.{extension}", noise(19, 35, 3), exif=exif)
    convert()
    for file in convert.source.iterdir():
        assert_array_equal(rgba(convert.output / f"{file.stem}.png"), rgba(file), file.name)
    assert rgba(convert.output / "6.png").shape == (35, 19, 4)


def test_content_decides_the_format(convert):
    file = save(convert.source / "PHOTO.PNG", noise(8, 8, 3), format="JPEG")
    convert()
    assert_array_equal(rgba(convert.output / "PHOTO.png"), rgba(file))


def test_a_checker_halves_by_its_role(convert):
    checker = (np.indices((32, 32)).sum(axis=0) % 2 * 255).astype(np.uint8)
    save(convert.source / "wall.png", checker)
    save(convert.source / "wall_ao.png", checker)
    items = convert("--scale", 0.5)
    assert [items[name]["role"] for name in ("wall.png", "wall_ao.png")] == ["color", "data"]
    assert colours(convert.output / "wall.png") == [[188, 188, 188, 255]]
    assert colours(convert.output / "wall_ao.png") == [[128, 128, 128, 255]]
    convert("--scale", 0.5, "--role", "data")
    assert colours(convert.output / "wall.png") == [[128, 128, 128, 255]]


def test_colour_is_converted_from_its_profile(convert):
    grey = Image.new("RGB", (8, 8), (128, 128, 128))
    for extension in ("png", "jpg", "webp", "tif"):
        save(convert.source / f"{extension}.{extension}", grey, icc_profile=pictures.linear_profile(), lossless=True)
    save(convert.source / "grey.png", grey.convert("L"), icc_profile=pictures.linear_grey_profile())
    save(convert.source / "indexed.png", grey.quantize(2), icc_profile=pictures.linear_profile())
    for name, item in convert().items():
        assert "Converted to sRGB" in item["message"], name
        assert_allclose(colours(convert.output / item["outputs"][0]), [[188, 188, 188, 255]], atol=1, err_msg=name)


def test_converting_a_profile_keeps_alpha_and_darks(convert):
    ramp = np.arange(256, dtype=np.uint8)[None]
    save(convert.source / "a.png", np.dstack([ramp] * 4), icc_profile=pictures.linear_profile())
    save(convert.source / "b.png", np.dstack([ramp] * 2), icc_profile=pictures.linear_grey_profile())
    convert()
    light = ramp / 255
    expected = 255 * np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    for name in ("a.png", "b.png"):
        assert_allclose(rgba(convert.output / name)[..., 1], expected, atol=1)
        assert_array_equal(rgba(convert.output / name)[..., 3], ramp)


def test_tags_are_ignored_for_normals_and_data(convert):
    flat = Image.new("RGB", (8, 8), (128, 128, 255))
    gamma = PngImagePlugin.PngInfo()
    gamma.add(b"gAMA", struct.pack(">I", 100000))
    save(convert.source / "a_n.png", flat, icc_profile=pictures.linear_profile())
    save(convert.source / "b_n.png", flat, pnginfo=gamma)
    save(convert.source / "c_orm.png", flat, icc_profile=pictures.linear_profile())
    for name in convert("--scale", 0.5):
        assert colours(convert.output / name) == [[128, 128, 255, 255]]
        assert Image.open(convert.output / name).info == {}


@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_cmyk_becomes_srgb(convert, extension):
    cyan = Image.new("CMYK", (8, 8), (255, 0, 0, 0))
    save(convert.source / f"plain.{extension}", cyan)
    save(convert.source / f"tagged.{extension}", cyan, icc_profile=pictures.grey_ink_profile())
    convert()
    assert_allclose(colours(convert.output / "plain.png"), [[0, 255, 255, 255]], atol=2)
    assert_allclose(colours(convert.output / "tagged.png"), [[119, 119, 119, 255]], atol=2)


def test_webp_is_lossless_until_a_quality_is_given(convert):
    pixels = noise(32, 32, 4)
    pixels[:16, :, 3] = 0
    save(convert.source / "a.png", pixels)
    convert("--format", "webp")
    assert_array_equal(rgba(convert.output / "a.webp"), pixels)
    lossless_size = (convert.output / "a.webp").stat().st_size
    convert("--format", "webp", "--quality", 20)
    assert (convert.output / "a.webp").stat().st_size < lossless_size / 2
    assert_array_equal(rgba(convert.output / "a.webp")[..., 3], pixels[..., 3])


@pytest.mark.parametrize("extension", ["webp", "jpeg"])
@pytest.mark.parametrize("role", ["data", "normal"])
def test_a_lossy_format_keeps_the_channels_of_a_map_apart(convert, extension, role):
    pixels = np.full((32, 32, 3), 128, np.uint8)
    pixels[..., 0] = noise(32, 32)
    save(convert.source / "a.png", pixels)
    item = convert("--format", extension, "--quality", 50, "--role", role)["a.png"]
    assert_array_equal(rgba(convert.output / item["outputs"][0])[..., 1:3], 128)
    assert ("lossless" in item["message"]) == (extension == "webp")


def test_jpeg_says_what_became_of_alpha_and_of_16_bits(convert):
    save(convert.source / "clear.png", Image.new("RGBA", (8, 8), (0, 0, 0, 0)))
    save(convert.source / "opaque.png", Image.new("RGBA", (8, 8), (0, 0, 0, 255)))
    save(convert.source / "a_orm.png", Image.new("RGBA", (8, 8), (10, 200, 90, 0)))
    save(convert.source / "deep.png", np.full((8, 8), 100 * 257, np.uint16))
    items = convert("--format", "jpeg")
    assert colours(convert.output / "clear.jpg") == [[255, 255, 255, 255]]
    assert_allclose(colours(convert.output / "a_orm.jpg"), [[10, 200, 90, 255]], atol=2)
    assert colours(convert.output / "deep.jpg") == [[100, 100, 100, 255]]
    assert "background" in items["clear.png"]["message"]
    assert "left out" in items["a_orm.png"]["message"]
    assert "8 bits" in items["deep.png"]["message"]
    assert items["opaque.png"]["message"] == ""
    convert("--format", "jpeg", "--background", "ff8000")
    assert_allclose(colours(convert.output / "clear.jpg"), [[255, 128, 0, 255]], atol=2)


def test_scale_comes_before_max_size(convert):
    for name, shape in {"wide": (30, 100), "small": (5, 7), "line": (1, 900)}.items():
        save(convert.source / f"{name}.png", noise(*shape, 3))
    items = convert("--scale", 2, "--max-size", 50, "--filter", "nearest")
    sizes = {name: Image.open(convert.output / name).size for name in items}
    assert sizes == {"wide.png": (50, 15), "small.png": (14, 10), "line.png": (50, 1)}
    assert_array_equal(rgba(convert.output / "small.png")[..., :3], noise(5, 7, 3).repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize(
    "options", [("--quality", 80), ("--scale", 0), ("--max-size", 0), ("--format", "gif"), ("--background", "white")]
)
def test_a_wrong_option_is_named_and_nothing_is_written(convert, options):
    save(convert.source / "a.png", noise(4, 4))
    result = convert.tickwork.run("convert-images", convert.source, convert.output, *options, status=2)
    assert options[0].removeprefix("--") in result.stderr
    assert not convert.output.exists()


def test_a_bad_file_fails_alone_with_its_cause(convert):
    causes = {"empty.png": "is empty", "text.png": "is not a PNG"}
    (convert.source / "empty.png").write_bytes(b"")
    (convert.source / "text.png").write_text("These are not the pixels you are looking for.")
    for extension in ("png", "jpg", "webp", "tif", "tga", "bmp"):
        file = save(convert.source / f"half-{extension}.{extension}", noise(64, 64, 3))
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        causes[file.name] = "cut short"
    good = save(convert.source / "good.png", noise(64, 64, 3)).read_bytes()
    jpeg = save(convert.source / "closed.jpg", noise(64, 64, 3)).read_bytes()
    (convert.source / "closed.jpg").write_bytes(jpeg[: len(jpeg) // 2] + b"\xff\xd9")
    (convert.source / "flipped.png").write_bytes(good[:500] + bytes([good[500] ^ 1]) + good[501:])
    for name, side in {"huge.png": 40000, "liar.png": 30000}.items():
        header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
        (convert.source / name).write_bytes(good[:8] + header + good[33:])
    frames = [Image.new("RGB", (4, 4), color) for color in ("red", "blue")]
    save(convert.source / "moving.webp", frames[0], save_all=True, append_images=frames[1:])
    save(convert.source / "signed.tif", np.zeros((4, 4), np.int32))
    for name in ("profile.jpg", "tagged.png"):
        save(convert.source / name, frames[0], icc_profile=b"not a profile" * 20)
        causes[name] = "colour profile"
    causes |= {"closed.jpg": "premature end", "flipped.png": "damaged", "huge.png": "32,768", "liar.png": "cut short"}
    causes |= {"moving.webp": "animated", "signed.tif": "signed"}

    items = convert(status=1)
    for name, cause in causes.items():
        assert items[name]["status"] == "failed", name
        assert cause in items[name]["message"], name
    assert [file.name for file in convert.output.glob("*.png")] == ["good.png"]


def test_an_output_over_a_limit_fails(convert):
    save(convert.source / "long.png", noise(1, 20000))
    assert "32,768" in convert("--scale", 2, status=1)["long.png"]["message"]
    assert "16,383" in convert("--format", "webp", status=1)["long.png"]["message"]


def test_all_of_pngsuite_keeps_every_bit(tickwork, assets, tmp_path):
    items = tickwork.items("convert-images", assets / "pngsuite", tmp_path)
    assert len(items) == 161
    for name in items:
        assert_array_equal(rgba16(tmp_path / name), rgba16(assets / "pngsuite" / name), name)


@pytest.mark.parametrize("folder", ["textures", "sprites", "orientation"])
def test_real_images_keep_their_pixels(tickwork, assets, tmp_path, folder):
    items = tickwork.items("convert-images", assets / folder, tmp_path)
    assert len(items) == sum(file.suffix in (".png", ".jpg") for file in (assets / folder).rglob("*"))
    for name, item in items.items():
        assert np.array_equal(rgba(tmp_path / item["outputs"][0]), rgba(assets / folder / name)), name


def test_real_textures_get_their_roles_and_halve_as_pillow_does(tickwork, assets, tmp_path):
    items = tickwork.items("convert-images", assets / "textures", tmp_path, "--scale", 0.5)
    with (assets / "textures.tsv").open() as table:
        roles = {row["file"]: row["role"] for row in csv.DictReader(table, delimiter="\t")}
    assert {name: item["role"] for name, item in items.items()} == roles
    for name, item in items.items():
        halved = rgba(tmp_path / item["outputs"][0])
        if item["role"] == "normal":
            assert_allclose(np.linalg.norm(halved[..., :3] / 127.5 - 1, axis=2), 1, atol=0.01, err_msg=name)
        if item["role"] == "data":
            green = Image.fromarray(rgba(assets / "textures" / name)[..., 1].astype(np.float32))
            expected = np.clip(green.resize(halved.shape[1::-1], Image.Resampling.LANCZOS), 0, 255)
            assert_allclose(halved[3:-3, 3:-3, 1], expected[3:-3, 3:-3], atol=0.51, err_msg=name)
