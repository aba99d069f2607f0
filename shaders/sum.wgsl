// Who is part of a crowd, and adding them to it. Joined to sort.wgsl.
//
// Lights that overlap give up their sprites, all alike, for a summed glow. Where several share a pixel that would be
// flat paint, so there it thins, and a fixed few take their sprites back, with magnitudes as stars have.

@group(2) @binding(0) var density_map: texture_2d<f32>;
@group(2) @binding(1) var density_sampler: sampler;
@group(2) @binding(2) var<storage, read_write> crowd: array<atomic<u32>>;

// Lights to a square pixel, from the start to the end of each change. The second is for a picture of 1080 lines.
const MERGING = vec2f(0.16, 0.36);
const STARRY = vec2f(0.3, 4.0);
// Stars to a square pixel.
const STARS = 0.08;
// From here, summing dark drones is quicker than drawing them.
const CROWDED_DRONES = 0.2;
// The greatest magnitude, which must stay under 2 to fit a sprite.
const BRIGHTEST = 1.95;
// For each star, so many fainter lights give half of the glow between.
const FAINT_LIGHTS = 3.0;
// As in a sprite, some of a light burns towards white.
const GLOW_LEVEL = 1.3;
const GLOW_WHITE = 0.08;
// Of merged lights, and of what is between stars at night.
const SHEET_OPACITY = 1.6;
const STARRY_OPACITY = 0.3;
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
    let lights = max(density.x * farness(sprite.px_per_m), 1e-3);
    let merged = smoothstep(MERGING.x, MERGING.y, lights);
    let starry = saturate(log2(lights * frame.pixel_scale * frame.pixel_scale / STARRY.x) / log2(STARRY.y / STARRY.x));
    // Under 1 for the stars.
    let last_rank = lights / STARS;
    let rank = random(sprite.slot + 1u) * last_rank;
    let magnitude = mix(1.0, sqrt(starry) * BRIGHTEST * saturate(1.0 - rank), merged);
    // The next in rank give most of the glow, so that it has the grain of fainter stars. This weight's mean is 1.
    let weight = FAINT_LIGHTS * (FAINT_LIGHTS + last_rank) / ((FAINT_LIGHTS + rank) * (FAINT_LIGHTS + rank));
    // A bright sky would show through a thin glow.
    let thin = STARRY_OPACITY + 1.5 * peak(frame.zenith);
    let opacity = sqrt(merged) * SHEET_OPACITY * pow(thin / SHEET_OPACITY, starry) * mix(1.0, weight, starry * starry);
    return Crowding(magnitude, opacity / max(density.x, 1e-3), density.y);
}

// `body` is its colour and the square pixels that it covers.
fn add_to_crowd(sprite: Sprite, body: vec4f, led: vec3f, crowding: Crowding) {
    let cell_area_px = frame.cell_px * frame.cell_px;
    // A light outshines its own drone.
    let of_body = vec4f(body.rgb, 1.0) * -log(1.0 - min(body.a / cell_area_px, 0.99)) * (1.0 - peak(led));
    let of_light = vec4f(GLOW_LEVEL * led + GLOW_WHITE * peak(led), peak(led)) * crowding.glow / cell_area_px;
    let is_shared = of_light.a > LEAST_SHARED_OPACITY && sprite.px_per_m > 0.0;
    let in_cells = from_top_left(select(speck_px(sprite), sprite.centre_px, is_shared)) / frame.cell_px;
    // A quadratic B-spline over three cells each way gives the same light wherever its centre is.
    let off_centre = fract(in_cells) - 0.5;
    let side = select(1u, 3u, is_shared);
    for (var nth = 0u; nth < side * side; nth++) {
        let step = select(vec2f(0.0), vec2f(vec2u(nth % 3u, nth / 3u)) - 1.0, is_shared);
        let outer = 0.5 + step * off_centre;
        let weights = select(0.5 * outer * outer, 0.75 - off_centre * off_centre, step == vec2f(0.0));
        let weight = select(1.0, weights.x * weights.y, is_shared);
        let place = floor(in_cells) + step;
        if all(place >= vec2f(0.0)) && all(place < vec2f(tile_grid() * TILE_SIDE)) {
            let cell = vec2u(place);
            // Rounded at random, so that what is too faint to count by itself still adds up.
            let amounts = vec4u((of_body + of_light) * (weight * SUM_UNIT) + scatter(sprite.slot));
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
