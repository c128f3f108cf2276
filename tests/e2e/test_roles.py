"""Roles that come from materials and siblings."""

import csv
import json
import shutil

import numpy as np
import pytest
from dds import Dds
from fbx_files import Fbx
from PIL import Image
from role_files import art_fixture as art_fixture
from role_files import gltf, mtl, role_of, save, write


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
        ("1.png", "a.mtl", mtl("1.png # from old/2.png")),
        ("v1.2 #3.png", "a.mtl", mtl("v1.2 #3.png\t#")),
        ("1.png", "a.mtl", "# Blender\n" + mtl("1.png", "map_Ks")),
        ("1.png", "a.gltf", gltf("1.png").replace('"materials": [', '"materials": [{"normalTexture": {"index": 7}}, ')),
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


def test_a_path_in_latin_1_is_understood(tickwork, art):
    save(art / "é.png")
    (art / "a.mtl").write_bytes(mtl("é.png").encode("latin-1"))
    assert role_of(tickwork, art / "é.png") == "data"


def test_an_fbx_speaks_for_embedded_maps_and_for_grey_specular_ones(tickwork, art):
    save(art / "1.png")
    save(art / "2.png")
    Image.new("RGB", (8, 8), (200, 150, 40)).save(art / "3.png")
    scene = Fbx("Blender (stable FBX IO) - 3.4.1")
    for name in ("2.png", "3.png"):
        material = scene.material(scene.shown(), maps={"SpecularFactor": name})
    texture = scene.add("Texture", "1", "", material, None, "ShininessExponent", RelativeFilename="1.png")
    scene.add("Video", "1", "Clip", texture, Content="AAAA")
    (art / "a.fbx").write_bytes(scene.binary())
    items = tickwork.items("cook-textures", art, art.parent / "out")
    assert [items[f"{number}.png"]["role"] for number in (1, 2, 3)] == ["data", "data", "color"]


@pytest.mark.parametrize("source", ["", "textures", "textures/1.png"])
def test_materials_count_both_around_a_linked_folder_and_around_its_target(tickwork, art, source):
    library = art.parent / "library/x"
    save(library / "1.png")
    write(art / "a.gltf", gltf("textures/1.png"))
    (art / "textures").symlink_to(library)

    def reason():
        (item,) = tickwork.items("cook-textures", art / source, art.parent / "out").values()
        return item["role_reason"]

    assert reason() == "a.gltf uses it as data"
    (art / "a.gltf").rename(art / "b.gltf")
    assert reason() == "b.gltf uses it as data"
    (art / "b.gltf").unlink()
    write(library / "c.mtl", mtl("1.png"))
    assert reason() == "c.mtl uses it as data"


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
        ("C:\\kim\\1.png", "pack/textures/1.png", "textures/1.png"),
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
        ("diffuseTexture", "BLEND", False),
        ("emissiveTexture", "MASK", True),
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


def save_patch(path):
    """A blue square, in a red margin of zero alpha."""
    pixels = np.full((16, 16, 4), (200, 0, 0, 0), np.uint8)
    pixels[4:12, 4:12] = (0, 0, 200, 255)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return pixels


def test_a_cut_out_that_an_opaque_material_shares_keeps_its_opacity(tickwork, art):
    pixels = save_patch(art / "1.png")
    model = json.loads(gltf("1.png", "baseColorTexture"))
    model["materials"].append(model["materials"][0] | {"alphaMode": "MASK"})
    write(art / "a.gltf", json.dumps(model))
    item = tickwork.items("cook-textures", art, art.parent / "out", "--codec", "bc1")["1.png"]
    assert "alpha is opacity" in item["message"] and "though a.gltf uses it as opaque colour" in item["message"]
    assert (Dds(art.parent / "out/1.dds").pixels()[..., 3] == pixels[..., 3]).all()


@pytest.mark.parametrize(
    ("others", "variant"), [("", "solid"), (mtl("1.png", "map_Kd"), None), (mtl("1.png", "map_d"), None)]
)
def test_an_mtls_emissive_map_is_solid_unless_its_alpha_may_be_opacity(tickwork, art, others, variant):
    save_patch(art / "1.png")
    write(art / "a.mtl", mtl("1.png", "map_Ke") + others.replace("newmtl m", "newmtl other"))
    assert tickwork.items("cook-textures", art, art.parent / "out")["1.png"].get("role_variant") == variant


def test_an_atlas_keeps_all_of_a_solid_colour(tickwork, art):
    pixels = save_patch(art / "1.png")
    write(art / "a.gltf", gltf("1.png", "baseColorTexture"))
    tickwork.run("pack-atlas", art, art.parent / "out")
    frame = json.loads((art.parent / "out/atlas-0.json").read_text())["frames"]["1.png"]["frame"]
    page = np.array(Image.open(art.parent / "out/atlas-0.png"))
    assert np.array_equal(page[frame["y"] :, frame["x"] :][: frame["h"], : frame["w"]], pixels)


