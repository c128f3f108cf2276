"""Editor scripts in the real window."""

import json

import pytest
from misbehaving import HANGS, processes_of, write_script
from PIL import Image
from script_files import save_the_manuals_examples, script, until, write
from window import open_window


@pytest.fixture
def game(tickwork, tmp_path):
    """A trusted project, and a text editor that notes what it is asked to open."""
    (tmp_path / "game").mkdir()
    editor = ["sh", "-c", f'echo "$0" >>{tmp_path}/opened', "{file}:{line}"]
    settings = {"format": 1, "trusted_projects": [str(tmp_path / "game")], "text_editor": editor}
    write(tickwork.home, {".config/tickwork/settings.json": json.dumps(settings)})
    return tmp_path / "game"


def until_opened(window, game, place):
    log = game.parent / "opened"
    window.until(lambda: log.exists() and f"{game}/editor-scripts/{place}\n" in log.read_text())


def test_no_script_of_a_project_runs_until_it_is_trusted_and_that_is_remembered(tickwork, display, tmp_path):
    ran = tmp_path / "ran"
    script(tmp_path / "game", f"open({str(ran)!r}, 'w')\n@tw.tool('Mine', makes='.x')\ndef mine(item): pass")
    write(tmp_path / "game", {"tickwork.toml": "format = 1\n[[step]]\ntool = 'mine'\ninput = '.'\noutput = 'out'\n"})
    with open_window(tickwork, display, tmp_path / "game") as window:
        window.click("Trust/Show them")
        window.until_shown("Scripts/mine.py/Not loaded")
        for keys in ("ctrl+8", "Return", "ctrl+b"):
            window.press(keys)
        window.until_shown("Jobs/Build all/Failed")
        window.until_shown("run only once you trust it")
        assert not ran.exists()
        window.click("Trust/Trust this project")
        window.until_shown("Scripts/mine.py/Tools › Mine")
        assert ran.exists()
        window.menu("File", "Quit")
        assert window.wait() == 0
    until(lambda: not processes_of(tickwork.home))
    with open_window(tickwork, display, tmp_path / "game") as window:
        window.menu("Tools", "Mine…")
        assert not window.paths("Trust/")


def test_each_new_script_works_and_opens_and_a_save_updates_the_menu(tickwork, display, game):
    Image.new("RGB", (8, 8), "red").save(game / "a.png")
    write(game, {"notes.txt": "a  \n"})
    with open_window(tickwork, display, game) as window:
        for kind in ("Tool", "Command", "Panel"):
            window.menu("Scripts", "New script", kind)
            until_opened(window, game, f"my_{kind.lower()}.py:1")
        window.menu("Tools", "My tool…")
        window.fill("Form/saturation", 0)
        window.click("Form/Run")
        window.until_shown("Jobs/My tool/Done")
        assert Image.open(game / "build/my-tool/a.png").getpixel((0, 0)) == (76, 76, 76, 255)
        window.menu("View", "My panel")
        window.until_shown("My panel/Table/a.png")

        file = game / "editor-scripts/my_command.py"
        file.write_text(file.read_text().replace("My command", "Trim ##lines"))
        window.menu("Tools", "Trim ##lines")
        window.click("Review/Apply")
        window.until(lambda: (game / "notes.txt").read_text() == "a\n")

        file.write_text("import tickwork\n\noops(")
        window.menu("Scripts", "Show all scripts")
        window.click("Mistake/my_command.py:3")
        until_opened(window, game, "my_command.py:3")
    assert (game / "editor-scripts/tickwork/py.typed").exists()


def test_the_manuals_panel_answers_and_starts_its_command(tickwork, display, game):
    save_the_manuals_examples(game)
    with open_window(tickwork, display, game) as window:
        window.menu("View", "Materials")
        window.until_shown("Materials/Table/models/cave.mtl")
        window.fill("Materials/Texture/Field", "wood")
        window.until(lambda: window.paths("Table/models/") == ["Materials/Table/models/hut.mtl"])
        window.click("Materials/Retarget…/Retarget…")
        window.fill("Form/new", "oak")
        window.click("Form/Run")
        window.click("Review/Apply")
        window.until(lambda: not window.paths("Materials/Table/models/"))
    assert (game / "models/hut.mtl").read_text() == "map_Kd oak.png\n"


