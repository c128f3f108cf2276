"""three.js, PixiJS and Phaser draw what the tools write, loaded as the manual says."""

import json
import re
import subprocess

import numpy as np
import pytest
from chromium import open_browser
from conftest import CHECKOUT
from model_files import Builder, grid
from peers import program
from pictures import save

CELL = 32
BACKGROUND = (40, 90, 160)
LAYOUT = {"background": "#" + bytes(BACKGROUND).hex()}


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with open_browser(tmp_path_factory.getbasetemp()) as opened:
        yield opened


def over_background(pixels):
    alpha = pixels[..., 3:] / 255
    return pixels[..., :3] * alpha + np.array(BACKGROUND) * (1 - alpha)


# Atlases


def pack_sprites(tickwork, folder, *options):
    """Packs sprites with clear margins on several pages.

    Returns the options that draw them in a row, what that should show in each cell, and their entries in the JSON.
    """
    random = np.random.default_rng(3)
    keys = [f"set {number % 2}/灯 {number}.png" for number in range(24)]
    cells = np.zeros((len(keys), CELL, CELL, 4), np.uint8)
    for number, key in enumerate(keys):
        if number != 9:  # That one repeats the one before it.
            pixels = random.integers(1, 256, (*random.integers(3, 26, 2), 4), np.uint8)
            pixels = np.pad(pixels, (*random.integers(0, 4, (2, 2)) * (number % 3 > 0), (0, 0)))
        save(folder / "in" / key, pixels)
        cells[number, : pixels.shape[0], : pixels.shape[1]] = pixels
    tickwork.run("pack-atlas", folder / "in", folder / "out", "--max-size", 64, *options)
    pages = sorted((folder / "out").glob("*.json"))
    frames = {key: frame for page in pages for key, frame in json.loads(page.read_text())["frames"].items()}
    assert len(pages) > 1
    row = {"pages": [page.with_suffix("") for page in pages], "keys": keys, "cell": CELL} | LAYOUT
    return row, over_background(cells), [frames[key] for key in keys]


def wrong_cells(drawn, expected):
    cells = np.stack(np.split(drawn[..., :3], len(expected), axis=1))
    return (np.abs(cells - expected).max(axis=(1, 2, 3)) > 2).tolist()


@pytest.mark.parametrize("engine", ["pixi", "phaser"])
@pytest.mark.parametrize("options", [[], ["--no-trim", "--padding", 0, "--extrude", 0, "--power-of-two"]])
def test_an_engine_draws_each_sprite_of_an_atlas_as_it_was(tickwork, browser, tmp_path, engine, options):
    row, expected, frames = pack_sprites(tickwork, tmp_path, *options)
    assert any(frame["trimmed"] for frame in frames) == (not options)
    assert not any(wrong_cells(browser.draw(f"{engine}.frames", **row), expected))


def test_pixi_draws_turned_frames(tickwork, browser, tmp_path):
    row, expected, frames = pack_sprites(tickwork, tmp_path, "--rotate")
    assert {frame["trimmed"] for frame in frames if frame["rotated"]} == {False, True}
    assert not any(wrong_cells(browser.draw("pixi.frames", **row), expected))


def test_phaser_draws_turned_frames_with_the_manuals_function_and_not_without(tickwork, browser, tmp_path):
    row, expected, frames = pack_sprites(tickwork, tmp_path, "--rotate")
    assert wrong_cells(browser.draw("phaser.frames", **row), expected) == [frame["rotated"] for frame in frames]
    manual = (CHECKOUT / "docs/tools/pack-atlas.md").read_text()
    function = re.search(r"^function turnBack.*?^}", manual, re.M | re.S)[0]
    assert not any(wrong_cells(browser.draw("phaser.frames", prepare=function, **row), expected))


# Textures


def waves(width, height, seed=0, alpha=False):
    """Smooth colours that no flip, turn or swap of channels leaves alike."""
    y, x = np.mgrid[:height, :width] / 64
    phases = np.random.default_rng(seed).uniform(0, 6, 4)
    planes = [
        np.sin(a * x + b * y + phase) for (a, b), phase in zip([(3, 1), (-1, 4), (2, -3), (4, 2)], phases, strict=True)
    ]
    pixels = np.rint(128 + 110 * np.dstack(planes)).astype(np.uint8)
    if not alpha:
        pixels[..., 3] = 255
    return pixels


