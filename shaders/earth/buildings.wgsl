// Buildings as plain pale blocks.

struct Town {
    enu_from_mesh: mat3x3f,
    eye_in_mesh: vec3f,
}

@group(1) @binding(0) var<uniform> town: Town;

const STONE = vec3f(0.36, 0.345, 0.32);

struct Wall {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(perspective, centroid) lit: vec3f,
    @location(1) @interpolate(perspective, centroid) haze: vec3f,
    @location(2) @interpolate(perspective, centroid) height_m: f32,
    // As in ground.wgsl, for roofs seen edge-on.
    @location(3) @interpolate(perspective, centroid) unit: f32,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal_and_height: vec4f) -> Wall {
    let point = town.enu_from_mesh * (position - town.eye_in_mesh);
    let normal = town.enu_from_mesh * normal_and_height.xyz;
    let up = town.enu_from_mesh[2];
    let air = air_at(point, up, dot(normal, up), 0.0);
    // Light wraps a little past the shadow's edge, so that walls in the shade still differ.
    let facing = dot(normal, air.to_key);
    let lit = STONE * (air.ambient + air.key * max(facing, 0.12 * (facing + 1.0)));
    return Wall(frame.clip_from_eye * vec4f(point, 1.0), lit, air.haze, 127.0 * normal_and_height.w, sign(length(normal)));
}

@fragment
fn fragment(in: Wall) -> @location(0) vec4f {
    // Less of the sky reaches the street.
    let height_m = max(in.height_m / in.unit, 0.0);
    return vec4f((in.lit * (0.45 + 0.65 * height_m / (height_m + 12.0)) + in.haze) / in.unit, 1.0);
}
