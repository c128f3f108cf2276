"""Block compression beside nvcompress: each codec alone, whole jobs, and one very large texture."""

import csv
import json
import re
import resource
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
from harness import BIN, TICKWORK, Command, assets, best, peer, row, scratch, seconds_to_cancel, timed
from PIL import Image

CHANNELS = {"opaque": 3, "alpha": 4, "normal": 2}
CLASSIC_CODECS = {"opaque": "bc1", "alpha": "bc3", "normal": "bc5"}
# The codec, the group of textures, and the aims: PSNR, and speed over that of nvcompress's BC1.
AIMS = [
    ("bc1", "opaque", 38.8, 8),
    ("bc3", "alpha", 38.2, 8),
    ("bc5", "normal", 47.5, 11),
    ("bc7", "opaque", 48.0, 3.5),
    ("bc7", "alpha", 43.4, 3.5),
]


@dataclass(frozen=True)
class Result:
    psnr: float
    rate: float
    inner_rate: float = 0


def nvcompress(codec: str) -> list[str]:
    alpha = ["-alpha"] if codec == "bc3" else []
    return [peer("nvcompress", "libnvtt-bin"), "-nocuda", "-fast", *alpha, f"-{codec}"]


def grouped_textures() -> dict[str, list[Path]]:
    groups: dict[str, list[Path]] = {group: [] for group in CHANNELS}
    with (assets() / "textures.tsv").open() as table:
        for texture in csv.DictReader(table, delimiter="\t"):
            groups[texture["group"]].append(assets() / "textures" / texture["file"])
    return groups


def other_images() -> dict[str, list[Path]]:
    """Images that played no part in choosing the encoders' constants."""
    palettes = sorted((assets() / "models/props/gltf").glob("*.png"))
    sprites = sorted((assets() / "sprites").rglob("*.png"), key=lambda path: path.stat().st_size)[-20:]
    return {"opaque": [assets() / "orientation/Portrait_1.jpg", *palettes], "alpha": sprites}


