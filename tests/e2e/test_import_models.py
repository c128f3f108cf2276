"""optimize-models on FBX and OBJ, which come in through a child process, and on real files of every format."""

import io
import os
import re
import shutil
import signal
import subprocess
import time
from collections import Counter
from itertools import accumulate

import numpy as np
import pytest
from model_files import OBJ, Gltf, fbx, picture, with_skin
from peers import khronos_errors
from PIL import Image

ARTISTS_PATH = "C:\\Users\\artist\\Desktop\\wood.png"


@pytest.fixture
def optimize(tickwork, tmp_path):
    """Writes files under tmp_path/in, runs the tool, and returns the report's items."""

    def run(files, *options, status=0):
        for name, content in files.items():
            file = tmp_path / "in" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return tickwork.items("optimize-models", tmp_path / "in", tmp_path / "out", *options, status=status)

    return run


def test_an_artists_path_is_found_near_the_model_and_never_reaches_the_output(optimize, tmp_path):
    files = {"beside/a.fbx": fbx(ARTISTS_PATH), "beside/wood.png": picture()}
    files |= {"below/a.fbx": fbx(ARTISTS_PATH), "below/Textures/Wood.PNG": picture()}
    files |= {"inside/a.fbx": fbx(ARTISTS_PATH, embedded=picture()), "lost/a.fbx": fbx(ARTISTS_PATH)}
    assert 'wood.png" is missing' in optimize(files, status=1)["lost/a.fbx"]["message"]
    assert [Gltf(file).images() for file in tmp_path.glob("out/*/a.glb")] == [[picture()]] * 3

    optimize({}, "--allow-missing")
    outputs = list(tmp_path.glob("out/*/a.glb"))
    assert [b"artist" in file.read_bytes() or os.fsencode(tmp_path) in file.read_bytes() for file in outputs] == [0] * 4
    assert khronos_errors(outputs) == {}


def test_centimetres_become_metres_and_a_texture_is_not_darkened(optimize, tmp_path):
    optimize({"a.fbx": fbx("wood.png"), "wood.png": picture()})
    result = Gltf(tmp_path / "out/a.glb")
    assert np.allclose(result.placed_corners().max(axis=0), [2, 1, 0])
    assert result.material()["pbrMetallicRoughness"].get("baseColorFactor", [1] * 4) == [1] * 4


