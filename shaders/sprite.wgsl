// One triangle a drone: its light, its highlight ring and, for the farthest, the drone itself as a dot.
// Beyond those a dark drone is a speck: a single pixel with the same amount of light.

// Narrower spots would flicker as they cross pixels.
const LEAST_DOT_PX = 1.3;
const RING_COLOUR = vec3f(1.0, 0.85, 0.25);

// Whether this draw is of the dots, or of the lights of all nearer drones.
override DRAWS_DOTS: bool;
// Whether the model has a lamp of its own, which takes over from the glare once the drone is a large mesh.
override HAS_LAMP: bool;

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
    return sprites[starts[select(FIRST_IMPOSTOR_BUCKET, DOT_BUCKET, DRAWS_DOTS)] + vertex / 3u];
}

// The light's premultiplied colour at its centre. Held at its least size, a far light dims instead,
// but never out of sight.
fn light_of(sprite: Sprite) -> vec4f {
    let led = unpack4x8unorm(sprite.light).rgb;
    let shrink = glare_px(sprite.px_per_m) / LEAST_LIGHT_PX;
    let magnitude = f32(sprite.light / MAGNITUDE_STEP) / MAGNITUDE_STEPS;
    let brightness = clamp(shrink * shrink, 0.45, 1.0) * magnitude * magnitude;
    return vec4f(led * frame.led_gain * brightness, peak(led) * min(brightness, 1.0));
}

fn body_of(sprite: Sprite) -> vec4f {
    return vec4f(unpack2x16float(sprite.body.x), unpack2x16float(sprite.body.y));
}

struct Speck {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
}

@vertex
fn speck_vertex(@builtin(vertex_index) index: u32) -> Speck {
    let sprite = sprites[starts[SPECK_BUCKET] + index];
    let body = body_of(sprite);
    return Speck(clip_from_pixels(speck_px(sprite), sprite.depth), vec4f(body.rgb, 1.0) * min(body.a, 1.0));
}

@fragment
fn speck(in: Speck) -> @location(0) vec4f {
    return in.colour;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varying {
    let sprite = sprite_of(index);
    let sphere_px = frame.drone_radius_m * sprite.px_per_m;
    let body = body_of(sprite);
    // A spot holds a third of its circle's area, so that of a bulky model is wider than the model.
    let opaque_px = sqrt(body.a * 3.0 / PI);
    let dot_px = max(max(LEAST_DOT_PX, sphere_px), opaque_px);
    let coverage = select(0.0, opaque_px * opaque_px / (dot_px * dot_px), DRAWS_DOTS);

    let light = light_of(sprite) * (1.0 - f32(HAS_LAMP) * smoothstep(40.0, 100.0, sphere_px));
    let widest_px = sphere_px + MARGIN_PX * frame.pixel_scale;
    let light_px = clamp(glare_px(sprite.px_per_m), LEAST_LIGHT_PX, widest_px);
    // Where there is bloom, it gives small lights their halo at less cost.
    let halo_from = select(1.0, 6.0, frame.ceiling > 1.0);
    let halo_px = min(light_px * mix(1.0, 3.2, smoothstep(0.0, 6.0, sprite.px_per_m / frame.pixel_scale - halo_from)), widest_px);

    let ring_px = select(-9.0, sphere_px + 0.65 * MARGIN_PX * frame.pixel_scale, (sprite.light & HIGHLIGHT) != 0u);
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
    // Its very centre burns towards white, as a lamp's does for the eye.
    let core = spots.y * spots.y;
    let white = core * core * in.light.a * frame.led_gain * 0.3;
    let light = within_ceiling(in.light.rgb * (0.75 * core + 0.15 * spots.y + 0.07 * spots.z * spots.z) + white);
    let drone = vec4f(light, cover) + in.body * spots.x * (1.0 - cover);

    // A bright line with dark edges shows on any background.
    let off_ring_px = abs(sqrt(distance_squared) - in.shape.w);
    let ring = vec4f(RING_COLOUR * saturate(1.6 - off_ring_px), saturate(2.6 - off_ring_px));
    let colour = ring + drone * (1.0 - ring.a);
    // Half of the triangle is empty, and blending costs more than shading.
    if colour.a + inside.z * in.light.a == 0.0 {
        discard;
    }
    return colour;
}

struct PickVarying {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat) slot: u32,
}

@vertex
fn pick_vertex(@builtin(vertex_index) index: u32) -> PickVarying {
    let sprite = sprite_of(index);
    let radius_px = select(0.0, max(1.0, 0.5 * glare_px(sprite.px_per_m)), sprite.px_per_m > 0.0);
    let offset = corner_around_circle(index);
    return PickVarying(clip_from_pixels(sprite.centre_px + offset * radius_px, sprite.depth), offset, sprite.slot);
}

// Every drone as a point, since those in a crowd are in no list.
@vertex
fn pick_speck(@builtin(vertex_index) slot: u32) -> PickVarying {
    var sprite = placed_sprite(slot, frame.view_from_enu * load_instance(matrices, slot).from_eye);
    sprite.px_per_m *= load_centre(matrices, slot).w;
    return PickVarying(clip_from_pixels(speck_px(sprite), sprite.depth), vec2f(0.0), slot);
}

@fragment
fn pick(in: PickVarying) -> @location(0) vec4f {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return pick_colour(in.slot);
}
