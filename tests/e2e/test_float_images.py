"""Radiance HDR, OpenEXR and floating-point TIFF in every image tool, judged by OpenImageIO."""

import io
import json
import runpy
import struct
import subprocess

import numpy as np
import pytest
from conftest import CHECKOUT
from model_files import Gltf, textured
from numpy.testing import assert_allclose, assert_array_equal
from peers import program
from PIL import Image, ImageCms


@pytest.fixture(autouse=True)
def _has_oiiotool():
    program("oiiotool")


def oiiotool(*words):
    return subprocess.run(["oiiotool", *map(str, words)], check=True, capture_output=True, text=True).stdout


def write_exr(file, pixels, names="RGBA", deep=False):
    """Uncompressed floats, laid out by the format's specification."""
    height, width, count = pixels.shape
    order = sorted(range(count), key=lambda channel: names[channel])
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    attributes = {
        b"channels\0chlist": b"".join(names[c].encode() + struct.pack("<x4I", 2, 0, 1, 1) for c in order) + b"\0",
        b"compression\0compression": b"\0",
        b"dataWindow\0box2i": window,
        b"displayWindow\0box2i": window,
        b"lineOrder\0lineOrder": b"\0",
    }
    if deep:  # Only in name.
        attributes |= {b"type\0string": b"deepscanline", b"name\0string": b"a", b"version\0int": b"\1\0\0\0"}
        attributes[b"chunkCount\0int"] = struct.pack("<I", height)
    header = b"v/1\1" + struct.pack("<I", 0xC02 if deep else 0x402)
    header += b"".join(name + struct.pack("<xI", len(value)) + value for name, value in attributes.items()) + b"\0"
    rows = [row[:, order].T.astype("<f4").tobytes() for row in pixels]
    first = len(header) + 8 * height
    table = b"".join(struct.pack("<Q", first + y * (8 + len(row))) for y, row in enumerate(rows))
    file.write_bytes(header + table + b"".join(struct.pack("<2I", y, len(row)) + row for y, row in enumerate(rows)))
    return file


def light(height=40, width=70, channels=3):
    return np.random.default_rng(5).uniform(0.1, 2, (height, width, channels)).astype(np.float32) ** 4


class Folder:
    def __init__(self, tickwork, root):
        self.tickwork, self.root, self.source, self.output = tickwork, root, root / "in", root / "out"
        self.source.mkdir()

    def run(self, tool, *options, status=0):
        return self.tickwork.items(tool, self.source, self.output, *options, status=status)

    def to_exr(self, *options, status=0):
        return self.run("convert-images", "--format", "exr", *options, status=status)

    def read(self, file, *steps):
        """As OpenImageIO reads it."""
        plain = self.root / "plain.exr"
        oiiotool(file, "--selectmip", 0, *steps, "--scanline", "-d", "float", "--compression", "none", "-o", plain)
        data = plain.read_bytes()
        left, top, right, bottom = struct.unpack_from("<4i", data, data.index(b"dataWindow\0box2i\0") + 21)
        width, height = right - left + 1, bottom - top + 1
        count = struct.unpack_from("<I", data, data.index(b"channels\0chlist\0") + 16)[0] // 18
        rows = np.frombuffer(data[-height * (8 + 4 * width * count) :], "<f4").reshape(height, -1)
        return rows[:, 2:].reshape(height, count, width).transpose(0, 2, 1)[..., ::-1]

    def made(self, stem):
        return self.read(self.output / f"{stem}.exr")


@pytest.fixture
def folder(tickwork, tmp_path):
    return Folder(tickwork, tmp_path)


