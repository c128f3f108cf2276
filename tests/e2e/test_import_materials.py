"""What the materials of FBX and OBJ mean, against values worked out from the formats' rules."""

import io

import pytest
from fbx_files import Fbx
from model_files import OBJ, picture
from PIL import Image
from scene_fixtures import BLENDER
from scene_fixtures import convert_fixture as convert_fixture
from scene_fixtures import outputs_fixture as outputs_fixture

GREYS = {f"{level}.png": picture((level,) * 3) for level in (50, 200)}
MAPS = GREYS | {"color.png": picture((9, 8, 7), size=(8, 8)), "normal.png": picture((128, 128, 255))}


def painted(values=None, maps=None, creator="Tests", placement=None):
    scene = Fbx(creator)
    scene.material(scene.shown(), values, maps, placement)
    return scene


def texel(result, use):
    image = result.images()[result.json["textures"][use["index"]]["source"]]
    return Image.open(io.BytesIO(image)).convert("RGBA").getpixel((0, 0))


def converted(convert, source, *options):
    """Takes a scene, or the statements of an OBJ's material."""
    if isinstance(source, Fbx):
        return convert(source, MAPS, *options)
    return convert(OBJ, MAPS | {"crate.mtl": f"newmtl Wood\n{source}\n".encode()}, *options)


@pytest.mark.parametrize(
    ("source", "color", "roughness", "metal"),
    [
        (
            painted(
                {"DiffuseColor": (1, 0, 0), "TransparencyFactor": 0.7, "Shininess": 64, "ReflectionFactor": 1},
                creator=BLENDER,
            ),
            [1, 0, 0, 0.3],
            0.2,
            1,
        ),
        (
            painted(
                {
                    "DiffuseColor": (1, 0, 0),
                    "DiffuseFactor": 0.8,
                    "TransparentColor": (0.7,) * 3,
                    "TransparencyFactor": 1,
                    "Shininess": 30,
                    "ReflectionFactor": 0.5,
                }
            ),
            [0.8, 0, 0, 0.3],
            0.5,
            0,
        ),
        (
            painted({"Maya|baseColor": (0.1, 0.2, 0.9), "Maya|specularRoughness": 0.4, "Maya|metalness": 1}),
            [0.1, 0.2, 0.9, 1],
            0.4,
            1,
        ),
        (
            painted({"3dsMax|main|baseColor": (0, 1, 0), "3dsMax|main|roughness": 0.9, "3dsMax|main|useGlossiness": 1}),
            [0, 1, 0, 1],
            0.1,
            0,
        ),
        ("Kd 0 0 1\nd 0.3\nPr 0.25\nPm 1", [0, 0, 1, 0.3], 0.25, 1),
        ("Kd 0 0 1\nTr 0.7\nNs 30", [0, 0, 1, 0.3], 0.5, 0),
    ],
)
def test_the_values_of_each_programs_materials(convert, source, color, roughness, metal):
    material = converted(convert, source).material()
    basics = material["pbrMetallicRoughness"]
    found = [*basics["baseColorFactor"], basics["roughnessFactor"], basics["metallicFactor"]]
    assert found == pytest.approx([*color, roughness, metal])
    assert material.get("alphaMode") == ("BLEND" if color[3] < 1 else None)
    assert "KHR_materials_ior" not in material.get("extensions", {})


@pytest.mark.parametrize(
    "source",
    [
        painted(
            maps={
                "DiffuseColor": "color.png",
                "TransparencyFactor": "50.png",
                "ShininessExponent": "50.png",
                "ReflectionFactor": "200.png",
                "SpecularFactor": "200.png",
            },
            creator=BLENDER,
        ),
        "map_Kd color.png\nmap_d 50.png\nmap_Pr 50.png\nmap_Pm 200.png\nmap_Ks 200.png",
    ],
)
def test_maps_are_packed_into_gltfs_channels(convert, source):
    result = converted(convert, source)
    basics = result.material()["pbrMetallicRoughness"]
    assert texel(result, basics["baseColorTexture"]) == (9, 8, 7, 50)
    assert texel(result, basics["metallicRoughnessTexture"])[1:3] == (50, 200)
    assert (basics["roughnessFactor"], basics["metallicFactor"], result.material()["alphaMode"]) == (1, 1, "BLEND")
    assert texel(result, result.material()["extensions"]["KHR_materials_specular"]["specularColorTexture"])[0] == 200
    assert len(result.images()) == 3