def test_loose_weights_and_colours_over_one_become_valid(optimize, tmp_path):
    files = {"a.fbx": with_skin(fbx("wood.png")), "wood.png": picture()}
    optimize(files | {"crate.obj": OBJ, "crate.mtl": "newmtl Wood\nKd 1.5 0.5 0\nKe 9 9 9\nNs 5000\n"})
    assert khronos_errors([tmp_path / "out/a.glb", tmp_path / "out/crate.glb"]) == {}
    assert Gltf(tmp_path / "out/crate.glb").material()["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0.5, 0, 1]
    result = Gltf(tmp_path / "out/a.glb")
    joints = result.accessor(result.primitives[0]["attributes"]["JOINTS_0"])[:, 0]
    names = [result.json["nodes"][result.json["skins"][0]["joints"][joint]]["name"] for joint in joints]
    assert sorted(names) == ["Bone", "Bone", "Crate", "Crate"]


@pytest.mark.parametrize(
    ("diffuse", "factor"), [("0 0 0", [1, 1, 1, 1]), ("0.8 0.8 0.8", [1, 1, 1, 1]), ("1 0.5 0", [1, 0.5, 0, 1])]
)
def test_a_default_grey_does_not_darken_a_texture_but_a_tint_stays(optimize, tmp_path, diffuse, factor):
    optimize({"crate.obj": OBJ, "crate.mtl": f"newmtl Wood\nKd {diffuse}\nmap_Kd wood.png\n", "wood.png": picture()})
    assert Gltf(tmp_path / "out/crate.glb").material()["pbrMetallicRoughness"].get("baseColorFactor", [1] * 4) == factor


def test_a_colour_map_that_is_the_opacity_map_too_is_blended(optimize, tmp_path):
    files = {"leaf.png": picture(), "solid.obj": OBJ.replace("crate", "solid"), "crate.obj": OBJ}
    files |= {
        "solid.mtl": "newmtl Wood\nmap_Kd leaf.png\n",
        "crate.mtl": "newmtl Wood\nmap_Kd leaf.png\nmap_d leaf.png\n",
    }
    files |= {"a.fbx": fbx("leaf.png").replace(b'C: "OO",5,4', b'C: "OO",5,4\n    C: "OP",4,3, "TransparentColor"')}
    optimize(files)
    modes = [Gltf(tmp_path / f"out/{name}.glb").material().get("alphaMode") for name in ("crate", "a", "solid")]
    assert modes == ["BLEND", "BLEND", None]


def test_normals_uvs_and_colours_that_gltf_forbids_are_mended(optimize, tmp_path):
    face = "f 1/1 2/2 3/3 4/4"
    models = {
        "zero": OBJ.replace(face, "vn 0 0 0\nf 1/1/1 2/2/1 3/3/1 4/4/1"),
        "nan": OBJ.replace(face, "vn nan nan nan\nf 1/1/1 2/2/1 3/3/1 4/4/1"),
        "uvw": OBJ.replace("vt 1 1", "vt 1 1 0.5"),
        "unmapped": OBJ.replace(face, "f 1 2 3 4"),
        "scan": re.sub(r"(?m)^v .*", r"\g<0> 255 51 0", OBJ),
    }
    files = {f"{name}.obj": model for name, model in models.items()}
    optimize(files | {"crate.mtl": "newmtl Wood\nmap_Kd wood.png\n", "wood.png": picture()})
    assert khronos_errors([tmp_path / f"out/{name}.glb" for name in models]) == {}

    def values(name, attribute):
        result = Gltf(tmp_path / f"out/{name}.glb")
        return result.accessor(result.primitives[0]["attributes"][attribute])

    assert values("zero", "NORMAL").tolist() == values("nan", "NORMAL").tolist() == [[0, 0, 1]] * 4
    assert sorted(values("uvw", "TEXCOORD_0").tolist()) == [[0, 0], [0, 1], [1, 0], [1, 1]]
    # 51 of 255 in sRGB is 0.0331 in linear light.
    assert np.allclose(values("scan", "COLOR_0"), [1, 0.0331, 0, 1], atol=1e-4)


def test_obj_as_people_save_it_gives_the_same_bytes(optimize, tmp_path):
    mtl = "newmtl Wood\nmap_Kd maps/old wood.png\n"
    variants = {
        "clean": (OBJ, mtl),
        "windows": ("\ufeff" + OBJ.replace("\n", "\r\n"), "\ufeff" + mtl.replace("\n", "\r\n").replace("/", "\\")),
        "unended": (OBJ.rstrip(), mtl.rstrip()),
        "spaced": (OBJ.replace("\n", " \n").replace("mtllib ", "mtllib\t./"), mtl.replace("\n", " \n\t")),
        "quoted": (OBJ, mtl.replace("maps/old wood.png", '"maps/old wood.png"')),
        "renamed": (OBJ.replace("crate.mtl", "untitled.mtl"), mtl),
    }
    files = {}
    for name, (model, materials) in variants.items():
        files |= {f"{name}/crate.obj": model, f"{name}/crate.mtl": materials, f"{name}/maps/old wood.png": picture()}
    optimize(files)
    clean = tmp_path / "out/clean/crate.glb"
    assert Gltf(clean).images() == [picture()]
    assert "baseColorFactor" not in Gltf(clean).material()["pbrMetallicRoughness"]
    assert [name for name in variants if (tmp_path / f"out/{name}/crate.glb").read_bytes() != clean.read_bytes()] == []


def test_names_that_are_not_utf8_are_no_obstacle(optimize, tmp_path):
    model, materials = OBJ.encode().replace(b"Wood", b"Ch\xeane"), b"newmtl Ch\xeane\nmap_Kd ch\xeane.png\n"
    optimize({"crate.obj": model, "crate.mtl": materials, os.fsdecode(b"ch\xeane.png"): picture()})
    assert Gltf(tmp_path / "out/crate.glb").images() == [picture()]


def test_a_tga_becomes_png_and_a_bump_map_is_kept_if_it_holds_normals(optimize, tmp_path):
    files = {"crate.obj": OBJ, "crate.mtl": "newmtl Wood\nmap_Kd wood.tga\nmap_Bump -bm 1 bump.png\n"}
    optimize(files | {"wood.tga": picture((9, 8, 7), "TGA"), "bump.png": picture((128, 128, 255))})
    result = Gltf(tmp_path / "out/crate.glb")
    images = [Image.open(io.BytesIO(data)) for data in result.images()]
    assert [(image.format, image.getpixel((0, 0))) for image in images] == [
        ("PNG", (9, 8, 7)),
        ("PNG", (128, 128, 255)),
    ]
    assert "normalTexture" in result.material()

    assert "height map" in optimize({"bump.png": picture((90, 90, 90))})["crate.obj"]["message"]
    assert "normalTexture" not in Gltf(result.file).material()
    assert khronos_errors([result.file]) == {}


def test_a_material_library_that_appears_or_changes_rebuilds_its_model(optimize, tmp_path):
    item = optimize({"crate.obj": OBJ})["crate.obj"]
    assert '"crate.mtl" is missing' in item["findings"][0]["message"]
    assert optimize({})["crate.obj"]["status"] == "fresh"
    for red in (0.5, 0.25):
        optimize({"crate.mtl": f"newmtl Wood\nKd {red} 0 0\n"})
        material = Gltf(tmp_path / "out/crate.glb").material()
        assert material["pbrMetallicRoughness"]["baseColorFactor"] == [red, 0, 0, 1]


def test_an_obj_cannot_reach_outside_the_input(optimize, tmp_path):
    files = {"../secret.mtl": "newmtl Wood\nKd 0.125 0 0\n", "a.obj": OBJ.replace("crate.mtl", "../secret.mtl")}
    files |= {"../secret.png": picture(), "crate.obj": OBJ, "crate.mtl": "newmtl Wood\nmap_Kd ../secret.png\n"}
    items = optimize(files, status=1)
    assert "outside the input folder" in items["crate.obj"]["message"]
    assert "outside the input folder" in items["a.obj"]["findings"][0]["message"]
    assert b"0.125" not in (tmp_path / "out/a.glb").read_bytes()


def test_a_bad_file_fails_alone(optimize):
    files = {"half.fbx": fbx("wood.png")[:700], "index.obj": OBJ + "f 1 2 99\n", "prose.obj": "Dear reader, hello.\n"}
    items = optimize(files | {"good.obj": OBJ}, status=1)
    assert items.pop("good.obj")["status"] == "done"
    assert ["can't be read as" in item["message"] for item in items.values()] == [True] * 3


def use_importer(tickwork, tmp_path, script):
    """Runs a copy of the program that finds this script beside it."""
    (tmp_path / "bin").mkdir()
    tickwork.binary = shutil.copy(tickwork.binary, tmp_path / "bin")
    (tmp_path / "bin/tickwork-import").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "bin/tickwork-import").chmod(0o755)


