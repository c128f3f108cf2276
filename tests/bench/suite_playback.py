"""An hour of sound in the Assets pane during a batch, with a software renderer and SDL's disk driver."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
from harness import TICKWORK, assets, peer, row
from suite_window import Desk, desk
from window import Window, spans

RATE = 48000
KINDS = ["wav", "ogg", "mp3"]


def make_hour(file: Path) -> None:
    """Repeats a minute of noise, which is never silent, without encoding it again."""
    ffmpeg = [peer("ffmpeg", "ffmpeg"), "-v", "error"]
    minute = file.parent.parent / f"minute{file.suffix}"
    noise = f"anoisesrc=d=60:r={RATE}:c=pink:a=0.3:seed=1"
    subprocess.run([*ffmpeg, "-f", "lavfi", "-i", noise, "-ac", "2", minute], check=True)
    subprocess.run([*ffmpeg, "-stream_loop", "59", "-i", minute, "-c", "copy", file], check=True)


def start_batch(window: Window, images: Path, output: Path) -> None:
    window.until_shown("1 item")
    window.menu("Tools", "Images", "Convert images…")
    window.fill("Form/input", images)
    window.fill("Form/output", output)
    window.fill("Form/scale", 2)
    window.click("Form/Run")
    window.until_shown("Jobs/Convert images/Running")


def sounding(recording: Path) -> np.ndarray:
    """Whether each frame so far is other than silent."""
    data = recording.read_bytes() if recording.exists() else b""
    return np.frombuffer(data, "<u8", len(data) // 8).astype(bool)


def listen(at: Desk, file: Path) -> None:
    trace, recording = at.folder / "trace.json", at.folder / f"{file.name}.raw"
    disk = {"SDL_AUDIO_DRIVER": "disk", "SDL_AUDIO_DISK_OUTPUT_FILE": str(recording)}
    with at.open(TICKWORK, file.parent, "--trace", trace, listing=True, **disk) as window:
        start_batch(window, at.folder / "images", at.folder / f"{file.name}.out")
        window.hover(f"Assets/{file.name}")
        window.xdotool("mousedown", 1)
        selected = time.time()
        window.xdotool("mouseup", 1)
        window.until(lambda: window.find("Preview/Play"))
        shown = time.time()
        window.hover("Preview/Play")
        window.xdotool("mousedown", 1)
        clicked = window.release_button()
        window.until(lambda: sounding(recording).any())
        heard = time.time()
        assert window.paths("Measuring"), "it was measured too soon"
        window.click("Preview/Sound")
        window.until_shown(" LUFS")
        measured = time.time()
        assert window.find("Jobs/Convert images/Cancel"), "the batch ended too soon"
        played = np.trim_zeros(sounding(recording))
        window.process.terminate()
        window.wait()

    name = f"An hour of stereo {file.suffix[1:].upper()}, during a batch"
    row(f"{name}: from the click to its preview", f"{(shown - selected) * 1000:.0f} ms")
    row("From Play to its first sample", f"{(heard - clicked) * 1000:.0f} ms")
    row("Until all of it is measured", f"{measured - selected:.0f} s")
    gaps = np.count_nonzero(np.convolve(played, np.ones(4), "valid") == 0)
    row(f"Frames of silence in {len(played) / RATE:.0f} s of playing, with a seek", str(gaps), "0")
    began = min(start for start, _ in spans(trace, f"Preview {file.name}"))
    lengths = [length for start, length in spans(trace, "frame") if start >= began]
    row(f"The longest of {len(lengths)} frames meanwhile", f"{max(lengths):.1f} ms", "50 ms")


def main() -> None:
    with desk() as at:
        shutil.copytree(assets() / "textures", at.folder / "images/0")
        for copy in range(1, 100):
            shutil.copytree(at.folder / "images/0", at.folder / f"images/{copy}", copy_function=os.link)
        for kind in KINDS:
            (at.folder / kind).mkdir()
            make_hour(at.folder / kind / f"hour.{kind}")
            listen(at, at.folder / kind / f"hour.{kind}")
            shutil.rmtree(at.folder / kind)
