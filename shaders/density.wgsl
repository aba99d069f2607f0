// How many far lights, and how many drones, there are to a square pixel in each tile of the picture.
// Culling plays no part in it, so that every setting draws the same.

struct Sampling {
    drone_count: u32,
    // One of so many drones is counted for all of them.
    stride: u32,
}

@group(1) @binding(0) var<uniform> sampling: Sampling;
@group(1) @binding(1) var matrices: texture_2d<f32>;
@group(1) @binding(2) var<storage> lights: array<u32>;
@group(1) @binding(3) var<storage, read_write> crowd: array<atomic<u32>>;
@group(1) @binding(4) var density: texture_storage_2d<rgba16float, write>;

// Empties the tiles that the last frame listed, with `TILE_SIDE` threads each.
@compute @workgroup_size(DRONE_THREADS)
fn erase(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item / TILE_SIDE < atomicLoad(&crowd[0]) / 6u {
        let tile = atomicLoad(&crowd[TILE_LIST + item / TILE_SIDE]);
        atomicStore(&crowd[TILE_FLAGS + tile], 0u);
        const TILE_WORDS = CELL_WORDS * TILE_SIDE * TILE_SIDE;
        for (var word = item % TILE_SIDE; word < TILE_WORDS; word += TILE_SIDE) {
            atomicStore(&crowd[CELLS + tile * TILE_WORDS + word], 0u);
        }
    }
}

@compute @workgroup_size(DRONE_THREADS)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    let slot = item * sampling.stride + u32(scatter(item) * f32(sampling.stride));
    if slot >= sampling.drone_count {
        return;
    }
    let centre = load_centre(matrices, slot);
    let sprite = placed_sprite(slot, frame.view_from_enu * (centre.xyz - frame.eye_high));
    let in_tiles = from_top_left(sprite.centre_px) / tile_px();
    if centre.w == 0.0 || sprite.px_per_m == 0.0 || any(in_tiles < vec2f(0.0)) || any(in_tiles >= vec2f(tile_grid())) {
        return;
    }
    let weight = COUNT_UNIT * f32(sampling.stride);
    atomicAdd(&crowd[TILE_COUNTS + 2u * tile_index(vec2u(in_tiles)) + 1u], u32(weight));
    // Shared among four tiles, so that no light changes its brightness when another crosses an edge.
    let light = select(0.0, weight * farness(sprite.px_per_m), lights[slot] % HIGHLIGHT != 0u);
    for (var corner = 0u; corner < 4u && light > 0.0; corner++) {
        let near = floor(in_tiles - 0.5) + vec2f(vec2u(corner % 2u, corner / 2u));
        let shares = 1.0 - abs(near + 0.5 - in_tiles);
        let tile = vec2u(clamp(near, vec2f(0.0), vec2f(tile_grid()) - 1.0));
        atomicAdd(&crowd[TILE_COUNTS + 2u * tile_index(tile)], u32(light * shares.x * shares.y + 0.5));
    }
}

// Turns the counts into densities, and starts this frame's list of tiles.
@compute @workgroup_size(DRONE_THREADS)
fn publish(@builtin(global_invocation_id) id: vec3u) {
    let item = item_of(id);
    if item == 0u {
        atomicStore(&crowd[0], 0u);
    }
    if item >= frame.tile_columns * frame.tile_rows {
        return;
    }
    let counts = vec2u(atomicExchange(&crowd[TILE_COUNTS + 2u * item], 0u), atomicExchange(&crowd[TILE_COUNTS + 2u * item + 1u], 0u));
    textureStore(density, tile_at(item), vec4f(vec2f(counts) / (COUNT_UNIT * tile_px() * tile_px()), 0.0, 0.0));
}
