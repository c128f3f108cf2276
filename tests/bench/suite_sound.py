"""convert-audio: levelling to Vorbis beside ffmpeg, and the memory and time to cancel for an hour of sound."""

import os
import wave
from pathlib import Path

import numpy as np
from harness import TICKWORK, Command, assets, best, peer, row, scratch, seconds_to_cancel, timed

RATE = 44100


def level(source: Path, output: Path, *options: str) -> Command:
    return [TICKWORK, "convert-audio", source, output, "--loudness", "-16", *options]


def compare(name: str, source: Path, aim: str = "") -> None:
    peer("ffmpeg", "ffmpeg")
    sounds = sorted(file for file in source.rglob("*") if file.suffix in (".wav", ".ogg", ".flac"))
    script = Path(__file__).with_name("level_with_ffmpeg.sh")
    with scratch() as folder:

        def ffmpeg(output: Path) -> Command:
            (folder / "lines").write_text("".join(f'"{sound}" "{output}/{i}.ogg"\n' for i, sound in enumerate(sounds)))
            return ["xargs", "-a", folder / "lines", "-L1", f"-P{os.process_cpu_count()}", "sh", script]

        timings = best({"tickwork": lambda output: level(source, output), "ffmpeg": ffmpeg}, rounds=2)
    ours, theirs = timings["tickwork"].seconds, timings["ffmpeg"].seconds
    row(f"{name} to -16 LUFS Vorbis", f"{ours:.2f} s, {theirs / ours:.1f}× as fast as ffmpeg ({theirs:.2f} s)", aim)


def make_noise(file: Path, seconds: int) -> Path:
    second = np.random.default_rng(1).integers(-3000, 3000, 2 * RATE, dtype="<i2").tobytes()
    with wave.open(str(file), "wb") as out:
        out.setparams((2, 2, RATE, 0, "NONE", ""))
        for _ in range(seconds):
            out.writeframesraw(second)
    return file


def measure_an_hour() -> None:
    with scratch() as folder:
        second, hour = make_noise(folder / "second.wav", 1), make_noise(folder / "hour.wav", 3600)
        options = ["--trim-silence", "--rate", "22050", "--mono"]
        short, long = (timed(level(file, folder / file.stem, *options)) for file in (second, hour))
        memory = (
            f"{long.peak_bytes / 1e6:.1f} MB in {long.seconds:.0f} s; a second needs {short.peak_bytes / 1e6:.1f} MB"
        )
        row("An hour, trimmed, resampled and levelled", memory, "the same memory")
        runs: list[Command] = [
            level(hour, folder / "measuring"),
            [TICKWORK, "convert-audio", hour, folder / "encoding"],
        ]
        slowest = max(max(seconds_to_cancel(command, (0.1, 0.5, 0.9))) for command in runs)
        row("Cancel inside that hour, slowest of 6", f"{slowest * 1000:.0f} ms", "100 ms")


def main() -> None:
    compare("All the sounds", assets() / "audio", "5×")
    compare("Only the two pieces of music", assets() / "audio/music")
    measure_an_hour()
