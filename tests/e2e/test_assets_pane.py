"""The Assets pane in a real window, judged by the pixels on the screen."""

import json
import os
import struct
import wave

import numpy as np
from PIL import Image, ImageGrab
from window import open_window

ORANGE = (230, 120, 20)


def until_colour(window, name, colour, right=0, down=0):
    """Waits until the screen has this colour, at an offset from a widget's centre."""

    def matches():
        if not (widget := window.find(name)):
            return False
        seen = ImageGrab.grab(xdisplay=window.env["DISPLAY"]).getpixel((widget.x + right, widget.y + down))
        return np.abs(np.subtract(seen[:3], colour)).max() <= 2

    window.until(matches)


def test_from_opening_a_folder_to_before_and_after(tickwork, display, tmp_path):
    (tmp_path / "art/in").mkdir(parents=True)
    Image.new("RGB", (600, 600), ORANGE).save(tmp_path / "art/in/wall.png")
    Image.new("RGB", (64, 64)).save(tmp_path / "art/in/other.png")
    # BC4 stores red alone, so the result is plainly not the source.
    grey = (ORANGE[0],) * 3
    with open_window(tickwork, display, cwd=tmp_path) as window:
        window.menu("File", "Open project…")
        window.fill("Picker/Path", tmp_path / "art")
        window.press("Return")
        window.click("Assets/in", times=2)
        until_colour(window, "wall.png/Thumbnail", ORANGE)
        window.click("Assets/wall.png", button=3)
        window.click("Menu/Cook textures…")
        window.click("Form/codec")
        window.click("codec/bc4")
        until_colour(window, "Live preview/Wipe", grey, right=30)
        window.fill("Form/output", "out")
        window.click("Form/Run")
        window.until_shown("Jobs/Cook textures/Done")
        window.click("Tabs/Results")
        window.click("Results/wall.png/wall.png")

        until_colour(window, "Before and after/Wipe", ORANGE, right=-60)
        until_colour(window, "Before and after/Wipe", grey, right=60)
        assert window.paths("Before and after/600 × 600, PNG") and window.paths("Before and after/600 × 600, DDS BC4")
        assert window.paths("GPU before: 1.9 MB") and window.paths("After: 241 kB (−87%)")
    assert [path.name for path in (tmp_path / "art/out").glob("*.dds")] == ["wall.dds"]


def test_a_16_bit_image_shows_upright_with_its_channels_and_follows_the_disk(tickwork, display, tmp_path):
    pixels = np.full((3000, 3000), 40000, np.uint16)
    pixels[1500:] = 0
    Image.fromarray(pixels).save(tmp_path / "a.png", compress_level=1)
    with open_window(tickwork, display, tmp_path) as window:
        window.click("Assets/a.png", times=2)
        until_colour(window, "Viewer/Canvas", (156,) * 3, down=-40)
        until_colour(window, "Viewer/Canvas", (0,) * 3, down=40)
        canvas = window.find("Viewer/Canvas")
        window.xdotool("mousemove", canvas.x, canvas.y - 40)
        window.until_shown("R 40000  G 40000  B 40000")

        Image.new("RGBA", (3000, 3000), (*ORANGE, 0)).save(tmp_path / "a.png", compress_level=1)
        window.until_shown("RGBA, 8 bits")
        for channels, colour in (("RGB", ORANGE), ("Green", (ORANGE[1],) * 3), ("Alpha", (0, 0, 0))):
            window.click("Show channels")
            window.click(f"Show channels/{channels}")
            until_colour(window, "Viewer/Canvas", colour)


