// Draws models with three.js in Chromium, under the preview's light: node draw_with_three.cjs CHROMIUM SHOTS.json
// Each shot has a model, a picture to write, its side, a camera, and perhaps an animation and a time.
const fs = require("fs");
const http = require("http");
const path = require("path");
const { chromium } = require("playwright-core");

const three = path.join(path.dirname(require.resolve("three")), "..");
const page = `<script type="importmap">{"imports": {"three": "${three}/build/three.module.js",
    "addons/": "${three}/examples/jsm/"}}</script>`;

// This runs in the page.
async function draw(shot) {
    const THREE = await import("three");
    if (!window.renderer) {
        window.renderer = new THREE.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
        renderer.toneMapping = THREE.NeutralToneMapping;
        const [width, height] = [256, 128];
        const light = new Float32Array(width * height * 4).map((_, at) => (at >= width * height * 2 ? 0.7 : 0.2));
        const sky = new THREE.DataTexture(light, width, height, THREE.RGBAFormat, THREE.FloatType);
        sky.needsUpdate = true;
        window.environment = new THREE.PMREMGenerator(renderer).fromEquirectangular(sky).texture;
    }
    const name = { fbx: "FBXLoader", obj: "OBJLoader" }[shot.model.split(".").pop()] ?? "GLTFLoader";
    const manager = new THREE.LoadingManager();
    const texturesLoaded = new Promise((resolve) => (manager.onLoad = resolve));
    const loaded = await new (await import(`addons/loaders/${name}.js`))[name](manager).loadAsync(shot.model);
    await texturesLoaded;
    const model = loaded.scene ?? loaded;
    // three.js keeps an FBX file's own unit, and gives FBX and OBJ a Phong material, which no environment lights.
    if (name === "FBXLoader") model.scale.multiplyScalar(model.userData.unitScaleFactor / 100);
    model.traverse((part) => {
        part.frustumCulled = false;
        if (part.material?.isMeshBasicMaterial) part.material.toneMapped = false;
        if (!part.material?.isMeshPhongMaterial) return;
        const { color, map, flatShading, shininess } = part.material;
        const roughness = name === "FBXLoader" ? 1 - Math.sqrt(shininess) / 10 : 1;
        part.material = new THREE.MeshStandardMaterial({ color, map, flatShading, roughness });
        // As in Blender, a texture replaces the colour, and what has no material is light grey.
        if (map || name === "OBJLoader") part.material.color.setScalar(map ? 1 : 0.8);
        part.material.side = THREE.DoubleSide;
    });
    if (shot.animation !== undefined) {
        const mixer = new THREE.AnimationMixer(model);
        const action = mixer.clipAction(loaded.animations[shot.animation]).setLoop(THREE.LoopOnce).play();
        action.clampWhenFinished = true;
        mixer.update(shot.seconds);
    }

    const distance = shot.radius / Math.sin(Math.PI / 12);
    const camera = new THREE.PerspectiveCamera(30, 1, distance / 10, distance * 2);
    const target = new THREE.Vector3(...shot.target);
    camera.position.setFromSphericalCoords(distance, Math.PI / 2 - shot.pitch, shot.yaw).add(target);
    camera.lookAt(target);
    const scene = new THREE.Scene().add(model);
    scene.environment = environment;
    for (const [intensity, ...direction] of [[2, -0.48, 0.6, 0.64], [0.6, 0.8, 0, 0.6]]) {
        const lamp = new THREE.DirectionalLight("white", intensity);
        lamp.position.set(...direction).applyQuaternion(camera.quaternion);
        scene.add(lamp);
    }
    renderer.setClearColor("rgb(56, 58, 64)");
    renderer.setSize(shot.side, shot.side);
    renderer.render(scene, camera);
    return renderer.domElement.toDataURL().split(",")[1];
}

async function main(executablePath, list) {
    const shots = JSON.parse(fs.readFileSync(list));
    const served = [three, ...shots.map((shot) => path.dirname(shot.model))];
    const server = http.createServer((request, response) => {
        const file = path.normalize(decodeURIComponent(request.url));
        if (file === "/") return response.setHeader("Content-Type", "text/html").end(page);
        if (file.endsWith(".js")) response.setHeader("Content-Type", "text/javascript");
        if (!served.some((folder) => file.startsWith(folder + "/"))) return response.writeHead(403).end();
        if (!fs.existsSync(file)) return response.writeHead(404).end();
        // One loose edge makes three.js draw all of an OBJ's faces as lines.
        const bytes = fs.readFileSync(file);
        response.end(file.endsWith(".obj") ? bytes.toString().replace(/^l .*$/gm, "") : bytes);
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader", "--disable-quic"] });
    try {
        const tab = await browser.newPage();
        await tab.goto(`http://127.0.0.1:${server.address().port}/`);
        for (const shot of shots) fs.writeFileSync(shot.picture, await tab.evaluate(draw, shot), "base64");
    } finally {
        await browser.close();
        server.close();
    }
}

main(...process.argv.slice(2));