def on_screen(light):
    """Linear RGBA as sRGB, from 0 to 255."""
    color = np.clip(light[..., :3], 0, 1)
    color = np.where(color < 0.0031308, 12.92 * color, 1.055 * color ** (1 / 2.4) - 0.055)
    return np.dstack([color, light[..., 3]]) * 255


def assert_near(drawn, expected, mean, worst):
    errors = np.abs(drawn - expected)
    assert errors.mean() <= mean and errors.max() <= worst, (errors.mean(), errors.max())


def cook(tickwork, source, *options):
    """Cooks a file or a folder into one texture, and returns that."""
    out = source.parent / "out"
    tickwork.run("cook-textures", source, out, *options)
    [file] = [*out.glob("*.dds"), *out.glob("*.ktx2")]
    return file


# The container, the codec, what the GPU offers a transcoder, and the format that three.js then draws with alpha.
COLOR_TEXTURES = [
    ("ktx2", "uastc", "astc", "RGBA_ASTC_4x4_Format"),
    ("ktx2", "uastc", "bptc", "RGBA_BPTC_Format"),
    ("ktx2", "uastc", "dxt", "RGBA_S3TC_DXT5_Format"),
    ("ktx2", "uastc", "etc2", "RGBA_ETC2_EAC_Format"),
    ("ktx2", "uastc", "none", "RGBAFormat"),
    ("ktx2", "astc", "none", "RGBA_ASTC_4x4_Format"),
    ("ktx2", "bc7", "none", "RGBA_BPTC_Format"),
    ("ktx2", "bc3", "none", "RGBA_S3TC_DXT5_Format"),
    ("ktx2", "bc1", "none", "RGBA_S3TC_DXT1_Format"),
    ("ktx2", "rgba8", "none", "RGBAFormat"),
    ("dx9", "bc3", "none", "RGBA_S3TC_DXT5_Format"),
    ("dx9", "bc1", "none", "RGB_S3TC_DXT1_Format"),
]


@pytest.mark.parametrize(("container", "codec", "gpu", "gpu_format"), COLOR_TEXTURES)
def test_three_draws_a_color_texture(tickwork, browser, tmp_path, container, codec, gpu, gpu_format):
    pixels = waves(72, 40, alpha=codec != "bc1")
    file = cook(tickwork, save(tmp_path / "a_color.png", pixels), "--container", container, "--codec", codec)
    # The old header has no sRGB tag, so the game says what the texture is.
    drawn = browser.draw("three.texture", file=file, gpu=gpu, srgb=container == "dx9", width=72, height=40)
    assert (browser.facts["format"], browser.facts["levels"]) == (gpu_format, 7)
    assert_near(on_screen(drawn), pixels, mean=4, worst=24)


@pytest.mark.parametrize(("container", "codec"), [("ktx2", "uastc"), ("ktx2", "bc7"), ("dx9", "bc1")])
def test_three_draws_far_stripes_with_their_mean_light(tickwork, browser, tmp_path, container, codec):
    stripes = np.tile(np.array([0, 255, 255, 0], np.uint8)[:, None], (64, 16, 3))
    source = save(tmp_path / "a_color.png", stripes)
    file = cook(tickwork, source, "--container", container, "--codec", codec, "--wrap")
    for side in (16, 4, 1):
        drawn = browser.draw("three.texture", file=file, srgb=container == "dx9", width=side, height=side)
        assert_near(drawn[..., :3], 0.5, mean=0.03, worst=0.03)


@pytest.mark.parametrize(("codec", "channels"), [("uastc", 3), ("bc7", 3), ("bc5", 2), ("bc4", 1)])
def test_three_draws_data_as_it_is(tickwork, browser, tmp_path, codec, channels):
    pixels = waves(64, 32)
    file = cook(tickwork, save(tmp_path / "a.png", pixels), "--container", "ktx2", "--codec", codec, "--role", "data")
    drawn = browser.draw("three.texture", file=file, width=64, height=32)
    assert_near(drawn[..., :channels] * 255, pixels[..., :channels], mean=3, worst=16)


def save_sky(file):
    """A panorama that spans 10 stops, with no seam and no symmetry."""
    down, around = (np.mgrid[:128, :256] + 0.5) * np.pi / 128
    x, y, z = np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)
    return save_radiance(file, np.exp2(np.dstack([x, y, z]) + (3 * x + 2 * y + z)[..., None]))


