"""The editor in a real window."""

import json
import os
import signal
import subprocess
import time

import numpy as np
import pytest
from PIL import Image, ImageGrab
from window import open_window, spans

SIDE = 1024


@pytest.fixture
def art(tmp_path):
    """A project with more work in `in` than a test ever waits for."""
    (tmp_path / "art/in").mkdir(parents=True)
    first = tmp_path / "art/in/0000.png"
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (SIDE, SIDE, 3), np.uint8)).save(first, compress_level=0)
    for number in range(1, 2000):
        os.link(first, tmp_path / f"art/in/{number:04}.png")
    return tmp_path / "art"


def whole_outputs(folder):
    """Checks that all a batch left is whole images and its records, and returns how many images there are."""
    files = [path for path in folder.iterdir() if path.name != ".tickwork"]
    for path in files:
        assert path.suffix == ".png" and path.stem.isdigit()
        assert np.asarray(Image.open(path)).shape == (SIDE, SIDE, 3)
    return len(files)


def items_shown(window):
    return {path.split("/")[1] for path in window.paths(".png/Running") if path.startswith("Jobs/")}


def log_of(tickwork):
    return (tickwork.home / ".local/state/tickwork/tickwork.log").read_text()


def test_a_batch_from_the_menu_advances_and_its_cancel_leaves_only_whole_files(tickwork, display, art):
    with open_window(tickwork, display, art) as window:
        window.menu("Tools", "Images", "Convert images…")
        window.fill("Form/input", "in")
        window.fill("Form/output", "out")
        window.click("Form/Run")
        first = window.until(lambda: items_shown(window))
        window.until(lambda: (now := items_shown(window)) and min(now) > max(first))
        window.until(lambda: list((art / "out").glob("*.png")))
        assert window.title().endswith(" % · art · Tickwork")
        window.click("Jobs/Convert images/Cancel")
        window.until_shown("Jobs/Convert images/Cancelled")
        assert 0 < whole_outputs(art / "out") < 2000
        window.press("ctrl+q")
        assert window.wait() == 0
    assert window.printed == []
    assert "Convert images: " in log_of(tickwork)


def test_one_click_starts_the_sample_batch_and_quitting_asks_first(tickwork, display):
    with open_window(tickwork, display) as window:
        window.menu("Tools", "Run the sample batch")
        window.until_shown("Details/build/")
        window.until(lambda: items_shown(window))
        window.press("F6")
        window.until_shown("/Paused")
        window.press("ctrl+q")
        window.click("Cancel them and quit")
        assert window.wait() == 0
    assert (tickwork.home / ".local/share/tickwork/Sample project/tickwork.toml").exists()


def test_sigterm_closes_the_editor_and_keeps_its_settings_and_trace(tickwork, display, art):
    with open_window(tickwork, display, art, "--trace", art / "trace.json") as window:
        window.menu("View", "Light theme")
        window.until(lambda: min(ImageGrab.grab(xdisplay=display).getpixel((1100, 700))) > 200)
        window.process.terminate()
        assert window.wait() == 0
    settings = json.loads((tickwork.home / ".config/tickwork/settings.json").read_text())
    assert (settings["format"], settings["theme"], settings["recent_projects"]) == (1, "light", [str(art)])
    assert spans(art / "trace.json", "frame") and spans(art / "trace.json", "update")


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_cancels_a_run_in_the_window(tickwork, display, art, stop):
    with open_window(tickwork, display, "convert-images", art / "in", art / "out", "--window") as window:
        window.until(lambda: list((art / "out").glob("*.png")))
        window.process.send_signal(stop)
        assert window.wait() == 130
    assert 0 < whole_outputs(art / "out") < 2000


def test_a_run_in_the_window_quits_with_its_status_and_report(tickwork, display, art):
    (art / "in/0001.png").unlink()
    (art / "in/0001.png").write_bytes(b"no image")
    run = ("convert-images", "in", "out", "--include", "000[01].png", "--report", "report.json", "--window")
    with open_window(tickwork, display, *run, cwd=art) as window:
        assert window.wait() == 1
    assert [item["status"] for item in json.loads((art / "report.json").read_text())["items"]] == ["done", "failed"]
    assert whole_outputs(art / "out") == 1
    assert "0001.png: " in log_of(tickwork)


def test_a_minimised_window_draws_nothing_and_works_on(tickwork, display, art):
    def wait_for_more(count):
        goal = len(list((art / "out").glob("*.png"))) + count
        window.until(lambda: len(list((art / "out").glob("*.png"))) >= goal)

    with open_window(tickwork, display, "convert-images", art / "in", art / "out", "--window") as window:
        window.set_minimised(True)
        wait_for_more(5)
        last_frame = window.widgets
        wait_for_more(10)
        assert window.widgets is last_frame
        window.set_minimised(False)
        window.until(lambda: window.widgets is not last_frame)


