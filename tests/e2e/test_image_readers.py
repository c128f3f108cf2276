"""What the image readers make of channels, tags and pages, in files laid out from each format's specification."""

import io
import struct
import zlib

import numpy as np
import pictures
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pictures import noise, png_chunk, rgba, save
from PIL import Image, TiffImagePlugin

RED = [255, 0, 0]


@pytest.fixture
def read(tickwork, tmp_path):
    """Converts one file, checks that audit agrees, and returns its pixels, if any, and the item's message."""

    def convert(name, content, status=0):
        file = tmp_path / "in" / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
        tickwork.run("audit", file, status=status)
        item = tickwork.items("convert-images", file, tmp_path / "out", status=status)[name]
        return None if status else rgba(tmp_path / "out" / item["outputs"][0]), item["message"]

    return convert


def tga(alphas, bits, declared_bits, attributes=None):
    """A row of red pixels. `attributes` is the extension area's word on what the spare bits hold."""
    file = struct.pack("<BBB9xHHBB", 0, 0, 2, len(alphas), 1, bits, declared_bits)
    for alpha in alphas:
        file += bytes([0, 0, 255, alpha]) if bits == 32 else struct.pack("<H", 0x7C00 | alpha >> 7 << 15)
    if attributes is None:
        return file
    return file + struct.pack("<H492xBII", 495, attributes, len(file), 0) + b"TRUEVISION-XFILE.\0"


@pytest.mark.parametrize(
    ("stored", "layout", "expected", "said"),
    [
        ([0, 7], (32, 0, 0), [255, 255], "opaque"),
        ([0, 7], (32, 8, 1), [255, 255], "opaque"),
        ([0, 0], (32, 8, 2), [255, 255], "opaque"),
        ([0, 7], (32, 8, 2), [0, 7], "taken as alpha"),
        ([0, 7], (32, 0), [0, 7], "taken as alpha"),
        ([0, 0], (32, 8), [0, 0], ""),
        ([0, 0], (32, 0, 3), [0, 0], ""),
        ([255, 255], (32, 8, 0), [255, 255], ""),
        ([0, 0], (16, 1), [255, 255], "opaque"),
        ([0, 255], (16, 1), [0, 255], ""),
        ([0, 255], (16, 0, 3), [0, 255], ""),
        ([0, 255], (16, 1, 0), [255, 255], "opaque"),
    ],
)
def test_a_tga_has_the_alpha_that_it_declares(read, stored, layout, expected, said):
    pixels, message = read("a.tga", tga(stored, *layout))
    assert pixels.tolist() == [[[*RED, alpha] for alpha in expected]]
    assert said in message and bool(said) == bool(message)


def resource(number, data):
    return b"8BIM" + struct.pack(">HHI", number, 0, len(data)) + data + bytes(len(data) % 2)


def saved_channels(*names, old=False):
    """Photoshop's list of the channels after the colours. "Gold" is a spot ink."""
    kinds = b"".join(bytes(12) + bytes([2 if name == "Gold" else 1]) + bytes(old) for name in names)
    listed = resource(1006, b"".join(bytes([len(name)]) + name.encode() for name in names))
    return listed + (resource(1007, kinds) if old else resource(1077, struct.pack(">I", 1) + kinds))


def psd(planes, resources=b"", layers=0, packed=False):
    """An RGB document of one row."""
    file = b"8BPS" + struct.pack(">H6xHIIHH", 1, len(planes), 1, len(planes[0]), 8, 3)
    for section in (b"", resources, struct.pack(">Ih", 2, layers) if layers else b""):
        file += struct.pack(">I", len(section)) + section
    rows = [(bytes([len(plane) - 1]) if packed else b"") + bytes(plane) for plane in planes]
    sizes = b"".join(struct.pack(">H", len(row)) for row in rows) if packed else b""
    return file + struct.pack(">H", packed) + sizes + b"".join(rows)


RED_PLANES = [[255, 255], [0, 0], [0, 0]]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(
    ("extras", "resources", "layers", "expected", "said"),
    [
        ([[0, 255]], saved_channels("Gold"), 0, [255, 255], '"Gold" was left out'),
        ([[0, 255]], saved_channels("Gold", old=True), 1, [255, 255], '"Gold" was left out'),
        ([[0, 0]], saved_channels("Alpha 1"), 0, [255, 255], '"Alpha 1" is empty'),
        ([[0, 9]], saved_channels("Alpha 1"), 1, [0, 9], '"Alpha 1" was taken as alpha'),
        ([[1, 2], [0, 9]], saved_channels("Gold", "Alpha 1"), 0, [0, 9], '"Gold" was left out'),
        ([[0, 9], [1, 2]], saved_channels("Transparenz", "Alpha 1"), -1, [0, 9], '"Alpha 1" was left out'),
        ([[0, 0], [1, 2]], saved_channels("Gold"), -1, [0, 0], '"Gold" was left out'),
    ],
)
def test_a_psd_takes_alpha_from_transparency_or_a_painted_channel(
    read, extras, resources, layers, expected, said, packed
):
    pixels, message = read("a.psd", psd(RED_PLANES + extras, resources, layers, packed))
    assert pixels.tolist() == [[[*RED, alpha] for alpha in expected]]
    assert said in message


