// Calls functions of the modules beside this file in Chromium: node driver.cjs CHROMIUM NODE_MODULES FILES
// Each line in is {module, name, options}. Each line out is {result} or {error}, with the page's {complaints}.
const fs = require("fs");
const http = require("http");
const path = require("path");
const readline = require("readline");

const [executablePath, modules, files] = process.argv.slice(2);
const { chromium } = require(path.join(modules, "playwright-core"));
const folders = { page: __dirname, modules, files };
const types = { ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };

function serve(request, response) {
    const [, folder, ...rest] = path.normalize(decodeURIComponent(request.url.split("?")[0])).split("/");
    fs.readFile(path.join(folders[folder] ?? __dirname, ...rest), (error, bytes) => {
        const type = types[path.extname(rest.at(-1) ?? "")] ?? "application/octet-stream";
        response.writeHead(error ? 404 : 200, { "Content-Type": type, "Cache-Control": "no-store" }).end(bytes);
    });
}

async function main() {
    const server = http.createServer(serve);
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    // The software GPU is the same everywhere. No name resolves, so the browser reaches nothing but this server.
    const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-proxy-server", "--disable-quic"];
    args.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    const browser = await chromium.launch({ executablePath, args, timeout: 0 });
    try {
        const tab = await browser.newPage();
        const complaints = [];
        tab.on("console", (message) => ["warning", "error"].includes(message.type()) && complaints.push(message.text()));
        tab.on("pageerror", (error) => complaints.push(error.message));
        await tab.goto(`http://127.0.0.1:${server.address().port}/page/index.html`, { timeout: 0 });
        for await (const line of readline.createInterface({ input: process.stdin })) {
            const reply = await tab.evaluate((request) => call(request), JSON.parse(line)).then(
                (result) => ({ result }),
                (error) => ({ error: error.message }),
            );
            console.log(JSON.stringify({ ...reply, complaints: complaints.splice(0) }));
        }
    } finally {
        await browser.close();
        server.close();
    }
}

main();
