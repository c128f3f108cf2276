"""optimize-models on glTF and GLB."""

import json

import numpy as np
import pytest
from model_files import Builder, Gltf, grid, picture, textured
from peers import khronos_errors


@pytest.fixture
def optimize(tickwork, tmp_path):
    """Runs the tool on tmp_path/in, and returns the report's items."""
    (tmp_path / "in").mkdir()
    return lambda *options, **more: tickwork.items(
        "optimize-models", tmp_path / "in", tmp_path / "out", *options, **more
    )


def rich_model():
    """A skinned mesh with 20 morph targets, of which only the last tells two of its vertices apart."""
    model, positions = Builder(), grid(6)
    count = len(positions)
    primitive = model.mesh(positions, material=model.material("wood.png"), extras={"lod": 2})
    colors = model.view(np.pad((positions * 255).astype("u1"), ((0, 0), (0, 1))).tobytes(), byteStride=4)
    primitive["attributes"] |= {
        "TEXCOORD_1": model.accessor(positions[:, 1::-1].copy(), name="spare", extras={"use": "lightmap"}),
        "COLOR_0": model.accessor((positions * 255).astype("u1"), normalized=True, bufferView=colors),
        "JOINTS_0": model.accessor(np.zeros((count, 4), "u1")),
        "WEIGHTS_0": model.accessor(np.tile(np.float32([1, 0, 0, 0]), (count, 1))),
        "_HEAT": model.accessor(positions[:, 0].copy()),
    }
    moved = np.zeros_like(positions)
    moved[7] = (0, 0, 1)
    places = {"bufferView": model.view(np.uint16([7]).tobytes()), "componentType": 5123}
    sparse = {"count": 1, "indices": places, "values": {"bufferView": model.view(moved[7].tobytes())}}
    primitive["targets"] = [{"POSITION": model.accessor(positions * step)} for step in range(19)]
    primitive["targets"].append({"POSITION": model.accessor(moved, sparse=sparse)})
    model.json["meshes"][0] |= {"name": "布 %s", "extras": {"targetNames": list("abcdefghijklmnopqrst")}}

    bone = model.add("nodes", name="bone", extensions={"ACME_physics": {"mass": 0.1, "id": 2**63 + 1}})
    bind = model.accessor(np.eye(4, dtype="f4").reshape(1, 16))
    model.json["nodes"][0]["skin"] = model.add("skins", name="rig", joints=[bone], inverseBindMatrices=bind)
    sampler = {"input": model.accessor(np.float32([0, 1])), "output": model.accessor(positions[:2])}
    channel = {"sampler": 0, "target": {"node": bone, "path": "translation"}}
    model.add("animations", name="wave", samplers=[sampler], channels=[channel])
    model.json["extensions"] = {"ACME_physics": {"table": model.view(b"private data"), "hull": {"accessor": 0}}}
    model.json["extensionsUsed"] = ["ACME_physics"]
    return model


def test_all_but_the_order_of_vertices_survives(optimize, tmp_path):
    source = Gltf(rich_model().save(tmp_path / "in/a.gltf"))
    (tmp_path / "in/wood.png").write_bytes(picture())
    item = optimize()["a.gltf"]

    result = Gltf(tmp_path / "out/a.glb")
    assert result.meaning() == source.meaning()
    assert b'"uri"' not in result.file.read_bytes()
    assert (item["vertices_before"], item["vertices_after"]) == (216, 49 + 1)
    assert (item["triangles_before"], item["triangles_after"]) == (72, 72)
    assert (item["cache_misses_before"], item["cache_misses_after"]) == (216, result.cache_misses())
    assert item["cache_misses_after"] < 72
    spare = result.json["accessors"][result.primitives[0]["attributes"]["TEXCOORD_1"]]
    assert (spare["name"], spare["extras"]) == ("spare", {"use": "lightmap"})
    assert "sparse" in result.json["accessors"][result.primitives[0]["targets"][-1]["POSITION"]]
    assert result.view(result.json["extensions"]["ACME_physics"]["table"]) == b"private data"
    assert np.array_equal(result.accessor(0), source.accessor(0))
    assert khronos_errors([result.file]) == {}


