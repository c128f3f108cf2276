"""Roles in output folders, rebuilds, watches and previews."""

import contextlib
import ctypes
import os
import shutil
import struct
import subprocess
import time

import numpy as np
import pytest
from dds import Dds
from PIL import Image
from role_files import art_fixture as art_fixture
from role_files import gltf, mtl, role_of, save, write
from window import open_window


@contextlib.contextmanager
def opened_files(folder):
    """Gives a list that ends up with the names of the folder's entries that were opened meanwhile."""
    libc, in_open, names = ctypes.CDLL(None), 0x20, []
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb") as events:
        libc.inotify_add_watch(events.fileno(), bytes(folder), in_open)
        yield names
        while header := events.read(16):
            names.append(events.read(struct.unpack("iIII", header)[3]).rstrip(b"\0").decode())


@pytest.mark.parametrize("output", ["", "models", "textures"])
def test_writing_into_a_folder_hides_no_material(tickwork, art, output):
    save(art / "textures/1.png")
    write(art / "models/a.gltf", gltf("../textures/1.png"))
    save(art.parent / "other/2.png")
    tickwork.run("convert-images", art.parent / "other", art / output)
    assert role_of(tickwork, art / "textures/1.png") == "data"


def test_an_output_does_not_take_a_stray_path_from_its_source(tickwork, art):
    save(art / "textures/1.png")
    write(art / "models/a.mtl", mtl("C:\\kim\\1.png"))
    for status in ("done", "fresh"):
        item = tickwork.items("convert-images", art / "textures", art / "models")["1.png"]
        assert (item["status"], item["role"]) == (status, "data")


def test_a_role_that_passes_on_outranks_a_stray_path_but_not_an_exact_one(tickwork, art):
    save(art / "ui/icons/1.png")
    write(art / "barrel/a.mtl", mtl("C:\\kim\\1.png"))
    tickwork.run("convert-images", art / "ui/icons", art / "images")
    assert role_of(tickwork, art / "images/1.png") == "color"
    write(art / "barrel/a.mtl", mtl("../images/1.png"))
    assert role_of(tickwork, art / "images/1.png") == "data"


def test_an_image_that_a_tool_made_is_a_sibling_only_to_outputs(tickwork, art):
    for name in ("src/wall_albedo", "src/wall_mask", "built/wall_r"):
        save(art / f"{name}.png")
    tickwork.run("run-command", art / "src", art / "built", "--ext", ".png", "--", "cp", "{in}", "{out}")
    assert role_of(tickwork, art / "built/wall_mask.png") == "data"
    assert role_of(tickwork, art / "built/wall_r.png") == "color"
    shutil.rmtree(art / "built/.tickwork")
    assert role_of(tickwork, art / "built/wall_r.png") == "data"


@pytest.mark.parametrize(("suffix", "role"), [("_packed", "data"), ("_mask", "data"), ("_albedo", "color")])
def test_packed_channels_are_data_unless_they_are_named_otherwise(tickwork, art, suffix, role):
    save(art / "src/wall_ao.png")
    tickwork.run("pack-channels", art / "src", art / "packed", "--green", "_ao", "--suffix", suffix)
    assert role_of(tickwork, art / f"packed/wall{suffix}.png") == role


def test_a_material_that_a_tool_made_speaks_only_for_outputs(tickwork, art):
    save(art / "textures/1.png")
    save(art / "textures/2.png")
    write(art / "notes/a.txt", mtl("../textures/1.png") + mtl("2.png"))
    for source, extension in (("notes", ".mtl"), ("textures/2.png", ".png")):
        tickwork.run("run-command", art / source, art / "built", "--ext", extension, "--", "cp", "{in}", "{out}")
    assert role_of(tickwork, art / "textures/1.png") == "color"
    assert role_of(tickwork, art / "built/2.png") == "data"
    shutil.rmtree(art / "built/.tickwork")
    assert role_of(tickwork, art / "textures/1.png") == "data"


