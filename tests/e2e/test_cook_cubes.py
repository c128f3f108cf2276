"""cook-textures --cube. The test world's colour is its direction, so each pixel of a face says where it came from."""

import struct

import numpy as np
import pytest
from pictures import noise, save

SIDE = 32
AXES = ["px", "nx", "py", "ny", "pz", "nz"]


def color_of(x, y, z):
    direction = np.dstack(np.broadcast_arrays(x, y, z)).astype(float)
    return np.rint(direction / np.linalg.norm(direction, axis=2, keepdims=True) * 127 + 128).astype(np.uint8)


def faces():
    """By the table of face selection in the OpenGL specification."""
    s, t = np.meshgrid(*[(np.arange(SIDE) + 0.5) / SIDE * 2 - 1] * 2)
    return [color_of(*axes) for axes in [(1, -t, -s), (-1, -t, s), (s, 1, t), (s, -1, -t), (s, -t, 1), (-s, -t, -1)]]


def panorama(width=4 * SIDE):
    u, v = np.meshgrid((np.arange(width) + 0.5) / width - 0.5, (np.arange(width // 2) + 0.5) / (width // 2))
    ring = np.sin(v * np.pi)
    return color_of(-ring * np.cos(u * 2 * np.pi), np.cos(v * np.pi), ring * np.sin(u * 2 * np.pi))


def sheet(rows):
    """A digit is a face, and r is the last face upside down."""
    cells = dict(zip("012345", faces(), strict=True)) | {".": faces()[0] * 0, "r": faces()[5][::-1, ::-1]}
    return np.vstack([np.hstack([cells[cell] for cell in row]) for row in rows.split()])


def top_levels(path):
    data = path.read_bytes()
    height, width = struct.unpack_from("<2I", data, 12)
    assert (struct.unpack_from("<I", data, 112), struct.unpack_from("<2I", data, 136)) == ((0xFE00,), (4, 1))
    chains = np.frombuffer(data[148:], np.uint8).reshape(6, -1)
    return chains[:, : width * height * 4].reshape(6, height, width, 4)[..., :3].astype(int)


def largest_miss(path):
    return np.abs(top_levels(path) - np.array(faces())).max()


@pytest.fixture
def cook(tickwork, tmp_path):
    def run(files, *options, status=0):
        for name, pixels in files.items():
            save(tmp_path / "in" / name, np.ascontiguousarray(pixels))
        folders = (tmp_path / "in", tmp_path / "out")
        return tickwork.items("cook-textures", *folders, "--cube", "--codec", "rgba8", *options, status=status)

    return run


@pytest.mark.parametrize("rows", [".2.. 1405 .3..", ".2. 140 .3. .r.", ".2. 140 .3. .5.", "012345", "0 1 2 3 4 5"])
def test_a_cross_or_a_strip_gives_its_faces_exactly(cook, tmp_path, rows):
    item = cook({"sky.png": sheet(rows)})["sky.png"]
    assert (item["faces"], item["levels"], item["srgb"]) == (6, 6, True)
    assert largest_miss(tmp_path / "out/sky.dds") == 0


@pytest.mark.parametrize(("width", "options"), [(4 * SIDE, []), (1000, ["--max-size", SIDE])])
def test_a_panorama_is_projected(cook, tmp_path, width, options):
    cook({"sky.png": panorama(width)}, *options)
    assert largest_miss(tmp_path / "out/sky.dds") <= 2


@pytest.mark.parametrize(
    ("names", "output"),
    [
        ([f"sky_{axis}.png" for axis in AXES], "sky.dds"),
        ([f"day/{sign}{axis}.png" for axis in "xyz" for sign in ("pos", "neg")], "day/cube.dds"),
        ([f"v1.2 Sky{word}.png" for word in ("Right", "Left", "Top", "Bottom", "Front", "Back")], "v1.2 Sky.dds"),
    ],
)
def test_six_files_make_one_cube(cook, tmp_path, names, output):
    (item,) = cook(dict(zip(names, faces(), strict=True))).values()
    assert item["outputs"] == [output]
    assert largest_miss(tmp_path / "out" / output) == 0


def test_faces_with_relative_names_are_arranged_so_that_their_edges_meet(cook, tmp_path):
    px, nx, py, ny, pz, nz = faces()
    files = {"lf": px, "rt": nx, "up": np.rot90(py), "dn": np.rot90(ny, -1), "ft": pz, "bk": nz}
    item = cook({f"sky_{word}.png": face for word, face in files.items()})["sky"]
    assert "left is +X and right is -X, and top and bottom were turned" in item["message"]
    assert largest_miss(tmp_path / "out/sky.dds") == 0


def test_faces_in_another_order_are_pointed_out(cook):
    items = cook({"right.png": sheet("012345"), "wrong.png": sheet("410523")})
    assert [("edges don't meet" in items[name].get("message", "")) for name in ("right.png", "wrong.png")] == [
        False,
        True,
    ]


def test_the_clear_corners_of_a_cross_do_not_choose_its_codec(tickwork, tmp_path):
    cross = sheet(".2.. 1405 .3..")
    save(tmp_path / "in/sky.png", np.dstack([cross, cross.any(axis=2) * np.uint8(255)]))
    items = tickwork.items("cook-textures", tmp_path / "in", tmp_path / "out", "--cube", "--container", "dx9")
    assert items["sky.png"]["codec"] == "bc1"


def test_what_is_no_cube_fails_with_the_cause(cook):
    files = {f"part_{axis}.png": face for axis, face in zip(AXES[:4], faces(), strict=False)}
    files |= {
        f"oblong_{axis}.png": face[: 20 if axis == "ny" else SIDE] for axis, face in zip(AXES, faces(), strict=True)
    }
    files |= {
        "square.png": faces()[0],
        "lone_py.png": faces()[0],
        "photo.png": panorama(320)[:96, :128],
        "eye_left.png": panorama(),
    }
    items = cook(files | {"eye_right.png": panorama()}, status=1)
    assert "missing: +Z (front), -Z (back)" in items["part"]["message"]
    assert "oblong_ny.png" in items["oblong"]["message"] and "is square" in items["oblong"]["message"]
    assert "is 32×32, but a cube is made from a panorama" in items["square.png"]["message"]
    assert "is a cube's +Y face, and the other five" in items["lone_py.png"]["message"]
    assert "its corners aren't blank" in items["photo.png"]["message"]
    assert [items[f"eye_{eye}.png"]["status"] for eye in ("left", "right")] == ["done", "done"]


def test_an_override_makes_cubes_beside_plain_textures_and_one_face_rebuilds_its_cube(tickwork, tmp_path):
    for axis, face in zip(AXES, faces(), strict=True):
        save(tmp_path / f"art/sky/day_{axis}.png", face)
        save(tmp_path / f"art/ui/arrow_{axis}.png", face)
    (tmp_path / "tickwork.toml").write_text(
        'format = 1\n[[step]]\ntool = "cook-textures"\ninput = "art"\noutput = "out"\nrename = "T_{name}"\n'
        '[[step.override]]\nfiles = "sky/*"\ncube = true\n'
    )
    tickwork.run("build", cwd=tmp_path)
    outputs = {path: path.read_bytes() for path in (tmp_path / "out").rglob("*.dds")}
    assert sorted(path.name for path in outputs) == [*sorted(f"T_arrow_{axis}.dds" for axis in AXES), "T_day.dds"]
    save(tmp_path / "art/sky/day_pz.png", noise(SIDE, SIDE, 3))
    tickwork.run("build", "--prune", cwd=tmp_path)
    assert [path.name for path, before in outputs.items() if path.read_bytes() != before] == ["T_day.dds"]
