"""The standard scripts that follow references: rename-files, find-unused and find-missing."""

import gzip
import re
import struct

import pytest
from script_files import tree, write

PNG = b"\x89PNG\0"


def findings(tickwork, project, *words):
    """Each as "file:line", or as "file"."""
    result = tickwork.run("script", *words, cwd=project)
    return sorted(re.findall(r"^warning +([^:\n]+(?::\d+)?): ", result.stdout + result.stderr, re.MULTILINE))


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
        "a.fbx": "\0C:\\enemy.prefab\0enemy.prefab\0",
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
        "b.tscn": 'source = "extends Node\nload(\\"res://«art|gfx»/\\" + x)\n"',
        "long.tres": '\\"a\\n' * 200_000,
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


def zstd(data):
    """A frame of one stored block."""
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + (len(data) << 3 | 1).to_bytes(3, "little") + data


def godot_resource(path, uid=-1, block_size=0):
    def string(text):
        return struct.pack("<I", len(text) + 1) + text.encode() + b"\0"

    body = struct.pack("<5I", 0, 0, 4, 3, 6) + string("Resource") + struct.pack("<QIq48xI", 0, 3, uid, 1)
    body += string("Texture2D") + string(path)
    if not block_size:
        return b"RSRC" + body + b"RSRC"
    blocks = [zstd(body[start : start + block_size]) for start in range(0, len(body) + 1, block_size)]
    table = struct.pack(f"<{3 + len(blocks)}I", 2, block_size, len(body), *map(len, blocks))
    return b"RSCC" + table + b"".join(blocks) + b"RSCC"


def unity_binary(version, guid):
    link = b"2022.3.1f1\0" + struct.pack("<I", 1) + b"\0" + guid + struct.pack("<I", 3) + b"\0"
    if version < 22:
        return struct.pack(">4I4x", len(link), 20 + len(link), version, 20 + len(link)) + link
    return struct.pack(">8xI8xI2Q8x", version, len(link), 48 + len(link), 48 + len(link)) + link


BEVY = {"Cargo.toml": ""}
VITE = {"package.json": "{}"}
GODOT = {"project.godot": ""}
UNITY = {"ProjectSettings/ProjectVersion.txt": "", "Packages/manifest.json": "{}"}
GUID = "0123456789abcdef" * 2
LINKED = {"Assets/a.exr.meta": f"guid: {GUID}", "Assets/Light.asset.meta": ""}
STORED_GUID = bytes.fromhex("1032547698badcfe" * 2)
BUILT_IN = 'script/source = "extends Node\nload(\\"res://art/foe_\\" + file)\n"'
OLD_MODEL = {"Assets/Resources/m/a.fbx": "\0", "Assets/Resources/m/a.fbx.meta": "ModelImporter:\n"}

# An asset, and the only files that use it.
USES = {
    "bevy label": ("assets/m/fox.glb", BEVY | {"src/a.rs": 'load("m/fox.glb#Scene0")'}),
    "bevy folder": ("assets/cards/ace.png", BEVY | {"src/a.rs": 'load_folder("cards")'}),
    "bevy format": ("assets/cards/ace.png", BEVY | {"src/a.rs": 'load(format!("cards/{}.png", card))'}),
    "query": ("img/a.png", {"src/a.js": 'get("x/a.png?v=2")'}),
    "template": ("public/cards/ace.png", VITE | {"src/a.ts": "load(`cards/${card}.png`)"}),
    "unknown root": ("www/cards/ace.png", {"src/a.js": "load(`${root}/cards/${card}.png`)"}),
    "joined folder": ("data/cards/ace.png", {"a.py": 'load(os.path.join(DATA, "cards", card + ".png"))'}),
    "end of a name": ("art/bat_idle.png", {"a.lua": 'load(kind .. "_idle.png")'}),
    "start of a folder": ("art/foe_bat/a.png", GODOT | {"a.gd": 'load("res://art/foe_" + kind + "/" + file)'}),
    "inside a string": ("www/big wall.png", {"src/a.js": 'style = "url(big wall.png) repeat"'}),
    "one of a list": ("www/a.png", {"src/a.js": 'srcset = "a.png 1x, b.png 2x"'}),
    "entity": ("a & b.png", {"a.tmx": '<image source="a &amp; b.png"/>'}),
    "godot built-in script": ("art/foe_a.png", GODOT | {"a.tscn": BUILT_IN, "project.godot": '"res://a.tscn"'}),
    "godot material": ("a.png", GODOT | {"a.material": godot_resource("res://a.png")}),
    "godot compressed": ("art/wall.png", GODOT | {"a.scn": godot_resource("res://art/wall.png", block_size=7)}),
    "godot extracted": ("a_0.png", GODOT | {"a_0.png.import": '[remap]\ngenerator_parameters={\n"md5": "1"\n}'}),
    "blender zstd": ("t/a.png", {"a.blend": zstd(b"BLENDER\0//t/a.") + zstd(b"png\0")}),
    "blender gzip": ("t/a.png", {"a.blend": gzip.compress(b"BLENDER\0//t/a.png\0")}),
    "unity 2019 binary": ("Assets/a.exr", UNITY | LINKED | {"Assets/Light.asset": unity_binary(21, STORED_GUID)}),
    "unity 6 binary": ("Assets/a.exr", UNITY | LINKED | {"Assets/Light.asset": unity_binary(22, STORED_GUID)}),
    "unity addressable": ("Assets/a.exr", UNITY | LINKED | {"Assets/G.asset": f"  - m_GUID: {GUID}\n"}),
    "unity material by name": ("Assets/Materials/skin.mat", UNITY | OLD_MODEL),
    "unity texture by name": ("Assets/a.png", UNITY | OLD_MODEL | {"Assets/Resources/m/a.fbx": "\0C:\\x\\a.psd\0"}),
}


