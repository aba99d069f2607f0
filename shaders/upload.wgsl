// Unpacks a patch: the ranges of slots that changed, then their values, one column after another.
// Written by src/render/patch.rs; the values are those of src/swarm/record.rs.

struct Patch {
    range_count: u32,
    item_count: u32,
    // For each range, its first item and its first slot; then the values.
    words: array<u32>,
}

@group(0) @binding(0) var<storage> incoming: Patch;
@group(0) @binding(1) var matrices: texture_storage_2d<rgba32float, write>;
@group(0) @binding(2) var<storage, read_write> lights: array<u32>;

fn slot_of(item: u32) -> u32 {
    var range = 0u;
    for (var left = incoming.range_count; left > 1u; left -= left / 2u) {
        range += select(0u, left / 2u, incoming.words[2u * (range + left / 2u)] <= item);
    }
    return incoming.words[2u * range + 1u] + item - incoming.words[2u * range];
}

@compute @workgroup_size(DRONE_THREADS)
fn write_matrices(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= incoming.item_count {
        return;
    }
    let position_at = 2u * incoming.range_count + 4u * id.x;
    let rotation_at = 2u * incoming.range_count + 4u * incoming.item_count + 2u * id.x;
    let rounded = vec3u(incoming.words[position_at], incoming.words[position_at + 1u], incoming.words[position_at + 2u]);
    let remainder = bitcast<i32>(incoming.words[position_at + 3u]);
    let lost_m = remainder_m(remainder);
    let q = normalize(vec4f(unpack2x16snorm(incoming.words[rotation_at]), unpack2x16snorm(incoming.words[rotation_at + 1u])));
    let d = 2.0 * q.xyz;

    let slot = slot_of(id.x);
    textureStore(matrices, matrix_texel(slot, 0u), vec4f(1.0 - q.y * d.y - q.z * d.z, q.x * d.y + q.w * d.z, q.x * d.z - q.w * d.y, lost_m.x));
    textureStore(matrices, matrix_texel(slot, 1u), vec4f(q.x * d.y - q.w * d.z, 1.0 - q.x * d.x - q.z * d.z, q.y * d.z + q.w * d.x, lost_m.y));
    textureStore(matrices, matrix_texel(slot, 2u), vec4f(q.x * d.z + q.w * d.y, q.y * d.z - q.w * d.x, 1.0 - q.x * d.x - q.y * d.y, lost_m.z));
    textureStore(matrices, matrix_texel(slot, 3u), select(vec4f(bitcast<vec3f>(rounded), 1.0), vec4f(0.0), remainder < 0));
}

@compute @workgroup_size(DRONE_THREADS)
fn write_lights(@builtin(global_invocation_id) id: vec3u) {
    if id.x < incoming.item_count {
        lights[slot_of(id.x)] = incoming.words[2u * incoming.range_count + id.x];
    }
}