def test_meshes_that_share_accessors_or_a_view_stay_right(optimize, tmp_path):
    model, positions = Builder(), grid(4)
    everything = model.accessor(np.arange(96, dtype="u2"))
    first = model.mesh(positions, indices=model.accessor(np.arange(48, dtype="u1")))
    model.json["meshes"][0]["primitives"].append(first | {"indices": model.accessor(np.arange(48, 96, dtype="u4"))})
    model.mesh(positions[::-1].copy(), indices=everything)["attributes"]["TEXCOORD_0"] = 3
    interleaved = model.view(np.hstack([positions * 2, positions * 3]).tobytes(), byteStride=24)
    triangles = {"POSITION": model.accessor(positions * 2, bufferView=interleaved)}
    points = {"POSITION": model.accessor(positions * 3, bufferView=interleaved, byteOffset=12)}
    model.add(
        "meshes", primitives=[{"attributes": triangles, "indices": everything}, {"attributes": points, "mode": 0}]
    )
    source = Gltf(model.save(tmp_path / "in/a.gltf"))

    assert "1 primitive with points, lines, strips or fans passed through" in optimize()["a.gltf"]["message"]
    result = Gltf(tmp_path / "out/a.glb")
    assert result.meaning() == source.meaning()
    assert result.primitives[0]["attributes"] == result.primitives[1]["attributes"]
    assert khronos_errors([result.file]) == {}


def test_blended_triangles_keep_their_order(optimize, tmp_path):
    model = Builder()
    model.mesh(grid(8), material=model.add("materials", alphaMode="BLEND"))
    model.save(tmp_path / "in/a.gltf")
    assert optimize()["a.gltf"]["vertices_after"] == 81
    result = Gltf(tmp_path / "out/a.glb")
    assert np.array_equal(result.corners(result.primitives[0]), grid(8))


def test_more_vertices_than_16_bits_can_number(optimize, tmp_path):
    model, positions = Builder(), grid(255)
    model.mesh(positions)
    model.save(tmp_path / "in/a.gltf")
    assert optimize()["a.gltf"]["vertices_after"] == 65536
    result = Gltf(tmp_path / "out/a.glb")
    assert result.indices(result.primitives[0]).dtype == "u4"
    assert np.array_equal(np.sort(result.corners(result.primitives[0]), axis=0), np.sort(positions, axis=0))


def test_draco_data_passes_through_and_the_report_says_so(optimize, tmp_path):
    draco = Builder()
    draco.view(b"unrelated")
    position = draco.add("accessors", componentType=5126, type="VEC3", count=3, min=[0, 0, 0], max=[1, 1, 1])
    extension = {"KHR_draco_mesh_compression": {"bufferView": draco.view(b"DRACO..."), "attributes": {"POSITION": 0}}}
    draco.add("meshes", primitives=[{"attributes": {"POSITION": position}, "extensions": extension}])
    draco.save(tmp_path / "in/draco.gltf")

    items = optimize("--simplify", 0.5)
    assert "KHR_draco_mesh_compression passed through" in items["draco.gltf"]["message"]
    result = Gltf(tmp_path / "out/draco.glb")
    assert (result.json["meshes"], result.json["accessors"]) == (draco.json["meshes"], draco.json["accessors"])
    assert result.view(1) == b"DRACO..."
    optimize("--compress")
    result = Gltf(tmp_path / "out/draco.glb")
    assert (result.json["meshes"], result.json["accessors"]) == (draco.json["meshes"], draco.json["accessors"])
    assert result.view(1) == b"DRACO..."


def test_simplifying_stops_at_the_ratio_or_at_the_error_bound(optimize, tmp_path):
    def hills(x, y):
        return 0.1 * np.sin(7 * x) * np.sin(7 * y)

    model = Builder()
    model.mesh(grid(40, hills))
    model.save(tmp_path / "in/a.gltf")
    assert 750 <= optimize("--simplify", 0.25)["a.gltf"]["triangles_after"] <= 800

    item = optimize("--simplify", 0.001, "--max-error", 0.005)["a.gltf"]
    assert 50 < item["triangles_after"] < 750
    assert 0 < item["error"] <= 0.005
    assert "to stay within the error bound" in item["message"]
    result = Gltf(tmp_path / "out/a.glb")
    centres = result.corners(result.primitives[0]).reshape(-1, 3, 3).mean(axis=1)
    assert np.abs(centres[:, 2] - hills(centres[:, 0], centres[:, 1])).mean() < 0.005
    assert khronos_errors([result.file]) == {}


def test_simplifying_keeps_what_a_morph_target_moves(optimize, tmp_path):
    model, positions = Builder(), grid(10)
    lift = np.where((positions[:, :2] == 0.5).all(axis=1)[:, None], np.float32([0, 0, 1]), np.float32(0))
    model.mesh(positions, targets=[{"POSITION": model.accessor(lift)}])
    model.save(tmp_path / "in/a.gltf")
    assert optimize("--simplify", 0.05)["a.gltf"]["triangles_after"] < 50
    result = Gltf(tmp_path / "out/a.glb")
    assert result.accessor(result.primitives[0]["targets"][0]["POSITION"]).max() == 1


