// What sorting the drones by detail gives to the passes that draw them.

// A drone as a spot on the screen, worked out once rather than at each of its corners.
struct Sprite {
    // Right of and above the picture's centre.
    centre_px: vec2f,
    // Half floats: the shaded colour of a dot, and the square pixels that it covers.
    body: vec2u,
    depth: f32,
    // 0 behind the camera.
    px_per_m: f32,
    // Bytes of linear red, green and blue, then the bit `HIGHLIGHT`, then the light's magnitude.
    light: u32,
    slot: u32,
}

// One step of magnitude in `Sprite.light`, and the steps in a magnitude of 1. Brightness goes with its square.
const MAGNITUDE_STEP = 2u * HIGHLIGHT;
const MAGNITUDE_STEPS = 64.0;

// Narrower lights would flicker as they cross pixels.
const LEAST_LIGHT_PX = 1.9;

// The radius of a light. It grows more slowly than the drone does, so from close by it shrinks to the lamp.
fn glare_px(px_per_m: f32) -> f32 {
    let scaled = px_per_m / frame.pixel_scale;
    return 2.15 * frame.pixel_scale * sqrt(scaled / (1.0 + scaled / 36.0));
}

// A sprite's place and size, for a drone that is so far right, up and ahead.
fn placed_sprite(slot: u32, in_view: vec3f) -> Sprite {
    let px_per_m = select(0.0, frame.focal_px / in_view.z, in_view.z > frame.near_m);
    // The light stands in front of its own drone, and by its own width in front of the ground under it.
    let depth = frame.near_m / max(in_view.z - max(frame.drone_radius_m, 3.0 * in_view.z / frame.focal_px), frame.near_m);
    return Sprite(in_view.xy * px_per_m, vec2u(), depth, px_per_m, 0u, slot);
}

// Where a drone is drawn that has only a pixel. Half a pixel of scatter turns the moire of a grid into fine grain.
fn speck_px(sprite: Sprite) -> vec2f {
    let shift_px = vec2f(scatter(sprite.slot * sprite.slot), scatter(sprite.slot * (sprite.slot ^ 0x5bd1e995u))) - 0.5;
    return select(2.0 * frame.size_px, sprite.centre_px + shift_px, sprite.px_per_m > 0.0);
}

// The drone from one direction.
struct View {
    centre: vec4f,
    across: vec4f,
    down: vec4f,
    crop: vec4f,
    colour: vec4f,
    normal: vec4f,
    emission: vec4f,
    finish: vec4f,
}

const VIEW_GRID = vec2f(VIEW_COLUMNS, VIEW_ROWS);

// Where a direction lies in the grid of views: a column, and a row with its fraction.
fn view_place(to_eye: vec3f) -> vec2f {
    let grid = VIEW_GRID;
    let column = round(atan2(to_eye.y, to_eye.x + 1e-12) / (2.0 * PI) * grid.x);
    return vec2f(select(column, column + grid.x, column < 0.0), clamp((to_eye.z + 1.0) / 2.0 * grid.y - 0.5, 0.0, grid.y - 1.0));
}

fn view_index(cell: vec2f) -> u32 {
    return u32(cell.y) * u32(VIEW_GRID.x) + u32(cell.x);
}

fn directions_in_drone(instance: Instance) -> Directions {
    let axes = instance.enu_from_drone;
    return Directions(normalize(-instance.from_eye) * axes, frame.to_key * axes, frame.up * axes);
}
