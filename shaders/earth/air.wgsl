// Light and haze for scenery, from the ground to orbit. Both are worked out at vertices.

// A surface shows as albedo * (ambient + key * cosine) + haze.
struct Air {
    to_key: vec3f,
    key: vec3f,
    ambient: vec3f,
    haze: vec3f,
}

// Haze as thick as at sea level up to this height, and none above.
const HAZE_DEPTH_M = 1900.0;
const VISIBILITY_M = 60000.0;

// For a point from the eye whose vertical is `up` and whose normal rises by `rise`.
// `mist` is haze beyond what the air gives, from 0 to 1.
fn air_at(point: vec3f, up: vec3f, rise: f32, mist: f32) -> Air {
    let distance = max(length(point), 1e-3);
    let direction = point / distance;
    let path_m = 1.0 / (1.0 / distance + max(-dot(direction, up), 0.0) / HAZE_DEPTH_M);
    let clear = exp(-path_m / VISIBILITY_M) * (1.0 - mist);

    // The frame's light is that at the eye. From orbit each place has its own time of day.
    let sun = dot(up, frame.to_sun);
    let day = smoothstep(-0.14, 0.2, sun);
    let sunlight = mix(vec3f(1.3, 0.8, 0.45), vec3f(1.0, 0.99, 0.95), saturate(4.0 * sun)) * (1.7 - 0.75 * sqrt(saturate(sun)));
    let skylight = mix(vec3f(0.04, 0.055, 0.1), vec3f(0.24, 0.26, 0.3), day);
    let glow = mix(vec3f(0.1, 0.3, 0.9), vec3f(0.45, 0.65, 0.95), 1.0 - clear) * (0.02 + day);
    // Seen from above, haze is lit by the whole sky and not by the glow on the horizon.
    let steep = saturate(5.0 * (frame.horizon_sin - dot(direction, frame.up)));
    let haze = mix(sky_colour(direction), 0.5 * (frame.horizon + frame.zenith), steep);
    return Air(
        mix(frame.to_key, frame.to_sun, frame.space),
        mix(frame.key_light, sunlight, frame.space) * clear,
        mix(ambient_light(rise), skylight, frame.space) * clear,
        mix(haze, glow, frame.space) * (1.0 - clear),
    );
}

// Scenery hides drones from picking, and is nobody itself.
@fragment
fn pick() -> @location(0) vec4f {
    return vec4f(0.0);
}
