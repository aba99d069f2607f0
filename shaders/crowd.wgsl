// Draws the sums of a crowd: a square for each tile that has any.

@group(1) @binding(0) var<storage> crowd: array<u32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let tile = crowd[TILE_LIST + index / 6u];
    let corner_px = vec2f(tile_at(tile) + corner_of_square(index)) * tile_px();
    return clip_from_pixels((corner_px - 0.5 * frame.size_px) * vec2f(1.0, -1.0), 1.0);
}

struct Cell {
    @location(0) colour: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(@builtin(position) at_px: vec4f) -> Cell {
    let first = first_word_of(vec2u(at_px.xy / frame.cell_px));
    let sums = vec4f(vec4u(crowd[first], crowd[first + 1u], crowd[first + 2u], crowd[first + 3u]));
    if sums.a == 0.0 {
        discard;
    }
    let cover = 1.0 - exp(-sums.a / SUM_UNIT);
    return Cell(vec4f(within_ceiling(sums.rgb / sums.a), 1.0) * cover, bitcast<f32>(crowd[first + 4u]));
}
