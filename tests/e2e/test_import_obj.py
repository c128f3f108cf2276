"""What OBJ files mean, against values worked out from the format's rules."""

import numpy as np
import pytest
from model_files import OBJ, picture
from scene_fixtures import convert_fixture as convert_fixture
from scene_fixtures import outputs_fixture as outputs_fixture
from scene_fixtures import triangle_at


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


RED_PAINT = "#MRGB " + "ffff0000" * 3 + "\n"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def test_polypaint_may_cover_only_a_later_object(convert):
    result = convert(f"{TRIANGLE}f 1 2 3\nv 5 0 0\nv 6 0 0\nv 5 1 0\n{RED_PAINT}f 4 5 6\n")
    assert [row[3:6] for row in corner_values(result, "COLOR_0")] == [[1, 1, 1]] * 3 + [[1, 0, 0]] * 3


def test_polypaint_is_left_off_faces_with_a_colour_map(convert):
    files = {"a.mtl": b"newmtl baked\nmap_Kd t.png\nnewmtl bare\n", "t.png": picture()}
    baked = f"mtllib a.mtl\n{TRIANGLE}{RED_PAINT}vt 0 0\nusemtl baked\nf 1/1 2/1 3/1\n"
    result = convert(baked, files)
    assert "COLOR_0" not in result.primitives[0]["attributes"] and "polypaint was left off" in result.message
    result = convert(baked + "usemtl bare\nf 1/1 3/1 2/1\n", files)
    colours = {
        result.json["materials"][part["material"]]["name"]: result.accessor(part["attributes"]["COLOR_0"])[
            0, :3
        ].tolist()
        for part in result.primitives
    }
    assert colours == {"baked": [1, 1, 1], "bare": [1, 0, 0]}


CAUSES = [
    ("polypaint covers 3 vertices, in place of 4", CORNER + RED_PAINT + "f 1 2 3\n"),
    ("polypaint covers 6 vertices, in place of 4", CORNER + RED_PAINT * 2 + "f 1 2 3\n"),
    ("cut short, inside line 12", OBJ[:-3]),
    ("line 2 has too few numbers", "v 0 0 0\nv 1 0\n" + CORNER + "f 1 2 3\n"),
    ('line 1 has "1x" in place of a number', "v 1x 0 0\n" + CORNER + "f 1 2 3\n"),
    ("line 6 names normal 7, and the file has 1", CORNER + "vn 0 0 1\nf 1//1 2//1 3//7\n"),
    ("line 5 counts back past", CORNER + "f -1 -2 -5\n"),
    ("line 5 names a vertex", CORNER + "f 0 1 2\n"),
    ("in place of an index", CORNER + "f 1 2 99999999999\n"),
]


@pytest.mark.parametrize(("cause", "model"), CAUSES, ids=[cause for cause, _ in CAUSES])
def test_what_cannot_be_converted_fails_with_its_cause(convert, cause, model):
    assert cause in convert(model, status=1)