def test_a_crash_in_the_importer_fails_its_item(optimize, tickwork, tmp_path):
    use_importer(tickwork, tmp_path, "ulimit -c 0; kill -SEGV $$")
    assert "the importer crashed" in optimize({"a.obj": OBJ}, status=1)["a.obj"]["message"]


@pytest.mark.parametrize("tool", ["optimize-models", "audit"])
def test_no_more_importers_run_at_once_than_jobs(tickwork, tmp_path, tool):
    log = tmp_path / "log"
    use_importer(tickwork, tmp_path, f"echo 1 >>'{log}'; sleep 0.05; echo -1 >>'{log}'; exit 1")
    (tmp_path / "in").mkdir()
    for index in range(8):
        (tmp_path / f"in/{index}.fbx").write_bytes(fbx("wood.png"))
    output = [] if tool == "audit" else [tmp_path / "out"]
    tickwork.run(tool, tmp_path / "in", *output, "--jobs", 2, status=1)
    running = list(accumulate(map(int, log.read_text().split())))
    assert len(running) == 16
    assert max(running) <= 2


def test_a_cancel_ends_the_importer(tickwork, tmp_path):
    started = tmp_path / "started"
    use_importer(tickwork, tmp_path, f"touch '{started}'; exec sleep 600")
    (tmp_path / "a.obj").write_text(OBJ)
    with tickwork.start("optimize-models", tmp_path / "a.obj", tmp_path / "out", stdout=subprocess.DEVNULL) as run:
        while not started.exists() and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert run.wait(timeout=60) == 130


