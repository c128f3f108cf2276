"""Chromium with a software GPU, in which the modules of browser/ draw with real engines."""

import base64
import contextlib
import json
import subprocess
from pathlib import Path
from urllib.parse import quote

import numpy as np
from peers import npm_packages, program


class Browser:
    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder
        self.facts = {}

    def draw(self, function, **options):
        """Calls "module.name" and returns its RGBA pixels. The rest of what it gives is then in `facts`.

        A Path among the options becomes an address. A warning from the engine or from WebGL is a failure.
        """
        module, name = function.split(".")
        request = {"module": module, "name": name, "options": options}
        print(json.dumps(request, default=self.address), file=self.driver.stdin, flush=True)
        reply = json.loads(self.driver.stdout.readline() or '{"error": "the browser has ended"}')
        assert "error" not in reply, reply
        harmless = ("GPU stall due to ReadPixels", "Multiple active KTX2 loaders", "No available adapters")
        complaints = [text for text in reply["complaints"] if not any(part in text for part in harmless)]
        assert not complaints, complaints
        self.facts = reply["result"]
        pixels = np.frombuffer(base64.b64decode(self.facts.pop("pixels")), "f4" if self.facts["isFloat"] else "u1")
        return pixels.reshape(-1, self.facts["width"], 4)[:: -1 if self.facts.get("isBottomUp") else 1].astype(float)

    def address(self, path):
        return "/files/" + quote(path.relative_to(self.folder).as_posix())


@contextlib.contextmanager
def open_browser(folder):
    """Yields a Browser that can load the files under `folder`."""
    script = Path(__file__).with_name("browser") / "driver.cjs"
    command = [program("node"), script, program("chromium"), npm_packages() / "node_modules", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver:
        yield Browser(driver, folder)
