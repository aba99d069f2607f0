// Bloom by halving and doubling, then tone mapping into the picture.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var source_sampler: sampler;
// Only for the last step: the blurred glow.
@group(1) @binding(0) var glow: texture_2d<f32>;
@group(1) @binding(1) var glow_sampler: sampler;

const GLOW_STRENGTH = 0.4;
// Each doubling passes on this much of the wider glow.
const GLOW_SPREAD = 0.62;
// Up to here colours reach the picture as they are.
const SHOULDER = 0.8;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varying {
    let uv = 2.0 * vec2f(vec2u(index, index >> 1u) & vec2u(1u));
    return Varying(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

fn brightest(colour: vec3f) -> f32 {
    return max(max(colour.r, colour.g), max(colour.b, 1e-6));
}

// Four filtered samples around a place, `texels` away on each axis.
fn around(uv: vec2f, texels: f32) -> mat4x3f {
    let step = texels / vec2f(textureDimensions(source));
    return mat4x3f(
        textureSampleLevel(source, source_sampler, uv + step, 0.0).rgb,
        textureSampleLevel(source, source_sampler, uv - step, 0.0).rgb,
        textureSampleLevel(source, source_sampler, uv + vec2f(step.x, -step.y), 0.0).rgb,
        textureSampleLevel(source, source_sampler, uv - vec2f(step.x, -step.y), 0.0).rgb,
    );
}

// Only what is brighter than the sky glows. The knee is soft, or small lights would twinkle.
@fragment
fn extract(in: Varying) -> @location(0) vec4f {
    let samples = around(in.uv, 1.0);
    let levels = vec4f(brightest(samples[0]), brightest(samples[1]), brightest(samples[2]), brightest(samples[3]));
    return vec4f(samples * (0.25 * smoothstep(vec4f(0.55), vec4f(1.6), levels)), 1.0);
}

@fragment
fn halve(in: Varying) -> @location(0) vec4f {
    return vec4f(around(in.uv, 0.9) * vec4f(0.25), 1.0);
}

@fragment
fn double(in: Varying) -> @location(0) vec4f {
    return vec4f(around(in.uv, 0.6) * vec4f(0.25), 1.0) * GLOW_SPREAD;
}

// All three channels are scaled alike, so that lights keep their hue.
@fragment
fn tone_map(in: Varying) -> @location(0) vec4f {
    let colour = textureLoad(source, vec2u(in.clip.xy), 0).rgb + GLOW_STRENGTH * textureSampleLevel(glow, glow_sampler, in.uv, 0.0).rgb;
    let level = brightest(colour);
    let excess = max(level - SHOULDER, 0.0);
    let room = 1.0 - SHOULDER;
    return vec4f(colour * (min(level, SHOULDER) + room * excess / (excess + room)) / level, 1.0);
}