def save_radiance(file, light):
    """Takes 128 rows of 256 pixels, and returns them as the file holds them."""
    exponents = np.frexp(light.max(axis=2, keepdims=True))[1]
    mantissas = np.floor(np.ldexp(light, 8 - exponents))
    rows = np.dstack([mantissas, exponents + 128]).astype(np.uint8).transpose(0, 2, 1).reshape(128, 8, 128)
    runs = [b"\2\2\1\0" + b"".join(b"\x80" + run.tobytes() for run in row) for row in rows]
    file.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 128 +X 256\n" + b"".join(runs))
    return np.ldexp(mantissas, exponents - 8)


@pytest.mark.parametrize(
    ("options", "gpu_format"),
    [([], "RGB_BPTC_UNSIGNED_Format"), (["--container", "ktx2", "--codec", "rgba16f"], "RGBAFormat")],
)
def test_three_draws_high_dynamic_range(tickwork, browser, tmp_path, options, gpu_format):
    light = save_sky(tmp_path / "sky.hdr")
    drawn = browser.draw("three.texture", file=cook(tickwork, tmp_path / "sky.hdr", *options), width=256, height=128)
    assert browser.facts["format"] == gpu_format
    assert_near(np.log2(drawn[..., :3]), np.log2(light), mean=0.02, worst=0.15)


def test_three_and_openimageio_decode_every_mode_of_bc6h_as_we_do(tickwork, browser, tmp_path):
    random = np.random.default_rng(2)
    contrast = np.exp2(random.uniform(-11, 3, (32, 1, 64, 1, 1)))
    halves = np.repeat(random.uniform(-1, 1, (32, 1, 64, 2, 3)), 2, axis=3) * random.integers(0, 2, (32, 1, 64, 1, 1))
    stops = random.uniform(-2, 4, contrast.shape) + contrast * (halves + random.uniform(-0.2, 0.2, (32, 4, 64, 4, 3)))
    stops[0] = random.uniform(-4, 4, (4, 64, 4, 1))  # Greys, far apart.
    light = save_radiance(tmp_path / "a.hdr", np.exp2(stops).reshape(128, 256, 3))
    [item] = tickwork.items("cook-textures", tmp_path / "a.hdr", tmp_path / "out", "--no-mips", "--measure").values()
    file = tmp_path / "out/a.dds"
    assert len({byte & (31 if byte & 2 else 1) for byte in file.read_bytes()[148::16]}) == 14
    dump = subprocess.check_output([program("oiiotool"), "--dumpdata", file], text=True)
    decoded = np.array(re.findall(r"Pixel \(.*?\): (\S+) (\S+) (\S+)", dump), float).reshape(light.shape)
    error = np.abs(np.log2((decoded + 0.01) / (light + 0.01))).mean()
    assert error == pytest.approx(item["log_error"], abs=0.002) and error < 0.05
    drawn = browser.draw("three.texture", file=file, width=256, height=128)
    np.testing.assert_allclose(drawn[..., :3], decoded, rtol=1e-3, atol=1e-6)


def test_a_cube_from_a_panorama_agrees_with_threes_own_mapping(tickwork, browser, tmp_path):
    save_sky(tmp_path / "sky.hdr")
    expected = browser.draw("three.sky", file=tmp_path / "sky.hdr", side=64)
    drawn = browser.draw("three.sky", file=cook(tickwork, tmp_path / "sky.hdr", "--cube"), side=64)
    assert browser.facts["format"] == "RGB_BPTC_UNSIGNED_Format"
    assert_near(np.log2(drawn[..., :3]), np.log2(expected[..., :3]), mean=0.03, worst=0.2)


