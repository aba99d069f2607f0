// One lighting model for meshes, impostors, dots and scenery. Colours are linear.

struct Surface {
    base: vec3f,
    // A unit normal, or the mean of many: the shorter it is, the more they differ.
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    emission: vec3f,
}

// Unit directions in the same axes as the surface's normal.
struct Directions {
    to_eye: vec3f,
    to_key: vec3f,
    up: vec3f,
}

fn peak(colour: vec3f) -> f32 {
    return max(colour.r, max(colour.g, colour.b));
}

// Dims a colour that the target would clip, because clipping one channel changes the hue.
fn within_ceiling(colour: vec3f) -> vec3f {
    return colour * min(1.0, frame.ceiling / max(peak(colour), 1e-6));
}

// The light from sky and ground on a surface whose normal rises by `rise`, from -1 to 1.
fn ambient_light(rise: f32) -> vec3f {
    return mix(frame.ground_light, frame.sky_light, 0.5 + 0.5 * rise);
}

// Metallic-roughness shading under the key light, sky and ground.
fn shade(surface: Surface, directions: Directions) -> vec3f {
    let length_squared = clamp(dot(surface.normal, surface.normal), 1e-6, 1.0);
    let spread = 1.0 - length_squared;
    let normal = surface.normal * inverseSqrt(length_squared);

    // max(x, 0) is (x + |x|) / 2, and the mean of |x| over many normals grows with their spread.
    let facing = dot(surface.normal, directions.to_key);
    let across_light = max(1.0 - facing * facing / length_squared, 0.0);
    let lit = 0.5 * (facing + sqrt(facing * facing + 0.32 * spread * across_light));

    // GGX with Kelemen's visibility term. Spread normals act as more roughness.
    let sum = directions.to_key + directions.to_eye;
    let half_way = sum * inverseSqrt(max(dot(sum, sum), 1e-6));
    let alpha = max(surface.roughness * surface.roughness, 0.02);
    let alpha_squared = min(1.0, alpha * alpha + 2.5 * spread);
    let aligned = max(dot(normal, half_way), 0.0);
    let falloff = aligned * aligned * (alpha_squared - 1.0) + 1.0;
    let incidence = dot(directions.to_key, half_way);
    let highlight = alpha_squared / (falloff * falloff) * 0.25 / max(incidence * incidence, 0.1);

    let diffuse = surface.base * (1.0 - surface.metallic);
    let reflectance = mix(vec3f(0.04), surface.base, surface.metallic);
    let rise = dot(surface.normal, directions.up);
    let mirrored_rise = dot(reflect(-directions.to_eye, normal), directions.up);
    let reflected = ambient_light(mix(clamp(3.0 * mirrored_rise, -1.0, 1.0), rise, sqrt(alpha_squared)));
    return within_ceiling(
        (diffuse + reflectance * highlight) * lit * frame.key_light + diffuse * ambient_light(rise)
            + reflectance * reflected + surface.emission
    );
}

// The sky in a unit direction. Below the horizon it is the colour of the haze.
fn sky_colour(direction: vec3f) -> vec3f {
    let rise = dot(direction, frame.up);
    let height = clamp((rise - frame.horizon_sin) / frame.air_depth, 0.0, 1.0);
    let low = (1.0 - height) * (1.0 - height);
    let sunward = 0.5 + 0.5 * dot(direction, frame.to_sun);
    let glow = exp2(-22.0 * height) * (0.12 + 0.88 * sunward * sunward * sunward) + 0.16 * pow(sunward, 24.0) * low * low;
    let from_below = mix(frame.zenith, frame.horizon, low * low * low) + frame.sun_glow * glow;

    // From orbit the air is a thin rim, lit where the sun is up at the place that the view grazes.
    let grazed_up = frame.up - direction * rise;
    let sun_there = dot(grazed_up, frame.to_sun) * inverseSqrt(max(dot(grazed_up, grazed_up), 1e-9));
    let rim = mix(vec3f(0.05, 0.18, 0.7), vec3f(0.45, 0.65, 0.95), low * low) * low;
    return mix(from_below, rim * (0.02 + smoothstep(-0.25, 0.15, sun_there)), frame.space);
}
