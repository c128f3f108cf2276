"""Input that reaches the real window faster than it draws."""

import signal

from window import open_window


def test_a_burst_of_keys_clicks_and_text_loses_nothing(tickwork, display, tmp_path):
    project = tmp_path / "game"
    project.mkdir()
    for name in ("Aa.txt", "b.txt", "c.txt"):
        (project / name).write_text(name)
    with open_window(tickwork, display, project) as window:
        window.until_shown("b.txt")
        window.xdotool("windowfocus", window.id())

        def burst(*words):
            """While the editor is stopped, all of it piles up for one frame."""
            window.process.send_signal(signal.SIGSTOP)
            for command in words:
                window.xdotool(*command)
            window.process.send_signal(signal.SIGCONT)

        def keys(*names):
            return ("key", "--delay", 0, *names)

        def text(letters):
            return ("type", "--delay", 0, letters)

        burst(("keydown", "ctrl", "keydown", "p", "keyup", "ctrl", "keyup", "p"), text("Project Audit"), keys("Return"))
        window.until_shown("Takes 3 files")
        include = window.find("Form/include")
        burst(("mousemove", include.x, include.y, "click", "--delay", 0, 1), text("A* b.*"), keys("ctrl+Return"))
        window.until_shown("Jobs/Audit/2 done, no problems found")
        burst(keys("ctrl+r"), keys("ctrl+3"), keys("shift+F1"), keys("ctrl+F1"))
        window.until_shown("Results/No problems found in 2 files")
        window.until_shown("Manual/Using the editor")
        assert window.find("Tabs/Keys")