@pytest.mark.parametrize(
    ("values", "slots"),
    [
        ({"Maya|base_color": (0.5,) * 3}, ["Maya|TEX_color_map", "Maya|TEX_normal_map", "Maya|TEX_emissive_map"]),
        (
            {"DiffuseColor": (0.5,) * 3},
            [f"3dsMax|Parameters|{name}_map" for name in ("base_color", "bump", "emit_color")],
        ),
    ],
)
def test_stingray_and_physical_maps_are_at_full_strength(convert, values, slots):
    result = converted(convert, painted(values, dict(zip(slots, ["color.png", "normal.png", "200.png"], strict=True))))
    material, basics = result.material(), result.material()["pbrMetallicRoughness"]
    uses = basics["baseColorTexture"], material["normalTexture"], material["emissiveTexture"]
    assert [texel(result, use)[0] for use in uses] == [9, 128, 200]
    assert (basics.get("baseColorFactor"), material["emissiveFactor"]) == (None, [1, 1, 1])


@pytest.mark.parametrize(
    "source",
    [
        painted(maps={"DiffuseColor": "color.png"}, placement={"Scaling": (8, 2, 1)}),
        painted(maps={"DiffuseColor": "color.png"}, placement={"Scaling": (0.125, 0.5, 1)}, creator=BLENDER),
        "map_Kd -s 8 2 color.png",
    ],
)
def test_tiling_is_kept(convert, source):
    use = converted(convert, source).material()["pbrMetallicRoughness"]["baseColorTexture"]
    assert use["extensions"]["KHR_texture_transform"] == {"scale": [8, 2], "offset": [0, -1]}


def test_a_missing_map_leaves_the_materials_own_value_and_an_unknown_one_is_named(convert):
    result = converted(convert, "Pm 0.25\nmap_Pm gone.png\ndisp 50.png", "--allow-missing")
    assert result.material()["pbrMetallicRoughness"]["metallicFactor"] == 0.25
    assert 'the map in disp of the material "Wood" was left out' in result.message
    assert result.images() == []


def test_a_map_is_read_from_the_channel_that_it_names(convert):
    maps = "map_Kd color.png\nmap_d -imfchan b color.png\nmap_Pr -imfchan r color.png\nmap_Pm -imfchan g color.png"
    result = converted(convert, maps)
    basics = result.material()["pbrMetallicRoughness"]
    assert texel(result, basics["baseColorTexture"]) == (9, 8, 7, 7)
    assert texel(result, basics["metallicRoughnessTexture"])[1:3] == (9, 8)


def test_a_materials_numbers_may_have_commas_and_a_value_that_is_not_read_is_named(convert):
    result = converted(convert, "Kd 0,25 +0.5 1\nKs spectral gold.rfl")
    assert result.material()["pbrMetallicRoughness"]["baseColorFactor"] == [0.25, 0.5, 1, 1]
    assert 'the value of Ks of the material "Wood" was left out' in result.message


def test_the_colours_that_blenders_maps_replaced_do_not_tint_them(convert):
    library = b"# Blender MTL File\nnewmtl Wood\nKd 1 0 0\nKe 0 3 0\nmap_Kd color.png\nmap_Ke 200.png\n"
    material = convert(OBJ, MAPS | {"crate.mtl": library}).material()
    assert (material["pbrMetallicRoughness"].get("baseColorFactor"), material["emissiveFactor"]) == (None, [1, 1, 1])
    assert material["extensions"]["KHR_materials_emissive_strength"] == {"emissiveStrength": 3}
