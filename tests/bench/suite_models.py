"""optimize-models beside gltfpack and glTF-Transform: speed, cache misses for each triangle, and compressed size."""

import json
import os
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from harness import TICKWORK, Command, assets, best, npm_peers, peer, row, scratch, seconds_to_cancel, timed

Commands = dict[str, Callable[[Path], Command]]
COMPRESS = "-cc -kn -km -ke"


def commands_for(source: Path, folder: Path, compress: bool = False) -> Commands:
    """Commands that write each glTF and GLB under `source` as GLB, as many at a time as there are cores."""
    models = sorted(file for file in source.rglob("*") if file.suffix in (".gltf", ".glb"))
    script = Path(__file__).with_name("optimize_with_gltf_transform.cjs")

    def for_each(output: Path, line: str, *program: str | Path) -> Command:
        lines = [line.format(f'"{model}"', f'"{output}/{index}.glb"') for index, model in enumerate(models)]
        (folder / "lines").write_text("\n".join(lines))
        return ["xargs", "-a", folder / "lines", "-L1", f"-P{os.process_cpu_count()}", *program]

    only_gltf = ["--include", "*.gltf", "--include", "*.glb"]
    if compress:
        gltfpack = peer("gltfpack", "gltfpack")
        return {
            "tickwork": lambda output: [TICKWORK, "optimize-models", source, output, "--compress", *only_gltf],
            "gltfpack": lambda output: for_each(output, f"-i {{}} -o {{}} {COMPRESS}", gltfpack),
        }
    modules = npm_peers("@gltf-transform/cli")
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


def keep_only(document: dict[str, Any], kind: str, places: list[tuple[dict[str, Any], str]]) -> None:
    """Keeps the objects of a kind that these members name, and renumbers them."""
    new_indices: dict[int, int] = {}
    for owner, key in places:
        owner[key] = new_indices.setdefault(owner[key], len(new_indices))
    if new_indices:
        document[kind] = [document[kind][index] for index in new_indices]


def without_what_gltfpack_drops(model: Path, packed: Path, output: Path) -> None:
    """Copies a GLB without the attributes that gltfpack left out of `packed`, since no material reads them."""

    def read(file: Path) -> tuple[dict[str, Any], bytes]:
        content = file.read_bytes()
        end = 20 + int.from_bytes(content[12:16], "little")
        return json.loads(content[20:end]), content[end:]

    def attributes(document: dict[str, Any]) -> list[dict[str, int]]:
        return [primitive["attributes"] for mesh in document.get("meshes", []) for primitive in mesh["primitives"]]

    document, data = read(model)
    kept = {name for names in attributes(read(packed)[0]) for name in names}
    for names in attributes(document):
        for name in names.keys() - kept:
            del names[name]
    # Data that nothing names would be kept.
    owners = attributes(document)
    for mesh in document.get("meshes", []):
        owners += [target for primitive in mesh["primitives"] for target in primitive.get("targets", [])]
    places: list[tuple[dict[str, Any], str]] = [(owner, name) for owner in owners for name in owner]
    others = [primitive for mesh in document.get("meshes", []) for primitive in mesh["primitives"]]
    others += [sampler for animation in document.get("animations", []) for sampler in animation["samplers"]]
    keys = ("indices", "input", "output", "inverseBindMatrices")
    places += [(owner, key) for owner in others + document.get("skins", []) for key in keys if key in owner]
    keep_only(document, "accessors", places)
    parts: list[dict[str, Any]] = document.get("accessors", []) + document.get("images", [])
    parts += [owner["sparse"][key] for owner in parts if "sparse" in owner for key in ("indices", "values")]
    keep_only(document, "bufferViews", [(owner, "bufferView") for owner in parts if "bufferView" in owner])
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    output.write_bytes(struct.pack("<4s3I4s", b"glTF", 2, 20 + len(text) + len(data), len(text), b"JSON") + text + data)


def compare_sizes(name: str, source: Path) -> None:
    """Both programs get the same GLB files, which we convert first."""
    with scratch() as folder:
        subprocess.run([TICKWORK, "optimize-models", source, folder / "all", "--allow-missing"], capture_output=True)
        names = [file.relative_to(folder / "all") for file in (folder / "all").rglob("*.glb")]
        for model in names:
            theirs, same = folder / "theirs" / model, folder / "same" / model
            for file in (theirs, same):
                file.parent.mkdir(parents=True, exist_ok=True)
            timed([peer("gltfpack", "gltfpack"), "-i", folder / "all" / model, "-o", theirs, *COMPRESS.split()])
            without_what_gltfpack_drops(folder / "all" / model, theirs, same)
        for inputs, label in {"all": name, "same": "… with only the attributes that gltfpack keeps"}.items():
            ours = folder / f"ours-{inputs}"
            timed([TICKWORK, "optimize-models", folder / inputs, ours, "--compress"])
            sizes = np.array([[(side / model).stat().st_size for side in (ours, folder / "theirs")] for model in names])
            ratios, (total, their_total) = sizes[:, 0] / sizes[:, 1], sizes.sum(axis=0)
            result = f"{total / 1e6:.3f} MB, {total / their_total:.3f}× gltfpack's; {sum(ratios > 1)} of {len(names)}"
            row(label, f"{result} are larger, at worst {ratios.max():.2f}× ({names[ratios.argmax()]})", "1×")


def compare_compressing(name: str, source: Path, rounds: int) -> None:
    with scratch() as folder:
        commands = commands_for(source, folder, compress=True)
        ours, theirs = best(commands, rounds).values()
    row(
        name,
        f"{ours.seconds:.3f} s, {ours.peak_bytes / 1e6:.0f} MB: {ours.seconds / theirs.seconds:.2f}× gltfpack's time",
    )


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
    compare_compressing("… compressed", assets() / "models", rounds=3)
    compare_sizes("The models, compressed", assets() / "models")
    compare_sizes("The FBX test scenes, compressed", assets() / "fbx")
    with scratch() as folder:
        make_terrain(folder / "terrain.gltf", 707)
        compare("One mesh of a million triangles", folder, rounds=1)
        compare_compressing("… compressed", folder, rounds=1)
        measure_cancel("ordering", folder)
        measure_cancel("compressing", folder, "--compress")
        measure_cancel("simplifying", folder, "--simplify", "0.25")
