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
    // Bytes of linear red, green and blue, then 1 if highlighted.
    light: u32,
    slot: u32,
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
