"""What FBX and OBJ files mean, against values worked out from the formats' rules."""

import io

import numpy as np
import pytest
from fbx_files import AUTOMATIC, CUBIC, HOLD, HOLD_NEXT, LINEAR, SECOND, TCB, TRIANGLE, Fbx, Posed, layer
from model_files import OBJ, picture
from peers import khronos_errors
from PIL import Image

T, R, S = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
BLENDER = "Blender (stable FBX IO) - 3.4.1"
NORMALS = {"LayerElementNormal": layer("Normals", [0, 0, 1] * 3)}


@pytest.fixture(scope="module")
def outputs():
    """The validator starts slowly, so it checks all of this module's outputs at its end."""
    files = []
    yield files
    assert khronos_errors(files) == {}


@pytest.fixture
def convert(tickwork, tmp_path, outputs):
    """Converts an OBJ's text, or a scene both as text and as binary. With `status`, returns the message."""

    def run(model, files=None, *options, status=0):
        if isinstance(model, Fbx):
            models = {"a.fbx": model.text(), "b.fbx": model.binary()}
        else:
            models = {"a.obj": model.encode()} if isinstance(model, str) else {"a.fbx": model}
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, content in (models | (files or {})).items():
            (tmp_path / "in" / name).write_bytes(content)
        items = tickwork.items("optimize-models", tmp_path / "in", tmp_path / "out", *options, status=status)
        message = items[min(models)].get("message", "")
        if status != 0:
            return message
        assert len({file.read_bytes() for file in tmp_path.glob("out/*.glb")}) == 1
        outputs.append(tmp_path / "out/a.glb")
        result = Posed(outputs[-1])
        result.message = message
        return result

    return run


def triangle_at(x=0, y=0, z=0):
    return [[x, y, z], [x, y + 1, z], [x + 1, y, z]]


def test_small_offsets_add_up(convert):
    scene = Fbx()
    scene.shown({T: (0.004, 0, 0)}, scene.model("Table", {T: (0.005, 0, 0)}))
    assert convert(scene).points()[0] == [0.009, 0, 0]


