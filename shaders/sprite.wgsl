// One triangle a drone: its light, its highlight ring and, for the farthest, the drone itself as a dot.

// Narrower spots would flicker as they cross pixels.
const LEAST_DOT_PX = 1.3;
const LEAST_LIGHT_PX = 1.9;
// Culling keeps drones whose sphere is this close to the picture. Mirrors src/render/sort.rs.
const MARGIN_PX = 16.0;
const RING_COLOUR = vec3f(1.0, 0.85, 0.25);

// Whether this draw is of the dots, or of the lights of all nearer drones.
override DRAWS_DOTS: bool;

struct Varying {
    @builtin(position) clip: vec4f,
    @location(0) offset_px: vec2f,
    // Premultiplied colours at the centre.
    @location(1) @interpolate(flat) body: vec4f,
    @location(2) @interpolate(flat) light: vec4f,
    // One over the squared radii of body, light and halo; then the ring's radius, or less than 0.
    @location(3) @interpolate(flat) shape: vec4f,
}

fn sprite_of(vertex: u32) -> Sprite {
    return sprites[select(starts[FIRST_IMPOSTOR_BUCKET], 0u, DRAWS_DOTS) + vertex / 3u];
}

// Glare grows more slowly than the drone does, so from close by it shrinks to the lamp.
fn glare_px(sprite: Sprite) -> f32 {
    return 1.7 * sqrt(sprite.px_per_m * frame.pixel_scale);
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varying {
    let sprite = sprite_of(index);
    let sphere_px = frame.drone_radius_m * sprite.px_per_m;
    let dot_px = max(LEAST_DOT_PX, sphere_px);
    let body = vec4f(unpack2x16float(sprite.body.x), unpack2x16float(sprite.body.y));
    // A spot of this radius holds a third of its circle's area.
    let coverage = select(0.0, min(1.0, body.a * 3.0 / (PI * dot_px * dot_px)), DRAWS_DOTS);

    let led = unpack4x8unorm(sprite.light);
    let widest_px = sphere_px + MARGIN_PX * frame.pixel_scale;
    let light_px = clamp(glare_px(sprite), LEAST_LIGHT_PX, widest_px);
    let halo_px = min(light_px * mix(1.0, 3.2, smoothstep(1.0, 7.0, sprite.px_per_m / frame.pixel_scale)), widest_px);
    // Held at its least size, a far light dims instead, but never out of sight.
    let strength = clamp(glare_px(sprite) / LEAST_LIGHT_PX, 0.4, 1.0);
    let light = vec4f(led.rgb * frame.led_gain, peak(led.rgb) * min(frame.led_gain, 1.0)) * strength;

    let ring_px = select(-9.0, sphere_px + 0.65 * MARGIN_PX * frame.pixel_scale, led.a > 0.0);
    let reach_px = max(max(select(0.0, dot_px, DRAWS_DOTS), select(0.0, halo_px, light.a > 0.0)), ring_px + 3.0);
    let offset_px = corner_around_circle(index) * select(0.0, reach_px, sprite.px_per_m > 0.0);
    let radii = vec3f(dot_px, light_px, halo_px);
    return Varying(
        clip_from_pixels(sprite.centre_px + offset_px, sprite.depth),
        offset_px,
        vec4f(body.rgb, 1.0) * coverage,
        light,
        vec4f(1.0 / (radii * radii), ring_px),
    );
}

@fragment
fn fragment(in: Varying) -> @location(0) vec4f {
    let distance_squared = dot(in.offset_px, in.offset_px);
    let inside = max(1.0 - distance_squared * in.shape.xyz, vec3f(0.0));
    let spots = inside * inside;
    // A light covers what is behind it. Added, it would lose its hue against the sky and in a crowd.
    let cover = in.light.a * spots.y;
    let light = within_ceiling(in.light.rgb * (spots.y + 0.05 * spots.z * spots.z));
    let drone = vec4f(light, cover) + in.body * spots.x * (1.0 - cover);

    // A bright line with dark edges shows on any background.
    let off_ring_px = abs(sqrt(distance_squared) - in.shape.w);
    let ring = vec4f(RING_COLOUR * saturate(1.6 - off_ring_px), saturate(2.6 - off_ring_px));
    return ring + drone * (1.0 - ring.a);
}

struct PickVarying {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) slot: u32,
}

@vertex
fn pick_vertex(@builtin(vertex_index) index: u32) -> PickVarying {
    let sprite = sprite_of(index);
    let radius_px = select(0.0, max(1.0, 0.5 * glare_px(sprite)), sprite.px_per_m > 0.0);
    let offset = corner_around_circle(index);
    return PickVarying(clip_from_pixels(sprite.centre_px + offset * radius_px, sprite.depth), offset, sprite.slot);
}

@fragment
fn pick(in: PickVarying) -> @location(0) vec4f {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return pick_colour(in.slot);
}
