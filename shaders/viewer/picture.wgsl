// Copies the renderer's picture into the window, texel for pixel.

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
}

// One triangle that covers the viewport, which has the picture's size.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = 2.0 * vec2f(f32(index & 1u), f32(index >> 1u));
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv * vec2f(textureDimensions(picture)));
}

// egui blends in sRGB codes, so the window does not encode for us, and OpenGL cannot read the picture undecoded.
@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let linear = textureLoad(picture, vec2i(corner.texel), 0).rgb;
    // The sRGB curve to within a quarter of a code, without `pow`, which is slow in software.
    let root = sqrt(linear);
    let curved = 0.81877 * root + 0.31103 * sqrt(root) - 0.05048 * linear - 0.07973;
    return vec4f(select(curved, 12.92 * linear, linear <= vec3f(0.0031308)), 1.0);
}
