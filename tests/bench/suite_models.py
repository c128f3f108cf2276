"""optimize-models beside gltfpack and glTF-Transform: speed, and cache misses for each triangle."""

import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness import TICKWORK, Command, assets, best, npm_peers, peer, row, scratch, seconds_to_cancel, timed

Commands = dict[str, Callable[[Path], Command]]


def commands_for(source: Path, folder: Path) -> Commands:
    """Commands that write each glTF and GLB under `source` as GLB, as many at a time as there are cores."""
    models = sorted(file for file in source.rglob("*") if file.suffix in (".gltf", ".glb"))
    modules = npm_peers("@gltf-transform/cli")
    script = Path(__file__).with_name("optimize_with_gltf_transform.cjs")

    def for_each(output: Path, line: str, *program: str | Path) -> Command:
        lines = [line.format(f'"{model}"', f'"{output}/{index}.glb"') for index, model in enumerate(models)]
        (folder / "lines").write_text("\n".join(lines))
        return ["xargs", "-a", folder / "lines", "-L1", f"-P{os.process_cpu_count()}", *program]

    only_gltf = ["--include", "*.gltf", "--include", "*.glb"]
    node = ["env", f"NODE_PATH={modules}", peer("node", "nodejs")]
    return {
        "tickwork": lambda output: [TICKWORK, "optimize-models", source, output, *only_gltf],
        "gltfpack": lambda output: for_each(output, "-i {} -o {} -noq -kn -km -ke", peer("gltfpack", "gltfpack")),
        "glTF-Transform": lambda output: for_each(output, "{} {}", modules / ".bin/gltf-transform", "reorder"),
        "glTF-Transform's library, in one process": lambda output: [*node, script, output, *models],
    }


def miss_ratio(command: Callable[[Path], Command]) -> float:
    """Of a command's outputs, as our report gives it for the files that it reads."""
    with scratch() as output, scratch() as again:
        timed(command(output))
        timed([TICKWORK, "optimize-models", output, again, "--report", again / "report.json"])
        items = json.loads((again / "report.json").read_text())["items"]
    return float(sum(item["cache_misses_before"] for item in items) / sum(item["triangles_before"] for item in items))


def compare(name: str, source: Path, rounds: int) -> None:
    aims = {"gltfpack": "0.67×, no more misses", "glTF-Transform": "10×, no more misses"}
    with scratch() as folder:
        commands = commands_for(source, folder)
        timings = best(commands, rounds)
        ratios = {program: miss_ratio(command) for program, command in commands.items()}
    ours = timings.pop("tickwork")
    row(name, f"{ours.seconds:.3f} s, {ours.peak_bytes / 1e6:.0f} MB, {ratios['tickwork']:.4f} misses a triangle")
    for program, timing in timings.items():
        result = f"{timing.seconds / ours.seconds:.1f}× as fast; it has {ratios[program]:.4f} misses"
        row(f"… beside {program} ({timing.seconds:.3f} s)", result, aims.get(program, ""))


def make_terrain(file: Path, side: int) -> None:
    """A height field whose triangles are in a random order."""
    random = np.random.default_rng(1)
    x, y = np.mgrid[: side + 1, : side + 1]
    positions = np.stack([x, y, random.random(x.shape)], axis=2).reshape(-1, 3).astype("<f4")
    cells = (x * (side + 1) + y)[:-1, :-1].ravel()
    corners = np.array([[0, side + 1, 1], [1, side + 1, side + 2]])
    indices = random.permutation((cells[:, None, None] + corners).reshape(-1, 3)).astype("<u4")
    bounds = {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(positions), **bounds},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": indices.size},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": positions.nbytes},
            {"buffer": 0, "byteOffset": positions.nbytes, "byteLength": indices.nbytes},
        ],
        "buffers": [{"uri": "terrain.bin", "byteLength": positions.nbytes + indices.nbytes}],
    }
    file.write_text(json.dumps(document))
    file.with_name("terrain.bin").write_bytes(positions.tobytes() + indices.tobytes())


def measure_cancel(name: str, source: Path, *options: str) -> None:
    with scratch() as output:
        command: Command = [TICKWORK, "optimize-models", source, output, "--force", *options]
        whole = timed(command).seconds
        cancels = seconds_to_cancel(command, (whole * tenth / 10 for tenth in range(1, 9)))
    row(f"… Ctrl-C while {name} it, worst of {len(cancels)} moments", f"{max(cancels) * 1000:.0f} ms", "100 ms")


def main() -> None:
    compare("The glTF and GLB models", assets() / "models", rounds=3)
    with scratch() as folder:
        make_terrain(folder / "terrain.gltf", 707)
        compare("One mesh of a million triangles", folder, rounds=1)
        measure_cancel("ordering", folder)
        measure_cancel("simplifying", folder, "--simplify", "0.25")