def test_each_kind_of_file_has_its_facts_and_a_bad_one_its_cause(tickwork, display, tmp_path):
    with wave.open(str(tmp_path / "beep.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(struct.pack("<2h", 16384, -16384) * 8000)
    (tmp_path / "quad.obj").write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")
    (tmp_path / "sprites").mkdir()
    for name in ("red", "blue", "green"):
        Image.new("RGBA", (20, 30), name).save(tmp_path / f"sprites/{name}.png")
    tickwork.run("pack-atlas", tmp_path / "sprites", tmp_path)
    (tmp_path / "half.png").write_bytes((tmp_path / "atlas-0.png").read_bytes()[:60])
    (tmp_path / "vast.tga").write_bytes(
        struct.pack("<3B5x4H2B", 0, 0, 10, 0, 0, 32768, 32768, 32, 8) + b"\xff" * 5 * 2**23
    )
    cause = tickwork.items("audit", tmp_path / "half.png", status=1)["half.png"]["message"]
    with open_window(tickwork, display, tmp_path) as window:
        for name, facts in {
            "beep.wav": ["Waveform", "8,000 Hz", "-6.0 dBFS"],
            "quad.obj": ["Triangles", "gone.mtl"],
            "half.png": ["Can't show", f"half.png: {cause}"],
            "vast.tga": ["too large to preview", "4.3 GB"],
            "atlas-0.json": ["Atlas frames", "Picture"],
        }.items():
            window.click(f"Assets/{name}")
            for fact in facts:
                window.until(lambda fact=fact: [path for path in window.paths("Preview/") if fact in path])
        assert sum(path.endswith("/Outline") for path in window.paths()) == 3


def test_thumbnails_are_kept_through_a_restart_and_are_never_stale(tickwork, display, tmp_path):
    blue = (20, 60, 200)
    for name in ("kept", "changed", "damaged"):
        Image.new("RGB", (200, 200), ORANGE).save(tmp_path / f"{name}.tga")
    cache = tickwork.home / ".cache/tickwork/thumbnails"

    def stored():
        entries = {
            name: path for path in cache.iterdir() for name in colours if name.encode() in path.read_bytes()[:999]
        }
        return {name: (path, path.stat().st_ino) for name, path in entries.items()}

    def visit():
        with open_window(tickwork, display, tmp_path) as window:
            for name, colour in colours.items():
                until_colour(window, f"{name}/Thumbnail", colour)

    colours = dict.fromkeys(("kept.tga", "changed.tga", "damaged.tga"), ORANGE)
    visit()
    before = stored()
    times = (tmp_path / "changed.tga").stat()
    Image.new("RGB", (200, 200), blue).save(tmp_path / "changed.tga")
    os.utime(tmp_path / "changed.tga", ns=(times.st_atime_ns, times.st_mtime_ns))
    damaged = before["damaged.tga"][0]
    damaged.write_bytes(damaged.read_bytes()[:-20000] + bytes(20000))
    colours["changed.tga"] = blue
    visit()
    assert [name for name, entry in stored().items() if entry == before[name]] == ["kept.tga"]


def test_a_thumbnail_on_show_follows_the_evidence_for_its_role(tickwork, display, tmp_path):
    # Fine stripes of black and white average to 188 as colour, in linear light, and to 128 as data.
    stripes = np.zeros((1408, 1408, 3), np.uint8)
    stripes[::2] = 255
    Image.fromarray(stripes).save(tmp_path / "wall.png")
    (tmp_path / "materials").mkdir()
    material = tmp_path / "materials/wall.mtl"
    material.write_text("newmtl wall\nmap_Kd ../wall.png\n")
    with open_window(tickwork, display, tmp_path) as window:
        until_colour(window, "wall.png/Thumbnail", (188,) * 3)
        material.write_text("newmtl wall\nmap_Pr ../wall.png\n")
        until_colour(window, "wall.png/Thumbnail", (128,) * 3)


def test_the_list_counts_gpu_memory_as_audit_does(tickwork, display, tmp_path):
    Image.new("RGB", (16, 8)).save(tmp_path / "a.png")
    Image.new("I;16", (16, 16)).save(tmp_path / "b.png")
    tickwork.run("cook-textures", tmp_path / "a.png", tmp_path, "--codec", "bc1")
    (tmp_path / "sky.hdr").write_bytes(b"#?RADIANCE\n\n-Y 2 +X 4\n" + b"\x80" * 32)
    sizes = {name: item["gpu_bytes"] for name, item in tickwork.items("audit", tmp_path).items()}
    assert sizes == {"a.png": 684, "b.png": 682, "a.dds": 104, "sky.hdr": 88}
    with open_window(tickwork, display, tmp_path) as window:
        window.click("Show a list")
        window.click("Sort by/GPU")
        expected = [f"Assets/Assets/{name}/{sizes[name]} bytes" for name in sorted(sizes, key=sizes.get)]
        window.until(lambda: [path for path in window.paths() if path in expected] == expected)
        assert window.paths("sky.hdr/4 × 2")


def test_a_model_gets_its_thumbnail_once_its_buffer_comes(tickwork, display, tmp_path):
    positions = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0] * 3, "max": [1, 1, 0]}
    model = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "a.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [positions],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    (tmp_path / "a.gltf").write_text(json.dumps(model))
    (tmp_path / "a.bin").write_bytes(b"short")
    with open_window(tickwork, display, tmp_path) as window:
        window.until_shown("a.gltf/Unreadable")
        (tmp_path / "a.bin").unlink()
        (tmp_path / "a.bin").write_bytes(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
        window.until_shown("a.gltf/Thumbnail")
