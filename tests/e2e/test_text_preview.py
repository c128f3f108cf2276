"""Text files in the real window."""

from window import open_window

CHECK = """
import tickwork as tw


@tw.command("Check")
def check():
    tw.warn("level.dat", "far", line=250_000)
    tw.warn("quad.obj", "a face", line=5)
    tw.warn("quad.obj", "gone", line=9)
"""


def test_a_file_is_shown_as_text_by_its_content(tickwork, display, tmp_path):
    (tmp_path / "LICENCE").write_bytes("first\r\nZoë %s ##\r\n".encode("utf-16"))
    (tmp_path / "packed.json").write_text("[" + "1," * 3_000_000 + "1]")
    (tmp_path / "data.txt").write_bytes(bytes(range(256)))
    for name in ("stub.png", "stub.blend"):
        (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    with open_window(tickwork, display, tmp_path) as window:
        for name, shown in {
            "LICENCE": ["2/Zoë %s ##", "2 lines; UTF-16 LE, CRLF"],
            "data.txt": ["No preview"],
            "packed.json": ["1/[1,1,1,", "The start of line 1;"],
            "stub.blend": ["No preview"],
            "stub.png": ["stub.png: is a Git LFS pointer"],
        }.items():
            window.click(f"Assets/{name}")
            for words in shown:
                window.until_shown(f"Preview/{words}")


def test_a_finding_opens_its_file_at_its_line(tickwork, display, tmp_path):
    (tmp_path / "editor-scripts").mkdir()
    (tmp_path / "editor-scripts/check.py").write_text(CHECK)
    (tmp_path / "level.dat").write_text("".join(f"entry {number}\n" for number in range(1, 300_001)))
    (tmp_path / "quad.obj").write_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")
    with open_window(tickwork, display, tmp_path) as window:
        window.click("Trust/Trust this project")
        window.menu("Tools", "Check")
        window.click("Tabs/Results")
        for place, shown in {
            "level.dat:250000": ["250000/Marked", "250000/entry 250000"],
            "quad.obj:5": ["5/Marked", "5/f 1 2 3 4"],
            "quad.obj:9": ["There is no line 9: the file has 5 lines."],
        }.items():
            window.click(place)
            for words in shown:
                window.until_shown(f"Viewer/{words}")
