// Who is part of a crowd, and adding them to it. Joined to sort.wgsl.
//
// Lights that lie closer than they are wide would merge into flat paint. So there a fixed few keep their sprites,
// with magnitudes as stars have, and all together give a dimmer glow between those.

@group(2) @binding(0) var density_map: texture_2d<f32>;
@group(2) @binding(1) var density_sampler: sampler;
@group(2) @binding(2) var<storage, read_write> crowd: array<atomic<u32>>;

// Densities, for each square pixel. Up to the first, lights are seen apart; the second is that of the bright ones.
const SEPARATE_LIGHTS = 0.1;
const BRIGHT_LIGHTS = 0.07;
// From here, summing dark drones is quicker than drawing them.
const CROWDED_DRONES = 0.2;
// The greatest magnitude, which must stay under 2 to fit a sprite.
const BRIGHTEST = 1.95;
// For each bright light, so many fainter ones give half of the glow.
const FAINT_LIGHTS = 3.0;
const GLOW_LEVEL = 1.1;
// A light that adds less opacity is not seen to jump from cell to cell.
const LEAST_SHARED_OPACITY = 0.01;

struct Crowding {
    // Of the light's own sprite: 1 outside a crowd, and 0 if it has none.
    magnitude: f32,
    // The opacity that its light adds to the glow.
    glow: f32,
    density: f32,
}

fn crowding_of(sprite: Sprite) -> Crowding {
    let uv = from_top_left(sprite.centre_px) / (tile_px() * vec2f(tile_grid()));
    let density = textureSampleLevel(density_map, density_sampler, uv, 0.0).xy;
    let excess = max(density.x - SEPARATE_LIGHTS, 0.0) * farness(sprite.px_per_m) / BRIGHT_LIGHTS;
    // Under 1 for the lights that keep their sprites.
    let rank = random(sprite.slot + 1u) * excess;
    let magnitude = saturate(1.0 - rank) * mix(1.0, BRIGHTEST, saturate(0.15 * excess));
    // The glow fills the gaps where the first lights fade, and then thins, but less against a bright sky.
    let opacity = saturate(excess) * (0.2 + 5.0 / (4.0 + excess) + 1.5 * peak(frame.zenith));
    // The next in rank give most of it, so that it has the grain of fainter lights. This weight's mean is 1.
    let weight = FAINT_LIGHTS * (FAINT_LIGHTS + excess) / ((FAINT_LIGHTS + rank) * (FAINT_LIGHTS + rank));
    return Crowding(magnitude, opacity * weight / max(density.x, SEPARATE_LIGHTS), density.y);
}

// `body` is its colour and the square pixels that it covers.
fn add_to_crowd(sprite: Sprite, body: vec4f, led: vec3f, crowding: Crowding) {
    let cell_area_px = frame.cell_px * frame.cell_px;
    let of_body = vec4f(body.rgb, 1.0) * -log(1.0 - min(body.a / cell_area_px, 0.99));
    let of_light = vec4f(GLOW_LEVEL * led, peak(led)) * crowding.glow / cell_area_px;
    let in_cells = from_top_left(speck_px(sprite)) / frame.cell_px;
    let is_shared = of_light.a > LEAST_SHARED_OPACITY;
    let point = select(floor(in_cells) + 0.5, in_cells, is_shared);
    for (var corner = 0u; corner < select(1u, 4u, is_shared); corner++) {
        let share = share_of(point, corner);
        let cell = vec2u(share.square);
        if all(cell < tile_grid() * TILE_SIDE) && all(share.square >= vec2i(0)) {
            // Rounded at random, so that what is too faint to count by itself still adds up.
            let amounts = vec4u((of_body + of_light) * (share.weight * SUM_UNIT) + scatter(sprite.slot));
            let first = first_word_of(cell);
            atomicAdd(&crowd[first], amounts.r);
            atomicAdd(&crowd[first + 1u], amounts.g);
            atomicAdd(&crowd[first + 2u], amounts.b);
            atomicAdd(&crowd[first + 3u], amounts.a);
            // Positive floats are in the order of their bits.
            if atomicMax(&crowd[first + 4u], bitcast<u32>(sprite.depth)) == 0u {
                let tile = tile_index(cell / TILE_SIDE);
                if atomicExchange(&crowd[TILE_FLAGS + tile], 1u) == 0u {
                    atomicStore(&crowd[TILE_LIST + atomicAdd(&crowd[0], 6u) / 6u], tile);
                }
            }
        }
    }
}