def test_a_psd_that_claims_no_merged_image_is_judged_by_its_pixels(read):
    flag = resource(1057, bytes([0, 0, 0, 1, 0]))
    assert read("real.psd", psd(RED_PLANES, flag, layers=1))[0].tolist() == [[[*RED, 255]] * 2]
    for name, row in {"blank.psd": [255, 255, 255], "notice.psd": [255, 0, 255]}.items():
        assert "Maximize Compatibility" in read(name, psd([row] * 3, flag, layers=1), status=1)[1]


@pytest.mark.parametrize("layout", [{}, {"planar": True}, {"tile": 16, "planar": True}])
def test_a_tiff_takes_alpha_from_the_sample_that_is_marked_so(read, layout):
    pixels = noise(3, 5, 5)
    second, message = read("second.tif", pictures.tiff(pixels, more_tags={338: [0, 2]}, **layout))
    assert_array_equal(second, pixels[..., [0, 1, 2, 4]])
    assert message == "Extra channel 1 was left out."
    neither, _ = read("neither.tif", pictures.tiff(pixels, more_tags={338: [0, 0]}, **layout))
    assert_array_equal(neither, np.dstack([pixels[..., :3], np.full((3, 5), 255)]))
    untagged, message = read("untagged.tif", pictures.tiff(pixels[..., :4], **layout))
    assert_array_equal(untagged, pixels[..., :4])
    assert "taken as alpha" in message


def test_a_painted_channel_in_a_photoshop_tiff_is_alpha(read):
    pixels = noise(3, 5, 5)
    tags = {338: [0, 0], 34377: list(saved_channels("Gold", "Alpha 1"))}
    result, message = read("a.tif", pictures.tiff(pixels, more_tags=tags))
    assert_array_equal(result, pixels[..., [0, 1, 2, 4]])
    assert '"Alpha 1" was taken as alpha' in message


def pages(*sides, reduced):
    file = io.BytesIO()
    writer = TiffImagePlugin.AppendingTiffWriter(file)
    for number, side in enumerate(sides):
        Image.new("RGB", (side, side), (side, 0, 0)).save(writer, "TIFF", tiffinfo={254: int(number in reduced)})
        writer.newFrame()
    return file.getvalue()


def test_a_thumbnail_or_a_mip_is_no_second_page(read):
    for sides, reduced in [((21, 4), [1]), ((4, 21), [0]), ((21, 10, 5, 3, 1), [])]:
        pixels, message = read(f"{sides}.tif", pages(*sides, reduced=reduced))
        assert_array_equal(pixels, np.full((21, 21, 4), (21, 0, 0, 255)))
        assert "left out" in message
    for sides, reduced in [((21, 21), []), ((1, 1), []), ((21, 4), []), ((21, 4, 21), [1])]:
        file = pages(*sides, reduced=reduced)
        assert "several pages" in read(f"{sides}.tif", file, status=1)[1]


def png(row, before=b"", after=b""):
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", len(row), 1, 8, 2, 0, 0, 0))
    pixels = png_chunk(b"IDAT", zlib.compress(b"\0" + np.uint8(row).tobytes()))
    return b"\x89PNG\r\n\x1a\n" + header + before + pixels + after + png_chunk(b"IEND", b"")


def test_a_png_of_several_frames_is_refused(read, tmp_path):
    frames = [Image.new("RGB", (4, 4), color) for color in ("red", "blue")]
    for name, options in {"two.png": {}, "behind.png": {"default_image": True}}.items():
        file = save(tmp_path / name, frames[0], save_all=True, append_images=frames[1:], **options)
        assert "animated" in read(name, file.read_bytes(), status=1)[1]
    one_frame = png_chunk(b"acTL", struct.pack(">II", 1, 0)) + png_chunk(b"fcTL", struct.pack(">III14x", 0, 1, 1))
    assert read("one.png", png([RED], one_frame))[0].tolist() == [[[*RED, 255]]]