@pytest.mark.parametrize("case", USES)
def test_a_used_asset_is_not_called_unused(tickwork, tmp_path, case):
    asset, users = USES[case]
    spare = asset.split("/")[0] + "/spare.png" if "/" in asset else "spare.png"
    write(tmp_path, {asset: PNG, spare: PNG} | users)
    assert findings(tickwork, tmp_path, "find-unused") == [spare]


def test_what_only_seems_a_use_hides_no_asset(tickwork, tmp_path):
    files = {
        "Assets/Editor/A.cs": 'Find("Assets"); Save("Assets/" + name); Load($"Assets/Art/walk_{n}.png");',
        "Assets/Pack/package.json": "{}",
        "Assets/Pack/package.json.meta": "",
        "Assets/Pack/Code/A.cs": 'name = "Mesh";',
        "Assets/Pack/Mesh/a.obj": "",
        "Assets/Art/walk_1.png": PNG,
        "Assets/Art/spare.png": PNG,
        "Assets/binary.fbx": "\0C:\\work\\binary.fbx\0",
        "Assets/binary.fbx.meta": "ModelImporter:\n  materials:\n    materialLocation: 1",
        "Assets/text.fbx": 'P: "DocumentUrl", "C:\\work\\text.fbx"',
        "Assets/Materials/a.mat": "",
    }
    write(tmp_path, UNITY | files)
    spare = ["Art/spare.png", "Materials/a.mat", "Pack/Mesh/a.obj", "binary.fbx", "text.fbx"]
    assert findings(tickwork, tmp_path, "find-unused") == ["Assets/" + name for name in spare]


def test_find_unused_says_what_it_cant_know(tickwork, tmp_path):
    damaged = godot_resource("res://a.png", block_size=64)[:-9]
    write(tmp_path, {"a.gd": 'scan("res://art")', "art/a.png": PNG, "art/b/c.png": PNG, "a.scn": damaged})
    write(tmp_path, {"b.fbx": "version https://git-lfs.github.com/spec/v1\n"})
    result = tickwork.run("script", "find-unused", cwd=tmp_path)
    assert "b.fbx: the files that it uses are unknown" in result.stdout + result.stderr
    assert "only because a.gd names the folder art: 2" in result.stdout + result.stderr
    assert "a.scn: the files that it uses are unknown" in result.stdout + result.stderr


# The file that is renamed to "new one", and those that name it.
RENAMES = {
    "bevy": ("assets/m/fox.glb", BEVY | {"src/a.rs": 'load("m/«fox|new one».glb#Scene0"); load("m/fox.glb2#a")'}),
    "vite": (
        "public/a.png",
        VITE | {"index.html": '<img src="/«a|new%20one».png">', "src/a.ts": "f('«a|new one».png', `/«a|new one».png`)"},
    ),
    "godot locale": ("a.ogg", {"project.godot": '"res://b.ogg": PackedStringArray("res://«a|new one».ogg:de")'}),
    "unity scene": (
        "Assets/Größe.unity",
        UNITY
        | {
            "ProjectSettings/EditorBuildSettings.asset": '%YAML 1.1\n  path: "Assets/«Gr\\xF6\\xDFe|new one».unity"\n',
            "Assets/G.asset": "%YAML 1.1\n    m_Address: Assets/«Größe|new one».unity\n",
        },
    ),
    "unity ui": (
        "Assets/UI/a b.png",
        UNITY
        | {
            "Assets/a.uss": 'url("project://database/Assets/UI/«a%20b|new%20one».png?fileID=1&guid=2#a b")',
            "Assets/a.uxml": '<a style="b: url(&apos;/Assets/UI/«a%20b|new%20one».png&apos;);"/>',
        },
    ),
    "tiled": (
        "maps/a.png",
        {
            "a.png": "\0",
            "maps/a.tsx": '<tileset><image source="«a|new one».png"/></tileset>',
            "maps/x/a.tsj": '{"image":"..\\/«a|new one».png"}',
            "maps/a.atlas": "«a|new one».png\nsize: 8,8\n",
        },
    ),
}


