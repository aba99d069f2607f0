// The drones, as the passes that draw them see them. Bound in src/render/drones.rs.

@group(1) @binding(0) var matrices: texture_2d<f32>;
// Each slot's id as a colour.
@group(1) @binding(1) var pick_atlas: texture_2d<f32>;
@group(1) @binding(2) var<storage> lights: array<u32>;
// Where each bucket starts in `sprites`.
@group(1) @binding(3) var<storage> starts: array<u32, BUCKETS>;
@group(1) @binding(4) var<storage> sprites: array<Sprite>;
@group(1) @binding(5) var<storage> views: array<View>;

fn pick_colour(slot: u32) -> vec4f {
    return textureLoad(pick_atlas, pick_texel(slot), 0);
}