def test_a_whole_profile_in_an_unclosed_stream_is_used(read):
    packer = zlib.compressobj()
    stream = packer.compress(pictures.linear_profile()) + packer.flush(zlib.Z_SYNC_FLUSH)
    pixels, _ = read("a.png", png([[128] * 3], png_chunk(b"iCCP", b"p\0\0" + stream)))
    assert_allclose(pixels, [[[188, 188, 188, 255]]], atol=1)


@pytest.mark.parametrize(
    ("codes", "stored", "expected"),
    [
        ((1, 13, 0, 1), [200, 100, 50], [200, 100, 50]),
        ((12, 13, 0, 1), [200, 100, 50], [215, 93, 31]),  # By the matrices of CSS Color 4.
        ((1, 8, 0, 1), [128, 0, 255], [188, 0, 255]),
        ((1, 7, 0, 1), [128, 0, 255], [141, 0, 255]),  # SMPTE 240's curve makes 128 into 0.267 of full light.
        ((4, 8, 0, 1), [128, 128, 128], [188, 188, 188]),
        ((1, 13, 0, 0), [16, 126, 235], [0, 128, 255]),
    ],
)
def test_cicp_outranks_a_profile(read, codes, stored, expected):
    profile = png_chunk(b"iCCP", b"p\0\0" + zlib.compress(pictures.linear_profile()))
    pixels, message = read("a.png", png([stored], profile + png_chunk(b"cICP", bytes(codes))))
    assert_allclose(pixels, [[[*expected, 255]]], atol=1)
    assert ("Converted to sRGB" in message) == (stored != expected)


def test_hdr_and_unknown_colour_codes_are_refused(read):
    assert "PQ" in read("a.png", png([RED], png_chunk(b"cICP", bytes([9, 16, 0, 1]))), status=1)[1]
    assert "primaries 99" in read("b.png", png([RED], png_chunk(b"cICP", bytes([99, 13, 0, 1]))), status=1)[1]


def test_an_ignored_gamma_is_named(read):
    assert "gamma" in read("a.png", png([RED], png_chunk(b"gAMA", struct.pack(">I", 100000))))[1]
    assert read("b.png", png([RED], png_chunk(b"gAMA", struct.pack(">I", 45455))))[1] == ""


def test_an_ignored_white_point_is_named(read):
    def said(name, *white):
        numbers = struct.pack(">8I", *white, 64000, 33000, 30000, 60000, 15000, 6000)
        return read(name, png([RED], png_chunk(b"cHRM", numbers)))[1]

    assert "chromaticity" in said("d50.png", 34570, 35850)
    assert said("d65.png", 31270, 32900) == ""


def test_further_images_in_a_jpeg_are_named(read, tmp_path):
    first, second = (Image.new("RGB", (8, 8), color) for color in ("red", "blue"))
    first.save(tmp_path / "two.mpo", save_all=True, append_images=[second])
    pixels, message = read("two.jpg", (tmp_path / "two.mpo").read_bytes())
    assert_allclose(pixels[0, 0], [*RED, 255], atol=2)
    assert "further images" in message
    assert read("one.jpg", save(tmp_path / "one.jpg", first).read_bytes())[1] == ""


def test_a_tiff_whose_zero_is_white_inverts_its_grey_but_not_its_alpha(read):
    pixels, _ = read("a.tif", pictures.tiff(np.uint8([[[45, 66]]]), more_tags={262: [0], 338: [2]}))
    assert pixels.tolist() == [[[210, 210, 210, 66]]]


def test_an_orientation_after_the_pixels_turns_a_png(read, tickwork, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    pixels, _ = read("a_ao.png", png([[9] * 3, [7] * 3], after=png_chunk(b"eXIf", exif.tobytes()[6:])))
    assert pixels[..., 0].tolist() == [[9], [7]]
    tickwork.run("pack-channels", tmp_path / "in", tmp_path / "packed", "--red", "_ao")
    assert rgba(tmp_path / "packed/a_channels.png")[..., 0].tolist() == [[9], [7]]


@pytest.mark.parametrize("tool", [["pack-atlas"], ["pack-channels", "--red", "_ao:r"], ["cook-textures"]])
def test_every_tool_passes_on_what_the_reader_decided(tickwork, tmp_path, tool):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a_ao.psd").write_bytes(psd([*RED_PLANES, [0, 255]], saved_channels("Gold")))
    (item,) = tickwork.items(tool[0], tmp_path / "in", tmp_path / "out", *tool[1:]).values()
    assert '"Gold" was left out' in item["message"]