def test_files_as_people_save_them_give_the_same_bytes(optimize, tmp_path):
    folder = tmp_path / "in"
    uris = [
        "maps/old%20%C3%A9.png",
        "maps/old é.png",
        "maps\\old é.png",
        "./MAPS/Old%20é.PNG",
        "D:\\x\\maps\\old é.png",
    ]
    for index, uri in enumerate(uris):
        (folder / "100%.bin").write_bytes(
            textured(folder / f"{index}.gltf", uri, "100%25.bin" if index else "100%.bin")
        )
    (folder / "maps").mkdir()
    (folder / "maps/old é.png").write_bytes(picture())
    clean = (folder / "0.gltf").read_bytes()
    (folder / "bom.GLTF").write_bytes(b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n"))
    (folder / "misnamed.glb").write_bytes(clean)
    assert len(optimize()) == 7
    assert len({file.read_bytes() for file in (tmp_path / "out").glob("*.glb")}) == 1
    assert Gltf(tmp_path / "out/0.glb").images() == [picture()]


def test_a_file_outside_the_input_or_a_url_is_never_embedded_unasked(optimize, tmp_path):
    secret = tmp_path / "shared/secret.png"
    secret.parent.mkdir()
    secret.write_bytes(picture())
    (tmp_path / "in/link.png").symlink_to(secret)
    uris = ["../shared/secret.png", "%2E%2E\\shared/secret.png", str(secret), secret.as_uri(), "link.png"]
    for index, uri in enumerate(uris):
        textured(tmp_path / f"in/{index}.gltf", uri)
    (secret.parent / "data.bin").write_bytes(textured(tmp_path / "in/data.gltf", "link.png", "../shared/data.bin"))
    textured(tmp_path / "in/url.gltf", "https://example.invalid/wood.png")

    items = optimize(status=1)
    assert "is a URL" in items.pop("url.gltf")["message"]
    assert ["outside the input folder" in item["message"] for item in items.values()] == [True] * 6
    assert not list(tmp_path.glob("out/*.glb"))

    optimize("--allow-folder", "../shared", status=1)
    assert [Gltf(file).images() for file in tmp_path.glob("out/*.glb")] == [[picture()]] * 6


def test_a_missing_texture_fails_its_model_unless_allowed(optimize, tmp_path):
    textured(tmp_path / "in/a.gltf", "maps/wood.png")
    (tmp_path / "in/wood.png").write_bytes(picture())
    assert 'the texture "maps/wood.png" is missing' in optimize(status=1)["a.gltf"]["message"]
    assert "maps/wood.png" in json.dumps(optimize("--allow-missing")["a.gltf"]["findings"])
    assert Gltf(tmp_path / "out/a.glb").json["materials"] == [{"pbrMetallicRoughness": {}}]
    assert khronos_errors([tmp_path / "out/a.glb"]) == {}


def test_a_changed_buffer_or_texture_rebuilds_its_model(optimize, tmp_path):
    data = textured(tmp_path / "in/a.gltf", "wood.png", "a.bin")
    (tmp_path / "in/a.bin").write_bytes(data)
    (tmp_path / "in/wood.png").write_bytes(picture())
    assert [optimize()["a.gltf"]["status"] for _ in range(2)] == ["done", "fresh"]
    (tmp_path / "in/wood.png").write_bytes(picture((1, 2, 3)))
    optimize()
    assert Gltf(tmp_path / "out/a.glb").images() == [picture((1, 2, 3))]
    (tmp_path / "in/a.bin").write_bytes((np.frombuffer(data, "f4") * 5).tobytes())
    optimize()
    assert Gltf(tmp_path / "out/a.glb").accessor(0).max() == 5


def test_a_bad_file_fails_alone_with_its_cause(optimize, tmp_path):
    folder = tmp_path / "in"
    (folder / "wood.png").write_bytes(picture())
    data = textured(folder / "good.gltf", "wood.png")
    optimize()
    glb, text = (tmp_path / "out/good.glb").read_bytes(), (folder / "good.gltf").read_text()
    textured(folder / "short.gltf", "wood.png", "short.bin")
    textured(folder / "lost.gltf", "wood.png", "lost.bin")
    textured(folder / "torn.gltf", "torn.png")
    contents = {
        "half.glb": glb[: len(glb) // 2],
        "cut.gltf": text[:300].encode(),
        "empty.glb": b"",
        "png.glb": picture(),
    }
    contents |= {"wide.gltf": text.encode("utf-16"), "short.bin": data[:50], "torn.png": picture()[:50]}
    for name, content in contents.items():
        (folder / name).write_bytes(content)

    items = optimize(status=1)
    causes = {"half.glb": "ends after", "cut.gltf": "at line", "empty.glb": "is empty", "png.glb": "is not a glTF"}
    causes |= {"wide.gltf": "UTF-16", "short.gltf": '"short.bin" ends after 50', "lost.gltf": '"lost.bin" is missing'}
    causes |= {"torn.gltf": 'the texture "torn.png"'}
    for name, cause in causes.items():
        assert items[name]["status"] == "failed"
        assert cause in items[name]["message"]
    assert [file.name for file in tmp_path.glob("out/*.glb")] == ["good.glb"]
