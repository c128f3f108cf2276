"""The scripts that come with Tickwork."""

import json
import os
import random
import re
import subprocess
import sys

import numpy as np
import pytest
from conftest import CHECKOUT
from PIL import Image
from window import open_window

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
PNG = b"\x89PNG\0"


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def tree(root):
    files = (file for file in root.rglob("*") if file.is_file() and ".tickwork" not in file.parts)
    return {str(file.relative_to(root)): file.read_bytes().decode("latin-1") for file in files}


def sheet(size, boxes):
    image = Image.new("RGBA", size)
    for colour, box in boxes:
        image.paste(colour, box)
    return image


def sliced(tickwork, folder, image, *options):
    image.save(folder / "s.png")
    tickwork.run("script", "slice-sheet", "s.png", "out", *options, cwd=folder)
    return [Image.open(file) for file in sorted((folder / "out").glob("*.png"))]


def colours(image):
    return {colour for _, colour in image.convert("RGBA").getcolors() if colour[3]}


def findings(tickwork, project, *words):
    """Each as "file:line", or as "file"."""
    result = tickwork.run("script", *words, cwd=project)
    return sorted(re.findall(r"^warning +([^:\n]+(?::\d+)?): ", result.stdout + result.stderr, re.MULTILINE))


@pytest.mark.parametrize("grid", [("--cell-width", 4, "--cell-height", 3), ("--columns", 2, "--rows", 2)])
def test_a_grid_is_sliced_in_reading_order_without_its_empty_cells(tickwork, tmp_path, grid):
    image = sheet((12, 10), [(RED, (1, 1, 5, 4)), (GREEN, (7, 1, 11, 4)), (BLUE, (7, 6, 11, 9))])
    sprites = sliced(tickwork, tmp_path, image, *grid, "--margin", 1, "--spacing", 2)
    assert [sprite.getcolors() for sprite in sprites] == [[(12, RED)], [(12, GREEN)], [(12, BLUE)]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--cell-width", 4), "would lose pixels"),
        (("--columns", 3), "doesn't divide"),
        (("--cell-height", 11), "doesn't fit"),
        ((), "no clear pixel"),
        (("--background", "nope"), "must be a colour"),
    ],
)
def test_a_sheet_that_cant_be_sliced_so_fails(tickwork, tmp_path, options, cause):
    Image.new("RGB", (10, 10)).save(tmp_path / "s.png")
    result = tickwork.run("script", "slice-sheet", "s.png", "out", *options, cwd=tmp_path, status=1)
    assert cause in result.stdout + result.stderr


def test_islands_keep_their_inner_parts_and_lose_their_neighbours(tickwork, tmp_path):
    ring = [(RED, (0, 2, 7, 9)), ((0, 0, 0, 0), (1, 3, 6, 8)), (BLUE, (3, 5, 4, 6))]
    corner = [(GREEN, (10, 0, 11, 8)), (GREEN, (11, 8, 16, 9))]
    image = sheet((20, 14), [*ring, *corner, (BLUE, (13, 2, 19, 5)), (RED, (0, 11, 2, 13))])
    assert [(sprite.size, colours(sprite)) for sprite in sliced(tickwork, tmp_path, image)] == [
        ((7, 7), {RED, BLUE}),
        ((6, 9), {GREEN}),
        ((6, 3), {BLUE}),
        ((2, 2), {RED}),
    ]


@pytest.mark.parametrize(("gap", "sizes"), [(1, [(2, 2), (2, 2)]), (2, [(6, 2)])])
def test_a_gap_joins_islands_on_a_background(tickwork, tmp_path, gap, sizes):
    image = sheet((9, 4), [(GREEN, (0, 0, 9, 4)), (RED, (1, 1, 3, 3)), (RED, (5, 1, 7, 3))]).convert("RGB")
    assert [s.size for s in sliced(tickwork, tmp_path, image, "--gap", gap, "--background", "#00ff00")] == sizes


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_a_sprite_keeps_the_mode_and_the_values_of_its_sheet(tickwork, tmp_path, mode):
    image = Image.frombytes(mode, (8, 4), random.Random(1).randbytes(128))
    if mode == "P":
        image.putpalette(random.Random(2).randbytes(768))
        image.info["transparency"] = bytes(range(256))
    right, expected = sliced(tickwork, tmp_path, image, "--columns", 2)[1], image.crop((4, 0, 8, 4))
    assert (right.mode, right.tobytes()) == (mode, expected.tobytes())
    assert right.convert("RGBA").tobytes() == expected.convert("RGBA").tobytes()


