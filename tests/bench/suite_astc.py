"""ASTC beside astcenc, and UASTC after Basis Universal's transcoder has turned it into each GPU format."""

import re
import subprocess
import sys
from pathlib import Path
from statistics import mean

import numpy as np
from harness import BIN, CHECKOUT, TICKWORK, assets, peer, row, scratch, timed
from PIL import Image
from suite_blocks import children_cpu_seconds, crop_to_blocks, grouped_textures

FIVE_TEXTURES = [
    "materials/wool_albedo.png",
    "materials/marble_albedo.png",
    "helmet/FlightHelmet_Materials_LeatherPartsMat_BaseColor.png",
    "ship/dutch_ship_medium_hull_diff_1k.jpg",
    "decals/scifi_4_normal.png",
]
TARGETS = {"astc": "ASTC", "bc7": "BC7", "etc2": "ETC2", "bc3": "BC3"}


def psnr(file: Path, decoded: np.ndarray) -> float:
    """Over the file's channels, and capped at 60 dB."""
    source = np.array(Image.open(file), np.float32)
    error = float(np.mean((source - decoded[..., : source.shape[2]]) ** 2))
    return min(60.0, 10 * float(np.log10(255**2 / max(error, 1e-9))))


def astcenc_alone(files: list[Path], out: Path) -> tuple[float, float, float]:
    """The mean PSNR, and the rate by its process's CPU time and by its own clock."""
    astcenc = peer("astcenc", "astcenc")

    def seconds(file: Path) -> tuple[float, float]:
        start = children_cpu_seconds()
        output = subprocess.check_output(
            [astcenc, "-cl", file, out / "a.astc", "4x4", "-fastest", "-j", "1"], text=True
        )
        return children_cpu_seconds() - start, float(re.findall(r"Coding time: +([\d.]+)", output)[0])

    times, psnrs = [], []
    for file in files:
        times.append(np.min([seconds(file) for _ in range(2)], axis=0))
        timed([astcenc, "-dl", out / "a.astc", out / "a.tga"])
        psnrs.append(psnr(file, np.array(Image.open(out / "a.tga").convert("RGBA"))))
    whole, inner = np.sum(times, axis=0)
    millions = sum(Image.open(file).width * Image.open(file).height for file in files) / 1e6
    return mean(psnrs), millions / whole, millions / inner


def ours_alone(files: list[Path], codec: str, out: Path) -> tuple[dict[str, float], float]:
    """The mean PSNR by the format that was decoded, and the rate."""
    timed([TICKWORK, "cook-textures", files[0].parent, out, "--codec", codec, "--role", "data", "--no-mips"])
    timed([sys.executable, "-B", CHECKOUT / "tests/e2e/gpu_blocks.py", *out.glob("*.ktx2")])
    psnrs = {
        target: mean(psnr(file, np.load(out / f"{file.stem}.ktx2.{target}.npy")) for file in files)
        for target in (TARGETS if codec == "uastc" else ["astc"])
    }
    return psnrs, float(subprocess.check_output([BIN / "blocks_bench", codec.upper(), *files]))


def compare(title: str, sources: list[Path], group: str, aims: tuple[str, str] = ("", "")) -> None:
    with scratch() as folder:
        files = crop_to_blocks(sources, group, folder / "in")
        peer_psnr, whole, inner = astcenc_alone(files, folder)
        row(f"{title}: astcenc -fastest", f"{peer_psnr:.2f} dB, {whole:.2f} Mpx/s ({inner:.2f} by its own clock)")
        psnrs, rate = ours_alone(files, "astc", folder / "astc")
        speed = f"{rate:.0f} Mpx/s, {rate / whole:.0f}× ({rate / inner:.0f}× by its own clock)"
        row(f"{title}: ASTC", f"{psnrs['astc']:.2f} dB, {speed}", aims[0])
        psnrs, rate = ours_alone(files, "uastc", folder / "uastc")
        results = ", ".join(f"{psnrs[target]:.2f} dB as {name}" for target, name in TARGETS.items())
        row(f"{title}: UASTC", f"{results}; {rate:.0f} Mpx/s", aims[1])


def main() -> None:
    five = [assets() / "textures" / name for name in FIVE_TEXTURES]
    compare("Five textures", five, "opaque", ("within 1 dB, 25×", "BC7 within 1.5 dB of ASTC; ETC 32 dB"))
    for group, files in grouped_textures().items():
        compare(f"Other textures, {group}", [file for file in files if file not in five], group)
    sprites = sorted((assets() / "sprites").rglob("*.png"), key=lambda path: path.stat().st_size)[-20:]
    compare("Sprites", sprites, "alpha")