def test_inches_with_z_up_become_metres_with_y_up(convert):
    scene = Fbx(UnitScaleFactor=2.54, UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
    scene.shown({T: (0, 0, 1000)}, points=[0, 0, 0, 100, 0, 0, 0, 100, 0])
    assert convert(scene).points() == [[0, 25.4, -2.54], [0, 25.4, 0], [2.54, 25.4, 0]]


@pytest.mark.parametrize(
    ("values", "points"),
    [
        ({R: (0, 0, 90), "RotationPivot": (1, 0, 0)}, [[0, -1, 0], [1, -1, 0], [1, 0, 0]]),
        ({S: (2, 2, 2), "ScalingPivot": (1, 0, 0)}, [[-1, 0, 0], [-1, 2, 0], [1, 0, 0]]),
        ({R: (90, 0, 0), "PreRotation": (0, 0, 90), "RotationActive": 1}, [[0, 0, 0], [0, 0, 1], [0, 1, 0]]),
        ({"PreRotation": (0, 0, 90), "RotationActive": 0}, triangle_at()),
        ({"PostRotation": (0, 0, 90), "RotationActive": 1}, [[0, -1, 0], [0, 0, 0], [1, 0, 0]]),
        ({R: (90, 0, 90), "RotationOrder": 5, "RotationActive": 1}, [[-1, 0, 0], [0, 0, 0], [0, 0, 1]]),
        ({S: (2, 1, 1), "GeometricTranslation": (1, 0, 0)}, [[2, 0, 0], [2, 1, 0], [4, 0, 0]]),
    ],
)
def test_pivots_and_rotation_orders_need_no_more_nodes(convert, values, points):
    scene = Fbx()
    scene.shown(values)
    result = convert(scene)
    assert result.points() == points
    assert [node["name"] for node in result.json["nodes"]] == ["Thing"]


@pytest.mark.parametrize(
    ("inheritance", "tip"),
    [(0, [2 + 2**0.5, 2**0.5, 0]), (1, [2 + 2**0.5, 0.5**0.5, 0]), (2, [2 + 0.5**0.5, 0.5**0.5, 0])],
)
def test_each_way_of_inheriting_a_scale_that_grows(convert, inheritance, tip):
    scene = Fbx()
    parent = scene.model("Arm")
    scene.shown({T: (1, 0, 0), R: (0, 0, 45), "InheritType": inheritance}, parent)
    scene.curve(scene.layer(scene.take()), parent, S, {0: 1, 1: 2})
    result = convert(scene)
    assert np.allclose(result.points(1)[-1], tip, atol=1e-3)
    assert result.points()[-1] == [1.707, 0.707, 0]
    assert ("moved up the hierarchy" in result.message) == (inheritance != 1)


def test_a_concave_polygon_is_covered_once(convert):
    scene = Fbx()
    outline = [(0, 0), (3, 0), (3, 2), (2, 2), (2, 1), (1, 1), (1, 2), (0, 2)]
    scene.shown(points=[part for x, y in outline for part in (x, y, 0)], polygons=[*range(7), -8])
    a, b, c = convert(scene).placed_corners().reshape(-1, 3, 3).transpose(1, 0, 2)
    areas = np.cross(b - a, c - a)[:, 2] / 2
    assert (areas.sum(), np.abs(areas).sum()) == (5, 5)


def test_two_meshes_follow_one_bone(convert):
    scene = Fbx()
    bone = scene.model("Head", {T: (0, 2, 0)})
    for name, bones in (("Body", [scene.model("Hip"), bone]), ("Hat", [bone])):
        scene.skin(scene.mesh(scene.model(name)), {each: dict.fromkeys(range(3), 1) for each in bones})
    assert convert(scene).points() == sorted(triangle_at(y=1) + triangle_at(y=2))


def test_equal_vertices_on_different_bones_stay_apart(convert):
    scene = Fbx()
    geometry = scene.mesh(scene.model("Jaws"), TRIANGLE * 2, [0, 1, -3, 3, 4, -6])
    upper, lower = scene.model("Upper"), scene.model("Lower")
    scene.skin(geometry, {upper: {0: 1, 1: 1, 2: 1}, lower: {3: 1, 4: 1, 5: 1}})
    scene.curve(scene.layer(scene.take()), upper, T, {0: 0, 1: 5})
    assert convert(scene).points(1) == triangle_at() + triangle_at(5)


def test_shapes_keep_their_names_and_turn_their_normals(convert):
    scene = Fbx()
    channel = scene.channel(scene.mesh(scene.model("Face"), **NORMALS), "Smile", {100: (0, 0, 1)})
    scene.curve(scene.layer(scene.take()), channel, "DeformPercent", {0: 0, 1: 100}, axis="DeformPercent")
    result = convert(scene)
    assert result.json["meshes"][0]["extras"]["targetNames"] == ["Smile"]
    assert result.points(0.25)[1] == [0, 1, 0.25]
    assert np.allclose(result.accessor(result.primitives[0]["targets"][0]["NORMAL"]), [0, -(0.5**0.5), 0.5**0.5 - 1])


def test_a_channel_passes_through_its_in_between_shape(convert):
    scene = Fbx()
    channel = scene.channel(scene.mesh(scene.model("Lid")), "Blink", {50: (0, 0, 1), 100: (0, 2, 0)})
    scene.curve(scene.layer(scene.take()), channel, "DeformPercent", {0: 0, 1: 100}, axis="DeformPercent")
    result = convert(scene)
    assert [result.points(time)[1] for time in (0.25, 0.5, 0.75)] == [[0, 1, 0.5], [0, 1, 1], [0, 2, 0.5]]


@pytest.mark.parametrize(
    ("curve", "xs"),
    [
        ({"flags": HOLD}, {0.99: 0, 1: 1}),
        ({"flags": HOLD_NEXT}, {0: 0, 0.01: 1}),
        ({"flags": CUBIC}, {0.25: 0.156, 0.5: 0.5}),
        ({"flags": CUBIC, "data": (2, 0, 0, 0)}, {0.5: 0.75}),
        # Catmull and Rom's spline: the slopes are 1 and 2.
        ({"flags": AUTOMATIC}, {0.5: 0.375}),
        ({"flags": TCB, "data": (1, 0, 0, 0)}, {0.25: 0.156}),
        ({"after": {"Type": "C"}}, {2.5: 4}),
        ({"after": {"Type": "K"}}, {3: 7}),
        ({"after": {"Type": "R"}}, {2.5: 0.5}),
        ({"after": {"Type": "M"}}, {2.5: 2.5}),
        ({"after": {"Type": "A", "Repetition": 1}}, {2.5: 4.5, 5: 8}),
    ],
)
def test_the_shapes_of_curves(convert, curve, xs):
    scene = Fbx()
    scene.curve(scene.layer(scene.take(0, 5)), scene.shown(), T, {0: 0, 1: 1, 2: 4}, **curve)
    result = convert(scene)
    assert {time: result.points(time)[0][0] for time in xs} == xs


def test_a_take_starts_at_zero_and_keeps_only_the_keys_that_it_needs(convert):
    scene = Fbx()
    scene.curve(scene.layer(scene.take(2, 4)), scene.shown(), T, {frame / 24: frame / 24 for frame in range(200)})
    result = convert(scene)
    [sampler] = result.json["animations"][0]["samplers"]
    times, values = result.keys(sampler)
    assert (times.tolist(), values[:, 0].tolist()) == ([0, 2], [2, 4])


def test_a_whole_turn_between_two_keys_is_kept(convert):
    scene = Fbx()
    scene.curve(scene.layer(scene.take()), scene.shown(), R, {0: 0, 1: 360}, axis="Z")
    assert convert(scene).points(0.75) == [[0, -1, 0], [0, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("values", "x"), [({"Weight": 50}, 6), ({"BlendMode": 1}, 8), ({"BlendMode": 2, "Weight": 50}, 5), ({"Mute": 1}, 2)]
)
def test_layers_add_override_or_are_muted(convert, values, x):
    scene = Fbx()
    model, take = scene.shown(), scene.take()
    scene.curve(scene.layer(take), model, T, {0: 0, 1: 2})
    scene.curve(scene.layer(take, **values), model, T, {0: 8})
    assert convert(scene).points(1) == triangle_at(x)


def test_instances_keep_their_own_materials_and_hidden_ones_are_not_drawn(convert):
    scene = Fbx()
    red, blue = scene.model("Red"), scene.model("Blue")
    geometry = scene.mesh(red, LayerElementColor=layer("Colors", [128 / 255, 0, 1, 1] * 3))
    scene.link(geometry, blue)
    scene.link(geometry, scene.model("Secret", parent=scene.model("Off", {"Visibility": 0})))
    scene.material(red, {"DiffuseColor": (1, 0, 0)})
    scene.material(blue, {"DiffuseColor": (0, 0, 1)})
    result = convert(scene)
    materials = [result.json["materials"][primitive["material"]] for primitive in result.primitives]
    assert [each["pbrMetallicRoughness"]["baseColorFactor"] for each in materials] == [[1, 0, 0, 1], [0, 0, 1, 1]]
    assert [node["name"] for node in result.json["nodes"] if "mesh" in node] == ["Red", "Blue"]
    assert 'hidden objects are not drawn ("Secret")' in result.message
    assert np.allclose(result.accessor(result.primitives[0]["attributes"]["COLOR_0"]), [0.216, 0, 1, 1], atol=1e-3)


def test_a_scene_that_is_all_hidden_still_converts(convert):
    scene = Fbx()
    scene.shown({"Visibility": 0})
    assert convert(scene).json["nodes"] == [{"name": "Thing"}]


def test_cameras_and_lights_face_the_same_way(convert):
    scene = Fbx()
    lens = {"ApertureMode": 3, "FilmWidth": 2, "FilmHeight": 1, "FocalLength": 12.7}
    scene.add("NodeAttribute", "", "Camera", scene.model("Eye"), lens)
    scene.add("NodeAttribute", "", "Light", scene.model("Lamp"), {"LightType": 2, "OuterAngle": 60, "Intensity": 250})
    result = convert(scene).json
    half = 0.5**0.5
    assert np.allclose([node["rotation"] for node in result["nodes"]], [[0, -half, 0, half], [-half, 0, 0, half]])
    assert result["cameras"][0]["perspective"]["yfov"] == pytest.approx(np.pi / 2)
    [light] = result["extensions"]["KHR_lights_punctual"]["lights"]
    assert (light["intensity"], light["spot"]["outerConeAngle"]) == pytest.approx((2.5, np.pi / 6))


@pytest.mark.parametrize(("tangent", "kept"), [([2, 0, 0], [[1, 0, 0, -1]] * 3), ([0, 0, 0], None)])
def test_tangents_are_kept_if_they_have_a_direction(convert, tangent, kept):
    scene = Fbx()
    layers = {"LayerElementTangent": layer("Tangents", tangent * 3)}
    scene.shown(**NORMALS, **layers, LayerElementBinormal=layer("Binormals", [0, -1, 0] * 3))
    result = convert(scene)
    accessor = result.primitives[0]["attributes"].get("TANGENT")
    assert (accessor and result.accessor(accessor).tolist()) == kept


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


def test_an_obj_of_points_is_drawn_as_points(convert):
    result = convert("v 0 0 0\nv 1 0 0\nv 0 1 0\n")
    assert (result.primitives[0]["mode"], result.points()) == (0, triangle_at())


CORNER = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"


def corner_values(result, attribute):
    """For each corner of each face, its position and then this attribute, in sorted rows."""
    rows = []
    for primitive in result.primitives:
        values = np.hstack([result.accessor(primitive["attributes"][name]) for name in ("POSITION", attribute)])
        rows += values[result.accessor(primitive["indices"]).ravel()].astype(float).round(3).tolist()
    return sorted(rows)


@pytest.mark.parametrize(
    "text",
    [
        "  v 0 0 0\nv 1 0 0\n\tv 0 1 0\nv 7 7 7\nv 8 8 8\nf 1 2 3\n",
        CORNER + "  f 1 2 3\n",
        "v 7 7 7\rv 0 0 0\rv +1,0 0 0 1\rv 0 1e0 0# top\rf -3 -2 -1\rv 8 8 8\r",
        "f 1 2 \\\r\n 3\r\n# C:\\art\\\r\n" + CORNER,
        CORNER + "f 1/1/1 2/2/2 3/3/3 # the end",
        CORNER + "vt 0.5\nf 1/1 2/1 3/1\n",
    ],
)
def test_ways_to_write_one_triangle_in_obj(convert, text):
    result = convert(text)
    assert (result.points(), result.primitives[0].get("mode", 4)) == (triangle_at(), 4)


def test_an_objs_objects_keep_their_whole_names_and_their_own_faces(convert):
    result = convert(CORNER + "o Left Arm\nf 1 2 3\no Left Leg #2\nf 1 3 4\no Left Arm\nf 1 2 4\n")
    assert [node["name"] for node in result.json["nodes"]] == ["Left Arm", "Left Leg #2"]
    assert [len(result.accessor(primitive["indices"])) for primitive in result.primitives] == [6, 3]


@pytest.mark.parametrize(
    ("faces", "normals"),
    [
        ("s 1\nf 1 2 3\nf 1 3 4", [[0.707, 0, 0.707]] * 2),
        ("s 1\nf 1 2 3\ns 2\nf 1 3 4", [[0, 0, 1], [1, 0, 0]]),
        ("s 1\nf 1 2 3\ns off\nf 1 3 4", [[0, 0, 1], [1, 0, 0]]),
        ("vn 0 1 0\nf 1//1 2//1 3//1\nf 1 3 4", [[0, 1, 0], [1, 0, 0]]),
    ],
)
def test_faces_with_no_normals_follow_their_smoothing_groups(convert, faces, normals):
    assert [row[3:] for row in corner_values(convert(f"{CORNER}{faces}\n"), "NORMAL")[:2]] == normals


def test_an_objs_vertex_with_no_colour_is_white_and_alpha_is_kept(convert):
    result = convert("v 0 0 0\nv 0 1 0 1 0 0 0.5\nv 1 0 0\nf 1 3 2\n")
    assert [row[3:] for row in corner_values(result, "COLOR_0")] == [[1, 1, 1, 1], [1, 0, 0, 0.5], [1, 1, 1, 1]]


def test_zbrushs_polypaint_becomes_vertex_colours(convert):
    result = convert("v 0 0 0\nv 0 1 0\nv 1 0 0\n#MRGB ffff00000000ff00\n#MRGB ff0000ff\nf 1 3 2\n")
    assert [row[3:6] for row in corner_values(result, "COLOR_0")] == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]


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


def test_a_take_with_no_keys_keeps_its_pose(convert):
    scene = Fbx()
    thing = scene.shown()
    for name, x in (("Rest", 0), ("Aside", 3)):
        scene.link(scene.add("AnimationCurveNode", "", "", scene.layer(scene.take(name=name)), {"d|X": x}), thing, T)
    result = convert(scene)
    assert [animation["name"] for animation in result.json["animations"]] == ["Aside"]
    assert (result.points(), result.points(0)) == (triangle_at(), triangle_at(3))


def test_a_span_that_only_the_list_of_takes_states(convert):
    takes = f'Takes: {{\nTake: "Take" {{\nLocalTime: {SECOND // 2},{SECOND}\n}}\n}}\n'
    assert convert(moving(stop=0).text() + takes.encode()).points(0) == triangle_at(0.5)


@pytest.mark.parametrize("at_rest", [0, 1])
def test_an_object_that_one_key_shows_or_hides_is_drawn(convert, at_rest):
    scene = Fbx()
    thing = scene.shown({"Visibility": at_rest})
    scene.curve(scene.layer(scene.take()), thing, "Visibility", {0: 1 - at_rest}, axis="Visibility")
    result = convert(scene)
    assert result.points() == triangle_at()
    assert "the animation of Visibility was left out" in result.message


def test_a_light_does_not_take_the_defaults_of_cameras(convert):
    scene = Fbx()
    scene.add("NodeAttribute", "", "Light", scene.model("Lamp"))
    template = 'PropertyTemplate: "FbxCamera" {\nProperties70: {\nP: "Color", "", "", "",0.8,0.8,0.8\n}\n}'
    result = convert(scene.text() + f'Definitions: {{\nObjectType: "NodeAttribute" {{\n{template}\n}}\n}}\n'.encode())
    assert result.json["extensions"]["KHR_lights_punctual"]["lights"][0]["color"] == [1, 1, 1]


def test_a_second_mesh_and_smoothing_with_no_normals_are_named(convert):
    scene = Fbx()
    scene.mesh(scene.shown(LayerElementSmoothing={"Smoothing": [1]}))
    message = convert(scene).message
    assert "meshes after its first were left out" in message
    assert "smoothing groups were left out" in message


def dual_quaternions():
    scene = Fbx()
    bones = {scene.model(name): {0: 0.5} for name in "AB"}
    scene.skin(scene.mesh(scene.model("Arm")), bones, SkinningType="DualQuaternion")
    return scene


def moving(stop=1, name=T, **curve):
    scene = Fbx()
    scene.curve(scene.layer(scene.take(0, stop)), scene.shown(), name, {0: 0, 1: 1}, **curve)
    return scene


def with_mesh(**mesh):
    scene = Fbx()
    scene.shown(**mesh)
    return scene


CAUSES = [
    ("only FBX 7", with_mesh().text(6100)),
    ("only FBX 7", with_mesh().binary(6100)),
    ("cut short", with_mesh().text()[:-20]),
    ("cut short", with_mesh().binary()[:-30]),
    ("cut short, inside line 12", OBJ[:-3]),
    ("line 2 has too few numbers", "v 0 0 0\nv 1 0\n" + CORNER + "f 1 2 3\n"),
    ('line 1 has "1x" in place of a number', "v 1x 0 0\n" + CORNER + "f 1 2 3\n"),
    ("line 6 names normal 7, and the file has 1", CORNER + "vn 0 0 1\nf 1//1 2//1 3//7\n"),
    ("line 5 counts back past", CORNER + "f -1 -2 -5\n"),
    ("line 5 names a vertex", CORNER + "f 0 1 2\n"),
    ("in place of an index", CORNER + "f 1 2 99999999999\n"),
    ("damaged polygons", with_mesh(polygons=[0, 1, -9])),
    ("not a finite number", with_mesh(points=[np.nan] * 9)),
    ("dual quaternions", dual_quaternions()),
    ("velocity", moving(flags=CUBIC | 0x10000000, data=(0, 0, 0, 1))),
    ("a million frames", moving(stop=10**7, flags=LINEAR)),
    ("animated GeometricTranslation", moving(name="GeometricTranslation")),
]


@pytest.mark.parametrize(("cause", "model"), CAUSES, ids=[cause for cause, _ in CAUSES])
def test_what_cannot_be_converted_fails_with_its_cause(convert, cause, model):
    assert cause in convert(model, status=1)