def test_the_panes_follow_the_size_of_the_window(tickwork, display):
    with open_window(tickwork, display) as window:
        assert window.until(lambda: window.find("Lower splitter")).y > 450
        window.xdotool("windowsize", window.id(), 700, 450)
        window.until(lambda: max(widget.x for widget in window.widgets) < 700)
        assert max(widget.y for widget in window.widgets) < 450


def test_an_idle_editor_sleeps(tickwork, display, art):
    def times_woken():
        with open(f"/proc/{window.process.pid}/status") as status:
            return [line for line in status if "ctxt_switches" in line]

    def sleeps_for_a_second():
        before = times_woken()
        time.sleep(1)
        return times_woken() == before

    with open_window(tickwork, display, art) as window:
        window.menu("Help")
        window.until(sleeps_for_a_second)


def test_chinese_names_get_their_own_glyphs(tickwork, display, tmp_path):
    try:
        fonts = subprocess.run(["fc-list", ":lang=zh-cn"], env=tickwork.env, capture_output=True, check=True).stdout
    except FileNotFoundError:
        fonts = b""
    if not fonts:
        pytest.skip("no Chinese font is installed")
    for name in "石木":
        (tmp_path / name).mkdir()

    def picture_of(name):
        widget = window.until(lambda: window.find("Folders/" + name))
        return ImageGrab.grab((widget.x - 3, widget.y - 6, widget.x + 3, widget.y + 6), xdisplay=display).tobytes()

    with open_window(tickwork, display, cwd=tmp_path) as window:
        window.click("Open a project")
        window.xdotool("mousemove", 640, 2)
        # Without a font for them, both would be the same placeholder.
        window.until(lambda: picture_of("石") != picture_of("木"))


def test_a_display_that_cannot_be_opened_is_one_clear_error(tickwork):
    tickwork.env["DISPLAY"] = "no such display"
    error = tickwork.run(status=2).stderr
    assert error.startswith("tickwork: can't open a window: ") and error.count("\n") == 1


@pytest.fixture
def awkward(tickwork, display):
    tickwork.binary = tickwork.binary.with_name("awkward_host")
    with open_window(tickwork, display) as window:
        window.click("Tabs/Awkward")
        yield window


def test_update_callbacks_run_while_idle_and_one_that_throws_is_removed(tickwork, awkward):
    def updates():
        return int(awkward.until(lambda: awkward.paths("Awkward/Updates"))[0].split()[-1])

    # Well past the frames that the click itself brings.
    time.sleep(1)
    before = updates()
    awkward.until(lambda: updates() >= before + 5)
    assert log_of(tickwork).count("no good") == 1


def test_quitting_ends_even_with_a_stuck_worker_and_names_its_job(tickwork, awkward):
    awkward.click("Get stuck")
    awkward.click("Jobs/Stubborn/Stubborn")
    awkward.until_shown("Details/Log/A worker says 100%s {}")
    awkward.press("ctrl+q")
    awkward.click("Cancel them and quit")
    assert awkward.wait() == 0
    assert 'Quitting without "Stubborn"' in log_of(tickwork)


def test_the_log_file_rotates(tickwork, awkward):
    awkward.click("Flood the log")
    folder = tickwork.home / ".local/state/tickwork"
    awkward.until((folder / "tickwork.3.log").exists)
    awkward.process.terminate()
    assert awkward.wait() == 0
    sizes = [file.stat().st_size for file in folder.iterdir()]
    assert len(sizes) == 4 and max(sizes) <= 5_000_000


def test_painting_only_what_changed_gives_the_picture_that_painting_all_does(tickwork, display):
    def still_picture():
        before = ImageGrab.grab(xdisplay=display).tobytes()
        time.sleep(0.3)
        return before if ImageGrab.grab(xdisplay=display).tobytes() == before else None

    with open_window(tickwork, display) as window:
        window.menu("Help", "Coroutine tour")
        window.click("Nesting/Start")
        window.until_shown("Details/0 of 3 meshes")
        window.menu("View", "Console")
        window.menu("Jobs", "Cancel")
        window.click("Tabs/Timeline")
        window.click("Timeline/Freeze")
        window.click("Tabs/Jobs")
        window.click("Jobs/Nesting/More")
        window.until_shown("Menu/Run again")
        in_parts = window.until(still_picture)
        window.set_minimised(True)
        window.set_minimised(False)
        assert window.until(still_picture) == in_parts
