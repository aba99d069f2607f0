// What every pass knows about the frame.
//
// Directions are in the site's east-north-up axes. Positions are "from the eye": metres along those
// axes from the camera, so that f32 is precise wherever the camera is.
struct Frame {
    clip_from_eye: mat4x4f,
    // Its rows point right, up and ahead.
    view_from_enu: mat3x3f,
    // Scales (xy) and shifts (zw) clip space to the few pixels that picking draws.
    crop: vec4f,
    size_px: vec2f,
    // The picture's height over 1080: keeps glows the same share of any picture.
    pixel_scale: f32,
    // The brightest value that the target can hold.
    ceiling: f32,
    eye_high: vec3f,
    focal_px: f32,
    eye_low: vec3f,
    near_m: f32,
    // The vertical at the eye.
    up: vec3f,
    // The sine of the horizon's elevation, which is negative above the ground.
    horizon_sin: f32,
    to_sun: vec3f,
    // How far above `horizon_sin` the air reaches.
    air_depth: f32,
    // The main light: the sun, or a soft stand-in for it after sunset.
    to_key: vec3f,
    // 0 within the air, 1 in orbit.
    space: f32,
    key_light: vec3f,
    // The radius of a drone's bounding sphere.
    drone_radius_m: f32,
    sky_light: vec3f,
    // How bright drones' lights are.
    led_gain: f32,
    ground_light: vec3f,
    // 0 by day, 1 at night.
    night: f32,
    zenith: vec3f,
    // The grid in which crowds are summed: see common/crowd.wgsl.
    cell_px: f32,
    horizon: vec3f,
    tile_columns: u32,
    // Added to the sky towards the sun.
    sun_glow: vec3f,
    tile_rows: u32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const PI = 3.14159265;

// A position of the site's frame, given as a rounded part and a remainder, from the eye.
fn from_eye(high: vec3f, low: vec3f) -> vec3f {
    return (high - frame.eye_high) + (low - frame.eye_low);
}

// Clip space for a point given in pixels right of and above the picture's centre.
fn clip_from_pixels(pixels: vec2f, depth: f32) -> vec4f {
    return vec4f(2.0 * pixels / frame.size_px * frame.crop.xy + frame.crop.zw, depth, 1.0);
}

// Corner `vertex % 3` of the smallest triangle around the unit circle.
fn corner_around_circle(vertex: u32) -> vec2f {
    let corner = vertex % 3u;
    return select(vec2f(select(1.7321, -1.7321, corner == 1u), -1.0), vec2f(0.0, 2.0), corner == 0u);
}

// An even spread of 0 to 1 over consecutive numbers.
fn scatter(index: u32) -> f32 {
    return f32((index * 2654435769u) >> 8u) / 16777216.0;
}

// From 0 to 1, with no pattern over consecutive seeds.
fn random(seed: u32) -> f32 {
    let mixed = (seed ^ (seed >> 15u)) * 2246822519u;
    return scatter(mixed ^ (mixed >> 13u));
}

// Corner `vertex % 6` of two triangles that fill the unit square.
fn corner_of_square(vertex: u32) -> vec2u {
    return (vec2u(0x32u, 0x2cu) >> vec2u(vertex % 6u)) & vec2u(1u);
}

// A thread's number, under `dispatch_items`.
fn item_of(id: vec3u) -> u32 {
    return 2u * DRONE_THREADS * id.y + id.x;
}
