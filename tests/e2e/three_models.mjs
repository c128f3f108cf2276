// Reads compressed models with three.js and its copy of meshoptimizer's decoder. Run it in the folder of node_modules.
//
//   decode IN OUT ...     writes each GLB with its compressed views decoded
//   poses BEFORE AFTER ...  prints how far any vertex strays in any pose, as a share of the model's longest side.
//                           The attribute _ID says which vertex is which.
import fs from "node:fs";
import { pathToFileURL } from "node:url";

const load = (file) => import(pathToFileURL(`node_modules/three/${file}`));
const three = await load("build/three.module.js");
const { GLTFLoader } = await load("examples/jsm/loaders/GLTFLoader.js");
const { MeshoptDecoder } = await load("examples/jsm/libs/meshopt_decoder.module.js");
await MeshoptDecoder.ready;

const NAME = "EXT_meshopt_compression";
const padded = (bytes, filler) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, filler)]);

function decode(input, output) {
    const file = fs.readFileSync(input);
    const size = file.readUInt32LE(12);
    const json = JSON.parse(file.subarray(20, 20 + size));
    const stored = (range) => file.subarray(28 + size + (range.byteOffset ?? 0)).subarray(0, range.byteLength);
    let offset = 0;
    const parts = (json.bufferViews ?? []).map((view) => {
        const stream = view.extensions?.[NAME];
        const bytes = stream ? new Uint8Array(view.byteLength) : stored(view);
        if (stream) {
            MeshoptDecoder.decodeGltfBuffer(bytes, stream.count, stream.byteStride, stored(stream), stream.mode, stream.filter);
            delete view.extensions;
        }
        Object.assign(view, { buffer: 0, byteOffset: offset });
        offset += (bytes.length + 3) & ~3;
        return padded(bytes, 0);
    });
    if (offset > 0) json.buffers = [{ byteLength: offset }];
    for (const key of ["extensionsUsed", "extensionsRequired"]) {
        json[key] = json[key]?.filter((name) => name != NAME);
        if (!json[key]?.length) delete json[key];
    }
    const text = padded(Buffer.from(JSON.stringify(json)), " ");
    const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
    const chunks = [words(text.length, 0x4e4f534a), text, ...(offset > 0 ? [words(offset, 0x004e4942), ...parts] : [])];
    const body = Buffer.concat(chunks);
    fs.writeFileSync(output, Buffer.concat([words(0x46546c67, 2, 12 + body.length), body]));
}

async function open(file) {
    const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
    loader.register(() => ({ name: "no textures", loadTexture: async () => null }));
    const model = await loader.parseAsync(new Uint8Array(fs.readFileSync(file)).buffer, "");
    model.mixer = new three.AnimationMixer(model.scene);
    model.meshes = [];
    model.scene.traverse((object) => object.isMesh && model.meshes.push(object));
    return model;
}

/** For each mesh, the place of each vertex by its _ID. Of a large mesh it takes about `most`. */
function pose(model, clip, time, most) {
    model.mixer.stopAllAction();
    if (clip !== undefined) {
        const action = model.mixer.clipAction(model.animations[clip]).setLoop(three.LoopOnce);
        action.clampWhenFinished = true;
        action.play();
        model.mixer.setTime(time);
    }
    model.scene.updateMatrixWorld(true);
    return model.meshes.map((mesh) => {
        const ids = mesh.geometry.attributes._id;
        const every = Math.ceil(ids.count / most);
        const places = new Map();
        for (let vertex = 0; vertex < ids.count; ++vertex) {
            if (ids.getX(vertex) % every != 0) continue;
            places.set(ids.getX(vertex), mesh.getVertexPosition(vertex, new three.Vector3()).applyMatrix4(mesh.matrixWorld));
        }
        return places;
    });
}

async function poses(first, second) {
    const [before, after] = [await open(first), await open(second)];
    const spans = (model) => JSON.stringify(model.animations.map((clip) => [clip.name, clip.duration]));
    if (spans(before) != spans(after)) throw new Error(`${second} has other animations: ${spans(after)}`);
    const points = pose(before, undefined, 0, 1e9).flatMap((places) => [...places.values()]);
    const side = Math.max(...new three.Box3().setFromPoints(points).getSize(new three.Vector3()));
    const moments = before.animations.flatMap((clip, index) =>
        Array.from({ length: 24 }, (_, step) => [index, (clip.duration * step) / 23, 200]));
    let worst = 0;
    for (const moment of [[undefined, 0, 1e9], ...moments]) {
        const expected = pose(before, ...moment);
        pose(after, ...moment).forEach((places, mesh) => {
            for (const [id, place] of places) worst = Math.max(worst, place.distanceTo(expected[mesh].get(id)));
        });
    }
    return worst > 0 ? worst / side : worst;
}

const [command, ...files] = process.argv.slice(2);
const results = [];
for (let at = 0; at < files.length; at += 2) results.push(await { decode, poses }[command](files[at], files[at + 1]));
console.log(JSON.stringify(results));
