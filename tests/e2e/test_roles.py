"""Roles that come from materials and siblings, and the rebuilds that follow from those."""

import csv
import json
import shutil
import subprocess
import time

import numpy as np
import pytest
from dds import Dds
from PIL import Image


def save(path):
    """A grey image, which says nothing of its role."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.arange(256, dtype=np.uint8).reshape(16, 16)).save(path)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def gltf(uri, slot="occlusionTexture"):
    model = {"asset": {"version": "2.0"}, "images": [{"uri": uri}], "textures": [{"source": 0}]}
    return json.dumps(model | {"materials": [{slot: {"index": 0}}]})


def mtl(path, slot="map_Pr"):
    return f"newmtl m\n{slot} {path}\n"


@pytest.fixture
def art(tickwork, tmp_path):
    """A folder in the home folder, above which the search doesn't climb."""
    tickwork.env["HOME"] = str(tmp_path)
    return tmp_path / "art"


def role_of(tickwork, file):
    return tickwork.items("cook-textures", file, tickwork.home / "out", "--overwrite")[file.name]["role"]


@pytest.mark.parametrize(
    ("texture", "material", "text"),
    [
        ("1.png", "a.gltf", gltf("1.png")),
        ("textures/my 1.png", "models/a.gltf", gltf("../textures/my%201.png")),
        ("p/q/r/1.png", "x/y/z/a.gltf", gltf("../../../p/q/r/1.png")),
        ("textures/a/b/c/d/1.png", "a.mtl", mtl("textures\\a\\b\\c\\d\\1.png")),
        ("maps/one.png", "a.mtl", mtl("Maps/ONE.PNG")),
        ("textures/1.png", "models/a.mtl", mtl("C:\\Users\\kim\\1.png")),
        ("1.png", "a.mtl", mtl("/Users/kim/1.png")),
    ],
)
def test_a_material_gives_one_role_alone_and_in_any_batch(tickwork, art, texture, material, text):
    save(art / texture)
    assert role_of(tickwork, art / texture) == "color"
    write(art / material, text)
    assert role_of(tickwork, art / texture) == "data"
    for tool in ("cook-textures", "convert-images"):
        item = tickwork.items(tool, art, art.parent / tool, "--include", "*.png")[texture]
        assert item["role"] == "data" and item["role_reason"].startswith(material.split("/")[-1])


def test_a_material_speaks_only_for_the_file_that_it_names(tickwork, art):
    for name in ("1.png", "textures/1.png", "other/1.png"):
        save(art / name)
    write(art / "a.mtl", mtl("other/1.png"))
    write(art / "damaged.gltf", "{")
    roles = {name: item["role"] for name, item in tickwork.items("cook-textures", art, art.parent / "out").items()}
    assert roles == {"1.png": "color", "textures/1.png": "color", "other/1.png": "data"}


@pytest.mark.parametrize(
    ("path", "meant", "other"),
    [
        ("C:\\pack\\img\\wood.png", "pack/img/wood.png", "textures/wood.png"),
        ("C:\\x\\textures\\wood\\1.png", "pack/textures/wood/1.png", "pack/1.png"),
        ("/x/1.png", "pack/1.png", "pack/textures/1.png"),
        ("Wall.png", "pack/Wall.png", "pack/wall.png"),
    ],
)
def test_a_path_that_two_images_could_answer_means_the_closer_match(tickwork, art, path, meant, other):
    save(art / meant)
    save(art / other)
    write(art / "pack/a.mtl", mtl(path))
    assert role_of(tickwork, art / meant) == "data"
    shutil.rmtree(tickwork.home / "out")
    assert role_of(tickwork, art / other) == "color"


def test_a_damaged_material_is_named_by_the_textures_near_it(tickwork, art):
    def messages():
        items = tickwork.items("convert-images", art, art.parent / "out")
        return items["textures/1.png"]["message"], items["far/away/2.png"]["message"]

    save(art / "textures/1.png")
    save(art / "far/away/2.png")
    assert not any(messages())
    write(art / "models/a.gltf", gltf("../textures/1.png")[:-1])
    near, far = messages()
    assert near.endswith("a.gltf may use it, but can't be read.") and not far


def test_siblings_settle_a_word_that_does_not_end_the_name(tickwork, art):
    for name in ("wall_albedo", "wall_rough_old", "sword_rough_old"):
        save(art / f"{name}.png")
    assert role_of(tickwork, art / "wall_rough_old.png") == "data"
    assert role_of(tickwork, art / "sword_rough_old.png") == "color"


