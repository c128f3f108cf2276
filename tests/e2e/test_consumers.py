"""three.js, PixiJS and Phaser draw what the tools write, loaded as the manual says."""

import json
import re

import numpy as np
import pytest
from chromium import open_browser
from conftest import CHECKOUT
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
