// The sky as a dome coloured at its vertices, which leaves almost nothing to do for each pixel,
// and the sun and stars on it.

// Drawn at infinity, so only where nothing else is.
fn clip_at_infinity(direction: vec3f) -> vec4f {
    let clip = frame.clip_from_eye * vec4f(direction, 0.0);
    return vec4f(clip.xy, 0.0, clip.w);
}

struct Dome {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn dome(@builtin(vertex_index) index: u32) -> Dome {
    // From the nadir to the horizon, through the air with rings closest where it is thickest, to the zenith.
    let ring = index / SECTORS;
    let height = saturate((f32(ring) - 1.0) / f32(RINGS - 3u));
    let in_air = frame.horizon_sin + frame.air_depth * height * height;
    let rise = select(select(min(in_air, 1.0), 1.0, ring == RINGS - 1u), -1.0, ring == 0u);

    let across = normalize(cross(frame.up, select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(frame.up.y) > 0.9)));
    let angle = 2.0 * PI * f32(index % SECTORS) / f32(SECTORS);
    let level = across * cos(angle) + cross(frame.up, across) * sin(angle);
    let direction = frame.up * rise + level * sqrt(max(1.0 - rise * rise, 0.0));
    return Dome(clip_at_infinity(direction), sky_colour(direction));
}

@fragment
fn sky(in: Dome) -> @location(0) vec4f {
    // A step of noise hides the bands that eight-bit codes, or small floats, leave in a smooth gradient.
    let noise = fract(dot(in.clip.xy, vec2f(0.7548777, 0.5698403))) - 0.5;
    return vec4f(in.colour + noise * max(0.009 * sqrt(max(in.colour, vec3f(0.0))), vec3f(0.016, 0.016, 0.032) * in.colour), 1.0);
}

struct Star {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) colour: vec3f,
    @location(2) @interpolate(flat) is_sun: f32,
}

// Star 0 is the sun. The others are decoration, not a catalogue.
@vertex
fn star(@builtin(vertex_index) index: u32) -> Star {
    let star = index / 3u;
    let is_sun = star == 0u;
    let z = 2.0 * random(3u * star) - 1.0;
    let angle = 2.0 * PI * random(3u * star + 1u);
    let direction = select(vec3f(vec2f(cos(angle), sin(angle)) * sqrt(1.0 - z * z), z), frame.to_sun, is_sun);

    let above_horizon = dot(direction, frame.up) - frame.horizon_sin;
    let dark = max(frame.space, frame.night * saturate(5.0 * above_horizon));
    let starlight = vec3f(0.8, 0.87, 1.0) * dark * (0.02 + 0.22 * pow(random(3u * star + 2u), 12.0));
    let sunlight = mix(frame.key_light / max(peak(frame.key_light), 1e-3), vec3f(1.0), frame.space) * saturate(40.0 * above_horizon + 0.5);

    let radius_px = select(select(0.0, 1.4, dark > 0.0), 0.06 * frame.focal_px, is_sun);
    let offset = corner_around_circle(index);
    let clip = clip_at_infinity(direction);
    let corner = vec4f(2.0 * offset * radius_px / frame.size_px * clip.w, 0.0, 0.0);
    return Star(clip + corner, offset, select(starlight, sunlight, is_sun), f32(is_sun));
}

@fragment
fn starlight(in: Star) -> @location(0) vec4f {
    let distance = length(in.offset);
    let spot = saturate(1.0 - distance);
    let sun = 8.0 * (1.0 - smoothstep(0.09, 0.12, distance)) + 0.7 * spot * spot * spot * spot;
    return vec4f(in.colour * mix(spot, sun, in.is_sun), 0.0);
}
