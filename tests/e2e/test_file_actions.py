"""Renaming, deleting and opening files from the Assets pane, in a real window."""

import json
import os
import sys

from window import open_window


def names_in(folder):
    return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))


def test_the_keys_rename_and_delete_and_a_terminal_undoes_both(tickwork, display, tmp_path):
    at_first = ["rock.txt", "wall.txt", "wall.txt.import", "wall.txt.meta"]
    for name in at_first:
        (tmp_path / name).write_text(name)
    with open_window(tickwork, display, tmp_path) as window:
        window.click("Assets/wall.txt")
        assert not window.paths("wall.txt.")
        window.press("F2")
        window.until_shown("To mend those too, use Rename files")
        window.type("brick")
        window.press("Return")
        window.until_shown("Preview/brick.txt")
        assert names_in(tmp_path) == ["brick.txt", "brick.txt.import", "brick.txt.meta", "rock.txt"]

        window.press("ctrl+a")
        window.press("Delete")
        window.until_shown("Delete/rock.txt")
        window.press("Return")
        window.until_shown("This folder is empty")
        window.until_shown("Delete 2 items is done")
        assert names_in(tmp_path) == []
    for _ in range(2):
        tickwork.run("undo", cwd=tmp_path)
    assert {name: (tmp_path / name).read_text() for name in names_in(tmp_path)} == {name: name for name in at_first}


def test_a_file_opens_in_its_own_program_with_its_name_as_one_argument(tickwork, display, tmp_path):
    name = "-a $(touch x) `b`; 'c'.txt"
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / name).write_text("")
    (tmp_path / "art/odd.xyz").write_text("")
    opener = tmp_path / "xdg-open"
    opener.write_text(
        f"#!{sys.executable}\nimport json, sys\nif sys.argv[1].endswith('.xyz'): sys.exit(3)\n"
        f"open({str(tmp_path / 'opened')!r}, 'w').write(json.dumps(sys.argv[1:]))\n"
    )
    opener.chmod(0o755)
    tickwork.env["PATH"] = str(tmp_path) + os.pathsep + tickwork.env["PATH"]
    with open_window(tickwork, display, tmp_path / "art", cwd=tmp_path) as window:
        window.click(f"Assets/{name}")
        window.press("shift+Return")
        opened = window.until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
        assert json.loads(opened) == [str(tmp_path / "art" / name)]

        window.click("Assets/odd.xyz", button=3)
        window.click("Menu/Open in its own program")
        window.until_shown("Can't open the file")
    assert not (tmp_path / "x").exists()