def crop_to_blocks(files: list[Path], group: str, folder: Path) -> list[Path]:
    folder.mkdir()
    for number, file in enumerate(files):
        image = Image.open(file).convert("RGBA").convert("RGBA" if group == "alpha" else "RGB")
        image.crop((0, 0, image.width // 4 * 4, image.height // 4 * 4)).save(folder / f"{number}.tga")
    return sorted(folder.iterdir())


def mean_psnr(files: list[Path], outputs: Path, group: str) -> float:
    """As Pillow decodes them, with each image capped at 60 dB."""

    def values(path: Path) -> np.ndarray:
        return np.array(Image.open(path).convert("RGBA"), np.float32)[..., : CHANNELS[group]]

    errors = (float(np.mean((values(file) - values(outputs / f"{file.stem}.dds")) ** 2)) for file in files)
    return mean(min(60.0, 10 * float(np.log10(255**2 / max(error, 1e-9)))) for error in errors)


def ours_alone(files: list[Path], codec: str, group: str) -> Result:
    with scratch() as out:
        timed([TICKWORK, "cook-textures", files[0].parent, out, "--codec", codec, "--role", "data", "--no-mips"])
        rate = subprocess.check_output([BIN / "blocks_bench", codec.upper(), *files])
        return Result(mean_psnr(files, out, group), float(rate))


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peer_alone(files: list[Path], group: str) -> Result:
    """The rate is by CPU time, and the inner rate by nvcompress's own, without its start and reading the file."""

    def seconds(file: Path, out: Path) -> tuple[float, float]:
        command: Command = [*nvcompress(CLASSIC_CODECS[group]), "-nomips", file, out / f"{file.stem}.dds"]
        start = children_cpu_seconds()
        output = subprocess.check_output(command, text=True)
        return children_cpu_seconds() - start, float(re.findall(r"time taken: ([\d.]+)", output)[0])

    with scratch() as out:
        whole, inner = np.sum([min(seconds(file, out) for _ in range(3)) for file in files], axis=0)
        millions = sum(Image.open(file).width * Image.open(file).height for file in files) / 1e6
        return Result(mean_psnr(files, out, group), millions / whole, millions / inner)


def codecs_alone(title: str, groups: dict[str, list[Path]], with_aims: bool) -> None:
    with scratch() as folder:
        files = {group: crop_to_blocks(sources, group, folder / group) for group, sources in groups.items()}
        peers = {group: peer_alone(files[group], group) for group in files}
        for group, result in peers.items():
            work = f"{title}, {group}: nvcompress {CLASSIC_CODECS[group].upper()}"
            row(work, f"{result.psnr:.2f} dB, {result.rate:.0f} Mpx/s ({result.inner_rate:.0f} by its own clock)")
        for codec, group, least, ratio in AIMS:
            if group not in files:
                continue
            ours = ours_alone(files[group], codec, group)
            whole, inner = ours.rate / peers["opaque"].rate, ours.rate / peers["opaque"].inner_rate
            speed = f"{ours.rate:.0f} Mpx/s, {whole:.1f}× nvcompress's BC1 ({inner:.1f}× by its own clock)"
            aim = f"{least} dB, {ratio}×" if with_aims else ""
            row(f"{title}, {group}: {codec.upper()}", f"{ours.psnr:.2f} dB, {speed}", aim)


def high_dynamic_range() -> None:
    """The two skies and the lightmap served to choose the encoder's constants, and the other images did not."""
    others = ["CircuitBoardLightmap.hdr", "Garden.exr", "BrightRingsNanInf.exr", "t07.exr"]
    skies = sorted((assets() / "hdr").glob("*_1k.hdr"))
    for file in skies + [assets() / "hdr" / name for name in others]:
        with scratch() as out:
            options: Command = ["--codec", "bc6h", "--no-mips", "--measure", "--report", out / "report.json"]
            timed([TICKWORK, "cook-textures", file, out / "cooked", *options])
            error = json.loads((out / "report.json").read_text())["items"][0]["log_error"]
        rate = float(subprocess.check_output([BIN / "blocks_bench", "BC6H", file]))
        row(f"{file.name}: BC6H", f"{error:.4f} stops, {rate:.0f} Mpx/s", "0.02, 40 Mpx/s" if file in skies else "")


def whole_job(groups: dict[str, list[Path]]) -> None:
    def ours(out: Path) -> Command:
        steps = (
            f'[[step]]\ntool = "cook-textures"\ninput = "{assets() / "textures"}"\noutput = "{group}"\n'
            f'codec = "{CLASSIC_CODECS[group]}"\ninclude = {[file.name for file in files]}\n'
            for group, files in groups.items()
        )
        (out / "tickwork.toml").write_text("format = 1\n" + "".join(steps))
        return [TICKWORK, "build", out / "tickwork.toml", "--jobs", "2"]

    def theirs(out: Path) -> Command:
        calls = (
            shlex.join([*nvcompress(CLASSIC_CODECS[group]), str(file), str(out / f"{file.stem}.dds")])
            for group, files in groups.items()
            for file in files
        )
        (out / "calls").write_text("\n".join(calls))
        return ["xargs", "-P2", "-L1", "-a", out / "calls", "env"]

    timings = best({"ours": ours, "theirs": theirs})
    mine, other = timings["ours"].seconds, timings["theirs"].seconds
    row("Mips and BC1, BC3, BC5", f"{mine:.2f} s; nvcompress {other:.2f} s: {other / mine:.1f}×", "4×")


def large_texture() -> None:
    side, moments = 8192, 10
    with scratch() as folder:
        tile = np.array(Image.open(assets() / "textures/materials/wool_albedo.png").convert("RGBA"))
        tile[..., 3] = tile[::-1, :, 0]
        Image.fromarray(np.tile(tile, (side // len(tile),) * 2 + (1,))).save(folder / "large.tga")
        timed([TICKWORK, "convert-images", folder / "large.tga", folder / "in"])
        for codec in ("bc7", "rgba8"):
            command: Command = [TICKWORK, "cook-textures", folder / "in", folder / "out", "--force", "--measure"]
            command = [*command, "--alpha-cutoff", "0.5", "--codec", codec]
            whole = timed(command)
            cancels = seconds_to_cancel(command, (whole.seconds * (step + 0.5) / moments for step in range(moments)))
            work = f"8192² to {codec.upper()} in {whole.seconds:.1f} s"
            row(f"{work}: peak memory", f"{whole.peak_bytes / (4 * side**2):.2f}× its RGBA size", "2.5×")
            row(f"{work}: slowest of {len(cancels)} cancels", f"{max(cancels) * 1000:.0f} ms", "100 ms")


def main() -> None:
    codecs_alone("Textures", grouped_textures(), with_aims=True)
    codecs_alone("Other images", other_images(), with_aims=False)
    high_dynamic_range()
    whole_job(grouped_textures())
    large_texture()