def test_a_role_passes_from_step_to_step(tickwork, art):
    def cooked():
        tickwork.run("build", cwd=art)
        return Dds(art / "b/3/1.dds").srgb

    save(art / "src/1.png")
    write(art / "src/a.gltf", gltf("1.png"))
    steps = [("convert-images", "src", "b/1"), ("convert-images", "b/1", "b/2"), ("cook-textures", "b/2", "b/3")]
    recipe = "".join('[[step]]\ntool = "{}"\ninput = "{}"\noutput = "{}"\n'.format(*step) for step in steps)
    write(art / "tickwork.toml", "format = 1\n" + recipe)
    assert not cooked()
    assert role_of(tickwork, art / "b/2/1.png") == "data"
    # The converted files keep their bytes, so only the records show this.
    (art / "src/a.gltf").unlink()
    assert cooked()


def test_a_role_passes_on_whole_but_not_to_an_edited_output(tickwork, art):
    def cooked():
        item = tickwork.items("cook-textures", art / "small", art / "cooked")["1.png"]
        return item["role"], item["codec"]

    write(art / "src/a.mtl", mtl("1.png", "disp"))
    Image.fromarray(np.arange(256, dtype=np.uint16).reshape(16, 16) * 99).save(art / "src/1.png")
    tickwork.run("convert-images", art / "src", art / "small", "--scale", "0.5")
    (art / "small/1.png").touch()
    assert cooked() == ("data", "r16")
    save(art / "small/1.png")
    assert cooked()[0] == "color"


def test_large_materials_are_not_read_again_for_an_edited_image(tickwork, art):
    def role():
        return tickwork.items("cook-textures", art / "textures", art / "out")["1.png"]["role"]

    save(art / "textures/1.png")
    write(art / "a.mtl", mtl("textures/1.png") + "#" * 1_000_000)
    time.sleep(2.1)
    assert role() == "data"
    Image.new("L", (8, 8)).save(art / "textures/1.png")
    with opened_files(art) as opened:
        assert role() == "data"
    assert "textures" in opened and "a.mtl" not in opened


def test_only_textures_whose_evidence_changes_are_rebuilt(tickwork, art):
    def built(*options):
        items = tickwork.items("cook-textures", art / "textures", art.parent / "out", "--exclude", "*albedo*", *options)
        return {name: item["role"] for name, item in items.items() if item["status"] != "fresh"}

    for name in ("1", "2", "wall_mask", "ninja_mask"):
        save(art / f"textures/{name}.png")
    assert set(built().values()) == {"color"}
    write(art / "models/a.mtl", mtl("../textures/1.png"))
    assert built() == {"1.png": "data"}
    write(art / "models/a.mtl", mtl("../textures/1.png") + "Ns 10\n")
    assert built() == {}
    write(art / "models/a.mtl", mtl("../textures/2.png"))
    assert built() == {"1.png": "color", "2.png": "data"}
    save(art / "textures/wall_albedo.png")
    assert built() == {"wall_mask.png": "data"}
    (art / "textures/wall_albedo.png").unlink()
    shutil.rmtree(art / "models")
    assert built() == {"wall_mask.png": "color", "2.png": "color"}

    assert len(built("--role", "color")) == 4
    write(art / "a.mtl", mtl("textures/1.png"))
    assert built("--role", "color") == {}


def test_a_copied_project_stays_fresh(tickwork, art):
    save(art / "textures/1.png")
    write(art / "models/a.gltf", gltf("../textures/1.png"))
    tickwork.run("cook-textures", "textures", "out", cwd=art)
    copy = shutil.copytree(art, art.with_name("copy"))
    item = tickwork.items("cook-textures", "textures", "out", cwd=copy)["1.png"]
    assert (item["status"], item["role"]) == ("fresh", "data")
    assert all(
        str(art).encode() not in file.read_bytes() for file in (art / "out/.tickwork").glob("[rs]*") if file.is_file()
    )


def test_remembered_listings_hide_no_change(tickwork, art):
    def status_and_role():
        item = tickwork.items("cook-textures", art / "textures", art / "out")["1.png"]
        return item["status"], item["role"]

    save(art / "textures/1.png")
    write(art / "models/a/a.mtl", mtl("../../textures/2.png"))
    # Folders are remembered only if they hold many files, and have been left alone.
    for number in range(2000):
        (art / f"{number}.txt").touch()
    time.sleep(2.1)
    assert status_and_role() == ("done", "color")
    (memo,) = (art / "out/.tickwork").glob("survey-*")
    assert b"a.mtl" in memo.read_bytes() and str(art).encode() not in memo.read_bytes()
    write(art / "models/a/a.mtl", mtl("../../textures/1.png"))
    assert status_and_role() == ("done", "data")
    memo.write_bytes(memo.read_bytes().replace(b"a.mtl", b"x.mtl"))
    assert status_and_role() == ("fresh", "data")
    write(art / "models/a/b.mtl", mtl("../../textures/1.png", "map_Kd"))
    assert status_and_role() == ("done", "color")


