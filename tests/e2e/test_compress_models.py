"""optimize-models --compress, checked with three.js's decoder and the Khronos validator; and reading such files."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from model_files import Builder, Gltf, grid, picture
from peers import khronos_errors, npm_packages, program
from test_optimize_models import rich_model

MESHOPT = "EXT_meshopt_compression"


def three(command, *files):
    script = Path(__file__).with_name("three_models.mjs")
    result = subprocess.run([program("node"), script, command, *files], cwd=npm_packages(), capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return json.loads(result.stdout.splitlines()[-1])


@pytest.fixture(name="outputs", scope="module")
def outputs_fixture():
    files = []
    yield files
    assert khronos_errors(files) == {}


@pytest.fixture(name="compress")
def compress_fixture(tickwork, tmp_path, outputs):
    """Gives a model compressed and then decoded. A second pass over the compressed file must change nothing."""

    def run(model):
        model.save(tmp_path / "in/a.gltf")
        tickwork.run("optimize-models", tmp_path / "in", tmp_path / "out", "--compress")
        tickwork.run("optimize-models", tmp_path / "out", tmp_path / "again", "--compress")
        assert (tmp_path / "again/a.glb").read_bytes() == (tmp_path / "out/a.glb").read_bytes()
        three("decode", tmp_path / "out/a.glb", tmp_path / "decoded.glb")
        outputs.extend([tmp_path / "out/a.glb", tmp_path / "decoded.glb"])
        return Gltf(tmp_path / "decoded.glb")

    return run


def hills(x, y):
    return 0.1 * np.sin(7 * x) * np.cos(5 * y)


def numbered(model, positions, **attributes):
    """Adds a mesh whose vertices can be told apart afterwards."""
    primitive = model.mesh(np.float32(positions))
    attributes["_ID"] = np.arange(len(positions), dtype="f4")
    primitive["attributes"] |= {name: model.accessor(values) for name, values in attributes.items()}
    return primitive


def in_order(result, name, primitive=0):
    attributes = result.primitives[primitive]["attributes"]
    return result.accessor(attributes[name])[np.argsort(result.accessor(attributes["_ID"]).ravel())]


def animate(model, times, *tracks, **sampler):
    """Each track is a node, a path and values."""
    keys = model.accessor(np.float32(times))
    samplers = [{"input": keys, "output": model.accessor(np.float32(values))} | sampler for *_, values in tracks]
    targets = [{"node": node, "path": path} for node, path, _ in tracks]
    channels = [{"sampler": index, "target": target} for index, target in enumerate(targets)]
    model.add("animations", name=f"take {len(model.json.get('animations', []))}", samplers=samplers, channels=channels)


def turns(angles):
    return np.stack([np.sin(angles / 2) * 0.6, 0 * angles, np.sin(angles / 2) * 0.8, np.cos(angles / 2)], axis=1)


def tentacle(bones=12):
    """A strip on a chain of bones that all wave, with a morph target."""
    model, positions = Builder(), grid(16, hills) * np.float32([0.2, 3, 1])
    along = np.clip(positions[:, 1] / 3 * bones - 0.5, 0, bones - 1.001)
    joints, weights = np.zeros((len(along), 4), "u2"), np.zeros((len(along), 4), "f4")
    joints[:, 0], joints[:, 1] = along, along + 1
    weights[:, 0], weights[:, 1] = 1 - along % 1, along % 1
    normals = np.float32(positions + 1) / np.linalg.norm(positions + 1, axis=1, keepdims=True)
    primitive = numbered(model, positions, JOINTS_0=joints, WEIGHTS_0=weights, NORMAL=normals)
    primitive["targets"] = [{"POSITION": model.accessor(np.sin(positions * 3) / 9), "NORMAL": model.accessor(-normals)}]
    for bone in range(bones):
        children = {"children": [bone + 2]} if bone + 1 < bones else {}
        model.add("nodes", name=f"bone {bone}", translation=[0, 3 / bones * (bone > 0), 0], **children)
    binds = np.tile(np.eye(4, dtype="f4").ravel(), (bones, 1))
    binds[:, 13] = -3 / bones * np.arange(bones)
    skin = model.add("skins", joints=list(range(1, bones + 1)), inverseBindMatrices=model.accessor(binds))
    model.json["nodes"][0]["skin"] = skin
    model.json["scene"] = model.add("scenes", nodes=[0, 1])
    times = np.arange(240) / 60
    waves = [(bone + 1, "rotation", turns(0.5 * np.sin(times * 2 + bone))) for bone in range(bones)]
    moves = (1, "translation", np.outer(np.sin(times), [1, 2, 3])), (2, "scale", np.outer(1 + times / 9, [1, 1, 1]))
    animate(model, times, *waves, *moves, (0, "weights", np.sin(times) ** 2))
    return model


def test_poses_stay_within_a_thousandth_in_a_much_smaller_file(compress, tickwork, tmp_path):
    result = compress(tentacle())
    tickwork.run("optimize-models", tmp_path / "in", tmp_path / "plain")
    plain, compressed = tmp_path / "plain/a.glb", tmp_path / "out/a.glb"
    assert 0 < three("poses", plain, compressed)[0] < 0.001
    assert compressed.stat().st_size < 0.4 * plain.stat().st_size
    assert sorted(Gltf(compressed).json["extensionsRequired"]) == [MESHOPT, "KHR_mesh_quantization"]
    assert np.abs(in_order(result, "NORMAL") / 127 - in_order(Gltf(plain), "NORMAL")).max() < 0.02
    assert all(result.json[kind] == Gltf(plain).json[kind] for kind in ("nodes", "scenes"))

    stored = Gltf(compressed)
    streams = [view["extensions"][MESHOPT] for view in stored.json["bufferViews"] if "extensions" in view]
    assert {stored.range(stream)[0] for stream in streams if stream["mode"] == "ATTRIBUTES"} == {0xA0}


def test_names_extras_and_what_an_unknown_extension_names_stay(compress, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/wood.png").write_bytes(picture())
    result = compress(rich_model())
    source, stored = Gltf(tmp_path / "in/a.gltf"), Gltf(tmp_path / "out/a.glb")
    assert all(stored.json[kind] == source.json[kind] for kind in ("nodes", "materials", "textures", "extensions"))
    assert result.json["meshes"][0]["extras"] == source.json["meshes"][0]["extras"]
    attributes = result.primitives[0]["attributes"]
    assert sorted(attributes) == sorted(source.primitives[0]["attributes"])
    assert result.json["accessors"][attributes["TEXCOORD_1"]]["extras"] == {"use": "lightmap"}
    assert set(result.accessor(attributes["_HEAT"]).ravel()) == set(grid(6)[:, 0])
    assert result.view(result.json["extensions"]["ACME_physics"]["table"]) == b"private data"
    assert np.array_equal(result.accessor(0), source.accessor(0))
    assert result.images() == [picture()]


def test_instances_and_the_vertices_of_an_unknown_extension_stay_exact(compress):
    model, positions = Builder(), grid(8, hills)
    numbered(model, positions)["extensions"] = {"ACME_cloth": {"pinned": [3, 4]}}
    indexed = model.mesh(positions, indices=model.accessor(np.arange(384, dtype="u2")[::-1].copy()))
    indexed["extensions"] = {"ACME_cloth": {}}
    places = np.random.default_rng(2).random((100, 3), "f4")
    instancing = {"attributes": {"TRANSLATION": model.accessor(places)}}
    model.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": instancing}
    model.json["extensionsUsed"] = ["ACME_cloth", "EXT_mesh_gpu_instancing"]
    result = compress(model)
    assert np.array_equal(result.corners(result.primitives[0]), positions)
    assert np.array_equal(result.corners(result.primitives[1]), positions[::-1])
    instancing = result.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]
    assert np.array_equal(result.accessor(instancing["attributes"]["TRANSLATION"]), places)


def test_each_mesh_is_rounded_by_its_own_size_wherever_it_is(compress):
    model, unit = Builder(), grid(8, hills)
    meshes = [unit * 1e-6, unit * 1e7, unit + np.float32(5000), unit * 8 + np.float32(4e6), unit * [1, 1, 1e-3]]
    # A pebble in the same mesh as a landscape.
    meshes.append(np.vstack([unit * 1000, unit * 0.1 + 300.3]))
    for positions in meshes:
        numbered(model, positions)
    model.json["nodes"][4]["scale"] = [1, 1, 5000]
    result = compress(model)
    errors = [np.abs(in_order(result, "POSITION", at) - np.float32(mesh)) for at, mesh in enumerate(meshes)]
    for error, mesh in zip(errors, meshes, strict=True):
        assert error.max() <= np.ptp(mesh, axis=0).max() / 4000
    assert errors[4][:, 2].max() * 5000 <= 1 / 4000
    assert errors[5][len(unit) :].max() <= 0.1 / 8 / 4


def test_no_crack_opens_between_neighbouring_meshes(compress):
    """Tiles meet at their bounds, and a patch fills a hole in the middle of one. Each has another size and origin."""
    model, land = Builder(), grid(24, hills).astype("f8") * 3.3
    centres = np.repeat(land.reshape(-1, 3, 3).mean(axis=1), 3, axis=0)
    is_patch, is_strip = np.hypot(*(centres[:, :2] - 1.6).T) < 0.7, centres[:, 0] > 3.3 * 22 / 24
    parts = [land[~is_patch & ~is_strip], land[is_patch], land[is_strip]]
    origins = np.array([[0, 0, 0], [1.63, 1.57, 0.013], [3.01, 0.07, -0.021]])
    for index, part in enumerate(parts):
        numbered(model, part - origins[index])
        model.json["nodes"][index]["translation"] = origins[index].tolist()
    result = compress(model)
    places = {}
    for index, part in enumerate(parts):
        for was, now in zip(part, in_order(result, "POSITION", index) + origins[index], strict=True):
            places.setdefault(tuple(was), []).append(now)
    assert max(np.ptp(group, axis=0).max() for group in places.values()) < 2e-6
    assert max(np.abs(group[0] - was).max() for was, group in places.items()) > 5e-5


@pytest.mark.parametrize(
    ("side", "sampler", "scale", "most"),
    [
        (16, {}, 1, 1 / 8192),
        (4096, {}, 1, 1 / 8 / 4096),
        (256, {}, 50, 1 / 8 / 256 / 50),
        (48, {"magFilter": 9728}, 1, 0),
    ],
)
def test_tiled_coordinates_stay_within_an_eighth_of_a_texel(compress, tmp_path, side, sampler, scale, most):
    model, positions = Builder(), grid(9, hills)
    uvs = positions[:, :2] * np.float32(100.3) - 7
    numbered(model, positions, TEXCOORD_0=uvs)["material"] = model.material("a.png")
    model.json["textures"][0]["sampler"] = model.add("samplers", **sampler)
    use = model.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    use["extensions"] = {"KHR_texture_transform": {"scale": [scale, 1]}}
    model.json["extensionsUsed"] = ["KHR_texture_transform"]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.png").write_bytes(picture(size=(side, 4)))
    result = compress(model)
    assert np.abs(in_order(result, "TEXCOORD_0") - uvs).max() <= most
    assert result.json["materials"] == model.json["materials"]


def test_dark_vertex_colours_get_no_bands(compress):
    model, positions = Builder(), grid(8)
    numbered(model, positions, COLOR_0=positions * np.float32(0.01))
    assert np.abs(in_order(compress(model), "COLOR_0") - positions * 0.01).max() < 0.00013


def test_a_channel_goes_only_if_no_animation_moves_it_and_each_keeps_its_length(compress):
    model, times = Builder(), np.arange(50) / 10
    numbered(model, grid(2, hills))
    still, ones = np.zeros((50, 3)), np.ones((50, 3))
    animate(model, times, (0, "translation", np.outer(times**2, [1, 0, 0])), (0, "scale", ones))
    animate(model, times + 1, (0, "translation", still), (0, "scale", ones))
    curve = np.random.default_rng(3).normal(size=(6, 4)).astype("f4")
    curve /= np.linalg.norm(curve, axis=1, keepdims=True)
    animate(model, [0, 1], (0, "rotation", curve), interpolation="CUBICSPLINE")
    result = compress(model)
    animations = result.json["animations"]
    paths = [[channel["target"]["path"] for channel in animation["channels"]] for animation in animations]
    assert paths == [["translation"], ["translation"], ["rotation"]]
    assert result.accessor(animations[1]["samplers"][0]["input"]).ravel().tolist() == [1, np.float32(5.9)]
    assert animations[2]["samplers"][0]["interpolation"] == "CUBICSPLINE"
    assert np.array_equal(result.accessor(animations[2]["samplers"][0]["output"]), curve)


def test_a_compressed_model_is_simplified_and_stays_compressed(compress, tickwork, tmp_path, outputs):
    model = tentacle()
    del model.json["meshes"][0]["primitives"][0]["targets"], model.json["animations"][0]["channels"][-1]
    del model.json["meshes"][0]["primitives"][0]["attributes"]["_ID"]
    before = compress(model)
    item = tickwork.items("optimize-models", tmp_path / "out", tmp_path / "far", "--simplify", 0.5)["a.glb"]
    assert item["triangles_after"] < 0.6 * item["triangles_before"]
    assert (tmp_path / "far/a.glb").stat().st_size < (tmp_path / "out/a.glb").stat().st_size
    three("decode", tmp_path / "far/a.glb", tmp_path / "far.glb")
    outputs.extend([tmp_path / "far/a.glb", tmp_path / "far.glb"])
    after = Gltf(tmp_path / "far.glb")
    assert after.meaning()["animations"] == before.meaning()["animations"]
    assert {tuple(row) for row in after.corners(after.primitives[0])} < set(
        map(tuple, before.corners(before.primitives[0]))
    )


@pytest.mark.skipif(not shutil.which("gltfpack"), reason="gltfpack is not installed")
@pytest.mark.parametrize("flags", [["-c"], ["-cc"], ["-cf"], ["-c", "-noq"]])
def test_what_gltfpack_compresses_is_read(tickwork, tmp_path, outputs, flags):
    model = tentacle()
    del model.json["meshes"][0]["primitives"][0]["attributes"]["_ID"]
    source = model.save(tmp_path / "source.gltf")
    (tmp_path / "in").mkdir()
    for name in ("a.glb", "b.gltf", "c.gltf"):
        subprocess.run(
            ["gltfpack", "-i", source, "-o", tmp_path / "in" / name, *flags], check=True, capture_output=True
        )
    (tmp_path / "in/c.fallback.bin").unlink(missing_ok=True)
    audit = tickwork.items("audit", tmp_path / "in")
    assert not any(audit[name].get("findings") for name in ("a.glb", "b.gltf", "c.gltf"))
    for output, options in {"same": [], "packed": ["--compress"], "far": ["--simplify", 0.5]}.items():
        items = tickwork.items("optimize-models", tmp_path / "in", tmp_path / output, *options)
        assert [item["triangles_before"] for item in items.values()] == [512] * 3
        files = [tmp_path / output / f"{name}.glb" for name in "abc"]
        three("decode", *(part for file in files for part in (file, file.with_suffix(".decoded.glb"))))
        outputs.extend((tmp_path / output).glob("*.glb"))
    three("decode", tmp_path / "in/a.glb", tmp_path / "theirs.glb")
    assert Gltf(tmp_path / "same/a.decoded.glb").meaning() == Gltf(tmp_path / "theirs.glb").meaning()
    assert (tmp_path / "packed/a.glb").stat().st_size <= (tmp_path / "in/a.glb").stat().st_size
