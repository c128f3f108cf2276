"""`tickwork demo` and the sample project that it creates."""

import json
import signal
import subprocess
import time
import wave

import numpy as np
import pytest
import tomllib
from conftest import Tickwork
from PIL import Image

MATERIALS = ["bricks", "cobbles", "copper", "panels", "planks", "tiles"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sample project, built once, and the items of that run's report."""
    project = tmp_path_factory.mktemp("demo") / "a sample"
    report = project.parent / "report.json"
    Tickwork(tmp_path_factory.mktemp("home")).run("demo", project, "--report", report)
    return project, json.loads(report.read_text())["items"]


def sources(project):
    files = (path.relative_to(project) for path in project.rglob("*") if path.is_file())
    return {
        name: (project / name).read_bytes()
        for name in files
        if name.parts[0] not in ("build", ".tickwork") and name.name[0] != "."
    }


def test_the_recipe_uses_every_tool_and_every_step_does_its_work(tickwork, built):
    project, items = built
    steps = tomllib.loads((project / "tickwork.toml").read_text())["step"]
    listed = {line.split()[0] for line in tickwork.run("list").stdout.splitlines() if line[:1].isalpha()}
    assert {step["tool"] for step in steps} == listed
    assert {item["status"] for item in items} == {"done"}
    for step in steps:
        output = project / step.get("output", ".").format(profile="pc")
        assert any(path.is_file() for path in output.iterdir()), step
    assert "灯笼.png" in json.loads((project / "build/pc/atlas/atlas-0.json").read_text())["frames"]
    assert b"image/png" in (project / "build/pc/models/barrel.glb").read_bytes()


@pytest.mark.parametrize(("profile", "codec"), [("mobile", "astc"), ("web", "uastc")])
def test_another_profile_ships_the_same_assets_for_its_platform(tickwork, built, profile, codec):
    build = built[0] / "build"
    items = tickwork.items("build", built[0] / "tickwork.toml", "--profile", profile).values()
    assert {item["codec"] for item in items if "levels" in item} == {codec}
    on_pc, shipped = ({path.relative_to(top) for path in top.rglob("[!.]*")} for top in (build / "pc", build / profile))
    assert shipped == {name.with_suffix(".ktx2") if name.suffix == ".dds" else name for name in on_pc}
    assert (b"KHR_texture_basisu" in (build / profile / "models/barrel.glb").read_bytes()) == (profile == "web")


def test_each_map_is_taken_for_what_it_is(built):
    roles = {item["input"]: item["role"] for item in built[1] if "role" in item}
    for material in MATERIALS:
        assert roles[f"{material}_color.png"] == "color"
        assert roles[f"{material}_normal.png"] == "normal"


@pytest.mark.parametrize("material", MATERIALS)
def test_a_material_tiles_and_has_unit_normals(built, material):
    textures = built[0] / "textures"
    color = np.asarray(Image.open(textures / f"{material}_color.png"), float)
    for axis in (0, 1):
        steps = np.abs(color - np.roll(color, 1, axis)).mean(axis=(1 - axis, 2))
        assert steps[0] <= 1.2 * steps[1:].max(), "the seam is no sharper than the edges inside"
    normals = np.asarray(Image.open(textures / f"{material}_normal.png"), float) / 127.5 - 1
    assert np.abs(np.linalg.norm(normals, axis=2) - 1).max() < 0.02


def test_the_leaf_is_a_cut_out_and_the_sounds_are_audible_and_unclipped(built):
    alpha = np.asarray(Image.open(built[0] / "foliage/leaf.png"))[..., 3]
    assert 0.2 < (alpha > 127).mean() < 0.5 and alpha[0].max() == 0
    sounds = sorted((built[0] / "sounds").glob("*.wav"))
    assert len(sounds) == 4
    for path in sounds:
        with wave.open(str(path)) as sound:
            samples = np.frombuffer(sound.readframes(sound.getnframes()), np.int16)
        assert 2000 < np.abs(samples.astype(int)).max() < 32000, path


def test_a_stopped_demo_leaves_whole_files_and_the_next_keeps_edits_and_finishes(tickwork, built, tmp_path):
    with tickwork.start("demo", tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not any(tmp_path.glob("textures/[a-z]*.png")):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    whole = sources(built[0])
    assert sources(tmp_path).items() < whole.items()

    mine = 'format = 1\n[[step]]\ntool = "audit"\ninput = "sounds"\n'
    (tmp_path / "tickwork.toml").write_text(mine)
    tickwork.run("demo", tmp_path)
    assert sources(tmp_path) == {name: mine.encode() if name.suffix == ".toml" else whole[name] for name in whole}


def test_it_is_never_mixed_into_another_project(tickwork, tmp_path):
    (tmp_path / "textures").mkdir()
    (tmp_path / "textures/mine.png").touch()
    assert "already holds textures/mine.png" in tickwork.run("demo", ".", cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["textures", "mine.png"]