@pytest.mark.parametrize(("container", "codec"), [("ktx2", "uastc"), ("ktx2", "bc7"), ("dx9", "bc1")])
@pytest.mark.parametrize("layout", ["faces", "cross"])
def test_a_cube_agrees_with_threes_own_from_six_faces(tickwork, browser, tmp_path, container, codec, layout):
    faces = [waves(32, 32, seed) for seed in range(6)]
    names = ["px", "nx", "py", "ny", "pz", "nz"]
    files = [save(tmp_path / f"faces/sky_{name}.png", face) for name, face in zip(names, faces, strict=True)]
    px, nx, py, ny, pz, nz = faces
    gap = np.zeros_like(px)
    rows = [[gap, py, gap, gap], [nx, pz, px, nz], [gap, ny, gap, gap]]
    save(tmp_path / "cross/sky.png", np.vstack([np.hstack(row) for row in rows]))
    file = cook(tickwork, tmp_path / layout, "--cube", "--container", container, "--codec", codec)
    drawn = browser.draw("three.sky", file=file, srgb=container == "dx9", side=32)
    assert_near(on_screen(drawn), on_screen(browser.draw("three.sky", file=files, side=32)), mean=3, worst=24)


@pytest.mark.parametrize(("container", "codec"), [("dds", "bc7"), ("dds", "rgba8"), ("dx9", "bc3"), ("ktx2", "uastc")])
@pytest.mark.parametrize("premultiplied", [False, True])
def test_pixi_draws_a_texture_without_the_srgb_tag(tickwork, browser, tmp_path, container, codec, premultiplied):
    pixels = waves(64, 64, alpha=True)
    options = ["--container", container, "--codec", codec, "--no-srgb", *["--premultiply"] * premultiplied]
    file = cook(tickwork, save(tmp_path / "a_color.png", pixels), *options)
    drawn = browser.draw("pixi.texture", file=file, premultiplied=premultiplied, cell=64, **LAYOUT)
    assert_near(drawn[..., :3], over_background(pixels), mean=3, worst=16)


# Models


def save_hill(file):
    """A hill with a colour map and a normal map, which leans over as it is animated."""
    model = Builder()
    corners = grid(12, lambda x, y: 0.2 * np.sin(3 * x + y))
    slope = 0.2 * np.cos(3 * corners[:, 0] + corners[:, 1])
    normals = np.stack([-3 * slope, -slope, np.ones_like(slope)], axis=1)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    material = model.material("hill.png")
    bumps = model.add("textures", source=model.add("images", uri="bumps.png"))
    model.json["materials"][material]["normalTexture"] = {"index": bumps}
    model.json["materials"][material]["pbrMetallicRoughness"]["metallicFactor"] = 0
    model.mesh(corners, material=material)["attributes"]["NORMAL"] = model.accessor(normals)
    turns = np.array([[0, 0, 0, 1], [0, 0.28, 0, 0.96]], "f4")
    sampler = {"input": model.accessor(np.array([0, 1], "f4")), "output": model.accessor(turns)}
    model.add("animations", samplers=[sampler], channels=[{"sampler": 0, "target": {"node": 0, "path": "rotation"}}])
    model.add("scenes", nodes=[0])
    save(file.parent / "hill.png", waves(64, 64)[..., :3])
    tilts = np.dstack([waves(64, 64, seed=1)[..., :2] / 255 - 0.5, np.ones((64, 64))])
    tilts /= np.linalg.norm(tilts, axis=2, keepdims=True)
    save(file.parent / "bumps.png", np.rint(127.5 * (tilts + 1)).astype(np.uint8))
    return model.save(file)


@pytest.mark.parametrize("shared", [False, True])
def test_three_draws_a_compressed_model_like_its_source(tickwork, browser, tmp_path, shared):
    sources = [save_hill(tmp_path / "in" / name) for name in ("a.gltf", "far away/b.gltf")]
    options = ["--compress", "--textures", "ktx2", *["--share-textures"] * shared]
    tickwork.run("optimize-models", tmp_path / "in", tmp_path / "out", *options)
    assert len(list((tmp_path / "out").rglob("*.ktx2"))) == 2 * shared
    for source, seconds in zip(sources, (0, 0.6), strict=True):
        file = tmp_path / "out" / source.relative_to(tmp_path / "in").with_suffix(".glb")
        assert b"_meshopt_compression" in file.read_bytes()
        drawn = on_screen(browser.draw("three.model", file=file, side=64, seconds=seconds))
        assert browser.facts["formats"] == ["RGBA_BPTC_Format"]
        expected = on_screen(browser.draw("three.model", file=source, side=64, seconds=seconds))
        assert expected[..., :3].std() > 30
        # A pixel on the outline may fall on either side of it.
        assert np.abs(drawn - expected).mean() < 2 and (np.abs(drawn - expected).max(axis=2) > 16).sum() <= 4
