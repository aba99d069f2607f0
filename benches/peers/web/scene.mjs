// The scenes of docs/performance.md, in local east-north-up metres.
export const WIDTH = 1920;
export const HEIGHT = 1080;
export const FOVY = 60;
export const NEAR = 0.5;
export const FAR = 20000;
export const SCALE = 0.2;
export const SKY = [0, 0, 0];
export const TO_SUN = [0.3, -0.5, 0.81];

export function makeScene(name, count) {
  const side = Math.ceil(Math.sqrt(count));
  const extent = 4 * side;
  const home = new Float64Array(count * 4); // east, north, cosine and sine of the phase
  for (let i = 0; i < count; i++) {
    const phase = 2 * Math.PI * ((i * 0.6180339887) % 1);
    home.set([4 * (i % side) - extent / 2, 4 * Math.floor(i / side) - extent / 2, Math.cos(phase), Math.sin(phase)], 4 * i);
  }
  const overview = name === 'overview';
  const pose = new Float64Array(5);
  const clock = { t: NaN, cos: 0, sin: 0, halfCos: 0, halfSin: 0 };
  return {
    count,
    extent,
    eye: overview ? [0, -0.9 * extent, 100 + 0.6 * extent] : [0, 0, 106],
    target: overview ? [0, 0, 100] : [0, 50, 100],
    // Drones 0, stride, 2 * stride, ... move.
    stride: name === 'sparse' ? 97 : 1,
    // East, north, up, then the cosine and sine of the rotation about up. The array is reused.
    pose(i, t) {
      if (t !== clock.t) {
        Object.assign(clock, { t, cos: Math.cos(t), sin: Math.sin(t), halfCos: Math.cos(t / 2), halfSin: Math.sin(t / 2) });
      }
      const phaseCos = home[4 * i + 2];
      const phaseSin = home[4 * i + 3];
      const cos = clock.cos * phaseCos - clock.sin * phaseSin;
      const sin = clock.sin * phaseCos + clock.cos * phaseSin;
      pose[0] = home[4 * i] + cos;
      pose[1] = home[4 * i + 1] + sin;
      pose[2] = 100 + 2 * (clock.halfSin * phaseCos + clock.halfCos * phaseSin);
      pose[3] = cos;
      pose[4] = sin;
      return pose;
    },
  };
}