def obj_corners(file):
    """The number of triangles in an OBJ's faces, and the points that they use."""
    lines = [line.split() for line in file.read_text().splitlines() if line.strip()]
    points = np.float32([line[1:4] for line in lines if line[0] == "v"])
    faces = [[int(corner.split("/")[0]) - 1 for corner in line[1:]] for line in lines if line[0] == "f"]
    # A polygon that visits a point twice has one triangle with no area, which is dropped.
    return sum(len(np.unique(points[face], axis=0)) - 2 for face in faces), points[np.concatenate(faces)]


def farthest_apart(first, second):
    distances = np.linalg.norm(first[:, None] - np.unique(second, axis=0), axis=2)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())


def test_real_models_are_valid_and_mean_the_same(tickwork, assets, tmp_path):
    items = tickwork.items("optimize-models", assets / "models", tmp_path / "out")
    assert Counter(name.rpartition(".")[2] for name in items) == {"gltf": 7, "glb": 4, "fbx": 5, "obj": 6}
    assert khronos_errors(list(tmp_path.glob("out/**/*.glb"))) == {}
    for name, item in items.items():
        source, result = assets / "models" / name, Gltf(tmp_path / "out" / item["outputs"][0])
        assert b'"uri"' not in result.file.read_bytes()
        assert b"Users" not in result.file.read_bytes()
        assert item["cache_misses_before"] >= item["cache_misses_after"] == result.cache_misses()
        if source.suffix in (".gltf", ".glb"):
            assert result.meaning() == Gltf(source).meaning(), name
            continue
        if source.suffix == ".obj":
            triangles, points = obj_corners(source)
        else:
            # The same prop was also exported as glTF.
            twin = Gltf(source.parents[1] / "gltf" / f"{source.stem}.gltf")
            points = twin.placed_corners()
            triangles = len(points) // 3
            assert result.images() == twin.images()
            assert twin.json["nodes"][0]["name"] in [node["name"] for node in result.json["nodes"]]
        assert len(result.placed_corners()) == 3 * triangles, name
        assert farthest_apart(result.placed_corners(), points) < 1e-4, name


def test_real_models_simplify_to_valid_and_repeatable_files(tickwork, assets, tmp_path):
    for jobs in (1, 3):
        items = tickwork.items(
            "optimize-models", assets / "models", tmp_path / str(jobs), "--simplify", 0.5, "--jobs", jobs
        )
    outputs = [item["outputs"][0] for item in items.values()]
    assert [
        name for name in outputs if (tmp_path / "1" / name).read_bytes() != (tmp_path / "3" / name).read_bytes()
    ] == []
    assert khronos_errors([tmp_path / "1" / name for name in outputs]) == {}
    mannequin = items["mannequiny/mannequiny.glb"]
    assert mannequin["triangles_after"] < 0.55 * mannequin["triangles_before"]
