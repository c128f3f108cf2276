"""Decodes ASTC with astcenc, and UASTC with Basis Universal's transcoder, which three.js ships.

As a program, it takes KTX2 files and saves what they decode to beside them, as FILE.TARGET.npy.
"""

import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
from peers import npm_packages, program, unpacked
from PIL import Image

TARGETS = {"etc1": 0, "etc2": 1, "bc1": 2, "bc3": 3, "bc7": 7, "astc": 10, "rgba": 13}

TRANSCODE = """
const fs = require("fs"), folder = "node_modules/three/examples/jsm/libs/basis/";
const source = fs.readFileSync(folder + "basis_transcoder.js", "utf8");
const start = new Function("require", "__dirname", "__filename", source + "; return BASIS;")(require, folder, "");
start({wasmBinary: fs.readFileSync(folder + "basis_transcoder.wasm")}).then((basis) => {
    basis.initializeBasis();
    const [path, ...targets] = process.argv.slice(1);
    const file = new basis.KTX2File(new Uint8Array(fs.readFileSync(path)));
    if (!file.isValid() || !file.startTranscoding()) throw new Error("the transcoder refuses " + path);
    for (const target of targets.map(Number)) {
        const blocks = new Uint8Array(file.getImageTranscodedSizeInBytes(0, 0, 0, target));
        if (!file.transcodeImage(blocks, 0, 0, 0, target, 0, -1, -1)) throw new Error("no result for " + target);
        fs.writeFileSync(`${path}.${target}`, blocks);
    }
});
"""

ETC1_TABLES = np.array([[2, 8], [5, 17], [9, 29], [13, 42], [18, 60], [24, 80], [33, 106], [47, 183]])
ALPHA_DIGITS = "258e 269c 147c 135c 257b 268a 367a 247a 1579 1479 1379 1469 2369 0129 3578 2468"
ALPHA_TABLES = np.array([[int(digit, 16) for digit in table] for table in ALPHA_DIGITS.split()])


def size_of(file):
    return struct.unpack_from("<2I", file.read_bytes(), 20)


def top_level(file):
    """The blocks of a KTX2 file that is compressed with Zstandard."""
    data = file.read_bytes()
    offset, length = struct.unpack_from("<2Q", data, 80)
    return unpacked(data[offset : offset + length])


def astcenc_decode(blocks, size, folder, srgb=True):
    header = struct.pack("<I3B", 0x5CA1AB13, 4, 4, 1) + b"".join(side.to_bytes(3, "little") for side in (*size, 1))
    (folder / "blocks.astc").write_bytes(header + blocks)
    command = [program("astcenc"), "-ds" if srgb else "-dl", folder / "blocks.astc", folder / "blocks.tga"]
    subprocess.run(command, capture_output=True, check=True)
    return np.asarray(Image.open(folder / "blocks.tga").convert("RGBA"))


def etc_decode(blocks, size, has_alpha):
    """ETC1's modes, which are all that the transcoder writes, and ETC2's alpha. Pixels are stored column by column."""
    data = np.frombuffer(blocks, np.uint8).reshape(-1, 16 if has_alpha else 8).astype(np.int32)
    color, pixel = data[:, -8:], np.arange(16)
    rgb, flags = color[:, None, :3], color[:, 3:4]
    second = np.where(flags & 1, pixel % 4 // 2, pixel // 8)
    five = (rgb >> 3) + second[..., None] * ((rgb & 7 ^ 4) - 4)
    base = np.where(flags[..., None] & 2, five * 33 >> 2, (rgb >> 4 - 4 * second[..., None] & 15) * 17)
    negative, large = ((color[:, [at]] << 8 | color[:, [at + 1]]) >> pixel & 1 for at in (4, 6))
    amount = ETC1_TABLES[flags >> 5 - 3 * second & 7, large] * (1 - 2 * negative)
    alpha = np.full_like(amount, 255)
    if has_alpha:
        codes = np.unpackbits(data[:, 2:8].astype(np.uint8), axis=1).reshape(-1, 16, 3) @ [4, 2, 1]
        steps = ALPHA_TABLES[data[:, [1]] & 15, codes & 3]
        alpha = data[:, [0]] + (data[:, [1]] >> 4) * np.where(codes & 4, steps, -1 - steps)
    pixels = np.dstack([base + amount[..., None], alpha]).clip(0, 255).astype(np.uint8)
    width, height = size
    across = (width + 3) // 4
    return pixels.reshape(-1, across, 4, 4, 4).transpose(0, 3, 1, 2, 4).reshape(-1, 4 * across, 4)[:height, :width]


def transcode(file, targets=tuple(TARGETS)):
    """The top level of a KTX2 file as RGBA pixels, by the format that they went through. Writes beside the file."""
    size = size_of(file)
    command = [program("node"), "-e", TRANSCODE, file, *(str(TARGETS[target]) for target in targets)]
    subprocess.run(command, cwd=npm_packages(), check=True)

    def decode(target):
        blocks = file.with_name(f"{file.name}.{TARGETS[target]}").read_bytes()
        if target == "astc":
            return astcenc_decode(blocks, size, file.parent)
        if target.startswith("etc"):
            return etc_decode(blocks, size, has_alpha=target == "etc2")
        decoder = ("bcn", int(target[2])) if target.startswith("bc") else ()
        return np.asarray(Image.frombytes("RGBA", size, blocks, *decoder))

    return {target: decode(target) for target in targets}


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        if path.read_bytes()[12] == 0:  # UASTC has no Vulkan format.
            results = transcode(path)
        else:
            results = {"astc": astcenc_decode(top_level(path), size_of(path), path.parent, srgb=False)}
        for name, pixels in results.items():
            np.save(f"{path}.{name}.npy", pixels)
