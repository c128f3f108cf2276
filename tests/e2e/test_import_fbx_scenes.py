"""What FBX files mean, against values worked out from the format's rules."""

import numpy as np
import pytest
from fbx_files import AUTOMATIC, CUBIC, HOLD, HOLD_NEXT, LINEAR, SECOND, TCB, TRIANGLE, Fbx, layer
from scene_fixtures import convert_fixture as convert_fixture
from scene_fixtures import outputs_fixture as outputs_fixture
from scene_fixtures import triangle_at

T, R, S = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
NORMALS = {"LayerElementNormal": layer("Normals", [0, 0, 1] * 3)}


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
