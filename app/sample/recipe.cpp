#include <tickwork/tool/recipe.hpp>

#include "parts.hpp"

namespace tw::sample {
namespace {

constexpr std::string_view steps = R"(# How this project's assets are built.
# Run it with `tickwork build`, or in the editor with Tools > Build all. A second run does only what has changed.
#
# Paths are relative to this file. A step takes its tool's options under the names of their flags, which
# `tickwork TOOL --help` lists. Steps run side by side, except that one which reads another's output waits for it.
format = 1

# Each profile builds into a folder of its own. `tickwork build --profile web` picks one; the first is the default.
profiles = ["pc", "mobile", "web"]

# Mips and GPU compression. Each texture's name and pixels decide how it is filtered and which codec it gets.
[[step]]
name = "Cook materials"
tool = "cook-textures"
input = "textures"
output = "build/{profile}/textures"
include = ["*_color.png", "*_normal.png"]
wrap = true

# A PC gets BC7 and BC5 in DDS files. Phones want ASTC, in KTX2...
[[step.override]]
profile = "mobile"
codec = "astc"
max-size = 512

# ...and a browser may have either kind of GPU, so it gets UASTC and converts that as it loads.
[[step.override]]
profile = "web"
codec = "uastc"

# Three grey maps become the channels of one texture...
[[step]]
name = "Pack masks"
tool = "pack-channels"
input = "textures"
output = "build/masks"
red = "_ao"
green = "_roughness"
blue = "_metallic"

# ...which this step cooks once they are there.
[[step]]
name = "Cook masks"
tool = "cook-textures"
input = "build/masks"
output = "build/{profile}/textures"
role = "data"
wrap = true

[[step.override]]
profile = "mobile"
codec = "astc"
max-size = 512

[[step.override]]
profile = "web"
codec = "uastc"

# With the shader's cutoff given, the leaf doesn't thin out in its small mips.
[[step]]
name = "Cook foliage"
tool = "cook-textures"
input = "foliage"
output = "build/{profile}/foliage"
alpha-cutoff = 0.5

[[step.override]]
profile = "mobile"
codec = "astc"
max-size = 512

[[step.override]]
profile = "web"
codec = "uastc"

[[step]]
name = "Swatches for the web"
tool = "convert-images"
input = "textures"
output = "build/swatches"
include = ["*_color.png"]
format = "webp"
quality = 85
max-size = 256

# One page, and a JSON file that says where each sprite is.
[[step]]
name = "Pack sprites"
tool = "pack-atlas"
input = "sprites"
output = "build/{profile}/atlas"
padding = 2
extrude = 1

# The barrel, its material and its texture become one GLB.
[[step]]
name = "Optimize models"
tool = "optimize-models"
input = "models"
output = "build/{profile}/models"

[[step.override]]
profile = "mobile"
max-texture-size = 512

# The smallest download for its meshes, and textures that stay compressed on the GPU.
[[step.override]]
profile = "web"
compress = true
textures = "ktx2"

[[step]]
name = "Level sounds"
tool = "convert-audio"
input = "sounds"
output = "build/{profile}/sounds"
loudness = -18

# Any program can be a tool. It runs once for each file, with {in} and {out} filled in.
[[step]]
name = "Copy levels"
tool = "run-command"
input = "levels"
output = "build/{profile}/levels"
include = ["*.csv"]
ext = ".csv"
command = ["cp", "{in}", "{out}"]

# Writes nothing. It fails the build if a file doesn't decode or a model's texture is missing.
# Here it only warns, of two metallic maps that are the same.
[[step]]
name = "Audit the sources"
tool = "audit"
input = "."
exclude = ["build/**"]
)";

constexpr std::string_view level = R"(bricks,bricks,bricks,bricks,bricks
bricks,cobbles,cobbles,tiles,bricks
bricks,planks,cobbles,tiles,bricks
bricks,bricks,panels,bricks,bricks
)";

constexpr std::string_view outline =
    R"py("""This project's own script. Change it and save, and Tools > Sprites > Add an outline follows."""

from typing import Annotated

from PIL import Image, ImageFilter, ImageOps

import tickwork as tw


@tw.tool("Sprites/Add an outline", takes=[".png"], makes=".png", preview=True)
def outline(item: tw.Item, width: Annotated[int, tw.Range(1, 16)] = 2, color: str = "black") -> None:
    """Draws a line around what is visible in each sprite."""
    sprite = ImageOps.expand(Image.open(item.input).convert("RGBA"), width)
    line = Image.new("RGBA", sprite.size, color)
    line.putalpha(sprite.getchannel("A").filter(ImageFilter.MaxFilter(2 * width + 1)))
    Image.alpha_composite(line, sprite).save(item.output)
)py";

}  // namespace

Part script() {
    return {{"editor-scripts/outline.py"}, [](std::vector<MemorySink>& sinks, Work&) { sinks[0].write(outline); }};
}

Part recipe() {
    return {{"levels/cellar.csv", std::string(recipe_name)}, [](std::vector<MemorySink>& sinks, Work&) {
                sinks[0].write(level);
                sinks[1].write(steps);
            }};
}

}  // namespace tw::sample
