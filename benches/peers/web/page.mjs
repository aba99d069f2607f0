// Runs in the browser. A peer is `async (canvas, scene, model, options) => ({ frame(t), info?() })`.
import { loadMergedModel } from './model.mjs';
import { HEIGHT, SKY, WIDTH, makeScene } from './scene.mjs';

// Routes the draw calls through a gate that counts them and can empty them: with `rasterise`
// off, every GL call and upload is still issued, but each draw has zero vertices.
function gateDraws() {
  const gate = { rasterise: false, draws: 0, triangles: 0 };
  const pass = (vertices, instances) => {
    gate.draws++;
    gate.triangles += (vertices / 3) * instances;
    return gate.rasterise ? vertices : 0;
  };
  const gl = WebGL2RenderingContext.prototype;
  const { drawArrays, drawArraysInstanced, drawElements, drawElementsInstanced } = gl;
  gl.drawArrays = function (mode, first, n) {
    drawArrays.call(this, mode, first, pass(n, 1));
  };
  gl.drawArraysInstanced = function (mode, first, n, copies) {
    drawArraysInstanced.call(this, mode, first, pass(n, copies), copies);
  };
  gl.drawElements = function (mode, n, type, offset) {
    drawElements.call(this, mode, pass(n, 1), type, offset);
  };
  gl.drawElementsInstanced = function (mode, n, type, offset, copies) {
    drawElementsInstanced.call(this, mode, pass(n, copies), type, offset, copies);
  };
  return gate;
}

export async function start(createPeer, sceneName, count, options) {
  const gate = gateDraws();
  const canvas = document.querySelector('canvas');
  const model = await loadMergedModel();
  const began = performance.now();
  const peer = await createPeer(canvas, makeScene(sceneName, count), model, options);
  const setupMs = performance.now() - began;
  const gl = canvas.getContext('webgl2');
  if (gl.drawingBufferWidth !== WIDTH || gl.drawingBufferHeight !== HEIGHT) throw new Error('wrong target size');

  // gl.finish() does not wait in Chromium; reading pixels back does.
  const read = (width, height) => {
    const pixels = new Uint8ClampedArray(width * height * 4);
    const bound = gl.getParameter(gl.READ_FRAMEBUFFER_BINDING);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, null);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    gl.bindFramebuffer(gl.READ_FRAMEBUFFER, bound);
    if (gl.isContextLost()) throw new Error('WebGL context lost');
    return pixels;
  };
  let frame = 0;

  return {
    // Draws one frame and reports what it held.
    describe({ rasterise, at }) {
      Object.assign(gate, { rasterise, draws: 0, triangles: 0 });
      peer.frame(at / 60);
      const pixels = read(WIDTH, HEIGHT);
      let covered = 0;
      for (let i = 0; i < pixels.length; i += 4) {
        if (SKY.some((value, channel) => Math.abs(pixels[i + channel] - value) > 2)) covered++;
      }
      return {
        adapter: gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL),
        setup_ms: setupMs,
        draws: gate.draws,
        triangles: Math.round(gate.triangles),
        covered_pixels: rasterise ? covered : null,
        ...peer.info,
        png: rasterise ? gl.canvas.toDataURL('image/png') : null,
      };
    },

    // Mean time in update + render, with empty draws and the queue drained before each frame.
    cpuRun(frames) {
      gate.rasterise = false;
      let total = 0;
      for (let i = 0; i < frames; i++) {
        read(1, 1);
        const from = performance.now();
        peer.frame(++frame / 60);
        total += performance.now() - from;
      }
      return total / frames;
    },

    // Frame time as docs/performance.md defines it.
    frameRun(frames) {
      gate.rasterise = true;
      read(1, 1);
      const from = performance.now();
      for (let i = 0; i < frames; i++) {
        peer.frame(++frame / 60);
        gl.flush();
      }
      read(1, 1);
      return (performance.now() - from) / frames;
    },
  };
}