def test_every_kind_of_png_comes_through_whole(tickwork, tmp_path, assets):
    tickwork.run("script", "slice-sheet", assets / "pngsuite", "cut", "--rows", 1, "--exclude", "x*", cwd=tmp_path)
    tickwork.run("convert-images", assets / "pngsuite", "a", "--exclude", "x*", cwd=tmp_path)
    tickwork.run("convert-images", "cut", "b", cwd=tmp_path)
    pairs = [(file, tmp_path / f"b/{file.stem}_000.png") for file in (tmp_path / "a").glob("*.png")]
    assert len(pairs) > 100
    for before, after in pairs:
        one, other = Image.open(before), Image.open(after)
        assert one.convert("RGBA").tobytes() == other.convert("RGBA").tobytes(), before.name
        if before.stem[4:] in ("0g16", "2c16", "6a16"):
            assert before.read_bytes()[24] == 16 and before.read_bytes() == after.read_bytes(), before.name


def test_icons_keep_their_proportions_and_have_no_dark_fringe(tickwork, tmp_path):
    sheet((600, 300), [((255, 200, 0, 255), (51, 0, 549, 300))]).save(tmp_path / "logo.png")
    tickwork.run("script", "make-icons", "logo.png", "out", "--sizes", "16,48,512", cwd=tmp_path)
    assert sorted(tree(tmp_path / "out")) == ["logo.ico", "logo_16.png", "logo_48.png", "logo_512.png"]
    ico = Image.open(tmp_path / "out/logo.ico")
    assert ico.info["sizes"] == {(16, 16), (48, 48)}
    for size in 16, 48:
        icon = Image.open(tmp_path / f"out/logo_{size}.png")
        assert icon.getbbox()[1::2] == (size // 4, size * 3 // 4)
        assert {colour[:3] for colour in colours(icon)} == {(255, 200, 0)}
        assert ico.ico.getimage((size, size)).tobytes() == icon.tobytes()


def test_icons_are_scaled_in_linear_light(tickwork, tmp_path):
    Image.fromarray((np.indices((256, 256)).sum(axis=0) % 2 * 65535).astype(np.uint16)).save(tmp_path / "a.png")
    tickwork.run("script", "make-icons", "a.png", "out", "--sizes", "16", cwd=tmp_path)
    assert Image.open(tmp_path / "out/a_16.png").getpixel((8, 8)) == pytest.approx((188, 188, 188, 255), abs=1)


def rename(tickwork, project, files, *words):
    """In `files`, «old|new» marks what must change."""
    write(project, {name: re.sub(r"«(.*?)\|.*?»", r"\1", text) for name, text in files.items()})
    found = findings(tickwork, project, "rename-files", *words, "--yes")
    return found, {name: re.sub(r"«.*?\|(.*?)»", r"\1", text) for name, text in files.items()}


def moved(files, old, new):
    return {re.sub("^" + re.escape(old), new, name): text for name, text in files.items()}


def test_a_rename_mends_each_spelling_and_nothing_else(tickwork, tmp_path):
    files = {
        "project.godot": 'icon="res://art/«wall|old brick».png"\r\n',
        "art/wall.png": "\0",
        "art/wall.png.meta": "guid: 1",
        "art/wall.png.import": 'source_file="res://art/«wall|old brick».png"',
        "art/big wall.png": "\0",
        "art/a.mtl": "map_Kd -s 1 1 1 «wall|old brick».png\nmap_Ks big wall.png\nbump lost wall.png\n",
        "models/a.gltf": '{"images":[{"uri":"../art/«wall|old%20brick».png"},{"uri":"../other/wall.png"}]}',
        "models/b.mtl": "map_Kd ..\\art\\«wall|old brick».png",
        "other/wall.png": "\0",
        "other/a.json": '["wall.png", "art\\\\«wall|old brick».png", "art/wall.png.bak", "art/firewall.png"]',
        "src/a.cs": 'Load("art/«wall|old brick».png"); Get("https://example.com/art/wall.png");',
        "a.tscn": 'source = "load(\\"res://art/«wall|old brick».png\\")"',
        "a.css": 'a { background: url("art/«wall|old%20brick».png?v=2") }',
        "notes.md": "![](art/«wall|old%20brick».png) and smart/wall.pngs",
    }
    found, after = rename(tickwork, tmp_path, files, "art/wall.png", "--pattern", "old brick")
    assert (tree(tmp_path), found) == (moved(after, "art/wall", "art/old brick"), [])


def test_what_is_ambiguous_is_reported_and_left_alone(tickwork, tmp_path):
    files = {
        "enemy.prefab": "",
        "sub/enemy.prefab": "",
        "sub/a.json": '\n"enemy.prefab"',
        "a.cs": 'Spawn(enemy.prefab);\nLoad(folder + "enemy.prefab");\nResources.Load("enemy");',
        "a.fbx": "\0C:\\enemy.prefab\0",
    }
    (tmp_path / "link").symlink_to("enemy.prefab")
    found, after = rename(tickwork, tmp_path, files, "enemy.prefab", "--pattern", "foe")
    assert tree(tmp_path) == moved(after, "enemy", "foe")
    assert found == ["a.cs:1", "a.cs:2", "a.cs:3", "a.fbx", "link", "sub/a.json:2"]


def test_a_folder_is_renamed_in_paths_patterns_and_recipes_and_undone_at_once(tickwork, tmp_path):
    files = {
        "art/a.png": "\0",
        "art/a.mtl": "map_Kd a.png",
        "art.meta": "guid: 1",
        "pack.sh": "cp «art|gfx»/a.png out\ncp -r art/ out",
        "a.gd": 'load("res://«art|gfx»/%s.png" % x)\nload("res://«art|gfx»/" + x)\nload("res://artist/a.png")',
        "a.tscn": '[node name="art" parent="art/a"]\npath="res://«art|gfx»/a.png"',
        "tickwork.toml": 'format = 1\n[[step]]\ntool = "audit"\ninput = "«art|gfx»"\n',
    }
    found, after = rename(tickwork, tmp_path, files, "art", "--find", "art", "--replace", "gfx")
    assert (tree(tmp_path), found) == (moved(after, "art", "gfx"), ["pack.sh:2"])
    tickwork.run("undo", cwd=tmp_path)
    assert tree(tmp_path) == {name: re.sub(r"«(.*?)\|.*?»", r"\1", text) for name, text in files.items()}


def test_a_moved_file_keeps_its_own_references(tickwork, tmp_path):
    files = {"m/a.gltf": '[{"uri":"«|../»a%20b.bin"},{"uri":"«|../»../t.png"}]', "m/a b.bin": "\0", "t.png": "\0"}
    _, after = rename(tickwork, tmp_path, files, "m/a.gltf", "--pattern", "old/{name}")
    assert tree(tmp_path) == moved(after, "m/a.gltf", "m/old/a.gltf")


def test_a_folder_and_a_file_in_it_change_case_together(tickwork, tmp_path):
    files = {"art/art.png": "\0", "a.json": '"«art/art|Art/Art».png"'}
    _, after = rename(tickwork, tmp_path, files, "art", "art/art.png", "--pattern", "Art")
    assert tree(tmp_path) == moved(after, "art/art", "Art/Art")


def test_files_may_take_each_others_names(tickwork, tmp_path):
    files = {"1.png": "\0a", "2.png": "\0b", "a.json": '["1.png", "2.png"]'}
    rename(tickwork, tmp_path, files, "1.png", "2.png", "--pattern", "{n}", "--first", 2)
    assert tree(tmp_path) == {"2.png": "\0a", "3.png": "\0b", "a.json": '["2.png", "3.png"]'}


@pytest.mark.parametrize(
    ("pattern", "cause"), [("x", "would both be"), ("{name}2", "exists"), ("{nam}", "no pattern"), ("", "can't be")]
)
def test_a_bad_rename_changes_nothing(tickwork, tmp_path, pattern, cause):
    files = {"a.png": "a", "b.png": "b", "b2.png": "c", "a.json": '"a.png"'}
    write(tmp_path, files)
    words = ("script", "rename-files", "a.png", "b.png", "--pattern", pattern, "--yes")
    result = tickwork.run(*words, cwd=tmp_path, status=1)
    assert cause in result.stdout + result.stderr
    assert tree(tmp_path) == files


def test_a_godot_project_is_checked_by_path_and_uid(tickwork, tmp_path):
    pictures = ["by_uid", "moved", "spare", "walk_1", "coin", "cards/ace", "addons/x/icon", "source/a"]
    scene = [
        '[gd_scene format=3 uid="uid://main"]',
        '[ext_resource type="Texture2D" uid="uid://moved" path="res://was_here.png" id="1"]',
        '[ext_resource type="Script" uid="uid://stale" path="res://main.gd" id="2"]',
        '[ext_resource type="Texture2D" uid="uid://gone" path="res://gone.png" id="3"]',
        '[node name="spare" type="Node"]',
    ]
    code = ['load("uid://byuid")', 'load("uid://lost")', 'load("res://walk_%d.png" % n)', 'icon("coin")']
    code += ['load("res://cards/" + card)', '# load("res://old.png")', 'save("user://shot.png")']
    files = {f"game/{name}.png": PNG for name in pictures}
    for name in "by_uid", "moved", "spare":
        files[f"game/{name}.png.import"] = (
            f'[remap]\nuid="uid://{name.replace("_", "")}"\npath="res://.godot/imported/{name}.png-1.ctex"\n'
            f'source_file="res://{name}.png"'
        )
    files |= {
        "game/project.godot": 'run/main_scene="uid://main"',
        "game/main.tscn": "\n".join(scene),
        "game/main.gd": "\n".join(code),
        "game/.godot/cache.cfg": '"res://spare.png" "res://nothing.png"',
        "tickwork.toml": 'format = 1\n[[step]]\ntool = "cook-textures"\ninput = "game/source"\noutput = "out"\n',
    }
    write(tmp_path, files)
    assert findings(tickwork, tmp_path, "find-unused") == ["game/spare.png"]
    assert findings(tickwork, tmp_path, "find-missing") == ["game/main.gd:2", "game/main.tscn:4"]
    assert findings(tickwork, tmp_path, "find-unused", "game/cards") == []


def test_a_unity_project_is_checked_by_guid(tickwork, tmp_path):
    used, spare, of_package, gone = (digit * 32 for digit in "1234")
    uses = [(2800000, used), (10303, "0" * 16 + "f" + "0" * 15), (11500000, of_package), (2800000, gone)]
    files = {
        "ProjectSettings/ProjectVersion.txt": "",
        "Packages/manifest.json": '{"dependencies": {"com.unity.ugui": "1.0.0"}}',
        "Assets/Main.unity": "%YAML 1.1\n" + "".join(f"  a: {{fileID: {n}, guid: {g}, type: 3}}\n" for n, g in uses),
        "Assets/Resources/a.png": PNG,
        "Assets/gone.png.meta": f"guid: {gone}",
    }
    for name, guid in ("used", used), ("spare", spare):
        files |= {f"Assets/{name}.png": PNG, f"Assets/{name}.png.meta": f"guid: {guid}\n  assetBundleName: \n  a: 1"}
    write(tmp_path, files)
    assert findings(tickwork, tmp_path, "find-missing") == ["Assets/Main.unity:5"]
    write(tmp_path / "Library/PackageCache/ugui", {"a.png": PNG, "A.cs": "", "A.cs.meta": f"guid: {of_package}"})
    assert findings(tickwork, tmp_path, "find-missing") == ["Assets/Main.unity:5"]
    assert findings(tickwork, tmp_path, "find-unused") == ["Assets/spare.png"]
    (tmp_path / "Library/PackageCache/ugui/A.cs").unlink()
    assert findings(tickwork, tmp_path, "find-missing") == ["Assets/Main.unity:4", "Assets/Main.unity:5"]


def test_textures_weigh_what_the_audit_says(tickwork, assets):
    code = "import json, sys, _texture_sizes as t; print(json.dumps([t.measure(f)[0] for f in sys.argv[1:]]))"
    for folder in assets / "gpu", assets / "hdr", assets / "pngsuite":
        report = tickwork.home / "audit.json"
        tickwork.start("audit", folder, "--report", report, stdout=subprocess.DEVNULL).wait()
        items = [item for item in json.loads(report.read_text())["items"] if item["status"] == "done"]
        sizes = {item["input"]: size for item in items if (size := item.get("details", item).get("gpu_bytes"))}
        env = os.environ | {"PYTHONPATH": str(CHECKOUT / "app/scripts")}
        ours = subprocess.check_output([sys.executable, "-B", "-c", code, *sizes], cwd=folder, env=env)
        assert sizes and dict(zip(sizes, json.loads(ours), strict=True)) == sizes


def test_the_panel_lists_the_heaviest_first_and_leads_to_the_file(tickwork, display, tmp_path):
    write(tmp_path, {"art/broken.png": PNG})
    Image.new("RGB", (512, 512), "red").save(tmp_path / "art/wall.png")
    Image.new("L", (600, 600), "grey").save(tmp_path / "art/mask.png")
    with open_window(tickwork, display, tmp_path) as window:
        window.menu("View", "Heaviest textures")
        window.until_shown("3 of 3 textures, 1.9 MB")
        rows = [path.rpartition("/")[2] for path in window.paths("Table/") if path.endswith(".png")]
        assert list(dict.fromkeys(rows)) == ["wall.png", "mask.png", "broken.png"]
        window.fill("Filter/Field", "MASK")
        window.until_shown("1 of 3 textures")
        window.click("art/mask.png")
        window.until_shown("Preview/mask.png")


def test_the_manual_has_exactly_the_options_of_each_script():
    page = (CHECKOUT / "docs/standard-scripts.md").read_text()
    for name in "slice-sheet", "make-icons", "rename-files":
        section = page.split(f"## {name}\n")[1].split("\n## ")[0]
        source = (CHECKOUT / "app/scripts" / f"{name.replace('-', '_')}.py").read_text()
        options = [word.replace("_", "-") for word in re.findall(r"^    (\w+): Annotated", source, re.MULTILINE)]
        assert re.findall(r"^\| `--([a-z-]+)`", section, re.MULTILINE) == options
