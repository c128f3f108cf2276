"""Skies: halving one beside oiiotool, and a very large one's memory and time to cancel."""

from pathlib import Path

from harness import TICKWORK, Command, assets, best, peer, row, scratch, seconds_to_cancel, timed


def halve(sky: Path, output: Path) -> Command:
    return [TICKWORK, "convert-images", sky, output, "--format", "exr", "--scale", "0.5", "--force"]


def compare(sky: Path) -> None:
    theirs: Command = [peer("oiiotool", "openimageio-tools"), sky, "--resize", "50%", "-d", "half"]
    runs = best(
        {
            "ours": lambda output: halve(sky, output),
            "theirs": lambda output: [*theirs, "--compression", "zip", "-o", output / "half.exr"],
        },
        rounds=2,
    )
    seconds = runs["ours"].seconds
    row(f"Halve {sky.name} to OpenEXR", f"{seconds:.2f} s: {runs['theirs'].seconds / seconds:.1f}× oiiotool")


def measure_largest(title: str, command: Command) -> None:
    whole = timed(command)
    cancels = seconds_to_cancel(command, [whole.seconds * fifth / 5 for fifth in range(1, 5)])
    peak = whole.peak_bytes / (16384 * 8192 * 16)
    row(f"{title} 16384×8192", f"{whole.seconds:.1f} s, peak {peak:.2f}× its size as RGBA floats", "2.5×")
    row(f"… Ctrl-C to exit, worst of {len(cancels)} moments", f"{max(cancels) * 1000:.0f} ms", "100 ms")


def main() -> None:
    real = assets() / "hdr/kiara_1_dawn_1k.hdr"
    with scratch() as folder:
        for scale in 4, 16:
            timed([TICKWORK, "convert-images", real, folder / str(scale), "--format", "exr", "--scale", str(scale)])
        large, largest = (folder / str(scale) / f"{real.stem}.exr" for scale in (4, 16))
        timed([peer("oiiotool", "openimageio-tools"), large, "-o", folder / "4k.hdr"])
        compare(large.rename(folder / "4k.exr"))
        compare(folder / "4k.hdr")
        measure_largest("Halve", halve(largest, folder / "out"))
        cook: Command = [TICKWORK, "cook-textures", largest, folder / "cooked", "--force"]
        measure_largest("Cook", cook)
        measure_largest("Make a KTX2 cube of", [*cook, "--cube", "--container", "ktx2"])
