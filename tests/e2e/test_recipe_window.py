"""A pipeline that is kept from the real window, and the same recipe's keys in a terminal."""

import json

import numpy as np
import tomllib
from PIL import Image
from window import open_window


def picture(file, size=(64, 64)):
    file.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(len(file.name)).integers(0, 256, (size[1], size[0], 3), np.uint8)
    Image.fromarray(noise).save(file)


def sizes_in(folder):
    files = (file for file in folder.rglob("*.*") if ".tickwork" not in file.parts)
    return {file.relative_to(folder).as_posix(): Image.open(file).width for file in files}


def test_a_pipeline_of_two_profiles_is_made_mended_and_built_with_no_text_editor(tickwork, display, tmp_path):
    game = tmp_path / "game"
    for name in ("rock.png", "sky.png"):
        picture(game / "art" / name, (128, 128))
    (game / "tickwork.toml").write_text("# Our pipeline\n")
    with open_window(tickwork, display, game) as window:

        def name_it(name):
            window.fill("Naming/name", name)
            window.click("Naming/OK")

        def add_step(tool, name, source):
            window.click("Recipe/Add step")
            window.click(f"Add/{tool}…")
            window.fill("Form/name", name)
            window.fill("Form/input", source)

        window.menu("View", "Recipe")
        window.click("Recipe/Add a profile…")
        name_it("pc")
        window.click("Recipe/Profiles")
        window.click("Recipe/Add a profile…")
        name_it("mobile")

        add_step("Convert images", "Shrink", "art")
        window.fill("Form/output", "mid/{profile}")
        window.fill("Form/max-size", 64)
        window.click("Form/Save")
        window.until_shown("Recipe/Shrink/2 stale")
        add_step("Cook textures", "Cook", "middle/{profile}")
        window.click("Form/Save")
        window.until_shown("Recipe/Cook/Can't run")
        window.click("Recipe/Build all")
        window.until_shown("Jobs/Build all (pc)/Failed")

        window.click("Recipe/Cook/Cook")
        window.fill("Form/input", "mid/{profile}")
        window.fill("Form/output", "build/{profile}")
        window.click("Form/Save")
        window.until_shown("Recipe/Cook/Reads from Shrink")

        window.menu("Tools", "Profile", "mobile")
        window.click("Recipe/Shrink/More")
        window.click("Shrink/Menu/Add an override…")
        window.fill("Form/max-size", 16)
        window.click("Form/Save")
        window.until_shown("For all files in mobile:  max-size = 16")

        window.menu("View", "Assets")
        window.click("Assets/art", times=2)
        window.click("Assets/sky.png")
        window.menu("View", "Asset")
        window.until_shown("Shrink/max-size/for all files in mobile")
        window.click("Asset/Shrink/Override…")
        window.until_shown("Live preview/Preview of sky.png")
        window.fill("Form/max-size", 96)
        window.until(lambda: any("96 × 96" in path for path in window.paths("Live preview")))
        window.click("Form/Save")

        window.menu("View", "Recipe")
        for profile in ("mobile", "pc"):
            window.menu("Tools", "Profile", profile)
            window.until_shown("Recipe/Cook/2 stale")
            window.click("Recipe/Build all")
            window.until_shown(f"Jobs/Build all ({profile})/Done")
            window.until_shown("Recipe/Cook/Fresh")

    assert sizes_in(game / "build") == {
        "pc/rock.dds": 64,
        "pc/sky.dds": 96,
        "mobile/rock.dds": 16,
        "mobile/sky.dds": 96,
    }
    text = (game / "tickwork.toml").read_text()
    assert text.startswith("# Our pipeline\n")
    assert [step["name"] for step in tomllib.loads(text)["step"]] == ["Shrink", "Cook"]
    assert {item["status"] for item in tickwork.items("build", game, "--profile", "mobile").values()} == {"fresh"}


def test_rename_keeps_atlases_apart_and_their_pages_named_in_their_json(tickwork, tmp_path):
    for name in ("ui/a.png", "ui/bb.png", "hero/c.png"):
        picture(tmp_path / name, (60, 60))
    tickwork.run("pack-atlas", tmp_path / "ui", tmp_path / "out", "--rename", "ui", "--max-size", 70)
    tickwork.run("pack-atlas", tmp_path / "hero", tmp_path / "out", "--rename", "hero_{name}")
    assert sorted(file.name for file in (tmp_path / "out").glob("*.png")) == [
        "hero_atlas-0.png",
        "ui-0.png",
        "ui-1.png",
    ]
    meta = json.loads((tmp_path / "out/ui-0.json").read_text())["meta"]
    assert (meta["image"], meta["related_multi_packs"]) == ("ui-0.png", ["ui-1.json"])


def test_rename_reaches_a_programs_and_a_scripts_outputs(tickwork, tmp_path):
    picture(tmp_path / "art/logo.png")
    tickwork.run("run-command", tmp_path / "art", tmp_path / "out", "--rename", "T_{name}", "--", "cp", "{in}", "{out}")
    tickwork.run("script", "make-icons", tmp_path / "art", tmp_path / "out", "--rename", "app", "--sizes", "16")
    assert sizes_in(tmp_path / "out") == {"T_logo.png": 64, "app.ico": 16, "app_16.png": 16}


def test_a_material_takes_an_override_and_the_report_names_the_profile(tickwork, tmp_path):
    for name in (
        "rock_ao.png",
        "rock_rough.png",
        "sky_ao.png",
        "sky_rough.png",
        "moss_ao.png",
        "moss_gloss.png",
        "sky.png",
        "rock_metal.png",
        "sky_metal.png",
    ):
        (tmp_path / "art").mkdir(exist_ok=True)
        Image.new("L", (32, 32), 200).save(tmp_path / "art" / name)
    (tmp_path / "tickwork.toml").write_text("""format = 1
profiles = ["pc", "web"]
[[step]]
tool = "pack-channels"
input = "art"
output = "build/{profile}"
red = "_ao"
green = "_rough"
max-size = 8
rename = "T_{name}"
[[step.override]]
files = "sky*"
max-size = 16
[[step.override]]
files = "moss_*"
green = "1-_gloss"
[[step.override]]
files = ["./rock_ao.png", "./rock_rough.png"]
blue = "_metal"
""")
    tickwork.run("build", tmp_path, "--profile", "web", "--report", tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["profile"] == "web"
    made = {"T_rock_channels.png": 8, "T_sky_channels.png": 16, "T_moss_channels.png": 8}
    assert sizes_in(tmp_path / "build/web") == made
    assert Image.open(tmp_path / "build/web/T_moss_channels.png").getpixel((0, 0)) == (200, 55, 0)
    assert Image.open(tmp_path / "build/web/T_rock_channels.png").getpixel((0, 0)) == (200, 200, 200)
    assert "did you mean 'web'" in tickwork.run("build", tmp_path, "--profile", "wbe", status=2).stderr
