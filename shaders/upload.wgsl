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
    let item = item_of(id);
    if item >= incoming.item_count {
        return;
    }
    let position_at = 2u * incoming.range_count + 4u * item;
    let rotation_at = 2u * incoming.range_count + 4u * incoming.item_count + 2u * item;
    let rounded = vec3u(incoming.words[position_at], incoming.words[position_at + 1u], incoming.words[position_at + 2u]);
    let remainder = bitcast<i32>(incoming.words[position_at + 3u]);
    let rotation = unpack_rotation(vec2u(incoming.words[rotation_at], incoming.words[rotation_at + 1u]));
    store_matrix(slot_of(item), bitcast<vec3f>(rounded), remainder_m(remainder), rotation, remainder >= 0);
}

@compute @workgroup_size(DRONE_THREADS)
fn write_lights(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item < incoming.item_count {
        lights[slot_of(item)] = incoming.words[2u * incoming.range_count + item];
    }
}
