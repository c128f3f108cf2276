"""audit."""

import json

import numpy as np
import pytest
from model_files import OBJ, fbx, picture, textured
from sound_files import tone, wav


@pytest.fixture
def audit(tickwork, tmp_path):
    """Writes files under tmp_path, runs the tool, and returns each file's findings as (severity, kind)."""

    def run(files, *options, status=0):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        run.items = tickwork.items("audit", tmp_path, *options, status=status)
        found = {name: item.get("findings", []) for name, item in run.items.items()}
        return {name: [(each["severity"], each["kind"]) for each in some] for name, some in found.items() if some}

    return run


def test_a_clean_project_passes_strictly_and_nothing_is_written(audit, tmp_path):
    data = textured(tmp_path / "a.gltf", "wood.png", "a.bin")
    files = {"a.bin": data, "wood.png": picture(), "b.jpg": picture(kind="JPEG"), "crate.obj": OBJ.encode()}
    files |= {"crate.mtl": b"newmtl Wood\n", "full.wav": wav(tone(level=1)), "empty.txt": b"", "blank.txt": b""}
    assert audit(files, "--strict") == {}
    assert {file.name for file in tmp_path.rglob("*")} == {"a.gltf", *files}


def test_errors_fail_the_run(audit, tmp_path):
    textured(tmp_path / "texture.gltf", "gone.png")
    textured(tmp_path / "buffer.gltf", "a/Rock.png", "gone.bin")
    files = {"half.png": picture()[:50], "half.wav": wav(tone())[:5000], "empty.glb": b"", "half.fbx": fbx("x")[:700]}
    files |= {"lost.fbx": fbx("gone.png"), "torn.fbx": fbx("wood.png", embedded=picture()[:50])}
    files |= {"a/Rock.png": picture((1, 1, 1)), "a/rock.png": picture((2, 2, 2)), "É/1.txt": b"1", "é/2.txt": b"2"}
    expected = dict.fromkeys(["half.png", "half.wav", "empty.glb", "half.fbx", "torn.fbx"], "unreadable")
    expected |= dict.fromkeys(["texture.gltf", "buffer.gltf", "lost.fbx"], "missing")
    expected |= dict.fromkeys(["a/Rock.png", "a/rock.png", "É/1.txt", "é/2.txt"], "case")
    assert audit(files, status=1) == {name: [("error", kind)] for name, kind in expected.items()}
    assert {item["status"] for item in audit.items.values()} == {"failed"}
    assert "a/Rock.png" in audit.items["a/rock.png"]["message"]


def test_warnings_fail_only_a_strict_run(audit, tmp_path):
    textured(tmp_path / "url.gltf", "https://example.invalid/wood.png")
    textured(tmp_path / "case.gltf", "WOOD.png")
    files = {"wood.png": picture(), "z/copy.png": picture(), "jpeg.png": picture(kind="JPEG"), "wav.png": wav(tone())}
    files |= {"wide.png": picture(size=(65, 1)), "edge.png": picture(size=(64, 64)), "crate.obj": OBJ.encode()}
    files |= {"clipped.wav": wav(np.clip(tone(level=2), -1, 1)), "a.fbx": fbx("C:\\Users\\artist\\wood.png")}
    expected = {"z/copy.png": "duplicate", "jpeg.png": "extension", "wav.png": "extension", "wide.png": "size"}
    expected |= {"clipped.wav": "clipped", "a.fbx": "absolute-path", "crate.obj": "missing"}
    expected |= {"url.gltf": "outside", "case.gltf": "misplaced"}
    assert audit(files, "--max-size", 64) == {name: [("warning", kind)] for name, kind in expected.items()}
    assert f"wood.png, and wastes {len(picture())} bytes" in audit.items["z/copy.png"]["findings"][0]["message"]

    audit({}, "--max-size", 64, "--strict", status=1)
    assert {name for name, item in audit.items.items() if item["status"] == "failed"} == set(expected)


def test_totals_by_folder_include_all_below(audit, tickwork, tmp_path):
    image = picture(size=(8, 4))
    textured(tmp_path / "art/a.gltf", "ui/a.png")
    audit({"art/ui/a.png": image, "art/ui/b.png": image, "notes.txt": b"12345"})
    model, images, mips = (tmp_path / "art/a.gltf").stat().st_size, 2 * len(image), 2 * 4 * (32 + 8 + 2 + 1)
    (summary,) = json.loads((tickwork.home / "report.json").read_text())["steps"][0]["summaries"]
    assert summary["rows"] == [
        [".", 4, model + images + 5, mips + 6 * 20, len(image)],
        ["art", 3, model + images, mips + 6 * 20, len(image)],
        ["art/ui", 2, images, mips, len(image)],
    ]


def test_real_models_and_sounds_have_no_errors(tickwork, assets):
    tickwork.run("audit", assets / "audio")
    items = tickwork.items("audit", assets / "models")
    kinds = {name: {finding["kind"] for finding in item.get("findings", [])} for name, item in items.items()}
    assert kinds["props/fbx/staff.fbx"] == {"absolute-path"}
    assert kinds["props/gltf/mage_texture.png"] == {"duplicate"}
