// The matrix texture. A drone's enu_from_drone matrix is one column of four RGBA32F texels; a row
// of `PAGE_WIDTH` drones is a page, and pages are stacked as four-row bands.
//
// An affine matrix's last row is known, so its place is put to use: xyz hold what rounding the
// position to f32 lost, and w is 1 only while the drone is present.

fn pick_texel(slot: u32) -> vec2u {
    return vec2u(slot % PAGE_WIDTH, slot / PAGE_WIDTH);
}

fn matrix_texel(slot: u32, column: u32) -> vec2u {
    return pick_texel(slot) * vec2u(1u, 4u) + vec2u(0u, column);
}

// What rounding lost of a packed position, whose remainder is negative while the drone is absent.
fn remainder_m(remainder: i32) -> vec3f {
    return vec3f((vec3i(remainder) << vec3u(22u, 12u, 2u)) >> vec3u(22u)) / 1000.0;
}

struct Instance {
    enu_from_drone: mat3x3f,
    from_eye: vec3f,
}

// The rounded position, and whether the drone is present.
fn load_centre(matrices: texture_2d<f32>, slot: u32) -> vec4f {
    return textureLoad(matrices, matrix_texel(slot, 3u), 0);
}

fn load_instance(matrices: texture_2d<f32>, slot: u32) -> Instance {
    let x = textureLoad(matrices, matrix_texel(slot, 0u), 0);
    let y = textureLoad(matrices, matrix_texel(slot, 1u), 0);
    let z = textureLoad(matrices, matrix_texel(slot, 2u), 0);
    return Instance(mat3x3f(x.xyz, y.xyz, z.xyz), from_eye(load_centre(matrices, slot).xyz, vec3f(x.w, y.w, z.w)));
}
