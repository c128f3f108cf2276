import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { DDSLoader } from "three/addons/loaders/DDSLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

const renderer = new THREE.WebGLRenderer();
const ktx2Loaders = {};

// `gpu` is the one family of formats that the transcoder may use: astc, bptc, dxt, etc2 or none.
function ktx2Loader(gpu = "bptc") {
    ktx2Loaders[gpu] ??= Object.assign(new KTX2Loader().setWorkerLimit(1), {
        workerConfig: { [`${gpu}Supported`]: true },
    });
    return ktx2Loaders[gpu];
}

// `file` may be a list of a cube's six faces.
async function load({ file, gpu, srgb }) {
    const loaders = { dds: new DDSLoader(), hdr: new HDRLoader(), ktx2: ktx2Loader(gpu) };
    const loader = Array.isArray(file) ? new THREE.CubeTextureLoader() : loaders[file.split(".").pop()];
    const texture = await loader.loadAsync(file);
    if (srgb) texture.colorSpace = THREE.SRGBColorSpace;
    return texture;
}

function facts(texture) {
    const format = Object.keys(THREE).find((name) => name.endsWith("Format") && THREE[name] === texture.format);
    return { format, levels: texture.mipmaps?.length };
}

// Gives linear light. The target's first row is the bottom of the picture.
function render(scene, camera, width, height) {
    const target = new THREE.WebGLRenderTarget(width, height, { type: THREE.FloatType });
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const pixels = new Float32Array(width * height * 4);
    renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
    target.dispose();
    return { width, pixels, isBottomUp: true };
}

// Draws a texture over the whole picture, with glTF's coordinates. A smaller picture takes a smaller mip.
export async function texture({ width, height, ...options }) {
    const map = await load(options);
    const material = new THREE.MeshBasicMaterial({ map, transparent: true, blending: THREE.NoBlending });
    const square = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material);
    const uv = square.geometry.attributes.uv;
    for (let corner = 0; corner < uv.count; ++corner) uv.setY(corner, 1 - uv.getY(corner));
    return { ...render(square, new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1), width, height), ...facts(map) };
}

// Draws a cube or a panorama as the scene's background, looking along +X, -X, +Y, -Y, +Z and -Z. The views form a column.
export async function sky({ side, ...options }) {
    const scene = new THREE.Scene();
    let map = await load(options);
    if (map.isCompressedTexture && map.image.length === 6 && !map.isCubeTexture) {
        const { colorSpace, minFilter } = map;
        map = Object.assign(new THREE.CompressedCubeTexture(map.image, map.format), { colorSpace, minFilter });
        map.needsUpdate = true;
    }
    if (!map.isCubeTexture) map.mapping = THREE.EquirectangularReflectionMapping;
    scene.background = map;
    const pixels = new Float32Array(6 * side * side * 4);
    const directions = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
    directions.forEach(([x, y, z], view) => {
        const camera = new THREE.PerspectiveCamera(90);
        if (y !== 0) camera.up.set(0, 0, -y);
        camera.lookAt(x, y, z);
        pixels.set(render(scene, camera, side, side).pixels, (5 - view) * side * side * 4);
    });
    return { width: side, pixels, isBottomUp: true, ...facts(map) };
}

// Draws the square from (0, 0) to (1, 1) of a model, lit from the side, `seconds` into its animations.
export async function model({ file, side, seconds = 0 }) {
    const loader = new GLTFLoader().setKTX2Loader(ktx2Loader()).setMeshoptDecoder(MeshoptDecoder);
    const { scene, animations } = await loader.loadAsync(file);
    const mixer = new THREE.AnimationMixer(scene);
    for (const animation of animations) mixer.clipAction(animation).play();
    mixer.update(seconds);
    const formats = new Set();
    scene.traverse((part) => {
        for (const value of Object.values(part.material ?? {})) if (value?.isTexture) formats.add(facts(value).format);
    });
    const lamp = new THREE.DirectionalLight("white", 3);
    lamp.position.set(1, 0.5, 1);
    scene.add(lamp, new THREE.AmbientLight("white", 0.5));
    return { ...render(scene, new THREE.OrthographicCamera(0, 1, 1, 0, -5, 5), side, side), formats: [...formats] };
}