def test_pruning_a_former_folder_leaves_no_listings_behind(tickwork, art):
    def build_into(folder):
        write(
            art / "tickwork.toml",
            f'format = 1\n[[step]]\ntool = "cook-textures"\ninput = "textures"\noutput = "{folder}"\n',
        )
        tickwork.run("build", "--prune", cwd=art)

    save(art / "textures/1.png")
    for number in range(2000):
        (art / f"textures/{number}.txt").touch()
    time.sleep(2.1)
    build_into("first")
    assert list((art / "first/.tickwork").glob("survey-*"))
    build_into("second")
    assert not (art / "first").exists()


@contextlib.contextmanager
def watching(tickwork, art, source, *options):
    """Gives a function that waits until wall_mask has been cooked as colour, or as something else."""
    output = art / "out/wall_mask.dds"

    def until_srgb(wanted):
        deadline = time.monotonic() + 60
        while not (output.exists() and Dds(output).srgb == wanted):
            assert time.monotonic() < deadline
            time.sleep(0.02)

    save(art / "textures/wall_mask.png")
    command = ("cook-textures", source, "out", "--watch", *options)
    with tickwork.start(*command, cwd=art, stdout=subprocess.DEVNULL) as process:
        try:
            yield until_srgb
        finally:
            process.terminate()


@pytest.mark.parametrize("source", ["textures", "textures/wall_mask.png"])
def test_a_watch_follows_materials_and_siblings_that_it_does_not_build(tickwork, art, source):
    with watching(tickwork, art, source, "--include", "*mask*") as until_srgb:
        until_srgb(True)
        write(art / "models/new/a.mtl", mtl("../../textures/wall_mask.png"))
        until_srgb(False)
        write(art / "models/new/a.mtl", mtl("../../textures/other.png"))
        until_srgb(True)
        save(art / "textures/wall_albedo.png")
        until_srgb(False)
        (art / "textures/wall_albedo.png").unlink()
        until_srgb(True)


def test_a_watch_follows_stray_paths_and_linked_materials(tickwork, art):
    write(art.parent / "elsewhere/a.mtl", mtl("old/wall_mask.png"))
    (art / "old").mkdir(parents=True)
    (art / "a.mtl").symlink_to("../elsewhere/a.mtl")
    with watching(tickwork, art, "textures") as until_srgb:
        until_srgb(False)
        save(art / "old/Wall_Mask.png")
        until_srgb(True)
        (art / "old/Wall_Mask.png").unlink()
        until_srgb(False)
        write(art.parent / "elsewhere/a.mtl", mtl("other.png"))
        until_srgb(True)


def test_a_watch_follows_the_role_that_another_run_passes_on(tickwork, art):
    save(art / "textures/wall_mask.png")
    tickwork.run("convert-images", art / "textures", art / "converted")
    with watching(tickwork, art, "converted") as until_srgb:
        until_srgb(True)
        for role in ("data", "color"):
            tickwork.run("convert-images", art / "textures", art / "converted", "--role", role)
            until_srgb(role == "color")


def test_the_editors_previews_follow_materials_and_siblings(tickwork, display, art):
    save(art / "wall_mask.png")
    (art / "models").mkdir()
    with open_window(tickwork, display, art) as window:
        window.click("Assets/wall_mask.png")
        window.until_shown("no other map of its set")
        save(art / "wall_albedo.png")
        window.until_shown("other maps of its set lie beside it")
        write(art / "models/new/a.gltf", gltf("../../wall_mask.png"))
        window.until_shown("a.gltf uses it as data")
        write(art / "models/new/a.gltf", gltf("../../wall_mask.png", "emissiveTexture"))
        window.until_shown("a.gltf uses it as opaque colour")
