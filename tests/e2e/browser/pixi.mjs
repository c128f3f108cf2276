import * as PIXI from "pixi.js";

PIXI.extensions.add(PIXI.loadDDS, PIXI.loadKTX2);
const transcoder = `${location.origin}/modules/pixi.js/transcoders/ktx/libktx`;
PIXI.setKTXTranscoderPath({ jsUrl: `${transcoder}.js`, wasmUrl: `${transcoder}.wasm` });
const renderer = await PIXI.autoDetectRenderer({ preference: "webgl", antialias: false });

// Draws each texture at the top left of a cell, in a row.
function draw(textures, { cell, background }) {
    const stage = new PIXI.Container();
    textures.forEach((texture, place) => stage.addChild(new PIXI.Sprite({ texture, x: place * cell })));
    renderer.resize(cell * textures.length, cell);
    renderer.background.color = background;
    renderer.render(stage);
    return shown(renderer.canvas);
}

export async function frames({ pages, keys, ...layout }) {
    const first = await PIXI.Assets.load(`${pages[0]}.json`);
    const textures = Object.assign({}, ...[first, ...first.linkedSheets].map((sheet) => sheet.textures));
    const result = draw(keys.map((key) => textures[key]), layout);
    PIXI.Assets.reset();
    return result;
}

export async function texture({ file, premultiplied, ...layout }) {
    const loaded = await PIXI.Assets.load(file);
    if (premultiplied) loaded.source.alphaMode = "premultiplied-alpha";
    return { ...draw([loaded], layout), format: loaded.source.format };
}
