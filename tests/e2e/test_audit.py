"""audit."""

import base64
import json
import struct
import zlib

import numpy as np
import pytest
from model_files import OBJ, Builder, fbx, grid, picture, textured
from peers import ffmpeg
from sound_files import tone, wav
from texture_files import dds, exr, ktx, ktx2, radiance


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
    files["wav.png"] = wav(tone())
    expected["wav.png"] = "extension"
    assert audit(files, status=1) == {name: [("error", kind)] for name, kind in expected.items()}
    assert {item["status"] for item in audit.items.values()} == {"failed"}
    assert "a/Rock.png" in audit.items["a/rock.png"]["message"]


def test_warnings_fail_only_a_strict_run(audit, tmp_path):
    textured(tmp_path / "url.gltf", "https://example.invalid/wood.png")
    textured(tmp_path / "case.gltf", "WOOD.png")
    files = {"wood.png": picture(), "z/copy.png": picture(), "jpeg.png": picture(kind="JPEG")}
    files |= {"wide.png": picture(size=(65, 1)), "edge.png": picture(size=(64, 64)), "crate.obj": OBJ.encode()}
    files |= {"clipped.wav": wav(np.clip(tone(level=2), -1, 1)), "a.fbx": fbx("C:\\Users\\artist\\wood.png")}
    expected = {"z/copy.png": "duplicate", "jpeg.png": "extension", "wide.png": "size"}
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
    summary, unchecked = json.loads((tickwork.home / "report.json").read_text())["steps"][0]["summaries"]
    assert unchecked["rows"] == [["all", 1], [".txt", 1]]
    assert summary["rows"] == [
        [".", 4, model + images + 5, mips + 6 * 20, len(image)],
        ["art", 3, model + images, mips + 6 * 20, len(image)],
        ["art/ui", 2, images, mips, len(image)],
    ]


def test_audit_and_convert_images_agree_on_a_damaged_colour_profile(audit, tickwork, tmp_path):
    profile = b"ICC_PROFILE\0\1\1" + bytes(200)
    jpeg = picture((200, 30, 30), kind="JPEG")
    (tmp_path / "a.jpg").write_bytes(jpeg[:2] + b"\xff\xe2" + struct.pack(">H", len(profile) + 2) + profile + jpeg[2:])
    with tickwork.start("convert-images", tmp_path, tickwork.home / "out") as converting:
        status = converting.wait()
    assert audit({}, status=status) == ({"a.jpg": [("error", "unreadable")]} if status else {})


def test_peaks_over_full_scale_and_a_dc_offset_are_warnings(audit, tickwork):
    (tickwork.home / "hot.wav").write_bytes(wav(tone(level=1.74), bits=32))
    files = {"hot.ogg": ffmpeg("-i", tickwork.home / "hot.wav", "-f", "ogg", "-").stdout}
    files |= {"offset.wav": wav(tone(channels=2) + np.array([0, -0.2])), "fine.wav": wav(tone(level=0.9) + 0.005)}
    assert audit(files) == {"hot.ogg": [("warning", "peak")], "offset.wav": [("warning", "dc-offset")]}
    assert "20 %" in audit.items["offset.wav"]["findings"][0]["message"]