@pytest.mark.parametrize(
    ("name", "slot"), [("1", "norm"), ("1", "map_Bump"), ("wall_nrm", None), ("wall_normal", None)]
)
def test_gentle_normals_with_no_blue_are_xy_whatever_speaks_for_them(tickwork, art, name, slot):
    # With a z of -1, these are all but unit vectors.
    pixels = np.zeros((8, 8, 3), np.uint8)
    pixels[:4], pixels[4:] = (120, 135, 0), (135, 120, 0)
    art.mkdir()
    Image.fromarray(pixels).save(art / f"{name}.png")
    if slot:
        write(art / "a.mtl", mtl(f"{name}.png", slot))
    for tool, source, output in (("convert-images", art, "copy"), ("cook-textures", art.parent / "copy", "out")):
        item = tickwork.items(tool, source, art.parent / output)[f"{name}.png"]
        assert (item["role"], item.get("role_variant")) == ("data", "xy")


def test_normals_with_no_blue_are_flipped_too(tickwork, art):
    pixels = np.zeros((8, 8, 3), np.uint8)
    pixels[:4], pixels[4:] = (100, 90, 0), (155, 165, 0)
    art.mkdir()
    Image.fromarray(pixels).save(art / "wall_normal.png")
    tickwork.run("cook-textures", art, art / "out", "--flip-green", "--codec", "rgba8", "--no-mips")
    stored = np.frombuffer((art / "out/wall_normal.dds").read_bytes()[-8 * 8 * 4 :], np.uint8).reshape(8, 8, 4)
    assert (stored[..., 1] == 255 - pixels[..., 1]).all()


def test_the_search_covers_a_project_but_not_the_home_folder(tickwork, art):
    texture = art / "a/b/c/d/1.png"
    save(texture)
    write(art.parent / "a.mtl", mtl("art/a/b/c/d/1.png"))
    write(art / "built/a.mtl", mtl("../a/b/c/d/1.png"))
    assert role_of(tickwork, texture) == "color"
    write(art / "tickwork.toml", "")
    assert role_of(tickwork, texture) == "data"
    (art / ".tickwork/edits").mkdir(parents=True)
    (art / "built/.tickwork").mkdir()
    assert role_of(tickwork, texture) == "data"
    save(art / "2.png")
    write(art.parent / "a.mtl", mtl("art/2.png"))
    (art / "tickwork.toml").unlink()
    assert role_of(tickwork, art / "2.png") == "color"


def test_normals_with_no_blue_are_bc5_unless_alpha_holds_values(tickwork, art):
    pixels = np.zeros((8, 8, 4), np.uint8)
    pixels[:4], pixels[4:] = (100, 90, 0, 255), (155, 165, 0, 200)
    art.mkdir()
    Image.fromarray(pixels).save(art / "a_normal.png")
    Image.fromarray(pixels).convert("RGB").save(art / "b_normal.png")
    items = tickwork.items("cook-textures", art, art / "out")
    assert (items["a_normal.png"]["codec"], items["b_normal.png"]["codec"]) == ("bc7", "bc5")
    assert Image.open(art / "out/b_normal.dds").getpixel((0, 0)) == (100, 90, 0)


@pytest.mark.parametrize("tool", ["audit", "pack-atlas"])
def test_other_tools_ignore_the_profile_of_what_a_material_makes_data(tickwork, art, tool):
    save(art / "0.png")
    Image.new("RGB", (8, 8), (9, 99, 199)).save(art / "1.jpg", icc_profile=bytes(200))
    arguments = [tool, art, "--include", "[01].*", *([art.parent / "out"] if tool == "pack-atlas" else [])]
    write(art / "a.mtl", mtl("1.jpg"))
    tickwork.run(*arguments)
    write(art / "a.mtl", mtl("1.jpg", "map_Kd"))
    assert "profile" in str(tickwork.items(*arguments, status=1))


def test_a_disputed_role_is_in_the_message(tickwork, art):
    for name in ("play_normal", "wall_ao", "wall_diffuse"):
        save(art / f"{name}.png")
    write(art / "a.gltf", gltf("wall_diffuse.png"))
    items = tickwork.items("convert-images", art, art.parent / "out")
    assert items["play_normal.png"]["message"].startswith('Taken as colour: the name has "normal", but')
    assert items["wall_diffuse.png"]["message"].endswith('a.gltf uses it as data, though the name has "diffuse".')
    assert not items["wall_ao.png"]["message"]


def test_real_textures_get_their_roles_and_no_sprite_is_a_normal_map(tickwork, assets, tmp_path):
    items = tickwork.items("convert-images", assets / "roles", tmp_path)
    with (assets / "roles/roles.tsv").open() as table:
        labels = {row["file"]: row["role"] for row in csv.DictReader(table, delimiter="\t")}
    wrong = {name: items[name]["role"] for name, role in labels.items() if items[name]["role"] != role}
    assert len(wrong) <= 0.02 * len(labels), wrong
    assert not [name for name, role in wrong.items() if name.startswith("ui_") and role == "normal"]
