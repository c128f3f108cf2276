// Welds and reorders models in one process: node optimize_with_gltf_transform.cjs OUT MODEL...
const path = require("path");
const { NodeIO } = require("@gltf-transform/core");
const { ALL_EXTENSIONS } = require("@gltf-transform/extensions");
const { weld, reorder } = require("@gltf-transform/functions");

async function main(output, ...models) {
    const { MeshoptEncoder } = require("meshoptimizer");
    await MeshoptEncoder.ready;
    const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);
    for (const [index, model] of models.entries()) {
        const document = await io.read(model);
        await document.transform(weld(), reorder({ encoder: MeshoptEncoder, target: "performance" }));
        await io.write(path.join(output, `${index}.glb`), document);
    }
}

main(...process.argv.slice(2));
