// Files a batch of segments in the banks.

struct Batch {
    count: u32,
    // Counts up from batch to batch.
    number: u32,
    segments: array<MotionSegment>,
}

@group(0) @binding(0) var<storage> batch: Batch;
@group(0) @binding(1) var banks: texture_storage_2d_array<rgba32uint, write>;

@compute @workgroup_size(DRONE_THREADS)
fn store(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item >= batch.count {
        return;
    }
    let it = batch.segments[item];
    let slot = it.address % FIRST_BANK_BIT;
    for (var bank = 0u; bank < 2u; bank++) {
        if (it.address & (FIRST_BANK_BIT << bank)) != 0u {
            textureStore(banks, segment_texel(slot, 0u), bank, vec4u(bitcast<vec3u>(vec3f(it.start_s, it.share_per_s)), batch.number));
            textureStore(banks, segment_texel(slot, 1u), bank, vec4u(bitcast<vec3u>(it.origin_m), it.first_light));
            textureStore(banks, segment_texel(slot, 2u), bank, vec4u(bitcast<vec3u>(it.linear_m), it.lost_xy));
            textureStore(banks, segment_texel(slot, 3u), bank, vec4u(bitcast<vec3u>(it.quadratic_m), it.last_light));
            textureStore(banks, segment_texel(slot, 4u), bank, vec4u(bitcast<vec3u>(it.cubic_m), it.lost_z_and_presence));
            textureStore(banks, segment_texel(slot, 5u), bank, it.rotations);
        }
    }
}
