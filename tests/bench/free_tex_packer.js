// node free_tex_packer.js NODE_MODULES IN OUT packs the PNG files under IN as suite_atlas.py has Tickwork pack them.
const fs = require("fs");
const path = require("path");

const [modules, input, output] = process.argv.slice(2);
const { packAsync } = require(path.join(modules, "free-tex-packer-core"));

function sprites(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return sprites(file);
    return file.endsWith(".png") ? [{ path: path.relative(input, file), contents: fs.readFileSync(file) }] : [];
  });
}

const options = { textureName: "atlas", width: 2048, height: 2048, padding: 1, extrude: 1, allowRotation: false };
packAsync(sprites(input), options).then((files) => {
  for (const file of files) fs.writeFileSync(path.join(output, file.name), file.buffer);
});
