"""What the tests of editor scripts share."""

import re
import textwrap
import time

from conftest import CHECKOUT
from window import PATIENCE_SECONDS


def script(project, text, name="mine.py"):
    """Writes a file among the project's scripts. Unless its name starts with an underscore, it imports the package."""
    file = project / "editor-scripts" / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(("" if name.startswith("_") else "import tickwork as tw\n") + textwrap.dedent(text).lstrip("\n"))
    return file


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def until(found):
    limit = time.monotonic() + PATIENCE_SECONDS
    while not found():
        assert time.monotonic() < limit, "gave up waiting"
        time.sleep(0.005)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)


def save_the_manuals_examples(project):
    names = re.findall(r"`(editor-scripts/\w+\.py)`", (CHECKOUT / "docs/scripts.md").read_text())
    write(project, dict(zip(names, blocks("docs/scripts.md", "python"), strict=True)))
    write(project, {"models/cave.mtl": "map_Kd rock.png\n", "models/hut.mtl": "map_Kd wood.png\n"})
