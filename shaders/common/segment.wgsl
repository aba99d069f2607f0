// Each drone has two segments of motion, in the layers of a texture that are called its banks.
// A segment is a column of texels, paged as matrices are. src/motion.rs explains its fields.
struct MotionSegment {
    start_s: vec2f,
    share_per_s: f32,
    // The slot, and from `FIRST_BANK_BIT` a bit for each bank.
    address: u32,
    origin_m: vec3f,
    first_light: u32,
    linear_m: vec3f,
    lost_xy: u32,
    quadratic_m: vec3f,
    last_light: u32,
    cubic_m: vec3f,
    lost_z_and_presence: u32,
    rotations: vec4u,
}

fn segment_texel(slot: u32, row: u32) -> vec2u {
    return pick_texel(slot) * vec2u(1u, SEGMENT_TEXELS) + vec2u(0u, row);
}
