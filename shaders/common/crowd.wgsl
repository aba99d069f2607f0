// Where drones crowd on the screen they are not rasterised, but summed in cells of a pixel or a few.
// The sums are integers, so their order does not change the picture.
//
// Cells are kept in square tiles. One buffer of words holds the indirect draw of the tiles that are in use, and from
// `TILE_LIST` their indices. For each tile it has a flag (`TILE_FLAGS`), counts of lights and of drones
// (`TILE_COUNTS`), and its cells (`CELLS`): red, green and blue times opacity, the opacity, and the nearest depth.
// Opacity is optical depth, which adds up.

// What 1 is in a sum, and in a count.
const SUM_UNIT = 262144.0;
const COUNT_UNIT = 256.0;

fn tile_grid() -> vec2u {
    return vec2u(frame.tile_columns, frame.tile_rows);
}

fn tile_px() -> f32 {
    return frame.cell_px * f32(TILE_SIDE);
}

fn tile_index(tile: vec2u) -> u32 {
    return tile.y * frame.tile_columns + tile.x;
}

fn tile_at(index: u32) -> vec2u {
    return vec2u(index % frame.tile_columns, index / frame.tile_columns);
}

fn first_word_of(cell: vec2u) -> u32 {
    let within = cell % TILE_SIDE;
    return CELLS + CELL_WORDS * ((tile_index(cell / TILE_SIDE) * TILE_SIDE + within.y) * TILE_SIDE + within.x);
}

// Pixels right of and below the picture's top left, for those right of and above its centre.
fn from_top_left(centre_px: vec2f) -> vec2f {
    return centre_px * vec2f(1.0, -1.0) + 0.5 * frame.size_px;
}

// 1 for a light that is held at its least size, and 0 where it or its drone is large enough to stand out in a crowd.
fn farness(px_per_m: f32) -> f32 {
    return 1.0 - smoothstep(1.0, 1.6, max(glare_px(px_per_m) / LEAST_LIGHT_PX, 2.0 * frame.drone_radius_m * px_per_m));
}
