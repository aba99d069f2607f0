// Fading lines from each drone back through a ring of its past positions.

struct Position {
    rounded_m: array<f32, 3>,
    remainder_mm: i32,
}

struct Point {
    position: Position,
    light: u32,
}

struct Ring {
    trail_count: u32,
    slot_stride: u32,
    newest_row: u32,
    // How long ago the newest row was, in steps.
    newest_age: f32,
}

@group(2) @binding(0) var<uniform> ring: Ring;
@group(2) @binding(1) var<storage> points: array<Point>;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
}

fn point_of(trail: u32, back: u32) -> Point {
    return points[(ring.newest_row + TRAIL_POINTS - back) % TRAIL_POINTS * ring.trail_count + trail];
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varying {
    let trail = index / (2u * TRAIL_POINTS);
    let segment = index / 2u % TRAIL_POINTS;
    let slot = trail * ring.slot_stride;
    let end = index % 2u;
    let back = max(segment + end, 1u) - 1u;
    let point = point_of(trail, back);
    var position = from_eye(vec3f(point.position.rounded_m[0], point.position.rounded_m[1], point.position.rounded_m[2]), remainder_m(point.position.remainder_mm));
    var light = unpack4x8unorm(point.light).rgb;
    var age = ring.newest_age + f32(back);
    var is_whole = (point.position.remainder_mm | point_of(trail, max(segment + 1u - end, 1u) - 1u).position.remainder_mm) >= 0;
    // The first segment starts at the drone itself.
    if segment == 0u {
        is_whole &= load_centre(matrices, slot).w > 0.0;
        if end == 0u {
            position = load_instance(matrices, slot).from_eye;
            light = unpack4x8unorm(lights[slot]).rgb;
            age = 0.0;
        }
    }
    let left = saturate(1.0 - age / f32(TRAIL_POINTS - 1u));
    let clip = select(vec4f(2.0, 2.0, 2.0, 1.0), frame.clip_from_eye * vec4f(position, 1.0), is_whole);
    return Varying(clip, vec4f(light, peak(light)) * 0.55 * left * left);
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4f {
    return in.colour;
}
