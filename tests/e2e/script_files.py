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


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def tree(root):
    files = (file for file in root.rglob("*") if file.is_file() and ".tickwork" not in file.parts)
    return {str(file.relative_to(root)): file.read_bytes().decode("latin-1") for file in files}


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
