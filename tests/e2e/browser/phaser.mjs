import * as Phaser from "phaser";

// Draws each frame at the top left of a cell, in a row. `prepare` is the source of a function of a scene and a page.
export function frames({ pages, keys, cell, background, prepare = "() => {}" }) {
    return new Promise((resolve, reject) => {
        const scene = {
            preload() {
                this.load.on("loaderror", (file) => reject(new Error(`${file.url} didn't load`)));
                for (const page of pages) this.load.atlas(page, `${page}.png`, `${page}.json`);
            },
            create() {
                try {
                    for (const page of pages) eval(`(${prepare})`)(this, page);
                    keys.forEach((key, place) => {
                        const page = pages.find((page) => this.textures.get(page).has(key));
                        this.add.image(place * cell, 0, page, key).setOrigin(0);
                    });
                } catch (error) {
                    reject(error);
                }
                this.game.events.once("postrender", () => {
                    resolve(shown(this.game.canvas));
                    this.game.destroy(true);
                });
            },
        };
        const size = { width: cell * keys.length, height: cell };
        const quiet = { banner: false, audio: { noAudio: true } };
        new Phaser.Game({ type: Phaser.WEBGL, backgroundColor: background, scene, ...size, ...quiet });
    });
}