def check_whole_and_cut(audit, files, sizes):
    """Each file passes, with its size if one is given, and fails wherever it is cut."""
    cuts = {
        f"{length}/{name}": content[:length]
        for name, content in files.items()
        for length in (0, 3, 30, len(content) // 2, len(content) - 1)
    }
    found = audit(files | cuts, status=1)
    assert {name for name, findings in found.items() if ("error", "unreadable") in findings} == set(cuts)
    assert not found.keys() & files.keys()
    assert {name: audit.items[name]["gpu_bytes"] for name in sizes} == sizes


def test_texture_containers_have_their_true_size_and_fail_when_cut(audit):
    cases = {
        "bgra.dds": (dds(256, bits=32), 256),
        "rgb.dds": (dds(45, (5, 3), bits=24), 45),
        "palette.dds": (dds(1024 + 64, bits=8, format_flags=0x20), 64),
        "dxt3.dds": (dds(112, code=b"DXT3", levels=4), 64 + 3 * 16),
        "half.dds": (dds(512, code=struct.pack("<I", 113)), 512),
        "yuy2.dds": (dds(36, (5, 3), code=b"YUY2"), 36),
        "cube.dds": (dds(192, code=b"DXT1", caps=0xFE00), 6 * 32),
        "two-faces.dds": (dds(64, code=b"DXT1", caps=0xE00), 2 * 32),
        "volume.dds": (dds(293, bits=8, depth=4, levels=4), 256 + 32 + 4 + 1),
        "bc6h-cubes.dds": (dds(768, dxgi=95, layers=2, cube=True), 2 * 6 * 64),
        "float-volume.dds": (dds(2304, dxgi=6, depth=3), 3 * 64 * 12),
        "nv12.dds": (dds(96, dxgi=103), 96),
        "astc-6x6.dds": (dds(64, dxgi=150), 4 * 16),
        "mips.ktx": (ktx([256, 64, 16, 4]), 340),
        "big-cube.ktx": (ktx([256, 64], faces=6, order=">"), 6 * 320),
        "plain.ktx2": (ktx2([bytes(256), bytes(64)]), 320),
        "zlib.ktx2": (ktx2([zlib.compress(bytes(1536))], scheme=3, unpacked=1536, faces=6), 1536),
        "etc1s.ktx2": (ktx2([bytes(9)], scheme=1, unpacked=0, model=163), 4 * 8),
        "packed.hdr": (radiance(b"\2\2\0\x08" + b"\x88\x80" * 3 + b"\x08" + bytes(8)), 8 * 85),
        "plain.hdr": (radiance(b"\x80" * 32), 8 * 85),
        "signed.hdr": (radiance(b"\x80" * 32).replace(b"RADIANCE", b"PAINTER"), 8 * 85),
        "old.hdr": (radiance(b"\x80" * 4 + b"\1\1\1\7"), 8 * 85),
        "grey.exr": (exr(), 2 * 85),
    }
    files, sizes = ({name: case[part] for name, case in cases.items()} for part in (0, 1))
    check_whole_and_cut(audit, files, sizes)


def test_a_damaged_container_is_an_error_and_an_unknown_format_is_named(audit):
    files = {"levels.dds": dds(999, bits=8, levels=9), "huge.dds": dds(9, (1 << 31, 1 << 31), dxgi=2, layers=1 << 31)}
    files |= {"short.ktx2": ktx2([bytes(255)]), "row.hdr": radiance(b"\2\2\0\x08" + b"\x89\x80" * 4)}
    files["long.ktx2"] = ktx2([zlib.compress(bytes(256))], scheme=3, unpacked=1 << 40)
    expected = {name: [("error", "unreadable")] for name in files} | {"new.dds": [("warning", "unchecked")]}
    assert audit(files | {"new.dds": dds(64, code=b"NEW1")}, status=1) == expected


def test_a_texture_that_an_extension_shows_is_checked_and_counted_in_place_of_its_fallback(audit, tmp_path):
    def save(name, extension, content, fallback=None):
        model = Builder()
        model.mesh(grid(1))

        def image(data):
            return model.add("images", uri="data:application/octet-stream;base64," + base64.b64encode(data).decode())

        texture = {"source": image(fallback)} if fallback else {}
        model.add("textures", extensions={extension: {"source": image(content) if content else 7}}, **texture)
        model.json["extensionsUsed"] = [extension]
        model.save(tmp_path / f"{name}.gltf")

    basis = ktx2([bytes(9)], scheme=1, unpacked=0, model=163)
    save("basis", "KHR_texture_basisu", basis)
    save("both", "KHR_texture_basisu", basis, picture())
    save("webp", "EXT_texture_webp", picture(size=(2, 2), kind="WEBP"))
    save("avif", "EXT_texture_avif", b"\0\0\0\x10ftypavif\0\0\0\0")
    save("cut", "KHR_texture_basisu", basis[:-1], picture())
    save("cut-fallback", "KHR_texture_basisu", basis, picture()[:50])
    save("no-image", "KHR_texture_basisu", None)
    expected = {f"{name}.gltf": [("error", "unreadable")] for name in ("cut", "cut-fallback", "no-image")}
    assert audit({}, status=1) == expected | {"avif.gltf": [("warning", "unchecked")]}
    geometry = 6 * 20
    sizes = {"basis": 4 * 8, "both": 4 * 8, "webp": 4 * (4 + 1), "avif": 0}
    assert {name: audit.items[f"{name}.gltf"]["gpu_bytes"] - geometry for name in sizes} == sizes


def test_real_containers_have_their_true_size_and_fail_when_cut(audit, assets):
    files = {file.name: file.read_bytes() for folder in ("gpu", "hdr") for file in (assets / folder).iterdir()}
    sizes = {name: len(content) - 128 for name, content in files.items() if name.lower().endswith(".dds")}
    sizes |= {"pisa_diffuse_rgb9e5_zstd.ktx2": 32 * 32 * 6 * 4, "Example.vxgi.ktx2": 8 * 16 * 9 * 4}
    sizes["AnisotropyBarnLamp_normalbump.ktx2"] = 1024 * 1024 * 3  # R8G8B8
    sizes["CornellBox-Small.zstd.ktx2"] = 1024 * 1024 * 4  # B10G11R11
    sizes["mars_mie_phase.ktx2"] = 1024 * 16  # Four floats
    check_whole_and_cut(audit, files, sizes)


def test_real_models_and_sounds_have_no_errors(tickwork, assets):
    tickwork.run("audit", assets / "audio")
    items = tickwork.items("audit", assets / "models")
    kinds = {name: {finding["kind"] for finding in item.get("findings", [])} for name, item in items.items()}
    assert kinds["props/fbx/staff.fbx"] == {"absolute-path"}
    assert kinds["props/gltf/mage_texture.png"] == {"duplicate"}
