// Evaluates each drone's present segment into the matrix texture and its light.

struct Clock {
    // The nearest f32, and what that lost.
    time_s: vec2f,
    drone_count: u32,
}

@group(0) @binding(0) var<uniform> clock: Clock;
@group(0) @binding(1) var matrices: texture_storage_2d<rgba32float, write>;
@group(0) @binding(2) var<storage, read_write> lights: array<u32>;
@group(0) @binding(3) var banks: texture_2d_array<u32>;

fn elapsed_s(timing: vec4u) -> f32 {
    let start_s = bitcast<vec2f>(timing.xy);
    return (clock.time_s.x - start_s.x) + (clock.time_s.y - start_s.y);
}

@compute @workgroup_size(DRONE_THREADS)
fn play(@builtin(global_invocation_id) id: vec3u) {
    let slot = item_of(id);
    if slot >= clock.drone_count {
        return;
    }
    // The one that was sent last, once it has started.
    let first = textureLoad(banks, segment_texel(slot, 0u), 0, 0);
    let second = textureLoad(banks, segment_texel(slot, 0u), 1, 0);
    let is_second = select(elapsed_s(first) < 0.0, elapsed_s(second) >= 0.0, second.w > first.w);
    let bank = u32(is_second);
    let timing = select(first, second, is_second);
    let share = saturate(elapsed_s(timing) * bitcast<f32>(timing.z));

    let origin = textureLoad(banks, segment_texel(slot, 1u), bank, 0);
    let linear = textureLoad(banks, segment_texel(slot, 2u), bank, 0);
    let quadratic = textureLoad(banks, segment_texel(slot, 3u), bank, 0);
    let cubic = textureLoad(banks, segment_texel(slot, 4u), bank, 0);
    let rotations = textureLoad(banks, segment_texel(slot, 5u), bank, 0);

    let origin_m = bitcast<vec3f>(origin.xyz);
    let lost_z_and_presence = unpack2x16snorm(cubic.w);
    let offset_m = vec3f(unpack2x16snorm(linear.w), lost_z_and_presence.x)
        + share * (bitcast<vec3f>(linear.xyz) + share * (bitcast<vec3f>(quadratic.xyz) + share * bitcast<vec3f>(cubic.xyz)));
    // The last bit is cleared, or a compiler might conclude that rounding loses nothing.
    let rounded_m = bitcast<vec3f>(bitcast<vec3u>(origin_m + offset_m) & vec3u(~1u));
    let rotation = mix(unpack_rotation(rotations.xy), unpack_rotation(rotations.zw), share);
    store_matrix(slot, rounded_m, (origin_m - rounded_m) + offset_m, rotation, lost_z_and_presence.y > 0.0);
    lights[slot] = (lights[slot] & HIGHLIGHT) | pack4x8unorm(mix(unpack4x8unorm(origin.w), unpack4x8unorm(quadratic.w), share));
}
