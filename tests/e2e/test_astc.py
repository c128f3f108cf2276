"""cook-textures' ASTC and UASTC, checked with astcenc and with Basis Universal's transcoder."""

import subprocess

import numpy as np
import pytest
from dds import psnr
from gpu_blocks import astcenc_decode, size_of, top_level, transcode
from peers import program
from pictures import rgba, save
from test_cook_textures import bumps, painting


def medley(side=64):
    """Blocks of every kind: flat, grey, of one hue or of several colours, with much grain or none, opaque or not."""
    random = np.random.default_rng(3)

    def sometimes(share):
        return random.random((side, side, 1, 1)) < share

    palettes = random.integers(-40, 296, (side, side, 4, 4)).clip(0, 255).astype(float)
    colors = palettes[..., :3]
    colors[:] = np.where(sometimes(0.3), colors[:, :, :1] * random.random((side, side, 4, 1)), colors)
    colors[:] = np.where(sometimes(0.3), colors[..., :1], colors)
    palettes[..., 3:] = np.where(sometimes(0.5), 255, palettes[..., 3:])
    palettes += (
        sometimes(0.5) * (palettes[:, :, :1] - palettes) * (1 - 0.5 ** random.integers(1, 6, (side, side, 1, 1)))
    )
    y, x = np.divmod(np.arange(16)[:, None], 4)
    slopes = random.random((2, side, side, 1, 1))
    choices = (x * slopes[0] + y * slopes[1]).astype(int) % random.integers(1, 5, (side, side, 1, 1))
    pixels = np.take_along_axis(palettes, choices, axis=2)
    grain = np.where(sometimes(0.6), random.normal(size=(side, side, 16, 1)), random.normal(size=(side, side, 16, 3)))
    pixels[..., :3] += grain * 2.0 ** random.integers(-4, 6, (side, side, 1, 1))
    return pixels.round().clip(0, 255).reshape(side, side, 4, 4, 4).swapaxes(1, 2).reshape(4 * side, 4 * side, 4)


def opaque(colors):
    return np.dstack([colors, np.full(colors.shape[:2], 255)])


PICTURES = {
    "color": painting,
    "alpha": lambda: painting(alpha=True),
    "normals": lambda: opaque(bumps()),
    "grey": lambda: opaque(painting()[..., [0, 0, 0]]),
    "medley": medley,
}


@pytest.fixture
def cook(tickwork, tmp_path):
    """Cooks one image, and returns its file and the PSNR that our own decoder gives."""

    def run(pixels, codec, role="data"):
        source = save(tmp_path / "wall.png", pixels.astype(np.uint8))
        options = ("--codec", codec, "--role", role, "--measure")
        item = tickwork.items("cook-textures", source, tmp_path / codec, *options)["wall.png"]
        return tmp_path / codec / "wall.ktx2", item["psnr"]

    return run


def decode_astc(file, srgb=True):
    return astcenc_decode(top_level(file), size_of(file), file.parent, srgb)


def whole_psnr(source, decoded):
    """As --measure has it: alpha counts if the source has any."""
    return psnr(source, decoded, 3 if source[..., 3].min() == 255 else 4)


@pytest.mark.parametrize("name", PICTURES)
def test_astcenc_decodes_our_astc_as_measured_and_does_little_better_itself(cook, tmp_path, name):
    source = PICTURES[name]()
    file, measured = cook(source, "astc")
    assert whole_psnr(source, decode_astc(file)) == pytest.approx(measured, abs=0.006)
    assert np.abs(decode_astc(file, srgb=False).astype(int) - decode_astc(file)).max() <= 1

    own = tmp_path / "own.tga"
    subprocess.check_output([program("astcenc"), "-ts", tmp_path / "wall.png", own, "4x4", "-fastest"])
    assert measured > whole_psnr(source, rgba(own)) - 1


@pytest.mark.parametrize("name", PICTURES)
def test_the_transcoder_reads_our_uastc_as_measured(cook, name):
    source = PICTURES[name]()
    file, measured = cook(source, "uastc")
    results = transcode(file, ["rgba", "astc", "bc7"])
    assert whole_psnr(source, results["rgba"]) == pytest.approx(measured, abs=0.006)
    assert np.abs(results["astc"].astype(int) - results["rgba"]).max() <= 1
    assert whole_psnr(source, results["bc7"]) > measured - 1.5


@pytest.mark.parametrize(
    ("name", "etc", "bc1"),
    [("color", 31.8, 34.6), ("alpha", 31.4, 34.2), ("grey", 41.7, 39.4), ("normals", 36.8, 39.5)],
)
def test_the_hints_give_good_etc_and_bc1(cook, name, etc, bc1):
    source = PICTURES[name]()
    results = transcode(cook(source, "uastc")[0], ["etc1", "etc2", "bc1", "bc3"])
    for target, least in {"etc1": etc, "etc2": etc, "bc1": bc1, "bc3": bc1}.items():
        assert psnr(source, results[target], 3) > least, target
    assert psnr(source[..., 3:], results["etc2"][..., 3:], 1) > 38


def test_flat_colours_come_through_etc_almost_unchanged(cook):
    colors = np.random.default_rng(4).integers(0, 256, (16, 16, 4))
    colors[0, :2] = [[0, 0, 0, 0], [255, 255, 255, 255]]
    source = colors.repeat(4, axis=0).repeat(4, axis=1)
    misses = np.abs(transcode(cook(source, "uastc")[0], ["etc2"])["etc2"] - source)
    assert misses[..., :3].max() <= 4
    assert not misses[..., 3].any()
    assert not misses[:4, :8].any()


def test_clear_and_opaque_pixels_stay_so(cook):
    source = medley()
    results = transcode(cook(source, "uastc", role="color")[0], ["rgba", "astc", "etc2", "bc3", "bc7"])
    results["plain astc"] = decode_astc(cook(source, "astc", role="color")[0])
    pinned = source[..., 3] % 255 == 0
    for target, pixels in results.items():
        # The transcoder picks BC7's lowest endpoint bits by all four channels.
        assert np.abs(pixels[..., 3] - source[..., 3])[pinned].max() <= (4 if target == "bc7" else 0), target
