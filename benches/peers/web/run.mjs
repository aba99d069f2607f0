// Measures one peer on one scene and prints one JSON line. See README.md.
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { loadavg } from 'node:os';
import { delimiter, extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { HEIGHT, WIDTH } from './scene.mjs';

const PEERS = ['cesium', 'cesium-shader', 'three', 'three-ez', 'deck'];
const SCENES = ['overview', 'inside', 'sparse'];
const BACK_ENDS = {
  mesa: { args: ['--use-angle=gl-egl', '--enable-gpu', '--ignore-gpu-blocklist'], env: { EGL_PLATFORM: 'surfaceless' } },
  swiftshader: { args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'] },
};
const FLAGS = [
  '--headless', '--disable-quic', '--no-first-run', '--disable-background-networking',
  '--disable-component-update', '--disable-sync', '--disable-gpu-watchdog',
];
const here = fileURLToPath(new URL('.', import.meta.url));

function fail(message) {
  console.error(message);
  process.exit(2);
}

const { values: options } = parseArgs({
  options: {
    peer: { type: 'string' },
    scene: { type: 'string', default: 'overview' },
    count: { type: 'string', default: '1000' },
    frames: { type: 'string', default: '5' },
    'cpu-frames': { type: 'string', default: '60' },
    gl: { type: 'string', default: 'mesa' },
    model: { type: 'string', default: 'CesiumDrone.glb' },
    png: { type: 'string' },
    'png-frame': { type: 'string', default: '0' },
    'lod-pixels': { type: 'string', default: '1' },
  },
});
const oneOf = (name, allowed) =>
  allowed.includes(options[name]) ? options[name] : fail(`--${name} must be one of: ${allowed.join(', ')}`);
const integer = (name, least) =>
  /^\d+$/.test(options[name]) && options[name] >= least
    ? Number(options[name])
    : fail(`--${name} must be an integer of at least ${least}`);
const peer = oneOf('peer', PEERS);
const scene = oneOf('scene', SCENES);
const backEnd = BACK_ENDS[oneOf('gl', Object.keys(BACK_ENDS))];
const count = integer('count', 1);
const frames = integer('frames', 0);
const cpuFrames = integer('cpu-frames', 1);
const pngFrame = integer('png-frame', 0);
const lodPixels = Number(options['lod-pixels']);
if (!(lodPixels > 0)) fail('--lod-pixels must be above 0');
if (!existsSync(options.model)) fail(`no model at ${options.model}: pass --model PATH`);
const executablePath =
  process.env.PATH.split(delimiter).map((dir) => join(dir, 'chromium')).find(existsSync) ??
  fail('no chromium on PATH');

const bundle = await build({
  stdin: {
    contents: `export { start } from './page.mjs'; export { default as peer } from './peers/${peer}.mjs';`,
    resolveDir: here,
  },
  bundle: true,
  format: 'esm',
  external: ['/cesium/*'],
  write: false,
});
const pages = new Map([
  ['/index.html', `<!doctype html><link rel="icon" href="data:,"><body style="margin:0"><canvas width="${WIDTH}" height="${HEIGHT}"></canvas>`],
  ['/bundle.js', bundle.outputFiles[0].contents],
  ['/model.glb', await readFile(options.model)],
]);
const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, 'http://127.0.0.1'); // resolves any ".."
  const body = pathname.startsWith('/cesium/')
    ? await readFile(join(here, 'node_modules/cesium/Build/Cesium', pathname.slice(8))).catch(() => null)
    : pages.get(pathname);
  response.writeHead(body ? 200 : 404, {
    'content-type': { '.html': 'text/html', '.js': 'text/javascript' }[extname(pathname)] ?? 'application/octet-stream',
    // Isolation gives performance.now() microsecond steps.
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-embedder-policy': 'require-corp',
  });
  response.end(body);
});
await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
const origin = `http://127.0.0.1:${server.address().port}`;

const browser = await chromium.launch({
  executablePath,
  args: [...FLAGS, ...backEnd.args],
  env: { ...process.env, ...backEnd.env },
});
try {
  const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT } });
  let blocked = 0;
  await page.route((url) => url.origin !== origin, (route) => {
    blocked++;
    return route.abort();
  });
  page.on('pageerror', (error) => console.error(error));
  page.on('console', (message) => {
    if (!message.text().includes('ReadPixels')) console.error(message.text());
  });
  await page.goto(`${origin}/index.html`);
  await page.evaluate(async (args) => {
    const { start, peer } = await import('/bundle.js');
    globalThis.bench = await start(peer, ...args);
  }, [scene, count, { lodPixels }]);
  const call = (method, argument) => page.evaluate(([m, a]) => globalThis.bench[m](a), [method, argument]);

  const cdp = await page.context().newCDPSession(page);
  await cdp.send('Performance.enable');
  const threadMs = async () =>
    1000 * (await cdp.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime').value;

  const { png, ...description } = await call('describe', { rasterise: frames > 0 || Boolean(options.png), at: pngFrame });
  if (options.png) await writeFile(options.png, Buffer.from(png.split(',')[1], 'base64'));

  const runs = { cpu: [], thread: [], frame: [] };
  await call('cpuRun', cpuFrames); // warm-up
  for (let run = 0; run < 3; run++) {
    const before = await threadMs();
    runs.cpu.push(await call('cpuRun', cpuFrames));
    runs.thread.push(((await threadMs()) - before) / cpuFrames);
  }
  for (let run = 0; run < 3 && frames > 0; run++) runs.frame.push(await call('frameRun', frames));

  const median = (values) => values.toSorted((a, b) => a - b)[1] ?? null;
  const result = {
    peer, scene, count, frames,
    cpu_ms: median(runs.cpu),
    thread_cpu_ms: median(runs.thread),
    frame_ms: median(runs.frame),
    cpu_ms_runs: runs.cpu,
    frame_ms_runs: runs.frame,
    ...description,
    browser: browser.version(),
    blocked_requests: blocked,
    load_average: loadavg()[0],
  };
  console.log(JSON.stringify(result, (_, value) => (typeof value === 'number' ? Number(value.toFixed(3)) : value)));
} finally {
  await browser.close();
  server.close();
}
