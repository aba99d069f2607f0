// Writes to the matrix texture, which the shader must have bound as `matrices`.

fn unpack_rotation(words: vec2u) -> vec4f {
    return vec4f(unpack2x16snorm(words.x), unpack2x16snorm(words.y));
}

fn store_matrix(slot: u32, rounded_m: vec3f, lost_m: vec3f, rotation: vec4f, is_present: bool) {
    let q = rotation * inverseSqrt(max(dot(rotation, rotation), 1e-6));
    let d = 2.0 * q.xyz;
    textureStore(matrices, matrix_texel(slot, 0u), vec4f(1.0 - q.y * d.y - q.z * d.z, q.x * d.y + q.w * d.z, q.x * d.z - q.w * d.y, lost_m.x));
    textureStore(matrices, matrix_texel(slot, 1u), vec4f(q.x * d.y - q.w * d.z, 1.0 - q.x * d.x - q.z * d.z, q.y * d.z + q.w * d.x, lost_m.y));
    textureStore(matrices, matrix_texel(slot, 2u), vec4f(q.x * d.z + q.w * d.y, q.y * d.z - q.w * d.x, 1.0 - q.x * d.x - q.y * d.y, lost_m.z));
    textureStore(matrices, matrix_texel(slot, 3u), select(vec4f(0.0), vec4f(rounded_m, 1.0), is_present));
}