@pytest.mark.parametrize(
    ("slot", "mode", "is_kept"),
    [
        ("specularGlossinessTexture", "BLEND", True),
        ("baseColorTexture", "OPAQUE", True),
        ("baseColorTexture", "MASK", False),
    ],
)
def test_colour_under_an_alpha_that_is_not_opacity_is_kept(tickwork, art, slot, mode, is_kept):
    model = json.loads(gltf("1.png", slot))
    model["materials"][0]["alphaMode"] = mode
    write(art / "a.gltf", json.dumps(model))
    pixels = np.full((256, 256, 4), (255, 200, 80, 220), np.uint8)
    pixels[128:] = (56, 56, 56, 0)
    Image.fromarray(pixels).save(art / "1.png")
    tickwork.run("cook-textures", art, art.parent / "cooked")
    cooked = Image.open(art.parent / "cooked/1.dds").getpixel((8, 130))
    assert (cooked[:3] == pytest.approx((56, 56, 56), abs=2)) == is_kept
    tickwork.run("convert-images", art, art.parent / "small", "--max-size", "1")
    # Half of each colour in linear light, or else the visible one alone.
    mean = (191, 151, 69) if is_kept else (255, 200, 80)
    assert Image.open(art.parent / "small/1.png").getpixel((0, 0))[:3] == pytest.approx(mean, abs=1)


def test_normals_with_no_blue_are_flipped_too(tickwork, art):
    pixels = np.zeros((8, 8, 3), np.uint8)
    pixels[:4], pixels[4:] = (100, 90, 0), (155, 165, 0)
    art.mkdir()
    Image.fromarray(pixels).save(art / "wall_normal.png")
    tickwork.run("cook-textures", art, art / "out", "--flip-green", "--codec", "rgba8", "--no-mips")
    stored = np.frombuffer((art / "out/wall_normal.dds").read_bytes()[-8 * 8 * 4 :], np.uint8).reshape(8, 8, 4)
    assert (stored[..., 1] == 255 - pixels[..., 1]).all()


def test_the_search_covers_a_project_but_not_the_home_folder_or_outputs(tickwork, art):
    texture = art / "a/b/c/d/1.png"
    save(texture)
    write(art.parent / "a.mtl", mtl("art/a/b/c/d/1.png"))
    write(art / "built/a.mtl", mtl("../a/b/c/d/1.png"))
    assert role_of(tickwork, texture) == "color"
    write(art / "tickwork.toml", "")
    assert role_of(tickwork, texture) == "data"
    (art / "built/.tickwork").mkdir()
    assert role_of(tickwork, texture) == "color"
    save(art / "2.png")
    write(art.parent / "a.mtl", mtl("art/2.png"))
    (art / "tickwork.toml").unlink()
    assert role_of(tickwork, art / "2.png") == "color"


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


def test_a_disputed_role_is_in_the_message(tickwork, art):
    for name in ("play_normal", "wall_ao", "wall_diffuse"):
        save(art / f"{name}.png")
    write(art / "a.gltf", gltf("wall_diffuse.png"))
    items = tickwork.items("convert-images", art, art.parent / "out")
    assert items["play_normal.png"]["message"].startswith('Taken as colour: the name has "normal", but')
    assert items["wall_diffuse.png"]["message"].endswith('a.gltf uses it as data, though the name has "diffuse".')
    assert not items["wall_ao.png"]["message"]


@pytest.mark.parametrize("source", ["textures", "textures/wall_mask.png"])
def test_a_watch_follows_materials_and_siblings_that_it_does_not_build(tickwork, art, source):
    output = art / "out/wall_mask.dds"

    def until_srgb(wanted):
        deadline = time.monotonic() + 60
        while not (output.exists() and Dds(output).srgb == wanted):
            assert time.monotonic() < deadline
            time.sleep(0.02)

    save(art / "textures/wall_mask.png")
    command = ("cook-textures", source, "out", "--watch", "--include", "*mask*")
    with tickwork.start(*command, cwd=art, stdout=subprocess.DEVNULL) as process:
        try:
            until_srgb(True)
            write(art / "models/new/a.mtl", mtl("../../textures/wall_mask.png"))
            until_srgb(False)
            write(art / "models/new/a.mtl", mtl("../../textures/other.png"))
            until_srgb(True)
            save(art / "textures/wall_albedo.png")
            until_srgb(False)
            (art / "textures/wall_albedo.png").unlink()
            until_srgb(True)
        finally:
            process.terminate()


def test_real_textures_get_their_roles_and_no_sprite_is_a_normal_map(tickwork, assets, tmp_path):
    items = tickwork.items("convert-images", assets / "roles", tmp_path)
    with (assets / "roles/roles.tsv").open() as table:
        labels = {row["file"]: row["role"] for row in csv.DictReader(table, delimiter="\t")}
    wrong = {name: items[name]["role"] for name, role in labels.items() if items[name]["role"] != role}
    assert len(wrong) <= 0.02 * len(labels), wrong
    assert not [name for name, role in wrong.items() if name.startswith("ui_") and role == "normal"]
