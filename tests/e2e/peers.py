"""Programs that aren't ours, to check outputs with. A test skips where one is absent, except in CI."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sound_files import ogg_frames

NPM_PACKAGES = {
    "gltf-validator": "2.0.0-dev.3.10",
    "phaser": "4.3.0",
    "pixi.js": "8.23.0",
    "playwright-core": "1.66.1",
    "three": "0.188.0",
}

VALIDATE = """
const validator = require("gltf-validator"), fs = require("fs");
const check = (file) => validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {maxIssues: 0});
Promise.all(process.argv.slice(1).map(check)).then((reports) => console.log(JSON.stringify(
    reports.map((report) => report.issues.messages.filter((issue) => issue.severity == 0).slice(0, 5)))));
"""


def absent(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or absent(f"{name} is not installed")


def npm_packages():
    """The folder whose node_modules holds NPM_PACKAGES. The first caller installs them, and any others wait for it."""
    folder = Path(__file__).resolve().parents[2] / "build/npm"
    folder.mkdir(parents=True, exist_ok=True)
    wanted = json.dumps({"private": True, "dependencies": NPM_PACKAGES})
    with open(folder / "installed.json", "a+") as installed:
        fcntl.flock(installed, fcntl.LOCK_EX)
        installed.seek(0)
        if installed.read() != wanted:
            installed.truncate(0)
            shutil.rmtree(folder / "node_modules", ignore_errors=True)
            (folder / "package.json").write_text(wanted)
            options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
            result = subprocess.run([program("npm"), "install", *options], capture_output=True, text=True, check=False)
            if result.returncode != 0:
                absent(f"npm could not install {', '.join(NPM_PACKAGES)}:\n{result.stderr}")
            installed.write(wanted)
    return folder


def khronos_errors(files):
    """The Khronos validator's first errors, by file. Valid files are left out."""
    command = [program("node"), "-e", VALIDATE, *files]
    result = subprocess.run(command, cwd=npm_packages(), capture_output=True, check=True)
    return {str(file): errors for file, errors in zip(files, json.loads(result.stdout), strict=True) if errors}


def unpacked(data):
    """Undoes Zstandard."""
    return subprocess.check_output([program("zstd"), "-d"], input=data)


def ffmpeg(*args, level="error"):
    command = [program("ffmpeg"), "-nostdin", "-hide_banner", "-v", level, *map(str, args)]
    return subprocess.run(command, capture_output=True, check=True)


def decode(file, channels):
    """A sound's samples, a row for each frame."""
    return np.frombuffer(ffmpeg("-i", file, "-f", "f32le", "-").stdout, "<f4").reshape(-1, channels)


def ebur128(files):
    """The integrated loudness and the true peak of each file, padded to the 0.4 s that the meter needs."""
    inputs = [part for file in files for part in ("-i", file)]
    meter = "apad=whole_dur=0.4,ebur128=peak=true:framelog=verbose"
    # ffmpeg plays a short Ogg's padding too, which can complete one more block than the sound has.
    cuts = [f"atrim=end_sample={ogg_frames(file)}" if file.suffix == ".ogg" else "anull" for file in files]
    graph = ";".join(f"[{index}:a]{cut},{meter}[out{index}]" for index, cut in enumerate(cuts))
    outputs = [part for index in range(len(files)) for part in ("-map", f"[out{index}]")]
    log = ffmpeg(*inputs, "-filter_complex", graph, *outputs, "-f", "null", "-", level="info").stderr.decode()
    summaries = re.findall(r"Parsed_ebur128_(\d+) @ \w+\] Summary:.*? I: +(\S+) LUFS.*? Peak: +(\S+) dBFS", log, re.S)
    levels = {int(index) // 3: (float(loudness), float(peak)) for index, loudness, peak in summaries}
    return [levels[index] for index in range(len(files))]


if __name__ == "__main__":
    # CTest runs this before the tests. If it fails, only the tests that need the packages fail or skip.
    with contextlib.suppress(pytest.fail.Exception, pytest.skip.Exception):
        npm_packages()