@pytest.mark.parametrize("case", RENAMES)
def test_a_rename_follows_each_engines_way_to_write_a_path(tickwork, tmp_path, case):
    file, users = RENAMES[case]
    found, after = rename(tickwork, tmp_path, users | {file: "\0"}, file, "--pattern", "new one")
    after = moved(after, file, re.sub(r"[^/.]+\.", "new one.", file))
    assert ({name: (tmp_path / name).read_text() for name in tree(tmp_path)}, found) == (after, [])


def test_a_move_that_breaks_a_binary_file_or_leaves_the_assets_is_reported(tickwork, tmp_path):
    write(tmp_path, {"assets/art/a.png": PNG, "assets/art/a.fbx": "\0C:\\a.fbx\0a.png\0", "b/a.png": PNG})
    write(tmp_path, {"a.scn": godot_resource("res://assets/art/a.png", block_size=64)})
    write(tmp_path, {"b.scn": godot_resource("res://b/a.png", block_size=64)})
    files = BEVY | {"src/a.rs": 'load("art/a.png")'}
    assert rename(tickwork, tmp_path, files, "assets/art", "--pattern", "../gfx")[0] == ["a.scn", "src/a.rs:1"]
    assert rename(tickwork, tmp_path, {}, "gfx/a.fbx", "--pattern", "c")[0] == []
    assert rename(tickwork, tmp_path, {}, "gfx/c.fbx", "--pattern", "m/c")[0] == ["gfx/m/c.fbx"]


def test_missing_files_are_looked_for_where_the_engine_looks(tickwork, tmp_path):
    files = {
        "bevy/Cargo.toml": "",
        "bevy/assets/m/a.glb": "\0",
        "bevy/src/a.rs": 'load("m/a.glb#Scene0");\nload("m/gone.glb#Scene0");',
        "bevy/target/doc/a.html": '<img src="gone.png">',
        "web/package.json": "{}",
        "web/public/a.png": PNG,
        "web/index.html": '<img src="/a.png"><img src="a.png">\n<img src="/gone.png">',
        "site/a.png": PNG,
        "site/blog/index.html": '<img src="/a.png">',
        "maps/a.tsx": '<tileset>\n<image source="gone.png"/>',
        "maps/a.tmx": '<tileset source="a.tsx"/>\n<object template="gone.tx"/>',
        "godot/project.godot": "",
        "godot/a.res": godot_resource("", uid=2**63 - 1, block_size=64),
        "godot/a.gd": 'load("uid://d4n4ub6itg400")\nload("uid://d4n4ub6itg401")',
    }
    write(tmp_path, files)
    missing = ["bevy/src/a.rs:2", "godot/a.gd:2", "maps/a.tmx:2", "maps/a.tsx:2", "web/index.html:2"]
    assert findings(tickwork, tmp_path, "find-missing") == missing


def test_a_guid_is_missed_in_each_way_that_unity_writes_it(tickwork, tmp_path):
    users = {
        "Assets/a.asset": "%YAML 1.1\n  m_GUID: " + "e" * 32 + "\n  - m_GUID: @\n    m_Address: a",
        "Assets/a.prefab": "%YAML 1.1\n\n    m_AssetGUID: @",
        "Assets/a.shadergraph": '{\n\n"a": "{\\n  \\"fileID\\": -54,\\n  \\"guid\\": \\"@\\"}"',
        "Assets/a.uxml": '\n\n<Style src="project://database/Assets/old.png?fileID=74&amp;guid=@&amp;type=3#a"/>',
    }
    write(tmp_path, UNITY | LINKED | {name: text.replace("@", GUID) for name, text in users.items()})
    assert findings(tickwork, tmp_path, "find-missing") == [name + ":3" for name in users]
    write(tmp_path, {"Assets/a.exr": PNG})
    assert findings(tickwork, tmp_path, "find-missing") == []


def test_a_unity_package_on_its_own_is_not_blamed_for_the_scripts_of_others(tickwork, tmp_path):
    write(tmp_path, {"a.prefab": f"%YAML 1.1\n  m_Script: {{fileID: 11500000, guid: {GUID}, type: 3}}"})
    assert findings(tickwork, tmp_path, "find-missing") == []