def test_every_compression_and_layout_reads_as_openimageio_reads_it(folder):
    master = write_exr(folder.root / "master.exr", light())
    codecs = ["none", "rle", "zips", "zip", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab"]
    kinds = {f"{codec}.exr": ["-d", "half", "--compression", codec, "-o"] for codec in codecs}
    kinds |= {"tiles.exr": ["--tile", 16, 16, "-o"], "mips.exr": ["-otex"], "sky.hdr": ["-o"]}
    kinds["mixed.exr"] = ["-d", "half", "-d", "G=float", "-o"]
    kinds["region.exr"] = ["--origin", "+5-7", "--fullsize", "60x50+0+0", "-o"]
    for depth in "half", "float", "double":
        kinds[f"{depth}.tif"] = ["-d", depth, "--attrib", "tiff:half", 1, "--attrib", "tiff:Predictor", 3, "-o"]
    kinds["planes.tif"] = ["--planarconfig", "separate", "--tile", 16, 16, "--compression", "lzw", "-o"]
    kinds["floats.exr"] = ["-o"]
    for name, steps in kinds.items():
        oiiotool(master, *steps, folder.source / name)
    items = folder.to_exr("--role", "data")
    assert "display window of 60×50" in items["region.exr"]["message"]
    for file in folder.source.iterdir():
        # Versions of the library round DWA's cosines differently.
        tolerance = 0.01 if "dwa" in file.name else 0
        assert_allclose(folder.made(file.stem), folder.read(file, "--croptofull"), tolerance, err_msg=file.name)


def test_real_files_read_as_openimageio_reads_them(folder, assets):
    folder.source = assets / "hdr"
    items = folder.to_exr("--role", "color")
    assert "18 values that were NaN or infinite" in items["BrightRingsNanInf.exr"]["message"]
    for name in items:
        made, expected = folder.made(name[:-4]), folder.read(folder.source / name, "--croptofull")
        assert np.isfinite(made).all()
        assert_allclose(made, np.where(np.isfinite(expected), expected, made), 0, 1e-7, err_msg=name)


def test_layers_and_parts_give_the_main_picture_or_a_cause(folder):
    pixels = light(channels=7)
    pixels[..., 6] = 1
    passes = [f"View.Normal.{axis}" for axis in "XYZ"] + [f"View.Combined.{channel}" for channel in "RGBA"]
    write_exr(folder.source / "render.exr", pixels, passes)
    write_exr(folder.source / "passes.exr", pixels[..., :2], ["View.Mist.Z", "View.Depth.Z"])
    depth = write_exr(folder.source / "far.exr", pixels[..., :1], "Z")
    write_exr(folder.source / "grey.exr", pixels[..., :1], "Y")
    oiiotool(folder.source / "grey.exr", "-d", "half", "-o", folder.source / "grey.exr")
    colour = write_exr(folder.root / "colour.exr", pixels[..., :3])
    parts = [depth, "--attrib", "oiio:subimagename", "depth", colour, "--attrib", "oiio:subimagename", "rgba"]
    oiiotool(*parts, "--siappend", "-o", folder.source / "parts.exr")
    write_exr(folder.source / "deep.exr", pixels[..., :1], "Z", deep=True)

    items = folder.to_exr(status=1)
    assert '"View.Combined" was taken, and not "View.Normal"' in items["render.exr"]["message"]
    assert_allclose(folder.made("render"), pixels[..., 3:], 1e-3)
    assert_allclose(folder.made("parts"), pixels[..., :3], 1e-3)
    assert_array_equal(folder.made("far"), pixels[..., :1])
    assert (items["far.exr"]["role"], items["grey.exr"]["role"]) == ("data", "color")
    assert "none is its main picture" in items["passes.exr"]["message"]
    assert "is a deep OpenEXR" in items["deep.exr"]["message"]
    audited = folder.tickwork.items("audit", folder.source, status=1)
    errors = {name for name, item in audited.items() if "unreadable" in json.dumps(item)}
    assert errors == {"passes.exr", "deep.exr"}


def test_other_primaries_and_profiles_are_converted_for_colour_alone(folder):
    pixels = np.array([[[100, 0, 0], [7, 7, 7], [0.5, 0.5, 0.5]]], np.float32)
    master = write_exr(folder.root / "master.exr", pixels)
    aces_cg = "0.713,0.293,0.165,0.830,0.128,0.044,0.32168,0.33767"
    oiiotool(master, "--attrib:type=float[8]", "chromaticities", aces_cg, "-o", folder.source / "aces.exr")
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(pixels[..., 1] / 7 * [0, 1, 7]).convert("F").save(folder.source / "curved.tif", icc_profile=srgb)
    assert "Converted" in folder.to_exr()["aces.exr"]["message"]
    # The first column of the published matrix from ACEScg to linear sRGB.
    assert_allclose(folder.made("aces")[0], [[170.505, -13.026, -2.4], [7] * 3, [0.5] * 3], 0.004)
    assert_allclose(folder.made("curved").ravel(), [0, 1, 0.21404], 1e-3)
    folder.to_exr("--role", "data")
    assert_array_equal(folder.made("aces"), pixels)


def test_alpha_is_associated_in_colour_and_a_channel_of_its_own_in_data(folder):
    pixels = np.array([[[0.25, 0.1, 0, 0.5], [0.5, 0.25, 0.125, 0]]], np.float32)
    write_exr(folder.source / "glass.exr", pixels)
    write_exr(folder.source / "wall_orm.exr", pixels)
    Image.fromarray(np.array([[[188, 255, 0, 51], [9, 9, 9, 0]]], np.uint8)).save(folder.source / "leaf.png")
    folder.to_exr()
    assert_allclose(folder.made("glass"), pixels, 1e-3)
    assert_array_equal(folder.made("wall_orm"), pixels)
    assert_allclose(folder.made("leaf")[0], [[0.5029 * 0.2, 0.2, 0, 0.2], [0] * 4], 1e-3)
    folder.run("convert-images")
    assert Image.open(folder.output / "glass.png").getpixel((0, 0)) == (188, 124, 0, 128)


def test_halves_are_written_only_where_they_lose_nothing_that_matters(folder):
    oiiotool(write_exr(folder.source / "master.exr", light()), "-o", folder.source / "sky.hdr")
    write_exr(folder.source / "sun.exr", light() * 1e5)
    write_exr(folder.source / "rock_disp_4k.exr", light(channels=1), "Y")
    Image.fromarray(np.arange(60_000, 60_100, dtype=np.uint16).reshape(10, 10)).save(folder.source / "a_height.png")
    Image.new("L", (4, 4), 51).save(folder.source / "a_roughness.png")
    folder.to_exr()
    files = {file.stem: file.read_bytes() for file in folder.output.glob("*.exr")}
    halves = {stem for stem in files if "half" in oiiotool("--info", folder.output / f"{stem}.exr").split(":")[-1]}
    assert halves == {"sky", "a_roughness"}
    assert_allclose(folder.made("a_roughness"), 0.2, 1e-3)
    folder.to_exr("--force", "--jobs", "1")
    assert files == {file.stem: file.read_bytes() for file in folder.output.glob("*.exr")}


def test_a_sky_is_colour_and_a_materials_maps_get_their_roles(folder):
    vectors = np.random.default_rng(2).normal(0, 0.2, (32, 32, 3)) * [1, 1, 0] + [0, 0, 1]
    vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
    grey = np.repeat(vectors[..., 2:], 3, axis=2)
    maps = {"rock_nor_gl_4k": vectors / 2 + 0.5, "rock_rough_4k": grey, "rock_disp_4k": grey * 3 - 2, "baked": vectors}
    maps |= {"blue_sky_4k": (vectors + 1) * [0.5, 0.5, 2], "scrap_metal_2k": light() * [1, 1, 1e4]}
    for stem, pixels in maps.items():
        write_exr(folder.source / f"{stem}.exr", pixels)
    items = folder.to_exr()
    assert [items[f"{stem}.exr"]["role"] for stem in maps] == ["normal", "data", "data", "normal", "color", "color"]
    assert_allclose(folder.made("baked"), vectors / 2 + 0.5, atol=1e-6)


def test_tools_that_write_integers_tone_map_colour_and_clamp_data(folder):
    sky = np.array([[[0.18] * 3, [900] * 3]], np.float32)
    write_exr(folder.source / "sky.exr", sky)
    write_exr(folder.source / "rock_height.exr", np.array([[[0.2], [3]]]), "Y")
    items = folder.run("convert-images")
    assert "Tone-mapped to 8 bits" in items["sky.exr"]["message"]
    assert "Clamped" in items["rock_height.exr"]["message"]
    assert np.asarray(Image.open(folder.output / "sky.png")).tolist() == [[[118] * 3, [255] * 3]]
    assert np.asarray(Image.open(folder.output / "rock_height.png")).tolist() == [[13107, 65535]]

    folder.output = folder.root / "packed"
    (packed,) = folder.run("pack-channels", "--red", "_height").values()
    assert "Clamped" in packed["message"]
    assert np.asarray(Image.open(next(folder.output.glob("*.png"))))[..., 0].tolist() == [[51, 255]]

    folder.output = folder.root / "atlas"
    (atlas,) = folder.run("pack-atlas").values()
    assert "Tone-mapped" in json.dumps(atlas)
    assert [118, 118, 118, 255] in np.asarray(Image.open(next(folder.output.glob("*.png")))).reshape(-1, 4).tolist()


def test_floats_that_cannot_be_light_are_data_and_keep_their_values(folder):
    ramp = np.linspace(0, 900, 64 * 64, dtype=np.float32).reshape(64, 64, 1)
    turns = np.random.default_rng(2).uniform(-1, 1, (16, 16, 4)).astype(np.float32)
    write_exr(folder.source / "turns.exr", turns)
    write_exr(folder.source / "land_height.exr", ramp * np.float32([1, 0, 0]))
    write_exr(folder.source / "terrain.exr", ramp, "Y")
    items = folder.run("cook-textures", "--no-mips")
    assert {name: item["codec"] for name, item in items.items()} == {
        "land_height.exr": "rgba32f",
        "terrain.exr": "r32f",
        "turns.exr": "rgba32f",
    }
    assert (folder.output / "terrain.dds").read_bytes()[148:] == ramp.tobytes()
    assert (folder.output / "turns.dds").read_bytes()[148:] == turns.tobytes()


def test_light_without_alpha_lasts_while_the_output_is_premultiplied(folder):
    fire = np.float32([[[2, 1, 0.5, 0]] * 4 + [[0.25, 0.25, 0.25, 0.5]] * 4] * 8)
    write_exr(folder.source / "fire.exr", fire)
    assert folder.run("cook-textures", "--premultiply", "--no-mips")["fire.exr"]["premultiplied"]
    assert (folder.output / "fire.dds").read_bytes()[148:] == fire.astype(np.float16).tobytes()
    assert "role_variant" not in folder.to_exr("--scale", 0.5)["fire.exr"]
    assert_allclose(folder.made("fire").mean(axis=(0, 1)), fire.mean(axis=(0, 1)), rtol=1e-3)
    assert "straight alpha doesn't show" in folder.run("convert-images")["fire.exr"]["message"]


def test_an_empty_alpha_is_opaque_and_a_nearly_clear_pixel_does_not_darken_the_rest(folder):
    write_exr(folder.source / "shot.exr", np.full((4, 4, 4), [0.9, 0.9, 0.9, 0]))
    edge = np.full((4, 4, 4), [0.9, 0.9, 0.9, 1])
    edge[3, 3] = [0.012, 0.012, 0.012, 0.01]
    write_exr(folder.source / "edge.exr", edge)
    assert "taken as opaque" in folder.run("convert-images")["shot.exr"]["message"]
    for name in ("shot.png", "edge.png"):
        assert Image.open(folder.output / name).convert("RGBA").getpixel((0, 0)) == (243, 243, 243, 255)


def test_a_cubes_faces_are_tone_mapped_alike(folder):
    for axis in ("px", "nx", "py", "ny", "pz", "nz"):
        face = np.full((8, 8, 3), 0.9)
        face[4, 4] = 500 if axis == "py" else 0.9
        write_exr(folder.source / f"sky_{axis}.exr", face)
    assert (
        folder.run("cook-textures", "--cube", "--codec", "rgba8")["sky"]["message"].count("Tone-mapped to 8 bits") == 1
    )
    corners = np.frombuffer((folder.output / "sky.dds").read_bytes()[148:], np.uint8).reshape(6, -1)[:, 0]
    assert len(set(corners)) == 1


def test_a_models_float_texture_is_embedded_as_its_material_shows_it(folder):
    write_exr(folder.source / "wall_roughness.exr", np.full((4, 4, 3), 0.18))
    textured(folder.source / "wall.gltf", "wall_roughness.exr")
    folder.run("optimize-models")
    (image,) = Gltf(folder.output / "wall.glb").images()
    assert Image.open(io.BytesIO(image)).getpixel((0, 0)) == (118, 118, 118)


def test_the_heaviest_textures_script_counts_floats_as_audit_does(folder):
    pixels = light(channels=5)
    master = write_exr(folder.source / "rgb.exr", pixels[..., :3])
    write_exr(folder.source / "layers.exr", pixels, ["View.Depth.Z", *(f"View.Combined.{name}" for name in "RGBA")])
    write_exr(folder.source / "far.exr", pixels[..., :1], "Z")
    oiiotool(master, "-o", folder.source / "sky.hdr", "-o", folder.source / "floats.tif")
    oiiotool(master, "--fullsize", "90x50+0+0", "-d", "half", "-o", folder.source / "region.exr")
    measure = runpy.run_path(str(CHECKOUT / "app/scripts/_texture_sizes.py"))["measure"]
    for name, item in folder.tickwork.items("audit", folder.source).items():
        assert measure(str(folder.source / name)).gpu_bytes == item["gpu_bytes"], name