def test_a_panels_widgets_keep_their_state_through_a_save(tickwork, display, game):
    Image.new("RGB", (8, 8), "red").save(game / "a.png")
    text = """
        clicks = 0
        @tw.panel("Mine")
        def mine(ui):
            global clicks
            ui.text(f"first {clicks} {[file.name for file in tw.selection()]}")
            clicks += ui.button("More") + 10 * ui.thumbnail("a.png")
            ui.text((ui.checkbox("On"), ui.slider("Size", 0, 0, 2), ui.choice("Mode", ["a", "b"])))
    """
    script(game, text)
    with open_window(tickwork, display, game) as window:
        window.menu("View", "Mine")
        window.click("Mine/More/More")
        window.click("a.png/Thumbnail")
        window.until_shown("Mine/first 11 ['a.png']")
        window.click("Mine/On/On")
        window.click("Mine/Size/Slider")
        window.click("Mine/Mode/Choice")
        window.click("Choice/b")
        window.until_shown("Mine/(True, 1, 'b')")
        script(game, text.replace("first", "second"))
        window.until_shown("Mine/second 0")
        window.until_shown("Mine/(True, 1, 'b')")


def test_details_shows_the_live_stack_and_pause_stops_the_process(tickwork, display, game):
    line = write_script(game, "stuck", "command", "print('began')\n" + HANGS["long_native_call"])

    def states():
        return [state for _, state in processes_of(tickwork.home).values()]

    with open_window(tickwork, display, game) as window:
        window.menu("Tools", "stuck")
        window.click("Details/For programmers")
        window.click(f"Details/Python/stuck.py:{line}")
        until_opened(window, game, f"stuck.py:{line}")
        assert window.paths("Details/Log/began") and window.paths("Jobs/stuck/Running")
        window.click("Jobs/stuck/Pause")
        window.until(lambda: "T" in states())
        window.click("Jobs/stuck/Resume")
        window.until(lambda: "T" not in states())
        window.click("Jobs/stuck/Pause")
        window.click("Jobs/stuck/Cancel")
        window.until_shown("Jobs/stuck/Cancelled")
        window.until(lambda: len(states()) == 2)


def test_an_error_shows_its_traceback(tickwork, display, game):
    line = write_script(game, "wrong", "tool", "1 / 0  # here")
    write(game, {"bad.txt": ""})
    with open_window(tickwork, display, game) as window:
        window.menu("Tools", "wrong…")
        window.click("Form/Run")
        # Details moves its rows about until the job has ended.
        window.until_shown("Details/Run again")
        window.click("Details/For programmers")
        window.click(f"Traceback/Python/wrong.py:{line}")
        until_opened(window, game, f"wrong.py:{line}")


def test_a_hanging_panel_and_a_hanging_top_level_show_their_lines_and_can_be_cancelled(tickwork, display, game):
    panel_line = write_script(game, "slow", "panel", HANGS["runaway_pattern"])
    top_line = write_script(game, "stuck", "top level", HANGS["bare_except"])
    with open_window(tickwork, display, game) as window:
        window.menu("Scripts", "Show all scripts")
        window.until(lambda: window.paths(f"Python/stuck.py:{top_line}") or window.paths("still ran after"))
        script(game, "", "stuck.py")
        window.until_shown("stuck.py/Declares nothing")
        window.menu("View", "slow")
        window.until_shown(f"Trouble/Python/slow.py:{panel_line}")
        window.click("Trouble/Cancel")
        window.until_shown("Trouble/It was cancelled.")
        window.until(lambda: len(processes_of(tickwork.home)) == 2)


def test_the_tour_has_an_endless_loop_and_the_sample_a_script(tickwork, display):
    with open_window(tickwork, display) as window:
        window.press("F1")
        window.click("An endless loop in Python/Start")
        window.until_shown("Details/Python/endless_loop()")
        window.press("ctrl+k")
        window.until_shown("/Cancelled")
        window.menu("File", "Open the sample project")
        window.until_shown("Create the sample project/Done")
        window.menu("Tools", "Sprites", "Add an outline…")
        window.fill("Form/input", "sprites")
        window.click("Form/Run")
        window.until_shown("Jobs/Add an outline/Done")


def test_a_script_stops_with_its_trust_and_is_not_run_again_from_another_project(tickwork, display, game):
    write_script(game, "stuck", "command", HANGS["endless_loop"])
    script(tickwork.home / ".config/tickwork", "@tw.command('Other')\ndef stuck(): pass")
    with open_window(tickwork, display, game) as window:
        window.menu("Tools", "stuck")
        window.until((game.parent / "started").exists)
        window.menu("Scripts", "Trust this project")
        window.until_shown("Jobs/stuck/Cancelled")
        window.menu("File", "Close project")
        window.press("ctrl+r")
        window.until_shown("open that project to run it")
